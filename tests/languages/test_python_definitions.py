import ast
import codecs
import inspect
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.languages import language_of
from tests.support.lengths import run_length

PYTHON = language_of("a.py")


def definitions(source, path="a.py"):
    raw = source if isinstance(source, bytes) else textwrap.dedent(source).encode()
    return {found.key: found for found in PYTHON.parse(path, raw).definitions}


def fingerprint(body):
    return definitions("def f():\n" + textwrap.indent(body, "    "))["f"].hash


def test_definitions():
    found = definitions(
        '''\
        class Server:
            @overload
            def start(self, port: int): ...
            @overload
            def start(self, port: str): ...
            @logged
            async def start(
                self,  # always
                port,
            ):
                """Listen.

                def not_code(): ...
                """
                def ready(): raise Refused("port taken")
                # A comment after the body is not part of it.

            @property
            def port(self): ...
            @port.setter
            def port(self, value): ...
        if WINDOWS:
            def größe(): ...
        else:
            def größe(): ...
        ''',
        "src/app/net/__init__.py",
    )
    assert list(found) == [
        "Server",
        "Server.start",
        "Server.start.ready",
        "Server.port",
        "Server.port~setter",
        "größe",
        "größe~2",
    ]
    start = found["Server.start"]
    assert (start.first_line, start.line, start.end_line) == (2, 7, 15)
    assert start.qname == "app.net.Server.start"
    assert start.signature == "async def start(self, port)"
    assert start.doc == "Listen.\n\ndef not_code(): ..."
    assert {"Refused", "taken"} <= set(start.words.split())


@pytest.mark.parametrize("module", [inspect, ast, textwrap, codecs], ids=lambda m: m.__name__)
def test_definitions_are_where_python_finds_them(module):
    source = inspect.getsource(module)
    kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, kinds)]
    blocks = (d for d in definitions(source.encode()).values() if d.kind in ("function", "class"))
    found = {(d.name, d.line, d.end_line) for d in blocks}
    assert found == {(node.name, node.lineno, node.end_lineno) for node in nodes}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x = g(a, b)", "x = g(\n    a,  # first\n    b,\n)"),
        ("x = 'it\\'s'", 'x = u"it\'s"'),
        ("x = f'{d[\"k\"]} {a+b}'", "x = f\"{d['k']} {a + b}\""),
        ("x = 'a' 'b'", "x = 'ab'"),
        ("return a and \\\n  b", "return (\n    a\n    and b\n)"),
        ("return a, b", "return (a, b,)"),
        ("if a or b: c; d", "if (a or b):\n\tc\n\td"),
        ("for a, b in c: pass", "for (a, b) in (c):\n  pass"),
        ("with a as b, c: pass", "with (\n    a as b,\n    c,\n):\n    pass"),
        ("from a import b", "from a import (\n    b,\n)"),
        ("assert a == b, 'why'", "assert a == b, (\n    'why'\n)"),
        ("g(k=a + b)", "g(k=(a + b))"),
        ("'''Doc.\n\nMore.\n'''", '"""Doc.\n\n    More.  \n    """'),
    ],
)
def test_a_fingerprint_ignores_layout(one, other):
    assert fingerprint(one) == fingerprint(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x = (a,)", "x = (a)"),
        ("x = d[a,]", "x = d[a]"),
        ("g((a, b))", "g(a, b)"),
        ("x = (a + b) * c", "x = a + b * c"),
        ("x = (a or b).c", "x = a or b.c"),
        ("x = (a or b)(c)", "x = a or b(c)"),
        ("x = a <= (b, c)", "x = a <= b, c"),
        ("assert (a, b)", "assert a, b"),
        ("x = a + b", "x = c - d"),
        ("x = not a", "x = nota"),
        ("if a:\n    b\n    c", "if a:\n    b\nc"),
        ("x = 'a\\nb'", "x = 'c\\nb'"),
        ("x = '\\n'", "x = r'\\n'"),
        ("x = 'a b'", "x = 'a  b'"),
        ("x = '# a'", "x = '# b'"),
        ("x = '{a}'", "x = f'{a}'"),
        ("x = 'a'", "x = b'a'"),
        ("x = 'a', 'bc'", "x = 'ab', 'c'"),
        ("'One.'", "'Two.'"),
        ("@a\ndef g(): ...", "@b\ndef g(): ..."),
    ],
)
def test_a_fingerprint_ignores_nothing_else(one, other):
    assert fingerprint(one) != fingerprint(other)


def test_moves_and_renames_keep_their_hashes():
    function = 'def f(self):\n    """Doc.\n\n    More.\n    """\n'
    function += "    return compute(self.first, self.second)\n"
    plain = definitions(function)["f"]
    assert definitions("class A:\n" + textwrap.indent(function, "    "))["A.f"].hash == plain.hash
    renamed = definitions(function.replace("def f", "def g"))["g"]
    assert renamed.hash != plain.hash
    assert renamed.body_hash == plain.body_hash != ""
    assert definitions("def f(): pass")["f"].body_hash == ""


TEXT = "def f():\n    return 'é'\n"


@pytest.mark.parametrize(
    "source",
    [
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("latin-1"),
        (TEXT + "\f\n").encode(),
        ("#!/bin/python\n# -*- coding: cp437 -*-\n" + TEXT).encode("cp437"),
        ("# coding: no-such-thing\n" + TEXT).encode(),
        ("# coding: hex\n" + TEXT).encode(),
    ],
)
def test_files_as_people_save_them(source):
    assert not PYTHON.skip_reason("a.py", source)
    assert not PYTHON.parse("a.py", source).problem
    assert definitions(source)["f"].hash == definitions(TEXT)["f"].hash


def test_a_syntax_error_is_reported_and_the_rest_is_read():
    parsed = PYTHON.parse("a.py", b"def a(): ...\n\ndef b():\n    x = (1,\n\ndef c(): ...\n")
    assert parsed.problem == "syntax error on line 4"
    assert [found.key for found in parsed.definitions] == ["a", "b", "c"]


def test_tests_are_named_as_pytest_names_them():
    source = """
        def test_a():
            def test_inner(): ...
        @pytest.fixture()
        def test_client(): ...
        class TestB:
            def test_b(self): ...
        class Old(unittest.TestCase):
            def testC(self): ...
        """
    ids = [d.test_id for d in definitions(source, "test_x.py").values() if d.test_id]
    assert ids == ["test_x.py::test_a", "test_x.py::TestB::test_b", "test_x.py::Old::testC"]
    assert not any(d.test_id for d in definitions(source, "src/app/testing.py").values())


MEMBERS = [
    "def a(self):\n    return 1",
    "def a(self):\n    return 2",
    "@overload\ndef a(self): ...",
    "@one\n@two(\n    3,\n)\nasync def b(self):\n    def inner(): pass",
    "@b.setter\ndef b(self, v): pass",
    'TEXT = """\ndef in_a_string():\n    pass\n@no\n"""',
    "# def in_a_comment(): it's\nx = [\n1]",
    "if X:\n    def a(self): pass\nelse:\n    class Inner:\n        def c(self): pass",
    f"def long(self):\n    return '{'x' * 1500}'",
]
BODY = st.lists(st.sampled_from(MEMBERS), min_size=1, max_size=5).map("\n".join)
CLASS = st.builds(
    lambda header, body: f"{header}\n{textwrap.indent(body, '    ')}",
    st.sampled_from(["class A:", "class B(A, x=1):  # why", "@d\nclass A:"]),
    BODY,
)
MODULE = st.lists(BODY | CLASS, max_size=4).map(lambda parts: "\n".join(parts).encode())


@settings(max_examples=run_length(300))
@given(MODULE, MODULE)
def test_changes_agree_with_parse(before, after):
    old, new = definitions(before), definitions(after)
    changes = PYTHON.changes("a.py", before, after)
    for side, here, there in ((0, old, new), (1, new, old)):
        symbols = [change[side] for change in changes if change[side]]
        assert {s[1:] for s in symbols if s.kind == "function"} == {
            (key, d.hash, d.body_hash)
            for key, d in here.items()
            if d.kind == "function" and (key not in there or there[key].hash != d.hash)
        }
        assert {s.key for s in symbols} >= here.keys() - there.keys()


TOKENS = [
    "def ",
    "class ",
    "f",
    "A",
    "(",
    ")",
    "[",
    "]",
    ":",
    "\n",
    "    ",
    "'",
    '"""',
    "\\",
    "#",
    "@",
    ";",
    ",",
    "=",
    "\0",
    "\1",
    "`",
    "é",
    "\t",
    "lambda ",
    "import ",
    ".",
    "*",
    "with ",
    " as ",
    "for ",
    " in ",
]


@settings(max_examples=run_length(500))
@given(
    st.lists(st.sampled_from(TOKENS), max_size=40).map(lambda t: "".join(t).encode()) | st.binary()
)
def test_any_bytes_can_be_read(source):
    lines = PYTHON.decode(source).count("\n") + 1
    for found in definitions(source).values():
        assert 1 <= found.first_line <= found.line <= found.end_line <= lines
    assert PYTHON.changes("a.py", source, source) == []
