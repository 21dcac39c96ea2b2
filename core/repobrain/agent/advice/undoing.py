"""The fix whose lines an edit takes away, and the revert whose lines it puts back.

The graph knows the few commits that changed a definition, so only their patches are read. Blaming
the file would take longer than a hook may.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from repobrain.agent.advice.remarks import Adviser
from repobrain.agent.advice.versions import Edited
from repobrain.analysis.file_roles import is_program
from repobrain.graph.connection import Row
from repobrain.graph.schema import is_sweeping
from repobrain.ingest.decisions.documents import is_document
from repobrain.model.errors import GitError
from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.model.results.advice import Remark
from repobrain.queries.past.causes import SMALL_FIX, past_change
from repobrain.queries.past.patches import PATCH, has_likeness, is_comment, letters, read_patch
from repobrain.queries.reader import Reader
from repobrain.system import git
from repobrain.text.decisions import change_line
from repobrain.text.injection import literal
from repobrain.text.prose import is_cosmetic, says_fix
from repobrain.text.redaction import redact_source
from repobrain.text.wording import shortened

_MOST_CODE = 12
_MOST_COMMITS = 24
_COMMON = 2
_MOST_TOLD = 2
_LEAST_SHARE = 0.1  # of a commit's lines in the file: one of many is rarely the point of it
_LEAST_LETTERS = 5  # within one definition, a short line is telling enough
_COMMITS = (
    "MATCH (n)<-[e:MODIFIED]-(c:Commit) WHERE e.kind IN ['added', 'edited'] "
    "OPTIONAL MATCH (c)-[f:FIXES]->() RETURN c.id AS id, c.sha AS sha, c.subject AS subject, "
    "c.time AS time, c.size AS size, c.files AS files, count(f) AS fixes"
)
_IMPORT = re.compile(r"(?:import |from \S+ import )")
_WORD = re.compile(r"\w+|[<>=!+*/%&|-]+")
_REVERT = re.compile(r"\brevert", re.IGNORECASE)
_FEATURE = re.compile(r"\W*(?:add|implement|introduce|support)", re.IGNORECASE)
_NO_FIX = re.compile(
    r"^\W*(?:feat|perf|chore|docs?|test|style|ci|build)\b|\brefactor", re.IGNORECASE
)


class _Lines(NamedTuple):
    """What a change really took away and put in: lines of code, by their letters."""

    removed: dict[str, str]
    added: dict[str, str]

    @classmethod
    def of(cls, removed: Sequence[str], added: Sequence[str]) -> _Lines:
        """Imports come and go with other lines, so they count only where there are no others."""
        sides = _net(removed, added), _net(added, removed)
        code = [{k: line for k, line in side.items() if not _IMPORT.match(line)} for side in sides]
        return cls(*(code if any(code) else sides))


class _Finding(NamedTuple):
    rank: tuple[float, int]
    commit: Row
    verb: str  # what the edit does to it, with a place for the line
    line: str


def undone_by(adviser: Adviser, reader: Reader, files: Sequence[Edited]) -> list[Remark]:
    removed = [line for file in files for line in file.removed]
    added = [line for file in files for line in file.added]
    found: list[_Finding] = []
    for file in files:
        # A line that the file has in several other places could be any commit's.
        edit = _Lines(
            _net(_absent(file.removed, file.after), added),
            _net(_absent(file.added, file.before), removed),
        )
        if file.before and any(edit) and not is_document(file.path):
            found += _findings(reader, file, edit)
    remarks = []
    for _, commit, verb, line in sorted(found, key=lambda each: each.rank, reverse=True)[
        :_MOST_TOLD
    ]:
        change = past_change(reader, reader.node(commit["id"]))
        if not says_fix(change["title"]):  # a pull request's, in which the fix was one step
            change["title"] = commit["subject"]
        if author := change["author"]:
            change["author"] = {**author, "label": literal(shortened(author["label"], 80))}
        example = literal(shortened(redact_source(line), 80))
        is_revert = bool(_REVERT.search(commit["subject"]))
        lead = "Reverted before" if is_revert else "May undo a fix" if _is_fix(commit) else "Undoes"
        text = f"{lead}: this {verb.format(example)} {change_line(change)}"
        remarks.append(adviser.remark("revert" if is_revert else "fix", commit["id"], text))
    return remarks


def _findings(reader: Reader, file: Edited, edit: _Lines) -> Iterator[_Finding]:
    code = [node_id for node_id in file.changed if kind_of(node_id) != "class"][:_MOST_CODE]
    if not code or any(old is None for old, _ in file.symbols):
        code.append(file_id(file.path))  # a new definition may be one that a revert removed
    if any(node["test"] for node in reader.nodes([file_id(file.path)])):
        return
    commits = {
        row["sha"]: row
        for row in reader.around(code, _COMMITS)
        if not is_sweeping(row["size"], row["files"]) and not is_cosmetic(row["subject"])
    }
    ranked = sorted(commits.values(), key=lambda row: (_is_fix(row), row["time"]), reverse=True)
    formers = reader.around([*code, file_id(file.path)], "RETURN n.former AS ids")
    paths = {file.path, *(path_of(former) for row in formers for former in row["ids"])}
    shas = tuple(row["sha"] for row in ranked[:_MOST_COMMITS])
    for sha, past in _patches(reader.checkout.root, shas, tuple(sorted(paths))).items():
        if verdict := _verdict(commits[sha], past, edit, is_code=is_program(file.path)):
            share, verb, line = verdict
            yield _Finding((share, commits[sha]["time"]), commits[sha], verb, line)


def _verdict(
    commit: Row, past: _Lines, edit: _Lines, *, is_code: bool
) -> tuple[float, str, str] | None:
    taken, back = _among(edit.removed, past.added), _among(edit.added, past.removed)
    share = (len(taken) + len(back)) / (len(past.added) + len(past.removed) or 1)
    # One line that a commit once removed can come back by chance, but hardly most of them.
    is_back = 2 * len(back) > len(past.removed) or (
        len(back) > 2 and 2 * len(back) > len(edit.added)
    )
    is_restored = is_back and (not past.added or _REVERT.search(commit["subject"]))
    if share < _LEAST_SHARE and not is_restored:
        return None
    if is_restored or (back and taken and (is_back or _is_fix(commit))):
        return 1 + share, "puts back {}, which was taken out by", max(back[:5], key=len)
    if not (taken and is_code and _is_fix(commit)):
        return None
    now = list(edit.added.values())
    gone = [line for line in taken if not has_likeness(line, now)]
    if gone and (commit["size"] <= SMALL_FIX or 2 * len(gone) > len(past.added)):
        return share, "removes {}, which was written by", max(gone[:5], key=len)
    # A fix that only changed a few words of a line is lost with those words.
    point = _words(taken) - _words(list(past.removed.values()))
    if past.removed and point and point.isdisjoint(_words(now)):
        return share, "rewrites {}, dropping what was put there by", taken[0]
    return None


def _is_fix(commit: Row) -> bool:
    subject = commit["subject"]
    closes_bug = commit["fixes"] and not _FEATURE.match(subject)
    return bool(closes_bug or says_fix(subject)) and not _NO_FIX.search(subject)


def _net(lines: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """Without comments, and without what is among the others, however that is wrapped."""
    code = (line.strip() for line in lines if not is_comment(line))
    found = {letters(line): line for line in code}
    ours, theirs = "".join(map(letters, lines)), "".join(map(letters, others))
    whole = set(map(letters, others))
    # A line inside a longer one was edited, unless the rest of that is here too.
    longer = [other for other in whole if other not in ours]
    return {
        key: line
        for key, line in found.items()
        if sum(map(str.isalnum, key)) >= _LEAST_LETTERS
        and (key not in theirs or (key not in whole and any(key in other for other in longer)))
    }


def _absent(lines: Sequence[str], text: str) -> list[str]:
    held = Counter(map(str.strip, text.split("\n")))
    return [line for line in lines if held[line] < _COMMON]


def _among(lines: dict[str, str], others: dict[str, str]) -> list[str]:
    return [line for key, line in lines.items() if key in others]


def _words(lines: Sequence[str]) -> set[str]:
    return set(_WORD.findall(" ".join(lines)))


@lru_cache(maxsize=64)  # the hooks before and after an edit ask the same
def _patches(root: Path, shas: tuple[str, ...], paths: tuple[str, ...]) -> dict[str, _Lines]:
    listing = ("log", "--no-walk=unsorted", "--format=%x00%H", *PATCH, *shas, "--", *paths)
    try:
        log = git.run(root, *listing, environment=git.NO_FETCH) if shas else b""
    except GitError:  # a partial clone, or history that was rewritten since the ingest
        return {}
    found = {}
    for entry in log.decode(errors="replace").split("\0")[1:]:
        sha, _, patch = entry.partition("\n")
        hunks = list(read_patch(patch))
        removed = [line for hunk in hunks for line in hunk.removed]
        found[sha] = _Lines.of(removed, [line for hunk in hunks for line in hunk.added])
    return {sha: lines for sha, lines in found.items() if sha in shas}
