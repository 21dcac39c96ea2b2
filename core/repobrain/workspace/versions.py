"""Whether a version is one that a manifest asks for."""

from __future__ import annotations

import operator
import re

_CONSTRAINT = re.compile(r"(===?|!=|<=?|>=?|~=|\^|~|=)?\s*v?(\d+(?:\.\d+)*)(\.[*x])?")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def admits(ecosystem: str, wanted: str, version: str) -> bool:
    """True also where either is not understood. A prerelease counts as its release."""
    own = _CONSTRAINT.match(version)
    if not own or not re.match(r"[\s<>=!~^v]*\d", wanted):
        return True
    bare = "^" if ecosystem == "cargo" else "="
    return any(
        all(
            _holds(_numbers(own[2]), (how or bare) if not wildcard else "*", _numbers(number))
            for how, number, wildcard in _CONSTRAINT.findall(
                re.sub(r"(?<=\d)[-+a-wyz]\S*", "", one)
            )
            if not (wildcard and how == "!=")
        )
        for one in wanted.split("||")
    )


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def _holds(own: tuple[int, ...], how: str, named: tuple[int, ...]) -> bool:
    padded, least = ((*each, 0, 0, 0)[:4] for each in (own, named))
    if how in _ORDERS:
        return bool(_ORDERS[how](padded, least))
    if how == "!=":
        return padded != least
    first_digit = next((at for at, number in enumerate(named) if number), 0)
    fixed = {"^": first_digit + 1, "~": min(len(named), 2), "~=": len(named) - 1}
    return padded >= least and padded[: (size := fixed.get(how, len(named)))] == least[:size]
