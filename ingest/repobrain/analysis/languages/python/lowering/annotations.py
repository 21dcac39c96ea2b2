"""An annotation as an expression that gives the values which it describes."""

from __future__ import annotations

import re
from typing import Final

from tree_sitter import Node

from repobrain.analysis.languages.python import ir, values
from repobrain.analysis.languages.python.lowering.syntax import (
    dotted,
    parser,
    string_content,
    text_of,
)
from repobrain.analysis.syntax import line_of, parts_of

MAX_DEPTH: Final = 12
_SAYS_NOTHING: Final = frozenset(
    {"Any", "object", "Self", "Callable", "type", "Type", "TypeAlias", "Final"}
)
_FIRST_ARGUMENT: Final = frozenset(
    {"classvar", "final", "required", "notrequired", "awaitable", "initvar", "mapped"}
)
# These give their first argument when iterated over, entered or asked with `get`.
_HOLDERS: Final = re.compile(
    r"list|deque|queue|contextvar|collection|reversible"
    r"|(mutable|frozen|abstract|weak)?(set|sequence)"
    r"|(async)?(iterable|iterator|generator)|(abstract)?(async)?contextmanager|(values|keys)view"
)
_MAPPINGS: Final = ("dict", "mapping", "dictionary", "chainmap", "mappingproxytype")


def either(alternatives: list[ir.Expression]) -> ir.Expression:
    kept = [one for one in alternatives if one is not None]
    if len(kept) > 1 and ir.PLAIN in kept:
        kept = [ir.PLAIN, *(one for one in kept if one != ir.PLAIN)]
    return (ir.EITHER, kept) if len(kept) > 1 else kept[0] if kept else None


def wrapped(tag: int, content: ir.Expression) -> ir.Expression:
    return ir.PLAIN if content is None or content == ir.PLAIN else (ir.WRAP, tag, content)


def annotation(node: Node | None, read: set[str], depth: int = 0) -> ir.Expression:
    """Adds the names that it uses to `read`."""
    if node is None or depth > MAX_DEPTH:
        return None
    kind = node.type
    if names := dotted(node):
        if names[-1] in _SAYS_NOTHING:
            return None
        return (ir.INSTANCE_OF, _named(names, read))
    if kind == "call":
        return (ir.METADATA, _call_of_names(node, read))
    if kind == "string":
        quoted = parser().parse(string_content(node).strip().encode()).root_node
        return annotation(quoted, read, depth + 1)
    parts = parts_of(node)
    if kind == "generic_type" and len(parts) == 2:
        return _generic(parts[0], parts_of(parts[1]), read, depth + 1)
    if kind == "subscript":
        return _generic(parts[0], parts[1:], read, depth + 1)
    if kind in ("union_type", "binary_operator", "parenthesized_expression"):
        return either([annotation(part, read, depth + 1) for part in parts])
    if kind in ("type", "module", "expression_statement") and parts:
        return annotation(parts[0], read, depth)
    return None


def _named(names: ir.Dotted, read: set[str]) -> ir.Expression:
    read.add(names[0])
    expression: ir.Expression = names[0]
    for name in names[1:MAX_DEPTH]:
        expression = (ir.ATTRIBUTE, expression, name)
    return expression


def _call_of_names(node: Node | None, read: set[str], depth: int = 0) -> ir.Expression:
    """As much of an expression as is made of names and calls."""
    if node is None or node.type not in ("call", "keyword_argument") or depth > MAX_DEPTH:
        return _named(names, read) if (names := dotted(node)) else None
    if node.type == "keyword_argument":
        return _call_of_names(node.child_by_field_name("value"), read, depth + 1)
    parts = [node.child(0), *parts_of(node.child_by_field_name("arguments"))]
    callee, *arguments = (_call_of_names(part, read, depth + 1) for part in parts)
    return (ir.CALL, callee, arguments, [], line_of(node))


def aliased_type(assignment: Node, value: Node | None) -> Node | None:
    """The annotation that `NAME = value` gives a name to, if it looks like one."""
    if value is None:
        return None
    if text_of(assignment.child_by_field_name("type")).endswith("TypeAlias"):
        return value
    head = "".join(dotted(value.child(0))[-1:]) if value.type in ("subscript", "call") else ""
    if value.type == "subscript":
        is_generic = head.lower() in ("optional", "union", "tuple", "type", "callable", "annotated")
        return (
            value
            if is_generic or _HOLDERS.fullmatch(head.lower()) or head.lower() in _MAPPINGS
            else None
        )
    if head == "TypeVar":
        options = parts_of(value.child_by_field_name("arguments"))
        return next(
            (
                o.child_by_field_name("value")
                for o in options
                if o.type == "keyword_argument" and text_of(o.child(0)) == "bound"
            ),
            None,
        )
    return None


def _generic(base: Node, arguments: list[Node], read: set[str], depth: int) -> ir.Expression:
    name = text_of(base).rpartition(".")[2].lower()
    if name == "literal" or not arguments:
        return ir.PLAIN
    inner = [annotation(argument, read, depth) for argument in arguments]
    if name in ("optional", "union"):
        return either(inner)
    if name == "annotated":
        return either([inner[0], *(one for one in inner[1:] if one and one[0] == ir.METADATA)])
    if name in _FIRST_ARGUMENT:
        return inner[0]
    if name == "coroutine":
        return inner[-1]
    if name == "type":
        return inner[0] and (ir.ATTRIBUTE, inner[0], "__class__")
    if name == "callable":
        return inner[-1] and (ir.WRAP, values.RESULT, inner[-1])
    if name == "tuple" and text_of(arguments[-1]) != "...":
        shown = enumerate(inner[: values.MAX_POSITIONS])
        return either([wrapped(values.POSITION + place, one) for place, one in shown])
    own = annotation(base, read, depth)
    if _HOLDERS.fullmatch(name) or name == "tuple":
        return either([own, wrapped(values.ITEM, inner[0])])
    if name.endswith(_MAPPINGS):
        return either([own, wrapped(values.KEY, inner[0]), wrapped(values.ENTRY, inner[-1])])
    return own
