"""Notes which functions each Python test enters. It runs in the project's own interpreter.

A copy is loaded as a plugin of pytest, or run as `python -m` in front of unittest or `manage.py`.
So it needs only the standard library, of Python 3.8 or later. It sees calls and no lines.
"""

from __future__ import annotations

import atexit
import json
import linecache
import os
import re
import runpy
import sys
import threading
from collections.abc import Iterator
from inspect import CO_NEWLOCALS
from types import CodeType, FrameType
from typing import Any

_ROOT = os.environ.get("REPOBRAIN_TRACED", "")
_OUTPUT = os.path.dirname(os.path.abspath(__file__))
_STARTS_A_PROCESS = {"subprocess.Popen", "os.fork", "os.system", "os.posix_spawn", "os.spawn"}
_MEMOISED = re.compile(r"\s*@[\w.]*(?:cache(?!d_property)|memo)", re.IGNORECASE)


class Trace:
    """What one test, or one fixture, executed."""

    def __init__(self) -> None:
        self.places: set[tuple[str, int]] = set()
        self.is_complete = True


_paths: dict[str, str] = {}  # from the root, by file name; "" for a file outside the project
_memoised: dict[CodeType, bool] = {}
_shared = Trace()  # what ran outside any test, or once for all of them
_open = [_shared]
_fixtures: dict[str, Trace] = {}  # those that outlive a test, by name


def _on_call(frame: FrameType, event: str, argument: object) -> None:
    code = frame.f_code
    path = _paths.get(code.co_filename)
    if path is None:
        path = _paths[code.co_filename] = _path_of(code.co_filename)
    # The code of a module or a class may begin on the line of a function.
    if (
        path
        and code.co_flags & CO_NEWLOCALS
        and (path, code.co_firstlineno) not in _open[-1].places
    ):
        place = (path, code.co_firstlineno)
        _open[-1].places.add(place)
        if place not in _shared.places and _runs_once(frame):
            _shared.places.add(place)


def _path_of(file: str) -> str:
    real = os.path.realpath(file)
    is_own = real.startswith(_ROOT + os.sep) and "site-packages" not in real and file[:1] != "<"
    return os.path.relpath(real, _ROOT) if is_own else ""


def _runs_once(frame: FrameType | None) -> bool:
    """Whether it runs on an import or under a cache, so that later tests use it unseen."""
    while frame:
        code = frame.f_code
        if code.co_filename.startswith("<frozen importlib"):
            return True
        if _paths.get(code.co_filename) and _is_memoised(code):
            return True
        frame = frame.f_back
    return False


def _is_memoised(code: CodeType) -> bool:
    if code not in _memoised:
        lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :][:8]
        decorators = re.split(r"\bdef\b", "".join(lines))[0].splitlines()
        _memoised[code] = any(map(_MEMOISED.match, decorators))
    return _memoised[code]


def _on_audit(event: str, arguments: object, starts: set[str] = _STARTS_A_PROCESS) -> None:
    """A hook cannot be removed, so it outlives the module's names as the interpreter ends."""
    if event in starts:
        _open[-1].is_complete = False


def _begin() -> Trace:
    _open.append(Trace())
    return _open[-1]


def _end(name: str) -> None:
    trace = _open.pop()
    trace.is_complete &= sys.gettrace() is _on_call  # a debugger or coverage.py has taken over
    _write(name, trace)


def _write(name: str, trace: Trace) -> None:
    row = {"name": name, "places": list(trace.places), "is_complete": trace.is_complete}
    # Not `open`, which a test may have replaced.
    file = os.open(f"{_OUTPUT}/{os.getpid()}.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    os.write(file, json.dumps(row).encode() + b"\n")
    os.close(file)


def _around_test(item: Any) -> Iterator[None]:
    _begin()
    yield
    _end(getattr(item, "originalname", None) or item.name)


def _around_fixture(fixturedef: Any) -> Iterator[None]:
    if fixturedef.scope == "function":
        yield
        return
    _open.append(_fixtures.setdefault(fixturedef.argname, Trace()))
    yield
    _open.pop()


def pytest_runtest_teardown(item: Any) -> None:
    """A test depends on its fixtures, whichever test they were set up for."""
    request = getattr(item, "_request", None) or item
    for name in _fixtures.keys() & set(getattr(request, "fixturenames", ())):
        _open[-1].places |= _fixtures[name].places
        _open[-1].is_complete &= _fixtures[name].is_complete


def pytest_runtest_logreport(report: Any) -> None:
    """A test that fails or is skipped has not run all that it would."""
    _open[-1].is_complete &= report.passed


def _trace_unittest() -> None:
    import unittest

    run = unittest.TestCase.run

    def traced(test: unittest.TestCase, result: Any = None) -> Any:
        def setbacks() -> int:
            return sum(len(getattr(result, kind, ())) for kind in ("failures", "errors", "skipped"))

        trace, before = _begin(), setbacks()
        try:
            return run(test, result)
        finally:
            trace.is_complete &= setbacks() == before
            _end(test.id().rpartition(".")[2])
            if os.getpid() != starter:  # a forked worker ends without `atexit`
                _write("", _shared)

    starter = os.getpid()
    unittest.TestCase.run = traced  # type: ignore[method-assign, assignment]


def _start() -> None:
    atexit.register(_write, "", _shared)
    atexit.register(sys.settrace, None)
    sys.addaudithook(_on_audit)
    threading.settrace(_on_call)
    sys.settrace(_on_call)


if __name__ == "__main__":
    _trace_unittest()
    _start()
    if sys.argv[1] == "-m":
        del sys.argv[:2]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        del sys.argv[0]
        runpy.run_path(sys.argv[0], run_name="__main__")
elif _ROOT:
    _wrapper = sys.modules["pytest"].hookimpl(hookwrapper=True)
    pytest_runtest_protocol = _wrapper(_around_test)
    pytest_fixture_setup = _wrapper(_around_fixture)
    _start()
