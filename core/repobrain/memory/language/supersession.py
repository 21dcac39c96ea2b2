"""Whether a later statement ends an earlier one. In doubt, the answer is a suspicion."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from repobrain.memory.language import lexicon
from repobrain.memory.language.claims import Claim, Tokens, claims_of, keys, roles
from repobrain.memory.language.technologies import Kind
from repobrain.memory.language.tokens import Token
from repobrain.memory.language.variants import changed_value
from repobrain.text.words import words

_SIMILAR = "it announces a change to the same subject"
_IDENTIFYING = frozenset(("", "own", "lead", "name", "default", "live"))
_STORES = frozenset(("store", "storage", "database"))


class Strength(IntEnum):
    FAINT = 1  # a suspicion, unless another memory is plainly the one meant
    SUSPECT = 2
    IF_ALONE = 3  # it ends the earlier one, provided that no other fits as well
    CLEAR = 4


class RuleMatch(NamedTuple):
    strength: Strength
    rule: str
    reason: str


class Ruling(NamedTuple):
    retires: bool  # otherwise, a suspected conflict
    rule: str
    reason: str


def judge(later: str, earlier: Mapping[str, str]) -> dict[str, Ruling]:
    """The verdict on each earlier text, by its id, that the later one touches."""
    found = {name: f for name, text in earlier.items() if (f := compare(later, text))}
    strengths = [finding.strength for finding in found.values()]
    has_clear = Strength.CLEAR in strengths
    alone = not has_clear and strengths.count(Strength.IF_ALONE) == 1
    return {
        name: Ruling(
            strength == Strength.CLEAR or (strength == Strength.IF_ALONE and alone), rule, reason
        )
        for name, (strength, rule, reason) in found.items()
        if strength > Strength.FAINT or max(strengths) == Strength.FAINT
    }


def compare(later: str, earlier: str) -> RuleMatch | None:
    if values := changed_value(later, earlier):
        return RuleMatch(Strength.CLEAR, "value", "it gives {} in place of {}".format(*values))
    news = [claim for claim in claims_of(later) if claim.mood in ("holds", "under way", "event")]
    olds = [claim for claim in claims_of(earlier) if claim.mood in ("holds", "under way")]
    findings = [
        max(filter(None, (_between(new, old) for new in news)), default=None)
        if not any(_repeats(new, old) for new in news)
        else None
        for old in olds
    ]
    best = max(filter(None, findings), default=None)
    if best is None:
        # An earlier hedge is never retired, but a plain change to it is worth pointing out.
        hedges = (
            claim for claim in claims_of(earlier) if claim.mood == "unsure" and not claim.marked
        )
        found = (_between(new, old) for old in hedges for new in news)
        sure = next((f for f in found if f and f.strength > Strength.SUSPECT), None)
        return sure and sure._replace(strength=Strength.FAINT)
    untouched = (
        old
        for old, finding in zip(olds, findings, strict=True)
        if (finding is None or finding.strength < Strength.IF_ALONE)
        and (old.value or not old.dropped)
    )
    if best.strength > Strength.SUSPECT and any(untouched):
        return RuleMatch(Strength.SUSPECT, best.rule, f"{best.reason}, but the rest may still hold")
    return best


def _repeats(new: Claim, old: Claim) -> bool:
    same = (new.words, new.negated) == (old.words, old.negated)
    return same and bool(new.value) and keys(new.value) == keys(old.value)


def _between(new: Claim, old: Claim) -> RuleMatch | None:
    finding = _named(new, old) or _reversed(new, old) or _revalued(new, old) or _alike(new, old)
    if finding and (new.mood != "holds" or (old.listed and not new.listed)):
        most = Strength.FAINT if new.mood == "event" else Strength.SUSPECT
        return finding._replace(strength=min(finding.strength, most))
    return finding


def _said(tokens: Tokens) -> str:
    return " ".join(token.raw for token in tokens)


def _names(tokens: Tokens) -> Tokens:
    return tuple(token for token in tokens if token.shape != "word")


def _specific(words: frozenset[str]) -> frozenset[str]:
    return words - lexicon.GENERIC - lexicon.LIGHT_VERBS


def _settings_differ(mine: frozenset[str], theirs: frozenset[str]) -> bool:
    return bool((mine - theirs) & lexicon.SETTINGS)


def _named(new: Claim, old: Claim) -> RuleMatch | None:
    """The later one names what it replaces, and the earlier one holds just that."""
    named = tuple(token for token in new.dropped if token.key not in keys(new.value))
    named = _names(named) or named
    gone = _specific(keys(named)) or keys(named)
    if not gone or not gone <= old.words | {old.verb} or old.negated:
        return None
    if _specific(keys(new.value) - keys(new.dropped)) & keys(old.value):
        return None
    held = tuple(token for token in old.tokens if token.key in gone)
    job = roles((*named, *held)) or roles(new.value)
    mine = _specific(new.topic | keys(new.dropped)) - gone
    theirs = _specific(old.words) - gone
    strength = _scope_match(new, old, mine, theirs, job, held)
    if strength is None:
        return None
    others = [
        t for t in old.value if t.key not in keys(new.dropped) | mine | job and t.shape != "word"
    ]
    is_means = old.verb not in lexicon.MANY_VALUED or old.rest_link in lexicon.MEANS
    is_value = gone & keys(old.value) or (gone & keys(old.rest) and is_means)
    is_whole = not theirs - mine - job - {old.verb}
    if not (is_value or is_whole) or (others and gone & keys(old.value)):
        strength = min(strength, Strength.SUSPECT)
    return RuleMatch(strength, "named", f"it replaces {_said(named)}")


def _scope_match(
    new: Claim,
    old: Claim,
    mine: frozenset[str],
    theirs: frozenset[str],
    job: frozenset[str],
    held: Tokens,
) -> Strength | None:
    """How surely a replacement within `mine` reaches a statement about `theirs`."""
    verbs = {new.verb, old.verb}
    only_mine, only_theirs = mine - theirs - job - verbs, theirs - mine - job - verbs
    is_versatile = any(kind.versatile for kind in _kinds(held))
    numbers = [token for token in held if token.shape == "number"]
    if _settings_differ(only_mine, theirs):
        return None if only_theirs & lexicon.SETTINGS else Strength.FAINT
    if mine <= job | verbs:
        if old.link == "to" and old.verb not in job | lexicon.LIGHT_VERBS:
            return Strength.SUSPECT
        if numbers and len(numbers) == len(held) and not mine & theirs:
            return Strength.SUSPECT
        is_other_job = is_versatile and bool(mine - theirs - verbs)
        return _without_scope(new, mine, only_theirs, is_other_job)
    if (mine & theirs) - verbs:
        return _in_shared_scope(new, old, only_mine, only_theirs)
    if not only_theirs:
        return Strength.SUSPECT
    is_common = is_versatile or bool(numbers)
    return None if is_common and new.subject and old.subject else Strength.FAINT


def _without_scope(
    new: Claim, mine: frozenset[str], only_theirs: frozenset[str], is_other_job: bool
) -> Strength:
    """The replacement says at most for which job it is: "we switched from A to B"."""
    if not only_theirs:
        return Strength.CLEAR
    if only_theirs & lexicon.SETTINGS or is_other_job:
        return Strength.SUSPECT
    is_total = not new.value and not mine
    return Strength.CLEAR if is_total else Strength.IF_ALONE


def _in_shared_scope(
    new: Claim, old: Claim, only_mine: frozenset[str], only_theirs: frozenset[str]
) -> Strength:
    """The two scopes share a word, so the words that they do not share decide."""
    my_subject, their_subject = keys(new.subject) & only_mine, keys(old.subject) & only_theirs
    if my_subject and their_subject:
        return Strength.FAINT
    if only_mine and (only_theirs or my_subject - lexicon.ATTRIBUTES):
        return Strength.SUSPECT
    return Strength.IF_ALONE if only_theirs or only_mine else Strength.CLEAR


def _reversed(new: Claim, old: Claim) -> RuleMatch | None:
    """One says what the other denies."""
    reason = "it says the opposite"
    if old.dropped and not old.value and not new.negated and keys(old.dropped) <= keys(new.value):
        differ = _specific(old.topic ^ new.topic) - roles(new.value)
        return RuleMatch(Strength.FAINT if differ else Strength.CLEAR, "opposite", reason)
    if new.negated == old.negated or new.dropped:
        return None
    permission = {"allow"}
    mine, theirs = _specific(new.words), _specific(old.words)
    shared, differ = mine & theirs, (mine ^ theirs) - permission
    light = {new.verb, old.verb} <= lexicon.LIGHT_VERBS | permission
    if shared and not differ:
        same_nouns = not (keys(new.subject) - old.words and keys(old.subject) - new.words)
        same_link = new.link == old.link or not (new.link and old.link)
        is_clear = same_nouns and same_link and (new.verb == old.verb or new.marked or not light)
        return RuleMatch(Strength.CLEAR if is_clear else Strength.SUSPECT, "opposite", reason)
    narrows = differ & (lexicon.SETTINGS | keys(old.subject) | keys(_names(old.tokens)))
    if len(shared) > 1 and mine < theirs and new.marked and not narrows:
        return RuleMatch(Strength.IF_ALONE, "opposite", reason)
    if len(shared) > 1 and (mine <= theirs | permission or theirs <= mine | permission):
        return RuleMatch(Strength.SUSPECT, "opposite", "it may say the opposite")
    return None


def _revalued(new: Claim, old: Claim) -> RuleMatch | None:
    """The same subject and attribute get another value."""
    if new.negated or old.negated or new.additive:
        return None
    if (
        new.verb
        and keys(new.value) == keys(old.value)
        and {new.rest_link, old.rest_link} <= lexicon.MEANS
    ):
        # In "it stores files in S3", the value is what follows the object.
        if not new.marked and not new.verb == old.verb in lexicon.SINGLE_VALUED:
            return None
        new, old = (
            replace(c, value=c.rest, rest=c.value, link=c.rest_link, rest_link="")
            for c in (new, old)
        )
    came = tuple(token for token in new.value if token.key not in keys(old.value + old.rest))
    went = tuple(token for token in old.value if token.key not in new.words)
    if not came or not went or keys(new.subject) & keys(old.value) - keys(old.subject):
        return None
    is_number = came[0].shape == "number"
    strength: Strength | None
    if is_number == (went[0].shape == "number"):
        strength = (_renumbered if is_number else _renamed)(new, old, came, went)
    else:
        same_frame = (keys(new.subject), new.verb, new.link) == (
            keys(old.subject),
            old.verb,
            old.link,
        )
        strength = Strength.FAINT if same_frame and new.subject and new.link else None
    if strength is None:
        return None
    if new.dropped and not keys(new.dropped) & old.words:
        strength = min(strength, Strength.SUSPECT)
    return RuleMatch(strength, "value", f"it gives {_said(came)} in place of {_said(went)}")


def _renumbered(new: Claim, old: Claim, came: Tokens, went: Tokens) -> Strength | None:
    """One number stands in place of another."""
    if came[0].measure != went[0].measure and came[0].measure and went[0].measure:
        return None
    mine, theirs = _specific(new.topic), _specific(old.topic)
    shared = mine & theirs
    if not shared:
        same_noun = new.topic & old.topic and not (mine and theirs)
        return Strength.SUSPECT if same_noun else None
    if _different_nouns(new, old):
        return None
    verbs = {new.verb, old.verb}
    # Two verbs, such as "starts" and "ends", are two attributes; one only adds colour.
    idle = verbs if len(verbs & (mine ^ theirs)) < 2 else set()
    only_mine, only_theirs = mine - theirs - idle, theirs - mine - idle
    if (only_mine | only_theirs) & lexicon.SETTINGS:
        return None if only_mine & lexicon.SETTINGS else _suspect_if_marked(new)
    if _may_hold_several_numbers(new, came[0], shared):
        return _suspect_if_marked(new)
    if len(went) > len(came) or (len(new.value) > 1 and not new.marked):
        return Strength.SUSPECT
    return _by_topics(new, old, only_mine, only_theirs)


def _suspect_if_marked(new: Claim) -> Strength | None:
    return Strength.SUSPECT if new.marked else None


def _may_hold_several_numbers(new: Claim, number: Token, shared: frozenset[str]) -> bool:
    """A server may listen on several ports, whereas it has one limit."""
    is_amount = new.counts or number.measure or shared & lexicon.ATTRIBUTES - {"port"}
    return new.verb in lexicon.MANY_VALUED - {"requir"} and not is_amount


def _by_topics(
    new: Claim, old: Claim, only_mine: frozenset[str], only_theirs: frozenset[str]
) -> Strength | None:
    """How surely two numbers are of one attribute, given the words that their topics differ in."""
    if not only_mine and not only_theirs:
        verbs_differ = new.verb and old.verb and new.verb != old.verb
        is_loose = verbs_differ or _specific(new.topic) != _specific(old.topic)
        return Strength.CLEAR if new.marked or not is_loose else Strength.SUSPECT
    if not new.marked:
        return None if only_mine and only_theirs else Strength.SUSPECT
    is_other_attribute = only_mine and only_theirs & lexicon.ATTRIBUTES
    if only_mine <= lexicon.ATTRIBUTES and not is_other_attribute:
        return Strength.IF_ALONE
    return Strength.SUSPECT


def _different_nouns(new: Claim, old: Claim) -> bool:
    """Each subject has a word that the other statement lacks."""
    mine = keys(new.subject) - old.words - {old.verb}
    theirs = keys(old.subject) - new.words - {new.verb}
    if new.marked and keys(new.subject) & old.words:
        mine -= lexicon.ATTRIBUTES
    vague = lexicon.GENERIC if _specific(keys(new.subject) & keys(old.subject)) else set()
    return bool(mine - vague and theirs - vague)


def _renamed(new: Claim, old: Claim, came: Tokens, went: Tokens) -> Strength | None:
    """One name or word stands in place of another."""
    if _do_different_jobs(_kinds(came), _kinds(went)):
        return None
    kinds = _kinds(came) & _kinds(went)
    job = roles((*came, *went)) if kinds else frozenset()
    mine, theirs = _specific(new.topic), _specific(old.topic)
    only_mine, only_theirs = mine - old.words - job, theirs - new.words - job
    if _may_hold_several_names(new, old, job):
        return _suspect_if_marked(new) if mine == theirs else None
    if (only_mine | only_theirs) & lexicon.SETTINGS and not new.marked:
        return None
    if kinds:
        if len(_names(went)) > 1:
            return None if only_mine else _suspect_if_marked(new)
        exclusive = any(kind.exclusive for kind in kinds)
        return _between_rivals(new, old, only_mine, only_theirs, exclusive)
    if not mine and new.switched and not new.dropped:
        return None  # "we switched to B" names neither a subject nor what went
    if only_mine or not _share_subject(new, old):
        return None
    if only_theirs - {old.verb} or (only_theirs and not new.switched):
        return _suspect_if_marked(new)
    return _between_unknowns(new, old, came, went)


def _kinds(tokens: Tokens) -> set[Kind]:
    return {kind for token in tokens for kind in token.kinds}


def _do_different_jobs(new_kinds: set[Kind], old_kinds: set[Kind]) -> bool:
    if not new_kinds or not old_kinds or new_kinds & old_kinds:
        return False
    return not (_stores(new_kinds) and _stores(old_kinds))


def _may_hold_several_names(new: Claim, old: Claim, job: frozenset[str]) -> bool:
    """Whether a verb such as "supports" lets the new value stand beside the old."""
    if new.switched or (new.marked and new.link in ("over", "via", "through")):
        return False
    light = lexicon.LIGHT_VERBS if new.link else frozenset()
    return bool({new.verb, old.verb} & lexicon.MANY_VALUED - job - light)


def _share_subject(new: Claim, old: Claim) -> bool:
    mine, theirs = _specific(new.topic), _specific(old.topic)
    same_thing = mine == theirs and (new.topic & old.topic or _same_head(new, old))
    return bool(mine & theirs or same_thing) and not _different_nouns(new, old)


def _same_head(new: Claim, old: Claim) -> bool:
    """As with "single quotes" and "double quotes", or `CsvWriter` and `BatchWriter`."""
    return words(new.value[-1].raw)[-1:] == words(old.value[-1].raw)[-1:]


def _stores(kinds: set[Kind]) -> bool:
    return any(_STORES.intersection(kind.roles) for kind in kinds)


def _between_unknowns(new: Claim, old: Claim, came: Tokens, went: Tokens) -> Strength | None:
    """The subject is the same, and only the wording can tell whether the values are rivals."""
    if not new.marked:
        return _unannounced(new, old, came, went)
    if _is_single_valued(new) and _is_single_valued(old):
        return Strength.CLEAR
    if roles(came) and roles(went):
        return Strength.SUSPECT if new.switched or new.link else None
    is_sure = _is_sure_switch if new.switched else _is_sure_restatement
    return Strength.IF_ALONE if is_sure(new, old, came, went) else Strength.SUSPECT


def _unannounced(new: Claim, old: Claim, came: Tokens, went: Tokens) -> Strength | None:
    """Another value is given, with no word of a change."""
    if not _same_frame(new, old):
        return None
    known = [bool(roles(tokens)) for tokens in (came, went)]
    are_names = bool(_names(came) and _names(went))
    if _is_single_valued(new) and _is_single_valued(old):
        # A thing is stored "in cents" and "in a table" at once, but has one owner or name.
        is_alike = (are_names and not any(known)) or _same_head(new, old) or new.link == "as"
        return Strength.CLEAR if is_alike or new.verb in _IDENTIFYING else Strength.SUSPECT
    is_close = (are_names and not all(known)) or new.link
    return Strength.SUSPECT if is_close else None


def _is_sure_switch(new: Claim, old: Claim, came: Tokens, went: Tokens) -> bool:
    """For "X moved to B"."""
    if _are_of_one_sort(new, old, came, went) or new.swapped or _is_single_valued(old):
        return True
    return not _names(came + went) and old.verb != "use"


def _is_sure_restatement(new: Claim, old: Claim, came: Tokens, went: Tokens) -> bool:
    """For "X now uses B"."""
    has_own_verb = bool(new.verb) and new.verb not in lexicon.LIGHT_VERBS
    if has_own_verb and not new.link and not _are_manners(came + went):
        return False  # what "now opens" one kind of file may open the other too
    if _are_of_one_sort(new, old, came, went):
        return _same_frame(new, old) or not new.verb
    # "Is now versioned through a header": a verb with its preposition names one attribute.
    is_telling = new.verb not in lexicon.LIGHT_VERBS or not _names(came + went)
    return _same_frame(new, old) and bool(new.link) and is_telling


def _same_frame(new: Claim, old: Claim) -> bool:
    return (new.verb, new.link) == (old.verb, old.link)


def _are_manners(tokens: Tokens) -> bool:
    return all(token.word.endswith("ly") for token in tokens)


def _are_of_one_sort(new: Claim, old: Claim, came: Tokens, went: Tokens) -> bool:
    """Whether the values share their head, are both manners, or are both bare names."""
    values = came + went
    if _same_head(new, old) or _are_manners(values):
        return True
    plain = keys(token for token in values if token.shape == "word")
    only_names = bool(_names(came) and _names(went)) and plain <= lexicon.ATTRIBUTES
    uses_code = new.verb == "use" and any(token.shape == "code" for token in values)
    return only_names and not uses_code


def _between_rivals(
    new: Claim,
    old: Claim,
    only_mine: frozenset[str],
    only_theirs: frozenset[str],
    exclusive: bool,
) -> Strength | None:
    """Both values are technologies for the same job."""
    if new.switched or not (new.verb in only_mine and old.verb in only_theirs):
        only_mine, only_theirs = only_mine - {new.verb}, only_theirs - {old.verb}
    if only_mine:
        is_related = new.marked and (not only_theirs or _specific(new.topic & old.topic))
        return Strength.SUSPECT if is_related and not _different_nouns(new, old) else None
    if only_theirs:
        if not new.marked:
            return Strength.FAINT if exclusive else None
        is_sure = (exclusive or new.switched) and not only_theirs & lexicon.SETTINGS
        return Strength.IF_ALONE if is_sure else Strength.SUSPECT
    if _different_nouns(new, old) and not keys((*new.subject, *old.subject)) <= roles(new.value):
        return Strength.SUSPECT if new.marked else None
    single = _is_single_valued(new) and _is_single_valued(old)
    has_subject = bool(_specific(new.topic & old.topic))
    return (
        Strength.CLEAR if new.marked or single or (exclusive and has_subject) else Strength.SUSPECT
    )


def _is_single_valued(claim: Claim) -> bool:
    if claim.verb:
        has_link = bool(claim.link) and claim.link != "for"
        return (claim.verb in lexicon.SINGLE_VALUED and has_link) or claim.verb in (
            "name",
            "target",
        )
    subject = keys(claim.subject)
    if not keys(claim.subject[-1:]) & lexicon.ATTRIBUTES and not subject & {"own", "default"}:
        return False
    # "The database is slow" describes it, and "the log level is debug" identifies it.
    is_noun = len(claim.value) == 1 and not lexicon.is_adjective(claim.value[0].word)
    return "default" in subject or bool(_names(claim.value)) or (len(subject) > 1 and is_noun)


def _alike(new: Claim, old: Claim) -> RuleMatch | None:
    """A change is announced for the same subject, in words that no rule could line up."""
    if not new.marked or new.additive:
        return None
    if _different_nouns(new, old):
        same_role = (new.verb, keys(new.value + new.rest)) == (old.verb, keys(old.value + old.rest))
        is_person = len(new.subject) == 1 and new.subject[0].raw.istitle() and not roles(new.value)
        return RuleMatch(Strength.FAINT, "similar", _SIMILAR) if same_role and is_person else None
    mine, theirs = _specific(new.words | keys(new.dropped)), _specific(old.words)
    shared = (mine & theirs) - keys(t for t in new.value if t.shape != "word")
    is_restated = theirs <= mine - keys(new.dropped) and new.negated == old.negated
    if not shared or (is_restated and not (new.switched and keys(old.value) - keys(new.value))):
        return None
    if _settings_differ(mine, theirs) and _settings_differ(theirs, mine):
        return None
    if roles(new.value) and roles(old.value) and not roles(new.value) & roles(old.value):
        return None
    is_subject = shared & keys(old.subject or old.tokens)
    if (
        len(shared) > 1
        or (new.verb == old.verb and new.verb in shared)
        or (is_subject and shared & keys(new.subject or (*new.tokens, *new.dropped)))
    ):
        return RuleMatch(Strength.FAINT, "similar", _SIMILAR)
    return None
