"""Which member of a workspace a question is about."""

from __future__ import annotations

from contextlib import suppress

from repobrain.agent.ask.episodes import last_asked
from repobrain.agent.ask.rules.question import ABOUT_THE_WHOLE, Question, read_question
from repobrain.graph.context import Context
from repobrain.model.errors import TargetError
from repobrain.model.project import Checkout
from repobrain.workspace.finding import by_fit
from repobrain.workspace.members import Members
from repobrain.workspace.targets import about, holder_of, members_of


def asked_member(context: Context, text: str, session: str) -> tuple[Context, str]:
    """Its context, and the question as that member spells it. Outside a workspace, both stay."""
    if not (members := members_of(context)):
        return context, text
    question = read_question(text)
    for name in question.names:
        with suppress(TargetError):
            member, spelled = holder_of(members, name, among=members.all)
            return about(context, member), text.replace(name, spelled)
    if session and (question.refers_back or not question.topic):
        last = max(members.all, key=lambda each: last_asked(context, each, session), default=None)
        return about(context, last or members.first()), text
    return about(context, _described(members, question)), text


def is_about_workspace(context: Context, text: str) -> bool:
    """Whether it asks, from the workspace's folder, what all of this is."""
    question = read_question(text)
    is_whole = bool(question.asked & ABOUT_THE_WHOLE) and not question.names
    return is_whole and bool(context.chosen_workspace) and not _named(context, question)


def _named(context: Context, question: Question) -> Checkout | None:
    members = members_of(context)
    return next(filter(None, map(members.named, question.topic)), None) if members else None


def _described(members: Members, question: Question) -> Checkout:
    if named := _named(members.context, question):
        return named
    found = by_fit(members, question.description) if question.topic else []
    return found[0].member if found else members.first()
