"""What is in a checkout right now. Quick enough to run before every answer."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from repobrain.analysis.file_roles import is_read_beside_code
from repobrain.analysis.languages import LANGUAGES, language_of, may_hold_code
from repobrain.ingest.decisions.documents import may_hold_decisions
from repobrain.ingest.ignore import LISTED, IgnoreRules
from repobrain.model.errors import RepoBrainError
from repobrain.model.version import VERSION
from repobrain.system import git
from repobrain.system.home import Home
from repobrain.system.repository import root_of, shared_git_folder
from repobrain.text.redaction import RULES_VERSION

LARGEST_SOURCE = 2 << 20
HISTORY_SETTINGS = (".mailmap", ".git-blame-ignore-revs")
# What makes stored results stale when the program changes.
BUILDER = " ".join(
    [
        VERSION,
        f"redaction{RULES_VERSION}",
        *(f"{language.name}{language.version}" for language in LANGUAGES),
    ]
)
SPARSE = "outside the sparse checkout"

_DEPENDENCIES = ("node_modules", "site-packages", "__pycache__")
_EXTENSIONS = tuple(extension for language in LANGUAGES for extension in language.extensions)


@dataclass(frozen=True, slots=True)
class Worktree:
    root: Path
    has_git: bool
    head: str  # "" before the first commit
    shallow: frozenset[str]  # the commits whose parents were not downloaded
    files: dict[str, str]  # path -> a mark that changes with the content, for files that we read
    skipped: dict[str, str]  # path -> why
    promisor_packs: tuple[str, ...] = ()  # what a partial clone has fetched; empty for any other
    rules: IgnoreRules = field(default_factory=IgnoreRules)
    # The marks of all that questions may read: tracked files, and untracked source.
    texts: dict[str, str] = field(default_factory=dict)

    @property
    def text_stamp(self) -> str:
        """Changes with any of `texts`, where `stamp` changes only with what the graph holds."""
        return hashlib.sha256(repr(self.texts).encode(errors="replace")).hexdigest()[:20]

    @property
    def stamp(self) -> str:
        state = (
            BUILDER,
            self.head,
            sorted(self.shallow),
            self.promisor_packs,
            self.files,
            self.skipped,
            self.rules,
        )
        return hashlib.sha256(repr(state).encode(errors="replace")).hexdigest()[:20]

    def read(self, path: str) -> bytes:
        """A file that `scan` listed; empty if it is not there, or cannot be read."""
        if path not in self.files:
            return b""
        try:
            with open(self.root / path, "rb") as file:
                return file.read(LARGEST_SOURCE + 1)
        except OSError:
            return b""


def scan(home: Home, root: Path) -> Worktree:
    if not root.is_dir():
        raise RepoBrainError(f"The folder {root} is gone.", "Ingest it where it is now.")
    has_git = root_of(root) == root
    place = () if has_git else ("--git-dir", str(_empty_repository(home)), "--work-tree", ".")
    files: dict[str, str] = {}
    skipped: dict[str, str] = {}
    rules = IgnoreRules.of(root)
    with ThreadPoolExecutor(1) as aside:
        # Git takes as long to find the untracked files as we take to look at the tracked ones.
        untracked = aside.submit(
            copy_context().run, _listed, root, place, "--others", "--exclude-standard"
        )
        head = git.commit_named(root, "HEAD") if has_git else ""
        tracked = _listed(root, place, "--cached", "-t")  # each after a letter and a space
        _examine(home, root, rules, [name[2:] for name in tracked], files, skipped)
        sparse = (name[2:].decode(errors="replace") for name in tracked if name.startswith(b"S"))
        skipped |= dict.fromkeys(_absent_code(root, sparse), SPARSE)
        is_tracked = set(files)
        if names := untracked.result():
            _examine(home, root, rules, names, files, skipped)
            files = dict(sorted(files.items()))
    # An untracked file, such as a forgotten .env, is nobody's to quote.
    texts = {
        path: mark
        for path, mark in files.items()
        if path in is_tracked or language_of(path) or not (has_git or _is_hidden(path))
    }
    files = {path: mark if _is_read(path) else "" for path, mark in files.items()}
    skipped = dict(sorted(skipped.items()))
    if not head:
        return Worktree(root, has_git, head, frozenset(), files, skipped, (), rules, texts)
    store = shared_git_folder(root) or root / ".git"
    packs = tuple(sorted(pack.stem for pack in store.glob("objects/pack/*.promisor")))
    if packs:  # a small fetch leaves loose objects, and no pack
        packs += tuple(str(each.stat().st_mtime_ns) for each in store.glob("FETCH_HEAD"))
    shallow = _shallow_commits(store)
    return Worktree(root, has_git, head, shallow, files, skipped, packs, rules, texts)


def folders_of(home: Home, root: Path, most: int) -> set[bytes]:
    """All in which a change to a repository's files can matter to `scan`, or more than `most`."""
    top, own_data = os.fsencode(root), os.fsencode(home.root)
    inside = {name.rpartition(b"/")[0] for name in _listed(root, (), "--cached")}
    found = {top}
    for folder in inside:
        while folder and (path := b"%b/%b" % (top, folder)) not in found:
            found.add(path)
            folder = folder.rpartition(b"/")[0]
    for name in _listed(root, (), "--others", "--exclude-standard", "--directory"):
        for folder, inner, _ in os.walk(b"%b/%b" % (top, name[:-1])) if name.endswith(b"/") else ():
            if folder == own_data or folder.endswith(b"/.git") or len(found) > most:
                inner.clear()
            else:
                found.add(folder)
    return found


def _absent_code(root: Path, paths: Iterable[str]) -> Iterator[str]:
    """For each source file that is not there, the outermost folder that is not, or else itself."""

    @cache
    def outermost(folder: str) -> str:
        if not folder:
            return ""
        above = outermost(folder.rpartition("/")[0])
        return above or ("" if os.path.lexists(root / folder) else f"{folder}/")

    for path in paths:
        if path.endswith(_EXTENSIONS):
            if folder := outermost(path.rpartition("/")[0]):
                yield folder
            elif not os.path.lexists(root / path):
                yield path


def _listed(root: Path, place: tuple[str, ...], *kinds: str) -> list[bytes]:
    return git.run(root, *place, "ls-files", "-z", *kinds).split(b"\0")[:-1]


def _examine(
    home: Home,
    root: Path,
    rules: IgnoreRules,
    names: list[bytes],
    files: dict[str, str],
    skipped: dict[str, str],
) -> None:
    prefix, own_data = f"{root}/", str(home.root)
    environments = {os.fsdecode(name[:-11]) for name in names if name.endswith(b"/pyvenv.cfg")}

    @cache
    def is_left_out(folder: str) -> bool:
        parent, _, name = folder.rpartition("/")
        if not folder or is_left_out(parent):
            return bool(folder)
        if name in _DEPENDENCIES or folder in environments:
            skipped[f"{folder}/"] = "installed or generated code"
        elif os.path.islink(prefix + folder):
            skipped[f"{folder}/"] = "symbolic link"
        return f"{folder}/" in skipped or prefix + folder == own_data

    @cache
    def outermost_listed(folder: str) -> str:
        above = folder and outermost_listed(folder.rpartition("/")[0])
        return above or (f"{folder}/" if folder and rules.verdict(f"{folder}/") else "")

    def is_foreign(folder: str) -> bool:
        """No rule brings back what lies behind a link, or RepoBrain's own data."""
        return (root / folder).resolve() != root / folder or (root / folder).is_relative_to(
            own_data
        )

    for name in names:
        try:
            path = name.decode().rstrip("/")
        except UnicodeDecodeError:
            skipped[name.decode(errors="backslashreplace")] = "its name is not UTF-8"
            continue
        folder, verdict = path.rpartition("/")[0], rules.verdict(path)
        if verdict:
            skipped[outermost_listed(folder) or path] = LISTED
            continue
        if is_left_out(folder) and (verdict is None or is_foreign(folder)):
            continue
        try:
            found = os.lstat(prefix + path)
        except OSError:
            continue  # deleted, or outside a sparse checkout
        if stat.S_ISREG(found.st_mode):
            files[path] = f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
        elif stat.S_ISDIR(found.st_mode):
            skipped[f"{path}/"] = "submodule or nested repository, which has a graph of its own"
        else:
            skipped[path] = "symbolic link" if stat.S_ISLNK(found.st_mode) else "not a plain file"


@lru_cache(maxsize=100_000)
def _is_read(path: str) -> bool:
    if may_hold_code(path.lower()) or path in HISTORY_SETTINGS or may_hold_decisions(path):
        return True
    return is_read_beside_code(path) or any(language.is_config(path) for language in LANGUAGES)


def _is_hidden(path: str) -> bool:
    return "/." in f"/{path}" or path.endswith(".env")


def _empty_repository(home: Home) -> Path:
    """Lets git apply .gitignore to a folder that has no repository."""
    folder = home.folder("cache", "empty.git")
    if not (folder / "HEAD").exists():
        for name in ("objects", "refs"):
            (folder / name).mkdir(exist_ok=True)
        (folder / "HEAD").write_text("ref: refs/heads/main\n")
    return folder


def _shallow_commits(store: Path) -> frozenset[str]:
    marker = store / "shallow"
    return frozenset(marker.read_text().split()) if marker.exists() else frozenset()
