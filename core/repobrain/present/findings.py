"""`critical`, `connect`, `search`, `cypher` and `source`."""

from __future__ import annotations

import json
from collections.abc import Iterator

from repobrain.model.results.common import BriefNode, Chain
from repobrain.model.results.questions import (
    CentralFunction,
    Connection,
    Critical,
    Occurrences,
    Rows,
    Search,
    SearchHit,
    Source,
)
from repobrain.present.nodes import chain, name, place, subject, title_of
from repobrain.present.sections import (
    Columns,
    Listing,
    Paragraph,
    Row,
    Section,
    statement,
)
from repobrain.present.spans import (
    Cell,
    aside,
    bad,
    doubt,
    for_models,
    for_people,
    said,
    strong,
)
from repobrain.text.wording import counted, listed, shortened

_NAMES_SHOWN = 3
_LONGEST_ROW = 400  # the characters of a query's row that a model gets
_LONGEST_SIGNATURE = 200
_ABOVE_RANK = 1
_SOURCE_STEP = 0.1  # ten lines of source count as much as one callee


def critical(result: Critical) -> Iterator[Section]:
    if not result["functions"]:
        yield statement("No function outside the tests calls another.")
    rows = [
        Columns([name(each), place(each), counted(each["callers"], "caller"), _who_knows(each)])
        for each in result["functions"]
    ]
    remark = for_people(aside("by what leads to them, and what they run"))
    yield Section("Most central functions", rows, remark, result["totals"]["functions"])


def critical_nodes(result: Critical) -> Iterator[BriefNode]:
    for function in result["functions"]:
        yield from (function, *function["authors"])


def _who_knows(function: CentralFunction) -> Cell:
    active = [author["name"] for author in function["authors"] if author["active"]]
    gone = [author["name"] for author in function["authors"] if not author["active"]]
    if not function["silo"]:
        names = listed(active[:_NAMES_SHOWN], len(active))
        return [for_models("active: " if names else ""), aside(names)]
    if active:
        among = f" of {1 + len(gone)} is active" if gone else ""
        return doubt(f"silo: only {active[0]}{among}")
    return [bad("silo: nobody active"), for_people(bad(f"; was {listed(gone[:1], len(gone))}"))]


def connect(result: Connection) -> Iterator[Section]:
    if not result["paths"]:
        yield statement(
            f"Nothing connects {result['start']['label']} and {result['end']['label']}."
        )
    for at, path in enumerate(result["paths"]):
        title = for_people("By calls alone") if at else ""
        yield Section(title, [Paragraph(chain(path), [*_stops(path)])])


def connect_nodes(result: Connection) -> list[BriefNode]:
    return [result["start"], result["end"]]


def _stops(path: Chain) -> Iterator[Row]:
    for node in path["nodes"]:
        detail = place(node) if "line" in node else said(node.get("title") or "")
        if detail.text:
            yield Columns([for_people(name(node)), for_people(detail)])


def search(result: Search) -> Iterator[Section]:
    if not result["hits"]:
        yield statement("Nothing matches.")
    rows = [Columns([for_people(aside(h["kind"])), name(h), _hit(h)]) for h in result["hits"]]
    yield Section("", rows, total=result["totals"]["hits"])


def search_nodes(result: Search) -> list[BriefNode]:
    return list(result["hits"])


def _hit(hit: SearchHit) -> Cell:
    snippet = said(hit["snippet"])
    if "path" in hit:
        return [place(hit), "  " if "line" in hit else "", snippet]
    notes = [hit.get("state"), "sweeping" if hit.get("sweeping") else None]
    more = for_models(*(f" {note}" for note in notes if note), " ", snippet)
    return [aside(hit.get("date") or ""), "  ", said(title_of(hit)), more]


def occurrences(result: Occurrences) -> Iterator[Section]:
    rows = [Columns([name(hit), place(hit, hit["at"])]) for hit in result["hits"]]
    yield Section("", rows) if rows else statement("Nothing matches.")


def occurrences_nodes(result: Occurrences) -> list[BriefNode | None]:
    return [*result["hits"], result["introduced"]]


def rows(result: Rows) -> Iterator[Section]:
    found = result["rows"]
    if not found:
        yield statement("No rows.")
        return
    header = Columns([for_people(strong(column)) for column in found[0]])
    total = result["totals"]["rows"]
    yield Section("", [*map(_query_row, found)], total=total, header=header)


def _query_row(row: dict[str, object]) -> Row:
    """A table's cells for a person, and an object for a model."""
    cells = [value if isinstance(value, str) else _json(value) for value in row.values()]
    whole = for_models(shortened(_json(row), _LONGEST_ROW))
    return Columns([*map(for_people, cells[:-1]), [for_people(cells[-1:]), whole]])


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def source(result: Source) -> Iterator[Section]:
    yield subject(result["target"])
    first, text = result["first_line"], result["source"].split("\n")
    lines = [Listing([line], first and first + at) for at, line in enumerate(text)]
    if not first:
        footer = [Paragraph(aside("[cut]"))] if result["truncated"] else []
        yield Section("", lines, footer=footer, step=_SOURCE_STEP)
        return
    start, end = result["lines"]
    if first > start and result["signature"]:
        yield statement(aside(shortened(result["signature"], _LONGEST_SIGNATURE)))
    path = result["target"]["path"]
    further = f"`source {path}:LINE-LINE` shows any of lines {start}-{end}."
    footer = [Paragraph(aside(f"[cut] {further}"))] if result["truncated"] else []
    above = result["at"] - first if result["at"] else 0
    # A budget cuts a section from its end, and must not cut the line that was asked about.
    yield Section("", [Listing(text[:above], first)] if above else [], rank=_ABOVE_RANK)
    yield Section("", lines[above:], footer=footer, step=_SOURCE_STEP)
    callees = [
        Columns([name(each), place(each), "" if each["resolved"] else doubt("[possible only]")])
        for each in result["calls_out"]
    ]
    yield Section("Calls", callees)


def source_nodes(result: Source) -> list[BriefNode]:
    return list(result["calls_out"])
