"""The lowering of Rust's paths, types and items. `lowering.py` adds what is inside functions."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.builder import Builder, Handlers
from repobrain.analysis.evaluator.ir import OUTSIDE, UNKNOWN, Expression
from repobrain.analysis.evaluator.namespaces import PART_OF
from repobrain.analysis.evaluator.routes import TEXT
from repobrain.analysis.languages.rust.evaluation import (
    ALONE,
    FIELD,
    GLOBS,
    PARENT,
    PRIVATE,
    REPEATED,
    TRAIT,
)
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.syntax import parts_of
from repobrain.model.ids import file_id

# Besides names, a scope may hold these.
_MODULE, _HOLDER, _GLOBS = "the module", "the holder of items", "the globs"
_BASES = ir.BASES + ir.INSTANCE
_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_NAMES = ("identifier", "type_identifier", "self", "super", "crate", "metavariable")
_LONGEST_PATH = 30


class RustItems(Builder):
    def __init__(self, path: str, source: bytes, entries: Sequence[OutlineEntry]) -> None:
        super().__init__(path, source, entries)
        self.scopes[0] = {_MODULE: ("object", ir.MODULE), _HOLDER: ("object", ir.MODULE)}
        self._types = {e.local: e for e in entries if e.kind in ("class", "type")}
        self._values: dict[Node, Expression] = {}

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "use_declaration": self._use_declaration,
            "extern_crate_declaration": self._extern_crate_declaration,
            "mod_item": self._mod_item,
            "attribute_item": self._attribute_item,
            "inner_attribute_item": self._attribute_item,
            "label": self._attribute_item,
            "lifetime": self._attribute_item,
            "visibility_modifier": self._attribute_item,
            "macro_definition": self._macro_definition,
            "type_identifier": self._type_identifier,
            "scoped_type_identifier": self._type_identifier,
            "generic_type": self._generic_type,
            "generic_type_with_turbofish": self._generic_type,
            "reference_type": self._reference_type,
            "higher_ranked_trait_bound": self._reference_type,
            "pointer_type": self._reference_type,
            "type_binding": self._reference_type,
            "trait_bounds": self._trait_bounds,
            "abstract_type": self._trait_bounds,
            "bounded_type": self._trait_bounds,
            "bracketed_type": self._trait_bounds,
            "dynamic_type": self._trait_bounds,
            "qualified_type": self._trait_bounds,
            "array_type": self._array_type,
            "tuple_type": self._tuple_type,
            "primitive_type": self._primitive_type,
            "function_type": self._function_type,
            "struct_item": self._struct_item,
            "enum_item": self._struct_item,
            "union_item": self._struct_item,
            "enum_variant": self._enum_variant,
            "type_item": self._type_item,
            "associated_type": self._type_item,
            "const_item": self._const_item,
            "static_item": self._const_item,
            "trait_item": self._trait_item,
            "impl_item": self._impl_item,
        }

    def all(self, node: Node | None) -> list[Expression]:
        skipped = ("lifetime", "attribute_item", "mutable_specifier")
        return [self.lower(child) for child in parts_of(node) if child.type not in skipped]

    def name_of(self, node: Node) -> str:
        return self.text(node.child_by_field_name("name"))

    @property
    def module(self) -> Expression:
        return self.find(_MODULE) or UNKNOWN

    # Paths.

    def named(self, node: Node | None, is_head: bool = False, depth: int = 0) -> Expression:
        """What a path names, before it is known how that is used."""
        if node is None or depth > _LONGEST_PATH:
            return UNKNOWN
        if node.type in _NAMES:
            return self.start(self.text(node), is_head)
        if node.type in ("generic_type", "generic_type_with_turbofish") and is_head:
            return self._generic_type(node)
        if node.type not in ("scoped_identifier", "scoped_type_identifier"):
            return self.lower(node)
        path, name = node.child_by_field_name("path"), self.name_of(node)
        if path is None:
            return "head", UNKNOWN, name
        holder = self.named(path, True, depth + 1)
        if holder[0] in ("head", "member"):
            self.use("type", path, holder)
        return ("above", holder, False) if name == "super" else ("member", holder, name)

    def start(self, name: str, is_head: bool) -> Expression:
        if name in ("crate", "$crate", "super"):
            return "above", self.module, name != "super"
        if name == "self" and is_head:
            return self.module
        if (found := self.find(name)) and not (is_head and found[0] == "ref"):
            return found
        opened = (*(self.find(_GLOBS) or ()), self.module)
        members = [("member", each, name) for each in opened]
        if is_head:
            return "head", ("first", *members), name.removesuffix(ALONE)
        return "first", *members, ("foreign", name)

    def _use_declaration(self, node: Node) -> None:
        holder, is_public = self.find(_HOLDER), node.children[0].type == "visibility_modifier"
        for words, alias, leaf in self.imported(node.child_by_field_name("argument"), []):
            words = words[:-1] if words[-1] == "self" and len(words) > 1 else words
            name = alias or words[-1]
            is_repeated = bool(holder) and name in words[:-1]
            first, *rest = [
                w + ALONE if is_repeated and w == name else w for w in words[:-1]
            ] + words[-1:]
            value = ("head", UNKNOWN, name) if words == [name] else self.start(first, True)
            for word in rest:
                value = ("above", value, False) if word == "super" else ("member", value, word)
            if len(words) == 1 and alias not in ("", "*") and value[0] == "head":
                value = "first", value[1], value
            self.site("import", leaf, value, file_id(self.path))
            if name == "*" and holder:
                self.define(holder[1], GLOBS, (value, is_public, {*words} <= {"super", "crate"}))
            elif name == "*":
                self.scopes[-1][_GLOBS] = (value, *(self.find(_GLOBS) or ()))
            else:
                self.site("bring", leaf, value, file_id(self.path))
                is_member = value[0] == "member" and holder
                value = ("declared", *value[1:]) if is_member else value
                self.declare(REPEATED + name if is_repeated else name, value, node)

    def imported(
        self, node: Node | None, above: list[str]
    ) -> Iterator[tuple[list[str], str, Node]]:
        """Each path of a `use`, and its alias or `*`."""
        if node is None or len(above) > _LONGEST_PATH:
            return
        if node.type == "use_list":
            for each in parts_of(node):
                yield from self.imported(each, above)
            return
        is_plain = node.type in (*_NAMES, "scoped_identifier")
        path = self.text(node if is_plain else node.child_by_field_name("path"))
        if node.type == "use_wildcard":
            path = self.text(node)
        words = [*above, *re.findall(r"[\w$#]+", path)]
        if node.type == "scoped_use_list":
            yield from self.imported(node.child_by_field_name("list"), words)
        elif words:
            alias = "*" if path.endswith("*") else self.text(node.child_by_field_name("alias"))
            yield words, alias, node

    def _extern_crate_declaration(self, node: Node) -> None:
        if alias := self.text(node.child_by_field_name("alias")):
            name = self.name_of(node)
            self.declare(alias, self.module if name == "self" else ("head", UNKNOWN, name), node)

    def declare(self, name: str, value: Expression, node: Node) -> None:
        """Puts an item into the module, the trait, the `impl` or the block that it is in."""
        if not (holder := self.find(_HOLDER)):
            self.scopes[-1][name] = value
            return
        self.define(holder[1], ir.INSTANCE + name, value)
        if holder[0] == "object" and node.children[0].type != "visibility_modifier":
            self.define(holder[1], PRIVATE + name, True)

    def item(self, node: Node, kind: str) -> tuple[Expression, OutlineEntry | None]:
        """Declares it, once. An item inside a function is no definition."""
        entry = next(iter(self.entries.get(node.id, ())), None)
        if node not in self._values:
            self._values[node] = self.definition(entry) if entry else (kind, self.fresh())
            self.declare(self.name_of(node), self._values[node], node)
        return self._values[node], entry

    def enter_block(self, node: Node) -> None:
        """A block's items are known throughout it."""
        self.scopes[-1][_HOLDER] = ()
        for child in node.named_children:
            if kind := {"function_item": "function", "struct_item": "class"}.get(child.type):
                self.item(child, kind)

    # Modules.

    def _mod_item(self, node: Node) -> None:
        name, around = self.name_of(node).removeprefix("r#"), self.module[1]
        if body := node.child_by_field_name("body"):
            module = "object", f"{around}{name}::"
            self.define(module[1], PARENT, self.module)
            self.declare(self.name_of(node), module, node)
            outer, self.scopes = self.scopes, [{_MODULE: module, _HOLDER: module}]
            self.search(body)
            self.scopes = outer
            return
        folder, file = posixpath.split(self.path)
        inner = around.replace("::", "/")
        endings = [f"{inner}{name}.rs", f"{inner}{name}/mod.rs"]
        below = file.removesuffix(".rs")
        if given := _PATH_ATTRIBUTE.search(self.attributes(node)):
            endings, below = [inner + given[1]], ""
        places = (
            {"mod": ""} if below in ("", "mod", "lib", "main") else {"mod": below, "mod beside": ""}
        )
        paths = []
        for topic, place in places.items():
            for ending in endings:
                paths.append(posixpath.normpath(posixpath.join(folder, place, ending)))
                self.names.append((f"{topic} {paths[-1]}", around))
        value = self.site("import", node, ("module", tuple(paths)), file_id(self.path))
        self.declare(self.name_of(node), value, node)

    def attributes(self, node: Node) -> str:
        found, before = "", node.prev_named_sibling
        while before and (before.type == "attribute_item" or before.is_extra):
            found += "" if before.is_extra else self.text(before)
            before = before.prev_named_sibling
        return found

    def _attribute_item(self, node: Node) -> None:
        """Holds no code."""

    def _macro_definition(self, node: Node) -> None:
        for entry in self.entries.get(node.id, ()):
            self.publish("macro", entry.name, self.definition(entry))
            if "macro_export" not in self.attributes(node):
                self.define(entry.key, PRIVATE, True)
            with self.scope(entry):
                for rule in node.named_children:
                    self.tokens(rule.child_by_field_name("right"))

    def tokens(self, node: Node | None) -> Expression:
        raise NotImplementedError

    # Types.

    def _type_identifier(self, node: Node, arguments: tuple[Expression, ...] = ()) -> Expression:
        if self.text(node) == "_":
            return UNKNOWN
        named = self.named(node, is_head=True)
        if named[0] in ("variable", "this", "instance", "outside", "array"):
            return named
        return "instance", self.use("type", node, named), arguments

    def _generic_type(self, node: Node) -> Expression:
        arguments = tuple(self.all(node.child_by_field_name("type_arguments")))
        return self._type_identifier(node.named_children[0], arguments)

    def _reference_type(self, node: Node) -> Expression:
        return self.field(node, "type")

    def _trait_bounds(self, node: Node) -> Expression:
        return ir.either(*self.all(node))

    def _array_type(self, node: Node) -> Expression:
        self.field(node, "length")
        return "array", self.field(node, "element")

    def _tuple_type(self, node: Node) -> Expression:
        return "tuple", *self.all(node)

    def _primitive_type(self, node: Node) -> Expression:
        return OUTSIDE

    def _function_type(self, node: Node) -> Expression:
        owner, parameters = self.fresh(), self.all(node.child_by_field_name("parameters"))
        self.define(owner, ir.SIGNATURE, (tuple(parameters), 0, False))
        self.define(owner, ir.RETURNS, self.field(node, "return_type"))
        return "function", owner

    def generics(self, node: Node, owner: str) -> None:
        listed = parts_of(node.child_by_field_name("type_parameters"))
        bounded = [
            (("variable", self.type_parameter(owner, self.name_of(each))), each)
            for each in listed
            if each.type in ("type_parameter", "const_parameter")
        ]
        for clause in node.named_children:
            if clause.type == "where_clause":
                bounded += [(self.field(each, "left"), each) for each in parts_of(clause)]
        for variable, each in bounded:
            limits = ir.either(self.field(each, "default_type"), self.field(each, "bounds"))
            if variable[0] == "variable":
                self.define(variable[1], ir.BOUND, limits)

    def own_type(self, value: Expression) -> Expression:
        variables = self.slots.get((value[1], ir.TYPE_PARAMETERS), ())
        return "instance", value, tuple(("variable", each) for each in variables)

    # Items.

    def _struct_item(self, node: Node) -> None:
        value, entry = self.item(node, "class")
        with self.scope(entry):
            self.generics(node, value[1])
            self.scopes[-1] |= {"Self": self.own_type(value), _HOLDER: value}
            if node.type == "enum_item":
                self.field(node, "body")
            else:
                self.fields(node, value[1])

    def _enum_variant(self, node: Node) -> None:
        value, entry = self.item(node, "getter")
        self.define(value[1], ir.RETURNS, self.find("Self") or UNKNOWN)
        with self.scope(entry):
            self.fields(node, value[1])
            self.field(node, "value")

    def fields(self, node: Node, owner: str) -> None:
        body = node.child_by_field_name("body")
        for position, declared in enumerate(body.children_by_field_name("type") if body else ()):
            self.define(owner, f"{ir.INSTANCE}{FIELD}{position}", self.lower(declared))
        for field in parts_of(body):
            if field.type == "field_declaration":
                with self.scope(entry := next(iter(self.entries.get(field.id, ())), None)):
                    getter = self.definition(entry) if entry else ("getter", self.fresh())
                    self.define(getter[1], ir.RETURNS, self.field(field, "type"))
                self.define(owner, ir.INSTANCE + FIELD + self.name_of(field), getter)

    def _type_item(self, node: Node) -> None:
        value, entry = self.item(node, "type")
        with self.scope(entry):
            self.generics(node, value[1])
            meant = ir.either(self.field(node, "type"), self.field(node, "bounds"))
            self.slots[value[1], ir.ALIAS] = [meant]
        if self.name_of(node) == "Target" and (holder := self.find(_HOLDER)):  # of `Deref`
            self.define(holder[1], _BASES, meant)

    def _const_item(self, node: Node) -> None:
        value, entry = self.item(node, "getter")
        with self.scope(entry):
            self.define(value[1], ir.RETURNS, self.field(node, "type"))
            self.field(node, "value")
        if entry and (text := self.text(node.child_by_field_name("value"))).startswith('"/'):
            self.define(entry.key, TEXT, text[1:-1])

    def _trait_item(self, node: Node) -> None:
        value, entry = self.item(node, "type")
        self.define(value[1], TRAIT, True)
        with self.scope(entry):
            self.scopes[-1] |= {"Self": ("this", ("shape", value[1])), _HOLDER: value}
            self.generics(node, value[1])
            for base in self.all(node.child_by_field_name("bounds")):
                self.define(value[1], _BASES, self.site("inherit", node, base) if entry else base)
            self.field(node, "body")

    def implementer(self, node: Node) -> OutlineEntry | None:
        """The type of an `impl`, if this file defines it: a file's links start in that file."""
        name = self.text(node.child_by_field_name("type")).partition("<")[0]
        return self._types.get(self.module[1].replace("::", ".") + name)

    def _impl_item(self, node: Node) -> None:
        part = self.fresh()
        with self.scope():
            self.generics(node, self.fresh())
            whole, trait = self.field(node, "type"), self.field(node, "trait")
            for argument in whole[2] if whole[0] == "instance" else ():
                variable = argument[1] if argument[0] == "variable" else self.fresh()
                self.slots[part, ir.TYPE_PARAMETERS].append(variable)
            self.define(part, PART_OF, whole)
            self.define(part, ir.IMPLEMENTS, trait)
            self.define(part, _BASES, trait)
            self.scopes[-1] |= {"Self": whole, _HOLDER: ("shape", part)}
            body = node.child_by_field_name("body")
            if trait != UNKNOWN:
                if heir := self.implementer(node):
                    self.site("inherit", node, trait, self.id_of(heir))
                self.names += [(f"impl {self.name_of(each)}", part) for each in parts_of(body)]
            self.lower(body)
