"""Paragraphs on the change behind a line or a value, and on the one that removed something."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.agent.ask.rules.draft import Draft
from repobrain.model.results.why import WHY, Cause
from repobrain.queries.finding.search import best_line
from repobrain.queries.past import why as blaming
from repobrain.queries.past.causes import steps_to
from repobrain.queries.past.removed import removal_of
from repobrain.queries.reader import Reader
from repobrain.queries.targets import Target
from repobrain.text.decisions import line_numbers, part_in
from repobrain.text.wording import listed, shortened
from repobrain.text.words import parts_of, stem

_TOLD = 3


def of_lines(draft: Draft, lines: Target | str, most: int = _TOLD) -> bool:
    """`lines` is PATH:LINE, or a short definition. False if no commit wrote them."""
    found = draft.evidence.ask(WHY, blaming.why, target=lines, limit=most)
    changes, pending = found["changes"], found["uncommitted_lines"]
    place = draft.located(found["target"], found["first_line"])
    if changes:
        shown = f" `{shortened(found['excerpt'][0], 90)}`" if len(found["excerpt"]) == 1 else ""
        points = [f"{_told(draft, change)} It {part_in(change)}." for change in changes]
        draft.say(f"{place}{shown} comes from:", points)
    if pending:
        draft.say(f"Not committed yet: {line_numbers(pending)} of {place}.")
    return bool(changes or pending)


def of_value(draft: Draft, reader: Reader, target: Target, words: Sequence[str]) -> bool:
    """The change that put one of those words into a definition. False if none is there."""
    for word in words:
        if changes := blaming.origin_of_value(reader, target, word)[:_TOLD]:
            draft.evidence.prove(blaming.paths_to(reader, changes))
            opening = f"`{word}` was put into {draft.located(target.node)} by:"
            draft.say(opening, [_told(draft, change) for change in changes])
            return True
    return False


def of_matching_line(draft: Draft, reader: Reader, target: Target, topic: Sequence[str]) -> bool:
    """The change behind the line of a definition that speaks of the topic, if one does."""
    node = target.node
    # The words that name the definition found it, and say nothing of which line is meant.
    own = {stem(word) for word in parts_of(f"{node.get('local')} {node['path']}")}
    stems = {stem(word) for word in parts_of(" ".join(topic))} - own
    span = (node.get("line", 1), node.get("end_line", 10**6))
    line, text = best_line(reader, node["path"], span, stems)
    is_about = not stems.isdisjoint(map(stem, parts_of(text)))
    return is_about and of_lines(draft, f"{reader.checkout.root / node['path']}:{line}", 2)


def removal(draft: Draft, reader: Reader, name: str) -> bool:
    if not (found := removal_of(reader, name)):
        return False
    draft.evidence.prove(reader.paths((step.source, [step]) for step in steps_to(found)))
    if found["moved_to"]:
        opening = f"{found['path']} was moved to {found['moved_to']} by"
    elif found["what"] == "word":
        opening = f'Most of the code that spelled "{found["name"]}" was removed by'
    else:
        where = f" from {found['path']}" if found["what"] == "definition" else ""
        opening = f"`{found['name']}` was removed{where} by"
    left = f" It is still spelled in {listed(found['remains'][:3])}." if found["remains"] else ""
    draft.say(f"{opening} {_told(draft, found)}{left}")
    return True


def _told(draft: Draft, change: Cause) -> str:
    facts = [draft.cite(node) for node in (change["pr"], change["author"]) if node]
    facts += filter(
        None, [change["date"], *(f"fixed {draft.cite(i)}" for i in change["issues"][:2])]
    )
    reason = f': "{shortened(change["reason"], 240)}"' if change["reason"] else "."
    title = shortened(change["title"], 110)
    return f'{draft.cite(change["commit"])} "{title}" ({", ".join(facts)}){reason}'
