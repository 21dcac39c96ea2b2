"""Numbers, times and lists in words."""

from __future__ import annotations

import time
from collections.abc import Sequence

HOW_TO_SEE_ALL = "--limit 0 shows all"
_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def tallied(*figures: tuple[int, str, str]) -> str:
    """A sentence of `counted` figures, without the zeros."""
    return f"{listed([counted(*figure) for figure in figures if figure[0]]) or 'Nothing found'}."


def day(timestamp: float) -> str:
    # Git accepts any date, and the platform's calendar does not.
    return time.strftime("%Y-%m-%d", time.gmtime(min(max(timestamp, 0), 2**37)))


def ago(timestamp: float) -> str:
    elapsed = time.time() - timestamp
    for unit, seconds in (*_UNITS, ("minute", 60)):
        if elapsed >= seconds:
            return f"{counted(int(elapsed // seconds), unit)} ago"
    return "just now"


def listed(items: Sequence[str], total: int = 0) -> str:
    """Such as "a, b and c", or "a, b and 4 more" where there are `total` in all."""
    words = [*items, f"{total - len(items):,} more"] if total > len(items) else list(items)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def shortened(text: str, most: int) -> str:
    """On one line, cut at a word."""
    line = " ".join(text.split())
    if len(line) <= most:
        return line
    return (line[: most - 1].rpartition(" ")[0] or line[: most - 1]).rstrip(",;:") + "…"
