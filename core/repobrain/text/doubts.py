"""What speaks against a memory, in the words that every front end uses."""

from __future__ import annotations

from repobrain.model.results.memory import ShownMemory
from repobrain.text.wording import listed


def doubts(memory: ShownMemory) -> list[str]:
    newer = memory["maybe_replaced_by"]
    rivals = [other for other in memory["conflicts_with"] if other not in newer]
    found = {"may be replaced by": newer, "may conflict with": rivals}
    links = [f"{doubt} {listed(ids)}" for doubt, ids in found.items() if ids]
    return [*links, *record_doubts(memory)]


def record_doubts(memory: ShownMemory) -> list[str]:
    state = memory["record_state"]
    is_unsettled = memory["status"] == "active" and state not in ("", "accepted")
    return [f"has a record whose status is {state}"] if is_unsettled else []
