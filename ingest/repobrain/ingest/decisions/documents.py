"""Which files can hold decisions, and their headings, paragraphs and list items."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

_EXTENSIONS = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".adoc")
_AGENT_FILE = re.compile(
    r"(?:^|/)(?:(?:agents?|claude|gemini|copilot-instructions)\.md|\.(?:cursor|windsurf)rules"
    r"|\.(?:cursor|windsurf|claude)/rules/.+\.mdc?|\.github/instructions/.+\.md)$",
    re.IGNORECASE,
)
# What a project tests with, or hands to others, is not its own word.
_SAMPLE = re.compile(r"(?:^|/)(?:_*fixtures?_*|test[-_]?data|vendor|third[-_]party|examples?)/")
_GUIDE = re.compile(r"(?:^|/)contributing(?:\.(?:md|markdown|rst|adoc|txt))?$", re.IGNORECASE)

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+):(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE
)
_HEADING = re.compile(r"(#{1,6}|={1,6}) +(.*)")
_UNDERLINE = re.compile(r"([=~^*#+-])\1{2,}")
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)]|#\.) +(?:\[[ x]\] )?")
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])")
_MARKUP = re.compile(
    r"\*\*|(?<=`)`|"
    r":[a-z]+:(?=`)| <[^<>\s]+>(?=`_)| <\w+:[\w.-]+>(?=`)|(?<=`)_+\B|</?(?:br|p|b|em)\b/?>"
)


class Block(NamedTuple):
    """A paragraph, a list item or a table's row, on one line and with its markup."""

    line: int
    text: str
    headings: tuple[str, ...]  # those above it, from the outermost in
    is_item: bool


class Document(NamedTuple):
    fields: dict[str, str]  # of its front matter, by lower-case name
    title: str  # its first heading
    blocks: list[Block]


def may_hold_decisions(path: str) -> bool:
    return is_document(path) and not _SAMPLE.search(path)


def is_document(path: str) -> bool:
    return path.lower().endswith(_EXTENSIONS) or is_rule_file(path)


def is_rule_file(path: str) -> bool:
    return instructs_agents(path) or bool(_GUIDE.search(path))


def instructs_agents(path: str) -> bool:
    return bool(_AGENT_FILE.search(path))


def parse(text: str) -> Document:
    """Markdown, reStructuredText or AsciiDoc, without code blocks and comments.

    A CommonMark parser reads only the first, and is too slow for every version of a file.
    """
    text = text.replace("\r\n", "\n").removeprefix("\ufeff")
    matter = _FRONT_MATTER.match(text)
    fields = {k.lower(): v.strip(" \n\"'") for k, v in _FIELD.findall(matter[1] if matter else "")}
    lines = _HIDDEN.sub(_blanked, _FRONT_MATTER.sub(_blanked, text)).split("\n")
    headings: list[tuple[int, str]] = []
    underlines: dict[str, int] = {}
    title, blocks = "", []
    for start, group in _groups(lines):
        first = group[0].strip()
        if found := _HEADING.fullmatch(first):
            level, name = len(found[1]), found[2].rstrip("# ")
        elif len(group) > 1 and _UNDERLINE.fullmatch(mark := group[-1].strip()):
            level, name = underlines.setdefault(mark[0], len(underlines) + 1), first
        else:
            item = _ITEM.match(first)
            is_code = group[0].startswith(("    ", "\t")) and not item
            if not (is_code or first.startswith(".. ") or _UNDERLINE.fullmatch(first)):
                joined = " ".join(" ".join(group).split())
                above = tuple(name for _, name in headings)
                blocks.append(
                    Block(start, _ITEM.sub("", joined, 1) if item else joined, above, bool(item))
                )
            continue
        headings = [*(each for each in headings if each[0] < level), (level, plain(name))]
        title = title or plain(name)
    return Document(fields, title, blocks)


def plain(text: str) -> str:
    """Without links and emphasis. Backticks stay, as they mark what is code."""
    return _MARKUP.sub("", _LINK.sub(r"\1", text)).strip()


def linked_path(document: str, address: str) -> str:
    """The repository's path that a relative link in a document leads to."""
    address = address.partition("#")[0]
    folder = "" if address.startswith("/") else posixpath.dirname(document)
    return posixpath.normpath(posixpath.join(folder, address.lstrip("/")))


def _blanked(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")


def _groups(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The lines of each block or heading, with the number of the first."""
    start, group = 0, list[str]()
    for number, line in enumerate(lines, 1):
        bare = line.strip()
        is_alone = bare.startswith("|") or bool(_HEADING.fullmatch(bare))
        if group and (not bare or is_alone or _ITEM.match(bare)):
            yield start, group
            group = []
        if bare:
            start = start if group else number
            group.append(line)
            if is_alone or _UNDERLINE.fullmatch(bare):
                yield start, group
                group = []
    if group:
        yield start, group
