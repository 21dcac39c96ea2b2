"""What the working tree changes, compared with a commit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from repobrain.analysis.languages import may_hold_code
from repobrain.analysis.moves import match_moves
from repobrain.ingest.history.commits import blob_reader, compare
from repobrain.ingest.sources import FileState
from repobrain.ingest.worktree import Worktree
from repobrain.model.history import FileChange
from repobrain.model.ids import SymbolId
from repobrain.system import git


def blobs_at(root: Path, revision: str) -> dict[str, str]:
    """The id of each plain file's content at a commit."""
    entries = git.run(root, "ls-tree", "-r", "-z", revision).decode(errors="replace").split("\0")
    fields = (entry.partition("\t") for entry in entries if entry.startswith("100"))
    return {path: details.rpartition(" ")[2] for details, _, path in fields}


def moved_submodules(root: Path, base: str) -> list[str]:
    """Those that are checked out, or else staged, at another commit than `base` has them."""
    if not (root / ".gitmodules").is_file():
        return []

    def commits(*listing: str) -> dict[str, str]:
        entries = git.run(root, *listing).decode(errors="replace").split("\0")
        fields = (entry.partition("\t") for entry in entries if entry.startswith("160000"))
        return {path: max(details.split(), key=len) for details, _, path in fields}

    was, now = commits("ls-tree", "-r", "-z", base), commits("ls-files", "--stage", "-z")
    for path in now:
        if (root / path / ".git").exists():
            now[path] = git.commit_named(root / path, "HEAD") or now[path]
    return sorted(path for path in was.keys() | now.keys() if was.get(path) != now.get(path))


def changes_since(tree: Worktree, files: Mapping[str, FileState], base: str) -> list[FileChange]:
    """In source files. Compares contents itself, as `git status` may run the user's filters."""
    committed = {p: blob for p, blob in blobs_at(tree.root, base).items() if may_hold_code(p)}
    edited = [p for p, s in files.items() if s.parsed and committed.get(p) not in s.blobs]
    left_out = tuple(tree.skipped)
    gone = [path for path in committed if path not in files and not path.startswith(left_out)]
    changes = []
    with git.Blobs(tree.root, fetch=base != tree.head) as objects:
        for path in (*edited, *gone):
            status = "D" if path not in files else "M" if path in committed else "A"
            symbols = compare(
                path, blob_reader(objects)(committed.get(path, "")), tree.read(path), tree.rules
            )
            changes.append(FileChange(path, path, status, False, symbols or ()))
    return changes


def origins(changes: list[FileChange]) -> dict[SymbolId, SymbolId]:
    """For each thing that was moved and not yet committed, its address at HEAD."""
    moved = match_moves(changes).moved
    found = {
        SymbolId(new.symbol.kind, new.path, new.symbol.key): SymbolId(
            old.symbol.kind, old.path, old.symbol.key
        )
        for old, new in moved
    }
    files = {change.path: change for change in changes}
    for (old, new), count in Counter((old.path, new.path) for old, new in moved).items():
        is_rename = (files[old].status, files[new].status) == ("D", "A")
        if is_rename and 2 * count > len(files[old].symbols):
            found[SymbolId("file", new)] = SymbolId("file", old)
    return found
