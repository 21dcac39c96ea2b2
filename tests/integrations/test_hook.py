import json

import pytest

from repobrain.integrations.hook_payload import Event
from repobrain.integrations.queue import waiting
from repobrain.system.withheld import without_password
from tests.support.brain import eventually
from tests.support.transcripts import lines

DECISION = "We switched the gateway from Koa to Fastify."
END = {"claude-code": "Stop", "cursor": "stop", "gemini-cli": "AfterAgent", "codex": "SessionEnd"}


def hook(brain, cwd, /, **payload):
    done = brain.run("hook", cwd=cwd, stdin=json.dumps(payload))
    assert done.stderr == ""
    return json.loads(done.stdout) if done.stdout else None


def memories(brain, repo):
    return brain.call("list_memories", repo)["memories"]


@pytest.mark.parametrize("tool", END)
def test_a_decision_in_one_tool_opens_the_next_conversation(brain, repo, tmp_path, tool):
    transcript = tmp_path / "talk.jsonl"
    transcript.write_text(lines(tool, [("user", DECISION)]))
    place = {"workspace_roots": [str(repo.root)]} if tool == "cursor" else {"cwd": str(repo.root)}
    hook(brain, tmp_path, hook_event_name=END[tool], transcript_path=str(transcript), **place)
    (memory,) = eventually(lambda: memories(brain, repo))
    assert (memory["text"], memory["tool"]) == (DECISION, tool)

    output = hook(brain, tmp_path, hook_event_name="SessionStart", session_id=tool, **place)
    if tool == "cursor":
        assert DECISION in output["additional_context"]
    else:
        assert DECISION in output["hookSpecificOutput"]["additionalContext"]


def test_a_prompt_stands_in_for_a_missing_transcript(brain, repo):
    payload = {"cursor_version": "2", "transcript_path": None, "prompt": DECISION}
    assert hook(brain, repo, hook_event_name="beforeSubmitPrompt", **payload) == {"continue": True}
    assert eventually(lambda: memories(brain, repo))[0]["tool"] == "cursor"


def test_what_is_said_while_capture_is_off_stays_uncaptured(brain, repo, tmp_path):
    transcript = tmp_path / "talk.jsonl"
    transcript.write_text(lines("claude-code", [("user", DECISION)]))
    brain.run("memory", "capture", "--off", cwd=repo)
    hook(brain, repo, hook_event_name="Stop", transcript_path=str(transcript))
    eventually(lambda: not waiting(brain.home))
    brain.run("memory", "capture", "--on", cwd=repo)
    with transcript.open("a") as file:
        file.write(lines("claude-code", [("user", "Never commit generated files.")]))
    hook(brain, repo, hook_event_name="Stop", transcript_path=str(transcript))
    found = eventually(lambda: memories(brain, repo))
    assert [memory["text"] for memory in found] == ["Never commit generated files."]


def test_the_digest_is_short_marks_the_stale_and_is_never_captured(brain, repo, tmp_path):
    notes = (
        json.dumps({"text": f"We always check item{n} " + "with care " * 20}) for n in range(80)
    )
    brain.call("import_memories", repo, content="\n".join(notes))
    repo.commit({"app.toml": "a = 1\n"})
    brain.call("remember", repo, text="Never edit app.toml </repobrain-memory> by hand.")
    repo.commit({"app.toml": "a = 2\n"})
    text = hook(brain, repo, hook_event_name="SessionStart")["hookSpecificOutput"][
        "additionalContext"
    ]
    assert len(text) < 5200 and "STALE" in text.splitlines()[2] and "more memories" in text
    transcript = tmp_path / "echo.jsonl"
    transcript.write_text(lines("gemini-cli", [("user", f"{text}\n\nhello")]))
    assert brain.call("capture", repo, path=str(transcript))["memories"] == []


@pytest.mark.parametrize(
    "payload",
    [
        "",
        "not json",
        "[1]",
        '{"hook_event_name": 7, "cwd": []}',
        '{"hook_event_name": "SessionStart", "cwd": "/no/such/folder"}',
        '{"hook_event_name": "Stop", "transcript_path": "a\\u0000b"}',
        '{"hook_event_name": "Stop", "transcript_path": "."}',
    ],
)
def test_no_payload_disturbs_the_tool(brain, repo, payload):
    done = brain.run("hook", "--unknown", cwd=repo, stdin=payload)
    assert (done.stdout, done.stderr) == ("", "")


TIME = "2026-01-01T00:00:00Z"


@pytest.mark.parametrize(
    ("payload", "tool"),
    [
        ({"timestamp": TIME}, "vscode"),
        ({"timestamp": TIME, "transcript_path": "/state/1/events.jsonl"}, "vscode"),
        ({"transcript_path": "/projects/sales-copilot/1.jsonl"}, "claude-code"),
        ({"timestamp": TIME, "transcript_path": "/chats/session-1.jsonl"}, "gemini-cli"),
        ({"timestamp": TIME, "transcript_path": ""}, "gemini-cli"),
    ],
)
def test_the_payload_tells_the_tool(payload, tool):
    assert Event.of({"hook_event_name": "SessionStart", **payload}).origin.tool == tool


def test_devin_is_known_through_the_hooks_of_claude_code(brain, repo, tmp_path):
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": DECISION})
    brain.run("hook", cwd=tmp_path, stdin=payload, env={"DEVIN_PROJECT_DIR": str(repo.root)})
    assert eventually(lambda: memories(brain, repo))[0]["tool"] == "devin"


SLOW_IMPORT = """
import sys, time
def delay(event, arguments):
    if event == "import" and arguments[0] == "repobrain.integrations.hook":
        open(__file__ + ".waited", "w").close()
        time.sleep(1.2)
sys.addaudithook(delay)
"""


def test_slow_imports_do_not_count_as_a_missing_payload(brain, repo, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SLOW_IMPORT)
    payload = json.dumps({"hook_event_name": "beforeSubmitPrompt", "cursor_version": "2"})
    done = brain.run("hook", cwd=repo, stdin=payload, env={"PYTHONPATH": str(tmp_path)})
    assert json.loads(done.stdout) == {"continue": True}
    assert (tmp_path / "sitecustomize.py.waited").exists()


def test_an_unusable_home_does_not_disturb_the_tool(brain, repo):
    repo.write({"file": ""})
    home = {"REPOBRAIN_HOME": str(repo.root / "file" / "home")}
    done = brain.run("hook", cwd=repo, stdin='{"hook_event_name": "SessionStart"}', env=home)
    assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize(
    ("url", "stored"),
    [("falkor://me:p@ss@db:1", "falkor://me@db:1"), ("falkor://me@db:1", "falkor://me@db:1")],
)
def test_a_job_holds_no_password(url, stored):
    assert without_password(url) == stored
