"""`impact`, for people."""

from __future__ import annotations

import shlex

from repobrain.cli.render.decisions import render_decisions
from repobrain.cli.render.memory import render_memories
from repobrain.cli.render.nodes import name, place, title
from repobrain.cli.terminal import Part, Terminal, bold, cyan, dim, green, red, yellow
from repobrain.model.code import GUESSED_USES
from repobrain.model.results.questions import IMPACT, LIMITS, Caller, Hop, Impact

_LONGEST_CHAIN_SHOWN = 4
_TESTS_IN_COMMAND = 3


def impact(terminal: Terminal, result: Impact) -> None:
    totals = result["totals"]
    if result["target"]:
        title(terminal, result["target"])
    elif not _changed(terminal, result):
        return
    _broken(terminal, result)
    if result["uses"]:
        terminal.heading("Uses", dim(f"{totals['uses']:,}"))
        terminal.table([dim(use["how"]), name(use), place(use)] for use in result["uses"])
        terminal.more(len(result["uses"]), totals["uses"])
    possible = totals["callers"] - totals["resolved_callers"]
    summary = f"{totals['resolved_callers']:,} resolved"
    if possible:
        summary += f", {possible:,} possible"
    if result["callers"] or not (result["uses"] or result["routes"]):
        terminal.heading("Callers", dim(f"{summary}, to depth {result['depth']}"))
        _callers(terminal, result["callers"], totals["callers"])
        if not result["callers"]:
            terminal.line(dim("  None found outside the tests. Outside code may still call it."))
    if dependents := [node for node in result["dependents"] if node["relation"] != "USES"]:
        terminal.heading("Dependents")
        terminal.table(
            [dim(node["relation"].lower()), name(node), place(node) if "line" in node else ""]
            for node in dependents
        )
        terminal.more(len(result["dependents"]), totals["dependents"])
    if result["routes"]:
        terminal.heading("Routes", dim(f"{totals['routes']:,}"))
        _callers(terminal, result["routes"], totals["routes"])
    if result["text_matches"]:
        terminal.heading("Text matches", dim(f"{totals['text_matches']:,}, not analysed"))
        terminal.table([match["word"], place(match)] for match in result["text_matches"])
        terminal.more(len(result["text_matches"]), totals["text_matches"])
    _tests(terminal, result)
    if direct := [helper for helper in result["test_helpers"] if helper["depth"] == 1]:
        terminal.heading("Test code that calls it")
        _callers(terminal, direct, 0)
    if result["issues"]:
        terminal.heading("Open issues", dim(f"{totals['issues']:,}"))
        terminal.table(
            [name(i), dim(f"names {i['mentions']}"), i["title"]] for i in result["issues"]
        )
        terminal.more(len(result["issues"]), totals["issues"])
    if result["changes_with"]:
        terminal.heading("Usually changes with")
        terminal.table(
            [file["path"], dim(f"{file['commits']} of {file['of']} commits")]
            for file in result["changes_with"]
        )
    render_memories(terminal, result["memories"])
    render_decisions(terminal, result["decisions"])
    terminal.more(len(result["decisions"]), result["totals"]["decisions"])


def test_ids(terminal: Terminal, result: Impact) -> None:
    """Joined into one filter, for a runner that takes only one."""
    from repobrain.analysis.languages import conventions_of

    tests = result["tests"]
    for runner, path in {test["runner"]: test["path"] for test in tests}.items():
        ids = (each for test in tests if test["runner"] == runner for each in test["node_ids"])
        for argument in conventions_of(path).test_arguments(list(dict.fromkeys(ids))):
            terminal.line(argument)


def _changed(terminal: Terminal, result: Impact) -> bool:
    if not result["changed"]:
        terminal.line(f"No source code has changed since {result['base'][:8]}.")
        return False
    terminal.line(bold("Changed"), dim(f" since {result['base'][:8]}"))
    styles = {"added": green, "removed": red}
    terminal.table(
        [styles.get(node["status"], yellow)(node["status"]), node["label"], place(node)]
        for node in result["changed"]
    )
    terminal.more(len(result["changed"]), result["totals"]["changed"])
    return True


def _broken(terminal: Terminal, result: Impact) -> None:
    if broken := result.get("broken"):
        terminal.heading("Broken", dim(f"{result['totals']['broken']:,}"))
        terminal.table(
            [red("✗") if b["certain"] else yellow("?"), place(b), b["needs"], dim(b["problem"])]
            for b in broken
        )
        terminal.more(len(broken), result["totals"]["broken"])


def _test_rows(terminal: Terminal, tests: list[Caller]) -> None:
    terminal.table(
        [
            green("✓") if test["observed"] else " " if test["resolved"] else yellow("?"),
            test["title"],
            _route(test) if not test["observed"] else "",
        ]
        for test in tests
    )


def _callers(terminal: Terminal, callers: list[Caller], total: int) -> None:
    terminal.table(
        [
            [dim(str(caller["depth"])), " " if caller["resolved"] else yellow("?")],
            name(caller),
            place(caller, caller["call_line"]),
            _route(caller),
        ]
        for caller in callers
    )
    terminal.more(len(callers), total)


def _tests(terminal: Terminal, result: Impact) -> None:
    tests, totals = result["tests"], result["totals"]
    basis = "observed by coverage" if result["observed"] else "likeliest first"
    terminal.heading("Tests", dim(f"{totals['tests']:,} of {totals['suite']:,}, {basis}"))
    if not tests:
        terminal.prose(_why_no_tests(result), "  ", "2")
        return
    first = tests[: totals["first_tests"]]
    if first and totals["tests"] > LIMITS[IMPACT]:
        terminal.line("  Run these first:")
        _test_rows(terminal, first)
        # The rest are listed where a larger limit asks for them.
        tests = tests if len(tests) > LIMITS[IMPACT] else first
        if tests is not first:
            terminal.line("  Then:")
            _test_rows(terminal, tests[len(first) :])
    else:
        _test_rows(terminal, tests)
    terminal.more(len(tests), totals["tests"])
    if any(test["through_outside"] for test in tests):
        terminal.line(dim("  ⇢ [outside] is where a chain leaves the repository and comes back."))
    runner = tests[0]["runner"]
    ids = list(
        dict.fromkeys(i for test in tests if test["runner"] == runner for i in test["node_ids"])
    )
    is_all = len(tests) == totals["tests"] and all(test["runner"] == runner for test in tests)
    if is_all and len(ids) <= _TESTS_IN_COMMAND:
        from repobrain.analysis.languages import conventions_of  # slow to load, and seldom needed

        arguments = conventions_of(tests[0]["path"]).test_arguments(ids)
        terminal.line(dim("  Run: "), cyan(f"{runner} {shlex.join(arguments)}"))
    else:
        terminal.line(dim(f"  Add --test-ids to list them all for `{runner}`."))


def _why_no_tests(result: Impact) -> str:
    if result["observed"]:
        return "No test ran this code when coverage was recorded."
    if not result["totals"]["suite"]:
        return "No tests were recognised in this repository."
    return (
        "No chain of calls leads from a test to here. One may still reach it through outside code, "
        "reflection or a subprocess; `ingest --coverage` would tell for certain."
    )


def _is_guess(step: Hop) -> bool:
    return step["type"] == "MAY_CALL" or step["how"] in GUESSED_USES


def _route(entry: Caller) -> list[Part]:
    """→ is a resolved call, and ⇢ a possible one."""
    parts: list[Part] = []
    steps = entry["chain"]
    for at, step in enumerate(steps):
        hidden = len(steps) > _LONGEST_CHAIN_SHOWN and 0 < at < len(steps) - 1
        if _is_guess(step) and (not hidden or step["how"] == "outside"):
            parts += [yellow(f"⇢ [{step['how']}] "), dim(f"{step['to']} ")]
        elif not hidden:
            parts.append(dim(f"→ {step['to']} "))
        elif parts[-1] != dim("… "):
            parts.append(dim("… "))
    return parts
