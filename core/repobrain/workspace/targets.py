"""Which member a question is about."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from repobrain.graph.context import Context
from repobrain.model.errors import TargetError, UsageError
from repobrain.model.project import Checkout
from repobrain.queries.names import name_node
from repobrain.queries.reading import current_reader
from repobrain.queries.targets import Target, candidates, outside_tests
from repobrain.system import git
from repobrain.text.targets import lines_named, parse
from repobrain.text.wording import listed, shortened
from repobrain.workspace.members import Members
from repobrain.workspace.uses import use_of

_CANDIDATES_SHOWN = 12


def members_of(context: Context) -> Members | None:
    """Those of the workspace that the caller chose, or is in a member of."""
    if workspace := context.chosen_workspace:
        return Members(context, [workspace])
    if not context.workspaces or (context.repo and context.checkout.is_former):
        return None
    return Members.around(context, context.asked_checkout)


def located(context: Context, text: str) -> tuple[Context, str]:
    """The context of the member that has the target, and the target as that member spells it."""
    members = members_of(context) if text else None
    if members is None:
        return context, text
    member, text = holder_of(members, text)
    return about(context, member), text


def holder_of(
    members: Members, text: str, among: Sequence[Checkout] | None = None
) -> tuple[Checkout, str]:
    """The member that has a target, and the target as it spells it.

    A bare name is the caller's own member's, or else one of `among`: by default, of those it uses.
    """
    context, here = members.context, members.here
    name, colon, rest = text.partition(":")
    is_marked = colon and rest[:1] not in ("", ":") and not re.fullmatch(r"[\d-]+", rest)
    if is_marked and (named := members.named(name)):
        return named, rest
    first, _ = lines_named(text)
    path = parse(first).path.replace("\0", "")
    place = context.folder / path
    if os.path.exists(place) and (holder := members.holding(place.resolve())) and holder != here:
        inside = place.resolve().relative_to(holder.root).as_posix()
        return holder, inside + text.partition(path)[2]
    if here and candidates(current_reader(context), first, context.folder):
        return here, text
    if among is None:
        among = [each for each in members.all if not here or (each != here and use_of(here, each))]
    owner = _owner(members, [each for each in among if each != here], first)
    return owner or here or _speller(members, text), text


def about(context: Context, member: Checkout) -> Context:
    """With a first line that names the member, unless it is the caller's own."""
    if not context.chosen_workspace and context.asked_checkout.id == member.id:
        return context
    context.preface = f"In {member.name}, at {member.root}."
    context.notify(context.preface)
    other = context.about(member)
    other.folder = member.root
    return other


def with_change(context: Context, base: str) -> Context:
    """From a workspace's folder, a diff is that of the one member which has any."""
    if not (workspace := context.chosen_workspace):
        return context
    members = Members(context, [workspace]).all
    changed = [member for member in members if _differs(member.root, base)]
    if len(changed) != 1:
        names = [member.root.name for member in changed or members]
        cause = "Several members have changes" if changed else "No member has a change"
        raise UsageError(f"{cause}.", f"Name one with `--repo`: {listed(names[:8], len(names))}.")
    return about(context, changed[0])


def _differs(root: Path, base: str) -> bool:
    is_ahead = git.commit_named(root, base) not in ("", git.commit_named(root, "HEAD"))
    return is_ahead or bool(git.ask(root, "status", "--porcelain"))


def _owner(members: Members, among: Sequence[Checkout], text: str) -> Checkout | None:
    found: list[tuple[Checkout, Target]] = []
    for member in among:
        if reader := members.reader(member):
            found += [(member, each) for each in candidates(reader, text, member.root)]
    likely = outside_tests([target for _, target in found])
    found = [(member, target) for member, target in found if any(target is t for t in likely)]
    is_shared_field = all(target.kind == "variable" for _, target in found) and text.isidentifier()
    if len({member.id for member, _ in found}) < 2 or is_shared_field:
        return found[0][0] if found else None
    lines = [f"  {member.short_name}:{target.address}  ({target.kind})" for member, target in found]
    cause = f"{text} is ambiguous. Name one of these:"
    raise TargetError(cause, "\n".join(lines[:_CANDIDATES_SHOWN]))


def _speller(members: Members, text: str) -> Checkout:
    for member in members.all:
        if (reader := members.reader(member)) and name_node(reader, text.removeprefix("name:")):
            return member
    raise TargetError(
        f"Nothing in this workspace is named {shortened(text, 80)}.",
        "\n".join(["`repobrain search` finds code by description.", *members.blind_spots]),
    )
