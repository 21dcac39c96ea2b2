"""`search` and `context` over the members of a workspace."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import log
from typing import NamedTuple

from repobrain.graph.context import Context
from repobrain.model.project import Checkout
from repobrain.model.results.context import TaskContext
from repobrain.model.results.questions import Search, SearchHit
from repobrain.queries import questions
from repobrain.queries.finding import task_context as tasks
from repobrain.queries.finding.search import fit_of
from repobrain.queries.texts import texts_of
from repobrain.text.targets import parse
from repobrain.text.words import STOP_WORDS, parts_of
from repobrain.workspace.members import Members
from repobrain.workspace.targets import about, located, members_of

_MOST_RANKED = 4  # members; each needs its whole index in memory
_MOST_WORDS = 40
_JUDGED = 3  # the hits by which a member's fit is judged
_WHOLE = 0.95  # a hit of the caller's own with this coverage settles it
_NEAR = 0.8  # of the best fit: a member that fits this well is shown too
_LEAD = 1.25  # how much better another member must fit than the caller's own


class Found(NamedTuple):
    """What one member has for a text."""

    member: Checkout
    result: Search

    @property
    def fit(self) -> float:
        """Unlike a hit's score, it can be compared between members."""
        best = self.result["hits"][:_JUDGED]
        return max((fit_of(hit) + hit["name_coverage"] / 2 for hit in best), default=0)

    @property
    def is_whole(self) -> bool:
        return any(hit["coverage"] >= _WHOLE for hit in self.result["hits"][:_JUDGED])

    def hits(self) -> list[SearchHit]:
        return [self._named(hit) for hit in self.result["hits"]]

    def _named(self, hit: SearchHit) -> SearchHit:
        named: SearchHit = {**hit, "repo": self.member.name}
        named["score"] = round(hit["score"] * self.fit, 3)
        if "line" not in hit:  # else its place names the member
            named["label"] = f"{self.member.short_name}:{hit['label']}"
        return named


def search(context: Context, text: str, limit: int, kinds: Sequence[str] = ()) -> Search:
    if not (members := members_of(context)):
        return questions.search(context, text, limit, kinds)
    found = _ask(members, text, lambda each: questions.search(each, text, limit, kinds))
    hits = sorted((hit for each in found for hit in each.hits()), key=lambda hit: -hit["score"])
    total = sum(each.result["totals"]["hits"] for each in found)
    absent = [each.result["not_in_code"] for each in found] or [[]]
    result: Search = {**found[0].result} if found else {"hits": [], "not_in_code": []}
    result["hits"] = hits[: limit or None]
    result["not_in_code"] = [word for word in absent[0] if all(word in each for each in absent)]
    result["totals"], result["truncated"] = {"hits": total}, total > len(result["hits"])
    if workspace := context.chosen_workspace:
        result["project"] = workspace.name
    members.report(result)
    return result


def task_context(context: Context, task: str, budget: int, limit: int) -> TaskContext:
    """That of the member which fits best, with the leads in others that fit nearly as well."""
    if not (members := members_of(context)) or not task.strip():
        return tasks.task_context(context, task, budget, limit)
    if parse(task.partition(":")[2] or task).number:
        return tasks.task_context(*located(context, task), budget, limit)
    found = by_fit(members, task)
    chosen = about(context, found[0].member if found else members.first())
    result = tasks.task_context(chosen, task, budget, limit)
    near = [each for each in found[1:] if each.fit >= _NEAR * found[0].fit]
    result["code_elsewhere"] = [hit for each in near for hit in each.hits()[:_JUDGED]]
    members.report(result)
    return result


def by_fit(members: Members, description: str) -> list[Found]:
    """The members with code that fits, the best first. The caller's own is favoured."""
    found = _ask(members, description, lambda each: questions.locate(each, description, _JUDGED))
    return sorted(found, key=lambda each: -each.fit * (_LEAD if each.member == members.here else 1))


def _ask(members: Members, text: str, question: Callable[[Context], Search]) -> list[Found]:
    """The caller's own member, and others unless that one has all the words in one place."""
    here = members.here
    found = [Found(here, question(members.context))] if here else []
    if found and found[0].is_whole:
        return found
    for member in _likeliest(members, members.besides(here) if here else members.all, text):
        with members.reading(member):
            quiet = replace(members.context, notices=[]).about(member)
            found.append(Found(member, question(quiet)))
    return found


def _likeliest(members: Members, among: Sequence[Checkout], text: str) -> list[Checkout]:
    """Those whose files spell most of the words that few members spell."""
    readers = list(filter(None, map(members.reader, among)))
    if len(readers) <= _MOST_RANKED:
        return [reader.checkout for reader in readers]
    words = [word for word in dict.fromkeys(parts_of(text)) if word not in STOP_WORDS]
    worth = dict.fromkeys((reader.checkout for reader in readers), 0.0)
    texts = {reader.checkout: texts_of(reader) for reader in readers}
    for word in words[:_MOST_WORDS]:
        files = {member: len(each.may_spell(word, derived=False)) for member, each in texts.items()}
        rarity = log(1 + len(files) / max(sum(map(bool, files.values())), 1))
        for member, count in files.items():
            share = count / len(texts[member].paths) if count else 0
            worth[member] += rarity * (bool(count) + share**0.5)
    ranked = sorted(worth, key=lambda member: -worth[member])
    if skipped := sum(map(bool, map(worth.get, ranked[_MOST_RANKED:]))):
        members.note(
            f"Only the {_MOST_RANKED} likeliest members were searched; {skipped} more spell some "
            "of the words. `--repo` names another."
        )
    return ranked[:_MOST_RANKED]
