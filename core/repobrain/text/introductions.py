"""How a README, a page of a manual or a doc comment introduces its subject."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from itertools import takewhile

from repobrain.text.markdown import sections_of, visible_text
from repobrain.text.prose import sentences

_READ = 12_000
_ENOUGH = 120
# Directives, alerts, the addresses of links and admonitions.
_ASIDE = re.compile(
    r"^\.\. [^\n]*(?:\n+[ \t]+[^\n]*)*"
    r"|^> ?\[![A-Z]+\](?:\n>[^\n]*)*|^\[[^\]\n]+\]: [^\n]*"
    r"|^::: ?\w.*?^:::|^!!! [^\n]*(?:\n+ {4}[^\n]*)*",
    re.DOTALL | re.MULTILINE,
)
_INTRODUCES = re.compile(r"\W*(about|overview|intro|what|description|summary)", re.IGNORECASE)
_MARKUP = (
    (re.compile(r"!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])?|\|[\w -]+\|_?|^> ?", re.MULTILINE), ""),
    (re.compile(r"\[([^\[\]]*)\](?:\([^)]*\)|\[[^\]]*\])?"), r"\1"),
    (re.compile(r"(?::[\w:]+:)?`~?([^`<]+?)\s*<[^`>]*>`_*"), r"\1"),
    (re.compile(r":[\w:]+:`~?([^`]+)`"), r"\1"),
    (re.compile(r"\{@\w+ ([^}]*)\}"), r"\1"),
    (re.compile(r"(?<!\w)_([^_]+)_(?!\w)"), r"\1"),
    (re.compile(r"</?[a-zA-Z][^>]{0,500}>|`_+(?!\w)|[`*]|(?<=\w)_(?=[\s,.])|:[a-z_]+:"), ""),
)
# Notices that stand where an introduction would.
_BESIDE_THE_POINT = re.compile(
    r"copyright|\(c\)|©|licen[sc]ed|spdx|do not edit|auto-?generated|eslint|@ts-|pylint:|noqa"
    r"|^(note|warning|see|please|read|for (more|help)|to (get|install)|click|join|if you|todo)\b"
    r"|\bsponsor|\brefer to\b|://",
    re.IGNORECASE,
)
_DEFINES = re.compile(r"((?:\S+ ){1,4}?)(?:is an?|is the|are|provides) ")
_LISTED_PATH = re.compile(
    r"^[ \t]*(?:[-*|] +\[?\**`+|[│ ]*[├└]─+ )(?:\./)?([\w.@/-]+?)/?(?:`+\**(?:\]\([^)]*\))?|(?= ))"
    r" *(?:[-:|#—–]|//) +([^|\n]+)",
    re.MULTILINE,
)


def title_of(document: str) -> str:
    """Its first heading, if nothing but pictures stands before that."""
    for heading, body in _sections(document):
        if heading or any(_paragraphs(body)):
            return heading
    return ""


def introduction(document: str, *, anywhere: bool = False) -> str:
    """Its opening prose, or that under a heading such as "About".

    With `anywhere`, a later paragraph that says what something is, or else any first words.
    """
    sections = list(_sections(document))
    if anywhere:
        paragraphs = [paragraph for _, body in sections for paragraph in _paragraphs(body)]
        return next(filter(subject_of, paragraphs), "") or _first_words(sections)
    opening, found = 1 if any(_paragraphs(sections[0][1])) else 2, ""
    for at, (heading, body) in enumerate(sections):
        for paragraph in _paragraphs(body) if at < opening or _INTRODUCES.match(heading) else ():
            is_whole = paragraph.endswith((".", "!", "?", "。"))
            if not found or (is_whole and len(found) < _ENOUGH):
                found = f"{found} {paragraph}{'' if is_whole else '.'}".strip()
    return found


def summary(doc: str) -> str:
    """The first sentence of a doc comment, or "" if that is a licence or the like."""
    body = next((body for _, body in _sections(doc) if body.strip()), "")
    first = _plain(re.split(r"\n\s*\n|\n\s*[@:]\w+[ :](?!`)", body.strip())[0])
    first = next(iter(sentences(first)), first)
    return "" if _BESIDE_THE_POINT.search(first) or first.startswith("@") else first.rstrip(":")


def subject_of(sentence: str) -> str:
    """What a sentence such as "A spider is a class" defines; "" for any other sentence."""
    found = _DEFINES.match(sentence)
    return found[1].strip() if found else ""


def listed_paths(document: str) -> Iterator[tuple[str, str]]:
    """The paths that a list, a table or a drawn tree explains, each with its explanation."""
    for path, text in _LISTED_PATH.findall(document):
        yield path, summary(text)


def _first_words(sections: list[tuple[str, str]]) -> str:
    for heading, body in sections:
        items = [_plain(item).rstrip(".:") for item in re.findall(r"^[-*] +(.+)", body, re.M)]
        if found := next(_paragraphs(body), "; ".join(items) and f"{heading}: {'; '.join(items)}"):
            return found
    return ""


def _sections(document: str) -> Iterator[tuple[str, str]]:
    """Headings and their text. The first has no heading."""
    for section in sections_of(_ASIDE.sub("", visible_text(document[:_READ]))):
        yield _plain(section.heading), section.body


def _paragraphs(body: str) -> Iterator[str]:
    for block in re.split(r"\n\s*\n|<br ?/?>", body):
        block = re.split(r"^\s*(?:[-*+] |\d+\. |\| )", block, flags=re.MULTILINE)[0]
        unlinked = re.sub(r"<a .*?</a>|\[[^\]]*\]\([^)]*\)", "", block, flags=re.DOTALL)
        is_code = re.match(r" {4}[^<]", block.lstrip("\n")) and "<" not in body
        if is_code or len(re.findall(r"\w", _plain(unlinked))) < 12:
            continue  # badges, a row of links, or code
        kept = list(takewhile(lambda s: not _BESIDE_THE_POINT.search(s), sentences(_plain(block))))
        if text := " ".join(s for s in kept if not s.endswith(":") or len(kept) == 1):
            yield text.rstrip(":")


def _plain(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return " ".join(html.unescape(text).split())
