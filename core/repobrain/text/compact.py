"""Results as short cited text, for a model. JSON would cost it five times the tokens."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from repobrain.model.results.common import Chain, Node
from repobrain.model.results.lookups import Lookup
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.overview import Overview, Part
from repobrain.model.results.questions import Caller, CentralFunction, Entry, Expert
from repobrain.text.decisions import decision_section, why_lines
from repobrain.text.doubts import doubts
from repobrain.text.prose import gist
from repobrain.text.wording import shortened

_GIST_LENGTH = 200
_LONGEST_ROW = 400
_CHAIN_SHOWN = 4
_NO_TESTS = "tests: no chain found; one may still reach it through outside code"

Item = TypeVar("Item")


def compact(result: Lookup) -> str:
    return "\n".join(_lines(result)) or "Nothing found."


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def numbered(source: str, first_line: int) -> str:
    """With each line's number, unless the first has none."""
    lines = enumerate(source.split("\n"), first_line)
    return "\n".join(f"{n} {line}".rstrip() for n, line in lines) if first_line else source


def _lines(result: Lookup) -> Iterator[str]:
    def section(key: str, items: Sequence[Item], describe: Callable[[Item], str]) -> list[str]:
        total = result["totals"].get(key, 0) if "totals" in result else 0
        heading = f"{key} ({len(items)} of {total}):" if total > len(items) else f"{key}:"
        return [heading, *(f"- {describe(item)}" for item in items)] if items else []

    if "budget" in result:
        return
    if "target" in result and (target := result["target"]):
        yield _node(target)
    if "memories" in result:
        yield from section("memories", result["memories"], memory_line)
    if "decisions" in result:
        yield from decision_section(result["decisions"])
    if "excerpt" in result:
        yield from why_lines(result)
    elif "callers" in result:
        changed, tests = result.get("changed", []), result["tests"]
        yield from section(
            "broken",
            result.get("broken", []),
            lambda b: f"{_node(b)}, for {b['needs']}: {b['problem']}{_doubt(b['certain'])}",
        )
        yield from section("changed", changed, lambda node: f"{_node(node)} {node['status']}")
        callers = section("callers", result["callers"], lambda c: _node(c) + _route(c))
        yield from callers or ["callers: none found outside the tests"]
        yield from section("uses", result["uses"], lambda u: f"{_node(u)} {u['how']} {u['of']}")
        heirs = [each for each in result["dependents"] if each["relation"] != "USES"]
        yield from section("dependents", heirs, lambda d: f"{_node(d)} {d['relation'].lower()} it")
        yield from section("routes", result["routes"], lambda r: _node(r) + _doubt(r["resolved"]))
        yield from section("text_matches", result["text_matches"], _node)
        yield from section("tests", tests, lambda t: t["title"] + _route(t)) or [_NO_TESTS]
        yield from section("issues", result["issues"], _summary)
        yield from section(
            "changes_with",
            result["changes_with"],
            lambda file: f"{file['path']} ({file['commits']} of {file['of']} commits)",
        )
    elif "prs" in result:
        yield from section("changed", result["changed"], _node)
        for key in ("prs", "commits", "issues"):
            yield from section(key, result[key], _entry)
        if result["tickets"]:
            yield f"tickets: {', '.join(result['tickets'])}"
        if result["origin"]:
            yield f"first added: {_entry(result['origin'])}"
    elif "experts" in result:
        yield from section("experts", result["experts"], expert_line)
        for rule in result["code_owners"]:
            yield f"{rule['path']} gives {rule['pattern']} to {' '.join(rule['owners'])}"
        areas = result.get("areas", [])
        yield from section("areas", areas, lambda a: f"{a['path']}: {a['commits']} commits")
    elif "functions" in result:
        yield from section("functions", result["functions"], _critical)
    elif "parts" in result:
        yield from _about(result)
        yield from section("parts", result["parts"], _part)
        entries = result["entry_points"]
        yield from section("entry_points", entries, lambda e: f"{_node(e)}: {e['how']}")
        yield from section("routes", result["routes"], _node)
        yield from (f"{s['role']}: {', '.join(s['folders'][:3])}" for s in result["supporting"])
    elif "introduced" in result:
        yield from section("hits", result["hits"], _summary)
    elif "hits" in result:
        yield from section("hits", result["hits"], lambda h: _summary(h, text=h["snippet"]))
    elif "rows" in result:
        rows = section("rows", result["rows"], lambda row: shortened(quoted(row), _LONGEST_ROW))
        yield from rows or ["No rows."]
    elif "start" in result:
        yield from [*map(_chain, result["paths"])] or ["No chain."]
    elif "source" in result:
        called = result["calls_out"]
        yield from section("calls_out", called, lambda n: _node(n) + _doubt(n["resolved"]))
        yield numbered(result["source"], result["first_line"]) + (
            "\n[cut]" if result["truncated"] else ""
        )


def _chain(path: Chain) -> str:
    text = path["nodes"][0]["label"]
    for edge, node in zip(path["edges"], path["nodes"][1:], strict=True):
        forward = edge["target"] == node["id"]
        text += f" -{edge['type']}-> " if forward else f" <-{edge['type']}- "
        text += node["label"]
    return text


def _node(node: Node) -> str:
    place = f" ({node['path']}:{node['line']})" if node.get("line") else ""
    title = node.get("title") or node.get("subject")
    return node["label"] + place + (f" {quoted(title)}" if title else "")


def _doubt(resolved: bool) -> str:
    return "" if resolved else " [possible only]"


def _route(caller: Caller) -> str:
    if caller["observed"]:
        return " [observed]"
    steps = [f"{s['type'].lower().replace('_', ' ')} {s['to']}" for s in caller["chain"]]
    if len(steps) > _CHAIN_SHOWN:
        steps[1:-1] = ["…"]
    outside = " [via outside code]" if caller["through_outside"] else ""
    return f" {', '.join(steps)}{_doubt(caller['resolved'])}{outside}"


def _entry(entry: Entry) -> str:
    before = [f"by {entry['author']}" if entry["author"] else None]
    before.append(entry.get("change") if entry.get("change") != "edited" else None)
    after = [f"in PR #{entry['pr']}"] if entry.get("pr") else []
    after += [f"fixes issue #{number}" for number in entry.get("fixes", ())]
    if entry.get("reviewers"):
        after.append(f"reviewed by {', '.join(entry['reviewers'])}")
    if entry.get("fixed_by"):
        after.append(f"fixed by {entry['fixed_by']}")
    return _summary(entry, before, after)


def _summary(
    node: Node, before: Sequence[str | None] = (), after: Sequence[str] = (), text: str = ""
) -> str:
    """A node with its date, its state between other facts, and the gist of its text."""
    sweeping = "sweeping" if node.get("sweeping") else None
    facts = filter(None, [node.get("date"), *before, node.get("state"), sweeping, *after])
    title = node.get("title") or node.get("subject") or ""
    text = text or gist(node.get("body", ""), _GIST_LENGTH, besides=title)
    return f"{_node(node)} {', '.join(facts)}".rstrip() + (f": {quoted(text)}" if text else "")


def expert_line(person: Expert) -> str:
    login = f" (@{person['login']})" if person["login"] else ""
    reviews = f", {person['reviews']} reviews" if person["reviews"] else ""
    evidence = ", ".join(change["label"] for change in person["evidence"])
    return (
        f"{person['name']}{login}: {person['commits']} commits{reviews}, last active "
        f"{person['last_active']}{'' if person['active'] else ' (inactive)'}; {evidence}"
    )


def _critical(function: CentralFunction) -> str:
    active = ", ".join(author["name"] for author in function["authors"] if author["active"])
    silo = " [knowledge silo]" if function["silo"] else ""
    return f"{_node(function)}: {function['callers']} callers; active: {active or 'nobody'}{silo}"


def _about(result: Overview) -> Iterator[str]:
    about = result["about"]
    said = f": {quoted(about['text'])} ({about['path']})" if about else ""
    yield f"{quoted(result['title'])} [{', '.join(result['languages'])}]{said}"
    for package in result["packages"]:
        if package["purpose"]:
            yield f"package {package['path']}/: {quoted(package['purpose']['text'])}"


def _part(part: Part) -> str:
    facts = {
        "holds": part["contents"],
        "defines": [node["label"] for node in part["names"]],
        "needs": [each["path"] for each in part["depends_on"][:_CHAIN_SHOWN]],
        "ask": [person["name"] for person in part["experts"] if person["active"]],
    }
    said = [quoted(part["purpose"]["text"])] if part["purpose"] else []
    said += [f"{key} {', '.join(names)}" for key, names in facts.items() if names]
    return f"{part['label']} {'; '.join(said)}"


def memory_line(memory: ShownMemory) -> str:
    marks = {
        "STALE: its code changed; re-check it": memory["stale"],
        "superseded": memory["status"] != "active",
        "derived by a model": memory["derived"],
        f"reason: {quoted(shortened(memory['reason'], 200))}": memory["reason"],
        **dict.fromkeys(doubts(memory), True),
    }
    shown = "".join(f" [{mark}]" for mark, applies in marks.items() if applies)
    return f"{memory['id']}: {quoted(shortened(memory['text'], 600))}{shown}"
