"""Picking lasting decisions from what the assistant proposed and the user accepted.

Most of what is accepted is the next step of the work at hand. A proposal is kept only if it sets
a rule, picks a technology or settles a point of design, and says nothing of that work's course.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from repobrain.memory.capture.rules import PASSING, SENTENCE_END, CapturedRule, pattern
from repobrain.memory.language.claims import roles
from repobrain.memory.language.tokens import tokenize
from repobrain.text.markdown import sections_of, visible_text
from repobrain.text.wording import shortened
from repobrain.text.words import terms

_LONGEST = 400
_LONGEST_REPLY = 120
_END_OF_REPLY = 700
_MOST_OF_A_PLAN = 3

_ITEM = re.compile(r"^[ #*-]{0,6}(?:Option |Approach )?([1-9A-D])(?:[.):]| [-—–])\**\s+(.+)", re.M)
_YES = (
    r"(?:yes|yeah|yea|yep|yup|ok(?:ay)?|sure|agreed?|right|perfect|great|good|cool|fine|lgtm|\+1|"
    r"please|exactly|absolutely|definitely|(?:that |this )?(?:makes sense|works(?: for me)?)|"
    r"(?:sounds|looks) (?:good|great|right)(?: to me)?|good (?:idea|call|point|plan)|i agree|"
    r"i like (?:it|that)|(?:let'?s )?(?:do|go with) (?:it|that|this)|go (?:ahead|for it)|thanks|"
    r"make it so|ship it)"
)
_ASSENT = pattern(rf"(?:{_YES}\b\W*)+")
_PICKS = pattern(
    rf"(?:{_YES}\b\W*)*(?:(?:let'?s |i'?d |we'?ll )?(?:go with|go for|do|use|take|pick|prefer) )?"
    r"(?:the )?(?:option |approach |number |#)?"
)
_POSITIONS = dict(zip(("first", "second", "third", "fourth"), range(4), strict=True))
_POSITIONS |= {"former": 0, "latter": -1, "last": -1}
_POSITION = pattern(
    rf"(?:([1-9b-d]|a(?! (?!please)\w{{2}}))|({'|'.join(_POSITIONS)}))\b(?! and \d)"
)
_RESERVED = pattern(r"\?|\b(?:but|except|unless|no|not|don'?t|neither|maybe|try|later|for now)\b")
_RECOMMENDS = pattern(r"\b(?:recommend|suggest|lean|go with)\b[^.\n]{0,20}\boption ([1-9A-D])\b")
_PROPOSES = pattern(
    r"\b(?:i(?:'d| would)? (?:suggest|recommend|propose|go with|lean towards?)(?: that)?(?: we)?|"
    r"my (?:suggestion|recommendation|proposal)(?: is| would be|:)(?: to)?|how about(?: we)?|"
    r"(?:i think )?we (?:should|could)|(?:shall|should) (?:we|i)|i(?:'d| would| can| could)|"
    r"(?:do you |would you )?(?:want|like) me to|(?:clean|simpl|safe|b)est (?:\w+ )?"
    r"(?:is|would be) to) (?!like\b|need\b)"
)
_COUNTS_OPTIONS = pattern(
    r".*?\b(?:two|three|four|\d|few|several|couple of) (?:\w+ )?(?:ways|options|approaches|choices)"
)
_ALL_CASES = pattern(
    r"\b(?:always|never|everywhere|from now on|going forward|throughout|source of truth|"
    r"standardi[sz]\w+|convention|policy|(?:later|future|new) (?:\w+ )?\w+s|be named|"
    r"across the (?:\w+ )?(?:codebase|project|repo|app|api|services))\b"
)
_SETS_A_RULE = pattern(
    rf"{_ALL_CASES.pattern}|\b(?:only|nowhere|(?:the|a) (?:single|one) (?:place|way|source|module)|"
    r"(?:all|every|each) (?!of\b|the\b|\d|three|four|five|tests? pass|good|done|set)\w+)\b"
)
_ASKS_HOW = pattern(
    r"\b(?:should|may|shall) (?!i (?!use|store|name))|^(?:to|for) \w"
    r"|^(?:which|what) \w.* (?:use|for)\b"
    r"|^how (?:do|would) we\b"
)
_DESIGN = pattern(
    r"\b(?:stor(?:e|ed|ing|age)|persist\w*|format|schema|protocol|librar(?:y|ies)|framework|"
    r"architecture|auth\w*|naming|defaults?|primary keys?|ids|time ?zones?|versioning|paginat\w+|"
    r"retr(?:y|ies)|cach(?:e|ed|ing)|encod\w+|encrypt\w+|retention|licen[sc]e|backwards?.compat\w+|"
    r"support|represent\w*|serial[iy]\w+|(?:errors|failures|conflicts|deletes|deletions|secrets))\b"
)
_COURSE_OF_WORK = pattern(
    r"\b(?:commit(?:ted)?(?! messages?)|push|prs?|pull requests?|merge|rebase|stash|review|"
    r"re-?run|run (?:it|them|the|all)|investigat\w+|debug\w*|bisect|repro\w*|fix(?:es|ed|ing)?|"
    r"failing|fails?|flaky|proceed|start with|next|first|plan|tasks?|todo|issues?|findings?|"
    r"the changes?|i'll|tickets?|remaining|typos?|subagents?|clean(?: |ed )?up|"
    r"check(?: whether| if| the)|look (?:at|into)|"
    r"you (?:decide|choose)|up to you|done with|questions|summar(?:y|i[sz]e)|update (?:the|all))\b"
)
_CHORE = pattern(r"^(?:run|go|do|renam|appl|continu|updat|add|remov|delet)\w*\b|\bfiles\b")
_DECIDES = pattern(
    r"^(?:\w+ ){0,2}(?:decisions?|principles?|invariants?)(?: made| taken|:.*| \(.*)?$"
)
_EXPLAINS = pattern(r"^(?:context|background|problem)")
_DESIGNS = pattern(r"^(?:\w+ )?(?:approach|design|solution|summary|overview|architecture|constr)")
_RULES = pattern(r"\b(?:is|are) (?:always|never)\b|, never \w|\b(?:use|switch to) .* instead of\b")
_BINDS = pattern(
    r"\b(?:from now on|going forward|source of truth|(?:must|should|will) (?:always|never)|"
    r"we (?:decided|chose|standardi[sz]e)|(?:the|a) (?:only|single) (?:place|way|entry point)|"
    r"^(?:all|every) [^,.]{3,50} (?:must|will|(?:go|goes|pass|passes) through))\b"
)
# A plan for a document decides only its wording, and a step tells of the code before it.
_EDITS_A_DOCUMENT = pattern(
    r"(?:update|rewrite|write|edit|improve|create)\b.*(?:\.md|\bdocs?|readme|\bplan)\b"
)
_NO_DECISION = pattern(r":$|\?|\b(?:lines? \d+|rewrite|refactor\w*|currently)\b|: becomes\b")
_LABELLED = pattern(r"^(?:design |key )?(?:decision|rule|convention)s?: ")
_POINTS_BACK = pattern(r"\b(?:it|them|they|this|these|those)\b")


def accepted(proposal: str, reply: str, *, is_question: bool = False) -> CapturedRule | None:
    """What the user's reply to the assistant's last words settles, if that lasts."""
    reply = reply.removesuffix(" (Recommended)").strip()
    if len(reply) > _LONGEST_REPLY or (not is_question and _RESERVED.search(reply)):
        return None
    items = list(_ITEM.finditer(proposal)) if is_question else _last_list(proposal)
    lead = _lead(proposal, items[0].start() if items else len(proposal))
    options = [_plain(item[2]).replace(" (Recommended)", "") for item in items]
    if is_question:
        labelled = (option for option in options if option.partition(" - ")[0] == reply)
        option = next(labelled, "" if "?" in reply else reply)
        return _choice(lead, option) if option and lead.endswith("?") else None
    is_open = items and len(proposal) - items[-1].end() < _END_OF_REPLY
    if is_open and (at := _picked(reply, options, proposal[items[-1].end() :])) is not None:
        return _choice(lead, options[at])
    return _suggestion(proposal) if _ASSENT.fullmatch(reply) else None


def of_plan(plan: str) -> Iterator[CapturedRule]:
    """Its decisions, and the rules that it states. Its steps are not kept."""
    sections = list(sections_of(visible_text(plan)))
    heading = sections[1].heading if sections[1:] else ""
    title = re.sub(r"(?i)^(?:implementation )?plan[: -]+|\W+(?:implementation )?plan$", "", heading)
    if _EDITS_A_DOCUMENT.match(title):
        return
    found = (
        statement
        for number, section in enumerate(sections)
        for statement in _of_section(
            _plain(section.heading) if number > 1 else "overview", section.body
        )
        if len(statement.split()) > 3 and len(statement) <= _LONGEST
        if not (_NO_DECISION.search(statement) or PASSING.search(statement))
    )
    for statement in islice(found, _MOST_OF_A_PLAN):
        yield CapturedRule(f"{_plain(title)}: {statement}" if title else statement, statement, True)


def _of_section(heading: str, body: str) -> Iterator[str]:
    blocks = re.split(r"\n\s*\n|\n(?=\s*(?:[-*]|\d+\.) )", body.strip())
    for block in blocks:
        text = _plain(re.sub(r"^\s*(?:[-*]|\d+\.) ", "", block))
        if text.startswith(("|", "---")):
            continue
        if _DECIDES.search(heading) or _LABELLED.match(text):
            text = _LABELLED.sub("", text)
            yield text if len(text) <= _LONGEST else SENTENCE_END.split(text)[0]
        elif _EXPLAINS.match(heading) or _DESIGNS.match(heading):
            # In a plan's context, "always" describes the fault.
            is_design = bool(_DESIGNS.match(heading))
            for sentence in SENTENCE_END.split(text):
                rule = _RULES.search(sentence) if is_design else None
                is_rule = rule and ("instead" not in rule[0] or _names_technology(rule[0]))
                if (is_rule or _BINDS.search(sentence)) and not _POINTS_BACK.match(sentence):
                    yield sentence


def _last_list(text: str) -> list[re.Match[str]]:
    items = list(_ITEM.finditer(text))
    starts = [at for at, item in enumerate(items) if item[1] in "1A"]
    return items[starts[-1] :] if starts and len(items) - starts[-1] > 1 else []


def _lead(text: str, end: int) -> str:
    """The sentence that says what the options are for."""
    return _plain(SENTENCE_END.split(text[:end].strip())[-1]).lstrip("# ")


def _picked(reply: str, options: Sequence[str], closing: str) -> int | None:
    """By its number, its name, or as the one that was recommended."""
    recommended = _RECOMMENDS.search(_plain(closing))
    if _ASSENT.fullmatch(reply):
        reply = recommended[1] if recommended else ""
    opening = _PICKS.match(reply)
    rest = reply[opening.end() :] if opening else reply
    if position := _POSITION.match(rest):
        mark, word = position[1], position[2]
        at = _POSITIONS[word.lower()] if word else "123456789abcd".index(mark.lower()) % 9
        return at if at < len(options) else None
    named = set(terms(rest)) - {"please", "one"}
    fitting = [at for at, option in enumerate(options) if named and named <= set(terms(option))]
    return fitting[0] if len(fitting) == 1 else None


def _choice(lead: str, option: str) -> CapturedRule | None:
    topic = _COUNTS_OPTIONS.sub("", lead).strip(" :?.")
    head, _, description = option.partition(" - ")
    said = f"{topic}. {head}"
    if len(topic.split()) < 2 or _COURSE_OF_WORK.search(said) or PASSING.search(said):
        return None
    if _ASSENT.fullmatch(head) or head.lower() == "no":
        return _suggestion(lead) if head.lower() != "no" else None
    is_lasting = _DESIGN.search(said) or _ALL_CASES.search(said) or _names_technology(head)
    if not (is_lasting and _ASKS_HOW.search(topic)):
        return None
    text = " - ".join(filter(None, [head, SENTENCE_END.split(description)[0]]))
    text = shortened(f"{topic[0].upper()}{topic[1:]}: {text}", _LONGEST)
    return CapturedRule(text, option[:_LONGEST], True)


def _suggestion(proposal: str) -> CapturedRule | None:
    sentences = [_plain(s) for s in SENTENCE_END.split(proposal[-_END_OF_REPLY:].strip())]
    for at in reversed(range(max(len(sentences) - 3, 0), len(sentences))):
        if not (opener := _PROPOSES.search(sentences[at])):
            continue
        idea = sentences[at][opener.end() :].rstrip("?.! ")
        idea = re.split(r" - |, (?:since|because|as) ", idea)[0]  # a rule in its reason is no rule
        is_choice = _names_technology(idea) and re.match(r"(?:us|switch|mov|replac|adopt)", idea)
        if len(idea.split()) < 4 or not (_SETS_A_RULE.search(idea) or is_choice):
            continue
        if (
            _CHORE.search(idea)
            or _COURSE_OF_WORK.search(idea)
            or PASSING.search(idea)
            or ", or " in idea
        ):
            return None
        text = f"Agreed: {idea}."
        if at and _POINTS_BACK.search(idea):
            text += f" (Before that: {sentences[at - 1].rstrip('.')})"
        return CapturedRule(text, sentences[at], True) if len(text) <= _LONGEST else None
    return None


def _names_technology(text: str) -> bool:
    return bool(roles(tokenize(f"use {text}")))


def _plain(text: str) -> str:
    return " ".join(re.sub(r" [—–] ", " - ", text.replace("**", "")).replace("’", "'").split())
