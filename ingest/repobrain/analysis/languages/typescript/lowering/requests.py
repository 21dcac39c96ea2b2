"""Strings, and the calls that may register a route or send a request. `routes` tells which."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression, Text
from repobrain.analysis.evaluator.wrappers import (
    URL_NAMES,
    parameters_in,
    url_parameters_in,
    written_in,
)
from repobrain.analysis.languages.typescript import frameworks
from repobrain.analysis.languages.typescript.lowering.annotations import Annotations
from repobrain.analysis.languages.typescript.naming import callee_name, property_name
from repobrain.analysis.languages.typescript.syntax import first_part, unwrapped
from repobrain.analysis.syntax import parts_of
from repobrain.text.redaction import REDACTED, may_hold_secret, redact_source

_STRINGS = frozenset({"string", "template_string", "binary_expression", "ternary_expression"})
_NAMES = frozenset({"identifier", "member_expression", "shorthand_property_identifier"})
_PATH_LIKE = re.compile(r"[\w/.{}:$-]*(?:[?#].*)?")
_LONGEST_TEXT = 300
_FIRST_ARGUMENTS = 3  # a wrapper takes its URL and its method among these
_MOST_STEPS = 12
_SHORTEST_SECRET = 16


class RequestLowering(Annotations):
    def spelled(self, node: Node | None, depth: int = 0) -> Text:
        """The string that an expression builds."""
        node = unwrapped(node)
        if node is None or depth > _MOST_STEPS:
            return (UNKNOWN,)
        kind, field = node.type, node.child_by_field_name
        if kind == "string":
            return _unless_secret(self.text(node)[1:-1])
        if kind in ("string_fragment", "number"):
            return _unless_secret(self.text(node))
        if kind in _NAMES:
            return self._named_text(node, depth)
        if kind == "ternary_expression":
            options = (field("consequence"), field("alternative"))
            return (("choice", *(self.spelled(each, depth + 1) for each in options)),)
        operator = self.text(field("operator"))
        if kind in ("template_string", "template_substitution") or operator == "+":
            return tuple(part for each in parts_of(node) for part in self.spelled(each, depth + 1))
        if operator in ("||", "??"):  # a setting, and its default
            return self.spelled(field("right"), depth + 1)
        if self.text(field("constructor")) in ("URL", "Request"):
            return self.spelled(first_part(field("arguments")), depth + 1)
        if callee_name(self.source, node) in ("replace", "toString"):
            return self.spelled(node.children[0].child_by_field_name("object"), depth + 1)
        return (UNKNOWN,)

    def _named_text(self, node: Node, depth: int) -> Text:
        e = self.dotted(node)
        holder, key = (e[1], e[2]) if e[0] == "member" else (e, "")
        if holder[0] != "ref":
            return (e,)
        if holder[1] in self.parameters:
            function, position, own_key, default = self.parameters[holder[1]]
            text = self.spelled(default, depth + 1) if default and not key else ()
            name = key or self.text(node)
            return (("argument", function, position, key or own_key, text, (name, e)),)
        kept = self.slots.get((holder[1], ir.TEXT + ir.VALUE)) if not key else None
        is_open = kept and any(part[:1] in (("argument",), ("choice",)) for part in kept[0])
        return kept[0] if kept and is_open and len(kept[0]) < _MOST_STEPS else (e,)

    def note_parameter(
        self, function: str, position: int, pattern: Node, default: Node | None
    ) -> None:
        """So that a URL which is built from it can be filled in at each call."""
        if pattern.type == "assignment_pattern":
            pattern = pattern.named_children[0]
        named = [(pattern, "", default)]
        if pattern.type == "object_pattern":
            lefts = [(part.child_by_field_name("left") or part, part) for part in parts_of(pattern)]
            named = [(n, self.text(n), part.child_by_field_name("right")) for n, part in lefts]
        for name, key, value in named:
            if owner := self.scopes[-1].get(self.text(name)):
                self.parameters[owner] = function, position, key, value

    def keep_text(self, owner: str, aspect: str, value: Node | None) -> None:
        """For a string that may become part of a URL."""
        value = unwrapped(value)
        if not value or value.end_byte - value.start_byte >= _LONGEST_TEXT:
            return
        if value.type in _STRINGS or value.type == "new_expression":
            text = self.spelled(value)
            written = written_in(text)
            is_path = "/" in written or (written and self.frame.holders)
            if " " not in written and (is_path or url_parameters_in(text)):
                self.slots.setdefault((owner, ir.TEXT + aspect), [text])

    def note_base_url(self, assignment: Node) -> None:
        """As in `axios.defaults.baseURL = …`, which holds for the whole application."""
        left, right = map(assignment.child_by_field_name, ("left", "right"))
        if self.text(left).endswith("axios.defaults.baseURL") and not self.in_tests:
            self.site("route", assignment, ("base", self.spelled(right)), self.frame.source)

    def options(self, node: Node | None) -> dict[str, Node]:
        """What an object literal holds under each name."""
        node = unwrapped(node)
        members = parts_of(node) if node and node.type == "object" else ()
        return {
            property_name(self.source, each.child_by_field_name("key") or each): (
                each.child_by_field_name("value") or each
            )
            for each in members
            if each.type in ("pair", "shorthand_property_identifier")
        }

    def export_named(self, e: Expression, depth: int = 0) -> str:
        """Such as `express.Router`, if it is a global or comes straight from an import."""
        if e[0] in ("import", "require", "global"):
            return str(e[1])
        if depth > _MOST_STEPS or e[0] not in ("member", "ref"):
            return ""
        if e[0] == "ref":
            return self.export_named(self.first_value(e[1]), depth + 1)
        base = self.export_named(e[1], depth + 1)
        return f"{base}.{e[2]}" if base and e[2] != "default" else base

    def served(self, call: Node, found: Expression, nodes: list[Node]) -> Expression:
        """Notes what the call says about routes. A router or a client comes back tagged."""
        _, callee, arguments, _ = found
        export, first = self.export_named(callee), nodes[0] if nodes else None
        if export in frameworks.ROUTERS:
            return ("tagged", found, "router", self.fresh())
        if export in frameworks.TEST_CLIENTS and first:
            return ("tagged", found, "test client", arguments[0], self.spelled(first))
        if export in frameworks.CLIENT_MAKERS:
            given = self.options(first)
            base = next((given[name] for name in frameworks.BASE_URLS if name in given), None)
            return ("tagged", found, "client", self.spelled(base) if base else ())
        if first is None:
            return found
        name = callee[2] if callee[0] == "member" else callee_name(self.source, call)
        if name in frameworks.PREFIXING:
            return ("tagged", found, "prefix", self.spelled(first))
        if name == frameworks.GLOBAL_PREFIX:
            self.site("route", call, ("prefix", self.spelled(first)), self.frame.source)
        elif name in frameworks.AROUND_HANDLERS and name.startswith("use"):
            self.around_all(call, name, arguments)
        else:
            for route in self._routes(call, name, found, nodes):
                place = call.children[0].child_by_field_name("property") or call
                self.site("route", place, route, self.frame.source)
        return found

    def around_all(self, node: Node, role: str, classes: tuple[Expression, ...]) -> None:
        for each in classes:
            method = method_of(each, frameworks.AROUND_HANDLERS[role])
            self.site("route", node, ("middleware", method), self.frame.source)

    def _routes(
        self, call: Node, name: str, found: Expression, nodes: list[Node]
    ) -> Iterator[Expression]:
        """What a call such as `x.get(…)` may do: register a route, or send a request."""
        _, callee, arguments, _ = found
        is_method = callee[0] == "member"
        receiver = callee[1] if is_method else callee
        may_register = is_method and (name in frameworks.REGISTERING or name in frameworks.MOUNTING)
        if may_register and not self.in_tests:
            yield from self._registrations(call, receiver, name, arguments, nodes[0])
        has_handler = may_register and arguments[-1][0] in ("function", "either")
        if not has_handler and name != "create":
            verb = frameworks.SENDING.get(name.lower(), "") if is_method else ""
            yield from self._requests(call, callee, name, verb, nodes[:_FIRST_ARGUMENTS])

    def _registrations(
        self, call: Node, router: Expression, name: str, given: tuple[Expression, ...], first: Node
    ) -> Iterator[Expression]:
        written = self.text(call.children[0])[-60:].removesuffix(f".{name}")
        is_named = bool(frameworks.ROUTER_NAMES.search(written))
        paths = parts_of(first) if first.type == "array" else [first]
        for path in paths:
            text = self.spelled(path)
            yield ("register", router, name, text, self._chained_path(call), given, is_named)

    def _requests(
        self, call: Node, callee: Expression, name: str, verb: str, nodes: list[Node]
    ) -> Iterator[Expression]:
        """A call of a client, or of what may turn out to be a wrapper of one."""
        direct = self._direct_request(call, callee, name, verb, nodes)
        if not direct and not any(map(self._may_be_url, nodes)):
            return
        arguments = tuple(self._url_arguments(nodes))
        request = "request", callee, arguments, direct
        texts = [text for _, key, text in arguments if key != "method"]
        relayed = parameters_in(direct[3]) if direct else []
        relayed += [part for text in texts for part in url_parameters_in(text)]
        for function in dict.fromkeys(part[1] for part in relayed):
            self.define(function, ir.RELAYS, request)
        yield request

    def _may_be_url(self, node: Node) -> bool:
        if node.type == "object":
            return not self.options(node).keys().isdisjoint(frameworks.URL_OPTIONS)
        if node.type in _NAMES:
            return bool(URL_NAMES.search(self.text(node)))
        if node.type not in _STRINGS or node.end_byte - node.start_byte >= _LONGEST_TEXT:
            return False
        text = self.spelled(node)
        written = written_in(text)
        return bool(_PATH_LIKE.fullmatch(written) and (written or url_parameters_in(text)))

    def _url_arguments(self, nodes: list[Node]) -> Iterator[tuple[int, str, Text]]:
        """Each with its position, and its key if it is part of an object."""
        for position, node in enumerate(nodes):
            if node.type != "object":
                yield position, "", _without_prose(self.spelled(node))
                continue
            if spread := self._spread_in(node):
                yield position, ir.ANY_NAME, self.spelled(spread)
            for key, value in self.options(node).items():
                if key in frameworks.URL_OPTIONS:
                    yield position, key, _without_prose(self.spelled(value))

    def _spread_in(self, node: Node) -> Node | None:
        spreads = [each for each in parts_of(node) if each.type == "spread_element"]
        return first_part(spreads[-1]) if spreads else None

    def _direct_request(
        self, call: Node, callee: Expression, name: str, verb: str, nodes: list[Node]
    ) -> Expression:
        """The client, the name that is called, the method, the URL, and whether it is sure."""
        receiver = callee[1] if callee[0] == "member" else callee
        is_client = self._is_client(call, callee, verb)
        if not (verb or is_client or frameworks.CLIENT_NAMES.fullmatch(name)):
            return ()
        options = {key: value for node in nodes for key, value in self.options(node).items()}
        has_both = "method" in options and "url" in options
        is_described = nodes[0].type == "object" or (has_both and not verb)
        url = (options.get("url") or options.get("path")) if is_described else nodes[0]
        text = self.spelled(url)
        if text == (UNKNOWN,) and not (is_client and url):
            return ()
        method = (verb,) if verb else self._http_method(options, is_described, nodes)
        is_sure = is_client or (is_described and bool(verb or "method" in options))
        return receiver, name, method, text, is_sure

    def _is_client(self, call: Node, callee: Expression, verb: str) -> bool:
        receiver = callee[1] if callee[0] == "member" else callee
        if not frameworks.CLIENTS.isdisjoint(map(self.export_named, (receiver, callee))):
            return True
        written = self.text(call.children[0].child_by_field_name("object")) if verb else ""
        return bool(frameworks.CLIENT_OBJECTS.search(written[-40:]))

    def _http_method(self, options: dict[str, Node], is_described: bool, nodes: list[Node]) -> Text:
        """The HTTP method of a call whose name gives none, such as `fetch`."""
        if "method" in options:
            return self.spelled(options["method"])
        settings = nodes[0] if is_described else next(iter(nodes[1:]), None)
        if settings and settings.type == "object":
            settings = self._spread_in(settings)
        if settings is None:
            return ("get",)
        part = self.spelled(settings)[:1]
        if part and part[0][:1] == ("argument",) and not part[0][3]:
            return (("argument", *part[0][1:3], "method", ("get",), ("method", UNKNOWN)),)
        return (UNKNOWN,)

    def _chained_path(self, call: Node | None) -> Text:
        """For `.post(…)` in `router.route('/users').get(…).post(…)`."""
        for _ in range(_MOST_STEPS):
            call = call and call.children[0].child_by_field_name("object")
            if not call or call.type != "call_expression":
                break
            name, given = (
                callee_name(self.source, call),
                parts_of(call.child_by_field_name("arguments")),
            )
            if name == "route" and len(given) == 1:
                return self.spelled(given[0])
            if name in frameworks.VERBS and given and given[0].type in _STRINGS:
                return self.spelled(given[0])
        return ()


def _unless_secret(literal: str) -> Text:
    """Texts are cached, and any argument may turn out to be part of a URL."""
    if len(literal) < _SHORTEST_SECRET or not may_hold_secret(literal):
        return (literal,)
    public, mark, _ = redact_source(literal).partition(REDACTED)
    return (public, UNKNOWN) if mark else (literal,)


def _without_prose(text: Text) -> Text:
    written = written_in(text)
    return text if len(written) < _LONGEST_TEXT and _PATH_LIKE.fullmatch(written) else (UNKNOWN,)


def method_of(given: Expression, name: str) -> Expression:
    """Of a class, or of an instance."""
    return ("member", given if given[0] == "new" else ("new", given, (), ()), name)
