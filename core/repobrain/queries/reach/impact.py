"""What a change to some code reaches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from repobrain.analysis.file_roles import is_unread
from repobrain.graph.schema import SWEEPING_FILES
from repobrain.model.code import GUESSED_USES
from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.model.kinds import CALLABLE_KINDS
from repobrain.model.results.questions import (
    Caller,
    CoChange,
    Dependent,
    OpenIssue,
    Reach,
    TestNames,
    Use,
)
from repobrain.queries.reach.account import Account
from repobrain.queries.reach.applications import Applications, applications_of
from repobrain.queries.reach.blindness import Fallback, unread_files
from repobrain.queries.reach.calls import CallGraph, is_resolved
from repobrain.queries.reach.edit_words import bonuses
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.observed import Observed
from repobrain.queries.reach.spellings import Sought, Spellings
from repobrain.queries.reach.spread import MOST_DOUBT_TOLD, Spread, doubt_of
from repobrain.queries.reach.start import Start
from repobrain.queries.reach.test_commands import commands_for
from repobrain.queries.reach.test_names import cases_of
from repobrain.queries.reach.test_selection import Hints, select_tests
from repobrain.queries.reach.unseen_callers import unseen_callers
from repobrain.queries.reader import Reader, Step
from repobrain.runners.runner import Case
from repobrain.text.wording import counted

_LEAST_SHARED_COMMITS = 3
_LEAST_SHARE = 0.25
_MATCHES_PER_ENTRY = 4  # of `limit`, since a file's matches are shown on one line
_NO_REFERENCE = ("field", "hook", "module")

Chains = dict[str, list[Step]]


class _Near(NamedTuple):
    """What calls the code within the depth that was asked for."""

    chains: Chains
    callers: list[str]  # outside the tests
    resolved: list[str]  # those callers whose chains hold no guess
    test_helpers: list[str]


class Trail(NamedTuple):
    """How an answer came about, for going on into other repositories."""

    calls: CallGraph
    start: Start
    spread: Spread


def impact(
    calls: CallGraph, spellings: Spellings, start: Start, depth: int, limit: int
) -> tuple[Reach, Trail]:
    reader = calls.reader
    parts = _in_graph(reader, start.parts)
    code = list(dict.fromkeys(i for part in parts for i in part))
    applications = applications_of(reader)
    near = _near(calls, applications, {i: [*start.behind.get(i, ())] for i in code}, depth)
    loading = Loading(calls)
    spread, fallback = _spread(calls, loading, spellings, start, parts, near.resolved)
    own = [node_id for node_id in code if node_id not in start.behind]
    unread = _unread(own)

    def is_unrelated(node_id: str) -> bool:
        end = spread.origin(node_id)
        if start.behind:  # the last node on this side of the border
            ends = (s.source for s in reversed(spread.chain(node_id)))
            end = next((each for each in ends if each not in reader.foreign), end)
        return applications.keep_apart(node_id, end, spread.chain)

    routes = list(filterfalse(is_unrelated, _routes(reader, spread, start.behind)))
    shares, commits = _shared_commits(reader, code)
    changed_with = {path: count / (commits + 1) for path, count in shares.items()}
    spelling = [_tests_spelling(calls, spellings, name) for name in start.edited]
    hints = Hints(
        changed_with, spelling, partial(bonuses, reader, spellings.texts, start.words), is_unrelated
    )
    inferred, first, remote = select_tests(calls, code, spread, hints, bool(start.behind))
    observed = Observed(reader, code, start.redeclared, calls.tests())
    ruled_out = observed.reliable - observed.ran.keys()
    if ruled_out:
        others = [kept for part in parts if (kept := [i for i in part if i not in observed.known])]
        ruled_out -= set(_spread(calls, loading, spellings, start, others, [])[0].tests())
    selected, first = _with_observed(inferred, first, observed.ran, ruled_out)

    def chain_of(test: str) -> list[Step]:
        ran = observed.ran.get(test, test)
        return [Step(test, "EXECUTED", ran)] if ran != test else spread.chain(test)

    def first_chains(ids: list[str], chain_of: Callable[[str], list[Step]]) -> Chains:
        return {node_id: chain_of(node_id) for node_id in reader.cut(ids, limit)}

    shown = {
        "callers": first_chains(near.callers, near.chains.__getitem__),
        "test_helpers": first_chains(near.test_helpers, near.chains.__getitem__),
        "routes": first_chains(routes, spread.chain),
        "tests": first_chains(selected, chain_of),
    }
    issues = _open_issues(reader, [*code, *near.callers])
    surely = [node_id for node_id in code if _is_sure(start.behind.get(node_id, ()))]
    references = [] if start.is_name else _references(calls, surely)
    dependents, uses = _dependents(reader, references), _uses(reader, references)
    listed = {*code, *near.chains, *selected, *(step.source for step in references)}
    account = _account(spellings, start, fallback, listed)
    blind_spots = _blind_spots(start, fallback, account, unread, 0 if ruled_out else remote)
    if not start.behind:
        blind_spots += unseen_callers(calls, start, [*own, *near.resolved], fallback.blind_spots)
    blind_spots += observed.age()
    entries = {key: account.with_lines(_entries(calls, group)) for key, group in shown.items()}
    reach: Reach = {
        "callers": entries["callers"],
        "test_helpers": entries["test_helpers"],
        "tests": entries["tests"],
        "commands": commands_for(calls, code, selected, first, limit),
        "routes": entries["routes"],
        "dependents": reader.cut(dependents, limit),
        "uses": account.with_lines(reader.cut(uses, limit)),
        "text_matches": reader.cut(account.text_matches, limit and _MATCHES_PER_ENTRY * limit),
        "ruled_out": reader.cut(account.ruled_out, limit),
        "text_by_folder": reader.cut(account.by_folder(start.names), limit),
        "issues": reader.cut(issues, limit),
        "changes_with": reader.cut(_changes_with(shares, commits), limit),
        "totals": {
            "callers": len(near.callers),
            "test_helpers": len(near.test_helpers),
            "tests": len(selected),
            "first_tests": first,
            "resolved_callers": len(near.resolved),
            "direct_callers": sum(len(near.chains[each]) == 1 for each in near.resolved),
            "resolved_tests": sum(not spread.doubts.get(test) for test in selected),
            "resolved_routes": sum(_is_sure(spread.chain(route)) for route in routes),
            "resolved_uses": sum(use["how"] not in GUESSED_USES for use in uses),
            "dependents": len(dependents),
            "uses": len(uses),
            "routes": len(routes),
            "text_matches": len(account.text_matches),
            "text_files": len({match["path"] for match in account.text_matches}),
            "ruled_out": len(account.ruled_out),
            "issues": len(issues),
            "suite": len(calls.tests()),
        },
        "depth": depth,
        "observed": observed.decides,
        "blind_spots": blind_spots,
        "paths": reader.paths(_with_steps(shown.values())),
        "reached": [*code, *near.callers],
    }
    return reach, Trail(calls, start, spread)


def _spread(
    calls: CallGraph,
    loading: Loading,
    spellings: Spellings,
    start: Start,
    parts: Sequence[Sequence[str]],
    callers: Sequence[str],
) -> tuple[Spread, Fallback]:
    """All that these parts reach, also where the graph is blind."""
    code = list(dict.fromkeys(i for part in parts for i in part))
    spread = Spread(calls, code, loading, start.redeclared, start.behind).run()
    fallback = Fallback(calls, loading, spread, spellings)
    fallback.from_files(_unread([i for i in code if i not in start.behind]))
    fallback.follow(place for place in start.keys if place.sought.origin in spread.costs)
    if not start.is_name and not start.behind:  # no guess by name crosses a border
        fallback.from_code(parts, callers)
    return spread, fallback


def _unread(code: Sequence[str]) -> list[str]:
    return [i for i in code if kind_of(i) == "file" and is_unread(path_of(i))]


def _in_graph(reader: Reader, parts: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each part's ids that are nodes. A part with none is left out."""
    known = {node["id"] for node in reader.nodes(i for part in parts for i in part)}
    return [kept for part in parts if (kept := [i for i in part if i in known])]


def _near(calls: CallGraph, applications: Applications, code: Chains, depth: int) -> _Near:
    found = _callers(calls, code, depth)
    chains = {
        node_id: chain
        for node_id, chain in found.items()
        if not applications.keep_apart(node_id, chain[-1].target, found.__getitem__)
    }
    tests, test_helpers = calls.tests(), calls.test_helpers()
    callers = [i for i in chains if i not in test_helpers and i not in tests]
    return _Near(
        chains=chains,
        callers=callers,
        resolved=[i for i in callers if _is_sure(chains[i])],
        test_helpers=[i for i in chains if i in test_helpers and i not in tests],
    )


def _account(spellings: Spellings, start: Start, fallback: Fallback, listed: set[str]) -> Account:
    """Of every place that spells what changed."""
    places = [place for sought in start.names for place in spellings.of(sought)]
    places += start.keys
    if not start.is_name:
        places += fallback.places
    return Account(spellings, places, listed)


def _blind_spots(
    start: Start, fallback: Fallback, account: Account, unread: list[str], remote_tests: int
) -> list[str]:
    spots = [*fallback.blind_spots, *account.blind_spots(start.names)]
    if unread and not start.is_name:
        spots.insert(0, unread_files([path_of(i) for i in unread]))
    if remote_tests:
        others = counted(remote_tests, "more test")
        spots.append(f"Not listed: {others} that only far more doubtful chains lead from.")
    return spots


def _with_steps(groups: Iterable[Chains]) -> Iterator[tuple[str, list[Step]]]:
    return ((node_id, chain) for group in groups for node_id, chain in group.items() if chain)


def _tests_spelling(calls: CallGraph, spellings: Spellings, name: str) -> set[str]:
    return {place.owner for place in spellings.of(Sought(name, "", is_key=True))} & calls.tests()


def _is_sure(chain: Sequence[Step]) -> bool:
    return all(map(is_resolved, chain))


def _changes_with(shares: Counter[str], commits: int) -> list[CoChange]:
    least = max(_LEAST_SHARED_COMMITS, _LEAST_SHARE * commits)
    return [
        {"path": path, "commits": count, "of": commits}
        for path, count in sorted(shares.items(), key=lambda item: (-item[1], item[0]))
        if count >= least
    ]


def _callers(calls: CallGraph, code: Chains, depth: int) -> Chains:
    """Resolved ones first, then nearer ones. A variable's are those of the code that uses it."""
    chains: Chains = {}
    for only_resolved in (True, False):
        reached: Chains = {
            i: chain for i, chain in code.items() if not only_resolved or _is_sure(chain)
        }
        level = list(reached)
        for _ in range(depth):
            used = calls.users(i for i in level if kind_of(i) in ("variable", "type"))
            steps = [s for group in (*calls.into(level).values(), *used.values()) for s in group]
            level = []
            for step in sorted(steps, key=doubt_of):
                if step.source in reached or step.how in ("import", *_NO_REFERENCE):
                    continue
                chain = [step, *reached[step.target]]
                is_told = sum(map(doubt_of, chain)) <= MOST_DOUBT_TOLD
                if is_resolved(step) if only_resolved else is_told:
                    reached[step.source] = chain
                    level.append(step.source)
        found = {
            i: chain
            for i, chain in reached.items()
            if i not in code and chain[0].type != "USES" and kind_of(i) != "route"
            if i not in chains
        }
        chains |= dict(sorted(found.items(), key=lambda item: (len(item[1]), item[0])))
    return chains


def _routes(reader: Reader, spread: Spread, foreign: Collection[str]) -> list[str]:
    """Those outside the tests that run the code, the surest first."""
    near = (
        node_id
        for node_id, doubt in spread.doubts.items()
        if doubt <= MOST_DOUBT_TOLD and node_id.startswith("route:") and node_id not in foreign
    )
    running = (i for i in near if all(map(_runs_within_one_application, spread.chain(i))))
    found = [node["id"] for node in reader.nodes(running) if not node["test"]]
    return sorted(found, key=lambda route: not _is_sure(spread.chain(route)))


def _runs_within_one_application(step: Step) -> bool:
    """False for loading, and for a library's call back into code of another top-level folder."""
    if step.how == "outside":
        return path_of(step.source).partition("/")[0] == path_of(step.target).partition("/")[0]
    return step.how != "module"


def _with_observed(
    inferred: list[str], first: int, ran: Collection[str], ruled_out: Collection[str]
) -> tuple[list[str], int]:
    """The tests, with those that were seen to run the code first, and how many stand out."""
    if not ran and not ruled_out:
        return inferred, first
    kept = [test for test in inferred if test not in ruled_out]
    leading = [test for test in inferred[:first] if test not in ruled_out]
    seen = [test for test in kept if test in ran]
    ranked = list(dict.fromkeys([*leading, *seen, *sorted(ran), *kept]))
    return ranked, len(leading) or min(first or 1, len(ranked))


def _entries(calls: CallGraph, chains: Chains) -> list[Caller]:
    reader = calls.reader
    reader.nodes(node_id for chain in chains.values() for step in chain for node_id in step[:3:2])
    cases = {case.id: case for case in cases_of(calls, list(calls.tests() & chains.keys()))}
    entries = []
    for node in reader.nodes(chains):
        chain = chains[node["id"]]
        entry: Caller = {
            **node,
            **_test_names(reader, cases.get(node["id"])),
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


def _test_names(reader: Reader, test: Case | None) -> TestNames:
    if test is None:
        return {}
    runner = reader.conventions_of(test.path).test_runner
    return {"node_ids": list(test.names), "node_id": test.names[0], "runner": runner}


def _references(calls: CallGraph, code: Sequence[str]) -> list[Step]:
    """The edges into the code from outside it that are no calls."""
    inside = set(code)
    steps = (step for group in calls.users(code).values() for step in group)
    return [step for step in steps if step.source not in inside and step.how not in _NO_REFERENCE]


def _uses(reader: Reader, references: Sequence[Step]) -> list[Use]:
    """Resolved ones first; of those, the ones outside the tests first, and imports last."""
    steps = [step for step in references if step.type == "USES"]
    nodes = {node["id"]: node for node in reader.nodes(step.source for step in steps)}
    found: list[Use] = [
        {**nodes[s.source], "line": s.line, "how": s.how, "of": reader.node(s.target)["label"]}
        for s in steps
        if s.source in nodes
    ]

    def rank(use: Use) -> tuple[bool, bool, bool, str, int]:
        how = use["how"]
        return how in GUESSED_USES, use["test"], how == "import", use["path"], use["line"]

    return sorted(found, key=rank)


def _dependents(reader: Reader, references: Sequence[Step]) -> list[Dependent]:
    """What inherits, uses or imports its classes and files, and need not call anything."""
    relations = {
        step.source: step.type
        for step in sorted(references, key=lambda step: step.type, reverse=True)
        if kind_of(step.target) not in CALLABLE_KINDS
        and (step.type, step.how) != ("USES", "import")
    }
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


def _shared_commits(reader: Reader, code: Sequence[str]) -> tuple[Counter[str], int]:
    """How many of the code's commits each other file was part of, and how many there are."""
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
    return shared, len(commits)
