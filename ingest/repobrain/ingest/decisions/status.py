"""A record's state, from the places that give its status. Where they leave doubt, "unclear"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from repobrain.ingest.decisions.outline import DocumentOutline
from repobrain.text.markdown import plain

UNCLEAR = "unclear"
RETIRED = ("superseded", "deprecated")
_RETIRING = (*RETIRED, "partly superseded")

# In the order of a record's life, so that of several the last is the present one.
_WORDS = {
    "proposed": r"propos(?:ed|al)|pending|draft|(?:under |in )?(?:review|discussion)"
    r"|open|(?:work )?in progress|wip",
    "accepted": r"accepted|approved|adopted|decided|agreed|implemented|active|amended|final|locked",
    "rejected": r"rejected|declined|abandoned",
    "partly superseded": r"(?:partly|partially|in part) (?:super[sc]eded|replaced|deprecated)",
    "deprecated": r"deprecated|obsoleted?|retired|withdrawn|reverted|reversed|revoked",
    "superseded": r"super[sc]e+ded|replaced",
}
_LIFE = list(_WORDS)
# What may stand before the word: a date, a picture, or "This decision has been".
_LEAD = (
    r"[\W\d_]*+(?:(?:updated?|status|note|warning|important|now|then|later|since|fully|formally"
    r"|(?:this|the) (?:adr|decision|record|document|proposal)|this|it|is|was|has been)\b[\W\d_]*+)*"
)
_OPENS = {state: re.compile(rf"{_LEAD}(?:{words})(?![^\W_])") for state, words in _WORDS.items()}
# After the word, these keep it a state: "deprecated in 2021" is one, "deprecated jobs go" is not.
_FOLLOWS = re.compile(
    r"[\W_]*+(?:$|\d{4}|\d\d?[-/. ]\w+[-/. ]\d{4}"
    r"|(?:by|on|in|as|at|since|for|with|see|adr|because)\b)"
)
# A paragraph under the title is about the record only if it is worded as a notice.
_NOTICE = re.compile(
    r"[\W_]*+(?:(?:note|warning|important|caution|update)[\W\d_]*+)*"
    r"(?:this (?:adr|decision|record|document) (?:is|was|has been) (?:now )?"
    r"|(?=(?:partly |partially )?(?:super[sc]eded|deprecated|obsolete|withdrawn)"
    r"[\W_]*+(?:$|\d{4}|(?:by|in part|see|as of)\b)))"
    r"(?P<says>.*)"
)
_CLAUSE_END = re.compile(r"[,;(→—–|/]|\. | - |->| (?:and|but|or) ")
_IN_PART = re.compile(
    r"(?:super[sc]eded|replaced)[\W\d]{1,20}"
    r"(?:for\b|[^.;:]{0,60}\b(?:portions?|parts?|partly|partially)\b)"
)
_NOTHING = re.compile(r"[\W_]*+(?:(?:none|n/?a|no|nil|null|nothing|not|tbd)\b.*)?", re.I | re.S)
_EMPTY_RELATION = re.compile(
    r"(?:super[sc]eded|replaced)[ _-]by[\W_]*+(?:$|(?:none|n/?a|nothing|tbd|(?:adr-?)?[xn]{3,})\b)"
)
_CHOICE = re.compile(r"[|/]| or ")
_UNCHOSEN = re.compile(r"~~[^~]*~~|<(del|s|strike)>[^<]*</\1>|(?:\[ \]|☐)[^\[☐☑☒\n]*", re.DOTALL)
_TICK = re.compile(r"\[[xX]\](?!\()")
# As in "[Superseded] Use Kafka", "Use Kafka (draft)" and "Use Kafka — ACCEPTED".
_MARK_IN_TITLE = re.compile(
    r"[\[(]([^\[\]()]{1,60})[\])]|[·|] ([^·|]{1,60})$| [-–—] ([A-Z ]{4,30})$"
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class _Said(NamedTuple):
    state: str
    day: str  # the date on its line, or ""


def state_of(outline: DocumentOutline) -> str:
    """One of `_WORDS`, `UNCLEAR`, or "" for a record that gives no status."""
    places = [
        outline.matter.get("status", ""),
        outline.labelled.get("status", ""),
        "\n".join(passage.text for passage in outline.having("status")),
    ]
    written = [text for text in places if text.strip()]
    notices = list(_notices(outline))
    states = {_present([*_read(text), *notices]) for text in written}
    if not written:
        return _present([*_marks(outline), *notices])
    if len(states) > 1:
        states.discard("")  # a place that holds only remarks contradicts none
    if states == {"accepted", "partly superseded"}:
        return "partly superseded"
    if states == set(RETIRED):
        return "superseded"
    return (states.pop() if len(states) == 1 else "") or UNCLEAR


def unmarked(title: str) -> str:
    """A title without the state that it is marked with."""
    return _MARK_IN_TITLE.sub(lambda mark: "" if _marked(mark) else mark[0], title).strip() or title


def is_nothing(value: str) -> bool:
    """Whether a field was left empty, as in `Superseded by: N/A`."""
    return bool(_NOTHING.fullmatch(value))


def _notices(outline: DocumentOutline) -> Iterator[_Said]:
    """What retires a record outside its status: a field, a mark in its title, or a banner."""
    fields = outline.fields
    successors = [fields.get(name, "") for name in ("superseded by", "replaced by")]
    texts = [f"superseded by {each}" for each in successors if not is_nothing(each)]
    yield from (mark for mark in _marks(outline) if mark.state in _RETIRING)
    heads = (_cleaned(passage.text).replace("\n", " ") for passage in outline.having("head"))
    texts += [found["says"] for found in map(_NOTICE.match, heads) if found]
    for text in map(_cleaned, texts):
        state = _state_in(_CLAUSE_END.split(text)[0], text, is_first=False)
        if state in _RETIRING:
            yield _Said(state, "")


def _marks(outline: DocumentOutline) -> list[_Said]:
    states = map(_marked, _MARK_IN_TITLE.finditer(outline.title))
    return [_Said(state, "") for state in states if state]


def _marked(mark: re.Match[str]) -> str:
    words = _cleaned(next(filter(None, mark.groups())))
    return _state_in(words, words, is_first=False)


def _read(status: str) -> list[_Said]:
    """Each state that one place names."""
    said: list[_Said] = []
    for number, line in enumerate(_cleaned(status).split("\n")):
        clauses = enumerate(_CLAUSE_END.split(line))
        states = [_state_in(clause, line, is_first=not (number or at)) for at, clause in clauses]
        named = [state for state in states if state]
        day = max(_DAY.findall(line), default="")
        is_choice = _CHOICE.search(line) and len(set(named) - set(RETIRED)) > 1 and not day
        if is_choice or _is_either(line, named):
            return [_Said(UNCLEAR, "")]
        said += [_Said(state, day) for state in named]
    is_menu = len({each.state for each in said}) > 2 and not re.search(r"\d", status)
    return [_Said(UNCLEAR, "")] if is_menu else said


def _is_either(line: str, named: list[str]) -> bool:
    """Whether it offers to hold and to be retired alike, or asks."""
    is_bare = not re.search(r"\d|\bby\b", line)
    offers_both = len({state in RETIRED for state in named}) > 1 and _CHOICE.search(line)
    return bool((is_bare and offers_both) or (named and line.rstrip().endswith("?")))


def _cleaned(status: str) -> str:
    """In lower case, without markup and without what is struck out or left unticked."""
    chosen = _TICK.sub("", _UNCHOSEN.sub("", status))
    return plain(chosen).lower().replace("supersedes", "\nsupersedes").strip()


def _state_in(clause: str, line: str, *, is_first: bool) -> str:
    """The state that a clause opens with."""
    for state, opens in _OPENS.items():
        found = opens.match(clause)
        if found and (is_first or _FOLLOWS.match(clause, found.end())):
            if state != "superseded":
                return state
            if not is_first and _EMPTY_RELATION.search(line):
                return ""
            return "partly superseded" if _IN_PART.search(line) else state
    return ""


def _present(said: list[_Said]) -> str:
    """The state that a history ends in."""
    states = {each.state for each in said}
    if UNCLEAR in states or {"accepted", "rejected"} <= states:
        return UNCLEAR
    if not said:
        return ""
    last = max(said, key=lambda each: (_LIFE.index(each.state), each.day))
    was_revived = (
        last.state in RETIRED
        and last.day
        and any(e.day > last.day for e in said if e.state not in RETIRED)
    )
    return UNCLEAR if was_revived else last.state
