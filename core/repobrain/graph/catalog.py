"""Which checkouts exist, and which project each belongs to."""

from __future__ import annotations

import hashlib
import json
import os
import time
from pathlib import Path
from urllib.parse import unquote_to_bytes

from repobrain.graph import names
from repobrain.graph.connection import Database, Row
from repobrain.model.project import Checkout
from repobrain.system import git
from repobrain.system.home import write_private
from repobrain.system.repository import Lineage, birth_of, lineage_of

_CHECKOUTS = "MATCH (c:Checkout {owner: $owner}) RETURN properties(c) AS c"


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._graph = database.graph(names.CATALOG)

    def checkouts(self) -> list[Checkout]:
        """This user's, the one ingested last first."""
        found = [_checkout(row["c"]) for row in self._graph.read(_CHECKOUTS, owner=self._owner)]
        return sorted(found, key=lambda checkout: (-checkout.ingested_at, checkout.root))

    def checkout_at(self, root: Path) -> Checkout:
        """The checkout in that folder, recorded on first sight."""
        lineage, birth = lineage_of(root), birth_of(root)
        known = self._record(root)
        if known and (known["address"], known["birth"]) == (lineage.address, birth):
            return _checkout(known)
        with self._database.lock("catalog"):
            return self._register(root, lineage, birth)

    def mark_ingested(self, checkout: Checkout, head: str, name: str) -> None:
        self._graph.write(
            "MATCH (c:Checkout {id: $id}) "
            "SET c.ingested_at = $now, c.commit = $head, c.name = $name",
            id=checkout.id,
            now=time.time(),
            head=head,
            name=name,
        )

    def remove(self, checkout: Checkout) -> None:
        """Drop the code graph. The record stays, as it leads to the project's memory."""
        self._graph.write("MATCH (c:Checkout {id: $id}) SET c.ingested_at = 0", id=checkout.id)
        self._database.graph(names.code_graph(checkout.id)).delete()
        self._database.graph(names.staging_graph(checkout.id)).delete()

    def restore(self) -> None:
        """Into a new database. A project that moved or gained a remote cannot be told otherwise."""
        copies = self._database.catalog_copy
        for file in sorted(copies.glob("*.json"), key=os.path.getmtime) if copies else ():
            record = json.loads(file.read_bytes())
            self._store(record | {"ingested_at": 0}, record["project"])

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
        # A folder that gains a remote keeps the memory that it has.
        if earlier and (not shared or self._has_memory(earlier["project"])):
            project = earlier["project"]
        else:
            # A hosted project gets the same key in every database, so backups find their way.
            project = shared or _digest(lineage.address, "" if lineage.remote else birth)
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
        }
        self._store(record, shared or project)
        if copies := self._database.catalog_copy:
            write_private(copies / f"{record['id']}.json", json.dumps(record).encode())
        return _checkout(record)

    def _store(self, record: Row, project_of_address: str) -> None:
        self._graph.write(
            "MERGE (c:Checkout {id: $record.id}) SET c = $record "
            "MERGE (a:Address {id: $address}) SET a.project = $project",
            record=record,
            address=_digest(record["address"]),
            project=project_of_address,
        )

    def _project_at(self, address: str) -> str:
        query = "MATCH (a:Address {id: $id}) RETURN a.project AS project"
        rows = self._graph.read(query, id=_digest(address))
        return str(rows[0]["project"]) if rows else ""

    def _moved_here(self, birth: str) -> Row | None:
        records = (row["c"] for row in self._graph.read(_CHECKOUTS, owner=self._owner))
        moved = (r for r in records if birth and r["birth"] == birth and not _root(r).exists())
        return next(moved, None)

    def _has_memory(self, project: str) -> bool:
        memory = self._database.graph(names.memory_graph(project))
        return bool(memory.read("MATCH (m:Memory) RETURN m.id LIMIT 1"))


def _is_same_repository(record: Row, root: Path, birth: str) -> bool:
    """False where an unrelated repository has taken the folder of an earlier one."""
    if not record["birth"] or not birth or record["birth"] == birth:
        return True
    return bool(record["commit"] and git.commit_named(root, record["commit"]))


def _root(record: Row) -> Path:
    # Stored as a URI, because a folder's name need not be text.
    return Path(os.fsdecode(unquote_to_bytes(record["root"].removeprefix("file://"))))


def _checkout(record: Row) -> Checkout:
    return Checkout(
        record["id"], record["project"], record["name"], _root(record), record["ingested_at"]
    )


def _digest(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\n".join(parts))).hexdigest()[:16]
