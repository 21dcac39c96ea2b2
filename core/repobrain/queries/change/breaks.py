"""A line that a change leaves broken."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.model.results.questions import Broken
from repobrain.queries.reader import Reader, Step


class Break(NamedTuple):
    step: Step  # from the code that is left behind, to what it needs as that was before
    needs: str
    problem: str
    certain: bool

    @classmethod
    def at(cls, owner: str, line: int, cause: str, needs: str, problem: str) -> Break:
        """One that was found in a text, and that no edge leads to. `cause` is a file's path."""
        return cls(Step(owner, "USES", file_id(cause), "text", line), needs, problem, True)

    @property
    def is_on_import(self) -> bool:
        """Whether its file fails to load, as the name is needed outside any function's body."""
        step = self.step
        is_outside = kind_of(step.source) not in ("function", "route") or step.how == "type"
        return is_outside and step.how != "string" and kind_of(step.target) != "route"


def in_order(reader: Reader, breaks: Sequence[Break]) -> list[Break]:
    """One for each line and name: the certain ones first, and of those the ones outside tests."""
    nodes = {node["id"]: node for node in reader.nodes(each.step.source for each in breaks)}

    def rank(each: Break) -> tuple[bool, bool, str, int]:
        node = nodes[each.step.source]
        return not each.certain, node["test"], node["path"], each.step.line

    distinct: dict[tuple[str, int, str], Break] = {}
    for each in sorted((each for each in breaks if each.step.source in nodes), key=rank):
        place = path_of(each.step.source), each.step.line, each.needs.rpartition(".")[2]
        distinct.setdefault(place, each)
    return list(distinct.values())


def shown(reader: Reader, each: Break) -> Broken:
    return {
        **reader.node(each.step.source),
        "line": each.step.line,
        "needs": each.needs,
        "problem": each.problem,
        "certain": each.certain,
    }


def steps_of(breaks: Sequence[Break]) -> Iterator[Step]:
    """The edges that the graph no longer has, but along which the change still spreads."""
    for each in breaks:
        if each.is_on_import:
            file = file_id(path_of(each.step.source))
            yield Step(file, "USES", each.step.target, "module", each.step.line)
        yield each.step
