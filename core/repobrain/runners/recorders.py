"""What makes a runner tell which code its tests execute. All files go to a scratch folder."""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from repobrain.model.results.testing import Command, Observation, Recording

_TRACER = "repobrain_tracer"


def instrumented(
    command: Command, recording: Recording, root: Path, scratch: Path
) -> tuple[list[str], dict[str, str]]:
    """The command's arguments, and the environment variables that it needs besides."""
    argv, at, recorder = command["argv"], recording["at"], recording["recorder"]
    variables = {}
    if recorder in ("pytest", "unittest"):
        source = files("repobrain.runners").joinpath("tracer.py").read_bytes()
        (scratch / f"{_TRACER}.py").write_bytes(source)
        search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(scratch)]))
        variables = {"PYTHONPATH": search_path, "REPOBRAIN_TRACED": str(root)}
    match recorder:
        case "pytest":
            added = ["-p", _TRACER]
        case "unittest":
            at = 1 + next(n for n, word in enumerate(argv) if Path(word).name.startswith("python"))
            added = ["-m", _TRACER]
        case "go":
            added = ["-coverpkg=./...", f"-coverprofile={scratch}/cover.out"]
        case "jest":
            added = ["--coverage", "--coverageReporters=json", f"--coverageDirectory={scratch}"]
            added += ["--coverageThreshold={}"]
        case "vitest":
            added = ["--coverage.enabled", "--coverage.reporter=json"]
            added += [f"--coverage.reportsDirectory={scratch}"]
            kinds = ("lines", "functions", "branches", "statements")
            added += [f"--coverage.thresholds.{kind}=0" for kind in kinds]
    return [*argv[:at], *added, *argv[at:]], variables


def observations(
    command: Command, recording: Recording, root: Path, scratch: Path, *, has_passed: bool
) -> Iterator[Observation]:
    if recording["recorder"] in ("pytest", "unittest"):
        yield from _traced(scratch)
        return
    folder = "" if command["folder"] == "." else command["folder"]
    is_go = recording["recorder"] == "go"
    with suppress(OSError, ValueError):  # it ended before it wrote its data
        places = _go_places(root, folder, scratch) if is_go else _istanbul_places(root, scratch)
        yield {
            "tests": recording["tests"],
            "name": "",
            "lines": _by_path(places),
            "folder": folder,
            "is_complete": has_passed and recording["is_complete"],
        }


def _by_path(places: Iterable[tuple[str, int]]) -> dict[str, list[int]]:
    found = defaultdict(set)
    for path, line in places:
        found[path].add(line)
    return {path: sorted(lines) for path, lines in found.items()}


def _traced(scratch: Path) -> Iterator[Observation]:
    for file in sorted(scratch.glob("*.jsonl")):
        for line in file.read_bytes().split(b"\n")[:-1]:
            row = json.loads(line)
            yield {
                "tests": [],
                "name": row["name"],
                "lines": _by_path(row["places"]),
                "folder": "",
                "is_complete": row["is_complete"],
            }


def _go_places(root: Path, folder: str, scratch: Path) -> Iterator[tuple[str, int]]:
    named = re.search(
        r'^module\s+"?([^\s"]+)', (root / folder / "go.mod").read_text(), re.MULTILINE
    )
    module = re.escape(named[1]) if named else ""
    executed = re.compile(rf"^{module}/(.+):(\d+)\.\d+,\S+ \d+ [1-9]\d*$", re.MULTILINE)
    for path, line in executed.findall((scratch / "cover.out").read_text()):
        yield posixpath.join(folder, path), int(line)


def _istanbul_places(root: Path, scratch: Path) -> Iterator[tuple[str, int]]:
    for name, data in json.loads((scratch / "coverage-final.json").read_bytes()).items():
        if (file := Path(name).resolve()).is_relative_to(root):
            entered = (data["fnMap"][key] for key, count in data["f"].items() if count)
            path = file.relative_to(root).as_posix()
            yield from ((path, function["loc"]["start"]["line"]) for function in entered)
