"""Source for reading: highlighted, and with the change behind each line."""

from __future__ import annotations

from itertools import groupby

from pygments.lexers import TextLexer, find_lexer_class_for_filename
from pygments.token import Token

from repobrain.model.errors import TargetError
from repobrain.model.ids import commit_id
from repobrain.model.results.common import Node
from repobrain.model.results.pictures import SourceListing, Stretch
from repobrain.queries.past.changes import AUTHORS, neighbours
from repobrain.queries.past.why import last_changes
from repobrain.queries.reader import Reader
from repobrain.queries.routes import handlers_of
from repobrain.queries.source import shown_lines
from repobrain.views.cards import card_of

_EXCERPT_LINES = 60
_MOST_HIGHLIGHTED = 400_000  # characters; beyond that, it would take seconds
_STYLES = (
    (Token.Comment, "comment"),
    (Token.Literal.String.Doc, "comment"),
    (Token.Literal.String, "string"),
    (Token.Literal.Number, "number"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Name.Function, "name"),
    (Token.Name.Class, "name"),
    (Token.Name.Tag, "name"),
    (Token.Generic.Heading, "name"),
    (Token.Name.Decorator, "builtin"),
    (Token.Name.Builtin, "builtin"),
)


def listing(reader: Reader, node_id: str, *, whole: bool) -> SourceListing:
    """The whole file around a node, or the node's first lines."""
    node = _holding_source(reader, node_id)
    lines = list(shown_lines(reader, node["path"]))
    lines = lines if lines[-1] or len(lines) == 1 else lines[:-1]
    [row] = reader.around([node["id"]], "RETURN coalesce(n.first_line, n.line, 1) AS first")
    first, last = row["first"], node.get("end_line") or len(lines)
    start, end = (1, len(lines)) if whole else (first, min(last, first + _EXCERPT_LINES - 1))
    return {
        "path": node["path"],
        "file": str(reader.checkout.root / node["path"]),
        "first_line": start,
        "span": [first, last if "end_line" in node else first],
        "lines": _highlighted(node["path"], lines[start - 1 : end]),
        "cut": end < last,
    }


def stretches(reader: Reader, node_id: str) -> list[Stretch]:
    """The file around a node, by the commit that last changed each line."""
    shas = last_changes(reader, _holding_source(reader, node_id)["path"])
    commits = {node["sha"]: node for node in reader.nodes(map(commit_id, filter(None, set(shas))))}
    authors = neighbours(reader, (node["id"] for node in commits.values()), AUTHORS)
    names = {p["id"]: p["name"] for p in reader.nodes(ids[0] for ids in authors.values())}
    found: list[Stretch] = []
    for sha, run in groupby(enumerate(shas, 1), lambda each: each[1]):
        lines = [line for line, _ in run]
        stretch = Stretch(line=lines[0], count=len(lines), node=None, author="", date="")
        if commit := commits.get(sha):
            author = next((names[person] for person in authors[commit["id"]][:1]), "")
            stretch |= {"node": card_of(commit), "author": author, "date": commit["date"] or ""}
        found.append(stretch)
    return found


def _holding_source(reader: Reader, node_id: str) -> Node:
    ids = handlers_of(reader, [node_id]) if node_id.startswith("route:") else [node_id]
    node = next((each for each in reader.nodes(ids) if "path" in each), None)
    if node is None:
        raise TargetError("This is no longer in the graph.")
    return node


def _highlighted(path: str, lines: list[str]) -> list[list[tuple[str, str]]]:
    """Each line as runs of a style and its text."""
    text = "\n".join(lines)
    fitting = len(text) < _MOST_HIGHLIGHTED and find_lexer_class_for_filename(path.split("/")[-1])
    lexer = (fitting or TextLexer)(startinline=True)
    found: list[list[tuple[str, str]]] = [[]]
    for _, token, value in lexer.get_tokens_unprocessed(f"{text}\n"):
        style = next((name for kind, name in _STYLES if token in kind), "")
        for at, run in enumerate(value.split("\n")):
            if at:
                found.append([])
            if run:
                before = found[-1].pop()[1] if found[-1] and found[-1][-1][0] == style else ""
                found[-1].append((style, before + run))
    return found[: len(lines)]
