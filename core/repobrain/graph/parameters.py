"""The one place where values become Cypher. Only plain types pass."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """The database holds neither NUL nor lone surrogates."""
    return _UNSTORABLE.sub("\ufffd", text)


def with_parameters(cypher: str, parameters: Mapping[str, object]) -> str:
    if not parameters:
        return cypher
    header = " ".join(f"{_name(key)}={literal(value)}" for key, value in parameters.items())
    return f"CYPHER {header} {cypher}"


def literal(value: object) -> str:
    if isinstance(value, str):
        return '"' + storable(value).replace("\\", "\\\\").replace('"', '\\"') + '"'
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int) and abs(value) < 2**63:
        return str(value)
    if isinstance(value, float) and math.isfinite(value):
        return repr(value).replace("e+", "e")
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(literal, value)) + "]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_name(k)}:{literal(v)}" for k, v in value.items()) + "}"
    raise TypeError(f"{value!r} cannot be a Cypher parameter")


def _name(key: object) -> str:
    if not (isinstance(key, str) and key.isidentifier() and key.isascii()):
        raise TypeError(f"{key!r} cannot name a Cypher parameter")
    return f"`{key}`"
