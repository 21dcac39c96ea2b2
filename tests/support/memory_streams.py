"""Long streams of realistic memories, and their scoring through the real service."""

from collections import Counter
from pathlib import Path

STREAMS = Path(__file__).parents[1] / "memory" / "streams.txt"


def read_streams():
    """Each project's lines, as (labels, text)."""
    for part in STREAMS.read_text(encoding="utf-8").split("\n== ")[1:]:
        lines = (line.partition(": ") for line in part.splitlines()[1:] if line)
        yield [(labels.split(), text) for labels, _, text in lines]


def play_stream(lines, call):
    """`call(tool, **arguments)` works on an empty project."""
    ids, successors, tally = {}, {}, Counter()
    for labels, text in lines:
        if labels[0] == "?":
            found = [memory["id"] for memory in call("recall", question=text)["memories"]]
            if right := {ids[label] for label in labels[1:]}:
                first, early = (bool(right.intersection(found[:n])) for n in (1, 3))
                tally.update(questions=1, answer_first=int(first), answer_in_3=int(early))
            else:
                tally.update(unanswerable=1, quiet=int(not found))
            continue
        result = call("remember", text=text)
        ids[labels[0]] = result["memory"]["id"]
        shown = {memory["id"] for memory in result["superseded"] + result["nearest"]}
        for old in (ids[label] for label in labels[2:]):
            successors[old] = result["memory"]["id"]
            tally.update(outdated=1, offered=int(old in shown))
    marked_wrongly = set()
    for memory in call("list_memories", all=True, limit=0)["memories"]:
        rivals = {*memory["conflicts_with"], *memory["maybe_replaced_by"]}
        tally["memories"] += 1
        if memory["id"] not in successors:
            tally["wrongly_retired"] += bool(memory["superseded_by"])
            marked_wrongly |= {frozenset((memory["id"], r)) for r in rivals - successors.keys()}
        elif memory["superseded_by"]:
            tally["retired"] += 1
        else:
            tally["silently_old"] += successors[memory["id"]] not in rivals
    tally["marked_wrongly"] = len(marked_wrongly)
    return tally
