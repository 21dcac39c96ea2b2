"""The rules that people stated, in one list: current memories, and the records shared by others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from repobrain.agent.advice.remarks import Adviser
from repobrain.llm.embedding import embedder, vector_of
from repobrain.memory import vectors
from repobrain.memory.access import Memories
from repobrain.memory.language.claims import is_tentative
from repobrain.memory.recall import overrides
from repobrain.memory.records import Memory
from repobrain.memory.store import MemoryStore
from repobrain.model.results.advice import Remark
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import ShownMemory
from repobrain.queries.decisions.index import decision_index, stems_of
from repobrain.queries.decisions.standing import as_they_stand
from repobrain.text.ranking import Rarity

_NEWEST = 500  # of a store; older ones are found by their links, and by recall
_MOST_EMBEDDED = 30  # records, as a hook cannot wait for more vectors
_EMBEDDED = 1000  # characters

_is_tentative = lru_cache(maxsize=4 * _NEWEST)(is_tentative)


class Rule(NamedTuple):
    id: str
    text: str
    source: tuple[MemoryStore, Memory] | ShownDecision


class Rulebook:
    """For one hook's call."""

    def __init__(self, adviser: Adviser) -> None:
        self._adviser = adviser
        self._memories = Memories(adviser.context)
        self._stored = {store: store.newest(_NEWEST) for store in self._memories.filled}
        self.is_whole = all(len(each) < _NEWEST for each in self._stored.values())
        self.rules = self._read()

    @cached_property
    def rarity(self) -> Rarity:
        counts = Counter(term for rule in self.rules for term in stems_of(rule.text))
        return Rarity(counts, len(self.rules))

    def cosines(self, text: str) -> dict[str, float]:
        """By the rules' ids. Empty without the embedding model, and while that loads."""
        if not (self.rules and embedder(wait=False)):
            return {}
        asked, terms = vector_of(text[:_EMBEDDED]), stems_of(text).keys()
        found: dict[str, float] = {}
        for store, stored in self._stored.items():
            if similarity := vectors.similarity(store, asked, wait=False):
                found |= _of_current(stored, similarity)
        records = [rule for rule in self.rules if not isinstance(rule.source, tuple)]
        records.sort(
            key=lambda rule: -sum(map(self.rarity.worth, terms & stems_of(rule.text).keys()))
        )
        for rule in records[:_MOST_EMBEDDED]:
            found[rule.id] = float(asked @ vector_of(rule.text[:_EMBEDDED]))
        return {rule.id: found[rule.id] for rule in self.rules if rule.id in found}

    def remarks(self, rules: Iterable[Rule]) -> list[Remark]:
        adviser, found = self._adviser, []
        for rule in rules:
            if isinstance(rule.source, tuple):
                store, memory = rule.source
                found += adviser.on_memories(self._current(store, memory))
            else:
                found += adviser.on_decisions(as_they_stand(adviser.records, [rule.source]))
        return found

    def _current(self, store: MemoryStore, memory: Memory) -> list[ShownMemory]:
        """A memory after those that may replace it; no wider one that the project overrides."""
        memories = self._memories
        own = (rule.text for rule in self.rules if _is_the_projects(rule))
        if not store.is_projects and any(
            overrides(Memory(id="own", text=text), memory) for text in own
        ):
            return []
        newer = store.get(memory.maybe_replaced_by[-1:]).values()
        return memories.describe_all(
            [*(m for m in newer if memories.holds(m, store)), memory], store
        )

    def _read(self) -> list[Rule]:
        """Without what this conversation said itself."""
        memories, session = self._memories, self._adviser.context.origin.session
        stored = [
            (store, m) for store, each in self._stored.items() for m in each if not m.replaced
        ]
        own = {memory.id for _, memory in stored}
        rules = [
            Rule(memory.id, memories.as_it_stands(memory, store).text, (store, memory))
            for store, memory in stored
            if memories.holds(memory, store) and not _is_tentative(memory.text)
            if not (session and any(source.session == session for source in memory.sources[:1]))
        ]
        shared = decision_index(self._adviser.records).shared
        return rules + [Rule(d["id"], d["text"], d) for d in shared if d["memory"] not in own]


def _of_current(stored: list[Memory], similarity: vectors.Similarity) -> dict[str, float]:
    """A replaced memory counts for its successor, which may not name its subject again."""
    successors = {memory.id: memory.replaced.by for memory in stored if memory.replaced}
    found: dict[str, float] = {}
    for memory in stored:
        name, cosine = memory.id, similarity.cosine(memory.id)
        while name in successors:
            name = successors[name]
        if cosine is not None:
            found[name] = max(cosine, found.get(name, cosine))
    return found


def _is_the_projects(rule: Rule) -> bool:
    return not isinstance(rule.source, tuple) or rule.source[0].is_projects
