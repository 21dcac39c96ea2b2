"""One durable graph of memories: a project's, a workspace's, or a person's global one."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock

from repobrain.graph import names
from repobrain.graph.connection import CypherStatement, Database, Row
from repobrain.memory import layout
from repobrain.memory.backups import Backups, without
from repobrain.memory.records import Memory, MemorySource, digest_of
from repobrain.model.project import WORKSPACE_MEMORY
from repobrain.model.results.memory import Scope
from repobrain.system.home import Home

GLOBAL = "global"
_LOCK_SECONDS = 10.0
_BULK_LOCK_SECONDS = 120.0
_PAGE = 5000
_BUMP = CypherStatement("MERGE (v:MemoryMeta) SET v.version = coalesce(v.version, 0) + 1")
_COUNT_OTHER = CypherStatement("MERGE (v:MemoryMeta) SET v.others = coalesce(v.others, 0) + 1")


def backups_folder(home: Home, database: Database) -> Path:
    """A server's memories are kept apart from the embedded database's."""
    server = f"server-{hashlib.sha256(database.place.encode()).hexdigest()[:12]}"
    return home.root / "backups" / ("embedded" if database.embedded else server)


class MemoryStore:
    """Change it only inside `writing`."""

    def __init__(
        self, home: Home, database: Database, project: str, log: list[str] | None = None
    ) -> None:
        self.project = project
        self.is_global = project == GLOBAL
        self.scope: Scope = "workspace" if project.startswith(WORKSPACE_MEMORY) else "project"
        if self.is_global:
            self.scope = "global"
        # A wider memory is linked to no one checkout's code or records.
        self.is_projects = self.scope == "project"
        name = names.global_graph(database.owner) if self.is_global else names.memory_graph(project)
        self.graph = database.graph(name, log)
        self.backups = Backups(backups_folder(home, database) / project)
        self._home = home
        self._database = database
        self._unlogged = database.graph(name)

    def version(self) -> int:
        """Grows with every write; 0 before the first."""
        return self._state()[0]

    def languages(self) -> list[str]:
        """Those other than English that its memories are in."""
        rows = self._unlogged.read("MATCH (v:MemoryMeta) RETURN v.languages AS names")
        return list(rows[0]["names"] or ()) if rows else []

    def revision(self) -> int:
        """Like the version, but it grows only when a memory changes, and not with `change`."""
        rows = self._unlogged.read(
            "MATCH (v:MemoryMeta) RETURN coalesce(v.version, 0) - coalesce(v.others, 0) AS revision"
        )
        return int(rows[0]["revision"]) if rows else 0

    def caught_up(self) -> int:
        """The version, once it has today's layout and any writes that a cut-off log lost."""
        version, is_outdated = self._state()
        if self._is_behind(version) or (version and is_outdated):
            with self.writing(bulk=True):
                return self.version()
        return version

    def lock(self, name: str, *, bulk: bool = True) -> AbstractContextManager[object]:
        """A file's lock ends with its holder, while one in the database must lapse first."""
        if self._database.embedded:
            return FileLock(self._home.folder("run", "locks") / name.replace(":", "-"), mode=0o600)
        return self._database.lock(name, _BULK_LOCK_SECONDS if bulk else _LOCK_SECONDS)

    @contextmanager
    def writing(self, *, bulk: bool = False) -> Iterator[None]:
        with self.lock(self.graph.name, bulk=bulk):
            version, is_outdated = self._state()
            if is_outdated:
                self._lay_out()
            if self._is_behind(version):
                self._replay()
            yield

    def get(self, ids: Iterable[str]) -> dict[str, Memory]:
        wanted = list(ids)
        found: dict[str, Memory] = {}
        for start in range(0, len(wanted), _PAGE):
            rows = self._unlogged.read(
                "UNWIND $ids AS id MATCH (m:Memory {id: id}) RETURN m.record AS record",
                ids=wanted[start : start + _PAGE],
            )
            found |= {memory.id: memory for memory in parsed(rows)}
        return found

    def starting(self, prefix: str) -> list[Memory]:
        return self._where("WHERE m.id STARTS WITH $prefix", prefix=prefix)

    def saying(self, text: str) -> list[Memory]:
        return self._where("WHERE m.digest = $digest", digest=digest_of(text))

    def captured_from(self, source: MemorySource) -> list[Memory]:
        """What those very words were captured as before, however a model worded it."""
        rows = self._unlogged.read(
            "MATCH (s:Session {id: $id}) WITH s MATCH (s)-[:CAPTURED]->(m:Memory) "
            "RETURN m.record AS record",
            id=layout.session_id(source),
        )
        return [m for m in parsed(rows) if any(source.repeats(known) for known in m.sources)]

    def on_topic(self, topic: str) -> list[Memory]:
        found = self._where("WHERE m.topic_key = $key", key=layout.topic_key(topic))
        return [memory for memory in found if not memory.replaced]

    def about(self, subject_ids: Sequence[str]) -> list[Memory]:
        rows = self.graph.read(
            "UNWIND $ids AS id MATCH (s:Subject {id: id}) WITH s "
            "MATCH (s)<-[:ABOUT]-(m:Memory) WHERE m.status = 'active' "
            "RETURN DISTINCT m.record AS record",
            ids=list(subject_ids),
        )
        return parsed(rows)

    def newest(self, limit: int = 0, *, superseded: bool = True) -> list[Memory]:
        rows = self.graph.read(
            "MATCH (m:Memory) WHERE $superseded OR m.status = 'active' "
            "RETURN m.record AS record ORDER BY m.said_at DESC, m.id"
            + (f" LIMIT {min(limit, 2**31):d}" if limit else ""),
            superseded=superseded,
        )
        return parsed(rows)

    def replacing_records(self) -> list[Memory]:
        """Those that are said to replace a decision record. It reads every memory."""
        return self._where("WHERE m.record CONTAINS $key", key='"replaces_records":')

    def count(self, *, superseded: bool = True) -> int:
        condition = "" if superseded else "WHERE m.status = 'active'"
        rows = self._unlogged.read(f"MATCH (m:Memory) {condition} RETURN count(m) AS n")
        return int(rows[0]["n"]) if rows else 0

    def predecessors(self, memory: Memory) -> list[Memory]:
        """All that it replaced, directly or not, the latest first."""
        found: dict[str, Memory] = {}
        level = [memory]
        while level:
            rows = self.graph.read(
                "UNWIND $ids AS id MATCH (n:Memory {id: id}) WITH n "
                "MATCH (n)-[:SUPERSEDES]->(m:Memory) "
                "RETURN m.record AS record ORDER BY m.said_at DESC, m.id",
                ids=[m.id for m in level],
            )
            level = [m for m in parsed(rows) if m.id not in found]
            found |= {m.id: m for m in level}
        return list(found.values())

    def maybe_replaced(self, memory_id: str) -> list[str]:
        """The ids of the older memories that it may replace."""
        rows = self._unlogged.read(
            "MATCH (n:Memory {id: $id}) WITH n MATCH (n)<-[:MAYBE_REPLACED_BY]-(m:Memory) "
            "RETURN m.id AS id ORDER BY id",
            id=memory_id,
        )
        return [row["id"] for row in rows]

    def latest(self) -> str:
        """The id of the memory that was added last."""
        rows = self._unlogged.read("MATCH (v:MemoryMeta) RETURN v.latest AS id")
        return str(rows[0]["id"] or "") if rows else ""

    def successors(self, memory: Memory) -> list[Memory]:
        """What replaced it, and so on up to the one that holds now."""
        chain: dict[str, Memory] = {}
        while memory.replaced and memory.replaced.by not in chain:
            following = self.get([memory.replaced.by]).get(memory.replaced.by)
            if following is None:
                break
            chain[following.id] = memory = following
        return list(chain.values())

    def current(self, memory: Memory) -> Memory:
        return [memory, *self.successors(memory)][-1]

    def put(self, memories: Iterable[Memory], *, stamp: bool = True) -> list[Memory]:
        """Store these states of memories in one step. Returns those that differed."""
        wanted = {memory.id: memory for memory in memories}
        before = self.get(wanted)
        changed = [memory for memory in wanted.values() if memory != before.get(memory.id)]
        if stamp:
            changed = [memory.but(updated_at=time.time()) for memory in changed]
        new = [memory.id for memory in changed if memory.id not in before]
        noted = [
            CypherStatement("MERGE (v:MemoryMeta) SET v.latest = $id", {"id": n}) for n in new[-1:]
        ]
        if changed:
            self._commit([*layout.statements(before, changed), *noted], changed)
        return changed

    def erase(self, memory: Memory) -> list[Memory]:
        """Returns what it had replaced and now holds again."""
        rows = self._unlogged.read(
            "MATCH (n:Memory {id: $id}) WITH n "
            "MATCH (n)-[:SUPERSEDES|CONFLICTS_WITH|MAYBE_REPLACED_BY]-(m:Memory) "
            "RETURN DISTINCT m.record AS record",
            id=memory.id,
        )
        before = {m.id: m for m in parsed(rows)}
        after, revived = [], []
        for linked in before.values():
            freed = without(linked, {memory.id}).but(updated_at=time.time())
            if linked.replaced and not freed.replaced and memory.replaced:
                freed = freed.but(replaced=memory.replaced.but(reason="through a forgotten memory"))
            elif linked.replaced and not freed.replaced:
                revived.append(freed)
            after.append(freed)
        self.backups.erase({memory.id})
        self._commit([*layout.erasure([memory]), *layout.statements(before, after)], after)
        return revived

    def erase_all(self) -> None:
        self.backups.erase(None)
        everything = CypherStatement("MATCH (n) WHERE NOT n:MemoryMeta DETACH DELETE n")
        self._commit([everything, layout.NEW_EPOCH], [])

    def change(self, statements: Iterable[CypherStatement]) -> None:
        """For other records that are kept beside the memories. They are not backed up."""
        self._commit([*statements, _COUNT_OTHER], [])

    def _state(self) -> tuple[int, bool]:
        """The version, and whether the layout is an earlier one or none."""
        rows = self._unlogged.read(
            "MATCH (v:MemoryMeta) RETURN coalesce(v.version, 0) AS version, "
            "coalesce(v.layout, 1) AS layout"
        )
        return (int(rows[0]["version"]), rows[0]["layout"] < layout.VERSION) if rows else (0, True)

    def _lay_out(self) -> None:
        """Starts a graph, or migrates one. The records stay as they are."""
        layout.create_indexes(self._unlogged)
        stored = {memory.id: memory for memory in self._where("")}
        done = CypherStatement("MERGE (v:MemoryMeta) SET v.layout = $n", {"n": layout.VERSION})
        self._unlogged.transact([*layout.statements(stored, [*stored.values()]), done])

    def _where(self, condition: str, **parameters: object) -> list[Memory]:
        query = f"MATCH (m:Memory) {condition} RETURN m.record AS record ORDER BY m.said_at, m.id"
        return parsed(self._unlogged.read(query, **parameters))

    def _commit(self, statements: Iterable[CypherStatement], changed: Sequence[Memory]) -> None:
        version = self.version()
        self._unlogged.transact([*statements, _BUMP])
        # On a server, others' writes reach this home's backup with its next daily rotation.
        if self.backups.can_append(version if self._database.embedded else 0):
            self.backups.append(changed, version + 1)
        else:
            self.backups.rotate(self._where(""), version + 1)

    def _is_behind(self, version: int) -> bool:
        # What a server lacks, a teammate may have erased.
        return self._database.embedded and self.backups.version() > version

    def _replay(self) -> None:
        saved = self.backups.latest()
        stored = {memory.id: memory for memory in self._where("")}
        self._unlogged.transact(
            [
                *layout.statements(stored, [m for m in saved if m != stored.get(m.id)]),
                CypherStatement(
                    "MERGE (v:MemoryMeta) SET v.version = $v", {"v": self.backups.version()}
                ),
            ]
        )


def parsed(rows: Iterable[Row]) -> list[Memory]:
    return [Memory.model_validate_json(row["record"]) for row in rows]
