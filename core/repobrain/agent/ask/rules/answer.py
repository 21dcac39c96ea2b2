"""Choosing what to look up for a question, and in which order to say it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache

from repobrain.agent.ask.episodes import EarlierTurns
from repobrain.agent.ask.evidence import Evidence
from repobrain.agent.ask.rules import comments, past, project, reasons, related_changes, structure
from repobrain.agent.ask.rules.by_description import AnswerByDescription
from repobrain.agent.ask.rules.draft import Draft, title_of
from repobrain.agent.ask.rules.locating import nothing_fits
from repobrain.agent.ask.rules.question import (
    ABOUT_THE_PAST,
    ABOUT_THE_WHOLE,
    NEEDS_CALLS,
    Intent,
    read_question,
)
from repobrain.agent.ask.rules.remembered import decided_on, recalled, tell_decisions, tell_memories
from repobrain.agent.ask.rules.subjects import field_set_by, named_subjects
from repobrain.model.kinds import CHANGE_KINDS, CODE_KINDS, SYMBOL_KINDS
from repobrain.model.results.common import Node
from repobrain.model.results.questions import OCCURRENCES, SEARCH, History, Occurrence
from repobrain.queries import questions
from repobrain.queries.decisions.lookup import decisions_binding, decisions_by_id
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.connect import call_chain
from repobrain.queries.reader import Reader
from repobrain.queries.source import occurrences
from repobrain.queries.targets import Target, folder_target, name_target, near_names, target_of
from repobrain.text.wording import listed, shortened

_MOST_SUBJECTS = 3
_PLACES_READ, _PLACES_TOLD = 30, 8
_OF_ALL_SPELLINGS = {Intent.BREAKS, Intent.TESTS, Intent.EXPERTS, Intent.CHANGES}
_WHO_SAID = re.compile(r"\b(?:who|when|why)\b.*\b(?:said|say|says|decided|decide|told|agreed)\b")


def plain_answer(evidence: Evidence, reader: Reader, text: str, earlier: EarlierTurns) -> Draft:
    """An answer by rules."""
    return _Answer(evidence, reader, text, earlier).write()


class _Answer:
    def __init__(
        self, evidence: Evidence, reader: Reader, text: str, earlier: EarlierTurns
    ) -> None:
        self._evidence, self._reader, self._earlier = evidence, reader, earlier
        self._question = read_question(text)
        self._subjects = named_subjects(evidence, reader, self._question)
        self._asked = self._question.asked
        self._draft = Draft(evidence)

    def write(self) -> Draft:
        subjects, draft = self._subjects, self._draft
        answering = recalled(self._evidence, self._question)
        decided = decided_on(self._evidence, self._question)
        # Where code is asked about, what is remembered follows the answer.
        settled = bool(answering or decided) and not self._is_about_code()
        if settled:
            tell_memories(draft, answering, "From the project's memory:")
            tell_decisions(draft, decided)
        for name in subjects.unknown[:_MOST_SUBJECTS] if not settled else ():
            self._about_unknown(name)
        if subjects.named:
            self._about_named(subjects.named)
        elif not subjects.unknown and not (settled and answering):
            self._about_unnamed()
        if not draft:
            draft.say(self._no_answer())
        related = {m["id"]: m for m in (*self._evidence.attached.values(), *answering)}
        tell_memories(draft, list(related.values()), "Also remembered about this:")
        if self._asked & {Intent.WHY, Intent.BREAKS} or Intent.DECISIONS in self._question.intents:
            binding = decisions_binding(self._reader, self._evidence.focus[:1])
            tell_decisions(draft, [*binding, *decided])
        return draft

    def _is_about_code(self) -> bool:
        intents = self._question.intents
        if Intent.WHERE in intents or self._asked - {Intent.WHY, Intent.ADDED, Intent.CHANGES}:
            return True
        return bool(self._subjects.named) and Intent.DECISIONS not in intents

    def _about_named(self, named: list[list[Target]]) -> None:
        asked = self._asked - {Intent.CALLERS, Intent.CALLEES, Intent.CHANGES}
        is_route = Intent.ROUTE in self._question.intents and not asked
        has_person = sum(targets[0].kind == "person" for targets in named) == 1
        if len(named) == 2 and (is_route or has_person):
            any_edges = bool(re.search(r"connect|relat|link|between", self._question.text))
            for start, end in self._joined_pairs(*named):
                structure.route(self._draft, start, end, any_edges=any_edges)
            return
        if self._question.is_unread:
            self._draft.doubt(
                "The question was not understood, so this is only about what it names."
            )
            self._asked = {Intent.CALLERS} if named[0][0].is_code else set()
        for targets in named[:_MOST_SUBJECTS]:
            # Two namesakes both fit in an answer; of more, it takes the likeliest and says so.
            chosen = targets if len(targets) == 2 and len(named) == 1 else targets[:1]
            if len(targets) > 1:
                names = listed([f"`{target.address}`" for target in targets[:4]], len(targets))
                which = "each in turn" if len(chosen) > 1 else "the first, which is the likeliest"
                self._draft.say(f"That name fits {names}. This is about {which}.")
            for target in chosen:
                self._about(target, self._subjects.topic)

    def _joined_pairs(
        self, starts: list[Target], ends: list[Target]
    ) -> list[tuple[Target, Target]]:
        """What is meant: of several meanings, the first few that calls join."""
        first, last = ({i: t for t in targets for i in t.ids} for targets in (starts, ends))
        calls, pairs = CallGraph(self._reader), list[tuple[Target, Target]]()
        while len(starts) + len(ends) > 2 and first and len(pairs) < _MOST_SUBJECTS:
            if not (chain := call_chain(calls, list(first), list(last))) or not chain[1]:
                break
            pairs.append((first.pop(chain[0]), last[chain[1][-1].target]))
        return pairs or [(starts[0], ends[0])]

    def _about_unknown(self, name: str) -> None:
        """Answer for a name that is no definition: a setting, a constant or something removed."""
        draft, word = self._draft, name.removesuffix("()").rpartition(".")[2]
        is_word = word.isidentifier() and "/" not in name and len(word) > 3
        is_past = bool(self._asked & ABOUT_THE_PAST)
        if Intent.REMOVED in self._asked and reasons.removal(draft, self._reader, name):
            return
        found = is_word and self._evidence.ask(
            OCCURRENCES, occurrences, word=word, limit=_PLACES_READ, dated=is_past
        )
        if found and (hits := self._likeliest_first(found["hits"])):
            if Intent.WHY in self._asked and self._subjects.topic:
                line = f"{self._reader.checkout.root / hits[0]['path']}:{hits[0]['at']}"
                if reasons.of_lines(draft, line):
                    return
            total = found["totals"]["hits"]
            places = listed([draft.located(h, h["at"]) for h in hits[:_PLACES_TOLD]], total)
            draft.say(
                f"No function or class here is named `{name}`. `{word}` is spelled in {places}."
            )
            if found["introduced"]:
                past.first_spelled(draft, word, self._target(found["introduced"]))
                self._asked -= ABOUT_THE_PAST
            asks_for_users = bool(self._asked & {Intent.CALLERS, Intent.BREAKS})
            if asks_for_users and (field := field_set_by(self._reader, word)):
                draft.say(f"By its name, it may set {draft.located(field.node)}.")
                self._tell_reach({Intent.CALLERS}, field)
            self._about_spelled(name, self._target(hits[0]))
            return
        if is_word and is_past:
            changes = related_changes.matching(draft, [word])
            if changes := [c for c in changes if word in f"{title_of(c)} {c['snippet']}"]:
                opening = f"No code here spells `{word}` today. The history says this of it:"
                related_changes.tell(draft, self._reader, changes, opening)
                return
        is_name = not name.startswith(("#", "@", "PR #", "issue #"))
        near = near_names(self._reader, name) if is_name else []
        hint = f" Did you mean {' or '.join(f'`{each}`' for each in near[:3])}?" if near else ""
        draft.say(
            f"Nothing in {self._reader.checkout.name} is named `{shortened(name, 80)}`.{hint}"
        )

    def _about_spelled(self, name: str, first: Target) -> None:
        """Tests, people and changes are those of all that spells a name. The rest is `first`'s."""
        draft, asked = self._draft, self._asked - {Intent.CALLERS}
        wanted = asked & _OF_ALL_SPELLINGS
        if wanted and (target := name_target(self._reader, name)):
            asked -= wanted
            if Intent.CHANGES in wanted and Intent.EXPERTS not in wanted:
                past.changes(draft, past.history_of(draft, target))
            if wanted & {Intent.TESTS, Intent.BREAKS}:
                impact = structure.impact_of(draft, target)
                if Intent.BREAKS in wanted:
                    structure.reached_through(draft, impact)
                most = _PLACES_TOLD if Intent.TESTS in wanted else _MOST_SUBJECTS
                structure.tests(draft, target.node, impact, most)
            if Intent.EXPERTS in wanted:
                past.experts(draft, target)
        if asked:
            self._asked = asked
            self._about(first, ())

    def _likeliest_first(self, places: list[Occurrence]) -> list[Occurrence]:
        """Of the places that spell a word, those that the rest of the question describes."""
        if not self._subjects.topic or len(places) < 2:
            return places
        text = self._subjects.description
        hits = self._evidence.ask(SEARCH, questions.locate, text=text, limit=_PLACES_READ)
        scores = {hit["id"]: hit["score"] for hit in hits["hits"]}
        return sorted(places, key=lambda place: -scores.get(place["id"], 0))

    def _about_unnamed(self) -> None:
        topic, draft, question = self._subjects.topic, self._draft, self._question
        # A question with a subject of its own is no follow-up, and "where does it" has one.
        continues = not topic or (question.refers_back and Intent.WHERE not in question.intents)
        if self._asked & ABOUT_THE_WHOLE:
            self._about_whole("")
        elif continues and self._earlier.memories and _WHO_SAID.search(question.text.lower()):
            tell_memories(draft, self._earlier.memories[:1], "That is from the project's memory:")
        elif continues and self._earlier.used:
            self._about(self._antecedent(), topic)
        elif topic:
            AnswerByDescription(draft, self._reader, question, self._subjects, self._about).write()
        elif self._asked & {Intent.EXPERTS, Intent.CHANGES} and not self._points_back():
            self._asked &= {Intent.EXPERTS, Intent.CHANGES}
            self._about(folder_target(self._reader, "."), ())

    def _about_whole(self, folder: Target | str) -> None:
        draft, asked = self._draft, self._asked
        if Intent.CRITICAL in asked and Intent.OVERVIEW not in asked and not folder:
            silos = re.search("silo|bus|only one|single", self._question.text.lower())
            structure.critical(draft, silos=bool(silos))
            return
        found = project.overview_of(draft, folder, for_routes=Intent.ENDPOINTS in asked)
        if Intent.ENDPOINTS in asked:
            project.routes(draft, found)
        elif Intent.ENTRY_POINTS in asked and Intent.OVERVIEW not in asked:
            project.entry_points(draft, found)
        else:
            project.layout(draft, found)

    def _points_back(self) -> bool:
        whole = ("repo", "project", "codebase")
        return self._question.refers_back and not any(w in self._question.text for w in whole)

    def _antecedent(self) -> Target:
        """What "that" means: a pull request if it is being reviewed, a person if "she" wrote it."""
        words = set(self._question.text.lower().replace("?", " ").split())
        wants = [kind for kind in (*CHANGE_KINDS, *CODE_KINDS) if kind in words]
        if Intent.REVIEWERS in self._asked:
            wants.append("pr")
        if words & {"he", "she", "his", "her", "him"}:
            wants.append("person")
        fitting = (target for kind in wants for target in self._earlier.used if target.kind == kind)
        return next(fitting, self._earlier.used[0])

    def _target(self, node: Node) -> Target:
        return target_of(self._reader, node["id"])

    def _about(self, target: Target, topic: Sequence[str]) -> None:
        draft, kind = self._draft, target.node["kind"]
        if kind == "person":
            past.changes(draft, past.history_of(draft, target))
            past.areas(draft, target)
        elif kind == "decision":
            tell_decisions(draft, decisions_by_id(self._reader, target.ids))
        elif kind == "ticket":
            past.changes(draft, past.history_of(draft, target))
        elif kind == "folder" and self._asked <= ABOUT_THE_WHOLE:
            self._about_whole(target)
        else:
            self._about_code_or_change(target, topic)

    def _about_code_or_change(self, target: Target, topic: Sequence[str]) -> None:
        draft, asked = self._draft, self._asked - ABOUT_THE_WHOLE
        history = cache(lambda: past.history_of(draft, target))
        if asked & {Intent.WHY, Intent.ADDED} and self._traced(target, topic):
            asked -= {Intent.WHY, Intent.ADDED}
            if not asked:
                return
        if Intent.REMOVED in asked and target.is_code:
            draft.say(f"{draft.located(target.node)} is still there.")
            asked -= {Intent.REMOVED}
        if target.node["kind"] in CHANGE_KINDS:
            if Intent.REVIEWERS in asked:
                past.reviewers(draft, history())
            if asked != {Intent.REVIEWERS}:
                past.change_itself(draft, history())
            asked -= ABOUT_THE_PAST | {Intent.CALLEES, Intent.ISSUES}
        elif target.kind != "folder" and (not asked or self._asks_where()):
            only_where = Intent.WHERE in self._question.intents
            structure.explain(draft, target, with_calls=not only_where)
            if not asked and not only_where:
                past.last_changed(draft, history())
        self._tell_past(asked, history, topic)
        self._tell_reach(asked, target)
        if Intent.EXPERTS in asked:
            past.experts(draft, target)

    def _tell_past(
        self, asked: set[Intent], history: Callable[[], History], topic: Sequence[str]
    ) -> None:
        draft = self._draft
        wants_a_person = bool(asked & {Intent.EXPERTS, Intent.LAST_CHANGED})
        wants_changes = Intent.CHANGES in asked and not wants_a_person
        if Intent.WHY in asked or (topic and (wants_changes or Intent.ADDED in asked)):
            past.why(draft, history(), topic)
        else:
            if wants_changes:
                past.changes(draft, history())
            if Intent.ADDED in asked:
                past.added(draft, history())
        if Intent.LAST_CHANGED in asked and not asked & NEEDS_CALLS:
            past.last_changed(draft, history())
        if Intent.REVIEWERS in asked:
            past.reviewers(draft, history())

    def _tell_reach(self, asked: set[Intent], target: Target) -> None:
        """What it calls, and the callers, tests and issues that a change to it would reach."""
        draft, node = self._draft, target.node
        impact = cache(lambda: structure.impact_of(draft, target))
        if Intent.CALLEES in asked:
            structure.callees(draft, target)
        elif node["kind"] == "class" and re.search(r"subclass|inherit|extend", self._question.text):
            structure.subclasses(draft, node, impact())
        elif asked & {Intent.CALLERS, Intent.BREAKS} and asked != {Intent.BREAKS, Intent.TESTS}:
            structure.callers(draft, node, impact(), indirect=Intent.BREAKS in asked)
        if asked & {Intent.TESTS, Intent.BREAKS}:
            structure.tests(draft, node, impact(), 8 if Intent.TESTS in asked else 3)
        if asked & {Intent.ISSUES, Intent.BREAKS}:
            structure.issues(draft, node, impact(), asked=Intent.ISSUES in asked)

    def _asks_where(self) -> bool:
        return "where" in self._question.text.lower() and not self._asked & NEEDS_CALLS

    def _traced(self, target: Target, topic: Sequence[str]) -> bool:
        """Answer from the very lines or the value that is asked about, if that says it all."""
        draft, reader = self._draft, self._reader
        if lines := self._subjects.lines.get(target.node["id"]):
            if traced := reasons.of_lines(draft, lines):
                past.on_topic(draft, past.history_of(draft, target), topic)
            return traced
        if target.kind not in SYMBOL_KINDS:
            asks_of_file = target.kind == "file" and Intent.WHY in self._asked
            return asks_of_file and self._commented(target, topic)
        is_value = target.kind == "variable"
        values = [word for word in topic if is_value or word[0].isdigit()]
        if reasons.of_value(draft, reader, target, [*self._subjects.unknown, *values]):
            return True
        if Intent.WHY in self._asked and is_value:
            return reasons.of_lines(draft, target)
        if Intent.WHY in self._asked and topic:
            reasons.of_matching_line(draft, reader, target, topic)
        return False

    def _commented(self, target: Target, topic: Sequence[str]) -> bool:
        """Answer a "why" about a file from a comment in it, if one fits."""
        draft, reader, description = self._draft, self._reader, self._subjects.description
        comment = comments.explaining(reader, description, topic, [target.node["path"]])
        if not comment:
            return False
        comments.tell(draft, reader, comment)
        if not comment.is_sure:
            draft.doubt()
        return True

    def _no_answer(self) -> str:
        name, topic = self._reader.checkout.name, " ".join(self._subjects.topic)
        if topic:
            return nothing_fits(name, self._subjects.topic, [])
        if Intent.DECISIONS in self._question.intents:
            return f"No decision is remembered for {name}. `repobrain remember` stores one."
        return (
            "The question names nothing to look up. Name a function, a file, a pull request or a "
            "person, or describe the code. For follow-ups, ask both questions with --session NAME."
        )
