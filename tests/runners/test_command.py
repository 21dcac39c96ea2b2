"""What `repobrain test` runs, in what order, and when it refuses to pass."""

import json
import sys

import pytest

from repobrain.model.errors import RepoBrainError
from repobrain.tools.registry import TOOLS
from tests.support.runners import IGNORED, OFFLINE

SHOP = """
--- pytest.ini
[pytest]
--- shop.py
def price():
    return 41
def total():
    return a()
def a():
    return b()
def b():
    return price()
def other():
    return 1
def untested():
    return 2
--- rates.csv
1
--- README.md
A shop.
--- test_shop.py
import shop
def test_price():
    assert shop.price() > 0
def test_total():
    assert shop.total() == 41
def test_other():
    assert shop.other() == 1
"""


@pytest.fixture
def shop(repo):
    repo.write({".gitignore": IGNORED}).commit(SHOP)
    return repo


@pytest.fixture
def run(brain, ingest):
    def test(repo, *arguments, code=0):
        ingest(repo)
        done = brain.run("test", "--json", *arguments, cwd=repo, env=OFFLINE, code=code)
        return json.loads(done.stdout)

    return test


def edit(repo, old, new, path="shop.py"):
    return repo.write({path: (repo.root / path).read_text().replace(old, new)})


def outcomes(result):
    return [(command["stage"], command.get("outcome")) for command in result["commands"]]


def test_those_that_stand_out_run_first_and_a_failure_stops_it(shop, run):
    assert outcomes(run(edit(shop, "41", "40"), code=1)) == [
        ("first", "passed"),
        ("rest", "failed"),
    ]
    assert outcomes(run(edit(shop, "40", "-1"), code=1)) == [("first", "failed"), ("rest", None)]


def test_first_says_what_it_leaves_out_and_a_base_includes_commits(shop, run):
    base = shop.git("rev-parse", "HEAD")
    edit(shop, "41", "40").commit()
    result = run(shop, "--first", "--diff", base)
    assert result["passed"] and "--first leaves out 1 more test." in result["notices"]


def test_without_a_change_nothing_is_said_to_have_passed(shop, run):
    result = run(shop.write({"README.md": "More.\n"}))
    assert (result["commands"], result["passed"]) == ([], None)
    assert "--diff BASE" in result["notices"][-1]


@pytest.mark.parametrize(
    ("path", "old", "new", "why"),
    [("rates.csv", "1", "2", "not fully understood"), ("shop.py", "2", "3", "No test is known")],
)
def test_the_whole_suite_runs_where_the_reach_is_not_known(shop, query, path, old, new, why):
    plan = query("plan_tests", edit(shop, old, new, path))
    assert [(c["stage"], c["argv"][1:]) for c in plan["commands"]] == [
        ("suite", ["-m", "pytest", "-x"])
    ]
    assert why in plan["reasons"][0]


def test_a_command_whose_tests_are_all_skipped_fails(shop, run):
    shop.commit({"conftest.py": "import pytest\ndef pytest_runtest_setup():\n    pytest.skip()\n"})
    result = run(shop, "other", code=1)
    assert outcomes(result) == [("first", "ran_none")] and result["passed"] is False


def test_a_dry_run_runs_nothing_and_the_runner_gets_what_follows_the_dashes(brain, ingest, shop):
    ingest(shop.write({"conftest.py": "open('ran', 'w')\n"}))
    arguments = ("test", "other", "--dry-run", "--", "-k", "a b", "--first")
    printed = brain.run(*arguments, cwd=shop, env=OFFLINE).stdout
    assert printed.endswith(" -m pytest test_shop.py::test_other -x -k 'a b' --first\n")
    assert not (shop.root / "ran").exists()


def test_it_never_falls_back_to_the_project_ingested_last(brain, ingest, shop, tmp_path):
    ingest(shop)
    assert "in no repository" in brain.run("test", cwd=tmp_path, code=1).stderr


def test_no_tool_for_models_or_the_window_plans_or_records_a_run():
    tools = [TOOLS["plan_tests"], TOOLS["record_tests"]]
    assert not any(tool.mcp or tool.viewer or tool.model is not None for tool in tools)


@pytest.mark.parametrize(
    ("rule", "outcome"),
    [
        (f'command = "{sys.executable} -m pytest {{tests}} -q"', "passed"),
        ('command = "true"', "ran_none"),
        ("command = 'echo 3 good'\nran = '(\\d+) good'", "passed"),
        ('command = "no-such-runner"', "not_started"),
    ],
)
def test_a_project_can_give_the_command(shop, run, rule, outcome):
    shop.commit({".repobrain.toml": f"\ufeff[[test]]\r\n{rule}\r\n"})
    (command,) = run(shop, "other", code=int(outcome != "passed"))["commands"]
    assert command["outcome"] == outcome
    assert ("test_shop.py::test_other" in command["argv"]) == ("{tests}" in rule)


@pytest.mark.parametrize(
    "text",
    [
        "[[test",
        "test = 1",
        "[test]",
        "[test]\ncomand = 'a'",
        "[test]\ncommand = 'a && b'",
        "[test]\ncommand = [1]",
        "[test]\ncommand = 'a'\nfolder = '..'",
        "[test]\ncommand = 'a'\nran = '('",
    ],
)
def test_a_wrong_rule_stops_the_command_and_not_impact(shop, query, brain, text):
    found = query("impact", shop.write({".repobrain.toml": text}), target="other")
    assert found["tests"] and not found["commands"] and ".repobrain.toml" in found["blind_spots"][0]
    with pytest.raises(RepoBrainError, match="cannot be used"):
        brain.call("plan_tests", shop, target="other")


def test_tests_without_a_runner_do_not_pass(repo, run):
    repo.commit({"A.java": "class A { static void a() {} @Test void b() { a(); } }"})
    result = run(repo, "A.a", code=1)
    assert result["passed"] is False and "No runner is known for A.java" in result["notices"][-2]
