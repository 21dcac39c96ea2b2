"""Results as short cited text, for a model. JSON would cost it five times the tokens."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator

from repobrain.model.ports import Json
from repobrain.text.prose import gist
from repobrain.text.wording import shortened

_GIST_LENGTH = 200
_LONGEST_ROW = 400
_CHAIN_SHOWN = 4


def compact(result: Json) -> str:
    return "\n".join(_lines(result)) or "Nothing found."


def chain_text(path: Json) -> str:
    text = str(path["nodes"][0]["label"])
    for edge, node in zip(path["edges"], path["nodes"][1:], strict=True):
        forward = edge["target"] == node["id"]
        text += f" -{edge['type']}-> " if forward else f" <-{edge['type']}- "
        text += node["label"]
    return text


def _lines(result: Json) -> Iterator[str]:
    if result.get("target"):
        yield _node(result["target"])
    for key, describe in _SECTIONS.items():
        entries = result.get(key)
        if entries:
            total = result.get("totals", {}).get(key, len(entries))
            yield f"{key} ({len(entries)} of {total}):" if total > len(entries) else f"{key}:"
            yield from (f"- {describe(entry)}" for entry in entries)
        elif entries is not None and key in _WHEN_EMPTY:
            yield _WHEN_EMPTY[key]
    if result.get("origin"):
        yield f"first added: {_change(result['origin'])}"
    if "start" in result:
        yield from map(chain_text, result["paths"]) if result["paths"] else ["No chain."]
    if "source" in result:
        yield result["source"] + "\n[cut]" * result["truncated"]


def _node(node: Json) -> str:
    place = f" ({node['path']}:{node['line']})" if node.get("line") else ""
    title = node.get("title") or node.get("subject")
    return f"{node['label']}{place}" + (
        f" {json.dumps(title, ensure_ascii=False)}" if title else ""
    )


def _route(entry: Json) -> str:
    if entry["observed"]:
        return " [observed]"
    steps = [
        f"{'may call' if s['type'] == 'MAY_CALL' else 'calls'} {s['to']}" for s in entry["chain"]
    ]
    if len(steps) > _CHAIN_SHOWN:
        steps[1:-1] = ["…"]
    remarks = " [possible only]" * (not entry["resolved"])
    return f" {', '.join(steps)}{remarks}{' [via outside code]' * entry['through_outside']}"


def _change(entry: Json) -> str:
    facts = [entry.get("date"), entry.get("author") and f"by {entry['author']}"]
    facts += [entry.get("change") != "edited" and entry.get("change"), entry.get("state")]
    facts += [entry.get("sweeping") and "sweeping", entry.get("pr") and f"in PR #{entry['pr']}"]
    facts += [f"fixes issue #{number}" for number in entry.get("fixes", ())]
    facts += [entry.get("reviewers") and f"reviewed by {', '.join(entry['reviewers'])}"]
    facts += [entry.get("fixed_by") and f"fixed by {entry['fixed_by']}"]
    title = entry.get("title") or entry.get("subject") or ""
    text = entry.get("snippet") or gist(entry.get("body", ""), _GIST_LENGTH, besides=title)
    quoted = f": {json.dumps(text, ensure_ascii=False)}" if text else ""
    return f"{_node(entry)} {', '.join(filter(None, facts))}".rstrip() + quoted


def _expert(person: Json) -> str:
    login = f" (@{person['login']})" if person["login"] else ""
    reviews = f", {person['reviews']} reviews" if person["reviews"] else ""
    evidence = ", ".join(change["label"] for change in person["evidence"])
    return (
        f"{person['name']}{login}: {person['commits']} commits{reviews}, last active "
        f"{person['last_active']}{'' if person['active'] else ' (inactive)'}; {evidence}"
    )


def _critical(function: Json) -> str:
    active = ", ".join(author["name"] for author in function["authors"] if author["active"])
    silo = " [knowledge silo]" * function["silo"]
    return f"{_node(function)}: {function['callers']} callers; active: {active or 'nobody'}{silo}"


def _memory(memory: Json) -> str:
    marks = " [STALE: its code changed; re-check it]" * memory["stale"]
    marks += " [superseded]" * (memory["status"] != "active")
    marks += " [derived by a model]" * bool(memory.get("derived"))
    marks += f" [conflicts with {', '.join(memory['conflicts_with'])}]" * bool(
        memory["conflicts_with"]
    )
    return (
        f"{memory['id']}: {json.dumps(shortened(memory['text'], 600), ensure_ascii=False)}{marks}"
    )


_SECTIONS: dict[str, Callable[[Json], str]] = {
    "memories": _memory,
    "changed": lambda node: f"{_node(node)} {node.get('status', '')}".rstrip(),
    "callers": lambda entry: _node(entry) + _route(entry),
    "dependents": lambda node: f"{_node(node)} {node['relation'].lower()} it",
    "tests": lambda entry: entry["title"] + _route(entry),
    "prs": _change,
    "commits": _change,
    "issues": _change,
    "changes_with": lambda file: f"{file['path']} ({file['commits']} of {file['of']} commits)",
    "experts": _expert,
    "areas": lambda area: f"{area['path']}: {area['commits']} commits",
    "functions": _critical,
    "hits": _change,
    "calls_out": lambda node: _node(node) + " [possible only]" * (not node["resolved"]),
    "rows": lambda row: shortened(json.dumps(row, ensure_ascii=False), _LONGEST_ROW),
}
_WHEN_EMPTY = {
    "callers": "callers: none found outside the tests",
    "tests": "tests: no chain found; one may still reach it through outside code",
    "rows": "No rows.",
}
