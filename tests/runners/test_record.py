"""The record of what each test executed, made by the real pytest."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.runners.record import Execution, read_record, update_record
from tests.support.lengths import run_length
from tests.support.repos import Repo
from tests.support.runners import IGNORED, OFFLINE

SHOP = """
--- shop.py
import functools
LIMIT = 3
def rare():
    return 1
def pick(flag):
    return rare() if flag else LIMIT
def hidden():
    return 5
def connect():
    return 6
def load():
    return 7
@functools.cache
def settings():
    return load()
--- conftest.py
import pytest, shop
@pytest.fixture(scope="session")
def database():
    return shop.connect()
--- test_shop.py
import subprocess, sys, shop
def test_on(database):
    assert shop.pick(True) and shop.settings()
def test_off(database):
    assert shop.pick(False) and shop.settings()
def test_by_reflection():
    assert vars(shop)["".join(reversed("neddih"))]()
def test_in_a_process():
    shop.pick(False)
    subprocess.run([sys.executable, "-c", "import shop; shop.rare()"], check=True)
"""


@pytest.fixture(scope="module")
def recorded(tmp_path_factory, brain, ingest):
    repo = Repo(tmp_path_factory.mktemp("recorded"))
    repo.write({".gitignore": IGNORED}).commit(SHOP)
    ingest(repo)
    assert brain.json("test", "--record", cwd=repo, env=OFFLINE)["recorded"] == 4
    return repo


@pytest.fixture
def worktree(recorded, tmp_path):
    recorded.git("worktree", "add", "-q", "--detach", tmp_path / "work tree")
    return Repo(tmp_path / "work tree", init=False)


def edit(repo, old, new):
    return repo.write({"shop.py": (repo.root / "shop.py").read_text().replace(old, new)})


def chosen(found):
    return {test["name"].removeprefix("test_") for test in found["tests"]}


@pytest.mark.parametrize(
    ("old", "new", "tests"),
    [
        ("return 1", "return 2", {"on", "in_a_process"}),  # what a process runs is inferred
        ("return 5", "return 0", {"by_reflection"}),
        ("return 6", "return 0", {"on", "off"}),  # the fixture was set up for the first alone
        ("return 7", "return 0", {"on", "off"}),  # and so was the cache filled
        ("LIMIT = 3", "LIMIT = 0", {"on", "off", "in_a_process"}),
        ("def rare()", "def rare(a=1)", {"on", "off", "in_a_process"}),
    ],
)
def test_it_serves_an_edit_in_a_new_worktree(worktree, query, old, new, tests):
    assert chosen(query("impact", edit(worktree, old, new), diff="HEAD")) == tests


def test_what_was_committed_since_is_inferred_until_it_is_run(worktree, query, brain):
    edit(worktree, "if flag", "if not flag").commit()
    found = query("impact", edit(worktree, "return 1", "return 2"), diff="HEAD")
    assert chosen(found) == {"on", "off", "in_a_process"}
    assert "has grown old" in found["blind_spots"][0]

    assert brain.json("test", cwd=worktree, env=OFFLINE)["recorded"] == 3
    found = brain.call("impact", worktree, diff="HEAD")
    assert (chosen(found), found["blind_spots"]) == ({"off", "in_a_process"}, [])
    worktree.git("checkout", "-q", "--force", "main~0", "--detach")
    brain.run("test", "--record", cwd=worktree, env=OFFLINE)  # as the other tests expect it


def test_a_new_test_is_inferred(worktree, query):
    worktree.commit({"test_new.py": "import shop\ndef test_new():\n    shop.pick(False)\n"})
    assert "new" in chosen(query("impact", edit(worktree, "return 1", "return 2"), diff="HEAD"))


RUNS = st.dictionaries(st.sampled_from("tuv"), st.sets(st.sampled_from("abcd")))


@settings(max_examples=run_length(60))
@given(st.lists(st.tuples(RUNS, st.sampled_from("12")), max_size=4))
def test_each_test_keeps_its_last_run(tmp_path_factory, runs):
    file, expected = tmp_path_factory.mktemp("record") / "tests.record", {}
    file.write_bytes(b"damaged")
    for run, version in runs:
        executions = {test: Execution(ran) for test, ran in run.items()}
        update_record(file, executions, dict.fromkeys("abcdtuv", version), (), ())
        expected |= {test: ({test, *ran}, version == "1") for test, ran in run.items()}
    record = read_record(file)
    outdated = record.outdated(dict.fromkeys("abcdtuv", "1"))
    found = {
        t: (set(record.functions(e.ran)), not e.ran & outdated) for t, e in record.tests.items()
    }
    assert found == expected
