"""A project at a glance: its people, its modules and its critical functions."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from repobrain.graph.schema import SWEEPING_FILES
from repobrain.model.ids import file_id
from repobrain.model.results.pictures import Column, Line, Overview
from repobrain.queries.critical import critical
from repobrain.queries.reader import Reader
from repobrain.views.cards import cards, containment, edge, folder_id, places

_MODULES = 10
_FUNCTIONS = 12
_FUNCTIONS_PER_MODULE = 2
_RANKED = 150
_PEOPLE = 7
_MODULES_PER_PERSON = 2
# A folder that holds more of the code than this is shown as its parts.
_LARGEST_SHARE = 0.3
_ASIDE = re.compile(r"(examples?|samples?|docs?|benchmarks?|vendor|third_party)/")
_COUNTED = {
    "File": ("file", "files"),
    "Function": ("function", "functions"),
    "Commit": ("commit", "commits"),
    "Person": ("person", "people"),
    "PR": ("pull request", "pull requests"),
    "Issue": ("issue", "issues"),
}


def code_overview(reader: Reader) -> Overview:
    modules = _modules(_file_sizes(reader))
    functions = _critical_functions(reader, modules)
    # The modules of the critical functions come first, however small they are.
    homes = [module for function in functions if (module := _module_of(function, modules))]
    shown = sorted(list(dict.fromkeys([*homes, *modules]))[:_MODULES])
    functions.sort(key=lambda function: _module_of(function, shown))
    people, work = _people(reader, shown)
    columns: list[Column] = [
        {"title": "People", "layer": "history", "ids": people},
        {"title": "Modules", "layer": "code", "ids": shown},
        {"title": "Critical functions", "layer": "code", "ids": functions},
    ]
    count = "MATCH (n:{}) RETURN count(n) AS n"
    return {
        "nodes": cards(reader, [*people, *shown, *functions]),
        "edges": work + containment(reader, [*shown, *functions]) + _dependencies(reader, shown),
        "columns": columns,
        "counts": {
            nouns[row["n"] != 1]: row["n"]
            for label, nouns in _COUNTED.items()
            for row in reader.read(count.format(label))
        },
    }


def _file_sizes(reader: Reader) -> dict[str, int]:
    """Functions per file; where no language is understood, every file counts as one."""
    for query in (
        "MATCH (n:NonTest) RETURN n.path AS path, count(n) AS size",
        "MATCH (n:File) RETURN n.path AS path, 1 AS size",
    ):
        if rows := reader.read(query):
            own = [row for row in rows if not _ASIDE.match(row["path"])] or rows
            return {row["path"]: row["size"] for row in own}
    return {}


def _modules(sizes: Mapping[str, int]) -> list[str]:
    """Folders and files that together hold all the code, the largest first."""
    size: Counter[str] = Counter()
    parts = defaultdict(set)
    for path, count in sizes.items():
        chain = [file_id(path), *places(file_id(path))]
        size.update(dict.fromkeys(chain, count))
        for inner, outer in pairwise(chain):
            parts[outer].add(inner)
    root = folder_id(".")
    modules, waiting = [], list(parts[root])
    while waiting:
        module = waiting.pop()
        if parts[module] and (
            size[module] > _LARGEST_SHARE * size[root] or len(parts[module]) == 1
        ):
            waiting += parts[module]
        else:
            modules.append(module)
    return sorted(modules, key=lambda module: (-size[module], module))


def _module_of(node_id: str, modules: Sequence[str]) -> str:
    return next((m for m in (node_id, *places(node_id)) if m in modules), "")


def _critical_functions(reader: Reader, modules: Sequence[str]) -> list[str]:
    """The most central, but only a few from each module, so that all of the project shows."""
    chosen: defaultdict[str, list[str]] = defaultdict(list)
    ranked = critical(reader, _RANKED)["functions"]
    # Constructors and private helpers rank high, and tell a newcomer little.
    for function in sorted(ranked, key=lambda f: f["name"].startswith(("_", "#", "constructor"))):
        module = _module_of(function["id"], modules)
        has_room = len(chosen.get(module, ())) < _FUNCTIONS_PER_MODULE
        if module and has_room and (module in chosen or len(chosen) < _MODULES):
            chosen[module].append(function["id"])
        if sum(map(len, chosen.values())) == _FUNCTIONS:
            break
    return [function for functions in chosen.values() for function in functions]


def _dependencies(reader: Reader, modules: Sequence[str]) -> list[Line]:
    """For each module, the one that it imports from most."""
    rows = reader.read(
        "MATCH (a:File)-[:IMPORTS]->(b:File) WHERE NOT a.test RETURN a.id AS source, b.id AS target"
    )
    home = {file: _module_of(file, modules) for file in {f for row in rows for f in row.values()}}
    pairs = Counter(sorted((home[row["source"]], home[row["target"]]) for row in rows))
    strongest: dict[str, Line] = {}
    for (source, target), _ in pairs.most_common():
        if source and target and source != target:
            strongest.setdefault(source, edge(source, "IMPORTS", target))
    return list(strongest.values())


def _people(reader: Reader, modules: Sequence[str]) -> tuple[list[str], list[Line]]:
    """Those with the most commits, each beside the modules that they changed most."""
    query = (
        "MATCH (n:Person) WHERE NOT n.bot RETURN n.id AS id ORDER BY n.commits DESC, id LIMIT $n"
    )
    rows = reader.around(
        (row["id"] for row in reader.read(query, n=_PEOPLE)),
        "MATCH (n)-[:AUTHORED]->(c:Commit) WHERE c.files <= $sweeping WITH n, c "
        "MATCH (c)-[:MODIFIED]->(f:File) RETURN n.id AS person, f.id AS file, count(c) AS changes",
        sweeping=SWEEPING_FILES,
    )
    work: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in sorted(rows, key=lambda row: (row["person"], row["file"])):
        if module := _module_of(row["file"], modules):
            work[row["person"]][module] += row["changes"]
    pairs = {(who, m) for who in work for m, _ in work[who].most_common(_MODULES_PER_PERSON)}
    for module in modules:
        if keeper := max(
            (w for w in work if work[w][module]), key=lambda w: work[w][module], default=""
        ):
            pairs.add((keeper, module))
    most = max((work[who][module] for who, module in pairs), default=1)

    def height(person: str) -> float:
        places = [modules.index(module) for who, module in pairs if who == person]
        return sum(places) / len(places)

    edges = [
        edge(w, "WORKS_ON", m) | {"weight": (work[w][m] / most) ** 0.5} for w, m in sorted(pairs)
    ]
    return sorted(work, key=height), edges
