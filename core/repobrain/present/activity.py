"""What the hooks did, and their switches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from repobrain.model.results.activity import Activity, Injected, Switches
from repobrain.model.results.advice import Hint
from repobrain.model.results.memory import ShownMemory
from repobrain.present.sections import Columns, Paragraph, Row, Section, tip
from repobrain.present.spans import aside, doubt, good, reference, said
from repobrain.text.wording import ago, listed, shortened

_HINTS: dict[Hint, str] = {
    "digest": "Current decisions, as a conversation starts",
    "prompt": "Memories and decisions that bear on a prompt",
    "edit": "What binds the code that is edited, and fixes that an edit undoes",
    "callers": "Callers that an edit left behind",
}
_MOMENTS = {"digest": "at the start", "prompt": "at a prompt", "edit": "at an edit"}
_SHOWN_AT_ONCE = 4
_LONGEST = 160


def activity(result: Activity) -> Iterator[Section]:
    nothing = [Paragraph(aside("nothing yet"))]
    yield Section("Captured", [*map(_captured, result["captured"])] or nothing)
    yield Section("Added to conversations", [*_moments(result["injected"])] or nothing)
    if result["truncated"]:
        yield tip("… there is more; --limit 0 shows all")
    if result["off"]:
        yield Section("Switched off", [Paragraph(doubt(listed(result["off"])))])
    if result["captured"] or result["injected"]:
        yield tip(
            "To correct a memory: `repobrain memory forget ID`, or `remember --supersedes ID`."
        )
    else:
        yield tip("`repobrain doctor` checks that your AI tools are wired.")


def switches(result: Switches) -> Iterator[Section]:
    rows = [
        Columns([hint, doubt("off") if hint in result["off"] else good("on"), aside(job)])
        for hint, job in _HINTS.items()
    ]
    yield Section("", rows)


def _captured(memory: ShownMemory) -> Row:
    replaced = aside(" (replaced)" if memory["superseded_by"] else "")
    text = [said(shortened(memory["text"], _LONGEST)), replaced]
    return Columns([reference(memory["id"]), aside(ago(memory["said_at"])), memory["tool"], text])


def _moments(injected: Sequence[Injected]) -> Iterator[Row]:
    moments = groupby(injected, lambda each: (each["time"], each["tool"], each["hint"]))
    for (moment, tool, hint), group in moments:
        remarks = list(group)
        details = [*map(_remark, remarks[:_SHOWN_AT_ONCE])]
        if more := len(remarks[_SHOWN_AT_ONCE:]):
            details.append(Paragraph(aside(f"… {more} more; --json lists all")))
        yield Paragraph([f"{tool} {_MOMENTS[hint]}", aside(f", {ago(moment)}")], details)


def _remark(remark: Injected) -> Row:
    what = reference(remark["id"]) if remark["kind"] == "memory" else aside(remark["kind"])
    text = shortened(remark["text"], _LONGEST)
    return Columns([what, said(text) if text else aside("(gone since)")])
