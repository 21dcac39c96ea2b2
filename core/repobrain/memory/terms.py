"""What a memory is found by: its search terms, and the entities that it names."""

from __future__ import annotations

from functools import lru_cache

from repobrain.memory.language import lexicon
from repobrain.memory.language.claims import claims_of, roles
from repobrain.memory.language.tokens import key_of, tokenize
from repobrain.memory.records import Memory
from repobrain.text import words as search_text

_MOST_ENTITIES = 8
_IMPLIED = 0.5
_WEAK = 0.2
_VAGUE = frozenset(map(key_of, ("know", "tell", "about", "remember", "decide", "many", "much")))


def _stems(text: str) -> list[str]:
    return [key_of(word) for word in search_text.indexed(text).split()]


def _is_weak(term: str) -> bool:
    return term in lexicon.LIGHT_VERBS or term in lexicon.FUNCTION_WORDS or term in _VAGUE


def question_terms(question: str) -> dict[str, float]:
    """Each with how much it says about what is wanted."""
    names = (token.key for token in tokenize(question) if token.kinds and token.key.isalnum())
    terms = list(dict.fromkeys([*_stems(question), *names]))[: search_text.MOST_QUERY_WORDS]
    return {
        term: _WEAK if _is_weak(term) else _IMPLIED if term in lexicon.GENERIC else 1.0
        for term in terms
    }


def terms_of(memory: Memory) -> dict[str, float]:
    """Each with how plainly the memory says it."""
    labels = " ".join([memory.topic, *(subject.name for subject in memory.about)])
    return dict.fromkeys(_stems(labels), 1.0) | _text_terms(memory.text)


@lru_cache(maxsize=4096)
def _text_terms(text: str) -> dict[str, float]:
    claims = claims_of(text)
    tokens = [token for claim in claims for token in (*claim.tokens, *claim.dropped)]
    names = [token.key for token in tokens if token.kinds and token.key.isalnum()]
    implied = [term for term in sorted(roles(tokens)) if term.isalnum()]
    terms = dict.fromkeys(implied, _IMPLIED) | dict.fromkeys([*_stems(text), *names], 1.0)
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
