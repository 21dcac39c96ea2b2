"""The repositories inside a folder: the clones that it holds, or a checkout's submodules."""

from __future__ import annotations

import os
from pathlib import Path

from repobrain.analysis.languages import language_of
from repobrain.system import git
from repobrain.system.repository import root_of, shared_git_folder

_DEEPEST = 2  # as in OWNER/NAME


def clones_in(folder: Path) -> list[Path]:
    """None if the folder is a repository, or has source of its own. Each repository counts once."""
    if root_of(folder) == folder:
        return []
    found = []
    for place, inner, files in os.walk(folder):
        here = Path(place)
        if root_of(here) == here:
            found.append(here)
            inner.clear()
        elif any(map(language_of, files)):
            return []
        elif len(here.relative_to(folder).parts) == _DEEPEST:
            inner.clear()
        linked = [here / name for name in inner if (here / name).is_symlink()]
        found += [each.resolve() for each in linked if root_of(each) == each]
        inner[:] = sorted(name for name in inner if name[0] != "." and name != "node_modules")
    # A repository's own folder comes before its worktrees.
    distinct: dict[Path | None, Path] = {}
    for root in sorted(found, key=lambda root: not (root / ".git").is_dir()):
        distinct.setdefault(shared_git_folder(root) or root, root)
    return sorted(distinct.values())


def submodules_in(root: Path) -> list[Path]:
    """Those that are checked out, and theirs."""
    if not (root / ".gitmodules").is_file():
        return []
    entries = git.run(root, "ls-files", "-z", "--stage").split(b"\0")
    paths = (entry.partition(b"\t")[2] for entry in entries if entry.startswith(b"160000"))
    own = [place for path in paths if root_of(place := root / os.fsdecode(path)) == place]
    return [
        each for place in own if not place.is_symlink() for each in (place, *submodules_in(place))
    ]
