"""The routes of one revision as nodes and links, and the requests that an edit leaves unserved."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from repobrain.analysis.ledger import Row, best_links
from repobrain.analysis.routes.matching import Matcher, RouteMatch
from repobrain.analysis.routes.namings import across_languages
from repobrain.analysis.routes.patterns import GAP
from repobrain.analysis.routes.table import NAMED, Facts, Route, RouteTable
from repobrain.model.code import Link
from repobrain.model.ids import kind_of, path_of
from repobrain.model.kinds import CALLABLE_KINDS, SYMBOL_KINDS
from repobrain.model.routes import Listener, Message, Request, UnreadFramework


class Unserved(NamedTuple):
    """A request that an edit left without its route."""

    source: str  # the id of what sends it
    line: int
    request: str  # for people: "POST /login", or the route's name
    route: Route  # that served it before
    is_sure: bool


class Outgoing(NamedTuple):
    request: Request
    text: str  # one that its target may spell
    own_rank: tuple[int, ...]  # of the best route in its own repository


class Routing:
    """It is a function of the facts alone, so an update equals a clean build."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._table = RouteTable(facts)
        self._matcher = Matcher(self._table)
        self._requests = [f for p in sorted(facts) for f in facts[p] if isinstance(f, Request)]

    @cached_property
    def routes(self) -> dict[str, Route]:
        """By id. Of several with one id, the first."""
        return dict(sorted({route.id: route for route in reversed(self._table.routes)}.items()))

    @cached_property
    def links(self) -> dict[str, list[Link]]:
        """By the path of their source."""
        by_path = defaultdict(list)
        rows = (*self._handler_rows(), *self._request_rows(), *self._message_rows())
        for row in best_links((*rows, *across_languages(self._facts))):
            by_path[path_of(row[1])].append(Link._make(row))
        return dict(by_path)

    def _handler_rows(self) -> Iterator[Row]:
        for route in self._table.routes:
            for target in (*route.handlers, *route.also_uses):
                kind = kind_of(target)
                if kind in CALLABLE_KINDS:
                    yield "CALLS", route.id, target, route.line, "handler"
                elif kind in SYMBOL_KINDS or (kind == "file" and target in route.handlers):
                    how = "class" if kind == "class" else "read"
                    yield "USES", route.id, target, route.line, how

    def _request_rows(self) -> Iterator[Row]:
        for request, text in self._spelled():
            for route, _, is_sure in self._reached(request, text) if request.is_sent else ():
                kind = "CALLS" if is_sure else "MAY_CALL"
                yield kind, request.source, route.id, request.line, "request"

    def _message_rows(self) -> Iterator[Row]:
        facts = [fact for path in sorted(self._facts) for fact in self._facts[path]]
        handlers = defaultdict(list)
        for listener in (fact for fact in facts if isinstance(fact, Listener)):
            handlers[listener.type].append(listener.handler)
        for message in (fact for fact in facts if isinstance(fact, Message)):
            for at, each in enumerate(message.types):
                kind = "MAY_CALL" if at else "CALLS"  # not every framework looks at bases
                yield from (
                    (kind, message.source, h, message.line, "signal") for h in handlers[each]
                )

    def _reached(self, request: Request, text: str) -> list[RouteMatch]:
        """A view's class also runs for a method that it refuses."""
        if found := self._matcher.best(request, text):
            return found
        others = self._matcher.best(request._replace(method=""), text) if request.method else []
        return [
            match._replace(is_sure=False)
            for match in others
            if "class" in map(kind_of, match.route.handlers)
        ]

    def _spelled(self) -> Iterator[tuple[Request, str]]:
        return ((one, text) for one in self._requests for text in self._table.texts(one.target))

    def unserved(self) -> list[Request]:
        """The requests that no route serves. Many are for other servers, or test a "not found"."""
        served = {one for one, text in self._spelled() if self._matcher.best(one, text)}
        return [request for request in self._requests if request not in served]

    def leaving(self) -> list[Outgoing]:
        """The requests that another repository may serve: all but those that one here fits best."""
        return [
            Outgoing(request, text, max((m.rank for m in own), default=()))
            for request, text in self._spelled()
            if request.is_sent and request.kind != "command" and NAMED not in text
            if text.strip(f"/{GAP}")
            for own in [self._matcher.best(request, text)]
            if not any(match.is_sure for match in own)
        ]

    def serving(self, outgoing: Outgoing) -> list[RouteMatch]:
        """The routes here that fit another repository's request better than its own do."""
        found = self._matcher.best(outgoing.request._replace(router=""), outgoing.text)
        return [match for match in found if match.rank[0] and match.rank > outgoing.own_rank]

    def unknown(self) -> list[Request]:
        """The HTTP requests of whose URLs nothing is known."""
        spelled = {one for one, text in self._spelled() if text.strip(GAP)}
        return [one for one in self._requests if one.kind == "http" and one not in spelled]

    def unread_frameworks(self) -> dict[str, list[UnreadFramework]]:
        """By the manifest that names them."""
        found = defaultdict(list)
        for path in sorted(self._facts):
            for fact in self._facts[path]:
                if isinstance(fact, UnreadFramework):
                    found[path].append(fact)
        return found

    def paths_that_differ(self, other: Routing) -> set[str]:
        """The files that say something else about routes in the other revision."""
        paths = {*self._facts, *other._facts}
        return {path for path in paths if self._facts.get(path) != other._facts.get(path)}

    def unserved_since(self, before: Routing) -> list[Unserved]:
        """The requests of this revision whose route is gone, with none as good in its place."""
        found: dict[tuple[str, int], Unserved] = {}
        for request, text in self._spelled():
            earlier = before._matcher.best(request, text)
            if earlier and self._is_worse(self._matcher.best(request, text), earlier[0]):
                is_link = text.startswith(NAMED) and kind_of(request.source) == "file"
                shown = f"{'' if is_link else request.method} {text.replace(NAMED, '')}".strip()
                route, _, is_sure = earlier[0]
                found.setdefault(
                    (request.source, request.line),
                    Unserved(request.source, request.line, shown, route, is_sure),
                )
        return list(found.values())

    @staticmethod
    def _is_worse(now: list[RouteMatch], before: RouteMatch) -> bool:
        if not now:
            return True
        # `/users/me` may become `/users/{id}` and keep its handler.
        keeps_handler = now[0].is_sure and now[0].route.handlers == before.route.handlers
        return now[0].rank[:2] < before.rank[:2] and not keeps_handler
