"""Valid forms that the grammar lacks, rewritten on the same lines into forms that it has."""

from __future__ import annotations

import re

from repobrain.analysis.languages.python.canonical import STRING_OR_COMMENT

_DEEPEST_INDENT = 80
_GENERIC = re.compile(r"^[ \t]*(?:(?:async +)?def|class|type) +\w+ *\[", re.MULTILINE)
_TOKEN = re.compile(rf"{STRING_OR_COMMENT}|[()\[\]{{}},=\n]", re.DOTALL)
_PLAINER = (
    (re.compile(r"^([ \t]*)lazy +(?=import |from )", re.MULTILINE), r"\1"),
    (re.compile(r"^([ \t]*case )\+(?=\d)", re.MULTILINE), r"\1"),
    (re.compile(r"\{\*\*(?=[\w.]+ (?:async )?for )"), "{*"),
    # A format's `=`, which the grammar takes for an assignment.
    (re.compile(r"""(\b[fF]["'][^"'\n]{0,200}?\{[\w.]+:)="""), r"\1>"),
)


def indented_in_brackets(text: str) -> str:
    """The grammar takes a line in brackets that is indented less than its block to end that."""
    depth = 0

    def rewritten(token: re.Match[str]) -> str:
        nonlocal depth
        depth += (token[0] in "([{") - (token[0] in ")]}")
        return "\n" + " " * _DEEPEST_INDENT if token[0] == "\n" and depth > 0 else token[0]

    return _TOKEN.sub(rewritten, text)


def mended(text: str) -> str:
    for pattern, plain in _PLAINER:
        text = pattern.sub(plain, text)
    return _without_type_defaults(text)


def _without_type_defaults(text: str) -> str:
    pieces, kept_from, reached = [], 0, 0
    while header := _GENERIC.search(text, reached):
        depth, default, reached = 1, 0, len(text)
        for token in _TOKEN.finditer(text, header.end()):
            depth += (token[0] in "([{") - (token[0] in ")]}")
            if default and (depth == 0 or (depth == 1 and token[0] == ",")):
                pieces += [text[kept_from:default], "\n" * text.count("\n", default, token.start())]
                default, kept_from = 0, token.start()
            elif not default and depth == 1 and token[0] == "=":
                default = token.start()
            if depth == 0:
                reached = token.end()
                break
    return "".join(pieces) + text[kept_from:]
