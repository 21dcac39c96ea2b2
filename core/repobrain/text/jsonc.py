"""JSON with comments and trailing commas: reading it, and editing it so that the rest stays."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Route = Sequence[str | int]

_SKIPPED = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\r\n]*|/\*[^\n]*?\*/)?(?=\r?\n)")
_DEEPEST = 100
_DECODER = json.JSONDecoder()


@dataclass(slots=True)
class _Node:
    start: int
    end: int = 0
    value: Any = None
    key: str | int = 0
    member_start: int = 0  # of its key, inside an object
    comma: int | None = None  # the one after it
    children: list[_Node] = field(default_factory=list)


def loads(text: str) -> Any:
    """Raises json.JSONDecodeError, which has the line."""
    return _root(text).value


def put(text: str, route: Route, value: Any) -> str:
    """Set a member, or with an index one past the end, append. Missing objects are made."""
    parent = _root(text)
    for depth, key in enumerate(route):
        child = _child(parent, key)
        if child is None:
            for inner in reversed(route[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return _append(text, parent, key, value)
        parent = child
    rendered = _render(text, value, _indent_at(text, parent.member_start))
    return text[: parent.start] + rendered + text[parent.end :]


def remove(text: str, route: Route) -> str:
    parent = node = _root(text)
    for key in route:
        parent, found = node, _child(node, key)
        if found is None:
            return text
        node = found
    before = text[: node.member_start].rstrip(" \t")
    after = text[node.end :]
    if node.comma is not None:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif len(parent.children) > 1 and (comma := parent.children[-2].comma) is not None:
        before = before[:comma] + before[comma + 1 :]
    if re.match(r"[ \t]*\r?\n", after):
        before = before.removesuffix("\n").removesuffix("\r")
    elif before.endswith("\n"):
        before += _indent_at(text, node.member_start)
    result = before + after
    end = parent.end - (len(text) - len(result))
    if not result[parent.start + 1 : end - 1].strip():
        return result[: parent.start + 1] + result[end - 1 :]
    return result


def _child(parent: _Node, key: str | int) -> _Node | None:
    return next((child for child in reversed(parent.children) if child.key == key), None)


def _append(text: str, parent: _Node, key: str | int, value: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    outer = _indent_at(text, parent.start)
    indent = outer + _indent_unit(text)
    member = (f"{json.dumps(key)}: " if isinstance(key, str) else "") + _render(text, value, indent)
    if not parent.children:
        inside = text[parent.start + 1 : parent.end - 1].rstrip()
        body = f"{inside}{newline}{indent}{member}{newline}{outer}"
        return text[: parent.start + 1] + body + text[parent.end - 1 :]
    last = parent.children[-1]
    at = last.end if last.comma is None else last.comma + 1
    remark = _REST_OF_LINE.match(text, at)
    line_end = remark.end() if remark else at
    before, after = (",", "") if last.comma is None else ("", ",")
    return (
        f"{text[:at]}{before}{text[at:line_end]}{newline}{indent}{member}{after}{text[line_end:]}"
    )


def _render(text: str, value: Any, indent: str) -> str:
    rendered = json.dumps(value, indent=_indent_unit(text), ensure_ascii=False)
    return rendered.replace("\n", ("\r\n" if "\r\n" in text else "\n") + indent)


def _indent_unit(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip(text: str, position: int) -> int:
    skipped = _SKIPPED.match(text, position)
    return skipped.end() if skipped else position


def _root(text: str) -> _Node:
    node = _parse(text, _skip(text, 0), 0)
    if (end := _skip(text, node.end)) != len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return node


def _parse(text: str, start: int, depth: int) -> _Node:
    node = _Node(start, member_start=start)
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        node.value, node.end = _DECODER.raw_decode(text, start)
        return node
    if depth > _DEEPEST:
        raise json.JSONDecodeError("Nested too deeply", text, start)
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if node.children and node.children[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        key, value_start = _key(text, at) if closer == "}" else (len(node.children), at)
        child = _parse(text, value_start, depth + 1)
        child.key, child.member_start = key, at
        node.children.append(child)
        at = _skip(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, _skip(text, at + 1)
    members = {child.key: child.value for child in node.children}
    node.value, node.end = members if closer == "}" else list(members.values()), at + 1
    return node


def _key(text: str, start: int) -> tuple[str | int, int]:
    """The key, and where its value starts."""
    if not text.startswith('"', start):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, start)
    key, end = _DECODER.raw_decode(text, start)
    if not text.startswith(":", colon := _skip(text, end)):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _skip(text, colon + 1)
