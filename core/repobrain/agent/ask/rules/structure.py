"""Paragraphs on what code is, what it calls, and what it would break."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, zip_longest

from repobrain.agent.ask.rules.draft import Draft
from repobrain.analysis.file_roles import is_program
from repobrain.analysis.frameworks.templates import is_template
from repobrain.model.code import HOW
from repobrain.model.ids import has_members
from repobrain.model.kinds import CALLABLE_KINDS
from repobrain.model.results.common import Chain, Node
from repobrain.model.results.questions import (
    CONNECT,
    CRITICAL,
    IMPACT,
    SOURCE,
    Caller,
    Elsewhere,
    Impact,
    Source,
)
from repobrain.queries import questions
from repobrain.queries.source import source
from repobrain.queries.targets import Target
from repobrain.text.prose import sentences
from repobrain.text.wording import counted, listed, shortened
from repobrain.workspace import impact as across
from repobrain.workspace.foreign import of_member

_GUESSES_LISTED = 3
_LISTED = 6
_READ = 40
_LONGEST_SUMMARY = 200


def impact_of(draft: Draft, target: Target) -> Impact:
    return draft.evidence.ask(IMPACT, across.impact, target=target, limit=_READ)


def explain(draft: Draft, target: Target, *, with_calls: bool) -> None:
    node = target.node
    result = _source(draft, target)
    summary = next(iter(sentences(result["doc"] or "")), "")
    where = f" at {node['path']}:{node['line']}" if "line" in node else ""
    text = f"{draft.cite(node)} is a {node['kind']}{where}"
    text += f': "{shortened(summary, _LONGEST_SUMMARY)}"' if summary else "."
    called = [callee for callee in result["calls_out"] if callee["resolved"]]
    draft.say(
        text + (f" It calls {draft.several(called, _LISTED)}." if called and with_calls else "")
    )


def callees(draft: Draft, target: Target) -> None:
    node = target.node
    called = _source(draft, target)["calls_out"] if node["kind"] != "folder" else []
    sure = [draft.located(callee) for callee in called if callee["resolved"]]
    guessed = [callee for callee in called if not callee["resolved"]]
    opening = "calls:" if sure else "makes no call that resolves to code in this repository."
    draft.say(f"{draft.located(node)} {opening}", sure[: 2 * _LISTED])
    if guessed:
        draft.say(f"It may also call {draft.several(guessed, _LISTED)}.")


def callers(draft: Draft, node: Node, impact: Impact, *, indirect: bool) -> None:
    direct = [caller for caller in impact["callers"] if caller["depth"] == 1]
    sure = [caller for caller in direct if caller["resolved"]]
    guessed = [caller for caller in direct if not caller["resolved"]]
    _sure_callers(draft, node, impact, sure)
    if guessed:
        who, callers = "It" if sure else draft.located(node), draft.several(guessed, _LISTED)
        draft.say(f"{who} may be called by {callers}; that is not certain.")
    tells_uses = bool(impact["uses"]) and not has_members(node["id"])
    if tells_uses:
        _uses(draft, node, impact)
    _routes(draft, node, impact)
    _spellings(draft, node, impact)
    if not tells_uses:
        _dependents(draft, node, impact)
    # A lone caller is often a wrapper, such as a generated client.
    if indirect or len(sure) == 1:
        _further_callers(draft, impact, told=len(sure))
    if not indirect:
        _callers_in_tests(draft, impact)
    for member in impact.get("elsewhere", ()):
        _elsewhere(draft, member)


def reached_through(draft: Draft, impact: Impact) -> None:
    """For a name: what runs the code that spells it."""
    nearest = sorted(
        (caller for caller in impact["callers"] if caller["resolved"] and caller["depth"] == 1),
        key=lambda caller: caller["chain"][0]["to"],
    )
    by_callee = [list(group) for _, group in groupby(nearest, lambda c: c["chain"][0]["to"])]
    in_turn = [each for row in zip_longest(*by_callee) for each in row if each]
    points = [
        f"{draft.located(caller, caller['call_line'])}, by `{caller['chain'][0]['to']}`"
        for caller in in_turn[: _LISTED + 2]
    ]
    if points:
        draft.say("Through those, it reaches:", points)
    for member in impact.get("elsewhere", ()):
        _elsewhere(draft, member)


def _elsewhere(draft: Draft, member: Elsewhere) -> None:
    least = min((each["depth"] for each in member["callers"]), default=0)
    nearest = [each for each in member["callers"] if each["depth"] == least]
    places: list[tuple[Node, int | None]] = [(each, each["call_line"]) for each in nearest]
    places = places or [(each, None) for each in (*member["uses"], *member["text_matches"])]
    points = [
        draft.located(of_member(node, member["repo"]), line) for node, line in places[:_LISTED]
    ]
    if tests := member["totals"]["tests"]:
        points.append(f"{counted(tests, 'test')}, first `{member['tests'][0]['title']}`")
    draft.say(f"In {member['repo']}, through {listed(member['through'])}:", points)


def _sure_callers(draft: Draft, node: Node, impact: Impact, sure: list[Caller]) -> None:
    if sure:
        points = [draft.located(caller, caller["call_line"]) for caller in sure[:_LISTED]]
        if (more := len(sure) - _LISTED) > 0:
            points.append(f"{more} or more others" if len(sure) == _READ else f"{more} others")
        verb = "called" if node["kind"] in CALLABLE_KINDS else "used"
        draft.say(f"{draft.located(node)} is {verb} by:", points)
    elif not any(map(impact.get, ("uses", "routes", "text_matches", "elsewhere"))):
        draft.say(
            f"No resolved call outside the tests leads to {draft.located(node)}. Code outside "
            "this repository may still use it."
        )


def _uses(draft: Draft, node: Node, impact: Impact) -> None:
    points = [f"{draft.located(use)}: {HOW[use['how']]}" for use in impact["uses"][:_LISTED]]
    if (more := impact["totals"]["uses"] - len(points)) > 0:
        points.append(f"{more} more")
    draft.say(f"{draft.located(node)} is used by:", points)


def _routes(draft: Draft, node: Node, impact: Impact) -> None:
    if not impact["routes"] or node["kind"] == "route":
        return
    totals = impact["totals"]
    if sure := [route for route in impact["routes"] if route["resolved"]]:
        names = draft.several(sure, _LISTED, totals["resolved_routes"])
        draft.say(f"{draft.cite(node)} is reached from {names}.")
    else:
        names = draft.several(impact["routes"], _GUESSES_LISTED, totals["routes"])
        draft.say(f"Only guesses lead to {draft.cite(node)} from {names}.")


def _spellings(draft: Draft, node: Node, impact: Impact) -> None:
    if matches := impact["text_matches"]:
        told = _one_file_after_another(matches)[: 2 * _LISTED]
        places = listed([draft.located(match) for match in told], impact["totals"]["text_matches"])
        draft.say(f"The name of {draft.cite(node)} is spelled in {places}; those may be uses.")


def _one_file_after_another(places: Sequence[Node]) -> list[Node]:
    """One for each definition: the product's first, and every file's first before any second."""
    earlier: defaultdict[str, set[str]] = defaultdict(set)
    ranked = []
    for place in places:
        path = place["path"]
        if place["id"] not in earlier[path]:
            is_product = (is_program(path) or is_template(path)) and not place.get("test")
            ranked.append(((not is_product, len(earlier[path])), place))
            earlier[path].add(place["id"])
    return [place for _, place in sorted(ranked, key=lambda pair: pair[0])]


def _dependents(draft: Draft, node: Node, impact: Impact) -> None:
    if impact["dependents"]:
        verb = "inherited or named by" if node["kind"] == "class" else "imported or used by"
        total = impact["totals"]["dependents"]
        draft.say(f"It is {verb} {draft.several(impact['dependents'], _LISTED, total)}.")


def _further_callers(draft: Draft, impact: Impact, told: int) -> None:
    if further := [c for c in impact["callers"] if c["depth"] > 1 and c["resolved"]]:
        total = impact["totals"]["resolved_callers"] - told
        draft.say(f"Through those, it is reached from {draft.several(further, _LISTED, total)}.")


def _callers_in_tests(draft: Draft, impact: Impact) -> None:
    reached = (*impact["tests"], *impact["test_helpers"])
    if direct := [test for test in reached if test["depth"] == 1 and test["resolved"]]:
        draft.say(f"In the tests it is called by {draft.several(direct, 3)}.")


def subclasses(draft: Draft, node: Node, impact: Impact) -> None:
    heirs = [each for each in impact["dependents"] if each["relation"] == "INHERITS"]
    if heirs:
        points = [draft.located(heir) for heir in heirs[: 2 * _LISTED]]
        if len(heirs) > len(points):
            points.append("others")
        draft.say(f"{draft.located(node)} is inherited directly by:", points)
    else:
        draft.say(f"No class was found that inherits from {draft.located(node)}.")


def tests(draft: Draft, node: Node, impact: Impact, most: int) -> None:
    found, totals = impact["tests"], impact["totals"]
    if not found:
        reason = (
            "No chain of calls leads from a test to {}; one may still reach it by outside code."
        )
        if impact["observed"]:
            reason = "No test ran {} when coverage was recorded."
        elif not totals["suite"]:
            reason = "No tests were recognised in this repository, so none covers {}."
        draft.say(reason.format(draft.cite(node)))
        return
    verb = "ran" if impact["observed"] else "may run"
    points = [draft.cite(test, test["title"]) + _doubt(test) for test in found[:most]]
    direct = sum(test["depth"] == 1 and test["resolved"] for test in found)
    calling = "1 calls" if direct == 1 else f"{direct} call"
    close = f"; {calling} it directly" if 0 < direct < len(found) else ""
    start = " Start with:" if totals["tests"] > most else ""
    opening = f"{totals['tests']:,} of {counted(totals['suite'], 'test')} {verb} {draft.cite(node)}"
    draft.say(opening + close + (f".{start}" if start else ":"), points)


def issues(draft: Draft, node: Node, impact: Impact, *, asked: bool) -> None:
    if impact["issues"]:
        points = [f"{draft.titled(i)} (names `{i['mentions']}`)" for i in impact["issues"][:4]]
        draft.say(f"Open issues touch {draft.cite(node)} or its callers:", points)
    elif asked:
        draft.say(f"No open issue in the graph names {draft.cite(node)} or its callers.")


def route(draft: Draft, start: Target, end: Target, *, any_edges: bool) -> None:
    result = draft.evidence.ask(CONNECT, questions.connect, start=start, end=end)
    first, last = draft.cite(start.node), draft.cite(end.node)
    if path := result["calls"]:
        verb = "reaches" if _is_resolved(path) else "may reach"
        opening = f"{first} {verb} {last}"
        if result["reversed"]:
            opening = f"No calls were found from {first} to {last}, but {last} {verb} {first}"
        draft.say(f"{opening} in {counted(len(path['edges']), 'call')}:", _hops(draft, path))
    elif start.is_code and end.is_code and not any_edges:
        draft.say(
            f"No chain of calls was found between {draft.located(start.node)} and "
            f"{draft.located(end.node)}. Outside code or reflection may still join them."
        )
    elif result["paths"]:
        draft.say(f"{first} and {last} are connected like this:", _hops(draft, result["paths"][0]))
    else:
        draft.say(f"Nothing in the graph connects {first} and {last}.")


def critical(draft: Draft, *, silos: bool) -> None:
    limit = 30 if silos else _LISTED
    functions = draft.evidence.ask(CRITICAL, questions.critical, limit=limit)["functions"]
    points = []
    for function in [f for f in functions if f["silo"] or not silos][:_LISTED]:
        active = [draft.cite(author) for author in function["authors"] if author["active"]]
        known = (
            f"active authors: {listed(active[:2], len(active))}" if active else "no active author"
        )
        point = f"{draft.located(function)}: {counted(function['callers'], 'caller')}"
        points.append(f"{point}; {known}" if function["authors"] else point)
    if points:
        silo = " that at most one active person has changed" if silos else ""
        draft.say(f"The most central functions{silo}:", points)
    elif functions:
        draft.say("Each of the most central functions has at least two active authors.")


def _source(draft: Draft, target: Target) -> Source:
    return draft.evidence.ask(SOURCE, source, target=target, limit=1)


def _doubt(test: Caller) -> str:
    if test["through_outside"]:
        return " (through outside code)"
    return "" if test["resolved"] else " (possibly)"


def _is_resolved(path: Chain) -> bool:
    return all(edge["type"] == "CALLS" for edge in path["edges"])


def _hops(draft: Draft, path: Chain) -> list[str]:
    nodes = {node["id"]: node for node in path["nodes"]}
    hops = []
    for edge in path["edges"]:
        source, target = nodes[edge["source"]], nodes[edge["target"]]
        verb = edge["type"].lower().replace("_", " ")
        at = f" ({source['path']}:{edge['line']})" if edge.get("line") else ""
        hops.append(f"{draft.cite(source)} {verb} {draft.titled(target)}{at}")
    return hops
