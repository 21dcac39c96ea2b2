"""Running one command. Only `repobrain test` may import this, as it runs a project's code."""

from __future__ import annotations

import os
import re
import select
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from repobrain.model.results.testing import Evidence, Outcome

_ESCAPE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_KEPT_BYTES = 64 << 20  # of the end of the output, where runners give their counts
_POLL_SECONDS = 0.2
_NOT_FOUND = 127


class Finished(NamedTuple):
    outcome: Outcome
    exit_code: int
    ran: int
    seconds: float
    problem: str = ""  # why it could not start


def execute(
    argv: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    evidence: Evidence | None,
    output: BinaryIO,
) -> Finished:
    """Without a shell. `evidence` is None for a build, which need not run any test."""
    began = time.monotonic()
    earlier_reports = _reports(folder, evidence)
    try:
        process = subprocess.Popen(
            argv,
            cwd=folder,
            env={**os.environ, "PWD": str(folder), **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        return Finished("not_started", _NOT_FOUND, 0, 0, error.strerror or str(error))
    with process:
        try:
            said = _relay(process, output)
        except BrokenPipeError:
            process.terminate()
            raise
    code, seconds = process.returncode, round(time.monotonic() - began, 2)
    if evidence is None:
        return Finished("failed" if code else "passed", code, 0, seconds)
    ran, failed = tally(said, evidence)
    for report, _ in _reports(folder, evidence) - earlier_reports:
        more, more_failed = _tally_report(report)
        ran, failed = ran + more, failed + more_failed
    outcome: Outcome = "failed" if code or failed else "passed" if ran > 0 else "ran_none"
    return Finished(outcome, code, max(ran, 0), seconds)


def tally(output: str, evidence: Evidence) -> tuple[int, int]:
    """How many tests ran, and how many failed, by what the runner printed."""
    text = _ESCAPE.sub("", output).replace("\r\n", "\n")

    def total(patterns: Iterable[str]) -> int:
        matches = (found for each in patterns for found in re.finditer(each, text, re.MULTILINE))
        return sum(int(m[1]) if m.lastindex and m[1].isdecimal() else 1 for m in matches)

    return total(evidence["ran"]) - total(evidence["skipped"]), total(evidence["failed"])


def _relay(process: subprocess.Popen[bytes], output: BinaryIO) -> str:
    """Until the runner has ended, though a server that a test started may hold the pipe open."""
    assert process.stdout
    kept, pipe = bytearray(), process.stdout.fileno()
    while True:
        has_ended = process.poll() is not None
        if select.select([pipe], [], [], 0 if has_ended else _POLL_SECONDS)[0]:
            if not (chunk := os.read(pipe, 1 << 16)):
                break
            output.write(chunk)
            output.flush()
            kept += chunk
            del kept[:-_KEPT_BYTES]
        elif has_ended:
            break
    return kept.decode(errors="replace")


def _reports(folder: Path, evidence: Evidence | None) -> set[tuple[Path, int]]:
    files = folder.glob(evidence["reports"]) if evidence and evidence["reports"] else ()
    return {(file, file.stat().st_mtime_ns) for file in files}


def _tally_report(file: Path) -> tuple[int, int]:
    counts: dict[str, int] = {}
    with suppress(OSError):
        if head := re.search(r"<testsuite [^>]*", file.read_text(errors="replace")):
            counts = {key: int(number) for key, number in re.findall(r'(\w+)="(\d+)"', head[0])}
    ran = counts.get("tests", 0) - counts.get("skipped", 0)
    return ran, counts.get("failures", 0) + counts.get("errors", 0)
