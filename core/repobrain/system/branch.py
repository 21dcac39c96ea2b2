"""The work at hand in a checkout, by git alone."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from repobrain.system import git

_TRUNKS = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class Work(NamedTuple):
    paths: list[str]  # changed since the branch left the trunk, committed or not
    words: str  # the branch's name and its latest subjects; "" on the trunk


def work_in(root: Path) -> Work:
    bases = (git.ask(root, "merge-base", trunk, "HEAD") for trunk in _TRUNKS)
    base = next(filter(None, bases), "HEAD")
    # To compare a file, git would run the filters that the repository's settings name.
    filters = git.ask(root, "config", "--name-only", "--get-regexp", r"^filter\.").splitlines()
    unset = [word for name in filters for word in ("-c", f"{name}=")]
    against = [base, "HEAD"] if any("=" in name for name in filters) else [base]
    names = ("--name-only", "--no-renames", "--ignore-submodules", "-z")
    changed = git.ask(root, *unset, "diff", *names, *against, "--")
    untracked = git.ask(root, "ls-files", "-z", "--others", "--exclude-standard")
    branch = git.ask(root, "symbolic-ref", "-q", "--short", "HEAD")
    subjects = git.ask(root, "log", "-3", "--format=%s", f"{base}..HEAD", "--")
    words = (
        "" if branch in _TRUNKS else f"{branch.rpartition('/')[2].replace('-', ' ')}\n{subjects}"
    )
    return Work([path for path in f"{changed}\0{untracked}".split("\0") if path], words.strip())
