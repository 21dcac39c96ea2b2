"""Plays a framework's roles on a sketch."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from repobrain.analysis.frameworks.annotations import Mapped, is_listener, mapped_by
from repobrain.analysis.frameworks.findings import (
    Finding,
    Mounted,
    Publishes,
    Reference,
    Runs,
    Subscribes,
    router_in,
    template_of,
)
from repobrain.analysis.frameworks.roles import Framework, Sends, verbs_in
from repobrain.analysis.frameworks.sketch import (
    Block,
    Call,
    Declaration,
    Name,
    Sketch,
    Symbol,
    Term,
    blocks_of,
    items_of,
    text_of,
    words_of,
)
from repobrain.analysis.routes.patterns import GAP, joined
from repobrain.model.routes import UNKNOWN, Endpoint, Mount, Request, Slot, Template

_PRIVATE = re.compile(r"(?<=//)[^/]*@|[?#].*", re.DOTALL)  # a login and a query may hold secrets
_PLACEHOLDER = re.compile(r"\{\w*\}")
_MAY_BE_PATH = re.compile(r"^[A-Z]|(?i:path|url|route|prefix|pattern|name)")
_SETTING = re.compile(r"\\?\$\{[^{}:]*(?::([^{}]*))?\}")  # perhaps with a default


def findings_in(sketch: Sketch, framework: Framework) -> Iterator[Finding]:
    if framework.routes and not sketch.is_test:
        yield from _nested_routes(framework, sketch.body, None)
    for declaration in sketch.declarations:
        if declaration.kind == "function":
            yield from _annotated_routes(framework, sketch, declaration)
            yield from _subscriptions(framework, sketch, declaration)
    for call in sketch.calls:
        if call.name in framework.requests:
            yield from _request(framework, sketch, call, framework.requests[call.name])
        elif helper := re.fullmatch(framework.request_helpers, call.name):
            guessed = _request(framework, sketch, call, Sends(helper[1].upper()))
            is_path = "/" in text_of(call.argument(0)) or isinstance(call.argument(0), Call)
            known = (each for each in guessed if is_path and each.target != (UNKNOWN,))
            yield from (each._replace(is_guess=True) for each in known)
        yield from _dispatched(framework, call)
    if framework.read:
        yield from framework.read(sketch)


def _nested_routes(
    framework: Framework, calls: Sequence[Call], prefix: str | None
) -> Iterator[Finding]:
    """Routes whose handlers are closures. `prefix` is None outside any router."""
    for call in calls:
        holder, here = call.holder, prefix
        if here is None and _is_router(framework, holder):
            here = ""
        if call.name in framework.routers:
            here = here or ""
        elif here is not None and call.receiver is None:
            if call.block and (declares := framework.routes.get(call.name)):
                path = joined(here, _own_path(call, declares.path))
                pattern = template_of(path or "/")
                yield Endpoint(
                    router_in(holder.id), "http", declares.methods, pattern, (holder.id,), call.line
                )
                continue
            if group := framework.groups.get(call.name):
                here = joined(here, _own_path(call, group.path))
            elif holder.kind == "function":
                mount = Mount(router_in(holder.id), "", template_of(here))
                yield Mounted(mount, Reference(call.name, scope=holder.scope))
        for block in blocks_of(call):
            yield from _nested_routes(framework, block.body, here)


def _own_path(call: Call, position: int | None) -> str:
    """It may be left out, before arguments such as the route's documentation."""
    given = call.argument(position, "path")
    is_other = isinstance(given, Name) and not _MAY_BE_PATH.search(given.text)
    if is_other or isinstance(given, Block) or (given is None and not call.arguments):
        return ""
    return text_of(given)


def _is_router(framework: Framework, holder: Declaration) -> bool:
    """A function that extends a router's type. Without such types, any place is one."""
    extended = re.search(rf"(\w+)\.{re.escape(holder.name)}\s*\(", holder.header)
    return not framework.routers or bool(extended and extended[1] in framework.routers)


def _mapped(framework: Framework, declaration: Declaration | None) -> list[Mapped[Term]]:
    annotations = [
        (call.name, [(label, item) for label, value in _labelled(call) for item in items_of(value)])
        for call in (declaration.annotations if declaration else ())
    ]
    return mapped_by(framework, annotations, lambda term: "".join(words_of(term)))


def _labelled(call: Call) -> list[tuple[str, Term]]:
    """A value that is not known still counts as given."""
    given = [*(("", each) for each in call.arguments), *call.options.items()]
    return [(label, GAP if value is None else value) for label, value in given]


def _annotated_routes(
    framework: Framework, sketch: Sketch, function: Declaration
) -> Iterator[Finding]:
    cls = function.parent
    own, outer = _mapped(framework, function), _mapped(framework, cls)
    if function.name == "__invoke" and not own:
        own, outer = outer, []
    marks = [call.name for call in cls.annotations] if cls else []
    is_client = not set(marks).isdisjoint(framework.client_annotations)
    # A method without its class is what a syntax error left, so its prefix is not known.
    for around in outer or [Mapped[Term]((), None if cls else GAP)]:
        for each in own:
            pieces = (text_of(it.path) for it in (around, each) if it.path is not None)
            path = _SETTING.sub(lambda found: found[1] or GAP, joined(*[*pieces, "", ""][:2]))
            methods, line = each.methods or around.methods, function.line
            name = "".join(words_of(around.name) + words_of(each.name)) if each.name else ""
            if is_client:
                yield Request(function.id, "http", "".join(methods[:1]), _url(f"/{path}"), line)
            elif not each.is_locator:
                pattern = template_of(path or "/")
                route = Endpoint(sketch.path, "http", methods, pattern, (function.id,), line, name)
                yield framework.respell(route, function) if framework.respell else route


def _subscriptions(
    framework: Framework, sketch: Sketch, function: Declaration
) -> Iterator[Subscribes]:
    marks = [call.name for call in function.annotations]
    header = function.parent.header if function.parent else ""
    if function.parent and is_listener(framework, sketch.path, function.name, marks, header):
        handler = Reference(f".{function.parent.scope}", (function.name,))
        for event in function.parameter_types[0] if function.parameter_types else ():
            yield Subscribes(Reference(event, scope=function.scope), handler)


def _request(framework: Framework, sketch: Sketch, call: Call, sends: Sends) -> Iterator[Request]:
    url = call.argument(sends.url, "uri")
    if url is None or isinstance(url, Symbol | list | dict):
        return
    if not sketch.is_test and call.receiver is None and "/" not in text_of(url):
        return  # such as a map's `put`
    receiver = call.receiver.name if isinstance(call.receiver, Call) else ""
    if not re.search(sends.receiver, " ".join(filter(None, (call.subject, receiver)))):
        return
    method = sends.method or "".join(verbs_in(words_of(call.argument(sends.method_at)))[:1])
    if sends.is_method_before and not (method := "".join(verbs_in([receiver]))):
        return
    if isinstance(url, Call) and (named := route_named(framework, url)):
        target: Template = (Slot("route", named),)
    elif isinstance(url, str) and " " not in url:
        target = _url(url if url.startswith(("/", GAP)) or "://" in url else f"/{url}")
    else:
        target = (UNKNOWN,)
    yield Request(call.holder.id, "http", method, target, call.line, is_guess=not sketch.is_test)


def route_named(framework: Framework, call: Call) -> str:
    """The name is the pattern's group, or else the call's first argument."""
    found = re.fullmatch(framework.names_route, call.name)
    if found and found.groups():
        return found[1]
    return text_of(call.argument(0)).strip(GAP) if found else ""


def _url(text: str) -> Template:
    return template_of(_PLACEHOLDER.sub(GAP, _PRIVATE.sub("", text)))


def _dispatched(framework: Framework, call: Call) -> Iterator[Finding]:
    holder = call.holder
    if call.name in framework.publishes:
        for made in filter(None, map(class_made, items_of(call.argument(0)))):
            yield Publishes(holder.id, Reference(made, scope=holder.scope), call.line)
    if call.name in framework.runs and call.subject.lstrip(".")[:1].isupper():
        target = Reference(call.subject, framework.runs[call.name], holder.scope)
        yield Runs("CALLS", holder.id, target, call.line, "task")


def class_made(term: Term) -> str:
    """The class of `new X()` or `X()`, whatever is then called on it; else ""."""
    if not isinstance(term, Call):
        return ""
    first = term.chain()[0]
    if first.name == "new" and isinstance(first.receiver, Name):
        return first.receiver.text
    return first.name if first.receiver is None and first.name[:1].isupper() else ""
