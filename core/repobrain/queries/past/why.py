"""The changes that wrote some lines, or that put a value into them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from repobrain.analysis.languages import language_of
from repobrain.graph.context import Context
from repobrain.ingest.worktree import LARGEST_SOURCE
from repobrain.memory.operations import memories_about
from repobrain.model.errors import UsageError
from repobrain.model.ids import commit_id, file_id, kind_of
from repobrain.model.kinds import SYMBOL_KINDS
from repobrain.model.results.common import Chain
from repobrain.model.results.why import LineCause, Why
from repobrain.queries.decisions.lookup import decisions_binding
from repobrain.queries.files import bytes_of
from repobrain.queries.names import places_of
from repobrain.queries.past.blame import Blame, Place, Word, blame, last_touches, words_of
from repobrain.queries.past.causes import cosmetic_commits, past_change, steps_to
from repobrain.queries.reader import Reader
from repobrain.queries.reading import answer, in_history, target_named
from repobrain.queries.routes import handlers_of
from repobrain.queries.targets import Target
from repobrain.system import git
from repobrain.text.decoding import decode
from repobrain.text.redaction import redact_source
from repobrain.text.targets import lines_named
from repobrain.text.wording import counted, shortened

_MOST_STEPS = 40
_MOST_SHOWN = 12  # lines
_LONGEST_REASON = 400
_MOST_ABOUT = 40  # words; more are no one subject
_SWEEPING = 0.3  # what a word counts for if a sweeping change put it in


class Traced(NamedTuple):
    changes: list[LineCause]
    uncommitted: list[int]
    blind_spots: list[str]


def why(context: Context, target: Target | str, limit: int) -> Why:
    """`target` may also be PATH:LINE or PATH:LINE-LINE, which ask about those very lines."""

    def read(reader: Reader) -> Why:
        text, asked = lines_named(target) if isinstance(target, str) else (target, range(0))
        found = target_named(context, reader, text)
        about = [found.node["id"]]
        if found.kind == "name":
            found, asked = _where_introduced(context, reader, found)
        if found.kind == "route":
            handler = handlers_of(reader, found.ids)[:1] or found.ids
            found = Target(reader.node(handler[0]), tuple(handler))
        if not found.is_code or found.kind == "folder":
            raise UsageError(
                f"{found.label} is a {found.kind}, and `why` needs lines, a definition or a file.",
                f"Try `repobrain history {found.address}`.",
            )
        path = found.node["path"]
        lines = _lines_of(path, bytes_of(reader.checkout.root, path))
        if asked and asked.start > len(lines):
            raise UsageError(f"{path} has only {counted(len(lines), 'line')}.", "Check the number.")
        span = range(asked.start, min(asked.stop, len(lines) + 1))
        if not (words := _words_on(lines, span)):
            span = _span_of(reader, found, len(lines))
            words = _words_on(lines, span)
            if asked:
                context.notify(f"There are no words on that line, so this is about {found.label}.")
        traced = trace(reader, path, lines, words)
        changes = reader.cut(traced.changes, limit)
        about += [*found.ids, file_id(path)]
        # An untracked file, such as a forgotten .env, is nobody's to send to a model.
        is_shown = len(span) <= _MOST_SHOWN and (changes or language_of(path))
        shown = redact_source("\n".join(lines)).split("\n") if is_shown else []
        return {
            "target": found.node,
            "first_line": span.start,
            "last_line": span.stop - 1,
            "excerpt": [line[:300] for line in shown[span.start - 1 : span.stop - 1]],
            "changes": changes,
            "uncommitted_lines": traced.uncommitted,
            "memories": memories_about(context, reader.checkout, about),
            "decisions": decisions_binding(reader, found.ids)[: limit or None],
            "totals": {"changes": len(traced.changes)},
            "blind_spots": traced.blind_spots,
            "paths": paths_to(reader, changes),
        }

    return answer(context, read, in_history)


def _where_introduced(context: Context, reader: Reader, name: Target) -> tuple[Target, range]:
    """The line to ask about for a name: the one that declares it, or else the first to spell it."""
    places = places_of(reader, name.node)
    if not places:
        raise UsageError(f"{name.label} is spelled in too many files.", "Give PATH:LINE instead.")
    place = min(places, key=lambda p: (not p.is_declaration, p.line.word != name.node["name"]))
    path, number = place.line[:2]
    if len(places) > 1:
        context.notify(
            f"{name.label} is spelled on {len(places):,} lines, and this is about {path}:{number}. "
            f"`repobrain history {name.label}` has the changes to all."
        )
    return Target(reader.node(place.owner), (place.owner,)), range(number, number + 1)


def origin_of_value(reader: Reader, target: Target, value: str) -> list[LineCause]:
    """The changes that put a value or a word into some code; none if it is not there."""
    if "path" not in target.node or target.kind == "folder":
        return []
    path = target.node["path"]
    lines = _lines_of(path, bytes_of(reader.checkout.root, path))
    words = _words_on(lines, _span_of(reader, target, len(lines)))
    wanted = [word.text.lower() for word in words_of([value], 1)]
    runs = (words[at : at + len(wanted)] for at in range(len(words)))
    found = [word for run in runs if [w.text.lower() for w in run] == wanted for word in run]
    traced = trace(reader, path, lines, found)
    return [change for change in traced.changes if change["role"] != "began"]


def trace(reader: Reader, path: str, lines: Sequence[str], words: Sequence[Word]) -> Traced:
    """The changes behind some words of a file in the working tree, the weightiest first."""
    root, head = reader.checkout.root, reader.meta.head
    committed_path, at_head = _committed_lines(reader, path, lines)
    today = {w._replace(line=at_head[w.line]): w for w in words if w.line in at_head}
    uncommitted = sorted({word.line for word in words} - at_head.keys())
    if not today:
        return Traced([], uncommitted, [])
    found, is_noise = None, cosmetic_commits(reader)
    with reader.unless_git_lacks_it():
        found = blame(root, head, committed_path, list(today), is_noise, _MOST_STEPS)
    if found is None:
        return Traced([], uncommitted, [])
    # Out of its line, a secret is no longer known for one.
    public = set(words_of(redact_source("\n".join(lines)).split("\n"), 1))
    today = {old: w if w in public else w._replace(text="…") for old, w in today.items()}
    unfinished = "Some lines were not followed to their beginning. Ask about fewer."
    changes = sorted(_causes(reader, found, today), key=lambda entry: entry[0], reverse=True)
    blind_spots = [] if found.is_complete else [unfinished]
    return Traced([change for _, change in changes], uncommitted, blind_spots)


def last_changes(reader: Reader, path: str) -> list[str]:
    """For each line of a file, the sha that last did more than space or move it; "" if none."""
    root = reader.checkout.root
    lines = _lines_of(path, bytes_of(root, path))
    committed_path, at_head = _committed_lines(reader, path, lines)
    place, wanted = Place(reader.meta.head, committed_path), dict.fromkeys(at_head.values())
    touches = {}
    with reader.unless_git_lacks_it():
        touches = last_touches(root, place, wanted, "-M", "-C") if wanted else {}
    found = (touches.get(at_head.get(line, 0)) for line in range(1, len(lines) + 1))
    return [touch.sha if touch else "" for touch in found]


def paths_to(reader: Reader, changes: Sequence[LineCause]) -> list[Chain]:
    return reader.paths((step.source, [step]) for each in changes for step in steps_to(each))


def _causes(
    reader: Reader, found: Blame, today: dict[Word, Word]
) -> Iterator[tuple[tuple[float, int], LineCause]]:
    """Each with its rank."""
    written: defaultdict[str, list[Word]] = defaultdict(list)
    begun: defaultdict[str, list[Word]] = defaultdict(list)
    for word in sorted(found.written):
        written[found.written[word]].append(today[word])
        begun[found.began[word]].append(today[word])
    whole = sum(word.weight for word in today)
    for commit in reader.nodes(map(commit_id, sorted({*written, *begun}))):
        sha = commit["sha"]
        if reader.meta.shallow and not git.commit_named(reader.checkout.root, f"{sha}^"):
            continue  # git shows the edge of a shallow clone as having written everything
        own, is_edit = written[sha], not begun[sha]
        share = sum(word.weight for word in own) / whole
        put_in = " ".join(dict.fromkeys(word.text for word in own)) if is_edit else ""
        about = " ".join(word.text for word in own) if len(own) <= _MOST_ABOUT else ""
        cause: LineCause = {
            "sha": sha,
            "subject": commit["subject"],
            **past_change(reader, commit, _LONGEST_REASON, about),
            "role": "edited" if is_edit else "wrote" if own else "began",
            "lines": sorted({word.line for word in own or begun[sha]}),
            "words": shortened(put_in, 80),
            "share": round(share, 2),
        }
        yield (share * (_SWEEPING if commit["sweeping"] and is_edit else 1), commit["time"]), cause


def _span_of(reader: Reader, target: Target, length: int) -> range:
    if target.kind not in SYMBOL_KINDS:
        return range(1, length + 1)
    [row] = reader.around([target.node["id"]], "RETURN n.first_line AS first, n.end_line AS last")
    return range(row["first"], row["last"] + 1)


def _words_on(lines: Sequence[str], span: range) -> list[Word]:
    return words_of(lines[span.start - 1 : span.stop - 1], span.start) if span else []


def _lines_of(path: str, content: bytes) -> list[str]:
    language = language_of(path)
    text = language.decode(content) if language else decode(content)
    if "\0" in text:
        raise UsageError(f"{path} is not text.", f"Try `repobrain history {path}`.")
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _committed_lines(reader: Reader, path: str, lines: Sequence[str]) -> tuple[str, dict[int, int]]:
    """The file's path at HEAD, and the number there of each line that is committed.

    git could blame the working tree itself, but would run the repository's filters to do so.
    """
    formers = reader.around([file_id(path)], "RETURN n.former AS ids")
    earlier = (i.partition(":")[2] for row in formers for i in row["ids"] if kind_of(i) == "file")
    with git.Blobs(reader.checkout.root, fetch=False) as objects:
        for name in (path, *earlier) if reader.meta.head else ():
            if content := objects.read(f"{reader.meta.head}:{name}", LARGEST_SOURCE):
                old, new = ([t.strip() for t in s] for s in (_lines_of(name, content), lines))
                same = [(0, 0, len(new))]
                blocks = (
                    same if old == new else SequenceMatcher(None, old, new).get_matching_blocks()
                )
                return name, {b + n + 1: a + n + 1 for a, b, size in blocks for n in range(size)}
    return path, {}
