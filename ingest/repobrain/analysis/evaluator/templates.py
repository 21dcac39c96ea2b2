"""Strings that are built from constants, as the templates of routes and requests."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import Expression, Text
from repobrain.analysis.evaluator.names import Names, Place
from repobrain.model.routes import UNKNOWN, Constant, Slot, Template

_MOST_STEPS = 8
_MOST_PARTS = 40


class Templates:
    def __init__(self, names: Names) -> None:
        self._names, self._view = names, names.view
        self.constants: list[Constant] = []  # those that `named` has referred to

    def plain(self, text: Text, path: str, depth: int = 0) -> Template:
        """With every constant written out."""
        found: list[str | Slot] = []
        for part in text:
            if isinstance(part, str):
                found.append(part)
            elif len(found) < _MOST_PARTS and (place := self._place(part, path, depth)):
                found += self._text_at(place, depth + 1)
            else:
                found.append(UNKNOWN)
        return tuple(found)

    def named(self, text: Text, path: str) -> Template:
        """With the constants that are nodes left as slots, so that the route uses them."""
        return tuple(piece for part in text for piece in self._named(part, path))

    def _named(self, part: str | Expression, path: str) -> Iterator[str | Slot]:
        place = None if isinstance(part, str) else self._place(part, path, 0)
        nodes = self._view.slot(place[0], place[1], ir.NODE + place[2]) if place else ()
        if place and nodes:
            self.constants.append(Constant(nodes[0], self._text_at(place, 1)))
            yield Slot("constant", nodes[0])
        else:
            yield from self.plain((part,), path)

    def _text_at(self, place: Place, depth: int) -> Template:
        path, owner, aspect = place
        return self.plain(self._view.slot(path, owner, ir.TEXT + aspect)[0], path, depth)

    def _place(self, e: Expression, path: str, depth: int) -> Place | None:
        """Of the one string that a name stands for."""
        e = e[5][1] if e[0] == "argument" else e
        places = self._names.places(e, path) if depth < _MOST_STEPS else []
        if len(places) != 1:
            return None
        home, owner, aspect = places[0]
        if self._view.slot(home, owner, ir.TEXT + aspect):
            return places[0]
        values = self._view.slot(home, owner, aspect)
        return self._place(values[0], home, depth + 1) if len(values) == 1 else None
