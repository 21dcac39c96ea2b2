"""Picking lasting statements from what a user typed, without a model.

Most of what is typed to a coding tool is a request about the work at hand. A sentence is kept
only if its form says that it lasts, and if it can be understood without the conversation.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repobrain.memory.language.claims import Claim, claims_of, roles
from repobrain.memory.language.tokens import tokenize


class Found(NamedTuple):
    text: str
    quote: str
    derived: bool = False


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_LONGEST_SENTENCE = 320
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n+")
_CHATTER = _pattern(
    r"(?:(?:[-*•]|\d+[.)]|ok(?:ay)?|yes|yeah|yep|no,|nope|so|and|but|also|oh|btw|by the way|fyi|"
    r"right|alright|great|good|cool|thanks|hmm+|well|hey|one more thing|heads[ -]up|please|just|"
    r"actually|for context|sounds good|agreed)[\s,:.!—–-]+)*"
)
_ASKS_TO_KEEP = _pattern(
    r"(?:remember(?: that|:|,)|(?:keep|have|bear) in mind(?: that)?|for future reference|"
    r"for the record|(?:final )?decision:|(?:new )?(?:rule|convention|policy):|as a rule)[\s,:]+"
)
# The request that often follows a decision is not part of it.
_REQUEST = _pattern(
    r"(?:[,;]| [-—–]+|,? so|,? and)\s+(?:so |and |now )?(?:please|can you|could you|let'?s|"
    r"go ahead|update|fix|add|remove|rewrite|change|make sure|implement|start)\b.*"
    r"|(?:,? so|,) (?:this|that) (?:is|should|shouldn't|won't|can)\b.*|, but i (?:think|guess) .*"
)
_WE = r"we(?:'ve| have|'re| are|'ll| will)? (?:just |finally |now |all )?"
_LASTS = _pattern(
    r"\b(?:from now on|going forward|from here on|as a (?:general )?rule|by convention|by design)\b"
    r"|\b(?:we|always|never|use|uses|don't)\b.* in this (?:repo|repository|project|codebase)\b"
    r"|^in this (?:repo|repository|project|codebase),? (?!you|i |i')"
    r"|^(?:always|never|(?:do not|don't) ever) (?!mind\b)(?!\w+(?:[^s]s|[^e]ed)\b)\w+"
    r"|^(?:we|you) (?:(?:should|must|will|want to) )?(?:always|never) "
    r"(?!\w+[^e]ed\b|had|got|saw|did|get)"
    r"|\b(?:must|should) (?:always|never)\b|^only [^,]{3,50} (?:should|may|must)\b"
    r"|^(?:all|every|no|new) [^,]{3,60} must\b"
    r"|^(?:the )?(?:[\w-]+ ){1,3}must (?!have\b|be something)"
    rf"|^(?:{_WE}|i(?:'ve| have)? |the team (?:has )?)"
    r"(?:decided|agreed|settled on|standardi[sz]ed)\b"
    r"|^(?:for [\w -]{3,30},? )?we use [^,]{3,60} (?:to|for) "
    r"|^(?:we should|use|prefer|avoid) .* (?:wherever|whenever) (?:we can|you can|possible)"
    r"|^we (?:explicitly|deliberately|intentionally) "
    r"|^(?:our|the) (?:[\w']+ )?(?:convention|policy|rule|standard|principle|directive) (?:is|for) "
    r"|^(?:[\w.`/-]+ ){1,4}(?:is|are|should be) (?:now )?(?:the |our )?"
    r"(?:single )?source of truth"
    r"|^we (?:(?:only |no longer |don'?t |do not )(?:use|support|allow|target|deploy)|prefer) "
    r"|^we (?:don'?t|do not) .{3,60} any ?more\b|^we can(?:'t|not) (?:guarantee|assume|rely)\b"
    r"|^i (?:always |generally |usually )?prefer .+ (?:over|rather than|instead of) "
)
# A lasting statement is often the second half of a sentence about the work at hand.
_SECOND_HALF = _pattern(r"(?:[,;]| [-—–]+) (?:but |and )?(?=we |only )")
_CONDITION = _pattern(r"\b(?:if|when|unless|once|suppose|say|imagine|for|in|with|during|maybe)\b")
# These last only if they name a technology or give a rival or a reason.
_CHOOSES = _pattern(
    rf"^(?:{_WE}|let'?s |i want to )(?:use|using|go(?:ing)? with|went with|chose|picked|"
    r"stick(?:ing)? (?:with|to)|adopt\w*|standardi[sz]e|switch\w*|mov(?:e|ed|ing)|migrat\w+|"
    r"replac\w+|dropp?\w*|going to use|stor(?:e|ing)|deploy|host)\b"
)
_REPORTS = _pattern(rf"^{_WE}(?:switched|migrated|chose|went with|going with|use) ")
_WEIGHS = _pattern(r"\b(?:instead of|rather than|because|over|from \S+ to)\b|, not ")
_PASSING = _pattern(
    r"\b(?:for now|right now|at the moment|currently|today|temporar\w+|this time|for the moment|"
    r"first|yet|again|i think|i guess|i hope|i feel|not sure|seems?|apparently|"
    r"(?:this|that|the|my|your) (?:pr|branch|session|task|commit|ticket|chat|conversation|plan)|"
    r"(?:option|approach|step|phase|number) \w\b|you (?:did|said|just|wrote|made))\b|#\d\b|\[Image"
)
_HEDGED = _pattern(
    r"\b(?:might|maybe|perhaps|probably|could|would|if|consider\w*|thinking|wonder\w*|suppose|"
    r"used to)\b"
)
_TO_DO = _pattern(r"\b(?:we|you) (?:should|need to|have to) (?!always|never)")
_POINTS = _pattern(
    r"\b(?:this|these|those)\b(?! (?:repo|repository|project|codebase|team)\b)"
    r"|\b(?:here|there|above|below|the same|the other|the one|both|as well)\b(?<!from here)"
    r"|\bthat(?:[.,!]|$| (?:one|way|in|to|for|if|when|too|instead)\b)"
)
_PRONOUN = _pattern(r"\b(?:it|them|they|he|she)\b")
_REASON = _pattern(r"\b(?:because|since|as|so)\b|[,;:(]| [-—–] ")


def extract(typed: str) -> Iterator[Found]:
    for sentence in _SENTENCE_END.split(typed):
        sentence = sentence.strip()
        if len(sentence) > _LONGEST_SENTENCE or sentence.endswith(":"):
            continue
        chatter = _CHATTER.match(sentence)
        text = sentence[chatter.end() :] if chatter else sentence
        opener = _ASKS_TO_KEEP.match(text)
        text = _REQUEST.sub("", text[opener.end() :] if opener else text).replace("’", "'")
        asked = opener and not _TO_DO.search(text)
        half = _SECOND_HALF.search(text)
        is_separable = half and "?" not in text and not _CONDITION.search(text[: half.start()])
        options = [text, text[half.end() :]] if half and is_separable else [text]
        if kept := next((o for o in options if _stands_alone(o) and (asked or _lasts(o))), None):
            yield Found(_capitalised(kept), sentence)


def _stands_alone(text: str) -> bool:
    if len(text.split()) < 3 or "?" in text or _PASSING.search(text) or _POINTS.search(text):
        return False
    # A pronoun in the reason points back into the sentence; one before it points out of it.
    return not _PRONOUN.search(_REASON.split(text)[0])


def _capitalised(text: str) -> str:
    first = text.split()[0]
    is_plain = re.fullmatch(r"[a-z']+,?", first) and not roles(tokenize(first))
    return text[0].upper() + text[1:] if is_plain else text


def _lasts(text: str) -> bool:
    if _LASTS.search(text):
        return not _HEDGED.search(_REASON.split(text)[0])
    claims = claims_of(text)
    if not claims or claims[0].mood in ("unsure", "past"):
        return False
    claim = claims[0]
    if _CHOOSES.match(text):
        is_named = any(token.shape == "name" for token in (*claim.value, *claim.dropped))
        is_weighed = is_named and bool(_WEIGHS.search(text) or _REPORTS.match(text))
        return is_weighed or bool(roles((*claim.value, *claim.dropped)))
    return _states_technology(claim)


def _states_technology(claim: Claim) -> bool:
    """Such as "The API runs on Fastify" and "Use uv, not pip"."""
    if len(claim.value) != 1 or not roles(claim.value) or claim.mood != "holds":
        return False
    if roles(claim.dropped) & roles(claim.value):
        return True
    is_plain = 0 < len(claim.subject) <= 3 and len(claim.rest) <= 2 and not claim.negated
    is_stack = claim.verb in ("use", "store", "host", "written", "built") or (
        (claim.verb, claim.link) == ("run", "on")
    )
    return is_plain and is_stack
