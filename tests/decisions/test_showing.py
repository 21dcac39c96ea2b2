"""A repository's decisions, as the commands show them."""

import pytest

from tests.decisions.test_reading import nygard
from tests.support.repos import Repo

BILLING = "def charge(amount):\n    return amount\n\n\ndef refund(amount):\n    return -amount\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory, ingest):
    repo = Repo(tmp_path_factory.mktemp("decided"))
    repo.commit(
        {
            "shop/billing.py": BILLING,
            "web/page.py": "def render(): pass\n",
            "web/AGENTS.md": "- Never build markup by hand.\n",
            "adr/0001-a.md": nygard("1. Store money as floats", "Superseded by ADR 2"),
            "adr/0002-b.md": nygard(
                "2. Count in cents",
                "Accepted",
                "`charge` takes integers.",
                "Rounding caused losses.",
            ),
        }
    )
    ingest(repo)
    return repo


def titles(result):
    return [decision["title"] for decision in result["decisions"]]


def test_the_listing(project, brain):
    assert titles(brain.json("decisions", cwd=project)) == [
        "Count in cents",
        "Never build markup by hand.",
    ]
    old, new, _ = brain.json("decisions", "--all", cwd=project)["decisions"]
    assert (old["status"], old["superseded_by"]) == ("superseded", new["id"])
    assert (new["author"], new["date"], new["line"]) == ("Ada", "2020-03-04", 15)
    shown = brain.run("decisions", cwd=project).stdout
    assert "supersedes “Store money as floats”" in shown and "Rounding caused losses." in shown


@pytest.mark.parametrize("tool", ["impact", "why"])
def test_only_those_that_bind_the_code_are_shown(project, brain, tool):
    assert titles(brain.call(tool, project, target="charge")) == ["Count in cents"]
    assert titles(brain.call(tool, project, target="render")) == ["Never build markup by hand."]
    assert titles(brain.call(tool, project, target="refund")) == []
    assert "Count in cents" in brain.run(tool, "charge", cwd=project).stdout


def test_a_superseded_match_gives_its_successor(project, brain):
    assert titles(brain.call("decisions", project, text="floats for money")) == ["Count in cents"]
    assert titles(brain.call("decisions", project, text="kubernetes")) == []
    found = brain.call("decisions", project, text="floats for money", all=True)
    assert titles(found) == ["Store money as floats"]


def test_a_review_names_those_that_bind_its_change(repo, query):
    repo.commit({"shop/billing.py": BILLING, "AGENTS.md": "- `refund` must stay negative.\n"})
    repo.git("checkout", "-qb", "work")
    repo.commit({"shop/billing.py": BILLING.replace("-amount", "amount")})
    assert "must stay negative" in query("review", repo, base="main", head="work")["plain"]


def test_recall_gives_them_beside_memories_which_they_never_retire(repo, query, brain):
    brain.call("remember", repo, text="We use yarn to install packages.")
    repo.commit({"AGENTS.md": "- We use pnpm to install packages.\n"})
    found = query("recall", repo, question="How do I install packages?")
    assert [memory["text"] for memory in found["memories"]] == ["We use yarn to install packages."]
    assert titles(found) == ["We use pnpm to install packages."]
    assert "AGENTS.md:1" in brain.run("recall", "install packages", cwd=repo).stdout
