"""Go's strings, and the calls that may send one as a URL, by themselves or through a wrapper."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from repobrain.analysis import frameworks
from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import UNKNOWN, Expression, Text
from repobrain.analysis.evaluator.wrappers import parameters_in, url_parameters_in, written_in
from repobrain.analysis.frameworks.roles import verbs_in
from repobrain.analysis.languages.go.lowering import GoLowering
from repobrain.analysis.outlined.entries import OutlineEntry
from repobrain.analysis.syntax import parts_of

_FORMAT_VERB = re.compile(r"%[-+#.\d]*[a-zA-Z]")
_KEEPING_FIRST = re.compile(r"url\.Parse|strings\.Trim\w+|string")
_JOINING = ("url.JoinPath", "path.Join")
_DOTTED = re.compile(r"[\w.]+")
_FIRST_ARGUMENTS = 4  # a wrapper takes its URL and its method among these
_MOST_PIECES = 16
_LONGEST_TEXT = 300


class GoRequestLowering(GoLowering):
    def __init__(self, path: str, source: bytes, entries: Sequence[OutlineEntry]) -> None:
        super().__init__(path, source, entries)
        self.frameworks = frameworks.used_in("Go", path, source)
        self.texts: dict[Expression, Text] = {}  # of local variables and parameters

    def note_parameter(self, owner: str, position: int, name: str) -> None:
        if self.around:
            part = "argument", self.around.key, position, "", (), (name, UNKNOWN)
            self.texts["ref", owner] = (part,)

    def _short_var_declaration(self, node: Node) -> None:
        left, right = (parts_of(node.child_by_field_name(side)) for side in ("left", "right"))
        text = self.string(right[0]) if right and node.type != "range_clause" else (UNKNOWN,)
        super()._short_var_declaration(node)
        if left and text != (UNKNOWN,) and (variable := self.find(self.text(left[0]))):
            self.texts.setdefault(variable, text)

    def string(self, node: Node, depth: int = 0) -> Text:
        """The string that an expression builds."""
        if depth > _MOST_PIECES or node.end_byte - node.start_byte > _LONGEST_TEXT:
            return (UNKNOWN,)
        kind, written = node.type, self.text(node)
        if kind.endswith("string_literal"):
            return (written[1:-1],)
        if kind == "binary_expression" and self.text(node.child_by_field_name("operator")) == "+":
            return _limited([p for each in parts_of(node) for p in self.string(each, depth + 1)])
        if kind == "call_expression":
            return self._built(node, depth + 1)
        if kind not in ("identifier", "selector_expression") or not _DOTTED.fullmatch(written):
            return (UNKNOWN,)
        if ".Method" in written and verbs_in([written]):
            return verbs_in([written])
        if local := self.find(written.partition(".")[0]):
            return self.texts.get(local, (UNKNOWN,)) if kind == "identifier" else (UNKNOWN,)
        return (self.named(node),)

    def _built(self, call: Node, depth: int) -> Text:
        function = call.named_children[0]
        name, nodes = self.text(function), parts_of(call.child_by_field_name("arguments"))
        if name.endswith(".String") and function.type == "selector_expression":
            return self.string(function.named_children[0], depth)
        if nodes and _KEEPING_FIRST.fullmatch(name):
            return self.string(nodes[0], depth)
        if name in _JOINING:
            return _limited([p for each in nodes for p in ("/", *self.string(each, depth))][1:])
        if name != "fmt.Sprintf" or not nodes or not nodes[0].type.endswith("string_literal"):
            return (UNKNOWN,)
        first, *rest = _FORMAT_VERB.split(self.text(nodes[0])[1:-1])
        values = [self.string(each, depth) for each in nodes[1:]] + [(UNKNOWN,)] * len(rest)
        filled = [p for value, after in zip(values, rest, strict=False) for p in (*value, after)]
        return _limited([first, *filled])

    def note_request(self, call: Node, callee: Expression, nodes: list[Node]) -> None:
        texts = [self._url_or_word(each) for each in nodes[:_FIRST_ARGUMENTS]]
        direct = self._direct_request(call, texts)
        relayed = parameters_in(direct[3]) if direct else []
        relayed += [part for text in texts for part in url_parameters_in(text)]
        if not (direct or relayed or any("/" in written_in(text) for text in texts)):
            return
        arguments = tuple((position, "", text) for position, text in enumerate(texts))
        request = "Sends", callee, arguments, direct
        for function in dict.fromkeys(part[1] for part in relayed):
            self.define(function, ir.RELAYS, request)
        self.site("route", call, request)

    def _url_or_word(self, node: Node) -> Text:
        text = self.string(node)
        return (UNKNOWN,) if " " in written_in(text) else text

    def _direct_request(self, call: Node, texts: list[Text]) -> Expression:
        receiver, _, name = self.text(call.named_children[0])[-80:].rpartition(".")
        for framework in self.frameworks:
            sends = framework.requests.get(name)
            if (
                sends
                and sends.url < len(texts)
                and receiver
                and re.search(sends.receiver, receiver)
            ):
                method = (sends.method,) if sends.method_at is None else texts[sends.method_at]
                is_sure = receiver in ("http", "httptest")
                return UNKNOWN, name, method, texts[sends.url], is_sure
        return ()


def _limited(parts: list[str | Expression]) -> Text:
    kept = tuple(part for part in parts if part)
    return kept if 0 < len(kept) <= _MOST_PIECES else (UNKNOWN,)
