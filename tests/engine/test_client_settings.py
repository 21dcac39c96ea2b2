"""Each call runs with its own client's settings, whoever started the service."""

import json
import time

import pytest

from repobrain.system import environment
from repobrain.system.withheld import KnownSecrets, withhold
from tests.support.model_server import KEY, ScriptedModel, says


def captured(brain, repo, **variables):
    said = "We decided to use PostgreSQL for the ledger."
    payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(repo.root), "prompt": said}
    brain.run("hook", cwd=repo, stdin=json.dumps(payload), env=variables)
    deadline = time.monotonic() + 60
    while any((brain.home.root / "queue").iterdir()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return brain.call("list_memories", repo)["memories"]


def test_nothing_of_the_starter_reaches_another_client(own_brain, repo, tmp_path):
    repo.commit({"a.py": "def f():\n    pass\n"})
    for name in ("Starter", "Client"):
        (tmp_path / name).write_text(f"[user]\nname = {name}\n")
    own = {"GIT_CONFIG_GLOBAL": str(tmp_path / "Client"), "no_proxy": "", "http_proxy": ""}
    with ScriptedModel(says("{}")) as theirs, ScriptedModel(says("Nothing.")) as ours:
        starter = theirs.environment | {"http_proxy": theirs.url.removesuffix("/v1")}
        starter |= {"PATH": str(tmp_path), "GIT_CONFIG_GLOBAL": str(tmp_path / "Starter")}
        own_brain.run("engine", "start", cwd=repo, env=starter | {"no_proxy": ""})

        assert [memory["author"] for memory in captured(own_brain, repo, **own)] == ["Client"]
        assert (
            own_brain.json("remember", "Logs stay.", cwd=repo, env=own)["memory"]["author"]
            == "Client"
        )
        own_brain.run("ask", "what calls f?", cwd=repo, env=own | ours.environment)
        assert ours.requests
        assert theirs.requests == []

        proxied = own | ours.environment | {"http_proxy": starter["http_proxy"]}
        own_brain.run("ask", "what calls f?", cwd=repo, env=proxied)
        assert theirs.requests


def test_a_hook_uses_its_own_model_in_a_running_service(brain, repo):
    brain.call("list_memories", repo)
    with ScriptedModel(says("{}")) as model:
        captured(brain, repo, **model.environment)
    assert "PostgreSQL for the ledger" in json.dumps(model.requests)


def test_a_mark_gets_back_its_own_secret_and_no_other():
    secrets = {"REPOBRAIN_LLM_KEY": KEY, "https_proxy": "http://me:hunter2@proxy.example"}
    public, marks = withhold({**secrets, "PATH": "/bin", "AWS_SECRET": "hunter2"})
    assert public == {"PATH": "/bin", "https_proxy": "http://me@proxy.example"}
    assert KEY not in str(marks)
    known = KnownSecrets()
    known.learn({"REPOBRAIN_LLM_KEY": "another"})
    assert known.marked(marks) == {}
    known.learn(secrets)
    assert known.marked(marks) == secrets


@pytest.mark.parametrize(
    ("variables", "proxy"),
    [
        ({"HTTPS_PROXY": "proxy:3128"}, "http://proxy:3128"),
        ({"http_proxy": "http://proxy"}, None),
        ({"all_proxy": "http://proxy", "NO_PROXY": "localhost, .example"}, None),
    ],
)
def test_the_proxy_is_the_clients(variables, proxy):
    with environment.of_client(variables):
        assert environment.proxy_for("https://model.example/v1") == proxy
