"""Our own parsers, on any input, under a cap on time and memory."""

import resource
import signal
import sys

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.agent.ask.rules.question import read_question
from repobrain.agent.citations import MARK, Facts, check
from repobrain.analysis.languages import arguments_of, language_of
from repobrain.analysis.signatures import Signature, is_stricter
from repobrain.ingest.history.gitlog import parse_diff, parse_log
from repobrain.ingest.history.messages import co_authors, pull_named_by, references
from repobrain.model.errors import TargetError, UsageError
from repobrain.model.history import Commit, Identity
from repobrain.queries.past.patches import read_patch
from repobrain.system.repository import parse_remote
from repobrain.text import words as search_text
from repobrain.text.prose import gist
from tests.support.lengths import run_length

# A hang or a flood, not a measure of speed: these take a hundredth of it.
CPU_SECONDS, MORE_BYTES = 120, 1 << 30
PIECES = [
    *(
        "\0",
        "\n",
        ":100644 100644 a b R100",
        ":",
        "::",
        "#",
        "12",
        "@",
        "/",
        "\\",
        "..",
        "~",
        "(",
        ")",
    ),
    *(
        "`",
        '"',
        "'",
        "[",
        "]",
        "<!--",
        "```",
        "@@ -1 +1 @@",
        "-",
        "+",
        " ",
        "a",
        "A",
        "_",
        ".",
        "İ",
        "²",
    ),
    *(
        "fixes ",
        "who ",
        "what ",
        "Co-authored-by: ",
        "<",
        ">",
        "Merge pull request ",
        "https://",
        "charge",
    ),
]
SHORT = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join)
ANY = SHORT | st.builds(
    lambda text, times: (text * times)[:10_000], SHORT, st.sampled_from([50, 5000])
)


@pytest.fixture(autouse=True)
def capped(brain, ingested_shop):
    def overrun(*_):
        raise TimeoutError

    limits = resource.getrlimit(resource.RLIMIT_AS)
    if sys.platform == "linux":
        resource.setrlimit(
            resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MORE_BYTES, limits[1])
        )
    handler = signal.signal(signal.SIGVTALRM, overrun)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, handler)
    resource.setrlimit(resource.RLIMIT_AS, limits)


@settings(max_examples=run_length(300))
@given(ANY.map(lambda text: text.encode(errors="replace")) | st.binary())
def test_git_output(output):
    commits = [commit for commit, _ in parse_log(output)]
    assert all(len(commit.subject) <= 500 for commit in commits)
    assert all(change.status in "AMDR" for change in parse_diff(output))
    assert all(hunk.old_line >= 0 for hunk in read_patch(output.decode("latin-1")))


@settings(max_examples=run_length(300))
@given(SHORT, ANY)
def test_commit_messages(subject, body):
    commit = Commit("a", (), Identity("n", "e"), 0, 0, subject, body, ())
    closed, mentioned = references(subject, body, "a/b")
    numbers = [*closed, *mentioned]
    assert all(number > 0 for number in numbers) and pull_named_by(commit, inside_pull=False) >= 0
    assert all(identity.email for identity in co_authors(commit))
    assert len(gist(body, 100)) <= 100


@settings(max_examples=run_length(300))
@given(ANY)
def test_questions_answers_addresses_and_code(text):
    assert all(read_question(text).names)
    checked = check(f"{text[:4000]}\nSee `made_up_name`.", Facts())
    assert "made_up_name" in checked.unverified and MARK in checked.text
    assert checked.text.replace(MARK, "").startswith(text[:4000].replace(MARK, ""))
    assert all(term.isalnum() for term in search_text.terms(text))
    assert (remote := parse_remote(text)) is None or remote.host
    code = f"def f({text[:2000]}): ...".encode(errors="replace")
    for definition in language_of("a.py").parse("a.py", code).definitions:
        signature = Signature.of(definition.parameters or ())
        assert signature.required <= {*signature.positional, *signature.keyword_only}
        assert not is_stricter(signature, signature)
    decoded = language_of("a.ts").decode(code)
    assert all(each.text in decoded for each in arguments_of("a.ts", code, 1, ["f"]) or ())


@settings(max_examples=run_length(150))
@given(ANY)
def test_targets(brain, ingested_shop, text):
    try:
        assert brain.call("history", ingested_shop, target=text)["target"]["id"]
    except TargetError as error:
        assert error.cause


@settings(max_examples=run_length(60))
@given(SHORT)
def test_ask(brain, ingested_shop, text):
    try:
        assert brain.call("ask", ingested_shop, question=text)["answer"]
    except UsageError:
        assert not text.strip()
