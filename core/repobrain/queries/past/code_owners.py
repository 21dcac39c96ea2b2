"""The owners that a repository declares for its files, in CODEOWNERS."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from repobrain.model.results.questions import CodeOwners
from repobrain.queries.patterns import path_matcher
from repobrain.queries.reader import Reader
from repobrain.queries.spelling import text_in

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_SECTION = re.compile(r"\^?\[[^\]]+\](?:\[\d+\])?(?=\s|$)")  # GitLab's, with its default owners
_FIELD = re.compile(r"(?:\\.|\S)+")


class _Rule(NamedTuple):
    line: int
    section: int  # in each, the last rule that matches decides
    pattern: str
    owners: tuple[str, ...]


def code_owners(reader: Reader, paths: Iterable[str]) -> list[CodeOwners]:
    """The rules that decide for those files, the one for most of them first."""
    texts = ((place, text_in(reader, place)) for place in _PLACES)
    place, text = next((pair for pair in texts if pair[1]), ("", ""))
    deciding = Counter[_Rule]()
    for path in set(paths) if text else ():
        deciding.update({r.section: r for r in _rules(text) if _matches(r.pattern, path)}.values())
    return [
        CodeOwners(owners=list(r.owners), pattern=r.pattern, path=place, line=r.line, files=files)
        for r, files in sorted(deciding.items(), key=lambda item: (-item[1], item[0]))
        if r.owners
    ]


@lru_cache(maxsize=8)
def _rules(text: str) -> list[_Rule]:
    rules, section, defaults = [], 0, list[str]()
    for number, line in enumerate(text.splitlines(), 1):
        line = re.split(r"(?:^|\s)#", line)[0].strip()
        if heading := _SECTION.match(line):
            section, defaults = number, line[heading.end() :].split()
        elif line:
            pattern, *owners = _FIELD.findall(line)
            rules.append(_Rule(number, section, pattern, tuple(owners or defaults)))
    return rules


def _matches(pattern: str, path: str) -> bool:
    # Unlike in .gitignore, `docs/*` leaves out the folders inside.
    if pattern.endswith("/*") and "**" not in pattern:
        return path_matcher(pattern)(path) and path.count("/") == pattern.strip("/").count("/")
    return path_matcher(pattern)(path)
