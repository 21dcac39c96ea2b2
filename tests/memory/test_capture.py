import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.graph.context import Context
from repobrain.memory.capture import prose, rules, transcripts
from repobrain.memory.inheritance import Projects
from repobrain.model.ports import Reply
from repobrain.tools.memory import capture
from tests.support.transcripts import START, TOOLS, lines

DECISION = "We switched the gateway from Koa to Fastify."


def kept(text):
    return [found.text for found in rules.extract(prose.typed(text))]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("ok, let's go with Postgres for the ledger.", "Let's go with Postgres for the ledger."),
        ("Can you fix the build? From now on we squash merges.", "From now on we squash merges."),
        ("Never commit generated files.", "Never commit generated files."),
        ("We decided to drop Python 3.9, so please update CI.", "We decided to drop Python 3.9"),
        ("Remember: staging shares its database.", "Staging shares its database."),
        ("use uv, not pip", "Use uv, not pip"),
        ("The gateway uses Koa.", "The gateway uses Koa."),
        (
            "Actually, we switched to Fastify instead of Koa.",
            "We switched to Fastify instead of Koa.",
        ),
        ("All timestamps must be in UTC.", "All timestamps must be in UTC."),
        ("that's wrong, we never force-push to main", "We never force-push to main"),
        ("<system-reminder>x</system-reminder>We only support Linux.", "We only support Linux."),
        ("I prefer small commits over large ones.", "I prefer small commits over large ones."),
    ],
)
def test_lasting_statements_are_kept(typed, expected):
    assert kept(typed) == [expected]


@pytest.mark.parametrize(
    "typed",
    [
        "Should we use Postgres for the ledger?",
        "Maybe we switch from Koa to Fastify.",
        "Please rename the helper and run the tests.",
        "let's go with option 2",
        "Let's use Redis for now.",
        "Always do it like this.",
        "never mind, carry on",
        "The test always fails on CI.",
        "We always used tabs back then.",
        f"```\n{DECISION}\n```",
        f"> {DECISION}",
        f"Here is the README:\n\n{DECISION}",
        f"<repobrain-memory>\n- {DECISION}\n</repobrain-memory>",
        f"<hook_context>{DECISION}</hook_context>",
        f"# AGENTS.md instructions\n\n{DECISION}",
        f"<command-name>x</command-name> {DECISION}",
    ],
)
def test_all_else_is_left(typed):
    assert kept(typed) == []


@pytest.mark.parametrize("tool", TOOLS)
def test_each_tool_is_captured_once_and_in_order(notes, tmp_path, tool):
    file = tmp_path / "s1.jsonl"
    turns = [
        ("user", "The gateway uses Koa."),
        ("assistant", "We always use tabs."),
        ("user", DECISION),
    ]
    file.write_text("not json\n" + lines(tool, turns))
    found = notes.call("capture", path=str(file))["memories"]
    assert [(m["status"], m["tool"], m["session"]) for m in found] == [
        ("superseded", tool, "s1"),
        ("active", tool, "s1"),
    ]
    before = notes.call("export_memories")["memories"]
    file.touch()
    assert notes.call("capture", path=str(file))["memories"] == []
    assert notes.call("export_memories")["memories"] == before


def test_an_old_transcript_does_not_undo_a_later_decision(notes, tmp_path):
    current = notes.say(DECISION)
    file = tmp_path / "old.jsonl"
    file.write_text(lines("codex", [("user", "The gateway uses Koa.")]))
    (old,) = notes.call("capture", path=str(file))["memories"]
    assert (old["said_at"], old["superseded_by"]) == (START, current)


def test_a_copy_in_utf_16_is_read_and_a_broken_line_is_reported(notes, tmp_path):
    file = tmp_path / "talk.jsonl"
    file.write_text("{broken\n" + lines("codex", [("user", DECISION)]), encoding="utf-16")
    result = notes.call("capture", path=str(file))
    assert [memory["text"] for memory in result["memories"]] == [DECISION]
    assert result["notices"] == ["Skipped 1 line that could not be read."]


def test_what_was_forgotten_is_not_captured_again(notes, tmp_path):
    file = tmp_path / "talk.jsonl"
    file.write_text(lines("codex", [("user", DECISION)]))
    (memory,) = notes.call("capture", path=str(file))["memories"]
    notes.call("forget", id=memory["id"])
    assert notes.call("capture", path=str(file))["memories"] == []


def test_tool_output_side_chains_and_rewound_turns_are_not_read():
    result = {"content": [{"type": "tool_result", "content": DECISION}]}
    records = [
        {"type": "user", "message": result},
        {"type": "user", "isSidechain": True, "message": {"content": DECISION}},
        {"type": "response_item", "payload": {"role": "developer", "content": DECISION}},
        {"id": "1", "type": "user", "content": "draft"},
        {"id": "1", "type": "user", "content": "final"},
        {"id": "2", "type": "user", "content": DECISION},
        {"$rewindTo": "2"},
    ]
    file = io.BytesIO("\n".join(map(json.dumps, records)).encode())
    assert [m.text for m in transcripts.read(file, transcripts.Position())] == ["final"]


@given(st.sampled_from(TOOLS), st.integers(0, 900))
def test_reading_in_two_goes_equals_reading_in_one(tool, cut):
    content = lines(tool, [("user", "one"), ("assistant", "two"), ("user", "three")]).encode()
    position = transcripts.Position()
    parts = [transcripts.read(io.BytesIO(part), position) for part in (content[:cut], content)]
    assert parts[0] + parts[1] == transcripts.read(io.BytesIO(content), transcripts.Position())


KEYS = ["type", "message", "payload", "role", "content", "text", "id", "$set", "messages"]
KEYS += ["toolUseResult", "answers", "questions", "attachment", "data", "toolCalls", "plan"]
records = st.recursive(
    st.none() | st.integers() | st.sampled_from(["user", "response_item", "text", "9999-99"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*KEYS, "timestamp"]), inner)
    ),
)


@given(st.lists(records.map(json.dumps).map(str.encode) | st.binary(max_size=20), max_size=5))
def test_no_file_breaks_the_reader(parts):
    messages = transcripts.read(io.BytesIO(b"\n".join(parts)), transcripts.Position())
    assert all(message.text and message.role in ("user", "assistant") for message in messages)


class Extractor:
    def __init__(self, *memories):
        self.reply = json.dumps({"memories": [{"text": t, "quote": q} for t, q in memories]})
        self.seen = ""

    def chat(self, messages, tools=(), max_tokens=0):
        self.seen += messages[-1]["content"]
        return Reply(f"```json\n{self.reply}\n```")


def test_a_model_is_believed_only_as_far_as_its_quotes_go(brain, database, repo, tmp_path):
    file = tmp_path / "talk.jsonl"
    said = "Fine, ledger entries stay append-only. Is sharding by tenant wise? password=hunter22"
    file.write_text(lines("claude-code", [("user", said)]))
    model = Extractor(
        ("Ledger entries are append-only.", "ledger entries stay append-only"),
        ("Ledger entries live in Spanner.", "ledger entries stay append-only"),
        ("Refunds need approval.", "refunds always need approval"),
        ("Sharding is by tenant.", "sharding by tenant"),
    )
    context = Context(
        brain.home, database, Projects(brain.home, database), repo.root, fallback=False, model=model
    )
    found = capture(context, {"path": str(file)})["memories"]
    assert [memory["text"] for memory in found] == ["Ledger entries are append-only."]
    assert "hunter22" not in model.seen
