"""Records of a project's past: from git, and from GitHub where it could be read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from repobrain.model.code import SymbolChange


class Identity(NamedTuple):
    name: str
    email: str


class FileChange(NamedTuple):
    path: str  # after the commit; for a deletion, before it
    old_path: str  # differs from `path` on a rename
    status: str  # A, M, D or R
    same_content: bool  # only its name or mode changed
    symbols: tuple[SymbolChange, ...]


class Commit(NamedTuple):
    sha: str
    parents: tuple[str, ...]
    author: Identity  # as recorded, before .mailmap
    time: int  # authored, in seconds since the epoch
    committed: int
    subject: str
    body: str
    files: tuple[FileChange, ...]  # empty for a merge
    by_forge: bool = False  # committed by GitHub itself, as a squash merge is


@dataclass(frozen=True, slots=True)
class Account:
    """A GitHub user. A deleted one is None wherever an account is expected."""

    login: str
    name: str = ""
    bot: bool = False


@dataclass(frozen=True, slots=True)
class Review:
    reviewer: Account
    state: str
    time: int


@dataclass(frozen=True, slots=True)
class PullRequest:
    """A merged pull request, tied to the commits that brought it into this history."""

    number: int
    title: str
    body: str = ""
    time: int = 0  # merged
    commits: tuple[str, ...] = ()  # full shas, a merge commit included
    closes: tuple[int, ...] = ()
    author: Account | None = None
    reviews: tuple[Review, ...] = ()
    files: tuple[str, ...] = ()  # used when `commits` is empty


@dataclass(frozen=True, slots=True)
class Issue:
    number: int
    title: str = ""
    body: str = ""
    state: str = ""  # "open", "closed", or "" when only a message names it
    time: int = 0  # opened
    author: Account | None = None
