"""Expressions and patterns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import OUTSIDE, UNKNOWN, Expression, Slot, either
from repobrain.analysis.languages.typescript.frameworks import SELECTOR_WRAPPERS
from repobrain.analysis.languages.typescript.lowering.decorators import Decorators
from repobrain.analysis.languages.typescript.naming import (
    TRANSPARENT_WRAPPERS,
    callee_name,
    property_name,
)
from repobrain.analysis.languages.typescript.syntax import (
    FUNCTIONS,
    MAX_DEPTH,
    first_part,
    unwrapped,
)
from repobrain.analysis.syntax import parts_of

_LITERALS = frozenset({"string", "number", "regex", "true", "false", "jsx_text"})
_EMPTY = frozenset({"null", "undefined", "comment", "jsx_closing_element", "string_fragment"})
_MOST_ITEMS = 24
_EXPORTS: Expression = ("object", ir.MODULE)


class ScriptExpressions(Decorators, ABC):
    """`expected` is the type that the context gives, and `owner` the variable being declared."""

    @abstractmethod
    def function(
        self, node: Node, expected: Expression, owner: str = "", home: Slot | None = None
    ) -> Expression: ...

    @abstractmethod
    def class_(self, node: Node, owner: str = "") -> Expression: ...

    @abstractmethod
    def object_(self, node: Node, expected: Expression, owner: str) -> Expression: ...

    @abstractmethod
    def statement(self, node: Node) -> None: ...

    def value(
        self, node: Node | None, expected: Expression = UNKNOWN, owner: str = ""
    ) -> Expression:
        if node is None:
            return UNKNOWN
        kind = node.type
        if kind in ("identifier", "shorthand_property_identifier"):
            name = self.text(node)
            return _EXPORTS if name == "exports" else self.used("read", node, self.reference(name))
        if kind in _LITERALS:
            return OUTSIDE
        if kind in _EMPTY:
            return UNKNOWN
        if self.depth > MAX_DEPTH:
            self.postpone(node)
            return UNKNOWN
        self.depth += 1
        if handler := self._HANDLERS.get(kind):
            found = handler(self, node, expected, owner)
        elif kind in FUNCTIONS:
            found = self.function(node, expected, owner)
        elif kind == "object":
            found = self.object_(node, expected, owner)
        elif kind == "class":
            found = self.class_(node, owner)
        else:
            for child in node.named_children:
                self.statement(child)
            found = OUTSIDE if kind == "template_string" else UNKNOWN
        self.depth -= 1
        return found

    def given(self, node: Node | None, expected: Expression = UNKNOWN) -> Expression:
        """For a value that is handed to other code."""
        found = self.value(node, expected)
        if node:
            self.passed(node, found)
        return found

    def _inner(self, node: Node, expected: Expression, owner: str) -> Expression:
        return self.value(first_part(node), expected, owner)

    def _this(self, node: Node, expected: Expression, owner: str) -> Expression:
        if self.frame.this[0] == "object":
            self.used("read", node, ("ref", self.frame.this[1]))
        return ("this", self.frame.this)

    def _super(self, node: Node, expected: Expression, owner: str) -> Expression:
        return ("super", *self.frame.home) if self.frame.home else UNKNOWN

    def _await(self, node: Node, expected: Expression, owner: str) -> Expression:
        return ("await", self.value(first_part(node)))

    def _spread(self, node: Node, expected: Expression, owner: str) -> Expression:
        return ("each", self.value(first_part(node)))

    def _sequence(self, node: Node, expected: Expression, owner: str) -> Expression:
        return [UNKNOWN, *map(self.value, parts_of(node))][-1]

    def _cast(self, node: Node, expected: Expression, owner: str) -> Expression:
        inner, *rest = parts_of(node) or [node]
        if node.type == "type_assertion" and rest:
            inner, rest = rest[0], parts_of(inner)
        if not rest or self.text(rest[0]) == "const":
            return self.value(inner, expected, owner)
        declared = self.annotation(rest[0])
        found = self.value(inner, declared, owner)
        if node.type == "satisfies_expression":
            return found
        return either(declared, found if found[0] == "function" else ("weak", found))

    def _ternary(self, node: Node, expected: Expression, owner: str) -> Expression:
        field = node.child_by_field_name
        self.value(field("condition"))
        first = self.value(field("consequence"), expected)
        return either(first, self.value(field("alternative"), expected))

    def _binary(self, node: Node, expected: Expression, owner: str) -> Expression:
        field = node.child_by_field_name
        operator = self.text(field("operator"))
        left, right = self.value(field("left"), expected), self.value(field("right"), expected)
        if operator in ("||", "??"):
            return either(left, right)
        if operator == "instanceof" and left[0] == "ref":
            self.define(left[1], ir.NARROWED, ("instance", right, ()))
        return right if operator == "&&" else OUTSIDE

    def _array(self, node: Node, expected: Expression, owner: str) -> Expression:
        wanted = UNKNOWN if expected == UNKNOWN else ("each", expected)
        items = [self.given(each, wanted) for each in parts_of(node)]
        if len(items) > _MOST_ITEMS or any(item[0] == "each" for item in items):
            return ("array", either(*list(dict.fromkeys(items))[:_MOST_ITEMS]))
        return ("tuple", *items)

    def _member(self, node: Node, expected: Expression, owner: str) -> Expression:
        found = self._place(node)
        if found[0] == "member":
            self.site("read", node.child_by_field_name("property") or node, found)
        return found

    def _place(self, node: Node) -> Expression:
        """For `a.b` or `a[b]`."""
        field = node.child_by_field_name
        holder, label = field("object"), field("property")
        if label and holder and holder.type == "identifier" and self.text(holder) != "exports":
            base = self.reference(self.text(holder))  # the member's site stands for its use
        else:
            base = self.value(holder)
        if label:
            name = self.text(label)
            is_exports = name == "exports" and base == ("global", "module")
            return _EXPORTS if is_exports else ("member", base, name)
        index = field("index")
        if index and index.type == "string":
            return ("member", base, property_name(self.source, index))
        self.value(index)
        digits = self.text(index) if index and index.type == "number" else ""
        return ("item", base, int(digits) if digits.isdecimal() and len(digits) < 4 else None)

    def _call(self, node: Node, expected: Expression, owner: str) -> Expression:
        target = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        if target is None:
            return UNKNOWN
        nodes = _argument_nodes(node)
        # The grammar reads `await f<T>()` as `(await f)<T>()`.
        is_awaited = target.type == "await_expression"
        callee = self.value(first_part(target) if is_awaited else target)
        if module := self._module_loaded(node, target, callee, nodes):
            return module
        name = callee_name(self.source, node) if nodes else ""
        if name in SELECTOR_WRAPPERS:
            return self.given(nodes[0], expected)
        action = "new" if node.type == "new_expression" or target.type == "super" else "call"
        if target.type == "super" and self.frame.home:
            callee = ("super", self.frame.home[0], ir.STATIC)
        self.site(action, target.child_by_field_name("property") or target, callee)
        arguments = self._arguments(callee, nodes)
        found = self.served(node, (action, callee, arguments, self.type_arguments(node)), nodes)
        if name in TRANSPARENT_WRAPPERS:
            return arguments[0]
        wrapped = self._wrapped_definition(arguments, nodes)
        if wrapped and (owner or self._is_wrapper(nodes)):
            return either(found, ("weak", wrapped))
        return ("await", found) if is_awaited else found

    def _module_loaded(
        self, call: Node, target: Node, callee: Expression, nodes: list[Node]
    ) -> Expression | None:
        """For `import("…")` and `require("…")`."""
        if not nodes or nodes[0].type != "string":
            return None
        specifier = self.text(nodes[0])[1:-1]
        if target.type == "import":
            return ("promise", self.imported(call, "import", specifier))
        if callee == ("global", "require") or self.text(target) == "require":
            return self.imported(call, "require", specifier)
        return None

    def _wrapped_definition(
        self, arguments: tuple[Expression, ...], nodes: list[Node]
    ) -> Expression | None:
        """The argument that is a definition, or what a call in first place wraps in its turn."""
        for argument, node in zip(arguments, nodes, strict=True):
            if node.id in self.entries:
                return argument
        if not nodes or nodes[0].type != "call_expression" or arguments[0][0] != "either":
            return None
        last = arguments[0][-1]
        return last[1] if last[0] == "weak" else None

    def _is_wrapper(self, nodes: list[Node]) -> bool:
        """Whether the call gives the value of a definition that is named after what holds it."""
        entries = (self.entries[each.id] for each in nodes if each.id in self.entries)
        entry = next(entries, None)
        return entry is None or entry.found.is_declaration

    def _arguments(self, callee: Expression, nodes: list[Node]) -> tuple[Expression, ...]:
        """Literals come last, as their parameters' types may depend on the other arguments."""
        is_late = [
            each.type in FUNCTIONS
            or each.type == "object"
            or (
                each.type == "call_expression"
                and callee_name(self.source, each) in SELECTOR_WRAPPERS
            )
            for each in nodes
        ]
        found = [UNKNOWN if late else self.given(n) for n, late in zip(nodes, is_late, strict=True)]
        early = tuple(found)
        for position, each in enumerate(nodes):
            if is_late[position]:
                found[position] = self.value(each, ("expected", callee, position, early))
                entry = self.entries.get(each.id)
                if not entry or entry.found.role not in ("test", "suite", "hook"):
                    self.passed(each, found[position])
        return tuple(found)

    def imported(self, node: Node, tag: str, specifier: str) -> Expression:
        self.is_module = True
        self.site("import", node, ("import", specifier))
        return (tag, specifier)

    def _element(self, node: Node, expected: Expression, owner: str) -> Expression:
        label = node.child_by_field_name("name")
        name = self.text(label)
        component = self.dotted(label) if "." in name or not name[:1].islower() else UNKNOWN
        if label and component != UNKNOWN:
            self.site("render", label, component)
            self.used("read", label, component)
        for attribute in node.children_by_field_name("attribute"):
            first, *rest = parts_of(attribute) or [attribute]
            if rest:
                wanted = ("member", ("expected", component, 0, (UNKNOWN,)), self.text(first))
                self.given(rest[0], wanted)
            elif first.type == "spread_element":
                self.value(first)
        return OUTSIDE

    def _decorator(self, node: Node, expected: Expression, owner: str) -> Expression:
        inner = first_part(node)
        found = self.value(inner)
        if inner and inner.type != "call_expression":
            self.site("decorate", node, found)
        return UNKNOWN

    def _update(self, node: Node, expected: Expression, owner: str) -> Expression:
        self.used("write", node, self.value(first_part(node)))
        return UNKNOWN

    def _assignment(self, node: Node, expected: Expression, owner: str) -> Expression:
        with self.declaring(node):
            return self._assigned_value(node, owner)

    def _assigned_value(self, node: Node, owner: str) -> Expression:
        left, right = unwrapped(node.child_by_field_name("left")), node.child_by_field_name("right")
        if left is None or right is None:
            return UNKNOWN
        if left.type not in ("member_expression", "subscript_expression"):
            is_name = left.type == "identifier"
            name = self.used("write", left, self.reference(self.text(left))) if is_name else UNKNOWN
            found = self.value(right, name, owner)
            self.bind(left, found, self._reassign)
            return found
        place = self._place(left)
        slot = self._slot_of(place)
        if place[0] == "member":
            self.site("write", left, place)
            self.note_base_url(node)
        if slot and slot[1] == ir.STATIC + "prototype":
            found = (
                self.object_(right, UNKNOWN, "") if right.type == "object" else self.value(right)
            )
            self.define(slot[0], ir.BASES + ir.INSTANCE, found)
            return found
        if slot and right.type in FUNCTIONS and slot[1] != ir.VALUE:
            found = self.function(right, place, home=(slot[0], slot[1][0]))
        else:
            is_export = slot and slot[0] == ir.MODULE and node.id in self.declared
            found = self.value(right, place, owner or (self.fresh() if is_export else ""))
        if slot:
            self.assign(*slot, found)
            self.keep_text(*slot, right)
            self.mark(node, "default" if slot[1] == ir.VALUE else slot[1][1:], *slot)
        if place[0] == "member" and (entry := self.entries.get(right.id)):
            is_global = place[1] in (("global", "window"), ("global", "globalThis"))
            if entry.kind == "function":
                self.names.append((place[2] if is_global else f".{place[2]}", entry.key))
        if slot and slot[0] == ir.MODULE:
            self.is_module = True
        elif not slot or "::" in self.frame.source:
            self.passed(right, found)
        return found

    def _slot_of(self, place: Expression) -> Slot | None:
        """The slot of this file that an assignment to the place fills."""
        if place == _EXPORTS:
            return ir.MODULE, ir.VALUE
        base, name = place[1], place[2] if place[0] == "member" else ir.ANY_NAME
        if base[0] == "this" and self.frame.home:
            return self.frame.home[0], self.frame.home[1] + name
        if base[0] == "ref" or base == _EXPORTS:
            return base[1], ir.STATIC + name
        if base[0] == "member" and base[2] == "prototype" and base[1][0] == "ref":
            return base[1][1], ir.INSTANCE + name
        return None

    def _reassign(self, name: str, value: Expression) -> None:
        if (owner := self.owner_of(name)) is not None:
            self.assign(owner, ir.VALUE, value)

    def bind(
        self, pattern: Node | None, value: Expression, put: Callable[[str, Expression], None]
    ) -> None:
        """Gives each name in a pattern its share of the value."""
        if pattern is None or self.depth > MAX_DEPTH:
            return
        self.depth += 1
        kind, field = pattern.type, pattern.child_by_field_name
        if kind in ("identifier", "shorthand_property_identifier_pattern"):
            put(self.text(pattern), value)
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            default = self.given(field("right"), value)
            is_callable = default[0] in ("ref", "member", "function")
            self.bind(
                field("left"), either(value, ("weak", default) if is_callable else default), put
            )
        elif kind == "rest_pattern":
            self.bind(first_part(pattern), value, put)
        elif kind == "array_pattern":
            position = 0
            for child in pattern.children:
                position += child.type == ","
                if child.is_named:
                    is_rest = child.type == "rest_pattern"
                    self.bind(child, value if is_rest else ("item", value, position), put)
        elif kind == "object_pattern":
            for child in parts_of(pattern):
                label = child.child_by_field_name("key") or child.child_by_field_name("left")
                share = value
                if child.type != "rest_pattern":
                    share = ("member", value, property_name(self.source, label or child))
                    self.site("bring" if value[0] == "require" else "read", child, share)
                self.bind(child.child_by_field_name("value") or child, share, put)
        self.depth -= 1

    _HANDLERS: ClassVar[
        dict[str, Callable[[ScriptExpressions, Node, Expression, str], Expression]]
    ] = {
        "parenthesized_expression": _inner,
        "non_null_expression": _inner,
        "instantiation_expression": _inner,
        "jsx_expression": _inner,
        "this": _this,
        "super": _super,
        "await_expression": _await,
        "spread_element": _spread,
        "sequence_expression": _sequence,
        "as_expression": _cast,
        "satisfies_expression": _cast,
        "type_assertion": _cast,
        "ternary_expression": _ternary,
        "binary_expression": _binary,
        "array": _array,
        "member_expression": _member,
        "subscript_expression": _member,
        "call_expression": _call,
        "new_expression": _call,
        "jsx_opening_element": _element,
        "jsx_self_closing_element": _element,
        "decorator": _decorator,
        "update_expression": _update,
        "assignment_expression": _assignment,
        "augmented_assignment_expression": _assignment,
    }


def _argument_nodes(call: Node) -> list[Node]:
    """A tagged template is its tag's one argument."""
    listed = call.child_by_field_name("arguments")
    return [listed] if listed and listed.type == "template_string" else parts_of(listed)
