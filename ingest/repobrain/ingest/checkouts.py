"""From what the user typed to a folder: cloning a repository, or bringing our clone up to date."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from repobrain.ingest import github
from repobrain.model.errors import GitError, RepoBrainError, UsageError
from repobrain.model.ports import Progress
from repobrain.system import git
from repobrain.system.home import Home
from repobrain.system.repository import github_server, parse_remote, root_of

_OWNER_REPO = re.compile(r"\w[\w-]*/[\w.-]+")
_BARE_HOST = re.compile(r"[\w-]+(\.[\w-]+)+/[^/]+/.+")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_PERCENT = re.compile(rb"(Receiving objects|Resolving deltas): +\d+% \((\d+)/(\d+)\)")
# Other transports, such as ext::, run commands.
_TRANSPORTS = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_TERMINAL_PROMPT": "0"}


@dataclass(frozen=True, slots=True)
class CheckoutSource:
    root: Path
    name: str = ""  # set where the address gives a better one than the folder


def obtain(home: Home, typed: str, progress: Progress) -> CheckoutSource:
    typed = typed.strip()
    if not typed or typed.startswith("-"):
        raise UsageError(
            f"{typed!r} is not a repository: a source cannot be empty or begin with '-'.",
            "Give OWNER/REPO, a git URL or a folder (write ./-name for a folder).",
        )
    path = Path(os.path.expanduser(typed))
    if os.path.isdir(path):
        path = path.resolve()
        is_bare = (path / "HEAD").is_file() and (path / "objects").is_dir() and not root_of(path)
        return (
            _mirror(home, path.as_uri(), "", progress) if is_bare else CheckoutSource(_top_of(path))
        )
    if os.path.lexists(path):
        raise RepoBrainError(f"{typed} is not a folder.", "Give the folder that holds the project.")
    if _OWNER_REPO.fullmatch(typed.rstrip("/")):
        name = typed.rstrip("/").removesuffix(".git")
        return _mirror(home, f"{github_server()}/{name}", name, progress)
    url = f"https://{typed}" if _BARE_HOST.fullmatch(typed) else typed
    remote = parse_remote(url)
    if remote and url.lower().startswith(("http://", "https://")):
        if urlsplit(url).username:
            progress.notice("The URL's credentials are not used. See `repobrain auth login`.")
        suffix = ".git" if url.rstrip("/").endswith(".git") else ""
        return _mirror(home, remote.web_url + suffix, remote.path, progress)
    if remote or url.startswith("file://"):
        return _mirror(home, url, remote.path if remote else "", progress)
    raise RepoBrainError(
        f"There is no folder {_CREDENTIALS.sub('', typed)}, and it is not a repository's address.",
        "Give OWNER/REPO, a git URL or a folder.",
    )


def _top_of(folder: Path) -> Path:
    """The repository around a folder, unless that one ignores it, as it would a download."""
    root = root_of(folder)
    if root is None:
        return folder
    if root == folder:
        git.run(root, "rev-parse", "--git-dir")  # says so now, if git refuses the repository
        return folder
    listing = ("ls-files", "--cached", "--others", "--exclude-standard", "--directory")
    return root if git.ask(folder, *listing) else folder


def _mirror(home: Home, url: str, name: str, progress: Progress) -> CheckoutSource:
    remote = parse_remote(url)
    address = f"{remote.host}/{remote.path}".lower() if remote else url.rstrip("/")
    last = re.sub(r"[^\w.-]", "_", address.rpartition("/")[2].removesuffix(".git")).strip(".")
    parent = home.folder("clones", hashlib.sha256(os.fsencode(address)).hexdigest()[:12])
    clone = parent / (last[:100] or "repository")
    with FileLock(parent / ".lock", mode=0o600):
        if (clone / ".git").is_dir():
            _refresh(clone, url, progress)
        else:
            # Under another name until it is whole, so that an interrupted clone is never used.
            partial = parent / ".partial"
            shutil.rmtree(partial, ignore_errors=True)
            transfer(parent, url, progress, "clone", "--progress", "--", url, str(partial))
            partial.rename(clone)
    return CheckoutSource(clone, name)


def _refresh(clone: Path, url: str, progress: Progress) -> None:
    try:
        transfer(clone, url, progress, "fetch", "--progress", "--prune", "--", url, "HEAD")
    except GitError as error:
        progress.notice(f"{error.cause} Using the copy from the last ingest.")
        return
    git.run(clone, "reset", "--quiet", "--hard", "FETCH_HEAD")


def transfer(folder: Path, url: str, progress: Progress, *arguments: str) -> None:
    said = b""
    environment = {**_TRANSPORTS, **github.git_environment(url)}
    with git.start(folder, *arguments, environment=environment) as process:
        assert process.stderr
        while chunk := os.read(process.stderr.fileno(), 4096):
            said = (said + chunk)[-4096:]
            if figures := _PERCENT.findall(chunk):
                progress.step("Downloading", int(figures[-1][1]), int(figures[-1][2]))
    if process.returncode:
        raise _explain(_CREDENTIALS.sub("", url), said.decode(errors="replace"))


def _explain(url: str, said: str) -> GitError:
    missing = ("not found", "not exist", "could not read Username", "Authentication", "not appear")
    if any(sign in said for sign in missing):
        return GitError(
            f"No repository was found at {url}.",
            "Check the spelling. If it is private, run `repobrain auth login github`.",
        )
    fatal = [line for line in said.splitlines() if line.startswith(("fatal", "ssh:"))]
    reason = _CREDENTIALS.sub("", (fatal or [said.strip()])[0].removeprefix("fatal: "))
    return GitError(
        f"Cannot download {url}: {reason.rpartition(chr(39) + ': ')[2].rstrip('.')}.",
        "Check the network, or ingest a local clone: `repobrain ingest FOLDER`.",
    )
