"""The code that decisions name, and their part of the graph."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from repobrain.ingest.decisions.documents import is_document, linked_path
from repobrain.ingest.decisions.found import DecisionReplacement, FoundDecision, decision_row
from repobrain.ingest.github.references import CodeIndex, code_named
from repobrain.ingest.parts import GraphPart, new_part
from repobrain.ingest.sources import Sources
from repobrain.model.code import Definition
from repobrain.model.ids import commit_id, file_id, path_of

_SMALL = 30  # files
_PART = 0.15  # of all files
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_LINKED = re.compile(r"\]\((?!\w+:)([^()\s]+)\)")
_FOLDER = re.compile(r"(?<![\w./:@-])(?:\./)?([\w.-]+(?:/[\w.-]+)+|[\w.-]+(?=/))")


@dataclass(frozen=True, slots=True)
class NamedTargets:
    """All that the links depend on, so that an edit elsewhere costs nothing."""

    words: frozenset[str] = frozenset()  # of the decisions
    definitions: dict[str, list[Definition]] = field(default_factory=dict)  # with such a name
    paths: bytes = b""  # a hash of the checkout's


def update_named(
    known: NamedTargets, found: Iterable[FoundDecision], sources: Sources
) -> NamedTargets:
    words = frozenset(_WORD.findall(" ".join(decision.markup for decision in found)))
    if not words:
        return NamedTargets()
    if words == known.words:
        kept = {p: each for p, each in known.definitions.items() if p not in sources.changed}
        present = sorted(sources.changed & sources.files.keys())
        unread: Iterable[tuple[str, Definition]] = (
            (path, d) for path in present for d in sources.outline(path).definitions
        )
    else:
        kept, unread = {}, sources.definitions(named=words)
    for path, definition in unread:
        if definition.name in words:
            kept.setdefault(path, []).append(replace(definition, doc="", words=""))
    return NamedTargets(
        words, kept, hashlib.sha256("\0".join(sorted(sources.files)).encode()).digest()
    )


def decisions_part(
    found: Sequence[FoundDecision],
    replaced: Sequence[DecisionReplacement],
    named: NamedTargets,
    paths: Collection[str],
) -> GraphPart:
    part = new_part()
    definitions = sorted(named.definitions.items())
    code = CodeIndex(paths, ((path, d) for path, each in definitions for d in each))
    folders = _folders(paths) if named.words else set()
    retired = {each.old for each in replaced if not each.partly}
    for d in found:
        linked = [linked_path(d.path, address) for address in _LINKED.findall(d.markup)]
        for node_id, how in _governed(d, linked, code, paths).items():
            part.edges["GOVERNS", d.id, node_id] = (how,)
        spelt = {*linked, *(name.rstrip(".") for name in _FOLDER.findall(d.markup))}
        scope = {*d.scope, *(f"/{folder}/" for folder in spelt & folders)}
        if d.sha:
            part.edges["RECORDED_IN", d.id, commit_id(d.sha)] = ()
        status = "superseded" if d.superseded or d.id in retired else "active"
        part.add_node(decision_row(d, status, sorted(scope)))
    for new, old, reason, partly in replaced:
        part.edges["SUPERSEDES", new, old] = (reason, partly)
    return part


def _governed(
    decision: FoundDecision, linked: list[str], code: CodeIndex, paths: Collection[str]
) -> dict[str, str]:
    """The code that a decision links to or names, and how. Pointing at a document binds none."""
    about = {file_id(path): "path" for path in linked if path in paths}
    about |= dict(code_named(decision.markup, code))
    return {node_id: how for node_id, how in about.items() if not is_document(path_of(node_id))}


def _folders(paths: Collection[str]) -> set[str]:
    """Without those that hold so much of the project that naming one singles nothing out."""
    sizes: Counter[str] = Counter()
    for folder, count in Counter(map(posixpath.dirname, paths)).items():
        while folder:
            sizes[folder] += count
            folder = posixpath.dirname(folder)
    return {folder for folder, size in sizes.items() if size <= max(_SMALL, _PART * len(paths))}
