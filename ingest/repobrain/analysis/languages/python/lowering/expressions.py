"""Expressions and assignment targets."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from tree_sitter import Node

from repobrain.analysis.languages.python import ir, values
from repobrain.analysis.languages.python.ir import PLAIN, Expression
from repobrain.analysis.languages.python.lowering.annotations import annotation, either, wrapped
from repobrain.analysis.languages.python.lowering.draft import ScopeDraft
from repobrain.analysis.languages.python.lowering.syntax import name_pattern, text_of
from repobrain.analysis.syntax import line_of, parts_of

MAX_DEPTH: Final = 60
MAX_ELEMENTS: Final = 2000  # of one literal
ARITHMETIC: Final = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
_OPERATORS: Final = {sign: (f"__{name}__", f"__r{name}__") for sign, name in ARITHMETIC.items()} | {
    "==": ("__eq__", "__eq__"),
    "!=": ("__ne__", "__ne__"),
    "<": ("__lt__", "__gt__"),
    ">": ("__gt__", "__lt__"),
    "<=": ("__le__", "__ge__"),
    ">=": ("__ge__", "__le__"),
}
_UNARY: Final = {"-": ("__neg__",), "+": ("__pos__",), "~": ("__invert__",)}
_TRUTH: Final = ("__bool__", "__len__")
_FORMAT: Final = ("__format__", "__str__", "__repr__")
_MEMBERSHIP: Final = ("__contains__", "__iter__", "__getitem__")
_LITERALS: Final = frozenset({"integer", "float", "true", "false"})
_SILENT: Final = frozenset({"none", "comment", "ellipsis", "line_continuation"})
_NAMES: Final = re.compile(r"(?<![\w.])[^\W\d]\w*(?:\.\w+)*(?![\w.]|=)")
_LITERAL: Final = re.compile(r"""Literal\[[^\]]*\]|= *("[^"]*"|'[^']*')""")
_SPELLED_NAME: Final = re.compile(rb"[A-Za-z_]\w{0,60}(?:[.:][A-Za-z_]\w{0,80}){1,12}")
_GROUPS: Final = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"}
)


def sequence(steps: list[Expression], result: Expression) -> Expression:
    kept = [step for step in steps if type(step) is tuple and step != PLAIN]
    return (ir.SEQUENCE, [*kept, result]) if kept else result


def special(methods: tuple[str, ...], operand: Expression) -> Expression:
    return PLAIN if operand is None or operand == PLAIN else (ir.SPECIAL, methods, operand)


class PythonExpressions:
    def __init__(self, scope: ScopeDraft) -> None:
        self.scope = scope
        self.user = ""  # of the names that are being read; see `ir.Mention`
        self.depth = 0
        self.postponed: list[Node] = []  # too deep for the stack, such as the end of a long chain

    def expression(self, node: Node | None) -> Expression:
        if node is None:
            return None
        kind = node.type
        if kind == "identifier":
            name = text_of(node)
            self.scope.read.add(name)
            if self.scope.kind != ir.FUNCTION or name not in self.scope.bindings:
                self.mention((name,), node, "read")
            return name
        if kind in _LITERALS:
            return PLAIN
        if kind in _SILENT:
            return None
        if self.depth > MAX_DEPTH:
            self.postponed.append(node)
            return None
        self.depth += 1
        lowered = _HANDLERS.get(kind, PythonExpressions._effects)(self, node)
        self.depth -= 1
        return lowered

    def mention(self, names: ir.Dotted, node: Node, how: str) -> None:
        if (self.user, names) not in self.scope.mentions:
            self.scope.mentions[self.user, names] = line_of(node), how

    def mention_types(self, annotation: Node | None) -> None:
        """Every name in it, also those that say nothing of the values."""
        if annotation is not None:
            for names in _NAMES.findall(_LITERAL.sub("", text_of(annotation)))[:MAX_DEPTH]:
                self.mention(tuple(names.split(".")), annotation, "type")

    def condition(self, node: Node | None) -> Expression:
        if node is not None and node.type in ("comparison_operator", "not_operator"):
            return self.expression(node)
        return special(_TRUTH, self.expression(node))

    def target(self, node: Node | None, value: Node | None = None) -> Expression:
        """Records the names that an assignment to `node` binds."""
        if node is None or self.depth > MAX_DEPTH:
            return None
        kind, scope = node.type, self.scope
        if kind == "identifier":
            name = text_of(node)
            scope.assigned[name] = value
            scope.carried |= scope.in_loop and name in scope.read
            if name not in scope.shared:
                scope.bind(name, (ir.VARIABLE,))
            return name
        if kind in ("attribute", "subscript"):
            lowered = self.expression(node)
            if kind == "attribute" and lowered and lowered[1] == scope.receiver and scope.parent:
                scope.parent.bind(lowered[2], (ir.FIELD,))
            return lowered if lowered and lowered[0] in (ir.ATTRIBUTE, ir.INDEX) else None
        self.depth += 1
        inner = [self.target(part) for part in parts_of(node)]
        self.depth -= 1
        if kind in _GROUPS:
            return (ir.UNPACK, inner)
        if kind in ("list_splat_pattern", "list_splat") and inner:
            return (ir.SPREAD, inner[0])
        return inner[0] if inner else None

    def _effects(self, node: Node) -> Expression:
        return sequence([self.expression(part) for part in node.named_children], None)

    def _inner(self, node: Node) -> Expression:
        parts = parts_of(node)
        return self.expression(parts[0]) if parts else None

    def _attribute(self, node: Node) -> Expression:
        owner = self.expression(node.child(0))
        if owner is None or owner == PLAIN:
            return owner
        return (ir.ATTRIBUTE, owner, text_of(node.child_by_field_name("attribute")))

    def _call(self, node: Node) -> Expression:
        callee = self.expression(node.child(0))
        listed = node.child_by_field_name("arguments")
        if listed is None:
            return None
        nodes = parts_of(listed) if listed.type == "argument_list" else [listed]
        name = callee[2] if type(callee) is tuple and callee[0] == ir.ATTRIBUTE else callee
        if name == "cast" and len(nodes) == 2:
            self.mention_types(nodes[0])
            return either([annotation(nodes[0], self.scope.read), self.expression(nodes[1])])
        if name == "namedtuple" and len(nodes) >= 2:
            return (ir.NAMED_TUPLE, tuple(re.findall(r"\w+", text_of(nodes[1]))))
        if callee in ("getattr", "hasattr") and len(nodes) >= 2:
            return self._getattr(nodes, callee == "getattr")
        positional: list[Expression] = []
        named: list[tuple[str, Expression]] = []
        spreads = False
        for argument in nodes:
            kind = argument.type
            if kind == "keyword_argument":
                value = self.expression(argument.child_by_field_name("value"))
                if value is not None and value != PLAIN:
                    named.append((text_of(argument.child(0)), value))
            elif kind in ("list_splat", "dictionary_splat"):
                positional.append((ir.SPREAD, self._inner(argument)))
                spreads = True
            else:
                value = self.expression(argument)
                positional.append(None if value == PLAIN else value)
        # In a chain over several lines, a call belongs to the line of its name.
        call = (ir.CALL, callee, positional, named, listed.start_point[0] + 1)
        scope = self.scope
        if name == scope.name and name is not callee and _is_super(callee[1]):
            scope.flags |= ir.CALLS_SUPER
        if name in ("setattr", "__setattr__"):
            scope.flags |= ir.SETS_ATTRIBUTES
        if spreads and type(callee) is str and self._is_wrapped_function(callee):
            return (ir.FORWARD, call)
        return call

    def _is_wrapped_function(self, name: str) -> bool:
        scope, outer = self.scope, self.scope.parent
        if not (scope.star or scope.double_star) or name in scope.bindings:
            return False
        return outer is not None and outer.kind == ir.FUNCTION and outer.is_parameter(name)

    def _getattr(self, nodes: list[Node], gives_value: bool) -> Expression:
        owner, name, *default = (self.expression(node) for node in nodes)
        prefix, suffix = name_pattern(nodes[1], self.scope.assigned)
        if not gives_value:
            found = (ir.GETATTR, owner, prefix, None) if suffix is None else owner
            return sequence([name, found], PLAIN)
        if self.scope.name == "__getattr__" and name in self.scope.positional[1:]:
            return either([wrapped(values.DELEGATE, owner), *default])
        return sequence([name], either([(ir.GETATTR, owner, prefix, suffix), *default]))

    def _subscript(self, node: Node) -> Expression:
        owner, index = self.expression(node.child(0)), node.child_by_field_name("subscript")
        if index is not None and type(owner) is tuple and owner[:2] == (ir.CALL, "globals"):
            return (ir.GETATTR, ir.GLOBALS, *name_pattern(index, self.scope.assigned))
        if index is not None and index.type == "string" and _is_namespace(owner):
            return (ir.ATTRIBUTE, owner[1], name_pattern(index, {})[0])
        position: int | str | None = None
        if index is not None and index.type == "slice":
            position = ir.SLICE
        elif index is not None and index.type == "integer" and len(digit := text_of(index)) == 1:
            position = int(digit)
        return (ir.INDEX, owner, self.expression(index), position)

    def _string(self, node: Node) -> Expression:
        if node.child_count == 3 and (middle := node.child(1)) and middle.type != "interpolation":
            if spelled := _SPELLED_NAME.fullmatch(middle.text or b""):
                self.mention(tuple(re.split("[.:]", spelled[0].decode())), node, "string")
            return PLAIN
        fields = [part for part in node.named_children if part.type == "interpolation"]
        steps = [
            special(("__repr__",) if "!r" in text_of(field) else _FORMAT, self._inner(field))
            for field in fields
        ]
        return sequence(steps, PLAIN)

    def _strings(self, node: Node) -> Expression:
        return sequence([self.expression(part) for part in node.named_children], PLAIN)

    def _binary(self, node: Node) -> Expression:
        left = self.expression(node.child_by_field_name("left"))
        right = self.expression(node.child_by_field_name("right"))
        sign = text_of(node.child_by_field_name("operator"))
        if sign == "%" and left == PLAIN:
            shown = "__repr__" if "%r" in text_of(node.child(0)) else "__str__"
            is_tuple = type(right) is tuple and right[0] in (ir.EITHER, ir.WRAP)
            each = (ir.INDEX, right, None, None) if is_tuple else right
            return sequence([special((shown, "__repr__"), each)], PLAIN)
        return _operator(sign, left, right)

    def _comparison(self, node: Node) -> Expression:
        operands = [self.expression(part) for part in parts_of(node)]
        signs = node.children_by_field_name("operators")
        steps = []
        for sign, left, right in zip(signs, operands, operands[1:], strict=False):
            if sign.type in ("in", "not in"):
                steps += [left, special(_MEMBERSHIP, right)]
            else:
                steps.append(_operator(sign.type, left, right))
        return steps[0] if len(steps) == 1 else sequence(steps, PLAIN)

    def _unary(self, node: Node) -> Expression:
        methods = _UNARY.get(text_of(node.child(0)), ())
        return special(methods, self.expression(node.child_by_field_name("argument")))

    def _not(self, node: Node) -> Expression:
        return sequence([self.condition(node.child_by_field_name("argument"))], PLAIN)

    def _boolean(self, node: Node) -> Expression:
        return either([self.expression(part) for part in node.named_children])

    def _conditional(self, node: Node) -> Expression:
        parts = parts_of(node)
        if len(parts) != 3:
            return self._effects(node)
        test = self.condition(parts[1])
        return sequence([test], either([self.expression(parts[0]), self.expression(parts[2])]))

    def _element(self, node: Node) -> Expression:
        if node.type == "list_splat":
            return (ir.ITERATE, self._inner(node), False)
        return self.expression(node)

    def _list(self, node: Node) -> Expression:
        elements = [self._element(part) for part in node.named_children[:MAX_ELEMENTS]]
        return wrapped(values.ITEM, either(elements))

    def _tuple(self, node: Node) -> Expression:
        parts = parts_of(node)
        if len(parts) > values.MAX_POSITIONS or any(part.type == "list_splat" for part in parts):
            return self._list(node)
        placed = [wrapped(values.POSITION + n, self.expression(p)) for n, p in enumerate(parts)]
        return either(placed) or PLAIN

    def _dictionary(self, node: Node) -> Expression:
        return either([self.expression(p) for p in node.named_children[:MAX_ELEMENTS]]) or PLAIN

    def _pair(self, node: Node) -> Expression:
        key = wrapped(values.KEY, self.expression(node.child(0)))
        entry = wrapped(values.ENTRY, self.expression(node.child_by_field_name("value")))
        return entry if key == PLAIN else either([key, entry])

    def _comprehension(self, node: Node) -> Expression:
        body, *clauses = parts_of(node)
        scope = self.scope
        steps: list[tuple[list[str], Expression]] = []
        for clause in clauses:
            if clause.type == "for_in_clause":
                is_async = text_of(clause.child(0)) == "async"
                source = (
                    ir.ITERATE,
                    self.expression(clause.child_by_field_name("right")),
                    is_async,
                )
                # Its variables belong to no scope that other code can see.
                self.scope = ScopeDraft(ir.FUNCTION, "", "", None, 0)
                target = self.target(clause.child_by_field_name("left"))
                names, self.scope = list(self.scope.bindings), scope
                steps.append((names, (ir.ASSIGN, target, source, True)))
            else:
                steps.append(([], self.condition(clause.named_child(0))))
        element = self.expression(body)
        result = element if body.type == "pair" else wrapped(values.ITEM, element)
        local = [name for names, _ in steps for name in names]
        return (ir.LAMBDA, local, sequence([step for _, step in steps], result))

    def _lambda(self, node: Node) -> Expression:
        parameters = parts_of(node.child_by_field_name("parameters"))
        names = [text_of(p.named_child(0) if p.named_child_count else p) for p in parameters]
        body = self.expression(node.child_by_field_name("body"))
        return (ir.WRAP, values.RESULT, (ir.LAMBDA, names, body))

    def _walrus(self, node: Node) -> Expression:
        value = node.child_by_field_name("value")
        lowered = self.expression(value)
        return (ir.ASSIGN, self.target(node.child(0), value), lowered, False)

    def _yield(self, node: Node) -> Expression:
        self.scope.flags |= ir.GENERATOR
        value = self._inner(node)
        if node.child_count > 2 and text_of(node.child(1)) == "from":
            value = (ir.ITERATE, value, False)
        return (ir.RETURN, wrapped(values.ITEM, value))


def _operator(sign: str, left: Expression, right: Expression) -> Expression:
    if sign not in _OPERATORS or (left in (None, PLAIN) and right in (None, PLAIN)):
        return sequence([left, right], PLAIN)
    return (ir.OPERATOR, *_OPERATORS[sign], left, right)


def _is_namespace(owner: Expression) -> bool:
    return type(owner) is tuple and owner[0] == ir.ATTRIBUTE and owner[2] == "__dict__"


def _is_super(owner: Expression) -> bool:
    return type(owner) is tuple and owner[0] == ir.CALL and owner[1] == "super"


_HANDLERS: Final[dict[str, Callable[[PythonExpressions, Node], Expression]]] = {
    "attribute": PythonExpressions._attribute,
    "call": PythonExpressions._call,
    "subscript": PythonExpressions._subscript,
    "string": PythonExpressions._string,
    "concatenated_string": PythonExpressions._strings,
    "binary_operator": PythonExpressions._binary,
    "comparison_operator": PythonExpressions._comparison,
    "unary_operator": PythonExpressions._unary,
    "not_operator": PythonExpressions._not,
    "boolean_operator": PythonExpressions._boolean,
    "conditional_expression": PythonExpressions._conditional,
    "list": PythonExpressions._list,
    "set": PythonExpressions._list,
    "tuple": PythonExpressions._tuple,
    "expression_list": PythonExpressions._tuple,
    "dictionary": PythonExpressions._dictionary,
    "pair": PythonExpressions._pair,
    "list_comprehension": PythonExpressions._comprehension,
    "set_comprehension": PythonExpressions._comprehension,
    "dictionary_comprehension": PythonExpressions._comprehension,
    "generator_expression": PythonExpressions._comprehension,
    "lambda": PythonExpressions._lambda,
    "named_expression": PythonExpressions._walrus,
    "yield": PythonExpressions._yield,
    "await": PythonExpressions._inner,
    "parenthesized_expression": PythonExpressions._inner,
    "dictionary_splat": PythonExpressions._inner,
}
