"""Any name is a target, and an answer accounts for every place that spells it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.model.errors import TargetError
from repobrain.text.names import folded_forms, folded_words, lines_that_may_spell, spelling_pattern
from tests.support.lengths import run_length
from tests.support.repos import Repo

PROJECT = """
--- db/schema.sql
CREATE TABLE feeds (
  title text,
  reset_at timestamp
);
--- app/store.py
def due(db):
    return db.query("SELECT title FROM feeds WHERE reset_at < now()")
def sweep(db):
    return due(db)
--- app/models.py
class Site:
    max_tries = 3
class Quiz:
    max_tries = 5
def of_site(site: Site):
    return site.max_tries
def of_quiz(quiz: Quiz):
    return quiz.max_tries
def of_any(thing):
    # max_tries is a count
    return load(thing).max_tries
--- web/site.ts
export const when = (site) => site.resetAt;
--- web/site.html
<time data-reset-at="{{ site.maxTries }}"></time><h1>{{ t("form.feed.title") }}</h1>
--- web/en.json
{
  "form.feed.title": "Title"
}
--- vendor/lib.js
const reset_at = 1;
--- docs/feeds.md
Set `reset_at` to pause a feed.
--- tests/test_store.py
from app.store import sweep
def test_sweep():
    sweep(None)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("site"))
    repo.commit({"db/schema.sql": "CREATE TABLE feeds (\n  title text,\n);\n"}, "Start")
    repo.commit(PROJECT, "Pause feeds", "Bo <bo@example.com>")
    repo.commit({"db/schema.sql": (repo.root / "db/schema.sql").read_text() + "-- end\n"}, "Note")
    return repo.write({".env": "reset_at=hunter2\nUNTRACKED_KEY=1\n"})


def matches(found):
    return [(each["path"], each["word"], each["role"]) for each in found["text_matches"]]


@pytest.mark.parametrize("target", ["reset_at", "feeds.reset_at", "name:reset_at"])
def test_a_column_in_all_its_forms_with_code_first(site, query, target):
    found = query("impact", site, target=target)
    assert matches(found) == [
        ("app/store.py", "reset_at", "code"),
        ("web/site.ts", "resetAt", "code"),
        ("db/schema.sql", "reset_at", "data"),
        ("docs/feeds.md", "reset_at", "prose"),
        ("vendor/lib.js", "reset_at", "generated"),
    ]
    assert [caller["name"] for caller in found["callers"]] == ["sweep"]
    assert [test["name"] for test in found["tests"]] == ["test_sweep"]


def test_a_dotted_key_is_one_name_and_a_plain_column_goes_by_its_table(site, query):
    key = query("impact", site, target="form.feed.title")
    assert [path for path, *_ in matches(key)] == ["web/en.json", "web/site.html"]
    column = query("impact", site, target="feeds.title")
    assert [path for path, *_ in matches(column)] == ["app/store.py", "db/schema.sql"]


def test_a_fields_spellings_are_edges_matches_or_ruled_out(site, query):
    found = query("impact", site, target="Site.max_tries")
    assert [(use["name"], use["spelled_on"]) for use in found["uses"] if use["how"] == "read"] == [
        ("of_site", [6])
    ]
    assert [(m["name"], m["spelled_on"]) for m in found["text_matches"]] == [
        ("of_any", [10, 11]),
        ("site.html", [1]),
    ]
    assert found["ruled_out"] == [
        {"path": "app/models.py", "line": line, "means": "app/models.py::Quiz.max_tries"}
        for line in (4, 8)
    ]


def test_a_name_that_several_fields_have_stands_for_all(site, query):
    found = query("impact", site, target="max_tries")
    assert found["target"]["kind"] == "name" and len(found["text_matches"]) == 6


def test_an_untracked_file_is_not_searched(site, query):
    with pytest.raises(TargetError, match="Nothing in"):
        query("impact", site, target="UNTRACKED_KEY")


def test_the_other_questions_take_a_name(site, query):
    history = query("history", site, target="reset_at")
    assert [commit["subject"] for commit in history["commits"]] == ["Pause feeds"]
    assert [p["name"] for p in query("experts", site, target="reset_at")["experts"]] == ["Bo"]
    assert query("why", site, target="reset_at")["changes"][0]["subject"] == "Pause feeds"
    answer = query("ask", site, question="What breaks if I rename reset_at, and who do I ask?")
    assert all(part in answer["answer"] for part in ("db/schema.sql", "test_sweep", "Bo"))


def test_a_memory_about_a_name_is_shown_with_it_and_goes_stale_without_it(repo, query, brain):
    repo.commit({"compose.yml": "env:\n  HOSTED_MODE: 1\n"})
    query("remember", repo, text="It is only set in the cloud.", about=["HOSTED_MODE"])
    [memory] = query("impact", repo, target="HOSTED_MODE")["memories"]
    assert not memory["stale"]
    repo.write({"compose.yml": "env:\n  CLOUD: 1\n"})
    [memory] = query("impact", repo, diff="HEAD")["memories"]
    assert memory["stale"]


def test_a_very_common_word_is_counted_by_folder(repo, query):
    repo.commit({f"{folder}/{n}.txt": "the_word\n" for folder in "ab" for n in range(80)})
    found = query("impact", repo, target="the_word")
    assert [(f["folder"], f["files"]) for f in found["text_by_folder"]] == [("a", 80), ("b", 80)]
    assert "Too common" in found["blind_spots"][0]
    assert len(query("impact", repo, target="the_word", limit=0)["text_matches"]) == 160


PIECES = st.sampled_from(["reset", "At", "at", "_", "-", ".", " ", "é", "“", "get", "X", "1", "\n"])


@settings(max_examples=run_length(1000))
@given(st.lists(PIECES, min_size=1, max_size=4), st.lists(PIECES, max_size=12), st.data())
def test_the_index_misses_no_file_that_a_search_finds(name, around, data):
    name, at = "".join(name).strip(), data.draw(st.integers(0, len(around)))
    text = "".join([*around[:at], name, *around[at:]])
    if re.search(r"\w", name) and spelling_pattern(name, derived=False).search(text):
        assert any(
            folded_words(text.encode()) >= set(form) for form in folded_forms(name, derived=True)
        )


@settings(max_examples=run_length(1000))
@given(st.lists(PIECES, min_size=1, max_size=4), st.lists(PIECES, max_size=16), st.booleans())
def test_no_line_that_spells_a_name_is_skipped(name, around, derived):
    name = "".join(name).replace("\n", "").strip() or "x"
    text = "".join([*around, name, *around])
    lines = list(lines_that_may_spell(text, name, derived=derived))
    for found in spelling_pattern(name, derived=derived).finditer(text):
        assert any(start <= found.start() < end for start, end in lines)
