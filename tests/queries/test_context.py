"""`context`, the ranker behind it, and its index."""

import json
import random
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.model.errors import UsageError
from repobrain.present.budget import tokens_in
from repobrain.present.replies import result_text
from repobrain.queries.ranking.passages import Span, passages_of
from tests.support.repos import Repo, split_files

FILES = split_files('''
    --- app/limits.py
    CEILING_MEGABYTES = 512

    def check_usage(process):
        """Stop the worker once its memory exceeds the limit."""
        if process.resident > CEILING_MEGABYTES:
            process.stop()
    --- app/dates.py
    def parse(text):
        return split_parts(text.strip())

    # Two-digit years are of this century, as the auditors asked.
    def split_parts(text):
        return [int(part) for part in text.split("-")]
    --- app/money.py
    def parse(text):
        return float(text)
    --- app/mail.py
    def deliver(letter, address):
        """Send a letter to its recipient."""
        return address.accept(letter)
    --- tests/test_dates.py
    from app.dates import parse

    def test_parse():
        assert parse("1-2-3") == [1, 2, 3]
    --- deploy/proxy.conf
    client_max_body_size 20m;
    --- tests/data/max-body-size.conf
    max body size
    --- docs/guide.md
    # Guide

    ## Backups

    Snapshots are taken nightly.
''')
TRACE = """Import crashes
Traceback (most recent call last):
  File "C:\\venv\\lib\\app\\money.py", line 90, in parse
    return convert(text)
  File "/usr/lib/python3/other.py", line 3, in convert
ValueError: no good"""


@pytest.fixture(scope="module")
def app(tmp_path_factory, ingest):
    repo = Repo(tmp_path_factory.mktemp("app"))
    repo.commit(FILES, "Start")
    cached = FILES["app/mail.py"].replace("address.accept", "address.cached.accept")
    sha = repo.commit(
        {"app/mail.py": cached}, "Cache the lookup of a recipient (#4)", "Bo <b@x.io>"
    )
    undone = f'Revert "Cache the lookup"\n\nThis reverts commit {sha}.\n\nIt failed after a move.'
    repo.commit({"app/mail.py": FILES["app/mail.py"]}, undone, "Bo <b@x.io>")
    ingest(repo)
    return repo


def first(result):
    return result["code"][0]["path"], result["code"][0]["local"]


@pytest.mark.parametrize(
    ("task", "place", "why"),
    [
        (TRACE, ("app/money.py", "parse"), "stack trace"),
        ("the auditors want four digits", ("app/dates.py", "split_parts"), "auditors"),
        ("`check_usage` is slow", ("app/limits.py", "check_usage"), "named in the task"),
        ("see app/dates.py:2", ("app/dates.py", "parse"), "line"),
        ("raise the max body size", ("deploy/proxy.conf", ""), "body"),
    ],
)
def test_code_is_found_with_the_reason(brain, app, task, place, why):
    found = brain.call("context", app, task=task)
    assert first(found) == place
    assert why in found["code"][0]["why"]


def test_a_handler_is_found_by_the_name_that_ends_its_own(repo, query):
    methods = "".join(f"    def _print_{n}(self, e): ...\n" for n in ("SeqPoly_base", "SeqPoly"))
    repo.commit({"printer.py": f"class Printer:\n{methods}"})
    code = query("context", repo, task="the printer garbles `SeqPoly(x)`")["code"]
    scores = {lead["local"]: lead["score"] for lead in code}
    assert scores["Printer._print_SeqPoly"] > 1.2 * scores["Printer._print_SeqPoly_base"]


def test_a_task_gets_its_reverts_people_and_source(brain, app):
    found = brain.call("context", app, task="Delivering a letter to a recipient is slow")
    assert first(found) == ("app/mail.py", "deliver")
    assert "address.accept" in found["code"][0]["source"]["text"]
    assert [c["subject"] for c in found["changes"] if c["revert"]] == ['Revert "Cache the lookup"']
    assert found["experts"][0]["name"] == "Bo"
    assert [decision["origin"] for decision in found["decisions"]] == ["revert"]


def test_tests_that_reach_the_code_are_listed(brain, app):
    found = brain.call("context", app, task="the auditors want four digits")
    assert [test["test_id"] for test in found["tests"]] == ["tests/test_dates.py::test_parse"]


def test_a_number_stands_for_its_text(brain, app):
    assert first(brain.call("context", app, task="#4")) == ("app/mail.py", "deliver")


def test_nothing_is_offered_where_nothing_matches(brain, app):
    assert brain.call("context", app, task="kubernetes")["code"] == []
    assert brain.call("context", app, task="?!")["code"] == []
    with pytest.raises(UsageError):
        brain.call("context", app, task=" ")


@pytest.mark.parametrize("budget", [200, 300, 500, 2000])
def test_the_text_fits_its_budget_and_the_list_its_limit(brain, app, budget):
    found = brain.call("context", app, task="parse text letter memory", budget=budget, limit=5)
    assert len(found["code"]) == 5
    assert tokens_in(result_text("context", found)) <= budget
    assert found["code"][0]["local"] in result_text("context", found)


def test_a_long_report_comes_on_stdin(brain, app):
    report = "\ufeff" + TRACE.replace("\n", "\r\n") + "\r\nnoise" * 20_000
    done = brain.run("context", "-", "--json", cwd=app, stdin=report)
    assert first(json.loads(done.stdout)) == ("app/money.py", "parse")
    assert "first 50,000 characters" in done.stderr


def test_search_reads_documents_and_joins_a_pull_request_with_its_commit(brain, app):
    (hit,) = brain.call("search", app, text="snapshots")["hits"]
    assert (hit["path"], hit["at"]) == ("docs/guide.md", 5)
    hits = brain.call("search", app, text="cache lookup recipient", kinds=["pr", "commit"])["hits"]
    assert [hit["kind"] for hit in hits] == ["pr", "commit"]
    assert "Revert" in hits[1]["subject"]


def test_an_untracked_file_is_not_indexed_and_a_secret_not_shown(repo, query):
    key = "AKIA" + "IOSFODNN7QWERTYU"
    repo.commit({"a.py": "x = 1\n", "deploy.env": f"STORAGE_ACCESS={key}\n"})
    repo.write({"mine.env": "STORAGE_ACCESS=private\n"})
    found = query("context", repo, task="storage access")
    assert [lead["path"] for lead in found["code"]] == ["deploy.env"]
    assert key not in json.dumps(found)
    assert key not in query("source", repo, target="HEAD")["source"]


def test_an_updated_index_equals_a_new_one(repo, query, brain):
    rng, words = random.Random(1), ["alpha", "beta", "gamma", "delta"]
    for step in range(5):
        name = rng.choice(["a.py", "b.py", "c.md", "d.yml"])
        text = f"def f{step}():\n    {rng.choice(words)}\n    {rng.choice(words)}\n"
        repo.commit({name: text}, f"Use {rng.choice(words)}")
        updated = query("search", repo, text=" ".join(words), limit=0)["hits"]
    brain.call("embed", repo, remove=True)
    assert query("search", repo, text=" ".join(words), limit=0)["hits"] == updated


def test_a_damaged_index_is_made_again(repo, query, brain):
    before = set(brain.home.folder("index").glob("*.sqlite"))
    repo.commit({"a.py": "def alpha(): pass\n"})
    query("search", repo, text="alpha")
    (file,) = set(brain.home.folder("index").glob("*.sqlite")) - before
    file.write_bytes(b"damaged" * 1000)
    repo.commit({"b.py": "def beta(): pass\n"})
    assert query("search", repo, text="beta")["hits"][0]["name"] == "beta"


@given(st.lists(st.tuples(st.integers(1, 12), st.integers(0, 6)), max_size=5))
def test_each_line_is_in_one_passage(ranges):
    lines = [f"# c{n}" if n % 3 == 0 else f"w{n}" for n in range(12)]
    spans = [Span(f"f{i}", "", "", at, at + size, False) for i, (at, size) in enumerate(ranges)]
    passages = passages_of("a.py", "\n".join(lines), spans, test=False)
    assert sorted(line for p in passages for line in p.text.split("\n") if line) == sorted(lines)


def test_meaning_finds_what_words_do_not(brain, app, meaning):
    assert brain.json("embed", cwd=app)["state"] == "complete"
    found = brain.call("context", app, task="process killed for using too much RAM")
    assert first(found) == ("app/limits.py", "check_usage")
    assert first(brain.call("context", app, task="postal envelopes")) == ("app/mail.py", "deliver")
    assert brain.json("embed", "--remove", cwd=app)["vectors"] == 0


def test_an_ingest_fills_the_vectors_in_the_background(brain, repo, meaning):
    repo.commit(FILES)
    brain.run("ingest", cwd=repo)
    for _ in range(600):
        if (state := brain.call("embed", repo))["state"] == "complete":
            break
        time.sleep(0.2)
    assert state["vectors"] == state["passages"] > 0


def test_embed_ingests_nothing(brain, repo, meaning):
    repo.commit(FILES)
    assert brain.json("embed", cwd=repo)["passages"] == 0
    assert str(repo.root) not in json.dumps(brain.call("repos", repo))


def test_offline_is_said_once_and_words_still_work(own_brain, repo, tmp_path):
    closed = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "REPOBRAIN_EMBEDDINGS": ""}
    repo.commit(FILES)
    said = [own_brain.run("ingest", cwd=repo, env=closed).stderr for _ in range(2)]
    assert ["could not be fetched" in text for text in said] == [True, False]
    assert first(own_brain.json("context", "auditors", cwd=repo, env=closed))[1] == "split_parts"
    assert "could not be fetched" in own_brain.run("embed", cwd=repo, env=closed, code=1).stderr


def test_source_honours_a_line_at_module_level_and_shows_a_diff(repo, query):
    repo.commit({"a.py": "".join(f"print({n})\n" for n in range(1, 301))})
    repo.commit({"b.py": "x = 1\n"}, "Add b")
    found = query("source", repo, target="a.py:250", limit=30)
    assert found["source"].split("\n")[250 - found["first_line"]] == "print(250)"
    assert query("source", repo, target="HEAD")["source"].endswith("@@ -0,0 +1 @@\n+x = 1")
