"""Blind spots where a framework or a client may call code, by ways that the graph lacks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from repobrain.model.ids import SymbolId, kind_of, path_of
from repobrain.queries.files import text_in
from repobrain.queries.reach.calls import CallGraph, is_resolved
from repobrain.queries.reach.start import Start
from repobrain.text.wording import listed

_MOST_EXAMINED = 50
_NAMED = 3
# Folders and classes whose public functions are called by convention.
_BY_CONVENTION = re.compile(
    r"(?:^|/)((?i:controllers|jobs|workers|mailers|mailboxes|channels|listeners|subscribers"
    r"|observers|policies|middlewares?|resolvers|mutations|consumers|notifications|serializers))/"
    r"|::[\w.]*?(Controller|Job|Worker|Listener|Subscriber|Observer|Policy|Middleware|Resolver"
    r"|Consumer|Handler|Servicer|Command|Hub|Query|Mutation)\.\w+[^.]*$"
    r"|\.(module|install|theme)::"
)
_HIDDEN = re.compile(r"\b(?:private|protected)\b")
# `blindness.py` tells of the annotations that start with `@` or `#[`.
_ATTRIBUTE = re.compile(r"^\s*\[(?!Obsolete|MethodImpl|Pure|Suppress)([A-Z]\w*)", re.MULTILINE)


def unseen_callers(
    calls: CallGraph, start: Start, reached: Sequence[str], told: Sequence[str]
) -> list[str]:
    """`reached` is the code and its callers, and `told` holds the blind spots so far."""
    if start.is_name:
        return []
    near = [
        step.source for steps in calls.into(reached[:_MOST_EXAMINED]).values() for step in steps
    ]
    routes = [i for i in dict.fromkeys([*reached, *near]) if kind_of(i) == "route"]
    ends = _uncalled(calls, reached)
    spots = list(_unread_frameworks(calls, ends))
    ends = [i for i in ends if not any(spot.startswith(f"{_name(i)} ") for spot in told)]
    return [*spots, *_by_convention(calls, ends), *_without_clients(calls, routes)]


def _uncalled(calls: CallGraph, reached: Sequence[str]) -> list[str]:
    """The functions that nothing outside the tests is known to call."""
    in_tests = calls.tests() | calls.test_helpers()
    functions = [i for i in reached if kind_of(i) == "function" and i not in in_tests]
    into = calls.into(functions := functions[:_MOST_EXAMINED])
    return [
        node_id
        for node_id in functions
        if not any(
            step.source not in in_tests and (is_resolved(step) or step.how != "name")
            for step in into[node_id]
        )
    ]


def _unread_frameworks(calls: CallGraph, ends: Sequence[str]) -> Iterator[str]:
    for row in calls.reader.meta.unread_frameworks:
        manifest, names, *extensions = row.split("\t")
        folder = posixpath.join(posixpath.dirname(manifest), "")
        inside = (i for i in ends if path_of(i).startswith(folder))
        if served := [_name(i) for i in inside if path_of(i).endswith(tuple(extensions))]:
            yield (
                f"{manifest} names {names}, whose calls are not all followed. "
                f"It may call {_some(served)}."
            )


def _by_convention(calls: CallGraph, ends: Sequence[str]) -> Iterator[str]:
    query = (
        "RETURN n.id AS id, n.signature AS signature, n.first_line AS first, n.line AS line "
        "ORDER BY id"
    )
    used, found = calls.users(ends), []
    for row in calls.reader.around(ends, query) if ends else ():
        node_id, path = row["id"], path_of(row["id"])
        lines = text_in(calls.reader, path).split("\n") if path.endswith(".cs") else []
        is_marked = _ATTRIBUTE.search("\n".join(lines[row["first"] - 1 : row["line"]]))
        is_hook = any(step.how == "hook" for step in used[node_id]) and not path.endswith(".py")
        is_hidden = _HIDDEN.search(row["signature"]) or _name(node_id).rpartition(".")[2][:1] == "_"
        is_placed = _BY_CONVENTION.search(node_id.partition(":")[2]) and not is_hidden
        if is_marked or is_hook or (is_placed and not used[node_id]):
            found.append(_name(node_id))
    if found:
        yield (
            f"A framework may call {_some(found)}, by an interface, an annotation or a "
            "convention, and what sets that off is not known."
        )


def _without_clients(calls: CallGraph, routes: Sequence[str]) -> Iterator[str]:
    unknown = calls.reader.meta.unknown_requests
    in_tests = calls.tests() | calls.test_helpers()
    into = calls.into(routes)
    lonely = [
        node["name"]
        for node in calls.reader.nodes(routes if unknown else ())
        if node["type"] == "http" and all(step.source in in_tests for step in into[node["id"]])
    ]
    if lonely:
        yield (
            f"No client of {_some(lonely)} was found outside the tests, "
            f"but the URL that is requested at {_some(unknown)} is not known."
        )


def _name(node_id: str) -> str:
    return SymbolId.parse(node_id).key.partition("~")[0]


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return listed(names[:_NAMED], len(names))
