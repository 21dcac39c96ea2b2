"""gRPC. A route is `Service.Method`, with the method as the .proto file would spell it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from repobrain.analysis.frameworks.contracts.source import Source, owner_name, pascal_case
from repobrain.model.code import Definition
from repobrain.model.routes import Constant, Endpoint, Request, RouteFact, Slot
from repobrain.text.code_text import without_comments

_SIGNS = (b"grpc", b"Grpc", b"GRPC", b"tonic")
# A Go file names only the generated package, whose name is free.
_GO_SIGNS = re.compile(rb"\w\.\w+Client\b|Unimplemented|Context, \w+ \*\w+\.|\w_\w+Server\)")
# The generated base of a server's class: in Python, on the JVM, in C# and in Ruby.
_BASE = re.compile(
    r"\([^)]*?(\w+)Servicer\b|(\w+?)(?:Coroutine)?ImplBase\b|(\w+)\.\3Base\b|(\w+)::Service\b"
)
_TAKES_A_CALL = re.compile(r"context|StreamObserver|ServerCallContext|override |, _?\w*call\b")
_OF_HEALTH = ("Check", "Watch", "check", "watch")
_GO_METHOD = re.compile(r"Context, (?:\w+ )?\*\w+\.\w+\) \(\*|\w_\w+Server\) error")
_GO_EMBEDDED = re.compile(r"type (\w+) struct \{[^}]*?\bUnimplemented(\w+)Server\b")
_GO_REGISTERED = re.compile(r"\.Register(\w+)Server\(\w+, (?:&|new\()?(\w+)")
_RUST_SERVER = re.compile(r"async_trait\]\s*impl (?:\w+::)*(\w+) for (\w+)")
_NODE_SERVER = re.compile(
    r"addService\(\s*(?:[\w.]*?(\w+)\.service|[\w.]*?(\w+)Service),\s*\{(.*?)\}", re.S
)
_NEST_METHOD = re.compile(r"""@Grpc(?:Stream)?Method\((?:["'](\w+)["'](?:, ["'](\w+)["'])?)?\)""")
# What makes a stub or names its type. The group that matches is the service.
_STUB = re.compile(
    r"(\w+)Grpc(?:Kt)?\.new\w*Stub|\b(\w+?)(?:Blocking|Future|Coroutine|::)?Stub\b"
    r"|\.(?:New)?([A-Z]\w*)Client\b|\b([A-Z]\w*)Client(?:::|[(<])"
    r"|new [\w.]*\.([A-Z]\w*)\([^()]*\bcredentials\b"
)
_HOLDER = re.compile(r"(\w+)(?:, \w+)?\s*(?::=|=|:)[^=;]*$|^\s*(\w+)\s+[\w.*]*$")
_DECLARED = re.compile(r"[>\s]+(\w+)\s*[;=,)]")
_CALL = re.compile(r"(\w+|\))\s*\.\s*(\w+)\(")


def shows_signs(path: str, content: bytes) -> bool:
    if path.endswith(".go"):
        return bool(_GO_SIGNS.search(content))
    return any(sign in content for sign in _SIGNS)


def facts_in(source: Source) -> Iterator[RouteFact]:
    if source.path.endswith(".go"):
        yield from _go_servers(source)
    else:
        yield from _servers(source)
        yield from _node_servers(source)
    yield from _requests(source)


def _endpoint(source: Source, service: str | Slot, method: str, handler: Definition) -> Endpoint:
    if method in _OF_HEALTH and re.search(r"(?i)health", source.body(handler)):
        service = "Health"  # the standard service, which a class often serves beside its own
    pattern = (service, f".{pascal_case(method)}")
    return Endpoint("", "rpc", (), pattern, (source.id_of(handler),), handler.line)


def _servers(source: Source) -> Iterator[Endpoint]:
    services = {cls: service for service, cls in _RUST_SERVER.findall(source.text)}
    for cls in source.of_kind("class"):
        bases = source.header(cls).partition(cls.name)[2]
        if base := _BASE.search(bases):
            services[cls.name] = base[base.lastindex or 0]
        elif inherited := services.keys() & re.findall(r"\w+", bases):
            services[cls.name] = services[min(inherited)]
    for method in source.of_kind("function"):
        header = source.header(method)
        if named := _NEST_METHOD.search(header):
            yield _endpoint(source, named[1] or owner_name(method), named[2] or method.name, method)
        elif (service := services.get(owner_name(method))) and not method.name.startswith("_"):
            is_rusts = "Request<" in header
            if (is_rusts or _TAKES_A_CALL.search(header)) and method.name != "constructor":
                yield _endpoint(source, service, method.name, method)


def _go_servers(source: Source) -> Iterator[RouteFact]:
    """A type's methods may stand in any file of its package, so its service is a constant."""
    package = f"grpc {posixpath.dirname(source.path)}"
    for receiver, service in _GO_EMBEDDED.findall(source.text):
        yield Constant(f"{package} {receiver}", (service,))
    for service, given in _GO_REGISTERED.findall(source.text):
        made = re.search(rf"\b{given} :?= (?:&|new\()?(\w+)", source.text)
        yield Constant(f"{package} {made[1] if made else given}", (service,))
    for method in source.of_kind("function"):
        receiver = owner_name(method)
        if receiver and method.name[0].isupper() and _GO_METHOD.search(method.signature):
            yield _endpoint(source, Slot("constant", f"{package} {receiver}"), method.name, method)


def _node_servers(source: Source) -> Iterator[Endpoint]:
    functions = {each.name: source.id_of(each) for each in source.of_kind("function")}
    for added in _NODE_SERVER.finditer(source.text):
        line = source.line_at(added.start())
        for method, value in re.findall(r"(?:^|,)\s*(\w+)(?::\s*([\w.]+))?", added[3]):
            handler = functions.get((value or method).removesuffix(".bind").rpartition(".")[2])
            pattern = (f"{added[1] or added[2]}.{pascal_case(method)}",)
            yield Endpoint("", "rpc", (), pattern, (handler or source.holder(line),), line)


def _requests(source: Source) -> Iterator[Request]:
    """The calls on a stub where it is made, and on the variables and fields that hold one."""
    code = without_comments(source.path, source.text)
    holders: dict[str, list[tuple[int, str]]] = {}
    chained = {}
    for stub in _STUB.finditer(code):
        service = stub[stub.lastindex or 0]
        before = code[code.rfind("\n", 0, stub.start()) + 1 : stub.start()]
        if closed := re.compile(r"\([^()]*\)").match(code, stub.end()):
            chained[closed.end() - 1] = service
        if holder := _DECLARED.match(code, stub.end()) or _HOLDER.search(before):
            name = holder[holder.lastindex or 0]
            holders.setdefault(name, []).append((stub.start(), service))
    for call in _CALL.finditer(code) if holders or chained else ():
        given = holders.get(call[1], [])
        earlier = [service for at, service in given if at < call.start()]
        services = earlier[-1:] or [service for _, service in given[:1]]
        for service in [chained[call.start()]] if call.start() in chained else services:
            line = source.line_at(call.start(2))
            name = f"{service}.{pascal_case(call[2].removesuffix('Async'))}"
            yield Request(source.holder(line), "rpc", "", (name,), line)
