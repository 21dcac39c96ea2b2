"""What a memory is found by: its search terms, and the entities that it names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from repobrain.memory.language import lexicon
from repobrain.memory.language.claims import claims_of, roles
from repobrain.memory.language.tokens import key_of, tokenize
from repobrain.memory.records import Memory
from repobrain.text import words as search_text
from repobrain.text.stemming import common_words, language_of, stems

_MOST_ENTITIES = 8
_IMPLIED = 0.5
_WEAK = 0.2
_VAGUE = frozenset(map(key_of, ("know", "tell", "about", "remember", "decide", "many", "much")))
_AUTHOR = "by0"  # opens an author's term, which no word of a text is taken for
_ATTRIBUTES = re.compile(r"\b(?:by|from|say|says|said|decid\w+|wr[io]te|noted?|told|added)\b")


def _stems(text: str) -> list[str]:
    return [key_of(word) for word in search_text.indexed(text).split()]


def _is_weak(term: str) -> bool:
    return term in lexicon.LIGHT_VERBS or term in lexicon.FUNCTION_WORDS or term in _VAGUE


def question_terms(question: str, languages: Sequence[str] = ()) -> dict[str, float]:
    """Each with how much it says about what is wanted. A short question shows no language."""
    names = (token.key for token in tokenize(question) if token.kinds and token.key.isalnum())
    terms = list(dict.fromkeys([*_stems(question), *names]))[: search_text.MOST_QUERY_WORDS]
    others = stems(question, languages)[: search_text.MOST_QUERY_WORDS]
    return _weighed([*terms, *others], question)


def author_terms(question: str) -> dict[str, str]:
    """The terms for the words of a question that may name an author, each with its word."""
    said = re.findall(r"\w+", question)[: search_text.MOST_QUERY_WORDS]
    if len(said) > 2 and not _ATTRIBUTES.search(question.lower()):
        said = [word for word in said[1:] if word.istitle()]
    return {_AUTHOR + word: word for word in search_text.terms(" ".join(said))}


def weighted_terms(text: str) -> dict[str, float]:
    """A statement's terms, each with how much it says about its subject."""
    terms = _text_terms(text)
    return {term: weight * min(terms[term], 1) for term, weight in _weighed(terms, text).items()}


def _weighed(terms: Iterable[str], text: str) -> dict[str, float]:
    common = frozenset(map(key_of, common_words(language_of(text))))
    return {
        term: _WEAK
        if _is_weak(term) or term in common
        else (_IMPLIED if term in lexicon.GENERIC else 1.0)
        for term in terms
    }


def terms_of(memory: Memory) -> dict[str, float]:
    """Each with how plainly the memory says it."""
    labels = " ".join([memory.topic, *(subject.name for subject in memory.about)])
    authors = search_text.terms(" ".join({source.author for source in memory.sources}))
    return (
        dict.fromkeys(_stems(memory.reason), _IMPLIED)
        | dict.fromkeys([*_stems(labels), *(_AUTHOR + word for word in sorted(authors))], 1.0)
        | _text_terms(memory.text)
    )


@lru_cache(maxsize=4096)
def _text_terms(text: str) -> dict[str, float]:
    claims = claims_of(text)
    tokens = [token for claim in claims for token in (*claim.tokens, *claim.dropped)]
    names = [token.key for token in tokens if token.kinds and token.key.isalnum()]
    implied = [term for term in sorted(roles(tokens)) if term.isalnum()]
    said = [*_stems(text), *names, *stems(text, [language_of(text)])]
    terms = dict.fromkeys(implied, _IMPLIED) | dict.fromkeys(said, 1.0)
    # What a statement is about counts for more than what it mentions.
    subjects = (token.key for claim in claims for token in claim.subject)
    return terms | {term: 1.15 for term in subjects if term in terms}


def entities_of(text: str) -> dict[str, str]:
    """The names of the things that a statement is about, by their ids."""
    found: dict[str, str] = {}
    for claim in claims_of(text):
        nouns = (
            *claim.subject[-3:],
            *(claim.value if claim.verb and len(claim.value) == 1 else ()),
        )
        for token in claim.tokens:
            is_noun = token in nouns and token.key not in lexicon.GENERIC
            if token.shape != "number" and (is_noun or token.shape != "word"):
                found.setdefault(token.key[:120], token.raw[:120])
    return dict(list(found.items())[:_MOST_ENTITIES])
