"""Whether a prompt may hold a lasting decision, so that the calling model is asked to judge it.

Nothing is stored on these signs. They only keep the question rare.
"""

from __future__ import annotations

import re

from repobrain.memory.capture.rules import SENTENCE_END, pattern

# Each kind counts once.
_SIGNS = {
    "obliges": pattern(
        r"\b(?:should|must|may not|can'?t|cannot|ha(?:s|ve) to|needs? an?|(?:is|are) not to|"
        r"belongs?|prefer|rather|important|allowed|required)(?:n'?t)?\b"
    ),
    "generalises": pattern(
        r"\b(?:always|never|all|every\w*|each|any(?:thing|where|one)|only|nothing|default|"
        r"across|forward|from now|codebase|project)\b"
    ),
    "speaks for a team": pattern(r"\b(?:we|our|us|let'?s|team|customers|users|people)\b"),
    "rules out": pattern(
        r"(?:,|\band) not\b|\b(?:instead|don'?t|do not|doesn'?t|stop|quit|avoid|skip|no|nah|zero)\b"
    ),
    "chooses": pattern(
        r"\b(?:go(?:ing)? with|use|using|keep|stick|standardi[sz]\w+|settled|decided|agreed|"
        r"drop\w*|adopt\w*|follow|treat|conventions?|policy|rule|deprecated?|remember|prefer|rather)\b"
    ),
    "gives a reason": pattern(r"\b(?:because|since|otherwise)\b|\w,? so \w"),
    "speaks of a kind": pattern(
        r"(?:^|[.,:;] )(?!th|it|wh)(?:\w+ )?\w+[^su\W]s "
        r"(?:are|go|come|live|stay|use|have|should\w*)\b"
    ),
}
# Of the work at hand.
_PASSING = pattern(
    r"https?://|\b(?:seems?|maybe|perhaps|thought|not sure|merge|push|spawn|investigate|fail\w+|"
    r"previously|currently|for now|recently|review|check|why|whether|can (?:you|we)|"
    r"(?:do|would) you|i (?:don'?t )?think|at the moment|if)\b"
)
_QUESTION = pattern(
    r"\?\W*$|^\W*(?:(?:also|so|and|but|ok|then|wait)\W+)*"
    r"(?:what\w*|why|how|where|which|is|are|does|did|has|will|would|can|could|should(?:n'?t)?|"
    r"do (?:we|you|i|they))\b"
)
_LEAST_SIGNS = 2
_LONGEST = 1200  # characters
_WORDS_TO_A_SIGN = 25  # so many hold one by chance
_FEWEST_WORDS = 4


def may_hold_decision(typed: str) -> bool:
    sentences = SENTENCE_END.split(typed[:_LONGEST].replace("’", "'"))
    stated = [sentence for sentence in sentences if not _QUESTION.search(sentence)]
    # A rule and its reason are often two sentences.
    pairs = (" ".join(stated[at : at + 2]) for at in range(len(stated)))
    return any(_weight(text) >= _LEAST_SIGNS for text in pairs)


def _weight(text: str) -> int:
    length = len(re.findall(r"\w+", text))
    if length < _FEWEST_WORDS:
        return 0
    signs = sum(bool(sign.search(text)) for sign in _SIGNS.values())
    return signs - len(_PASSING.findall(text)) - length // _WORDS_TO_A_SIGN
