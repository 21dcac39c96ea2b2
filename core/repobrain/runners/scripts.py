"""The runners of TypeScript and JavaScript. All take files, since a title may be computed."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repobrain.runners.runner import Case, LeftOut, Runner, evidence
from repobrain.runners.tree import Tree, folders_around, is_installed, program_at, table

_LOCKS = {"pnpm-lock.yaml": ("pnpm", "exec"), "yarn.lock": ("yarn", "run")}
_ASSIGNMENT = re.compile(r"\w+=.*")
# These wait for edits, measure the whole suite, or let a run of nothing pass.
_UNWANTED = re.compile(
    r"-w|--(?:watch\w*|ui|run|(?:collect)?[cC]overage\S*|passWithNoTests)(?:=.*)?"
)
_WITH_A_PATH = re.compile(
    r"-[crR]|--(?:config|require|import|(?:experimental-)?loader|file|root(?:Dir)?|dir|project"
    r"|reporters?|exclude|ignore|env-file|opts|package|workspace|setup\w+|testPathIgnorePatterns)"
)


class Jest(Runner):
    name = "jest"
    evidence = evidence(r"^Tests: .*?(\d+) passed", failed=[r"^Tests: +(\d+) failed"])
    stop_early = ("--bail",)
    recorder = "jest"

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        """Or it would take a path such as `app/(shop)/[id]` for a pattern."""
        return ["--runTestsByPath", *selectors]


class Vitest(Runner):
    name = "vitest"
    evidence = evidence(r"^ +Tests .*?(\d+) passed", failed=[r"^ +Tests +(\d+) failed"])
    stop_early = ("--bail=1",)
    recorder = "vitest"

    def lacks_for_recording(self, tree: Tree) -> str:
        is_istanbul = "istanbul" in tree.texts(self.folder, "vite*.config.*")
        provider = f"@vitest/coverage-{'istanbul' if is_istanbul else 'v8'}"
        holder = tree.nearest(posixpath.join(self.folder, "-"), f"node_modules/{provider}")
        return provider if holder is None else ""


class Mocha(Runner):
    name = "mocha"
    evidence = evidence(r"^ +(\d+) passing", r"^# pass (\d+)", failed=[r"^ +(\d+) failing"])
    stop_early = ("--bail",)


class NodeTest(Runner):
    name = "node"
    evidence = evidence(r"^\W pass (\d+)", failed=[r"^\W fail (\d+)"])

    def with_extra(self, arguments: list[str], extra: Sequence[str]) -> list[str]:
        return [*extra, *arguments]

    def suite(self, paths: Sequence[str]) -> Sequence[str]:
        return [program_at(path, self.folder) for path in paths]


class NodeFile(NodeTest):
    """Runs one file directly, since `--test` takes its path for a glob from Node 21 on."""

    room = 0


class Playwright(Runner):
    name = "playwright"
    evidence = evidence(r"^ +(\d+) (?:passed|flaky)")
    stop_early = ("-x",)

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        return [re.sub(r"[][(){}+*?^$|\\]", r"\\\g<0>", path) for path in selectors]


class Script(Runner):
    """A package's `test` script, where that starts no runner that is known."""

    name = "npm"
    evidence = evidence(
        r"(\d+) (?:tests? )?pass(?:ed|ing)?\b", r"^\W+pass:? +(\d+)", r"(\d+) SUCCESS"
    )

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        return ()


class _Kind(NamedTuple):
    runner: type[Runner]
    programs: tuple[str, ...]  # the first is its own; the others wrap it, as `PROGRAM test`
    subcommand: tuple[str, ...]
    module: str  # which its tests may import
    configs: tuple[str, ...]


_KINDS = (
    _Kind(Vitest, ("vitest",), ("run",), "vitest", ("vitest.config.*", "vitest.workspace.*")),
    _Kind(Jest, ("jest", "react-scripts", "craco"), (), "@jest/globals", ("jest.config.*",)),
    _Kind(Mocha, ("mocha", "_mocha", "ts-mocha"), (), "mocha", (".mocharc*",)),
    _Kind(NodeTest, ("node", "tsx"), ("--test",), "node:test", ()),
    _Kind(Playwright, ("playwright",), ("test",), "@playwright/test", ()),
)


class _Call(NamedTuple):
    """A runner as a script of the package starts it."""

    variables: Sequence[str]
    program: str
    options: Sequence[str]


def runner_for(tree: Tree, path: str) -> Runner | LeftOut | None:
    if re.search(r"\.cy\.\w+$|(?:^|/)cypress/|\.test-d\.\w+$", path):
        return LeftOut("for Cypress or the type checker")
    packages = [folder for folder in folders_around(path) if tree.has(folder, "package.json")]
    imported = [
        kind for kind in _KINDS if re.search(rf"""["']{kind.module}["']""", tree.text(path))
    ]
    if not imported and _is_playwrights(tree, path):
        imported = [_KINDS[-1]]
    kinds = imported or _KINDS[:-1]
    for folder in packages:
        for kind in kinds:
            if call := next(_calls(tree, folder, kind), None):
                return _runner(tree, path, folder, kind, call)
        if configured := [kind for kind in kinds if _is_configured(tree, folder, kind)]:
            return _runner(tree, path, folder, configured[0])
    for folder in packages:
        manifest = tree.json(folder, "package.json")
        needs = table(manifest, "devDependencies") | table(manifest, "dependencies")
        if needed := [kind for kind in kinds if kind.module in needs or kind.programs[0] in needs]:
            return _runner(tree, path, folder, needed[0])
    if imported:
        return _runner(tree, path, packages[0] if packages else "", imported[0])
    scripted = (f for f in packages if "test" in table(tree.json(f, "package.json"), "scripts"))
    return next((Script(f, (_manager(tree, f)[0], "test")) for f in scripted), None)


def _is_playwrights(tree: Tree, path: str) -> bool:
    """By its `testDir`, since such tests often import `test` from a file of fixtures."""
    folder = tree.nearest(path, "playwright.config.ts", "playwright.config.js")
    if folder is None:
        return False
    named = re.search(r"""testDir:\s*["'](.+?)["']""", tree.texts(folder, "playwright.config.*"))
    return bool(
        named and path.startswith(posixpath.normpath(posixpath.join(folder, named[1])) + "/")
    )


def _is_configured(tree: Tree, folder: str, kind: _Kind) -> bool:
    in_manifest = table(tree.json(folder, "package.json"), kind.programs[0])
    return bool(in_manifest or tree.matching(folder, *kind.configs))


def _runner(tree: Tree, path: str, folder: str, kind: _Kind, call: _Call | None = None) -> Runner:
    variables, name, options = call or _Call((), kind.programs[0], ())
    program = ("node",) if name == "node" else _installed(tree, folder, name)
    program = ("env", *variables, *program) if variables else program
    if kind.runner is NodeTest and re.search(r"[][{}()*?]", path):
        return NodeFile(folder, (*program, *options))
    if kind.runner is Jest and name != "jest":
        return Jest(folder, (*program, "test", "--watchAll=false", *options))
    return kind.runner(folder, (*program, *kind.subcommand, *options))


def _installed(tree: Tree, folder: str, name: str) -> tuple[str, ...]:
    binary = f"node_modules/.bin/{name}"
    holder = tree.nearest(posixpath.join(folder, "-"), binary)
    if holder is None:
        return (*_manager(tree, folder), name)
    return (program_at(posixpath.join(holder, binary), folder),)


def _manager(tree: Tree, folder: str) -> tuple[str, ...]:
    """Its way to start an installed program. None of them fetches one that is missing."""
    for lock, command in _LOCKS.items():
        if tree.nearest(posixpath.join(folder, "-"), lock) is not None and is_installed(command[0]):
            return command
    return ("npm", "exec", "--no", "--")


def _calls(tree: Tree, folder: str, kind: _Kind) -> Iterator[_Call]:
    """Without what else the script does, such as linting. The plainest script comes first."""
    scripts = table(tree.json(folder, "package.json"), "scripts")
    names = [name for name in scripts if re.search(r"test|unit|spec|jest|mocha", name)]
    for name in sorted(names, key=lambda name: (name != "test", "unit" not in name, len(name))):
        for words in _simple_commands(str(scripts[name])):
            programs = [posixpath.basename(word).removesuffix(".js") for word in words]
            at = next((at for at, word in enumerate(programs) if word in kind.programs), None)
            if at is None or (kind.runner is NodeTest and "--test" not in words):
                continue
            variables = [word for word in words[:at] if _ASSIGNMENT.fullmatch(word)]
            if "--experimental-vm-modules" in words[:at]:
                variables.append("NODE_OPTIONS=--experimental-vm-modules")
            yield _Call(variables, programs[at], _options(tree, folder, words[at + 1 :]))


def _simple_commands(script: str) -> Iterator[list[str]]:
    for part in re.split(r"&&|\|\|| \| |;| \d?> ", script):
        try:
            yield [word for word in shlex.split(part) if "$" not in word]
        except ValueError:
            continue


def _options(tree: Tree, folder: str, words: Sequence[str]) -> list[str]:
    """The options with their values, and not the subcommand or the files."""
    kept: list[str] = []
    for before, word in zip(("", *words), words, strict=False):
        if word.startswith("-"):
            is_kept = word not in ("--", "--test") and not _UNWANTED.fullmatch(word)
        elif kept[-1:] == [before] and before.startswith("-") and "=" not in before:
            is_path = "*" in word or tree.has(folder, posixpath.normpath(word))
            is_kept = not is_path or bool(_WITH_A_PATH.fullmatch(before))
            if before == "--spec":
                kept.pop()
        else:
            is_kept = False
        if is_kept:
            kept.append(word)
    return kept
