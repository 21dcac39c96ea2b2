"""What speaks against a change: reverts that it repeats, fixes that it undoes, and decisions."""

from __future__ import annotations

import re

from repobrain.analysis.file_roles import is_program
from repobrain.graph.context import Context
from repobrain.ingest.decisions.documents import instructs_agents, is_document
from repobrain.memory.operations import memories_about
from repobrain.model.history import FileChange
from repobrain.model.ids import file_id, name_id
from repobrain.model.project import Checkout
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.questions import ChangeWarning
from repobrain.queries.change.comparison import Comparison, touched_in
from repobrain.queries.change.fixes import fixes_undone
from repobrain.queries.change.keys import changed_names
from repobrain.queries.change.reverts import reverts_undone
from repobrain.queries.change.undoing import warning_of
from repobrain.queries.decisions.index import stems_of
from repobrain.queries.decisions.lookup import classes_around, decisions_binding
from repobrain.queries.reader import Reader
from repobrain.text.decisions import statement_of
from repobrain.text.injection import literal
from repobrain.text.words import indexed, stem

_MOST_OF_A_KIND = 5
_MOST_FILES = 40
_MOST_LINES = 100
_MOST_NAMES = 40
_FEW = 3
_NAME = re.compile(r"[A-Za-z_][\w-]*")
_QUOTED_CODE = re.compile(r"`([^`]+)`")
_TELLING = re.compile(r"[a-z][A-Z]|\w[_.-]\w|\w\(")  # more than a plain word
_MANIFEST = re.compile(r"\.(?:json|toml|lock)$")


def undone_by(reader: Reader, change: Comparison, *, thorough: bool) -> list[ChangeWarning]:
    """Reverts first. A hook has no time to be `thorough`, and reads only the files' own history."""
    reverts = reverts_undone(reader, change, anywhere=thorough)
    told = {each.sha for group in reverts for each in group}
    fixes = [
        each for each in fixes_undone(reader, change, by_blame=thorough) if each.sha not in told
    ]
    return [
        *(warning_of(reader, "reverted", group) for group in reverts[:_MOST_OF_A_KIND]),
        *(warning_of(reader, "undoes_fix", [each]) for each in fixes[:_MOST_OF_A_KIND]),
    ]


def decisions_at_stake(reader: Reader, change: Comparison) -> list[ShownDecision]:
    """Of the records and rules that bind the changed code, those that bear on this very change."""
    found: dict[str, ShownDecision] = {}
    for file in list(change.hunks)[:_MOST_FILES]:
        names = map(name_id, changed_names(change, file)[:_MOST_NAMES])
        binding = decisions_binding(reader, [*touched_in(file), file_id(file.path), *names])
        found |= {each["id"]: each for each in _bearing_on(change, file, binding)}
    return list(found.values())


def decision_warning(decision: ShownDecision) -> ChangeWarning:
    said, source = literal(statement_of(decision, 200)), literal(decision["label"])
    return {
        "kind": "decision",
        "text": f"Decided in {source}: {said}",
        "shas": [decision["sha"]] if decision["sha"] else [],
        "decision": decision["id"],
    }


def memories_at_stake(
    context: Context, checkout: Checkout, change: Comparison
) -> list[ShownMemory]:
    """Those about the very definitions first, then those about their classes, files and names."""
    touched = [node_id for file in change.files for node_id in touched_in(file)]
    names = [name for file in change.hunks for name in changed_names(change, file)[:_MOST_NAMES]]
    about = [*touched, *classes_around(touched), *map(file_id, change.paths), *map(name_id, names)]
    found = memories_about(context, checkout, about)
    return sorted(found, key=lambda memory: not any(s["id"] in touched for s in memory["about"]))


def _bearing_on(
    change: Comparison, file: FileChange, binding: list[ShownDecision]
) -> list[ShownDecision]:
    """Those that name an edited definition, or speak of what the edit spells.

    That one only governs the place is enough if few do, and it governs few places.
    """
    binding = [d for d in binding if d["path"]]  # a revert is judged by its lines
    edited = {*touched_in(file), *classes_around(touched_in(file))}
    # A shared record binds what its memory would.
    named = [d for d in binding if d["memory"] or not edited.isdisjoint(d["about"])]
    placed = [d for d in binding if d not in named and not is_document(file.path)]
    lines = " ".join([*change.removed(file)[:_MOST_LINES], *change.added(file)[:_MOST_LINES]])
    names, stems = set(_NAME.findall(lines)), set(map(stem, indexed(lines).split()))

    def is_spelled(decision: ShownDecision) -> bool:
        title = stems_of(decision["title"]).keys()
        code = (span for span in _QUOTED_CODE.findall(decision["text"]) if _TELLING.search(span))
        spans = (set(_NAME.findall(span)) for span in code)
        return 2 * len(title & stems) > len(title) or any(span <= names for span in spans if span)

    def is_about_the_place(decision: ShownDecision) -> bool:
        # A guide for contributors names settings only to say where things are.
        is_guide = decision["origin"] == "rule" and not instructs_agents(decision["path"] or "")
        is_named = file_id(file.path) in decision["about"]
        fits = is_program(file.path) or not (
            is_guide or (_MANIFEST.search(file.path) and not is_named)
        )
        return fits and len(decision["about"]) + len(decision["scope"]) <= _FEW

    own = [d for d in placed if file_id(file.path) in d["about"]]
    few = placed if len(placed) <= _FEW else own
    return [*named, *filter(is_spelled, placed), *filter(is_about_the_place, few)]
