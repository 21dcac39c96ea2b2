"""The front matter of a document: YAML between `---` lines, or TOML between `+++` lines."""

from __future__ import annotations

import re
from collections.abc import Mapping

Fields = dict[str, tuple[str, ...]]  # by lower-case name; a single value is a list of one

_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n((?:.*\n)*?)\1[ \t]*$", re.MULTILINE)
_NEXT_FIELD = re.compile(r"\n(?=\w[\w -]{0,60}:)")
_LONGEST = 20_000


def without_front_matter(document: str) -> str:
    """The rest of the document. Every line keeps its number."""
    return _MATTER.sub(lambda found: "\n" * found[0].count("\n"), document)


def read_front_matter(document: str) -> Fields:
    """Its fields as text. Those of a nested table count too, unless the top has their name."""
    found = _MATTER.match(document)
    if not found or len(found[2]) > _LONGEST:
        return {}
    top = _toml(found[2]) if found[1] == "+++" else _yaml(found[2])
    tables = [value for value in top.values() if isinstance(value, dict)]
    return {
        str(name).lower(): _texts(value)
        for table in (*tables, top)
        for name, value in table.items()
        if not isinstance(value, dict)
    }


def _toml(matter: str) -> Mapping[str, object]:
    import tomllib

    try:
        return tomllib.loads(matter)
    except (ValueError, RecursionError):
        return {}


def _yaml(matter: str) -> Mapping[str, object]:
    """Its fields, loaded one by one, since Cursor writes `globs: *.ts`, which is no YAML."""
    import yaml  # 30 ms, which only a document with front matter should cost

    fields: dict[str, object] = {}
    for field in _NEXT_FIELD.split(matter):
        try:
            loaded = yaml.load(field, yaml.BaseLoader)  # builds only text, lists and tables
        except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
            name, _, written = field.partition(":")
            loaded = {name.strip(): written}
        if isinstance(loaded, dict):
            fields |= loaded
    return fields


def _texts(value: object) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [value]
    texts = (str(each).strip() for each in values if not isinstance(each, list | dict))
    # An escape in YAML can spell half a character, which nothing downstream accepts.
    return tuple(text.encode(errors="replace").decode() for text in texts if text)
