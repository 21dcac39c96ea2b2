"""The work at hand in a checkout, by git alone."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from typing import NamedTuple

from repobrain.system import git

_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop")
_MOST_COMMITS = 30
_MOST_SUBJECTS = 3


class Work(NamedTuple):
    paths: list[str]  # changed by uncommitted edits, and then by the branch's own commits
    words: str  # the branch's name and its latest subjects; "" on the trunk


def work_in(root: Path) -> Work:
    with ThreadPoolExecutor(1) as aside:
        commits = aside.submit(copy_context().run, _own_commits, root)
        branch, paths = _status(root)
    paths += [path for _, *changed in commits.result() for path in changed]
    name = "" if branch in _TRUNKS else branch.rpartition("/")[2].replace("-", " ")
    subjects = [subject for subject, *_ in commits.result()[:_MOST_SUBJECTS]]
    return Work(list(dict.fromkeys(paths)), "\n".join([name, *subjects]).strip())


def _status(root: Path) -> tuple[str, list[str]]:
    """The branch, and the paths that differ from its head."""
    # To compare a file, git would run the filters that the repository's settings name.
    filters = git.ask(root, "config", "--name-only", "--get-regexp", r"^filter\.").splitlines()
    if any("=" in name for name in filters):  # which `-c` cannot unset
        return "", []
    unset = [word for name in filters for word in ("-c", f"{name}=")]
    status = ("status", "--porcelain", "-bz", "-uall", "--no-renames", "--ignore-submodules")
    header, *entries = git.ask(root, *unset, *status, "--no-ahead-behind").split("\0")
    branch = header.removeprefix("## ").partition("...")[0]
    return "" if " " in branch else branch, [entry[3:] for entry in entries if entry]


def _own_commits(root: Path) -> list[list[str]]:
    """The subject and the paths of each commit that no trunk has, newest first."""
    log = ("log", f"-{_MOST_COMMITS}", "--format=%x00%s", "--name-only", "--no-renames")
    listed = git.ask(root, *log, "--no-merges", "--ignore-missing", "HEAD", "--not", *_TRUNKS, "--")
    return [list(filter(None, entry.split("\n"))) or [""] for entry in listed.split("\0")[1:]]
