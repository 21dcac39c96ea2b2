"""What binds the code that a tool edits."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.agent.advice.callers import left_behind
from repobrain.agent.advice.remarks import Adviser
from repobrain.agent.advice.undoing import undone_by
from repobrain.agent.advice.versions import Edited, edited_file
from repobrain.memory.operations import memories_about
from repobrain.model.ids import file_id
from repobrain.model.results.advice import Advice, Remark, ToolEdit
from repobrain.queries.decisions import decisions_binding

_BYTES = 1800
_MOST = 6
_MOST_OF_A_KIND = 3
_MOST_FILES = 8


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
        found = (d for file in files for d in decisions_binding(reader, _code(file)))
        # Whether a revert bears on this edit is told by its lines, above.
        kinds.append(adviser.on_decisions(d for d in found if d["path"]))
    new = (list(filter(adviser.is_new, remarks))[:_MOST_OF_A_KIND] for remarks in kinds)
    return adviser.advice(adviser.fitting((each for kind in new for each in kind), _BYTES, _MOST))


def _code(file: Edited) -> list[str]:
    return [*file.changed, file_id(file.path)]


def _memories(adviser: Adviser, file: Edited) -> list[Remark]:
    found = memories_about(adviser.context, adviser.checkout, _code(file))
    # Those about the very definitions come before those about their file or folder.
    found.sort(key=lambda memory: not any(s["id"] in file.changed for s in memory["about"]))
    return adviser.on_memories(found)
