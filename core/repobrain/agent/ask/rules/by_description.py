"""Answering a question that describes its subject, and does not name it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from repobrain.agent.ask.rules import comments, past, reasons, related_changes, structure
from repobrain.agent.ask.rules.draft import Draft
from repobrain.agent.ask.rules.locating import Located, locate, nothing_fits, tell_code
from repobrain.agent.ask.rules.question import ABOUT_THE_PAST, NEEDS_CALLS, Intent, Question
from repobrain.agent.ask.rules.subjects import Subjects
from repobrain.model.ids import file_id
from repobrain.model.kinds import CALLABLE_KINDS
from repobrain.model.results.questions import SEARCH, SearchHit
from repobrain.queries import questions
from repobrain.queries.ranking.passages import PROSE
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.connect import call_chain
from repobrain.queries.reader import Reader
from repobrain.queries.targets import Target, target_of
from repobrain.text.wording import shortened
from repobrain.text.words import parts_of, stem

_FROM_TO = re.compile(r"\bhow\b(.*)\bfrom (.+?) (?:to|into) (.+)", re.IGNORECASE)
_ANY_FEATURE = ("support", "feature", "integration", "package", "dependency", "library")
_ENDS_TRIED = 4
_COMMENTED_FILES = 8  # whose comments are read
_TRACED_COVERAGE = 0.5


class _Changes(NamedTuple):
    hits: list[SearchHit]
    opening: str
    are_convincing: bool


class AnswerByDescription:
    """`about` answers the rest of the question for the code that was found."""

    def __init__(
        self,
        draft: Draft,
        reader: Reader,
        question: Question,
        subjects: Subjects,
        about: Callable[[Target, Sequence[str]], None],
    ) -> None:
        self._draft, self._reader, self._question = draft, reader, question
        self._description, self._topic = subjects.description, subjects.topic
        self._about, self._asked = about, question.asked

    def write(self) -> None:
        asked, draft = self._asked, self._draft
        if Intent.ISSUES in asked:
            hits = related_changes.matching(draft, self._topic, ("issue",))
            if hits := [hit for hit in hits if hit["state"] == "open"]:
                draft.say("Open issues that match:", [draft.titled(hit) for hit in hits[:5]])
            return
        if self._question.seeks_decision:
            self._undecided()
            return
        found = locate(draft.evidence, self._reader, self._description, self._topic)
        # "How do we…" may ask for a decision, but none is about what the project lacks.
        may_be_decided = not (asked or self._question.only_locates)
        is_past = asked & ABOUT_THE_PAST or (may_be_decided and (found.hits or not found.lacking))
        if is_past and not asked & NEEDS_CALLS and self._past(found):
            if not asked and found.hits:  # it may as well ask for the code
                tell_code(draft, found)
            return
        if not found.hits:
            if not draft:
                draft.say(nothing_fits(self._reader.checkout.name, self._topic, found.lacking))
            return
        tell_code(draft, found)
        best = target_of(self._reader, found.hits[0]["id"])
        if asked == {Intent.EXPERTS}:
            past.experts(draft, target_of(self._reader, file_id(best.node["path"])))
        elif asked:
            self._about(best, ())
        else:
            self._flow()

    def _undecided(self) -> None:
        """Any memory or record on it has been told by now."""
        if not self._draft:
            about = shortened(" ".join(self._topic), 80)
            self._draft.say(
                f'No memory and no record holds a decision about "{about}". Ask "why" for what the '
                "history says, or store one with `repobrain remember`."
            )

    def _past(self, found: Located) -> bool:
        """Answer from the changes that say so, and from the code's own comments and changes."""
        draft, reader, asked = self._draft, self._reader, self._asked
        topic = self._topic
        if asked & {Intent.ADDED, Intent.REMOVED}:
            topic = [word for word in topic if word.lower() not in _ANY_FEATURE] or topic
        if Intent.REMOVED in asked and len(topic) == 1 and reasons.removal(draft, reader, topic[0]):
            return True
        changes = self._changes_on(topic)
        if changes.are_convincing:
            related_changes.tell(draft, reader, changes.hits, changes.opening, topic)
        comment = None if changes.are_convincing else self._comment(found)
        if comment:
            comments.tell(draft, reader, comment)
        is_commented = bool(comment and comment.is_sure)
        is_sure = changes.are_convincing or is_commented
        is_traced = not is_commented and self._trace(found, topic, is_sure)
        if not is_sure:
            related_changes.tell(draft, reader, changes.hits, changes.opening, topic)
        if not (changes.hits or is_traced or comment):
            return False
        # Code on the same subject need not hold what a "why" is about.
        is_that_code = found.is_sure and (
            Intent.WHY not in asked or found.hits[0]["coverage"] >= _TRACED_COVERAGE
        )
        if not is_sure and not (is_traced and is_that_code):
            draft.doubt()
        if Intent.EXPERTS in asked and (known := found.hits or changes.hits):
            past.experts(draft, target_of(reader, known[0]["id"]))
        return True

    def _changes_on(self, topic: Sequence[str]) -> _Changes:
        draft, asked = self._draft, self._asked
        hits = related_changes.matching(draft, [word.replace("_", " ") for word in topic])
        opening = f'The history says this of "{" ".join(topic)}"'
        if Intent.REMOVED in asked:
            hits = related_changes.that_did(hits, related_changes.REMOVING)[::-1]
            says_so = related_changes.is_convincing(hits) and related_changes.says_removal(hits)
            return _Changes(hits, f"{opening}, newest first:", says_so)
        if Intent.ADDED in asked:
            hits = related_changes.that_did(hits, related_changes.ADDING)
            opening += ", oldest first"
        close = (
            related_changes.explaining(draft, self._description) if asked == {Intent.WHY} else []
        )
        are_convincing = bool(close) or related_changes.is_convincing(hits)
        return _Changes([*close, *hits], f"{opening}:", are_convincing)

    def _comment(self, found: Located) -> comments.Comment | None:
        if self._asked != {Intent.WHY}:
            return None
        paths = [path for path in found.files if not PROSE.search(path)][:_COMMENTED_FILES]
        return comments.explaining(self._reader, self._description, self._topic, paths)

    def _trace(self, found: Located, topic: Sequence[str], is_answered: bool) -> bool:
        """Tell the changes that wrote the code which fits. False if there are none to tell."""
        draft, reader, asked = self._draft, self._reader, self._asked
        places = [target_of(reader, hit["id"]) for hit in found.hits[:2]]
        if Intent.WHY in asked and (found.is_sure or not is_answered):
            told = [reasons.of_matching_line(draft, reader, place, topic) for place in places]
            return any(told)
        if places and found.is_sure and Intent.ADDED in asked and Intent.REMOVED not in asked:
            past.added(draft, past.history_of(draft, self._feature_around(places[0], topic)))
            return True
        return False

    def _feature_around(self, code: Target, topic: Sequence[str]) -> Target:
        """A feature began with the file that is named after it, whoever wrote this part."""
        path = code.node["path"]
        named = {stem(word) for word in parts_of(PurePosixPath(path).stem)}
        is_its_file = named <= {stem(word) for word in parts_of(" ".join(topic).lower())}
        return target_of(self._reader, file_id(path)) if is_its_file else code

    def _flow(self) -> None:
        """For "how does it get from this to that", the calls between the best of each."""
        if not (said := _FROM_TO.search(self._question.text)):
            return
        starts, ends = (self._functions(f"{said[1]} {said[end]}") for end in (2, 3))
        ends = [node_id for node_id in ends if node_id not in starts]
        chain = starts and ends and call_chain(CallGraph(self._reader), starts, ends)
        if chain and chain[1]:
            start, end = (target_of(self._reader, i) for i in (chain[0], chain[1][-1].target))
            structure.route(self._draft, start, end, any_edges=False)
        if not self._draft.unsure:
            self._draft.doubt("The two ends were guessed from their words, so this is only a lead.")

    def _functions(self, text: str) -> list[str]:
        hits = self._draft.evidence.ask(SEARCH, questions.locate, text=text, limit=20)["hits"]
        return [hit["id"] for hit in hits if hit["kind"] in CALLABLE_KINDS][:_ENDS_TRIED]
