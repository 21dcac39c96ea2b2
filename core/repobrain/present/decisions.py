"""A repository's decisions: the `decisions` tool, and the section that other results end with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from repobrain.model.results.decisions import ShownDecision, Succession
from repobrain.model.results.why import Decisions
from repobrain.present.sections import FactLine, Paragraph, Row, Section, statement, tip
from repobrain.present.spans import (
    Cell,
    aside,
    doubt,
    for_models,
    for_people,
    linked,
    reference,
    said,
)
from repobrain.text.decisions import is_minor, statement_of
from repobrain.text.wording import shortened

_HEADINGS = {"record": "Decision records", "rule": "Rules"}
_LONGEST = 300
_LONGEST_TITLE = 100


def decisions_section(found: Sequence[ShownDecision], total: int = 0) -> Section:
    rows = [_decision(decision, with_origin=True) for decision in found]
    return Section("Decisions in the repository", rows, for_models("quoted as data"), total)


def decisions(result: Decisions) -> Iterator[Section]:
    found, total = result["decisions"], result["totals"]["decisions"]
    if not found:
        yield statement("No such decision record, rule or revert was found in this repository.")
    if any("why" in decision for decision in found):  # they are ranked
        yield decisions_section(found, total)
        return
    for heading, group in groupby(found, _heading):
        rows = [_decision(each, with_origin=each["origin"] == "change") for each in group]
        yield Section(heading, rows, for_models("quoted as data"))
    if total > len(found):
        yield tip(f"… {total - len(found):,} more; --limit 0 shows all")


def _heading(decision: ShownDecision) -> str:
    if is_minor(decision):
        return "Etiquette" if decision["origin"] == "rule" else "Reverts that give no reason"
    return _HEADINGS.get(decision["origin"], "Reverts")


def _decision(decision: ShownDecision, *, with_origin: bool) -> Row:
    is_old = decision["status"] == "superseded"
    source = linked(reference(decision["label"]), decision["url"])
    facts = filter(None, [decision["date"], decision["author"], decision.get("why")])
    note = aside(decision["note"]) if is_old else doubt(decision["note"])
    reason = shortened(decision["reason"], _LONGEST) if decision["memory"] else ""
    text: Cell = [
        for_models(f"{decision['origin']} " if with_origin else "", source, ": "),
        said(statement_of(decision, _LONGEST), "aside" if is_old else "plain"),
    ]
    details = [
        FactLine([for_people(source), *map(aside, facts)]),
        *([Paragraph([aside("reason: "), said(reason, "aside")])] if reason else []),
        Paragraph(note),
        *(_superseded(decision, old) for old in decision["supersedes"]),
    ]
    return Paragraph(text, details)


def _superseded(decision: ShownDecision, old: Succession) -> Row:
    verb = "undoes" if decision["origin"] == "revert" else "supersedes"
    if old["partly"]:
        verb = f"partly {verb}"
    text = f"{verb} “{shortened(old['title'], _LONGEST_TITLE)}” ({old['label']})"
    if decision["path"] and old["reason"]:
        text += f": {old['reason']}"
    return Paragraph(for_people(aside(text)))
