"""Java's syntax, in the terms of the lowering that it shares with C#."""

from __future__ import annotations

import re
from collections.abc import Set

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.builder import Handlers
from repobrain.analysis.evaluator.ir import OUTSIDE, UNKNOWN, Expression
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.definitions import (
    Annotation,
    DeclaredParameter,
    child,
    children,
    last,
)
from repobrain.analysis.nominal.frameworks import FrameworkLowering
from repobrain.analysis.syntax import parts_of

_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
_BASES = ("superclass", "super_interfaces", "extends_interfaces")
_LOMBOK = frozenset({"Data", "Value", "Getter", "Setter"})


class JavaLowering(FrameworkLowering):
    is_csharp = False
    boolean = "boolean"
    set_up = re.compile(r"(?:Before|After)(?:Each|All|Class|Method)?|ModelAttribute|InitBinder")
    hooks = re.compile(
        r"Override|Bean|P\w+(?:Construct|Destroy|Persist|Update)|\w+Listener|Scheduled"
    )
    literals = {  # noqa: RUF012
        **dict.fromkeys(
            (f"{b}_integer_literal" for b in ("decimal", "hex", "octal", "binary")), "int"
        ),
        "decimal_floating_point_literal": "double",
        "string_literal": "String",
        "character_literal": "char",
        "true": "boolean",
        "false": "boolean",
        "null_literal": "null",
    }

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "assignment_expression": self.assignment,
            "binary_expression": self.binary,
            "block": self.block,
            "catch_clause": self.block,
            "for_statement": self.block,
            "switch_block": self.block,
            "switch_rule": self.block,
            "try_with_resources_statement": self.block,
            "cast_expression": self.cast,
            "ternary_expression": self.conditional,
            "break_statement": self.ignored,
            "compact_constructor_declaration": self.ignored,
            "continue_statement": self.ignored,
            "module_declaration": self.ignored,
            "package_declaration": self.ignored,
            "labeled_statement": self.inner,
            "parenthesized_expression": self.inner,
            "super": self.keyword,
            "this": self.keyword,
            "binary_integer_literal": self.literal,
            "character_literal": self.literal,
            "decimal_floating_point_literal": self.literal,
            "decimal_integer_literal": self.literal,
            "false": self.literal,
            "hex_integer_literal": self.literal,
            "null_literal": self.literal,
            "octal_integer_literal": self.literal,
            "string_literal": self.literal,
            "true": self.literal,
            "field_access": self.read,
            "identifier": self.read,
            "return_statement": self.result,
            "class_literal": self.type_literal,
            "unary_expression": self.unary,
            "update_expression": self.unary,
            "array_type": self.type,
            "generic_type": self.type,
            "scoped_type_identifier": self.type,
            "type_identifier": self.type,
            "program": self._program,
            "import_declaration": self._import_declaration,
            "class_declaration": self._class_declaration,
            "annotation_type_declaration": self._class_declaration,
            "enum_declaration": self._class_declaration,
            "interface_declaration": self._class_declaration,
            "record_declaration": self._class_declaration,
            "method_declaration": self._method_declaration,
            "annotation_type_element_declaration": self._method_declaration,
            "constructor_declaration": self._constructor_declaration,
            "static_initializer": self._static_initializer,
            "field_declaration": self._field_declaration,
            "constant_declaration": self._field_declaration,
            "enum_constant": self._enum_constant,
            "local_variable_declaration": self._local_variable_declaration,
            "resource": self._resource,
            "catch_formal_parameter": self._catch_formal_parameter,
            "enhanced_for_statement": self._enhanced_for_statement,
            "instanceof_expression": self._instanceof_expression,
            "type_pattern": self._type_pattern,
            "record_pattern_component": self._type_pattern,
            "switch_expression": self._switch_expression,
            "switch_label": self._switch_label,
            "method_invocation": self._method_invocation,
            "explicit_constructor_invocation": self._explicit_constructor_invocation,
            "object_creation_expression": self._object_creation_expression,
            "array_creation_expression": self._array_creation_expression,
            "array_access": self._array_access,
            "lambda_expression": self._lambda_expression,
            "method_reference": self._method_reference,
        }

    def type(self, node: Node | None) -> Expression:
        if node is None:
            return UNKNOWN
        parts, arguments = parts_of(node), list[Node]()
        if node.type in _PRIMITIVES:
            return self.library(self.text(node))
        if node.type == "array_type":
            return self.with_dimensions(node, self.type(parts[0]))
        if node.type in ("annotated_type", "wildcard"):
            return self.type(parts[-1]) if parts else OUTSIDE
        if node.type == "generic_type":
            node, arguments = parts[0], parts_of(parts[-1])
            parts = parts_of(node)
        if node.type in ("scoped_type_identifier", "scoped_identifier"):
            holder = self.type(parts[0])
            holder = holder[1] if holder[0] == "instance" else holder
            return self.named_type(node, holder, self.text(parts[-1]), arguments)
        if not node.type.endswith("identifier") or (name := self.text(node)) == "var":
            return UNKNOWN
        return self.named_type(node, None, name, arguments)

    def with_dimensions(self, node: Node, element: Expression) -> Expression:
        written = node.children_by_field_name("dimensions")
        count = sum(self.text(n).count("[") if n.type == "dimensions" else 1 for n in written)
        return self.array(element, min(count, 8))

    def modifiers(self, node: Node) -> Set[str]:
        listed = child(node, "modifiers")
        return {each.type for each in listed.children} if listed else set()

    def is_virtual(self, modifiers: Set[str]) -> bool:
        return modifiers.isdisjoint(("static", "private", "final"))

    def annotations(self, node: Node) -> list[Annotation]:
        found = []
        for each in children(child(node, "modifiers"), "annotation", "marker_annotation"):
            arguments = [
                (self.text(part.child_by_field_name("key")), part.child_by_field_name("value"))
                if part.type == "element_value_pair"
                else ("", part)
                for part in parts_of(each.child_by_field_name("arguments"))
            ]
            name = self.name_of(each).rpartition(".")[2]
            found.append(Annotation(name, [(k, value) for k, value in arguments if value], each))
        return found

    def parameters(self, node: Node | None) -> list[DeclaredParameter]:
        found = []
        for each in [node] if node and node.type == "identifier" else parts_of(node):
            if each.type == "identifier":
                found.append(DeclaredParameter(self.text(each), UNKNOWN))
            elif each.type == "formal_parameter":
                declared = self.with_dimensions(each, self.type(each.child_by_field_name("type")))
                found.append(DeclaredParameter(self.name_of(each), declared))
                self.annotate(each, None)
            elif each.type == "spread_parameter":
                *written, name = [p for p in parts_of(each) if not p.type.endswith("annotation")]
                declared = self.array(self.type(written[-1] if written else None))
                found.append(DeclaredParameter(self.name_of(name), declared, is_rest=True))
        return found

    def type_parameters(self, node: Node) -> list[tuple[str, list[Node]]]:
        return [
            (self.text(child(each, "type_identifier")), parts_of(child(each, "type_bound")))
            for each in parts_of(node.child_by_field_name("type_parameters"))
        ]

    # Declarations.

    def _program(self, node: Node) -> None:
        package = last(child(node, "package_declaration"))
        self.scopes[0]["<namespace>"] = ("namespace", self.text(package))
        self.define(nominal.FILE, nominal.NAMESPACES, self.text(package))
        self.search(node)

    def _import_declaration(self, node: Node) -> None:
        *path, name = self.text(child(node, "scoped_identifier", "identifier")).split(".")
        is_open = child(node, "asterisk") is not None
        # By convention, packages are in lower case and types are not.
        steps = [*path, name] if is_open else path
        count = next((n for n, step in enumerate(steps) if step[:1].isupper()), len(steps))
        holder: Expression = ("namespace", ".".join(steps[:count]))
        for step in steps[count:]:
            holder = "dot", holder, (self.spelled(step),)
        if is_open:
            self.define(nominal.FILE, nominal.OPENS, holder)
            self.site("import", node, holder)
        else:
            self.define(nominal.FILE, nominal.FROM + name, holder)
            self.site("import", node, ("dot", holder, (self.spelled(name), name, f"{name}()")))

    def _class_declaration(self, node: Node) -> None:
        lists = [child(each, "type_list") or each for each in children(node, *_BASES)]
        with self.declared_type(node, [base for each in lists for base in parts_of(each)]) as owner:
            this = self.find("<this>") or UNKNOWN
            if node.type == "interface_declaration":
                self.define(owner, nominal.IS_INTERFACE, True)
            elif node.type == "enum_declaration":
                self.define(owner, ir.BASES + ir.INSTANCE, self.library("Enum", this))
            elif node.type == "record_declaration":
                self.components(node)
            if not _LOMBOK.isdisjoint(each.name for each in self.annotations(node)):
                self.scopes[-1]["@lombok"] = ("class", owner)
            self.field(node, "body")

    def components(self, record: Node) -> None:
        listed, body = record.child_by_field_name("parameters"), record.child_by_field_name("body")
        parameters = self.parameters(listed)
        methods = children(body, "method_declaration")
        written = {self.name_of(m) for m in methods if not parts_of(child(m, "formal_parameters"))}
        for node, (name, declared, *_) in zip(parts_of(listed), parameters, strict=False):
            with self.declared_variable(node, name) as owner:
                self.define(
                    owner, ir.RETURNS, self.type(node.child_by_field_name("type")) or declared
                )
                if name not in written:
                    self.accessor(name, owner)
        constructors = children(body, "constructor_declaration")
        counts = {len(parts_of(child(each, "formal_parameters"))) for each in constructors}
        if compact := child(body, "compact_constructor_declaration"):
            with self.declared_function(compact, nominal.CONSTRUCTOR, None) as owner:
                del self.slots[owner, ir.SIGNATURE]
                self.signature(owner, parameters)
                self.bind(parameters)
                self.field(compact, "body")
        elif len(parameters) not in counts:
            self.implied_constructor(parameters)

    def _method_declaration(self, node: Node) -> None:
        name, returns = self.name_of(node), node.child_by_field_name("type")
        with self.declared_function(node, f"{name}()", returns) as owner:
            is_abstract = node.child_by_field_name("body") is None and name != "equals"
            if is_abstract and node.parent and node.parent.type == "interface_body":
                self.member(ir.CALLED, ("function", owner))
            for part in (child(node, "throws"), node.child_by_field_name("body")):
                self.lower(part)

    def _constructor_declaration(self, node: Node) -> None:
        with self.declared_function(node, nominal.CONSTRUCTOR, None):
            if not child(node.child_by_field_name("body"), "explicit_constructor_invocation"):
                self.calls_base(node)
            self.field(node, "body")

    def _static_initializer(self, node: Node) -> None:
        with self.declared_function(node, "", None) as owner:
            self.search(node)
        self.runs("imply", node, ("function", owner))

    def _field_declaration(self, node: Node) -> None:
        has_accessors = self.find("@lombok") or any(
            a.name in _LOMBOK for a in self.annotations(node)
        )
        for each in node.children_by_field_name("declarator"):
            with self.declared_variable(node, name := self.name_of(each)) as owner:
                declared = self.with_dimensions(each, self.type(node.child_by_field_name("type")))
                self.define(owner, ir.RETURNS, declared)
                self.against(each.child_by_field_name("value"), declared)
                self.note_text(owner, each.child_by_field_name("value"))
                if has_accessors:
                    self.lombok(node, name[:1].upper() + name[1:], owner, declared)

    def lombok(self, field: Node, name: str, owner: str, declared: Expression) -> None:
        written = set(map(self.name_of, children(field.parent, "method_declaration")))
        getter = "is" if declared == self.library("boolean") else "get"
        for verb, parameters in ((getter, []), ("set", [DeclaredParameter("", declared)])):
            if verb + name not in written:
                self.accessor(verb + name, owner, parameters)

    def _enum_constant(self, node: Node) -> None:
        this = self.find("<this>") or UNKNOWN
        with self.declared_variable(node, self.name_of(node)) as owner:
            self.define(owner, ir.RETURNS, this)
            self.call(node, ("constructors", this), node.child_by_field_name("arguments"))
            self.anonymous_class(node.child_by_field_name("body"), this)

    def anonymous_class(self, body: Node | None, base: Expression) -> Expression:
        if body is None:
            return base
        with self.scope():
            this = "named", self.fresh()
            self.enter_type(this[1], this, [base])
            self.search(body)
        return this

    # Statements and expressions.

    def _local_variable_declaration(self, node: Node) -> None:
        declared = self.type(node.child_by_field_name("type"))
        for each in node.children_by_field_name("declarator"):
            value = each.child_by_field_name("value")
            self.variable(self.name_of(each), self.with_dimensions(each, declared), value)

    def _resource(self, node: Node) -> None:
        (self.typed_name if node.child_by_field_name("name") else self.search)(node)

    def _catch_formal_parameter(self, node: Node) -> None:
        types = map(self.type, parts_of(child(node, "catch_type")))
        self.local(self.name_of(node), ("common", *types))

    def _enhanced_for_statement(self, node: Node) -> None:
        element = self.element_of(node.child_by_field_name("value"))
        with self.scope():
            declared = self.type(node.child_by_field_name("type"))
            self.local(self.name_of(node), element if declared == UNKNOWN else declared)
            self.field(node, "body")

    def _instanceof_expression(self, node: Node) -> Expression:
        self.field(node, "left")
        self.field(node, "pattern")
        self.local(self.name_of(node), self.type(node.child_by_field_name("right")))
        return self.library("boolean")

    def _type_pattern(self, node: Node) -> None:
        if len(parts := parts_of(node)) > 1:
            self.local(self.text(parts[-1]), self.type(parts[-2]))

    def _switch_expression(self, node: Node) -> None:
        subject = self.field(node, "condition")
        with self.scope():
            self.scopes[-1]["<switch>"] = subject
            self.field(node, "body")

    def _switch_label(self, node: Node) -> None:
        for each in parts_of(node):
            if each.type == "identifier":  # a constant of the subject's enum needs no import
                self.use(
                    "read", each, ("dot", self.find("<switch>") or UNKNOWN, (self.text(each),))
                )
            self.lower(each)

    def reference(self, node: Node) -> Expression | None:
        if node.type == "identifier":
            return self.lookup(name := self.text(node), self.spelled(name))
        if node.type != "field_access":
            return None
        holder, name = self.receiver(node), self.text(node.child_by_field_name("field"))
        if name == "this":
            return self.kept("common", holder)
        return "dot", holder, (name, self.spelled(name))

    def receiver(self, node: Node) -> Expression:
        holder = self.field(node, "object")
        return self.kept(*holder) if holder[0] == "dot" and holder[1][0] == "dot" else holder

    def _method_invocation(self, node: Node) -> Expression:
        name = node.child_by_field_name("name") or node
        spelling = f"{self.text(name)}()"
        has_receiver = node.child_by_field_name("object")
        callee = (
            ("dot", self.receiver(node), (spelling,)) if has_receiver else self.lookup(spelling)
        )
        types = parts_of(node.child_by_field_name("type_arguments"))
        return self.call(name, callee, node.child_by_field_name("arguments"), types)

    def _explicit_constructor_invocation(self, node: Node) -> None:
        self.field(node, "object")
        callee = "constructors", self.field(node, "constructor")
        self.call(node, callee, node.child_by_field_name("arguments"))

    def _object_creation_expression(self, node: Node) -> Expression:
        cls = self.type(node.child_by_field_name("type"))
        self.construct(node, cls, node.child_by_field_name("arguments"))
        return self.anonymous_class(child(node, "class_body"), cls)

    def _array_creation_expression(self, node: Node) -> Expression:
        self.search(node)
        return self.with_dimensions(node, self.type(node.child_by_field_name("type")))

    def _array_access(self, node: Node) -> Expression:
        self.field(node, "index")
        return self.element_of(node.child_by_field_name("array"))

    def _lambda_expression(self, node: Node) -> Expression:
        parameters = self.parameters(node.child_by_field_name("parameters"))
        return self.anonymous_function(node, parameters, node.child_by_field_name("body"))

    def _method_reference(self, node: Node) -> Expression:
        wanted, name = self.wanted(node), self.text(node.children[-1])
        holder = self.lower(node.children[0])
        if name == "new":
            method: Expression = "constructors", self.site("class", node, holder)
        else:
            method = "dot", holder, (f"{name}()",)
        self.runs("refer", node, (method, wanted))
        return method
