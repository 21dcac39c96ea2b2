"""C#'s types and declarations, in the terms of the lowering that it shares with Java."""

from __future__ import annotations

import re
from collections.abc import Set

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.builder import Handlers
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.definitions import (
    Annotation,
    DeclaredParameter,
    child,
    children,
    last,
)
from repobrain.analysis.nominal.frameworks import FrameworkLowering
from repobrain.analysis.outlined.entries import OutlineEntry, dotted
from repobrain.analysis.syntax import parts_of

_SHARED = frozenset({"public", "protected", "internal"})
_BODIES = ("block", "arrow_expression_clause")


class CSharpDeclarations(FrameworkLowering):
    is_csharp = True
    set_up = re.compile(r"(?:OneTime)?(?:SetUp|TearDown)|(?:Test|Class)(?:Initialize|Cleanup)")
    hooks = re.compile("override")

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "alias_qualified_name": self.type,
            "array_type": self.type,
            "nullable_type": self.type,
            "predefined_type": self.type,
            "qualified_name": self.type,
            "tuple_type": self.type,
            "type_pattern": self.type,
            "compilation_unit": self._compilation_unit,
            "namespace_declaration": self._namespace_declaration,
            "file_scoped_namespace_declaration": self._file_scoped_namespace_declaration,
            "using_directive": self._using_directive,
            "class_declaration": self._class_declaration,
            "enum_declaration": self._class_declaration,
            "interface_declaration": self._class_declaration,
            "record_declaration": self._class_declaration,
            "struct_declaration": self._class_declaration,
            "delegate_declaration": self._delegate_declaration,
            "extension_declaration": self._extension_declaration,
            "method_declaration": self._method_declaration,
            "constructor_declaration": self._constructor_declaration,
            "indexer_declaration": self._indexer_declaration,
            "operator_declaration": self._operator_declaration,
            "destructor_declaration": self._destructor_declaration,
            "conversion_operator_declaration": self._destructor_declaration,
            "local_function_statement": self._destructor_declaration,
            "property_declaration": self._property_declaration,
            "event_declaration": self._property_declaration,
            "field_declaration": self._field_declaration,
            "event_field_declaration": self._field_declaration,
            "enum_member_declaration": self._enum_member_declaration,
        }

    def simple_name(self, node: Node | None) -> tuple[str, list[Node]]:
        """With its type arguments."""
        if node and node.type == "generic_name":
            name, listed = node.children[0], node.children[-1]
            return self.text(name).lstrip("@"), parts_of(listed) or listed.children[1:]
        return self.text(node).lstrip("@"), []

    def name_of(self, node: Node) -> str:
        return super().name_of(node).lstrip("@")

    def type(self, node: Node | None, root: Expression | None = None) -> Expression:
        """`root` is where its first name is looked for, if not in the scope."""
        kind = node.type if node else ""
        if node is None or kind == "implicit_type":
            return UNKNOWN
        if kind == "predefined_type":
            return self.library(self.text(node))
        if kind in ("identifier", "generic_name"):
            return self.named_type(node, root, *self.simple_name(node))
        if kind in ("qualified_name", "alias_qualified_name"):
            holder: Expression = ("namespace", "")
            if kind == "qualified_name":
                holder = self.type(node.child_by_field_name("qualifier"), root)
                holder = holder[1] if holder[0] == "instance" and not holder[2] else holder
            return self.named_type(
                node, holder, *self.simple_name(node.child_by_field_name("name"))
            )
        if kind == "tuple_type":
            return (
                "record",
                tuple(map(self.name_of, parts_of(node))),
                *map(self.type, parts_of(node)),
            )
        inner = self.type(node.child_by_field_name("type"))
        if kind == "nullable_type":
            return "nullable", inner
        return self.array(inner) if kind == "array_type" else inner

    def modifiers(self, node: Node) -> Set[str]:
        found = set(map(self.text, children(node, "modifier")))
        if child(node, "explicit_interface_specifier"):
            return found | {"explicit"}
        cls = self.surrounding("<class>")
        is_open = (
            cls,
            nominal.IS_INTERFACE,
        ) in self.slots or node.type == "enum_member_declaration"
        return (
            found
            if is_open or found & _SHARED or self.path == nominal.LIBRARY
            else found | {"private"}
        )

    def is_virtual(self, modifiers: Set[str]) -> bool:
        in_interface = (self.surrounding("<class>"), nominal.IS_INTERFACE) in self.slots
        return in_interface or not modifiers.isdisjoint(("abstract", "virtual", "override"))

    def is_action_by_convention(self, node: Node, entry: OutlineEntry, marks: list[str]) -> bool:
        return (
            node.type == "method_declaration"
            and entry.scope.local.endswith("Controller")
            and self.modifiers(node) - {"async", "virtual"} == {"public"}
            and "NonAction" not in marks
        )

    def annotations(self, node: Node) -> list[Annotation]:
        found = []
        for listed in children(node, "attribute_list"):
            for each in children(listed, "attribute"):
                name = self.name_of(each).partition("<")[0].rpartition(".")[2]
                written = parts_of(child(each, "attribute_argument_list"))
                arguments = [(self.name_of(a), value) for a in written if (value := last(a))]
                found.append(Annotation(name.removesuffix("Attribute"), arguments, each))
        return found

    def parameters(self, node: Node | None) -> list[DeclaredParameter]:
        if node is None or node.type == "implicit_parameter":
            return [DeclaredParameter(self.text(node), UNKNOWN)] if node else []
        found = []
        for each in children(node, "parameter"):
            declared, is_optional = self.type(each.child_by_field_name("type")), child(each, "=")
            if is_optional:
                self.against(last(each), declared)
            self.annotate(each, None)
            is_receiver = "this" in self.modifiers(each)
            found.append(
                DeclaredParameter(
                    self.name_of(each), declared, bool(is_optional), False, is_receiver
                )
            )
        if rest := node.child_by_field_name("type"):  # the grammar gives `params` no node
            found.append(DeclaredParameter(self.name_of(node), self.type(rest), is_rest=True))
        return found

    def type_parameters(self, node: Node) -> list[tuple[str, list[Node]]]:
        bounds = {
            self.text(child(clause, "identifier")): [
                bound
                for each in parts_of(clause)
                if (bound := each.child_by_field_name("type") or child(each, "struct"))
            ]
            for clause in children(node, "type_parameter_constraints_clause")
        }
        names = map(self.name_of, parts_of(child(node, "type_parameter_list")))
        return [(name, bounds.get(name, [])) for name in names]

    # Namespaces.

    def _compilation_unit(self, node: Node) -> None:
        self.define(nominal.FILE, nominal.NAMESPACES, "")
        for statement in children(node, "global_statement"):
            self.hoist(statement)
        self.search(node)

    def _namespace_declaration(self, node: Node) -> None:
        with self.scope():
            self._file_scoped_namespace_declaration(node)

    def _file_scoped_namespace_declaration(self, node: Node) -> None:
        names = [self.surrounding("<namespace>")]
        for step in self.name_of(node).split("."):
            names.append(dotted(names[-1], step))
        owner = self.fresh()
        self.define(owner, nominal.OUTER, self.surrounding("<in>"))
        self.slots[owner, nominal.NAMESPACES] = names[:0:-1]
        self.scopes[-1] |= {"<in>": ("scope", owner), "<namespace>": ("namespace", names[-1])}
        name = node.child_by_field_name("name")
        for each in parts_of(node):
            if each != name:
                self.lower(each)

    def _using_directive(self, node: Node) -> None:
        steps, scope = self.surrounding("<namespace>").split("."), self.surrounding("<in>")
        around = dict.fromkeys(dotted(*steps[:n]) for n in range(len(steps), -1, -1))
        named = self.type(last(node), ir.either(*(("namespace", each) for each in around)))
        named = named[1] if named[0] == "instance" and not named[2] else named
        alias = self.name_of(node)
        if child(node, "global"):
            self.publish("", ir.ALIAS + alias if alias else nominal.GLOBAL_OPENS, named)
        else:
            self.define(scope, ir.ALIAS + alias if alias else nominal.OPENS, named)

    # Types and their members.

    def _class_declaration(self, node: Node) -> None:
        listed = child(node, "base_list")
        bases = [each for each in parts_of(listed) if each.type != "argument_list"]
        with self.declared_type(node, [b.child_by_field_name("type") or b for b in bases]) as owner:
            if node.type == "interface_declaration":
                self.define(owner, nominal.IS_INTERFACE, True)
            elif node.type == "enum_declaration":
                self.slots[owner, ir.BASES + ir.INSTANCE] = [self.library("Enum")]
            if node.type == "enum_declaration" or child(node, "struct"):
                self.define(owner, nominal.IS_STRUCT, True)
            if primary := child(node, "parameter_list"):
                self.primary_constructor(node, primary)
                for each in filter(None, (child(n, "argument_list") for n in (listed, *bases[:1]))):
                    self.call(each, ("constructors", ("super", owner)), each)
            self.field(node, "body")

    def primary_constructor(self, cls: Node, listed: Node) -> None:
        parameters = self.parameters(listed)
        self.implied_constructor(parameters)
        is_record = cls.type == "record_declaration"
        for node, (name, declared, *_) in zip(parts_of(listed), parameters, strict=False):
            owner = self.owner_of(node, self.entry_of(node))
            self.define(owner, ir.RETURNS, declared)
            if not any(self.name_of(m) == name for m in parts_of(cls.child_by_field_name("body"))):
                self.member(name, ("getter", owner), set() if is_record else {"private"})

    def _delegate_declaration(self, node: Node) -> None:
        with self.declared_type(node, ()):
            owner = self.fresh()
            self.signature(owner, self.parameters(node.child_by_field_name("parameters")))
            self.define(owner, ir.RETURNS, self.type(node.child_by_field_name("type")))
            for spelling in (ir.CALLED, "Invoke()"):
                self.member(spelling, ("function", owner))

    def _extension_declaration(self, node: Node) -> None:
        with self.scope():
            self.generic(self.fresh(), self.type_parameters(node))
            if receiver := child(node, "receiver_parameter"):
                extended = self.scopes[-1]["<extension>"] = self.type(receiver)
                self.local(self.name_of(receiver), extended)
            self.lower(child(node, "extension_body"))

    def function(self, node: Node, spelling: str, tag: str = "function") -> None:
        returns = node.child_by_field_name("returns") or node.child_by_field_name("type")
        modifiers = self.modifiers(node)
        if "partial" in modifiers and not child(node, *_BODIES, "accessor_list"):
            spelling = ""  # another part has its body
        with self.declared_function(node, spelling, returns, tag):
            result = (self.find("<return>") or ("", UNKNOWN))[1]
            if "async" in modifiers:
                self.scopes[-1]["<return>"] = ("declared", ("dot", result, ("Result",)))
            if initializer := child(node, "constructor_initializer"):
                cls = self.find("<super>" if child(initializer, "base") else "<this>") or UNKNOWN
                self.call(initializer, ("constructors", cls), child(initializer, "argument_list"))
            elif spelling == nominal.CONSTRUCTOR:
                self.calls_base(node)
            for accessor in parts_of(node.child_by_field_name("accessors")):
                with self.scope():
                    if not child(accessor, "get"):
                        self.local("value", result)
                    self.field(accessor, "body")
            self.against(child(node, *_BODIES) or node.child_by_field_name("value"), result)

    def _method_declaration(self, node: Node) -> None:
        self.function(node, f"{self.name_of(node)}()")

    def _constructor_declaration(self, node: Node) -> None:
        self.function(node, "" if "static" in self.modifiers(node) else nominal.CONSTRUCTOR)

    def _indexer_declaration(self, node: Node) -> None:
        self.function(node, nominal.INDEXER)

    def _operator_declaration(self, node: Node) -> None:
        self.function(node, f"operator{self.text(node.child_by_field_name('operator'))}()")

    def _destructor_declaration(self, node: Node) -> None:
        self.function(node, "")

    def _property_declaration(self, node: Node) -> None:
        self.function(node, self.name_of(node), "getter")

    def hoist(self, block: Node) -> None:
        """A local function may be called above its declaration."""
        for each in children(block, "local_function_statement"):
            owner = self.owners[each.id] = self.owner_of(each, self.entry_of(each))
            self.scopes[-1][f"{self.name_of(each)}()"] = ("function", owner)

    def _field_declaration(self, node: Node) -> None:
        declaration = child(node, "variable_declaration") or node
        for each in children(declaration, "variable_declarator"):
            with self.declared_variable(node, self.name_of(each)) as owner:
                declared = self.type(declaration.child_by_field_name("type"))
                self.define(owner, ir.RETURNS, declared)
                self.against(value_of(each), declared)
                self.note_text(owner, value_of(each))

    def _enum_member_declaration(self, node: Node) -> None:
        with self.declared_variable(node, self.name_of(node)) as owner:
            self.define(owner, ir.RETURNS, self.find("<this>") or UNKNOWN)
            self.field(node, "value")


def value_of(declarator: Node) -> Node | None:
    return last(declarator) if child(declarator, "=") else None
