"""Which declaration a name means, whatever its value may be."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.evaluation import Evaluator
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.values import INSTANCES, STATICS, Value
from repobrain.model.ids import symbol_id

Place = tuple[str, str, str]  # a path, and a slot of that file

_MOST_ALIASES = 12
_MOST_BASES = 400  # an index file may pass on the exports of hundreds


class Names:
    def __init__(self, evaluator: Evaluator) -> None:
        self._values, self.view = evaluator, evaluator.view
        self._symbols: dict[tuple[Expression, str], list[str]] = {}
        self._members: dict[tuple[str, str, str], list[Place]] = {}

    def symbols(self, e: Expression, path: str, depth: int = 0) -> list[str]:
        """The ids of the definitions that it names, through imports and exports."""
        if (e, path) not in self._symbols and depth < _MOST_ALIASES:
            self._symbols[e, path] = []  # what a cycle sees
            self._symbols[e, path] = list(dict.fromkeys(self._named(e, path, depth)))
        return self._symbols.get((e, path), [])

    def _named(self, e: Expression, path: str, depth: int) -> Iterator[str]:
        if e[0] in ("function", "class"):
            yield from (symbol_id(e[0], path, key) for key in self.view.slot(path, e[1], ir.KEY))
        elif e[0] in ("either", "weak"):
            for option in e[1:]:
                yield from self._named(option, path, depth)
        for home, owner, aspect in self.places(e, path):
            if nodes := self.view.slot(home, owner, ir.NODE + aspect):
                yield from nodes
            elif aspect.startswith(ir.STATIC) or (aspect == ir.VALUE and ir.LOCAL not in owner):
                for value in self.view.slot(home, owner, aspect):
                    yield from self.symbols(value, home, depth + 1)

    def tokens(self, e: Expression, path: str) -> list[str]:
        """What a provider is registered under, or asked for by."""
        return list(e[1:]) if e[0] == "outside" else self.symbols(e, path)

    def places(self, e: Expression, path: str) -> list[Place]:
        """The slots that a name or a member stands for."""
        if e[0] == "ref":
            return [(path, e[1], ir.VALUE)]
        if e[0] == "require":
            target = self.view.module(path, e[1])
            return [(target, ir.MODULE, ir.VALUE)] if target else []
        if e[0] != "member":
            return []
        receivers = self._values.evaluate(e[1], path)
        return list(
            dict.fromkeys(place for each in receivers for place in self._member(each, e[2]))
        )

    def _member(self, value: Value, name: str) -> list[Place]:
        value = value.items[0][0] if value.kind == "weak" else value
        if value.kind not in INSTANCES and value.kind not in STATICS:
            return []
        side = ir.INSTANCE if value.kind in INSTANCES else ir.STATIC
        key = value.path, value.owner, side + name
        if key not in self._members:
            self._members[key] = self._search(value, side, name)
        return self._members[key]

    def _search(self, value: Value, side: str, name: str) -> list[Place]:
        """The nearest declaration, or else the nearest assignment."""
        waiting, seen, assigned = [value], {(value.path, value.owner)}, []
        for each in waiting:
            path, owner = each.path, each.owner
            aspect = (ir.INSTANCE if each.kind in INSTANCES else ir.STATIC) + name
            if self.view.slot(path, owner, ir.NODE + aspect):
                return [(path, owner, aspect)]
            if self.view.slot(path, owner, aspect):
                if side == ir.STATIC:
                    return [(path, owner, aspect)]
                assigned.append((path, owner, aspect))
            bases = self._values.slot(path, owner, ir.BASES + aspect[0], each.bindings)
            if owner == ir.MODULE:
                if name == "default":  # of a CommonJS module
                    return [(path, owner, ir.VALUE)]
                bases += self._values.slot(path, owner, ir.VALUE)
            for base in bases:
                has_members = base.kind in INSTANCES or base.kind in STATICS
                if has_members and (base.path, base.owner) not in seen and len(seen) < _MOST_BASES:
                    seen.add((base.path, base.owner))
                    waiting.append(base)
        return assigned[:1]
