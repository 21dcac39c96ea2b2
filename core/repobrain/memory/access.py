"""One call's way to memory: its stores, the checkout, and memories as results show them."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from functools import cached_property

from repobrain.graph import names
from repobrain.graph.context import Context
from repobrain.llm.embedding import Vectors, embedder, model_damage
from repobrain.memory import subjects
from repobrain.memory.records import Memory, MemorySource, Subject, cleaned
from repobrain.memory.remember import NewStatement, RememberOutcome, remember
from repobrain.memory.staleness import Code
from repobrain.memory.store import GLOBAL, MemoryStore
from repobrain.model.errors import RepoBrainError
from repobrain.model.project import Checkout
from repobrain.model.results.memory import ShownMemory, ShownSubject
from repobrain.system import git

_SHORTEST_PREFIX = 4


class Memories:
    def __init__(self, context: Context, checkout: Checkout | None = None) -> None:
        self.context = context
        self._checkout = checkout

    @cached_property
    def checkout(self) -> Checkout:
        return self._checkout or self.context.checkout

    @cached_property
    def project(self) -> MemoryStore:
        return self.store(self.checkout.project)

    @cached_property
    def personal(self) -> MemoryStore:
        return self.store(GLOBAL)

    @cached_property
    def filled(self) -> list[MemoryStore]:
        """The stores that were ever written to, the project's first."""
        has_project = self._checkout or self.context.may_guess or self.context.certain_checkout
        stores = (self.project, self.personal) if has_project else (self.personal,)
        return [store for store in stores if store.caught_up()]

    @cached_property
    def code(self) -> Code:
        graph = self.context.database.graph(names.code_graph(self.checkout.id))
        return Code(self.checkout.root, graph)

    def store(self, project: str) -> MemoryStore:
        return MemoryStore(self.context.home, self.context.database, project, self.context.queries)

    def chosen(self, personal: bool) -> MemoryStore:
        return self.personal if personal else self.project

    def find(self, memory_id: str) -> tuple[MemoryStore, Memory]:
        """By its id, or by the start of that."""
        wanted = memory_id.strip()
        found = [(store, m) for store in self.filled for m in store.get([wanted]).values()]
        if not found and len(wanted) >= _SHORTEST_PREFIX:
            found = [(store, m) for store in self.filled for m in store.starting(wanted.lower())]
            if len(found) > 1:
                ids = ", ".join(memory.id for _, memory in found[:10])
                raise RepoBrainError(
                    f"Several memories start with {wanted}: {ids}.", "Give more of the id."
                )
        if not found:
            raise RepoBrainError(
                f"{self.checkout.name} has no memory {wanted}.",
                "`repobrain memory list --all` and recall show the ids.",
            )
        return found[0]

    def source(self, at: float = 0, quote: str = "") -> MemorySource:
        origin = self.context.origin
        tool, session = (cleaned(name)[:120] for name in (origin.tool, origin.session))
        return MemorySource(
            tool=tool or "unknown",
            session=session,
            author=self._author,
            at=at or time.time(),
            quote=quote,
        )

    def subjects(self, text: str, targets: Sequence[str] = ()) -> tuple[Subject, ...]:
        folder = self.context.folder
        given = [subjects.given(self.code, target, folder) for target in targets]
        named = subjects.named_in(self.code, text, folder)
        return tuple({subject.id: subject for subject in (*named, *given)}.values())

    def remember(self, store: MemoryStore, statement: NewStatement) -> RememberOutcome:
        vector = self.vector(statement.text)
        return remember(store, statement, self.context.model, self.context.notify, vector)

    def vector(self, text: str, *, wait: bool = True) -> Vectors | None:
        """None without the embedding model or, unless told to `wait`, while that loads."""
        model = embedder(wait=wait)
        if damage := model_damage():
            self.context.notify(f"Memory went by words alone. {damage.cause}")
        return model.embed([text])[0] if model else None

    def is_stale(self, memory: Memory) -> bool:
        return any(self.code.look(subject).state != "fresh" for subject in memory.about)

    def describe(self, memory: Memory, store: MemoryStore) -> ShownMemory:
        about = [self._describe_subject(subject) for subject in memory.about]
        first = memory.sources[0] if memory.sources else MemorySource()
        return {
            "id": memory.id,
            "text": memory.text,
            "status": memory.status,
            "stale": any(subject["state"] != "fresh" for subject in about),
            "stale_reason": "; ".join(filter(None, map(_stale_reason, about))),
            "conflicts_with": list(memory.conflicts),
            "maybe_replaced_by": list(memory.maybe_replaced_by),
            "scope": "global" if store.is_global else "project",
            "said_at": int(memory.said_at),
            "author": first.author,
            "tool": first.tool,
            "session": first.session,
            "topic": memory.topic,
            "derived": memory.derived,
            "about": about,
            "superseded_by": memory.replaced.by if memory.replaced else None,
            "reason": memory.replaced.reason if memory.replaced else memory.reason,
            "rule": memory.replaced.rule if memory.replaced else "",
        }

    def describe_all(self, memories: Iterable[Memory], store: MemoryStore) -> list[ShownMemory]:
        return [self.describe(memory, store) for memory in memories]

    @cached_property
    def _author(self) -> str:
        return cleaned(git.ask(self.context.folder, "config", "user.name"))[:120]

    def _describe_subject(self, subject: Subject) -> ShownSubject:
        state, now, _ = self.code.look(subject)
        sha, title = self.code.culprit(subject) if state != "fresh" else ("", "")
        return {
            "id": now.id if now else subject.id,
            "name": now.qname if now else subject.name,
            "state": state,
            "commit": {"sha": sha, "subject": title} if sha else None,
        }


def _stale_reason(subject: ShownSubject) -> str:
    if subject["state"] == "fresh":
        return ""
    if commit := subject["commit"]:
        verb = "changed" if subject["state"] == "changed" else "was deleted"
        return f"{subject['name']} {verb} in {commit['sha'][:8]} ({commit['subject']})"
    if subject["state"] == "changed":
        return f"{subject['name']} has changed in this checkout"
    return f"{subject['name']} is not in this checkout"
