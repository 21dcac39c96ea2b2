"""`impact`, on one screen: the verdict, what is known, what is spelled, and the first tests.

The three tiers are never mixed. Guesses are only counted, unless all was asked for.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.model.code import GUESSED_USES
from repobrain.model.results.common import BriefNode, Node
from repobrain.model.results.questions import Caller, Hop, Impact
from repobrain.present.budget import Budget
from repobrain.present.decisions import decisions_section
from repobrain.present.elsewhere import elsewhere_sections
from repobrain.present.memory import memories_section
from repobrain.present.nodes import name, subject
from repobrain.present.sections import Columns, Paragraph, Row, Section, statement
from repobrain.present.spans import Cell, aside, doubt, for_models, for_people, good, said
from repobrain.present.spelled import BY_ALL, lines_in, spelled_sections
from repobrain.present.verdict import verdict_sections
from repobrain.text.wording import counted, listed

_LINES = 38  # of 40, as the command adds how to run the tests
_CHARACTERS = 2400  # about 600 tokens
_LEAST_LINES, _LEAST_CHARACTERS = 20, 1400  # however much its notices take
_LONGEST_CHAIN_SHOWN = 4
_FIRST_TESTS = 5


def impact(result: Impact) -> Iterator[Section]:
    if result["target"]:
        yield subject(result["target"])
    elif result["changed"] or result["broken"]:
        yield from verdict_sections(result)
    else:
        yield statement(f"No source code has changed since {result['base'][:8]}.")
        return
    yield memories_section(result["memories"])._replace(rank=0.4, step=3)
    known, spelled = _known(result), spelled_sections(result)
    yield from (*spelled, *known) if _is_of_a_name(result) else (*known, *spelled)
    yield _tests(result)
    is_screen = result.get("detail", "screen") == "screen"
    yield from elsewhere_sections(result.get("elsewhere", ()), is_screen=is_screen)
    yield from _guessed(result) if result.get("detail") == "all" else [_guesses_counted(result)]
    yield from _around(result)


def impact_budget(result: Impact) -> Budget | None:
    """Its notices are printed with it, and so count."""
    if result.get("detail", "screen") != "screen":
        return None
    notices = result.get("notices", [])
    return Budget(
        lines=max(_LINES - len(notices), _LEAST_LINES),
        characters=max(_CHARACTERS - sum(map(len, notices)), _LEAST_CHARACTERS),
        note="Cut to one screen; `--all` shows the rest.",
    )


def impact_nodes(result: Impact) -> Iterator[BriefNode]:
    yield from (*result.get("changed", ()), *result["callers"], *result["test_helpers"])
    yield from (*result["tests"], *result["dependents"], *result["issues"])
    yield from (*result["uses"], *result["text_matches"])


def _is_of_a_name(result: Impact) -> bool:
    """A name's spellings are the answer, and the rest only follows from them."""
    return bool(result["target"] and result["target"]["kind"] == "name")


def _listed(title: str, rows: Sequence[Row], total: int, rank: float, step: float = 1) -> Section:
    count = for_people(aside(f"{total:,}"))
    return Section(title, rows, count, total, more=BY_ALL, rank=rank, step=step)


def _known(result: Impact) -> Iterator[Section]:
    totals, target = result["totals"], result["target"]
    yield _uses(result)
    yield from _callers(result)
    routes = [route for route in result["routes"] if route["resolved"]]
    rows = [Columns([name(route), lines_in(route)]) for route in routes]
    yield _listed("Routes", rows, totals["resolved_routes"], 3, 3)
    yield _dependents(result)
    helpers = [each for each in result["test_helpers"] if each["depth"] == 1 and each["resolved"]]
    yield _listed("Test code that calls it", [*map(_caller, helpers)], len(helpers), 6, 2)
    is_known = totals["resolved_uses"] or totals["resolved_callers"] or totals["resolved_routes"]
    if target and target["kind"] == "function" and not is_known and not result.get("elsewhere"):
        yield statement(aside("No caller is known outside the tests. Outside code may call it."))


def _uses(result: Impact) -> Section:
    uses = [use for use in result["uses"] if use["how"] not in GUESSED_USES]
    # One row has all the lines on which a definition spells the name.
    distinct = {(use["how"], use["id"], lines_in(use).text): use for use in uses}.values()
    rows = [Columns([aside(use["how"]), _named(use), lines_in(use)]) for use in distinct]
    left_out = result["totals"]["resolved_uses"] - len(uses)
    return _listed("Uses", rows, len(rows) + left_out, 0.8, 0.3)


def _callers(result: Impact) -> Iterator[Section]:
    totals, is_name = result["totals"], _is_of_a_name(result)
    callers = [caller for caller in result["callers"] if caller["resolved"]]
    direct = [_caller(caller) for caller in callers if caller["depth"] == 1]
    title, rank, step = ("Callers of that code", 6, 2) if is_name else ("Callers", 0.8, 0.3)
    yield _listed(title, direct, totals["direct_callers"], rank, step)
    further = [_caller(caller) for caller in callers if caller["depth"] > 1]
    count = totals["resolved_callers"] - totals["direct_callers"]
    yield _listed("Indirect callers", further, count, 9 if is_name else 4, 1.5)
    if count and not further:  # the direct ones took up the limit
        yield statement(aside(f"{count:,} more call it indirectly."))


def _dependents(result: Impact) -> Section:
    """Those that use it have a section of their own."""
    given = result["dependents"]
    heirs = [node for node in given if node["relation"] != "USES"]
    rows = [Columns([aside(n["relation"].lower()), _named(n), lines_in(n)]) for n in heirs]
    left_out = result["totals"]["dependents"] - len(given) if heirs == given else 0
    return _listed("Dependents", rows, len(rows) + left_out, 2, 2)


def _named(node: Node) -> Cell:
    return "" if node["kind"] == "file" else name(node)


def _caller(caller: Caller) -> Columns:
    """A direct one needs no chain."""
    place = lines_in(caller, caller["call_line"])
    is_plain = caller["depth"] == 1 and caller["resolved"]
    return Columns([name(caller), place, "" if is_plain else _chain(caller)])


def _tests(result: Impact) -> Section:
    tests, totals = result["tests"], result["totals"]
    if not tests:
        return Section("Tests", [Paragraph(_why_no_tests(result))], rank=2)
    if result["observed"]:
        remark = f"{totals['tests']:,}, observed by coverage"
    else:
        guessed = totals["tests"] - totals["resolved_tests"]
        remark = f"{totals['resolved_tests']:,} known to reach it"
        remark += f", and {guessed:,} that may" if guessed else ""
    is_screen = result.get("detail", "screen") == "screen"
    shown = tests[: max(totals["first_tests"], _FIRST_TESTS)] if is_screen else tests
    rows = [_test(test, with_chain=not is_screen) for test in shown]
    return Section("Tests", rows, aside(remark), totals["tests"], more="", rank=1.5, step=1.5)


def _test(test: Caller, *, with_chain: bool) -> Row:
    if test["observed"]:
        return Columns([for_people(good("✓")), test["title"], for_models("[observed]")])
    mark = " " if test["resolved"] else doubt("?")
    chain = _chain(test) if with_chain else for_models("" if test["resolved"] else "[a guess]")
    return Columns([for_people(mark), test["title"], chain])


def _why_no_tests(result: Impact) -> Cell:
    if result["observed"]:
        return aside("No test ran this code when coverage was recorded.")
    if not result["totals"]["suite"]:
        return aside("No tests were recognised in this repository.")
    return aside("No chain leads from a test to here. One may still reach it through outside code.")


def _guesses_counted(result: Impact) -> Section:
    totals = result["totals"]
    counts = [
        counted(count, kind)
        for kind in ("caller", "use", "route")
        if (count := totals[f"{kind}s"] - totals[f"resolved_{kind}s"])
    ]
    text = f"Only guesses lead to {listed(counts)}; `--all` lists them."
    return Section("", [Paragraph(aside(text))] if counts else [], rank=0.9)


def _guessed(result: Impact) -> Iterator[Section]:
    guessed = (each for each in (*result["callers"], *result["routes"]) if not each["resolved"])
    rows: list[Row] = [*map(_caller, guessed)]
    rows += (
        Columns([name(use), lines_in(use), doubt(f"⇢ [{use['how']}] {use['of']}")])
        for use in result["uses"]
        if use["how"] in GUESSED_USES
    )
    legend = "→ is resolved, and ⇢ a guess. [outside] leaves the repository and comes back."
    yield Section("Guessed", rows, footer=[Paragraph(for_people(aside(legend)))])


def _around(result: Impact) -> Iterator[Section]:
    totals = result["totals"]
    issues = [
        Columns([name(issue), aside(f"names {issue['mentions']}"), said(issue["title"])])
        for issue in result["issues"]
    ]
    yield _listed("Open issues", issues, totals["issues"], 4, 3)
    is_screen = result.get("detail", "screen") == "screen"
    if result["target"] and not (is_screen and _is_of_a_name(result)):
        together = [
            Columns([file["path"], aside(f"{file['commits']} of {file['of']} commits")])
            for file in result["changes_with"]
        ]
        yield Section("Usually changes with", together, rank=8, step=3)
    if result["target"] or not is_screen:  # those that bear on a change are among its warnings
        decisions = decisions_section(result["decisions"], totals["decisions"])
        yield decisions._replace(rank=20 if _is_of_a_name(result) else 3, step=5)


def _is_guess(step: Hop) -> bool:
    return step["type"] == "MAY_CALL" or step["how"] in GUESSED_USES


def _chain(caller: Caller) -> Cell:
    """→ is a resolved call, and ⇢ a guess, which is never left out of a long chain."""
    parts: list[Cell] = []
    steps = caller["chain"]
    for at, step in enumerate(steps):
        is_inner = len(steps) > _LONGEST_CHAIN_SHOWN and 0 < at < len(steps) - 1
        if _is_guess(step):
            parts += [doubt(f"⇢ [{step['how']}] "), aside(f"{step['to']} ")]
        elif not is_inner:
            parts.append(aside(f"→ {step['to']} "))
        elif parts[-1] != aside("… "):
            parts.append(aside("… "))
    return parts
