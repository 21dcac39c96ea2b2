"""Two statements that are word for word the same, except for one value."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from repobrain.memory.language import lexicon
from repobrain.memory.language.claims import Claim, Tokens, claims_of, keys
from repobrain.memory.language.tokens import Token, tokenize

_QUOTED_ASSIGNMENT = re.compile(r"`([^`=]+=[^`=]+)`")
_RANGE = re.compile(r"v?(\d+(?:\.\d+)*)-v?(\d+(?:\.\d+)*)")
_RANGE_DASH = re.compile(r"(?<=\d)(?: ?[–—] ?| - )(?=\d)")
_DOTTED = re.compile(r"v?\d+(?:\.(?:\d+|x))+(?:/\d+)?")
_EXPLAINS = ("because", "since", "-", "—", "–")
_SUPPOSING = ("if", "when", "unless", "with", "where")
_LINKING = lexicon.COPULAS | {":"}
_HOLDING_VERBS = (lexicon.VERBS - lexicon.MANY_VALUED) | {""}


def changed_value(later: str, earlier: str) -> tuple[str, str] | None:
    """The new value and the old, where the statement can hold only one at a time."""
    new, old = _tokens(later), _tokens(earlier)
    places = _substituted(new, old)
    if not places:
        new, old = _without_explanations(new, old)
        places = _substituted(new, old)
    claims = (*claims_of(later), *claims_of(earlier))
    if not places or any(claim.mood != "holds" for claim in claims):
        return None
    came, went = new[places[0]], old[places[0]]
    holders = [c for c in claims_of(earlier) if went.key in keys(c.tokens)]
    if "can" in keys(new):
        return None
    return (came.raw, went.raw) if _replaces(came, old, places[0], holders) else None


def _replaces(came: Token, old: Tokens, at: int, holders: Sequence[Claim]) -> bool:
    went, before = old[at], old[at - 1].word if at else ""
    is_denied = any(token.word in lexicon.NEGATIONS for token in old[:at])
    is_supposed = any(token.word in _SUPPOSING for token in old[:at])
    if before == "=":
        # In "`mode = 2` means read-only", the assignment is only what is spoken of.
        after = old[at + 1 : at + 2]
        return not (is_denied or is_supposed) and not any(
            token.is_content or token.word in lexicon.AUXILIARIES for token in after
        )
    if _ranges_overlap(came.word, went.word):
        return not is_denied
    if not holders or any(c.negated or went.key in keys(c.subject) for c in holders):
        return False
    if {came.raw.lower(), went.raw.lower()} == {"true", "false"}:
        return not is_supposed
    if any(claim.verb not in _HOLDING_VERBS for claim in holders):
        return False
    if not any(claim.verb for claim in holders) and not _LINKING & {t.word for t in old[:at]}:
        return False  # its verb is one that the rules do not know
    if any(kind.exclusive for kind in set(came.kinds) & set(went.kinds)):
        return before != "for"
    if came.measure == went.measure and went.measure in ("time", "size", "share", "width"):
        return True
    is_dotted = at > 1 and _DOTTED.fullmatch(came.word) and _DOTTED.fullmatch(went.word)
    # After a second preposition it says where the statement holds: "use the shim on 3.9".
    return bool(is_dotted) and not any(c.rest_link in lexicon.PREPOSITIONS for c in holders)


@lru_cache(maxsize=4096)
def _tokens(text: str) -> Tokens:
    """Without the final stop, or the edition of a technology, as in "Yarn v1"."""
    tokens = tokenize(_RANGE_DASH.sub("-", _QUOTED_ASSIGNMENT.sub(r"\1", text)).rstrip(". "))
    return tuple(
        token
        for at, token in enumerate(tokens)
        if not (at and tokens[at - 1].kinds and re.fullmatch(r"v\d+", token.raw))
    )


def _substituted(new: Tokens, old: Tokens) -> list[int]:
    """Where they differ, if it is everywhere the same one word for the same other."""
    if len(new) != len(old) or len(new) < 2:
        return []
    places = [at for at in range(len(new)) if _meaning(new[at]) != _meaning(old[at])]
    return places if len({(new[at].key, old[at].key) for at in places}) == 1 else []


def _meaning(token: Token) -> tuple[str, str]:
    return token.key, token.measure


def _without_explanations(new: Tokens, old: Tokens) -> tuple[Tokens, Tokens]:
    """A new value comes with a new reason. What may narrow a statement is no reason."""
    cuts = [
        next((at for at, token in enumerate(tokens) if token.raw.lower() in _EXPLAINS), len(tokens))
        for tokens in (new, old)
    ]
    tails = new[cuts[0] + 1 :], old[cuts[1] + 1 :]
    is_reason = (
        not tail or tokens[cut].shape != "mark" or tail[0].word in ("it", "so", "as", "we", "this")
        for tokens, cut, tail in zip((new, old), cuts, tails, strict=True)
    )
    if not all(is_reason) or (keys(tails[0]) ^ keys(tails[1])) & lexicon.SETTINGS:
        return new, old
    return new[: cuts[0]], old[: cuts[1]]


def _ranges_overlap(one: str, other: str) -> bool:
    """Two that do not, such as two blocks of ports, may both hold."""
    found = [_RANGE.fullmatch(word.rstrip("'")) for word in (one, other)]
    ends = [[tuple(map(int, end.split("."))) for end in m.groups()] for m in found if m]
    return len(ends) == 2 and max(low for low, _ in ends) < min(high for _, high in ends)
