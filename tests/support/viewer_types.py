"""The TypeScript declarations of what the window's tools return, made from the result types."""

import json
from collections.abc import Mapping
from types import NoneType, UnionType
from typing import Literal, NotRequired, Union, get_args, get_origin, get_type_hints, is_typeddict

from repobrain.model.results.pictures import WindowStart
from repobrain.tools.registry import TOOLS

HEADER = """// Generated from core/repobrain/model/results. To write it again:
// UPDATE_DOCS=1 ./run-tests tests/test_project.py
"""
PLAIN = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    NoneType: "null",
    object: "unknown",
}


def declarations():
    interfaces = Interfaces()
    results = {
        name: interfaces.spell(get_type_hints(tool.function)["return"])
        for name, tool in sorted(TOOLS.items())
        if tool.viewer
    }
    interfaces.spell(WindowStart)  # which the window's server passes on
    fields = [f"{name}: {result};" for name, result in results.items()]
    blocks = [block("Results", fields), *(text for _, text in sorted(interfaces.blocks.items()))]
    return HEADER + "\ndeclare namespace Api {\n" + "\n".join(blocks) + "}\n"


def block(title, fields):
    return f"  interface {title} {{\n" + "".join(f"    {field}\n" for field in fields) + "  }\n"


class Interfaces:
    """Spells types, and collects an interface for each TypedDict that they name."""

    def __init__(self):
        self.blocks = {}
        self._records = {}

    def spell(self, hint):
        origin, arguments = get_origin(hint), get_args(hint)
        if is_typeddict(hint):
            return self._declare(hint)
        if origin is NotRequired:
            return self.spell(arguments[0])
        if origin is Literal:
            return " | ".join(map(json.dumps, arguments))
        if origin in (Union, UnionType):
            return " | ".join(map(self.spell, arguments))
        if origin is list:
            item = self.spell(arguments[0])
            return f"({item})[]" if " | " in item else f"{item}[]"
        if origin is tuple:
            return f"[{', '.join(map(self.spell, arguments))}]"
        if origin in (dict, Mapping):
            return f"Record<string, {self.spell(arguments[1])}>"
        return PLAIN[hint]

    def _declare(self, record):
        name = record.__name__
        if name in self._records:
            assert self._records[name] is record, f"Two result types are called {name}."
            return name
        self._records[name] = record
        fields = [
            f"{key}{'?' if is_optional(record, key, hint) else ''}: {self.spell(hint)};"
            for key, hint in get_type_hints(record, include_extras=True).items()
        ]
        self.blocks[name] = block(name, fields)
        return name


def is_optional(record, key, hint):
    """`__optional_keys__` does not see a `NotRequired` in a postponed annotation."""
    return key in record.__optional_keys__ or get_origin(hint) is NotRequired
