"""Where the reach of a target begins: at which nodes, and with which names."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from repobrain.analysis.file_roles import is_unread
from repobrain.model.ids import kind_of, path_of
from repobrain.queries.names import sought_by
from repobrain.queries.reach.spellings import Place, Sought, Spellings, is_telling, sought_for
from repobrain.queries.reader import Step
from repobrain.queries.targets import Target
from repobrain.text.names import is_compound

_HANDLERS = "MATCH (r:Route) WHERE r.alias = $name AND r.handler <> '' RETURN r.handler AS id"


class Start(NamedTuple):
    """Where a reach begins."""

    parts: Sequence[Sequence[str]]  # each holds the ids of a target, or of one edit of a change
    names: Sequence[Sought] = ()  # all of whose spellings the answer accounts for
    keys: Sequence[Place] = ()  # where the keys of changed files are spelled
    # Its name, or rare ones on changed lines. A test that spells one moves up.
    edited: Sequence[str] = ()
    redeclared: Collection[str] = ()  # definitions of which more than the body changed
    words: Mapping[str, float] = MappingProxyType({})  # of the changed lines, with their weights
    is_name: bool = False  # `parts` only spell the target, so their own names are of no interest
    # Where `parts` are another repository's nodes: each one's chain to what changed there.
    behind: Mapping[str, Sequence[Step]] = MappingProxyType({})


def start_at(spellings: Spellings, target: Target, code: Sequence[str]) -> Start:
    """`code` is all that the target stands for."""
    if target.kind == "name":
        return _at_name(spellings, sought_by(target.node))
    if "local" in target.node:
        sought = sought_for(target.node["id"])
        return Start([code], [sought], edited=_if_compound(sought))
    if target.kind in ("file", "folder"):
        name = posixpath.basename(target.node["path"])
        stem = name.partition(".")[0]
        names = [stem] if is_compound(stem) else [name] if target.kind == "file" else []
        return Start([code], [Sought(each, target.node["id"], is_key=True) for each in names])
    return Start([code])


def _at_name(spellings: Spellings, sought: Sought) -> Start:
    """From the code that spells it. A file of code is left out, as it loads all the same."""
    places = [p for p in spellings.of(sought) if spellings.role_of(p) in ("code", "data", "test")]
    owners = dict.fromkeys(p.owner for p in places if p.is_declaration or is_telling(p))
    code = [i for i in owners if kind_of(i) != "file" or is_unread(path_of(i))]
    # The name of a route also stands for what serves it.
    code += (row["id"] for row in spellings.calls.reader.read(_HANDLERS, name=sought.name))
    return Start([code], [sought], edited=_if_compound(sought), is_name=True)


def _if_compound(sought: Sought) -> list[str]:
    return [sought.name] if is_compound(sought.name) else []
