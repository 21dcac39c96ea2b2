"""Telling which language other than English a text is in, and stemming its words."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from repobrain.text.words import STOP_WORDS, words

_WORD = re.compile(r"[^\W\d_]+")
# A Snowball stemmer's name: the letters, and the commonest words, that give its language away.
_SIGNS = {
    "russian": ("[а-яё]", "и в не на по что как для мы это с из или"),
    "greek": ("[α-ω]{3}", "και το η ο να με για δεν την τα σε"),
    "arabic": ("[\u0621-\u064a]", "في من على إلى لا"),
    "german": (
        "[äöüß]",
        "der die das und ist sind wird werden mit nicht wir für von auf ein eine im den dem des zu "
        "bei nur aus nach wie wo welche wer über immer nie",
    ),
    "french": (
        "[èêàùœâîû]",
        "le la les des est sont et pas nous pour dans une avec du sur par au aux ne que qui de en "
        "un chaque",
    ),
    "spanish": (
        "[ñáíóú]",
        "el la los las es son y con para por una del se que en de un cada está cómo qué nunca",
    ),
    "portuguese": ("[ãõç]", "os são não com para por uma da dos das em que de um é na cada"),
    "italian": ("[ìò]", "il lo gli le di che non con per una sono del della è nel ogni viene la"),
    "dutch": ("ij[dkn]", "de het een en van niet met voor wordt worden zijn op wij naar elke"),
    "swedish": ("[å]", "och att är inte med för på av ett vi det som till varje"),
    "turkish": ("[ğış]", "ve bir için ile bu değil olarak"),
}
_LANGUAGES = {
    name: (re.compile(letters), frozenset(common.split()))
    for name, (letters, common) in _SIGNS.items()
}


@lru_cache(maxsize=4096)
def language_of(text: str) -> str:
    """The name of its stemmer; "" for English, and for what gives no sign."""
    votes: Counter[str] = Counter({"": 0})
    for word in _lowered(text):
        votes[""] += word in STOP_WORDS
        for name, (letters, common) in _LANGUAGES.items():
            votes[name] += word in common or bool(letters.search(word))
    return votes.most_common(1)[0][0]


def stems(text: str, languages: Iterable[str]) -> list[str]:
    """Its words' stems in each of those languages, spelled as `words` spells a word."""
    return [
        spelled
        for language in languages
        if language in _LANGUAGES
        for word in _lowered(text)
        if word not in _LANGUAGES[language][1] and word not in STOP_WORDS
        for spelled in _stem(word, language)
    ]


def common_words(language: str) -> list[str]:
    """Those that say nothing of a text's subject, spelled as `words` spells a word."""
    return words(" ".join(_LANGUAGES[language][1])) if language in _LANGUAGES else []


def _lowered(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).lower())


@lru_cache(maxsize=50_000)
def _stem(word: str, language: str) -> list[str]:
    import snowballstemmer

    return words(snowballstemmer.stemmer(language).stemWord(word))
