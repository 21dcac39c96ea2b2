"""The rules in AGENTS.md, CONTRIBUTING and their like, and the earlier rules that they rewrote."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from repobrain.ingest.decisions.documents import instructs_agents
from repobrain.ingest.decisions.found import DecisionReplacement, FoundDecision
from repobrain.ingest.decisions.scopes import scope_of
from repobrain.model.history import Commit
from repobrain.model.ids import decision_id
from repobrain.text.decoding import decode
from repobrain.text.markdown import Block, Section, plain, read_document
from repobrain.text.prose import gist, split_sentences
from repobrain.text.redaction import redact
from repobrain.text.wording import shortened
from repobrain.text.words import indexed, words

_LONGEST_TEXT = 600
_FEWEST_WORDS = 3
_ALIKE = 0.5  # the share of their words that a rule and its rewrite have in common

_DEMANDS = re.compile(
    r"\b(?:must(?:n't)?|should(?:n't)?|shall|(?<!can )(?<!could )(?<!which )(?:never|always)"
    r"|(?:is|are) (?:required|forbidden|not "
    r"(?:allowed|accepted|permitted))|we (?:use|require|prefer|follow|avoid|do not|don't|only))\b"
    r"|(?:^|[:,;] |\bplease )(?:do not|don't|avoid|prefer|make sure|ensure|only use)\b"
    r"|^(?:please )?(?:use|follow|keep)\b",
    re.IGNORECASE,
)
# In a file that is all instructions, an order is a rule too. In a guide, it is a step to follow.
_ORDERS = re.compile(
    r"(?:^|[:,;] )(?:please )?(?:add|call|check|commit|create|declare|define|document|follow|handle"
    r"|import|include|keep|limit|log|make|mark|match|name|pass|place|preserve|put|raise|remove|"
    r"return|reuse|run|set|store|treat|update|use|validate|wrap|write)\b(?!(?: \w+)?:)"
    r"|^no \w|^only\b|\binstead of\b|\brather than\b|\bgo(?:es)? in\b",
    re.IGNORECASE,
)
_NO_RULE = re.compile(
    r"\?$|^(?!.*\b(?:must|should|never|always|not|avoid|prefer)\b).*:$"
    r"|\byou should (?:now )?(?:see|be able|have|get)\b|\b(?:thank|welcome)",
    re.I,
)
# What `repobrain setup` writes is no rule of the project's.
_OURS = re.compile(r"\brepobrain\b", re.IGNORECASE)


class RulesVersion(NamedTuple):
    commit: Commit | None  # None for the working tree
    before: bytes
    after: bytes


class Rules(NamedTuple):
    found: list[FoundDecision]
    replacements: list[DecisionReplacement]


def read_rules(path: str, versions: Iterable[RulesVersion]) -> Rules:
    """The rules of the last version. Each has the commit that first wrote its words."""
    rules_in = lru_cache(maxsize=4)(lambda content: _rules_in(path, content))
    first_seen: dict[str, FoundDecision] = {}
    rewrites: dict[str, DecisionReplacement] = {}  # by the newer rule's id
    current: dict[str, FoundDecision] = {}
    for commit, before, after in versions:
        earlier, current = rules_in(before), rules_in(after)
        added = [rule for rule in current.values() if rule.id not in earlier]
        removed = [rule for rule in earlier.values() if rule.id not in current]
        for rule in removed:
            first_seen.setdefault(rule.id, rule)
        first_seen |= {rule.id: rule.written_in(commit) for rule in added}
        for new, old in _rewritten(added, removed):
            rewrites[new.id] = DecisionReplacement(new.id, old.id, _reason(commit))
    found = {}
    for rule in current.values():
        first = first_seen.get(rule.id, rule)
        found[rule.id] = rule._replace(author=first.author, time=first.time, sha=first.sha)
    replacements = []
    for rule in current.values():
        rewrite = rewrites.get(rule.id)
        while rewrite and rewrite.old not in found:
            replacements.append(rewrite)
            found[rewrite.old] = first_seen[rewrite.old]._replace(superseded=True, line=0)
            rewrite = rewrites.get(rewrite.old)
    redacted = [r._replace(title=redact(r.title), text=redact(r.text)) for r in found.values()]
    return Rules(redacted, replacements)


def _rules_in(path: str, content: bytes) -> dict[str, FoundDecision]:
    document = read_document(decode(content))
    scope = scope_of(path, document.fields)
    for_agents = instructs_agents(path)
    rules: dict[str, FoundDecision] = {}
    for section in document.sections:
        for block, (key, title, text) in _demanding(section.body, for_agents):
            found = FoundDecision(
                id=f"{decision_id(path)}#{key}",
                origin="rule",
                title=title,
                text=text,
                path=path,
                line=section.line + block.line,
                section=redact(plain(section.heading)),
                state="on request" if scope.on_request else "",
                scope=scope.patterns,
                markup=block.text,
            )
            rules.setdefault(found.id, found)
    return rules


@lru_cache(maxsize=256)  # most sections are the same in all versions of a file
def _demanding(body: str, for_agents: bool) -> list[tuple[Block, tuple[str, str, str]]]:
    """The blocks of a section that are rules. Their lines count from 0."""
    blocks = Section(heading="", level=0, line=0, body=body).blocks()
    return [(block, rule) for block in blocks if (rule := _rule(block.text, for_agents))]


@lru_cache(maxsize=4096)  # and so are most blocks of a section that changed
def _rule(markup: str, for_agents: bool) -> tuple[str, str, str] | None:
    """A block's key, the sentence in it that demands something, and its text."""
    text = plain(markup).lstrip("> ")
    if text.startswith("|") or _OURS.search(text):
        return None
    for sentence in split_sentences(text):
        demands = _DEMANDS.search(sentence) or (for_agents and _ORDERS.search(sentence))
        if demands and len(sentence.split()) >= _FEWEST_WORDS and not _NO_RULE.search(sentence):
            key = hashlib.sha256(" ".join(words(text)).encode()).hexdigest()[:8]
            return key, shortened(sentence, 200), shortened(text, _LONGEST_TEXT)
    return None


def _rewritten(
    added: list[FoundDecision], removed: list[FoundDecision]
) -> Iterator[tuple[FoundDecision, FoundDecision]]:
    """Pairs of a new rule and the one that it took the place of, the most alike first."""
    held = {rule.id: set(indexed(rule.text).split()) for rule in (*added, *removed)}
    scored = []
    for new in added:
        for old in removed:
            a, b = held[new.id], held[old.id]
            alike = 2 * len(a & b) / (len(a) + len(b) or 1)
            is_in_place = (new.line, new.section) == (old.line, old.section)
            if alike >= (_ALIKE / 2 if is_in_place else _ALIKE):
                scored.append((-alike, new, old))
    paired: set[str] = set()
    for _, new, old in sorted(scored):
        if paired.isdisjoint((new.id, old.id)):
            paired |= {new.id, old.id}
            yield new, old


def _reason(commit: Commit | None) -> str:
    if commit is None:
        return "Rewritten by an uncommitted edit."
    more = gist(commit.body, 300, besides=commit.subject)
    return f"{commit.subject.rstrip('.')}. {more}" if more else commit.subject
