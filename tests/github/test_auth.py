import os
import pty
import signal
import subprocess

import pytest

from repobrain.ingest.github import git_environment
from repobrain.system import credentials
from tests.support.brain import COMMAND, Brain
from tests.support.github_server import TOKEN, reply
from tests.support.repos import Repo


@pytest.fixture
def auth(hub, tmp_path, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    brain = Brain(tmp_path / "home")

    def run(*arguments, **options):
        done = brain.run("auth", *arguments, cwd=tmp_path, **options)
        assert TOKEN not in done.stdout + done.stderr
        assert not any(TOKEN in path.read_text() for path in brain.home.root.glob("*.*"))
        return done.stdout + done.stderr

    return run


def test_a_token_is_checked_stored_for_its_host_and_erased(auth, keyring):
    assert "refused that token" in auth("login", stdin="wrong", code=1)
    assert "@ada" in auth("login", stdin=f"\ufeff{TOKEN}\r\n")
    assert "token from the keyring" in auth("status")
    assert "token from GITHUB_TOKEN" in auth("status", env={"GITHUB_TOKEN": "other"})
    assert "no token" in auth("status", env={"GITHUB_API_URL": "https://git.example/api/v3"})
    assert "Erased" in auth("logout")
    assert "no token" in auth("status", "github")


def test_a_typed_secret_is_not_echoed(auth, keyring):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*COMMAND, "auth", "login"], start_new_session=True, **streams):
        shown = b""
        while not shown.endswith(b"): "):
            shown += os.read(ours, 1000)
        os.write(ours, f"{TOKEN}\n".encode())
    shown += os.read(ours, 1000)
    assert b"Stored" in shown
    assert TOKEN.encode() not in shown


def test_a_database_password_goes_only_to_its_server(auth, keyring):
    auth("login", "db", "--url", "falkor://db.example", stdin=TOKEN)
    for url, expected in [("DB.example:6379", "from the keyring"), ("db.example:1", "no password")]:
        assert expected in auth("status", "db", env={"REPOBRAIN_DB_URL": f"falkor://{url}"})


def test_a_model_is_checked_against_the_endpoints_list(auth, hub, keyring):
    hub.routes["GET", "/v1/models"] = reply(200, {"data": [{"id": "small"}, {"id": "large"}]})
    login = ("login", "llm", "--provider", "groq", "--url", f"{hub.url}/v1")
    said = auth(*login, stdin=TOKEN, code=1)
    assert "no model openai/gpt-oss-120b. You can use large and small." in said
    auth(*login, "--model", "small", stdin=TOKEN)
    assert hub.requests[-1].headers["authorization"] == f"Bearer {TOKEN}"
    assert "key from the keyring" in auth("status", "llm")
    assert "no key" in auth("status", "llm", env={"REPOBRAIN_LLM_URL": "https://other.example"})
    auth("logout", "llm")
    assert "no model is set up" in auth("status", "llm")


@pytest.mark.parametrize("name", ["flash", "models/flash"])
def test_a_model_is_found_under_geminis_prefix(auth, hub, name):
    hub.routes["GET", "/v1/models"] = reply(200, {"data": [{"id": "models/flash"}]})
    assert f"uses {name} at" in auth("login", "llm", "--url", f"{hub.url}/v1", "--model", name)


def test_a_key_that_is_refused_as_a_bearer_token_is_tried_as_anthropic_wants(auth, hub):
    def models(request):
        known = request.headers.get("x-api-key") == TOKEN and "anthropic-version" in request.headers
        return (200, {"data": [{"id": "only"}]}, {}) if known else (401, {}, {})

    hub.routes["GET", "/v1/models"] = models
    login = ("login", "llm", "--url", f"{hub.url}/v1")
    assert "refused the key" in auth(*login, env={"REPOBRAIN_LLM_KEY": "wrong"}, code=1)
    assert "uses only at" in auth(*login, env={"REPOBRAIN_LLM_KEY": TOKEN})


def test_a_local_model_needs_no_keyring(auth, hub):
    hub.routes["GET", "/v1/models"] = reply(200, {"data": [{"id": "only:latest"}]})
    assert "only:latest" in auth("login", "llm", "--provider", "ollama", "--url", f"{hub.url}/v1")


@pytest.mark.parametrize("trouble", ["locked", "hung"])
def test_an_unusable_keyring_is_explained(auth, keyring, trouble):
    keyring.lock() if trouble == "locked" else keyring.daemon.send_signal(signal.SIGSTOP)
    said = auth("login", stdin=TOKEN, code=1)
    assert "locked" in said
    assert "GH_TOKEN" in said


@pytest.mark.parametrize("backend", ["fail", "null"])
def test_no_keyring_is_explained(auth, backend):
    chosen = {"PYTHON_KEYRING_BACKEND": f"keyring.backends.{backend}.Keyring"}
    said = auth("login", stdin=TOKEN, code=1, env=chosen)
    assert "no keyring" in said
    assert "GH_TOKEN" in said


def test_gh_is_asked_last_and_variables_stay_with_their_server(hub, tmp_path, monkeypatch):
    (tmp_path / "gh").write_text('#!/bin/sh\necho "${GH_TOKEN:-for-$4}"\n')
    (tmp_path / "gh").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert credentials.github_token(hub.url).value == TOKEN
    assert credentials.github_token("https://api.github.com").value == "for-github.com"


def test_git_clones_a_private_repository_and_saves_no_token(hub, tmp_path):
    Repo(tmp_path / "served/acme/widgets").commit({"a.py": ""})
    hub.git_root, hub.private = tmp_path / "served", True
    (tmp_path / ".gitconfig").write_text("[credential]\nhelper = store\n")
    url = f"{hub.url}/acme/widgets"
    environment = os.environ | git_environment(url) | {"HOME": str(tmp_path)}
    subprocess.run(["git", "clone", "-q", url], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "widgets/a.py").exists()
    assert not any(TOKEN.encode() in p.read_bytes() for p in tmp_path.rglob("*") if p.is_file())
    assert git_environment("https://elsewhere.example/acme/widgets") == {}
