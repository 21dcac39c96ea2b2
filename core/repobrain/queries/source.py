"""Reading source text: only of files that are in the graph."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from repobrain.analysis.file_roles import is_inert, is_program
from repobrain.analysis.languages import language_of
from repobrain.graph.context import Context
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.ids import commit_id, file_id
from repobrain.model.kinds import CODE_KINDS
from repobrain.model.results.common import Node
from repobrain.model.results.questions import Occurrence, Occurrences, Source
from repobrain.queries.files import bytes_of
from repobrain.queries.reach.calls import CallGraph, is_resolved, owner_of
from repobrain.queries.reader import Reader, Step
from repobrain.queries.reading import answer, target_named
from repobrain.queries.routes import handlers_of
from repobrain.queries.targets import Target
from repobrain.queries.texts import texts_of
from repobrain.system import git
from repobrain.text.decoding import decode
from repobrain.text.redaction import redact_source
from repobrain.text.targets import lines_named

_LONGEST_LINE = 300
_LONGEST_HEAD = 40  # lines of decorators and parameters
_DOCSTRING = re.compile(r':\n\s*(r?""".*?""")', re.DOTALL)


def source(context: Context, target: Target | str, limit: int) -> Source:
    """`target` may also be PATH:LINE, which is shown in its middle, or PATH:LINE-LINE."""

    def read(reader: Reader) -> Source:
        text, asked = lines_named(target) if isinstance(target, str) else (target, range(0))
        found = target_named(context, reader, text)
        if found.kind in ("commit", "pr"):
            return _diff_of(reader, found, limit)
        if found.kind not in CODE_KINDS:
            raise UsageError(f"{found.label} has no source: it is a {found.kind}.")
        is_route = found.kind == "route"
        shown = handlers_of(reader, found.ids)[:1] if is_route else found.ids
        node = reader.node(shown[0]) if is_route else found.node
        details = reader.around(
            [node["id"]], "RETURN n.first_line AS first, n.doc AS doc, n.signature AS signature"
        )[0]
        whole = shown_lines(reader, node["path"])
        if asked and asked.start > len(whole):
            raise UsageError(f"{node['path']} has no line {asked.start}.")
        own = range(details["first"] or 1, min(node.get("end_line", len(whole)), len(whole)) + 1)
        wanted = range(asked.start, min(asked.stop, len(whole) + 1)) if len(asked) > 1 else own
        has_line = len(asked) == 1 and asked.start in wanted
        docstring = _docstring(whole, own) if not asked and "local" in node else range(0)
        window = _window(wanted, asked.start if has_line else 0, docstring, limit)
        reader.truncated |= len(window) < len(wanted)
        steps = [s for group in CallGraph(reader).out_of(shown).values() for s in group]
        steps = sorted(steps, key=lambda step: (step.type, step.line))[:20]
        called = reader.nodes(step.target for step in steps)
        return {
            "target": node,
            "signature": details["signature"] and redact_source(details["signature"]),
            "doc": details["doc"] and redact_source(details["doc"]),
            "first_line": window.start,
            "source": "\n".join(whole[window.start - 1 : window.stop - 1]),
            "lines": [wanted.start, wanted.stop - 1],
            "at": asked.start if has_line else None,
            "calls_out": [
                {**n, "resolved": is_resolved(s)} for n, s in zip(called, steps, strict=True)
            ],
            "paths": reader.paths((step.source, [step]) for step in steps),
        }

    return answer(context, read)


def _window(lines: range, middle: int, docstring: range, limit: int) -> range:
    """So many of the lines: those around `middle`, or else the first, but code before prose."""
    if not limit or len(lines) <= limit:
        return lines
    start = docstring.stop if len(docstring) > limit // 4 else lines.start
    start = middle - limit // 2 if middle else start
    start = max(min(start, lines.stop - limit), lines.start)
    return range(start, start + limit)


def _docstring(whole: Sequence[str], definition: range) -> range:
    """The lines of a Python definition's, which unlike a doc comment stands inside it."""
    text = "\n".join(whole[definition.start - 1 : definition.stop - 1])
    if not (found := _DOCSTRING.search(text)) or text.count("\n", 0, found.start()) > _LONGEST_HEAD:
        return range(0)
    first, last = (definition.start + text.count("\n", 0, at) for at in found.span(1))
    return range(first, last + 1)


def _diff_of(reader: Reader, change: Target, limit: int) -> Source:
    """A commit's diff, or those of a pull request's commits. Its `first_line` is 0."""
    query = "MATCH (n)-[:CONTAINS]->(c) WHERE NOT c.merge RETURN c.sha AS sha ORDER BY c.time"
    own = [change.node["sha"]] if change.kind == "commit" else []
    if not (shas := own or [row["sha"] for row in reader.around(change.ids, query)]):
        raise RepoBrainError(f"No commit of {change.label} is in this checkout's history.")
    options = ("--no-ext-diff", "--no-textconv", "--first-parent", "--format=commit %h %s")
    diff = git.run(reader.checkout.root, "show", *options, *shas, "--", environment=git.NO_FETCH)
    marks, lines = zip(*((line[:1], line[1:]) for line in decode(diff).split("\n")), strict=True)
    # Secrets are known by how a line starts, so its mark is taken off meanwhile.
    plain = (
        line if mark in "+- " else mark + line for mark, line in zip(marks, lines, strict=True)
    )
    redacted = _redacted("\n".join(islice(plain, 20 * limit or None)))
    marked = [m + line if m in "+- " else line for m, line in zip(marks, redacted, strict=False)]
    return {
        "target": change.node,
        "signature": None,
        "doc": None,
        "first_line": 0,
        "lines": [0, 0],
        "at": None,
        "source": "\n".join(reader.cut(marked, limit)).rstrip(),
        "calls_out": [],
    }


def shown_lines(reader: Reader, path: str) -> Sequence[str]:
    """A file's lines as they may be shown: without secrets, and none of them very long."""
    return _redacted(_text_of(reader, path))


@lru_cache(maxsize=32)
def _redacted(text: str) -> Sequence[str]:
    # Whole, as a key may begin above the lines that are shown.
    return tuple(map(_fitted, redact_source(text).split("\n")))


def _fitted(line: str) -> str:
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]} [line cut]"


def occurrences(context: Context, word: str, limit: int, *, dated: bool = False) -> Occurrences:
    """The code and data that spell a word; if `dated`, also the commit that first wrote it."""

    def read(reader: Reader) -> Occurrences:
        found: Counter[str] = Counter()
        first_line: dict[str, int] = {}
        texts = texts_of(reader)
        lines = [line for line in texts.lines_spelling(word) if not texts.is_generated(line.path)]
        lines = [line for line in lines if not is_inert(line.path)]
        spans = CallGraph(reader).spans({line.path for line in lines})
        for line in lines:
            owner = owner_of(line.path, line.number, spans[line.path])
            found[owner] += 1
            first_line.setdefault(owner, line.number)

        def rank(node: Node) -> tuple[bool, bool, int, str]:
            return node["test"], not is_program(node["path"]), -found[node["id"]], node["id"]

        nodes = sorted(reader.nodes(found), key=rank)
        hits: list[Occurrence] = [
            {**node, "at": first_line[node["id"]]} for node in reader.cut(nodes, limit)
        ]
        inside = (hit for hit in hits if hit["kind"] != "file")
        steps = (Step(file_id(hit["path"]), "DEFINES", hit["id"]) for hit in inside)
        paths = reader.paths((step.source, [step]) for step in steps)
        first = None
        with reader.unless_git_lacks_it():
            first = _first_to_spell(reader, list(found), word) if dated else None
        return {"hits": hits, "introduced": first, "totals": {"hits": len(nodes)}, "paths": paths}

    return answer(context, read)


def _first_to_spell(reader: Reader, code: list[str], word: str) -> Node | None:
    """git's pickaxe, over only the commits that changed the code which holds the word."""
    query = "MATCH (n)<-[:MODIFIED]-(c:Commit) RETURN DISTINCT c.sha AS sha, c.time AS time"
    commits = sorted({(row["time"], row["sha"]) for row in reader.around(code, query)})
    if not commits:
        return None
    pickaxe = ("log", "--stdin", "--no-walk=unsorted", "--no-textconv", "--format=%H")
    shas = "".join(f"{sha}\n" for _, sha in commits).encode()
    found = git.run(reader.checkout.root, *pickaxe, f"-S{word}", stdin=shas).decode().split()
    return next(iter(reader.nodes(map(commit_id, found[:1]))), None)


def _text_of(reader: Reader, path: str) -> str:
    root, language = reader.checkout.root, language_of(path)
    # An untracked file, such as a forgotten .env, is nobody's to send to a model.
    if language is None and not git.ask(root, "ls-files", "--cached", "--", path):
        raise RepoBrainError(f"{path} is not tracked by git, so it is not read.")
    content = bytes_of(root, path)
    if language is None and b"\0" in content:
        raise RepoBrainError(f"{path} is not text.")
    if language:
        return language.decode(content)
    return decode(content).replace("\r\n", "\n")
