"""A pytest plugin that records which of a project's functions call which, and what each test runs.

`benchmarks.python_calls` loads it into the project's own Python, so it needs only pytest.
"""

import inspect
import json
import os
import sys
import threading

import pytest

ROOT = os.path.realpath(os.getcwd()) + os.sep
LAZY = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR

places = {}  # code object -> (path, line, name), or None outside the project
calls, indirect, lazy, running, tests = set(), set(), set(), set(), []


def place_of(code):
    if code not in places:
        path = os.path.realpath(code.co_filename)
        is_own = path.startswith(ROOT) and "site-packages" not in path and os.path.exists(path)
        places[code] = (path[len(ROOT) :], code.co_firstlineno, code.co_name) if is_own else None
    return places[code]


def on_event(frame, event, _):
    code = frame.f_code
    if event != "call" or not code.co_flags & inspect.CO_OPTIMIZED or code.co_name[0] == "<":
        return
    if not (callee := place_of(code)):
        return
    running.add(callee)
    if code.co_flags & LAZY:  # it starts where it is iterated, not where it is called
        lazy.add(callee)
    caller = frame.f_back
    # A call through a library, or through a decorator's wrapper, has no one right edge.
    while caller and (not place_of(caller.f_code) or is_wrapper(caller.f_code)):
        if place_of(caller.f_code):
            indirect.add((site_of(caller), callee))
        caller = caller.f_back
    if caller:
        (calls if caller is frame.f_back else indirect).add((site_of(caller), callee))


def is_wrapper(code):
    return code.co_freevars not in ((), ("__class__",)) and code.co_flags & inspect.CO_VARARGS


def site_of(frame):
    """Its function; for a lambda, a comprehension or a class body, the line that it is on."""
    path, line, name = place_of(frame.f_code)
    is_function = frame.f_code.co_flags & inspect.CO_OPTIMIZED and name[0] != "<"
    return path, line, name if is_function else ""


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    running.clear()
    threading.setprofile(on_event)
    sys.setprofile(on_event)
    yield
    sys.setprofile(None)
    function = inspect.unwrap(getattr(item, "function", None) or on_event)
    if test := hasattr(function, "__code__") and place_of(function.__code__):
        tests.append((test, list(running)))


def pytest_sessionfinish():
    found = {"calls": list(calls), "indirect": list(indirect), "lazy": list(lazy), "tests": tests}
    with open(os.environ["RECORDED_CALLS"], "w") as file:
        json.dump(found, file)
