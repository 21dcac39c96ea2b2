"""Changes to how memories stand to each other, gathered and then stored in one step."""

from __future__ import annotations

import time

from repobrain.memory.records import Memory, Replacement
from repobrain.memory.store import MemoryStore
from repobrain.model.errors import RepoBrainError


class Revision:
    """Use it while the store is held for writing."""

    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._states: dict[str, Memory] = {}

    def __getitem__(self, memory_id: str) -> Memory:
        if memory_id not in self._states:
            self._states |= self._store.get([memory_id])
        if memory_id not in self._states:
            raise RepoBrainError(f"The memory {memory_id} has just been forgotten.")
        return self._states[memory_id]

    def set(self, memory: Memory) -> None:
        self._states[memory.id] = memory

    def current(self, memory_id: str) -> Memory:
        memory = self[memory_id]
        while memory.replaced:
            memory = self[memory.replaced.by]
        return memory

    def supersede(self, old: str, new: str, rule: str, reason: str, at: float = 0) -> None:
        """`old` must be active, so a cycle could only close through the end of `new`'s chain."""
        if replaced := self[old].replaced:
            raise RepoBrainError(
                f"{old} was already replaced by {replaced.by}.",
                f"The memory that holds now is {self.current(old).id}.",
            )
        if self.current(new).id == old:
            raise RepoBrainError(
                f"{new} cannot replace {old}: that would be a cycle.",
                "" if new == old else f"Run `repobrain memory restore {new}` first.",
            )
        # A doubt about the old one is now a doubt about its successor.
        for rival in self[old].conflicts:
            is_linked = old in self[rival].maybe_replaced_by
            self.reconcile(old, rival)
            if self[rival].said_at < self[old].said_at:
                self.suspect(rival, self.current(new).id)
            if is_linked:
                self.link(rival, self.current(new).id)
        for older in self._store.maybe_replaced(old):
            if old in self[older].maybe_replaced_by:
                self.reconcile(older, old)
                self.link(older, self.current(new).id)
        replacement = Replacement(by=new, rule=rule, reason=reason, at=at or time.time())
        self.set(self[old].but(replaced=replacement, maybe_replaced_by=()))

    def suspect(self, one: str, other: str) -> None:
        if one == other or self[one].replaced or self[other].replaced:
            return
        for this, that in ((one, other), (other, one)):
            if that not in self[this].conflicts:
                self.set(self[this].but(conflicts=(*self[this].conflicts, that)))

    def link(self, old: str, new: str) -> None:
        """Marks `old` as maybe replaced by `new`."""
        known = self[old].maybe_replaced_by
        is_linked = new in known or old in self[new].maybe_replaced_by
        if not (old == new or is_linked or self[old].replaced or self[new].replaced):
            self.set(self[old].but(maybe_replaced_by=(*known, new)))

    def reconcile(self, one: str, other: str) -> None:
        """Ends any doubt between the two."""
        for this, that in ((one, other), (other, one)):
            rest = tuple(rival for rival in self[this].conflicts if rival != that)
            newer = tuple(name for name in self[this].maybe_replaced_by if name != that)
            self.set(self[this].but(conflicts=rest, maybe_replaced_by=newer))

    def save(self) -> None:
        for memory in self._store.put(self._states.values()):
            self.set(memory)
