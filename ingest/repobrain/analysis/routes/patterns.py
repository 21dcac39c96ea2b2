"""URL patterns in one spelling, and how well a URL fits one. Either may be partly unknown."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

GAP = "…"  # text that is not known

_PARAMETER = re.compile(
    r"\{\*{0,2}(?P<braced>\w*)(?::(?P<type>(?:[^{}]|\{[^{}]*\})*))?\??\}"
    r"|<(?:(?P<converter>\w+)(?:\([^)]*\))?:)?(?P<angled>\w+)>"
    r"|\[{1,2}(?P<dots>\.\.\.)?(?P<squared>\w+)\]{1,2}"
    r"|(?<!\w):(?P<colon>[A-Za-z_]\w*)(?:\([^)]*\)|\{(?:[^{}]|\{[^{}]*\})*\})?(?P<repeat>[*+?]?)"
    r"|\(\.\*\)|\*+(?P<starred>\w*)"
)
_REGEX_PART = re.compile(
    r"\((?:\?P?<(?P<name>\w+)>)?(?P<inner>(?:\\.|\[[^]]*\]|[^()]|\([^()]*\))*+)\)(?P<optional>\??)"
    r"|(?P<run>(?:\[[^]]*\]|\\[dwsS]|\.(?=[*+]))(?:[*+?]|\{[\d,]*\})*)"
    r"|\\Z|\\(?P<escaped>.)|[$^?]"
)
_HOLE = re.compile(rf"(\{{[^{{}}]*\}}|{GAP})")
_ORIGIN = re.compile(rf"(?:(?:https?|wss?|{GAP}):)?//([^/]*)")
_LOCAL_HOST = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|test(?:server)?)(?::.*)?")
_TYPES = {"int": r"-?\d+", "uuid": r"[0-9a-fA-F-]{32,36}"}
_MANY = ("path", "rest")  # of segments: one or more, and any number


class Url(NamedTuple):
    segments: tuple[str, ...]
    has_slash: bool  # at its end
    has_unknown_base: bool
    is_elsewhere: bool  # it names a host that may be another's


class Fit(NamedTuple):
    """How well a URL fits a pattern. A better fit sorts later."""

    literals: int  # segments that both spell out
    is_whole: bool  # neither has a prefix that the other lacks
    is_certain: bool  # no unknown text had to stand for what the other spells out
    is_bounded: bool  # no parameter took several segments
    characters: int  # that the pattern spells out
    same_ending: bool


def normalized(pattern: str) -> str:
    """With each parameter as `{name}` or `{name:TYPE}`. The type "optional" may be left out."""
    return _PARAMETER.sub(_parameter, pattern)


def _parameter(found: re.Match[str]) -> str:
    text = found[0]
    name = next(filter(None, found.group("braced", "angled", "squared", "colon", "starred")), "")
    kind = found["type"] or found["converter"] or ""
    if text.startswith(("*", "(", "{*", "[[")) or found["repeat"] == "*" or kind == ".*":
        kind = "rest"
    elif found["dots"] or found["repeat"] == "+" or kind == ".+":
        kind = "path"
    elif text.endswith(("?", "?}")):
        kind = "optional"
    return f"{{{name}:{kind}}}" if kind in (*_TYPES, *_MANY, "optional") else f"{{{name}}}"


def from_regex(regex: str) -> str:
    """The nearest normalized pattern."""
    return _REGEX_PART.sub(_regex_part, regex)


def _regex_part(found: re.Match[str]) -> str:
    inner = found["run"] or found["inner"]
    if inner is None:
        return found["escaped"] or ""
    if inner.startswith(("?!", "?=", "?i")):
        return ""
    if found["optional"] and "/" in inner.replace("[^/", ""):
        return GAP
    kind = {".*": ":rest", ".+": ":path", r"\d+": ":int", "[0-9]+": ":int"}.get(inner, "")
    return f"{{{found['name'] or ''}{kind or (':optional' if found['optional'] else '')}}}"


def joined(prefix: str, rest: str) -> str:
    return f"{prefix.rstrip('/')}/{rest.lstrip('/')}" if prefix and rest else prefix or rest


def with_gaps(pattern: str) -> str:
    """A URL that the pattern stands for."""
    return _HOLE.sub(GAP, pattern)


def segments_of(path: str) -> tuple[str, ...]:
    return tuple(filter(None, path.split("/")))


def is_literal(segment: str) -> bool:
    return "{" not in segment and GAP not in segment


def parse_url(text: str) -> Url:
    path = re.split(r"[?#]", re.sub(f"{GAP}+", GAP, text), maxsplit=1)[0]
    origin = _ORIGIN.match(path)
    path = with_gaps(normalized(path[origin.end() if origin else 0 :].replace("*", GAP)))
    return Url(
        segments_of(path.removeprefix(GAP)),
        has_slash=path.endswith("/"),
        has_unknown_base=path.startswith(GAP) or bool(origin and GAP in origin[1]),
        is_elsewhere=bool(origin and not _LOCAL_HOST.fullmatch(origin[1])),
    )


def fit(pattern: str, url: Url) -> Fit | None:
    """None if the URL cannot be meant. Either side may lack a prefix that was not seen."""
    wanted, given = segments_of(pattern), url.segments
    found = _aligned(wanted, given)
    is_whole = found is not None and bool(found[0] or not url.has_unknown_base)
    if not is_whole:
        shorter = min(len(wanted), len(given))
        wanted, given = wanted[len(wanted) - shorter :], given[len(given) - shorter :]
        found = _aligned(wanted, given) if wanted[:1] == given[:1] else None
    if found is None or not (found[0] or (is_whole and found[1])):
        return None
    literals, is_certain, is_bounded = found
    characters = len(_HOLE.sub("", pattern).replace("/", "")) if is_whole and is_certain else 0
    same_ending = url.has_slash == pattern.endswith("/")
    return Fit(literals, is_whole, is_certain, is_bounded, characters, same_ending)


@lru_cache(maxsize=10_000)
def _aligned(wanted: tuple[str, ...], given: tuple[str, ...]) -> tuple[int, bool, bool] | None:
    """The first three of a `Fit`'s measures, without `is_whole`."""
    if not wanted:
        return None if given else (0, True, True)
    first, rest = wanted[0], wanted[1:]
    options = []
    if first == GAP or first.endswith((":path}", ":rest}")):
        start = _HOLE.split(first)[0]
        if not start or (given and given[0].startswith(start)):
            for taken in range(first.endswith(":path}"), len(given) + 1):
                if found := _aligned(rest, given[taken:]):
                    options.append((found[0], found[1] and first != GAP, False))
        return max(options, default=None)
    is_certain = _segment_fits(first, given[0]) if given else None
    if is_certain is not None and (found := _aligned(rest, given[1:])):
        is_shared = is_literal(first) and given[0] != GAP
        options.append((found[0] + is_shared, found[1] and is_certain, found[2]))
    if first.endswith(":optional}") and (found := _aligned(rest, given)):
        options.append(found)
    return max(options, default=None)


@lru_cache(maxsize=10_000)
def _segment_fits(wanted: str, given: str) -> bool | None:
    """Whether it surely fits; None if it cannot."""
    parts = _HOLE.split(wanted)
    if GAP in given and len(parts) == 1:
        pieces = map(re.escape, given.split(GAP)[:4])
        return False if re.fullmatch(".*".join(pieces), wanted) else None
    regex = "".join(_hole_regex(p) if n % 2 else re.escape(p) for n, p in enumerate(parts[:9]))
    if re.fullmatch(regex, given):
        return GAP not in wanted
    start, end = given.partition(GAP)[0], given.rpartition(GAP)[2]
    starts_alike = start.startswith(parts[0]) or parts[0].startswith(start)
    ends_alike = end.endswith(parts[-1]) or parts[-1].endswith(end)
    return False if GAP in given and starts_alike and ends_alike else None


def _hole_regex(hole: str) -> str:
    kind = hole.strip("{}").partition(":")[2]
    if hole == GAP or kind in ("optional", "rest"):
        return ".*"
    return f"(?:{_TYPES[kind]}|{GAP})" if kind in _TYPES else ".+"
