"""The tools behind the hooks. `said` holds the keys of the remarks that a conversation has had."""

from __future__ import annotations

from functools import partial

from pydantic import Field

from repobrain.agent.advice import activity, digest, edit, members, prompt
from repobrain.agent.advice.remarks import Adviser
from repobrain.analysis import parser_pool
from repobrain.graph.context import Context
from repobrain.model.results import advice as results
from repobrain.model.results.activity import ACTIVITY, Activity
from repobrain.tools.tool import Input, Limit, Names, tool


class Told(Input):
    said: Names = Field([])


@tool(results.DIGEST)
def memory_digest(context: Context, arguments: Told) -> results.Advice:
    """What a conversation should know from its start, as `text`; "" for nothing."""
    parser_pool.warm_up()  # for the conversation's first edit
    return digest.digest(Adviser(context, arguments.said))


class Prompt(Told):
    prompt: str


@tool(results.ADVISE_ON_PROMPT)
def advise_on_prompt(context: Context, arguments: Prompt) -> results.Advice:
    """The few memories and decisions that bear on a prompt."""
    advise = partial(prompt.advise_on_prompt, prompt=arguments.prompt)
    return members.for_prompt(context, arguments.said, arguments.prompt, advise)


class Edits(Told):
    edits: list[results.ToolEdit]
    done: bool = False
    binding: bool = True
    callers: bool = False


@tool(results.ADVISE_ON_EDITS)
def advise_on_edits(context: Context, arguments: Edits) -> results.Advice:
    """What binds the code that is edited, what the edits undo, and whom they leave behind."""
    advise = partial(
        edit.advise_on_edits,
        edits=arguments.edits,
        done=arguments.done,
        binding=arguments.binding,
        callers=arguments.callers,
    )
    return members.for_edits(context, arguments.said, arguments.edits, advise)


class Lately(Input):
    limit: Limit = 10


@tool(ACTIVITY)
def memory_activity(context: Context, arguments: Lately) -> Activity:
    """What was lately captured from conversations, and what was added to them."""
    return activity.activity(context, arguments.limit)
