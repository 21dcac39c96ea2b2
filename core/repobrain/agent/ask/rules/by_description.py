"""Answering a question that describes its subject, and does not name it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from repobrain.agent.ask.rules import past, reasons, related_changes, structure
from repobrain.agent.ask.rules.draft import Draft
from repobrain.agent.ask.rules.locating import Located, locate, nothing_fits, tell_code
from repobrain.agent.ask.rules.question import ABOUT_THE_PAST, NEEDS_CALLS, Intent, Question
from repobrain.agent.ask.rules.subjects import Subjects
from repobrain.model.ids import file_id
from repobrain.model.kinds import CALLABLE_KINDS
from repobrain.model.results.questions import SEARCH
from repobrain.queries import questions
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.connect import call_chain
from repobrain.queries.reader import Reader
from repobrain.queries.targets import Target, target_of
from repobrain.text.wording import shortened

_FROM_TO = re.compile(r"\bhow\b(.*)\bfrom (.+?) (?:to|into) (.+)", re.IGNORECASE)
_ANY_FEATURE = ("support", "feature", "integration")
_ENDS_TRIED = 4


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
        """Answer from the changes that say so, and from those that wrote the code that does."""
        draft, reader, asked, topic = self._draft, self._reader, self._asked, self._topic
        if Intent.ADDED in asked:
            topic = [word for word in topic if word.lower() not in _ANY_FEATURE] or topic
        hits = related_changes.matching(draft, [word.replace("_", " ") for word in topic])
        code = target_of(reader, found.hits[0]["id"]) if found.hits else None
        opening, traced = f'The history says this of "{" ".join(topic)}"', False
        if Intent.REMOVED in asked:
            if len(topic) == 1 and reasons.removal(draft, reader, topic[0]):
                return True
            hits = related_changes.that_did(hits, related_changes.REMOVING)[::-1]
            opening += ", newest first"
        elif Intent.ADDED in asked:
            hits = related_changes.that_did(hits, related_changes.ADDING)
            opening += ", oldest first"
        is_convincing = related_changes.is_convincing(hits)
        if asked == {Intent.WHY} and (
            close := related_changes.explaining(draft, self._description)
        ):
            hits, is_convincing = [*close, *hits], True
        if is_convincing:
            related_changes.tell(draft, reader, hits, f"{opening}:", topic)
        if code and Intent.WHY in asked and (found.is_sure or not is_convincing):
            for hit in found.hits[:2]:
                place = target_of(reader, hit["id"])
                traced |= reasons.of_matching_line(draft, reader, place, topic)
        elif code and found.is_sure and Intent.ADDED in asked and Intent.REMOVED not in asked:
            past.added(draft, past.history_of(draft, code))
            traced = True
        if not is_convincing:
            related_changes.tell(draft, reader, hits, f"{opening}:", topic)
        if not hits and not traced:
            return False
        if not is_convincing and not (traced and found.is_sure):
            draft.doubt("Nothing matches that well, so these are only leads.")
        if Intent.EXPERTS in asked and (known := code or target_of(reader, hits[0]["id"])):
            past.experts(draft, known)
        return True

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
