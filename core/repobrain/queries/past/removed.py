"""The change that took a definition, a file or a word out of the project."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from repobrain.ingest.decisions.documents import is_document
from repobrain.ingest.history.commits import blob_reader, compare
from repobrain.ingest.history.gitlog import RAW_DIFF, BlobChange, parse_diff
from repobrain.ingest.ignore import IgnoreRules
from repobrain.model.errors import GitError
from repobrain.model.ids import commit_id
from repobrain.model.results.why import Removal
from repobrain.queries.past.causes import past_change
from repobrain.queries.reader import Reader
from repobrain.system import git

_SECONDS = 8  # after which only the commits whose messages have the name are still searched
_BATCH = 500
_MOST_READ = 60
_NO_CODE = re.compile(r"(?:^|/)docs?/|[.-]lock\b|\.(?:txt|sum)$|(?:^|/)(?:changes|news)", re.I)


class _Found(NamedTuple):
    sha: str
    what: Literal["definition", "file", "word"]
    name: str
    path: str
    moved_to: str = ""


def removal_of(reader: Reader, name: str) -> Removal | None:
    """The last change to delete a file or a definition of that name, or else the one that took
    away most of the places that spelled it. None if no such change was found, which on a long
    history does not mean that there is none."""
    name = name.strip().strip("`'\"").removesuffix("()")
    if not reader.meta.head or not name or "\0" in name:
        return None
    try:
        is_path = "/" in name or "." in name
        found = (_file_removal(reader, name) if is_path else None) or _name_removal(reader, name)
    except GitError:  # a partial clone, which the history's blind spots report
        return None
    for commit in reader.nodes([commit_id(found.sha)] if found else ()):
        assert found
        return {
            "sha": found.sha,
            "subject": commit["subject"],
            **past_change(reader, commit, 400),
            "what": found.what,
            "name": found.name,
            "path": found.path,
            "moved_to": found.moved_to,
            "remains": [] if found.what == "file" else _spelling(reader, found.name),
        }
    return None


def _git(reader: Reader, *arguments: str, stdin: Sequence[str] = ()) -> bytes:
    lines = "".join(f"{line}\n" for line in stdin).encode()
    return git.run(reader.checkout.root, *arguments, stdin=lines, environment=git.NO_FETCH)


def _blobs(reader: Reader, sha: str, *options: str) -> list[BlobChange]:
    return parse_diff(_git(reader, "diff-tree", "-r", "--no-commit-id", *RAW_DIFF, *options, sha))


def _file_removal(reader: Reader, name: str) -> _Found | None:
    name = name.strip("/").removeprefix("./")
    glob = ":(glob,icase)**/" + re.sub(r"([*?\[\\])", r"\\\1", name)
    listing = ("log", "-1", "--format=%H", "--diff-filter=D", "--no-renames", reader.meta.head)
    sha = (
        _git(reader, "--no-literal-pathspecs", *listing, "--", glob, f"{glob}/**").decode().strip()
    )
    for blob in _blobs(reader, sha) if sha else ():
        if blob.status in "DR" and f"/{name.lower()}/" in f"/{blob.old_path.lower()}/":
            is_back = (reader.checkout.root / blob.old_path).exists()
            moved_to = blob.path if blob.status == "R" else ""
            return None if is_back else _Found(sha, "file", name, blob.old_path, moved_to)
    return None


def _name_removal(reader: Reader, name: str) -> _Found | None:
    word = name.rpartition(".")[2] if name.replace(".", "_").isidentifier() else name
    spelled, rules = word.lower().encode(), IgnoreRules.of(reader.checkout.root)
    largest: tuple[int, _Found | None] = (0, None)
    with git.Blobs(reader.checkout.root, fetch=False) as objects:
        read = blob_reader(objects)
        for _, sha in zip(range(_MOST_READ), _commits_changing(reader, word), strict=False):
            taken: dict[str, int] = {}
            gone, added = [], False
            for blob in _blobs(reader, sha, "-i", f"-S{word}"):
                if _is_code(blob.path):
                    old, new = read(blob.before) or b"", read(blob.after) or b""
                    taken[blob.old_path] = old.lower().count(spelled) - new.lower().count(spelled)
                    for before, after in compare(blob.path, old, new, rules) or ():
                        if before and not after and _is_named(before.key, name):
                            gone.append(_Found(sha, "definition", before.key, blob.old_path))
                        added |= bool(after and not before and _is_named(after.key, name))
            if gone and not added:
                return gone[0]
            if sum(taken.values()) > largest[0]:
                path = max(taken, key=taken.__getitem__)
                largest = (sum(taken.values()), _Found(sha, "word", word, path))
    return largest[1]


def _commits_changing(reader: Reader, word: str) -> Iterator[str]:
    """Those that change how often a word is spelled, newest first: git's pickaxe."""
    deadline = time.monotonic() + _SECONDS
    listing = ("rev-list", "--no-merges", reader.meta.head)
    shas = _git(reader, *listing, "--").decode().split()
    hinted = set(_git(reader, *listing, "-i", "-F", f"--grep={word}", "--").decode().split())
    pickaxe = ("log", "--stdin", "--no-walk=unsorted", "--no-textconv", "--no-renames", "-i")
    for start in range(0, len(shas), _BATCH):
        is_late = time.monotonic() > deadline
        if batch := [sha for sha in shas[start : start + _BATCH] if not is_late or sha in hinted]:
            yield from (
                _git(reader, *pickaxe, "--format=%H", f"-S{word}", stdin=batch).decode().split()
            )


def _is_named(key: str, name: str) -> bool:
    """A name in lower case fits any, while `Celery` is not the variable `celery`."""
    key = key.partition("~")[0]
    ours = f".{key.lower() if name.islower() else key}"
    return ours.endswith(f".{name}") or f".{name}".endswith(ours)


def _is_code(path: str) -> bool:
    return not is_document(path) and not _NO_CODE.search(path)


def _spelling(reader: Reader, name: str) -> list[str]:
    search = ("grep", "-lIizwF", "--no-textconv", "-e", name.rpartition(".")[2], reader.meta.head)
    listed = git.ask(reader.checkout.root, *search, "--").split("\0")
    return [path for each in listed if (path := each.partition(":")[2]) and _is_code(path)][:10]
