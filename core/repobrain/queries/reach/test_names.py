"""The ids under which tests run. A method runs in each concrete class that has or inherits it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from repobrain.model.code import TestMethod
from repobrain.model.ids import SymbolId, kind_of
from repobrain.model.results.common import Node
from repobrain.queries.reach.calls import CallGraph
from repobrain.runners.runner import Case

_HEADERS = "RETURN n.id AS id, n.signature AS header"


def cases_of(calls: CallGraph, tests: Sequence[str]) -> list[Case]:
    """In the order given."""
    reader = calls.reader
    nodes = reader.nodes(tests)
    heritable = (n["id"] for n in nodes if reader.conventions_of(n["path"]).inherits_tests)
    classes = calls.classes_of(heritable)
    family = _Family(calls, set(classes.values()))
    return [
        family.case(node, classes[node["id"]])
        if node["id"] in classes
        else Case(node["id"], node["path"], node["local"], [node["test_id"]])
        for node in nodes
    ]


class _Family:
    """Some classes of tests, with all their subclasses and the bases of those."""

    def __init__(self, calls: CallGraph, classes: set[str]) -> None:
        self._calls, self._tests = calls, calls.tests()
        self._subclasses: dict[str, list[str]] = {}
        level = classes
        while level:
            for cls, steps in calls.users(level).items():
                self._subclasses[cls] = sorted(s.source for s in steps if s.type == "INHERITS")
            level = {
                sub for cls in level for sub in self._subclasses[cls]
            } - self._subclasses.keys()
        self._ancestors = calls.ancestors(self._subclasses)
        related = {*self._subclasses, *(b for bases in self._ancestors.values() for b in bases)}
        rows = calls.reader.around(related, _HEADERS)
        self._headers: dict[str, str] = {row["id"]: row["header"] for row in rows}
        calls.reader.nodes(self._subclasses)

    def case(self, test: Node, cls: str) -> Case:
        conventions = self._calls.reader.conventions_of(test["path"])
        heirs = self._heirs(test, cls)
        methods = list(self._methods(test, [cls, *heirs]))
        names = [name for method in methods if (name := conventions.inherited_id(method))]
        return Case(
            id=test["id"],
            path=test["path"],
            local=test["local"],
            names=list(dict.fromkeys(names)) or [conventions.orphan_id(test["test_id"])],
            is_inherited=bool(heirs) or not names,
        )

    def _heirs(self, test: Node, cls: str) -> list[str]:
        """The subclasses that have no test of that name of their own."""
        own_key = SymbolId.parse(test["id"]).key.removeprefix(SymbolId.parse(cls).key)

        def overrides(subclass: str) -> bool:
            _, path, key = SymbolId.parse(subclass)
            return str(SymbolId(test["kind"], path, key + own_key)) in self._tests

        found, level = {cls}, [cls]
        while level:
            below = {sub for each in level for sub in self._subclasses[each]} - found
            level = [sub for sub in below if not overrides(sub)]
            found.update(level)
        return sorted(found - {cls})

    def _methods(self, test: Node, classes: Iterable[str]) -> Iterator[TestMethod]:
        reader = self._calls.reader
        for node in reader.nodes(cls for cls in classes if kind_of(cls) != "file"):
            if any(kind_of(outer) == "function" for outer in reader.ancestors(node["id"])):
                continue
            ancestors = self._ancestors[node["id"]]
            yield TestMethod(
                path=node["path"],
                package=node["qname"].removesuffix(node["local"]).rstrip("."),
                cls=node["local"],
                name=test["name"],
                headers=[self._headers.get(each, "") for each in (node["id"], *ancestors)],
                own_id=test["test_id"] if node["id"] == test["parent"] else "",
            )
