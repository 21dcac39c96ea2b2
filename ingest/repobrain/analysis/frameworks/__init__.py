"""Frameworks as data. `catalog/` describes each by the roles of `roles.py`.

A language's reader asks `used_in` for those that a file shows signs of, and knows none by name.
"""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from repobrain.analysis.frameworks import catalog
from repobrain.analysis.frameworks.roles import Framework


@cache
def of_language(language: str) -> tuple[Framework, ...]:
    names = sorted(module.name for module in iter_modules(catalog.__path__))
    modules = (import_module(f"{catalog.__name__}.{name}") for name in names)
    return tuple(each for m in modules for each in m.FRAMEWORKS if language in each.languages)


def used_in(language: str, path: str, source: bytes) -> list[Framework]:
    return [
        each
        for each in of_language(language)
        if re.search(each.paths, path) and re.search(each.signs, source)
    ]
