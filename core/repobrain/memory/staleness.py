"""The reader's own checkout, as memory sees it: what a subject looks like now.

It reads the working tree, so it is right whether the code graph is current, behind or missing.
"""

from __future__ import annotations

import math
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from repobrain.analysis.fingerprints import (
    LARGEST_FILE,
    Fingerprint,
    algorithm_of,
    defeats_the_parser,
    prints_in,
    prints_without_grammar,
)
from repobrain.analysis.moves import PlacedDefinition, match_move
from repobrain.graph.connection import Graph
from repobrain.memory import earlier_links
from repobrain.memory.records import Subject
from repobrain.model.code import Symbol
from repobrain.model.errors import GitError
from repobrain.model.ids import LABELS, SymbolId, kind_of, path_of
from repobrain.model.results.memory import SubjectState
from repobrain.system import git
from repobrain.text.redaction import redact

_MOST_FILES_SEARCHED = 40


class Sighting(NamedTuple):
    """What has become of a subject."""

    state: SubjectState
    now: Fingerprint | None = None
    last_seen: Subject | None = None  # where commits had moved it before it changed


class Code:
    """The working tree and its graph, for the length of one call."""

    def __init__(self, root: Path, graph: Graph) -> None:
        self.root = root
        self.graph = graph
        self._sightings: dict[Subject, Sighting] = {}

    @cached_property
    def head(self) -> str:
        return git.commit_named(self.root, "HEAD")

    def read(self, path: str) -> bytes | None:
        """None for anything but a plain file inside the checkout, or outside its sparse part."""
        try:
            place = (self.root / path).resolve()
            if not place.exists() and path in self._sparse and "\n" not in path:
                with git.Blobs(self.root) as blobs:
                    return blobs.read(f":0:{path}", LARGEST_FILE)
            if not place.is_relative_to(self.root) or not place.is_file():
                return None
            with place.open("rb") as file:
                return file.read(LARGEST_FILE + 1)
        except (OSError, ValueError, GitError):
            return None

    def prints(self, path: str, kind: str = "function") -> Sequence[Fingerprint]:
        return prints_in(path, self.read(path), kind)

    @cached_property
    def files(self) -> list[str]:
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return git.ask(self.root, *listing).split("\0")[:-1]

    def files_with(self, word: str) -> list[str]:
        """Those that seem to declare the word come first."""
        search = (
            "grep",
            "-lzI",
            "--exclude-standard",
            "--untracked" if self._has_git else "--no-index",
        )
        declared = (
            rf"(def|class|func|function|fn|fun|const|struct|type|\)) +{word}([^A-Za-z0-9_]|$)"
        )
        found = git.ask(self.root, *search, "-wF", "-e", word).split("\0")[:-1]
        if len(found) > _MOST_FILES_SEARCHED and word.isidentifier():
            found = git.ask(self.root, *search, "-E", "-e", declared).split("\0")[:-1] + found
        return list(dict.fromkeys(found))[:_MOST_FILES_SEARCHED]

    def spells(self, name: str) -> bool:
        """Whether a tracked file does."""
        place = () if self._has_git else ("--no-index", "--exclude-standard")
        return bool(git.ask(self.root, "grep", *place, "-lIwF", "-e", name))

    def look(self, subject: Subject) -> Sighting:
        if kind_of(subject.id) == "name" and subject not in self._sightings:
            self._sightings[subject] = Sighting("fresh" if self.spells(subject.name) else "deleted")
        if subject not in self._sightings:
            found = [
                seen._replace(last_seen=seen.last_seen or (part if part != subject else None))
                for part in self.restated(subject)
                for seen in [self._look(part) if part.hash else Sighting("fresh")]
            ]
            self._sightings[subject] = next((s for s in found if s.state != "fresh"), found[0])
        return self._sightings[subject]

    def restated(self, subject: Subject) -> list[Subject]:
        """The links that would be stored for it today: mostly just itself."""
        if not earlier_links.is_earlier(subject):
            return [subject]
        path = path_of(subject.id)
        as_it_is = earlier_links.restated(subject, [(path, self.read(path))])
        if as_it_is and self._last_edit(path) <= subject.at:
            return as_it_is
        others = () if self._without_grammar(subject) else self._other_places(subject)
        return (
            earlier_links.restated_by_commits(self.root, self.head, subject)
            or as_it_is
            or earlier_links.restated(subject, ((other, self.read(other)) for other in others))
            or [subject]
        )

    def culprit(self, subject: Subject) -> tuple[str, str]:
        """The sha and subject of the commit that made it differ; empty if no commit did."""
        _, now, last_seen = self.look(subject)
        subject = last_seen or subject
        places = tuple(dict.fromkeys([now.id if now else subject.id, subject.id]))
        return _culprit(self.root, self.head, subject, places) if self.head else ("", "")

    @cached_property
    def _has_git(self) -> bool:
        return os.path.exists(self.root / ".git")

    @cached_property
    def _sparse(self) -> set[str]:
        listed = git.ask(self.root, "ls-files", "-z", "-t").split("\0")
        return {entry[2:] for entry in listed if entry.startswith("S")}

    def _last_edit(self, path: str) -> float:
        try:
            return os.stat(self.root / path).st_ctime
        except OSError:
            return math.inf

    def _without_grammar(self, subject: Subject) -> Fingerprint | None:
        path = path_of(subject.id)
        found = prints_without_grammar(path, self.read(path), kind_of(subject.id))
        return next((each for each in found if each.id == subject.id), None)

    def _look(self, subject: Subject) -> Sighting:
        kind, path = kind_of(subject.id), path_of(subject.id)
        here = self.prints(path, kind)
        if not here and defeats_the_parser(path, self.read(path) or b""):
            return Sighting("changed")  # it could be read when it was linked
        is_unchanged = any(found.hash == subject.hash for found in here)
        if not subject.algorithm and not is_unchanged and (now := self._without_grammar(subject)):
            # The grammar has no such definition, or no version holds what the link was about.
            state: SubjectState = "fresh" if _is_same(now, subject) else "changed"
            return Sighting(state, next(iter(earlier_links.counterparts(now.id, here)), now))
        if subject.algorithm != algorithm_of(path) and subject.commit and not is_unchanged:
            # Fingerprints are taken another way now, so take the old one again.
            then = _print_at(self.root, subject.commit, (subject.id,))
            subject = earlier_links.taken_from(subject, then) if then else subject
        if now := next((found for found in here if found.id == subject.id), None):
            return Sighting(
                "fresh" if now.hash == subject.hash and _is_same(now, subject) else "changed", now
            )
        now = self._moved(subject, here)
        if now is None and (moved := _moved_by_commit(self.root, self.head, subject)):
            sighting = self.look(moved)
            return sighting._replace(last_seen=sighting.last_seen or moved)
        if now is None:
            return Sighting("deleted")
        return Sighting("fresh" if _is_same(now, subject) else "changed", now)

    def _moved(self, subject: Subject, here: Sequence[Fingerprint]) -> Fingerprint | None:
        """Where it went: by the graph's record of moves, by git's, or by an equal body."""
        kind = kind_of(subject.id)
        for node_id in self._later_ids(subject):
            if now := next(
                (p for p in self.prints(path_of(node_id), kind) if p.id == node_id), None
            ):
                return now
        elsewhere = (p for other in self._other_places(subject) for p in self.prints(other, kind))
        return _successor(self.root, subject, (*here, *elsewhere), subject.commit)

    def _other_places(self, subject: Subject) -> Iterator[str]:
        kind, path, _ = symbol = SymbolId.parse(subject.id)
        if kind == "file":
            others = [f for f in self.files if f.rpartition("/")[2] == path.rpartition("/")[2]]
        else:
            others = self.files_with(symbol.name)
        yield from (other for other in others if other != path)

    def _later_ids(self, subject: Subject) -> Iterator[str]:
        if label := LABELS.get(kind_of(subject.id)):
            query = f"MATCH (n:{label}) WHERE $id IN n.former RETURN n.id AS id"
            yield from (row["id"] for row in self.graph.read(query, id=subject.id))
        if subject.commit:
            old = SymbolId.parse(subject.id)
            renames = ("diff", "-z", "-M", "--name-status", "--diff-filter=R", "--no-ext-diff")
            fields = git.ask(self.root, *renames, "--no-textconv", subject.commit, self.head).split(
                "\0"
            )
            if renamed := dict(zip(fields[1::3], fields[2::3], strict=False)).get(old.path):
                yield str(old._replace(path=renamed))


def _is_same(found: Fingerprint, subject: Subject) -> bool:
    if subject.exact and found.exact and subject.exact != found.exact:
        return False
    return found.hash == subject.hash or bool(found.body_hash == subject.body_hash != "")


def _successor(
    root: Path, subject: Subject, candidates: Iterable[Fingerprint], since: str
) -> Fingerprint | None:
    """The candidate that it became after that commit. A twin that was there already is not it."""
    added = {
        _placed(found): found
        for found in candidates
        if _is_same(found, subject) and not (since and _print_at(root, since, (found.id,)))
    }
    moved = match_move(_placed(subject), added)
    return added[moved] if moved else None


def _placed(version: Fingerprint | Subject) -> PlacedDefinition:
    _, path, key = SymbolId.parse(version.id)  # `match_move` does not look at the kind
    return PlacedDefinition(path, Symbol("function", key, version.hash, version.body_hash))


@lru_cache(maxsize=4096)
def _print_at(root: Path, commit: str, node_ids: tuple[str, ...]) -> Fingerprint | None:
    with git.Blobs(root) as blobs:
        for node_id in node_ids:
            path = path_of(node_id)
            source = blobs.read(f"{commit}:{path}", LARGEST_FILE) if "\n" not in path else None
            found = (p for p in prints_in(path, source, kind_of(node_id)) if p.id == node_id)
            if match := next(found, None):
                return match
    return None


@lru_cache(maxsize=1024)
def _culprit(root: Path, head: str, subject: Subject, places: tuple[str, ...]) -> tuple[str, str]:
    known = subject.commit and git.commit_named(root, subject.commit)
    span = [f"{subject.commit}..{head}"] if known else [f"--since=@{int(subject.at)}", head]
    log = git.ask(root, "log", "--reverse", "--format=%H %s", *span, "--", *map(path_of, places))
    commits = [line.partition(" ")[::2] for line in redact(log).split("\n") if line]

    def differs(commit: tuple[str, str]) -> bool:
        found = _print_at(root, commit[0], places)
        return found is None or not _is_same(found, subject)

    if not commits or not differs(commits[-1]):
        return "", ""
    sha, title = commits[bisect_left(commits, True, key=differs)]
    before, after = (_print_at(root, revision, places) for revision in (f"{sha}^", sha))
    return (sha, title) if (before and before.hash) != (after and after.hash) else ("", "")


@lru_cache(maxsize=1024)
def _moved_by_commit(root: Path, head: str, subject: Subject) -> Subject | None:
    """Where the commit that took it from its address put it, if it put it anywhere."""
    sha = _culprit(root, head, subject, (subject.id,))[0] if head else ""
    if not sha:
        return None
    paths = git.ask(root, "diff-tree", "-r", "-z", "--name-only", f"{sha}^", sha).split("\0")[:-1]
    with git.Blobs(root) as blobs:
        found = [
            after
            for path in paths[:_MOST_FILES_SEARCHED]
            if "\n" not in path
            for after in prints_in(
                path, blobs.read(f"{sha}:{path}", LARGEST_FILE), kind_of(subject.id)
            )
        ]
    new = _successor(root, subject, found, f"{sha}^")
    return earlier_links.taken_from(subject, new).but(commit=sha) if new else None
