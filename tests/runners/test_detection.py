"""The commands that follow from a project's files, and the counts that follow from their output."""

import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.languages import language_of
from repobrain.present.testing import command_line
from repobrain.runners.commands import Commands, Manner
from repobrain.runners.detection import Runners
from repobrain.runners.dotnet import Dotnet
from repobrain.runners.execution import tally
from repobrain.runners.php import Pest
from repobrain.runners.python import Pytest
from repobrain.runners.runner import Case
from repobrain.runners.tree import Tree
from tests.support.lengths import run_length
from tests.support.repos import Repo

PYTHON = "def test_a(): ...\n"
SCRIPT = "it('a', () => {})\n"
JAVA = "package p; class ATest { @Test void a() {} }"


def planned(root, tests):
    tree = Tree(root, lambda path: (root / path).read_text() if (root / path).is_file() else "")
    commands = Commands(Runners(tree), {}, Manner())
    commands.add(tests, "rest")
    return commands.planned


def script(text):
    return {"package.json": f'{{"scripts": {{"test": "{text}"}}}}', "test/setup.js": ""}


@pytest.mark.parametrize(
    ("path", "source", "files", "line"),
    [
        (
            "api/test_a.py",
            PYTHON,
            {"api/setup.py": "", ".venv/pyvenv.cfg": ""},
            "(cd api && ../.venv/bin/python -m pytest test_a.py::test_a)",
        ),
        ("test_a.py", PYTHON, {"uv.lock": ""}, "uv run python -m pytest test_a.py::test_a"),
        ("test_a.py", PYTHON, {"poetry.lock": ""}, "poetry run python -m pytest test_a.py::test_a"),
        (
            "test_a.py",
            PYTHON,
            {"tox.ini": "[pytest]\naddopts = --cov\npython_classes = A"},
            "python3 -m pytest --no-cov test_a.py",
        ),
        ("-x/test_a.py", PYTHON, {}, "python3 -m pytest ./-x/test_a.py::test_a"),
        (
            "test_a.py",
            PYTHON,
            {"manage.py": "django", "requirements.txt": "pytest-django"},
            "python3 -m pytest test_a.py::test_a",
        ),
        ("old/test_a.py", PYTHON, {"pytest.ini": "[pytest]\ntestpaths = tests"}, ""),
        ("examples/a/test_a.py", PYTHON, {"examples/a/setup.py": ""}, ""),
        ("test_a.py", PYTHON, {".repobrain.toml": "[test]\nskip = true"}, ""),
        (
            "api/test_a.py",
            PYTHON,
            {".repobrain.toml": "[test]\nfolder = 'api'\ncommand = 'tox -- {tests} -q'"},
            "(cd api && tox -- test_a.py::test_a -q)",
        ),
        (
            "a.test.js",
            SCRIPT,
            script("cross-env TZ=UTC nyc mocha -r test/setup.js --exit test/"),
            "env TZ=UTC npm exec --no -- mocha -r test/setup.js --exit a.test.js",
        ),
        (
            "p/a.test.ts",
            SCRIPT,
            {"pnpm-lock.yaml": "", "p/package.json": "{}", "p/vitest.config.ts": ""},
            "(cd p && pnpm exec vitest run a.test.ts)",
        ),
        (
            "p/a.test.ts",
            SCRIPT,
            {"p/package.json": "[", "node_modules/.bin/jest": "", **script("jest")},
            "node_modules/.bin/jest --runTestsByPath p/a.test.ts",
        ),
        (
            "a.test.ts",
            SCRIPT,
            script("node --import tsx --test 'test/*.ts'"),
            "node --test --import tsx a.test.ts",
        ),
        ("a.test.js", SCRIPT, script("ava"), "npm test"),
        (
            "a/src/test/java/ATest.java",
            JAVA,
            {"gradlew": "", "a/build.gradle.kts": ""},
            "(cd a && sh ../gradlew cleanTest test --tests p.ATest.a)",
        ),
        (
            "src/test/kotlin/A.kt",
            "package p\nclass A {\n @Test fun `doesn't`() {}\n}\n",
            {"pom.xml": ""},
            "mvn test -Dtest=p.A",
        ),
        (
            "T/A.cs",
            "namespace P { class A { [Fact] void B() {} } }",
            {"T/T.csproj": ""},
            "(cd T && dotnet test T.csproj --filter "
            "'(FullyQualifiedName~P.A&FullyQualifiedName~.B)')",
        ),
        (
            "tests/ATest.php",
            "<?php class ATest { function testA() {} }",
            {"composer.json": '{"require-dev": {"pestphp/pest": "3"}}'},
            "vendor/bin/pest tests/ATest.php",
        ),
    ],
)
def test_the_runner_comes_from_the_project(tmp_path, monkeypatch, path, source, files, line):
    programs = Repo(tmp_path / "bin", init=False).write(dict.fromkeys(("uv", "poetry", "pnpm"), ""))
    for program in programs.root.iterdir():
        program.chmod(0o755)
    monkeypatch.setenv("PATH", str(programs.root))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    root = Repo(tmp_path / "project", init=False).write({path: source, **files}).root
    definitions = language_of(path).parse(path, source.encode()).definitions
    tests = [Case(d.key, path, d.local, [d.test_id]) for d in definitions if d.test_id]
    assert tests and "\n".join(map(command_line, planned(root, tests))) == line


@settings(max_examples=run_length(20))
@given(st.integers(1, 6000), st.text("a'\" $;é`*", max_size=60))
def test_every_name_stays_text_in_exactly_one_command_that_fits(count, name):
    root, path = Path(__file__).parents[2], "tests/test_project.py"
    ids = [f"{path}::test_{number}{name}" for number in range(count)]
    commands = planned(root, [Case(each, path, each, [each]) for each in ids])
    assert [word for command in commands for word in command["argv"][3:]] == ids
    assert all(len(" ".join(command["argv"]).encode()) < 1 << 16 for command in commands)
    assert shlex.split(command_line(commands[-1])) == commands[-1]["argv"]


@pytest.mark.parametrize(
    ("runner", "output", "counts"),
    [
        (Pytest, "\x1b[32m=== 2 passed\x1b[0m, 1 skipped in 0.1s ===\r\n", (2, 0)),
        (Pytest, "ss  [100%]\n2 skipped in 0.1s\n", (0, 0)),
        (Pytest, "ss  [100%]\n", (0, 0)),
        (Pytest, "1 failed, 2 passed in 0.1s\n", (3, 1)),
        (Dotnet, "Passed!  - Failed:     0, Passed:     2, Skipped:     1, Total:     3", (2, 0)),
        (Dotnet, "No test matches the given testcase filter `A` in T.dll", (0, 0)),
        (Pest, "  Tests:    1 failed, 2 passed (3 assertions)", (2, 1)),
    ],
)
def test_tests_are_counted_by_the_runners_own_summary(runner, output, counts):
    assert tally(output, runner.evidence) == counts
