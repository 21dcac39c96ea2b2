import random
import subprocess
import sys

import coverage
import pytest

from repobrain.model.errors import RepoBrainError
from tests.support.shop import GUARDED, build_shop


def names(entries):
    return [entry["name"] for entry in entries]


def test_callers_and_tests_stand_apart_with_their_chains(brain, ingested_shop):
    found = brain.call("impact", ingested_shop, target="round_cents")
    assert [(c["name"], c["depth"]) for c in found["callers"]] == [
        ("total", 1),
        ("charge", 2),
        ("checkout", 3),
    ]
    assert names(found["tests"]) == ["test_total", "test_handle"]  # the second is five calls away
    assert [n["label"] for n in found["paths"][2]["nodes"]] == [
        "checkout",
        "charge",
        "total",
        "round_cents",
    ]
    assert (found["truncated"], found["revision"]) == (
        False,
        ingested_shop.git("rev-parse", "HEAD"),
    )
    text = brain.run("impact", "round_cents", "--limit", "1", cwd=ingested_shop).stdout
    assert "shop/billing.py:10" in text and "2 more" in text
    ids = brain.run("impact", "charge", "--test-ids", cwd=ingested_shop).stdout
    assert ids == "tests/test_billing.py::test_handle\n"


@pytest.mark.parametrize("seed", range(3))
def test_depths_equal_a_plain_breadth_first_search(repo, query, seed):
    rng = random.Random(seed)
    calls = {n: rng.sample(range(25), rng.randint(1, 3)) for n in rng.sample(range(25), 25)}
    repo.commit(
        {
            "a.py": "".join(
                f"def f{n}():\n" + "".join(f"    f{m}()\n" for m in ms) for n, ms in calls.items()
            )
        }
    )
    target = calls[0][0]
    depths = {target: 0}
    for depth in (1, 2, 3, 4):
        depths |= {n: depth for n, ms in calls.items() if n not in depths and set(ms) & set(depths)}
    found = query("impact", repo, target=f"f{target}", depth=4, limit=0)["callers"]
    assert {c["name"]: c["depth"] for c in found} == {f"f{n}": d for n, d in depths.items() if d}


def test_guesses_and_module_level_calls_are_told_apart(repo, query, brain):
    repo.commit(
        {"a.py": "def key(x): pass\ndef order(xs):\n    return sorted(xs, key=key)\nkey(1)\n"}
    )
    found = query("impact", repo, target="key")
    assert [(c["name"], c["resolved"]) for c in found["callers"]] == [
        ("<module>", True),
        ("order", False),
    ]
    text = brain.run("impact", "key", cwd=repo).stdout
    assert "⇢" in brain.run("impact", "key", "--all", cwd=repo).stdout
    assert "Only guesses lead to 1 caller" in text and "No tests were recognised" in text


def test_a_diff_reaches_the_callers_of_what_it_edits_and_deletes(tmp_path, query):
    shop = build_shop(tmp_path / "shop")
    assert query("impact", shop, diff="HEAD")["changed"] == []
    shop.git("checkout", "-qb", "topic")
    shop.commit(
        {
            "shop/billing.py": GUARDED.replace("def round_cents", "def unrelated").replace(
                ", 2)", ")"
            )
        }
    )
    shop.write(
        {
            "shop/web.py": (shop.root / "shop/web.py")
            .read_text()
            .replace("checkout(request)\n", "checkout(0)\n")
        }
    )
    assert names(query("impact", shop, diff="HEAD")["changed"]) == ["handle"]
    found = query("impact", shop, diff="main")
    statuses = {change["name"]: change["status"] for change in found["changed"]}
    assert statuses == {"round_cents": "removed", "unrelated": "added", "handle": "edited"}
    assert names(found["callers"])[0] == "total"
    assert set(names(found["tests"])) == {"test_total", "test_handle"}
    with pytest.raises(RepoBrainError, match="no commit or branch nowhere"):
        query("impact", shop, diff="nowhere")


def test_files_that_usually_change_together(repo, query):
    for n in range(4):
        repo.commit({"a.py": f"def f(): return {n}\n", "schema.sql": str(n), f"once{n}.txt": ""})
    assert query("impact", repo, target="f")["changes_with"] == [
        {"path": "schema.sql", "commits": 4, "of": 4}
    ]


@pytest.mark.parametrize("form", [".coverage", "coverage.json"])
@pytest.mark.parametrize("branches", [False, True])
def test_coverage_of_first_tests_only_is_not_exact(repo, brain, form, branches):
    """The data is what coverage.py's sysmon core records for these tests."""
    source = "def f(x):\n    if x:\n        return 1\n    return 2\n"
    tests = "".join(f"def test_{n}():\n    f({n % 2})\n" for n in (1, 2, 3))
    repo.commit({"a.py": source, "test_a.py": f"from a import f\n{tests}"})
    recorded = {
        "": [(1, 1), (1, -1)],
        "test_a.py::test_1|run": [(2, 2), (2, 3), (3, 3), (3, -1)],
        "test_a.py::test_2|run": [(2, 4), (4, 4), (4, -1)],
    }
    data, path = coverage.CoverageData(repo.root / ".coverage"), str(repo.root / "a.py")
    for context, arcs in recorded.items():
        data.set_context(context)
        if branches:
            data.add_arcs({path: arcs})
        else:
            data.add_lines({path: [start for start, end in arcs if start == end]})
    export = [sys.executable, "-m", "coverage", "json", "-q", "--show-contexts"]
    subprocess.run(export, cwd=repo.root, check=True)
    assert "COVERAGE_CORE=ctrace" in brain.run("ingest", "--coverage", form, cwd=repo).stderr
    found = brain.call("impact", repo, target="f")
    assert (found["observed"], len(found["tests"])) == (False, 3)


@pytest.mark.parametrize("form", [".coverage", "coverage.json"])
def test_coverage_makes_the_selection_exact_until_the_tests_way_changes(repo, ingest, brain, form):
    source = "def rare():\n    return 1\n\ndef pick(flag):\n    return rare() if flag else 0\n"
    tests = "import a\ndef test_on():\n    a.pick(True)\ndef test_off():\n    a.pick(False)\n"
    settings = "[run]\ndynamic_context = test_function\n[json]\nshow_contexts = true\n"
    repo.commit(
        {"a.py": source, "test_a.py": tests, ".coveragerc": settings, ".gitignore": "*cache*\n"}
    )
    for arguments in (("run", "-m", "pytest", "-q", "-p", "no:xdist"), ("json", "-q")):
        subprocess.run([sys.executable, "-m", "coverage", *arguments], cwd=repo.root, check=True)
    ingest(repo, coverage=repo.root / form)
    found = brain.call("impact", repo, target="rare")
    assert (found["observed"], [(t["name"], t["observed"]) for t in found["tests"]]) == (
        True,
        [("test_on", True)],
    )
    ingest(repo.write({"a.py": source.replace("flag else", "not flag else")}))
    found = brain.call("impact", repo, target="rare")
    assert (found["observed"], len(found["tests"])) == (False, 2)
    with pytest.raises(RepoBrainError, match=r"not coverage\.py's data"):
        ingest(repo, coverage=repo.root / "a.py")
