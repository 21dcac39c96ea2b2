"""The service hears of edits, so it need not look for them, and catches up unasked."""

import random
import shutil
import sys
from functools import partial

import pytest

from repobrain.graph import names
from repobrain.graph.schema import read_meta
from repobrain.ingest.worktree import folders_of, scan
from repobrain.queries import stamps
from repobrain.system import watching
from repobrain.system.inotify import can_watch
from tests.support.brain import eventually


@pytest.fixture(autouse=True)
def watched(monkeypatch, tmp_path):
    if not can_watch(tmp_path):
        pytest.skip(f"Nothing tells of edits on {sys.platform}, or on this kind of disk.")
    monkeypatch.delenv("REPOBRAIN_WATCH")


def test_an_edit_reaches_the_graph_without_a_question(repo, ingest, brain, database):
    repo.commit({"a.py": "def f(): pass\n"})
    graph = database.graph(names.code_graph(ingest(repo)["id"]))
    brain.call("impact", repo, target="f")
    repo.write({"new/deep/b.py": "from a import f\ndef g(): f()\n"})
    eventually(lambda: graph.count("Function") == 2)
    head = repo.commit()
    eventually(lambda: read_meta(graph).head == head)
    shutil.rmtree(repo.root)


def test_no_change_is_missed_and_no_scan_is_made_without_one(repo, brain, monkeypatch):
    repo.commit({"a.py": "", "pkg/b.py": "", ".gitignore": "*.log\nbuild/\n"})
    repo.write({"logs/old.log": "", "build/made.py": ""})
    (repo.root / "empty/inner").mkdir(parents=True)
    home, root, scans = brain.home, repo.root.resolve(), []
    home.folder()
    monkeypatch.setattr(stamps, "scan", lambda *where: scans.append(1) or scan(*where))
    folders, scan_now = partial(folders_of, home, root), partial(stamps.stamp_of, home, root)
    watching.watch(home, root, watching.Upkeep(folders, scan_now, lambda: True))

    def needs_no_scan():
        before = len(scans)
        return stamps.stamp_of(home, root) and len(scans) == before

    changes = [
        lambda: repo.write({"pkg/b.py": "x = 1\n"}),
        lambda: repo.write({"empty/inner/c.py": ""}),
        lambda: repo.write({"logs/d.py": ""}),
        lambda: repo.write({"new/inner/e.py": ""}),
        lambda: repo.write({"a.py": None}),
        lambda: repo.git("commit", "--allow-empty", "-qm", "Nothing"),
        lambda: repo.git("add", "-f", "build/made.py"),
    ]
    random.Random(0).shuffle(changes)
    changes += [
        lambda: repo.write({"build/made.py": "x = 1\n"}),
        lambda: (root / "new").rename(root / "moved"),
        lambda: repo.write({"moved/inner/e.py": "x = 1\n"}),
        lambda: repo.git("update-ref", "refs/heads/main", "HEAD~1"),
    ]
    for change in changes:
        eventually(needs_no_scan)
        before = stamps.stamp_of(home, root)
        change()
        assert before != stamps.stamp_of(home, root) == scan(home, root).stamp
    shutil.rmtree(root)
