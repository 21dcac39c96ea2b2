"""How people spell a target, and which definitions a name fits. Nothing is looked up here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from repobrain.model.errors import UsageError

_NUMBER = re.compile(
    r"(?:(?P<pr>(?:pr|(?:pull|merge) request)[ :-]? ?[#!]?|!|https?://\S+/(?:pull|merge_requests)/)"
    r"|(?P<issue>issue[ :-]? ?#?|https?://\S+/issues/)|gh[ :-]? ?#?|#|(?=[0-9]+$))"
    r"(?P<number>[0-9]{1,9})(?:/\S*)?",
    re.IGNORECASE,
)
_SHA = re.compile(r"(?:https?://\S+/commit/)?([0-9a-f]{6,64})", re.IGNORECASE)
_PLACE = re.compile(r"(.+?)(?::|#L)([0-9]{1,9})(?::[0-9]+)?:?")
_RANGE = re.compile(r"(.+(?::|#L)(\d{1,9}))\s*(?:[-,\u2013]|\.\.)\s*L?(\d{1,9})")

# WalkBuilder::build, Client#send, (*T).M, Http\Client::send and $client->send, but no PATH::NAME.
_NATIVE = re.compile(
    r"(?:[\w.]*\(\*?\w+\)\.|[\w.]*\w#|[\w\\:]*::|\\?(?:[A-Z]\w*\\)+|\w+->)(?:\w+[.#])*\$?\w+[?!=]?"
)
_SEPARATOR = re.compile(r"(?:^crate::|::|->|[#\\.()*$])+")


class Spelling(NamedTuple):
    """Every way to read what was typed. `123456` is a number, a sha and a path."""

    text: str  # without quotes or the brackets of a call, and with dots between scopes
    path: str  # all of the text, unless it is PATH::NAME or PATH:LINE
    name: str | None
    line: int | None
    number: int | None  # of a pull request or an issue
    number_kind: str  # "pr" or "issue", if the text says which
    sha: str


class Named(Protocol):
    """A definition's names: see `model.code.Definition`."""

    @property
    def key(self) -> str: ...
    @property
    def local(self) -> str: ...
    @property
    def qname(self) -> str: ...


NamedT = TypeVar("NamedT", bound=Named)


def parse(text: str) -> Spelling:
    text = text.strip()
    if len(text) > 2 and text[0] == text[-1] and text[0] in "`'\"":
        text = text[1:-1].strip()
    text = text.removesuffix("()")
    path, separator, name = text.partition("::")
    place = None if separator else _PLACE.fullmatch(text)
    number, sha = _NUMBER.fullmatch(text), _SHA.fullmatch(text)
    if not (place or number):
        text = _dotted(text)
    return Spelling(
        text,
        path=place[1] if place else path if separator else text,
        name=_dotted(name) if separator else None,
        line=int(place[2]) if place else None,
        number=int(number["number"]) if number else None,
        number_kind=next((kind for kind in ("pr", "issue") if number and number[kind]), ""),
        sha=sha[1].lower() if sha else "",
    )


def lines_named(text: str) -> tuple[str, range]:
    """The target of the first line, and all the lines; none if the text names no line."""
    if found := _RANGE.fullmatch(text.strip()):
        text, (first, last) = found[1], sorted((int(found[2]), int(found[3])))
    elif (line := parse(text).line) is not None:
        first = last = line
    else:
        return text, range(0)
    if first < 1:
        raise UsageError("Lines are counted from 1.")
    return text, range(first, last + 1)


def _dotted(name: str) -> str:
    return _SEPARATOR.sub(".", name).strip(".") if _NATIVE.fullmatch(name) else name


def named(name: str, definitions: Sequence[NamedT], *, in_file: bool = False) -> list[NamedT]:
    """Those whose name is that, or else ends in it. `in_file` is for the NAME of PATH::NAME."""
    if in_file:
        forms = {name, name.partition("[")[0].replace("::", ".")}  # as in a test's id
        exact = [d for d in definitions if forms & {d.local, d.key}]
    else:
        forms = {name}
        exact = [d for d in definitions if "." in name and d.qname == name]
    endings = (*(f".{form}" for form in forms), f" > {name}")
    found = exact or [
        d for d in definitions if any(f".{own}".endswith(endings) for own in (d.qname, d.local))
    ]
    # A method hides the field of its name.
    return [d for d in found if not d.key.endswith("~field")] or found


def is_within(qname: str, scopes: Iterable[str]) -> bool:
    """Whether the scopes appear in order in a full name, which re-exports often shorten."""
    outer = iter(qname.lower().split(".")[:-1])
    return all(scope.lower() in outer for scope in scopes)
