"""Which definitions one change moved or renamed. A tie is never broken by guessing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Final, NamedTuple

from repobrain.model.code import Symbol
from repobrain.model.history import FileChange
from repobrain.model.ids import symbol_id


class PlacedDefinition(NamedTuple):
    """One version of a definition, in its file."""

    path: str
    symbol: Symbol

    @property
    def id(self) -> str:
        return symbol_id(self.symbol.kind, self.path, self.symbol.key)

    @property
    def name(self) -> str:
        return self.symbol.key.rpartition(".")[2]

    @property
    def owner(self) -> tuple[str, str]:
        return self.path, self.symbol.key.rpartition(".")[0]


class Matching(NamedTuple):
    moved: list[tuple[PlacedDefinition, PlacedDefinition]]
    removed: list[PlacedDefinition]
    added: list[PlacedDefinition]


# What must be equal, and unique on both sides. None takes a definition out of the round.
Likeness = Callable[[PlacedDefinition], Hashable]
_CONTENTS: Final[tuple[Likeness, ...]] = (
    lambda p: (p.symbol.key, p.symbol.hash) if p.symbol.hash else None,
    lambda p: p.symbol.hash if p.symbol.body_hash else None,
    lambda p: p.symbol.body_hash or None,
)
_NAMES: Final[tuple[Likeness, ...]] = (
    lambda p: (p.symbol.kind, p.symbol.key),
    lambda p: (p.symbol.kind, p.name) if _is_distinctive(p.name) else None,
    lambda p: (p.symbol.kind, p.owner, _letters(p.name)) if _letters(p.name) else None,
)


def match_moves(files: Iterable[FileChange]) -> Matching:
    matching = Matching([], [], [])
    for file in files:
        for before, after in file.symbols:
            if before and not after:
                matching.removed.append(PlacedDefinition(file.old_path, before))
            elif after and not before:
                matching.added.append(PlacedDefinition(file.path, after))
    for likeness in (*_CONTENTS, *_NAMES):
        _pair(matching, likeness, likeness)
    # Where a class's members went together, the class and its other members went too.
    owners = _agreed((old.owner, new.owner) for old, new in matching.moved if old.owner[1])
    _pair(
        matching,
        lambda p: (p.symbol.kind, owners.get((p.path, p.symbol.key))),
        lambda p: (p.symbol.kind, (p.path, p.symbol.key)),
    )
    _pair(
        matching,
        lambda p: (p.symbol.kind, owners.get(p.owner), p.name),
        lambda p: (p.symbol.kind, p.owner, p.name),
    )
    return matching


def match_move(old: PlacedDefinition, added: Iterable[PlacedDefinition]) -> PlacedDefinition | None:
    """Where one definition went. Without the rest of its change, names prove nothing."""
    matching = Matching([], [old], list(added))
    for likeness in (*_CONTENTS, lambda p: p.symbol.hash):
        _pair(matching, likeness, likeness)
    return matching.moved[0][1] if matching.moved else None


def _is_distinctive(name: str) -> bool:
    """`run` or `__init__` in two classes is no sign of a move; `load_dotenv` is."""
    bare = name.strip("_")
    return not name.startswith("__") and ("_" in bare or not bare[1:].islower())


def _letters(name: str) -> str:
    """What stays of a name that is made private or public, or spelled in another case style."""
    return "".join(filter(str.isalnum, name)).lower()


def _pair(matching: Matching, of_removed: Likeness, of_added: Likeness) -> None:
    if not matching.removed or not matching.added:
        return
    removed, added = _unique(matching.removed, of_removed), _unique(matching.added, of_added)
    pairs = [(old, added[like]) for like, old in removed.items() if like in added]
    matching.moved.extend(pairs)
    left, arrived = {old for old, _ in pairs}, {new for _, new in pairs}
    matching.removed[:] = [placed for placed in matching.removed if placed not in left]
    matching.added[:] = [placed for placed in matching.added if placed not in arrived]


def _unique(
    definitions: list[PlacedDefinition], likeness: Likeness
) -> dict[Hashable, PlacedDefinition]:
    likes = [likeness(placed) for placed in definitions]
    counts = Counter(likes)
    pairs = zip(likes, definitions, strict=True)
    return {like: placed for like, placed in pairs if like is not None and counts[like] == 1}


def _agreed(pairs: Iterable[tuple[Hashable, Hashable]]) -> dict[Hashable, Hashable]:
    targets: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
    for source, target in pairs:
        targets[source].add(target)
    return {source: found.pop() for source, found in targets.items() if len(found) == 1}
