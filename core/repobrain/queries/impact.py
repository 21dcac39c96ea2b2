"""What a change to some code reaches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from repobrain.graph.schema import SWEEPING_FILES
from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.model.kinds import CALLABLE_KINDS
from repobrain.model.results.common import Node
from repobrain.model.results.questions import (
    Caller,
    CoChange,
    Dependent,
    OpenIssue,
    Reach,
    TestNames,
)
from repobrain.queries.calls import CallGraph, chain_from, is_resolved, walk_callers
from repobrain.queries.reader import Reader, Step
from repobrain.queries.test_selection import runner_ids, select_tests

_LEAST_SHARED_COMMITS = 3
_LEAST_SHARE = 0.25

Chains = dict[str, list[Step]]


def impact(calls: CallGraph, code: Sequence[str], depth: int, limit: int) -> Reach:
    reader = calls.reader
    chains = _callers(calls, code, depth)
    tests = calls.tests()
    test_helpers = calls.test_helpers()
    callers = [i for i in chains if i not in test_helpers and i not in tests]
    helpers = [i for i in chains if i in test_helpers and i not in tests]
    selected, chain_of, observed = _tests(calls, code)
    shown = {
        "callers": {i: chains[i] for i in reader.cut(callers, limit)},
        "test_helpers": {i: chains[i] for i in reader.cut(helpers, limit)},
        "tests": {i: chain_of(i) for i in reader.cut(selected, limit)},
    }
    issues = _open_issues(reader, [*code, *callers])
    dependents = _dependents(reader, code)
    return {
        "callers": _entries(calls, shown["callers"]),
        "test_helpers": _entries(calls, shown["test_helpers"]),
        "tests": _entries(calls, shown["tests"]),
        "dependents": reader.cut(dependents, limit),
        "issues": reader.cut(issues, limit),
        "changes_with": reader.cut(_changes_with(reader, code), limit),
        "totals": {
            "callers": len(callers),
            "test_helpers": len(helpers),
            "tests": len(selected),
            "resolved_callers": sum(all(map(is_resolved, chains[i])) for i in callers),
            "dependents": len(dependents),
            "issues": len(issues),
            "suite": len(tests),
        },
        "depth": depth,
        "observed": observed,
        "paths": reader.paths((i, c) for group in shown.values() for i, c in group.items() if c),
        "reached": [*code, *callers],
    }


def _callers(calls: CallGraph, code: Sequence[str], depth: int) -> Chains:
    """Each caller's chain: resolved ones first, then by depth. They win over a shorter guess."""
    chains: Chains = {}
    for follow in (is_resolved, lambda step: True):
        reached = walk_callers(calls, code, depth, follow)
        found = {
            i: chain_from(reached, i) for i, step in reached.items() if step and i not in chains
        }
        chains |= dict(sorted(found.items(), key=lambda item: (len(item[1]), item[0])))
    return chains


def _tests(
    calls: CallGraph, code: Sequence[str]
) -> tuple[list[str], Callable[[str], list[Step]], bool]:
    """The tests, their chains, and whether coverage data, which overrules inference, was used."""
    inferred, chain_of = select_tests(calls, code)
    reader = calls.reader
    functions = [node_id for node_id in code if kind_of(node_id) in CALLABLE_KINDS]
    if not functions or not set(map(path_of, functions)) <= set(reader.meta.covered):
        return inferred, chain_of, False
    rows = reader.around(functions, "MATCH (n)<-[:EXECUTED]-(t) RETURN t.id AS test, n.id AS id")
    seen = {row["test"]: [Step(row["test"], "EXECUTED", row["id"])] for row in rows}
    ran = {r["id"] for r in reader.read("MATCH (t)-[:EXECUTED]->() RETURN DISTINCT t.id AS id")}
    ranked = dict.fromkeys([*(test for test in inferred if test in seen), *sorted(seen)])
    unmeasured = [test for test in inferred if test not in ran]
    return [*ranked, *unmeasured], lambda test: seen.get(test) or chain_of(test), True


def _entries(calls: CallGraph, chains: Chains) -> list[Caller]:
    reader = calls.reader
    reader.nodes(node_id for chain in chains.values() for step in chain for node_id in step[:3:2])
    # One query for `runner_ids` below.
    calls.users(calls.classes_of(calls.tests() & chains.keys()).values())
    entries = []
    for node in reader.nodes(chains):
        chain = chains[node["id"]]
        entry: Caller = {
            **node,
            **_test_names(calls, node),
            "depth": len(chain),
            "resolved": all(map(is_resolved, chain)),
            "observed": any(step.type == "EXECUTED" for step in chain),
            "through_outside": any(step.how == "outside" for step in chain),
            "call_line": chain[0].line or None if chain else None,
            "chain": [
                {"to": reader.node(step.target)["label"], "type": step.type, "how": step.how}
                for step in chain
            ],
        }
        if node["kind"] == "file":
            entry |= {"name": "<module>", "qname": f"{node['path']}::<module>"}
            entry |= {"line": entry["call_line"] or 0, "label": "(module level)"}
        if node.get("test_id"):
            first = entry["node_id"]
            # Some runners take only the file, which does not say which of its tests is meant.
            entry["title"] = f"{first}::{node['local']}" if first == node["path"] else first
        entries.append(entry)
    return entries


def _test_names(calls: CallGraph, node: Node) -> TestNames:
    if not node.get("test_id"):
        return {}
    ids, runner = runner_ids(calls, node), calls.reader.conventions_of(node["path"]).test_runner
    return {"node_ids": ids, "node_id": ids[0], "runner": runner}


def _dependents(reader: Reader, code: Sequence[str]) -> list[Dependent]:
    """What inherits, uses or imports its classes and files, and need not call anything."""
    inside = set(code)
    rows = reader.around(
        (node_id for node_id in code if kind_of(node_id) not in CALLABLE_KINDS),
        "MATCH (n)<-[e:INHERITS|IMPORTS|USES]-(m) RETURN m.id AS id, type(e) AS type "
        "ORDER BY type DESC",
    )
    relations = {row["id"]: row["type"] for row in rows if row["id"] not in inside}
    nodes = sorted(
        reader.nodes(relations),
        key=lambda n: (relations[n["id"]] != "INHERITS", n["test"], n["id"]),
    )
    return [{**node, "relation": relations[node["id"]]} for node in nodes]


def _open_issues(reader: Reader, reached: Sequence[str]) -> list[OpenIssue]:
    """The open issues that name the code, then those that name a caller, then its file."""
    files = [file_id(path_of(node_id)) for node_id in reached]
    nearness = {node_id: at for at, node_id in enumerate(dict.fromkeys([*reached, *files]))}
    rows = reader.read(
        "MATCH (i:Issue {state: 'open'})-[:MENTIONS]->(n) RETURN i.id AS issue, n.id AS id"
    )
    names_symbol = {row["issue"] for row in rows if kind_of(row["id"]) != "file"}
    direct = set(reached)
    about: dict[str, str] = {}
    for row in sorted(rows, key=lambda row: (nearness.get(row["id"], 0), row["issue"])):
        # An issue that names some other function of the file is about that one.
        if row["id"] in direct or (row["id"] in nearness and row["issue"] not in names_symbol):
            about.setdefault(row["issue"], row["id"])
    reader.nodes(about.values())
    return [
        {**node, "mentions": reader.node(about[node["id"]])["label"]}
        for node in reader.nodes(about)
    ]


def _changes_with(reader: Reader, code: Sequence[str]) -> list[CoChange]:
    """Other files that were part of many of the same commits."""
    files = {node_id for node_id in code if kind_of(node_id) == "file"}
    own = set(map(path_of, code))
    rows = reader.around(
        [node_id for node_id in code if node_id in files or file_id(path_of(node_id)) not in files],
        "MATCH (n)<-[e:MODIFIED]-(c:Commit) WHERE c.files <= $most AND e.kind <> 'moved' "
        "WITH DISTINCT c MATCH (c)-[:MODIFIED]->(f:File) "
        "RETURN c.id AS id, collect(f.path) AS paths",
        most=SWEEPING_FILES // 2,
    )
    commits = {row["id"]: row["paths"] for row in rows}
    shared = Counter(path for paths in commits.values() for path in paths if path not in own)
    least = max(_LEAST_SHARED_COMMITS, _LEAST_SHARE * len(commits))
    return [
        {"path": path, "commits": count, "of": len(commits)}
        for path, count in sorted(shared.items(), key=lambda item: (-item[1], item[0]))
        if count >= least
    ]
