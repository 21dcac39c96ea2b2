"""Whatever cannot be read is skipped and reported, and the ingest finishes."""

import os
import signal

import pytest

from repobrain.analysis.evaluator import linking, resolver
from repobrain.analysis.languages.python import Python
from repobrain.ingest import links, pipeline
from repobrain.ingest.worktree import scan
from repobrain.model.code import Link
from repobrain.model.errors import TargetError
from tests.support.repos import Repo

FEE = "def fee():\n    return 1\n\ndef bill():\n    return fee()\n"


def callers(result):
    return [caller["name"] for caller in result["callers"]]


def subjects(result):
    return [commit["subject"] for commit in result["commits"]]


def reasons(result):
    return {entry["path"]: entry["reason"] for entry in result["skipped"]}


def fail():
    raise EOFError


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def test_an_old_class_named_by_a_keyword(repo, query):
    repo.commit({"odd.py": "class async:\n    pass\n", "fee.py": FEE})
    repo.commit({"odd.py": None})
    found = query("impact", repo, target="fee")
    assert (callers(found), found["blind_spots"]) == (["bill"], [])


@pytest.mark.parametrize("fault", [fail, die])
def test_a_file_and_a_version_that_break_the_parser(repo, ingest, brain, monkeypatch, fault):
    def breaking(method):
        return lambda self, path, *texts: (
            fault() if b"poison" in b"".join(texts) else method(self, path, *texts)
        )

    monkeypatch.setattr(Python, "parse", breaking(Python.parse))
    monkeypatch.setattr(Python, "changes", breaking(Python.changes))
    repo.commit({"old.py": "poison", "fee.py": FEE}, "Start")
    repo.commit({"old.py": "def cured(): pass\n", "bad.py": "poison"})
    assert list(reasons(ingest(repo))) == ["bad.py"]
    impact, history = (brain.call(tool, repo, target="fee") for tool in ("impact", "history"))
    assert (callers(impact), subjects(history)) == (["bill"], ["Start"])
    assert "bad.py (RepoBrain" in impact["blind_spots"][0] in impact["notices"]
    assert "versions of bad.py and old.py" in history["blind_spots"][0]


def test_a_resolver_that_fails_costs_only_its_links(repo, ingest, query, monkeypatch):
    repo.commit({"fee.py": FEE, "a.ts": "function a() { b() }\nfunction b() {}\n"})
    ingest(repo)
    with monkeypatch.context() as patch:
        patch.setattr(Python, "resolve", lambda *_: fail())
        result = ingest(repo.write({"other.py": ""}))
    assert result["counts"]["calls"] == 1
    assert reasons(result)["fee.py"] == "calls not followed: RepoBrain failed with EOFError"
    found = query("impact", repo.write({"other.py": "x = 1\n"}), target="fee")
    assert (callers(found), found["blind_spots"]) == (["bill"], [])


def test_a_resolver_whose_worker_dies_goes_on_alone(repo, ingest, monkeypatch):
    resolve = Python.resolve

    def dying(self, update):
        found = resolve(self, update)
        return fail() if update.workers > 1 else found

    monkeypatch.setattr(links, "core_count", lambda: 2)
    monkeypatch.setattr(Python, "resolve", dying)
    result = ingest(repo.write({"fee.py": FEE}))
    assert (result["counts"]["calls"], result["skipped"]) == (1, [])


def test_files_that_vanish_during_an_ingest(repo, ingest, monkeypatch):
    def scan_then_delete(home, root):
        tree = scan(home, root)
        repo.write(dict.fromkeys(("tsconfig.json", ".mailmap", "gone.py")))
        return tree

    repo.commit({"tsconfig.json": "{}", ".mailmap": "", "gone.py": "", "fee.py": FEE})
    monkeypatch.setattr(pipeline, "scan", scan_then_delete)
    result = ingest(repo)
    assert (result["counts"]["calls"], list(reasons(result))) == (1, ["gone.py"])


def test_a_link_to_nothing_is_dropped(repo, ingest, monkeypatch):
    found = [
        Link("CALLS", "function:fee.py::bill", f"function:fee.py::{name}", 5, "direct")
        for name in ("fee", "nothing")
    ]
    monkeypatch.setattr(Python, "resolve", lambda *_: {"fee.py": found})
    assert ingest(repo.write({"fee.py": FEE}))["counts"]["calls"] == 1


@pytest.mark.parametrize("fault", [fail, die])
def test_a_file_that_breaks_the_typescript_resolver(repo, ingest, monkeypatch, fault):
    links_of = resolver.links_of
    monkeypatch.setattr(links, "core_count", lambda: 2)
    monkeypatch.setattr(resolver, "FILES_PER_WORKER", 1)
    monkeypatch.setattr(
        resolver,
        "links_of",
        lambda v, facts: fault() if v.view.path == "b.ts" else links_of(v, facts),
    )
    code = "export function f() { g() }\nfunction g() {}\n"
    result = ingest(repo.write(dict.fromkeys(("a.ts", "b.ts", "c.ts"), code)))
    assert (result["counts"]["calls"], list(reasons(result))) == (2, ["b.ts"])
    assert list(reasons(ingest(repo.write({"a.ts": code + "\n"})))) == ["b.ts"]


def test_past_its_budget_a_typescript_file_keeps_its_plain_calls(repo, ingest, monkeypatch):
    monkeypatch.setattr(linking, "STEPS_PER_FILE", 1)
    monkeypatch.setattr(linking, "STEPS_PER_FACT", 0)
    result = ingest(
        repo.write({"a.ts": "import { g } from './b'\ng()\n", "b.ts": "export function g() {}\n"})
    )
    assert result["counts"]["calls"] == 1
    assert reasons(result)["a.ts"] == "types too involved to follow every call"


@pytest.mark.parametrize("lost", ["HEAD~2:fee.py", "HEAD~2^{tree}", "HEAD~2", "HEAD^{tree}"])
def test_a_missing_object(repo, ingest, brain, lost):
    for number in range(5):
        repo.commit({"fee.py": FEE.replace("1", str(number))}, f"Set {number}")
    name = repo.git("rev-parse", lost)
    stored = repo.root / ".git" / "objects" / name[:2] / name[2:]
    aside = stored.rename(repo.root.parent / "aside")
    assert ingest(repo)["counts"]["calls"] == 1
    found = brain.call("history", repo, target="fee")
    assert "git fsck" in found["blind_spots"][0]
    assert ("Set 3" if lost == "HEAD^{tree}" else "Set 4") in subjects(found)
    aside.rename(stored)
    ingest(repo)
    found = brain.call("history", repo, target="fee")
    assert (len(subjects(found)), found["blind_spots"]) == (5, [])


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_is_not_fetched_into(repo, brain, tmp_path, left_out):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({"old.py": FEE}, "Start")
    repo.commit({"old.py": None, "fee.py": FEE.replace("1", "2")}, "Move")
    repo.commit({"fee.py": FEE.replace("1", "3")}, "Raise")
    repo.git("clone", "-q", f"--filter={left_out}", repo.root.as_uri(), tmp_path / "partial")
    clone = Repo(tmp_path / "partial", init=False)
    clone.git("config", "maintenance.auto", "false")  # or the fetch repacks in the background
    packs = sorted((clone.root / ".git/objects/pack").iterdir())
    assert "This clone is partial" in brain.run("ingest", ".", cwd=clone).stderr
    advice = brain.call("history", clone, target="fee")["blind_spots"][0].split("`")[1]
    assert sorted((clone.root / ".git/objects/pack").iterdir()) == packs
    clone.git(*advice.split()[1:])
    found = brain.call("history", clone, target="fee")
    assert (subjects(found), found["blind_spots"]) == (["Raise", "Move", "Start"], [])


def test_code_outside_a_sparse_checkout_is_unseen_not_removed(repo, query):
    shop = "from lib.fee import fee\ndef checkout():\n    return fee()\n"
    repo.commit({"lib/fee.py": FEE, "app/web/shop.py": shop, "docs/a.md": ""})
    repo.git("sparse-checkout", "set", "lib")
    found = query("impact", repo, target="fee")
    assert (callers(found), found["uncommitted"]) == (["bill"], False)
    assert "the code in app/ was not read" in found["blind_spots"][0] in found["notices"]
    assert query("impact", repo, diff="HEAD")["changed"] == []
    assert query("ask", repo, question="who calls fee?")["blind_spots"] == found["blind_spots"]
    with pytest.raises(TargetError, match="sparse"):
        query("impact", repo, target="checkout")
    repo.git("sparse-checkout", "disable")
    assert query("impact", repo, target="checkout")["blind_spots"] == []


def test_a_memory_of_code_outside_a_sparse_checkout_stays_fresh(repo, query):
    repo.commit({"lib/a.py": "", "app/fee.py": FEE})
    query("remember", repo, text="The fee is flat by contract.", about=["fee"])
    repo.git("sparse-checkout", "set", "lib")
    (memory,) = query("recall", repo, question="flat fee")["memories"]
    assert (len(memory["about"]), memory["stale"]) == (1, False)


def test_another_users_repository(repo, brain):
    repo.commit({"fee.py": FEE})
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    said = brain.run("ingest", ".", cwd=repo, code=1, env=foreign).stderr
    assert "another user owns it" in said and "safe.directory" in said


def test_review_where_the_file_of_ignored_revisions_is_missing(repo, brain):
    repo.git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    repo.commit({"a.py": "def f(x):\n    assert x is not None\n    return x\n"})
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a.py": "def f(x):\n    return x\n"})
    assert "changes `f`" in brain.run("review", "--diff", "main...topic", cwd=repo).stdout
