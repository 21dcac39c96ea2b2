"""`go test`, in each module and with the build tags that a file asks for."""

from __future__ import annotations

import ast
import platform
import posixpath
import re
import sys
from collections.abc import Sequence, Set
from itertools import combinations

from repobrain.runners.runner import Case, LeftOut, Runner, evidence
from repobrain.runners.tree import Tree, relative

_SYSTEMS = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris"
_PROCESSORS = "386 amd64 arm arm64 loong64 mips mips64 ppc64 ppc64le riscv64 s390x wasm"
_PLATFORMS = frozenset(f"{_SYSTEMS} wasip1 windows zos {_PROCESSORS}".split())
_NO_TAGS = _PLATFORMS | {"ignore", "gccgo", "tinygo", "race"}  # `-tags` must not claim these
_MOST_TAGS = 3
_TOP_LEVEL_TEST = re.compile(r"^func (Test(?!Main\b)\w*)\((.*?)(?=^func |\Z)", re.M | re.DOTALL)


class Go(Runner):
    name = "go"
    evidence = evidence(r"--- (?:PASS|FAIL): (?=[^/\s]+ \()", failed=[r"^FAIL\t"])
    stop_early = ("-failfast",)
    recorder = "go"

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        folder = posixpath.dirname(test.path)
        inner = relative(folder, self.folder)
        package = inner if inner == "." else f"./{inner}"
        if test.local.isidentifier():
            return [f"{package}\t{test.local}"]
        # A suite's method, or a closure, is run by a top-level test.
        tests = _TOP_LEVEL_TEST.findall(tree.texts(folder, "*_test.go"))
        suite = re.compile(rf"\b{re.escape(test.local.partition('.')[0])}\b")
        names = [name for name, body in tests if suite.search(body)] or [name for name, _ in tests]
        return [f"{package}\t{name}" for name in names]

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        """Without -v, a skipped test looks like one that passed."""
        packages, names = zip(*(each.split("\t") for each in selectors), strict=True)
        pattern = "|".join(f"^{name}$" for name in dict.fromkeys(names))
        return [*dict.fromkeys(packages), "-run", pattern, "-v"]

    def suite_arguments(self) -> list[str]:
        return ["./...", "-v"]


def runner_for(tree: Tree, path: str) -> Runner | LeftOut:
    folder = tree.nearest(path, "go.mod") or ""
    if re.search(r"(?:^|/)(?:testdata/|[_.])", relative(path, folder)):
        return LeftOut("in a folder that Go ignores")
    tags = _tags(path, tree.text(path))
    if tags is None:
        return LeftOut("built only for another platform")
    return Go(folder, ("go", "test"), (f"-tags={','.join(tags)}",) if tags else ())


def _tags(path: str, source: str) -> Sequence[str] | None:
    """The fewest with which a file is built here. None if there are none."""
    machine = platform.machine()
    processor = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)
    given = {sys.platform, processor, "unix", "gc", "cgo"}
    endings = posixpath.basename(path).removesuffix("_test.go").split("_")[1:][-2:]
    if endings and endings[-1] in _PLATFORMS and not _PLATFORMS.intersection(endings) <= given:
        return None
    line = re.search(r"^//go:build (.+)", source.partition("\npackage ")[0], re.MULTILINE)
    if not line:
        return ()
    names = re.findall(r"[\w.]+", line[1])
    given |= {name for name in names if name.startswith("go1.")}
    quoted = re.sub(r"[\w.]+", r"'\g<0>'", line[1])
    written = quoted.replace("&&", " and ").replace("||", " or ").replace("!", " not ")
    try:
        constraint = ast.parse(written.strip(), mode="eval").body
    except SyntaxError:
        return ()
    free = sorted(set(names) - given - _NO_TAGS)
    choices = (tags for count in range(_MOST_TAGS + 1) for tags in combinations(free, count))
    return next((tags for tags in choices if _holds(constraint, given.union(tags))), None)


def _holds(constraint: ast.expr, tags: Set[str]) -> bool:
    match constraint:
        case ast.BoolOp(ast.And(), parts):
            return all(_holds(part, tags) for part in parts)
        case ast.BoolOp(ast.Or(), parts):
            return any(_holds(part, tags) for part in parts)
        case ast.UnaryOp(ast.Not(), part):
            return not _holds(part, tags)
        case _:
            return isinstance(constraint, ast.Constant) and constraint.value in tags
