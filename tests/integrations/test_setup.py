import json
import re
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.integrations.health import wiring_checks
from repobrain.integrations.hosts import TITLES
from repobrain.text import jsonc
from tests.integrations.test_hook import eventually
from tests.support.repos import Repo
from tests.support.system_parts import program
from tests.support.transcripts import lines

RULE = "We never force-push to main."
MINE = {
    ".claude/settings.json": '{"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}',
    ".claude.json": '\ufeff{\r\n\t"mcpServers": {},\r\n\t"name": "é"\r\n}\r\n',
    ".gemini/settings.json": '{\n  // mine\n  "theme": "dark", /* a */\n  "url": "a://b" // c\n}',
    ".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "o" # keep\n',
    ".codex/AGENTS.md": "Be brief.",
    ".cursor/mcp.json": "",
    ".config/Code/User/mcp.json": '{"inputs": [], "servers": {"mine": {"command": "m"}},}',
    ".config/opencode/opencode.jsonc": '{\n  "theme": "x", // mine\n}\n',
    ".codeium/windsurf/hooks.json": '{"hooks": {"pre_run_command": [{"command": "audit"}]}}',
    ".config/zed/settings.json": '// Zed settings\n{\n  "vim_mode": true,\n}\n',
    ".config/Claude/claude_desktop_config.json": '{"globalShortcut": ""}',
}


@pytest.fixture
def user(tmp_path, monkeypatch):
    home = Repo(tmp_path / "user home", init=False).write(MINE)
    monkeypatch.setenv("HOME", str(home.root))
    if sys.platform == "darwin":
        (home.root / "Library").mkdir()
        (home.root / "Library" / "Application Support").symlink_to(home.root / ".config")
    return home


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in files}


def test_setup_keeps_all_else_is_idempotent_and_can_be_undone(brain, user, repo):
    assert '+    "repobrain": {' in brain.run("setup", "--dry-run", cwd=repo).stdout
    assert contents(user.root) == MINE

    result = brain.json("setup", cwd=repo)
    assert [tool["name"] for tool in result["tools"]] == list(TITLES)
    after = contents(user.root)
    for name, text in MINE.items():
        rest = iter(after[name])
        assert all(character in rest for character in text), name
    assert tomllib.loads(after[".codex/config.toml"])["mcp_servers"].keys() == {
        "other",
        "repobrain",
    }
    assert [ok and detail.endswith(" set up") for _, ok, detail in wiring_checks()] == [True] * 9

    assert not any(tool["changes"] for tool in brain.json("setup", cwd=repo)["tools"])
    brain.run("setup", "--remove", cwd=repo)
    assert contents(user.root) == MINE


def test_removal_keeps_what_was_added_since(brain, user, repo):
    brain.run("setup", cwd=repo)
    added = '\n# later\n[mcp_servers.third]\ncommand = "t"\n'
    now = contents(user.root)
    user.write({".codex/config.toml": now[".codex/config.toml"] + added})
    user.write({".gemini/settings.json": now[".gemini/settings.json"].replace("dark", "light")})
    brain.run("setup", "--remove", cwd=repo)
    now = contents(user.root)
    assert now[".codex/config.toml"] == MINE[".codex/config.toml"] + added
    assert now[".gemini/settings.json"] == MINE[".gemini/settings.json"].replace("dark", "light")


def hook_lines(text):
    return {json.loads(line) for line in re.findall(r'"command": ("[^"]* hook\b[^"]*")', text)}


def as_first_released(folder):
    for name, text in contents(folder.root).items():
        if hook_lines(text):
            folder.write({name: re.sub(r'"(?:\{ )?([^"]*); exit 0(?:; \})?"', r'"\1"', text)})


@pytest.mark.parametrize("file", [".cursor/hooks.json", ".claude/settings.json"])
@pytest.mark.parametrize("is_appended", [False, True])
def test_the_written_hook_runs_without_the_shells_settings(brain, user, repo, file, is_appended):
    brain.call("remember", repo, text="Invoices are rounded half to even.")
    brain.run("setup", "cursor", "claude", cwd=repo)
    (line,) = hook_lines(contents(user.root)[file])
    payload = json.dumps({"hook_event_name": "sessionStart", "workspace_roots": [str(repo.root)]})
    if is_appended:  # as Cursor does
        line, payload = f"{line} <<'END'\n{payload}\nEND", ""
    bare = {"PATH": "/usr/bin:/bin"}
    output = subprocess.check_output(line, shell=True, input=payload, text=True, env=bare)
    assert "half to even" in output


def test_no_hook_fails_where_repobrain_is_missing(brain, user, repo):
    repo.write({".windsurf/rules/mine.md": "Be brief."})
    brain.run("setup", cwd=repo)
    brain.run("setup", "--project", cwd=repo)
    for folder in (user, repo):
        files = list(filter(None, map(hook_lines, contents(folder.root).values())))
        assert len(files) == 7
        for line in set().union(*files):
            uninstalled = line.replace("/repobrain hook", "/gone hook")
            options = {"env": {"PATH": "/nowhere"}, "input": b"{}", "capture_output": True}
            done = subprocess.run(
                uninstalled.replace("env ", "/usr/bin/env "), shell=True, **options
            )
            assert (done.returncode, done.stdout) == (0, b"") and done.stderr, line


@pytest.mark.parametrize("scope", [(), ("--project",)])
def test_hooks_that_can_block_are_named_upgraded_and_removed(brain, user, repo, monkeypatch, scope):
    monkeypatch.chdir(repo.root)
    folder = repo if scope else user
    before = contents(folder.root)
    brain.run("setup", *scope, cwd=repo)
    current = contents(folder.root)
    as_first_released(folder)
    _, ok, detail = wiring_checks()[-1]
    assert ok == (not scope) and "can block" in detail.replace("could", "can")
    assert all(name in detail for name, text in current.items() if hook_lines(text))
    brain.run("setup", *scope, cwd=repo)
    assert contents(folder.root) == current
    assert not any("block" in detail for name, _, detail in wiring_checks() if "hooks" in name)
    as_first_released(folder)
    brain.run("setup", "--remove", *scope, cwd=repo)
    assert contents(folder.root) == before


def test_committed_hooks_are_mended_for_a_tool_that_is_not_installed(brain, repo, tmp_path):
    hooks = {"PreToolUse": [{"command": "repobrain hook vscode"}]}
    hooks["SubagentStop"] = [{"command": "repobrain hook vscode || true"}]
    repo.write({".github/hooks/repobrain.json": json.dumps({"hooks": hooks})})
    brain.run("setup", "--project", cwd=repo, env={"HOME": str(tmp_path / "empty")})
    text = contents(repo.root)[".github/hooks/repobrain.json"]
    assert hook_lines(text) == {"repobrain hook vscode; exit 0"}


def test_a_server_that_two_tools_share_stays_for_the_other(brain, user, repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    brain.run("setup", "--project", "claude", "copilot", cwd=repo)
    brain.run("setup", "--project", "--remove", "claude", cwd=repo)
    assert contents(repo.root).keys() == {".mcp.json", ".github/hooks/repobrain.json"}
    states = {name: (ok, detail.partition(";")[0]) for name, ok, detail in wiring_checks()}
    assert states["Claude Code"] == (True, "not set up")
    assert "lacks" not in states["Copilot"][1]
    brain.run("setup", "--project", "--remove", "vscode", cwd=repo)
    assert contents(repo.root) == {}


@pytest.mark.parametrize("name", ["devin", "windsurf"])
def test_devin_is_set_up_by_either_name(brain, user, repo, name):
    brain.call("remember", repo, text=RULE)
    brain.run("setup", name, "--project", cwd=repo)
    events = json.loads(contents(repo.root)[".devin/hooks.v1.json"])
    assert list(events) == ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostCompaction"]
    brain.run("setup", name, cwd=repo)
    assert "repobrain" in contents(user.root)[".config/devin/mcp_config.json"]
    (line,) = hook_lines(contents(user.root)[".config/devin/config.json"])
    options = {"env": {"PATH": "/usr/bin:/bin", "DEVIN_PROJECT_DIR": str(repo.root)}, "text": True}
    payload = '{"hook_event_name": "SessionStart"}'
    assert RULE in subprocess.check_output(line, shell=True, input=payload, **options)


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        (".codex/config.toml", "a = "),
        (".cursor/hooks.json", '{"a": 1'),
        (".claude.json", "[]"),
        (".config/zed/settings.json", '{"context_servers": []}'),
    ],
)
def test_a_broken_file_stops_everything(brain, user, repo, name, broken):
    user.write({name: broken})
    assert name in brain.run("setup", cwd=repo, code=1).stderr
    assert contents(user.root) == MINE | {name: broken}
    assert [ok for _, ok, _ in wiring_checks()].count(False) == 1


def test_project_files_hold_no_local_path(brain, user, repo):
    brain.run("setup", "--project", cwd=repo)
    written = contents(repo.root)
    assert {".mcp.json", ".cursor/rules/repobrain.mdc", "AGENTS.md"} <= written.keys()
    assert {".github/hooks/repobrain.json", ".opencode/plugins/repobrain.js"} <= written.keys()
    assert "reads no" in brain.run("setup", "claude-desktop", "--project", cwd=repo, code=2).stderr
    assert not any(str(repo.root.parents[1]) in text for text in written.values())
    brain.run("setup", "--project", "--remove", cwd=repo)
    assert (contents(repo.root), contents(user.root)) == ({}, MINE)


def test_the_released_wiring_passes_and_is_upgraded(brain, user, repo):
    brain.run("setup", "claude", cwd=repo)
    settings = json.loads(contents(user.root)[".claude/settings.json"])
    released = {
        e: settings["hooks"][e] for e in ("Stop", "SessionStart", "PreCompact", "SessionEnd")
    }
    user.write({".claude/settings.json": json.dumps({"hooks": released})})
    _, ok, detail = wiring_checks()[0]
    assert ok and "PreToolUse" in detail and "repobrain setup claude" in detail
    brain.run("setup", "claude", cwd=repo)
    assert json.loads(contents(user.root)[".claude/settings.json"]) == settings
    assert settings["hooks"]["PreToolUse"][0]["matcher"] == "Edit|Write|MultiEdit"


def test_only_our_own_plugin_is_replaced_or_removed(brain, user, repo):
    name = ".config/opencode/plugins/repobrain.js"
    user.write({name: "export const Mine = 1;\n"})
    assert "not RepoBrain's" in brain.run("setup", "opencode", cwd=repo, code=1).stderr
    brain.run("setup", "--remove", cwd=repo)
    assert contents(user.root)[name] == "export const Mine = 1;\n"
    user.write({name: 'const HOOK = ["/gone/repobrain", "hook"];\n'})
    brain.run("setup", "--remove", cwd=repo)
    assert contents(user.root) == MINE


@pytest.mark.parametrize(
    ("tool", "file", "event"),
    [
        ("vscode", ".copilot/hooks/repobrain.json", "Stop"),
        ("windsurf", ".codeium/windsurf/hooks.json", "post_cascade_response_with_transcript"),
    ],
)
def test_the_written_hook_captures(brain, user, repo, tmp_path, tool, file, event):
    brain.run("setup", tool, cwd=repo)
    (hook,) = json.loads(contents(user.root)[file])["hooks"][event]
    (transcript := tmp_path / "talk.jsonl").write_text(lines(tool, [("user", RULE)]))
    payload = {"hookEventName": event, "transcript_path": str(transcript)}
    if tool == "windsurf":
        payload = {"agent_action_name": event, "tool_info": {"transcript_path": str(transcript)}}
    subprocess.run(hook["command"], shell=True, input=json.dumps(payload), text=True, cwd=repo.root)
    (memory,) = eventually(lambda: brain.call("list_memories", repo)["memories"])
    assert (memory["text"], memory["tool"]) == (RULE, tool)


PLUGIN_CALLS = """
const { RepoBrain } = await import(process.argv[1]);
const get = async ({ path }) => ({ data: { parentID: path.id === "child" ? "s" : undefined } });
const hooks = await RepoBrain({ directory: process.cwd(), client: { session: { get } } });
const say = async (sessionID, text) => {
  const parts = [{ id: "prt_1", type: "text", text }];
  await hooks["chat.message"]({ sessionID }, { parts });
  console.log(JSON.stringify(parts.slice(1).map((part) => part.text)));
};
await say("child", "We always use tabs.");
await hooks["command.execute.before"]({ sessionID: "s" });
await say("s", "We always use spaces.");
const text = "Two ways to store ids:\\n1. Serials\\n2. ULIDs";
await hooks["experimental.text.complete"]({ sessionID: "s" }, { text });
await say("s", "option 2");
const options = [{ label: "JSON" }, { label: "TOML" }];
const args = { questions: [{ question: "Which format should settings have?", options }] };
const output = { metadata: { answers: [["TOML"]] } };
await hooks["tool.execute.after"]({ tool: "question", sessionID: "s", args }, output);
"""


def test_the_plugin_opens_once_and_captures_only_what_the_user_chose(brain, user, repo, tmp_path):
    brain.call("remember", repo, text=RULE)
    brain.run("setup", "opencode", cwd=repo)
    plugin = tmp_path / "plugin.mjs"
    plugin.write_text(contents(user.root)[".config/opencode/plugins/repobrain.js"])
    node = [program("node"), "--input-type=module", "-e", PLUGIN_CALLS, plugin]
    added = subprocess.check_output(node, cwd=repo.root, text=True).splitlines()
    assert [RULE in line for line in added] == [False, True, False]
    chosen = {"To store ids: ULIDs", "Which format should settings have: TOML"}

    def texts():
        return {memory["text"] for memory in brain.call("list_memories", repo)["memories"]}

    eventually(lambda: texts() >= chosen)
    assert texts() == {RULE, *chosen}


PLUGIN_WITHOUT_REPOBRAIN = """
const { RepoBrain } = await import(process.argv[1]);
const hooks = await RepoBrain({ directory: process.cwd(), client: {} });
const output = { output: "Edited.", metadata: { answers: [["TOML"]] } };
await hooks["chat.message"]({ sessionID: "s" }, { parts: [] });
for (const tool of ["edit", "question"]) {
  await hooks["tool.execute.after"]({ tool, sessionID: "s", args: {} }, output);
}
console.log(output.output);
"""


def test_the_plugin_fails_no_call(brain, user, repo, tmp_path):
    brain.run("setup", "opencode", "--project", cwd=repo)
    plugin = tmp_path / "plugin.mjs"
    plugin.write_text(contents(repo.root)[".opencode/plugins/repobrain.js"])
    node = [program("node"), "--input-type=module", "-e", PLUGIN_WITHOUT_REPOBRAIN, plugin]
    assert subprocess.check_output(node, env={"PATH": "/nowhere"}, text=True) == "Edited.\n"


values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["a // b", "/* c */", '"', "é"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from("abc"), values), values, st.sampled_from([None, 2, "\t"]))
def test_an_edit_changes_only_its_member(document, value, indent):
    text = "// top\n" + json.dumps(document, indent=indent)
    edited = jsonc.put(text, ("new", "list", 0), value)
    assert jsonc.loads(edited) == {**document, "new": {"list": [value]}}
    for key in (*document, "new"):
        rest = {k: v for k, v in jsonc.loads(edited).items() if k != key}
        assert json.loads(jsonc.remove(edited, (key,)).removeprefix("// top\n")) == rest
