"""What a question asks for, and which of its words say what it is about."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

from repobrain.text.words import STOP_WORDS


class Intent(StrEnum):
    DECISIONS = "decisions"
    OVERVIEW = "overview"
    CRITICAL = "critical"
    ROUTE = "route"
    WHERE = "where"
    EXPLAIN = "explain"
    WHY = "why"
    CHANGES = "changes"
    ADDED = "added"
    LAST_CHANGED = "last changed"
    REVIEWERS = "reviewers"
    CALLERS = "callers"
    CALLEES = "callees"
    BREAKS = "breaks"
    TESTS = "tests"
    ISSUES = "issues"
    EXPERTS = "experts"


_MADE = r"wrote|writ\w+|author\w*|add(?:ed)?|creat\w+|introduc\w+|implement\w+|built|made|land\w*"
_EDIT = r"chang\w+|modif\w+|touch\w*|edit\w*|updat\w+"
_WHO = r"\bwho(?:m|se|'s)?\b"
# Every pattern is tried, as one question may ask several things. The words that a pattern
# captures in groups are part of the asking, and so not of the topic.
_ASKS: dict[Intent, str] = {
    Intent.DECISIONS: r"\b(decid\w+|decisions?|agreed?|conventions?|polic(?:y|ies)|remember\w*|"
    r"chose|chosen|settled?)\b|\b(?:do|did|should|are|can) we\b|\bshould (?:i|one) (know)\b",
    Intent.OVERVIEW: r"\bwhat(?: is|'s| does) (?:this|the) (repo\w*|project|codebase)(?: do| "
    r"about| "
    r"for)?\W*$|\b(overview|tour|big picture)\b|\bwhere (?:do|should) i (start|begin)\b",
    Intent.CRITICAL: r"\b(most (?:\w+ )?(?:critical|important|central|used|called|depended)|"
    r"(?:critical|central|core|key|important|riskiest|risky) (?:functions|code|parts|pieces)|"
    r"(?:knowledge )?silos?|bus factor|hot ?spots?|only one person|single points? of failure)\b",
    Intent.ROUTE: r"\b(get(?:s)? (?:to|from)|reach\w*|leads? to|ends? up|path|chain|route from|"
    r"connect\w*|relat\w+|link\w*|between|flows?|calls?|invokes?|uses?|depends?|triggers?)\b",
    Intent.WHERE: r"\bwhere\b|\b(?:which|what) (files?|modules?|functions?|class(?:es)?|methods?|"
    r"code|part)\b|^(find|locate|show)\b",
    Intent.EXPLAIN: r"^(?:what(?: is|'s| are)|(explain|describe|tell me))\b|\bwhat does .* do\b|"
    r"\bhow (?:does|do|is|are)\b",
    Intent.WHY: r"\bwhy\b|\b(how come|reasons?|rationale|motivat\w+|story|background|purpose|"
    r"point of|what led to|(?:looks?|written) (?:like|this way))\b",
    Intent.CHANGES: r"\b(history|changelog|evol\w+|over time|happened|recent (?:changes|commits|"
    rf"work)|recently|lately|been working on|work(?:ed|ing)? on)\b|\bwhat(?: has|'s)? (changed)\b|"
    rf"\b(?:which|what) (prs?|pull requests?|commits?|changes) .*?\b({_EDIT}|remov\w+|fix\w*)\b|"
    rf"\bwhat (?:did|has|have)\b.*?\b({_EDIT}|do|done|fix\w*|contribut\w+)\b",
    Intent.ADDED: rf"(?:{_WHO}|\bwhen\b|\b(?:which|what) (pr|pull request|commit|year)\b)"
    rf"(?! (?:\w+ )?last\b).*?\b({_MADE}|appear\w*|start\w*|merged)\b|"
    r"\b(how old|since when|how long|original author|author of|came? from)\b",
    Intent.LAST_CHANGED: rf"\b(last|latest|most recent(?:ly)?) ({_EDIT}|commit|pr|worked)\b|"
    rf"\b({_EDIT})\b.*\b(last|most recently)\b|(?:{_WHO}|\bwhen\b).*?\b({_EDIT})\b",
    Intent.REVIEWERS: rf"{_WHO}(?! (?:\w+ )?(?:should|can|could|to)\b).*?\b(reviewed|approved|"
    rf"signed off)\b|"
    r"\b(reviewed|approved) by\b",
    Intent.CALLERS: r"\b(?:what|who|which \w+|any(?:thing|one|body)|where)(?: else| still)? "
    r"(calls?|uses?|invokes?|"
    r"references|imports?|depends on|relies on|subclass\w*|inherits? from|extends?)\b|"
    r"\b(callers?|call ?sites?|usages?|subclasses|dead code|unused|uses of)\b|"
    r"\b(?:where|is|are)\b.*\b(used|called|invoked|imported|referenced)\b",
    Intent.CALLEES: r"\b(?:what|which \w+) (?:does|do|will)\b.*\b(call|invoke|depend on)\W*$|"
    r"\b(callees|dependencies of|called by)\b",
    Intent.BREAKS: r"\b(breaks?|breaking|affect\w*|impact\w*|blast radius|safe(?:ly)?|risk\w*|"
    r"consequences?|fallout|dangerous)\b|\b(?:if|can|could|may|before) (?:i|we) (change|modify|"
    r"edit|"
    r"touch|remove|get rid of|delete|rename|refactor|drop|rewrite|move)\b",
    Intent.TESTS: r"\b(?:which|what|any|the|there|unit|relevant|list|show) (tests?|specs?)\b(?! "
    r"(?:client|"
    r"runner|ids?|names?|files?|is|was))(?:.*?\b(run|cover\w*|exercis\w+|check|hit))?|\b(tested|"
    r"tests for|"
    r"test coverage|covered by)\b|\bhow (?:do|can|should) i (test)\b",
    Intent.ISSUES: r"\b(?:open|known|any|which|what|outstanding) (issues?|bugs?|tickets?|"
    r"problems)\b",
    Intent.EXPERTS: rf"{_WHO}.*?\b(knows?|ask|talk|owns?|owner|maintain\w*|experts?|understands?|"
    r"familiar|contact|ping|help|review|responsible|in charge|best|works? on|worked on|"
    r"contribut\w+)\b|"
    r"\b(experts?|owners?|maintainers?|reviewers?|go-to person|right person)\b",
}
_PATTERNS = {intent: re.compile(pattern) for intent, pattern in _ASKS.items()}
# Words of any question about code, which say nothing of its topic.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """actually add added after again all also anyone around ask back before behind best
        change changed changes changing code codebase come currently defined definition delete
        done edit editing else ever exactly exist exists explain file first function functions get
        gets give go going good got happen happens implementation implemented just know last like
        live lives located logic look looks many me method modify modifying most much need needed
        now one originally out over part people person please pr project really refactor
        refactoring repo repository responsible right run see show someone still supposed talk
        tell thing things think through touch touching up use used uses via want way well work
        worked works""",
    )
)
_QUOTED = re.compile(
    r"`([^`\n]{1,300})`|(?<!\w)\"([^\"\n]{1,300})\"|(?<!\w)'([^'\s]{1,300})'(?!\w)"
)
_NUMBERED = re.compile(r"\b(?:pr|pull request|issue)s? ?#?(\d+)\b", re.IGNORECASE)
_TOKEN = re.compile(r"[^\s,;?!`\"]+")
_LOOKS_LIKE_CODE = re.compile(
    r"^[#@]\w|\w(?:_|::|:\d|\(\))|^_+\w|[\w.][/\\]|\w\w\.[a-zA-Z_]|^\.\w|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|"
    r"^(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}$"
)
_REFERS_BACK = re.compile(r"\b(?:it|its|that|this|those|these|them|they|he|she|his|her|there)\b")
_SEEKS_ADVICE = re.compile(rf"{_WHO} (?:\w+ )?(?:should|can|could|would|do|to)\b")
_LONGEST = 2000


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    intents: tuple[Intent, ...]
    names: tuple[str, ...]  # spelled like code, a number or a login, or quoted
    topic: tuple[str, ...]  # its other telling words, as written
    refers_back: bool


def read_question(text: str) -> Question:
    text = " ".join(text[:_LONGEST].translate(str.maketrans("‘’“”", "''\"\"")).split())
    names: dict[int, str] = {}
    masked = text
    for pattern, spelling in ((_QUOTED, "{}"), (_NUMBERED, "#{}")):
        for match in pattern.finditer(masked):
            names[match.start()] = spelling.format(next(filter(None, match.groups())))
            masked = _blanked(masked, *match.span())
    for match in _TOKEN.finditer(masked):
        word = _bare(match[0])
        if "\0" not in word and word.lower() != "and/or" and _LOOKS_LIKE_CODE.search(word):
            names[match.start()] = word
            masked = _blanked(masked, *match.span())
    # Lower case of the same length, so that positions hold in both.
    lowered = "".join(c.lower() if c.isascii() else c for c in masked).replace("\0", "x")
    intents, rest = [], masked
    for intent, pattern in _PATTERNS.items():
        for match in pattern.finditer(lowered):
            intents.append(intent)
            # A route's verbs are everyday words, which may well be the topic.
            for group in range(1, pattern.groups + 1) if intent is not Intent.ROUTE else ():
                rest = _blanked(rest, *match.span(group)) if match[group] else rest
    if Intent.EXPERTS in intents and _SEEKS_ADVICE.search(lowered) and " and " not in lowered:
        # "Who should review a change to x" is not about who changed it.
        intents = [i for i in intents if i not in (Intent.ADDED, Intent.LAST_CHANGED)]
    words = (_bare(word) for word in _TOKEN.findall(rest.replace("\0", " ")))
    topic = (w for w in words if re.search(r"\w", w) and w.lower() not in STOP_WORDS | _FILLER)
    return Question(
        text,
        tuple(dict.fromkeys(intents)),
        tuple(dict.fromkeys(names[at] for at in sorted(names))),
        tuple(dict.fromkeys(topic)),
        bool(_REFERS_BACK.search(lowered)),
    )


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]


def _bare(word: str) -> str:
    """Without the sentence's punctuation, and without a possessive or a contraction."""
    word = word.lstrip("([{'").rstrip(".:]}'")
    word = word.removesuffix(")") if not word.endswith("()") else word
    return re.sub(r"(?:'s|n't|'re|'ve|'ll|'d|'m)$", "", word)
