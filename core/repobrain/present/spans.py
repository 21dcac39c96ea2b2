"""Spans: pieces of text with a role. Each printer decides how a role looks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

Role = Literal["plain", "strong", "aside", "reference", "place", "doubt", "good", "bad"]
Audience = Literal["people", "models"]


class Span(NamedTuple):
    text: str
    role: Role = "plain"
    url: str = ""
    is_said: bool = False  # someone wrote it, so a model gets it quoted, as data
    only: Audience | None = None


Cell = str | Span | Sequence["Cell"]


def _in_role(role: Role) -> Callable[[str], Span]:
    return lambda text: Span(text, role)


strong = _in_role("strong")
aside = _in_role("aside")
reference = _in_role("reference")  # what can be cited or typed: a change, an id, a command
doubt = _in_role("doubt")
good = _in_role("good")
bad = _in_role("bad")


def said(text: str, role: Role = "plain") -> Span:
    return Span(text, role, is_said=True)


def quotation(text: str, role: Role = "plain") -> list[Span]:
    """What someone said, in quotation marks for a person too."""
    return [*for_people(Span(f"“{text}”", role)), *for_models(said(text))]


def linked(span: Span, url: str | None) -> Span:
    return span._replace(url=url or "")


def for_people(*cells: Cell) -> list[Span]:
    """What is not worth a model's tokens, or names a command."""
    return [span._replace(only="people") for span in spans_of(cells, "people")]


def for_models(*cells: Cell) -> list[Span]:
    """What a person sees from colour and layout, or names a tool."""
    return [span._replace(only="models") for span in spans_of(cells, "models")]


def spans_of(cell: Cell, audience: Audience) -> list[Span]:
    """The spans of a cell that an audience gets, without the empty ones."""
    if isinstance(cell, str):
        cell = Span(cell)
    if isinstance(cell, Span):
        return [cell] if cell.text and cell.only in (None, audience) else []
    return [span for part in cell for span in spans_of(part, audience)]
