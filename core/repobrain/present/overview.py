"""`overview`: a project's parts, and the ways into it."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.model.results.common import BriefNode
from repobrain.model.results.overview import Entity, Overview, Part, Supporting
from repobrain.present.members import workspace_sections
from repobrain.present.nodes import name, place
from repobrain.present.sections import Columns, Paragraph, Row, Section, statement
from repobrain.present.spans import Cell, Span, aside, for_models, for_people, said, strong
from repobrain.text.wording import counted, listed, shortened

_PATHS_SHOWN = 3
_PART_STEP = 0.5  # the parts are what an overview is asked for


def overview(result: Overview) -> Iterator[Section]:
    totals = result["totals"]
    yield statement(said(result["title"], "strong"), "  ", aside(", ".join(result["languages"])))
    if about := result["about"]:
        yield statement(said(about["text"]), f" ({about['path']})")
    if "members" in result:
        yield from workspace_sections(result)
    elif not result["parts"]:
        yield statement("It has no files yet.")
    yield from _parts(result)
    entities = [*map(_entity, result["data_model"])]
    yield Section("Data", entities, total=totals["data_model"])
    if request := result["request"]:
        stops = [Columns([name(node), place(node)]) for node in request["nodes"]]
        yield Section("One request's way", stops, step=_PART_STEP)
    entries = [Columns([name(each), place(each), each["how"]]) for each in result["entry_points"]]
    yield Section("Entry points", entries, total=totals["entry_points"])
    routes = [Columns([name(route), place(route)]) for route in result["routes"]]
    yield Section("Routes", routes, total=totals["routes"])
    yield Section(for_people("Beside the code"), [*map(_supporting, result["supporting"])])


def overview_nodes(result: Overview) -> Iterator[BriefNode]:
    for part in result["parts"]:
        yield from (part, *part["names"], *part["experts"])
        yield from filter(None, [part["lately"]])
    yield from result["request"]["nodes"] if result["request"] else ()
    yield from (*result["entry_points"], *result["routes"])


def _parts(result: Overview) -> Iterator[Section]:
    """A section for each package that is divided into parts, and one for all other parts."""
    purposes = {each["path"]: each["purpose"] for each in result["packages"]}
    groups: dict[str, list[Part]] = {}
    for part in result["parts"]:
        is_divided = part["package"] in purposes and part["package"] != part["path"]
        groups.setdefault(part["package"] if is_divided else "", []).append(part)
    for package, parts in groups.items():
        others = "Other parts" if len(groups) > 1 else "Parts"
        purpose = purposes.get(package)
        remark = said(purpose["text"], "aside") if purpose else ""
        title = f"Parts of {package}/" if package else others
        yield Section(title, [*map(_part, parts)], remark, step=_PART_STEP)
    if more := result["totals"]["parts"] - len(result["parts"]):
        yield statement(aside(f"… {more:,} more"), for_people(aside("; --limit 0 shows all")))


def _part(part: Part) -> Row:
    sizes = [counted(part["files"], "file")] if part["kind"] == "folder" else []
    if part["routes"]:
        sizes.append(counted(part["routes"], "route"))
    does = {"serves": ", ".join(part["serves"]), "stores": _few(part["data"])}
    commit = None if part["purpose"] else part["lately"]
    facts: dict[str, Cell] = {
        **does,
        "holds": "" if any(does.values()) else ", ".join(part["contents"]),
        "defines": ", ".join(node["label"] for node in part["names"]),
        "needs": _few([each["path"] for each in part["depends_on"]]),
        "lately": [said(shortened(commit["subject"], 80)), " ", name(commit)] if commit else "",
    }
    details: list[Row] = [Paragraph(said(part["purpose"]["text"]))] if part["purpose"] else []
    details += [Columns([aside(key), fact]) for key, fact in facts.items() if fact]
    details.append(_whom_to_ask(part))
    return Paragraph([strong(part["label"]), for_people("  ", aside(", ".join(sizes)))], details)


def _whom_to_ask(part: Part) -> Row:
    """A model is told only of those who are still active."""
    people = [p["name"] if p["active"] else f"{p['name']} (inactive)" for p in part["experts"]]
    active = [person["name"] for person in part["experts"] if person["active"]]
    key = [for_people(aside("ask" if people else "")), for_models("ask" if active else "")]
    return Columns([key, [for_people(", ".join(people)), for_models(", ".join(active))]])


def _entity(entity: Entity) -> Row:
    refers = aside(f"→ {', '.join(entity['refers_to'])}" if entity["refers_to"] else "")
    return Columns([entity["name"], Span(f"{entity['path']}:{entity['line']}", "place"), refers])


def _supporting(kind: Supporting) -> Row:
    files = for_people(aside(counted(kind["files"], "file")))
    return Columns([[kind["role"], for_models(":")], _few(kind["folders"]), files])


def _few(paths: list[str]) -> str:
    return listed(paths[:_PATHS_SHOWN], len(paths))
