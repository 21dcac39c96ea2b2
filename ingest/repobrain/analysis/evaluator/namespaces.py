"""The evaluator for languages whose names and members are spread over files.

An owner with a PART_OF slot adds its members and bases to the type that this names: it is a Go
file's methods of one type, an `impl` block, or a part of a partial class. Its type parameters stand
for the type's own, by position.
"""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.analysis.evaluator import forms, ir
from repobrain.analysis.evaluator.calls import CallEvaluator
from repobrain.analysis.evaluator.evaluation import Handlers
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.project import Offer
from repobrain.analysis.evaluator.values import (
    INSTANCES,
    THIS,
    Bindings,
    Value,
    Values,
    bound,
    joined,
    rebound,
)

ID = "id"  # not an expression, but the id of the definition's node
PART_OF = "part of"
_TYPES = INSTANCES | {"class", "type"}


def qualified(namespace: str, name: str) -> str:
    return f"{namespace} {name}"


class Namespaces(CallEvaluator):
    constructor = "constructor"

    def offers(self, slots: ir.Slots) -> Iterator[Offer]:
        path = self.view.path
        for owner, aspect in slots:
            if aspect == PART_OF:
                self.steps = 0
                for whole in self.slot(path, owner, aspect):
                    if whole.kind in _TYPES and (whole.path, whole.owner) != (path, owner):
                        yield ("parts", whole.path, whole.owner), (path, owner)

    def published(self, namespace: str, name: str) -> Values:
        full = qualified(namespace, name)
        files = self.view.offered(("name", full, ""))
        return joined([self.slot(path, owner, full) for path, owner in files])

    def parts(self, value: Value) -> Values:
        """The type itself, then what adds to it, each with its type parameters bound."""
        return self.once((value, PART_OF), self._parts, value)

    def _parts(self, value: Value) -> Values:
        own = self.view.slot(value.path, value.owner, ir.TYPE_PARAMETERS)
        given = [bound(value.bindings, (value.path, name)) for name in own]
        found = [value]
        for path, owner in self.view.offered(("parts", value.path, value.owner)):
            names = self.view.slot(path, owner, ir.TYPE_PARAMETERS) if any(given) else ()
            pairs = zip([(path, name) for name in names], given, strict=False)
            found += self.pool.make(value.kind, path, owner, rebound(value.bindings, pairs))
        return tuple(found)

    def members(self, value: Value, name: str, receiver: Value) -> Values:
        """Those of a type and its parts, without what it inherits."""
        aspect = self.side(value) + name
        return joined(
            [
                self.slot(p.path, p.owner, aspect, rebound(p.bindings, [(THIS, (receiver,))]))
                for p in self.parts(value)
                if self.view.slot(p.path, p.owner, aspect)
            ]
        )

    def bases(self, value: Value) -> Values:
        aspect = ir.BASES + self.side(value)
        return joined([self.slot(p.path, p.owner, aspect, p.bindings) for p in self.parts(value)])

    def side(self, value: Value) -> str:
        return ir.INSTANCE if value.kind in INSTANCES else ir.STATIC

    def declarations(self, e: Expression, path: str, bindings: Bindings = ()) -> Values:
        """What a name or a member stands for, with variables left unread."""
        if e[0] == "member":
            return self.declared(self.evaluate(e[1], path, bindings), e[2])
        if e[0] == "first":
            return next(filter(None, (self.declarations(x, path, bindings) for x in e[1:])), ())
        return self.evaluate(e, path, bindings)

    def _search(self, value: Value, name: str, receiver: Value) -> Values:
        if value.kind == "namespace":
            return self.published(value.owner, name)
        if value.kind not in _TYPES:
            return super()._search(value, name, receiver)
        if found := self.members(value, name, receiver):
            return found
        for base in self.bases(value):
            inherited = self._lookup(base, name, receiver)
            if inherited and inherited != self.pool.outside:
                return inherited
            found = found or inherited
        return self.built_in_member(value, name) or found

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "namespace": self._namespace,
            "declared": self._declared,
            "first": self._first,
        }

    def _namespace(self, e: forms.Namespace, path: str, bindings: Bindings) -> Values:
        return self.pool.make("namespace", owner=e[1])

    def _declared(self, e: forms.Declared, path: str, bindings: Bindings) -> Values:
        _, holder, name = e
        return self.declared(self.evaluate(holder, path, bindings), name)

    def _first(self, e: forms.First, path: str, bindings: Bindings) -> Values:
        return self.across(self.declarations(e, path, bindings), self._read)
