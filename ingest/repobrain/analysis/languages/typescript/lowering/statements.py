"""Statements: declarations, imports and exports."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression, either
from repobrain.analysis.languages.typescript.lowering.definitions import ScriptDefinitions
from repobrain.analysis.languages.typescript.naming import property_name
from repobrain.analysis.languages.typescript.outline import ScriptEntry
from repobrain.analysis.languages.typescript.syntax import (
    CLASS_DECLARATIONS,
    FUNCTION_DECLARATIONS,
    MAX_DEPTH,
    bound_names,
    first_part,
    has_word,
)
from repobrain.analysis.syntax import parts_of

_VARIABLES = frozenset({"lexical_declaration", "variable_declaration"})
_NAMED = (
    FUNCTION_DECLARATIONS
    | CLASS_DECLARATIONS
    | {"function_signature", "interface_declaration", "type_alias_declaration"}
    | {"enum_declaration", "internal_module", "module"}
)
_AROUND_DECLARATIONS = frozenset(
    {"export_statement", "ambient_declaration", "expression_statement"}
)


def lower(path: str, source: bytes, root: Node, entries: Sequence[ScriptEntry]) -> tuple[Any, ...]:
    """The fields of `ir.Facts`."""
    lowering = _Statements(path, source, entries)
    lowering.statements(root)
    while lowering.postponed:
        node, lowering.frame, lowering.scopes = lowering.postponed.pop()
        lowering.statement(node)
    if not lowering.is_module:  # a script's functions are global
        top = (e for e in entries if e.kind == "function" and e.local in lowering.scopes[0])
        lowering.names += [(entry.local, entry.key) for entry in top]
    lowering.link_fixtures(entries)
    return lowering.facts()


class _Statements(ScriptDefinitions):
    exporter = ir.MODULE  # or the namespace that is being lowered

    def statement(self, node: Node) -> None:
        handler = self._STATEMENTS.get(node.type)
        if handler is None:
            self.value(node)
        elif self.depth > MAX_DEPTH:
            self.postpone(node)
        else:
            self.depth += 1
            handler(self, node)
            self.depth -= 1

    def statements(self, node: Node) -> None:
        children = node.named_children
        for child in children:
            for name in self._declared_by(child):
                self.declare(name, self.frame.variables if _is_var(child) else None)
        # Imports hold from the start of the file.
        for child in sorted(children, key=lambda child: child.type != "import_statement"):
            self.statement(child)

    def _declared_by(self, node: Node) -> Iterator[str]:
        kind = node.type
        if kind in _AROUND_DECLARATIONS:
            for child in node.named_children:
                yield from self._declared_by(child)
        elif kind in _NAMED:
            yield self.text(node.child_by_field_name("name")).partition(".")[0]
        elif kind in _VARIABLES:
            for declarator in node.named_children:
                yield from map(self.text, bound_names(declarator.child_by_field_name("name")))

    def _block(self, node: Node) -> None:
        with self.scope():
            self.statements(node)

    def _variables(self, node: Node) -> None:
        scope = self.frame.variables if _is_var(node) else None

        def put(name: str, value: Expression) -> None:
            self.define(self.declare(name, scope), ir.VALUE, value)

        def put_first(name: str, value: Expression) -> None:
            self.assign(self.declare(name, scope), ir.VALUE, value)

        for declarator in parts_of(node):
            field = declarator.child_by_field_name
            label = field("name")
            is_name = label is not None and label.type == "identifier"
            owner = self.declare(self.text(label), scope) if is_name else ""
            with self.declaring(declarator):
                declared = self.annotation(field("type"))
                value = self.value(field("value"), declared, owner)
                if field("type"):
                    value = either(declared, value if value[0] == "function" else ("weak", value))
                is_open = not field("type") and not has_word(node, "const")
                self.bind(label, value, put_first if is_open else put)
                if is_name:
                    self.keep_text(owner, ir.VALUE, field("value"))
            for entry in self.declared.get(declarator.id, ()):
                name = entry.found.name
                self.mark(declarator, name, self.declare(name, scope), ir.VALUE)

    def _own_name(self, node: Node) -> str:
        return self.declare(self.text(node.child_by_field_name("name")).partition(".")[0])

    def _function(self, node: Node) -> None:
        owner = self._own_name(node)
        self.define(owner, ir.VALUE, self.function(node, UNKNOWN, owner))

    def _overload(self, node: Node) -> None:
        self.define(self._own_name(node), ir.VALUE, self.signature(node))

    def _class(self, node: Node) -> None:
        owner = self._own_name(node)
        self.define(owner, ir.VALUE, self.class_(node, owner))

    def _type(self, node: Node) -> None:
        owner = self._own_name(node)
        self.define(owner, ir.VALUE, ("type", owner))
        self.mark(node, self.text(node.child_by_field_name("name")), owner, ir.VALUE)
        with self.scope(), self.declaring(node):
            self.type_parameters(node, owner)
            if aliased := node.child_by_field_name("value"):
                self.define(owner, ir.ALIAS, self.annotation(aliased))
            for clause in node.named_children:
                for base in parts_of(clause) if clause.type == "extends_type_clause" else ():
                    self.define(owner, ir.BASES + ir.INSTANCE, self.annotation(base))
            self.type_members(node.child_by_field_name("body"), owner)

    def _enum(self, node: Node) -> None:
        owner = self._own_name(node)
        self.define(owner, ir.VALUE, ("object", owner))
        self.mark(node, self.text(node.child_by_field_name("name")), owner, ir.VALUE)
        for member in parts_of(node.child_by_field_name("body")):
            name = property_name(self.source, member.child_by_field_name("name") or member)
            self.define(owner, ir.STATIC + name, ir.OUTSIDE)
            self.mark(member, name, owner, ir.STATIC + name)
            with self.declaring(member):
                self.value(value := member.child_by_field_name("value"))
                self.keep_text(owner, ir.STATIC + name, value)

    def _namespace(self, node: Node) -> None:
        owner, outer = self._own_name(node), self.exporter
        self.define(owner, ir.VALUE, ("object", owner))
        for name in self.text(node.child_by_field_name("name")).split(".")[1:]:
            inner = self.fresh()
            self.define(owner, ir.STATIC + name, ("object", inner))
            owner = inner
        self.exporter = owner
        if body := node.child_by_field_name("body"):
            self.statement(body)
        self.exporter = outer

    def _loop(self, node: Node) -> None:
        field = node.child_by_field_name
        items = self.value(field("right"))
        item = ("each", items) if has_word(node, "of") else ir.OUTSIDE
        with self.scope():
            if field("kind"):
                self.bind(field("left"), item, self.introduce)
            if body := field("body"):
                self.statement(body)

    def _catch(self, node: Node) -> None:
        with self.scope():
            self.bind(node.child_by_field_name("parameter"), UNKNOWN, self.introduce)
            if body := node.child_by_field_name("body"):
                self.statement(body)

    def _return(self, node: Node) -> None:
        self.returned(first_part(node))

    def _module_of(self, node: Node, tag: str = "import") -> Expression | None:
        specifier = node.child_by_field_name("source")
        return self.imported(node, tag, self.text(specifier)[1:-1]) if specifier else None

    def _import(self, node: Node) -> None:
        module = self._module_of(node) or UNKNOWN
        for clause in parts_of(node):
            if clause.type == "import_require_clause":
                required = self._module_of(clause, "require") or UNKNOWN
                self.introduce(self.text(first_part(clause)), required)
            for each in parts_of(clause) if clause.type == "import_clause" else ():
                if each.type == "identifier":
                    self.introduce(self.text(each), self._brought(each, module, "default"))
                elif each.type == "namespace_import":
                    self.introduce(self.text(first_part(each)), module)
                else:
                    for name, alias in self._specifiers(each):
                        self.introduce(alias, self._brought(node, module, name))

    def _brought(self, node: Node, module: Expression, name: str) -> Expression:
        self.site("bring", node, ("member", module, name))
        return ("member", module, name)

    def _alias(self, node: Node) -> None:
        """`import a = b.c`"""
        alias, *target = parts_of(node)
        first, *names = map(str.strip, self.text(target[0] if target else None).split("."))
        value = self.reference(first)
        for name in names[:MAX_DEPTH]:
            value = ("member", value, name)
        self.introduce(self.text(alias), value)

    def _specifiers(self, node: Node) -> Iterator[tuple[str, str]]:
        for each in parts_of(node):
            if name := each.child_by_field_name("name"):
                alias = each.child_by_field_name("alias") or name
                yield property_name(self.source, name), property_name(self.source, alias)

    def _export(self, node: Node) -> None:
        def export(name: str, value: Expression) -> None:
            self.define(self.exporter, ir.STATIC + name, value)

        self.is_module = True
        module, is_default = self._module_of(node), has_word(node, "default")
        if module and has_word(node, "*"):
            self.define(self.exporter, ir.BASES + ir.STATIC, module)
        for child in parts_of(node):
            if child.type == "export_clause":
                for name, alias in self._specifiers(child):
                    export(
                        alias, self._brought(node, module, name) if module else self.reference(name)
                    )
            elif child.type == "namespace_export":
                export(self.text(child.children[-1]), module or UNKNOWN)
            elif child == node.child_by_field_name("declaration"):
                self.statement(child)
                for name in self._declared_by(child):
                    export("default" if is_default else name, self.reference(name))
            elif child.type == "decorator":
                with self.declaring(node):
                    self.value(child)
            elif is_default and child.type == "identifier":
                export("default", self.reference(self.text(child)))
            elif is_default:
                with self.declaring(node):
                    export("default", self.value(child, UNKNOWN, self.fresh()))
                self.mark(node, "default", self.exporter, ir.STATIC + "default")
            elif has_word(node, "="):
                self.define(ir.MODULE, ir.VALUE, self.value(child))

    def _types(self, node: Node) -> None:
        self.annotation(node)

    def link_fixtures(self, entries: Sequence[ScriptEntry]) -> None:
        """A test relies on the bodies of the suites around it, and on their hooks."""
        by_key = {entry.key: entry for entry in entries}
        fixtures: dict[str, dict[str, None]] = defaultdict(dict)  # by the key of what they are in
        for entry in entries:
            if entry.found.role == "hook":
                fixtures[entry.parent][entry.key] = None
            elif entry.found.role in ("test", "suite") and entry.parent:
                fixtures[entry.parent][entry.parent] = None
        for entry in entries:
            around = entry if entry.found.role == "test" else None
            while around and entry.found.place:
                for key in fixtures[around.parent]:
                    self.site("fixture", entry.found.place.holder, ("key", key), self.id_of(entry))
                around = by_key.get(around.parent)

    _STATEMENTS: ClassVar[dict[str, Callable[[_Statements, Node], None]]] = {
        **dict.fromkeys(("statement_block", "for_statement", "switch_body"), _block),
        **dict.fromkeys(_VARIABLES, _variables),
        **dict.fromkeys(FUNCTION_DECLARATIONS, _function),
        **dict.fromkeys(CLASS_DECLARATIONS, _class),
        **dict.fromkeys(("interface_declaration", "type_alias_declaration"), _type),
        **dict.fromkeys(("internal_module", "module"), _namespace),
        **dict.fromkeys(("type_arguments", "type_annotation"), _types),
        "enum_declaration": _enum,
        "function_signature": _overload,
        "for_in_statement": _loop,
        "catch_clause": _catch,
        "return_statement": _return,
        "import_statement": _import,
        "import_alias": _alias,
        "export_statement": _export,
    }


def _is_var(node: Node) -> bool:
    return node.type == "variable_declaration"
