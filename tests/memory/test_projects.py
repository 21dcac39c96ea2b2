"""Whose memory a checkout reads and writes."""

import pytest

from repobrain.graph import names
from repobrain.system import environment
from repobrain.system.repository import parse_remote
from tests.support.repos import Repo


@pytest.fixture
def hosted(tmp_path):
    def address(name):
        return f"git@git.example:{tmp_path.name}-{name}.git"

    def make(folder, **remotes):
        repo = Repo(tmp_path / folder)
        repo.commit()
        for remote, name in remotes.items():
            repo.git("remote", "add", remote, address(name))
        return repo

    make.address = address
    return make


def texts(brain, place, **options):
    listed = brain.client(place, **options).call("list_memories")["memories"]
    return sorted(memory["text"] for memory in listed if memory["scope"] == "project")


def say(brain, repo, text):
    return brain.call("remember", repo, text=text)["memory"]["id"]


def test_products_of_one_template_are_apart(brain, hosted):
    shop = hosted("shop", origin="acme/shop", upstream="them/template")
    clinic = hosted("clinic", origin="acme/clinic", upstream="them/template")
    say(brain, shop, "The database is PostgreSQL.")
    say(brain, clinic, "The database is MySQL.")
    brain.call("forget", clinic, all=True)
    assert texts(brain, shop) == ["The database is PostgreSQL."]


def test_clones_that_take_their_own_origin_part_with_a_copy_each(brain, hosted, tmp_path):
    hosted("template").git("clone", "-q", ".", tmp_path / "shop")
    shop = Repo(tmp_path / "shop", init=False)
    shop.git("clone", "-q", tmp_path / "template", tmp_path / "clinic")
    clinic = Repo(tmp_path / "clinic", init=False)
    say(brain, shop, "Logs are JSON.")
    brain.call("switch_capture", clinic, on=False)
    for repo in (shop, clinic):
        repo.git("remote", "set-url", "origin", hosted.address(f"acme/{repo.root.name}"))
    say(brain, clinic, "Records are encrypted.")
    assert texts(brain, shop) == ["Logs are JSON."]
    assert texts(brain, clinic) == ["Logs are JSON.", "Records are encrypted."]
    heard = brain.call(
        "capture", shop, prompt="We decided to use Kafka for events.", automatic=True
    )
    assert heard["memories"] == []


def test_a_fork_that_adds_its_upstream_joins_it_and_says_so_once(brain, hosted):
    original, fork = hosted("original", origin="org/lib"), hosted("fork", origin="me/lib")
    say(brain, original, "Releases are monthly.")
    mine = say(brain, fork, "Tests need Docker.")
    old_name = brain.call("list_memories", fork)["project"]
    fork.git("remote", "add", "upstream", hosted.address("org/lib"))
    assert brain.client(fork, attended=False).call("memory_digest")["notices"] == []
    assert "took a copy of 1 memory" in brain.call("list_memories", fork)["notices"][0]
    assert brain.call("list_memories", fork)["notices"] == []
    assert (
        texts(brain, fork)
        == texts(brain, original)
        == ["Releases are monthly.", "Tests need Docker."]
    )
    assert texts(brain, fork, repo=old_name) == ["Tests need Docker."]
    assert old_name in [r["name"] for r in brain.call("repos", fork)["repos"] if r["former"]]

    assert "its own copy" in brain.call("forget", fork, id=mine)["notices"][0]
    for change in (("rename", "upstream", "theirs"), ("rename", "theirs", "upstream")):
        fork.git("remote", *change)
        texts(brain, fork)
    assert texts(brain, original) == ["Releases are monthly."]


def test_products_that_the_first_release_joined_each_keep_their_memory(brain, database, hosted):
    shop, clinic = (hosted(name, origin="them/template") for name in ("shop", "clinic"))
    say(brain, shop, "Logs are JSON.")
    for repo in (shop, clinic):
        found = brain.call("checkout", repo)["checkout"]
        unmarked = "MATCH (c:Checkout {id: $id}) SET c.rule = NULL, c.assigned = NULL"
        database.graph(names.CATALOG).write(unmarked, id=found["id"])
        repo.git("remote", "rename", "origin", "upstream")
        repo.git("remote", "add", "origin", hosted.address(f"acme/{repo.root.name}"))
    brain.call("forget", clinic, all=True)
    assert (texts(brain, shop), texts(brain, clinic)) == (["Logs are JSON."], [])


def test_link_and_split(brain, hosted, tmp_path):
    api, web = hosted("api", origin="acme/api"), hosted("web", origin="acme/web")
    say(brain, api, "Dates are UTC.")
    say(brain, web, "Buttons are blue.")
    assert "shares 2 memories" in brain.run("repos", "link", api.root, cwd=web).stdout
    web.git("worktree", "add", "-q", tmp_path / "tree")
    both = ["Buttons are blue.", "Dates are UTC."]
    assert texts(brain, api) == texts(brain, tmp_path / "tree") == both
    assert texts(brain, hosted("other clone", origin="acme/web")) == ["Buttons are blue."]
    assert brain.json("repos", "split", cwd=web)["repo"]["memories"] == 2
    say(brain, web, "Fonts are local.")
    assert texts(brain, api) == both
    assert texts(brain, tmp_path / "tree") == [*both, "Fonts are local."]
    assert "--repo" in brain.run("repos", "split", cwd=tmp_path, code=2).stderr


def test_forget_all_never_falls_back(brain, repo, ingest, tmp_path):
    repo.commit({"a.py": "def f(): pass\n"})
    ingest(repo)
    say(brain, repo, "Orders are kept in Postgres.")
    refusal = brain.run("memory", "forget", "--all", "--yes", cwd=tmp_path, code=2)
    assert "--repo" in refusal.stderr and texts(brain, repo)
    brain.run("memory", "forget", "--all", "--yes", "--repo", repo.root, cwd=tmp_path)
    assert texts(brain, repo) == []


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("git@github.com-work:o/r.git", "github.com"),
        ("ssh://git@gitlab.com_me/o/r", "gitlab.com"),
        ("Work:o/r", "github.com"),
        ("git@job.github.com:o/r", "github.com"),
        ("git@forge:o/r", "git.corp.example"),
        ("git@git.corp.example:o/r", "git.corp.example"),
        ("git@github.com-mirror.example:o/r", "github.com-mirror.example"),
        ("https://work/o/r", "work"),
    ],
)
def test_an_ssh_alias_stands_for_its_host(tmp_path, url, host):
    Repo(tmp_path / ".ssh", init=False).write(
        {
            "config": "Include more/*\r\nHost work job.*\r\n  Hostname=ssh.github.com\r\n"
            "Host *.corp.example\r\n  HostName 10.0.0.5\r\n",
            "more/forge": "Host forge # ours\n\tHostName git.corp.example\n",
        }
    )
    with environment.of_client({"HOME": str(tmp_path)}):
        assert parse_remote(url).web_url == f"https://{host}/o/r"
