"""Whether a file parses, by the strict parser of its format. Nothing in it is run."""

from __future__ import annotations

import ast
import re
import tomllib
import warnings
from collections.abc import Callable
from typing import NamedTuple
from xml.parsers import expat

from repobrain.text import jsonc

_LINE = re.compile(r"\bline:? (\d+)")
_TEMPLATED = re.compile(r"(?<!\$)\{\{|\{%|<%")


class SyntaxFault(NamedTuple):
    line: int
    is_in_layout: bool = False  # as Python's indentation, which its grammar forgives


def has_strict_parser(path: str) -> bool:
    return path.endswith(tuple(_PARSERS))


def syntax_fault(path: str, text: str) -> SyntaxFault | None:
    parse = _PARSERS[path[path.rindex(".") :]]
    if parse is not python_tree and _TEMPLATED.search(text):
        return None  # it is in its format only once it is filled in
    try:
        parse(text)
    except SyntaxError as error:
        return SyntaxFault(error.lineno or 1, isinstance(error, IndentationError))
    except (RecursionError, MemoryError):
        return None
    except Exception as error:  # each parser has its own
        lines = _LINE.findall(str(error))
        return SyntaxFault(int(lines[-1]) if lines else max(text.rstrip().count("\n"), 0) + 1)
    return None


def python_tree(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def _yaml(text: str) -> object:
    import yaml

    return list(yaml.parse(text, yaml.SafeLoader))  # events alone, so that no tag is looked up


def _xml(text: str) -> object:
    return expat.ParserCreate().Parse(text, True)


_PARSERS: dict[str, Callable[[str], object]] = {
    ".py": python_tree,
    ".toml": tomllib.loads,
    ".json": jsonc.loads,
    ".yaml": _yaml,
    ".yml": _yaml,
    ".xml": _xml,
}
