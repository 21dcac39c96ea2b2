"""What a path or a heading says of a record: its number, and where it is filed."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

_NUMBER = re.compile(
    r"(?:[a-z]{2,4}(?:[-_ ]|(?=0))|adr|(?:[a-z]+-)*adr-(?:[a-z]+-)*)?0*(\d{1,5})(?!\d|-\d\d-\d\d)",
    re.IGNORECASE,
)
_DATED = re.compile(r"\W*(?:19|20)\d\d(?:-[01]\d(?:-[0-3]\d)?|[01]\d[0-3]\d)\b[\s:\])|·–—-]*")
_NUMBERED_HEADING = re.compile(
    r"\W*(?:(?P<series>(?:[a-z]+-)*(?:m?adr|adl|ad|dr|dec|decision|d))[-_ #:]*+(?:[a-z]+-)*"
    r"|(?=\d+(?:[.:]| [-–—]) |0\d+ ))(?P<number>\d{1,5})(?![\w]|[.-]\d)[\s.:)\]|·–—-]*",
    re.IGNORECASE,
)
_OF_RECORDS = re.compile(r"(?<![a-z])(?:adrs?|decisions?)(?![a-z])", re.IGNORECASE)
_LOG = re.compile(
    r"(?:.*[-_. ])?(?:decisions|decisions?[-_ ]?(?:log|records|register)|adrs?|adr[-_]log)", re.I
)
_FRONT_PAGES = ("readme", "index", "_index")
_TEMPLATE_WORDS = re.compile(
    r"m?adr|architectur(?:e|al)|decisions?|records?|short|long|full|bare|minimal|[xn]{3,}|\d+"
)


class Filing(NamedTuple):
    folder: str  # in which its number is unique
    name: str  # of the file without its extension, or of the folder that it is the front page of
    number: int | None

    @property
    def is_in_series(self) -> bool:
        """Whether it is numbered or dated among the records of a folder."""
        is_ordered = self.number is not None or bool(_DATED.match(self.name))
        is_called_one = re.search(r"(?<![a-z])adr[-_ ]?\d", self.name, re.IGNORECASE)
        return is_ordered and bool(is_called_one or _OF_RECORDS.search(self.folder))

    @property
    def is_among_records(self) -> bool:
        is_about_them = self.name.lower() in (*_FRONT_PAGES, "changelog")
        return not is_about_them and bool(_OF_RECORDS.search(f"{self.folder}/{self.name}"))

    @property
    def is_log(self) -> bool:
        """Whether its name promises many decisions, as `DECISIONS.md` does."""
        return bool(_LOG.fullmatch(self.name))

    @property
    def is_template(self) -> bool:
        """Whether its name says only that. "0003-one-email-template" names a subject."""
        words = re.findall(r"[a-z]+|\d+", self.name.lower())
        is_alone = [word for word in words if not _TEMPLATE_WORDS.fullmatch(word)] == ["template"]
        is_in_templates = posixpath.basename(self.folder).strip("_.") in ("template", "templates")
        return is_alone or is_in_templates or ("template" in words and self.number == 0)


class Numbered(NamedTuple):
    """A heading such as "ADR-7: Sign webhooks"."""

    series: str  # "adr"; "" after a bare number
    number: int | None
    title: str


def filing_of(path: str) -> Filing:
    folder, file = posixpath.split(path)
    name = posixpath.splitext(file)[0]
    if name.lower() in _FRONT_PAGES and _NUMBER.match(posixpath.basename(folder)):
        folder, name = posixpath.split(folder)
    number = _NUMBER.match(name)
    return Filing(folder, name, int(number[1]) if number else None)


def numbered(heading: str) -> Numbered:
    found = _NUMBERED_HEADING.match(heading)
    if not found:
        return Numbered("", None, heading)
    title = heading[found.end() :] or heading
    return Numbered((found["series"] or "").lower(), int(found["number"]), title)


def undated(heading: str) -> str:
    found = _DATED.match(heading)
    return (heading[found.end() :] if found else "") or heading


def is_dated(heading: str) -> bool:
    return bool(_DATED.match(heading))
