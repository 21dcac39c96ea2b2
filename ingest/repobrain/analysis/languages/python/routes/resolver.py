"""The route facts of every Python file, or of those that an edit bears on."""

from __future__ import annotations

import marshal
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from repobrain.analysis.dependencies import dependency
from repobrain.analysis.fork_pool import Exchange, in_step
from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python.inference.class_index import ClassIndex
from repobrain.analysis.languages.python.inference.dependencies import changed_dependencies
from repobrain.analysis.languages.python.inference.modules import PythonModules
from repobrain.analysis.languages.python.inference.program import scopes_in
from repobrain.analysis.languages.python.routes import frameworks, sketch
from repobrain.analysis.languages.python.routes.declarations import RouteDeclarations
from repobrain.analysis.languages.python.routes.evaluation import SKETCH
from repobrain.analysis.languages.python.routes.handlers import Handlers, node_id
from repobrain.analysis.languages.python.routes.requests import RequestFinder
from repobrain.analysis.languages.python.routes.values import Lazy, Made, SketchFrame
from repobrain.analysis.ledger import FileRecord, Ledger, record
from repobrain.model import routes
from repobrain.model.code import Link, SourceUpdate
from repobrain.model.errors import failure
from repobrain.model.ids import file_id
from repobrain.model.routes import RouteFact

FILES_PER_WORKER = 100

Links = Mapping[str, list[Link]]
_RECORDS: dict[str, Callable[..., RouteFact]] = {
    kind.__name__: kind
    for kind in (routes.Router, routes.Mount, routes.Endpoint, routes.Middleware, routes.Request)
}


def with_routes(resolve: Callable[[SourceUpdate], Links], update: SourceUpdate) -> Links:
    """Resolve the calls, and report the routes. Each file's facts are a pair: for each of those."""
    pairs = {path: marshal.loads(facts) for path, facts in update.changed.items()}
    for_calls = replace(update, changed={path: pair[0] for path, pair in pairs.items()})
    code, ledger = Ledger(update.store, "python_"), Ledger(update.store, "python_routes_")
    before, removed, paths = code.compared(update)
    modules, sketched = PythonModules(paths), ledger.paths()
    sketches = {path: pair[1] for path, pair in pairs.items() if pair[1]} | dict(update.config)
    gone = {p for p in sketched - sketches.keys() if p in pairs or p not in paths}
    sketches = {
        p: packed for p, packed in sketches.items() if p in pairs or packed != ledger.source(p)
    }
    stale = set(sketches)
    if sketched - stale - gone:
        changed = PythonModules(before).changed_dependencies(modules) if before != paths else set()
        changed.update(dependency(path, SKETCH) for path in stale | gone)
        for path in removed | pairs.keys():
            old, new = scopes_in(code.source(path)), scopes_in(for_calls.changed.get(path))
            changed |= changed_dependencies(path, old, new)
        stale |= ledger.resting_on(changed) - gone
    links = resolve(for_calls)
    ledger.replace_sources(sketches, gone)

    # A worker may not use the store, so only a build that has every file in hand is shared out.
    is_whole = pairs.keys() >= paths and sketches.keys() >= ledger.paths()
    facts_of = for_calls.changed.get if is_whole else code.source
    sketch_of = sketches.get if is_whole else ledger.source
    workers = max(1, min(update.workers, len(stale) // FILES_PER_WORKER)) if is_whole else 1
    index = ClassIndex(modules, cache(lambda path: scopes_in(facts_of(path))))
    evaluator = Handlers(index, cache(lambda path: sketch.unpack(sketch_of(path))))

    def work(number: int, _: Exchange) -> Iterator[tuple[tuple[Any, ...], str]]:
        for path in sorted(stale)[number::workers]:
            index.work_on(used := set[int]())
            try:
                facts, problem = list(dict.fromkeys(_facts(evaluator, path, update.config))), ""
            except Exception as error:
                facts, problem = [], f"routes not followed: {failure(error)}"
            rows = [(type(fact).__name__, *fact) for fact in facts]
            yield tuple(record(path, index.dependencies_of(used), [({}, rows)], {})), problem

    for fields, problem in in_step(work, workers):
        ledger.save_file(FileRecord(*fields))
        if problem:
            update.report(fields[0], problem)
    for path in gone | stale | (sketched & links.keys()):
        rows = [row for _, found in ledger.outcomes(path) for row in found]
        update.report_routes(path, [_RECORDS[row[0]](*row[1:]) for row in rows])
    return links


def _facts(code: Handlers, path: str, config: Mapping[str, bytes]) -> Iterator[RouteFact]:
    declarations = RouteDeclarations(code, path)
    if path in config:
        for script in _scripts(config[path].decode("utf-8-sig", "replace")):
            yield from declarations.of_script(*script)
        return
    scopes = code.scopes(path)
    yield from declarations.of_file()
    if not any(scope.calls or scope.decorators for scope in scopes.values()):
        return
    index = code.index
    requests = RequestFinder(code, index.in_tests(f"{path}::"))
    for key, scope in scopes.items():
        symbol = f"{path}::{key}"
        for decorator in scope.decorators:
            around = SketchFrame(index.parent(symbol), scope.position)
            yield from declarations.of_decorator(symbol, Lazy(decorator, around))
        for position, call in scope.calls:
            yield from declarations.of_call(Lazy(call, SketchFrame(symbol, position)))
        yield from (f for made in _routers(code, symbol) for f in declarations.of_router(made))
        kind = index.scope(symbol).kind
        source = node_id("function", symbol) if kind == ir.FUNCTION else file_id(path)
        yield from (one._replace(source=source) for one in requests.sent_in(SketchFrame(symbol)))
        for test, one in requests.inherited(symbol) if kind == ir.CLASS else ():
            yield one._replace(source=node_id("function", test))


def _routers(code: Handlers, symbol: str) -> Iterator[Made]:
    """Those that the scope makes. One that a variable holds is known by that variable."""
    scope = code.scope(symbol)
    names = {id(value): name for name, all in scope.assigned.items() for _, value, _ in all}
    for position, call in scope.calls:
        name = sketch.last_name(call)
        if name in frameworks.ROUTERS or name.endswith(frameworks.ROUTER_ENDINGS):
            held = code.variable(symbol, names[id(call)]) if id(call) in names else []
            for made in (*held, *code.values(Lazy(call, SketchFrame(symbol, position)))):
                if (
                    isinstance(made, Made)
                    and made.call.expression is call
                    and made.name in frameworks.ROUTERS
                ):
                    yield made
                    break


def _scripts(text: str) -> Iterator[tuple[str, str, int]]:
    """Those of a pyproject.toml: each name, with its target and its line."""
    with suppress(tomllib.TOMLDecodeError, AttributeError):
        data = tomllib.loads(text)
        for table in (data.get("project", {}), data.get("tool", {}).get("poetry", {})):
            for name, target in table.get("scripts", {}).items():
                if isinstance(target, str) and re.fullmatch(r"[\w.]+:\w+", target):
                    yield name, target, text.count("\n", 0, max(text.find(target), 0)) + 1
