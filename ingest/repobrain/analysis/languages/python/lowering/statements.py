"""Statements, as one flat list for each scope.

Branches are not kept. An assignment inside one adds to what the name may hold; an assignment
outside any replaces it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from tree_sitter import Node

from repobrain.analysis.languages.python import ir, values
from repobrain.analysis.languages.python.ir import PLAIN, Expression
from repobrain.analysis.languages.python.lowering.annotations import (
    aliased_type,
    annotation,
    either,
)
from repobrain.analysis.languages.python.lowering.draft import ScopeDraft
from repobrain.analysis.languages.python.lowering.expressions import ARITHMETIC, PythonExpressions
from repobrain.analysis.languages.python.lowering.syntax import dotted, quoted_words, text_of
from repobrain.analysis.syntax import line_of, parts_of

MAX_NESTING: Final = 150  # of blocks; Python allows 100 levels of indentation
_MOST_TARGETS: Final = 40
_IGNORED: Final = frozenset(
    {"comment", "pass_statement", "break_statement", "continue_statement", "case_pattern"}
    | {"future_import_statement"}
)
_BLOCKS: Final = frozenset(
    {"module", "block", "ERROR", "else_clause", "finally_clause", "with_clause"}
)


class Statements(PythonExpressions):
    def __init__(self, module: ScopeDraft) -> None:
        super().__init__(module)
        self.module = module
        self.imports: list[tuple[int, ir.Binding]] = []
        self.nesting = 0

    def definition(self, node: Node) -> None:
        raise NotImplementedError

    def statement(self, node: Node | None) -> None:
        if node is None or (kind := node.type) in _IGNORED or self.nesting > MAX_NESTING:
            return
        if kind in _BLOCKS:
            self.nesting += 1
            for child in node.named_children:
                self.statement(child)
            self.nesting -= 1
        elif kind in _HANDLERS:
            _HANDLERS[kind](self, node)
        elif kind.endswith("_definition"):
            self.definition(node)
        else:
            self.emit(node, self.expression(node))
        while self.postponed:
            deep = self.postponed.pop()
            self.emit(deep, self.expression(deep))

    def emit(self, node: Node, lowered: Expression) -> None:
        if type(lowered) is tuple and lowered != PLAIN:
            self.scope.statements.append((line_of(node), lowered))

    def _store(self, node: Node, target: Expression, value: Expression) -> None:
        self.emit(node, (ir.ASSIGN, target, value, not self.scope.branches))

    def _expression_statement(self, node: Node) -> None:
        for child in node.named_children:
            self.statement(child)

    def _defining(self, node: Node) -> None:
        """An assignment. What a variable's value names is used by that variable."""
        scope, outer = self.scope, self.user
        if scope.variables:
            left = node.child_by_field_name("left")
            if variable := scope.variables.get(text_of(left).partition("[")[0].partition(",")[0]):
                self.user = scope.defines[line_of(node)] = variable
        self.mention_types(node.child_by_field_name("type"))
        _ASSIGNMENTS[node.type](self, node)
        self.user = outer

    def _assignment(self, node: Node) -> None:
        scope = self.scope
        declared = annotation(node.child_by_field_name("type"), scope.read)
        lefts, right = [node.child(0)], node.child_by_field_name("right")
        while right is not None and right.type == "assignment":
            lefts.append(right.child(0))
            right = right.child_by_field_name("right")
        if scope.kind == ir.MODULE and (meant := aliased_type(node, right)):
            declared = (ir.WRAP, values.DESCRIBED, annotation(meant, scope.read))
        value = either([declared, self.expression(right)])
        for left in lefts[:_MOST_TARGETS]:
            if left is not None and left.type == "identifier":
                name = text_of(left)
                self._note_name(name, node, right)
                if right is None and scope.kind == ir.CLASS:
                    scope.bind(name, (ir.FIELD,))
                    value = (ir.ASSIGN, name, value, True)
                    continue
            value = (ir.ASSIGN, self.target(left, right), value, not scope.branches)
        self.emit(node, value)

    def _note_name(self, name: str, assignment: Node, value: Node | None) -> None:
        scope = self.scope
        if name == "__all__":
            scope.exports = (
                quoted_words(value) if value and value.type != "binary_operator" else None
            )
        elif name == "pytest_plugins":
            scope.plugins = quoted_words(value)
        elif (other := dotted(value)) and name not in scope.shared:
            scope.bind(name, (ir.ALIAS, other))
        if scope.flags & ir.RECORD:
            declared = text_of(assignment.child_by_field_name("type"))
            if declared and "ClassVar" not in declared:
                scope.positional.append(name)
                scope.bind(name, (ir.FIELD,))

    def _type_alias(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        name = text_of(left).partition("[")[0]
        self.scope.bind(name, (ir.VARIABLE,))
        self.mention_types(right)
        self._store(node, name, (ir.WRAP, values.DESCRIBED, annotation(right, self.scope.read)))

    def _augmented(self, node: Node) -> None:
        left = node.child(0)
        name = ARITHMETIC.get(text_of(node.child_by_field_name("operator"))[:-1], "add")
        old, right = self.expression(left), self.expression(node.child_by_field_name("right"))
        if old == "__all__":
            self.scope.exports = None
        value = (ir.OPERATOR, f"__i{name}__", f"__r{name}__", old, right)
        carried = self.scope.carried  # a counter is no reason to read a loop twice
        self.emit(node, (ir.ASSIGN, self.target(left), value, False))
        self.scope.carried = carried

    def _return(self, node: Node) -> None:
        scope, parts = self.scope, parts_of(node)
        value = self.expression(parts[0]) if parts else None
        if type(value) is str and value != scope.receiver and scope.is_parameter(value):
            if value not in scope.returned:
                scope.returned.append(value)
            if value not in scope.assigned:
                return
        if value is not None:
            self.emit(node, (ir.RETURN, value))

    def _raise(self, node: Node) -> None:
        for part in parts_of(node):
            self.emit(node, (ir.RAISE, self.expression(part)))

    def _assert(self, node: Node) -> None:
        for part in node.named_children:
            self.emit(node, self.condition(part))

    def _delete(self, node: Node) -> None:
        for part in parts_of(node):
            for one in parts_of(part) if part.type == "expression_list" else [part]:
                self.emit(node, (ir.DELETE, self.expression(one)))

    def _branch(self, node: Node) -> None:
        """An `if` or a `try`, or a clause of those or of a `match`."""
        scope = self.scope
        test = node.child_by_field_name("condition")
        self.emit(node, self.condition(test))
        scope.branches += 1
        for child in node.named_children:
            if child != test:
                self.statement(child)
        scope.branches -= 1

    def _match(self, node: Node) -> None:
        subject = self.expression(node.child_by_field_name("subject"))
        self.emit(node, subject)
        for clause in parts_of(node.child_by_field_name("body")):
            for pattern in parts_of(clause):
                if pattern.type == "case_pattern":
                    self._pattern(pattern, subject if type(subject) is str else None)
            self.statement(clause)

    def _pattern(self, node: Node, subject: Expression) -> None:
        """Of all patterns, only `Class(...)` says what something is."""
        parts = parts_of(node)
        if node.type == "class_pattern" or len(dotted(node)) > 1:
            self.mention_types(parts[0] if node.type == "class_pattern" else node)
        if node.type == "as_pattern" and len(parts) == 2:
            self._pattern(parts[0], self.target(parts[1]))
        elif node.type == "class_pattern" and subject:
            self.emit(node, (ir.ASSIGN, subject, annotation(parts[0], self.scope.read), False))
        elif node.type in ("case_pattern", "union_pattern"):
            for part in parts:
                self._pattern(part, subject)

    def _except(self, node: Node) -> None:
        for child in parts_of(node):
            if child.type == "as_pattern":
                caught = self.expression(child.child(0))
                classes = either([caught, (ir.ITERATE, caught, False)])
                target = self.target(child.child_by_field_name("alias"))
                self.emit(child, (ir.ASSIGN, target, (ir.INSTANCE_OF, classes), True))
            else:
                self.statement(child)

    def _loop(self, node: Node) -> None:
        scope = self.scope
        outermost, earlier = not scope.in_loop, scope.read
        if node.type == "for_statement":
            is_async = text_of(node.child(0)) == "async"
            source = (ir.ITERATE, self.expression(node.child_by_field_name("right")), is_async)
            self._store(node, self.target(node.child_by_field_name("left")), source)
        if outermost:
            scope.in_loop, scope.carried, scope.read = True, False, set()
        start = len(scope.statements)
        scope.branches += 1
        self.emit(node, self.condition(node.child_by_field_name("condition")))
        self.statement(node.child_by_field_name("body"))
        if outermost:
            if scope.carried:
                scope.statements += scope.statements[start:]
            scope.in_loop = False
            earlier |= scope.read
            scope.read = earlier
        self.statement(node.child_by_field_name("alternative"))
        scope.branches -= 1

    def _with(self, node: Node) -> None:
        is_async = text_of(node.child(0)) == "async"
        for clause in parts_of(node):
            if clause.type != "with_clause":
                self.statement(clause)
                continue
            for item in parts_of(clause):
                value = item.child_by_field_name("value")
                if value is not None and value.type == "parenthesized_expression":
                    value = next(iter(parts_of(value)), None)
                if value is not None and value.type == "as_pattern":
                    entered = (ir.ENTER, self.expression(value.child(0)), is_async)
                    self._store(item, self.target(value.child_by_field_name("alias")), entered)
                else:
                    self.emit(item, (ir.ENTER, self.expression(value), is_async))

    def _share(self, node: Node) -> None:
        for name in map(text_of, parts_of(node)):
            self.scope.shared.add(name)
            self.scope.read.add(name)
            if node.type == "global_statement":
                self.module.bind(name, (ir.VARIABLE,))
            self.emit(node, (ir.IMPORT, name, None, False))

    def _import(self, node: Node) -> None:
        origin = "".join(text_of(node.child_by_field_name("module_name")).split())
        module = origin.lstrip(".")
        level = len(origin) - len(module)
        if any(child.type == "wildcard_import" for child in node.named_children):
            self.module.bind("*", (ir.IMPORTED, level, module, ""))
            self.imports.append((line_of(node), (ir.IMPORTED, level, module, "")))
        for item in node.children_by_field_name("name"):
            alias = text_of(item.child_by_field_name("alias"))
            name = text_of(item.child_by_field_name("name") if alias else item)
            binding: ir.Binding = (
                (ir.IMPORTED, level, module, name) if origin else (ir.IMPORTED, 0, name, "")
            )
            self.imports.append((line_of(node), binding))
            if not origin and not alias:
                name = name.partition(".")[0]
                binding = (ir.IMPORTED, 0, name, "")
            self.scope.bind(alias or name, binding)
            if self.scope.kind == ir.FUNCTION:
                self.emit(node, (ir.IMPORT, alias or name, binding, not self.scope.branches))


_ASSIGNMENTS: Final = {
    "assignment": Statements._assignment,
    "augmented_assignment": Statements._augmented,
    "type_alias_statement": Statements._type_alias,
}
_HANDLERS: Final[dict[str, Callable[[Statements, Node], Any]]] = {
    "expression_statement": Statements._expression_statement,
    **dict.fromkeys(_ASSIGNMENTS, Statements._defining),
    "return_statement": Statements._return,
    "raise_statement": Statements._raise,
    "assert_statement": Statements._assert,
    "delete_statement": Statements._delete,
    "if_statement": Statements._branch,
    "elif_clause": Statements._branch,
    "try_statement": Statements._branch,
    "match_statement": Statements._match,
    "case_clause": Statements._branch,
    "except_clause": Statements._except,
    "for_statement": Statements._loop,
    "while_statement": Statements._loop,
    "with_statement": Statements._with,
    "global_statement": Statements._share,
    "nonlocal_statement": Statements._share,
    "import_statement": Statements._import,
    "import_from_statement": Statements._import,
}
