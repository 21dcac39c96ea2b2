"""Checking a model's answer: all that it names must be among the facts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from repobrain.model.results.ask import Citation
from repobrain.model.results.common import BriefNode
from repobrain.model.results.memory import ShownMemory
from repobrain.queries.reader import brief
from repobrain.text.words import STOP_WORDS

MARK = " [unverified]"

_NAME = r"[A-ZÀ-Þ][a-zß-ÿ]+(?:[-'][A-Za-z]+)?"
_CLAIMS = re.compile(
    r"(?P<url>https?://[^\s)>\]]+/(?:pull|issues|commit)/\w+)"
    r"|`(?P<quoted>[^`\n]+)`"
    r"|(?P<number>(?i:\b(?:PR|pull request|issue)s? ?#?|(?<![\w&])#|\bgh-)\d+\b)"
    r"|(?P<login>(?<![\w.])@[A-Za-z\d][\w-]*)"
    r"|\b(?P<sha>(?=[0-9a-f]*\d)(?=[0-9a-f]*[a-f])[0-9a-f]{7,40}|(?<=commit )[0-9a-f]{7,40})\b"
    r"|(?P<code>(?<![\w/.])(?:[\w.-]+/)+[\w-]+\.\w+|\b[A-Za-z_][\w.]*\(\)"
    r"|\b(?:[A-Za-z_]\w+\.)*\w*[A-Za-z\d]_\w+(?:\.\w+)*|\b[A-Za-z_]\w+(?:\.[a-z_]\w+)+"
    r"|\b[a-z]{2,}(?:[A-Z][a-z\d]+)+\b)"
    rf"|(?P<person>\b{_NAME}(?: (?:(?:van|von|de|der|da|[A-Z]\.) )*{_NAME})*\b)"
)
_IDENTIFIER = re.compile(r"(?:[\w.-]+/)*[\w$.-]+(?:::[\w.]+)*(?::\d+)?")
_CREDIT_BEFORE = re.compile(
    r"(?:\b(?:by|ask|contact|ping|talk to|author|reviewer|expert|maintainer)\b(?: is| was|:)?) "
    r"\W{0,2}$",
    re.I,
)
_CREDIT_AFTER = re.compile(r"\W{0,2} (?:wrote|authored|reviewed|approved|knows|maintains|owns)\b")
_OPENERS = STOP_WORDS | {
    "ask",
    "see",
    "also",
    "both",
    "later",
    "after",
    "before",
    "contact",
    "then",
}
_OUR_WORDS = {"pull", "request", "requests", "issue", "commit", "python", "git", "note", "summary"}


@dataclass
class Facts:
    """What an answer may name."""

    nodes: dict[str, BriefNode] = field(default_factory=dict)
    memories: dict[str, ShownMemory] = field(default_factory=dict)
    shown: list[str] = field(default_factory=list)  # the text that a model was given
    focus: list[str] = field(default_factory=list)  # the ids of the targets, in the order asked

    def citation(self, node_id: str, text: str) -> Citation:
        if memory := self.memories.get(node_id):
            return {"id": node_id, "kind": "memory", "label": memory["text"], "text": text}
        return {**brief(self.nodes[node_id]), "text": text}


class _Claim(NamedTuple):
    kind: str
    text: str
    end: int  # where a mark would go


@dataclass(frozen=True, slots=True)
class Checked:
    text: str  # with each unverified name marked
    citations: list[Citation]
    unverified: list[str]


def check(text: str, facts: Facts, question: str = "") -> Checked:
    index = _Index(facts, question)
    cited: dict[str, str] = {}
    failed: list[_Claim] = []
    for claim in _claims(text, index):
        found = index.nodes_for(claim)
        for node_id in found[:1]:
            cited.setdefault(node_id, claim.text)
        if not found and not index.spells(claim):
            failed.append(claim)
    # Handles and memory ids have no shape of their own, so they are looked for by name.
    for node_id, name in index.shapeless():
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text):
            cited.setdefault(node_id, name)
    for claim in reversed(failed):
        text = text[: claim.end] + MARK + text[claim.end :]
    citations = [facts.citation(node_id, words) for node_id, words in cited.items()]
    return Checked(text, citations, list(dict.fromkeys(claim.text for claim in failed)))


def _claims(text: str, index: _Index) -> Iterator[_Claim]:
    for match in _CLAIMS.finditer(text):
        kind = match.lastgroup or ""
        words = match[kind]
        if kind == "quoted":
            called = words.partition("(")[0]
            if _IDENTIFIER.fullmatch(called) and not re.fullmatch(r"[\d.]+|[0-9a-f]{7,40}", called):
                yield _Claim("code", called, match.end())
            else:
                yield from (claim._replace(end=match.end()) for claim in _claims(words, index))
        elif kind == "person":
            parts = words.split()
            while parts and parts[0].lower() in _OPENERS:
                parts.pop(0)
            name = " ".join(parts).removesuffix("'s")
            before = text[max(match.start() - 30, 0) : match.end() - len(" ".join(parts))]
            credited = _CREDIT_BEFORE.search(before) or _CREDIT_AFTER.match(text, match.end())
            line = text[text.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
            is_heading = line.startswith("#") or line.strip("*: ") == words
            if name and (
                credited or (len(parts) > 1 and not is_heading and index.may_be_person(name))
            ):
                yield _Claim(kind, name, match.end())
        else:
            yield _Claim(kind, words.removesuffix("()"), match.end())


class _Index:
    def __init__(self, facts: Facts, question: str) -> None:
        self._facts = facts
        self._nodes = list(facts.nodes.values())
        self._text = "\n".join(facts.shown)
        self._words = set(re.findall(r"\w+", f"{self._text} {question}".lower())) | _OUR_WORDS
        people = (node["label"] for node in self._nodes if node["kind"] == "person")
        self._name_parts = {part.lower() for name in people for part in name.split()}

    def may_be_person(self, name: str) -> bool:
        parts = [part.lower() for part in name.split()]
        return any(part in self._name_parts for part in parts) or not set(parts) & self._words

    def shapeless(self) -> Iterator[tuple[str, str]]:
        yield from ((n["id"], n["label"]) for n in self._nodes if n["kind"] == "person")
        yield from ((memory_id, memory_id) for memory_id in self._facts.memories)

    def nodes_for(self, claim: _Claim) -> list[str]:
        found = [node["id"] for node in self._nodes if _is_named(node, claim)]
        return sorted(found, key=lambda node_id: node_id not in self._facts.focus)

    def spells(self, claim: _Claim) -> bool:
        """Whether the shown text holds it, as source code holds the names that it uses."""
        text = claim.text
        if claim.kind == "number":
            text = "#" + re.sub(r"\D", "", text)
            # The graph knows that number as the other kind of thing.
            if any(f"#{node.get('number')}" == text for node in self._nodes):
                return False
            # Source names an issue by its address, or in words.
            if re.search(
                rf"(?i)(?:/issues/|/pull/|\b(?:issue|gh|pr)[ :`-]{{1,2}}){text[1:]}\b", self._text
            ):
                return True
        tail = "" if claim.kind == "sha" else r"(?!\w)"
        return bool(re.search(rf"(?<!\w){re.escape(text)}{tail}", self._text))


def _is_named(node: BriefNode, claim: _Claim) -> bool:
    text = claim.text
    match claim.kind:
        case "number":
            said = "issue" if text.lower().startswith("issue") else "pr" if text[0] in "pP" else ""
            return str(node.get("number")) == re.sub(r"\D", "", text) and said in ("", node["kind"])
        case "url":
            url = node.get("url") or ""
            return url.startswith(text) if node["kind"] == "commit" else url == text
        case "sha":
            return node.get("sha", "").startswith(text)
        case "login":
            return (node.get("login") or "").lower() == text[1:].lower()
        case "person":
            return node["kind"] == "person" and set(text.split()) <= set(node["label"].split())
    if node["kind"] in ("file", "folder"):
        return f"/{node['path']}".endswith("/" + text.partition(":")[0].rstrip("/"))
    path, _, name = text.rpartition("::")
    qname = f".{node.get('qname', '')}"
    return qname.endswith(f".{name}") and node.get("path", "").endswith(path.partition("::")[0])
