import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.memory.language.rivalry import judge
from repobrain.memory.redaction import redact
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


@given(sentences, sentences)
def test_a_question_retires_nothing(question, earlier):
    question = question.translate(str.maketrans("", "", ".!?`")) + "?"
    assert judge(question, {"a": earlier}) == {}


@given(st.text(max_size=200) | sentences, st.text(max_size=200) | sentences)
def test_any_text_can_be_read(later, earlier):
    assert judge(later, {"a": earlier}).keys() <= {"a"}
    assert all(entities_of(later)) and all(question_terms(later))


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("Use {} for CI", "ghp_" + "a1B2" * 9),
        ("key {}.", "sk-proj-" + "Zx81" * 8),
        ("id {}", "AKIA" + "ABCD1234" * 2),
        ("postgres://app:{}@db.example.com/x", "s3cr@t"),
        ("The staging password is {}.", "hunter2"),
        ("the password for the admin account is {}", "swordfish"),
        ("DB_PASSWORD={}", "letmein"),
        ('{{"api_key": "{}"}}', "abc123def456"),
        ("Authorization: Bearer {}", "abcDEF123456789xyz"),
        ("export STRIPE_KEY={}", "sk_live_" + "4eC39HqLyjWD"),
        ("sign with {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY9zQ2mV8kT1"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "MIIEow"),
    ],
)
def test_secrets_are_redacted(template, secret):
    redacted = redact(template.format(secret))
    assert secret not in redacted and "[redacted]" in redacted
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "Passwords are hashed with argon2id.",
        "The password is hashed.",
        "The token is stored in GITHUB_TOKEN.",
        "Access tokens expire after 15 minutes.",
        "Set API_KEY=$API_KEY in CI.",
        "Fixed in 2ac89889f4cc330eabd50f295dcef02828522c69.",
        "See TestRunEnableWithStrategy2PreservesExistingSettings.",
        "The token limit is 8000.",
    ],
)
def test_talk_about_secrets_is_kept(text):
    assert redact(text) == text
