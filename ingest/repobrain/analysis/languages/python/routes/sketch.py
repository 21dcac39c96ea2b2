"""A file's sketch: its assignments and calls with their strings, which inference leaves out.

Only a file that may hold a route or a request gets a whole one, and only one with string constants
gets one of its top level. An expression is None (unknown), a name, a bool, or a tuple that starts
with an operation.
"""

from __future__ import annotations

import builtins
import marshal
import re
import zlib
from collections.abc import Sequence
from typing import Any, Final, NamedTuple

from tree_sitter import Node

from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python.lowering.syntax import text_of
from repobrain.analysis.languages.python.routes import frameworks
from repobrain.analysis.syntax import line_of, parts_of
from repobrain.model.code import Definition

# Not a union of the forms, since compiled code would copy a tuple whose length it knew.
Expression = Any

# The operations, each with the form of its tuple.
TEXT: Final = 0
TextForm = tuple[int, list[str | tuple[Expression]]]  # written text, and what is filled in
ATTRIBUTE: Final = 1
AttributeForm = tuple[int, Expression, str]  # owner, name
CALL: Final = 2
# Callee, positional arguments, keyword arguments, line, column.
CallForm = tuple[int, Expression, list[Expression], dict[str, Expression], int, int]
LIST: Final = 3  # a dictionary's items are (key, value) lists
EITHER: Final = 6
ListForm = tuple[int, list[Expression]]  # items, or alternatives
ADD: Final = 4
FORMAT: Final = 5
BinaryForm = tuple[int, Expression, Expression]  # the two sides of `+` or `%`
EACH: Final = 7
EachForm = tuple[int, Expression]  # any of the operand's items
ITEM: Final = 8
ItemForm = tuple[int, Expression, int]  # operand, position
IMPORT: Final = 9  # only in a function, whose bindings the index drops
ImportForm = tuple[int, ir.Binding]

RETURNED: Final = "return"  # as an assigned name. One that starts with "." is set on `self`.

_MAX_DEPTH: Final = 40
_LONGEST_TEXT: Final = 300
# Each starts with a literal, which makes a search quick.
_SIGNS_OF_ROUTES: Final = [
    re.compile(sign)
    for sign in (
        rb"from (?:fastapi|starlette|flask|quart|sanic|ninja|rest_framework|celery|click|typer)",
        rb"import (?:fastapi|flask|celery|click|typer|rich_click|requests|httpx|aiohttp)\b",
        rb"from django\.(?:urls|conf\.urls|core\.management|shortcuts import.*reverse)",
        rb"\.(?:command|task|send_task|invoke|include_router|register_blueprint)[(\n]",
        rb"lient(?:\(\))?\.(?:get|post|put|patch|delete|request)\(",
        rb"""\(\s*f?["'](?:\{[\w.]+\}|%s)?/(?:[\w{<]|["'][,)])""",
        rb"""return f?["'](?:\{[\w.]+\})?/\w""",
        rb"""self\.\w+ = f?["'](?:\{[\w.]+\})?/\w""",
        rb"def \w*(?:settings|config)\(\)",
        rb"urlpatterns\b",
        rb"ROOT_URLCONF =",
    )
]
_CONSTANT: Final = re.compile(
    rb"""\n(?:    )?(?:[A-Z][A-Z_\d]+(?:: \w+)? = f?["'][\w{/.:}-]{1,80}["']"""
    rb"""|\w+(?:: \w+)? = [^\n"']{0,30}["']/)"""
)
_SECRET_NAME: Final = re.compile(r"secret|passw|token|key|credential", re.IGNORECASE)
_LOGIN: Final = re.compile(r"(?<=://)[^/@]*@")
_DEFINITIONS: Final = ("function_definition", "class_definition")


# The offset from which it holds, its value, and whether it may be skipped.
Assignment = tuple[int, Expression, bool]


class SketchScope(NamedTuple):
    line: int
    position: int
    decorators: list[Expression]
    defaults: dict[str, Expression]  # of parameters; else, and for the result, `Annotation()`
    assigned: dict[str, list[Assignment]]
    calls: list[tuple[int, Expression]]  # each with its offset


def sketch(root: Node, source: bytes, definitions: Sequence[Definition]) -> bytes:
    """Empty for most files."""
    is_whole = any(sign.search(source) for sign in _SIGNS_OF_ROUTES)
    if not is_whole and not _CONSTANT.search(b"\n" + source):
        return b""
    reader = _Sketcher(definitions, is_whole)
    reader.block(root, 0)
    return zlib.compress(marshal.dumps({k: tuple(s) for k, s in reader.scopes.items()}), 1)


def unpack(packed: bytes | None) -> dict[str, SketchScope]:
    scopes = marshal.loads(zlib.decompress(packed)) if packed else {}
    return {key: SketchScope._make(fields) for key, fields in scopes.items()}


def last_name(expression: Expression) -> str:
    """Of `a.b.name`, `name` or `name(…)`."""
    if type(expression) is tuple and expression[0] == CALL:
        return last_name(expression[1])
    if type(expression) is tuple:
        return expression[2] if expression[0] == ATTRIBUTE else ""
    return expression if type(expression) is str else ""


class _Sketcher:
    def __init__(self, definitions: Sequence[Definition], is_whole: bool) -> None:
        self._keys = {(d.line, d.name): d.key for d in definitions}
        self._is_whole = is_whole
        self._scope = SketchScope(1, 0, [], {}, {}, [])
        self._branches = 0
        self.scopes = {"": self._scope}

    def block(self, node: Node | None, depth: int) -> None:
        for child in node.named_children if node and depth < _MAX_DEPTH else ():
            self._statement(child, depth + 1)

    def _statement(self, node: Node, depth: int) -> None:
        kind, field = node.type, node.child_by_field_name
        if kind in _DEFINITIONS or kind == "decorated_definition":
            self._definition(node, depth)
        elif kind == "assignment":
            value = self._expression(field("right"))
            if field("right"):
                self._assign(field("left"), value, node.end_byte)
        elif kind == "augmented_assignment":
            self._extend(field("left"), self._expression(field("right")), node)
        elif kind in ("expression_statement", "block", "with_statement", "with_clause", "ERROR"):
            self.block(node, depth)
        elif not self._is_whole:
            return
        elif kind in ("import_statement", "import_from_statement"):
            self._import(node)
        elif kind in ("return_statement", "yield"):
            value = self._expression(_first(node))
            self._scope.assigned.setdefault(RETURNED, []).append((node.end_byte, value, True))
        elif kind == "for_statement" and (items := field("right")):
            self._assign(field("left"), (EACH, self._expression(items)), items.end_byte)
            self.block(field("body"), depth)
        elif kind == "with_item":
            self.block(node, depth)
        elif kind == "as_pattern" and (alias := field("alias")):
            self._assign(_first(alias), self._expression(_first(node)), node.end_byte)
        elif kind.endswith(("_statement", "_clause")):
            self._branches += 1
            self.block(node, depth)
            self._branches -= 1
        elif (call := self._expression(node)) and kind == "call" and call[2]:
            method, owner = last_name(call), _first(field("function") or node)
            if method in ("append", "insert", "extend"):
                added = call[2][-1]
                self._extend(owner, added if method == "extend" else (LIST, [added]), node)

    def _import(self, node: Node) -> None:
        origin = text_of(node.child_by_field_name("module_name"))
        module = origin.lstrip(".")
        for item in (
            node.children_by_field_name("name") if self._scope is not self.scopes[""] else ()
        ):
            name, _, alias = text_of(item).partition(" as ")
            name = name if alias else name.partition(".")[0]
            place = (len(origin) - len(module), module, name) if origin else (0, name, "")
            found = (node.end_byte, (IMPORT, (ir.IMPORTED, *place)), False)
            self._scope.assigned.setdefault(alias or name, []).append(found)

    def _extend(self, target: Node | None, added: Expression, statement: Node) -> None:
        # As if it always ran: each `+=` under a condition would double the alternatives.
        branches, self._branches = self._branches, 0
        self._assign(target, (ADD, self._expression(target), added), statement.end_byte)
        self._branches = branches

    def _assign(self, target: Node | None, value: Expression, position: int) -> None:
        if target is None:
            return
        if target.type in ("pattern_list", "tuple_pattern"):
            for place, part in enumerate(parts_of(target)):
                if part.type == "identifier":
                    self._assign(part, (ITEM, value, place), position)
            return
        name = re.sub(r"^(?:self|cls)\.", ".", text_of(target))
        if name.lstrip(".").isidentifier():
            found = (position, _unless_secret(name, value), self._branches > 0)
            self._scope.assigned.setdefault(name, []).append(found)

    def _definition(self, node: Node, depth: int) -> None:
        decorators = [_first(part) for part in node.children if part.type == "decorator"]
        node = node.child_by_field_name("definition") or node
        key = self._keys.get((line_of(node), text_of(node.child_by_field_name("name"))))
        if key is None or not (self._is_whole or node.type == "class_definition"):
            return
        outer = self._scope, self._branches
        scope = self._scope = self.scopes[key] = SketchScope(
            line_of(node), node.start_byte, [], {}, {}, []
        )
        self._branches = 0
        scope.decorators.extend(map(self._expression, decorators))
        for parameter in parts_of(node.child_by_field_name("parameters")):
            name = text_of(_first(parameter))
            default = self._expression(parameter.child_by_field_name("value"))
            if declared := parameter.child_by_field_name("type"):
                made: Expression = (CALL, self._expression(_first(declared)), [], {}, 0, 0)
                default = default if default and default[0] == TEXT else made
            if default:
                scope.defaults[name] = _unless_secret(name, default)
        if declared := node.child_by_field_name("return_type"):
            scope.defaults[RETURNED] = (CALL, self._expression(_first(declared)), [], {}, 0, 0)
        scope.calls.clear()  # those of the header are declarations
        self.block(node.child_by_field_name("body"), depth)
        self._scope, self._branches = outer

    def _expression(self, node: Node | None, depth: int = 0) -> Expression:
        if node is None or depth > _MAX_DEPTH:
            return None
        kind = node.type
        if kind == "identifier":
            return text_of(node)
        if kind == "string":
            return self._string(node, depth)
        if kind == "attribute":
            owner = self._expression(node.child(0), depth + 1)
            return (ATTRIBUTE, owner, text_of(node.child_by_field_name("attribute")))
        if kind == "call":
            return self._call(node, depth)
        if kind in ("true", "false"):
            return (LIST, [(TEXT, [kind])] if kind == "true" else [])
        if kind == "pair" and _SECRET_NAME.search(text_of(node.child(0))):
            return None
        parts = [self._expression(part, depth + 1) for part in parts_of(node)]
        if kind in ("list", "tuple", "set", "expression_list", "dictionary", "pair"):
            return (LIST, parts) if any(parts) or not parts else None
        if not any(parts):
            return None
        if kind == "binary_operator":
            operation = {"+": ADD, "%": FORMAT}.get(text_of(node.child_by_field_name("operator")))
            return None if operation is None or len(parts) != 2 else (operation, *parts)
        if kind == "concatenated_string":
            return (TEXT, [(part,) for part in parts])
        if kind in ("boolean_operator", "conditional_expression"):
            return (EITHER, [parts[0], parts[-1]])
        if kind == "list_splat":
            return (EACH, parts[0])
        return (
            parts[-1] if kind in ("await", "parenthesized_expression", "named_expression") else None
        )

    def _string(self, node: Node, depth: int) -> Expression:
        if node.end_byte - node.start_byte > _LONGEST_TEXT:
            return None
        start, *inner = node.named_children[:-1] or [node]
        prefix = text_of(start).lower()
        pieces: list[Any] = []
        for part in inner:
            if part.type == "interpolation":
                pieces.append((self._expression(_first(part), depth + 1),))
                continue
            text = text_of(part) if "r" in prefix else text_of(part).replace("\\\\", "\\")
            text = text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text
            pieces.append(_LOGIN.sub("", text) if "@" in text else text)
        return (TEXT, pieces)

    def _call(self, node: Node, depth: int) -> Expression:
        callee = self._expression(node.child(0), depth + 1)
        listed = node.child_by_field_name("arguments") or node
        positional, named = [], {}
        for argument in parts_of(listed):
            if argument.type == "keyword_argument":
                name = text_of(argument.child(0))
                value = self._expression(argument.child_by_field_name("value"), depth + 1)
                named[name] = _unless_secret(name, value)
            elif argument.type != "dictionary_splat":
                positional.append(self._expression(argument, depth + 1))
        # Told apart by identity later. Compiled code would copy a tuple whose length it knew.
        call: Expression = (CALL, callee, positional, named, line_of(listed), listed.start_point[1])
        if self._is_whole and _may_matter(call):
            self._scope.calls.append((node.start_byte, call))
        return call


def _may_matter(call: Expression) -> bool:
    """Whether it may declare a route or send a request, itself or as a call of a helper."""
    callee, positional, name = call[1], call[2], last_name(call)
    if name in ("get", "open") and positional and "/" not in (literal(positional[0]) or "/"):
        return False
    if name in frameworks.NAMES or name.endswith(frameworks.ROUTER_ENDINGS):
        return True
    if type(callee) is str:
        return not hasattr(builtins, name) and not name[:1].isupper()
    if callee and callee[:2] == (ATTRIBUTE, "self"):
        return not re.match("assert[A-Z]", name)
    return any(map(_has_path, positional[:2]))


def literal(expression: Expression) -> str | None:
    """The text of a string in which nothing is filled in."""
    pieces = expression[1] if type(expression) is tuple and expression[0] == TEXT else []
    return pieces[0] if len(pieces) == 1 and type(pieces[0]) is str else None


def _has_path(expression: Expression) -> bool:
    if type(expression) is tuple and expression[0] == TEXT:
        return any(type(piece) is str and piece[:1] == "/" for piece in expression[1])
    return last_name(expression).lower().endswith(("url", *frameworks.REVERSERS))


def _first(node: Node) -> Node | None:
    return next(iter(parts_of(node)), None)


def _unless_secret(name: str, value: Expression) -> Expression:
    """A sketch is stored, so it leaves out what a name says may be a secret."""
    if not _SECRET_NAME.search(name) or re.search(r"url|path|rout|endpoint", name, re.IGNORECASE):
        return value
    last = value[2] if type(value) is tuple and value[0] == ADD else value
    if type(last) is tuple and last[0] == TEXT:
        written = "".join(piece for piece in last[1] if type(piece) is str)
        if re.fullmatch(r"/[a-z\d_/{}.-]*", written):  # `auth_token = "/auth/token"`
            return value
    is_text = type(value) is tuple and (value[0] != CALL or last_name(value) in ("get", "getenv"))
    return None if is_text else value
