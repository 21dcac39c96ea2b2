"""The parts of one decision record: its title, its fields, and what each passage is for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from repobrain.text.front_matter import Fields
from repobrain.text.markdown import Block, Section, cells_of, plain

# The head is what stands under the title. An aside is a section that decides nothing.
Role = Literal["head", "status", "context", "decision", "proposal", "aside", "other"]

_ROLES: dict[Role, str] = {
    "status": r"(?:(?:current|decision|adr|record) )?status(?: (?:and )?(?:date|history))?",
    "head": r"meta ?data|meta|header|(?:document|adr|record) (?:info\w*|details|control)",
    "decision": r"(?:the |proposed |final |our |architectur\w+ (?!decisions))?decisions?"
    r"(?: \d+)?"
    r"(?: (?:outcomes?|made|taken|summary|statement|details"
    r"|(?:and )?(?:rationale|justification)))?",
    "aside": r".*\bconsequences\b.*|confirmation|validation|references|links|more information"
    r"|(?:considered |rejected |other )?(?:alternatives?|options)(?: considered| rejected)?"
    r"|pros and cons.*|table of contents|related(?: \w+)?",
    "context": r"(?:context|problem|background|motivation|rationale)\b.*|why|reason",
    "proposal": r"proposal|(?:proposed |chosen )?solution|outcome|resolution",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{names})" for role, names in _ROLES.items()))
_FIELD_NAMES = (
    r"(?:(?:current|decision|adr) )?status|date|deciders|decision.makers|authors?"
    r"|super[sc]edes|super[sc]eded.by|replaces|replaced.by|amends|amended.by"
)
_FIELD = re.compile(_FIELD_NAMES)
_LABEL = re.compile(r"[^\w\[`~]*+(?P<name>_{0,2}[^\W_][\w &/-]{0,40})(?:\**::?|:\**)[*_]*(?:\s+|$)")
# A further field on the same line, as in `Date: 2020-01-01 · Status: Accepted`.
_NEXT_FIELD = re.compile(
    rf"(?:[·•|,;.]|(?<=\d)) (?=(?:{_FIELD_NAMES}):)| (?=\*\*(?:{_FIELD_NAMES})(?::\*\*|\*\*:))"
    r"|<br ?/?>",
    re.IGNORECASE,
)
_BOLD_LINE = re.compile(r"(\*\*?|__)(?P<name>[^*]{1,60})\1")
_UNFINISHED = (",", " by", " and")
_LONGEST_SECTION_NAME = 4  # words


class DocumentPassage(NamedTuple):
    line: int
    role: Role
    text: str  # with its markup
    is_item: bool = False


@dataclass(slots=True)
class DocumentOutline:
    title: str = ""
    matter: dict[str, str] = field(default_factory=dict)  # the front matter's fields
    labelled: dict[str, str] = field(default_factory=dict)  # as in `* Status: accepted`
    passages: list[DocumentPassage] = field(default_factory=list)

    @property
    def fields(self) -> dict[str, str]:
        return self.labelled | self.matter

    def having(self, *roles: Role) -> list[DocumentPassage]:
        return [passage for passage in self.passages if passage.role in roles]


class _DocumentPiece(NamedTuple):
    """A block, or the part of it from one label to the next."""

    line: int
    label: str  # as `_name` spells it, or ""
    value: str  # what follows the label
    text: str  # both
    block: Block


def read_outline(sections: Sequence[Section], matter: Fields) -> DocumentOutline:
    """Of a whole file's sections, or of those of one entry in a log."""
    outline = DocumentOutline(
        matter={_field_name(_name(k)): ", ".join(v) for k, v in matter.items()}
    )
    above: list[tuple[int, Role]] = []
    first = next((section for section in sections if section.heading), None)
    for section in sections:
        heading = plain(section.heading)
        above = [each for each in above if each[0] < section.level]
        if not heading:
            role: Role = "head"
        elif section is first and _has_title(sections):
            outline.title, role = heading, "head"
        else:
            role = _read_heading(outline, section, above[-1][1] if above else "other")
            above.append((section.level, role))
        _read_body(outline, section, role)
    outline.title = outline.matter.get("title") or outline.title
    return outline


def role_of(heading: str) -> Role | None:
    """What a section of that name is for, if the name is a usual one."""
    found = _ROLE.fullmatch(_name(heading))
    return next((role for role in _ROLES if found and found[role]), None)


def names_a_section(heading: str) -> bool:
    """Whether it is a usual name alone, as "Problem details for all errors" is not."""
    name = _name(heading)
    if role_of(name) in ("context", "aside"):
        return all(
            role_of(word) or word in ("and", "statement", "considered") for word in name.split()
        )
    return role_of(name) is not None


def _has_title(sections: Sequence[Section]) -> bool:
    """Whether the first heading stands above all others, or else names no section or field."""
    first, *rest = (section for section in sections if section.heading)
    if rest and all(section.level > first.level for section in rest):
        return True
    is_field = _FIELD.fullmatch(_name(first.heading.partition(":")[0]))
    return not is_field and not names_a_section(first.heading)


def _name(written: str) -> str:
    """A heading or a label in lower case, without its numbering, pictures and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", written.lower())).lstrip("0123456789 ")


def _field_name(name: str) -> str:
    return "status" if role_of(name) == "status" else name.replace("superced", "supersed")


def _read_heading(outline: DocumentOutline, section: Section, inherited: Role) -> Role:
    """The role of its section. A heading such as `Status: Accepted` says something itself."""
    written, _, value = section.heading.partition(":")
    name, value = _name(written), value.strip("* ")
    # Of "Recommendation - Decision outcome", either part may be the usual name.
    names = [section.heading, name, *re.split(r" [-–—/] ", written)]
    role = next(filter(None, map(role_of, names)), None)
    if inherited in ("aside", "decision") and role in ("status", "context", "proposal"):
        return inherited  # an option's status, or the reason for one point
    if value and _FIELD.fullmatch(name):
        outline.labelled.setdefault(_field_name(name), value)
        return "head"
    if value and role == "decision":
        outline.passages.append(DocumentPassage(section.line, role, value))
    return role or ("other" if inherited == "status" else inherited)


def _read_body(outline: DocumentOutline, section: Section, role: Role) -> None:
    # Fields may also stand in a first section of any name, such as "Overview".
    is_opening = role == "other" and len(outline.having("head", "status")) == len(outline.passages)
    if role in ("head", "status") or is_opening:
        _read_labelled(outline, section, role)
    else:
        blocks = section.blocks()
        outline.passages += [
            DocumentPassage(b.line, role, b.text, b.kind == "item") for b in blocks
        ]


def _read_labelled(outline: DocumentOutline, section: Section, given: Role) -> None:
    """Text in which a label gives a field, and a label or a bold line may start a section."""
    role = given
    for piece in _pieces(section):
        if role == "status" and piece.block.ticked is False:
            continue
        name = _field_name(piece.label)
        if piece.value and given == name == "status":
            outline.passages.append(DocumentPassage(piece.line, "status", piece.value))
        elif piece.value and _FIELD.fullmatch(name):
            outline.labelled.setdefault(name, piece.value)
            role = given if role == "status" else role
        elif len(name.split()) <= _LONGEST_SECTION_NAME and (named := role_of(name)):
            role = named
            if piece.value:
                outline.passages.append(DocumentPassage(piece.line, role, piece.value))
        else:
            is_item = piece.block.kind == "item"
            outline.passages.append(DocumentPassage(piece.line, role, piece.text, is_item))


def _pieces(section: Section) -> Iterator[_DocumentPiece]:
    for is_table, blocks in groupby(section.blocks(), lambda block: block.kind == "row"):
        if is_table:
            yield from _table_pieces(list(blocks))
        else:
            for block in blocks:
                yield from _block_pieces(block)


def _block_pieces(block: Block) -> list[_DocumentPiece]:
    pieces: list[_DocumentPiece] = []
    for number, line in enumerate(block.lines, block.line):
        for text in filter(None, map(str.strip, _NEXT_FIELD.split(line))):
            label = _LABEL.match(text) or _BOLD_LINE.fullmatch(text)
            if label:
                pieces.append(
                    _DocumentPiece(number, _name(label["name"]), text[label.end() :], text, block)
                )
            elif pieces and _continues(pieces[-1], text):
                last = pieces[-1]
                value = f"{last.value}\n{text}".strip()
                pieces[-1] = last._replace(value=value, text=f"{last.text}\n{text}")
            else:
                pieces.append(_DocumentPiece(number, "", text, text, block))
    return pieces


def _continues(piece: _DocumentPiece, line: str) -> bool:
    """Whether a line goes on with the piece before. A field ends with its line, unless it wraps."""
    if not (piece.value and _FIELD.fullmatch(piece.label)):
        return not line.startswith("**") or piece.text.endswith(_UNFINISHED)
    return piece.value.endswith(_UNFINISHED) or line[0].islower() or line[0] in "[("


def _table_pieces(blocks: list[Block]) -> Iterator[_DocumentPiece]:
    """A table of fields has their names down its first column, or across the top of one row."""
    rows = [(block, cells_of(block)) for block in blocks if block.text.strip("|-:= ")]
    names = [_name(cell) for cell in rows[0][1]] if rows else []
    is_across = len(rows) == 2 and any(map(_FIELD.fullmatch, names[1:]))
    if is_across or (len(rows) == 2 and len(names) > 2):
        block, values = rows[1]
        for name, value in zip(names, values, strict=False):
            yield _DocumentPiece(block.line, name, value, f"{name}: {value}", block)
        return
    for block, (first, *rest) in rows:
        label = _name(first) if len(rest) == 1 and rest[0] else ""
        yield _DocumentPiece(block.line, label, " ".join(rest), block.text, block)
