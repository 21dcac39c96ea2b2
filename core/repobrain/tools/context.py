"""The tools that start from a task, and keep the index behind it."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from repobrain.graph.context import Context
from repobrain.model.results import context as results
from repobrain.model.results.common import Result
from repobrain.queries.finding import indexing
from repobrain.tools.tool import Input, Limit, Nothing, tool
from repobrain.workspace.finding import task_context


class ContextInput(Input):
    task: Annotated[str, Field(description="The task or bug report, whole, or #12.")]
    budget: Annotated[int, Field(ge=results.LEAST_BUDGET, description="Tokens.")] = results.BUDGET
    limit: Limit = results.CODE_LIMIT


@tool(results.CONTEXT, mcp=True, viewer=True, model=("task",))
def context(context: Context, arguments: ContextInput) -> results.TaskContext:
    """Start here, with the task in any words: the code likely to change, earlier changes,
    the decisions and memories that bind, the tests, and whom to ask."""
    return task_context(context, arguments.task, arguments.budget, arguments.limit)


class EmbedInput(Input):
    wait: bool = False
    remove: bool = False


@tool(results.EMBED)
def embed(context: Context, arguments: EmbedInput) -> results.Embedded:
    """How far the project's vectors are, after making or removing them if asked to."""
    return indexing.embed(context, wait=arguments.wait, remove=arguments.remove)


@tool(results.INDEX_LATER)
def index_later(context: Context, arguments: Nothing) -> Result:
    """Start indexing the checkout in the background."""
    indexing.index_later(context, context.asked_checkout)
    return {}
