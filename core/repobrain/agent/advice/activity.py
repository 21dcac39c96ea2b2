"""What was lately captured from conversations, and what was added to them."""

from __future__ import annotations

from itertools import islice

from repobrain.graph.context import Context
from repobrain.memory.access import Memories
from repobrain.memory.capture.forgotten import off_switch
from repobrain.model.ids import SymbolId
from repobrain.model.results.activity import Activity, Injected
from repobrain.queries.reading import stored_reader
from repobrain.system import hints

_SCANNED = 500


def activity(context: Context, limit: int) -> Activity:
    memories = Memories(context)
    checkout = memories.checkout
    # Only capture keeps the words that a memory came from.
    captured = [
        memories.describe(memory, store)
        for store in memories.filled
        for memory in store.newest(limit and max(limit, _SCANNED), superseded=True)
        if any(source.quote for source in memory.sources)
    ]
    captured.sort(key=lambda memory: -memory["said_at"])
    every = (
        Injected(
            time=entry["time"],
            tool=entry["tool"],
            session=entry["session"],
            hint=entry["hint"],
            kind=kind,
            id=name,
            text="",
        )
        for entry in hints.recorded(context.home, checkout.project)
        for kind, name in entry["remarks"]
    )
    # A digest has up to sixty memories, which would push out all else.
    latest = list(islice(every, 100 * limit or None))
    moments = list(dict.fromkeys((each["time"], each["session"], each["hint"]) for each in latest))
    shown = set(moments[: limit or None])
    injected = [each for each in latest if (each["time"], each["session"], each["hint"]) in shown]
    _add_texts(memories, injected)
    is_capturing = not off_switch(context.home, checkout.project).exists()
    return {
        "project": checkout.name,
        "captured": captured[: limit or None],
        "injected": injected,
        "off": [*hints.switched_off(context.home), *([] if is_capturing else ["capture"])],
        "truncated": len(shown) < len(moments) or 0 < limit < len(captured),
    }


def _add_texts(memories: Memories, injected: list[Injected]) -> None:
    """The log holds only ids, so that what is forgotten is gone from here too."""
    ids = sorted({each["id"] for each in injected})
    texts = {name: m.text for store in memories.filled for name, m in store.get(ids).items()}
    if reader := stored_reader(memories.context, memories.checkout):
        changes = (node for node in reader.nodes(ids) if node["kind"] in ("commit", "decision"))
        texts |= {n["id"]: f"{n.get('title') or n['subject']} ({n['label']})" for n in changes}
    texts["remember"] = "To remember the prompt's decision, if it lasts"
    for each in injected:
        callers = f"The callers of {SymbolId.parse(each['id']).address}"
        each["text"] = callers if each["kind"] == "caller" else texts.get(each["id"], "")
