"""`history` and `experts`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from repobrain.model.results.common import BriefNode
from repobrain.model.results.questions import Area, CodeOwners, Entry, Expert, Experts, History
from repobrain.present.memory import memories_section
from repobrain.present.nodes import name, place, subject, title_of
from repobrain.present.sections import Columns, Paragraph, Row, Section, count, statement
from repobrain.present.spans import (
    Cell,
    aside,
    doubt,
    for_models,
    for_people,
    linked,
    said,
    strong,
)
from repobrain.text.prose import gist
from repobrain.text.wording import counted, listed

_GIST_LENGTH = 200
_NOTABLE_SHARE = 0.1
_LEAST_PERCENT = 0.005


def history(result: History) -> Iterator[Section]:
    totals = result["totals"]
    yield subject(result["target"])
    if not any(totals.values()):
        yield statement("No commit has changed this yet.")
    for title, entries, total in (
        ("Pull requests", result["prs"], totals.get("prs", 0)),
        ("Commits", result["commits"], totals.get("commits", 0)),
        ("Issues", result["issues"], totals.get("issues", 0)),
    ):
        yield Section(title, [*map(_entry, entries)], count(total), total)
    origin = result["origin"]
    if origin and origin["id"] not in {commit["id"] for commit in result["commits"]}:
        yield Section("First added", [_entry(origin)])
    if result["tickets"]:
        yield Section("Tickets", [Paragraph(", ".join(result["tickets"]))])
    changed = [Columns([name(node), place(node)]) for node in result["changed"]]
    total = totals.get("changed", 0)
    yield Section("Code that it changed", changed, count(total, "as named today"), total)
    yield memories_section(result["memories"])


def history_nodes(result: History) -> Iterator[BriefNode | None]:
    yield from (*result["commits"], *result["prs"], *result["issues"], result["origin"])
    yield from (*result["changed"], *result["people"])


def _entry(entry: Entry) -> Row:
    title = title_of(entry)
    if entry.get("pr"):
        title = title.removesuffix(f" (#{entry['pr']})")
    text: list[Cell] = [said(title)]
    if notes := ", ".join(_notes(entry)):
        text += ["  " if title else "", for_people(aside(f"({notes})")), for_models(notes)]
    more = gist(entry["body"], _GIST_LENGTH, besides=title)
    cells: list[Cell] = [name(entry), aside(entry["date"] or ""), entry["author"] or "", text]
    return Columns(cells, below=said(more, "aside"))


def _notes(entry: Entry) -> Iterator[str]:
    """What is not the usual about a change or an issue, and what it is tied to."""
    if (change := entry.get("change")) and change != "edited":
        yield change
    if (state := entry.get("state")) and state != "merged":
        yield state
    if entry.get("sweeping"):
        yield "sweeping"
    if entry.get("pr"):
        yield f"PR #{entry['pr']}"
    yield from (f"fixes issue #{number}" for number in entry.get("fixes", ()))
    if entry.get("reviewers"):
        yield f"reviewed by {listed(entry['reviewers'])}"
    if entry.get("fixed_by"):
        yield f"fixed by {entry['fixed_by']}"
    if entry.get("mentioned_by"):
        yield f"mentioned by {entry['mentioned_by']}"


def experts(result: Experts) -> Iterator[Section]:
    totals = result["totals"]
    yield subject(result["target"])
    if "areas" in result:
        yield Section("Knows best", [*map(_area, result["areas"])], total=totals["areas"])
    elif result["experts"]:
        yield Section("Ask", [*map(expert_row, result["experts"])], total=totals["experts"])
    else:
        yield statement("No person's commit has changed this yet.")
    yield Section("Code owners", [*map(_owners, result["code_owners"])])
    yield memories_section(result["memories"])


def experts_nodes(result: Experts) -> Iterator[BriefNode]:
    yield from people_with_evidence(result["experts"])
    yield from result.get("areas", ())


def people_with_evidence(people: Iterable[Expert]) -> Iterator[BriefNode]:
    for person in people:
        yield from (person, *person["evidence"])


def expert_row(person: Expert) -> Row:
    login = f" @{person['login']}" if person["login"] else ""
    share = f"{person['score']:>4.0%}" if person["score"] >= _LEAST_PERCENT else " <1%"
    seen = f"last active {person['last_active']}"
    cells: list[Cell] = [
        [linked(strong(person["name"]), person["url"]), aside(login)],
        for_people(share),
        _work(person),
        aside(seen) if person["active"] else [doubt(seen), for_models(" (inactive)")],
        [[name(change), " "] for change in person["evidence"]],
    ]
    return Columns(cells)


def _work(person: Expert) -> Cell:
    counts = [counted(person[key], key[:-1]) for key in ("commits", "reviews") if person[key]]
    feats = ["added it"] if person["added"] else []
    if _NOTABLE_SHARE <= person["wrote"] < 1:
        feats.append(f"began {person['wrote']:.0%} of the code")
    return [for_people(", ".join(counts + feats)), for_models(", ".join(counts), ",")]


def _area(area: Area) -> Row:
    last = for_people(aside(f"last {area['last_change']}"))
    return Columns([name(area), counted(area["commits"], "commit"), last])


def _owners(rule: CodeOwners) -> Row:
    return Columns(
        [" ".join(rule["owners"]), rule["pattern"], aside(f"{rule['path']}:{rule['line']}")]
    )
