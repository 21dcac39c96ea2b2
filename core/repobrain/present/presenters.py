"""Each tool's presenter, by the tool's name."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic

from repobrain.model.results import memory as memory_tools
from repobrain.model.results import questions
from repobrain.model.results.activity import ACTIVITY
from repobrain.model.results.common import BriefNode, ResultT, ToolName
from repobrain.model.results.context import CONTEXT
from repobrain.model.results.overview import OVERVIEW
from repobrain.model.results.why import DECISIONS, WHY
from repobrain.present import (
    activity,
    context,
    decisions,
    findings,
    impact,
    memory,
    overview,
    past,
    why,
)
from repobrain.present.budget import Budget
from repobrain.present.sections import Section


@dataclass(frozen=True, slots=True)
class Presenter(Generic[ResultT]):
    """How one tool's result is shown."""

    tool: ToolName[ResultT]
    sections: Callable[[ResultT], Iterable[Section]]
    # What an answer may cite from it, beside its target and its paths.
    nodes: Callable[[ResultT], Iterable[BriefNode | None]] = lambda result: ()
    budget: Callable[[ResultT], Budget | None] = lambda result: None


# A tuple without a declared type, so that mypy checks each presenter against its tool.
_ALL = (
    Presenter(CONTEXT, context.context, context.context_nodes, context.context_budget),
    Presenter(questions.IMPACT, impact.impact, impact.impact_nodes, impact.impact_budget),
    Presenter(questions.HISTORY, past.history, past.history_nodes),
    Presenter(questions.EXPERTS, past.experts, past.experts_nodes),
    Presenter(questions.CRITICAL, findings.critical, findings.critical_nodes),
    Presenter(questions.CONNECT, findings.connect, findings.connect_nodes),
    Presenter(questions.SEARCH, findings.search, findings.search_nodes),
    Presenter(questions.OCCURRENCES, findings.occurrences, findings.occurrences_nodes),
    Presenter(questions.SOURCE, findings.source, findings.source_nodes),
    Presenter(questions.CYPHER, findings.rows),  # a query's rows can look like any node
    Presenter(OVERVIEW, overview.overview, overview.overview_nodes),
    Presenter(WHY, why.why, why.why_nodes),
    Presenter(DECISIONS, decisions.decisions),
    Presenter(memory_tools.REMEMBER, memory.remembered),
    Presenter(memory_tools.RECALL, memory.recalled),
    Presenter(memory_tools.LIST_MEMORIES, memory.listing),
    Presenter(memory_tools.EXPLAIN_MEMORY, memory.explained),
    Presenter(memory_tools.REVISE_MEMORY, memory.revised),
    Presenter(memory_tools.SHARE_MEMORIES, memory.shared),
    Presenter(memory_tools.FORGET, memory.forgotten),
    Presenter(memory_tools.IMPORT_MEMORIES, memory.imported),
    Presenter(memory_tools.CAPTURE, memory.captured),
    Presenter(memory_tools.SWITCH_CAPTURE, memory.capture_switched),
    Presenter(memory_tools.LIST_BACKUPS, memory.backups),
    Presenter(ACTIVITY, activity.activity),
)
PRESENTERS: dict[str, Presenter[Any]] = {presenter.tool: presenter for presenter in _ALL}


def presenter_of(tool: ToolName[ResultT]) -> Presenter[ResultT]:
    return PRESENTERS[tool]
