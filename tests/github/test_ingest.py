"""From GitHub's side to the answers, through the real command."""

import pytest

from repobrain.ingest import pipeline
from repobrain.ingest.checkouts import CheckoutSource
from repobrain.model.ports import Silent
from tests.support.github_server import TOKEN, commit, reply, review, stamp, user
from tests.support.graphs import contents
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


def test_updates_and_siblings_equal_a_clean_build(hub, project, brain, ingest, database, tmp_path):
    def sync():
        source = CheckoutSource(project.root.resolve(), "acme/widgets")
        pipeline.ingest(brain.home, database, source, pipeline.Options(), Silent())

    def check(repo):
        ingest(repo)
        updated = contents(database, repo)
        ingest(repo, rebuild=True)
        assert updated == contents(database, repo)
        return "".join(updated)

    project.git("remote", "add", "origin", f"{hub.url}/acme/widgets.git")
    merged = project.git("rev-parse", "HEAD")
    sync()
    assert "'pr:2', 'type(e)': 'CONTAINS'" in check(project)
    project.git("checkout", "-q", "HEAD~1")
    assert "CONTAINS" not in check(project)
    project.git("checkout", "-q", merged)
    project.commit({"pay.py": "def charge_card(): pass\n"}, "Simplify (#4)\n\nSee #5")
    check(project)
    late = project.commit({"fee.py": "def fee(): pass\n"}, "Add a fee", "Cy <cy@x.example>")
    check(project)
    hub.add_issue(4, title="It is an issue after all")
    hub.add_pull(5, merge=late, author=user("cy"), mergedAt=stamp(project.clock))
    sync()
    check(project)
    project.git("worktree", "add", "-q", "--detach", tmp_path / "sibling", merged)
    assert "Retry payments" in check(Repo(tmp_path / "sibling", init=False))
