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


class CapturedRule(NamedTuple):
    text: str
    quote: str
    derived: bool = False


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_LONGEST_SENTENCE = 320
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n+")
_CHATTER = pattern(
    r"(?:(?:[-*•]|\d+[.)]|ok(?:ay)?|yes|yeah|yep|no[,.!]|(?<=hmm )no|nope|ugh|"
    r"careful|so|and|but|also|oh|btw|by the way|fyi|"
    r"right|alright|great|good|cool|thanks|hmm+|well|hey|one more thing|heads[ -]up|please|just|"
    r"actually|for context|sounds good|agreed)[\s,:.!—–-]+)*"
)
_ASKS_TO_KEEP = pattern(
    r"(?:remember(?: that|:|,)|(?:keep|have|bear) in mind(?: that)?|for future reference|"
    r"for the record|(?:final )?decision:|(?:new )?(?:rule|convention|policy):|as a rule)[\s,:]+"
)
# The request that often follows a decision is not part of it.
_REQUEST = pattern(
    r"(?:[,;]| [-—–]+|,? so|,? and)\s+(?:so |and |now )?(?:please|can you|could you|let'?s|"
    r"go ahead|update|fix|add|remove|rewrite|change|make sure|implement|start)\b.*"
    r"|(?:,? so|,) (?:this|that) (?:is|should|shouldn't|won't|can)\b.*|, but i (?:think|guess) .*"
)
_WE = r"we(?:'ve| have|'re| are|'ll| will)? (?:just |finally |now |all )?"
_LASTS = pattern(
    r"\b(?:from now on|going forward|from here on|as a (?:general )?rule|by convention|by design)\b"
    r"|(?:^|, )(?:we(?! have| need| had| got)|always|never|use|don't)\b.{0,80}"
    r" in this (?:repo|repository|project|codebase)\b"
    r"|^in this (?:repo|repository|project|codebase),? (?!you|i |i'|we have)"
    r"|^(?:always|never|(?:do not|don't) ever) (?!mind\b)(?!\w+(?:[^s]s|[^e]ed)\b|\w+ to\b)\w+"
    r"|^(?:we|you) (?:(?:should|must|will|want to) )?(?:always|never) "
    r"(?!\w+[^e]ed\b|had|got|saw|did|get)"
    r"|\b(?:must|should) (?:always|never)\b|^only [^,]{3,50} (?:should|may|must)\b"
    r"|^(?:all|every|no|new) [^,]{3,60} must\b"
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
# A habit of the team's, or a rule that says how far it reaches.
_NOT_HABITS = (
    r"need|have|want|know|see|think|care|get|seem|understand|actually|really|even|currently|do|"
    r"always|necessarily|like|mind|expect|remember|handle|check|show|return|pass|set|call"
)
_HABIT = pattern(
    rf"^we (?:don'?t|do not) (?!(?:{_NOT_HABITS})\b)\w+ .*\b(?:here|ever|anywhere|at all)\b"
    r"|^(?:this|it)(?: is|'s) an? (?!new|big|large|small|public|private|test|diff|fresh|separate)"
    r"[\w.+-]+ (?:repo|repository|monorepo|project|codebase|shop)\b"
    r"|^(?:this|our|the) (?:repo|repository|monorepo|project|codebase|team) "
    r"(?:only |always |never |doesn'?t |does not )?(?:uses?|follows?|targets?|requires?|allows?)\b"
    r"|\b(?:can'?t|can ?not|must ?n[o']t|should ?n[o']t|may not) ever\b"
    r"|\b(?:is|are) (?:off.limits|banned|forbidden|not allowed)\b"
    r"|^(?:in (?:the )?future|next time),? (?!we |i |it |you will)"
    r"|\b(?:that|this|same) (?:goes|applies|holds) (?:for|to)\b"
    r"|^(?:use|prefer|keep|write|put|no|don'?t (?:use|add|put|write)) (?!it\b|the\b|a\b)"
    r".{3,60}\b(?:everywhere|anywhere|throughout|in (?:all |any )?new code|as a rule)\b"
    r"|^(?:every time|any ?time|whenever) (?:you|we) (?:add|change|touch|create|write|edit|commit)"
    r"|^i (?:never|don'?t ever|always) want\b|, always\W*$"
    r"|^(?:every|each|any new|all new) [^,]{3,40} (?:needs? an?|ha(?:s|ve) to|should|gets? an?)\b"
    r"|^we (?:still )?(?:(?:have|need) to |must )(?:keep )?support"
    r"|^we (?:try (?:hard )?to |generally |usually )?(?:avoid|stick (?:to|with)|follow|require)\b"
)
# "The reply must have a total" is a rule, unless the message goes on to ask for just that.
_MUST = pattern(r"^(?:the )?(?:[\w-]+ ){1,3}must (?!have\b|be (?:something|an?)\b)")
_ASKS_FOR_IT = pattern(r"\b(?:add|fix|do|change|implement|handle) (?:that|it|this)\b")
# What follows "no" corrects the assistant, and lasts if it speaks of a whole kind of thing.
_CORRECTS = pattern(
    r"\W*(?:(?:hmm+|ah|oh|ugh|wait|please)\W+)*(?:no+\b(?! (?:need|worries|problem|idea))|nope|"
    r"stop|don'?t|wrong|that'?s (?:wrong|not how)|not like that)"
)
_ONE_THING = r"(?:the|this|that|th[eo]se|its?|them|my|your|an?|any\w*|all|both|t?here|things|\d)"
_OF_A_KIND = pattern(
    rf"^(?!{_ONE_THING}\b)(?:[\w`./-]+ ){{0,2}}[\w-]+[^su\W]s (?:always |only |should |must )?"
    r"(?:go(?:es)?|live|belong|stay|use|hit|come from|are (?:named|written|kept|stored|generated|"
    r"immutable|read-only)|ha(?:s|ve) to be)\b"
    rf"|^(?:don'?t|do not|stop) (?:us(?:e|ing)|add(?:ing)?|put(?:ting)?|writ(?:e|ing)|mock(?:ing)?|"
    rf"import(?:ing)?|hard-?cod(?:e|ing)|commit(?:ting)?) (?!{_ONE_THING}\b)(?:[\w`-]+ )?[\w-]+s\b"
    rf"|^no (?:[\w`-]+ )?[\w`-]+ in (?!{_ONE_THING}\b)(?:[\w-]+ )?[\w-]+s\b"
    rf"|^we (?:don'?t|do not) (?!(?:{_NOT_HABITS})\b)\w+ \w"
    r"|^we (?:use|keep|put|write|name|store) \S"
)
# Where these stand, "this" and "here" mean the project, or the sentence itself.
_SELF_CONTAINED = pattern(
    r"^(?:this|it)(?: is|'s) an? |^(we .*)\bhere\b|\b(?:that|this|the same) (?:goes|applies)\b.*"
)
# A lasting statement is often the second half of a sentence about the work at hand.
_SECOND_HALF = pattern(r"(?:[,;]| [-—–]+) (?:but |and )?(?=we |only |never |always |don'?t ever )")
_CONDITION = pattern(r"\b(?:if|when|unless|once|suppose|say|imagine|for|in|with|during|maybe)\b")
# These last only if they name a technology or give a rival or a reason.
_CHOOSES = pattern(
    rf"^(?:{_WE}|let'?s |i want to )(?:use|using|go(?:ing)? with|went with|chose|picked|"
    r"stick(?:ing)? (?:with|to)|adopt\w*|standardi[sz]e|switch\w*|mov(?:e|ed|ing)|migrat\w+|"
    r"replac\w+|dropp?\w*|going to use|stor(?:e|ing)|deploy|host)\b"
)
_REPORTS = pattern(rf"^{_WE}(?:switched|migrated|chose|went with|going with|use) ")
_WEIGHS = pattern(r"\b(?:instead of|rather than|because|over|from \S+ to)\b|, not ")
PASSING = pattern(
    r"\b(?:for now|right now|at the moment|currently|today|temporar\w+|this time|for the moment|"
    r"repro\w*|scratch|throwaway|one-off|prototype|poc|spike|just to (?:test|see|check)|"
    r"first|yet|again|i think|i guess|i hope|i feel|not sure|seems?|apparently|"
    r"(?:this|that|the|my|your) (?:pr|branch|session|task|commit|ticket|chat|conversation|plan)|"
    r"(?:option|approach|step|phase|number) \w\b|this phase|i meant|"
    r"you (?:did|said|just|wrote|made))\b|#\d\b|\[Image"
)
_HEDGED = pattern(
    r"\b(?:might|maybe|perhaps|probably|could|would|if|consider\w*|thinking|wonder\w*|suppose|"
    r"used to)\b"
)
_TO_DO = pattern(r"\b(?:we|you) (?:should|need to|have to) (?!always|never)")
_POINTS = pattern(
    r"\b(?:this|these|those)\b(?! (?:repo|repository|project|codebase|team)\b)"
    r"|\b(?:here|there|above|below|the same|the other|the one|both|as well)\b(?<!from here)"
    r"|\btoo\W*$"
    r"|^that \w+ is\b|\bthat(?:[.,!]|$| (?:one|way|in|to|for|if|when|too|instead)\b)"
)
_PRONOUN = pattern(r"\b(?:it|them|they|he|she)\b")
_PLURAL = pattern(r"^(?!always)(?:\w+ )?\w+[^su]s ")
_REASON = pattern(r"\b(?:because|since|as|so)\b|[,;:(]| [-—–] ")


def extract(typed: str) -> Iterator[CapturedRule]:
    corrects = len(typed) <= _LONGEST_SENTENCE and bool(_CORRECTS.match(typed))
    for sentence in SENTENCE_END.split(typed):
        sentence = sentence.strip()
        if len(sentence) > _LONGEST_SENTENCE or sentence.endswith(":"):
            continue
        chatter = _CHATTER.match(sentence)
        text = sentence[chatter.end() :] if chatter else sentence
        opener = _ASKS_TO_KEEP.match(text)
        text = _REQUEST.sub("", text[opener.end() :] if opener else text).replace("’", "'")
        asked = opener and not _TO_DO.search(text)
        is_firm = _MUST.search(text) and not _ASKS_FOR_IT.search(typed) and not _is_hedged(text)
        lasting = (
            whole
            for whole, part in _readings(text)
            if asked or is_firm or _lasts(part) or (corrects and _is_general(part))
        )
        if kept := next(filter(_stands_alone, lasting), None):
            yield CapturedRule(_capitalised(kept), sentence)


def _readings(text: str) -> Iterator[tuple[str, str]]:
    """What might be kept of a sentence, each with the part whose form must say that it lasts."""
    yield text, text
    half = _SECOND_HALF.search(text)
    if half and "?" not in text and not _CONDITION.search(text[: half.start()]):
        second = text[half.end() :]
        yield text if _PRONOUN.search(second) else second, second


def _is_hedged(text: str) -> bool:
    return bool(_HEDGED.search(_REASON.split(text)[0]))


def _stands_alone(text: str) -> bool:
    if len(text.split()) < 3 or "?" in text or PASSING.search(text):
        return False
    text = _SELF_CONTAINED.sub(r"\1", text)
    if _POINTS.search(text):
        return False
    # A pronoun in the reason points back into the sentence; one before it points out of it.
    pronoun = _PRONOUN.search(_REASON.split(text)[0])
    return not pronoun or (pronoun[0] == "them" and bool(_PLURAL.search(text[: pronoun.start()])))


def _is_general(text: str) -> bool:
    return bool(_OF_A_KIND.search(text)) and not _is_hedged(text)


def _capitalised(text: str) -> str:
    first = text.split()[0]
    is_plain = re.fullmatch(r"[a-z']+,?", first) and not roles(tokenize(first))
    return text[0].upper() + text[1:] if is_plain else text


def _lasts(text: str) -> bool:
    if _LASTS.search(text) or _HABIT.search(text):
        return not _is_hedged(text)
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
