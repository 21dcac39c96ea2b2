"""Capturing the user's words inside tool results, and the proposals that they accept."""

import io
import json

import pytest

from repobrain.memory.capture import transcripts
from tests.support.exchanges import (
    REFUSED,
    answer,
    approval,
    as_lines,
    play_exchanges,
    refusal,
    result,
    said,
)
from tests.support.transcripts import TOOLS, lines

RULE = "We never force-push to main."
CHOICE = (
    "Two ways to store prices:\n\n1. **Floats** - simple\n2. **Integer cents** - exact\n\nWhich?"
)
PLAN = "# Audit trail\n\n## Decision\nEvery write goes through `record`.\n\n## Steps\n1. Add it"
QUEUED = {"type": "queued_command", "commandMode": "prompt", "prompt": RULE}
ABSORBED = {"type": "queue-operation", "reason": "absorbed_mid_turn", "content": RULE}


@pytest.fixture
def captured(notes, tmp_path):
    def capture(content, **options):
        with (tmp_path / "talk.jsonl").open("a") as file:
            file.write(content)
        found = notes.call("capture", path=file.name, **options)["memories"]
        return [(memory["text"], memory["derived"]) for memory in found]

    return capture


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([refusal(RULE)], (RULE, False)),
        ([{"type": "attachment", "attachment": QUEUED}, ABSORBED], (RULE, False)),
        ([ABSORBED], (RULE, False)),
        ([answer("Push it?", ["Yes", "No"], RULE)], (RULE, False)),
        (
            [answer("How should ids be stored?", ["ULIDs (Recommended)"], "ULIDs (Recommended)")],
            ("How should ids be stored: ULIDs", True),
        ),
        ([approval(PLAN)], ("Audit trail: Every write goes through `record`.", True)),
        (
            [said("user", f"Implement the following plan:\n\n{PLAN}")],
            ("Audit trail: Every write goes through `record`.", True),
        ),
    ],
)
def test_the_users_doing_is_captured_once_wherever_it_stands(captured, records, expected):
    assert captured(as_lines(records)) == [expected]
    assert captured("") == []


def test_other_tool_output_is_never_captured(captured):
    records = [
        result(REFUSED + RULE, {"stdout": REFUSED + RULE}),
        result(f"Exit code 1\n{REFUSED}{RULE}", "Error", is_error=True),
        result(f"User has approved your plan.\n{PLAN}", {"stdout": PLAN}),
        result("Plan saved.", {"plan": PLAN}),
        said("assistant", [{"type": "tool_use", "name": "ExitPlanMode", "input": {"plan": PLAN}}]),
        {**approval(PLAN), "isSidechain": True},
        {"type": "attachment", "attachment": {**QUEUED, "commandMode": "task-notification"}},
        {"type": "queue-operation", "operation": "enqueue", "content": RULE},
    ]
    assert captured(as_lines(records)) == []


@pytest.mark.parametrize("tool", TOOLS)
def test_a_choice_is_joined_to_a_proposal_that_an_earlier_reading_ended_with(captured, tool):
    assert captured(lines(tool, [("assistant", CHOICE)]), automatic=True) == []
    reply = lines(tool, [("user", "yes, option 2")], start=1_760_000_000, opening=False)
    assert captured(reply, automatic=True) == [("To store prices: Integer cents - exact", True)]


@pytest.mark.parametrize("between", ["hold on", "<command-name>/clear</command-name>"])
def test_a_choice_is_joined_only_to_what_it_follows(captured, between):
    turns = [("assistant", CHOICE), ("user", between), ("user", "2")]
    assert captured(lines("claude-code", turns)) == []


def test_the_question_tools_of_codex_and_gemini_are_read():
    asked = {"questions": [{"id": "q", "question": "Which?", "options": [{"label": "A"}]}]}
    call = {"name": "request_user_input", "call_id": "c", "arguments": json.dumps(asked)}
    output = {"call_id": "c", "output": json.dumps({"answers": {"q": {"answers": ["A"]}}})}
    response = {"functionResponse": {"response": {"output": '{"answers": {"0": "A"}}'}}}
    used = {"name": "ask_user", "args": asked, "result": [response]}
    for records in (
        [{"type": "response_item", "payload": payload} for payload in (call, output)],
        [{"id": "1", "type": "gemini", "content": "", "toolCalls": [used]}],
    ):
        messages = transcripts.read(io.BytesIO(as_lines(records).encode()), transcripts.Position())
        assert [message.text for message in messages] == ["Which?\n1. A", "A"]


def test_most_lasting_exchanges_are_captured_and_few_others(brain, repo, tmp_path):
    tally, misses = play_exchanges(brain, repo, tmp_path)
    assert tally["found"] >= 0.8 * tally["lasting"], misses
    assert tally["stored_wrongly"] <= 0.05 * tally["passing"], misses
