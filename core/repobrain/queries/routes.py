"""Routes as targets."""

from __future__ import annotations

import re
from collections.abc import Iterable

from repobrain.analysis.routes.patterns import GAP, fit, parse_url
from repobrain.model.ids import file_id
from repobrain.queries.reader import Reader

_SPELLING = re.compile(
    r"(?:(?P<path>\S+\.\w+)::)?"
    r"(?:(?:(?P<method>[a-z]+)\s+)?(?P<url>(?:/|https?://)\S*)|(?P<words>(?:command|task|rpc|graphql)\s.+))",
    re.IGNORECASE,
)
_ROUTES = (
    "MATCH (n:Route) WHERE $path IN ['', n.path] RETURN n.id AS id, n.name AS name, "
    "n.type AS type, n.method AS method, n.pattern AS pattern ORDER BY id"
)


def routes_named(reader: Reader, text: str) -> list[str]:
    """The ids of those that `POST /login`, `/users/:id`, `/users/7` or `command prune` fit best."""
    typed = _SPELLING.fullmatch(text)
    if not typed:
        return []
    rows = reader.read(_ROUTES, path=typed["path"] or "")
    if typed["words"]:
        return [
            row["id"]
            for row in rows
            if row["name"].lower().split() == typed["words"].lower().split()
        ]
    url, method = parse_url(typed["url"]), (typed["method"] or "ANY").upper()
    spelled = sum(segment != GAP for segment in url.segments)
    fits = {
        row["id"]: found
        for row in rows
        if row["type"] == "http"
        and (method == "ANY" or row["method"] in ("", method))
        and (found := fit(row["pattern"], url))
        and (found.is_certain or GAP in row["pattern"])
        # A prefix may be left out, but a route that takes any path is not what a user means.
        and (found.literals == spelled or (found.is_whole and found.literals))
    }
    best = max((found[:4] for found in fits.values()), default=None)
    return [route for route, found in fits.items() if found[:4] == best]


def handlers_of(reader: Reader, routes: Iterable[str]) -> list[str]:
    """Where a library handles a route, the file that declares it stands in."""
    nodes = reader.nodes(routes)
    known = {node["id"] for node in reader.nodes(node["handler"] for node in nodes)}
    found = (n["handler"] if n["handler"] in known else file_id(n["path"]) for n in nodes)
    return list(dict.fromkeys(found))
