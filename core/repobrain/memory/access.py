"""One call's way to memory: its stores, the checkout, and memories as results show them."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Sequence
from functools import cached_property

from repobrain.graph import names
from repobrain.graph.context import Context
from repobrain.ingest.decisions.records import Record
from repobrain.llm.embedding import Vectors, embedder, model_damage
from repobrain.memory import subjects
from repobrain.memory.records import Memory, MemorySource, Replacement, Subject, cleaned
from repobrain.memory.remember import NewStatement, RememberOutcome, remember
from repobrain.memory.shelf import LINKED_KINDS, Shelf, links_of, records_at, shelf_of
from repobrain.memory.staleness import Code
from repobrain.memory.store import GLOBAL, MemoryStore
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.ids import decision_id, kind_of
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
    def stores(self) -> list[MemoryStore]:
        """All that the caller sees: the project's, its workspaces', and the global one."""
        if not self._has_project:
            return [self.personal]
        workspaces = self.context.workspaces_of(self.checkout)
        return [self.project, *(self.store(each.memory) for each in workspaces), self.personal]

    @cached_property
    def filled(self) -> list[MemoryStore]:
        """Those that were ever written to."""
        return [store for store in self.stores if store.caught_up()]

    @cached_property
    def code(self) -> Code:
        graph = self.context.database.graph(names.code_graph(self.checkout.id))
        return Code(self.checkout.root, graph)

    @cached_property
    def shelf(self) -> Shelf:
        return Shelf() if self.checkout.is_former else shelf_of(self.checkout.root)

    def look_again(self) -> None:
        """After the working tree was written to."""
        for name in ("shelf", "code"):
            vars(self).pop(name, None)

    def record_named(self, name: str) -> Record | None:
        """By its id, its path as results cite it, or its memory's id."""
        name = name.strip()
        if not self._has_project or not name.isprintable():
            return None
        if record := self.shelf.by_memory.get(name):
            return record
        address = re.sub(r"^decision:|:\d+$", "", name)
        path, mark, entry = address.partition("#")
        for base in (self.checkout.root, self.context.folder):
            inside = os.path.relpath(base / path, self.checkout.root) if path else ""
            wanted = decision_id(f"{inside}{mark}{entry}")
            records = records_at(self.checkout.root, inside)
            if found := next((each for each in records if each.found.id == wanted), None):
                return self.shelf.by_id.get(wanted, found)
        return None

    def own_or_record(self, name: str) -> tuple[MemoryStore, Memory] | Record:
        """A memory of the caller's, also by its record's name, or else a record."""
        record = self.record_named(name)
        if record is None:
            return self.find(name)
        own = self.project.get([record.found.memory]) if self.project in self.filled else {}
        memory = own.get(record.found.memory)
        return (self.project, memory) if memory and not memory.replaced else record

    def holds(self, memory: Memory, store: MemoryStore) -> bool:
        return not memory.replaced and not (store.is_projects and memory.id in self.shelf.outdated)

    def as_it_stands(self, memory: Memory, store: MemoryStore) -> Memory:
        """With the words, links and status of its record in this checkout. Never store this."""
        record = self._record_of(memory, store)
        if record is None:
            return memory
        found, replaced = record.found, memory.replaced
        if not replaced and memory.id in self.shelf.outdated:
            replacement = self.shelf.replacement(record)
            newer = self.shelf.by_id[replacement.new].found if replacement else found
            reason = (
                f"{newer.path} replaces its record"
                if replacement
                else f"its record is {found.state}"
            )
            by = (newer.memory or newer.id) if replacement else found.id
            replaced = Replacement.model_construct(by=by, rule="record", reason=reason)
        unshared = (each for each in memory.about if kind_of(each.id) not in LINKED_KINDS)
        return memory.but(
            text=memory.text if memory.text.split() == found.text.split() else found.text,
            reason=found.reason,
            about=(*links_of(record), *unshared),
            replaced=replaced,
        )

    def store(self, project: str) -> MemoryStore:
        return MemoryStore(self.context.home, self.context.database, project, self.context.queries)

    def chosen(self, personal: bool, workspace: bool = False) -> MemoryStore:
        if personal and workspace:
            raise UsageError("A memory is either global or a workspace's.", "Leave one out.")
        if not workspace or self.checkout.is_workspace:
            return self.personal if personal else self.project
        around = self.context.workspaces_of(self.checkout)
        if not around:
            raise UsageError(
                f"{self.checkout.name} is in no workspace.", "`repobrain workspace add` makes one."
            )
        if len(around) > 1:
            raise UsageError(
                f"{self.checkout.name} is in several workspaces.",
                f"Name one with `--repo`: {', '.join(each.name for each in around)}.",
            )
        return next(store for store in self.stores if store.project == around[0].memory)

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
        links = self.as_it_stands(memory, self.project).about
        return any(self.code.look(subject).state != "fresh" for subject in links)

    def describe(self, memory: Memory, store: MemoryStore) -> ShownMemory:
        memory, record = self.as_it_stands(memory, store), self._record_of(memory, store)
        about = [shown_subject(self.code, subject) for subject in memory.about]
        first = memory.sources[0] if memory.sources else MemorySource()
        return {
            "id": memory.id,
            "text": memory.text,
            "status": memory.status,
            "stale": any(subject["state"] != "fresh" for subject in about),
            "stale_reason": stale_reason(about),
            "conflicts_with": list(memory.conflicts),
            "maybe_replaced_by": list(memory.maybe_replaced_by),
            "scope": store.scope,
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
            "record": record.found.path if record else None,
            "record_state": record.found.state if record else "",
        }

    def describe_all(self, memories: Iterable[Memory], store: MemoryStore) -> list[ShownMemory]:
        return [self.describe(memory, store) for memory in memories]

    @property
    def _has_project(self) -> bool:
        return bool(self._checkout or self.context.may_guess or self.context.certain_checkout)

    @cached_property
    def _author(self) -> str:
        return cleaned(git.ask(self.context.folder, "config", "user.name"))[:120]

    def _record_of(self, memory: Memory, store: MemoryStore) -> Record | None:
        return self.shelf.by_memory.get(memory.id) if store.is_projects else None


def shown_subject(code: Code, subject: Subject) -> ShownSubject:
    state, now, _ = code.look(subject)
    sha, title = code.culprit(subject) if state != "fresh" else ("", "")
    return {
        "id": now.id if now else subject.id,
        "name": now.qname if now else subject.name,
        "state": state,
        "commit": {"sha": sha, "subject": title} if sha else None,
    }


def stale_reason(about: Iterable[ShownSubject]) -> str:
    """Empty if all are fresh."""
    return "; ".join(filter(None, map(_stale_reason, about)))


def _stale_reason(subject: ShownSubject) -> str:
    if subject["state"] == "fresh":
        return ""
    if commit := subject["commit"]:
        verb = "changed" if subject["state"] == "changed" else "was deleted"
        return f"{subject['name']} {verb} in {commit['sha'][:8]} ({commit['subject']})"
    if subject["state"] == "changed":
        return f"{subject['name']} has changed in this checkout"
    return f"{subject['name']} is not in this checkout"
