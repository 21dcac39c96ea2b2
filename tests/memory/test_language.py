from hypothesis import given
from hypothesis import strategies as st

from repobrain.memory.language.supersession import judge
from repobrain.memory.terms import entities_of, question_terms
from tests.support.memory_cases import read_cases

CASES = list(read_cases())
WORDS = sorted({word for case in CASES for text in case.said for word in text.split()})
sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join)


def outcome(case):
    active, suspected = {}, set()
    for number, text in enumerate(case.said):
        for other, verdict in judge(text, active).items():
            suspected.add(other)
            if verdict.retires:
                del active[other]
        active[number] = text
    return set(range(len(case.said))) - active.keys(), suspected


def test_nothing_that_holds_is_retired():
    assert [case.said for case in CASES if outcome(case)[0] - case.outdated] == []


def test_nothing_outdated_goes_unmarked():
    assert [case.said for case in CASES if case.outdated - outcome(case)[1]] == []


def test_most_outdated_statements_are_retired():
    retired = sum(len(outcome(case)[0]) for case in CASES)
    assert retired / sum(len(case.outdated) for case in CASES) >= 0.93


def test_a_change_without_a_subject_retires_neither_of_two_that_fit():
    earlier = {"a": "Billing uses MySQL.", "b": "Search uses MySQL."}
    verdicts = judge("We switched from MySQL to Postgres.", earlier)
    assert {name: verdict.retires for name, verdict in verdicts.items()} == {"a": False, "b": False}


def test_a_change_that_is_said_again_does_not_touch_itself():
    said = "The exporter no longer supports charts."
    assert judge(f"{said} Thanks.", {"a": said}) == {}


def test_a_change_that_is_still_to_come_retires_nothing():
    earlier = {"a": "Billing uses MySQL."}
    assert not judge("We will switch billing from MySQL to Postgres.", earlier)["a"].retires


@given(sentences, sentences)
def test_a_question_retires_nothing(question, earlier):
    question = question.translate(str.maketrans("", "", ".!?`")) + "?"
    assert judge(question, {"a": earlier}) == {}


@given(st.text(max_size=200) | sentences, st.text(max_size=200) | sentences)
def test_any_text_can_be_read(later, earlier):
    assert judge(later, {"a": earlier}).keys() <= {"a"}
    assert all(entities_of(later)) and all(question_terms(later))
