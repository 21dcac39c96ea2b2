"""Functions, classes and object literals."""

from __future__ import annotations

from dataclasses import replace

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression, Slot, either
from repobrain.analysis.languages.typescript.lowering.annotations import pattern_of
from repobrain.analysis.languages.typescript.lowering.builder import LoweringFrame
from repobrain.analysis.languages.typescript.lowering.expressions import ScriptExpressions
from repobrain.analysis.languages.typescript.naming import property_name
from repobrain.analysis.languages.typescript.syntax import (
    FIELDS,
    FUNCTIONS,
    PARAMETER_MODIFIERS,
    first_part,
    has_word,
    unwrapped,
)
from repobrain.analysis.syntax import parts_of

_MOST_RETURNS = 8
_MOST_MEMBERS = 48  # that a computed name may stand for


class ScriptDefinitions(ScriptExpressions):
    def function(
        self, node: Node, expected: Expression, owner: str = "", home: Slot | None = None
    ) -> Expression:
        if not owner or (owner, ir.SIGNATURE) in self.slots:
            owner = self.fresh()
        entry, field, outer = self.entries.get(node.id), node.child_by_field_name, self.frame
        if entry:
            self.slots[owner, ir.KEY] = [entry.key]
        self.depth += 1
        with self.scope() as scope:
            frame = LoweringFrame(self.id_of(entry) if entry else outer.source, scope)
            frame.holders = () if entry else outer.holders
            frame.is_injected = outer.is_injected and self.text(field("name")) == "constructor"
            if node.type == "arrow_function":
                frame.this, frame.home = outer.this, outer.home
            else:
                frame.home = home or (owner, ir.INSTANCE)
                is_constructor = entry and entry.found.name[:1].isupper()
                frame.this = _this_of(frame.home) if home or is_constructor else UNKNOWN
            with self.inside(frame):
                if node.type in FUNCTIONS and (label := field("name")):
                    self.define(self.declare(self.text(label)), ir.VALUE, ("function", owner))
                self.type_parameters(node, owner)
                self._parameters(node, owner, expected)
                declared = field("return_type")
                if declared:
                    frame.expected = self.annotation(declared)
                elif expected != UNKNOWN:
                    frame.expected = ("call", expected, None, ())
                self._body(field("body"))
        self.depth -= 1
        result = either(*list(dict.fromkeys(frame.returns))[:_MOST_RETURNS])
        if has_word(node, "async"):
            result = ("promise", ("await", result))
        if declared:
            result = either(frame.expected, ("weak", result))
        self.define(owner, ir.RETURNS, result)
        return ("function", owner)

    def _body(self, body: Node | None) -> None:
        if body and body.type == "statement_block":
            self.statement(body)
        else:
            self.returned(body)

    def returned(self, node: Node | None) -> None:
        expected = self.frame.expected
        wanted = expected if expected == UNKNOWN else ("await", expected)
        self.frame.returns.append(self.given(node, wanted))

    def _parameters(self, node: Node, owner: str, expected: Expression) -> None:
        first = first_part(node.child_by_field_name("parameters"))
        if first and pattern_of(first).type == "this":
            self.frame.this = self.annotation(first.child_by_field_name("type"))
        parameters, types = self.parameters_of(node), []
        for position, parameter in enumerate(parameters):
            field, pattern = parameter.child_by_field_name, pattern_of(parameter)
            types.append(value := self.annotation(field("type")))
            if not field("type") and expected != UNKNOWN:
                value = ("parameter", expected, position)
                value = ("array", value) if pattern.type == "rest_pattern" else value
            if default := field("value"):
                given = self.given(default, value)
                is_guess = field("type") or given[0] in ("ref", "member", "function")
                value = either(value, ("weak", given) if is_guess else given)
            for decorator in parameter.children_by_field_name("decorator"):
                self.value(decorator)
            if self.frame.is_injected:
                value = self.injected(parameter, value)
            self.bind(pattern, value, self.introduce)
            self.note_parameter(owner, position, pattern, default or field("right"))
            if self.frame.home and any(c.type in PARAMETER_MODIFIERS for c in parameter.children):
                name = self.text(pattern)
                self.define(self.frame.home[0], ir.INSTANCE + name, value)
                self.mark(parameter, name, self.frame.home[0], ir.INSTANCE + name)
        self.record_signature(owner, parameters, types)

    def introduce(self, name: str, value: Expression) -> None:
        self.define(self.declare(name), ir.VALUE, value)

    def class_(self, node: Node, owner: str = "") -> Expression:
        owner = owner or self.fresh()
        entry, field = self.entries.get(node.id), node.child_by_field_name
        if entry:
            self.slots[owner, ir.KEY] = [entry.key]
        members = parts_of(field("body"))
        # The values of fields are computed by the constructor.
        constructors = (
            m for m in members if self.text(m.child_by_field_name("name")) == "constructor"
        )
        constructor = next((self.entries[m.id] for m in constructors if m.id in self.entries), None)
        self.depth += 1
        with self.scope():
            if node.type == "class" and (label := field("name")):
                self.introduce(self.text(label), ("class", owner))
            with self.declaring(node, *filter(None, [entry])):
                self.type_parameters(node, owner)
                for child in node.named_children:
                    if child.type == "decorator":
                        self.value(child)
                    elif child.type == "class_heritage":
                        self._heritage(child, owner, self.id_of(entry) if entry else "")
            outer = self.decorators_of_class(node)
            decorators: list[Node] = []
            for member in members:
                if member.type == "decorator":
                    decorators.append(member)
                    continue
                is_static = member.type == "class_static_block" or has_word(member, "static")
                home = owner, ir.STATIC if is_static else ir.INSTANCE
                this = ("class", owner) if is_static else _this_of(home)
                frame = replace(
                    self.frame, this=this, home=home, holders=(), is_injected=bool(outer)
                )
                if constructor and not is_static and member.type in FIELDS:
                    frame.source = self.id_of(constructor)
                with self.inside(frame), self.declaring(member):
                    decorators += member.children_by_field_name("decorator")
                    for decorator in decorators:
                        self.value(decorator)
                    if entry and (outer or decorators):
                        for each in self.declared.get(member.id, ()):
                            self.framework_member(entry, each, outer, self.decorators(decorators))
                    self._class_member(member, home)
                decorators = []
        self.depth -= 1
        return ("class", owner)

    def _heritage(self, heritage: Node, owner: str, class_id: str) -> None:
        for clause in parts_of(heritage):
            if clause.type == "implements_clause":
                for each in parts_of(clause):
                    self.define(owner, ir.IMPLEMENTS, self.annotation(each))
                continue
            base = self.value(clause.child_by_field_name("value") or clause)
            self.define(owner, ir.BASES + ir.STATIC, base)
            inherited = ("instance", base, self.type_arguments(clause))
            self.define(owner, ir.BASES + ir.INSTANCE, inherited)
            if class_id:
                self.site("inherit", clause, base, class_id)

    def _class_member(self, member: Node, home: Slot) -> None:
        kind, field = member.type, member.child_by_field_name
        if kind == "method_definition":
            self._method(member, home, UNKNOWN)
        elif kind in FIELDS and (label := field("name") or field("property")):
            name, declared = property_name(self.source, label), self.annotation(field("type"))
            value = self._member_value(field("value"), name, home, declared)
            self.mark(member, name, home[0], home[1] + name)
            self.keep_text(home[0], home[1] + name, field("value"))
            if field("type"):
                guess = value if value[0] == "function" else ("weak", value)
                self.define(home[0], home[1] + name, either(declared, guess))
            elif value[0] == "function":
                self.define(home[0], home[1] + name, value)
            else:
                self.assign(home[0], home[1] + name, value)
        elif kind.endswith("_signature"):
            self.type_member(member, *home)
        else:
            self.statement(member)

    def _member_value(
        self, node: Node | None, name: str, home: Slot, expected: Expression
    ) -> Expression:
        inner = unwrapped(node)
        if inner and (entry := self.entries.get(inner.id)) and entry.kind == "function":
            self.names.append((f".{name}", entry.key))
        if node and node.type in FUNCTIONS:
            return self.function(node, expected, home=home)
        return self.value(node, expected)

    def _method(self, node: Node, home: Slot, expected: Expression) -> Expression:
        label = node.child_by_field_name("name")
        name = property_name(self.source, label) if label else ""
        if label and label.type == "computed_property_name":
            self.value(label)
        value = self.function(node, expected, home=home)
        word = next((each.type for each in node.children if each.type in ("get", "set")), "")
        if entry := self.entries.get(node.id):
            self.names.append((f"{word} {name}" if word else f".{name}", entry.key))
        if word:
            value = (f"{word}ter", value[1])
        self.define(home[0], home[1] + name, value)
        return value

    def object_(self, node: Node, expected: Expression, owner: str) -> Expression:
        owner = owner or self.fresh()
        home, values, has_methods = (owner, ir.STATIC), [], False
        # A table at the top of a file hands its functions to nobody yet.
        is_handed_on = "::" in self.frame.source or expected[0] == "expected"
        for member in parts_of(node):
            kind, field = member.type, member.child_by_field_name
            label = field("key") or field("name") or member
            if kind == "spread_element":
                self.define(owner, ir.BASES + ir.STATIC, self.value(first_part(member)))
                continue
            if kind not in ("pair", "method_definition", "shorthand_property_identifier"):
                self.statement(member)
                continue
            name = property_name(self.source, label)
            wanted = expected if expected == UNKNOWN else ("member", expected, name)
            if kind == "method_definition":
                value = self._method(member, home, wanted)
            else:
                if label.type == "computed_property_name":
                    self.value(label)
                with self.declaring(member):
                    value = self._member_value(field("value") or member, name, home, wanted)
                self.define(owner, ir.STATIC + name, value)
                self.mark(member, name, owner, ir.STATIC + name)
                self.keep_text(owner, ir.STATIC + name, field("value"))
                if name == "provide":
                    self.provider(node, owner)
            if expected[0] in ("instance", "await"):
                self.site("fill", member, wanted)
            if is_handed_on:
                self.passed(member, value)
            elif member.id in self.declared:
                self.held("declare", member, ("id", self.id_of(self.declared[member.id][0])))
            has_methods |= value[0] in ("function", "ref")
            if value != ir.OUTSIDE:
                values.append(value)
        if values:
            self.define(owner, ir.STATIC + ir.ANY_NAME, ("weak", either(*values[:_MOST_MEMBERS])))
        if has_methods and expected != UNKNOWN and not self.in_tests:
            self.define(owner, ir.IMPLEMENTS, expected)
        return ("object", owner)


def _this_of(home: Slot) -> Expression:
    return ("shape", home[0]) if home[1] == ir.INSTANCE else ("object", home[0])
