"""What is gone is cleared, and what is not in use stays out of the database's start."""

import shutil
from concurrent.futures import ThreadPoolExecutor

from repobrain.graph import names
from repobrain.graph.access import connected
from repobrain.system.settings import Settings
from tests.support.lengths import release_only
from tests.support.repos import Repo

CODE = {"a.py": "def f(): pass\ndef g(): f()\n"}


def loaded(brain):
    with connected(brain.home, Settings()) as database:
        return set(database.redis.keys(names.code_graph("*")))


def test_a_deleted_worktree_is_cleared_and_its_memories_stay(own_brain, repo, tmp_path):
    repo.commit(CODE)
    kept = own_brain.json("ingest", ".", cwd=repo)["id"]
    repo.git("worktree", "add", "-q", worktree := tmp_path / "worktree")
    gone = own_brain.json("ingest", ".", cwd=worktree)["id"]
    own_brain.call("remember", worktree, text="The mailer uses Postmark.")
    repo.git("worktree", "remove", worktree)
    elsewhere = own_brain.client(tmp_path, fallback=True)
    assert elsewhere.call("impact", {"target": "f"})["project"] == repo.root.name
    [listed] = own_brain.call("repos", repo)["repos"]
    assert (listed["id"], listed["memories"]) == (kept, 1)
    assert listed["disk_bytes"] > 0 and listed["shared_disk_bytes"] > 0
    assert loaded(own_brain) == {names.code_graph(kept)}
    assert not (own_brain.home.root / "cache" / gone).exists()
    shutil.rmtree(repo.root)
    [listed] = own_brain.call("repos", tmp_path)["repos"]
    assert (listed["ingested_at"], listed["memories"], loaded(own_brain)) == (None, 1, set())


@release_only
def test_a_start_opens_only_the_graph_that_is_asked_for(own_brain, tmp_path):
    repos = [Repo(tmp_path / name) for name in ("one", "two", "three")]
    ids = [r.commit(CODE) and own_brain.json("ingest", ".", cwd=r)["id"] for r in repos]
    memory = own_brain.call("remember", repos[2], text="The mailer uses Postmark.")["memory"]
    own_brain.call("cypher", repos[2], query="MATCH (m:Memory) RETURN m.text")
    own_brain.stop()
    assert [r["functions"] for r in own_brain.call("repos", tmp_path)["repos"]] == [2, 2, 2]
    assert own_brain.call("impact", repos[0], target="f")["callers"][0]["name"] == "g"
    assert loaded(own_brain) == {names.code_graph(ids[0])}

    (own_brain.home.root / "cache" / ids[1] / "graph.dump").write_bytes(b"damaged")
    assert own_brain.call("impact", repos[1], target="f")["callers"][0]["name"] == "g"

    own_brain.run("memory", "forget", memory["id"], cwd=repos[2])
    files = [file for file in own_brain.home.root.rglob("*") if file.is_file()]
    assert not [file for file in files if b"Postmark" in file.read_bytes()]


def test_cypher_can_search_the_full_text(brain, ingested_shop):
    query = "CALL db.idx.fulltext.queryNodes('Function', 'cents') YIELD node RETURN node.name AS n"
    assert {"n": "round_cents"} in brain.call("cypher", ingested_shop, query=query)["rows"]


def test_copies_and_rewrites_at_once_do_not_hang_the_database(database):
    original = database.graph("original")
    original.write("UNWIND range(1, 50) AS i CREATE (:Item {id: i})")

    def copied(number):
        database.compact(wait=False)
        copy = database.graph(f"copy{number}")
        assert database.copy(original, copy)
        return copy.count("Item")

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(copied, range(9))) == [50] * 9
