"""Advice in a workspace, where a conversation's folder holds several members."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable, Sequence

from repobrain.agent.advice.remarks import Adviser
from repobrain.graph.context import Context
from repobrain.model.project import Checkout
from repobrain.model.results.advice import Advice, Remark, ToolEdit
from repobrain.text.injection import literal
from repobrain.text.words import parts_of
from repobrain.workspace.members import Members

_SECONDS = 0.4  # after which no further member is asked
_MOST = 6


def for_edits(
    context: Context,
    said: Collection[str],
    edits: Sequence[ToolEdit],
    advise: Callable[[Adviser], Advice],
) -> Advice:
    """That of the members which hold the edited files."""
    adviser = Adviser(context, said)
    if not (members := _members(adviser)):
        return advise(adviser)
    holders = (members.holding((context.folder / edit.path).resolve()) for edit in edits)
    others = [each for each in dict.fromkeys(holders) if each and each != members.here]
    return _joined(adviser, advise(adviser), _of_each(adviser, others, advise))


def for_prompt(
    context: Context, said: Collection[str], prompt: str, advise: Callable[[Adviser], Advice]
) -> Advice:
    """From the workspace's folder, each member's too: first of those that the prompt names."""
    adviser = Adviser(context, said)
    own = advise(adviser)
    if not (members := _members(adviser)) or members.here:
        return own
    words = set(parts_of(prompt))
    named = [each for each in members.all if words.issuperset(parts_of(each.root.name))]
    return _joined(adviser, own, _of_each(adviser, named or members.all, advise))


def _members(adviser: Adviser) -> Members | None:
    if workspace := adviser.context.chosen_workspace:
        return Members(adviser.context, [workspace])
    return Members.around(adviser.context, adviser.checkout)


def _of_each(
    adviser: Adviser, members: Iterable[Checkout], advise: Callable[[Adviser], Advice]
) -> list[tuple[Checkout, Remark]]:
    deadline = time.monotonic() + _SECONDS
    return [
        (member, remark)
        for member in members
        if time.monotonic() < deadline
        for remark in advise(adviser.of(member))["remarks"]
    ]


def _joined(adviser: Adviser, own: Advice, others: Iterable[tuple[Checkout, Remark]]) -> Advice:
    """Each member sees the workspace's memories and the user's, which are said once."""
    remarks = {each["text"]: each for each in own["remarks"]}
    for member, remark in others:
        text = f"- In {literal(member.root.name)}: {remark['text'].removeprefix('- ')}"
        remarks.setdefault(remark["text"], {**remark, "text": text})
    return adviser.advice(list(remarks.values())[: max(_MOST, len(own["remarks"]))])
