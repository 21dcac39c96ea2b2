"""What a question asks for, and which of its words say what it is about."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

from repobrain.text.words import STOP_WORDS


class Intent(StrEnum):
    DECISIONS = "decisions"
    OVERVIEW = "overview"
    ENTRY_POINTS = "entry points"
    ENDPOINTS = "endpoints"
    CRITICAL = "critical"
    ROUTE = "route"
    WHERE = "where"
    EXPLAIN = "explain"
    WHY = "why"
    CHANGES = "changes"
    ADDED = "added"
    REMOVED = "removed"
    LAST_CHANGED = "last changed"
    REVIEWERS = "reviewers"
    CALLERS = "callers"
    CALLEES = "callees"
    BREAKS = "breaks"
    TESTS = "tests"
    ISSUES = "issues"
    EXPERTS = "experts"


NEEDS_CALLS = {Intent.CALLERS, Intent.CALLEES, Intent.BREAKS, Intent.TESTS}
ABOUT_THE_PAST = {
    *(Intent.WHY, Intent.ADDED, Intent.REMOVED),
    *(Intent.CHANGES, Intent.REVIEWERS, Intent.LAST_CHANGED),
}
ABOUT_THE_WHOLE = {Intent.OVERVIEW, Intent.ENTRY_POINTS, Intent.ENDPOINTS, Intent.CRITICAL}
# These fit almost any wording, so they count only where nothing else was asked.
_VAGUE = {Intent.ROUTE, Intent.EXPLAIN, Intent.WHERE, Intent.DECISIONS}

_WHOLE = r"repo\w*|project|code ?base|code|app\w*|library|thing|monorepo|source"
_PARTS = (
    r"components|parts|pieces|modules|packages|crates|folders|directories|subsystems|layers|areas|"
    r"services|building blocks"
)
_MADE = r"wrote|writ\w+|author\w*|add(?:ed)?|creat\w+|introduc\w+|implement\w+|built|made|land\w*"
_MADE += r"|contributed(?! to| most)"
_EDIT = r"chang\w+|modif\w+|touch\w*|edit\w*|updat\w+"
_WHO = r"\bwho(?:m|se|'s)?\b"
# In "where do we log it when a user is added", that word asks nothing.
_CONDITION = re.compile(
    r"^(?:where|how|why|what|which)\b(?:(?! and |[,;?]).)*? (when) (?!did |was |were )"
)
# Every pattern is tried, as one question may ask several things. The words that a pattern
# captures in groups are part of the asking, and so not of the topic.
_ASKS: dict[Intent, str] = {
    Intent.DECISIONS: r"\b(decid\w+|decisions?|agreed?|conventions?|polic(?:y|ies)|remember\w*|"
    r"chose|chosen|settled?)\b|\b(?:do|did|should|are|can) we\b|\bshould (?:i|one) (know)\b",
    Intent.OVERVIEW: rf"\bwhat(?: is|'?s| does| am i looking at in) (?:this|the) ({_WHOLE})"
    r"(?: do| all about| about| for)?\s*(?:[?.,!]|$)|"
    r"^what(?: is|'?s| does) this(?: do| for)?\W*$|"
    r"\b(overview|tour|big picture|architecture|lay of the land)\b|"
    r"\bwhere (?:do|should) i (start|begin)\b|"
    rf"\b((?:main|major|big|biggest|top.level|high.level|different) (?:{_PARTS}))\b|"
    rf"\b(?:what|which) ({_PARTS}) (?:are there|does (?:it|this)|make up|exist)|"
    rf"\b({_WHOLE}|it|this|folder|directory) (?:is )?(laid out|organi[sz]ed|structured|split up)|"
    rf"\b((?:{_WHOLE}|folder|directory)(?:'s)? (?:layout|structure))\b|"
    rf"\b((?:layout|structure) of (?:this|the) (?:{_WHOLE}))|"
    rf"^(?:describe|explain|summari[sz]e|tell me about) (?:this|the) ({_WHOLE})\W*$",
    Intent.ENTRY_POINTS: r"\b(entry ?points?)\b|"
    rf"\bwhere does (?:the |this )?(execution|program|{_WHOLE}|it) (start|begin)\W*$",
    Intent.ENDPOINTS: r"\b(?:what|which|list|show|all)(?: are| me)?(?: all)?(?: the| our)? "
    r"((?:(?:api|http|rest) )?(?:endpoints|routes|urls))\b(?! (?:that|which|use|call|reach|need))",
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
    r"\b(how old|since when|how long ago|original author|author of|came? from)\b|"
    r"\bwhen did\b.*?\b(get(?! rid)|gain|switch|move|migrate|adopt|begin|arrive|come in|ship)\b",
    Intent.REMOVED: rf"(?:{_WHO}|\bwhen\b|\bwhy\b|\b(?:which|what) (?:pr|commit|release)\b)"
    r".*?\b(?:(?:was|were|got)\b.*?\b(removed|deleted|dropped|taken out)|"
    r"did\b.*?\b(remove|delete|drop|get rid|stop using|go away|disappear))\b|"
    rf"(?:{_WHO}|\b(?:which|what) (pr|commit)) (removed|deleted|dropped)\b|"
    r"\b(?:is|are) (gone)\b|\bwhere did\b.*\b(go)\W*$",
    Intent.LAST_CHANGED: rf"\b(last|latest|most recent(?:ly)?) ({_EDIT}|commit|pr|worked)\b|"
    rf"\b({_EDIT})\b.*\b(last|most recently)\b|(?:{_WHO}|\bwhen\b).*?\b({_EDIT})\b",
    Intent.REVIEWERS: rf"{_WHO}(?! (?:\w+ )?(?:should|can|could|to)\b).*?\b(reviewed|approved|"
    rf"signed off)\b|"
    r"\b(reviewed|approved) by\b",
    Intent.CALLERS: r"\b(?:what|who|which \w+(?: code)?|any(?:thing|one|body)|where)"
    r"(?: else| still)? (calls?|uses?|invokes?|reads?(?= (?:the )?x{3})|"
    r"references|imports?|depends on|relies on|subclass\w*|inherits? from|extends?)\b|"
    r"\b(callers?|call ?sites?|usages?|subclasses|dead code|unused|uses of)\b|"
    r"\b(?:where|is|are)\b.*\b(used|called|invoked|imported|referenced)\b",
    Intent.CALLEES: r"\b(?:what|which \w+) (?:does|do|will)\b.*\b(call|invoke|depend on)\W*$|"
    r"\b(callees|dependencies of|called by)\b",
    Intent.BREAKS: r"\b(breaks?|breaking|affect\w*|impact\w*|blast radius|safe(?:ly)?|risk\w*|"
    r"consequences?|fallout|dangerous)\b|\b(?:if|can|could|may|before) (?:i|we) (change|modify|"
    r"edit|touch|remove|get rid of|delete|rename|refactor|drop|rewrite|move)\b",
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
# These ask something in one sentence, and are an application's own words in another.
_EITHER = re.compile(
    r"risks?|safe|impacts?|breaks?|breaking|dangerous|polic(?:y|ies)|conventions?|decisions?|"
    r"remember\w*|settle|history|changelog|story|background|purpose|reasons?|owners?|experts?|"
    r"reviewers?|maintainers?|tour|overview|usages?|unused|callers?|hot ?spots?"
)
# Beside those, these leave a question what it is.
_OF_ASKING = frozenset(
    re.findall(
        r"\w+",
        """actual biggest commit could design direct full git main might original possible potential
        real recent anything something everything would will should give list technical""",
    )
)
_LOCATING = re.compile(r"(?:^|, )(?:where|how (?:does|do|is|are))\b(?!.*\b(?:if|when) (?:i|we)\b)")
# Words of any question, which say nothing of its topic.
_CHATTER = frozenset(
    re.findall(
        r"\w+",
        """actually again also always anyone around behind best both cant code codebase come
        currently doesnt dont else even ever exactly explain figure going good got happen happens
        hows im implementation implemented instead isnt just know like live lives located logic look
        looks make makes me much now originally other out over part please project rather really
        responsible right said say see seems so someone still stuff supposed sure talk tell thing
        things think through told up very via want way well whats wheres whos wont""",
    )
)
# These are no topic either, but help to describe code that has one.
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """add added after all ask back before change changed changes changing defined definition
        delete done each edit editing exist exists file first function functions get gets give go
        last many method modify modifying most need needed no not one only
        people person pr refactor refactoring repo repository run show touch touching use used uses
        using work worked works""",
    )
)
_EMPTY = STOP_WORDS | _CHATTER | _FILLER
_POINTING = ("this", "that", "these", "those")
_QUOTED = re.compile(
    r"`([^`\n]{1,300})`|(?<!\w)\"([^\"\n]{1,300})\"|(?<!\w)'([^'\s]{1,300})'(?!\w)"
)
_REQUEST = re.compile(r"\b((?:GET|POST|PUT|PATCH|DELETE) /[^\s,;?`\"]*)")
_PULL = re.compile(r"\b(?:pr|(?:pull|merge) request)s? ?[#!]?(\d+)\b", re.IGNORECASE)
_ISSUE = re.compile(r"\bissues? ?#?(\d+)\b", re.IGNORECASE)
_TOKEN = re.compile(r"(?<!\S)!\d+|[^\s,;?!`\"]+")
_LOOKS_LIKE_CODE = re.compile(
    r"^[#@]\w|^!\d|^[A-Z]{2,}-\d+$|\w(?:_|::|:\d|\(\))|^_+\w|[\w.][/\\]|\w\w\.[a-zA-Z_]|^\.\w|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|"
    r"^(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}$"
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|that|this|those|these|them|they|he|she|his|her)\b|"
    r"(?<!is )(?<!are )\bthere\b(?! is| are)"
)
_SEEKS_ADVICE = re.compile(rf"{_WHO} (?:\w+ )?(?:should|can|could|would|do|to)\b")
_SEEKS_DECISION = re.compile(r"^(?:what|did|have)\b.*\b(?:we|been|was) (?:decided?|agreed?)\b")
# What a question means if no pattern knows its words. "xxx" is what a name leaves.
_IMPLIED = {
    re.compile(
        r"^(?!where|why)(?=.*xxx).*\b(?:if|once|when|after|suppose|say) "
        r"(?:i|we|you|someone|(?:the )?x{3,}(?: \w+)? (?:is|was|were|gets?|chang\w+|goes))\b"
    ): (Intent.BREAKS,),
    re.compile(r"^who (?:did|was|put|came|brought|set|got)\b"): (Intent.ADDED, Intent.EXPERTS),
    re.compile(r"^who\b"): (Intent.EXPERTS,),
    re.compile(r"^when (?:did|was|were)\b"): (Intent.ADDED,),
}
_ASKING_WORD = re.compile(r"wh(?:o|at|ich|ere|en|y)|how")
_MOST_IDLE_WORDS = 2
_LONGEST = 2000


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    intents: tuple[Intent, ...]
    names: tuple[str, ...]  # spelled like code, a number or a login, or quoted
    topic: tuple[str, ...]  # its other telling words, as written
    refers_back: bool  # by a pronoun, before any subject of its own
    description: str  # the text without the words that only ask

    @property
    def asked(self) -> set[Intent]:
        return set(self.intents) - _VAGUE

    @property
    def is_unread(self) -> bool:
        """Whether it says more than a few words, and no rule knows what they ask."""
        return not set(self.intents) - {Intent.ROUTE} and len(self.topic) > _MOST_IDLE_WORDS

    @property
    def seeks_decision(self) -> bool:
        """Whether only a decision answers it, and code that uses its words does not."""
        return not self.asked and bool(_SEEKS_DECISION.search(self.text.lower()))

    @property
    def only_locates(self) -> bool:
        """Whether it asks for code and no more, as "where is it decided that…" does too."""
        is_decision = Intent.DECISIONS in self.intents and Intent.WHERE not in self.intents
        return not self.asked and not is_decision


def read_question(text: str) -> Question:
    text = " ".join(text[:_LONGEST].translate(str.maketrans("‘’“”", "''\"\"")).split())
    names, masked = _take_names(text)
    # Lower case of the same length, so that positions hold in both.
    lowered = "".join(c.lower() if c.isascii() else c for c in masked).replace("\0", "x")
    intents, rest = _take_intents(masked, lowered)
    topic = _topic_words(rest)
    return Question(
        text=text,
        intents=tuple(dict.fromkeys(intents)),
        names=tuple(dict.fromkeys(names[at] for at in sorted(names))),
        topic=tuple(dict.fromkeys(topic.values())),
        refers_back=_refers_back(lowered, names, topic),
        description=_description(text, masked, rest),
    )


def _take_names(text: str) -> tuple[dict[int, str], str]:
    """The names by their positions, and the text with those blanked."""
    names: dict[int, str] = {}
    spellings = {_QUOTED: "{}", _REQUEST: "{}", _PULL: "PR #{}", _ISSUE: "issue #{}"}
    for pattern, spelling in spellings.items():
        for match in pattern.finditer(text):
            names[match.start()] = spelling.format(next(filter(None, match.groups())))
            text = _blanked(text, *match.span())
    for match in _TOKEN.finditer(text):
        word = _bare(match[0])
        if "\0" not in word and word.lower() != "and/or" and _LOOKS_LIKE_CODE.search(word):
            names[match.start()] = word
            text = _blanked(text, *match.span())
    return names, text


def _take_intents(text: str, lowered: str) -> tuple[list[Intent], str]:
    """What is asked, and the text with the words that ask it blanked."""
    intents = []
    if condition := _CONDITION.search(lowered):
        lowered = f"{lowered[: condition.start(1)]}once{lowered[condition.end(1) :]}"
    for intent, pattern in _PATTERNS.items():
        for match in pattern.finditer(lowered):
            is_topic = _is_topic(match, lowered) or _is_aside(intent, match, lowered)
            # "What is our retry policy" asks for a decision, and "policy" helps to find it.
            if not is_topic or (intent is Intent.DECISIONS and not _LOCATING.search(lowered)):
                intents.append(intent)
            if is_topic:
                continue
            if intent is Intent.ROUTE:
                continue  # its verbs are everyday words, which may well be the topic
            for group in range(1, pattern.groups + 1):
                if match[group]:
                    text = _blanked(text, *match.span(group))
    if Intent.EXPERTS in intents and _SEEKS_ADVICE.search(lowered) and " and " not in lowered:
        # "Who should review a change to x" is not about who changed it.
        intents = [i for i in intents if i not in (Intent.ADDED, Intent.LAST_CHANGED)]
    if not set(intents) - _VAGUE:
        intents += next((meant for said, meant in _IMPLIED.items() if said.search(lowered)), ())
    return intents, text


def _is_aside(intent: Intent, match: re.Match[str], lowered: str) -> bool:
    """Whether words of the past only describe code, as in "how is a page kept once it is gone"."""
    only_locates = bool(_LOCATING.match(lowered)) and "xxx" not in lowered and "," not in lowered
    is_past = intent in (Intent.REMOVED, Intent.CHANGES, Intent.ADDED)
    return only_locates and is_past and not _ASKING_WORD.match(match[0])


def _is_topic(match: re.Match[str], lowered: str) -> bool:
    """Whether a word that may ask is part of the subject, as in "risk score" or "retry policy"."""
    if not _EITHER.fullmatch(match[0]):
        return False
    before = re.findall(r"([\w']+)[ -]$", lowered[: match.start()])
    after = re.findall(r"^[ -]([\w']+)", lowered[match.end() :])
    beside = (word for word in map(_bare, (*before, *after)) if word.strip("x"))
    return bool(_LOCATING.match(lowered) and "xxx" not in lowered) or any(
        word not in _EMPTY and word not in _OF_ASKING for word in beside
    )


def _topic_words(text: str) -> dict[int, str]:
    """The telling words that are not blanked, by their positions."""
    words = {m.start(): _bare(m[0]) for m in _TOKEN.finditer(text.replace("\0", " "))}
    return {at: w for at, w in words.items() if re.search(r"\w", w) and w.lower() not in _EMPTY}


def _refers_back(lowered: str, names: dict[int, str], topic: dict[int, str]) -> bool:
    """Whether a pronoun comes before every subject."""
    pronoun = _REFERS_BACK.search(lowered)
    if pronoun is None:
        return False
    subjects = [*names, *topic]
    if pronoun[0] in _POINTING:  # in "this parser", the word that follows is the subject
        subjects += [at - len("these ") for at in topic]
    return all(at > pronoun.start() for at in subjects)


def _description(text: str, masked: str, rest: str) -> str:
    """The text without the words that only ask: those blanked in `rest` but not in `masked`."""
    said = "".join(
        " " if rest[at] == "\0" and masked[at] != "\0" else letter for at, letter in enumerate(text)
    )
    return " ".join(w for w in said.split() if _bare(w.strip("?,!")).lower() not in _CHATTER)


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]


def _bare(word: str) -> str:
    """Without the sentence's punctuation, and without a possessive or a contraction."""
    word = word.lstrip("([{'").rstrip(".:]}'")
    word = word.removesuffix(")") if not word.endswith("()") else word
    return re.sub(r"(?:'s|n't|'re|'ve|'ll|'d|'m)$", "", word)
