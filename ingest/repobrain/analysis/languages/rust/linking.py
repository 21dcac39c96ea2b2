"""Rust's links. A call of a trait's method may reach each implementation of it."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.linking import Target
from repobrain.analysis.evaluator.namespaces import PART_OF
from repobrain.analysis.evaluator.routes import RouteLinker
from repobrain.analysis.evaluator.values import Value, Values
from repobrain.analysis.languages.rust.evaluation import TRAIT


class RustLinker(RouteLinker):
    def targets(self, action: str, e: Expression) -> Iterator[Target]:
        if action != "call":
            yield from super().targets(action, e)
            return
        yield from self.calls(e)
        is_telling = e[0] == "member" and e[2] not in self.values.common_methods
        if is_telling and any(not each.path for each in self._of(e[1])):
            yield from self._extensions(e[2])

    def overriders(self, receivers: Values, name: str) -> Iterator[Value]:
        waiting = [each for each in receivers if self._is_trait(each)]
        for trait in waiting:
            waiting += [
                b for b in self.values.bases(trait) if self._is_trait(b) and b not in waiting
            ][: 50 - len(waiting)]
            if self.view.slot(trait.path, trait.owner, ir.INSTANCE + name):
                for path, part in self.view.offered(("heirs", trait.path, trait.owner)):
                    self.values.steps = 0
                    yield from self.values.slot(path, part, ir.INSTANCE + name)

    def _is_trait(self, value: Value) -> bool:
        return bool(value.path and self.view.slot(value.path, value.owner, TRAIT))

    def _extensions(self, name: str) -> Iterator[Target]:
        """The methods that the project's traits give to types from outside it."""
        for path, part in self.view.offered(("name", f"impl {name}", "")):
            self.values.steps = 0
            is_foreign = not any(each.path for each in self.values.slot(path, part, PART_OF))
            if is_foreign and any(
                each.path for each in self.values.slot(path, part, ir.IMPLEMENTS)
            ):
                methods = self.nodes(self.values.slot(path, part, ir.INSTANCE + name))
                yield from (("MAY_CALL", m, "name") for m in methods if self._may_guess(m))
