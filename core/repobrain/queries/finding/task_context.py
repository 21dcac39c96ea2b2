"""All that bears on a task: the code to change, earlier changes, decisions, tests and people."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from repobrain.graph.context import Context
from repobrain.graph.schema import is_sweeping
from repobrain.memory.operations import memories_about, recall_unasked
from repobrain.model.errors import UsageError
from repobrain.model.ids import file_id, kind_of, path_of
from repobrain.model.kinds import CHANGE_KINDS
from repobrain.model.results.context import LONGEST_TASK, Lead, RelatedChange, TaskContext
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import ShownMemory
from repobrain.queries.decisions.lookup import decisions_binding, decisions_matching
from repobrain.queries.finding import indexing
from repobrain.queries.finding.leads import Leads
from repobrain.queries.finding.search import Hit, hits_of, ranker_for
from repobrain.queries.past.changes import PULLS, changes_to, neighbours
from repobrain.queries.past.experts import experts
from repobrain.queries.past.history import entries_of
from repobrain.queries.ranking import weights
from repobrain.queries.reader import Reader, Step
from repobrain.queries.reading import answer, in_both, target_named
from repobrain.text.targets import parse
from repobrain.text.wording import listed, shortened

if TYPE_CHECKING:
    from repobrain.queries.ranking.ranker import Ranker

_LIKELIEST = 5  # the pieces of code whose tests, people and decisions are given
_OTHERS_LISTED = 5
_REVERT = re.compile(r"\W*(\w+\W+)?(revert|roll(ed)? ?back|back(ed)? out)", re.IGNORECASE)
_LEAST_LIKENESS = 0.45
_LEAST_DECISION_SCORE = 0.45


def task_context(context: Context, task: str, budget: int, limit: int) -> TaskContext:
    task = task.removeprefix("\ufeff").strip()
    if not task:
        raise UsageError("context needs a task.", "Give it in words, as #12, or on stdin with -.")
    if len(task) > LONGEST_TASK:
        context.notify(f"Only the first {LONGEST_TASK:,} characters of the task were read.")

    def read(reader: Reader) -> TaskContext:
        text, own = _text_of(context, reader, task[:LONGEST_TASK])
        ranker = ranker_for(reader, text)
        leads = Leads(reader, ranker)
        code = leads.code(limit)
        likeliest = code[:_LIKELIEST]
        ids = [lead["id"] for lead in likeliest]
        others = min(limit or _OTHERS_LISTED, _OTHERS_LISTED)
        known = experts(reader, [*ids[:3], *(file_id(path_of(i)) for i in ids[:1])], min(others, 3))
        changes, chains = _changes(reader, ranker, likeliest, own, others)
        return {
            "task": shortened(ranker.query.title, 200),
            "budget": budget,
            "unsure": leads.is_unsure,
            "code": code,
            "changes": changes,
            "memories": _memories(context, reader, text, ids)[:others],
            "decisions": _decisions(reader, text, ids)[:others],
            "tests": leads.tests(likeliest, others),
            "experts": known["experts"],
            "paths": [*leads.paths(code), *reader.paths(chains), *known["paths"]],
            "blind_spots": indexing.keep_up(context, reader, ranker),
        }

    result = answer(context, read, in_both)
    result["truncated"] = False  # every list is a choice of the best, not a cut of a whole
    return result


def _text_of(context: Context, reader: Reader, task: str) -> tuple[str, str]:
    """The task's words, and the id of the issue or pull request that they are from, if any."""
    if not parse(task).number or task.isdigit():
        return task, ""
    node = target_named(context, reader, task).node
    if not node["title"]:
        raise UsageError(
            f"The graph has no text for {node['label']}: only commit messages name it.",
            "Paste its text, or run `repobrain auth login github` and ingest again.",
        )
    return f"{node['title']}\n{node['body']}", node["id"]


def _changes(
    reader: Reader, ranker: Ranker, code: Sequence[Lead], own: str, limit: int
) -> tuple[list[RelatedChange], list[tuple[str, list[Step]]]]:
    """Those that read like the task, above all if they changed the same code; and its reverts."""
    if not ranker.query.words:
        return [], []
    ranking = ranker.rank(ranker.index.of_kinds(CHANGE_KINDS), weights.CHANGE, 60)
    alike: dict[str, Hit] = {hit.id: hit for hit in hits_of(reader, ranker, ranking)}
    ids = [lead["id"] for lead in code]
    files = [file_id(path_of(node_id)) for node_id in ids[:2]]
    focused = [c for c in changes_to(reader, [*ids, *files]) if not is_sweeping(c.size, c.files)]
    touched = {change.id: change.modified for change in focused}
    reverts = {c.id for c in focused if _REVERT.match(c.title) and c.modified in ids}
    pulls = neighbours(reader, (c for c in reverts if kind_of(c) == "commit"), PULLS)
    reverts -= {commit for commit, around in pulls.items() if reverts & set(around)}
    worth = Counter[str]()
    for node_id, hit in alike.items():
        is_code = node_id in touched and kind_of(touched[node_id]) != "file"
        nearness = 0.5 if is_code else 0.25 * (node_id in touched)
        likeness = min(hit.signals["title_text"] * 0.3 + hit.coverage, 1) * hit.score
        if likeness + nearness / 2 >= _LEAST_LIKENESS and (nearness or hit.in_name):
            worth[node_id] = round(1000 * (likeness + nearness))
    worth.update(dict.fromkeys(reverts, 800))
    del worth[own]
    changes: list[RelatedChange] = []
    chains = []
    for entry in entries_of(reader, [node_id for node_id, _ in worth.most_common(limit)]):
        node_id, reasons = entry["id"], []
        if node_id in touched:
            reasons.append(f"changed {reader.node(touched[node_id])['label']}")
            chains.append((node_id, [Step(node_id, "MODIFIED", touched[node_id])]))
        if node_id in alike:
            reasons.append(f"mentions {listed(ranker.words.words_in(alike[node_id].row)[:3])}")
        is_revert = bool(_REVERT.match(entry.get("title") or entry.get("subject", "")))
        changes.append({**entry, "why": "; ".join(reasons), "revert": is_revert})
    return changes, chains


def _memories(context: Context, reader: Reader, text: str, code: list[str]) -> list[ShownMemory]:
    # Memory must be that of the project which the answer is about.
    context.checkout = reader.checkout
    about = memories_about(context, reader.checkout, [*code, *map(file_id, map(path_of, code))])
    recalled = recall_unasked(context, text, _OTHERS_LISTED)
    return list({memory["id"]: memory for memory in (*about, *recalled)}.values())


def _decisions(reader: Reader, text: str, code: list[str]) -> list[ShownDecision]:
    alike = [d for d in decisions_matching(reader, text) if d["score"] >= _LEAST_DECISION_SCORE]
    return list({d["id"]: d for d in (*decisions_binding(reader, code), *alike)}.values())
