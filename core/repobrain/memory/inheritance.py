"""Copying memory when a checkout goes from one project to another."""

from __future__ import annotations

from dataclasses import dataclass, replace

from repobrain.graph import names
from repobrain.graph.catalog import Catalog
from repobrain.graph.connection import Database
from repobrain.memory import erasure, exchange
from repobrain.memory.capture.forgotten import ForgottenMemories, off_switch
from repobrain.memory.store import MemoryStore
from repobrain.model.project import Checkout
from repobrain.system.home import Home, write_private
from repobrain.text.wording import counted


def inherit(home: Home, database: Database, checkout: Checkout) -> Checkout:
    """Copy what the checkout's earlier projects hold. Safe to repeat after a crash."""
    catalog = Catalog(database)
    target = MemoryStore(home, database, checkout.project)
    notices = [checkout.notice]
    for project in checkout.inherits:
        # What the user kept out of memory stays out.
        ForgottenMemories(home, checkout.project).adopt(ForgottenMemories(home, project))
        if off_switch(home, project).exists():
            write_private(off_switch(home, checkout.project), b"")
        count = _copy(catalog, MemoryStore(home, database, project), target)
        if count and (old := next((c for c in catalog.former() if c.project == project), None)):
            notices.append(
                f"{checkout.root} has left the project {old.name}, and took a copy of "
                f"{counted(count, 'memory', 'memories')} along. "
                f"The originals stay: `repobrain memory list --repo {old.id}`."
            )
    erasure.clear_copies(database.graph(names.code_graph(checkout.id)), target)
    notice = " ".join(filter(None, notices))
    catalog.settle(checkout, notice)
    return replace(checkout, inherits=(), notice=notice)


def _copy(catalog: Catalog, source: MemoryStore, target: MemoryStore) -> int:
    """Returns how many memories are new to the target."""
    if not source.caught_up():
        return 0
    pair = source.project, target.project
    passed, memories = catalog.copied(pair), source.newest()
    target.caught_up()
    held = target.get(memory.id for memory in memories)
    # One that was copied before and is not there has been forgotten since.
    new = [m for m in memories if m.id not in held and m.id not in passed]
    known = [m for m in memories if m.id in held and held[m.id].text == m.text]
    if memories:
        exchange.restore(target, [*new, *known])
        catalog.mark_copied(pair, passed | {memory.id for memory in memories})
    return len(new)


@dataclass(frozen=True, slots=True)
class Projects:
    """The `ProjectMemory` of a call's context."""

    home: Home
    database: Database

    def is_used(self, checkout: Checkout) -> bool:
        return bool(MemoryStore(self.home, self.database, checkout.project).count())

    def inherit(self, checkout: Checkout) -> Checkout:
        return inherit(self.home, self.database, checkout)
