"""A memory as the name and the text of a decision record."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Sequence
from urllib.parse import quote

from repobrain.ingest.decisions.marks import Link, Mark, Predecessor, as_paragraph, mark_text
from repobrain.ingest.decisions.records import Record
from repobrain.memory.records import Memory, Subject
from repobrain.memory.sharing.style import RecordStyle
from repobrain.memory.shelf import LINKED_KINDS, SUFFIX
from repobrain.model.ids import kind_of
from repobrain.text.redaction import redact
from repobrain.text.wording import day, shortened

_LONGEST_TITLE = 80
_LONGEST_SLUG = 48
_LONGEST_PREDECESSOR = 300
# A title is the first clause. It ends before what a reader could take for a status or for markup.
_TITLE_END = re.compile(r"[.;:!?](?:\s|$)|\s[-–—]\s|\s\(|[\[\]·|<]|\((?!\))|,? because\b")


def record_path(memory: Memory, style: RecordStyle) -> str:
    """It ends in part of the id, so that two people's records never have one name."""
    date = day(memory.said_at)
    prefix = style.name_prefix.replace("{day}", date).replace("{digits}", date.replace("-", ""))
    words = " ".join(re.findall(r"[a-z0-9]+", _title(memory).lower()))
    slug = shortened(words, _LONGEST_SLUG).rstrip("…").replace(" ", "-") or "decision"
    return posixpath.join(style.folder, f"{prefix}{slug}-{memory.id[1 : 1 + SUFFIX].lower()}.md")


def record_text(
    memory: Memory, style: RecordStyle, replaced: Sequence[Record], earlier: Sequence[str]
) -> str:
    """`earlier` are the words of what it replaces that has no record."""
    links = [_link_to(record, style.folder) for record in replaced]
    blocks = _opening(memory, style, links)
    if memory.reason:
        blocks += [f"## {style.context_heading}", _paragraph(memory.reason)]
    blocks += [f"## {style.decision_heading}", _paragraph(memory.text)]
    notes = [
        *(f"- About `{_paragraph(link.id.partition(':')[2])}`" for link in _shared(memory.about)),
        *(f"- Instead of: {_paragraph(shortened(old, _LONGEST_PREDECESSOR))}" for old in earlier),
    ]
    if notes:
        blocks += ["## More Information", "\n".join(notes)]
    replaces = tuple(Predecessor(record.found.id, record.found.memory) for record in replaced)
    mark = Mark(memory.id, redact(memory.topic), replaces, stored_links(memory.about))
    return "\n\n".join([*blocks, mark_text(mark)]) + "\n"


def stored_links(subjects: Sequence[Subject]) -> tuple[Link, ...]:
    whole_seconds = (each.but(at=float(int(each.at))) for each in _shared(subjects))
    return tuple(each.model_dump(exclude_defaults=True) for each in whole_seconds)


def _shared(subjects: Sequence[Subject]) -> list[Subject]:
    return [subject for subject in subjects if kind_of(subject.id) in LINKED_KINDS]


def _opening(memory: Memory, style: RecordStyle, replaced: list[str]) -> list[str]:
    """The title, the status, who said it and when, and the records that it replaces."""
    title = f"# {style.title_prefix}{_title(memory)}"
    date = day(memory.said_at)
    author = _plain(memory.sources[0].author) if memory.sources else ""
    supersedes = [f"Supersedes {link}" for link in replaced]
    if style.layout == "front matter":
        deciders = [f"deciders: {json.dumps(author, ensure_ascii=False)}"] if author else []
        return [
            "\n".join(["---", "status: accepted", f"date: {date}", *deciders, "---"]),
            title,
            *supersedes,
        ]
    fields = [f"Date: {date}", *([f"Deciders: {author}"] if author else [])]
    if style.layout == "sections":
        return [title, *fields, "## Status", "Accepted", *supersedes]
    return [title, "\n".join(f"- {field}" for field in ("Status: accepted", *fields)), *supersedes]


def _link_to(record: Record, folder: str) -> str:
    address = posixpath.relpath(record.found.path, folder or ".")
    return f"[{_plain(record.found.title)}]({quote(address)})"


def _title(memory: Memory) -> str:
    clause = _TITLE_END.split(" ".join(redact(memory.text).split()), maxsplit=1)[0]
    return shortened(clause.strip("# "), _LONGEST_TITLE) or "Decision"


def _plain(text: str) -> str:
    """Without what would end a field or a link."""
    return " ".join(re.sub(r"[\[\]<>:|]", " ", text).split())


def _paragraph(text: str) -> str:
    # Again, since the rules for secrets may have grown since it was stored.
    return as_paragraph(redact(text))
