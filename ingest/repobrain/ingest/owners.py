"""The types of members that are defined in another file, as Go's, Rust's and C++'s can be."""

from __future__ import annotations

from collections import defaultdict
from posixpath import commonpath

from repobrain.analysis.languages import language_of
from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.ingest.cache import Cache, Table
from repobrain.ingest.sources import Sources
from repobrain.model.ids import path_of, symbol_id

# By path, then by `Definition.parent`: the node.
Owners = dict[str, dict[str, str]]
# A file's language, the ids of its types by full name, and the full names of its absent parents.
_Listed = tuple[str, dict[str, str], dict[str, str]]


def update_owners(cache: Cache, sources: Sources) -> tuple[Owners, set[str]]:
    """Also returns the files for which they differ from the last ingest's."""
    table: Table[_Listed] = cache.table("owners", plain=True)
    before: Owners = cache.state.get("owners") or {}
    changed = [path for path in sources.changed if isinstance(language_of(path), OutlinedLanguage)]
    if not changed:
        return before, set()
    for path in changed:
        if path in sources.files:
            table.put(path, _listed(path, sources))
        else:
            table.delete(path)
    files = dict(table.items())
    types = defaultdict(list)
    for language, declared, _ in files.values():
        for qname, node_id in declared.items():
            types[language, qname.rpartition(".")[2]].append((qname, node_id))
    owners: Owners = {}
    for path, (language, _, absent) in files.items():
        for parent, qname in absent.items():
            if found := _owner(path, qname, types[language, qname.rpartition(".")[2]]):
                owners.setdefault(path, {})[parent] = found
    cache.state.put("owners", owners)
    return owners, {path for path in before | owners if before.get(path) != owners.get(path)}


def _listed(path: str, sources: Sources) -> _Listed:
    found = sources.outline(path).definitions
    keys = {"", *(d.key for d in found)}
    return (
        sources.files[path].language,
        {d.qname: symbol_id(d.kind, path, d.key) for d in found if d.kind in ("class", "type")},
        {d.parent_key: d.qname.rpartition(".")[0] for d in found if d.parent_key not in keys},
    )


def _owner(path: str, qname: str, namesakes: list[tuple[str, str]]) -> str:
    """The nearest type of that full name, or else the only namesake in the outermost package."""
    if exact := [node_id for name, node_id in namesakes if name == qname]:
        return max(exact, key=lambda i: len(commonpath([path_of(i), path])))
    near = [i for name, i in namesakes if name.partition(".")[0] == qname.partition(".")[0]]
    return near[0] if len(near) == 1 else ""
