"""Telling which repository a folder belongs to, and where that one is hosted."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from repobrain.model.project import Remote
from repobrain.system import environment, git
from repobrain.system.ssh_hosts import real_host

_SCP_LIKE = re.compile(r"(?:[^@/\s]+@)?(?P<host>[\w.-]{2,}):(?!//)(?P<path>\S+)")
# What a browser's address adds after owner/repo, on GitHub and its kin.
_PAGES = "tree|blob|pulls?|issues|commits?|actions|releases|wiki|compare|tags|branches|blame"
_BROWSER_TAIL = re.compile(rf"^([^/]+/[^/]+)/(?:{_PAGES})(?:/.*)?$")
_MOST_LOCAL_HOPS = 8
# From statx(2).
_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_BYTES = 256
_STATX_BTIME_FIELD = slice(80, 92)


@dataclass(frozen=True, slots=True)
class Lineage:
    """What tells one repository from another."""

    address: str  # the same for all clones: "host/owner/repo", or "file:" and a path
    name: str
    remote: Remote | None


def root_of(folder: Path) -> Path | None:
    """The top of the work tree around a folder."""
    return next((f for f in (folder, *folder.parents) if _is_work_tree(f)), None)


def _is_work_tree(folder: Path) -> bool:
    return os.path.isfile(folder / ".git") or os.path.isfile(folder / ".git" / "HEAD")


def shared_git_folder(root: Path) -> Path | None:
    """The git folder that a repository's worktrees have in common."""
    if (root / ".git").is_dir():
        return root / ".git"
    if not (root / ".git").exists() and not (root / "objects").is_dir():
        return None
    found = git.ask(root, "rev-parse", "--git-common-dir")
    return (root / found).resolve() if found else None


def birth_of(root: Path) -> str:
    """A mark that survives moving a repository, and differs for a new one in its place."""
    folder = shared_git_folder(root)
    if folder is None:
        return ""
    try:
        # Unlike the folder's own birth, this survives a move to another disk.
        return str((folder / "description").stat().st_mtime_ns)
    except OSError:  # git made it from a template that has none
        return _creation_of(folder)


def _creation_of(folder: Path) -> str:
    """A folder's inode and time of birth. The inode alone is soon given to another."""
    status = folder.stat()
    if sys.platform != "linux":
        return f"{status.st_ino} {status.st_birthtime}"
    import ctypes

    answer = ctypes.create_string_buffer(_STATX_BYTES)  # Python's `stat` has no birth on Linux
    ctypes.CDLL(None).statx(_AT_FDCWD, os.fsencode(folder), 0, _STATX_BTIME, answer)
    return f"{status.st_ino} {answer.raw[_STATX_BTIME_FIELD].hex()}"


def check_trusted(root: Path) -> None:
    """Raises if git refuses the repository, where it would otherwise seem to have no remote."""
    places = [place for place in (root, root / ".git") if os.path.lexists(place)]
    if _is_work_tree(root) and any(place.lstat().st_uid != os.geteuid() for place in places):
        git.run(root, "rev-parse", "--git-dir")


def github_server() -> str:
    return environment.current().get("GITHUB_SERVER_URL", "").rstrip("/") or "https://github.com"


def parse_remote(url: str) -> Remote | None:
    """The hosted repository that a URL names; None for a local one."""
    scheme = "https"
    if match := _SCP_LIKE.fullmatch(url):
        host, path = real_host(match["host"].lower()), match["path"]
    else:
        try:
            parts = urlsplit(url)
            host, path = parts.hostname or "", unquote(parts.path)
            if parts.scheme in ("http", "https"):
                scheme = parts.scheme
                host += f":{parts.port}" if parts.port not in (None, 80, 443) else ""
            elif "ssh" in parts.scheme:
                host = real_host(host)
        except ValueError:
            return None
        if parts.scheme == "file":
            return None
    path = _BROWSER_TAIL.sub(r"\1", path.strip("/").partition("/-/")[0]).removesuffix(".git")
    host = host.lower().removeprefix("www.").replace("ssh.github.com", "github.com")
    return Remote(host, path, scheme) if host and path else None


def main_remote(root: Path) -> tuple[str, str]:
    """The name and URL of the remote that holds the project.

    A fork and a product made from a template both have an upstream. Only the fork keeps its name.
    """
    lines = git.ask(root, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    pairs = (line.partition(" ") for line in lines)
    urls = {key.removeprefix("remote.").removesuffix(".url"): url for key, _, url in pairs}
    upstream = urls.pop("upstream", "")
    name = next((n for n in ("origin", *urls) if n in urls), "")
    if upstream and (not name or _last_name(upstream) == _last_name(urls[name])):
        return "upstream", upstream
    return name, urls.get(name, "")


def _last_name(url: str) -> str:
    return re.split("[/:]", url.lower().rstrip("/").removesuffix(".git").rstrip("/"))[-1]


def lineage_of(root: Path) -> Lineage:
    """Follows clones of local folders back to the first one, or to its host."""
    place, name = root, ""
    for _ in range(_MOST_LOCAL_HOPS):
        url = main_remote(place)[1] if shared_git_folder(place) else ""
        if remote := parse_remote(url):
            return Lineage(f"{remote.host}/{remote.path}".lower(), name or remote.path, remote)
        if not url:
            break
        if url.startswith(github_server() + "/"):
            name = name or url.removeprefix(github_server() + "/").removesuffix(".git")
        local = unquote(url.removeprefix("file://")) if url.startswith("file://") else url
        place = (place / local).resolve()
        place = _without_dot_git(place if place.exists() else Path(f"{place}.git"))
    first = _without_dot_git(shared_git_folder(place) or place)
    return Lineage(f"file:{first}", name or root.name, None)


def _without_dot_git(path: Path) -> Path:
    return path.parent if path.name == ".git" else path
