"""Finding the commits that brought each pull request into this history."""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from repobrain.model.history import Commit, PullRequest
from repobrain.model.ports import Json

_SAME_OPERATION_SECONDS = 2
_AT_MERGE_SECONDS = 120
_NEAR_MERGE_SECONDS = 2 * 86400


def tie(
    pulls: Sequence[Json], commits: Sequence[Commit], named: Mapping[int, PullRequest]
) -> dict[int, tuple[str, ...]]:
    """Each pull request's commits, newest first; none where they cannot be told."""
    history = _CommitHistory(commits, {pull["merge"] for pull in pulls})
    ties = {pull["number"]: history.merged_by(pull) for pull in pulls}
    branches = {pull["base"] for pull in pulls if ties[pull["number"]]}
    for number, pull_request in named.items():
        known = ties.setdefault(number, set())
        # Messages from before a project moved carry another repository's numbers.
        if not known or known & set(pull_request.commits):
            known.update(pull_request.commits)
    claimed = {sha for shas in ties.values() for sha in shas}
    for pull in pulls:
        if not ties[pull["number"]]:
            # A backport's commits look like their originals, so its branch must be one of ours.
            ours = pull["base"] in branches or not branches
            found = history.lookalikes(pull, rewritten=ours)
            # One that was merged as part of another shares its commits with that one.
            ties[pull["number"]] = found if ours and pull["head"] in found else found - claimed
            claimed |= found
    return {number: history.in_order(shas) for number, shas in ties.items()}


def mark_of(commit: Commit) -> tuple[str, int]:
    """What a rebase leaves unchanged."""
    return commit.author.email.lower(), commit.time


def _is_near(commit: Commit, pull: Json) -> bool:
    return bool(abs(commit.committed - pull["time"]) <= _NEAR_MERGE_SECONDS)


class _CommitHistory:
    def __init__(self, commits: Sequence[Commit], merges: set[str]) -> None:
        self._commits = commits
        self._merges = merges
        self._place = {commit.sha: place for place, commit in enumerate(commits)}
        self._marked: dict[tuple[str, int], list[Commit]] = defaultdict(list)
        for commit in commits:
            self._marked[mark_of(commit)].append(commit)
        unclaimed = (commit for commit in commits if commit.sha not in merges)
        self._merge_of = {head: commit for commit in unclaimed for head in commit.parents[1:]}

    def in_order(self, shas: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(self._present(shas), key=self._place.__getitem__))

    def merged_by(self, pull: Json) -> set[str]:
        """Through the commit that GitHub says it was merged as, or a merge made by hand."""
        if pull["merge"] in self._place:
            merge = self._commits[self._place[pull["merge"]]]
        elif (by_hand := self._merge_of.get(pull["head"])) and _is_near(by_hand, pull):
            merge = by_hand
        else:
            return set()
        listed = self._present(entry["sha"] for entry in pull.get("commits", ()))
        if pull["head"] in merge.parents[1:]:
            return {merge.sha, *self._branch(pull["head"], merge.parents[0])}
        if pull["head"] in self._place:  # pushed as it was, perhaps with others
            return {merge.sha, pull["head"], *listed}
        if len(merge.parents) > 1:
            return {merge.sha, *self._branch(merge.parents[1], merge.parents[0])}
        return {merge.sha, *self._rebased(pull, merge)}

    def lookalikes(self, pull: Json, *, rewritten: bool) -> set[str]:
        """Where that commit is missing: its own commits, or copies made around its merge."""
        entries = pull.get("commits", ())
        if pull["head"] in self._place:
            return {pull["head"], *self._present(entry["sha"] for entry in entries)}
        return {
            commit.sha
            for entry in (entries if rewritten else ())
            for commit in self._marked.get((entry["email"], entry["time"]), ())
            if _is_near(commit, pull)
        }

    def _rebased(self, pull: Json, tip: Commit) -> Iterator[str]:
        """A rebase's commits lie in a row under its tip. A squash has none there."""
        marks = Counter((entry["email"], entry["time"]) for entry in pull.get("commits", ()))
        # Without the list, they are those that GitHub committed in the moment of the merge.
        by_time = not marks and abs(tip.committed - pull["time"]) <= _AT_MERGE_SECONDS
        if f"(#{pull['number']})" in tip.subject and not marks[mark_of(tip)]:
            return
        commit = tip
        while marks[mark_of(commit)] or (
            by_time and abs(tip.committed - commit.committed) <= _SAME_OPERATION_SECONDS
        ):
            yield commit.sha
            marks -= Counter([mark_of(commit)])
            parent = next(iter(commit.parents), "")
            if parent not in self._place or parent in self._merges:
                return
            commit = self._commits[self._place[parent]]
            if len(commit.parents) != 1:
                return

    def _branch(self, tip: str, base: str) -> Iterator[str]:
        """The commits that `tip` has and `base` lacks."""
        if tip not in self._place or base not in self._place:
            return
        in_base = {self._place[tip]: False, self._place[base]: True}
        waiting = sorted(in_base)
        while not all(in_base[place] for place in waiting):
            place = heapq.heappop(waiting)
            if not in_base[place]:
                yield self._commits[place].sha
            for sha in self._present(self._commits[place].parents):
                parent = self._place[sha]
                if parent not in in_base:
                    heapq.heappush(waiting, parent)
                in_base[parent] = in_base.get(parent, False) or in_base[place]

    def _present(self, shas: Iterable[str]) -> set[str]:
        return {sha for sha in shas if sha in self._place}
