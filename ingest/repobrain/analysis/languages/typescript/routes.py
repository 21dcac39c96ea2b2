"""A file's routes and requests, from what its lowering noted and from its path."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.calls import CallEvaluator
from repobrain.analysis.evaluator.ir import Expression, FileFacts, Text
from repobrain.analysis.evaluator.templates import Templates
from repobrain.analysis.evaluator.wrappers import Sent, Wrappers
from repobrain.analysis.languages.typescript import frameworks
from repobrain.analysis.languages.typescript.files import is_test_file
from repobrain.analysis.languages.typescript.modules import ScriptModules
from repobrain.model.ids import kind_of, symbol_id
from repobrain.model.routes import (
    UNKNOWN,
    Constant,
    Endpoint,
    Middleware,
    Mount,
    Request,
    RouteFact,
    Router,
    Slot,
    Template,
)

_MOST_STEPS = 40  # a chain of registrations may be long
_OTHER_HOST = re.compile(r"(?:https?:)?//(?!localhost\b|127\.|0\.0\.0\.0|\0)")
_URL = re.compile(r"(?:\0|https?://[^/]+)?/")
_ORIGIN = re.compile(r"(?:https?:)?//[^/]*")
_RELATIVE = re.compile(r"(?:\./|\0)?[\w-]+(?:[/?\0]|$)")
_PLACEHOLDER = re.compile(r"\{[\w-]+\}")
_NEXT_FILE = re.compile(r"(?:src/)?(?P<router>app|pages)/(?P<route>.+)\.\w+")
_UNSPELLED_FOLDER = re.compile(r"\(.*\)|@.*")  # a group, or a slot


class _Origin(NamedTuple):
    """Where a router or a client is made."""

    kind: str
    path: str
    router: str = ""  # its name, or that of the one that a test client is for
    prefix: Template = ()


def routes_of(evaluator: CallEvaluator, facts: FileFacts) -> list[RouteFact]:
    reader = _ScriptRouteReader(evaluator)
    found: list[RouteFact] = [*reader.of_file()]
    for action, source, line, e in facts.sites:
        if action == "route":
            evaluator.steps = 0
            found += reader.of_site(source, line, e)
    return list(dict.fromkeys([*found, *reader.templates.constants]))


class _ScriptRouteReader:
    def __init__(self, evaluator: CallEvaluator) -> None:
        self.values, self.view, self.path = evaluator, evaluator.view, evaluator.view.path
        self.names, self.templates = evaluator.names, Templates(evaluator.names)
        self.wrappers = Wrappers(evaluator, self.templates.plain)
        self._origins: dict[tuple[Expression, str], list[_Origin]] = {}
        # Controllers do not name their application, so those of one source folder share one.
        home, source_folder, _ = f"/{self.path}".partition("/src/")
        self.application = f"controllers of {home if source_folder else ''}/"
        self.base_url = Slot("constant", f"base URL in {home if source_folder else ''}/")

    def of_site(self, source: str, line: int, e: Expression) -> Iterator[RouteFact]:
        if e[0] == "register":
            yield from self._registered(line, *e[1:])
        elif e[0] == "request":
            for sent in self.wrappers.sent(e, self.path):
                yield from self._requested(source, line, sent)
        elif e[0] == "base":
            yield Constant(self.base_url.name, _without_host(self.templates.plain(e[1], self.path)))
        elif e[0] == "endpoint":
            pattern = _tidy(self.templates.named(e[2], self.path))
            made = self._handlers(("member", e[3], self.values.constructor))
            yield Endpoint(self.application, "http", e[1], pattern, (source, *made), line)
        elif is_test_file(self.path):
            return
        elif e[0] == "prefix":
            yield Router(self.application, _tidy(("/", *self.templates.named(e[1], self.path))))
        else:
            yield from (Middleware(self.application, each) for each in self._handlers(e[1]))

    def _registered(
        self,
        line: int,
        receiver: Expression,
        verb: str,
        first: Text,
        chained: Text,
        arguments: Sequence[Expression],
        is_named_as_router: bool,
    ) -> Iterator[RouteFact]:
        routers = [each for each in self.origins(receiver, self.path) if each.kind == "router"]
        if not routers and not is_named_as_router:
            return
        for text, given in self._rows(first, arguments):
            written = _written(self.templates.plain(text, self.path))
            is_code = self._handlers(given[0]) or self.origins(given[0], self.path)
            has_path = written.strip("\0") or (
                len(given) > 1 and given[0][0] != "call" and not is_code
            )
            if not routers and has_path and not written.startswith(("/", "*")):
                continue
            path = self.templates.named(text if has_path else chained, self.path)
            given = given[1:] if has_path else given
            for router in routers or [_Origin("router", self.path)]:
                pattern = (*router.prefix, *path)
                if verb in frameworks.MOUNTING:
                    yield from self._mounted(router.router, pattern, given)
                elif given and path and (routers or self._handlers(given[-1])):
                    handlers = [each for e in reversed(given) for each in self._handlers(e)]
                    methods = () if verb == "all" else (verb.upper(),)
                    yield Endpoint(
                        router.router,
                        "http",
                        methods,
                        pattern,
                        tuple(dict.fromkeys(handlers)),
                        line,
                    )

    def _rows(
        self, first: Text, arguments: Sequence[Expression]
    ) -> Iterator[tuple[Text, Sequence[Expression]]]:
        """The arguments, for each row of a table if they are as in `use(row.path, row.router)`."""
        row = arguments[0][1] if arguments[0][0] == "member" else None
        if not any(each[:2] == ("member", row) for each in arguments[1:]) or row is None:
            yield first, arguments
            return
        for value in self.values.evaluate(row, self.path):
            cells = [
                ("member", ("known", value), each[2]) if each[:2] == ("member", row) else each
                for each in arguments
            ]
            yield (cells[0],), cells

    def _mounted(
        self, parent: str, prefix: Template, given: Sequence[Expression]
    ) -> Iterator[RouteFact]:
        children: list[str] = []
        others: list[str] = []
        for e in given:
            routers = [each.router for each in self.origins(e, self.path) if each.kind == "router"]
            children += routers
            others += () if routers else self._handlers(e)
        for child in children:
            yield Mount(parent or f"router in {self.path}", child, prefix, middleware=tuple(others))
        if parent and not children:
            under = tuple(
                part.removesuffix("*") if isinstance(part, str) else part for part in prefix
            )
            yield from (Middleware(parent, handler, under) for handler in others)

    def _requested(self, source: str, line: int, sent: Sent) -> Iterator[Request]:
        method = _written(sent.method).upper()
        method = method if method.isalpha() else ""
        for origin in self.origins(sent.client, sent.path) or [_Origin("", sent.path)]:
            if origin.kind == "router" and sent.name in frameworks.VERBS:
                continue  # a registration
            if origin.router and is_test_file(origin.path):
                continue  # its routes are not reported
            is_client = sent.is_sure or origin.kind in ("client", "test client")
            if not _written(sent.url).strip("\0"):
                if is_client and sent.url:
                    yield Request(source, "http", method, (UNKNOWN,), line)
                continue
            whole = self._whole_url(sent, origin, is_client)
            if _URL.match(written := _written(whole)):
                is_guess = not (is_client or origin.kind) or bool(_OTHER_HOST.match(written))
                whole = tuple(piece for part in whole for piece in _without_placeholders(part))
                yield Request(source, "http", method, whole, line, origin.router, is_guess)

    def _whole_url(self, sent: Sent, origin: _Origin, is_client: bool) -> Template:
        written = _written(sent.url)
        if "://" in written:
            return _without_host(sent.url) if sent.is_relayed else sent.url
        if origin.prefix and origin.kind != "router":
            return _tidy((*origin.prefix, "/", *sent.url))
        if is_client and _RELATIVE.match(written):
            first, *rest = [part for part in sent.url if part]
            start = (first.removeprefix("./"),) if isinstance(first, str) else ()
            return _tidy((self.base_url if start else UNKNOWN, "/", *start, *rest))
        return sent.url

    def origins(self, e: Expression, path: str, depth: int = 0) -> list[_Origin]:
        if (e, path) not in self._origins and depth < _MOST_STEPS:
            self._origins[e, path] = []  # what a cycle sees
            self._origins[e, path] = list(dict.fromkeys(self._traced(e, path, depth + 1)))
        return self._origins.get((e, path), [])

    def _traced(self, e: Expression, path: str, depth: int) -> Iterator[_Origin]:
        while e[0] == "call" and e[1][0] == "member" and _gives_its_receiver(e[1][2]):
            e = e[1][1]
        if e[0] in ("either", "weak", "await", "promise"):
            for option in e[1:]:
                yield from self.origins(option, path, depth)
        elif e[0] == "tagged":
            yield from self._made(e, path, depth)
        elif e[0] == "call":
            for callee in self.values.evaluate(e[1], path):
                for result in (
                    self.view.slot(callee.path, callee.owner, ir.RETURNS)
                    if callee.kind == "function"
                    else ()
                ):
                    yield from self.origins(result, callee.path, depth)
        for home, *slot in self.names.places(e, path):
            for value in self.view.slot(home, *slot):
                yield from self.origins(value, home, depth)

    def _made(self, e: Expression, path: str, depth: int) -> Iterator[_Origin]:
        _, call, kind, *details = e
        if kind == "router":
            yield _Origin(kind, path, f"{path} {details[0]}")
        elif kind == "client":
            yield _Origin(kind, path, prefix=self.templates.plain(details[0], path))
        elif kind == "prefix" and call[1][0] == "member":
            prefix = self.templates.plain(details[0], path)
            for each in self.origins(call[1][1], path, depth):
                yield each._replace(prefix=(*each.prefix, *prefix))
        elif kind == "test client":
            served = [
                each._replace(kind=kind, prefix=())
                for each in self.origins(details[0], path, depth)
            ]
            base = self.templates.plain(details[1], path)
            yield from served or [_Origin(kind, path, prefix=base if "/" in _written(base) else ())]

    def _handlers(self, e: Expression, path: str = "") -> list[str]:
        """The ids of what runs for it. For `validate(schema)`, those of both names."""
        path = path or self.path
        if e[0] == "either":
            return [each for option in reversed(e[1:]) for each in self._handlers(option, path)]
        if e[0] == "tuple":
            return [each for item in e[1:] for each in self._handlers(item, path)]
        values = [v.items[0][0] if v.kind == "weak" else v for v in self.values.evaluate(e, path)]
        found = self.names.symbols(e, path) or [
            symbol_id("function", each.path, key)
            for each in values
            if each.kind == "function"
            for key in self.view.slot(each.path, each.owner, ir.KEY)
        ]
        if e[0] == "call":
            found = [
                *found,
                *(each for part in (*e[2], e[1]) for each in self._handlers(part, path)),
            ]
        elif not found and e[0] == "member":  # a part of a table, such as `schemas.login`
            return [each for each in self.names.symbols(e[1], path) if kind_of(each) == "variable"]
        return list(dict.fromkeys(found))

    def of_file(self) -> Iterator[RouteFact]:
        """In Next.js, a file's path is its route."""
        modules = self.view.project.modules
        assert isinstance(modules, ScriptModules)
        home = modules.next_application(self.path)
        if home is None or is_test_file(posixpath.basename(self.path)):
            return
        router, inner = f"pages of /{home}", self.path.removeprefix(f"{home}/")
        if re.fullmatch(r"(?:src/)?(?:middleware|proxy)\.\w+", inner):
            for name in ("default", "middleware", "proxy"):
                yield from (Middleware(router, each) for each in self._exported(self.path, name))
        if not (found := _NEXT_FILE.fullmatch(inner)):
            return
        *folders, name = found["route"].split("/")
        if found["router"] == "pages" and name != "index":
            folders.append(name)
        if any(folder.startswith("_") for folder in folders):
            return
        pattern = ("/" + "/".join(f for f in folders if not _UNSPELLED_FOLDER.fullmatch(f)),)
        served: dict[tuple[str, ...], list[str]]
        if found["router"] == "app" and name == "route":
            served = {
                (verb.upper(),): self._exported(self.path, verb.upper())
                for verb in sorted(frameworks.VERBS)
            }
        elif found["router"] == "pages" and folders[:1] == ["api"]:
            served = {(): self._exported(self.path, "default")}
        elif found["router"] == "pages" or name == "page":
            served = {("GET",): self._page(found["router"], found["route"].count("/"))}
        else:
            return
        for methods, handlers in served.items():
            if handlers:
                yield Endpoint(router, "http", methods, pattern, tuple(handlers), 1)

    def _page(self, router: str, depth: int) -> list[str]:
        found = [
            each for name in frameworks.PAGE_EXPORTS for each in self._exported(self.path, name)
        ]
        for up in range(depth + 1 if found else 0):
            for name in frameworks.AROUND_PAGES[router]:
                if layout := self.view.module(self.path, "./" + "../" * up + name):
                    found += self._exported(layout, "default")
        return found

    def _exported(self, path: str, name: str) -> list[str]:
        self.values.steps = 0
        if not self.view.slot(path, ir.MODULE, ir.STATIC + name):
            return []
        return self.names.symbols(("member", ("object", ir.MODULE), name), path)


def _gives_its_receiver(method: str) -> bool:
    return method in frameworks.REGISTERING or method in frameworks.CHAINING


def _written(template: Template) -> str:
    """With a NUL for each part that is not known."""
    return "".join(part if isinstance(part, str) else "\0" for part in template)


def _without_host(url: Template) -> Template:
    """The host that a whole application talks to is often its own server, as it is deployed."""
    first = url[0] if url else ""
    if isinstance(first, str) and _OTHER_HOST.match(first):
        return (UNKNOWN, _ORIGIN.sub("", first, count=1), *url[1:])
    return url


def _tidy(template: Template) -> Template:
    """Without the doubled and trailing slashes that joining paths leaves."""
    parts: list[str | Slot] = []
    for part in template:
        if isinstance(part, str) and parts and isinstance(last := parts[-1], str):
            parts[-1] = last.rstrip("/") + part if part.startswith("/") else last + part
        else:
            parts.append(part)
    if isinstance(last := parts[-1], str) and parts != ["/"]:
        parts[-1] = last.removesuffix("/")
    return tuple(part for part in parts if part)


def _without_placeholders(part: str | Slot) -> Iterator[str | Slot]:
    """A generated client fills in `/items/{id}` by itself."""
    first, *rest = _PLACEHOLDER.split(part) if isinstance(part, str) else [part]
    yield first
    for piece in rest:
        yield from (UNKNOWN, piece) if piece else (UNKNOWN,)
