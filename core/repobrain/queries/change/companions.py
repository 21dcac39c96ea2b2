"""What speaks for a file belonging to a change: shared history, shared names, and like paths."""

from __future__ import annotations

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from repobrain.analysis.file_roles import is_inert, is_program
from repobrain.model.history import FileChange
from repobrain.model.ids import SymbolId, kind_of
from repobrain.queries.change.comparison import Comparison, touched_in
from repobrain.queries.change.keys import names_on
from repobrain.queries.past.patches import is_telling
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived
from repobrain.queries.texts import Texts
from repobrain.text.names import name_parts, spelling_pattern

_MOST_COMMITS = 4000
_MOST_FILES_OF_A_COMMIT = 40
_MOST_FILES = 30  # of the change
_MOST_NAMES = 60  # of each kind
_MOST_SPELLING = 40  # files, beyond which a name tells nothing
_NEAR_LINES = 3
_LATELY, _LONG_AGO = 150, 1000  # half-lives, in commits
_COMMITS = (
    "MATCH (c:Commit) WHERE c.files > 0 AND c.files <= $files WITH c ORDER BY c.time DESC, c.sha "
    "LIMIT $most MATCH (c)-[:MODIFIED]->(f:File) "
    "RETURN c.sha AS sha, c.time AS time, collect(f.path) AS paths ORDER BY time DESC, sha"
)
_TEST = re.compile(
    r"(?:^|/)(?:tests?|spec|e2e|__tests__)/|(?:^|/)test_|(?:[._](?:test|spec)|Tests?)\.\w+$"
)
_EMPTY_PARTS = {"test", "tests", "spec", "init", "index"}
_STRING = re.compile(r"""(["'`])([^"'`]{8,200})\1""")
_PLAIN_WORD = re.compile(r"(?<![\w-])[A-Za-z]{4,}(?![\w-])")


class Commit(NamedTuple):
    sha: str
    paths: frozenset[str]


class _History(NamedTuple):
    head: str
    commits: list[Commit]  # newest first


@derived
def _history(reader: Reader, earlier: _History | None) -> _History:
    if earlier and earlier.head == reader.meta.head:
        return earlier
    rows = reader.read(_COMMITS, files=_MOST_FILES_OF_A_COMMIT, most=_MOST_COMMITS)
    return _History(reader.meta.head, [Commit(r["sha"], frozenset(r["paths"])) for r in rows])


class Companions:
    """Each candidate file's signals, and for each the strongest piece of evidence in words."""

    def __init__(self, reader: Reader, change: Comparison, texts: Texts) -> None:
        self._reader, self._change, self._texts = reader, change, texts
        self._files = list(change.hunks)[:_MOST_FILES]
        self._own = frozenset(file.path for file in self._files)
        self._commits = [c for c in _history(reader).commits if c.sha not in change.later_commits]
        self.signals: defaultdict[str, dict[str, float]] = defaultdict(dict)
        self.reasons: defaultdict[str, dict[str, tuple[float, str]]] = defaultdict(dict)
        self.loose_ends: dict[str, float] = {}  # signs that the change lacks some file
        if self._files:
            self._from_files_history()
            self._from_like_commits()
            self._from_definitions_history()
            self._from_names()
            self._from_lines()
            self._from_paths()
            self._describe_candidates()

    def _add(self, path: str, signal: str, value: float, reason: str = "") -> None:
        if path in self._change.paths or not self._texts.is_text(path):
            return
        if self._texts.is_generated(path):
            return
        self.signals[path][signal] = self.signals[path].get(signal, 0) + value
        if reason and value > self.reasons[path].get(signal, (0, ""))[0]:
            self.reasons[path][signal] = value, reason

    def _raise(self, path: str, signal: str, value: float, reason: str = "") -> None:
        """For a signal that is the greatest of its values, and not their sum."""
        known = self.signals[path].get(signal, 0) if path in self.signals else 0
        if value > known:
            self.reasons[path].pop(signal, None)
            self._add(path, signal, value - known, reason)

    def _from_files_history(self) -> None:
        for own in sorted(self._own):
            with_it = [(age, c) for age, c in enumerate(self._commits) if own in c.paths]
            recent = [commit for _, commit in with_it[:20]]
            for signal, half_life in (("together", _LONG_AGO), ("together_lately", _LATELY)):
                for path, share in _shares(with_it, half_life).items():
                    count = sum(path in commit.paths for commit in recent)
                    name = posixpath.basename(own)
                    reason = f"changed in {count} of the last {len(recent)} commits of {name}"
                    self._add(
                        path,
                        signal,
                        share / len(self._own),
                        reason if count else f"has changed with {name}",
                    )
                    self._raise(path, f"{signal}_most", share)

    def _from_like_commits(self) -> None:
        """A commit that had most of these files is a better guide than one that had any."""
        like = [
            (commit, _faded(age, _LONG_AGO) * _overlap(commit.paths, self._own) ** 2)
            for age, commit in enumerate(self._commits)
            if not commit.paths.isdisjoint(self._own)
        ]
        whole = sum(weight for _, weight in like) + 0.3
        for commit, weight in like:
            for path in commit.paths:
                self._add(path, "like_commits", weight / whole)

    def _from_definitions_history(self) -> None:
        code = [i for file in self._files for i in touched_in(file) if kind_of(i) != "class"]
        query = "MATCH (n)<-[:MODIFIED]-(c:Commit) RETURN n.id AS id, collect(c.sha) AS shas"
        ages = {commit.sha: age for age, commit in enumerate(self._commits)}
        rows = self._reader.around(code[:_MOST_NAMES], query)
        for row in rows:
            with_it = [(ages[sha], self._commits[ages[sha]]) for sha in row["shas"] if sha in ages]
            for path, share in _shares(with_it, _LONG_AGO).items():
                count = sum(path in commit.paths for _, commit in with_it)
                name = SymbolId.parse(row["id"]).key
                reason = f"changed in {count} of the {len(with_it)} commits of {name}"
                self._add(path, "with_definitions", share / len(rows), reason)
                self._raise(path, "with_definitions_most", share)

    def _from_names(self) -> None:
        by_signal = self._names()
        self._find_loose_ends(by_signal["new_name"][0][:_MOST_NAMES])
        self._from_declarations(by_signal["edited_name"][0][:_MOST_NAMES])
        for signal, (names, reason) in by_signal.items():
            for name in names[:_MOST_NAMES]:
                paths = self._texts.may_spell(name) - self._change.paths
                rarity = 1 / len(paths) if 0 < len(paths) <= _MOST_SPELLING else 0
                for path in paths if rarity else ():
                    self._add(path, signal, rarity, reason.format(name))
                    self._raise(path, f"{signal}_most", rarity)

    def _find_loose_ends(self, new: Sequence[str]) -> None:
        """A new name that stands only once is used and not defined, or defined and not used."""
        files = [file for file in self._files if not is_inert(file.path)]
        text = "\n".join(line for file in files for line in self._change.added(file))
        defined = {
            now.key.rpartition(".")[2]: file
            for file in files
            for was, now in file.symbols
            if now and not was
        }
        for name in new:
            is_alone = len(spelling_pattern(name, derived=True).findall(text)) == 1
            if not is_alone or "." in name or self._texts.may_spell(name) - self._change.paths:
                continue
            if name not in defined:
                is_member = re.search(rf"\.{re.escape(name)}\b", text)
                self.loose_ends["undefined_member" if is_member else "undefined_name"] = 1
            elif not _TEST.search(defined[name].path):
                self.loose_ends["unused_definition"] = 1

    def _from_declarations(self, names: Sequence[str]) -> None:
        by_name = defaultdict(set)
        for symbol in map(SymbolId.parse, CallGraph(self._reader).named(names)):
            by_name[symbol.name].add(symbol.path)
        for name, paths in by_name.items():
            for path in paths:
                self._add(
                    path, "declares", 1 / len(paths), f"defines {name}, which a changed line uses"
                )
                self._raise(path, "declares_most", 1 / len(paths))

    def _from_lines(self) -> None:
        """The same line or the same string elsewhere most likely needs the same edit."""
        removed = [line.strip() for file in self._files for line in self._change.removed(file)]
        added = "\n".join(line for file in self._files for line in self._change.added(file))
        strings = (found[2] for line in removed for found in _STRING.finditer(line))
        for signal, pieces, reason in (
            ("same_line", filter(is_telling, removed), "has a line that this changes elsewhere"),
            ("same_string", strings, "has a string that this takes out elsewhere"),
        ):
            gone = [piece for piece in dict.fromkeys(pieces) if piece not in added]
            for piece in gone[:_MOST_NAMES]:
                paths = self._texts.may_spell(piece[:200], derived=False) - self._change.paths
                read = sorted(paths) if len(paths) <= _MOST_SPELLING else []
                holding = [path for path in read if piece in self._texts.text(path)]
                for path in holding:
                    self._add(path, signal, 1 / len(holding), reason)
                    self._raise(path, f"{signal}_most", 1 / len(holding))

    def _names(self) -> dict[str, tuple[list[str], str]]:
        """By signal: the names, and how to say that a file spells one."""
        change, files = self._change, self._files
        removed = _distinct(names_on(f.path, change.removed(f)) for f in files)
        added = _distinct(names_on(f.path, change.added(f)) for f in files)
        before = "\n".join(line for f in files for line in change.sides.before.lines(f.old_path))
        after = "\n".join(line for f in files for line in change.sides.after.lines(f.path))
        near = _distinct(names_on(file.path, [*self._near(file)]) for file in files)
        edited = _distinct([SymbolId.parse(i).name for i in touched_in(file)] for file in files)
        lines = "\n".join(
            line
            for f in files
            for line in (*change.removed(f), *change.added(f))
            if is_program(f.path)
        )
        stems = (posixpath.basename(file.path).partition(".")[0] for file in files)
        return {
            "gone_name": (
                [n for n in removed if n not in added and n not in after],
                "still spells {}",
            ),
            "new_name": (
                [name for name in added if name not in before],
                "spells {}, which this brings in",
            ),
            "dropped_name": (
                [name for name in removed if name not in added],
                "spells {}, as a removed line does",
            ),
            "edited_name": (_distinct([removed, added]), "spells {}, as a changed line does"),
            "near_name": (
                [n for n in near if n not in added],
                "lists {}, which stands beside the change",
            ),
            "definition_name": (edited, "spells {}, which this edits"),
            "plain_word": (_distinct([_PLAIN_WORD.findall(lines[:20_000])]), ""),
            "file_name": (list(stems), "names {}"),
        }

    def _near(self, file: FileChange) -> Iterator[str]:
        """The lines around each hunk, from the nearest, whose name is then given as the reason."""
        lines = self._change.sides.after.lines(file.path)
        for hunk in self._change.hunks[file]:
            start, end = hunk.line - 1, hunk.line - 1 + len(hunk.added)
            yield from reversed(lines[max(start - _NEAR_LINES, 0) : start])
            yield from lines[end : end + _NEAR_LINES]

    def _from_paths(self) -> None:
        own = {path: _stem_parts(path) for path in sorted(self._own)}
        wanted = set().union(*own.values())
        for path in self._texts.paths:
            parts = _stem_parts(path)
            for other, theirs in own.items() if not parts.isdisjoint(wanted) else ():
                reason = f"is named like {posixpath.basename(other)}"
                self._raise(path, "like_name", _overlap(parts, theirs) ** 2, reason)
                if parts == theirs and bool(_TEST.search(path)) != bool(_TEST.search(other)):
                    self._raise(
                        path,
                        "test_of",
                        1,
                        f"is the test or the code of {posixpath.basename(other)}",
                    )

    def _describe_candidates(self) -> None:
        """What a file is, whatever led to it."""
        activity: defaultdict[str, float] = defaultdict(float)
        last: dict[str, int] = {}
        for age, commit in enumerate(self._commits[: 4 * _LATELY]):
            for path in commit.paths:
                activity[path] += _faded(age, _LATELY)
                last.setdefault(path, age)
        folders = {posixpath.dirname(path) for path in self._own}
        kinds = {posixpath.splitext(path)[1] for path in self._own}
        has_test = any(map(_TEST.search, self._own))
        has_code = any(is_program(path) and not _TEST.search(path) for path in self._own)
        for path, signals in self.signals.items():
            is_test = bool(_TEST.search(path))
            signals |= {
                "activity": math.log1p(activity[path]),
                "just_changed": _faded(last[path], 5) if path in last else 0,
                "same_folder": posixpath.dirname(path) in folders,
                "same_kind": posixpath.splitext(path)[1] in kinds,
                "is_prose": is_inert(path),
                "is_data": not is_program(path) and not is_inert(path),
                "is_first_test": is_test and not has_test,
                "is_another_test": is_test and has_test,
                "is_first_code": is_program(path) and not is_test and not has_code,
                "size": math.log(self._texts.size_of(path)) / 5,
            }


def _shares(commits: Sequence[tuple[int, Commit]], half_life: int) -> Mapping[str, float]:
    """Each file's share of those commits, in which a small and a recent one count most."""
    shares: defaultdict[str, float] = defaultdict(float)
    weights = [_faded(age, half_life) / math.sqrt(len(commit.paths)) for age, commit in commits]
    whole = sum(weights) + 0.5  # so that one commit is no certainty
    for weight, (_, commit) in zip(weights, commits, strict=True):
        for path in commit.paths if weight > 1e-3 else ():
            shares[path] += weight / whole
    return shares


def _faded(age: int, half_life: int) -> float:
    return float(0.5 ** (age / half_life))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other)


def _distinct(groups: Iterable[Collection[str]]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in group))


@lru_cache(maxsize=50_000)
def _stem_parts(path: str) -> frozenset[str]:
    folder, _, name = path.rpartition("/")
    parts = set(name_parts(name.partition(".")[0])) - _EMPTY_PARTS
    return frozenset(
        part.removesuffix("s") for part in parts or name_parts(folder.rpartition("/")[2])
    )
