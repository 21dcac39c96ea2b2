from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis import rounds
from repobrain.analysis.languages import language_of
from repobrain.analysis.languages.python import resolver
from tests.support.calls import Resolver, check_calls, check_damage, check_updates, links_of
from tests.support.lengths import run_length
from tests.support.repos import split_files

PYTHON = language_of("a.py")
CASES = sorted(Path(__file__).with_name("python_calls").glob("*.txt"))
EVERYTHING = {path: text for case in CASES for path, text in split_files(case.read_text()).items()}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_calls(case):
    check_calls(case.read_text())


def test_imports_bases_and_uses():
    links = links_of("""
        --- pkg/__init__.py
        --- pkg/base.py
        class Base: ...
        Alias = Base
        --- pkg/child.py
        import os
        from pkg import base
        class Child(base.Alias, os.PathLike): ...
        def make():
            return Child()
        def check(value):
            return isinstance(value, Child)
        """)
    assert [link[:4] for link in links] == [
        ("IMPORTS", "file:pkg/child.py", "file:pkg/base.py", 2),
        ("INHERITS", "class:pkg/child.py::Child", "class:pkg/base.py::Base", 3),
        ("USES", "class:pkg/child.py::Child", "variable:pkg/base.py::Alias", 3),
        ("USES", "function:pkg/child.py::check", "class:pkg/child.py::Child", 7),
        ("USES", "function:pkg/child.py::make", "class:pkg/child.py::Child", 5),
        ("USES", "variable:pkg/base.py::Alias", "class:pkg/base.py::Base", 2),
    ]


def test_a_route_through_a_library_is_marked():
    links = links_of("""
        --- web.py
        from library import Client
        class App:
            def __call__(self): ...
        def serve():
            Client(App())
        """)
    assert (
        "MAY_CALL",
        "function:web.py::serve",
        "function:web.py::App.__call__",
        5,
        "outside",
    ) in links


def test_a_module_named_like_tests_may_be_library_code():
    check_calls("""
        --- src/lib/tests.py
        def test_odd(value): ...
        TESTS = {"odd": test_odd}
        --- src/lib/core.py
        from .tests import TESTS
        def run(name):
            #> ?test_odd
            TESTS[name](1)
        """)
    assert not PYTHON.parse("src/lib/tests.py", b"def test_odd(value): ...").is_test
    assert PYTHON.parse("app/tests.py", b"class A(TestCase):\n def test_a(self): ...").is_test


def test_code_around_a_syntax_error_still_links():
    check_calls("""
        --- a.py
        def before(): ...
        def broken():
            x = = 1
        def after():
            print "Python 2"
            #> before broken
            before(), broken()
        """)


HOSTILE = {
    "parentheses": "x = " + "(" * 3000 + "1" + ")" * 3000,
    "calls": "x = " + "f(" * 3000 + ")" * 3000,
    "attributes": "x = f" + ".a()" * 5000,
    "sum": "x = " + " + ".join(["f"] * 5000),
    "assignments": " = ".join(f"a{n}" for n in range(3000)),
    "blocks": "".join(" " * n + "if f:\n" for n in range(300)) + " " * 300 + "pass",
    "functions": "".join(" " * n + "def g():\n" for n in range(300)) + " " * 300 + "pass",
    "lambdas": "x = " + "lambda: " * 2000 + "1",
    "annotation": "x: " + "list[" * 2000 + "int" + "]" * 2000,
    "ancestors": "class C0: pass\n"
    + "".join(f"class C{n + 1}(C{n}): pass\n" for n in range(400))
    + "C400().x()",
    "growing": "def grow(x):\n    return grow([x, (x, x), {x: x}])\ngrow(f)",
    "callable itself": "class A:\n    __call__ = None\nA.__call__ = A()\nA()()",
    "comparisons": "x = " + "f < (" * 29 + "f" + ") < f" * 29,
    "mutations": "x = f" + ".a.append(f)" * 20,
    "quotes": "x = " + "\\'" * 100_000 + "\n" + '\\"""' * 100_000,
    "table": "x = [" + "(f, 1,), " * 20_000 + "]",
    "unpacking": "(" * 500 + "a," + ")," * 500 + " = f",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_inference_is_bounded(name):
    links = links_of({"a.py": f"def f(): ...\ndef user():\n    f()\n{HOSTILE[name]}\n"})
    assert ("CALLS", "function:a.py::user", "function:a.py::f", 3, "direct") in links


def test_workers_do_not_change_the_result(monkeypatch):
    monkeypatch.setattr(resolver, "BYTES_PER_WORKER", 1)
    shared = Resolver(PYTHON, workers=3)
    assert shared.update(EVERYTHING) == links_of(EVERYTHING)
    edited = {
        **EVERYTHING,
        "things.py": EVERYTHING["things.py"].replace("return self", "return Dog()"),
    }
    assert shared.update(edited) == links_of(edited)


def test_an_update_reports_only_the_files_whose_links_changed():
    project = Resolver(PYTHON)
    project.update(EVERYTHING)
    project.update({**EVERYTHING, "things.py": "# Pets.\n" + EVERYTHING["things.py"]})
    assert list(project.reported) == ["things.py"]


PATHS = [
    "a.py",
    "b.py",
    "p/__init__.py",
    "p/a.py",
    "p/c.py",
    "test_b.py",
    "tests/conftest.py",
    "tests/test_a.py",
]
PIECES = [
    *(
        "from a import *",
        "from b import *",
        "from p import *",
        "from p.c import A, f",
        "from test_b import *",
    ),
    *(
        "import a",
        "from . import a",
        "from .a import B as A",
        "from b import g, x",
        "__all__ = ['A', 'g']",
    ),
    *(
        "def test_other(): ...",
        "x = A()",
        "x = [B()]",
        "x = f",
        "A = B",
        "g(B())",
        "f(x)",
        "x.m()",
        "a.f(a.A())",
    ),
    "class A:\n    def m(self):\n        return self.n()\n    def n(self):\n        return B()",
    "class A(B):\n    def __init__(self, v): self.v = v\n    def k(self):\n        self.v.m()",
    "class B(A):\n    def n(self):\n        return super().n()",
    "class B:\n    @property\n    def m(self):\n        return f(self)",
    "class B(a.A):\n    def d(self, s):\n        getattr(self, s)()",
    "def f(v):\n    return v.m()",
    "def f(v):\n    return g(A(v))",
    "def g(v):\n    v.n().m()\n    return v",
    "@f\ndef g(v):\n    for w in x:\n        w.k(v)",
    "@fixture\ndef v():\n    return A(B())",
    "@fixture(autouse=True)\ndef w(v):\n    v.k()",
    "X = 1",
    "class B:\n    X = 2\n    x: 'a.A'",
    "def g(v: A, w=X):\n    v.X, v.x, 'a.f', 'p.c.A.m'",
    "def test_it(v):\n    f(v).n()",
]
FILE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("\n".join)
EDITS = st.dictionaries(st.sampled_from(PATHS), st.none() | FILE, min_size=1, max_size=2)


@settings(max_examples=run_length(150))
@given(st.fixed_dictionaries(dict.fromkeys(PATHS, FILE)), st.lists(EDITS, min_size=3, max_size=6))
def test_updates_equal_a_clean_build(files, edits):
    check_updates(PYTHON, files, edits)


@settings(max_examples=run_length(60))
@given(
    st.fixed_dictionaries(dict.fromkeys(PATHS, FILE)),
    st.lists(EDITS, min_size=3, max_size=6),
    st.integers(0, 25),
)
def test_updates_equal_a_clean_build_when_the_budget_runs_out(files, edits, budget):
    with mock.patch.multiple(rounds, FREE_WRITES=budget, WRITES_PER_UNIT=0):
        check_updates(PYTHON, files, edits)


def test_a_spent_budget_is_reported_and_names_still_resolve(query, ingest, repo, monkeypatch):
    monkeypatch.setattr(rounds, "FREE_WRITES", 0)
    monkeypatch.setattr(rounds, "WRITES_PER_UNIT", 0)
    repo.commit({"a.py": "class A:\n    def m(self): ...\ndef f(): ...\ndef g():\n    f()\n"})
    [entry] = ingest(repo)["skipped"]
    assert entry["path"] == "*.py" and "budget" in entry["reason"]
    found = query("impact", repo, target="f")
    assert [caller["name"] for caller in found["callers"]] == ["g"]
    assert any("budget" in spot for spot in found["blind_spots"])
    monkeypatch.undo()
    repo.commit({"b.py": "import a\n"})
    assert ingest(repo)["skipped"] == []


def test_links_grow_with_callers_plus_overrides_and_not_with_their_product():
    subclasses = [f"class C{n}(Base):\n    def run(self): ..." for n in range(100)]
    callers = [f"def use{n}(thing: Base):\n    thing.run()" for n in range(100)]
    code = "\n".join(["class Base:\n    def run(self): ...", *subclasses, *callers])
    calls = {link[:3] for link in links_of({"a.py": code}) if "CALL" in link.type}
    base = "function:a.py::Base.run"
    assert calls == {("CALLS", f"function:a.py::use{n}", base) for n in range(100)} | {
        ("MAY_CALL", base, f"function:a.py::C{n}.run") for n in range(100)
    }


@settings(max_examples=run_length(60))
@given(st.data())
def test_damaged_files_resolve_like_a_clean_build(data):
    check_damage(PYTHON, EVERYTHING, "()[]:,.=*@'\"\\\n #x", data)
