"""`parse`, `changes` and `resolve` on real-looking code that has been cut up and spliced."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.languages import language_of
from tests.support.calls import links_of
from tests.support.lengths import run_length
from tests.support.repos import split_files

SPLICES = [
    *"()[]{}<>'\"`\\#@:;,.=*&?/\n\t\f\0é²",
    *("async", "await", "class ", "def ", "lambda ", "function ", "import(", "typeof ", "in"),
    *('"""', "f'{", "${", "/*", "=>", "\r", "\n    ", "\nclass async:\n    ", "[T = ", ""),
]


def samples(path):
    folder = Path(__file__).parent / ("python_calls" if path == "a.py" else "typescript_calls")
    text = "".join(file.read_text() for file in sorted(folder.iterdir()))
    files = split_files(re.sub(r"(?m)^===.*\n", "", text))
    return [code for name, code in files.items() if code and language_of(name) is language_of(path)]


@st.composite
def versions(draw, path):
    """Each is the one before with a few tokens replaced."""
    tokens, found = re.findall(r"\w+|\s+|.", draw(st.sampled_from(samples(path)))), []
    for _ in range(3):
        found.append("".join(tokens))
        for _ in range(draw(st.integers(1, 3))):
            at = draw(st.integers(0, len(tokens)))
            tokens[at : at + draw(st.integers(0, 3))] = [draw(st.sampled_from(SPLICES))]
    return found


@pytest.mark.parametrize("path", ["a.py", "a.tsx", "a.js"])
@settings(max_examples=run_length(100))
@given(data=st.data())
def test_any_history_can_be_read_and_linked(path, data):
    language, before, keys_before = language_of(path), b"", set()
    for text in data.draw(versions(path)):
        source = text.encode()
        parsed, lines = language.parse(path, source), language.decode(source).count("\n") + 1
        keys = {found.key for found in parsed.definitions}
        assert len(keys) == len(parsed.definitions)
        assert all(1 <= d.first_line <= d.line <= d.end_line <= lines for d in parsed.definitions)
        changes = language.changes(path, before, source)
        assert all(old != new for old, new in changes)
        assert language.changes(path, source, source) == []
        if parsed.problem:
            keys = None  # history may recover from an error in another way
        elif keys_before is not None:
            assert keys - keys_before <= {new.key for _, new in changes if new}
        links_of({path: text})  # checks that both ends of each link exist
        before, keys_before = source, keys
