"""What a change reaches in the other members of a workspace."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.model.code import GUESSED_USES
from repobrain.model.results.common import Node
from repobrain.model.results.questions import Caller, Elsewhere
from repobrain.present.sections import Paragraph, Row, Section
from repobrain.present.spans import Cell, aside, doubt
from repobrain.present.spelled import BY_ALL, lines_in
from repobrain.present.verdict import broken_rows
from repobrain.text.wording import counted, listed

_ON_SCREEN = 3  # of each list


def elsewhere_sections(members: Sequence[Elsewhere], *, is_screen: bool) -> Iterator[Section]:
    for at, member in enumerate(members):
        most = _ON_SCREEN if is_screen else None
        broken = broken_rows(member["broken"])
        rows = [*broken, *_reached(member, most)]
        footer = [*_tests(member, most), *_whom_to_warn(member)]
        through = aside(f"through {listed(member['through'])}")
        rank, step = (0.05, 0.25) if broken else (1 + at / 2, 0.6)
        if not rows:
            rows, footer = footer, []
        title = f"In {member['repo']}"
        yield Section(title, rows, through, footer=footer, more=BY_ALL, rank=rank, step=step)


def _reached(member: Elsewhere, most: int | None) -> Iterator[Row]:
    totals, broken = member["totals"], {each["id"] for each in member["broken"]}
    callers = [each for each in member["callers"] if each["id"] not in broken]
    nearest = min((each["depth"] for each in callers), default=0)
    if most:
        callers = [each for each in callers if each["depth"] == nearest or each["resolved"]]
    uses = [u for u in member["uses"] if u["how"] not in GUESSED_USES and u["id"] not in broken]
    running = [use for use in uses if use["how"] != "import"]
    heirs = [each for each in member["dependents"] if each["relation"] == "INHERITS"]
    spelled = [each for each in member["text_matches"] if each["id"] not in broken]
    yield from _places("Extended at", heirs, most)
    yield from _places("Used at", running or ([] if member["callers"] else uses), most)
    yield from map(_caller, callers[:most])
    yield from _places("Spelled at", spelled, most)
    routes = list(dict.fromkeys(route["label"] for route in member["routes"]))
    if routes:
        yield Paragraph([aside("Routes: "), listed(routes[:most], totals["routes"])])
    if hidden := totals["callers"] - len(callers[:most]) - len(broken & _ids(member["callers"])):
        yield Paragraph(aside(f"{counted(hidden, 'more caller')}; `--all` lists them."))


def _places(what: str, nodes: Sequence[Node], most: int | None) -> Iterator[Row]:
    if places := list(dict.fromkeys(lines_in(node).text for node in nodes)):
        yield Paragraph([aside(f"{what} "), listed(places[:most], len(places))])


def _ids(callers: Sequence[Caller]) -> set[str]:
    return {each["id"] for each in callers}


def _caller(caller: Caller) -> Row:
    arrow: Cell = aside(" → ") if caller["resolved"] else doubt(" ⇢ ")
    place = lines_in(caller, caller["call_line"])
    return Paragraph([caller["label"], "  ", place, arrow, aside(caller["chain"][0]["to"])])


def _tests(member: Elsewhere, most: int | None) -> Iterator[Row]:
    if titles := [test["title"] for test in member["tests"]]:
        total = member["totals"]["tests"]
        count = f"{total:,} of {counted(member['totals']['suite'], 'test')} may run it: "
        yield Paragraph([aside(count), listed(titles[: 1 if most else None], total)])


def _whom_to_warn(member: Elsewhere) -> Iterator[Row]:
    people = [each["name"] for each in member["experts"] if each["active"]]
    if people:
        yield Paragraph([aside("Warn "), listed(people)])
