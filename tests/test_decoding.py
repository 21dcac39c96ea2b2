import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.text.decoding import decode, decode_python
from tests.support.lengths import run_length


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["é", "José", "5 € for “Müller”\r\n", '<?xml encoding="koi8-r"?>é']
)
def test_short_text_as_people_save_it(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_an_empty_file_is_no_cause_for_a_warning(caplog):
    assert (decode(b""), decode(b"\xef\xbb\xbf"), decode_python(b""), caplog.text) == ("",) * 4


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# Автор\n# coding: koi8-r\nname = 'кафе'\n", "koi8-r"),
        ("# coding: ascii\nname = 'café'\n", "utf-8"),
        ("# coding: latin-1\nname = 'café'\n", "utf-8-sig"),
        ("name = 'café'\r\n", "utf-16"),
        ("name = 'café \x80'\n", "latin-1"),
    ],
)
def test_python_source_with_a_true_a_false_or_no_declaration(text, encoding):
    assert decode_python(text.encode(encoding)) == text


@settings(max_examples=run_length(100), derandomize=True, deadline=None)
@given(st.sampled_from([b"", b"\xff\xfe", b"# coding: unicode_escape\n\\ud800"]), st.binary())
def test_any_bytes_give_text_without_lone_surrogates(opening, rest):
    text = decode(opening + rest) + decode_python(opening + rest)
    assert not any("\ud800" <= character <= "\udfff" for character in text)
