"""The owners that a repository declares for its files, in CODEOWNERS."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from repobrain.model.results.questions import CodeOwners
from repobrain.queries.files import text_in
from repobrain.queries.patterns import path_matcher
from repobrain.queries.reader import Reader

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
# GitLab's, with its default owners after it.
_SECTION = re.compile(r"\^?\[(?P<name>[^\]]+)\](?:\[\d+\])?(?=\s|$)")
_BRACKET = re.compile(r"(?<!\\)[\[\]]")
_FIELD = re.compile(r"(?:\\.|\S)+")


class _Rule(NamedTuple):
    line: int
    section: str  # in lower case, since GitLab joins the sections of one name
    pattern: str
    owners: tuple[str, ...]


def code_owners(reader: Reader, paths: Iterable[str]) -> list[CodeOwners]:
    """The rules that decide for those files, the one for most of them first."""
    texts = ((place, text_in(reader, place)) for place in _PLACES)
    place, text = next((pair for pair in texts if pair[1]), ("", ""))
    rules = _rules(text)
    is_gitlab = _is_gitlab(place, reader.meta.web_url or "", rules)
    deciding = Counter(rule for path in set(paths) for rule in _deciding(rules, path, is_gitlab))
    return [
        CodeOwners(owners=list(r.owners), pattern=r.pattern, path=place, line=r.line, files=files)
        for r, files in sorted(deciding.items(), key=lambda item: (-item[1], item[0]))
        if r.owners
    ]


@lru_cache(maxsize=8)
def _rules(text: str) -> list[_Rule]:
    rules, section, defaults = [], "", list[str]()
    for number, line in enumerate(text.splitlines(), 1):
        line = re.split(r"(?:^|\s)#", line)[0].strip()
        if heading := _SECTION.match(line):
            section, defaults = heading["name"].lower(), line[heading.end() :].split()
        elif line:
            pattern, *owners = _FIELD.findall(line)
            rules.append(_Rule(number, section, pattern, tuple(owners or defaults)))
    return rules


def _is_gitlab(place: str, web_url: str, rules: list[_Rule]) -> bool:
    """By the file's place, the project's host, or syntax that only GitLab has."""
    if place.startswith(".github/") or web_url.startswith("https://github.com/"):
        return False
    has_its_syntax = any(rule.section or rule.pattern.startswith("!") for rule in rules)
    return place.startswith(".gitlab/") or "gitlab" in web_url or has_its_syntax


def _deciding(rules: list[_Rule], path: str, is_gitlab: bool) -> list[_Rule]:
    """The last rule that matches in each section, unless that section excludes the path."""
    last: dict[str, _Rule] = {}
    excluding = set()
    for rule in rules:
        if not rule.pattern.startswith("!"):
            if _matches(rule.pattern, path, has_ranges=is_gitlab):
                last[rule.section] = rule
        elif is_gitlab and _matches(rule.pattern[1:], path, has_ranges=True):
            excluding.add(rule.section)
    return [rule for section, rule in last.items() if section not in excluding]


def _matches(pattern: str, path: str, *, has_ranges: bool) -> bool:
    # Unlike in .gitignore, `docs/*` leaves out the folders inside.
    is_one_level = pattern.endswith("/*") and "**" not in pattern
    if is_one_level and path.count("/") != pattern.strip("/").count("/"):
        return False
    if "[" in pattern and not has_ranges:  # on GitHub, `[id]` is a name
        pattern = _BRACKET.sub(r"\\\g<0>", pattern)
    return path_matcher(pattern)(path)
