"""Joining the names that one language uses to the definitions of another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from repobrain.analysis.ledger import Row
from repobrain.analysis.routes.table import Facts
from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.model.routes import Declared, Naming


def across_languages(facts: Facts) -> Iterator[Row]:
    declared: defaultdict[str, list[str]] = defaultdict(list)
    namings = []
    for fact in (fact for path in sorted(facts) for fact in facts[path]):
        if isinstance(fact, Declared):
            declared[fact.name].append(fact.node)
        elif isinstance(fact, Naming):
            namings.append(fact)
    for naming in namings:
        meant = next(filter(None, map(declared.get, naming.names)), [])
        if meant and _extension(naming.source) not in map(_extension, meant):
            yield from (_row(naming, target, is_sure=len(meant) == 1) for target in meant)
            if naming.how == "import":
                yield "IMPORTS", naming.source, file_id(path_of(meant[0])), naming.line, "import"


def _row(naming: Naming, target: str, *, is_sure: bool) -> Row:
    kind, source, _, line, how = naming
    if kind != "CALLS":
        return kind, source, target, line, how
    if kind_of(target) != "function":
        return "USES", source, target, line, "read"
    if kind_of(source) not in ("function", "file"):
        return "USES", source, target, line, "holds"
    return (
        (kind, source, target, line, how)
        if is_sure
        else ("MAY_CALL", source, target, line, "inferred")
    )


def _extension(node_id: str) -> str:
    return path_of(node_id).rpartition(".")[2]
