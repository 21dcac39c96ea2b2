"""The links of the languages that `Namespaces` evaluates, where each name leads to a definition.

Besides call and new, a site's action is one of these.

    read, write, type    of a name or a member; a function that is read may be called
    bring                a name in an import
    holds                the source is a variable whose value names this
    inherit              the source is a subtype of what this names
    import               of the files that define what this names
"""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.linking import Linker, Target
from repobrain.analysis.evaluator.namespaces import ID, Namespaces
from repobrain.analysis.evaluator.values import Value, Values
from repobrain.model.ids import file_id, kind_of


class SymbolLinker(Linker):
    values: Namespaces

    def targets(self, action: str, e: Expression) -> Iterator[Target]:
        if action in ("read", "write", "type", "holds"):
            yield from self.uses(action, e)
        elif action == "bring":
            named = self.nodes(self.values.declarations(e, self.path))
            yield from (("USES", each, "import") for each in named)
        elif action == "inherit":
            yield from (("INHERITS", each, "base") for each in self.nodes(self._of(e)))
        elif action == "import":
            paths = {each.path for each in self.values.declarations(e, self.path)}
            yield from (("IMPORTS", file_id(p), "import") for p in sorted(paths - {"", self.path}))
        else:
            yield from super().targets(action, e)
            if action == "call":  # a variable may hold the function
                yield from (each for each in self.uses("read", e) if each[0] == "USES")

    def uses(self, how: str, e: Expression) -> Iterator[Target]:
        for target in self.nodes(self.values.declarations(e, self.path)):
            kind = kind_of(target)
            if how == "holds":
                yield "USES", target, how
            elif kind == "function":
                yield "MAY_CALL", target, "value"
            elif kind == "variable" or how == "type":
                yield "USES", target, how
            else:
                yield "USES", target, "class" if kind == "class" else "type"

    def nodes(self, values: Values) -> list[str]:
        """The ids of those that are definitions."""
        return [node for v in values if v.path for node in self.view.slot(v.path, v.owner, ID)]

    def calls(self, e: Expression) -> Iterator[Target]:
        """For a language without overloads. Only a function's own name is sure to call it."""
        named = self.values.declarations(e, self.path)
        receivers = self._of(e[1]) if e[0] == "member" else ()
        is_method = any(each.kind != "namespace" for each in receivers)
        yield from self._graded(named, "function", "method" if is_method else "direct")
        yield from (each for each in self.uses("read", e) if each[0] == "USES")
        if is_method:
            overrides = self._ids(self.overriders(receivers, e[2]), "function")
            yield from (
                ("MAY_CALL", each, "override") for each in overrides if self._may_guess(each)
            )
        elif e[0] == "member" and not receivers and e[2] not in self.values.common_methods:
            yield from self._namesakes(f".{e[2]}")

    def overriders(self, receivers: Values, name: str) -> Iterator[Value]:
        return self._overrides(receivers, name)
