"""Lowers scopes, types and their members. A language's subclass says which nodes those are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.builder import Builder
from repobrain.analysis.evaluator.ir import OUTSIDE, UNKNOWN, Expression
from repobrain.analysis.evaluator.namespaces import ID, PART_OF
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.outlined.entries import OutlineEntry, dotted
from repobrain.analysis.syntax import parts_of
from repobrain.model.ids import file_id


class DeclaredParameter(NamedTuple):
    name: str
    type: Expression
    is_optional: bool = False
    is_rest: bool = False
    is_receiver: bool = False  # of an extension method


class Annotation(NamedTuple):
    """Or an attribute."""

    name: str  # without its package
    arguments: list[tuple[str, Node]]  # each with its label, or ""
    node: Node


class NominalDefinitions(Builder):
    """`scopes` also holds what surrounds the code, under `<this>`, `<return>` and the like."""

    is_csharp: bool  # where `Task` and `Task<T>` differ, and arguments and operators have names
    set_up: re.Pattern[
        str
    ]  # the annotations of what runs around each test, or each route of a class
    hooks: re.Pattern[str]  # those of other methods that a framework calls

    def __init__(
        self,
        path: str,
        source: bytes,
        entries: Sequence[OutlineEntry],
        tests: Set[str] = frozenset(),
    ) -> None:
        super().__init__(path, source, entries)
        self.tests = tests  # their keys
        self.owners: dict[int, str] = {}  # of what is declared before its node is reached
        self.scopes[0] |= {"<in>": ("scope", nominal.FILE), "<namespace>": ("namespace", "")}

    # What a language gives.

    def type(self, node: Node | None) -> Expression:
        raise NotImplementedError

    def modifiers(self, node: Node) -> Set[str]:
        raise NotImplementedError

    def annotations(self, node: Node) -> list[Annotation]:
        raise NotImplementedError

    def parameters(self, node: Node | None) -> list[DeclaredParameter]:
        raise NotImplementedError

    def type_parameters(self, node: Node) -> list[tuple[str, list[Node]]]:
        """The name and the bounds of each."""
        raise NotImplementedError

    def is_virtual(self, modifiers: Set[str]) -> bool:
        raise NotImplementedError

    def routes(self, node: Node, entry: OutlineEntry, annotations: list[Annotation]) -> None:
        """Notes what a class's or a method's annotations say about routes."""

    # Names.

    def surrounding(self, keyword: str) -> str:
        """The owner or the name that `<in>` (the scope), `<class>` or `<namespace>` stands for."""
        found = self.find(keyword)
        return str(found[1]) if found else ""

    def name_of(self, node: Node) -> str:
        return self.text(node.child_by_field_name("name"))

    def spelled(self, name: str, arity: int = 0) -> str:
        """A type's spelling."""
        return f"{name}`{arity if self.is_csharp else 0}"

    def lookup(self, *spellings: str) -> Expression:
        local = next(filter(None, map(self.find, spellings)), None)
        return local or ("name", self.surrounding("<in>"), spellings)

    def named_type(
        self, node: Node, holder: Expression | None, name: str, arguments: Sequence[Node] = ()
    ) -> Expression:
        spelling = self.spelled(name, len(arguments))
        named = ("dot", holder, (spelling,)) if holder else self.lookup(spelling)
        if named[0] == "variable":
            return named
        self.site("type", node, named)
        return "instance", named, tuple(map(self.type, arguments))

    def library(self, name: str, *arguments: Expression) -> Expression:
        return "instance", ("library", self.spelled(name, len(arguments))), arguments

    def array(self, element: Expression, dimensions: int = 1) -> Expression:
        for _ in range(dimensions):
            element = self.library(nominal.bare(nominal.ARRAY), element)
        return element

    def runs(self, action: str, node: Node, e: Expression) -> Expression:
        """A site that may run code. Outside any function, that is the file's doing."""
        if self.around and self.around.kind != "function":
            self.site("hold", node, (action, e))
            return self.site(action, node, e, file_id(self.path))
        return self.site(action, node, e)

    # Definitions.

    def entry_of(self, node: Node, name: str = "") -> OutlineEntry | None:
        entries = self.entries.get(node.id, ())
        return next((each for each in entries if not name or each.name == name), None)

    def owner_of(self, node: Node, entry: OutlineEntry | None) -> str:
        if entry:
            return str(self.definition(entry)[1])
        return self.owners.pop(node.id, "") or self.fresh()

    def member(self, spelling: str, value: Expression, modifiers: Set[str] = frozenset()) -> None:
        cls = self.surrounding("<class>")
        side = ir.INSTANCE
        if "explicit" in modifiers:
            side = nominal.EXPLICIT
        elif (
            "private" in modifiers
            and "protected" not in modifiers
            and (cls, PART_OF) not in self.slots
        ):
            side = nominal.PRIVATE
        self.define(cls, side + spelling, value)

    def generic(self, owner: str, declared: list[tuple[str, list[Node]]]) -> tuple[Expression, ...]:
        variables = [self.type_parameter(owner, self.spelled(name)) for name, _ in declared]
        for variable, (_, bounds) in zip(variables, declared, strict=True):
            for bound in bounds:
                if bound.type == "struct":
                    self.define(variable, nominal.IS_STRUCT, True)
                else:
                    self.define(variable, ir.BOUND, self.type(bound))
        return tuple(("variable", each) for each in variables)

    def annotate(self, node: Node, entry: OutlineEntry | None) -> list[Annotation]:
        annotations = self.annotations(node)
        for name, arguments, written in annotations:
            self.site("type", written, self.lookup(*map(self.spelled, (name + "Attribute", name))))
            for _, value in arguments:
                self.lower(value)
        if entry and entry.kind != "variable":
            self.routes(node, entry, annotations)
        return annotations

    @contextmanager
    def declared_type(self, node: Node, bases: Iterable[Node]) -> Iterator[str]:
        """Yields its owner, inside its scope."""
        entry, declared = self.entry_of(node), self.type_parameters(node)
        name, owner = self.name_of(node), self.owner_of(node, entry)
        spelling, named = self.spelled(name, len(declared)), ("named", owner)
        namespace, outer = self.surrounding("<namespace>"), self.surrounding("<class>")
        if "partial" in self.modifiers(node):
            container = dotted(namespace, entry.scope.local if entry else outer)
            self.publish(f"partial {container}", spelling, named)
            named = ("whole", f"partial {container} {spelling}")
            self.define(owner, PART_OF, named)
        if self.find("<return>"):
            self.scopes[-1][spelling] = named
        elif outer:
            self.member(spelling, named)
        else:
            self.publish(namespace, spelling, named)
        self.define(owner, nominal.NAME, name)
        with self.scope(entry):
            this = "instance", named, self.generic(owner, declared)
            written = [(base, self.type(base)) for base in bases]
            for base, supertype in written if entry else ():
                self.site("inherit", base, supertype)
            self.enter_type(owner, this, [supertype for _, supertype in written])
            self.annotate(node, entry)
            yield owner

    def enter_type(self, owner: str, this: Expression, bases: Sequence[Expression]) -> None:
        for base in bases:
            self.define(owner, ir.BASES + ir.INSTANCE, base)
        self.define(owner, nominal.OUTER, self.surrounding("<in>"))
        self.define(owner, nominal.SELF, this)
        self.scopes[-1] |= {
            "<in>": ("scope", owner),
            "<class>": ("scope", owner),
            "<this>": this,
            "<super>": ("super", owner),
            "<return>": (),
        }

    def signature(self, owner: str, parameters: Sequence[DeclaredParameter]) -> None:
        required = sum(not (each.is_optional or each.is_rest) for each in parameters)
        types = tuple(each.type for each in parameters)
        self.define(owner, ir.SIGNATURE, (types, required, any(p.is_rest for p in parameters)))
        if self.is_csharp:
            self.define(owner, nominal.PARAMETER_NAMES, tuple(each.name for each in parameters))

    def bind(self, parameters: Iterable[DeclaredParameter]) -> None:
        for each in parameters:
            self.local(each.name, each.type)

    @contextmanager
    def declared_function(
        self, node: Node, spelling: str, returns: Node | None, tag: str = "function"
    ) -> Iterator[str]:
        """Yields its owner, inside its scope. It is a member unless it has no spelling."""
        entry, modifiers = self.entry_of(node), self.modifiers(node)
        owner, cls = self.owner_of(node, entry), self.around
        with self.scope(entry):
            self.generic(owner, self.type_parameters(node))
            parameters = self.parameters(node.child_by_field_name("parameters"))
            if extended := self.find("<extension>"):
                parameters.insert(0, DeclaredParameter("", extended, is_receiver=True))
            self.signature(owner, parameters)
            self.bind(parameters)
            result = self.type(returns) if returns else self.find("<this>") or UNKNOWN
            self.define(owner, ir.RETURNS, result)
            self.scopes[-1]["<return>"] = ("declared", result)
            if spelling:
                self.member(spelling, (tag, owner), modifiers)
            if self.is_virtual(modifiers):
                self.define(owner, nominal.IS_VIRTUAL, True)
            if parameters and parameters[0].is_receiver:
                self.member(nominal.EXTENSION + spelling, (tag, owner))
                namespace = self.surrounding("<namespace>")
                self.publish(namespace, nominal.EXTENSION + spelling, (tag, owner))
            marks = [each.name for each in self.annotate(node, entry)]
            if entry and entry.kind == "function" and cls and spelling:
                self.names.append((f".{spelling}", owner))
                self.called_from_outside(node, spelling, (tag, owner), cls, [*marks, *modifiers])
            yield owner

    def called_from_outside(
        self, node: Node, spelling: str, function: Expression, cls: OutlineEntry, marks: list[str]
    ) -> None:
        this = self.find("<this>") or UNKNOWN
        if function[1] in self.tests:
            self.site("fixture", node, this)
        elif any(map(self.set_up.fullmatch, marks)):
            self.member(nominal.SET_UP, function)
        elif any(map(self.hooks.fullmatch, marks)):
            self.site("hook", node, (this, spelling, function), self.id_of(cls))

    @contextmanager
    def declared_variable(self, node: Node, name: str) -> Iterator[str]:
        """A field. Yields its owner, whose RETURNS is for its type."""
        entry = self.entry_of(node, name)
        owner = self.owner_of(node, entry)
        self.member(name, ("getter", owner), self.modifiers(node))
        with self.scope(entry):
            self.annotate(node, entry)
            yield owner

    def accessor(
        self, name: str, variable: str, parameters: Sequence[DeclaredParameter] = ()
    ) -> None:
        """A method that the compiler writes for a field, and that counts as a use of it."""
        owner = self.fresh()
        self.signature(owner, parameters)
        for aspect in (ID, ir.RETURNS):
            self.slots[owner, aspect] = self.slots.get((variable, aspect), [])[:]
        self.member(f"{name}()", ("function", owner))

    def implied_constructor(self, parameters: Sequence[DeclaredParameter]) -> None:
        """One without a body, as of a record."""
        owner = self.fresh()
        self.signature(owner, parameters)
        self.define(owner, ir.RETURNS, self.find("<this>") or OUTSIDE)
        self.member(nominal.CONSTRUCTOR, ("function", owner))

    def calls_base(self, node: Node) -> None:
        """What a constructor does first, unless it says otherwise."""
        self.site("imply", node, self.find("<super>") or UNKNOWN)


def child(node: Node | None, *types: str) -> Node | None:
    return next((each for each in node.children if each.type in types), None) if node else None


def children(node: Node | None, *types: str) -> list[Node]:
    return [each for each in parts_of(node) if each.type in types]


def last(node: Node | None) -> Node | None:
    return next(reversed(parts_of(node)), None)
