"""The tools that write prose: `ask` and `review`."""

from __future__ import annotations

from repobrain.agent.ask.loop import Toolbox
from repobrain.agent.ask.turn import answer_question
from repobrain.agent.review.steps import review_change
from repobrain.graph.context import Context
from repobrain.model.results.ask import ASK, Asked
from repobrain.model.results.review import REVIEW, Review
from repobrain.queries.reader import Reader
from repobrain.queries.reading import answer, in_both
from repobrain.tools import context as task
from repobrain.tools import memory, questions, reasons
from repobrain.tools.tool import Input, tool

_OFFERED = [each for each in questions.TOOLS if each.model is not None]


class AskInput(Input):
    question: str
    session: str = ""
    no_llm: bool = False


@tool(ASK, writes=True, viewer=True)
def ask(context: Context, arguments: AskInput) -> Asked:
    """Answer a question about the project in prose, with citations."""
    tools = Toolbox([task.context, *_OFFERED, reasons.why, memory.recall], memory.remember)
    return answer_question(
        context, arguments.question, arguments.session, tools, no_llm=arguments.no_llm
    )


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

    return answer(context, read, in_both)
