"""Go's links. A type implements each interface whose methods it has, without saying so."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.calls import CallEvaluator
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.linking import Target
from repobrain.analysis.evaluator.namespaces import PART_OF
from repobrain.analysis.evaluator.routes import RouteLinker
from repobrain.analysis.evaluator.values import Value, Values
from repobrain.analysis.languages.go.evaluation import INTERFACE, METHODS
from repobrain.model.ids import file_id


class GoLinker(RouteLinker):
    def __init__(self, evaluator: CallEvaluator) -> None:
        super().__init__(evaluator)
        self._method_sets: dict[tuple[str, str], dict[str, str]] = {}

    def targets(self, action: str, e: Expression) -> Iterator[Target]:
        if action == "call":
            yield from self.calls(e)
        elif action == "satisfy":
            for value in self._of(e):
                yield from (("INHERITS", i, "base") for i in self.nodes(self._interfaces(value)))
        else:
            yield from super().targets(action, e)

    def overriders(self, receivers: Values, name: str) -> Iterator[Value]:
        for wanted in receivers:
            if wanted.kind != "instance" or not self._is_interface(wanted):
                continue
            for path, part in self.view.offered(("name", f"method {name}", "")):
                self.values.steps = 0
                for owner in self.values.slot(path, part, PART_OF):
                    if any(self._satisfies(each, wanted) for each in self._with_embedders(owner)):
                        yield from self.values.slot(path, part, ir.INSTANCE + name)

    def _with_embedders(self, value: Value) -> Iterator[Value]:
        """An embedded type may hold only some of the methods."""
        found = [(value.path, value.owner)]
        for each in found:
            yield self.values.pool.make("instance", *each)[0]
            found += [heir for heir in self.view.offered(("heirs", *each)) if heir not in found]

    def _interfaces(self, value: Value) -> Values:
        return tuple(
            wanted
            for name in self._method_set(value)
            for path, owner in self.view.offered(("name", f"interface {name}", ""))
            for wanted in self.values.pool.make("instance", path, owner)
            if self._may_guess(file_id(path)) and self._satisfies(value, wanted)
        )

    def _is_interface(self, value: Value) -> bool:
        return bool(self.view.slot(value.path, value.owner, INTERFACE))

    def _satisfies(self, value: Value, interface: Value) -> bool:
        own = self._method_set(value)
        is_generic = self.view.slot(interface.path, interface.owner, ir.TYPE_PARAMETERS)
        return all(
            name in own and (is_generic or own[name] == types or "?" in own[name])
            for name, types in self._method_set(interface).items()
        )

    def _method_set(self, value: Value) -> dict[str, str]:
        key = value.path, value.owner
        if key not in self._method_sets:
            self.values.steps = 0
            found = self._method_sets[key] = {}
            for base in self.values.bases(value):
                if base.kind == "instance":
                    found |= self._method_set(base)
            for part in self.values.parts(value):
                found.update(self.view.slot(part.path, part.owner, METHODS))
        return self._method_sets[key]
