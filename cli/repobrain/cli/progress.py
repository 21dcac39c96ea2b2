"""Progress on stderr: bars on a terminal, and only the notices elsewhere."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

from repobrain.cli.terminal import Terminal, yellow

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_REDRAW_SECONDS = 0.08


class ProgressBars:
    def __init__(self) -> None:
        self._terminal = Terminal(sys.stderr)
        self._bars: Progress | None = None
        self._stages: dict[str, TaskID] = {}
        self._drawn = 0.0
        self._subject = ""
        self.notices: list[str] = []

    def about(self, member: str) -> None:
        """Start anew for one of several repositories, whose name opens its notices."""
        self.close()
        self._subject = member and f"{member}: "

    def step(self, stage: str, done: int, total: int) -> None:
        if not self._terminal.interactive:
            return
        bars = self._bars = self._bars or _start_bars()
        if stage not in self._stages:
            for task in bars.tasks:
                bars.update(task.id, total=task.total or 1, completed=task.total or 1)
            self._stages[stage] = bars.add_task(self._subject + stage, total=None, figures="")
        figures = f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
        bars.update(self._stages[stage], completed=done, total=total or None, figures=figures)
        if time.monotonic() - self._drawn > _REDRAW_SECONDS:
            bars.refresh()
            self._drawn = time.monotonic()

    def notice(self, text: str) -> None:
        text = self._subject + text
        if text in self.notices:
            return
        self.notices.append(text)
        self.close()
        self._terminal.line(yellow(text))

    def close(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars = None
        self._stages.clear()


def _start_bars() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    bars = Progress(
        TextColumn("{task.description:<18}", markup=False),
        BarColumn(32, complete_style="cyan", finished_style="green", pulse_style="cyan"),
        TextColumn("{task.fields[figures]}", style="dim"),
        console=Console(stderr=True),
        transient=True,
        # A drawing thread could hold a lock at the moment that the ingest forks its workers.
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bars.start()
    return bars
