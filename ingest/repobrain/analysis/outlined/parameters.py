"""Parameter lists, which grammars describe in much the same words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from repobrain.analysis.syntax import source_of
from repobrain.model.code import Parameter, Role

_NAMING_FIELDS = ("name", "pattern", "declarator")
_NAMES = ("identifier", "variable_name", "field_identifier")
# By the type of one of a parameter's nodes or of their children.
_ROLES: dict[str, Role] = {
    **dict.fromkeys(("self_parameter", "receiver_parameter", "block_parameter"), "other"),
    **dict.fromkeys(("...", "params", "splat_parameter", "variadic_parameter"), "more_positional"),
    "keyword_parameter": "keyword",
    "hash_splat_parameter": "more_keywords",
}
_BY_TEXT: tuple[tuple[re.Pattern[str], Role], ...] = (
    (re.compile(r"void$|this\s|(?:mut )?self\s*:"), "other"),
    (re.compile(r"vararg\s"), "more_positional"),
)
_NOT_THE_TYPE = re.compile(r"@[\w.]+(?:\(.*?\))?|^\[.*?\]|\b(?:final|this|params|va[lr])\s|=.*")


def parameters_of(source: bytes, parameters: Node) -> tuple[Parameter, ...]:
    found = []
    for nodes in _between_commas(parameters):
        text = " ".join(source[nodes[0].start_byte : nodes[-1].end_byte].decode().split())
        types = [each.type for node in nodes for each in (node, *node.children)]
        roles = [_ROLES[each] for each in types if each in _ROLES]
        roles += [role for pattern, role in _BY_TEXT if pattern.match(text)]
        role: Role = roles[0] if roles else "positional"
        has_default = "=" in types or nodes[0].child_by_field_name("value") is not None
        is_required = role in ("positional", "keyword") and not has_default
        declaring = list(takewhile(lambda node: node.type != "=", nodes))
        *sharing, last = [source_of(source, n).lstrip("$") for n in _names(declaring)] or [text]
        found += [Parameter(name, role, is_required, name) for name in sharing]  # a, b int
        own = text.split(",", len(sharing))[-1].strip()
        found.append(Parameter(last, role, is_required, own))
    return tuple(found)


def types_of(source: bytes, parameters: Node) -> list[str]:
    """The parameters as they are written, without names and defaults."""
    return [
        re.sub(rf"(?<=.)\b{re.escape(p.name)}\b(?=\W*$)|^{re.escape(p.name)}\s*:", "", bare)
        for p in parameters_of(source, parameters)
        for bare in [_NOT_THE_TYPE.sub("", p.text).strip()]
    ]


def _between_commas(parameters: Node) -> Iterator[list[Node]]:
    nodes: list[Node] = []
    for child in parameters.children:
        if child.type == "," and nodes:
            yield nodes
            nodes = []
        elif not child.is_extra and child.type not in ("(", ")", "[", "]", ","):
            nodes.append(child)
    if nodes:
        yield nodes


def _names(nodes: list[Node]) -> list[Node]:
    for node in nodes:
        for field in _NAMING_FIELDS:
            if named := [n for n in node.children_by_field_name(field) if n.is_named]:
                return _names(named) if field == "declarator" else named
    if plain := [node for node in nodes if node.type in _NAMES]:
        return plain[:1] if len(plain) == len(nodes) else plain[-1:]
    inner = [child for node in nodes for child in node.named_children]
    return _names(inner) if inner else []
