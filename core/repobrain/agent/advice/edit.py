"""What binds the code that a tool edits."""

from __future__ import annotations

import re
from collections.abc import Sequence

from repobrain.agent.advice.callers import left_behind
from repobrain.agent.advice.remarks import Adviser
from repobrain.agent.advice.undoing import undone_by
from repobrain.agent.advice.versions import Edited, edited_file
from repobrain.analysis.file_roles import is_program
from repobrain.ingest.decisions.documents import instructs_agents, is_document
from repobrain.memory.operations import memories_about
from repobrain.model.ids import file_id
from repobrain.model.results.advice import Advice, Remark, ToolEdit
from repobrain.model.results.decisions import ShownDecision
from repobrain.queries.decisions.index import stems_of
from repobrain.queries.decisions.lookup import decisions_binding
from repobrain.text.words import indexed, stem

_BYTES = 1800
_MOST = 6
_MOST_OF_A_KIND = 3
_MOST_FILES = 8
_MOST_LINES = 100
_FEW = 3
_NAME = re.compile(r"[A-Za-z_][\w-]*")
_QUOTED_CODE = re.compile(r"`([^`]+)`")
_TELLING = re.compile(r"[a-z][A-Z]|\w[_.-]\w|\w\(")  # more than a plain word
_MANIFEST = re.compile(r"\.(?:json|toml|lock)$")


def advise_on_edits(
    adviser: Adviser, edits: Sequence[ToolEdit], *, done: bool, binding: bool, callers: bool
) -> Advice:
    """`done` says that the edits are on disk already."""
    read = (edited_file(adviser, edit, done=done) for edit in edits[:_MOST_FILES])
    files = [file for file in read if file and file.before != file.after]
    reader, kinds = adviser.reader, list[list[Remark]]()
    if reader and callers:
        kinds.append(left_behind(adviser, reader, files))
    if reader and binding:
        kinds.append(undone_by(adviser, reader, files))
    if binding:
        kinds.append([remark for file in files for remark in _memories(adviser, file)])
    if reader and binding:
        found = (_bearing_on(file, decisions_binding(reader, _code(file))) for file in files)
        kinds.append(adviser.on_decisions({d["id"]: d for each in found for d in each}.values()))
    new = (list(filter(adviser.is_new, remarks))[:_MOST_OF_A_KIND] for remarks in kinds)
    return adviser.advice(adviser.fitting((each for kind in new for each in kind), _BYTES, _MOST))


def _code(file: Edited) -> list[str]:
    return [*file.changed, file_id(file.path)]


def _bearing_on(file: Edited, binding: list[ShownDecision]) -> list[ShownDecision]:
    """Those that name an edited definition, or speak of what the edit spells.

    That one only governs the place is enough if few do, and it governs few places.
    """
    binding = [d for d in binding if d["path"]]  # a revert is judged by its lines
    named = [d for d in binding if not set(file.changed).isdisjoint(d["about"])]
    placed = [d for d in binding if d not in named and not is_document(file.path)]
    lines = " ".join([*file.removed[:_MOST_LINES], *file.added[:_MOST_LINES]])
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


def _memories(adviser: Adviser, file: Edited) -> list[Remark]:
    found = memories_about(adviser.context, adviser.checkout, _code(file))
    # Those about the very definitions come before those about their file or folder.
    found.sort(key=lambda memory: not any(s["id"] in file.changed for s in memory["about"]))
    return adviser.on_memories(found)
