"""`context`: all that bears on a task, within its budget of tokens."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from repobrain.model.results.common import BriefNode
from repobrain.model.results.context import Excerpt, Lead, RelatedChange, TaskContext
from repobrain.present.budget import Budget
from repobrain.present.decisions import decisions_section
from repobrain.present.memory import memories_section
from repobrain.present.nodes import name, place, title_of
from repobrain.present.past import expert_row, people_with_evidence
from repobrain.present.sections import (
    Columns,
    FactLine,
    Listing,
    Paragraph,
    Row,
    Section,
    statement,
)
from repobrain.present.spans import Cell, aside, doubt, for_models, linked, said, strong
from repobrain.text.prose import gist
from repobrain.text.wording import shortened

_CODE, _LEADS = "Code most likely to change", "Nothing matches well, so these are only leads"
_LINES_AT_ONCE = 10
_LONGEST_TITLE = 100
_GIST_LENGTH = 160


def context(result: TaskContext) -> Iterator[Section]:
    """The ranks put five pieces of code, and the first of every list, before any source."""
    if not result["code"]:
        yield statement("Nothing in the code matches this task.")
    code = [_lead(_located(lead), lead) for lead in result["code"]]
    yield Section(_LEADS if result["unsure"] else _CODE, code, step=0.4)
    others = [Columns([name(hit), place(hit)]) for hit in result.get("code_elsewhere", ())]
    yield Section("In other members", others, rank=0.8)
    yield memories_section(result["memories"])._replace(rank=0.5)
    yield decisions_section(result["decisions"])._replace(rank=0.6, step=1.5)
    yield Section("Earlier changes", [*map(_change, result["changes"])], rank=1, step=1.2)
    yield Section("Tests", [_lead(test["test_id"], test) for test in result["tests"]], rank=1.3)
    yield Section("Whom to ask", [*map(expert_row, result["experts"])], rank=1.5, step=2)
    for at, lead in enumerate(result["code"]):
        if lead["source"]:
            title = ["Source of ", _located(lead)]
            yield Section(title, _source(lead["source"]), rank=1.7 + 0.8 * at, step=1.2)


def context_nodes(result: TaskContext) -> Iterator[BriefNode]:
    yield from (*result["code"], *result["changes"], *result["tests"])
    yield from people_with_evidence(result["experts"])


def context_budget(result: TaskContext) -> Budget:
    note = f"Some is left out to fit {result['budget']:,} tokens; a larger budget shows more."
    return Budget(tokens=result["budget"], note=note)


def _located(lead: Lead) -> Cell:
    if lead["local"]:
        return [linked(strong(lead["local"]), lead.get("url")), " ", place(lead)]
    return strong(f"{lead['path']}:{lead['line']}")


def _lead(what: Cell, lead: Lead) -> Row:
    return Paragraph([what, for_models(":")], [Paragraph(lead["why"])])


def _change(change: RelatedChange) -> Row:
    title = title_of(change)
    text: Cell = [
        doubt("REVERT " if change["revert"] else ""),
        name(change),
        " ",
        said(shortened(title, _LONGEST_TITLE)),
    ]
    facts = filter(None, [change.get("author"), change["date"], change.get("state"), change["why"]])
    more = said(gist(change["body"], _GIST_LENGTH, besides=title), "aside")
    return Paragraph(text, [FactLine([*map(aside, facts)]), Paragraph(more)])


def _source(excerpt: Excerpt) -> list[Row]:
    lines = textwrap.dedent(excerpt["text"]).split("\n")
    first = excerpt["first_line"]
    return [
        Listing(lines[start : start + _LINES_AT_ONCE], first and first + start)
        for start in range(0, len(lines), _LINES_AT_ONCE)
    ]
