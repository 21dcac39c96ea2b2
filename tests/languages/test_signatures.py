import pytest

from repobrain.analysis.languages import arguments_of, language_of
from repobrain.analysis.signatures import Signature, misfit

AROUND = {
    "a.py": "def f{}: ...",
    "method.py": "class A:\n    def f{}: ...",
    "a.ts": "function f{} {{}}",
    "a.js": "const f = {} => 1",
}


def last_definition(path, code):
    return language_of(path).parse(path, code.encode()).definitions[-1]


@pytest.mark.parametrize(
    ("path", "old", "new", "call", "problem"),
    [
        ("method.py", "(self, a, b=1)", "(self, a)", "x.f(g(1, 2))", ""),
        ("method.py", "(me, a)", "(me, a, /, b)", "x.f(1)", "does not pass b"),
        ("method.py", "(self, a, b=1)", "(self, a)", "Base.__init__(self, 1)", ""),
        ("a.py", "(cls)", "(cls, b)", "f(1)", "does not pass b"),
        ("a.py", "(a, b=1)", "(a)", "f(1, b=2)", "passes b, which is gone"),
        ("a.py", "(a, b=1)", "(a, **rest)", "f(1, b=2)", ""),
        ("a.py", "(a, b)", "(a, *, b)", "f(1, ',')", "passes too many arguments"),
        ("a.py", "(a, b)", "(b, a)", "f(a, b)", "passes a where b now stands"),
        ("a.py", "(a, b=1)", "(a)", "print('f(1, 2)', f(lambda x, y=1: x))", ""),
        (
            "a.ts",
            "(a: Map<K, V>)",
            "(a: Map<K, V>, b: () => void, c?: T)",
            "f(m)",
            "does not pass b",
        ),
        ("a.ts", "(a, b?)", "(a)", "f<T>(new Map<K, V>() /* one, two */)", ""),
        ("a.ts", "(a, b?)", "(a)", "f(/a,b/)", ""),
        ("a.ts", "(a, b?)", "(this: T, a)", "f(x = 1, 2)", "passes too many arguments"),
        ("a.ts", "(a)", "<T extends () => void>(a, b)", "f?.(1)", "does not pass b"),
        ("a.js", "(a, b)", "a", "f(1, 2)", "passes too many arguments"),
        ("a.js", "(a, b)", "({ a }, ...rest)", "f(1, 2)", ""),
    ],
)
def test_whether_a_call_fits(path, old, new, call, problem):
    was, now = (last_definition(path, AROUND[path].format(side)).parameters for side in (old, new))
    arguments = arguments_of(path, f"f(1, 2, 3)\n{call}".encode(), 2, ["f", "__init__"])
    assert misfit(arguments, Signature.of(was), Signature.of(now), edited=False) == problem


@pytest.mark.parametrize(
    ("path", "call"), [("a.py", "f(*a)"), ("a.py", "f(**a)"), ("a.ts", "f(...a)"), ("a.py", "g(f)")]
)
def test_arguments_that_cannot_be_counted(path, call):
    assert arguments_of(path, call.encode(), 1, ["f"]) is None


@pytest.mark.parametrize(
    ("path", "code", "signature"),
    [
        (
            "a.py",
            "def f(\n  a,  # x: y\n  b='#',\n) -> int: return 1",
            "def f(a, b='#') -> int",
        ),
        ("a.ts", "export function f(/** The id. */ a = '//'): T {}", "function f(a = '//'): T"),
    ],
)
def test_a_signature_is_one_line_without_comments(path, code, signature):
    assert last_definition(path, code).signature == signature


@pytest.mark.parametrize(
    ("path", "code", "parent"),
    [
        ("a.py", "class A: ...\nclass A:\n    def m(self): ...", "A~2"),
        ("a.ts", "describe('v1.0', () => { it('reads a.b', () => {}) })", "v1.0"),
        ("a.js", "function Queue() {}\nQueue.prototype.push = function () {}", "Queue"),
        ("a.js", "class A { constructor() { this.go = () => {} } }", "A"),
        ("a.js", "function make() { const api = { load() {} } }", "make"),
    ],
)
def test_a_definition_names_its_parent(path, code, parent):
    assert last_definition(path, code).parent == parent
