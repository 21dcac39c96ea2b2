"""Bringing the history's parts up to date, and keeping each file's past for the code's parts."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

from repobrain.ingest import github
from repobrain.ingest.cache import Cache, Table
from repobrain.ingest.history.commits import Commits, HistoryGaps
from repobrain.ingest.history.gitlog import list_commits
from repobrain.ingest.history.history_parts import StoryParts
from repobrain.ingest.history.lineage import DefinitionLineage, DefinitionPast
from repobrain.ingest.history.mainline import Mainline, Member
from repobrain.ingest.history.messages import numbering_of
from repobrain.ingest.history.story import Story, prevailing
from repobrain.ingest.history.uncommitted import changes_since, origins
from repobrain.ingest.parts import Parts
from repobrain.ingest.shared import SharedCache
from repobrain.ingest.sources import Sources
from repobrain.ingest.worktree import Worktree
from repobrain.model.errors import GitError
from repobrain.model.history import Commit, Issue
from repobrain.model.ids import SymbolId, commit_id, pr_id
from repobrain.model.ports import Progress
from repobrain.text.revisions import ignored_revisions

_STRENGTH = ("moved", "renamed", "edited", "added")
UNDOABLE_STEPS = 500  # of a first ingest. To go back further, all is linked again from the cache


class StoredHistory:
    def __init__(self, tree: Worktree, cache: Cache, shared: SharedCache) -> None:
        self._tree, self._cache, self._shared = tree, cache, shared
        self._table: Table[Any] = cache.table("history", plain=True)
        self._objects: Table[Any] = cache.table("history_objects")
        self._origins: dict[SymbolId, SymbolId] = {}
        self._pulls_of: dict[str, list[str]] = {}
        self._open()
        self.latest: int  # the time of the newest commit
        self.gaps: HistoryGaps
        self.latest, self.gaps = cache.state.get("history") or (0, HistoryGaps())
        self.has_new_issues = False
        self.dirty = False

    def _open(self) -> None:
        self._commits = Commits(self._tree, self._shared, self._table)
        self._mainline = Mainline(self._table)
        self._lineage = DefinitionLineage(self._table)
        self._story = Story(self._table, self._objects, self._commits, self._mainline)

    @property
    def open_issues(self) -> list[Issue]:
        return self._objects.get("open issues") or []

    def update(
        self,
        project: str,
        sources: Sources,
        parts: Parts,
        hosted: Path,
        progress: Progress,
        *,
        recheck: bool,
    ) -> set[str]:
        """Returns the paths whose past is no longer what their part says.

        `recheck` looks again for the objects that git lacked.
        """
        tree, state = self._tree, self._cache.state
        # Each commit's links depend on these, and a few nodes' on the others.
        grounds = (tree.shallow, tree.promisor_packs, project, self._ignored_prefixes())
        inputs = (tree.head, tree.read(".mailmap"), revision := github.revision(hosted))
        was_grounds, was_inputs = state.get("history inputs") or ((), ("", b"", ""))
        may_be_mended = recheck and bool(self.gaps.cut_short or self.gaps.lacking_objects)
        affected: set[str] = set()
        if (grounds, inputs) != (was_grounds, was_inputs) or may_be_mended:
            is_fresh = grounds != was_grounds or may_be_mended or self.gaps.cut_short
            if is_fresh or not self._link(sources, progress):
                is_fresh = self.has_new_issues = True
                self._table.clear()
                self._objects.clear()
                self._open()
                self._link(sources, progress)
            story = self._story
            if (revision and (story.must_join or is_fresh)) or revision != was_inputs[2]:
                self._objects.put("open issues", story.join(hosted))
                self.has_new_issues = True
            people = story.people(tree.root, project)
            StoryParts(story, people, project, self._table).update(parts, is_fresh=is_fresh)
            affected = set(sources.files) if is_fresh else self._affected()
            self.latest = story.latest
            for kept in (self._commits, self._mainline, self._lineage, story):
                kept.save()
            state.put("history", (self.latest, self.gaps))
            state.put("history inputs", (grounds, inputs))
        try:
            uncommitted = changes_since(tree, sources.files, tree.head) if tree.head else []
        except GitError:  # git lacks one of HEAD's trees, which `gaps` reports
            uncommitted = []
        self.dirty = bool(uncommitted)
        self._origins = origins(uncommitted)
        affected |= {address.path for address in (*self._origins, *(state.get("origins") or ()))}
        state.put("origins", self._origins)
        return affected

    def past_of(self, address: SymbolId) -> DefinitionPast:
        """A pull request modified whatever its commits did; with none found, its files."""
        origin = self._origins.get(address, address)
        changes, former = self._lineage.past_at(origin)
        for commit, (kind, _) in list(changes.items()):
            if (pulls := self._pulls_of.get(commit)) is None:
                numbers = self._story.pulls_of(commit.partition(":")[2])
                pulls = self._pulls_of[commit] = list(map(pr_id, numbers))
            for pull in pulls:
                so_far = changes.get(pull)
                changes[pull] = (max(kind, so_far[0], key=_STRENGTH.index) if so_far else kind, "")
        if origin.kind == "file":
            for number in self._story.hosted.loose_files.get(origin.path, ()):
                changes[pr_id(number)] = ("edited", "")
        return DefinitionPast(changes, former if origin == address else former | {str(origin)})

    def _link(self, sources: Sources, progress: Progress) -> bool:
        """Undo the steps that HEAD lacks, and add its own. False if that cannot be done."""
        tree, mainline, commits = self._tree, self._mainline, self._commits
        self._story.load_uses()
        if tree.head == mainline.tip:
            self.gaps = commits.gaps(mainline.__contains__, cut_short=False)
            return True
        shas, is_whole = (
            list_commits(tree.root, tree.head, mainline.tip) if tree.head else ([], True)
        )
        if mainline.tip and not is_whole:
            return False
        shas = [sha for sha in shas if sha not in mainline]
        unlinked = commits.read(shas, sources, progress)
        cut_short = not is_whole or len(unlinked) < len(shas)
        progress.step("Linking history", 0, 0)
        if not mainline.tip:
            mainline.numbering = prevailing(Counter(map(numbering_of, unlinked.values())))

        def find(sha: str) -> Commit | None:
            return commits[sha] if sha in mainline else unlinked.get(sha)

        base, line = mainline.route_to(tree.head, find)
        while mainline.tip != base:
            if not self._undo_step(unlinked):
                return False
        prefixes = self._ignored_prefixes()
        for left, sha in zip(range(len(line), 0, -1), line, strict=True):
            self._add_step(sha, unlinked, prefixes, is_undoable=left <= UNDOABLE_STEPS)
        self.gaps = commits.gaps(mainline.__contains__, cut_short=cut_short)
        return mainline.numbering == prevailing(self._story.merges)

    def _add_step(
        self, sha: str, unlinked: dict[str, Commit], ignored: tuple[str, ...], *, is_undoable: bool
    ) -> None:
        previous, lineage = self._mainline.tip, self._lineage
        members = self._mainline.push(sha, unlinked)
        lineage.journal = [] if is_undoable and previous else None
        for member in members:
            self._story.add(member)
            lineage.add(
                self._commits[member.sha],
                is_on_branch=member.sha != sha,
                is_ignored=member.sha.startswith(ignored),
            )
        if lineage.journal is not None:
            self._table.put(f"step {sha}", (previous, list(map(tuple, members)), lineage.journal))

    def _undo_step(self, unlinked: dict[str, Commit]) -> bool:
        name = f"step {self._mainline.tip}"
        if not (step := self._table.get(name)):
            return False
        previous, members, journal = step[0], list(map(Member._make, step[1])), step[2]
        self._lineage.undo(journal)
        for member in reversed(members):
            self._story.remove(member)
            unlinked[member.sha] = self._commits[member.sha]
        self._mainline.pop(members, previous)
        self._table.delete(name)
        return True

    def _affected(self) -> set[str]:
        stale, lineage = self._story.stale, self._lineage
        regrouped = set(map(commit_id, stale.regrouped - stale.commits))
        return lineage.edited_paths | lineage.paths_changed_by(regrouped) | stale.paths

    def _ignored_prefixes(self) -> tuple[str, ...]:
        return ignored_revisions(self._tree.read(".git-blame-ignore-revs"))
