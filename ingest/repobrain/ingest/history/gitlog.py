"""Reading git's log and raw diffs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from repobrain.model.errors import GitError
from repobrain.model.history import Commit, Identity
from repobrain.system import git
from repobrain.text.decoding import decode
from repobrain.text.redaction import redact

_FIELDS = ("%H", "%P", "%an", "%ae", "%at", "%ct", "%ce", "%B")
_LONGEST_BODY = 10_000
_RAW_ENTRY = re.compile(r"\n*:(\d+) (\d+) (\w+) (\w+) ([A-Z])\d*")
RAW_DIFF = ("--raw", "-z", "--no-abbrev", "-M", "-l2000", "--no-ext-diff", "--no-textconv")


class BlobChange(NamedTuple):
    path: str
    old_path: str
    status: str  # A, M, D or R
    before: str  # the blob's id; "" for none, or for a link or a submodule
    after: str


class Logged(NamedTuple):
    commit: Commit  # without its `files`
    blobs: list[BlobChange]
    is_whole: bool  # False if git lacked an object, so that renames or all changes are unknown


def list_commits(root: Path, head: str, besides: str = "") -> tuple[list[str], bool]:
    """The commits behind `head` that are not behind the other, and whether git could tell."""
    revisions = (head, f"^{besides}") if besides else (head,)
    # git prints each commit as it goes, until it meets one that is missing.
    with git.start(root, "rev-list", *revisions, "--", environment=git.NO_FETCH) as process:
        listed = process.communicate()[0].decode().split()
    return (listed or [head], False) if process.returncode else (listed, True)


def read_log(root: Path, shas: Sequence[str]) -> list[tuple[Commit, list[BlobChange]]]:
    """These commits, without their `files`, each with the blobs that it changed."""
    return list(_log(root, shas, RAW_DIFF, environment={}))


def read_messages(root: Path, shas: Sequence[str]) -> list[Commit]:
    """These commits, without their `files`."""
    return [commit for commit, _ in _log(root, shas, ())] if shas else []


def read_held_log(root: Path, shas: Sequence[str], *, is_partial: bool) -> list[Logged]:
    """These commits, each with as much of what it changed as the objects at hand tell."""
    with suppress(GitError):
        return [Logged(*entry, True) for entry in _log(root, shas, RAW_DIFF)]
    # A partial clone lacks objects all through. In any other, find the few commits that do.
    if len(shas) > 1 and not is_partial:
        halves = shas[: len(shas) // 2], shas[len(shas) // 2 :]
        return [entry for half in halves for entry in read_held_log(root, half, is_partial=False)]
    with suppress(GitError):
        exact = _log(root, shas, (*RAW_DIFF, "-M100%"))  # compares ids, and needs no content
        return [Logged(c, blobs, not {"A", "D"} <= {b.status for b in blobs}) for c, blobs in exact]
    with suppress(GitError):
        return [Logged(*entry, False) for entry in _log(root, shas, ())]
    return []


def _log(
    root: Path,
    shas: Sequence[str],
    diff: Sequence[str],
    environment: Mapping[str, str] = git.NO_FETCH,
) -> Iterator[tuple[Commit, list[BlobChange]]]:
    listing = ("log", "--stdin", "--no-walk=unsorted", "--root", "--no-notes", "-z", *diff)
    shape = "--format=tformat:" + "%x00".join(_FIELDS)
    wanted = "\n".join(shas).encode() + b"\n"
    return parse_log(git.run(root, *listing, shape, stdin=wanted, environment=environment))


def present(root: Path, blobs: Iterable[str]) -> set[str]:
    """Those that a partial clone holds. Asking for any other would fetch it, or stop git."""
    listing = ("rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin")
    wanted = "".join(f"{blob}\n" for blob in blobs if blob).encode()
    return set(git.run(root, *listing, stdin=wanted, environment=git.NO_FETCH).decode().split())


def parse_log(output: bytes) -> Iterator[tuple[Commit, list[BlobChange]]]:
    tokens = [decode(token) for token in output.split(b"\0")]
    at = 0
    while at + len(_FIELDS) <= len(tokens):
        sha, parents, name, email, authored, committed, committer, message = tokens[at : at + 8]
        changes, at = _read_changes(tokens, at + len(_FIELDS))
        subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
        commit = Commit(
            sha.strip(),
            tuple(parents.split()),
            Identity(name, email),
            _time(authored),
            _time(committed),
            redact(subject.strip())[:500],
            redact(_shorten(body.strip())),
            (),
            committer == "noreply@github.com",
        )
        yield commit, changes


def parse_diff(output: bytes) -> list[BlobChange]:
    return _read_changes([decode(token) for token in output.split(b"\0")], 0)[0]


def _read_changes(tokens: list[str], at: int) -> tuple[list[BlobChange], int]:
    changes = []
    while at < len(tokens) and (entry := _RAW_ENTRY.fullmatch(tokens[at])):
        old_mode, new_mode, before, after, status = entry.groups()
        paths = tokens[at + 1 : at + (3 if status in "RC" else 2)] or [""]
        at += 1 + len(paths)
        before = before if old_mode.startswith("100") else ""
        after = after if new_mode.startswith("100") else ""
        status = status if status in "ADR" else "M"
        changes.append(BlobChange(paths[-1], paths[0], status, before, after))
    return changes, at


def _time(field: str) -> int:
    return int(field) if field.isdecimal() and len(field) < 12 else 0


def _shorten(body: str) -> str:
    """Keeps the end too, where the trailers are."""
    half = _LONGEST_BODY // 2
    return body if len(body) <= _LONGEST_BODY else f"{body[:half]}\n…\n{body[-half:]}"
