"""One walk over a Rust file, which gives its slots and sites."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Language, Node, Parser

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.builder import Handlers
from repobrain.analysis.evaluator.ir import OUTSIDE, UNKNOWN, Expression
from repobrain.analysis.languages.rust.evaluation import FIELD
from repobrain.analysis.languages.rust.items import RustItems
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.syntax import parts_of

_MOST_BRANCHES = 3  # all have one type, so a few are enough to find it
_DEEPEST_PATTERN = 30


class RustLowering(RustItems):
    def __init__(
        self, path: str, source: bytes, entries: Sequence[OutlineEntry], grammar: Language
    ) -> None:
        super().__init__(path, source, entries)
        self._parser = Parser(grammar)
        self._callback: Expression = UNKNOWN  # the type that the next closure is expected to have

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "function_item": self._function_item,
            "function_signature_item": self._function_item,
            "closure_expression": self._closure_expression,
            "let_declaration": self._let_declaration,
            "let_condition": self._let_declaration,
            "block": self._block,
            "expression_statement": self._expression_statement,
            "if_expression": self._if_expression,
            "while_expression": self._if_expression,
            "match_expression": self._match_expression,
            "for_expression": self._for_expression,
            "identifier": self._identifier,
            "scoped_identifier": self._identifier,
            "self": self._identifier,
            "parenthesized_expression": self._parenthesized_expression,
            "ERROR": self._parenthesized_expression,
            "async_block": self._parenthesized_expression,
            "await_expression": self._parenthesized_expression,
            "else_clause": self._parenthesized_expression,
            "reference_expression": self._parenthesized_expression,
            "type_cast_expression": self._parenthesized_expression,
            "unary_expression": self._parenthesized_expression,
            "unsafe_block": self._parenthesized_expression,
            "try_expression": self._try_expression,
            "tuple_expression": self._tuple_expression,
            "array_expression": self._array_expression,
            "index_expression": self._index_expression,
            "string_literal": self._string_literal,
            "boolean_literal": self._string_literal,
            "integer_literal": self._string_literal,
            "raw_string_literal": self._string_literal,
            "field_expression": self._field_expression,
            "assignment_expression": self._assignment_expression,
            "compound_assignment_expr": self._assignment_expression,
            "struct_expression": self._struct_expression,
            "call_expression": self._call_expression,
            "macro_invocation": self._macro_invocation,
        }

    def _function_item(self, node: Node) -> None:
        value, entry = self.item(node, "function")
        with self.scope(entry):
            self.generics(node, value[1])
            types = []
            for each in parts_of(node.child_by_field_name("parameters")):
                pattern = each.child_by_field_name("pattern")
                if each.type == "self_parameter" or self.text(pattern) == "self":
                    self.local("self", self.find("Self") or UNKNOWN)
                    self.names += [(f".{entry.name}", entry.key)] if entry else []
                elif each.type == "parameter":
                    types.append(self.field(each, "type"))
                    self.bind(pattern, self.parameter(len(types) - 1, each, types[-1]))
            self.define(value[1], ir.SIGNATURE, (tuple(types), 0, False))
            self.define(value[1], ir.RETURNS, self.field(node, "return_type"))
            self.returns(node, self.field(node, "body"))

    def parameter(self, position: int, node: Node, declared: Expression) -> Expression:
        """Its value, which is its type unless it is a router."""
        return declared

    def returns(self, node: Node, value: Expression) -> None:
        """A function declares its type, so only routes have a use for its value."""

    def _closure_expression(self, node: Node) -> Expression:
        owner, expected, self._callback = self.fresh(), self._callback, UNKNOWN
        with self.scope():
            for position, each in enumerate(parts_of(node.child_by_field_name("parameters"))):
                if each.type == "parameter":
                    self.bind(each.child_by_field_name("pattern"), self.field(each, "type"))
                else:
                    self.bind(each, ("parameter", expected, position))
            declared, body = self.field(node, "return_type"), self.field(node, "body")
        self.define(owner, ir.RETURNS, body if declared == UNKNOWN else declared)
        return "function", owner

    # Patterns.

    def bind(self, node: Node | None, value: Expression, depth: int = 0) -> None:
        if node is None or depth > _DEEPEST_PATTERN:
            return
        kind, name, inner = node.type, node.child_by_field_name("type"), parts_of(node)
        if (
            kind in ("identifier", "shorthand_field_identifier")
            and not self.text(node)[:1].isupper()
        ):
            self.local(self.text(node), value)
        elif kind in ("identifier", "scoped_identifier"):
            self.lower(node)
        elif kind in ("tuple_pattern", "tuple_struct_pattern", "struct_pattern"):
            path = self.use("read", node, self.named(name)) if name else UNKNOWN
            fields = [each for each in node.children if each.is_named or each.type == "_"]
            for position, each in enumerate(f for f in fields if f != name and not f.is_extra):
                field = FIELD + (self.name_of(each) if kind == "struct_pattern" else str(position))
                share: Expression = (
                    ("payload", path, value, field) if name else ("member", value, field)
                )
                if self.text(name) in ("Some", "Ok"):
                    share = "each", value
                elif kind == "struct_pattern":
                    self.use("read", each, ("member", path, field))
                self.bind(each, share, depth + 1)
        elif kind == "field_pattern":
            self.bind(inner[-1], value, depth + 1)
        else:
            condition = node.child_by_field_name("condition")
            for each in inner:
                if each != condition:
                    self.bind(
                        each, ("each", value) if kind == "slice_pattern" else value, depth + 1
                    )
            self.lower(condition)

    def _let_declaration(self, node: Node) -> None:
        value, declared = self.field(node, "value"), self.field(node, "type")
        self.field(node, "alternative")
        if declared != UNKNOWN:
            is_partial = b"_>" in self.source[node.start_byte : node.end_byte].partition(b"=")[0]
            value = ir.either(declared, value) if is_partial else declared
        self.bind(node.child_by_field_name("pattern"), value)

    # Control flow.

    def _block(self, node: Node) -> Expression:
        with self.scope():
            self.enter_block(node)
            return (self.all(node) or [UNKNOWN])[-1]

    def _expression_statement(self, node: Node) -> Expression:
        values = self.all(node)
        return values[-1] if values and node.children[-1].type != ";" else UNKNOWN

    def _if_expression(self, node: Node) -> Expression:
        with self.scope():
            self.field(node, "condition")
            value = ir.either(self.field(node, "consequence"), self.field(node, "body"))
        return ir.either(value, self.field(node, "alternative"))

    def _match_expression(self, node: Node) -> Expression:
        matched, values = self.field(node, "value"), []
        for arm in parts_of(node.child_by_field_name("body")):
            with self.scope():
                self.bind(arm.child_by_field_name("pattern"), matched)
                values.append(self.field(arm, "value"))
        return ir.either(*[each for each in values if each != UNKNOWN][:_MOST_BRANCHES])

    def _for_expression(self, node: Node) -> None:
        with self.scope():
            self.bind(node.child_by_field_name("pattern"), ("each", self.field(node, "value")))
            self.field(node, "body")

    # Expressions.

    def _identifier(self, node: Node) -> Expression:
        return self.use("read", node, self.named(node))

    def _parenthesized_expression(self, node: Node) -> Expression:
        return (self.all(node) or [UNKNOWN])[-1]

    def _try_expression(self, node: Node) -> Expression:
        return "each", self._parenthesized_expression(node)

    def _tuple_expression(self, node: Node) -> Expression:
        return "tuple", *self.all(node)

    def _array_expression(self, node: Node) -> Expression:
        return "array", (self.all(node) or [UNKNOWN])[0]

    def _index_expression(self, node: Node) -> Expression:
        indexed = self.all(node)[0]
        return indexed if node.named_children[-1].type == "range_expression" else ("item", indexed)

    def _string_literal(self, node: Node) -> Expression:
        return OUTSIDE

    def _field_expression(self, node: Node, action: str = "read") -> Expression:
        name = node.named_children[-1]
        return self.use(
            action, name, ("member", self.field(node, "value"), FIELD + self.text(name))
        )

    def _assignment_expression(self, node: Node) -> None:
        left = node.child_by_field_name("left")
        if left and left.type == "field_expression":
            self._field_expression(left, "write")
        elif left and left.type != "identifier":  # which may be a macro's named argument
            self.lower(left)
        self.field(node, "right")

    def _struct_expression(self, node: Node) -> Expression:
        name = node.named_children[0]
        if name.type == "generic_type_with_turbofish":
            name = name.named_children[0]
        named = self.use("read", name, self.named(name))
        for each in parts_of(node.child_by_field_name("body")):
            if each.type in ("field_initializer", "shorthand_field_initializer"):
                field = each.child_by_field_name("field") or each.named_children[-1]
                self.use("write", each, ("member", named, FIELD + self.text(field)))
            self.search(each)
        return "call", named, (), ()

    def _call_expression(self, node: Node) -> Expression:
        function, types = node.named_children[0], list[Expression]()
        if function.type == "generic_function":
            types = self.all(function.child_by_field_name("type_arguments"))
            function = function.named_children[0]
        name = (function.named_children or [function])[-1]
        if function.type == "field_expression":
            callee: Expression = "member", self.field(function, "value"), self.text(name)
        else:
            callee = self.named(function)
        if callee[0] in ("member", "first") and function.type != "parenthesized_expression":
            self.use("call", name, callee)
        arguments: list[Expression] = []
        for each in parts_of(node.child_by_field_name("arguments")):
            if each.type == "closure_expression":
                self._callback = "expected", callee, len(arguments), tuple(arguments)
            arguments.append(self.lower(each))
        return "call", callee, tuple(arguments), tuple(types)

    # Macros.

    def _macro_invocation(self, node: Node) -> Expression:
        crate, _, name = self.text(node.child_by_field_name("macro")).rpartition("::")
        if crate.lstrip(":") not in ("std", "core"):
            self.use("call", node, ("macro", name))
        value = self.tokens(node.named_children[-1])
        return value if name in ("vec", "dbg") else OUTSIDE if name == "format" else UNKNOWN

    def tokens(self, node: Node | None) -> Expression:
        """Most macros take what also reads as a tuple, an array or a block."""
        if node is None or node.type != "token_tree":
            return UNKNOWN
        if all(each.type.endswith("literal") for each in node.named_children):
            return UNKNOWN
        self._parser.included_ranges = [node.range]
        return (self.all(self._parser.parse(self.source).root_node) or [UNKNOWN])[0]
