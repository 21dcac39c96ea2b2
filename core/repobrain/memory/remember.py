"""Storing a statement, and deciding what it replaces."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from repobrain.llm.embedding import Vectors
from repobrain.memory import vectors
from repobrain.memory.arbiter import MOST_CANDIDATES, arbitrate
from repobrain.memory.language import lexicon
from repobrain.memory.language.claims import claims_of, is_tentative, keys, roles
from repobrain.memory.language.supersession import Ruling, judge
from repobrain.memory.neighbours import Neighbour, neighbours, same_matter
from repobrain.memory.records import Memory, MemorySource, Subject
from repobrain.memory.revisions import Revision
from repobrain.memory.search import TermSearch, search
from repobrain.memory.store import MemoryStore
from repobrain.memory.terms import question_terms
from repobrain.model.errors import ModelError, RepoBrainError
from repobrain.model.ports import ChatModel
from repobrain.text.stemming import language_of

_MOST_SUSPECTS = 8
_NEAREST = 3
_LEAST_NEAR = 0.15  # the likeness below which no outdated memory was found
# The rules that go by a few shared words, which many memories on one topic have.
_LOOSE_RULES = ("opposite", "similar")
_LEAST_ALIKE = 0.3
Opinions = dict[str, Ruling | None]


@dataclass(frozen=True, slots=True)
class NewStatement:
    """All text in it is already cleaned."""

    text: str
    source: MemorySource
    about: tuple[Subject, ...] = ()
    supersedes: tuple[str, ...] = ()
    replaces_records: tuple[str, ...] = ()
    outdated: frozenset[str] = frozenset()  # ids that records retire, whose words are news again
    reason: str = ""
    topic: str = ""
    derived: bool = False
    judged: bool = False  # its caller is a model, which says itself what `nearest` it replaces


@dataclass(frozen=True, slots=True)
class RememberOutcome:
    memory: Memory
    superseded: tuple[Memory, ...] = ()
    candidates: tuple[Memory, ...] = ()  # suspected conflicts, for the caller to settle
    repeat: bool = False
    nearest: tuple[Memory, ...] = ()


def remember(
    store: MemoryStore,
    statement: NewStatement,
    model: ChatModel | None = None,
    notify: Callable[[str], None] = lambda notice: None,
    vector: Vectors | None = None,
) -> RememberOutcome:
    opinions: Opinions = {}
    try:
        # Before the lock: a model may take longer than other writers will wait.
        opinions = _ask(model, store, statement) if model else {}
    except ModelError as error:
        notify(f"Stored without the model's judgement. {error.cause}")
    with store.writing():
        revision = Revision(store)
        same = [m for m in store.saying(statement.text) if m.id not in statement.outdated]
        known = _repeated(same, statement)
        memory = _restated(known, statement) if known else _new(statement)
        memory = memory.replacing(statement.replaces_records)
        revision.set(memory)
        for newer in memory.maybe_replaced_by:
            if revision[newer].last_said < statement.source.at:  # said again, so it still holds
                revision.reconcile(memory.id, newer)
        found = _search(store, statement)
        similarity = vectors.similarity(store, vector)
        near = [n for n in neighbours(store, memory.text, found, similarity) if n.memory != known]
        near = [n for n in near if n.memory.id not in statement.outdated]
        retired = _by_request(store, revision, memory, statement)
        if not known:
            retired += _by_rules(revision, memory, statement, opinions, found, near)
            if not retired and not statement.judged:
                _by_likeness(store, revision, statement, memory, near, opinions)
            for earlier in same:  # it was said before, and then replaced
                revision.suspect(memory.id, revision.current(earlier.id).id)
        revision.save()
        memory = revision[memory.id]
        if vector is not None and not known:
            vectors.save(store, {memory.id: vector})
        close = (n for n in near if n.likeness >= _LEAST_NEAR or not n.by_meaning)
        current = (revision[n.memory.id] for n in close if n.memory.id not in retired)
        return RememberOutcome(
            memory,
            tuple(revision[name] for name in retired),
            tuple(revision[name] for name in memory.conflicts),
            repeat=known is not None,
            nearest=tuple(islice(current, _NEAREST)),
        )


def _new(statement: NewStatement) -> Memory:
    return Memory(
        id=f"m{os.urandom(5).hex()}",
        text=statement.text,
        said_at=statement.source.at,
        topic=statement.topic,
        derived=statement.derived,
        sources=(statement.source,),
        about=statement.about,
        reason=statement.reason,
    )


def _repeated(same: Sequence[Memory], statement: NewStatement) -> Memory | None:
    """Words that were replaced since are news again, unless they are from before that."""
    source = statement.source
    for memory in sorted(same, key=lambda memory: memory.status):
        if not memory.replaced or source.at <= memory.replaced.at:
            return memory
    return None


def _restated(known: Memory, statement: NewStatement) -> Memory:
    about = {subject.id: subject for subject in (*statement.about, *known.about)}
    return known.with_sources((statement.source,)).but(
        said_at=min(known.said_at, statement.source.at),
        about=tuple(sorted(about.values(), key=lambda s: s not in known.about)),
        topic=statement.topic or known.topic,
        derived=known.derived and statement.derived,
        reason=statement.reason or known.reason,
    )


def _by_request(
    store: MemoryStore, revision: Revision, memory: Memory, statement: NewStatement
) -> list[str]:
    retired = []
    for old in dict.fromkeys(statement.supersedes):
        if memory.derived and not revision[old].derived:
            raise RepoBrainError(f"A derived memory cannot replace {old}, which a person said.")
        replaced = revision[old].replaced
        if not replaced or replaced.by != memory.id:
            reason = statement.reason or "named as replaced"
            revision.supersede(old, memory.id, "explicit", reason, statement.source.at)
        retired.append(old)
    verdict = Ruling(True, "topic", f"it is the later word on {statement.topic}")
    for other in store.on_topic(statement.topic) if statement.topic else ():
        if other.id != memory.id:
            retired += _apply(revision, memory.id, other.id, verdict, statement.reason)
    return retired


def _by_rules(
    revision: Revision,
    memory: Memory,
    statement: NewStatement,
    opinions: Opinions,
    found: TermSearch,
    near: Sequence[Neighbour],
) -> list[str]:
    nearby = _comparable([match.memory for match in found.matches], statement)
    earlier = [m for m in nearby if m.last_said <= memory.said_at]
    verdicts = judge(memory.text, {m.id: m.text for m in earlier if not m.replaced})
    # "We switched to B" has its subject only in the memory that it replaced.
    for name, verdict in judge(memory.text, {m.id: m.text for m in earlier if m.replaced}).items():
        current = revision.current(name)
        if verdict.retires and current.id in verdicts and not _subjects(current.text):
            verdicts[current.id] = verdict
    for name, opinion in opinions.items():
        if name in verdicts and verdicts[name].retires:
            continue
        verdicts.pop(name, None)
        if opinion and any(m.id == name for m in earlier):
            verdicts[name] = opinion
    retired = []
    suspects = _suspects(verdicts, () if statement.judged else near)
    for name, verdict in verdicts.items():
        if verdict.retires or name in suspects:
            retired += _apply(revision, memory.id, name, verdict, statement.reason)
    for later in sorted((m for m in nearby if m not in earlier), key=lambda m: m.said_at):
        rivals = {m.id: m.text for m in (memory, *earlier) if not revision[m.id].replaced}
        if ruling := judge(later.text, rivals).get(memory.id):
            _apply(revision, memory.id, later.id, ruling, "")
    return retired


def _suspects(verdicts: Mapping[str, Ruling], near: Sequence[Neighbour]) -> list[str]:
    """Of those that only a loose rule suspects, just the nearest, unless it means another thing."""
    doubts = {name: verdict.rule for name, verdict in verdicts.items() if not verdict.retires}
    firm = [name for name, rule in doubts.items() if rule not in _LOOSE_RULES]
    alike = (n.memory.id for n in near if n.likeness >= _LEAST_ALIKE or not n.by_meaning)
    loose = [name for name in alike if name in doubts and name not in firm]
    return [*firm[:_MOST_SUSPECTS], *loose[:1]]


def _by_likeness(
    store: MemoryStore,
    revision: Revision,
    statement: NewStatement,
    memory: Memory,
    near: Sequence[Neighbour],
    opinions: Opinions,
) -> None:
    other = same_matter(memory, near, store.latest())
    if not other or opinions.get(other.id, True) is None or not _comparable([other], statement):
        return
    old, new = sorted((other, memory), key=lambda one: one.last_said)
    # What was captured was at least agreed to. What else is derived, nobody has seen.
    is_unseen = new.derived and not old.derived and not any(s.quote for s in new.sources)
    if not is_unseen and not is_tentative(new.text):
        revision.link(old.id, new.id)


def _apply(revision: Revision, mine: str, theirs: str, verdict: Ruling, reason: str) -> list[str]:
    """Acts on a verdict in the order that the two were said. Returns `theirs` if it retired."""
    old, new = sorted((revision[theirs], revision[mine]), key=lambda memory: memory.last_said)
    if old.replaced or revision.current(new.id).id == old.id:
        return []
    if not verdict.retires or (new.derived and not old.derived):
        revision.suspect(old.id, revision.current(new.id).id)
        return []
    revision.supersede(old.id, new.id, verdict.rule, reason or verdict.reason, new.last_said)
    return [theirs] if old.id == theirs else []


def _search(store: MemoryStore, statement: NewStatement) -> TermSearch:
    claims = claims_of(statement.text)
    implied = roles(token for claim in claims for token in (*claim.value, *claim.dropped))
    terms = question_terms(statement.text, [language_of(statement.text)])
    return search(store, dict.fromkeys(sorted(implied), 0.4) | terms)


def _comparable(found: Sequence[Memory], statement: NewStatement) -> list[Memory]:
    """Those that it could be at odds with."""
    given = {subject.id for subject in statement.about if subject.given}

    def is_elsewhere(memory: Memory) -> bool:
        theirs = {subject.id for subject in memory.about if subject.given}
        other_topic = memory.topic and statement.topic
        return bool(other_topic or (given and theirs and not given & theirs))

    return [m for m in found if not is_elsewhere(m) and m.id not in statement.outdated]


def _subjects(text: str) -> frozenset[str]:
    tokens = (token for claim in claims_of(text) for token in claim.subject)
    return keys(tokens) - lexicon.GENERIC


def _ask(model: ChatModel, store: MemoryStore, statement: NewStatement) -> Opinions:
    is_settled = statement.supersedes or statement.topic or statement.derived
    if is_settled or is_tentative(statement.text) or not store.caught_up():
        return {}
    if any(not memory.replaced for memory in store.saying(statement.text)):
        return {}
    found = [match.memory for match in _search(store, statement).matches]
    active = [memory for memory in _comparable(found, statement) if not memory.replaced]
    verdicts = judge(statement.text, {memory.id: memory.text for memory in active})
    if any(verdict.retires for verdict in verdicts.values()):
        return {}
    mine = _subjects(statement.text)
    candidates = [m for m in active if m.id in verdicts or mine & _subjects(m.text)]
    return arbitrate(model, statement.text, candidates[:MOST_CANDIDATES]) if candidates else {}
