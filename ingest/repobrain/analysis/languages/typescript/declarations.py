"""The definitions that take no part in the names of others.

They are variables, types, and functions that are written as an argument of a framework's call.
Memories hold the keys of what `naming` finds, so nothing here may change one of those.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from repobrain.analysis.languages.typescript import frameworks
from repobrain.analysis.languages.typescript.naming import (
    COMPUTING,
    NamedNode,
    callee_name,
    exported_name,
    property_name,
    tidy,
)
from repobrain.analysis.languages.typescript.syntax import (
    FIELDS,
    FUNCTIONS,
    PARAMETER_MODIFIERS,
    bound_names,
    first_part,
    unwrapped,
)
from repobrain.analysis.syntax import parts_of, source_of

_TYPES: Final = frozenset({"interface_declaration", "type_alias_declaration", "enum_declaration"})
_SIGNATURES: Final = frozenset({"property_signature", "method_signature"})
_COMPOSITE_TYPES: Final = frozenset({"object_type", "intersection_type", "union_type"})
_MOST_WRAPPERS: Final = 6
DECLARERS: Final = (
    _TYPES
    | _SIGNATURES
    | FIELDS
    | {"variable_declarator", "assignment_expression", "export_statement", "pair"}
    | {"enum_assignment", "required_parameter", "optional_parameter"}
)


def declarations_at(source: bytes, node: Node, kind: str, is_outer: bool) -> list[NamedNode]:
    """What a node declares. `kind` is its type, and `is_outer` says that no function is around."""
    field = node.child_by_field_name
    if kind.endswith("_parameter"):
        return _parameter_property(source, node)
    if kind == "pair":
        return _pair(source, node, is_outer)
    label = field("name") or field("property")
    if label and kind in _TYPES:
        return [NamedNode(source_of(source, label), "type", node, label)]
    if label and kind != "variable_declarator":
        is_member = kind not in _SIGNATURES or _is_of_named_type(node)
        return [NamedNode(property_name(source, label), "field", node, label)] if is_member else []
    if not is_outer:
        return []
    if kind == "export_statement":
        return _holding(source, "default", node, field("value"), None)
    if kind == "assignment_expression":
        return _assigned_export(source, node)
    return _variables(source, node, label) if label else []


def _parameter_property(source: bytes, node: Node) -> list[NamedNode]:
    """The field in `constructor(private name: string)`."""
    children = node.children
    modifiers = children if children[0].type == "decorator" else children[:1]
    is_field = any(child.type in PARAMETER_MODIFIERS for child in modifiers)
    label = node.child_by_field_name("pattern") if is_field else None
    return [NamedNode(source_of(source, label), "field", node, label)] if label else []


def _assigned_export(source: bytes, node: Node) -> list[NamedNode]:
    """For `exports.name = …` and `module.exports = …`."""
    target, value = node.child_by_field_name("left"), unwrapped(node.child_by_field_name("right"))
    name = exported_name(source, target)
    if name is None or value is None or (not name and value.type == "object"):
        return []
    return _holding(source, name or "default", node, value, target)


def _variables(source: bytes, declarator: Node, label: Node) -> list[NamedNode]:
    value = declarator.child_by_field_name("value")
    if _is_import(source, value) or _is_of_loop(declarator):
        return []
    if label.type == "identifier" and (function := _wrapped(source, value)):
        return [NamedNode(source_of(source, label), "function", function, label)]
    names = [label] if label.type == "identifier" else list(bound_names(label))
    return [NamedNode(source_of(source, name), "variable", declarator, name) for name in names]


def handlers_in(source: bytes, call: Node) -> Iterator[NamedNode]:
    """The anonymous functions that a call such as `app.get('/users', …)` registers."""
    verb = callee_name(source, call)
    if verb not in frameworks.REGISTERING or call.children[0].type != "member_expression":
        return
    arguments = parts_of(call.child_by_field_name("arguments"))
    path = _path(source, arguments) or _path_of_chain(source, call)
    for argument in arguments:
        function = argument if _is_anonymous(argument) else _wrapped(source, argument)
        parameters = parts_of(function and function.child_by_field_name("parameters"))
        if function and (path or (verb == "use" and len(parameters) > 1)):
            yield NamedNode(f"[{tidy(f'{verb.upper()} {path}')}]", "function", function, None)


def _path(source: bytes, arguments: list[Node]) -> str:
    if not arguments or arguments[0].type not in ("string", "template_string"):
        return ""
    text = source_of(source, arguments[0])[1:-1]
    return text.replace("[", "(").replace("]", ")") if text.startswith(("/", "*", "${")) else ""


def _path_of_chain(source: bytes, call: Node | None) -> str:
    """In `router.route('/users').get(…).post(…)`."""
    while call and call.type == "call_expression" and call.children[0].type == "member_expression":
        if callee_name(source, call) == "route":
            arguments = parts_of(call.child_by_field_name("arguments"))
            return _path(source, arguments) if len(arguments) == 1 else ""
        call = call.children[0].child_by_field_name("object")
    return ""


def _pair(source: bytes, node: Node, is_outer: bool) -> list[NamedNode]:
    label, value = node.child_by_field_name("key"), unwrapped(node.child_by_field_name("value"))
    if label is None or value is None:
        return []
    if value.type == "call_expression":
        if callee_name(source, value) in frameworks.PROCEDURE_GROUPS:
            return [NamedNode(property_name(source, label), "object", value, label)]
        is_procedure = callee_name(source, value) in frameworks.PROCEDURES
        last = parts_of(value.child_by_field_name("arguments"))[-1:]
        function = last[0] if is_procedure and last else is_outer and _wrapped(source, value)
        if function and _is_anonymous(function):
            return [NamedNode(property_name(source, label), "function", function, label)]
    around = is_outer and node.parent and node.parent.parent
    if around and exported_name(source, around.child_by_field_name("left")) == "":
        return _holding(source, property_name(source, label), node, value, label)
    return []


def _holding(
    source: bytes, name: str, node: Node, value: Node | None, label: Node | None
) -> list[NamedNode]:
    """An export, unless it only passes on what is defined elsewhere."""
    value = unwrapped(value)
    if value is None or value.type == "identifier" or _is_import(source, value):
        return []
    if value.type == "assignment_expression":  # exports = module.exports = …
        return []
    wrapped = _wrapped(source, value)
    return [NamedNode(name, "function" if wrapped else "variable", wrapped or node, label)]


def _wrapped(source: bytes, value: Node | None) -> Node | None:
    """The anonymous function in `withAuth(withLog(() => …))`."""
    value = unwrapped(value)
    for _ in range(_MOST_WRAPPERS):
        if not value or value.type != "call_expression" or callee_name(source, value) in COMPUTING:
            break
        if value.children[0].type == "member_expression":
            break
        arguments = parts_of(value.child_by_field_name("arguments"))
        if function := next(filter(_is_anonymous, arguments), None):
            return function
        value = arguments[0] if arguments else None
    return None


def _is_anonymous(node: Node) -> bool:
    return node.type in FUNCTIONS and node.child_by_field_name("name") is None


def _is_import(source: bytes, value: Node | None) -> bool:
    value = unwrapped(value)
    while value and value.type in ("member_expression", "await_expression"):
        value = unwrapped(first_part(value))
    if value is None or value.type != "call_expression":
        return False
    return source_of(source, value.children[0]) in ("require", "import")


def _is_of_loop(declarator: Node) -> bool:
    around = declarator.parent and declarator.parent.parent
    return around is not None and around.type == "for_statement"


def _is_of_named_type(member: Node) -> bool:
    around = member.parent
    while around and around.type in _COMPOSITE_TYPES:
        around = around.parent
    return around is not None and around.type in ("interface_body", "type_alias_declaration")
