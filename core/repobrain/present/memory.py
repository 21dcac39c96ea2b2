"""Memories: the memory tools, and the section that other results end with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from repobrain.model.results import memory as results
from repobrain.model.results.memory import Occasion, ShownMemory
from repobrain.present.decisions import decisions_section
from repobrain.present.sections import (
    FIRST,
    Columns,
    FactLine,
    Paragraph,
    Row,
    Section,
    statement,
    tip,
)
from repobrain.present.spans import (
    Cell,
    Role,
    Span,
    aside,
    doubt,
    for_models,
    for_people,
    good,
    quotation,
    reference,
    said,
    strong,
)
from repobrain.text.decisions import decision_line
from repobrain.text.doubts import doubts
from repobrain.text.wording import counted, day, listed, shortened

# The characters of a memory that a model gets: where it asked for memories, and where it did not.
_LONGEST, _LONGEST_UNASKED = 2000, 600
_LONGEST_REASON, _LONGEST_UNASKED_REASON = 500, 200
_LONGEST_NEAREST = 80
_SUBJECTS_TOLD = 3


def memories_section(memories: Sequence[ShownMemory]) -> Section:
    """The memories that come unasked, with some code. A model gets them without their origin."""
    return Section("Memories", [_memory(memory, is_asked=False) for memory in memories])


def remembered(result: results.Remembered) -> Iterator[Section]:
    memory = result["memory"]
    rivals = result["candidates"]
    rival_ids = {rival["id"] for rival in rivals}
    others = [each for each in result["nearest"] if each["id"] not in rival_ids]
    older = [each for each in others if memory["id"] in each["maybe_replaced_by"]]
    rest = [each for each in others if each not in older]
    outcome = good("Already known" if result["repeat"] else "Remembered")
    yield Section(outcome, [_memory({**memory, "conflicts_with": []})], rank=FIRST)
    yield _section("Retired", result["superseded"])
    yield _section("May conflict with", map(_without_doubts, rivals))
    yield _section("May replace", map(_without_doubts, older))
    yield Section("Nearest", [*map(_nearest, rest)])
    yield decisions_section(result.get("decisions", []))
    yield from _to_commit(result["paths"])
    if result["superseded"]:
        yield tip(f"Undo with `repobrain memory restore {result['superseded'][0]['id']}`.")
    yield from _how_to_settle(memory["id"], [*rivals, *older], rest)


def _how_to_settle(
    new: str, doubted: Sequence[ShownMemory], nearest: Sequence[ShownMemory]
) -> Iterator[Section]:
    settle = f"repobrain memory settle {new}"
    if doubted:
        yield tip(
            f"Both are kept. `{settle} {doubted[0]['id']}` retires the second; "
            "add --both if both hold."
        )
    elif nearest:
        yield tip(f"If it replaces one of them: `{settle} {nearest[0]['id']}`.")


def recalled(result: results.Recalled) -> Iterator[Section]:
    has_record = any(decision["memory"] for decision in result.get("decisions", []))
    if not result["memories"] and not has_record:
        yield statement("No memory matches that.")
    elif not result["close"] and not has_record:
        yield statement(doubt("No memory is close to that. These are only loosely related."))
    rows: list[Row] = []
    for memory in result["memories"]:
        rows.append(_memory(memory))
        for earlier in map(_memory, memory.get("history", ())):
            text = [for_models("before: "), earlier.text]
            rows.append(Paragraph(text, earlier.details, is_nested=True))
    yield Section("", rows)
    if result["truncated"]:
        yield tip("… more match; --limit 0 shows all")
    yield decisions_section(result.get("decisions", []))
    lines = [*map(_in_one_line, result.get("other_memories", []))]
    lines += [Paragraph(for_models(decision_line(d))) for d in result.get("other_decisions", [])]
    yield Section(for_models("All the other current memories"), lines)


def _in_one_line(memory: ShownMemory) -> Row:
    marks = [*(["STALE"] if memory["stale"] else []), *doubts(memory)]
    marked = f" ({'; '.join(marks)})" if marks else ""
    return Paragraph(for_models(memory["id"], ": ", said(memory["text"]), marked))


def listing(result: results.Listed) -> Iterator[Section]:
    if not result["memories"]:
        yield statement(f"{result['project']} has no memories yet. Try `repobrain remember TEXT`.")
    yield _section("", result["memories"])._replace(total=result["total"])


def explained(result: results.Explained) -> Iterator[Section]:
    title = "Replaced by"
    for memory in result["memories"]:
        is_asked = memory["id"] == result["memory"]["id"]
        row = _memory(memory)
        occasions = [_occasion(memory, occasion) for occasion in memory["sources"]]
        row = row._replace(details=[*row.details, *occasions])
        yield Section("This memory" if is_asked else title, [row])
        if is_asked:
            title = "It replaced"
    yield _section("May conflict with", result["conflicts"])


def revised(result: results.Revised) -> Iterator[Section]:
    yield _section(for_people(good("Done")), result["memories"])
    yield from _to_commit(result.get("paths", []))


def shared(result: results.Shared) -> Iterator[Section]:
    yield _section(good("Shared"), result["memories"])
    yield from _to_commit(result["paths"])


def _to_commit(paths: Sequence[str]) -> Iterator[Section]:
    if paths:
        yield statement(f"Teammates get it once you commit and push {listed(paths)}.")


def forgotten(result: results.Erased) -> Iterator[Section]:
    yield statement(f"Erased {counted(len(result['forgotten']), 'memory', 'memories')}.")
    yield _section("Active again", result["memories"])


def imported(result: results.Imported) -> Iterator[Section]:
    memories = counted(result["imported"], "memory", "memories")
    yield statement(f"Imported {memories}; {result['unchanged']:,} already there.")


def captured(result: results.Captured) -> Iterator[Section]:
    memories = counted(len(result["memories"]), "new memory", "new memories")
    yield statement(f"Captured {memories} from {counted(result['messages'], 'message')}.")
    yield _section("", result["memories"])


def capture_switched(result: results.CaptureSwitched) -> Iterator[Section]:
    state = "on" if result["capture"] else "off"
    yield statement(f"Automatic capture is {state} for {result['project']}.")


def backups(result: results.BackupList) -> Iterator[Section]:
    if not result["backups"]:
        yield statement("No backups yet. The first memory starts one.")
        return
    rows = [
        Columns([day(file["time"]), counted(file["memories"], "memory", "memories"), file["path"]])
        for file in result["backups"]
    ]
    yield Section("", rows)
    yield tip("`repobrain memory import FILE` restores one.")


def _section(title: Cell, memories: Iterable[ShownMemory]) -> Section:
    return Section(title, [*map(_memory, memories)])


def _without_doubts(memory: ShownMemory) -> ShownMemory:
    """For under a heading that says how it stands."""
    return {**memory, "conflicts_with": [], "maybe_replaced_by": []}


def _memory(memory: ShownMemory, *, is_asked: bool = True) -> Paragraph:
    is_old = memory["status"] == "superseded"
    longest = _LONGEST if is_asked else _LONGEST_UNASKED
    text = [
        for_models(memory["id"], ": "),
        _words(memory["text"], "aside" if is_old else "plain", longest),
    ]
    origin: list[Cell] = _origin(memory)
    if not is_asked:
        origin = [for_people(fact) for fact in origin]
    derived = aside("derived" if memory["derived"] else "")
    facts = FactLine([for_people(reference(memory["id"])), *origin, derived])
    return Paragraph(text, [facts, *map(Paragraph, _standing(memory, is_asked=is_asked))])


def _origin(memory: ShownMemory) -> list[Cell]:
    """When it was said and by whom, what it is about, and how it was found."""
    who = " via ".join(filter(None, [memory["author"], memory["tool"]]))
    facts: list[Cell] = [aside(day(memory["said_at"])), aside(who)]
    if memory["scope"] == "global":
        facts.append([for_people(aside("global")), for_models("the user's, for all projects")])
    if memory["scope"] == "workspace":
        facts.append(aside("for the whole workspace"))
    if memory["record"]:
        facts.append([aside("shared as "), reference(memory["record"])])
    if subjects := [subject["name"] for subject in memory["about"]]:
        few = ", ".join(subjects[:_SUBJECTS_TOLD])
        facts.append([aside("about "), for_people(aside(listed(subjects))), for_models(few)])
    if found := memory.get("found"):
        why = aside(found["why"])
        facts.append(for_people(why) if found["by"] == "text" else why)
    return facts


def _standing(memory: ShownMemory, *, is_asked: bool) -> Iterator[Cell]:
    """Why it holds, and what speaks against it."""
    longest = _LONGEST_REASON if is_asked else _LONGEST_UNASKED_REASON
    reason = _words(memory["reason"], "aside", longest)
    if memory["status"] == "superseded":
        rule = for_people(aside(f" (rule: {memory['rule']})"))
        yield [
            _mark("superseded", "aside"),
            aside(f" by {memory['superseded_by']}: "),
            reason,
            rule,
        ]
    else:
        if memory["reason"]:
            yield [aside("reason: "), reason]
        if memory["stale"]:
            yield [_mark("stale", "doubt"), doubt(f", re-check: {memory['stale_reason']}")]
    yield from map(doubt, doubts(memory))
    if other := memory.get("overridden_by"):
        yield aside(f"overridden in this project by {other}")


def _mark(word: str, role: Role) -> Cell:
    """A word that must not be missed: in colour for a person, in capitals for a model."""
    return [for_people(Span(word, role)), for_models(word.upper())]


def _words(text: str, role: Role, longest: int) -> Cell:
    """Whole for a person, and shortened for a model."""
    return [for_people(said(text, role)), for_models(said(shortened(text, longest)))]


def _nearest(memory: ShownMemory) -> Row:
    """A glimpse for a person. A model is asked to judge it, and gets all of it."""
    glimpse = aside(shortened(memory["text"], _LONGEST_NEAREST))
    standing = [Paragraph(for_models(each)) for each in _standing(memory, is_asked=True)]
    text: Cell = [
        reference(memory["id"]),
        for_people(" ", glimpse),
        for_models(": ", said(shortened(memory["text"], _LONGEST))),
    ]
    return Paragraph(text, [FactLine([for_models(fact) for fact in _origin(memory)]), *standing])


def _occasion(memory: ShownMemory, occasion: Occasion) -> Row:
    session = f"session {occasion['session']}" if occasion["session"] else "a session"
    if occasion["author"]:
        session += f" of {occasion['author']}"
    walk: Cell = [
        strong(occasion["tool"]),
        f" → {session} → {memory['id']}, on {day(occasion['at'])}",
    ]
    if occasion["quote"] in ("", memory["text"]):
        return Paragraph(walk)
    return Paragraph(walk, [Paragraph(quotation(occasion["quote"], "aside"))])
