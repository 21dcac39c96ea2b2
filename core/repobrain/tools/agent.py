"""The tools that write prose: `ask` and `review`."""

from __future__ import annotations

from repobrain.agent.review.steps import review_change
from repobrain.graph.context import Context
from repobrain.model.results.review import REVIEW, Review
from repobrain.queries.blind_spots import candid_answer, in_both
from repobrain.queries.reader import Reader
from repobrain.tools.tool import Input, Tool, tool


class ReviewInput(Input):
    base: str
    head: str
    number: int = 0  # of a pull request, whose commits are then in the checkout's pull store
    title: str = ""
    login: str = ""


@tool(REVIEW, writes=True)
def review(context: Context, arguments: ReviewInput) -> Review:
    """Review the change from where `head` left `base`."""

    def read(reader: Reader) -> Review:
        pull = arguments.number, arguments.title, arguments.login
        return review_change(context, reader, arguments.base, arguments.head, *pull)

    return candid_answer(context, read, in_both)


TOOLS: tuple[Tool, ...] = (review,)
