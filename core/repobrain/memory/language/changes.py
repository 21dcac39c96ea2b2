"""The ways of saying that something gave way to something else, or only might."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from repobrain.memory.language import lexicon
from repobrain.memory.language.tokens import Token, spelled

_ENDS_A_PHRASE = (lexicon.FUNCTION_WORDS - {"new", "plain"}) | {"rather", "since", "due"}
_WORD = rf"(?!(?:{'|'.join(sorted(_ENDS_A_PHRASE))}|[,;:.()!?=]|->) )\S+ "
_LEAD_IN = "|".join([*sorted(lexicon.DETERMINERS), "using", "on", "in", "with", "at", "via"])
_PHRASE = rf"(?:(?:{_LEAD_IN}) ){{0,2}}(?:{_WORD}){{1,4}}"
# "moves" describes what a thing does; only the other forms report a change.
_MOVED = (
    r"(?:switch(?:ed|ing)?|mov(?:e|ed|ing)|migrat(?:e|ed|ing)|chang(?:e|ed|ing)|ported|went|gone|"
    r"(?:up|down)grad(?:e|ed|ing)|bump(?:ed|ing)?|rais(?:e|ed|ing)|lower(?:ed|ing)?|upped|"
    r"(?:in|de)creas(?:e|ed|ing)|reduc(?:e|ed|ing)|converted|transition(?:ed|ing)|shifted|"
    r"cut over|(?<=we )cut|"
    r"swapp(?:ed|ing)|revert(?:ed|ing)?|rolled back|rewr(?:ote|itten)|dropped|updated|"
    r"extended|shortened|transferred|handed|relocated|flipped|doubled|halved|grew|pushed back|"
    r"rescheduled|renamed|relicensed|scaled|tightened|relaxed|jumped|reassigned) "
)
_DROPPED = (
    r"(?:drop(?:ped|ping)?|ditch(?:ed|ing)?|abandon(?:ed|ing)|dumped|retir(?:ed|ing)|removed|"
    r"scrapped|killed(?: off)?|ripped out|tore out|phased out|deprecated|decommissioned|axed|"
    r"sunset|uninstalled|deleted|(?:got|gotten|getting|get) rid of|gave up on|left|"
    r"(?<=we are )done with|"
    r"cancell?ed|shut down|banned|(?:stop(?:ped)?|quit) \w+ing(?: to| on| with| in)?) "
)
_BE = r"(?:(?:is|are|was|were|has|have|been|got|being|now|officially|finally|fully|all) )+"
_PARTS = {
    "OLD": f"(?P<old>{_PHRASE})",
    "NEW": f"(?P<new>{_PHRASE})",
    "MOVED": _MOVED,
    "DROPPED": _DROPPED,
    "BE": _BE,
    "GAP": r"(?P<keep>(?:[^ ,]+ ){0,7}?)",
    "MID": r"(?P<middle>(?:[^ ,]+ ){0,5}?)",
}


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    """On first use: compiling them all would double the time that the service takes to start."""
    return re.compile(r"(?<!\S)" + re.sub(r"<([A-Z]+)>", lambda part: _PARTS[part[1]], pattern))


# The first that matches is taken.
_REPLACEMENTS = (
    r"<MOVED><GAP>(?:away )?(?:from|off of|off|out of) <OLD><MID>(?:in|on)?to <NEW>",
    r"<MOVED><GAP>(?:in|on)?to <NEW>(?:[,(] )?(?:up |down )?from <OLD>",
    r"<OLD><BE>(?:replaced|superseded|swapped(?: out)?) (?:by|with|for) <NEW>",
    r"<OLD><BE>(?:dropped|removed|deprecated|retired|ditched|abandoned) "
    r"in favou?r of <NEW>",
    r"(?:replac(?:e|ed|ing)|swap(?:ped|ping)?|switched|traded) (?:out )?<OLD><MID>"
    r"(?:out )?(?:with|by) <NEW>",
    r"(?:swap(?:ped|ping)?|traded|switched out|ditch(?:ed|ing)?|dumped|abandoned|left) "
    r"(?:out )?<OLD>(?:out )?for <NEW>",
    r"(?:<DROPPED>|disabled )<OLD><MID>in favou?r of <NEW>",
    r"<OLD>(?:<BE>)?renamed (?:to |as )<NEW>",
    r"(?P<old>\S+[_'/]\S* )is now (?P<new>\S+[_'/]\S* )$",
    r"renam(?:e|ed|ing) <OLD>(?:to|as) <NEW>",
    r"<NEW>(?:<BE>)?(?:replac(?:es|ed|ing)|supersede[sd]|(?:took|takes|taken|taking) over "
    r"<GAP>from) <OLD>",
    r"<OLD>-> <NEW>",
    r"(?:added|adopted|built|wrote|introduced|chose|picked|brought in) "
    r"<GAP>to replace <OLD>",
    r"(?:chose|picked|prefer|went with|going with|go with) <NEW>over <OLD>",
    r"(?:instead of|rather than|in place of|as opposed to) <OLD>",
    r"(?:[,(] (?:and )?|and )(?:not|never|no longer) <OLD>(?=[,.)!]|now |anymore |$)",
    r"[,(] (?:was|previously|formerly|(?:up|down) from|replacing|used to be) <OLD>",
    r"(?:<MOVED>|got |took )<GAP>(?:away from|off of|off|out of) <OLD>",
    r"<OLD><BE>(?:gone|out|dead|history|deprecated|removed|retired|dropped|obsolete|"
    r"decommissioned|deleted|no longer (?:used|in use|needed)|not used anymore) "
    r"(?!(?:of|after|when|every|on|by|at|if) )",
    r"(?:no longer|not|never) (?:be )?(?:use|uses|using|on|need|needs|rely on|relies on|"
    r"depends? on) <OLD>",
    r"<MOVED><GAP>(?:in|on)?to <NEW>",
    r"(?:rewr(?:ote|itten)|rebuilt|reimplemented) <GAP>(?:in|on|with) <NEW>",
    r"<NEW>(?:has )?(?:took|taken|takes|is taking) over (?:as )?",
    r"(?:took|taken|ripped|pulled|phased) <OLD>out (?!of)",
    r"<DROPPED>(?:support for )?<OLD>",
    r"(?:no more|goodbye|forget(?: about)?) <OLD>",
)
# "X is moved to Y" tells what happens to X all the time.
_HABIT = re.compile(rf"\b(?:is|are|gets?|be) (?:\w+ly |then |always )?(?!\w+ing |gone ){_MOVED}")
_CHANGE_WORD = rf"(?:{_MOVED}|{_DROPPED}|replac\w+ |renam\w+ |swap\w* )"
# A change that is denied, forbidden, merely possible or somebody's wish has not happened.
_NOT_DONE = re.compile(
    r"\b(?:not|never|nobody|none|no (?:one|1|need|plans?)|without|against|can|when|whenever|once|"
    r"before|until|how|myth|false|untrue|wants?|said|says|told|blocked) "
    rf"(?:[^ ,]+ ){{0,5}}?{_CHANGE_WORD}|^(?:in order )?to {_CHANGE_WORD}"
)
# "Moving from A to B is hard" talks about a change without reporting it.
_TALKED_ABOUT = re.compile(
    rf"^(?=\w+ing ){_CHANGE_WORD}(?:[^ ,]+ )*?(?:is|was|has|will|takes|took|needs|means|breaks) "
)

# "Of dropping A" and "to replace A" report nothing by themselves, unlike "are dropping A".
_NOT_FINITE = re.compile(
    r"(?<=\S )(?<!are )(?<!is )(?<!am )(?<!now )(?<!finally )(?<!, )(?<!and )(?<!just )"
    r"(?:switch|mov|dropp|replac|swapp|ditch|upgrad|abandon|retir)ing "
    r"|(?<!decided )(?<!agreed )(?<!chose )(?<!had )(?<!voted )"
    r"to (?:switch|move|migrate|drop|swap|ditch|upgrade|raise|lower|change|stop) "
)

UNSURE = re.compile(
    r"\? |^(?:should|shall|can|could|would|do|does|did|is|are) (?:we|i|you|it|the|they) "
    r"|^(?:what|why|how|which|whether) (?:if|about|not|do|does|is|are|should|would) "
    r"|\b(?:might|maybe|perhaps|possibly|probably|could|would|"
    r"may(?! not| only| now| (?:be |have )?(?:limit )?\d)|consider(?:s|ed|ing)?|"
    r"think(?:ing)?|thought|wonder(?:ing)?|propos(?:e|es|ed|ing|al)|"
    r"suggest(?:s|ed|ing)?|idea|evaluat(?:ing|ed)|"
    r"explor(?:ing|ed)|investigating|experiment(?:ing|ed)|an option|"
    r"1 option|prototyp\w+|spiked?|"
    r"triall?(?:ing|ed)|trying|"
    r"tried|"
    r"(?:we|let|to) try|tempted|hop(?:e|ing)|wish|someday|some day|1d|eventually|at some point|"
    r"plan(?:s|ned|ning)? (?:to|on|is)|intend\w*|wants? to|wanted|looking (?:into|at)|looked|"
    r"discuss\w+|debat\w+|talk(?:ed|ing)? (?:about|of)|not sure|unsure|undecided|tbd|todo|rfc|"
    r"if|unless|in case|whether|suppose|imagine|hypothetically|rumou?r|apparently|allegedly|"
    r"ideally|roadmap|soon|later|tomorrow|in the future|next (?:week|month|quarter|year|sprint|"
    r"release)|in q[1-4]|once (?:we|the|it)|almost|nearly|asked|argued|"
    r"not true|worth|open to|leaning|pending|not yet|yet to|thinks|believes?|heard|"
    r"should (?:switch|move|migrate|replace|drop|upgrade|bump|raise)|about to|need to "
    r"(?:switch|move|migrate|replace|upgrade)) "
)
# Such weighing is over once the sentence goes on to report a change.
WEIGHED = re.compile(
    r"\b(?:evaluated|considered|considering|tried|discuss\w+|debat\w+|explored|looked|"
    r"thought|asked|experimented|prototyped|wanted|suggested|proposed) "
)
REJECTED = re.compile(
    r"\b(?:(?:decided|voted|opted|chose|agreed) (?:against|not to)|(?<!are )(?<!is )rejected|"
    r"vetoed|ruled out|turned down|shot down|declined|said no|called off|shelved|postponed|"
    r"on hold|never happened|did not (?:work|happen|pan|go)|not (?:happening|worth|going to)|"
    r"(?:was|were|been|is|got) (?:rejected|cancell?ed|abandoned(?! in)|aborted) (?:[.;,]|$)|"
    r"(?:rolled|switched|went|changed) (?:it |that )?back(?! to| from| the)|"
    r"reverted(?: it| that| the change)?(?= [.;,]| $)|backed (?:it )?out|but (?:it )?failed|"
    r"then back|just kidding|never ?mind|nothing (?:is )?decided|no decision)"
)
PAST = re.compile(
    r"\b(?:(?<!is )(?<!are )(?<!be )used to|originally|previously|formerly|historically|"
    r"initially|at first|back (?:then|when|in)|in the past(?= ,| we| the| it| \.)|"
    r"(?:in|until) (?:19|20)\d\d|"
    r"^before (?:the|we)|^until) "
)
_UNDER_WAY = re.compile(
    r"\b(?:gradually|slowly|halfway|partly|partially|in progress|under ?way|in the process|"
    r"(?:started|starting|began|begun) (?:to \w+|\w+ing)|migrating|some of|half of|most of|part of|"
    r"temporarily|will (?:be )?(?:switch|mov|migrat|replac|drop|remov|upgrad)\w*|going to) "
)
MARKED = re.compile(
    r"\b(?:now|anymore|no longer|instead|actually|henceforth|nowadays|again|after all|"
    r"scratch that|turns out|correction|change of plans?|changed (?:my|our) minds?|make that|"
    r"second thoughts?) |^(?:update|new \w+) :|^(?:the |our )?new (?:\S+ ){1,3}is "
    r"|is (?:the|our) new "
)
ADDITIVE = re.compile(
    r"\b(?:also|too(?= [.,;]| now| $)|as well|in addition|additionally|alongside|another|added|"
    r"on top of|besides|as a (?:fallback|backup|second)|a second|extra) "
)


class ReportedChange(NamedTuple):
    old: list[Token]
    new: list[Token]
    rest: list[Token]  # the clause without the words that told of the change


def is_refused(clause: list[Token]) -> bool:
    return bool(_NOT_DONE.search(spelled(clause)))


def is_in_doubt(clause: list[Token]) -> bool:
    text = spelled(clause)
    return bool(_UNDER_WAY.search(text) or _TALKED_ABOUT.search(text) or _NOT_FINITE.search(text))


def find_change(clause: list[Token]) -> ReportedChange | None:
    text = spelled(clause)
    if _HABIT.search(text) and " now " not in text and " renamed " not in text:
        return None
    match = next(filter(None, (_compile(each).search(text) for each in _REPLACEMENTS)), None)
    if match is None:
        return None

    def part(name: str) -> list[Token]:
        if not match.groupdict().get(name):
            return []
        return clause[text.count(" ", 0, match.start(name)) : text.count(" ", 0, match.end(name))]

    before = clause[: text.count(" ", 0, match.start())]
    after = clause[text.count(" ", 0, match.end()) :]
    old, new = (
        [t for t in part(name) if t.is_content and t.word != "old"] for name in ("old", "new")
    )
    # "Dropped A for B" gives a successor where B is a rival's name, and otherwise a purpose.
    if old and not new and len(after) == 2 and after[0].word == "for" and after[1].kinds:
        new, after = after[1:], []
    return ReportedChange(old, new, [*before, *part("keep"), *part("middle"), *after])
