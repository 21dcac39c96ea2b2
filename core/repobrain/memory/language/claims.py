"""What a statement claims: of which subject, which value, and in place of what."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from repobrain.memory.language import changes, lexicon
from repobrain.memory.language.tokens import Token, key_of, sentences, spelled, tokenize
from repobrain.text.words import stem

Mood = Literal["holds", "under way", "unsure", "past", "event"]
Tokens = tuple[Token, ...]

_MOST_CLAIMS = 24
_LONGEST_CLAUSE = 60
_REASON = re.compile(
    r"(?<!\S)(?:because|since|due to|so that|thanks to|owing to|given that|as (?:it|they|we)|"
    r"for (?:its|their|better|faster|being|speed|performance|simplicity|cost|\S+ reasons)|"
    r"to (?:avoid|get|save|reduce|cut|speed|make|keep|improve|simplify|fix|match|prevent|stop)|"
    r", which|after (?:the|a|an|we|that)|per the|following the) "
)
_OPENER = re.compile(
    r"(?:(?:scratch that|change of plans?|on 2nd thought|on second thoughts?|(?:it )?turns out|"
    r"(?:i|we) changed (?:my|our) minds?|new (?:rule|policy|plan|decision)|quick update|"
    r"remember(?: that)?|keep in mind(?: that)?|note that|no ,|make that|after all|"
    r"update|correction|decision|note|reminder|fyi|btw|actually|ok|okay|so|well|oh|sorry|wait|"
    r"[,:;]) )+"
)
_MUSES = re.compile(
    r"\?|\b(?:might|maybe|perhaps|possibly|probably|consider\w*|thinking|wonder\w*|idea|propos\w+|"
    r"evaluat\w+|explor\w+|experiment\w*|tempted|hop(?:e|ing)|wish|some ?day|one day|eventually|"
    r"plan(?:s|ning)? (?:to|on)|(?:we|i) (?:could|would|may|tried|think)|what if|if (?:we|i)|"
    r"used to|previously|originally|formerly|back (?:in|then)|was|were)\b",
    re.IGNORECASE,
)
_LABEL_NOUNS = frozenset(map(key_of, ("step", "phase", "issue", "ticket", "shard", "tier", "rule")))
_IMPERATIVES = frozenset(("use", "prefer", "keep", "put", "avoid", "write", "run", "set"))
_PLACING = (lexicon.LIGHT_VERBS | lexicon.SINGLE_VALUED) - {"use", "prefer", "set"}
_NOT_OBJECTS = lexicon.AUXILIARIES | {"now"}
_BEFORE_VERBS = lexicon.PRONOUNS | {"always", "never", "let", "longer"}
_SKIPPED_BEFORE_VERB = lexicon.AUXILIARIES | lexicon.FILLERS | lexicon.NEGATIONS | {"to", "all"}


@dataclass(frozen=True, slots=True)
class Claim:
    subject: Tokens = ()
    verb: str = ""  # its key; "" for a copula
    link: str = ""  # the preposition before the value
    value: Tokens = ()
    rest: Tokens = ()  # what narrows it: "for validation", "in staging"
    rest_link: str = ""
    counts: bool = False  # its number counts something: "3 seats", not "port 80"
    dropped: Tokens = ()  # what it says is no longer so
    negated: bool = False
    marked: bool = False  # it says that something changed
    switched: bool = False  # it says that the value took another's place
    additive: bool = False
    swapped: bool = False  # and unlike "moved to", that the two are of one kind
    listed: bool = False  # it joins several things with "and"
    definite: bool = False  # "X is the Y": there is one Y
    mood: Mood = "holds"

    @property
    def tokens(self) -> Tokens:
        return (*self.subject, *self.value, *self.rest)

    @property
    def topic(self) -> frozenset[str]:
        """The words that say what it is about."""
        verb = {self.verb} - lexicon.LIGHT_VERBS - {""}
        return keys((*self.subject, *self.rest)) | verb

    @property
    def words(self) -> frozenset[str]:
        return self.topic | keys(self.value)


def keys(tokens: Iterable[Token]) -> frozenset[str]:
    return frozenset(token.key for token in tokens)


@lru_cache(maxsize=4096)
def claims_of(text: str) -> tuple[Claim, ...]:
    tokens = tokenize(text)
    rejected = bool(changes.REJECTED.search(spelled(tokens)))
    found: list[Claim] = []
    marked = False
    for sentence in sentences(tokens)[:_MOST_CLAIMS]:
        said = spelled(_without_reason(sentence))
        doubted = rejected or sentence[-1].word == "?"
        doubted = doubted or bool(changes.UNSURE.search(changes.WEIGHED.sub("", said)))
        weighed = bool(changes.WEIGHED.search(said))
        marked = marked or bool(changes.MARKED.search(spelled(sentence)))
        for clause in _clauses(sentence):
            claim = _claim(clause[:_LONGEST_CLAUSE])
            if claim.tokens or claim.dropped:
                is_outcome = claim.marked and not changes.WEIGHED.search(spelled(clause))
                mood = "unsure" if doubted or (weighed and not is_outcome) else claim.mood
                claim = replace(claim, mood=mood, marked=claim.marked or marked)
                found.append(_with_antecedent(claim, clause, found))
    return tuple(found[:_MOST_CLAIMS])


def is_tentative(text: str) -> bool:
    """Whether it only muses or looks back. A rule with a condition is as firm as any."""
    claims = claims_of(text)
    is_unsure = bool(claims) and all(claim.mood in ("unsure", "past") for claim in claims)
    return is_unsure and bool(_MUSES.search(text))


def _with_antecedent(claim: Claim, clause: list[Token], earlier: list[Claim]) -> Claim:
    """In "X used to use A, but now it uses B", the second clause is about X too."""
    if not earlier or claim.subject:
        return claim
    last = earlier[-1]
    if last.mood == "past" and claim.marked and not claim.dropped:
        return replace(claim, subject=last.subject, dropped=last.value)
    if any(token.word in ("we", "i") for token in clause) and not last.dropped:
        return claim
    return replace(
        claim, subject=last.subject, rest=claim.rest or (last.rest if last.dropped else ())
    )


def _without_reason(tokens: list[Token]) -> list[Token]:
    text = spelled(tokens)
    reason = _REASON.search(text)
    if reason is None:
        return tokens
    start = text.count(" ", 0, reason.start())
    if start > 1:
        return tokens[:start]
    comma = next((at for at, token in enumerate(tokens) if token.word == ","), -1)
    return tokens[comma + 1 :]


def _clauses(sentence: list[Token]) -> Iterator[list[Token]]:
    if opener := _OPENER.match(spelled(sentence)):
        sentence = sentence[opener[0].count(" ") :]
    start = 0
    for at, token in enumerate(sentence):
        ends = token.word in (";", "but", "whereas", ".", "!", "?")
        if token.word in ("because", "since") and at > start + 1:
            # "Since we dropped A" is a reason, and news too.
            reason = sentence[at + 1 : at + 12]
            change = changes.find_change(reason) if spelled(reason).startswith("we ") else None
            ends = bool(change and change.old)
        if token.word in (",", "and", "so", ":", "while") and at - start < _LONGEST_CLAUSE:
            following = takewhile(lambda t: t.word not in ",;", sentence[at + 1 : at + 12])
            ends = _is_clause(sentence[start:at]) and _is_clause(list(following), follows=True)
        if ends:
            yield _without_reason(sentence[start:at])
            start = at + 1
    yield _without_reason(sentence[start:])


def _is_clause(tokens: list[Token], follows: bool = False) -> bool:
    if follows and tokens and tokens[0].word in ("not", "which", "was", "never", "replacing"):
        return False
    if follows and tokens and tokens[0].word in ("instead", "rather", "previously", "up", "down"):
        return False
    return _verb_at(tokens) is not None or changes.find_change(tokens) is not None


def _claim(clause: list[Token]) -> Claim:
    text = spelled(clause)
    change = changes.find_change(clause)
    claim = _changed(change) if change else _parsed(clause)
    return replace(
        claim,
        mood=_mood(clause, change),
        switched=claim.switched or (bool(claim.value) and text.endswith("instead ")),
        additive=bool(changes.ADDITIVE.search(text)),
        listed=any(token.word in ("and", "or") for token in clause[1:]),
        swapped=bool(change and re.search(r"\b(?:switch|swap)", text)),
    )


def _mood(clause: list[Token], change: changes.ReportedChange | None) -> Mood:
    text = spelled(clause)
    if changes.is_refused(clause):
        return "unsure"
    if changes.is_in_doubt(clause):
        return "under way"
    if changes.PAST.search(text) and not (change and change.old and not change.new):
        return "past"
    start = None if change or " now " in text else _verb_at(clause)
    if start is None:
        return "holds"
    verb = clause[start]
    if verb.word in ("was", "were", "had", "used"):
        return "holds" if re.search(r" (?:built|written|made|set|chosen) ", text) else "past"
    is_choice = lexicon.OPPOSITES.get(verb.key, verb.key) in lexicon.CHOOSING_VERBS
    is_past_tense = start and verb.word.endswith("ed") and verb.word != "need"
    return "event" if is_past_tense and not is_choice else "holds"


def _changed(change: changes.ReportedChange) -> Claim:
    start = _verb_at(change.rest)
    if change.new or start is None or change.rest[start].word in ("do", "does", "must", "should"):
        head = list(takewhile(lambda token: token.word not in lexicon.PREPOSITIONS, change.rest))
        claim = Claim(
            _content(head), value=tuple(change.new), rest=_content(change.rest[len(head) :])
        )
        claim = _with_numbers_as_value(claim)
    else:
        claim = _parsed(change.rest)
    # "We rewrote the Perl importer in Go" names the old one as an adjective.
    kinds = {kind for token in change.new for kind in token.kinds}
    rivals = tuple(token for token in claim.subject if kinds & set(token.kinds))
    if rivals and not change.old:
        subject = tuple(token for token in claim.subject if token not in rivals)
        return replace(claim, subject=subject, dropped=rivals, marked=True, switched=True)
    return replace(claim, dropped=tuple(change.old), marked=True, switched=bool(claim.value))


def _content(tokens: Iterable[Token]) -> Tokens:
    return tuple(
        token._replace(key=lexicon.OPPOSITES.get(token.key, token.key))
        for token in tokens
        if token.is_content
    )


def _is_verb(token: Token) -> bool:
    return token.shape == "word" and stem(token.word) in lexicon.VERBS


def _verb_at(clause: list[Token]) -> int | None:
    """Where the verb group starts. Most verbs are nouns too, so their neighbours decide."""
    best, best_score = None, 0
    for at, token in enumerate(clause):
        before = clause[at - 1].word if at else ""
        after = clause[at + 1] if at + 1 < len(clause) else None
        if token.word in lexicon.AUXILIARIES or token.word == "=":
            return best if best_score >= 4 else at
        if token.word in ("that", "which", "when", "where") and best is not None:
            break
        if not token.is_content or token.shape != "word" or token.word.endswith("ing"):
            continue
        if before in lexicon.DETERMINERS or before in lexicon.PREPOSITIONS - {"to"}:
            continue
        opens_object = after is not None and (after.shape != "word" or not after.is_content)
        opens_object = opens_object and after is not None and after.word not in _NOT_OBJECTS
        if before in _BEFORE_VERBS or (before == "now" and at > 1):
            score = 5
        elif token.word in ("use", "uses") or (at == 0 and token.word in _IMPERATIVES):
            score = 4
        elif _is_verb(token) and at:
            score = 2 + opens_object
        elif _is_verb(token):
            score = int(not token.word.endswith("s"))
        else:
            score = int(bool(at) and opens_object and token.word.endswith(("s", "ed")))
        if score > best_score:
            best, best_score = at, score
    return best


def _parsed(clause: list[Token]) -> Claim:
    start = _verb_at(clause)
    colon = next((at for at, token in enumerate(clause) if token.word == ":"), None)
    if colon is not None and (start is None or start < colon):
        start = colon
    flips = (t.word in lexicon.NEGATIONS or t.key in lexicon.OPPOSITES for t in clause)
    negated = sum(flips) % 2 == 1
    if start is None:
        return _with_numbers_as_value(Claim(rest=_content(clause), negated=negated))
    at = start
    while at < len(clause) and (clause[at].word in _SKIPPED_BEFORE_VERB or clause[at].word in ":="):
        at += 1
    helpers = {token.word for token in clause[start:at]}
    verb = "have" if helpers & {"has", "have"} and not helpers & lexicon.COPULAS else ""
    if at < len(clause) and _is_main_verb(clause[at], helpers):
        verb = lexicon.OPPOSITES.get(clause[at].key, clause[at].key)
        at += 1
    lead = list(takewhile(lambda token: not token.is_content, clause[at:]))
    at += len(lead)
    value = list(takewhile(lambda t: t.is_content or t.word in ("and", "or", ","), clause[at:]))
    claim = Claim(
        subject=_content(clause[:start]),
        verb=verb,
        link=next((token.word for token in lead if token.word in lexicon.PREPOSITIONS), ""),
        value=_content(value),
        rest=_content(clause[at + len(value) :]),
        rest_link="".join(token.word for token in clause[at + len(value) :][:1]),
        negated=negated,
        definite=any(token.word in ("the", "our") for token in lead),
    )
    return _with_numbers_as_value(_turned_round(claim))


def _is_main_verb(token: Token, helpers: set[str]) -> bool:
    if token.word == "using":
        return True
    if token.shape != "word" or not token.is_content:
        return False
    if helpers & (lexicon.COPULAS | {":", "=", "has", "have"}):
        inflected = token.word.endswith(("ed", "ing")) and "-" not in token.word
        inflected = inflected or token.word in lexicon.PARTICIPLES
        return inflected or token.key in lexicon.OPPOSITES
    return True


def _turned_round(claim: Claim) -> Claim:
    """In "Kim owns billing" and "Kim is the owner", the subject is the value."""
    is_placed = claim.verb in _PLACING and claim.rest and claim.rest_link in lexicon.MEANS
    if is_placed and not (claim.subject or claim.link or roles(claim.value)) and claim.value:
        # "We keep logs in S3" says what "Logs are kept in S3" says.
        link = claim.rest_link
        return replace(
            claim, subject=claim.value, link=link, value=claim.rest, rest=(), rest_link=""
        )
    if claim.link or not claim.subject or not claim.value:
        return claim
    is_role = not claim.verb and claim.definite and not keys(claim.subject) & lexicon.ATTRIBUTES
    is_tool = len(claim.subject) == 1 and bool(claim.subject[0].kinds)
    does_job = is_tool and (claim.verb in lexicon.LIGHT_VERBS - {"use"} or _names_job(claim))
    if claim.verb in lexicon.OWNING_VERBS or does_job or (is_role and len(claim.subject) <= 2):
        return replace(
            claim, subject=claim.value, value=claim.subject, link="by" if claim.verb else ""
        )
    return claim


def _names_job(claim: Claim) -> bool:
    return claim.verb in roles(claim.subject)


def roles(tokens: Iterable[Token]) -> frozenset[str]:
    """The words for the jobs that these technologies do."""
    return frozenset(key_of(role) for t in tokens for kind in t.kinds for role in kind.roles)


def _with_numbers_as_value(claim: Claim) -> Claim:
    """Where there is a number, it is the value, and the words around it say of what."""
    after = (*claim.value, *claim.rest)
    numbers = tuple(
        token
        for at, token in enumerate(after)
        if token.shape == "number" and not (at and after[at - 1].key in _LABEL_NOUNS)
    )
    if not numbers:
        return claim
    counts = any(token in numbers for token in claim.value[:-1])
    rest = tuple(token for token in after if token not in numbers)
    return replace(claim, value=numbers, rest=rest, counts=counts)
