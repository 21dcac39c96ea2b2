"""A second ingest does only the new work, and equals a clean build."""

import random

import pytest

from repobrain.graph import names
from repobrain.graph.catalog import Catalog
from repobrain.ingest import publish
from tests.support.shop import ADA, BOB

NAMES = ["load_items", "save_items", "check", "render_page", "run"]
PATHS = ["a.py", "b.py", "pkg/c.py", "pkg/d.py", "tests/test_e.py"]


def contents(database, repo):
    graph = database.graph(names.code_graph(Catalog(database).checkout_at(repo.root).id))
    nodes = graph.read("MATCH (n) WHERE NOT n:Meta RETURN labels(n) AS labels, properties(n) AS p")
    edges = graph.read("MATCH (a)-[e]->(b) RETURN a.id, type(e), b.id, properties(e) AS p")
    rows = (row | {"p": sorted(row["p"].items())} for row in (*nodes, *edges))
    return sorted(repr(row | {"labels": sorted(row.get("labels", ()))}) for row in rows)


def module(rng):
    source = rng.choice(PATHS).removesuffix(".py").replace("/", ".")
    lines = [f"from {source} import {rng.choice([*NAMES, 'Store', '*'])}", ""]
    for name in rng.sample([*NAMES, "test_it"], rng.randint(0, 4)):
        call = rng.choice([*NAMES, "Store().check", "item.run"])
        lines += [
            f"def {name}(item):",
            f"    return {call}(item) + len(item) * {rng.randint(0, 2)}",
            "",
        ]
    if rng.random() < 0.4:
        lines += [
            "class Store:",
            "    def check(self, item):",
            f"        return {rng.choice(NAMES)}(self)",
        ]
    return "\n".join(lines) + rng.choice(["\n", "\n", "\n", "\ndef broken(:\n"])


def disturb(repo, rng):
    present = [path for path in PATHS if (repo.root / path).exists()]
    action = rng.choice(["edit", "edit", "edit", "rename", "delete", "switch", "amend", "reset"])
    if action == "rename" and present:
        old = rng.choice(present)
        repo.write({old: None, rng.choice(PATHS): (repo.root / old).read_text()})
    elif action == "delete" and present:
        repo.write({rng.choice(present): None})
    elif action == "switch":
        repo.commit()
        repo.git("checkout", "-q", rng.choice(["main", "side"]))
    elif action == "amend":
        repo.git("commit", "-qa", "--amend", "--allow-empty", "-m", f"Redo (#{rng.randint(1, 5)})")
    elif action == "reset":
        repo.git("reset", "-q", "--hard", rng.choice(repo.git("rev-list", "-3", "HEAD").split()))
    else:
        repo.write({path: module(rng) for path in rng.sample(PATHS, 2)})
    if rng.random() < 0.5:
        message = rng.choice(["Work", "Fix #9", f"Change (#{rng.randint(1, 5)})"])
        repo.commit(message=message, author=rng.choice([ADA, BOB]))


@pytest.mark.parametrize("seed", range(8))
def test_updates_equal_a_clean_build(repo, ingest, database, monkeypatch, seed):
    rng = random.Random(seed)
    repo.commit({path: module(rng) for path in PATHS[:3]})
    repo.git("branch", "side")
    ingest(repo)
    for _ in range(3):
        with monkeypatch.context() as patch:
            patch.delattr(publish, "load_whole")  # each update must be a delta
            for _ in range(4):
                disturb(repo, rng)
                ingest(repo)
        updated = contents(database, repo)
        ingest(repo, rebuild=True)
        assert updated == contents(database, repo)


def test_nothing_new_changes_nothing(repo, ingest):
    repo.commit({"a.py": "def f(): pass\n"})
    assert ingest(repo)["updated"]
    (repo.root / "a.py").touch()
    assert not ingest(repo)["updated"]


def test_a_question_catches_up_with_uncommitted_edits(repo, ingest, brain):
    repo.commit({"a.py": "def f(): pass\n"})
    ingest(repo)
    repo.write({"b.py": "from a import f\ndef g(): f()\n"})
    found = brain.call("impact", repo, target="f")
    assert ([c["name"] for c in found["callers"]], found["uncommitted"]) == (["g"], True)


def test_an_answer_says_when_the_checkout_is_gone(repo, ingest, brain, tmp_path):
    repo.commit({"a.py": "def f(): pass\n"})
    checkout = ingest(repo)["id"]
    repo.root.rename(tmp_path / "elsewhere")
    found = brain.client(tmp_path, repo=checkout).call("impact", {"target": "f"})
    assert "describes older code" in found["notices"][0]


def test_dying_before_the_graph_is_written_loses_no_update(repo, ingest, database, monkeypatch):
    repo.commit({"a.py": "def f(): pass\n"})
    ingest(repo)
    before = contents(database, repo)
    repo.commit({"a.py": "def g(): pass\n"})

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(publish, "apply_delta", interrupt)
        ingest(repo)
    assert contents(database, repo) == before
    ingest(repo)
    assert "function:a.py::g" in "".join(contents(database, repo))


def test_a_damaged_cache_is_built_again(repo, ingest, brain):
    repo.commit({"a.py": "def f(): pass\n"})
    cache = brain.home.root / "cache" / ingest(repo)["id"] / "ingest.sqlite"
    cache.write_bytes(b"not a database" * 100)
    assert ingest(repo)["counts"]["functions"] == 1
