"""`ask`: a cited answer in prose, by a model where there is one, and else by rules."""

from __future__ import annotations

from dataclasses import dataclass

from repobrain.agent.ask import episodes
from repobrain.agent.ask.evidence import Evidence
from repobrain.agent.ask.lessons import Lessons
from repobrain.agent.ask.loop import Loop, Toolbox
from repobrain.agent.ask.members import asked_member, is_about_workspace
from repobrain.agent.ask.rules import project
from repobrain.agent.ask.rules.answer import plain_answer
from repobrain.agent.ask.rules.draft import Draft
from repobrain.agent.citations import Checked, check
from repobrain.graph.context import Context
from repobrain.model.errors import ModelError, UsageError
from repobrain.model.ports import ChatModel
from repobrain.model.results.ask import Asked, Prose, ProseEvent
from repobrain.model.results.overview import OVERVIEW, OVERVIEW_LIMIT
from repobrain.queries.reader import Reader
from repobrain.queries.reading import current_reader, in_both
from repobrain.workspace.overview import overview

_LONGEST_QUESTION = 4000
_LONGEST_EARLIER_ANSWER = 1200


def answer_question(
    context: Context, question: str, session: str, tools: Toolbox, *, no_llm: bool
) -> Asked:
    question = question.strip()
    if not question or len(question) > _LONGEST_QUESTION:
        raise UsageError(f"A question must have between 1 and {_LONGEST_QUESTION:,} characters.")
    if is_about_workspace(context, question):
        return _of_workspace(context)
    caller = context
    context, question = asked_member(caller, question, session)
    reader = current_reader(context)
    # Memory must be that of the project which the answer is about.
    context.checkout = reader.checkout
    if context is not caller:
        context.emit({"type": "member", "id": reader.checkout.id})
    if caller.preface:
        context.emit({"type": "notice", "text": caller.preface, "preface": True})
    model, context.model = None if no_llm else context.model, None
    evidence = Evidence(context)
    earlier = episodes.earlier_in(context, reader, session)
    turn = _Turn(evidence, reader, question, earlier, Lessons(evidence, reader.checkout))
    answer = (model and turn.by_model(model, tools)) or turn.by_rules()
    for citation in answer.citations if context.workspaces_of(reader.checkout) else ():
        citation.setdefault("repo", reader.checkout.name)
    cited = [citation["id"] for citation in answer.citations]
    result: Prose = {
        "project": reader.checkout.name,
        "answer": answer.text,
        "unsure": turn.unsure,
        "citations": answer.citations,
        "unverified": answer.unverified,
        "memories": [
            evidence.memories[i] for i in evidence.memories if i in cited or i in evidence.attached
        ],
        "paths": evidence.paths_for(cited),
        "queries": list(dict.fromkeys(q for step in evidence.steps for q in step["queries"])),
        "steps": evidence.steps,
        "model": context.settings.model.model if turn.tokens and context.settings.model else None,
        "tokens": turn.tokens,
        "revision": reader.meta.head or None,
        "truncated": turn.truncated,
        "blind_spots": [spot for spot in in_both(reader.meta) if spot in context.notices],
    }
    event: ProseEvent = {"type": "answer", **result}
    context.emit(event)
    if turn.grounded:
        turn.lessons.consolidate(answer.text)
    targets = [
        evidence.nodes[node_id] for node_id in evidence.focus if node_id in cited or turn.tokens
    ]
    used = [*targets, *answer.citations]
    episode = episodes.record(
        context, reader, session, (question, answer.text), used, evidence.steps
    )
    return {**result, "episode": episode, "learned": turn.lessons.saved}


def _of_workspace(context: Context) -> Asked:
    """No episode is kept, as one belongs to a member."""
    draft = Draft(evidence := Evidence(context))
    found = evidence.ask(OVERVIEW, overview, folder="", limit=OVERVIEW_LIMIT)
    project.members(draft, found)
    text, citations = draft.finish()
    result: Prose = {
        "project": found["project"],
        "answer": text,
        "unsure": False,
        "citations": citations,
        "unverified": [],
        "memories": [],
        "paths": [],
        "queries": [],
        "steps": evidence.steps,
        "model": None,
        "tokens": 0,
        "revision": None,
        "truncated": draft.truncated,
        "blind_spots": found["blind_spots"],
    }
    event: ProseEvent = {"type": "answer", **result}
    context.emit(event)
    return {**result, "episode": "", "learned": []}


@dataclass
class _Turn:
    """One question, and the two ways to answer it."""

    evidence: Evidence
    reader: Reader
    question: str
    earlier: episodes.EarlierTurns
    lessons: Lessons
    tokens: int = 0  # stays 0 unless a model wrote the answer
    grounded: bool = False  # a model wrote the answer from what tools returned
    truncated: bool = False
    unsure: bool = False

    def by_rules(self) -> Checked:
        draft = plain_answer(self.evidence, self.reader, self.question, self.earlier)
        text, citations = draft.finish()
        self.truncated, self.unsure = draft.truncated, draft.unsure
        return Checked(text, citations, [])

    def by_model(self, model: ChatModel, tools: Toolbox) -> Checked | None:
        evidence = self.evidence
        evidence.know(target.node for target in self.earlier.used)
        messages = [
            {"role": role, "content": text[:_LONGEST_EARLIER_ANSWER]}
            for turn in self.earlier.turns
            for role, text in zip(("user", "assistant"), turn, strict=True)
        ]
        loop = Loop(model, tools, evidence, self.lessons.remember)
        try:
            text = loop.run(self.reader.checkout.name, messages, self.question)
        except ModelError as error:
            evidence.context.notify(f"{error.cause} Answered without it. {error.next_step}".strip())
            return None
        self.tokens = max(loop.tokens, 1)
        checked = check(text, evidence, self.question)
        self.grounded = bool(evidence.steps)
        if self.grounded or (checked.citations and not checked.unverified):
            return checked
        # It looked nothing up, so its words are no answer about this repository.
        evidence.context.notify("The model did not consult the graph, so the rules answered first.")
        plain = self.by_rules()
        checked = check(text, evidence, self.question)
        text = f"{plain.text}\n\nThe model said, without looking anything up: {checked.text}"
        return Checked(text, plain.citations, checked.unverified)
