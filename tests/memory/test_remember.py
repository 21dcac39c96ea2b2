import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.graph.context import Context
from repobrain.memory.inheritance import Projects
from repobrain.memory.operations import store_memory
from repobrain.model.errors import ModelError, RepoBrainError
from repobrain.model.ports import Reply
from tests.support.lengths import run_length
from tests.support.repos import Repo


def test_the_latest_decision_answers_with_its_history(brain, repo):
    repo.git("config", "user.name", "Ada")
    old = brain.json("remember", "The gateway uses Koa.", cwd=repo)["memory"]
    result = brain.json("remember", "we switched to Fastify", "--reason", "speed", cwd=repo)
    assert [memory["id"] for memory in result["superseded"]] == [old["id"]]

    (found,) = brain.json("recall", "What does the gateway use?", "--history", cwd=repo)["memories"]
    assert (found["text"], found["found"]["by"]) == ("we switched to Fastify", "successor")
    assert (found["history"][0]["id"], found["history"][0]["reason"]) == (old["id"], "speed")
    explained = brain.run("memory", "explain", found["id"][:6], cwd=repo).stdout
    assert all(word in explained for word in ("cli", "Ada", "The gateway uses Koa.", "speed"))


def test_a_successor_without_a_subject_inherits_it(notes):
    notes.say("The gateway uses Koa.")
    notes.say("we switched to Fastify")
    last = notes.say("The gateway now uses Hapi.")
    assert notes.active() == {last}


def test_a_repeat_adds_only_provenance(notes):
    first = notes.say("Invoices are rounded half to even.")
    assert notes.say("invoices are  rounded half to even") == first
    assert notes.active() == {first}


def test_explicit_and_topic_replacement_and_restore(notes):
    first = notes.say("Ship on green.", topic="Release policy")
    second = notes.say("A person signs off.", topic="release-policy")
    third = notes.say("Two people must agree.", supersedes=second)
    assert [notes.get(name)["rule"] for name in (first, second)] == ["topic", "explicit"]
    assert notes.recall("ship on green") == [third]
    notes.call("revise_memory", id=second, action="restore")
    assert notes.active() == {second, third}


@settings(max_examples=run_length(10))
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=8))
def test_no_order_of_replacements_makes_a_cycle(brain, notes_in, tmp_path_factory, pairs):
    notes = notes_in(brain, Repo(tmp_path_factory.mktemp("cycle")))
    ids = [notes.say(word) for word in ("alpha", "beta", "gamma", "delta")]
    for new, old in pairs:
        try:
            notes.call("revise_memory", id=ids[new], action="replaces", other=ids[old])
        except RepoBrainError as error:
            assert "cycle" in error.cause or "already" in error.cause
    assert set(notes.recall("alpha beta gamma delta")) == notes.active() != set()


def test_a_doubt_is_shown_on_both_until_it_is_settled(notes):
    old = notes.say("The gateway uses Koa and Postgres.")
    result = notes.call("remember", text="The gateway moved from Koa to Fastify.")
    new = result["memory"]["id"]
    assert [memory["id"] for memory in result["candidates"]] == [old]
    found = notes.call("recall", question="Postgres")["memories"]
    assert {m["id"]: m["conflicts_with"] for m in found} == {old: [new], new: [old]}
    notes.call("revise_memory", id=new, action="both_hold", other=old)
    assert notes.get(old)["conflicts_with"] == [] and notes.active() == {old, new}


def test_a_related_entity_leads_to_a_memory(notes):
    notes.say("The mailer was rebuilt on Quillpost.")
    related = notes.say("Quillpost drops attachments over 5 MB.")
    notes.say("The logo is an SVG.")
    found = notes.call("recall", question="Anything about the mailer?")["memories"]
    assert [(m["id"], m["found"]["by"]) for m in found[1:]] == [(related, "related")]


@pytest.mark.parametrize("question", ["", "the of", '`retry()` @x fix: "', "a\0b\ud800", "-|*~%"])
def test_any_question_can_be_asked(notes, question):
    notes.say("日本語のメモ about caching")
    assert notes.recall(question) == []


def test_cjk_and_identifiers_are_found(notes):
    cjk, code = notes.say("数据库使用连接池"), notes.say("parseHttpHeader is slow")
    assert (notes.recall("连接池"), notes.recall("http header")) == ([cjk], [code])


def test_projects_are_apart_and_their_own_word_wins(own_brain, notes_in, repo, tmp_path):
    mine, other = (
        notes_in(own_brain, repo),
        notes_in(own_brain, Repo(tmp_path / "b" / repo.root.name)),
    )
    personal = mine.say("Indent with tabs.", personal=True)
    own = mine.say("Indent with spaces.")
    assert (mine.recall("indent"), mine.recall("tabs")) == ([own], [own])
    assert other.recall("indent") == [personal]


@pytest.mark.parametrize(("text", "cause"), [(" \n", "empty"), ("x" * 10_001, "10,000")])
def test_empty_and_huge_texts_are_refused(brain, repo, text, cause):
    assert cause in brain.run("remember", text, cwd=repo, code=1).stderr


def test_eight_writers_leave_one_chain(notes):
    with ThreadPoolExecutor(8) as pool:
        ids = list(pool.map(lambda n: notes.say(f"The pool size is {n}."), range(8)))
    assert len(notes.active()) == 1
    assert {m["id"] for m in notes.call("list_memories", all=True)["memories"]} == set(ids)


def test_a_derived_memory_never_retires_what_a_person_said(notes, brain, database, repo):
    said = notes.say("The pool size is 4.")
    context = Context(
        brain.home, database, Projects(brain.home, database), repo.root, fallback=False
    )
    result = store_memory(context, "The pool size is 8.", derived=True)
    assert (result["superseded"], result["memory"]["conflicts_with"]) == ([], [said])


def test_order_is_by_when_it_was_said(notes, brain, database, repo):
    now = notes.say("The pool size is 8.")
    context = Context(
        brain.home, database, Projects(brain.home, database), repo.root, fallback=False
    )
    result = store_memory(context, "The pool size is 4.", said_at=1000)
    assert result["memory"]["superseded_by"] == now


class Judge:
    def __init__(self, reply):
        self.reply, self.asked = reply, ""

    def chat(self, messages, tools=(), max_tokens=0):
        self.asked = messages[-1]["content"]
        if self.reply is None:
            raise ModelError("down")
        return Reply(self.reply)


@pytest.mark.parametrize(
    ("verdict", "retired"),
    [
        ({"note": 1, "reasoning": "Both cannot hold.", "verdict": "replaced"}, True),
        ({"note": 1, "reasoning": "Unrelated.", "verdict": "both hold"}, False),
        ({"note": 7, "reasoning": "No such note.", "verdict": "replaced"}, False),
        (None, False),
    ],
)
def test_a_model_judges_only_memories_with_the_same_subject(
    notes, brain, database, repo, verdict, retired
):
    old = notes.say("The importer is fragile.")
    notes.say("The exporter is robust.")
    model = Judge(verdict and json.dumps({"verdicts": [verdict]}))
    context = Context(
        brain.home, database, Projects(brain.home, database), repo.root, fallback=False, model=model
    )
    store_memory(context, "The importer is robust.")
    assert "fragile" in model.asked and "exporter" not in model.asked
    assert (notes.get(old)["rule"] == "model") == retired
