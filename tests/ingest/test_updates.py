"""A second ingest does only the new work, and equals a clean build."""

import random

import pytest

from repobrain.analysis.languages import language_of
from repobrain.graph.catalog import Catalog
from repobrain.ingest import cache, publish
from repobrain.ingest.history import update
from repobrain.ingest.history.story import Story
from tests.support.graphs import contents
from tests.support.lengths import run_length
from tests.support.repos import Repo
from tests.support.shop import ADA, BOB

NAMES = ["load_items", "save_items", "check", "render_page", "run"]
PATHS = ["a.py", "b.py", "pkg/c.py", "pkg/d.py", "tests/test_e.py"]

# The last shares a name with the first, and an address with the one before it.
AUTHORS = [ADA, BOB, "Al <al@home.example>", "Ada Lovelace <al@home.example>"]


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
    action = rng.choice(
        ["edit", "edit", "edit", "rename", "delete", "switch", "amend", "reset", "merge"]
    )
    if action == "rename" and present:
        old = rng.choice(present)
        repo.write({old: None, rng.choice(PATHS): (repo.root / old).read_text()})
    elif action == "delete" and present:
        repo.write({rng.choice(present): None})
    elif action == "switch":
        repo.commit()
        repo.git("checkout", "-q", rng.choice(["main", "side"]))
    elif action == "merge":
        repo.commit()
        number = rng.randint(1, 5)
        on_gitlab = f"Merge\n\nSee merge request !{number}"
        message = rng.choice(["Merge", f"Merge pull request #{number} from bob/side", on_gitlab])
        other = "side" if repo.git("branch", "--show-current") == "main" else "main"
        options = ("-q", "--no-ff", "--allow-unrelated-histories", "-s", "ours")
        repo.git("merge", *options, "-m", message, other)
    elif action == "amend":
        repo.git("commit", "-qa", "--amend", "--allow-empty", "-m", f"Redo (#{rng.randint(1, 5)})")
    elif action == "reset":
        repo.git("reset", "-q", "--hard", rng.choice(repo.git("rev-list", "-3", "HEAD").split()))
    else:
        repo.write({path: module(rng) for path in rng.sample(PATHS, 2)})
    if rng.random() < 0.5:
        message = rng.choice(
            ["Work", f"Fix #{rng.randint(3, 6)}", f"Change (#{rng.randint(1, 5)})"]
        )
        repo.commit(message=message, author=rng.choice(AUTHORS))


@pytest.mark.parametrize("seed", range(run_length(8)))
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


@pytest.mark.parametrize("seed", range(run_length(4)))
def test_a_sibling_equals_a_clean_build(repo, ingest, database, monkeypatch, tmp_path, seed):
    rng = random.Random(seed)
    repo.commit({path: module(rng) for path in PATHS[:3]})
    repo.git("branch", "side")
    for _ in range(8):
        disturb(repo, rng)
    ingest(repo)
    if seed % 2:
        repo.git("worktree", "add", "-q", "--detach", tmp_path / "sibling", "HEAD~1")
    else:
        repo.git("clone", "-q", "--branch", "side", ".", tmp_path / "sibling")
    sibling = Repo(tmp_path / "sibling", init=False).write({PATHS[3]: module(rng)})
    before = contents(database, repo)
    with monkeypatch.context() as patch:
        patch.delattr(publish, "load_whole")  # it starts from a copy
        assert ingest(sibling)["changed_files"] <= len(PATHS)
    adopted = contents(database, sibling)
    ingest(sibling, rebuild=True)
    assert (adopted, before) == (contents(database, sibling), contents(database, repo))


def test_only_new_commits_are_linked(repo, ingest, monkeypatch):
    for step in range(5):
        repo.commit({"a.py": f"def f(): return {step}\n"})
    ingest(repo)
    linked, add = [], Story.add
    monkeypatch.setattr(Story, "add", lambda story, m: linked.append(m.sha) or add(story, m))
    repo.git("reset", "-q", "--hard", "HEAD~2")
    new = repo.commit({"a.py": "def g(): pass\n"})
    assert (ingest(repo)["counts"]["commits"], linked) == (4, [new])


def test_going_back_further_than_can_be_undone(repo, ingest, database, monkeypatch):
    monkeypatch.setattr(update, "UNDOABLE_STEPS", 1)
    for step in range(4):
        repo.commit({"a.py": f"def f(): return {step}\n"}, f"Step (#{step + 1})")
    ingest(repo)
    repo.git("reset", "-q", "--hard", "HEAD~2")
    ingest(repo)
    updated = contents(database, repo)
    ingest(repo, rebuild=True)
    assert updated == contents(database, repo)


def test_a_new_version_of_one_language_reads_only_its_own_files_again(repo, ingest, monkeypatch):
    python, go = language_of("a.py"), language_of("a.go")
    for step in range(2):
        repo.commit({"a.py": f"def f(): return {step}\n"})
        repo.commit({"a.go": f"package a\nfunc G() int {{ return {step} }}\n"})
    counts = ingest(repo)["counts"]
    monkeypatch.setattr(cache, "BUILDER", "another")
    monkeypatch.setattr(type(go), "version", go.version + 1)
    monkeypatch.setattr(type(python), "parse", None)
    monkeypatch.setattr(type(python), "changes", None)
    again = ingest(repo)
    assert (again["changed_files"], again["counts"], again["skipped"]) == (2, counts, [])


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


@pytest.mark.parametrize("files", ["{id}/ingest.sqlite", "project-{project}/shared.sqlite"])
def test_a_damaged_cache_is_built_again(repo, ingest, brain, database, files):
    repo.commit({"a.py": "def f(): pass\n"})
    ingest(repo)
    checkout = Catalog(database).checkout_at(repo.root)
    file = brain.home.root / "cache" / files.format(id=checkout.id, project=checkout.project)
    assert file.exists()
    file.write_bytes(b"not a database" * 100)
    repo.commit({"b.py": "def g(): pass\n"})
    assert ingest(repo)["counts"]["functions"] == 2
