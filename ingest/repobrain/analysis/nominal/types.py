"""What names mean, what members a type has, and what it derives from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from posixpath import commonpath
from typing import Any

from repobrain.analysis.evaluator import forms, ir
from repobrain.analysis.evaluator.evaluation import Handlers
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.namespaces import Namespaces, qualified
from repobrain.analysis.evaluator.values import Bindings, Value, Values, bound
from repobrain.analysis.nominal import forms as nominal_forms
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.ir import LIBRARY, bare
from repobrain.analysis.outlined.entries import dotted

_MOST_ANCESTORS = 60
_NUMBERS = ("int", "uint", "long", "ulong", "float", "double", "decimal")  # narrowest first


class Types(Namespaces):
    """A value is an "instance" of a type of the project or the library, a "variable" for a type
    parameter, "foreign" if only its type's name is known, or "outside" if not even that is.
    """

    conversions: Mapping[str, Sequence[str]]  # of each primitive or sealed type, best first
    aliases: Mapping[str, str] = {}
    is_csharp: bool
    text_type: str
    root_type: str

    def first(self, value: Value, aspect: str) -> Any:
        return next(iter(self.view.slot(value.path, value.owner, aspect)), None)

    def name_of(self, value: Value) -> str:
        """That of a type which the project does not define; else ""."""
        if value.kind == "foreign":
            return value.owner
        is_named = value.path == LIBRARY and value.kind == "instance"
        return str(self.first(value, nominal.NAME)) if is_named else ""

    def variables(self, generic: Value) -> list[tuple[str, str]]:
        owners = self.view.slot(generic.path, generic.owner, ir.TYPE_PARAMETERS)
        return [(generic.path, owner) for owner in owners]

    def type_arguments(self, value: Value) -> Sequence[Values]:
        if value.kind != "instance":
            return value.items
        return [bound(value.bindings, each) for each in self.variables(value)]

    def signature(self, function: Value) -> ir.FunctionType:
        return self._signature(function)

    def parameter_types(self, function: Value) -> list[Values]:
        return self.each_of(self.signature(function).parameters, function.path, function.bindings)

    # Ancestors and members.

    def ancestors(self, value: Value) -> Values:
        """The type and all that it derives from: classes first, and each before its own bases."""
        return self.once((value, "ancestors"), self._line, value) or (value,)

    def supertypes(self, value: Value) -> Values:
        if value.kind == "variable":
            return self.slot(value.path, value.owner, ir.BOUND)
        return self.bases(value) if value.kind == "instance" else ()

    def _line(self, value: Value) -> Values:
        line = [each for base in self.supertypes(value) for each in self.ancestors(base)]
        latest = {(each.path, each.owner): each for each in reversed(line)}
        return (value, *reversed(latest.values()))[:_MOST_ANCESTORS]

    def own(self, value: Value, spelling: str, sides: Iterable[str] = ()) -> Values:
        """The members that a type declares itself."""
        if value.kind != "instance":
            return ()
        is_here = value.path == self.view.path
        sides = sides or ((ir.INSTANCE, nominal.PRIVATE) if is_here else (ir.INSTANCE,))
        return tuple(
            member
            for part in self.parts(value)
            for side in sides
            for e in self.view.slot(part.path, part.owner, side + spelling)
            for member in self.evaluate(e, part.path, part.bindings)
        )

    def _search(self, value: Value, name: str, receiver: Value) -> Values:
        if value.kind == "namespace":
            return self.found_in(value.owner, name)
        if value.kind == "record":
            names = value.owner.split(",")
            pairs = enumerate(zip(names, value.items, strict=False), 1)
            return next((item for n, (each, item) in pairs if name in (each, f"Item{n}")), ())
        if not name.endswith("()"):
            if found := self.own(value, name):
                return found[:1]
            return next(filter(None, (self.own(a, name) for a in self.ancestors(value)[1:])), ())
        methods = [found for each in self.ancestors(value) if (found := self.own(each, name))]
        if value.kind == "instance":
            methods += filter(None, [self.own(self.library(self.root_type + "`0")[0], name)])
        if len(methods) < 2:
            return methods[0] if methods else ()
        visible: dict[object, Value] = {}
        for declared in methods:
            visible = {self.erased(each): each for each in declared} | visible
        return tuple(each for declared in methods for each in declared if each in visible.values())

    def erased(self, function: Value) -> tuple[object, ...]:
        """What a method has in common with those that override it."""
        own = self.variables(function)

        def key(values: Values) -> object:
            if not values:
                return None
            value = values[0]
            if (value.path, value.owner) in own:
                return own.index((value.path, value.owner))
            arguments = self.type_arguments(value) if self.is_csharp else ()
            if self.name_of(value) == bare(nominal.ARRAY):
                arguments = self.type_arguments(value)
            return value.path, value.owner, *map(key, arguments)

        arity = len(own) if self.is_csharp else 0
        return arity, *map(key, self.parameter_types(function))

    def among(self, holders: Values, spellings: Sequence[str]) -> Values:
        for spelling in spellings:
            if found := [m for each in holders for m in self._lookup(each, spelling, each)]:
                return tuple(dict.fromkeys(found))
        return ()

    # Names.

    def project_of(self, path: str) -> str | None:
        return self.view.module(path, "")

    def found_in(self, namespace: str, spelling: str) -> Values:
        full = qualified(namespace, spelling)
        paths = [path for path, _ in self.view.offered(("name", full, ""))]
        if len(paths) > 1 and "`" in spelling:  # several modules have a type of this name
            paths = [max(paths, key=lambda path: len(commonpath([path, self.view.path])))]
        return tuple(
            value
            for path in paths
            for e in self.view.slot(path, ir.MODULE, full)
            for value in self.evaluate(e, path)
        )

    def library(self, spelling: str) -> Values:
        name = bare(spelling)
        arity = spelling[len(name) :] if self.is_csharp else "`0"
        name = self.aliases.get(name, name)
        declared = self.slot(LIBRARY, ir.MODULE, qualified("", name + arity))
        return declared or self.pool.make("foreign", owner=name)

    def scopes(self, path: str, scope: str) -> Iterator[str]:
        while scope:
            yield scope
            scope = next(iter(self.view.slot(path, scope, nominal.OUTER)), "")

    def holders(self, path: str, scope: str) -> Iterator[Values]:
        """Where a scope's names come from, in the order of their precedence."""
        yield self.slot(path, scope, nominal.SELF)
        namespaces = self.view.slot(path, scope, nominal.NAMESPACES)
        yield from (self.pool.make("namespace", owner=each) for each in namespaces[:1])
        yield self.once((path, scope, "opened"), self._opened, path, scope)
        yield from (self.pool.make("namespace", owner=each) for each in namespaces[1:])

    def _opened(self, path: str, scope: str) -> Values:
        opened = [(path, e) for e in self.view.slot(path, scope, nominal.OPENS)]
        if scope == nominal.FILE and self.is_csharp:
            full = qualified("", nominal.GLOBAL_OPENS)
            for other in self.neighbours(path, full):
                opened += [(other, e) for e in self.view.slot(other, ir.MODULE, full)]
        return tuple(value for where, e in opened for value in self.evaluate(e, where))

    def neighbours(self, path: str, full: str) -> list[str]:
        """The files of the same project that publish this name."""
        project, offers = self.project_of(path), self.view.offered(("name", full, ""))
        return [other for other, _ in offers if self.project_of(other) == project]

    def extensions(self, path: str, scope: str, spelling: str) -> Values:
        found = (
            self.among(holders, [nominal.EXTENSION + spelling])
            for each in self.scopes(path, scope)
            for holders in self.holders(path, each)
        )
        return tuple(dict.fromkeys(method for methods in found for method in methods))

    def declarations(self, e: Expression, path: str, bindings: Bindings = ()) -> Values:
        if e[0] == "name":
            return self.once((e, path, "declared"), self._nearest, path, e[1], e[2])
        if e[0] != "dot":
            return self.evaluate(e, path, bindings)
        holders = self.evaluate(e[1], path, bindings)
        found = self.among(holders, e[2])
        if found or not holders or holders[0].kind != "namespace":
            return found
        return self._unknown([each.owner for each in holders], e[2])

    def _nearest(self, path: str, innermost: str, spellings: Sequence[str]) -> Values:
        name, namespaces = bare(spellings[0]), [""]
        for scope in self.scopes(path, innermost) if path != LIBRARY else ():
            if aliased := self.slot(path, scope, ir.ALIAS + name):
                return aliased
            if holders := self.slot(path, scope, nominal.FROM + name):
                return self.among(holders, spellings) or self._unknown([name], spellings)
            for holders in self.holders(path, scope):
                if found := self.among(holders, spellings):
                    return found
            if self.is_csharp:
                namespaces += self.view.slot(path, scope, nominal.NAMESPACES)
        full = qualified("", ir.ALIAS + name)
        for other in self.neighbours(path, full) if self.is_csharp else ():
            return self.slot(other, ir.MODULE, full)
        return self._unknown(namespaces, spellings)

    def _unknown(self, namespaces: Iterable[str], spellings: Sequence[str]) -> Values:
        """What the project does not declare is the library's, or may be a namespace."""
        spelling = next((each for each in spellings if "`" in each), "")
        if not spelling:
            return ()
        if (known := self.library(spelling))[0].kind != "foreign":
            return known
        names = dict.fromkeys(dotted(each, bare(spelling)) for each in namespaces)
        return tuple(self.pool.make("namespace", owner=name)[0] for name in names)

    # Expressions.

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "name": self._name,
            "dot": self._name,
            "named": self._named,
            "whole": self._whole,
            "library": self._library,
            "super": self._base_type,
            "nullable": self._nullable,
            "record": self._record,
            "lambda": self._lambda,
            "sum": self._sum,
            "common": self._common,
        }

    def _name(
        self, e: nominal_forms.Name | nominal_forms.Dot, path: str, bindings: Bindings
    ) -> Values:
        found = self.declarations(e, path, bindings)
        return self._read(found[0]) if found and found[0].kind == "getter" else found

    def _named(self, e: nominal_forms.Named, path: str, bindings: Bindings) -> Values:
        return self.pool.make("instance", path, e[1])

    def _whole(self, e: nominal_forms.Whole, path: str, bindings: Bindings) -> Values:
        _, name = e
        paths = self.neighbours(path, name)
        return self.slot(paths[0], ir.MODULE, name)[:1] if paths else ()

    def _library(self, e: nominal_forms.Library, path: str, bindings: Bindings) -> Values:
        return self.library(e[1])

    def _instance(self, e: forms.Instance, path: str, bindings: Bindings) -> Values:
        _, of_type, types = e
        named = self.evaluate(of_type, path)
        if not named:
            return self.pool.outside
        value, outside = named[0], self.pool.outside
        given = tuple(each[:1] or outside for each in self.each_of(types, path, bindings))
        if value.kind in ("namespace", "foreign"):
            name = value.owner.rpartition(".")[2]
            return self.pool.make("foreign", owner=self.aliases.get(name, name), items=given)
        if value.bindings or not (variables := self.variables(value)):
            return (value,)
        given += (outside,) * len(variables)
        pairs = tuple(zip(variables, given, strict=False))
        return self.pool.make("instance", value.path, value.owner, pairs)

    def _variable(self, e: forms.Variable, path: str, bindings: Bindings) -> Values:
        given = bound(bindings, (path, e[1]))
        if given == self.pool.outside:
            return self.slot(path, e[1], ir.BOUND)[:1] or given
        return given or self.pool.make("variable", path, e[1])

    def _base_type(self, e: nominal_forms.Super, path: str, bindings: Bindings) -> Values:
        this = self.slot(path, e[1], nominal.SELF)
        bases = [base for each in this for base in self.supertypes(each)]
        return tuple(sorted(bases, key=self.is_interface)[:1])

    def is_interface(self, value: Value) -> bool:
        return bool(value.kind == "instance" and self.first(value, nominal.IS_INTERFACE))

    def is_struct(self, value: Value) -> bool:
        if value.kind == "foreign":
            return value.owner.islower() and value.owner in self.conversions
        return bool(value.path and self.first(value, nominal.IS_STRUCT))

    def _nullable(self, e: nominal_forms.Nullable, path: str, bindings: Bindings) -> Values:
        inner, declared = self.evaluate(e[1], path, bindings), self.evaluate(e[1], path)
        if not inner or not declared or not self.is_struct(declared[0]):
            return inner
        wrapper = self.library("Nullable`1")[0]
        return self.pool.make(
            "instance", LIBRARY, wrapper.owner, ((self.variables(wrapper)[0], inner),)
        )

    def _record(self, e: nominal_forms.Record, path: str, bindings: Bindings) -> Values:
        items = tuple(self.each_of(e[2:], path, bindings))
        return self.pool.make("record", owner=",".join(e[1]), items=items)

    def _lambda(self, e: nominal_forms.Lambda, path: str, bindings: Bindings) -> Values:
        return self.pool.make("lambda", path, e[1])

    def _sum(self, e: nominal_forms.Sum, path: str, bindings: Bindings) -> Values:
        operands = self.each_of(e[1:], path, bindings)
        names: Set[str] = {self.name_of(each[0]) if each else "" for each in operands}
        if self.text_type in names:
            return self.library(self.text_type + "`0")
        if names <= self.conversions.keys():
            reached = [{name, *self.conversions[name]} for name in names]
            widest = next((n for n in _NUMBERS if all(n in each for each in reached)), "")
            return self.library(widest + "`0") if widest else operands[0]
        return operands[0] if operands[0] == operands[1] else ()

    def _common(self, e: nominal_forms.Common, path: str, bindings: Bindings) -> Values:
        """The type that the branches of a condition share."""
        options = [each[0] for each in self.each_of(e[1:], path, bindings) if each]
        options = [v for v in options if v.kind != "outside" and self.name_of(v) != "null"]
        lines = [{(a.path, a.owner) for a in self.ancestors(each)} for each in options[1:]]
        for each in self.ancestors(options[0]) if options else ():
            if all((each.path, each.owner) in line for line in lines):
                return (each,)
        return ()
