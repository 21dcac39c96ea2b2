"""`review NUMBER`, posting, and the action's own steps, against the loopback GitHub."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.github_server import GitHub
from tests.support.repos import Repo
from tests.support.shop import BILLING, build_shop

ACTION = Path(__file__).parents[2] / "action.yml"


@pytest.fixture
def hub(tmp_path):
    origin = build_shop(tmp_path / "hosted" / "acme" / "shop")
    base = origin.git("rev-parse", "HEAD")
    origin.git("checkout", "-q", "--detach")
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    files = {"shop/billing.py": BILLING, "conftest.py": trap, "sitecustomize.py": trap}
    head = origin.commit(files, "Simplify", "Eve Marsh <eve@example.com>")
    origin.git("update-ref", "refs/pull/20/head", head)
    origin.git("checkout", "-q", "main")
    with GitHub("acme/shop") as server:
        server.git_root = tmp_path / "hosted"
        server.add_pull(20, head=head, state="OPEN", baseRefOid=base, title="Simplify charging")
        origin.git("clone", "-q", f"{server.url}/acme/shop", tmp_path / "clone")
        server.clone = Repo(tmp_path / "clone", init=False)
        yield server
    assert not (tmp_path / "ran").exists()


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_one_comment_is_kept_up_to_date_and_the_clone_is_untouched(hub, brain):
    hub.comments.append(
        {"id": 1, "issue": 20, "user": {"login": "eve"}, "body": "<!-- repobrain-review -->"}
    )
    before = files_in(hub.clone.root)
    found = brain.json("review", "20", "--post", cwd=hub.clone, env=hub.environment())
    assert (found["title"], found["posted"]["to"]) == ("Simplify charging", "comment")
    brain.call("remember", hub.clone, text="`charge` must skip empty baskets.")
    brain.run("review", "#20", "--post", cwd=hub.clone, env=hub.environment())
    theirs, ours = (comment["body"] for comment in hub.comments)
    assert theirs == "<!-- repobrain-review -->" and "May undo" in ours and "skip empty" in ours
    assert files_in(hub.clone.root) == before


def test_git_alone_is_enough_and_an_unknown_number_is_an_error(hub, brain):
    del hub.pulls[20]
    assert (
        "May undo a fix" in brain.run("review", "20", cwd=hub.clone, env=hub.environment("")).stdout
    )
    failed = brain.run("review", "21", cwd=hub.clone, env=hub.environment(), code=1)
    assert "#21 was not found" in failed.stderr
    failed = brain.run("review", "20", "--post", cwd=hub.clone, env=hub.environment(""), code=1)
    assert "was not posted" in failed.stderr


@pytest.mark.parametrize("read_only", [False, True])
def test_the_actions_review_step(hub, tmp_path, read_only):
    hub.read_only = read_only
    runner = tmp_path / "runner"
    (runner / "repobrain").mkdir(parents=True)
    (runner / "repobrain" / "bin").symlink_to(Path(sys.executable).parent)
    summary = tmp_path / "summary.md"
    variables = {"RUNNER_TEMP": runner, "GITHUB_STEP_SUMMARY": summary, "PULL_REQUEST": "20"}
    step = yaml.safe_load(ACTION.read_text())["runs"]["steps"][-1]
    environment = os.environ | hub.environment() | variables
    subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        cwd=hub.clone.root,
        env=environment,
        check=True,
    )
    assert "May undo a fix" in (summary.read_text() if read_only else hub.comments[0]["body"])
    assert len(hub.comments) == (not read_only)
    assert not list((runner / "repobrain-home").rglob("*.sock"))


def test_another_member_is_posted_only_with_the_flag(hub, brain, tmp_path):
    brain.run("ingest", ".", "--no-github", cwd=hub.clone)
    (secret := tmp_path / "secret-client").mkdir()
    name = tmp_path.name
    brain.run("workspace", "add", name, hub.clone.root, secret, "--no-github", cwd=tmp_path)
    secret.rmdir()
    for flag, is_told in (("--post", False), ("--post-elsewhere", True)):
        shown = brain.run("review", "20", flag, cwd=hub.clone, env=hub.environment()).stdout
        assert "secret-client" in shown
        assert ("secret-client" in hub.comments[-1]["body"]) == is_told
