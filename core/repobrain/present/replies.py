"""A tool's result as the text that a model is sent."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.model.results.common import Result, ResultT, ToolName
from repobrain.present.budget import Budget, fitted, within_both
from repobrain.present.model_text import model_text
from repobrain.present.presenters import presenter_of
from repobrain.present.sections import Section, statement

_CUT = "[Cut. Narrow the request, or change `limit`.]"
# Claude Code cuts a result at 25,000 tokens, without a word.
_MCP_BUDGET = Budget(characters=60_000, note=_CUT)


def result_text(tool: ToolName[ResultT], result: ResultT, budget: Budget | None = None) -> str:
    """The result alone, within its own budget and the one given."""
    presenter = presenter_of(tool)
    return _text([*presenter.sections(result)], within_both(presenter.budget(result), budget))


def mcp_text(tool: ToolName[ResultT], result: ResultT) -> str:
    """The result after its notices, as an MCP client's model reads it."""
    presenter = presenter_of(tool)
    common: Result = result  # mypy types `get` only on the class itself
    sections = [statement(f"Note: {notice}") for notice in common.get("notices", ())]
    sections += presenter.sections(result)
    text = _text(sections, within_both(presenter.budget(result), _MCP_BUDGET))
    is_limited = common.get("truncated") and not text.endswith(_CUT)
    return f"{text}\n{_CUT}" if is_limited else text


def _text(sections: Sequence[Section], budget: Budget | None) -> str:
    return model_text(fitted(sections, budget, model_text)) or "Nothing found."
