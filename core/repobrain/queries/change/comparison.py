"""A change as two sides to compare: the uncommitted work, a range of commits, or one edit."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from repobrain.analysis.languages import may_hold_code
from repobrain.ingest.differences import DefinitionChange, Side, Sides
from repobrain.ingest.history.commits import compare
from repobrain.ingest.history.uncommitted import blobs_at, moved_submodules
from repobrain.ingest.ignore import IgnoreRules
from repobrain.ingest.revisions import changes_between, changes_in_checkout, source_at
from repobrain.ingest.worktree import Worktree
from repobrain.model.history import FileChange
from repobrain.model.ids import symbol_id
from repobrain.queries.files import bytes_of
from repobrain.queries.past.patches import Hunk, hunks_of
from repobrain.queries.texts import Texts
from repobrain.system import git

MOST_FILES_READ = 200  # line by line; a larger change is checked by its definitions alone


@dataclass(frozen=True)
class Comparison:
    repository: Path  # that holds its commits
    base: str
    graph_head: str
    files: Sequence[FileChange]
    sides: Sides
    is_read: Callable[[str], bool]  # whether a file's lines may be read, and shown

    @cached_property
    def definitions(self) -> list[DefinitionChange]:
        return self.sides.definition_changes(self.files)

    @cached_property
    def loose(self) -> list[str]:
        """The paths that no grammar reads, or that are edited outside any definition."""
        return self.sides.loose_edits(self.files)

    @cached_property
    def later_commits(self) -> frozenset[str]:
        """The shas that the graph has and the base lacks, which are no history of this change."""
        if self.base == self.graph_head:
            return frozenset()
        listing = ("rev-list", self.graph_head, f"^{self.base}", "--")
        return frozenset(git.ask(self.repository, *listing).split())

    @cached_property
    def paths(self) -> set[str]:
        return {path for file in self.files for path in (file.old_path, file.path)}

    @cached_property
    def readable(self) -> list[FileChange]:
        return [file for file in self.files if not file.same_content and self.is_read(file.path)]

    @cached_property
    def hunks(self) -> dict[FileChange, list[Hunk]]:
        before, after = self.sides
        return {
            file: hunks_of(
                file.old_path, file.path, before.lines(file.old_path), after.lines(file.path)
            )
            for file in self.readable[:MOST_FILES_READ]
        }

    def removed(self, file: FileChange) -> list[str]:
        return [line for hunk in self.hunks.get(file, ()) for line in hunk.removed]

    def added(self, file: FileChange) -> list[str]:
        return [line for hunk in self.hunks.get(file, ()) for line in hunk.added]

    def added_numbers(self, file: FileChange) -> set[int]:
        hunks = self.hunks.get(file, ())
        return {hunk.line + offset for hunk in hunks for offset in range(len(hunk.added))}


def touched_in(file: FileChange) -> list[str]:
    """The ids of the definitions that were there, and are edited or gone. Inner ones first."""
    ids = (symbol_id(old.kind, file.old_path, old.key) for old, _ in file.symbols if old)
    return sorted(ids, key=lambda node_id: -node_id.count("."))


def since(base: str, tree: Worktree, cache: Path, objects: git.Blobs, texts: Texts) -> Comparison:
    """Of the working tree with a commit. `cache` is the folder of the ingest's."""
    files = changes_in_checkout(cache, tree, base)
    committed, known = blobs_at(tree.root, base), {file.path for file in files}
    left_out = tuple(tree.skipped)
    for path in sorted((committed.keys() | tree.files.keys()) - known):
        if path not in tree.files and not path.startswith(left_out):
            files.append(FileChange(path, path, "D", False, ()))
        elif path in tree.files and path not in committed:
            files.append(FileChange(path, path, "A", False, ()))
        elif path in texts.paths and committed[path] not in texts.blobs_of(path):
            files.append(FileChange(path, path, "M", False, ()))
    files += (FileChange(p, p, "M", False, ()) for p in moved_submodules(tree.root, base))
    sides = Sides(Side(partial(source_at, objects, base)), Side(tree.read))
    return Comparison(
        tree.root, base, tree.head, files, sides, partial(_is_read, texts, sides, committed)
    )


class Range(NamedTuple):
    """The commits of a branch or a pull request."""

    repository: Path
    base: str
    head: str


def between(commits: Range, graph_head: str, objects: git.Blobs, texts: Texts) -> Comparison:
    repository, base, head = commits
    sides = Sides(*(Side(partial(source_at, objects, revision)) for revision in (base, head)))
    files = changes_between(repository, base, head)
    gone = {file.path: "" for file in files if file.status == "D"}
    is_read = partial(_is_read, texts, sides, gone)
    return Comparison(repository, base, graph_head, files, sides, is_read)


def of_edits(root: Path, head: str, versions: Mapping[str, tuple[bytes, bytes]]) -> Comparison:
    """Of the files that one tool call edits, each with its content before and after."""

    def side(at: int) -> Side:
        return Side(lambda path: versions[path][at] if path in versions else bytes_of(root, path))

    files = []
    for path, (before, after) in versions.items():
        is_compared = before and may_hold_code(path)
        symbols = compare(path, before, after, IgnoreRules()) if is_compared else None
        files.append(FileChange(path, path, "M" if before else "A", False, symbols or ()))
    return Comparison(root, head, head, files, Sides(side(0), side(1)), lambda path: True)


def _is_read(texts: Texts, sides: Sides, committed: Mapping[str, str], path: str) -> bool:
    """Tracked text that someone wrote, or such a file that is deleted."""
    if path in texts.paths:
        return texts.is_text(path) and not texts.is_generated(path)
    return path in committed and not sides.after.read(path) and b"\0" not in sides.before.read(path)
