"""C#'s statements and expressions, in the terms of the lowering that it shares with Java."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from repobrain.analysis.evaluator.builder import Handlers
from repobrain.analysis.evaluator.ir import RETURNS, UNKNOWN, Expression
from repobrain.analysis.languages.csharp.declarations import CSharpDeclarations, value_of
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.definitions import child, children, last
from repobrain.analysis.syntax import parts_of

_STRINGS = ("string_literal", "verbatim_string_literal", "raw_string_literal")
_SUBJECT = "<is>"  # in `scopes`: what a pattern is matched with
_RECEIVER = "?."  # likewise: what stands before `?.`, or what an initializer fills


class CSharpLowering(CSharpDeclarations):
    boolean = "bool"
    literals = {  # noqa: RUF012
        **dict.fromkeys((*_STRINGS, "interpolated_string_expression"), "string"),
        "integer_literal": "int",
        "real_literal": "double",
        "character_literal": "char",
        "boolean_literal": "bool",
        "null_literal": "null",
    }

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "binary_expression": self.binary,
            "catch_clause": self.block,
            "for_statement": self.block,
            "query_expression": self.block,
            "using_statement": self.block,
            "cast_expression": self.cast,
            "default_expression": self.cast,
            "conditional_expression": self.conditional,
            "goto_statement": self.ignored,
            "preproc_define": self.ignored,
            "preproc_if": self.ignored,
            "preproc_pragma": self.ignored,
            "argument": self.inner,
            "checked_expression": self.inner,
            "collection_element": self.inner,
            "expression_element": self.inner,
            "parenthesized_expression": self.inner,
            "ref_expression": self.inner,
            "base": self.keyword,
            "this": self.keyword,
            "boolean_literal": self.literal,
            "character_literal": self.literal,
            "integer_literal": self.literal,
            "interpolated_string_expression": self.literal,
            "null_literal": self.literal,
            "raw_string_literal": self.literal,
            "real_literal": self.literal,
            "string_literal": self.literal,
            "verbatim_string_literal": self.literal,
            "generic_name": self.read,
            "identifier": self.read,
            "member_access_expression": self.read,
            "member_binding_expression": self.read,
            "arrow_expression_clause": self.result,
            "return_statement": self.result,
            "typeof_expression": self.type_literal,
            "catch_declaration": self.typed_name,
            "postfix_unary_expression": self.unary,
            "prefix_unary_expression": self.unary,
            "block": self._block,
            "variable_declaration": self._variable_declaration,
            "foreach_statement": self._foreach_statement,
            "from_clause": self._from_clause,
            "let_clause": self._let_clause,
            "assignment_expression": self._assignment_expression,
            "is_pattern_expression": self._is_pattern_expression,
            "declaration_pattern": self._declaration_pattern,
            "recursive_pattern": self._declaration_pattern,
            "constant_pattern": self._constant_pattern,
            "switch_expression": self._switch_expression,
            "as_expression": self._as_expression,
            "is_expression": self._as_expression,
            "invocation_expression": self._invocation_expression,
            "declaration_expression": self._declaration_expression,
            "conditional_access_expression": self._conditional_access_expression,
            "element_access_expression": self._element_access_expression,
            "element_binding_expression": self._element_binding_expression,
            "await_expression": self._await_expression,
            "lambda_expression": self._lambda_expression,
            "anonymous_method_expression": self._lambda_expression,
            "object_creation_expression": self._object_creation_expression,
            "implicit_object_creation_expression": self._object_creation_expression,
            "initializer_expression": self._initializer_expression,
            "with_expression": self._with_expression,
            "array_creation_expression": self._array_creation_expression,
            "implicit_array_creation_expression": self._implicit_array_creation_expression,
            "collection_expression": self._collection_expression,
            "tuple_expression": self._tuple_expression,
            "anonymous_object_creation_expression": self._anonymous_object_creation_expression,
        }

    def _block(self, node: Node) -> None:
        with self.scope():
            self.hoist(node)
            self.search(node)

    def _variable_declaration(self, node: Node) -> None:
        declared = self.type(node.child_by_field_name("type"))
        for each in children(node, "variable_declarator"):
            self.variable(self.name_of(each), declared, value_of(each))

    def _foreach_statement(self, node: Node) -> None:
        element = self.element_of(node.child_by_field_name("right"))
        with self.scope():
            declared = self.type(node.child_by_field_name("type"))
            self.unpack(
                node.child_by_field_name("left"), element if declared == UNKNOWN else declared
            )
            self.field(node, "body")

    def _from_clause(self, node: Node) -> None:
        declared, element = self.type(node.child_by_field_name("type")), self.element_of(last(node))
        self.local(self.name_of(node), element if declared == UNKNOWN else declared)

    def _let_clause(self, node: Node) -> None:
        self.local(self.text(child(node, "identifier")), self.lower(last(node)))

    def unpack(self, node: Node | None, value: Expression) -> None:
        """Declares the names of `var (a, b)` and the like."""
        if node is None or node.type == "identifier":
            self.local(self.text(node), value)
        elif node.type in ("parenthesized_variable_designation", "tuple_expression"):
            for number, each in enumerate(parts_of(node), 1):
                if (part := last(each) if each.type == "argument" else each) and (
                    each.type == "argument" and part.type != "declaration_expression"
                ):
                    self.written(part)
                else:
                    self.unpack(part, ("dot", value, (f"Item{number}",)))
        else:
            declared = self.type(node.child_by_field_name("type"))
            self.unpack(last(node), value if declared == UNKNOWN else declared)

    def _assignment_expression(self, node: Node) -> Expression | None:
        left = node.child_by_field_name("left")
        if left and left.type in ("declaration_expression", "tuple_expression"):
            self.unpack(left, self.field(node, "right"))
            return None
        return self.assignment(node)

    # Patterns.

    def _is_pattern_expression(self, node: Node) -> Expression:
        self.scopes[-1][_SUBJECT] = self.field(node, "expression")
        self.field(node, "pattern")
        return self.library("bool")

    def _declaration_pattern(self, node: Node) -> None:
        declared = self.type(node.child_by_field_name("type"))
        subject = self.find(_SUBJECT) or UNKNOWN if declared == UNKNOWN else declared
        for each in parts_of(child(node, "property_pattern_clause")):
            first, holder = each.children[0], subject
            for name in self.text(first).split("."):
                holder = self.use("read", first, ("dot", holder, (name,)))
            self.scopes[-1][_SUBJECT] = holder
            self.lower(last(each))
        self.lower(child(node, "positional_pattern_clause"))
        self.local(self.name_of(node), subject)

    def _constant_pattern(self, node: Node) -> None:
        if (value := self.lower(last(node)))[0] in ("name", "dot"):
            self.site("type", node, value)  # the grammar cannot tell a type from a constant

    def _switch_expression(self, node: Node) -> Expression:
        wanted, subject, results = self.wanted(node), self.lower(node.children[0]), []
        for arm in children(node, "switch_expression_arm"):
            with self.scope():
                self.scopes[-1][_SUBJECT] = subject
                for each in parts_of(arm)[:-1]:
                    self.lower(each)
                results.append(self.against(last(arm), wanted))
        return self.kept("common", *results)

    def _as_expression(self, node: Node) -> Expression:
        self.field(node, "left")
        named = self.type(node.child_by_field_name("right"))
        return named if node.type == "as_expression" else self.library("bool")

    # Names and calls.

    def reference(self, node: Node, is_called: bool = False) -> Expression | None:
        holder = None
        if node.type == "member_binding_expression":
            holder = self.find(_RECEIVER) or UNKNOWN
        elif node.type == "member_access_expression":
            written = node.child_by_field_name("expression")
            # In `Color Color => Color.Red`, the last is the type.
            is_type = self.around and self.around.name == self.text(written)
            holder = self.type(written) if is_type else self.lower(written)
            holder = self.kept(*holder) if holder[0] == "dot" and holder[1][0] == "dot" else holder
        elif node.type not in ("identifier", "generic_name"):
            return None
        name, types = self.simple_name(node.child_by_field_name("name") or node)
        spellings: tuple[str, ...] = (f"{name}()", name)
        if not is_called:
            spellings = (self.spelled(name, len(types)), f"{name}()")
            spellings = spellings if types else (name, *spellings)
        named = ("dot", holder, spellings) if holder else self.lookup(*spellings)
        if types and not is_called:
            return "instance", self.use("read", node, named), tuple(map(self.type, types))
        return named

    def arguments(self, node: Node | None) -> Sequence[tuple[str, Node | None]]:
        return [(self.name_of(each), each) for each in children(node, "argument")]

    def _invocation_expression(self, node: Node) -> Expression:
        function, listed = node.children[0], node.child_by_field_name("arguments")
        if self.text(function) == "nameof":
            if (named := last(last(listed))) and (e := self.reference(named)):
                self.site("type", named, e)
            return self.library("string")
        name = function.child_by_field_name("name") or function
        callee = self.reference(function, is_called=True) or self.lower(function)
        return self.call(name, callee, listed, self.simple_name(name)[1])

    def _declaration_expression(self, node: Node) -> Expression:
        """As in `out var found`, whose type is the parameter's."""
        declared = self.type(node.child_by_field_name("type"))
        self.local(self.name_of(node), self.wanted(node) if declared == UNKNOWN else declared)
        return declared

    def _conditional_access_expression(self, node: Node) -> Expression:
        receiver = self.field(node, "condition")
        outer, self.scopes[-1][_RECEIVER] = self.find(_RECEIVER), receiver
        result = self.lower(last(node))
        self.scopes[-1][_RECEIVER] = outer or UNKNOWN
        return result

    def _element_access_expression(self, node: Node) -> Expression:
        callee = "dot", self.field(node, "expression"), (nominal.INDEXER,)
        return self.call(node, callee, node.child_by_field_name("subscript"))

    def _element_binding_expression(self, node: Node) -> Expression:
        return self.call(node, ("dot", self.find(_RECEIVER) or UNKNOWN, (nominal.INDEXER,)), node)

    def _await_expression(self, node: Node) -> Expression:
        return "dot", self.lower(last(node)), ("Result",)

    def _lambda_expression(self, node: Node) -> Expression:
        parameters = self.parameters(node.child_by_field_name("parameters"))
        made = self.anonymous_function(node, parameters, last(node))
        if "async" in self.modifiers(node):
            returns = self.slots.pop((made[1], RETURNS), [UNKNOWN])[0]
            is_void = returns == self.library("void")
            self.define(made[1], RETURNS, UNKNOWN if is_void else self.library("Task", returns))
        return made

    # What makes objects.

    def _object_creation_expression(self, node: Node) -> Expression:
        written = node.child_by_field_name("type")
        cls = self.type(written) if written else self.wanted(node)
        self.construct(node, cls, child(node, "argument_list"))
        self.against(child(node, "initializer_expression"), cls)
        return cls if written else UNKNOWN

    def _initializer_expression(self, node: Node) -> None:
        filled = self.wanted(node)
        for each in parts_of(node):
            left = (
                each.child_by_field_name("left") if each.type == "assignment_expression" else None
            )
            if left and left.type == "identifier":
                self.fill(filled, left, last(each))
            elif left:
                self.scopes[-1][_RECEIVER] = filled
                self.lower(each)
            else:
                self.added(filled, each)

    def fill(self, filled: Expression, name: Node, value: Node | None) -> None:
        self.against(value, self.use("write", name, ("dot", filled, (self.text(name),))))

    def added(self, collection: Expression, node: Node) -> None:
        """A collection's initializer calls `Add` with each element."""
        written = parts_of(node) if node.type == "initializer_expression" else [node]
        callee = "dot", collection, ("Add()",)
        self.call_with(node, callee, [("", each) for each in written])

    def _with_expression(self, node: Node) -> Expression:
        original = self.lower(node.children[0])
        for each in children(node, "with_initializer"):
            self.fill(original, each.children[0], last(each))
        return original

    def _array_creation_expression(self, node: Node) -> Expression:
        declared = self.type(node.child_by_field_name("type"))
        self.lower(child(node.child_by_field_name("type"), "array_rank_specifier"))
        self.against(child(node, "initializer_expression"), declared)
        return declared

    def _implicit_array_creation_expression(self, node: Node) -> Expression:
        elements = [self.lower(each) for each in parts_of(child(node, "initializer_expression"))]
        return self.array(self.kept("common", *elements[:8]))

    def _collection_expression(self, node: Node) -> None:
        element = "dot", self.wanted(node), (nominal.ELEMENT,)
        for each in parts_of(node):
            self.against(each, element)

    def _tuple_expression(self, node: Node) -> Expression:
        names = tuple(self.name_of(each) or self.text(each)[:40] for each in parts_of(node))
        return "record", names, *map(self.lower, parts_of(node))

    def _anonymous_object_creation_expression(self, node: Node) -> Expression:
        names, values, label = [], [], ""
        for each in parts_of(node):
            if each.next_sibling and each.next_sibling.type == "=":
                label = self.text(each)
            else:
                names.append(label or self.name_of(each) or self.text(each)[:40])
                values.append(self.lower(each))
                label = ""
        return "record", tuple(names), *values
