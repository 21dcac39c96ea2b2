"""From what a user typed to the thing that they mean. It never picks silently."""

from __future__ import annotations

import difflib
import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from repobrain.analysis.file_roles import is_aside
from repobrain.model.errors import TargetError
from repobrain.model.ids import (
    LABELS,
    commit_id,
    file_id,
    issue_id,
    kind_of,
    path_of,
    pr_id,
    split_key,
)
from repobrain.model.kinds import CODE_KINDS, LESSER_KINDS, SYMBOL_LABELS
from repobrain.model.results.common import Node
from repobrain.queries.names import name_node, owners_of, places_of
from repobrain.queries.reader import Reader
from repobrain.queries.routes import routes_named
from repobrain.system import git
from repobrain.text.names import is_compound
from repobrain.text.targets import Spelling, is_within, named, parse
from repobrain.text.tickets import tickets_in
from repobrain.text.wording import listed, shortened

_LONGEST = 1000
_DECLARATIONS = re.compile(r"\.d\.[cm]?ts$|\.pyi$")  # they only repeat a definition
_CANDIDATES_SHOWN = 12


@dataclass(frozen=True, slots=True)
class Target:
    """What a question is about."""

    node: Node  # as results show it; a folder has the kind "folder"
    ids: tuple[str, ...]  # its nodes: a property's getter and setter, or a folder's files

    @property
    def kind(self) -> str:
        return self.node["kind"]

    @property
    def label(self) -> str:
        return self.node["label"]

    @property
    def is_code(self) -> bool:
        return self.kind == "folder" or self.kind in CODE_KINDS

    @property
    def address(self) -> str:
        """What to type to mean this one and no other."""
        node = self.node
        if "local" in node:
            return f"{node['path']}::{node['local']}"
        if self.kind == "name":
            return f"name:{self.label}"
        if self.kind == "route":
            return f"{node['path']}::{self.label}"
        if self.kind == "person":
            return f"@{node['login']}" if node["login"] else node["id"]
        return node["id"] if "number" in node else node.get("sha", self.label)


def resolve(reader: Reader, text: str, folder: Path) -> tuple[Target, str]:
    """The target, and a remark where lesser namesakes were passed over."""
    found = candidates(reader, text, folder)
    if _may_be_a_name(parse(text).text, found) and (name := name_target(reader, text)):
        return name, ""
    if not found:
        raise unknown(reader, text)
    likely = outside_tests(found)
    if len(likely) > 1:
        raise ambiguous(text, found)
    others = [target for target in found if target is not likely[0]]
    names = listed([target.address for target in others[:3]], len(others))
    in_tests = all(target.node.get("test") for target in others)
    rest = "the others of that name are in the tests" if in_tests else f"it also names {names}"
    remark = f"{text} is taken as {likely[0].address}; {rest}."
    return likely[0], remark if len(found) > 1 else ""


def name_target(reader: Reader, text: str) -> Target | None:
    """A name that files spell. It stands for the definitions and the files that do."""
    node = name_node(reader, parse(text).text.removeprefix("name:"))
    return Target(node, owners_of(places_of(reader, node))) if node else None


def _may_be_a_name(text: str, found: list[Target]) -> bool:
    """Whether it names no node, or several fields alone, or a definition only in another case."""
    if not all("local" in target.node for target in found):
        return False
    likely = outside_tests(found)
    is_shared_field = len(likely) > 1 and all(target.kind == "variable" for target in likely)
    is_exact = any(target.node["name"] == text for target in found)
    return not found or (
        text.isidentifier() and (is_shared_field or (is_compound(text) and not is_exact))
    )


def target_of(reader: Reader, node_id: str) -> Target:
    """The target for a node of the graph, or for a folder."""
    if kind_of(node_id) == "folder":
        return folder_target(reader, path_of(node_id))
    node, ids = reader.node(node_id), [node_id]
    if "local" in node:
        query = "MATCH (n)-[:DEFINES]->(s) WHERE s.local = $local RETURN s.id AS id"
        rows = reader.around([file_id(node["path"])], query, local=node["local"])
        ids += [row["id"] for row in rows if row["id"] != node_id]
    return _grouped(reader.nodes(ids))[0]


def folder_target(reader: Reader, path: str) -> Target:
    query = "MATCH (n:File) WHERE n.path STARTS WITH $prefix RETURN n.id AS id"
    rows = reader.read(query, prefix="" if path == "." else f"{path}/")
    node = Node(id=f"folder:{path}", kind="folder", path=path, label=f"{path}/", url=None)
    return Target(node, tuple(sorted(row["id"] for row in rows)))


def outside_tests(found: list[Target]) -> list[Target]:
    """The likely meanings. Tests and examples yield to a namesake, then variables and types."""
    found = [target for target in found if not target.node.get("test")] or found
    found = [t for t in found if not _DECLARATIONS.search(t.node.get("path", ""))] or found
    found = [t for t in found if "local" not in t.node or not is_aside(t.node["path"])] or found
    found = [target for target in found if target.kind not in LESSER_KINDS] or found
    # Where a pull request has an issue's number, `#12` is how the issue is written.
    return [target for target in found if target.kind == "issue"] or found


def candidates(reader: Reader, text: str, folder: Path) -> list[Target]:
    """Everything that the text could mean. Exact spellings hide looser ones."""
    typed = parse(text)
    if not typed.text or len(typed.text) > _LONGEST:
        return []
    finder = _Finder(reader, folder, typed)
    found: list[Target] = []
    for ways in (
        (finder.by_id,),
        (finder.by_number,),
        (finder.by_place,),
        (finder.by_name, finder.by_path),
        (finder.by_route, finder.by_ticket),
        (finder.by_path_tail, finder.by_sha, finder.by_person),
        (finder.by_loose_name, finder.by_loose_path),
        (finder.by_part_of_name, finder.by_revision),
    ):
        found += [target for way in ways for target in way(typed.text) if target not in found]
        # A variable hides no module, as `settings` would.
        if any(t.kind not in LESSER_KINDS for t in found) or (found and finder.by_sha in ways):
            break
        if found and finder.by_place in ways:
            break
    return sorted(found, key=lambda t: (bool(t.node.get("test")), t.address))


def ambiguous(text: str, found: list[Target]) -> TargetError:
    lines = [
        f"  {t.address}  ({t.kind}{', line ' + str(t.node['line']) if 'line' in t.node else ''})"
        for t in found[:_CANDIDATES_SHOWN]
    ]
    if len(found) > len(lines):
        lines.append(f"  … and {len(found) - len(lines)} more")
    if text.isidentifier():
        lines.append(f"  name:{text}  (every place that spells it)")
    return TargetError(f"{text} is ambiguous. Name one of these:", "\n".join(lines))


def unknown(reader: Reader, text: str) -> TargetError:
    near = near_names(reader, text)
    search = "`repobrain search` finds code by description."
    return TargetError(
        f"Nothing in {reader.checkout.name} is named {shortened(text, 80)}.",
        f"Did you mean: {', '.join(near)}?" if near else search,
    )


def near_names(reader: Reader, text: str) -> list[str]:
    text = parse(text).text[:100]
    is_path = "::" not in text and ("/" in text or bool(re.search(r"\.[a-z]{1,3}$", text)))
    wanted = text.rpartition("/")[2] if is_path else re.split(r"[.:]", text)[-1]
    query = (
        "MATCH (n:{}) WHERE abs(size(n.name) - $size) <= 6 RETURN collect(DISTINCT n.name) AS all"
    )
    labels = ("File",) if is_path else (*SYMBOL_LABELS, "Person")
    rows = (row for label in labels for row in reader.read(query.format(label), size=len(wanted)))
    names = {name.lower(): name for row in rows for name in row["all"]}
    return [names[name] for name in difflib.get_close_matches(wanted.lower(), names, 4, 0.75)]


class _Definition(NamedTuple):
    id: str
    name: str
    key: str
    local: str
    qname: str
    parent: str
    first_line: int
    end_line: int


_COLUMNS = ", ".join(f"s.{field} AS {field}" for field in _Definition._fields)


class _Finder:
    """The ways to look a target up in the graph."""

    def __init__(self, reader: Reader, folder: Path, typed: Spelling) -> None:
        self._reader = reader
        self._folder = folder
        self._typed = typed

    def by_id(self, text: str) -> list[Target]:
        return self._targets([text]) if ":" in text and kind_of(text) in LABELS else []

    def by_number(self, text: str) -> list[Target]:
        """Outside GitHub, a pull request and an issue may have the same."""
        number = self._typed.number
        found = self._targets([pr_id(number), issue_id(number)]) if number else []
        meant = [target for target in found if target.kind == self._typed.number_kind]
        # People take one for the other on GitHub, which has no `!12`.
        return meant if meant or text.startswith("!") else found

    def by_place(self, text: str) -> list[Target]:
        """PATH::NAME, which covers test ids, or PATH:LINE."""
        path, name, line = self._typed.path, self._typed.name, self._typed.line
        if path == text:
            return []
        files = self.by_path(path) or self.by_path_tail(path) or self.by_loose_path(path)
        found: list[Target] = []
        for file in (target for target in files if target.kind == "file"):
            query = (
                f"MATCH (n)-[:DEFINES]->(s) RETURN {_COLUMNS} ORDER BY first_line DESC, end_line"
            )
            symbols = [_Definition(**row) for row in self._reader.around(file.ids, query)]
            if line is None:
                found += self._targets(s.id for s in named(name or "", symbols[::-1], in_file=True))
            else:
                inside = [s.id for s in symbols if s.first_line <= line <= s.end_line]
                blocks = [node_id for node_id in inside if kind_of(node_id) != "variable"]
                found += self._targets(blocks[:1]) or [file]
        return found

    def by_name(self, text: str) -> list[Target]:
        # The title of a test, or a computed name, may hold dots.
        names = (text.rpartition(".")[2], text.rpartition(" > ")[2], split_key(f"::{text}")[1])
        symbols = [s for name in set(names) for s in self._symbols("s.name = $name", name)]
        return self._targets(s.id for s in named(text, symbols))

    def by_loose_name(self, text: str) -> list[Target]:
        """In any letter case, through a package that re-exports it, or through a subclass."""
        *scopes, name = text.lower().split(".")
        symbols = self._symbols("toLower(s.name) = $name", name)
        found = [s.id for s in symbols if is_within(s.qname, scopes)]
        if scopes and symbols and not found:
            level = [t.node["id"] for t in self.by_name(text.rpartition(".")[0])]
            members = [s for s in symbols if s.name == text.rpartition(".")[2]]
            for _ in range(20):
                query = "MATCH (n)-[:INHERITS]->(b) RETURN b.id AS id"
                level = [row["id"] for row in self._reader.around(level, query)]
                if (found := [s.id for s in members if s.parent in level]) or not level:
                    break
        return self._targets(found)

    def by_path(self, text: str) -> list[Target]:
        """From the caller's folder, or else from the root."""
        root = self._reader.checkout.root
        for spelling in dict.fromkeys((text, text.replace("\\", "/"))):
            for base in (self._folder, root):
                absolute = Path(
                    os.path.normpath(base / os.path.expanduser(spelling.replace("\0", "")))
                )
                if not absolute.is_relative_to(root):
                    absolute = Path(os.path.realpath(absolute))
                if absolute.is_relative_to(root):
                    path = absolute.relative_to(root).as_posix()
                    if found := self._targets([file_id(path)]) or self._folder_at(path):
                        return found
        return []

    def by_path_tail(self, text: str) -> list[Target]:
        """The end of a file's or folder's path, or a module's dotted name."""
        tail = "/" + posixpath.normpath(text.replace("\\", "/")).strip("/")
        module = tail.replace(".", "/")
        rows = self._reader.read(
            "MATCH (n:File) WITH n, '/' + n.path AS path WHERE path ENDS WITH $tail "
            "OR path CONTAINS $folder OR path CONTAINS $module RETURN path, n.language AS language",
            tail=tail,
            folder=f"{tail}/",
            module=module,
        )
        files, folders = [], set()
        for row in rows:
            path = row["path"]
            if path.endswith(tail) or (
                row["language"] and path.rpartition(".")[0].endswith(module)
            ):
                files.append(file_id(path[1:]))
            for name in (tail, module):
                if f"{name}/" in path:
                    folders.add(path[1 : path.index(f"{name}/") + len(name)])
        return self._targets(files) + [t for path in folders for t in self._folder_at(path)]

    def by_loose_path(self, text: str) -> list[Target]:
        query = "MATCH (n:File) WHERE ('/' + toLower(n.path)) ENDS WITH $tail RETURN n.id AS id"
        found = self._ids(query, tail="/" + text.lower().replace("\\", "/").removeprefix("./"))
        moved = "MATCH (n:File) WHERE $former IN n.former RETURN n.id AS id"
        return self._targets(found or self._ids(moved, former=file_id(text)))

    def by_route(self, text: str) -> list[Target]:
        """A path without a method stands for all of its methods."""
        groups: dict[tuple[str, str], list[Node]] = {}
        for node in self._reader.nodes(routes_named(self._reader, text)):
            groups.setdefault((node["path"], node["pattern"]), []).append(node)
        found = []
        for (_, pattern), nodes in groups.items():
            shown: Node = {**nodes[0], "label": pattern} if len(nodes) > 1 else nodes[0]
            found.append(Target(shown, tuple(node["id"] for node in nodes)))
        return found

    def by_ticket(self, text: str) -> list[Target]:
        """A tracker's key stands for the commits and pull requests that name it."""
        if tickets_in(key := text.upper()) != [key]:
            return []
        rows = (
            row
            for label, title in (("Commit", "subject"), ("PR", "title"))
            for row in self._reader.read(
                f"MATCH (n:{label}) WITH n, toUpper(n.{title} + ' ' + n.body) AS said "
                "WHERE said CONTAINS $key RETURN n.id AS id, said ORDER BY id",
                key=key,
            )
        )
        ids = tuple(row["id"] for row in rows if key in tickets_in(row["said"]))
        node = Node(id=f"ticket:{key}", kind="ticket", label=key, url=None)
        return [Target(node, ids)] if ids else []

    def by_sha(self, text: str) -> list[Target]:
        sha = self._typed.sha
        query = "MATCH (n:Commit) WHERE n.sha STARTS WITH $sha RETURN n.id AS id"
        return self._targets(self._ids(query, sha=sha)) if sha else []

    def by_revision(self, text: str) -> list[Target]:
        """HEAD~2, a tag or a branch."""
        root = self._reader.checkout.root
        sha = (
            self._reader.meta.head
            and re.fullmatch(r"[\w./~^-]+", text)
            and git.commit_named(root, text)
        )
        return self._targets([commit_id(sha)]) if sha else []

    def by_person(self, text: str) -> list[Target]:
        query = "MATCH (n:Person) WHERE toLower(n.login) = $name RETURN n.id AS id"
        alias = "MATCH (n:Person) WHERE $name IN n.aliases RETURN n.id AS id"
        name = text.lower().removeprefix("person:").removeprefix("@")
        return self._targets(self._ids(query, name=name) or self._ids(alias, name=name))

    def by_part_of_name(self, text: str) -> list[Target]:
        query = "MATCH (n:Person) WHERE $word IN split(toLower(n.name), ' ') RETURN n.id AS id"
        return self._targets(self._ids(query, word=text.lower())) if text.istitle() else []

    def _symbols(self, condition: str, name: str) -> list[_Definition]:
        queries = (
            f"MATCH (s:{kind}) WHERE {condition} RETURN {_COLUMNS}" for kind in SYMBOL_LABELS
        )
        return [
            _Definition(**row) for each in queries for row in self._reader.read(each, name=name)
        ]

    def _ids(self, query: str, **parameters: object) -> list[str]:
        return [row["id"] for row in self._reader.read(query, **parameters)]

    def _folder_at(self, path: str) -> list[Target]:
        folder = folder_target(self._reader, path)
        return [folder] if folder.ids else []

    def _targets(self, ids: Iterable[str]) -> list[Target]:
        return _grouped(self._reader.nodes(ids))


def _grouped(found: Iterable[Node]) -> list[Target]:
    """Definitions of one name in one place, such as a getter and its setter, are one target."""
    groups: dict[object, list[Node]] = {}
    for node in found:
        same = (node["kind"], node["path"], node["local"]) if "local" in node else node["id"]
        groups.setdefault(same, []).append(node)
    ordered = (sorted(nodes, key=lambda n: n.get("line", 0)) for nodes in groups.values())
    return [Target(nodes[0], tuple(node["id"] for node in nodes)) for nodes in ordered]
