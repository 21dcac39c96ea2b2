"""Links that were stored with less than is kept now, restated from the code that they were about.

A file without a grammar gives `Q.java::take` where a grammar gives `Q.java::Q.take`, and another
fingerprint. What is stored is never rewritten, since another checkout may hold other code.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from repobrain.analysis.fingerprints import (
    LARGEST_FILE,
    PROSE,
    Fingerprint,
    algorithm_of,
    prints_in,
    prints_without_grammar,
)
from repobrain.memory.records import Subject
from repobrain.model.ids import SymbolId, kind_of, path_of
from repobrain.system import git

_MOST_COMMITS = 5


def is_earlier(subject: Subject) -> bool:
    """Whether it was taken without a grammar that there is now, or without its strings."""
    path = path_of(subject.id)
    is_outdated = algorithm_of(path) or not (subject.exact or path.endswith(PROSE))
    return bool(subject.hash and not subject.algorithm and is_outdated)


def id_without_grammar(node_id: str) -> str:
    kind, path, key = symbol = SymbolId.parse(node_id)
    scope = key.partition("~")[0].split(".")[-2:][0]
    name = scope if symbol.name == "constructor" else symbol.name.rstrip("?!=")
    return str(SymbolId("class" if kind == "type" else kind, path, name))


def restated(subject: Subject, versions: Iterable[tuple[str, bytes | None]]) -> list[Subject]:
    """By the first of these files that holds what it was about. Namesakes were one definition."""
    kind, _, key = SymbolId.parse(subject.id)
    for path, source in versions:
        old_id = str(SymbolId(kind, path, key))
        for old in prints_without_grammar(path, source, kind):
            if (old.id, old.hash) == (old_id, subject.hash):
                found = counterparts(old_id, prints_in(path, source, kind))
                return [taken_from(subject, each) for each in found or [old]]
    return []


def counterparts(old_id: str, prints: Sequence[Fingerprint]) -> list[Fingerprint]:
    return [p for p in prints if kind_of(old_id) == "file" or id_without_grammar(p.id) == old_id]


def taken_from(subject: Subject, found: Fingerprint) -> Subject:
    fields = ("id", "hash", "body_hash", "exact", "algorithm")
    return subject.but(**{field: getattr(found, field) for field in fields})


@lru_cache(maxsize=4096)
def restated_by_commits(root: Path, head: str, subject: Subject) -> list[Subject]:
    """By its own commit. If it was about uncommitted code, by the commit that soon brought that."""
    path = path_of(subject.id)
    if not head or "\n" in path:
        return []
    with git.Blobs(root) as blobs:

        def at(commit: str) -> list[Subject]:
            source = blobs.read(f"{commit}:{path}", LARGEST_FILE)
            return restated(subject.but(commit=commit), [(path, source)])

        if subject.commit and (found := at(subject.commit)):
            return found
        known = subject.commit and git.commit_named(root, subject.commit)
        span = [f"{subject.commit}..{head}"] if known else [f"--since=@{int(subject.at)}", head]
        later = git.ask(root, "rev-list", "--reverse", *span, "--", path).split()
        return next(filter(None, map(at, later[:_MOST_COMMITS])), [])
