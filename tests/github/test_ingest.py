"""From GitHub's side to the answers, through the real command."""

import pytest

from tests.support.github_server import TOKEN, commit, reply, review, stamp, user
from tests.support.repos import Repo


@pytest.fixture
def project(hub, tmp_path):
    repo = Repo(tmp_path / "served/acme/widgets")
    repo.commit({"pay.py": "def charge_card():\n    return 1\n"})
    sha = repo.commit({"pay.py": "def charge_card():\n    return 2\n"}, "Retry", "B <b@x.example>")
    hub.git_root, hub.private = tmp_path / "served", True
    hub.add_issue(1, title="Cards fail", body="On a slow line.", state="CLOSED")
    hub.add_issue(3, title="`charge_card` rounds badly")
    bo = user("bo", "Bo Berg")
    reviewers = [user("cy"), user("lint", kind="Bot"), None]
    hub.add_pull(
        2,
        title="Retry payments",
        author=bo,
        merge=sha,
        mergedAt=stamp(repo.clock),
        commits=[commit("f" * 40, "b@x.example", repo.clock, bo)],
        reviews=[review(reviewer, at=repo.clock) for reviewer in reviewers],
        closes=[1],
    )
    return repo


def test_a_private_repository_gains_its_story(hub, project, own_brain, tmp_path):
    def asked(tool):
        return own_brain.client(tmp_path, repo="acme/widgets").call(tool, {"target": "charge_card"})

    own_brain.run("ingest", "acme/widgets", cwd=tmp_path)
    history = asked("history")
    assert [(pull["number"], pull["title"]) for pull in history["prs"]] == [(2, "Retry payments")]
    assert [issue["body"] for issue in history["issues"]] == ["On a slow line."]
    assert sorted(str(person["login"]) for person in asked("experts")["experts"]) == [
        "None",
        "bo",
        "cy",
    ]
    assert [issue["number"] for issue in asked("impact")["issues"]] == [3]
    hub.change(3, state="CLOSED")
    own_brain.run("ingest", "acme/widgets", cwd=tmp_path)
    assert asked("impact")["issues"] == []
    stored = (path for path in own_brain.home.root.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in path.read_bytes() for path in stored)


def test_code_and_git_are_usable_whatever_github_does(hub, project, brain):
    project.git("remote", "add", "origin", "git@127.0.0.1:acme/widgets.git")
    hub.faults += [reply(403, {}, retry_after=3600)]
    assert "again to resume" in brain.run("ingest", ".", cwd=project).stderr
    assert len(brain.call("history", project, target="charge_card")["commits"]) == 2
