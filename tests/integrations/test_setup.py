import json
import subprocess
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.integrations.health import wiring_checks
from repobrain.text import jsonc
from tests.support.repos import Repo

MINE = {
    ".claude/settings.json": '{"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}',
    ".claude.json": '\ufeff{\r\n\t"mcpServers": {},\r\n\t"name": "é"\r\n}\r\n',
    ".gemini/settings.json": '{\n  // mine\n  "theme": "dark", /* a */\n  "url": "a://b" // c\n}',
    ".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "o" # keep\n',
    ".codex/AGENTS.md": "Be brief.",
    ".cursor/mcp.json": "",
}


@pytest.fixture
def user(tmp_path, monkeypatch):
    home = Repo(tmp_path / "user home", init=False).write(MINE)
    monkeypatch.setenv("HOME", str(home.root))
    return home


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in files}


def test_setup_keeps_all_else_is_idempotent_and_can_be_undone(brain, user, repo):
    assert '+    "repobrain": {' in brain.run("setup", "--dry-run", cwd=repo).stdout
    assert contents(user.root) == MINE

    result = brain.json("setup", cwd=repo)
    assert [tool["name"] for tool in result["tools"]] == ["claude", "cursor", "gemini", "codex"]
    after = contents(user.root)
    for name, text in MINE.items():
        rest = iter(after[name])
        assert all(character in rest for character in text), name
    assert tomllib.loads(after[".codex/config.toml"])["mcp_servers"].keys() == {
        "other",
        "repobrain",
    }
    assert [ok and "are set up" in detail for _, ok, detail in wiring_checks()] == [True] * 4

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


def test_the_written_hook_runs_without_the_shells_settings(brain, user, repo):
    brain.call("remember", repo, text="Invoices are rounded half to even.")
    brain.run("setup", "cursor", cwd=repo)
    (hook,) = json.loads(contents(user.root)[".cursor/hooks.json"])["hooks"]["sessionStart"]
    payload = {"hook_event_name": "sessionStart", "workspace_roots": [str(repo.root)]}
    output = subprocess.check_output(
        hook["command"],
        shell=True,
        input=json.dumps(payload).encode(),
        env={"PATH": "/usr/bin:/bin"},
    )
    assert b"half to even" in output


@pytest.mark.parametrize(
    ("name", "broken"),
    [(".codex/config.toml", "a = "), (".cursor/hooks.json", '{"a": 1'), (".claude.json", "[]")],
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
    assert not any(str(repo.root.parents[1]) in text for text in written.values())
    brain.run("setup", "--project", "--remove", cwd=repo)
    assert (contents(repo.root), contents(user.root)) == ({}, MINE)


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
