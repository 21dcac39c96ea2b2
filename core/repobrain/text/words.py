"""Words for full-text search. The database splits no identifiers, and rejects punctuation."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = re.compile(rf"[{_CJK}]+|[^\W_{_CJK}]+")
_CJK_START = re.compile(rf"[{_CJK}]")
_CAMEL_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+")
_LONGEST_WORD = 60
MOST_QUERY_WORDS = 32

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about am an and any anything are as at be been being but by can could d did do does
        doing for from had has have he her here his how i if in into is it its ll m me my of on
        onto or our re s shall she should so some t than that the their them then there these
        they this those to us ve was we were what when where which who whom whose why will with
        would you your""",
    )
)


def words(text: str) -> list[str]:
    """Lower-case words in order. A camelCase name gives itself and its parts."""
    return [word for run in _RUN.findall(text) for word in _split(run)]


@lru_cache(maxsize=50_000)
def _split(run: str) -> tuple[str, ...]:
    if _CJK_START.match(run):
        return tuple(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
    if len(run) > _LONGEST_WORD:
        return ()
    if not run.isascii():
        bare = (c for c in unicodedata.normalize("NFKD", run.casefold()) if c.isalnum())
        return tuple(filter(None, ["".join(bare)]))
    parts = _CAMEL_PART.findall(run)
    return tuple(word.lower() for word in ([run, *parts] if len(parts) > 1 else [run]))


def parts_of(text: str) -> list[str]:
    """Lower-case words in order, as they would be spoken: a camelCase name gives only its parts."""
    runs = (_split(run) if run.isascii() else (run.casefold(),) for run in _RUN.findall(text))
    return [word for found in runs for word in found[1:] or found]


def indexed(*texts: str) -> str:
    """What to store in a property that has a full-text index."""
    return " ".join(filter(None, map(_indexed_run, _RUN.findall(" ".join(texts)))))


@lru_cache(maxsize=50_000)
def _indexed_run(run: str) -> str:
    return " ".join(word for word in _split(run) if word not in STOP_WORDS)


def terms(text: str) -> list[str]:
    """The distinct words of any string that are worth searching for."""
    return list(dict.fromkeys(indexed(text).split()))[:MOST_QUERY_WORDS]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The stem that the database gives a lower-case word."""
    from snowballstemmer.english_stemmer import EnglishStemmer

    # A stemmer holds state, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word))
