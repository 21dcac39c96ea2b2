"""How alike a test's text is to an edit: a test that checks a value tends to spell it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import log2

from repobrain.queries.reader import Reader
from repobrain.queries.texts import Texts

_TOKEN = re.compile(r"\w{2,}")
_PART = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_MOST_BONUS = 10.0  # about the cost of two guesses in a chain
_MOST_LINES = 200


def weighted_words(removed: Sequence[str], added: Sequence[str]) -> dict[str, float]:
    """The words on changed lines. Those that are gone count most, as tests may expect them."""
    before, after = (_words("\n".join(lines[:_MOST_LINES])) for lines in (removed, added))
    return dict.fromkeys(after, 0.5) | {word: 1.0 if word in after else 2.0 for word in before}


def bonuses(
    reader: Reader, texts: Texts, edit: Mapping[str, float], tests: Sequence[str]
) -> dict[str, float]:
    """A word counts as far as it tells these tests apart."""
    if not edit or len(tests) < 2:
        return {}
    lines: dict[str, list[str]] = {}
    shared = {}
    for node in reader.nodes(tests):
        if node["path"] not in lines:
            lines[node["path"]] = texts.text(node["path"]).split("\n")
        own = lines[node["path"]][node["line"] - 1 : node["end_line"]]
        shared[node["id"]] = sorted(_words("\n".join(own)) & edit.keys())
    spelling = Counter(word for words in shared.values() for word in words)
    weight = {word: edit[word] * log2(len(tests) / count) for word, count in spelling.items()}
    return {test: min(sum(weight[w] for w in words), _MOST_BONUS) for test, words in shared.items()}


def _words(text: str) -> set[str]:
    """Whole names and numbers as they are written, and the names' parts in lower case."""
    return {*_TOKEN.findall(text), *(part.lower() for part in _PART.findall(text))}
