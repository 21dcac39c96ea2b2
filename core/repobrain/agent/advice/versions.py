"""A file before and after a tool's edit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from repobrain.agent.advice.remarks import Adviser
from repobrain.ingest.worktree import LARGEST_SOURCE
from repobrain.model.results.advice import ToolEdit
from repobrain.queries.files import bytes_of
from repobrain.system import git
from repobrain.text.decoding import decode


class _Edited(NamedTuple):
    path: str
    before: str
    after: str


def versions_of(
    adviser: Adviser, edits: Sequence[ToolEdit], *, done: bool
) -> dict[str, tuple[bytes, bytes]]:
    """By path, the content of each file that the edits change, before and after."""
    files = filter(None, (_edited(adviser, edit, done=done) for edit in edits))
    return {
        path: (before.encode(errors="replace"), after.encode(errors="replace"))
        for path, before, after in files
        if before != after
    }


def _edited(adviser: Adviser, edit: ToolEdit, *, done: bool) -> _Edited | None:
    """None for a file outside the checkout, and for an edit that does not fit its file."""
    root = adviser.checkout.root
    file = (adviser.context.folder / edit.path).resolve()
    if not file.is_relative_to(root):
        return None
    path = file.relative_to(root).as_posix()
    on_disk = _text(decode(bytes_of(root, path)))
    replacements = [(_text(old), _text(new), every) for old, new, every in edit.replacements]
    if not done:
        after = _replaced(on_disk, replacements) if replacements else edit.after
        return None if after is None else _Edited(path, on_disk, _text(after))
    undoing = [(new, old, every) for old, new, every in reversed(replacements)]
    before = edit.before or (_replaced(on_disk, undoing, exact=True) if undoing else None)
    if before is None:  # as after a deletion, or when the file was written whole
        with git.Blobs(root, fetch=False) as objects:
            before = decode(objects.read(f"HEAD:{path}", LARGEST_SOURCE) or b"")
    return _Edited(path, _text(before), on_disk)


def _text(text: str) -> str:
    return text.replace("\r\n", "\n")


def _replaced(
    text: str, replacements: list[tuple[str, str, bool]], *, exact: bool = False
) -> str | None:
    """If `exact`, None also where it is not certain which place is meant."""
    for old, new, everywhere in replacements:
        if old not in text or (exact and not (old and (everywhere or text.count(old) == 1))):
            return None
        text = text.replace(old, new, -1 if everywhere else 1) if old else text + new
    return text
