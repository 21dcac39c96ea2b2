"""English plurals, as Rails and Laravel derive names by them. The first rule that fits counts."""

from __future__ import annotations

import re

_UNCOUNTABLE = re.compile(
    r"(?:^|_)(?:equipment|information|rice|money|species|series|fish|sheep|jeans|police|news)$"
)
_IRREGULAR = {"person": "people", "child": "children", "man": "men", "medium": "media"}
_PLURALS = [
    *((rf"(^|_)(?:{one}|{many})$", rf"\1{many}") for one, many in _IRREGULAR.items()),
    (r"(quiz)$", r"\1zes"),
    (r"(matr|vert|ind)(?:ix|ex)$", r"\1ices"),
    (r"(x|ch|ss|sh|alias|status|bus)$", r"\1es"),
    (r"([^aeiouy]|qu)y$", r"\1ies"),
    (r"(?:([^f])fe|([lr])f)$", r"\1\2ves"),
    (r"sis$", "ses"),
    (r"([ti])(?:um|a)$", r"\1a"),
    (r"s?$", "s"),
]
_SINGULARS = [
    *((rf"(^|_){many}$", rf"\1{one}") for one, many in _IRREGULAR.items()),
    (r"(quiz)zes$", r"\1"),
    (r"(matr)ices$", r"\1ix"),
    (r"(vert|ind)ices$", r"\1ex"),
    (r"(alias|status|bus)(?:es)?$", r"\1"),
    (r"(database|movie|cookie|hive|tive|cache)s$", r"\1"),
    (r"(x|ch|ss|sh|o)es$", r"\1"),
    (r"([^aeiouy]|qu)ies$", r"\1y"),
    (r"([lr])ves$", r"\1f"),
    (r"([^f])ves$", r"\1fe"),
    (r"(analy|diagno|synop|the)ses$", r"\1sis"),
    (r"(?<!s)s$", ""),
]


def plural(word: str) -> str:
    return _inflected(word, _PLURALS)


def singular(word: str) -> str:
    return _inflected(word, _SINGULARS)


def class_name(path: str) -> str:
    """`admin/api_keys` is `Admin.ApiKeys`."""
    parts = filter(None, path.split("/"))
    return ".".join("".join(w[:1].upper() + w[1:] for w in part.split("_")) for part in parts)


def _inflected(word: str, rules: list[tuple[str, str]]) -> str:
    for pattern, ending in rules if not _UNCOUNTABLE.search(word) else ():
        if re.search(pattern, word):
            return re.sub(pattern, ending, word, count=1)
    return word
