"""Which checkouts exist, and which project each belongs to."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path

from repobrain.graph import names
from repobrain.graph.connection import Database, Row
from repobrain.graph.workspaces import Workspaces, path_from
from repobrain.model.project import Checkout
from repobrain.system import git
from repobrain.system.home import write_private
from repobrain.system.repository import (
    Lineage,
    birth_of,
    check_trusted,
    lineage_of,
    shared_git_folder,
)

_CHECKOUTS = "MATCH (c:Checkout {owner: $owner}) RETURN properties(c) AS c"
_FORMER = "MATCH (c:FormerCheckout {owner: $owner}) RETURN properties(c) AS c ORDER BY c.id"
# Raised when the rule for telling projects apart changes, so that each record is judged again.
_RULE = 2


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._graph = database.graph(names.CATALOG)

    def checkouts(self) -> list[Checkout]:
        """This user's, the one ingested last first."""
        found = [_checkout(row["c"]) for row in self._graph.read(_CHECKOUTS, owner=self._owner)]
        return sorted(found, key=lambda checkout: (-checkout.ingested_at, checkout.root))

    def former(self) -> list[Checkout]:
        """The projects that this user's folders have left, each with memory of its own."""
        return [_checkout(row["c"]) for row in self._graph.read(_FORMER, owner=self._owner)]

    def checkout_at(self, root: Path) -> Checkout:
        """The checkout in that folder, recorded on first sight."""
        check_trusted(root)
        lineage, birth = lineage_of(root), birth_of(root)
        known = self._record(root)
        if known and _is_current(known, lineage, birth):
            return _checkout(known)
        with self._database.lock("catalog"):
            return self._register(root, lineage, birth)

    def assign(self, checkout: Checkout, project: str = "") -> Checkout:
        """Put a checkout and its worktrees in that project, or a new one, for good."""
        project = project or os.urandom(8).hex()
        with self._database.lock("catalog"):
            for record in self._sharing_git_with(checkout.root):
                self._save(self._leaving(record, record | {"project": project, "assigned": True}))
        return self.checkout_at(checkout.root)

    def settle(self, checkout: Checkout, notice: str) -> None:
        """Record that its memory was copied, and what its user has yet to be told."""
        with self._database.lock("catalog"):
            if record := self._record(checkout.root):
                waiting = [p for p in record.get("inherits", ()) if p not in checkout.inherits]
                self._save(record | {"inherits": waiting, "notice": notice})

    def copied(self, projects: tuple[str, str]) -> set[str]:
        """The ids of the memories that have passed between two projects, either way."""
        query = "MATCH (c:Copy {id: $id}) RETURN c.memories AS ids"
        rows = self._graph.read(query, id=_digest(*sorted(projects)))
        return set(rows[0]["ids"]) if rows else set()

    def mark_copied(self, projects: tuple[str, str], ids: set[str]) -> None:
        query = "MERGE (c:Copy {id: $id}) SET c.memories = $ids"
        self._graph.write(query, id=_digest(*sorted(projects)), ids=sorted(ids))

    def mark_ingested(self, checkout: Checkout, head: str, name: str, when: float) -> None:
        self._graph.write(
            "MATCH (c:Checkout {id: $id}) "
            "SET c.ingested_at = $now, c.commit = $head, c.name = $name",
            id=checkout.id,
            now=when,
            head=head,
            name=name,
        )

    def remove(self, checkout: Checkout, *, is_wanted: bool = False) -> None:
        """Drop the code graph. The record stays, as it leads to the project's memory.

        If the graph `is_wanted`, the next question about the project builds it again.
        """
        query = "MATCH (c:Checkout {id: $id}) SET c.ingested_at = 0, c.wanted = $is_wanted"
        self._graph.write(query, id=checkout.id, is_wanted=is_wanted)
        self._database.graph(names.code_graph(checkout.id)).delete()
        self._database.graph(names.staging_graph(checkout.id)).delete()

    def restore(self) -> None:
        """Into a new database. A project that moved or gained a remote cannot be told otherwise."""
        copies = self._database.catalog_copy
        for file in sorted(copies.glob("*.json"), key=os.path.getmtime) if copies else ():
            record = json.loads(file.read_bytes())
            self._store(record | {"ingested_at": 0, "wanted": True})
        Workspaces(self._database).restore()

    @property
    def _owner(self) -> str:
        return self._database.owner

    def _id(self, root: Path) -> str:
        return _digest(self._owner, str(root))

    def _record(self, root: Path) -> Row | None:
        query = "MATCH (c:Checkout {id: $id}) RETURN properties(c) AS c"
        rows = self._graph.read(query, id=self._id(root))
        return dict(rows[0]["c"]) if rows else None

    def _register(self, root: Path, lineage: Lineage, birth: str) -> Checkout:
        known = self._record(root)
        replaced = known is not None and not _is_same_repository(known, root, birth)
        earlier = None if replaced else known or self._moved_here(birth)
        shared = self._project_at(lineage.address)
        if replaced and lineage.address == f"file:{root}":
            shared = ""
        relatives = [r for r in self._sharing_git_with(root) if _root(r) != root]
        assigned = next((r for r in (earlier, *relatives) if r and r.get("assigned")), None)
        if assigned:
            project = assigned["project"]
        elif shared:
            project = shared
        elif earlier and _was_the_original(earlier, root):
            project = earlier["project"]  # it moved, or gained its first remote
        else:
            # A hosted project gets the same key in every database, so backups find their way.
            project = _digest(lineage.address, "" if lineage.remote else birth)
        record = {
            "id": self._id(root),
            "owner": self._owner,
            "root": root.as_uri(),
            "project": project,
            "name": lineage.name,
            "address": lineage.address,
            "birth": birth,
            "commit": git.commit_named(root, "HEAD") if birth else "",
            "ingested_at": known["ingested_at"] if known and not replaced else 0,
            "wanted": bool(earlier and (earlier["ingested_at"] or earlier.get("wanted"))),
            "rule": _RULE,
            "assigned": bool(assigned),
        }
        if earlier:
            record = self._leaving(earlier, record)
        elif known:
            self._keep_reachable(known)
        self._save(record)
        return _checkout(record)

    def _leaving(self, earlier: Row, record: Row) -> Row:
        """The new record, with a claim on the memory of the project that it leaves."""
        inherits = list(earlier.get("inherits", ()))
        if earlier["project"] != record["project"]:
            self._keep_reachable(earlier)
            inherits.append(earlier["project"])
        inherits = [project for project in dict.fromkeys(inherits) if project != record["project"]]
        return record | {"inherits": inherits, "notice": earlier.get("notice", "")}

    def _keep_reachable(self, record: Row) -> None:
        if self._has_memory(record["project"]):
            kept = {
                name: record[name]
                for name in ("owner", "root", "project", "name", "birth", "address")
            }
            former = _digest(self._owner, "former", record["project"])
            self._save(kept | {"id": former, "ingested_at": 0, "former": True})

    def _save(self, record: Row) -> None:
        self._store(record)
        if copies := self._database.catalog_copy:
            write_private(copies / f"{record['id']}.json", json.dumps(record).encode())

    def _store(self, record: Row) -> None:
        query = "MERGE (c:Checkout {id: $record.id}) SET c = $record"
        if record.get("former"):
            self._graph.write(query.replace("Checkout", "FormerCheckout"), record=record)
        elif record.get("assigned"):  # one person's choice does not bind other clones
            self._graph.write(query, record=record)
        else:
            query += " MERGE (a:Address {id: $address}) SET a.project = $record.project"
            self._graph.write(query, record=record, address=_digest(record["address"]))

    def _records(self) -> list[Row]:
        return [dict(row["c"]) for row in self._graph.read(_CHECKOUTS, owner=self._owner)]

    def _sharing_git_with(self, root: Path) -> list[Row]:
        """The records of a folder and of its other worktrees."""
        birth, folder = birth_of(root), shared_git_folder(root)
        return [
            record
            for record in self._records()
            if _root(record) == root
            or (folder and record["birth"] == birth and shared_git_folder(_root(record)) == folder)
        ]

    def _project_at(self, address: str) -> str:
        query = "MATCH (a:Address {id: $id}) RETURN a.project AS project"
        rows = self._graph.read(query, id=_digest(address))
        return str(rows[0]["project"]) if rows else ""

    def _moved_here(self, birth: str) -> Row | None:
        """The record of where it was, even if another repository has taken that folder."""
        former = [dict(row["c"]) for row in self._graph.read(_FORMER, owner=self._owner)]
        same = (r for r in (*self._records(), *former) if birth and r.get("birth") == birth)
        return next((record for record in same if birth_of(_root(record)) != birth), None)

    def _has_memory(self, project: str) -> bool:
        memory = self._database.graph(names.memory_graph(project))
        return bool(memory.read("MATCH (m:Memory) RETURN m.id LIMIT 1"))


def _is_current(record: Row, lineage: Lineage, birth: str) -> bool:
    return (record["address"], record["birth"], record.get("rule")) == (
        lineage.address,
        birth,
        _RULE,
    )


def _was_the_original(record: Row, root: Path) -> bool:
    """Whether it had no remote. A clone's project is also that of every other clone."""
    folder = shared_git_folder(root)
    return record["address"] in (f"file:{_root(record)}", f"file:{folder and folder.parent}")


def _is_same_repository(record: Row, root: Path, birth: str) -> bool:
    """False where an unrelated repository has taken the folder of an earlier one."""
    if not record["birth"] or not birth or record["birth"] == birth:
        return True
    return bool(record["commit"] and git.commit_named(root, record["commit"]))


def _root(record: Row) -> Path:
    return path_from(record["root"])


def _checkout(record: Row) -> Checkout:
    return Checkout(
        record["id"],
        record["project"],
        record["name"],
        _root(record),
        record["ingested_at"],
        bool(record.get("former")),
        tuple(record.get("inherits", ())),
        record.get("notice", ""),
        record.get("commit", ""),
        bool(record["ingested_at"] or record.get("wanted")),
    )


def _digest(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\n".join(parts))).hexdigest()[:16]
