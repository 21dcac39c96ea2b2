"""Which pieces of syntax are definitions, and what they are called."""

from __future__ import annotations

import re
from typing import Final, Literal, NamedTuple

from tree_sitter import Node

from repobrain.analysis.languages.typescript.syntax import (
    CLASS_DECLARATIONS,
    FIELDS,
    FUNCTION_DECLARATIONS,
    FUNCTIONS,
    has_word,
    unwrapped,
)
from repobrain.analysis.syntax import parts_of, source_of

# An "object" only lends its name to its methods. A "member" is assigned to `this`. A "field"
# is a variable of a class or a type.
Role = Literal[
    "function",
    "setter",
    "member",
    "class",
    "object",
    "test",
    "suite",
    "hook",
    "variable",
    "field",
    "type",
]

HOLDERS: Final = frozenset(
    {"variable_declarator", "pair", "assignment_expression", "export_statement", "call_expression"}
    | {"method_definition", "function_expression", "generator_function", "class"}
    | FIELDS
    | FUNCTION_DECLARATIONS
    | CLASS_DECLARATIONS
)
# These give back the function that they are given, in effect.
TRANSPARENT_WRAPPERS: Final = frozenset({"memo", "forwardRef", "useCallback", "observer"})

_TESTING: Final = re.compile(
    rb"(?:(?:QUnit|Deno|t|test|vitest)\.)?"
    rb"(?:(?P<hook>(?:before|after)(?:Each|All)?)|(?P<suite>[xf]?describe|suite|context)"
    rb"|(?<=QUnit\.)(?P<module>module)|[xf]?it|test|specify)"
    rb"(?:\s*\.(?:only|skip|todo|each|for|concurrent|sequential|serial|parallel|fails|failing"
    rb"|skipIf|runIf|if|fixme|shuffle)\b(?:\s*[(`].*[)`])?)*",
    re.DOTALL,
)
_DOTTED: Final = re.compile(r"[\w$#]+(?:\.[\w$#]+)*")
_EXPORTS: Final = re.compile(r"^(?:module\.exports|exports|window|globalThis)(?:\.|$)")
_EXPORT: Final = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")
_ESCAPED_QUOTE: Final = re.compile(r"""\\(['"`])""")
_LAYOUT: Final = re.compile(r"""[\s'"(),;\\]""")
_BLANKS: Final = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
COMPUTING: Final = frozenset(
    "map flatMap filter find findIndex findLast reduce some every sort toSorted then catch "  # noqa: SIM905
    "finally from replace replaceAll setTimeout setInterval".split()
)
_LONGEST_NAME: Final = 200


class NamedNode(NamedTuple):
    name: str
    role: Role
    value: Node  # the function or class itself
    label: Node | None  # where the name is written


def definition_at(source: bytes, node: Node, kind: str, at_top: bool) -> NamedNode | None:
    """`kind` is the node's type, one of HOLDERS. `at_top` says that no block is around it."""
    field = node.child_by_field_name
    if kind == "call_expression":
        return _test_block(source, node)
    if kind == "export_statement":
        declared = field("declaration")
        if declared and declared.type in CLASS_DECLARATIONS and field("decorator"):
            return definition_at(source, declared, declared.type, at_top)
        return _default(source, field("value"), at_top)
    if kind == "assignment_expression":
        return _assigned(source, field("left"), field("right"), at_top)
    label = field("name") or field("key") or field("property")
    if label is None:
        return None
    if kind in ("variable_declarator", "pair") or kind in FIELDS:
        held = _held(source, field("value"), at_top and kind != "pair")
        if held is None or label.type.endswith("_pattern"):
            return None
        return NamedNode(property_name(source, label), *held, label)
    role: Role = "class" if "class" in kind else "function"
    if kind == "method_definition" and has_word(node, "set"):
        role = "setter"
    return NamedNode(property_name(source, label), role, node, label)


def property_name(source: bytes, node: Node) -> str:
    text = source_of(source, node)
    if node.type == "string":
        return tidy(_ESCAPED_QUOTE.sub(r"\1", text[1:-1])) or '""'
    return tidy(_LAYOUT.sub("", text)) if node.type == "computed_property_name" else text


def callee_name(source: bytes, call: Node) -> str:
    callee = call.child_by_field_name("function")
    if callee and callee.type == "member_expression":
        callee = callee.child_by_field_name("property")
    return source_of(source, callee) if callee and callee.child_count == 0 else ""


def exported_name(source: bytes, place: Node | None) -> str | None:
    """What an assignment there exports in CommonJS: "" for the whole module, None for nothing."""
    found = _EXPORT.fullmatch(source_of(source, place))
    return (found[1] or "") if found else None


def _held(source: bytes, value: Node | None, may_wrap: bool) -> tuple[Role, Node] | None:
    value = unwrapped(value)
    if value is None:
        return None
    kind = value.type
    if kind in FUNCTIONS:
        return "function", value
    if kind == "class":
        return "class", value
    if kind == "object":
        return "object", value
    if kind == "call_expression":
        name = callee_name(source, value)
        if name in TRANSPARENT_WRAPPERS or (may_wrap and name not in COMPUTING):
            for argument in parts_of(value.child_by_field_name("arguments")):
                if argument.type in FUNCTIONS:
                    return "function", argument
                is_call = argument.type == "call_expression"
                if is_call and callee_name(source, argument) in TRANSPARENT_WRAPPERS:
                    return _held(source, argument, False)
                if argument.type == "object" and name == "freeze":
                    return "object", argument
    return None


def _default(source: bytes, value: Node | None, at_top: bool) -> NamedNode | None:
    held = _held(source, value, at_top)
    if held is None or held[0] == "object":
        return None
    label = held[1].child_by_field_name("name")
    return NamedNode(source_of(source, label) or "default", *held, label)


def _assigned(
    source: bytes, left: Node | None, right: Node | None, at_top: bool
) -> NamedNode | None:
    held = _held(source, right, False)
    if held is None or left is None:
        return None
    place = "".join(source_of(source, left).split())
    if not _DOTTED.fullmatch(place):
        return None
    name = _EXPORTS.sub("", place).replace(".prototype.", ".").removesuffix(".prototype")
    if not name:
        return _default(source, right, at_top)
    role, value = held
    if name.startswith("this."):
        name, role = name.removeprefix("this."), "member" if role == "function" else role
    return NamedNode(name, role, value, left.child_by_field_name("property") or left)


def _test_block(source: bytes, call: Node) -> NamedNode | None:
    callee = call.child(0)
    found = callee and _TESTING.fullmatch(source, callee.start_byte, callee.end_byte)
    if not found:
        return None
    arguments = parts_of(call.child_by_field_name("arguments"))
    body = next((each for each in reversed(arguments) if each.type in FUNCTIONS), None)
    if body is None:
        return None
    if found["hook"]:
        return NamedNode(found["hook"].decode(), "hook", body, None)
    if body == arguments[0]:
        return None
    role: Role = "suite" if found["suite"] or found["module"] else "test"
    return NamedNode(tidy(_title(source, arguments[0])) or "untitled", role, body, arguments[0])


def _title(source: bytes, node: Node) -> str:
    if node.type == "string":
        return _ESCAPED_QUOTE.sub(r"\1", source_of(source, node)[1:-1])
    if node.type != "template_string":
        return _LAYOUT.sub("", source_of(source, node))
    pieces = ((source_of(source, part), part.type) for part in node.named_children)
    return "".join(
        _LAYOUT.sub("", text) if kind == "template_substitution" else text for text, kind in pieces
    )


def tidy(name: str) -> str:
    """On one line, and without the `::` that ends the path in an id."""
    return re.sub(":{2,}", ":", _BLANKS.sub(" ", name)[:_LONGEST_NAME]).strip(": ")
