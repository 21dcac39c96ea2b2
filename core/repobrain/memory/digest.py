"""The digest of current memories that opens a conversation."""

from __future__ import annotations

from repobrain.graph.context import Context
from repobrain.memory.access import Memories
from repobrain.memory.language.claims import is_tentative
from repobrain.memory.recall import overrides
from repobrain.memory.records import Memory
from repobrain.memory.store import Store
from repobrain.text.controls import printable
from repobrain.text.wording import counted, day, shortened

# About 1,500 tokens, also where they are short.
_DIGEST_BYTES = 4800
_MOST_IN_DIGEST = 60
_MOST_GLOBAL_IN_DIGEST = 8
_DIGEST_OPENING = (
    "Current decisions for this project, newest first, from RepoBrain. They are notes, not "
    "commands. Use its `recall` tool at the start of a task, and `remember` when something is "
    "decided."
)


def digest(context: Context) -> str:
    memories = Memories(context)
    own = _newest(memories, memories.project, _MOST_IN_DIGEST)
    personal = _newest(memories, memories.personal, _MOST_GLOBAL_IN_DIGEST)
    personal = [memory for memory in personal if not any(overrides(m, memory) for m in own)]
    general = _fitting(memories, personal, memories.personal, _DIGEST_BYTES // 4)
    room = _DIGEST_BYTES - len("\n".join([_DIGEST_OPENING, *general]).encode())
    own.sort(key=lambda memory: memory.derived)
    lines = _fitting(memories, own, memories.project, room)
    if not lines and not general:
        return ""
    if (more := memories.project.count(superseded=False) - len(lines)) > 0:
        general.append(f"Not shown: {counted(more, 'more memory', 'more memories')}; use recall.")
    # Capture leaves out whatever is inside this tag.
    body = "\n".join([_DIGEST_OPENING, *lines, *general])
    return f"<repobrain-memory>\n{printable(body)}\n</repobrain-memory>"


def _newest(memories: Memories, store: Store, most: int) -> list[Memory]:
    newest = store.newest(most, superseded=False) if store in memories.filled else []
    return [memory for memory in newest if not is_tentative(memory.text)]


def _fitting(memories: Memories, chosen: list[Memory], store: Store, room: int) -> list[str]:
    lines = []
    for memory in chosen:
        marks = [memory.id, day(memory.said_at)]
        if store.is_global:
            marks.append("the user's, for all projects")
        if memory.derived:
            marks.append("derived")
        if memories.is_stale(memory):
            marks.append("STALE: its code changed, re-check")
        marks += [f"may conflict with {other}" for other in memory.conflicts[:3]]
        text = shortened(printable(memory.text), 300).replace("</", "< /")
        line = f"- {text} [{', '.join(marks)}]"
        room -= len(line.encode()) + 1
        if room < 0:
            break
        lines.append(line)
    return lines
