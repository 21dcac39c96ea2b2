"""Whether a call, as it is written, still fits a changed signature."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from repobrain.model.code import Parameter

if TYPE_CHECKING:
    from tree_sitter import Node


class Argument(NamedTuple):
    keyword: str
    text: str


@dataclass(frozen=True, slots=True)
class Signature:
    positional: tuple[str, ...]
    keyword_only: tuple[str, ...]
    required: frozenset[str]
    more_positional: bool
    more_keywords: bool

    @classmethod
    def of(cls, parameters: Sequence[Parameter]) -> Signature:
        return cls(
            positional=tuple(p.name for p in parameters if p.role == "positional"),
            keyword_only=tuple(p.name for p in parameters if p.role == "keyword"),
            required=frozenset(p.name for p in parameters if p.is_required),
            more_positional=any(p.role == "more_positional" for p in parameters),
            more_keywords=any(p.role == "more_keywords" for p in parameters),
        )


def first_call(
    source: bytes, matches: Sequence[dict[str, list[Node]]], line: int, names: Collection[str]
) -> list[Argument] | None:
    """The arguments of the first call of one of these names, from that line on.

    `matches` are those of a language's calls.scm. None if there is no such call, or it spreads.
    """
    from repobrain.analysis.syntax import line_of, parts_of, source_of

    def captured(name: str) -> list[Node]:
        return [node for match in matches for node in match.get(name, ())]

    calls = [
        (match["callee"][0].start_byte, match["arguments"][0])
        for match in matches
        if {"callee", "arguments"} <= match.keys()
        and line_of(match["arguments"][0]) >= line
        and source_of(source, match["callee"][0]) in names
    ]
    if not calls:
        return None
    keywords = {name.parent: source_of(source, name) for name in captured("keyword")}
    given = parts_of(listed := min(calls, key=lambda call: call[0])[1])
    if not {listed, *given}.isdisjoint(captured("spread")):
        return None
    receivers = captured("receiver")
    return [
        Argument(keywords.get(n, ""), source_of(source, n)) for n in given if n not in receivers
    ]


def misfit(arguments: Sequence[Argument], old: Signature, new: Signature, *, edited: bool) -> str:
    """How the call fails the new signature, or "". An `edited` caller may have reordered it."""
    keywords = [argument.keyword for argument in arguments if argument.keyword]
    count = len(arguments) - len(keywords)
    if count > len(new.positional) and not new.more_positional:
        return "passes too many arguments"
    known = (*new.positional, *new.keyword_only)
    if unknown := [name for name in keywords if name not in known and not new.more_keywords]:
        return f"passes {unknown[0]}, which is gone"
    given = {*new.positional[:count], *keywords}
    if missing := [name for name in known if name in new.required - given]:
        return f"does not pass {missing[0]}"
    for was, now, (_, argument) in zip(
        old.positional[:count], new.positional, arguments, strict=False
    ):
        if was != now and was in known and (argument == was or (not edited and argument != now)):
            return f"passes {was} where {now} now stands"
    return ""


def is_stricter(old: Signature, new: Signature) -> bool:
    """Whether some call that fitted no longer does."""
    known = {*new.positional, *new.keyword_only}
    return bool(
        len(new.required) > len(old.required)
        or len(new.positional) < len(old.positional)
        or {*old.positional, *old.keyword_only} - known
        or new.positional[: len(old.positional)] != old.positional
        or new.required - old.required
    )
