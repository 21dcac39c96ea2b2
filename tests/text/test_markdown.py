"""The reader of documents: fences, front matter, sections and blocks."""

import random
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from repobrain.text.fences import message_without_code, without_code
from repobrain.text.introductions import introduction
from repobrain.text.markdown import read_document
from repobrain.text.prose import sentences

LINES = ["```", "````", "```py", "~~~", "~~~~", "~~~ sh", "  ```", "``` a `b`", "", "", "", ""]


@pytest.mark.parametrize("seed", range(3))
def test_fences_are_those_of_commonmark(seed):
    rng, parser = random.Random(seed), MarkdownIt("commonmark")
    for _ in range(150):
        lines = [rng.choice(LINES) or f"some words {n}" for n in range(12)]
        text = "\n".join(lines) + "\n"
        spans = [token.map for token in parser.parse(text) if token.type == "fence"]
        fenced = {number for span in spans for number in range(*span)}
        expected = ["" if number in fenced else line for number, line in enumerate(lines)]
        assert without_code(text) == "\n".join(expected) + "\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a\n- ```sh\n  b\n  ```\nc", "a c"),
        ("a\n> ~~~\n> b\n> ~~~\nc", "a c"),
        ("a <!-- b\n```\n--> c", "a c"),
        ("```\n<!--\n```\na", "a"),
        ("a `<!--` b", "a `<!--` b"),
        ("a\n\n[source,sh]\n----\nb\n----\nc", "a c"),
        ("Usage\n~~~~~\n\na", "Usage ~~~~~ a"),
        ("~~~~~\nUsage\n~~~~~\n\na", "~~~~~ Usage ~~~~~ a"),
    ],
)
def test_what_a_document_hides(text, words):
    assert without_code(text).split() == words.split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a ```py\nb``` c", "a c"),
        ("a ```b``` c", "a c"),
        ("a:\r\n~~~\r\nb\r\n~~~\r\nc", "a: c"),
        ("a\n````\n```\nb\n```\n````\nc", "a c"),
        ("    f(x) + 1\n    ~~~~^~~\na", "f(x) + 1 ~~~~^~~ a"),
    ],
)
def test_what_a_message_hides(text, words):
    assert message_without_code(text).split() == words.split()


def test_no_reader_of_prose_quotes_a_block_of_tildes():
    text = "~~~\nThis is the tool's output.\n~~~\n\nKit is a box of tools.\n"
    assert sentences(text) == ["Kit is a box of tools."]
    assert introduction(text) == "Kit is a box of tools."


@pytest.mark.parametrize(
    ("matter", "fields"),
    [
        ("---\nStatus: accepted # or not\n---", {"status": ("accepted",)}),
        ("---\nby:\n- Ada\n- 'Bob'\nn: 007\n---", {"by": ("Ada", "Bob"), "n": ("007",)}),
        ("---\ntitle: >\n  Two\n  lines\n---", {"title": ("Two lines",)}),
        ("---\nglobs: *.ts\nalways: true\n---", {"globs": ("*.ts",), "always": ("true",)}),
        ('+++\ndate = 2020-01-02\n[extra]\nn = "a"\n+++', {"date": ("2020-01-02",), "n": ("a",)}),
        ("+++\nnot toml\n+++", {}),
        ("---\n---", {}),
    ],
)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_front_matter(matter, fields, mark, newline):
    document = read_document(mark + f"{matter}\nText\n".replace("\n", newline))
    [block] = document.sections[0].blocks()
    assert (document.fields, block.text, block.line) == (fields, "Text", matter.count("\n") + 2)


@pytest.mark.parametrize(
    "text",
    [
        "# A\n\none\n\n## B {#b} ##\n\ntwo\n",
        "A\n===\n\none\n\nB\n---\n\ntwo\n",
        "===\nA\n===\n\none\n\nB\n===\n\ntwo\n",
        "A\n###\n\none\n\nB\n~~~\n\ntwo\n",
        "= A\n\none\n\n== B\n\ntwo\n",
        "<h1>A</h1>\n\none\n\nB\n---\n\ntwo\n",
    ],
)
def test_headings_of_each_markup(text):
    lines = text.split("\n")
    found = [
        (section.level, section.heading, lines[block.line - 1])
        for section in read_document(text).sections
        for block in section.blocks()
    ]
    assert found == [(1, "A", "one"), (2, "B", "two")]


def test_blocks():
    text = "one\ntwo long\n---\n- [x] three\n  four\n- [ ] five\n---\n| a | b |\n\n    code\n"
    [section] = read_document(text).sections
    assert [(b.line, b.kind, b.text, b.ticked) for b in section.blocks()] == [
        (1, "paragraph", "one two long", None),
        (4, "item", "three four", True),
        (6, "item", "five", False),
        (8, "row", "| a | b |", None),
    ]


def test_reading_prose_imports_no_parser():
    script = (
        "import sys; from repobrain.text import markdown, prose;"
        "prose.gist('```\\na\\n```', 9); markdown.read_document('# A');"
        "print({'yaml', 'tomllib', 'markdown_it'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
