"""Sections, as the terminal and a model get them."""

import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.cli.sections import print_sections
from repobrain.cli.terminal import Terminal
from repobrain.present.budget import Budget, fitted, tokens_in
from repobrain.present.model_text import model_text
from repobrain.present.presenters import PRESENTERS
from repobrain.present.sections import Columns, FactLine, Listing, Paragraph, Section, statement
from repobrain.present.spans import Span, doubt, for_models, for_people, said
from repobrain.tools.registry import TOOLS


class Screen(io.StringIO):
    def isatty(self):
        return True


def printed(sections, budget=None, stream=None):
    stream = stream or io.StringIO()
    print_sections(Terminal(stream), sections, budget)
    return stream.getvalue().removesuffix("\n")


def told(sections, budget=None):
    return model_text(fitted(sections, budget, model_text))


def numbered(title, length, **options):
    rows = [Columns([f"{title.lower()}{n}", "x" * n, "end"]) for n in range(length)]
    return Section(title, rows, **options)


def test_every_tool_that_a_model_may_call_has_a_presenter():
    offered = {name for name, tool in TOOLS.items() if tool.mcp or tool.model is not None}
    assert offered <= PRESENTERS.keys()


def test_one_section_serves_both_readers():
    rows = [
        Columns(["pay", Span("a.py:3", "place"), [said("Add it"), for_people("!")]]),
        Columns(["refund", Span("b.py:10", "place"), for_models("[possible only]")]),
    ]
    sections = [Section("Callers", rows, total=5)]
    assert printed(sections).split("\n") == [
        "Callers",
        "  pay     a.py:3   Add it!",
        "  refund  b.py:10",
        "  … 3 more; --limit 0 shows all",
    ]
    assert told(sections).split("\n") == [
        "Callers (2 of 5):",
        '- pay (a.py:3) "Add it"',
        "- refund (b.py:10) [possible only]",
    ]


def test_a_section_with_nothing_for_a_reader_has_no_title_either():
    sections = [Section("Tips", [Paragraph(for_people("Type this."))]), Section("Empty", [])]
    assert (printed(sections), told(sections)) == ("Tips\n  Type this.", "")


@given(st.text())
def test_no_text_starts_a_row_or_carries_a_control_character(text):
    details = [FactLine([text, said(text)]), Listing([text], 1)]
    rows = [Paragraph(["a", text, said(text)], details), Columns(["b", text], said(text))]
    lines = told([Section("Rows", rows)]).split("\n")
    assert [line[:3] for line in lines] == ["Row", "- a", "- b"]
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", printed([Section("Rows", rows)]))


def test_a_wrapped_paragraph_keeps_each_span_in_its_colour(monkeypatch):
    monkeypatch.setenv("COLUMNS", "24")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    sections = [statement("Prices are in cents, ", doubt("unless\x1b[0m they are not"))]
    assert printed(sections, stream=Screen()).split("\n") == [
        "Prices are in cents,",
        "\x1b[33munless they are not\x1b[0m",
    ]


@pytest.mark.parametrize("text_of", [printed, told])
def test_the_first_rows_of_every_section_come_before_the_later_rows_of_any(text_of):
    sections = [numbered("Callers", 30), numbered("Tests", 30), statement("Verdict")]
    text = text_of(sections, Budget(lines=12, note="Cut."))
    assert all(word in text for word in ("callers2", "tests1", "Verdict"))
    assert "callers5" not in text and text.endswith("Cut.")
    assert "Cut." not in text_of(sections, Budget(lines=70, note="Cut."))


def test_a_section_of_a_later_rank_gives_way():
    text = told([numbered("Source", 9, rank=5), numbered("Code", 9)], Budget(lines=6))
    assert "code3" in text and "Source" not in text


@pytest.mark.parametrize("text_of", [printed, told])
@pytest.mark.parametrize("most", [40, 100, 200])
def test_a_text_fits_each_kind_of_budget(text_of, most):
    sections = [numbered("Callers", 150, total=400), numbered("Tests", 150)]
    assert most // 3 < tokens_in(text_of(sections, Budget(tokens=most))) <= most
    assert most - 3 <= len(text_of(sections, Budget(lines=most)).split("\n")) <= most
    assert len(text_of(sections, Budget(characters=5 * most))) <= 5 * most
