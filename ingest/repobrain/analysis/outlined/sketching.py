"""Makes a file's `Sketch`, if it shows signs of a framework. A language adds its kinds of node."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from repobrain.analysis.frameworks.sketch import (
    Block,
    Call,
    Declaration,
    Name,
    Sketch,
    Term,
    text_of,
)
from repobrain.analysis.outlined.entries import OutlineEntry, dotted
from repobrain.analysis.syntax import line_of, parts_of, source_of
from repobrain.model.ids import file_id, symbol_id

Handlers = dict[str, Callable[[Node], Term]]

_DEEPEST = 150
_LONGEST_TEXT = 1000  # so that a string which doubles itself stays small
_MOST_REPEATS = 500  # of loops' bodies, in one file
_SEPARATOR = re.compile(r"::|\\|\??->|\?\.")
_OWN = re.compile(r"(?:this|self|static|Companion)\.")


class Sketcher:
    """Walks the file once, in order, with the values that its variables have been given."""

    def __init__(self, path: str, source: bytes, entries: Sequence[OutlineEntry]) -> None:
        self.path, self.source = path, source
        self.entries = {entry.node.id: entry for entry in entries}
        package = next((entry.scope.package for entry in entries), "")
        self.holder = Declaration(file_id(path), scope=package)
        self.declarations: list[Declaration] = []
        self.calls: list[Call] = []
        self.body: list[Call] = []  # the outermost calls of the closure that is being read
        self.variables: dict[str, Term] = {}
        self.outer_variables = self.variables  # those around the innermost definition
        self.constants: dict[str, Term] = {}
        self._handlers = self.handlers()
        self._depth = self._repeats = 0

    def handlers(self) -> Handlers:
        """The method for each type of node. Other nodes are only searched."""
        return {}

    def describe(self, declaration: Declaration, entry: OutlineEntry) -> None:
        """Adds what only the language can tell, such as annotations."""

    def initial_value(self, entry: OutlineEntry) -> Node | None:
        return None

    def sketch(self, root: Node, is_test: bool) -> Sketch:
        for entry in self.entries.values():
            if entry.kind == "variable" and (value := self.initial_value(entry)):
                self.constants[entry.name] = _if_literal(self.value(value))
        self.calls, self.body = [], []
        self.term(root)
        return Sketch(self.path, is_test, self.body, self.calls, self.declarations)

    def text(self, node: Node | None) -> str:
        return source_of(self.source, node)

    def term(self, node: Node | None) -> Term:
        if node is None or self._depth > _DEEPEST:
            return None
        self._depth += 1
        handler = self._handlers.get(node.type, self.search)
        if entry := self.entries.get(node.id):
            with self.inside(entry):
                found = handler(node)
        else:
            found = handler(node)
        self._depth -= 1
        return found

    def search(self, node: Node) -> Term:
        for child in node.named_children:
            self.term(child)
        return None

    def value(self, node: Node | None) -> Term:
        """A term that is part of another, so that its calls are not among the outermost."""
        outer, self.body = self.body, []
        found = self.term(node)
        self.body = outer
        return found

    def last(self, node: Node) -> Term:
        """Of brackets and the like."""
        return [None, *map(self.term, parts_of(node))][-1]

    @contextmanager
    def inside(self, entry: OutlineEntry) -> Iterator[None]:
        outer, variables = self.holder, self.variables
        is_type = entry.kind in ("class", "type")
        self.holder = Declaration(
            id=symbol_id(entry.kind, self.path, entry.key),
            kind=entry.kind,
            name=entry.name,
            scope=entry.full_name if is_type else dotted(entry.scope.package, entry.scope.local),
            line=line_of(entry.captures.get("name", [entry.node])[0]),
            header=entry.header.decode(errors="replace"),
            comments="\n".join(map(self.text, entry.comments)),
            parent=outer if outer.kind else None,
            value=self.constants.get(entry.name) if entry.kind == "variable" else None,
        )
        self.declarations.append(self.holder)
        self.describe(self.holder, entry)
        self.variables, self.outer_variables = dict(variables), variables
        yield
        self.holder, self.variables = outer, variables

    def block(self, node: Node | None, given: dict[str, Term] | None = None) -> Block:
        outer, variables = self.body, self.variables
        self.body, self.variables = [], variables | (given or {})
        if node:
            self.search(node)
        found = Block(self.body)
        self.body, self.variables = outer, variables
        return found

    def may_repeat(self, times: int) -> bool:
        self._repeats += times
        return self._repeats <= _MOST_REPEATS

    def call(
        self,
        at: Node,
        name: str,
        receiver: Term,
        given: Sequence[tuple[str, Term]],
        block: Block | None = None,
    ) -> Call:
        """Each argument comes with its label, or ""."""
        closures = [value for _, value in given if isinstance(value, Block)]
        found = Call(
            name=name,
            receiver=receiver,
            arguments=[value for label, value in given if not label],
            options={label: value for label, value in given if label},
            block=block or next(reversed(closures), None),
            line=line_of(at),
            holder=self.holder,
        )
        self.calls.append(found)
        self.body.append(found)
        return found

    def receiver(self, node: Node | None) -> Term:
        """Never None where one is written."""
        found = self.value(node)
        return found if node is None or isinstance(found, Name | Call) else Name("?")

    def dotted_name(self, node: Node | None) -> str:
        return _SEPARATOR.sub(".", self.text(node)).replace("$", "")

    def named(self, node: Node) -> Term:
        """A variable's value if that is known, and else the name."""
        name = self.dotted_name(node)
        if name in self.variables:
            known = self.variables[name]
        else:
            known = self.constants.get(_OWN.sub("", name, count=1))
        return Name(name) if known is None else known

    def assign(self, name: str, value: Term) -> None:
        self.variables[name] = value

    def concatenated(self, pieces: Sequence[Term]) -> str:
        return "".join(map(text_of, pieces))[:_LONGEST_TEXT]

    def sum(self, node: Node, operator: str) -> Term:
        sides = [self.term(node.child_by_field_name(side)) for side in ("left", "right")]
        is_sum = self.text(node.child_by_field_name("operator")) == operator
        is_text = is_sum and any(isinstance(side, str) for side in sides)
        return self.concatenated(sides) if is_text else None


def _if_literal(term: Term) -> Term:
    return term if isinstance(term, str | list | dict) else None
