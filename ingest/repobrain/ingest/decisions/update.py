"""Bringing the decisions' part of the graph up to date. Only changed documents are read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field

from repobrain.ingest.cache import Cache
from repobrain.ingest.decisions.documents import is_rule_file, may_hold_decisions
from repobrain.ingest.decisions.found import DecisionReplacement, FoundDecision
from repobrain.ingest.decisions.linking import NamedTargets, decisions_part, update_named
from repobrain.ingest.decisions.records import Record, read_records
from repobrain.ingest.decisions.reverts import Reverts, read_reverts
from repobrain.ingest.decisions.rules import Rules, RulesVersion, read_rules
from repobrain.ingest.decisions.succession import replacements
from repobrain.ingest.history.gitlog import read_held_log, read_messages
from repobrain.ingest.history.lineage import DefinitionPast
from repobrain.ingest.parts import Parts
from repobrain.ingest.sources import Sources
from repobrain.ingest.worktree import Worktree
from repobrain.model.history import Commit
from repobrain.model.ids import SymbolId, kind_of, path_of
from repobrain.system import git
from repobrain.text.decoding import decode
from repobrain.text.markdown import plain

_LARGEST_DOCUMENT = 1 << 18
_MOST_VERSIONS = 300

PastOf = Callable[[SymbolId], DefinitionPast]


@dataclass(slots=True)
class _State:
    marks: dict[str, str] = field(default_factory=dict)  # of every document, as it was read
    records: dict[str, list[Record]] = field(default_factory=dict)
    rules: dict[str, Rules] = field(default_factory=dict)
    reverts: Reverts | None = None
    objects: tuple[object, ...] = ()  # what of the history git held
    named: NamedTargets = field(default_factory=NamedTargets)


def update_decisions(
    tree: Worktree, cache: Cache, sources: Sources, parts: Parts, past_of: PastOf, retold: Set[str]
) -> None:
    """`retold` are the paths whose past has changed."""
    state: _State = cache.state.get("decisions") or _State()
    objects = (tree.shallow, tree.promisor_packs)
    if objects != state.objects:
        state = _State(objects=objects)
    marks = {path: mark for path, mark in tree.files.items() if may_hold_decisions(path)}
    stale = {path for path, _ in marks.items() ^ state.marks.items()}
    stale |= retold & {*state.records, *state.rules}
    before = (dict(state.records), dict(state.rules), state.reverts and state.reverts[1:])
    _read_documents(tree, state, stale, past_of)
    is_new_head = not state.reverts or state.reverts.head != tree.head
    reverts = state.reverts = (
        state.reverts if state.reverts and not is_new_head else read_reverts(tree, state.reverts)
    )
    found = [*_found_in_documents(state), *reverts.found]
    named = update_named(state.named, found, sources)
    is_changed = named != state.named or before != (state.records, state.rules, reverts[1:])
    if is_changed:
        replaced = [*_replaced_in_documents(state), *reverts.replacements]
        parts.put("decisions", decisions_part(found, replaced, named, sources.files))
    if is_changed or stale or is_new_head:
        state.marks, state.named = marks, named
        cache.state.put("decisions", state)


def _found_in_documents(state: _State) -> Iterator[FoundDecision]:
    for records in state.records.values():
        yield from (record.found for record in records)
    for rules in state.rules.values():
        yield from rules.found


def _replaced_in_documents(state: _State) -> Iterator[DecisionReplacement]:
    yield from replacements([record for records in state.records.values() for record in records])
    for rules in state.rules.values():
        yield from rules.replacements


def _read_documents(tree: Worktree, state: _State, paths: set[str], past_of: PastOf) -> None:
    added_in: dict[str, list[str]] = {}
    for path in paths:
        state.records.pop(path, None)
        state.rules.pop(path, None)
        content = tree.read(path)
        if not 0 < len(content) <= _LARGEST_DOCUMENT:
            continue
        if is_rule_file(path):
            versions = _versions(tree, path, content, past_of(SymbolId("file", path)))
            state.rules[path] = read_rules(path, versions)
        elif records := read_records(path, content):
            past = past_of(SymbolId("file", path))
            if records[0].heading:
                state.records[path] = _dated_entries(records, _versions(tree, path, content, past))
            else:
                state.records[path] = records
                added_in[path] = _shas(past, "added") or _shas(past)
    wanted = sorted({sha for shas in added_in.values() for sha in shas})
    commits = {commit.sha: commit for commit in read_messages(tree.root, wanted)}
    for path, shas in added_in.items():
        held = (commits[sha] for sha in shas if sha in commits)
        first = min(held, key=lambda commit: (commit.time, commit.sha), default=None)
        state.records[path] = [_written_in(record, first) for record in state.records[path]]


def _dated_entries(entries: list[Record], versions: Iterator[RulesVersion]) -> list[Record]:
    """A log's entries, each with the commit that first wrote its heading."""
    unseen = {entry.heading for entry in entries}
    commits: dict[str, Commit | None] = {}
    for commit, before, after in versions:
        old_lines = set(decode(before).splitlines())
        added = [line for line in decode(after).splitlines() if line not in old_lines]
        text = plain(" ".join(" ".join(added).split()))
        commits |= {heading: commit for heading in unseen if heading in text}
        unseen -= commits.keys()
    return [_written_in(entry, commits.get(entry.heading)) for entry in entries]


def _written_in(record: Record, commit: Commit | None) -> Record:
    return record._replace(found=record.found.written_in(commit))


def _shas(past: DefinitionPast, kind: str = "") -> list[str]:
    changes = (change for change, (how, _) in past.changes.items() if kind in ("", how))
    return sorted(path_of(change) for change in changes if kind_of(change) == "commit")


def _versions(
    tree: Worktree, path: str, content: bytes, past: DefinitionPast
) -> Iterator[RulesVersion]:
    """What each commit made of a file, oldest first, and then the working tree."""
    if not (shas := _shas(past)):
        yield RulesVersion(None, b"", content)
        return
    names = {path, *map(path_of, past.former)}
    logged = read_held_log(tree.root, shas, is_partial=bool(tree.promisor_packs))
    logged.sort(key=lambda each: (each.commit.committed, each.commit.time, each.commit.sha))
    last = b""
    with git.Blobs(tree.root, fetch=False) as objects:
        for commit, blobs, _ in logged[-_MOST_VERSIONS:]:
            for blob in (each for each in blobs if each.path in names and each.after):
                before = objects.read(blob.before, _LARGEST_DOCUMENT) if blob.before else b""
                after = objects.read(blob.after, _LARGEST_DOCUMENT)
                if before is not None and after is not None:
                    yield RulesVersion(commit, before, last := after)
    yield RulesVersion(None, last, content)
