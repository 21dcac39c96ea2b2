"""The verdict on a change, with what is broken, what speaks against it and what it may lack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.model.results.questions import Broken, Changed, Impact
from repobrain.present.sections import FIRST, Columns, Paragraph, Row, Section, statement
from repobrain.present.spans import Cell, Span, aside, bad, doubt, for_people, good, spans_of
from repobrain.text.wording import counted, listed

_CHANGED_NAMED = 4
_WORTH_A_LINE = 0.12  # the chance of a file that may be forgotten


def verdict_sections(result: Impact) -> Iterator[Section]:
    totals, is_screen = result["totals"], result.get("detail", "screen") == "screen"
    yield statement(_verdict(result))
    if is_screen:
        yield statement(aside(_changes_in_short(result)))
    else:
        since = aside(f"since {result['base'][:8]}")
        yield Section("Changed", [*map(_changed, result["changed"])], since, totals["changed"])
    yield _broken(result)
    warnings = [Paragraph([for_people(doubt("! ")), each["text"]]) for each in result["warnings"]]
    yield Section("Warnings", warnings, rank=0.1, step=2)
    told = {each["path"] for each in result["broken"]}
    others = [each for each in result["also_change"] if each["path"] not in told]
    worthy = [each for each in others if each["likely"] or each["chance"] >= _WORTH_A_LINE]
    shown = worthy if is_screen else others
    rows = [
        Paragraph(
            [each["path"], doubt(" (likely)" if each["likely"] else ""), aside(f": {each['why']}")]
        )
        for each in shown
    ]
    is_likely = any(each["likely"] for each in shown)
    title = "You may have forgotten" if is_likely else "Perhaps also change"
    yield Section(title, rows, rank=0.5 if is_likely else 3.5, step=3)


def verdict_sentence(result: Impact) -> str:
    return "".join(span.text for span in spans_of(_verdict(result), "people"))


def _verdict(result: Impact) -> Cell:
    if result["verdict"] == "broken":
        others = {each["repo"]: each["totals"]["broken"] for each in result.get("elsewhere", ())}
        lines = counted(result["totals"]["broken"] + sum(others.values()), "line")
        where = [f"{count:,} in {repo}" for repo, count in others.items() if count]
        return [bad("Broken"), f": {lines} to mend", f", {listed(where)}." if where else "."]
    if result["verdict"] == "clear":
        warnings = counted(len(result["warnings"]), "warning")
        word = doubt(f"Clear, with {warnings}") if result["warnings"] else good("Clear")
        return [word, f": no fault was found in its {listed(result['checked'])}."]
    found = f" No fault was found in its {listed(result['checked'])}." if result["checked"] else ""
    return [doubt("Unchecked"), f": see the notes.{'' if result['broken'] else found}"]


def _changes_in_short(result: Impact) -> str:
    names = [
        node["label"] + ("" if node["status"] == "edited" else f" ({node['status']})")
        for node in sorted(result["changed"], key=lambda node: node["test"])[:_CHANGED_NAMED]
    ]
    return f"Changed since {result['base'][:8]}: {listed(names, result['totals']['changed'])}."


def _changed(node: Changed) -> Row:
    role = {"added": good, "removed": bad}.get(node["status"], doubt)
    place = Span(f"{node['path']}:{node['line']}" if "line" in node else "", "place")
    return Columns([role(node["status"]), node["label"], place])


def _broken(result: Impact) -> Section:
    rows = broken_rows(result["broken"])
    hidden = result["totals"]["broken"] - len(result["broken"])
    return Section(
        "Lines to mend",
        rows,
        total=len(rows) + hidden,
        rank=FIRST if len(rows) < 8 else 0,
        step=0.15,
    )


def broken_rows(broken: Sequence[Broken]) -> list[Row]:
    """One for each file and fault, with all of its lines. A fault is spelled out once."""
    groups: dict[tuple[str, str, str, bool], list[Broken]] = {}
    for each in broken:
        groups.setdefault(
            (each["path"], each["needs"], each["problem"], each["certain"]), []
        ).append(each)
    rows: list[Row] = []
    told = set()
    for (path, needs, problem, is_certain), group in groups.items():
        place = Span(f"{path}:{','.join(str(each['line']) for each in group)}", "place")
        fault = aside("" if (needs, problem) in told else f": {problem}")
        mark = for_people(bad("✗ ")) if is_certain else doubt("possibly ")
        rows.append(Paragraph([mark, place, f"  {needs}", fault]))
        told.add((needs, problem))
    return rows
