"""Which member serves a request of another: over HTTP, gRPC or GraphQL, or as a task."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import yaml

from repobrain.analysis.routes.linker import Outgoing, Routing
from repobrain.analysis.routes.matching import RouteMatch
from repobrain.ingest.joined import is_published
from repobrain.ingest.revisions import ingested_routing
from repobrain.model.ids import path_of
from repobrain.model.project import Checkout
from repobrain.queries.files import bytes_of, text_in
from repobrain.queries.reader import Reader, Step
from repobrain.queries.snapshot import small
from repobrain.queries.texts import texts_of
from repobrain.workspace.members import Members

_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_ORIGIN = re.compile(r"\w+://(?:[^/@\s]*@)?([\w.-]+)(?::(\d+))?")
_SETTING = re.compile(r"\b[A-Z][A-Z\d_]*_(?:URL|URI|HOST|BASE|ENDPOINT|ADDR)\b")


class Contract(NamedTuple):
    """What a member serves and requests."""

    routing: Routing
    has_routes: bool
    outgoing: list[Outgoing]


class Served(NamedTuple):
    outgoing: Outgoing
    server: Checkout
    match: RouteMatch

    @property
    def step(self) -> Step:
        request, kind = self.outgoing.request, "CALLS" if self.match.is_sure else "MAY_CALL"
        return Step(request.source, kind, self.match.route.id, "request", request.line)


@small
def contract_of(reader: Reader, earlier: Contract | None) -> Contract:
    routing = ingested_routing(reader.home.folder("cache", reader.checkout.id))
    has_routes = any(r.kind == "http" and is_published(r.path) for r in routing.routes.values())
    # A server's own tests request what it lacks on purpose.
    outgoing = [
        each
        for each in routing.leaving()
        if not has_routes or is_published(path_of(each.request.source))
    ]
    return Contract(routing, has_routes, outgoing)


class Contracts:
    def __init__(self, members: Members) -> None:
        self._members = members

    def of(self, member: Checkout) -> Contract | None:
        with self._members.reading(member):
            reader = self._members.reader(member)
            return contract_of(reader) if reader else None
        return None

    def served_by(self, server: Checkout, routing: Routing, client: Checkout) -> list[Served]:
        """The client's requests for those routes, which may be the server's at any revision."""
        found = []
        for outgoing in contract.outgoing if (contract := self.of(client)) else ():
            if _serving(routing, outgoing):
                served = self.serving(client, outgoing, {server.id: routing})
                found += [each for each in served if each.server.id == server.id]
        return found

    def serving(
        self, client: Checkout, outgoing: Outgoing, laid_over: Mapping[str, Routing]
    ) -> list[Served]:
        """The routes that fit best. Where several members have one, the host must tell."""
        found = [
            Served(outgoing, member, match)
            for member in self._members.besides(client)
            if (contract := self.of(member))
            for match in _serving(laid_over.get(member.id, contract.routing), outgoing)
        ]
        best = max((each.match.rank[:3] for each in found), default=None)
        found = [each for each in found if each.match.rank[:3] == best]
        if len({each.server.id for each in found}) < 2:
            return found
        hosts = self._hosts_for(client, outgoing)
        named = [each for each in found if not hosts.isdisjoint(self._hosts[each.server.id])]
        if len({each.server.id for each in named}) == 1:
            return named
        return [each._replace(match=each.match._replace(is_sure=False)) for each in found]

    def _hosts_for(self, client: Checkout, outgoing: Outgoing) -> set[str]:
        """That which the URL names, or else what the settings that its file reads are set to."""
        texts = [outgoing.text]
        reader = self._members.reader(client)
        if reader and not _ORIGIN.match(outgoing.text):
            names = set(_SETTING.findall(text_in(reader, path_of(outgoing.request.source))))
            own = texts_of(reader)
            lines = [line.text for name in names for line in own.lines_spelling(name)]
            lines += [line for text in self._compose_texts.values() for line in text.split("\n")]
            texts = [line for line in lines if any(name in line for name in names)]
        origins = [origin for text in texts for origin in _ORIGIN.findall(text)]
        return {part for host, port in origins for part in (host.partition(".")[0], port) if part}

    @cached_property
    def _compose_texts(self) -> dict[Path, str]:
        context = self._members.context
        roots = [member.root for member in self._members.all]
        folders = {*roots, *(w.folder for w in context.workspaces if set(w.roots) & set(roots))}
        files = ((folder, name) for folder in filter(None, folders) for name in _COMPOSE_FILES)
        contents = {folder / name: bytes_of(folder, name) for folder, name in files}
        return {file: text.decode(errors="replace") for file, text in contents.items() if text}

    @cached_property
    def _hosts(self) -> dict[str, set[str]]:
        """The names and published ports by which each member is reached, by its id."""
        found = {m.id: {m.short_name.lower(), m.root.name.lower()} for m in self._members.all}
        for file, text in self._compose_texts.items():
            for built_from, names in _services(text):
                if member := self._members.holding((file.parent / built_from).resolve()):
                    found[member.id].update(names)
        return found


def _serving(routing: Routing, outgoing: Outgoing) -> list[RouteMatch]:
    return [match for match in routing.serving(outgoing) if is_published(match.route.path)]


def _services(compose: str) -> Iterator[tuple[str, Sequence[str]]]:
    """Each service's folder, with its name and ports. A malformed file says nothing more."""
    with suppress(yaml.YAMLError, AttributeError, TypeError, KeyError, RecursionError):
        for name, service in yaml.load(compose, yaml.BaseLoader)["services"].items():
            if build := service.get("build"):
                ports = re.findall(r"(\d+):\d+", str(service.get("ports", "")))
                yield build if isinstance(build, str) else build.get("context", "."), [name, *ports]
