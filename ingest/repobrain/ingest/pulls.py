"""Getting a pull request's commits, without writing into the user's repository."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from repobrain.github.site import Site, site_of
from repobrain.ingest.checkouts import transfer
from repobrain.model.errors import GitError, RepoBrainError
from repobrain.model.ports import Json, Progress
from repobrain.model.project import Checkout, Remote
from repobrain.system import git
from repobrain.system.home import Home
from repobrain.system.repository import lineage_of, main_remote, shared_git_folder
from repobrain.text.redaction import redact


@dataclass(frozen=True, slots=True)
class Pull:
    number: int
    base: str
    head: str
    title: str = ""
    login: str = ""


def pull_store(home: Home, checkout: Checkout) -> Path:
    """A bare repository that borrows the checkout's objects, and holds what is fetched."""
    return home.folder("cache", checkout.id, "pulls.git")


def hosted_at(checkout: Checkout) -> tuple[Site, str] | None:
    """The checkout's GitHub server, and its "owner/repo" there."""
    remote = lineage_of(checkout.root).remote or Remote("", checkout.name)
    site = site_of(remote) if "/" in remote.path else None
    return (site, remote.path) if site else None


def find_pull(home: Home, checkout: Checkout, number: int, progress: Progress) -> Pull:
    """From GitHub's API where it answers, and else from git's refs/pull/N/head."""
    store, root = pull_store(home, checkout), checkout.root
    described = _described(checkout, number, progress)
    with FileLock(store.with_suffix(".lock"), mode=0o600):
        _borrow_objects(store, root)
        head = str(described.get("head", {}).get("sha") or "")
        if not head or not git.commit_named(store, head):
            head = _fetched(store, root, number, progress)
        base = git.commit_named(store, described.get("base", {}).get("sha") or "-")
        if not base and (branch := described.get("base", {}).get("ref")):
            base = _fetch(store, root, f"refs/heads/{branch}", progress)
    base = base or _base_without_github(store, root, head)
    login = (described.get("user") or {}).get("login") or ""
    return Pull(number, base, head, redact(described.get("title") or ""), login)


def _described(checkout: Checkout, number: int, progress: Progress) -> Json:
    from repobrain.github.api import Api, GitHubError

    if not (hosted := hosted_at(checkout)):
        return {}
    try:
        with Api.signed_in(hosted[0], progress) as api:
            return api.pull(hosted[1], number)
    except GitHubError as error:
        # A private repository answers 404 to strangers too, and git may have other credentials.
        if error.status != 404:
            progress.notice(f"{error.cause} Going by git alone.")
        return {}


def _borrow_objects(store: Path, root: Path) -> None:
    theirs = shared_git_folder(root)
    if theirs is None:
        raise GitError(f"{root} is not a git repository, so it has no pull requests.")
    if not (store / "HEAD").exists():
        algorithm = git.ask(root, "rev-parse", "--show-object-format") or "sha1"
        git.run(store, "init", "--quiet", "--bare", "--template=", f"--object-format={algorithm}")
    (store / "objects" / "info" / "alternates").write_bytes(os.fsencode(theirs / "objects") + b"\n")
    (store / "shallow").unlink(missing_ok=True)
    if (theirs / "shallow").exists():
        shutil.copyfile(theirs / "shallow", store / "shallow")


def _fetched(store: Path, root: Path, number: int, progress: Progress) -> str:
    """The remote's ref is the newest; a local one serves where the remote does not answer."""
    ref = f"refs/pull/{number}/head"
    try:
        return _fetch(store, root, ref, progress)
    except GitError as error:
        if local := git.commit_named(root, ref):
            return local
        if error.cause.startswith("Cannot download") and "remote ref" not in error.cause:
            raise
        raise RepoBrainError(
            f"Pull request #{number} was not found.",
            "Check the number. To review a branch instead: repobrain review --diff BASE...HEAD",
        ) from error


def _fetch(store: Path, root: Path, ref: str, progress: Progress) -> str:
    name, _ = main_remote(root)
    url = name and git.ask(root, "remote", "get-url", "--", name)
    if not url:
        raise GitError("This repository has no remote.")
    url = str(root / url) if os.path.isdir(root / url) else url
    transfer(
        store, url, progress, "fetch", "--progress", "--no-tags", "--no-auto-gc", "--", url, ref
    )
    return git.commit_named(store, "FETCH_HEAD")


def _base_without_github(store: Path, root: Path, head: str) -> str:
    """The main branch or, if the pull request is merged already, what it was merged into."""
    names = (f"refs/remotes/{main_remote(root)[0]}/HEAD", "main", "master", "HEAD")
    base = next(filter(None, (git.commit_named(root, name) for name in names)), "HEAD")
    merges = git.ask(
        store, "rev-list", "--merges", "--parents", base, f"^{head}", "--"
    ).splitlines()
    parents = (line.split()[1:] for line in reversed(merges))
    return next((first for first, *others in parents if head in others), base)
