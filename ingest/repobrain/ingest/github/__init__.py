"""GitHub's side of the story: fetched into a cache by `sync`, and joined to git by `load`."""

from __future__ import annotations

from pathlib import Path

from repobrain.github.site import git_environment, site_of
from repobrain.ingest.github.cache import revision
from repobrain.ingest.github.references import mentions
from repobrain.ingest.github.story import GitHubStory, clues_in, load
from repobrain.model.ports import Progress
from repobrain.model.project import Remote

__all__ = ["GitHubStory", "clues_in", "git_environment", "load", "mentions", "revision", "sync"]


def sync(remote: Remote, cache: Path, progress: Progress) -> None:
    """Fetch what changed into the file `cache`. Whatever GitHub does ends in a notice."""
    site = site_of(remote)
    if site and remote.path.count("/") == 1:
        from repobrain.ingest.github.fetch import fetch

        fetch(site, remote.path, cache, progress)
