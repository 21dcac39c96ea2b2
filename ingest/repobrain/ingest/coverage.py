"""Which tests executed which functions, from coverage.py's per-test contexts."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from repobrain.ingest.parts import GraphPart, new_part
from repobrain.ingest.sources import Sources
from repobrain.model.errors import RepoBrainError
from repobrain.model.ids import path_of, symbol_id
from repobrain.model.ports import Json, Progress
from repobrain.runners.record import Execution, update_record
from repobrain.system.home import write_private

_HOW_TO_RECORD = (
    "Record it with `COVERAGE_CORE=ctrace pytest --cov --cov-context=test`, and give the "
    ".coverage file."
)


class Executed(NamedTuple):
    lines: dict[str, dict[str, set[int]]]  # by file, then by context
    # By file: lines that a context may be listed under only for having branched from them.
    branching: dict[str, set[int]]


def read_coverage(file: Path) -> Executed:
    """From coverage.py's own data file, or from `coverage json --show-contexts`."""
    try:
        content = file.read_bytes()
        report = {} if content.startswith(b"SQLite") else json.loads(content)["files"]
        rows = _json_rows(report) if report else _database_rows(file)
        branching = {
            path: {start for start, _ in details.get("executed_branches", ())}
            for path, details in report.items()
        }
        executed: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for path, context, lines in rows:
            executed[path][context].update(lines)
    except OSError as error:
        raise RepoBrainError(f"Cannot read {file}: {error.strerror}.", _HOW_TO_RECORD) from error
    except (sqlite3.Error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise RepoBrainError(f"{file} is not coverage.py's data.", _HOW_TO_RECORD) from error
    if not any(context for contexts in executed.values() for context in contexts):
        raise RepoBrainError(f"{file} does not say which test ran each line.", _HOW_TO_RECORD)
    return Executed(executed, branching)


def record(executed: Executed, sources: Sources, kept: Path, store: Path) -> list[str]:
    """Add the observations to the project's record, which is `store`. Returns the files.

    `kept` holds them for the graph's edges, with the digest of the code that they describe.
    """
    tests = _tests_by_name(sources)
    ran: defaultdict[str, set[str]] = defaultdict(set)
    shared: set[str] = set()
    measured, evidence = [], 0
    for recorded_path, contexts in executed.lines.items():
        if path := _in_repository(recorded_path, sources.files):
            measured.append(path)
            owner = _owners_by_line(path, sources)
            evidence += _evidence_of_all_tests(
                contexts, owner, executed.branching.get(recorded_path, ())
            )
            for context, lines in contexts.items():
                functions = {owner[line] for line in lines if line in owner}
                test = tests.get(context.rsplit("|", 1)[0].partition("[")[0])
                if test:
                    ran[test] |= {test, *functions}  # it ran, whatever else it reached
                if not test or context.endswith("|setup"):  # a fixture may serve later tests too
                    shared |= functions
    if not ran:
        raise RepoBrainError("The coverage data names no test of this project.", _HOW_TO_RECORD)
    pairs = sorted((test, function) for test, functions in ran.items() for function in functions)
    observed: Json = {"digest": sources.digest, "files": sorted(measured), "pairs": pairs}
    observed["first_tests_only"] = evidence <= 0
    write_private(kept, json.dumps(observed).encode())
    if evidence > 0:
        _add_to_record(store, ran, shared, set(measured), sources)
    return measured


def _add_to_record(
    store: Path, ran: Mapping[str, set[str]], shared: set[str], paths: set[str], sources: Sources
) -> None:
    functions = ((path, d) for path, d in sources.definitions() if d.kind == "function")
    fingerprints = {symbol_id(d.kind, path, d.key): d.hash for path, d in functions}
    executions = {test: Execution(executed) for test, executed in ran.items()}
    measured = (node_id for node_id in fingerprints if path_of(node_id) in paths)
    update_record(store, executions, fingerprints, measured, shared)


def observed_part(sources: Sources, kept: Path, progress: Progress) -> tuple[GraphPart, list[str]]:
    """The edges and the measured files; none once the code differs from what was measured."""
    observed: Json = json.loads(kept.read_bytes()) if kept.exists() else {}
    if observed.get("digest") != sources.digest:
        return new_part(), []
    if observed.get("first_tests_only"):
        progress.notice(
            "The coverage data seems to hold only the first test of each line, as Python 3.14 "
            f"records by default, so tests are inferred. {_HOW_TO_RECORD}"
        )
        return new_part(), []
    return GraphPart({}, {("EXECUTED", a, b): () for a, b in observed["pairs"]}), observed["files"]


def _evidence_of_all_tests(
    contexts: dict[str, set[int]], owner: dict[int, str], branching: Collection[int]
) -> int:
    """Above 0 where a file's data lists every test of a line, and not just the first.

    The data does not name the core that recorded it. But every test that enters a function runs
    its first line: each further test on that line counts for, and each missing from it against.
    It takes a count, as sysmon repeats a few lines, and a generator can resume in another test.
    """
    tests: defaultdict[str, defaultdict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for context, lines in contexts.items():
        for line in lines & owner.keys() if context else ():
            tests[owner[line]][line].add(context.rsplit("|", 1)[0])
    evidence = 0
    for by_line in tests.values():
        first = min(by_line)
        further = max(len(by_line[first]) - (2 if first in branching else 1), 0)
        evidence += further - len(set().union(*by_line.values()) - by_line[first])
    return evidence


def _database_rows(file: Path) -> Iterator[tuple[str, str, Collection[int]]]:
    joined = "JOIN file ON file.id = file_id JOIN context ON context.id = context_id"
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as data:
        yield from ((path, "", ()) for (path,) in data.execute("SELECT path FROM file"))
        bitmaps = data.execute(f"SELECT path, context, numbits FROM line_bits {joined}")
        for path, context, bitmap in bitmaps:
            lines = [
                8 * n + b
                for n, byte in enumerate(bitmap)
                if byte
                for b in range(8)
                if byte >> b & 1
            ]
            yield path, context, lines
        for path, context, line in data.execute(f"SELECT path, context, tono FROM arc {joined}"):
            yield path, context, [line] if line > 0 else []


def _json_rows(report: Json) -> Iterator[tuple[str, str, Collection[int]]]:
    for path, details in report.items():
        yield path, "", ()
        for line, contexts in details.get("contexts", {}).items():
            yield from ((path, context, [int(line)]) for context in contexts)


def _in_repository(recorded: str, files: Collection[str]) -> str:
    """The data may come from another machine, or from an installed copy."""
    parts = recorded.replace("\\", "/").split("/")
    tails = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((p for tail in tails for p in (tail, f"src/{tail}") if p in files), "")


def _owners_by_line(path: str, sources: Sources) -> dict[int, str]:
    """A `def` line runs when the function is defined, not when it is called."""
    owners = {}
    for d in sources.outline(path).definitions:
        if d.kind == "function":
            body = range(d.line + (d.end_line > d.line), d.end_line + 1)
            owners.update(dict.fromkeys(body, symbol_id(d.kind, path, d.key)))
    return owners


def _tests_by_name(sources: Sources) -> dict[str, str]:
    """pytest-cov names a test by its node id; coverage.py by some tail of its dotted name."""
    found = defaultdict(set)
    for path, d in sources.definitions():
        if d.test_id:
            for name, separator in ((d.test_id, "/"), (d.qname, ".")):
                parts = name.split(separator)
                for start in range(len(parts)):
                    found[separator.join(parts[start:])].add(symbol_id(d.kind, path, d.key))
    return {name: ids.pop() for name, ids in found.items() if len(ids) == 1}
