"""`impact`: what a change reaches."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.model.code import GUESSED_USES
from repobrain.model.results.common import BriefNode
from repobrain.model.results.questions import IMPACT, LIMITS, Broken, Caller, Changed, Hop, Impact
from repobrain.present.decisions import decisions_section
from repobrain.present.memory import memories_section
from repobrain.present.nodes import name, place, subject
from repobrain.present.sections import Columns, Paragraph, Row, Section, count, statement
from repobrain.present.spans import Cell, aside, bad, doubt, for_models, for_people, good, said

_LONGEST_CHAIN_SHOWN = 4
_POSSIBLE = "[possible only]"


def impact(result: Impact) -> Iterator[Section]:
    totals = result["totals"]
    if result["target"]:
        yield subject(result["target"])
    elif result["changed"]:
        since = for_people(aside(f"since {result['base'][:8]}"))
        yield Section("Changed", [*map(_changed, result["changed"])], since, totals["changed"])
    else:
        yield statement(f"No source code has changed since {result['base'][:8]}.")
        return

    def listed(title: str, key: str, rows: list[Row], remark: str = "") -> Section:
        total = totals.get(key, 0)
        return Section(title, rows, count(total, remark), total)

    yield listed("Broken", "broken", [*map(_broken, result.get("broken", []))])
    uses: list[Row] = [
        Columns([aside(use["how"]), name(use), place(use), for_models(use["of"])])
        for use in result["uses"]
    ]
    yield listed("Uses", "uses", uses)
    yield _callers(result)
    yield _dependents(result)
    yield listed("Routes", "routes", [*map(_route, result["routes"])])
    matches: list[Row] = [Columns([each["word"], place(each)]) for each in result["text_matches"]]
    yield listed("Text matches", "text_matches", matches, "not analysed")
    yield _tests(result)
    helpers = [_caller(each) for each in result["test_helpers"] if each["depth"] == 1]
    yield Section(
        "Test code that calls it", [Columns([*map(for_people, h.cells)]) for h in helpers]
    )
    issues: list[Row] = [
        Columns([name(issue), aside(f"names {issue['mentions']}"), said(issue["title"])])
        for issue in result["issues"]
    ]
    yield listed("Open issues", "issues", issues)
    together = [
        Columns([file["path"], aside(f"{file['commits']} of {file['of']} commits")])
        for file in result["changes_with"]
    ]
    yield Section("Usually changes with", together)
    yield memories_section(result["memories"])
    yield decisions_section(result["decisions"], totals["decisions"])


def impact_nodes(result: Impact) -> Iterator[BriefNode]:
    yield from (*result.get("changed", ()), *result["callers"], *result["test_helpers"])
    yield from (*result["tests"], *result["dependents"], *result["issues"])


def _changed(node: Changed) -> Row:
    role = {"added": good, "removed": bad}.get(node["status"], doubt)
    return Columns([role(node["status"]), node["label"], place(node)])


def _broken(node: Broken) -> Row:
    mark = bad("✗") if node["certain"] else doubt("?")
    possible = for_models("" if node["certain"] else _POSSIBLE)
    where: Cell = [for_models(name(node), " "), place(node)]
    problem: Cell = [aside(node["problem"]), " ", possible]
    return Columns([for_people(mark), where, [node["needs"], for_models(":")], problem])


def _callers(result: Impact) -> Section:
    totals = result["totals"]
    summary = f"{totals['resolved_callers']:,} resolved"
    if possible := totals["callers"] - totals["resolved_callers"]:
        summary += f", {possible:,} possible"
    rows: list[Row] = [*map(_caller, result["callers"])]
    if not (rows or result["uses"] or result["routes"]):
        outside = for_people(aside(" Outside code may still call it."))
        rows = [Paragraph([aside("None found outside the tests."), outside])]
    remark = for_people(aside(f"{summary}, to depth {result['depth']}"))
    return Section("Callers", rows, remark, totals["callers"])


def _dependents(result: Impact) -> Section:
    rows = [
        Columns([aside(node["relation"].lower()), name(node), place(node)])
        for node in result["dependents"]
        if node["relation"] != "USES"
    ]
    left_out = result["totals"]["dependents"] - len(result["dependents"])
    return Section("Dependents", rows, total=len(rows) + left_out)


def _caller(caller: Caller) -> Columns:
    depth = for_people(aside(str(caller["depth"])), " " if caller["resolved"] else doubt("?"))
    where = [for_people(place(caller, caller["call_line"])), for_models(place(caller))]
    return Columns([depth, name(caller), where, _chain(caller)])


def _route(route: Caller) -> Row:
    *cells, chain = _caller(route).cells
    return Columns(
        [*cells, [for_people(chain), for_models("" if route["resolved"] else _POSSIBLE)]]
    )


def _tests(result: Impact) -> Section:
    tests, totals = result["tests"], result["totals"]
    basis = "observed by coverage" if result["observed"] else "likeliest first"
    remark = f"{totals['tests']:,} of {totals['suite']:,}, {basis}"
    if not tests:
        return Section("Tests", [Paragraph(_why_no_tests(result))], for_people(aside(remark)))
    if totals["first_tests"] and totals["tests"] > LIMITS[IMPACT]:
        remark += f"; run the first {totals['first_tests']:,} first"
    footer = []
    if any(test["through_outside"] for test in tests):
        legend = "⇢ [outside] is where a chain leaves the repository and comes back."
        footer.append(Paragraph(for_people(aside(legend))))
    rows = [*map(_test, tests)]
    return Section("Tests", rows, for_people(aside(remark)), totals["tests"], footer=footer)


def _test(test: Caller) -> Row:
    if test["observed"]:
        return Columns([for_people(good("✓")), test["title"], for_models("[observed]")])
    return Columns(
        [for_people(" " if test["resolved"] else doubt("?")), test["title"], _chain(test)]
    )


def _why_no_tests(result: Impact) -> Cell:
    if result["observed"]:
        return aside("No test ran this code when coverage was recorded.")
    if not result["totals"]["suite"]:
        return aside("No tests were recognised in this repository.")
    in_full = (
        "No chain of calls leads from a test to here. One may still reach it through outside code, "
        "reflection or a subprocess; `ingest --coverage` would tell for certain."
    )
    in_short = "no chain found; one may still reach it through outside code"
    return [for_people(aside(in_full)), for_models(in_short)]


def _is_guess(step: Hop) -> bool:
    return step["type"] == "MAY_CALL" or step["how"] in GUESSED_USES


def _chain(caller: Caller) -> Cell:
    """→ is a resolved call, and ⇢ a possible one."""
    parts: list[Cell] = []
    steps = caller["chain"]
    for at, step in enumerate(steps):
        hidden = len(steps) > _LONGEST_CHAIN_SHOWN and 0 < at < len(steps) - 1
        if _is_guess(step) and (not hidden or step["how"] == "outside"):
            parts += [doubt("⇢ "), for_people(doubt(f"[{step['how']}] ")), aside(f"{step['to']} ")]
        elif not hidden:
            parts.append(aside(f"→ {step['to']} "))
        elif parts[-1] != aside("… "):
            parts.append(aside("… "))
    possible = "" if caller["resolved"] else _POSSIBLE
    outside = " [via outside code]" if caller["through_outside"] else ""
    return [parts, for_models(possible, outside)]
