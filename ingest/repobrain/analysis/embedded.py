"""The code inside components and notebooks, with each line where the file has it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

COMPONENTS = (".vue", ".svelte")
NOTEBOOK = ".ipynb"
HOSTS = (*COMPONENTS, NOTEBOOK)

_PARTS = re.compile(
    r"""<!--.*?-->|<style\b.*?</style\s*>
    |<script(?P<attributes>(?:\s(?:[^>"']|"[^"]*"|'[^']*')*)?)(?<!/)>(?P<code>.*?)</script\s*>""",
    re.DOTALL | re.VERBOSE | re.IGNORECASE,
)
_NOT_CODE = re.compile(r"""\btype=["']?(?!module|text/(?:java|type)script)\w""")
_EXPRESSION = re.compile(r"""\{[^{}]*\}|(?<=\s)(?:[@:]|v-)[\w:.-]+=(?:"[^"]*"|'[^']*')""")
_HANDLER = re.compile(r"""(?:(?:@|v-on:)[\w:.-]+=["']|\bon[\w:|]+=\{)([A-Za-z_$][\w$]*)["'}]""")
_CALLED = re.compile(
    r"(?<![\w$.#])(?!(?:if|for|while|switch|catch|function|async|import|in|of|typeof)\b)"
    r"([A-Za-z_$][\w$]*)\("
)
_SOURCE = re.compile(r'(?<!\\)"source"\s*:\s*')
_MAGIC = re.compile(r"^([ \t]*)(?:(?:\w+[ \t]*=[ \t]*)?(?:%[A-Za-z%]|![^=]).*|[\w.]+\?\??)$")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")


def code_in(path: str, text: str) -> str:
    if path.endswith(COMPONENTS):
        return _lines(_component(text))
    return _lines(_notebook(text)) if path.endswith(NOTEBOOK) else text


def unread_reason(text: str) -> str:
    """Why a notebook has no Python to read, or ""."""
    try:
        notebook = json.loads(text)
        metadata = notebook.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language")
        language = language or metadata.get("language_info", {}).get("name") or "python"
        _ = [cell["cell_type"] for cell in notebook["cells"]]
        return "" if language.lower().startswith("python") else "a notebook that is not in Python"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return "not a valid notebook"


def _lines(pieces: Iterator[tuple[int, str]]) -> str:
    """Each piece on its row, or on the next free one."""
    text, row = [], 0
    for wanted, piece in pieces:
        text.append("\n" * (wanted - row) + piece)
        row = max(row, wanted) + piece.count("\n")
    return "".join(text)


def _component(text: str) -> Iterator[tuple[int, str]]:
    at = 0
    for part in _PARTS.finditer(text):
        yield from _template(text, at, part.start())
        if part["code"] and not _NOT_CODE.search(part["attributes"]):
            yield text.count("\n", 0, part.start("code")), part["code"] + ";"
        at = part.end()
    yield from _template(text, at, len(text))


def _template(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """The functions that markup calls by a bare name, as calls whose arguments are unknown."""
    calls = [*_HANDLER.finditer(text, start, end)]
    for expression in _EXPRESSION.finditer(text, start, end):
        calls += _CALLED.finditer(text, *expression.span())
    for call in sorted(calls, key=lambda found: found.start()):
        yield text.count("\n", 0, call.start()), f"{call[1]}(...[]);"


def _notebook(text: str) -> Iterator[tuple[int, str]]:
    """Jupyter saves each line of a cell on a line of the file."""
    try:
        cells = json.loads(text)["cells"]
        sources = [(cell["cell_type"], cell.get("source", "")) for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError):
        return
    places, decoder = _SOURCE.finditer(text), json.JSONDecoder()
    row = counted = 0
    for kind, source in sources:
        at = next((p.end() for p in places if decoder.raw_decode(text, p.end())[0] == source), 0)
        row, counted = row + text.count("\n", counted, at), max(at, counted)
        code = "".join(map(str, source)) if isinstance(source, list) else str(source)
        if kind == "code" and not _OTHER_LANGUAGE.match(code):
            lines = (_MAGIC.sub(r"\1pass", line) for line in code.splitlines())
            yield row + text.startswith("[\n", at), "".join(f"{line}\n" for line in lines)
