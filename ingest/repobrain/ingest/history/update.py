"""Bringing the history's parts up to date, and keeping each file's past for the code's parts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from repobrain.ingest import github
from repobrain.ingest.cache import Cache, Table
from repobrain.ingest.history.commits import HistoryGaps, read_commits
from repobrain.ingest.history.history_parts import StoryBuilder
from repobrain.ingest.history.lineage import Lineage, Past, no_past
from repobrain.ingest.history.uncommitted import changes_since, origins
from repobrain.ingest.parts import Parts
from repobrain.ingest.sources import Sources
from repobrain.ingest.worktree import HISTORY_SETTINGS, Worktree
from repobrain.model.errors import GitError
from repobrain.model.history import Issue, PullRequest
from repobrain.model.ids import SymbolId, commit_id, pr_id
from repobrain.model.ports import Progress

_STRENGTH = ("moved", "renamed", "edited", "added")

FilePast = dict[tuple[str, str], tuple[dict[str, tuple[str, str]], set[str]]]  # by kind and key


@dataclass(frozen=True, slots=True)
class Summary:
    latest: int
    open_issues: list[Issue]
    gaps: HistoryGaps


class History:
    def __init__(self, tree: Worktree, cache: Cache) -> None:
        self._tree = tree
        self._cache = cache
        self._pasts: Table[FilePast] = cache.table("pasts", plain=True)
        self._read_past = lru_cache(maxsize=4)(self._pasts.get)
        self._origins: dict[SymbolId, SymbolId] = {}
        self.changed = False
        self.dirty = False

    @property
    def summary(self) -> Summary:
        return self._cache.state.get("summary") or Summary(0, [], HistoryGaps())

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
        settings = [tree.read(name) for name in HISTORY_SETTINGS]
        objects = (tree.head, tree.shallow, tree.promisor_packs)
        inputs = (*objects, settings, project, github.revision(hosted))
        affected: set[str] = set()
        gaps = self.summary.gaps
        may_be_mended = recheck and (gaps.cut_short or gaps.lacking_objects)
        if inputs != state.get("history inputs") or may_be_mended:
            self.changed = True
            affected = self._retell(project, sources, parts, hosted, progress)
            state.put("history inputs", inputs)
        try:
            uncommitted = changes_since(tree, sources.files, tree.head) if tree.head else []
        except GitError:  # git lacks one of HEAD's trees, which `gaps` reports
            uncommitted = []
        self.dirty = bool(uncommitted)
        self._origins = origins(uncommitted)
        affected |= {address.path for address in (*self._origins, *(state.get("origins") or ()))}
        state.put("origins", self._origins)
        return affected

    def past_of(self, address: SymbolId) -> Past:
        origin = self._origins.get(address, address)
        past = Past(
            *(self._read_past(origin.path) or {}).get((origin.kind, origin.key)) or no_past()
        )
        return past if origin == address else Past(past.changes, past.former | {str(origin)})

    def _retell(
        self, project: str, sources: Sources, parts: Parts, hosted: Path, progress: Progress
    ) -> set[str]:
        commits, gaps = read_commits(self._tree, sources, self._cache, progress)
        progress.step("Linking history", 0, 0)
        story = StoryBuilder(self._tree.root, project, commits, hosted)
        parts.replace_all("story ", story.build())
        open_issues = [issue for issue in story.issues.values() if issue.state == "open"]
        latest = max((commit.committed for commit in commits), default=0)
        self._cache.state.put("summary", Summary(latest, open_issues, gaps))
        pasts = Lineage(commits).pasts(self._ignored(commit.sha for commit in commits))
        _add_pulls(pasts, story.pulls.values())
        by_path: defaultdict[str, FilePast] = defaultdict(dict)
        for address, past in pasts.items():
            by_path[address.path][address.kind, address.key] = (past.changes, past.former)
        paths = by_path.keys() | self._pasts.names()
        changed = {path for path in paths if self._pasts.get(path) != by_path[path]}
        for path in changed:
            self._pasts.put(path, by_path[path])
        return changed

    def _ignored(self, shas: Iterable[str]) -> set[str]:
        # Only hex digits matter, so dropping NUL bytes is enough to read UTF-16 too.
        listed = self._tree.read(".git-blame-ignore-revs").replace(b"\0", b"").lower()
        found = re.findall(rb"^[^\w#\n]*([0-9a-f]{7,64})\b", listed, re.MULTILINE)
        prefixes = tuple(prefix.decode() for prefix in found)
        return {sha for sha in shas if sha.startswith(prefixes)}


def _add_pulls(pasts: dict[SymbolId, Past], pulls: Iterable[PullRequest]) -> None:
    """A pull request modified whatever its commits did; with none found, its files."""
    pulls_of = defaultdict(list)
    for pull in pulls:
        for sha in pull.commits:
            pulls_of[commit_id(sha)].append(pr_id(pull.number))
        for path in () if pull.commits else pull.files:
            past = pasts.setdefault(SymbolId("file", path), no_past())
            past.changes[pr_id(pull.number)] = ("edited", "")
    for past in pasts.values():
        for commit, (kind, _) in list(past.changes.items()):
            for node in pulls_of.get(commit, ()):
                so_far = past.changes.get(node, (kind, ""))[0]
                past.changes[node] = (max(kind, so_far, key=_STRENGTH.index), "")
