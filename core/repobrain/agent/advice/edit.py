"""What binds the code that a tool edits."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.agent.advice.callers import left_behind
from repobrain.agent.advice.remarks import Adviser
from repobrain.agent.advice.undoing import undone_by
from repobrain.agent.advice.versions import Edited, edited_file
from repobrain.ingest.decisions.documents import is_document
from repobrain.memory.operations import memories_about
from repobrain.model.ids import file_id
from repobrain.model.results.advice import Advice, Remark, ToolEdit
from repobrain.model.results.decisions import ShownDecision
from repobrain.queries.decision_index import stems_of
from repobrain.queries.decisions import decisions_binding
from repobrain.text.words import indexed, stem

_BYTES = 1800
_MOST = 6
_MOST_OF_A_KIND = 3
_MOST_FILES = 8
_MOST_LINES = 100
_FEW_PLACES = 3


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
        found = ((d, file) for file in files for d in decisions_binding(reader, _code(file)))
        kinds.append(adviser.on_decisions(d for d, file in found if _bears_on(d, file)))
    new = (list(filter(adviser.is_new, remarks))[:_MOST_OF_A_KIND] for remarks in kinds)
    return adviser.advice(adviser.fitting((each for kind in new for each in kind), _BYTES, _MOST))


def _code(file: Edited) -> list[str]:
    return [*file.changed, file_id(file.path)]


def _bears_on(decision: ShownDecision, file: Edited) -> bool:
    """A decision that names many files and folders is about few of the edits there."""
    path = decision["path"]
    if path is None:  # a revert, which is judged by its lines
        return False
    is_declared = any("*" in each or f"/{path}".startswith(each) for each in decision["scope"])
    if (is_declared and decision["origin"] == "rule") or set(file.changed) & set(decision["about"]):
        return True
    if len(decision["about"]) + len(decision["scope"]) <= _FEW_PLACES:
        return not is_document(file.path)
    edited = indexed(*file.removed[:_MOST_LINES], *file.added[:_MOST_LINES]).split()
    title = stems_of(decision["title"]).keys()
    return 2 * len(title & map(stem, edited)) > len(title)


def _memories(adviser: Adviser, file: Edited) -> list[Remark]:
    found = memories_about(adviser.context, adviser.checkout, _code(file))
    # Those about the very definitions come before those about their file or folder.
    found.sort(key=lambda memory: not any(s["id"] in file.changed for s in memory["about"]))
    return adviser.on_memories(found)
