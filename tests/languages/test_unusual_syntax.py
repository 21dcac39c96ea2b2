"""Valid code that the grammars lack, or that is deeper than the stack."""

import pytest

from repobrain.analysis.languages import language_of
from tests.support.calls import links_of


def called(path, text):
    assert language_of(path).parse(path, text.encode()).problem == ""
    calls = (link for link in links_of({path: text}) if link.type == "CALLS")
    return {(link.source.partition("::")[2], link.target.partition("::")[2]) for link in calls}


@pytest.mark.parametrize(
    "line",
    [
        "load<typeof import('x')>()",
        "load<\n  typeof import(\n    'x'\n  )\n>()",
        "load<import('x').A>()",
        "let a: import('x').A[] = load()",
        "let a: keyof import('x').A = load()",
        "load<['a'?, 1?]>()",
        "interface A {\n  a: B\n  in2?: C\n}\nload()",
        "type A = { [type in keyof B]?: C }\nload()",
        "let a: {\n  <A>(a: A): B\n  <_, A>(a: A): C\n} = load()",
        "load<keyof readonly [string, number]>()",
        "load({ ...(override['a'] as B | undefined) })",
        "for (await using a of load()) {}",
        "class A { static accessor b }\nload()",
        'load(<a href="/?a=1&b=2">this & that</a>)',
    ],
)
def test_typescript(line):
    start = "export * from 'y' with { type: 'json' }\nfunction load() {}\n"
    assert called("a.tsx", f"{start}async function f() {{\n{line}\n}}\n") == {("f", "load")}


def test_mending_a_statement_leaves_the_fingerprints_of_the_others():
    plain = b"function f(a: typeof import(\"x\")) { return [1 ? 'a' : 2] }\n"
    odd = plain + b"function g() { load<typeof import('x')>() }\n"
    language = language_of("a.ts")
    before, after = (language.parse("a.ts", text).definitions for text in (plain, odd))
    assert after[0] == before[0]
    assert [new.key for _, new in language.changes("a.ts", plain, odd)] == ["g"]


@pytest.mark.parametrize(
    "text",
    [
        "def f[T = int, *Ts = *tuple[int, str], **P = [int]](x):\n    load()",
        'def f[\n    T: (int, str) = "a,]",\n]():\n    load()',
        "class A[T = int]: ...\ntype B[T = int] = list[T]\ndef f():\n    load()",
        "def f():\n    try:\n        pass\n    except A, B:\n        t'{load()}'",
        "def f(x):\n    return {**d for d in load()}, f'{x:=.2f}'",
        "def f(x):\n    match x:\n        case +1: load()",
        "lazy import os\ndef f():\n    load()",
        "def f():\n    (os.\nsep)\n    load()",
    ],
)
def test_python(text):
    assert called("a.py", f"def load(): ...\n{text}\n") == {("f", "load")}


def test_the_users_file_is_not_blamed_on_the_grammars_word_alone():
    problem = language_of("a.ts").parse("a.ts", b"\nlet a = = 1\n").problem
    assert problem == "syntax not understood on line 2"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("a.ts", "if (x) {}" + " else if (x) {}" * 2000 + " else { load() }"),
        ("a.ts", "return " + "x ? 1 : " * 2000 + "load()"),
        ("a.ts", "return load()" + " || x" * 2000),
        ("a.ts", "return load()" + ".then(x)" * 2000),
        ("a.py", "if x: pass\n" + " elif x: pass\n" * 2000 + " else: load()"),
        ("a.py", "return " + "1 if x else " * 500 + "load()"),
        ("a.py", "return load()" + " + x" * 500),
        ("a.py", "".join(f"if x:\n{' ' * n}" for n in range(2, 90)) + "load()"),
    ],
    ids=lambda value: value[:20],
)
def test_the_far_end_of_a_long_chain(path, body):
    typescript = f"function load() {{}}\nfunction f(x) {{ {body} }}\n"
    text = typescript if path == "a.ts" else f"def load(): ...\ndef f(x):\n {body}\n"
    assert called(path, text) == {("f", "load")}


def test_a_class_that_is_a_fixture():
    text = "import pytest\n@pytest.fixture\nclass A: ...\ndef test_a(A): ...\n"
    assert not [link for link in links_of({"test_a.py": text}) if link.target.startswith("func")]
