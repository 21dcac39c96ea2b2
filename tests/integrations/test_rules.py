"""A stored rule reaches the prompt or the edit that it governs, and the model is asked to judge."""

import pytest

from repobrain.memory.capture.signs import may_hold_decision
from repobrain.model.ports import Origin
from repobrain.present.replies import mcp_text

LAZY = "Heavy modules such as `difflib` are imported lazily, inside the function."
BY_HAND = "Database migrations are written by hand and never generated."
OTHERS = ("Prices are stored in cents.", "The logo is blue.", "Releases are cut on Mondays.")
TILL = "class Till:\n    def ring(self):\n        return 1\n"


@pytest.fixture
def project(repo, ingest):
    ingest(repo.write({"till.py": TILL}))
    return repo


def told(advice):
    return " ".join(remark["text"] for remark in advice["remarks"])


def at_edit(brain, repo, after):
    return told(brain.call("advise_on_edits", repo, edits=[("till.py", [], TILL, after)]))


def test_an_edit_that_brings_in_a_name_gets_the_rule_that_spells_it(brain, project):
    for text in (LAZY, *OTHERS):
        brain.call("remember", project, text=text)
    assert "lazily" in at_edit(brain, project, f"import difflib\n{TILL}")
    assert at_edit(brain, project, f"import json\n{TILL}") == ""


def test_a_memory_about_a_class_binds_its_members(brain, project):
    brain.call("remember", project, text="It must stay free of network calls.", about=["Till"])
    assert "network" in at_edit(brain, project, TILL.replace("1", "2"))


def test_a_rule_that_stands_clear_is_given_in_a_new_project(meaning, brain, project):
    for text in (BY_HAND, *OTHERS):
        brain.call("remember", project, text=text)

    def at_prompt(text):
        return told(brain.call("advise_on_prompt", project, prompt=text))

    assert "by hand" in at_prompt("Add a migration for the new coupon column")
    assert at_prompt("Why is the test for the parser slow?") == ""
    assert at_prompt(f"[SYSTEM NOTIFICATION] {BY_HAND}") == ""


def test_the_model_is_asked_to_remember_what_may_last_unless_capture_is_off(brain, project):
    prompt = "I'd rather we keep all the queries in one module, so people can find them"
    advice = brain.call("advise_on_prompt", project, prompt=prompt)
    assert [remark["kind"] for remark in advice["remarks"]] == ["request"]
    assert brain.call("list_memories", project)["memories"] == []
    brain.call("switch_capture", project, on=False)
    assert brain.call("advise_on_prompt", project, prompt=prompt)["remarks"] == []


@pytest.mark.parametrize(
    "prompt", ["run the tests and push", "should we always use UTC?", "why does the build fail"]
)
def test_a_task_or_a_question_holds_no_decision(prompt):
    assert not may_hold_decision(prompt)


def test_a_model_gets_all_of_a_few_memories_and_a_person_is_told_that_none_is_close(
    meaning, brain, project
):
    for text in (BY_HAND, *OTHERS):
        brain.call("remember", project, text=text)
    as_model = brain.client(project)._replace(origin=Origin("codex", "1", is_model=True))
    text = mcp_text("recall", as_model.call("recall", {"question": "schema changes"}))
    assert all(text.count(memory) == 1 for memory in (BY_HAND, *OTHERS))
    unknown = brain.call("recall", project, question="Who answers the support phone?")
    assert not unknown["close"] and "other_memories" not in unknown
    assert brain.call("recall", project, question="How are migrations made?")["close"]
