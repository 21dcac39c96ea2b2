"""A workspace at a glance: its members, their links, and the requests and routes that miss."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from repobrain.analysis.routes.linker import Outgoing
from repobrain.graph.context import Context
from repobrain.ingest.joined import is_published
from repobrain.model.ids import path_of
from repobrain.model.project import Checkout, Workspace
from repobrain.model.results.common import Node
from repobrain.model.results.overview import Member, MemberLink, Overview, UnservedRequest
from repobrain.queries.past.experts import experts
from repobrain.queries.reader import Reader
from repobrain.queries.structure import overview as layout
from repobrain.queries.structure.purposes import Purposes
from repobrain.queries.structure.tree import ROOT, Tree
from repobrain.queries.targets import folder_target
from repobrain.workspace.contracts import Contracts
from repobrain.workspace.members import Members, packages_of
from repobrain.workspace.targets import located
from repobrain.workspace.uses import use_of

_EXPERTS = 2
# A route's own member calls it, where a request or a link outside the tests leads there.
_CALLED = "MATCH (m)-[:CALLS|MAY_CALL|USES]->(r:Route) WHERE NOT m.test RETURN DISTINCT r.id AS id"


def overview(context: Context, folder: str, limit: int) -> Overview:
    """Of the workspace where the caller is in its folder, and else of a project or a folder."""
    if not (workspace := context.chosen_workspace) or folder not in ("", "."):
        return layout.overview(*located(context, folder), limit)
    return of_workspace(context, workspace, limit)


def of_workspace(context: Context, workspace: Workspace, limit: int) -> Overview:
    members = Members(context, [workspace])
    survey = _Survey(members)
    shown, uncalled = [], []
    for member in members.all:
        with members.reading(member):
            if reader := members.reader(member):
                shown.append(survey.member(reader))
    for member in (each for each in members.all if each.id in survey.servers):
        with members.reading(member):
            if reader := members.reader(member):
                uncalled += survey.uncalled(reader)
    languages = sum((Counter(each["languages"]) for each in shown), Counter[str]())
    result: Overview = {
        "project": workspace.name,
        "folder": ROOT,
        "title": f"Workspace {workspace.name}",
        "about": None,
        "languages": dict(languages.most_common()),
        "packages": [],
        "parts": [],
        "supporting": [],
        "entry_points": [],
        "routes": [],
        "data_model": [],
        "request": None,
        "members": shown,
        "unserved": survey.unserved[: limit or None],
        "uncalled": uncalled[: limit or None],
        "totals": {
            **dict.fromkeys(("parts", "entry_points", "routes", "data_model"), 0),
            "members": len(shown),
            "unserved": len(survey.unserved),
            "uncalled": len(uncalled),
        },
        "paths": [],
        "truncated": 0 < limit < max(len(survey.unserved), len(uncalled)),
    }
    members.report(result)
    return result


def _unserved(client: Checkout, missed: Sequence[Outgoing]) -> list[UnservedRequest]:
    return [
        {
            "repo": client.name,
            "request": f"{request.method} {text}".strip(),
            "path": path_of(request.source),
            "line": request.line,
        }
        for request, text, _ in missed
        if "://" not in text and is_published(path_of(request.source))
    ]


class _Survey:
    """Gathers the requests between members, while each member is described."""

    def __init__(self, members: Members) -> None:
        self._members, self._contracts = members, Contracts(members)
        self.servers: dict[str, set[str]] = {}  # by a member's id, the routes that others request
        self.unserved: list[UnservedRequest] = []

    def member(self, reader: Reader) -> Member:
        checkout, tree = reader.checkout, Tree(reader, ROOT)
        contract = self._contracts.of(checkout)
        routes = contract.routing.routes.values() if contract else ()
        requested = self._requested(checkout, contract.outgoing if contract else [])
        links = (self._link(checkout, each, requested) for each in self._members.besides(checkout))
        known = experts(reader, list(folder_target(reader, ROOT).ids), _EXPERTS)["experts"]
        return {
            "repo": checkout.name,
            "folder": str(checkout.root),
            "about": Purposes(reader, tree).about(ROOT),
            "languages": dict(Counter(f.language for f in tree.code.values() if f.language)),
            "offers": [*dict.fromkeys(p.name for p in packages_of(checkout) if p.is_offered)],
            "routes": sum(each.kind != "command" and is_published(each.path) for each in routes),
            "needs": [link for link in links if link["packages"] or link["routes"]],
            "experts": known,
        }

    def uncalled(self, reader: Reader) -> list[Node]:
        """Of a member that serves others: the routes which no member's code requests."""
        contract = self._contracts.of(reader.checkout)
        called = self.servers[reader.checkout.id] | {row["id"] for row in reader.read(_CALLED)}
        routes = contract.routing.routes.values() if contract else ()
        ids = (r.id for r in routes if r.kind == "http" and is_published(r.path))
        nodes = reader.nodes(i for i in ids if i not in called)
        return [{**node, "repo": reader.checkout.name} for node in nodes]

    def _requested(self, client: Checkout, requests: list[Outgoing]) -> dict[str, set[str]]:
        """The routes that it requests, by their member's id."""
        found: dict[str, set[str]] = {}
        missed, hits, sure = [], 0, set[str]()
        for outgoing in requests:
            served = self._contracts.serving(client, outgoing, {})
            hits += bool(served)
            sure.update(each.server.id for each in served if each.match.is_sure)
            for each in served:
                found.setdefault(each.server.id, set()).add(each.match.route.id)
            if not served and not outgoing.own_rank and outgoing.request.kind == "http":
                missed.append(outgoing)
        # A member whose requests mostly miss talks to services outside the workspace.
        if hits >= len(missed):
            self.unserved += _unserved(client, missed)
        # One guess, as at a `/health` that many serve, makes a link only where it is the only one.
        if len(found) > 1 or hits < len(missed):
            found = {server: ids for server, ids in found.items() if server in sure or len(ids) > 1}
        for server, ids in found.items():
            self.servers.setdefault(server, set()).update(ids)
        return found

    def _link(self, user: Checkout, other: Checkout, requested: dict[str, set[str]]) -> MemberLink:
        use = use_of(user, other)
        for sentence in use.other_versions() if use else ():
            self._members.context.notify(sentence)
        return {
            "repo": other.name,
            "packages": (use.names or [other.root.name]) if use else [],
            "routes": sorted(requested.get(other.id, ())),
        }
