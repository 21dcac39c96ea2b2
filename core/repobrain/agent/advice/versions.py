"""A file before and after a tool's edit, and the definitions in which the two differ."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from repobrain.agent.advice.remarks import Adviser
from repobrain.ingest.history.commits import Symbols, compare
from repobrain.ingest.ignore import IgnoreRules
from repobrain.ingest.worktree import LARGEST_SOURCE
from repobrain.model.ids import symbol_id
from repobrain.model.results.advice import ToolEdit
from repobrain.queries.past.patches import letters
from repobrain.queries.spelling import bytes_of
from repobrain.system import git
from repobrain.text.decoding import decode


@dataclass(frozen=True)
class Edited:
    path: str
    before: str
    after: str

    @cached_property
    def symbols(self) -> Symbols:
        before, after = (text.encode(errors="replace") for text in (self.before, self.after))
        return (compare(self.path, before, after, IgnoreRules()) if before else None) or ()

    @cached_property
    def changed(self) -> list[str]:
        """The ids of the definitions that were there, and are edited or gone. Inner ones first."""
        ids = (symbol_id(old.kind, self.path, old.key) for old, _ in self.symbols if old)
        return sorted(ids, key=lambda node_id: -node_id.count("."))

    @cached_property
    def removed(self) -> list[str]:
        return _lacking(self.before, self.after)

    @cached_property
    def added(self) -> list[str]:
        return _lacking(self.after, self.before)


def edited_file(adviser: Adviser, edit: ToolEdit, *, done: bool) -> Edited | None:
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
        return None if after is None else Edited(path, on_disk, _text(after))
    undoing = [(new, old, every) for old, new, every in reversed(replacements)]
    before = edit.before or (_replaced(on_disk, undoing, exact=True) if undoing else None)
    if before is None:  # as after a deletion, or when the file was written whole
        with git.Blobs(root, fetch=False) as objects:
            before = decode(objects.read(f"HEAD:{path}", LARGEST_SOURCE) or b"")
    return Edited(path, _text(before), on_disk)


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


def _lacking(text: str, other: str) -> list[str]:
    """The lines that the other text has fewer of, whatever their indentation and quotes."""
    ours, theirs = (Counter(map(str.strip, each.split("\n"))) for each in (text, other))
    reformatted = set(map(letters, theirs - ours))
    return [line for line in ours - theirs if line and letters(line) not in reformatted]
