"""One walk over a Go file, which gives its slots and sites."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.builder import Builder, Handlers
from repobrain.analysis.evaluator.ir import OUTSIDE, UNKNOWN, Expression
from repobrain.analysis.evaluator.namespaces import PART_OF
from repobrain.analysis.evaluator.routes import TEXT
from repobrain.analysis.languages.go.evaluation import IMPORTS, INTERFACE, METHODS
from repobrain.analysis.languages.go.modules import folder_of
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.syntax import parts_of
from repobrain.model.ids import file_id

_PREDECLARED = re.compile(
    r"any|bool|byte|error|rune|string|comparable|uintptr|(?:u?int|float|complex)\d*"
    r"|append|cap|clear|close|copy|delete|len|make|max|min|new|panic|print(?:ln)?|recover"
)
_AROUND_NAME = re.compile(r"^.*/(?!v\d+$)(?:go-)?|[/.]v\d+$|[-.]go$")
_NOT_THE_TYPE = re.compile(r"\b\w+\.(?=\w)|\b\w+ (?=[\w*\[])|\s")  # packages, and names
_PATH = re.compile(r'"([^"]*/[^"]*)"')
_MEMBERS = ir.INSTANCE


class GoLowering(Builder):
    def __init__(self, path: str, source: bytes, entries: Sequence[OutlineEntry]) -> None:
        super().__init__(path, source, entries)
        self.package = folder_of(path)
        self.own = {e.name for e in entries if e.local == e.name}
        self.imports: dict[str, tuple[Expression, Node]] = {}
        self.opened: list[Expression] = []  # by `import . "…"`

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "identifier": self._identifier,
            "selector_expression": self._selector_expression,
            "package_clause": self._package_clause,
            "import_spec": self._import_spec,
            "type_identifier": self._type_identifier,
            "qualified_type": self._type_identifier,
            "generic_type": self._generic_type,
            "pointer_type": self._pointer_type,
            "literal_element": self._pointer_type,
            "negated_type": self._pointer_type,
            "parenthesized_expression": self._pointer_type,
            "parenthesized_type": self._pointer_type,
            "type_constraint": self._pointer_type,
            "type_elem": self._pointer_type,
            "variadic_argument": self._pointer_type,
            "slice_type": self._slice_type,
            "array_type": self._slice_type,
            "implicit_length_array_type": self._slice_type,
            "map_type": self._map_type,
            "channel_type": self._map_type,
            "struct_type": self._struct_type,
            "interface_type": self._interface_type,
            "type_spec": self._type_spec,
            "type_alias": self._type_spec,
            "func_literal": self._func_literal,
            "function_type": self._func_literal,
            "function_declaration": self._function_declaration,
            "method_declaration": self._method_declaration,
            "block": self._block,
            "communication_case": self._block,
            "default_case": self._block,
            "expression_case": self._block,
            "expression_switch_statement": self._block,
            "for_statement": self._block,
            "if_statement": self._block,
            "var_spec": self._var_spec,
            "const_spec": self._var_spec,
            "short_var_declaration": self._short_var_declaration,
            "assignment_statement": self._short_var_declaration,
            "range_clause": self._short_var_declaration,
            "receive_statement": self._short_var_declaration,
            "inc_statement": self._inc_statement,
            "dec_statement": self._inc_statement,
            "type_switch_statement": self._type_switch_statement,
            "call_expression": self._call_expression,
            "type_conversion_expression": self._type_conversion_expression,
            "type_assertion_expression": self._type_conversion_expression,
            "composite_literal": self._composite_literal,
            "index_expression": self._index_expression,
            "unary_expression": self._unary_expression,
            "slice_expression": self._slice_expression,
            "binary_expression": self._binary_expression,
            "int_literal": self._int_literal,
            "float_literal": self._int_literal,
            "interpreted_string_literal": self._int_literal,
            "raw_string_literal": self._int_literal,
        }

    def all(self, node: Node | None) -> list[Expression]:
        return [self.lower(child) for child in parts_of(node)]

    def names_in(self, declaration: Node) -> list[str]:
        """One without a name still declares one thing."""
        return [self.text(each) for each in declaration.children_by_field_name("name")] or [""]

    # Names.

    def named(self, node: Node) -> Expression:
        """What an identifier or a selector names, before it is known how that is used."""
        if node.type in ("identifier", "type_identifier"):
            name = self.text(node)
            if found := self.find(name):
                return found
            member = "member", ("namespace", self.package), name
            if _PREDECLARED.fullmatch(name) and name not in self.own and name not in ("min", "max"):
                return OUTSIDE
            others = [("member", each, name) for each in self.opened]
            return ("first", member, *others) if others else member
        if node.type not in ("selector_expression", "qualified_type"):
            return self.lower(node)
        operand, name = node.named_children[0], self.text(node.named_children[-1])
        if operand.type not in ("identifier", "package_identifier"):
            return "member", self.lower(operand), name
        word = self.text(operand)
        if found := self.find(word):
            return "member", found, name
        if word in self.imports:
            package, spec = self.imports[word]
            return self.site("import", spec, ("member", package, name), file_id(self.path))
        holder = self.use("read", operand, self.named(operand))
        return "member", ("first", holder, ("imported", word)), name

    def _identifier(self, node: Node) -> Expression:
        return self.use("read", node, self.named(node))

    def _selector_expression(self, node: Node) -> Expression:
        return self.use("read", node.named_children[-1], self.named(node))

    def _package_clause(self, node: Node) -> None:
        name = self.text(node.named_children[-1]) if node.named_children else ""
        if name == "main" or name.endswith("_test"):  # nothing imports these
            self.package += f":{name}"
        elif name != self.package.rpartition("/")[2]:
            self.publish(self.package, f"package {name}", OUTSIDE)

    def _import_spec(self, node: Node) -> None:
        path = self.text(node.child_by_field_name("path"))[1:-1]
        name, package = self.text(node.child_by_field_name("name")), ("package", path)
        self.site("import", node, ("member", package, "init"))
        if name == ".":
            self.opened.append(package)
        elif not name:
            self.define(ir.MODULE, IMPORTS, package)
        self.imports[name or _AROUND_NAME.sub("", path)] = package, node

    # Types.

    def _type_identifier(self, node: Node, arguments: tuple[Expression, ...] = ()) -> Expression:
        named = self.named(node)
        if named[0] in ("variable", "outside"):
            return named
        if named[1] == ("package", "iter") and arguments:
            return "map", arguments[0], arguments[-1]
        return "instance", self.use("type", node, named), arguments

    def _generic_type(self, node: Node) -> Expression:
        arguments = tuple(self.all(node.child_by_field_name("type_arguments")))
        return self._type_identifier(node.named_children[0], arguments)

    def _pointer_type(self, node: Node) -> Expression:
        return ir.either(*self.all(node))

    def _slice_type(self, node: Node) -> Expression:
        self.field(node, "length")
        return "array", self.field(node, "element")

    def _map_type(self, node: Node) -> Expression:
        value = self.field(node, "value")
        return "map", self.field(node, "key") if node.type == "map_type" else value, value

    def _struct_type(self, node: Node, owner: str = "") -> Expression:
        owner = owner or self.fresh()
        for field in parts_of(node.named_children[-1] if node.named_children else None):
            entries = {entry.name: entry for entry in self.entries.get(field.id, ())}
            declared = field.child_by_field_name("type")
            for name in self.names_in(field):
                with self.scope(entry := entries.get(name)):
                    getter = self.definition(entry) if entry else ("getter", self.fresh())
                    self.define(getter[1], ir.RETURNS, value := self.lower(declared))
                if not name and declared:
                    self.embed(owner, field, value)
                    name = self.text(declared).partition("[")[0].rpartition(".")[2]
                self.define(owner, _MEMBERS + name, getter)
        return "shape", owner

    def _interface_type(self, node: Node, owner: str = "") -> Expression:
        owner = owner or self.fresh()
        self.define(owner, INTERFACE, True)
        for element in parts_of(node):
            if element.type == "method_elem":
                self.method(element, owner, "interface")
            else:
                self.embed(owner, element, self.lower(element))
        return "shape", owner

    def embed(self, owner: str, node: Node, base: Expression) -> None:
        self.define(owner, ir.BASES + _MEMBERS, base)
        if self.around and self.around.key == owner and base[0] == "instance":
            self.site("inherit", node, base)

    def _type_spec(self, node: Node) -> None:
        entry = next(iter(self.entries.get(node.id, ())), None)
        name, declared = (
            self.text(node.child_by_field_name("name")),
            node.child_by_field_name("type"),
        )
        value = self.definition(entry) if entry else ("type", self.fresh())
        if entry:
            self.publish(self.package, name, value)
        else:
            self.scopes[-1][name] = value
        with self.scope(entry):
            self.generics(node, owner := value[1])
            if node.type == "type_alias":
                self.define(owner, ir.ALIAS, self.lower(declared))
            elif declared and declared.type == "interface_type":
                self._interface_type(declared, owner)
            else:
                if declared and declared.type == "struct_type":
                    self._struct_type(declared, owner)
                else:
                    self.define(owner, ir.BASES + _MEMBERS, self.lower(declared))
                if entry:
                    self.site("satisfy", node, ("shape", owner))

    def generics(self, node: Node, owner: str) -> None:
        declared = [
            (self.type_parameter(owner, self.text(name)), each)
            for each in parts_of(node.child_by_field_name("type_parameters"))
            for name in each.children_by_field_name("name")
        ]
        for variable, each in declared:
            self.define(variable, ir.BOUND, self.field(each, "type"))

    # Functions.

    def _func_literal(self, node: Node) -> Expression:
        entry = next(iter(self.entries.get(node.id, ())), None)
        value = self.definition(entry) if entry else ("function", self.fresh())
        with self.scope(entry):
            self.generics(node, value[1])
            lists = map(node.child_by_field_name, ("receiver", "parameters", "result"))
            receiver, parameters, results = [list(self.parameters(each)) for each in lists]
            types = [declared for _, declared in results]
            self.define(value[1], ir.RETURNS, types[0] if len(types) == 1 else ("tuple", *types))
            self.define(value[1], ir.SIGNATURE, (tuple(t for _, t in parameters), 0, False))
            if body := node.child_by_field_name("body"):
                for name, declared in (*receiver, *results):
                    self.local(name, declared)
                for position, (name, declared) in enumerate(parameters):
                    self.parameter(position, name, declared)
                self.search(body)
        return value

    def parameter(self, position: int, name: str, declared: Expression) -> None:
        self.local(name, declared)

    def parameters(self, node: Node | None) -> Iterator[tuple[str, Expression]]:
        if node and node.type != "parameter_list":
            yield "", self.lower(node)
            return
        for each in parts_of(node):
            declared = self.field(each, "type")
            if each.type == "variadic_parameter_declaration":
                declared = "array", declared
            for name in self.names_in(each):
                yield name, declared

    def _function_declaration(self, node: Node) -> None:
        name = self.text(node.child_by_field_name("name"))
        self.publish(self.package, name, self._func_literal(node))

    def _method_declaration(self, node: Node) -> None:
        if not (entries := self.entries.get(node.id)):
            self._func_literal(node)
            return
        receiver = entries[0].captures["owner"][0]
        part = f"{self.text(receiver)}()"
        self.define(part, PART_OF, ("instance", self.named(receiver), ()))
        arguments = (
            receiver.parent.child_by_field_name("type_arguments") if receiver.parent else None
        )
        with self.scope():
            for position, name in enumerate(parts_of(arguments)):
                self.define(part, ir.TYPE_PARAMETERS, variable := f"{part}{ir.LOCAL}{position}")
                self.scopes[-1][self.text(name)] = "variable", variable
            self.method(node, part, "method")

    def method(self, node: Node, owner: str, topic: str) -> None:
        name, value = self.text(node.child_by_field_name("name")), self._func_literal(node)
        self.define(owner, _MEMBERS + name, value)
        # With type parameters, the types may be any.
        is_generic = (owner, ir.TYPE_PARAMETERS) in self.slots
        types = "->".join(
            self.spelled(node.child_by_field_name(f)) for f in ("parameters", "result")
        )
        self.define(owner, METHODS, (name, "?" if is_generic else types))
        if node.id in self.entries:
            self.names += [(f"{topic} {name}", owner), (f".{name}", value[1])]

    def spelled(self, node: Node | None) -> str:
        """The types of a list of parameters, such that two packages spell them alike."""
        if node and node.type == "parameter_list":
            return ",".join(
                self.spelled(each.child_by_field_name("type"))
                for each in parts_of(node)
                for _ in self.names_in(each)
            )
        return _NOT_THE_TYPE.sub("", self.text(node)).replace("interface{}", "any")

    # Statements.

    def _block(self, node: Node) -> None:
        with self.scope():
            self.search(node)

    def values(self, node: Node | None, count: int) -> list[Expression]:
        """One for each of so many names."""
        values = self.all(node) if node and node.type == "expression_list" else [self.lower(node)]
        if count > 1 and len(values) == 1 and values[0][0] == "call":
            return [("item", values[0], position) for position in range(count)]
        return [*values, *[OUTSIDE] * count][:count]

    def _var_spec(self, node: Node) -> None:
        names = [self.text(n) for n in node.children_by_field_name("name") if n.is_named]
        entries = {entry.name: entry for entry in self.entries.get(node.id, ())}
        values: list[Expression] = []
        for entry in entries.values() or [None]:
            with self.scope(entry):
                declared, given = self.field(node, "type"), node.child_by_field_name("value")
                values = self.values(given, len(names))
            if declared != UNKNOWN:
                values = [declared] * len(names)
            elif not given and (earlier := self.repeated(node)):
                values = [earlier] * len(names)
        for name, value in zip(names, values, strict=True):
            if name in entries:
                self.publish(self.package, name, self.definition(entries[name]))
                self.define(entries[name].key, ir.RETURNS, value)
                if found := _PATH.fullmatch(self.text(node.child_by_field_name("value"))):
                    self.define(entries[name].key, TEXT, found[1])
            else:
                self.local(name, value)
        self._constant = values[0] if values else UNKNOWN

    _constant: Expression = UNKNOWN

    def repeated(self, node: Node) -> Expression | None:
        """A constant without a value repeats the one before it."""
        return self._constant if node.type == "const_spec" else None

    def _short_var_declaration(self, node: Node) -> None:
        left, right = parts_of(node.child_by_field_name("left")), node.child_by_field_name("right")
        if node.type == "range_clause":
            ranged = self.lower(right)
            values: list[Expression] = [("ranged", ranged, 0), ("ranged", ranged, 1)]
        else:
            values = self.values(right, len(left))
        is_new = any(child.type == ":=" for child in node.children)
        for target, value in zip(left, values, strict=False):
            if not is_new:
                self.assigned(target, self.written(target), value)
            elif (name := self.text(target)) not in self.scopes[-1]:
                self.local(name, value)

    def assigned(self, node: Node, target: Expression, value: Expression) -> None:
        """An assignment changes no type, so only routes have a use for it."""

    def written(self, node: Node) -> Expression:
        if node.type not in ("identifier", "selector_expression"):
            return self.lower(node)
        return UNKNOWN if self.text(node) == "_" else self.use("write", node, self.named(node))

    def _inc_statement(self, node: Node) -> None:
        self.written(node.named_children[0])

    def _type_switch_statement(self, node: Node) -> None:
        with self.scope():
            self.field(node, "initializer")
            value, name = self.field(node, "value"), self.text(node.child_by_field_name("alias"))
            for case in node.named_children:
                if case.type in ("type_case", "default_case"):
                    types = [
                        self.lower(t) for t in case.children_by_field_name("type") if t.is_named
                    ]
                    with self.scope():
                        self.local(name, types[0] if len(types) == 1 else value)
                        for body in case.named_children:
                            if body.type == "statement_list":
                                self.search(body)

    # Expressions.

    def _call_expression(self, node: Node) -> Expression:
        function = node.named_children[0]
        types = tuple(self.all(node.child_by_field_name("type_arguments")))
        if function.type == "type_instantiation_expression":
            function, *given = parts_of(function)
            types = tuple(map(self.lower, given))
        callee, arguments = self.named(function), self.all(node.child_by_field_name("arguments"))
        if callee == OUTSIDE:
            gives_first = arguments and self.text(function) in ("new", "make", "append")
            return arguments[0] if gives_first else OUTSIDE
        if callee[0] == "item" and function.type == "index_expression":
            self.use("call", function, callee[1])  # perhaps f[T](…)
        elif callee[0] in ("member", "first"):
            self.use("call", (function.named_children or [function])[-1], callee)
        return "call", callee, tuple(arguments), types

    def _type_conversion_expression(self, node: Node) -> Expression:
        operand, declared = self.field(node, "operand"), node.child_by_field_name("type")
        if (
            node.type == "type_assertion_expression"
            or not declared
            or declared.type != "generic_type"
        ):
            return self.lower(declared)
        # The grammar cannot tell `f[T](x)` from a conversion.
        callee = self.use("call", node, self.named(declared.named_children[0]))
        return "call", callee, (operand,), tuple(self.all(declared.named_children[-1]))

    def _composite_literal(self, node: Node) -> Expression:
        declared = self.field(node, "type")
        if declared[0] == "instance":
            self.use("read", node, declared[1])
        self.fill(node.child_by_field_name("body"), declared)
        return declared

    def fill(self, body: Node | None, declared: Expression, depth: int = 0) -> None:
        """Inner literals may leave their type out."""
        for element in parts_of(body):
            *keys, value = parts_of(element) if element.type == "keyed_element" else [element]
            for key in keys:
                word = key.named_children[0] if key.named_children else key
                if word.type != "identifier" or declared[0] in ("map", "array"):
                    self.lower(word)
                elif declared[0] != "shape":
                    field = "member", declared, self.text(word)
                    self.use("write", word, ("first", field, self.named(word)))
            inner = value.named_children[0] if value.named_children else value
            if inner.type == "literal_value" and depth < 20:
                item = declared[-1] if declared[0] in ("map", "array") else ("item", declared, None)
                self.fill(inner, item, depth + 1)
            else:
                self.lower(inner)

    def _index_expression(self, node: Node) -> Expression:
        self.field(node, "index")
        return "item", self.field(node, "operand"), None

    def _unary_expression(self, node: Node) -> Expression:
        operand = self.field(node, "operand")
        return ("item", operand, None) if node.children[0].type == "<-" else operand

    def _slice_expression(self, node: Node) -> Expression:
        return next(iter(self.all(node)), UNKNOWN)

    def _binary_expression(self, node: Node) -> Expression:
        left, right = self.field(node, "left"), self.field(node, "right")
        return right if left == OUTSIDE else left

    def _int_literal(self, node: Node) -> Expression:
        return OUTSIDE
