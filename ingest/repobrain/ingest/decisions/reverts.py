"""Commits that undid an earlier one, with their reasons."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from repobrain.ingest.decisions.found import DecisionReplacement, FoundDecision
from repobrain.ingest.history.gitlog import read_messages
from repobrain.ingest.worktree import Worktree
from repobrain.model.errors import GitError
from repobrain.model.history import Commit
from repobrain.model.ids import decision_id
from repobrain.system import git
from repobrain.text.decoding import decode
from repobrain.text.prose import gist
from repobrain.text.redaction import redact
from repobrain.text.wording import shortened

_LONGEST_REASON = 400
_MOST_UNDONE = 5

_VERB = r"(?:revert(?:s|ed|ing)?|back(?:s|ed)? out|roll(?:s|ed)? ?back)"
_MAY_REVERT = re.compile(rf"\b(?:{_VERB}|reapply|reland)\b", re.IGNORECASE)
# After a prefix such as `fix(css): `, `[3.2] ` or `Fixed #12 -- `.
_OPENING = re.compile(
    r"(?:\S+: +|\[[^\]]*\] *|.{0,40} -- )?(?P<partly>partial(?:ly)? |partly )?"
    r"(?:revert(?:s|ed|ing)?|backed out)\b(?:\([^()]*\))?!?:? *(?P<what>.*)",
    re.IGNORECASE,
)
_AGAIN = re.compile(r"(?:reapply|reland)\b:? *", re.IGNORECASE)
_NAMES_SHA = re.compile(
    rf"(?P<partly>partial(?:ly)? |partly )?\b{_VERB}(?P<some> parts? of)?"
    r"(?: (?:the )?(?:commit|changeset))?:?\s+(?:\S+/commit/)?(?P<sha>[0-9a-f]{7,64})\b",
    re.IGNORECASE,
)
_PULL = re.compile(r" ?\(#(\d+)\)$")
_MERGED_PULL = re.compile(r"Merge pull request #(\d+)")


class Reverts(NamedTuple):
    head: str
    found: list[FoundDecision]
    replacements: list[DecisionReplacement]
    watched: frozenset[str]  # the short shas and the subjects on which these depend


class _Listed(NamedTuple):
    sha: str
    subject: str  # for a merge, the title of its pull request
    is_merge: bool


def read_reverts(tree: Worktree, known: Reverts | None) -> Reverts:
    """`known` is kept unless a commit that bears on a revert has come or gone since."""
    if known and known.head and tree.head:
        with suppress(GitError):  # the old head is gone
            moved = _list(tree, f"{known.head}...{tree.head}")
            if not any(_bears(commit, known.watched) for commit in moved):
                return known._replace(head=tree.head)
    try:
        listed = _list(tree, tree.head) if tree.head else []
    except GitError:  # a commit is missing, which the history reports
        return Reverts("", [], [], frozenset())
    return _Search(tree, listed).result()


def _list(tree: Worktree, revisions: str) -> list[_Listed]:
    """Children first."""
    listing = ("log", "--date-order", "-z", "--format=%H%n%P%n%s%n%b%n", revisions, "--")
    listed = []
    for entry in git.run(tree.root, *listing, environment=git.NO_FETCH).split(b"\0")[:-1]:
        sha, parents, subject, title = map(decode, entry.split(b"\n", 4)[:4])
        if " " in parents and title and (pull := _MERGED_PULL.match(subject)):
            subject = f"{title.strip()} (#{pull[1]})"
        listed.append(_Listed(sha, subject, " " in parents))
    return listed


def _bears(commit: _Listed, watched: frozenset[str]) -> bool:
    keys = (commit.sha[:7], *_keys(commit.subject))
    return bool(_MAY_REVERT.search(commit.subject)) or not watched.isdisjoint(keys)


def _keys(subject: str) -> list[str]:
    """How a revert can name a commit: by its pull request, or by its subject without that."""
    subject = subject.strip()
    pull = _PULL.search(subject)
    bare = _PULL.sub("", _PULL.sub("", subject).strip("\"'")).lower().rstrip(".")
    # A subject as short as "Update README.md" is many commits'.
    return [*([f"#{pull[1]}"] if pull else []), *([bare] if bare.count(" ") >= 2 else [])]


class _Search:
    def __init__(self, tree: Worktree, listed: list[_Listed]) -> None:
        self._tree, self._listed = tree, listed
        self._watched: set[str] = set()
        self._places: defaultdict[str, list[int]] = defaultdict(list)  # by key, newest first

    def result(self) -> Reverts:
        # A merge can be undone, but only repeats the message of a revert that it brings in.
        places = {
            commit.sha: at
            for at, commit in enumerate(self._listed)
            if not commit.is_merge and _MAY_REVERT.search(commit.subject)
        }
        candidates = read_messages(self._tree.root, list(places))
        if candidates:
            self._index()
        reverts = {c.sha: c for c in candidates if _is_revert(c)}
        undone = {sha: list(self._undone(c, places[sha])) for sha, c in reverts.items()}
        reverts = {sha: c for sha, c in reverts.items() if undone[sha] or _says_something(c)}
        redone = {sha: self._redone(undone[sha], places[sha]) for sha in reverts}
        others = {self._listed[at].sha for targets in undone.values() for at, _ in targets}
        others |= set(filter(None, redone.values()))
        commits = self._commits(others - set(reverts)) | reverts
        replacements = {}
        for sha, revert in reverts.items():
            if later := redone[sha]:
                replacements[later, sha] = (_reason(commits[later]) or "Applied again.", False)
            for at, partly in undone[sha]:
                replacements[sha, self._listed[at].sha] = (_reason(revert), partly)
        return Reverts(
            self._tree.head,
            [_found(commit, commit.sha in reverts) for commit in commits.values()],
            [
                DecisionReplacement(decision_id(a), decision_id(b), *v)
                for (a, b), v in replacements.items()
            ],
            frozenset(self._watched),
        )

    def _index(self) -> None:
        """Note the place of each commit under every key that a revert could name it by."""
        for at, commit in enumerate(self._listed):
            again = _AGAIN.match(commit.subject)
            for key in (commit.sha[:7], *_keys(commit.subject[again.end() if again else 0 :])):
                self._places[key].append(at)

    def _commits(self, shas: set[str]) -> dict[str, Commit]:
        """Those commits. A merge has the title of its pull request as its subject."""
        commits = {commit.sha: commit for commit in read_messages(self._tree.root, sorted(shas))}
        for listed in self._listed:
            if listed.is_merge and listed.sha in commits:
                commits[listed.sha] = commits[listed.sha]._replace(subject=redact(listed.subject))
        return commits

    def _undone(self, revert: Commit, place: int) -> Iterator[tuple[int, bool]]:
        """The place of each commit that it undid, and whether it did so only in part."""
        opening = _OPENING.match(revert.subject)
        partly = bool(opening and opening["partly"])
        named = list(_NAMES_SHA.finditer(f"{revert.subject}\n{revert.body}"))[:_MOST_UNDONE]
        by_sha = {
            at: partly or bool(each["partly"] or each["some"])
            for each in named
            for at in self._older([each["sha"][:7].lower()], place)
            if self._listed[at].sha.startswith(each["sha"].lower())
        }
        yield from by_sha.items()
        if opening and not by_sha:
            # The last number is the revert's own. Rebased commits keep subjects, and not shas.
            what = _PULL.sub("", opening["what"]).strip("\"' ")
            keys = [*_keys(what), *_keys(f"{what} (#0)")[1:], *re.findall(r"^#\d+\b", what)]
            yield from ((at, partly) for at in self._older(keys, place)[:1])

    def _older(self, keys: Iterable[str], place: int) -> list[int]:
        self._watched.update(keys := list(keys))
        older = [at for key in keys for at in self._places.get(key, ()) if at > place]
        return sorted(older, key=lambda at: self._listed[at].is_merge)

    def _redone(self, undone: list[tuple[int, bool]], place: int) -> str:
        """The first later commit with the subject of what a revert undid, or ""."""
        keys = [key for at, _ in undone for key in _keys(self._listed[at].subject)]
        self._watched.update(keys)
        later = [at for key in keys for at in self._places[key] if at < place]
        later = [at for at in later if not self._listed[at].is_merge]
        return self._listed[max(later)].sha if later else ""


def _is_revert(commit: Commit) -> bool:
    return bool(
        _OPENING.match(commit.subject) or _NAMES_SHA.search(f"{commit.subject}\n{commit.body}")
    )


def _says_something(revert: Commit) -> bool:
    """Whether one that names no commit is more than a step on the way, as "revert spacing" is."""
    return bool('"' in revert.subject or _PULL.search(revert.subject) or _reason(revert))


def _reason(commit: Commit) -> str:
    return gist(commit.body, _LONGEST_REASON, besides=commit.subject)


def _found(commit: Commit, is_revert: bool) -> FoundDecision:
    title, reason = shortened(commit.subject, 200), _reason(commit)
    text = f"{title.rstrip('.')}. {reason}" if reason else title
    origin = "revert" if is_revert else "change"
    return FoundDecision(decision_id(commit.sha), origin, title, text, reason=reason).written_in(
        commit
    )
