"""Making a workspace, as a user does."""

from repobrain.graph import names
from tests.support import servers
from tests.support.brain import Brain
from tests.support.family import MONEY, STORE, labels
from tests.support.repos import Repo


def clones(folder):
    money, store = Repo(folder / "money"), Repo(folder / "store")
    money.commit(MONEY)
    store.commit(STORE)
    return money, store


def test_only_ingest_and_add_group(brain, tmp_path):
    money, store = clones(folder := tmp_path / "Two Clones")
    assert "elsewhere" not in brain.call("impact", money, target="to_cents")
    made = brain.json("ingest", folder, "--no-github", cwd=tmp_path)
    assert [each["state"] for each in made["members"]] == ["ingested"] * 2
    assert "In store" in brain.run("impact", "to_cents", cwd=money).stdout

    money.git("worktree", "add", "-q", tmp_path / "branch")
    [found] = brain.call("impact", tmp_path / "branch", target="to_cents")["elsewhere"]
    assert labels(found["callers"]) == ["total"]

    brain.run("workspace", "remove", "two clones", "store", cwd=tmp_path)
    assert brain.call("impact", money, target="to_cents")["elsewhere"] == []
    brain.run("workspace", "add", "two clones", store.root, "--no-github", cwd=tmp_path)
    assert brain.call("impact", money, target="to_cents")["elsewhere"]


def test_a_submodule_is_a_member_of_its_parents(brain, repo, tmp_path):
    library = Repo(tmp_path / "library")
    library.commit({"text.js": "export function slug(x) { return x; }\n"})
    page = 'import { slug } from "./lib/text.js";\nexport function page() { return slug(1); }\n'
    repo.commit({"page.js": page})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    repo.commit()
    brain.run("ingest", ".", "--no-github", cwd=repo)
    [parent] = brain.call("impact", repo, target="lib/text.js::slug")["elsewhere"]
    assert labels(parent["callers"]) == ["page"]


def test_members_on_different_shards(tmp_path):
    folder, brain = tmp_path / "code", Brain(tmp_path / "home")
    money, store = clones(folder)
    with servers.cluster(tmp_path) as shards:
        brain.environment["REPOBRAIN_DB_URL"] = shards[0].url
        brain.environment["REPOBRAIN_DB_PASSWORD"] = servers.PASSWORD

        def shard_of(repo):
            key = names.code_graph(brain.call("checkout", repo)["checkout"]["id"])
            return (shards[0].cluster("KEYSLOT", key) * 3 + 2) // 16384

        try:
            while shard_of(store) == shard_of(money):  # a checkout's id follows its folder
                store.root = store.root.rename(folder / f"{store.root.name}x")
            brain.run("ingest", folder, "--no-github", cwd=folder)
            assert shard_of(store) != shard_of(money)
            [found] = brain.call("impact", money, target="to_cents")["elsewhere"]
            assert labels(found["tests"]) == ["test_total"]
            brain.call("remember", money, text="All amounts are in cents.", workspace=True)
            assert brain.call("recall", store, question="amounts")["memories"]
        finally:
            brain.stop()
