"""Choosing what to look up for a question, and in which order to say it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from repobrain.agent.ask.evidence import Evidence
from repobrain.agent.ask.rules import past, structure
from repobrain.agent.ask.rules.draft import Draft, title_of
from repobrain.agent.ask.rules.question import Intent, read_question
from repobrain.agent.ask.rules.remembered import recalled, tell_memories
from repobrain.agent.ask.rules.subjects import best_code, described, leading, named_subjects
from repobrain.model.kinds import CHANGE_KINDS, CODE_KINDS
from repobrain.model.results.common import Node
from repobrain.model.results.questions import OCCURRENCES
from repobrain.queries.calls import CallGraph
from repobrain.queries.connect import call_chain
from repobrain.queries.reader import Reader
from repobrain.queries.source import occurrences
from repobrain.queries.targets import Target, folder_target, near_names, target_of
from repobrain.text.wording import listed, shortened

_MOST_SUBJECTS = 3
_NEEDS_CALLS = {Intent.CALLERS, Intent.CALLEES, Intent.BREAKS, Intent.TESTS}
_ABOUT_THE_PAST = {Intent.WHY, Intent.ADDED, Intent.CHANGES, Intent.REVIEWERS, Intent.LAST_CHANGED}
# These fit almost any wording, so they count only where nothing else was asked.
_VAGUE = {Intent.ROUTE, Intent.EXPLAIN, Intent.WHERE, Intent.DECISIONS}


def plain_answer(evidence: Evidence, reader: Reader, text: str, earlier: Sequence[Target]) -> Draft:
    """An answer by rules. `earlier` is what the last one was about, and then what it cited."""
    return _Answer(evidence, reader, text, earlier).write()


class _Answer:
    def __init__(
        self, evidence: Evidence, reader: Reader, text: str, earlier: Sequence[Target]
    ) -> None:
        self._evidence, self._reader, self._earlier = evidence, reader, earlier
        self._question = read_question(text)
        self._subjects = named_subjects(evidence, reader, self._question)
        self._asked = set(self._question.intents) - _VAGUE
        self._draft = Draft(evidence)

    def write(self) -> Draft:
        subjects, draft = self._subjects, self._draft
        answering = recalled(self._evidence, self._question)
        tell_memories(draft, answering, "From the project's memory:")
        settled = bool(answering) and not self._asked - {Intent.WHY, Intent.ADDED, Intent.CHANGES}
        settled &= Intent.WHERE not in self._question.intents
        for name in subjects.unknown[:_MOST_SUBJECTS] if not settled else ():
            self._about_unknown(name)
        if subjects.named:
            self._about_named(subjects.named)
        elif not subjects.unknown and not settled:
            self._about_unnamed()
        told = {memory["id"] for memory in answering}
        related = [m for m in self._evidence.attached.values() if m["id"] not in told]
        tell_memories(draft, related, "Also remembered about this:")
        if not draft:
            draft.say(self._no_answer())
        return draft

    def _about_named(self, named: list[list[Target]]) -> None:
        asked = self._asked - {Intent.CALLERS, Intent.CALLEES, Intent.CHANGES}
        is_route = Intent.ROUTE in self._question.intents and not asked
        has_person = sum(targets[0].kind == "person" for targets in named) == 1
        if len(named) == 2 and (is_route or has_person):
            any_edges = bool(re.search(r"connect|relat|link|between", self._question.text))
            structure.route(self._draft, *self._joined_pair(*named), any_edges=any_edges)
            return
        for targets in named[:_MOST_SUBJECTS]:
            # Two namesakes both fit in an answer; of more, it takes the likeliest and says so.
            chosen = targets if len(targets) == 2 and len(named) == 1 else targets[:1]
            if len(targets) > 1:
                names = listed([f"`{target.address}`" for target in targets[:4]], len(targets))
                which = "each in turn" if len(chosen) > 1 else "the first, which is the likeliest"
                self._draft.say(f"That name fits {names}. This is about {which}.")
            for target in chosen:
                self._about(target, self._subjects.topic)

    def _joined_pair(self, starts: list[Target], ends: list[Target]) -> tuple[Target, Target]:
        """The two that are meant: of several meanings, those that calls join."""
        first, last = ({i: t for t in targets for i in t.ids} for targets in (starts, ends))
        is_ambiguous = len(starts) + len(ends) > 2
        chain = is_ambiguous and call_chain(CallGraph(self._reader), list(first), list(last))
        if chain and chain[1]:
            return first[chain[0]], last[chain[1][-1].target]
        return starts[0], ends[0]

    def _about_unknown(self, name: str) -> None:
        """Answer for a name that is no definition: a setting, a constant or something removed."""
        draft, word = self._draft, name.removesuffix("()").rpartition(".")[2]
        is_word = word.isidentifier() and "/" not in name and len(word) > 3
        is_past = bool(self._asked & _ABOUT_THE_PAST)
        found = is_word and self._evidence.ask(
            OCCURRENCES, occurrences, word=word, limit=5, dated=is_past
        )
        if found and (hits := found["hits"]):
            places = listed([draft.located(h, h["at"]) for h in hits], found["totals"]["hits"])
            draft.say(
                f"No function or class here is named `{name}`. `{word}` is spelled in {places}."
            )
            if found["introduced"]:
                past.first_spelled(draft, word, self._target(found["introduced"]))
                self._asked -= _ABOUT_THE_PAST
            if self._asked - {Intent.CALLERS}:
                self._about(self._target(hits[0]), ())
            return
        if is_word and is_past and self._about_changes([word], spelling=word):
            draft.say(f"No code here spells `{word}` today.")
            return
        near = near_names(self._reader, name) if name[0] not in "#@" else []
        hint = f" Did you mean {' or '.join(f'`{each}`' for each in near[:3])}?" if near else ""
        draft.say(
            f"Nothing in {self._reader.checkout.name} is named `{shortened(name, 80)}`.{hint}"
        )

    def _about_unnamed(self) -> None:
        topic, draft = self._subjects.topic, self._draft
        if self._asked & {Intent.CRITICAL, Intent.OVERVIEW}:
            silos = any(
                word in self._question.text.lower()
                for word in ("silo", "bus", "only one", "single")
            )
            if Intent.OVERVIEW in self._asked:
                query = (
                    "MATCH (n:File) WHERE toLower(n.path) STARTS WITH 'readme' RETURN n.id AS id"
                )
                if readmes := [row["id"] for row in self._reader.read(query)]:
                    structure.overview(draft, target_of(self._reader, min(readmes)))
            structure.critical(draft, silos=silos)
            if Intent.OVERVIEW in self._asked:
                past.experts(draft, folder_target(self._reader, "."))
        elif self._earlier and (not topic or self._question.refers_back):
            self._about(self._antecedent(), topic)
        elif topic:
            self._about_description(topic)
        elif self._asked & {Intent.EXPERTS, Intent.CHANGES} and not self._points_back():
            self._asked &= {Intent.EXPERTS, Intent.CHANGES}
            self._about(folder_target(self._reader, "."), ())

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
        fitting = (target for kind in wants for target in self._earlier if target.kind == kind)
        return next(fitting, self._earlier[0])

    def _about_description(self, topic: list[str]) -> None:
        draft, asked = self._draft, self._asked
        if Intent.ISSUES in asked:
            hits = [
                hit
                for hit in described(self._evidence, topic, ("issue",))
                if hit["state"] == "open"
            ]
            if hits:
                draft.say("Open issues that match:", [draft.titled(hit) for hit in hits[:5]])
            return
        is_past = bool(asked & _ABOUT_THE_PAST or Intent.DECISIONS in self._question.intents)
        if is_past and not asked & _NEEDS_CALLS and self._about_changes(topic):
            return
        if hits := best_code(self._evidence, self._reader, topic):
            points = [
                draft.located(h) + (f': "{h["snippet"]}"' if h["snippet"] else "") for h in hits
            ]
            draft.say(f'The code that best matches "{" ".join(topic)}":', points)
            if asked:
                self._about(self._target(hits[0]), ())
        elif not is_past and len(topic) > 1:
            self._about_changes(topic)

    def _about_changes(self, topic: list[str], spelling: str = "") -> bool:
        """Answer from the changes whose titles say so. False if there are none."""
        draft = self._draft
        hits = described(self._evidence, topic, CHANGE_KINDS)
        hits = [
            h for h in hits if h["name_coverage"] >= 0.5 or (h["coverage"] == 1 and len(topic) > 1)
        ]
        hits = [hit for hit in hits if spelling in f"{title_of(hit)} {hit['snippet']}"]
        if Intent.ADDED in self._asked:
            best = max((hit["coverage"] for hit in hits), default=0)
            hits = [hit for hit in hits if hit["coverage"] == best and hit["kind"] != "issue"]
            hits.sort(key=lambda hit: hit["time"])
        else:
            hits = leading(hits)
        if not hits:
            return False
        points: dict[str, str] = {}
        for hit in hits[:6]:
            history = past.history_of(draft, self._target(hit))
            change = next(iter(history["prs"] or history["commits"]), None)
            if hit["kind"] == "commit" and change and change["sweeping"]:
                change = history["commits"][0]
            told = past.told(draft, change, history) if change else draft.titled(hit)
            points.setdefault((change or hit)["id"], told)
            if len(points) == _MOST_SUBJECTS:
                break
        order = ", oldest first" if Intent.ADDED in self._asked and len(points) > 1 else ""
        draft.say(f'The history says this of "{" ".join(topic)}"{order}:', list(points.values()))
        if Intent.EXPERTS in self._asked:
            past.experts(draft, self._target(hits[0]))
        return True

    def _target(self, node: Node) -> Target:
        return target_of(self._reader, node["id"])

    def _about(self, target: Target, topic: Sequence[str]) -> None:
        draft, asked, node = self._draft, self._asked, target.node
        history = cache(lambda: past.history_of(draft, target))
        impact = cache(lambda: structure.impact_of(draft, target))
        if node["kind"] == "person":
            past.changes(draft, history())
            past.areas(draft, target)
            return
        if node["kind"] in CHANGE_KINDS:
            if Intent.REVIEWERS in asked:
                past.reviewers(draft, history())
            if asked != {Intent.REVIEWERS}:
                past.change_itself(draft, history())
            asked = asked - _ABOUT_THE_PAST - {Intent.CALLEES, Intent.ISSUES}
        elif not asked or ("where" in self._question.text.lower() and not asked & _NEEDS_CALLS):
            only_where = Intent.WHERE in self._question.intents
            structure.explain(draft, target, with_calls=not only_where)
            if not asked and not only_where:
                past.last_changed(draft, history())
        wants_changes = Intent.CHANGES in asked and not asked & {
            Intent.EXPERTS,
            Intent.LAST_CHANGED,
        }
        if Intent.WHY in asked or (topic and (wants_changes or Intent.ADDED in asked)):
            past.why(draft, history(), topic)
        else:
            if wants_changes:
                past.changes(draft, history())
            if Intent.ADDED in asked:
                past.added(draft, history())
        if Intent.LAST_CHANGED in asked and not asked & _NEEDS_CALLS:
            past.last_changed(draft, history())
        if Intent.REVIEWERS in asked:
            past.reviewers(draft, history())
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
        if Intent.EXPERTS in asked:
            past.experts(draft, target)

    def _no_answer(self) -> str:
        name, topic = self._reader.checkout.name, " ".join(self._subjects.topic)
        if topic:
            words = shortened(topic, 80)
            return f'The graph of {name} has no answer: nothing in it matches "{words}".'
        if Intent.DECISIONS in self._question.intents:
            return f"No decision is remembered for {name}. `repobrain remember` stores one."
        return (
            "The question names nothing to look up. Name a function, a file, a pull request or a "
            "person, or describe the code. For follow-ups, ask both questions with --session NAME."
        )
