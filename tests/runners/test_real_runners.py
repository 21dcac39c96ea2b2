"""`repobrain test` with each real runner: a broken test is run, and fails."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support import runners
from tests.support.runners import NODE_MODULES, OFFLINE, break_price, need

JUNIT = Path("/usr/share/java/junit4.jar")


def case(runner, project, *needs, slow=False):
    return pytest.param(runner, project, needs, id=runner, marks=[pytest.mark.slow] * slow)


CASES = [
    case("pytest", runners.PYTEST),
    case("unittest", runners.UNITTEST),
    case("jest", runners.JEST, NODE_MODULES),
    case("vitest", runners.VITEST, NODE_MODULES),
    case("mocha", runners.MOCHA, NODE_MODULES),
    case("node", runners.NODE, "node"),
    case("django", runners.DJANGO, slow=True),
    case("go", runners.GO, "go", slow=True),
    case("cargo", runners.CARGO, "cargo", slow=True),
    case("maven", runners.MAVEN, "mvn", runners.MAVEN_REPOSITORY, slow=True),
    case("gradle", runners.GRADLE, "gradle", JUNIT, slow=True),
    case("rspec", runners.RSPEC, "bundle", "rspec", slow=True),
    case("minitest", runners.MINITEST, "ruby", slow=True),
    case("rails", runners.RAILS, "bundle", "rails", slow=True),
    case("phpunit", runners.PHPUNIT, "phpunit", slow=True),
    case("ctest", runners.CTEST, "ctest", Path("/usr/include/gtest"), slow=True),
]
RECORDED = [each for each in CASES if each.id in ("unittest", "jest", "vitest", "django", "go")]


@pytest.fixture
def environment(repo, ingest, runner, project, needs):
    need(*needs)
    repo.write({".gitignore": runners.IGNORED}).commit(project)
    if NODE_MODULES in needs:
        (repo.root / "node_modules").symlink_to(NODE_MODULES)
    ingest(repo)
    return OFFLINE | ({"VIRTUAL_ENV": runners.python_with("django")} if runner == "django" else {})


@pytest.mark.parametrize(("runner", "project", "needs"), CASES)
def test_a_broken_test_is_run_and_fails(brain, ingest, repo, environment, runner):
    target = "Price" if runner == "go" else "price"
    sound = brain.json("test", target, cwd=repo, env=environment)
    ran = [(c["runner"], c["ran"]) for c in sound["commands"] if c["stage"] != "build"]
    assert (sound["passed"], ran) == (True, [(runner, 1)])

    break_price(repo)
    ingest(repo)
    broken = json.loads(brain.run("test", "--json", cwd=repo, env=environment, code=1).stdout)
    last = broken["commands"][-1]
    assert (broken["passed"], last["runner"], last["outcome"]) == (False, runner, "failed")
    assert not list(repo.root.rglob("pwned"))


@pytest.mark.parametrize(("runner", "project", "needs"), RECORDED)
def test_a_record_is_made_without_a_setting_or_a_file(brain, ingest, repo, environment):
    assert brain.json("test", "--record", cwd=repo, env=environment)["recorded"] >= 2
    assert repo.git("status", "--porcelain") == ""
    break_price(repo)
    ingest(repo)
    found = brain.call("impact", repo, diff="HEAD")
    assert found["observed"] and any(test["observed"] for test in found["tests"])
    assert not [test for test in found["tests"] if "other" in test["id"].lower()]


@pytest.mark.parametrize(("runner", "project", "needs"), CASES[:1])
def test_the_line_that_impact_prints_runs_in_a_shell(brain, repo, environment):
    break_price(repo)
    printed = brain.run("impact", "--diff", cwd=repo, env=environment).stdout
    line = printed.rpartition("Run: ")[2]
    done = subprocess.run(line, shell=True, cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == 1 and "TestShop::test_price" in done.stdout
