"""What a definition's annotations say by a framework's roles, however a language holds them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from repobrain.analysis.frameworks.roles import Framework, verbs_in

Value = TypeVar("Value")


class Mapped(NamedTuple, Generic[Value]):
    methods: tuple[str, ...]
    path: Value | None
    name: Value | None = None
    is_locator: bool = False  # it hands the rest of the path to what it returns


def mapped_by(
    framework: Framework,
    annotations: Iterable[tuple[str, Sequence[tuple[str, Value]]]],
    text_of: Callable[[Value], str],
) -> list[Mapped[Value]]:
    """An annotation comes with its labelled arguments, and a list as one argument for each item.

    One with a path and no methods takes those of the others that have no path.
    """
    found: list[Mapped[Value]] = []
    for annotation, arguments in annotations:
        if (marks := framework.annotations.get(annotation)) is None:
            continue
        named = (text_of(value) for label, value in arguments if label == framework.method_label)
        methods = marks.methods or verbs_in(named)
        name = next((value for label, value in arguments if label == framework.name_label), None)
        paths = [v for label, v in arguments if marks.has_path and label in framework.path_labels]
        found += [Mapped(methods, path, name, marks.needs_method) for path in paths]
        found += [] if paths else [Mapped(methods, None, name)]
    return _combined(found)


def _combined(found: list[Mapped[Value]]) -> list[Mapped[Value]]:
    bare = [each for each in found if each.path is None]
    placed = [each for each in found if each.path is not None]
    if all(each.methods for each in placed):
        return [*placed, *bare]
    lent = tuple(method for each in bare for method in each.methods)
    return [
        each._replace(methods=each.methods or lent, is_locator=each.is_locator and not lent)
        for each in placed
    ]


def is_listener(
    framework: Framework, path: str, name: str, annotations: Sequence[str], class_header: str
) -> bool:
    return any(
        (not rule.annotation or any(re.fullmatch(rule.annotation, each) for each in annotations))
        and (not rule.name or re.fullmatch(rule.name, name))
        and re.search(rule.class_header, class_header)
        and re.search(rule.path, path)
        for rule in framework.listeners
    )
