"""What a text asks for: its terms, and the names, files and stack frames that it spells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from repobrain.queries.ranking.terms import IDENTIFIER, term_of, words_in
from repobrain.text.words import STOP_WORDS, stem

_REPEATS = 1.5  # how slowly a repeated word stops gaining weight
_RELATED_WEIGHT = 0.5
_LONGEST_TITLE = 400
_COMMENTS = re.compile(r"<!--.*?-->", re.DOTALL)  # an issue template's instructions
_PATH = re.compile(
    r"(?<![\w./\\-])([\w./\\@-]{1,300}\.[a-zA-Z]\w{0,5})(?!\w)(?:\"?, line (\d+)|[:#]L?(\d+))?"
)
_FRAME = re.compile(r"^\W*(?:File \"|at |from )|(?::\d+:|\.py) in \S|:\d+ \+0x|:\d+: \w+(Error)?$")
_INNERMOST_LAST = re.compile(r"\.py\b")
_DOTTED = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)+")
_AS_CODE = re.compile(r"(?<=[.`'\"@:])(\w+)|(?<!\w)(\w+)(?=[(`]|\.\w)")
COMPOUND = re.compile(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]")
_IRREGULAR = {
    "sent": "send",
    "built": "build",
    "written": "write",
    "thrown": "throw",
    "caught": "catch",
    "made": "make",
    "found": "find",
    "kept": "keep",
    "chosen": "choose",
    "shown": "show",
    "hidden": "hide",
    "bound": "bind",
    "drawn": "draw",
    "taken": "take",
    "ran": "run",
}


class Place(NamedTuple):
    """A path as it was written, with the words on its line."""

    path: str
    line: int
    words: frozenset[str]
    depth: int  # in a stack trace, 1 for the innermost frame; else 0


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    title: str  # its first line
    words: list[str]  # the distinct ones
    # The next four have an entry for each term, in the order of the terms.
    terms: NDArray[np.uint32]
    word_of: NDArray[np.int64]  # a place in `words`
    weights: NDArray[np.float64]
    title_weights: NDArray[np.float64]
    names: dict[str, bool]  # each identifier, and whether it is written as code
    members: set[tuple[str, str]]  # an owner and a name, written together
    places: list[Place]


def read_query(text: str, unknown: Collection[str] = ()) -> Query:
    """`unknown` words, which nothing holds, also stand for what they may be slips for."""
    text = _COMMENTS.sub("", text).strip()
    title = text.partition("\n")[0][:_LONGEST_TITLE]
    weighted, in_title = _weighted_terms(text, unknown), _weighted_terms(title, unknown)
    words = list(dict.fromkeys(word for word, _ in weighted.values()))
    place = {word: at for at, word in enumerate(words)}
    terms = sorted(weighted)
    as_code = {name for pair in _AS_CODE.findall(text) for name in pair}
    dotted = [re.split(r"\.|::|#", name) for name in _DOTTED.findall(text)]
    return Query(
        text,
        title,
        words,
        np.array(terms, np.uint32),
        np.array([place[weighted[term][0]] for term in terms], np.int64),
        np.array([weighted[term][1] for term in terms], np.float64),
        np.array([in_title.get(term, ("", 0))[1] for term in terms], np.float64),
        {
            name: name in as_code or bool(COMPOUND.search(name))
            for name in IDENTIFIER.findall(text)
            if name in as_code or name.lower() not in STOP_WORDS
        },
        {pair for parts in dotted for pair in pairwise(parts)},
        [*_places(text), *(Place("/".join(parts), 0, frozenset(), 0) for parts in dotted)],
    )


def _weighted_terms(text: str, unknown: Collection[str]) -> dict[int, tuple[str, float]]:
    """Each term, with the word that it stands for and its weight."""
    names = IDENTIFIER.findall(text)
    words = [word for name in names for word in words_in(name)]
    counts = Counter(map(term_of, words))
    terms: dict[int, tuple[str, float]] = {}
    for word in words:
        count = counts[term := term_of(word)]
        terms.setdefault(term, (word, (_REPEATS + 1) * count / (_REPEATS + count)))
    for word, weight in list(terms.values()):
        for form in [*_related(word), *(_slips(word) if word in unknown else ())]:
            terms.setdefault(term_of(form), (word, weight * _RELATED_WEIGHT))
    # Two words may be one in the code: "user agent" and `user_agent`, "log in" and `login`.
    for first, second in pairwise(name.lower() for name in names):
        if (said := words_in(first)) and first.isalpha() and second.isalnum():
            word = terms.get(term_of(said[0]), (said[0], 0))[0]
            terms.setdefault(term_of(first + second), (word, _RELATED_WEIGHT))
    return terms


def _related(word: str) -> list[str]:
    """Code names things by their doer, which stemming does not reach: sent, send, sender."""
    base = stem(_IRREGULAR.get(word, word))
    doers = [f"{base}er", f"{base}or"] if len(base) > 3 and base != word else []
    return [_IRREGULAR[word], *doers] if word in _IRREGULAR else doers


def _slips(word: str) -> Iterator[str]:
    """It with a letter doubled or not doubled, or with two swapped. Other edits make real words."""
    for at in range(1, len(word) if len(word) > 4 and word.isalpha() else 0):
        start, letter, rest = word[:at], word[at], word[at + 1 :]
        yield start + rest if letter == word[at - 1] else start + letter + letter + rest
        yield start + rest[:1] + letter + rest[1:]


def _places(text: str) -> list[Place]:
    places: list[Place] = []
    frames: list[Place] = []
    for line in text.splitlines():
        for path, *numbers in _PATH.findall(line):
            words = frozenset(IDENTIFIER.findall(line.replace(path, " ")))
            place = Place(path.replace("\\", "/"), int("".join(numbers)[:9] or 0), words, 0)
            (frames if _FRAME.search(line) else places).append(place)
    if frames and any(_INNERMOST_LAST.search(frame.path) for frame in frames):
        frames.reverse()
    return [*places, *(frame._replace(depth=at) for at, frame in enumerate(frames, 1))]
