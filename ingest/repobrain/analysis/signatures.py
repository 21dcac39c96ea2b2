"""Whether a call, as it is written, still fits a changed signature."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

_TYPE_ARGUMENTS = r"<(?:[^<>()\n]|<[^<>()\n]*>)*>"
_PIECES = re.compile(
    r"\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'|`[^`]*`"  # strings
    r"|(?:#|//) [^\n]*|/\*.*?\*/"  # comments
    r"|(?<![^(, ])/(?![\s,)])(?:\\.|[^/\\\n])+/"  # regular expressions
    rf"|(?<=\w){_TYPE_ARGUMENTS}|=>|->|[^\s]|\s+",
    re.DOTALL,
)
_KEYWORD = re.compile(r"(\w+)\s*=(?![=>])")
_RECEIVERS = ("self", "cls", "this")


@dataclass(frozen=True, slots=True)
class Signature:
    positional: tuple[str, ...]
    keyword_only: tuple[str, ...]
    required: frozenset[str]
    more_positional: bool
    more_keywords: bool


def parameters_of(header: str) -> list[str] | None:
    """The first parentheses that are not inside type parameters."""
    depth = 0
    for piece in re.finditer(r"=>|[<>(]", header):
        if piece[0] == "(" and not depth:
            return _listed(header, piece.start(), "([{<")
        depth += (piece[0] == "<") - (piece[0] == ">")
    return None


def read_signature(header: str) -> Signature | None:
    parameters = parameters_of(header)
    if parameters is None:
        return None
    positional: list[str] = []
    keyword_only: list[str] = []
    required, starred, rest, keywords = set(), False, False, False
    for at, parameter in enumerate(parameters):
        name = re.sub(r"^(?:(?:public|private|protected|readonly) )+", "", parameter)
        name = re.split(r"[\s:=?]", name)[0] if name[0] not in "{[" else f"argument {at + 1}"
        if name.startswith("**"):
            keywords = True
        elif name.startswith(("*", "...")):
            starred, rest = True, name != "*"
        elif name != "/" and not (at == 0 and name in _RECEIVERS):
            (keyword_only if starred else positional).append(name)
            if not re.search(r"^[\w ]+\?|=(?!>)", parameter):
                required.add(name)
    return Signature(tuple(positional), tuple(keyword_only), frozenset(required), rest, keywords)


def arguments_of(code: str, names: Sequence[str]) -> list[str] | None:
    """Of the first call of one of these names. None if there is none, or it spreads a list."""
    named = "|".join(map(re.escape, names))
    call = re.search(rf"(?<!def )(?<![\w$])(?:{named})(?:{_TYPE_ARGUMENTS}|\?\.)?\s*\(", code)
    arguments = _listed(code, call.end() - 1, "([{") if call else None
    if arguments is None or any(argument.startswith(("*", "...")) for argument in arguments):
        return None
    return (
        arguments[1:]
        if arguments[:1] == ["self"] and call and call[0].startswith("__")
        else arguments
    )


def misfit(arguments: Sequence[str], old: Signature, new: Signature, *, edited: bool) -> str:
    """How the call fails the new signature, or "". An `edited` caller may have reordered it."""
    keywords = [match[1] for match in map(_KEYWORD.match, arguments) if match]
    count = len(arguments) - len(keywords)
    if count > len(new.positional) and not new.more_positional:
        return "passes too many arguments"
    known = (*new.positional, *new.keyword_only)
    if unknown := [name for name in keywords if name not in known and not new.more_keywords]:
        return f"passes {unknown[0]}, which is gone"
    given = {*new.positional[:count], *keywords}
    if missing := [name for name in known if name in new.required - given]:
        return f"does not pass {missing[0]}"
    for was, now, argument in zip(old.positional[:count], new.positional, arguments, strict=False):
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


def _listed(text: str, start: int, openers: str) -> list[str] | None:
    """The comma-separated items in the parentheses that open at `start`."""
    closers = {")]}>"["([{<".index(opener)] for opener in openers}
    items, depth = [""], 0
    for piece in _PIECES.findall(text[start + 1 :]) if start >= 0 else ():
        depth += (piece in set(openers)) - (piece in closers)
        if depth < 0:
            return [item.strip() for item in items if item.strip()]
        if piece == "," and depth == 0:
            items.append("")
        elif not piece.startswith(("# ", "// ", "/*")):
            items[-1] += piece
    return None
