"""Paragraphs on the project as a whole, or on one of its folders."""

from __future__ import annotations

from repobrain.agent.ask.rules.draft import Draft
from repobrain.model.ids import file_id
from repobrain.model.results.common import BriefNode
from repobrain.model.results.overview import OVERVIEW, Overview, Part
from repobrain.present.members import needs_of
from repobrain.queries.structure.overview import overview
from repobrain.queries.targets import Target
from repobrain.text.wording import counted, listed, shortened

_PARTS_TOLD = 10
_ROUTES_TOLD = 40
_LONGEST_PURPOSE = 90


def overview_of(draft: Draft, folder: Target | str, *, for_routes: bool = False) -> Overview:
    limit = _ROUTES_TOLD if for_routes else _PARTS_TOLD
    return draft.evidence.ask(OVERVIEW, overview, folder=folder, limit=limit)


def layout(draft: Draft, found: Overview) -> None:
    if about := found["about"]:
        path = about["path"]
        source = BriefNode(id=file_id(path), kind="file", label=path, path=path)
        draft.say(f'{draft.cite(source)} says: "{shortened(about["text"], 300)}"')
    if parts := found["parts"]:
        total = found["totals"]["parts"]
        which = f"The main {len(parts)} of its" if total > len(parts) else "Its"
        draft.say(f"{which} {counted(total, 'part')}:", [_part(draft, part) for part in parts])
    if entries := found["entry_points"]:
        draft.say(f"It starts at {listed([draft.located(entry) for entry in entries[:2]])}.")


def members(draft: Draft, found: Overview) -> None:
    points = []
    for member in found["members"]:
        about, needs = member["about"], needs_of(member)
        point = member["repo"]
        point += f': "{shortened(about["text"], _LONGEST_PURPOSE)}"' if about else "."
        points.append(point + (f" It needs {needs}." if needs else ""))
    draft.say(f"The workspace {found['project']} has {counted(len(points), 'member')}:", points)


def _part(draft: Draft, part: Part) -> str:
    if purpose := part["purpose"]:
        return f'{draft.cite(part)}: "{shortened(purpose["text"], _LONGEST_PURPOSE)}"'
    names = draft.several(part["names"][:3], 3)
    return f"{draft.cite(part)}: {names or counted(part['files'], 'file')}"


def entry_points(draft: Draft, found: Overview) -> None:
    if entries := found["entry_points"]:
        draft.say("It starts at:", [f"{draft.located(e)}: {e['how']}" for e in entries[:6]])
    else:
        draft.say("No manifest names a command, and no `main` was found. It may be a library.")


def routes(draft: Draft, found: Overview) -> None:
    by_file: dict[str, list[str]] = {}
    for route in found["routes"]:
        by_file.setdefault(route["path"], []).append(draft.cite(route))
    if not by_file:
        draft.say("No route was found. It may use a framework whose routes are not read.")
        return
    total = found["totals"]["routes"]
    rest = "; `repobrain overview --limit 0` lists all" if total > len(found["routes"]) else ""
    points = [f"{path}: {', '.join(names)}" for path, names in by_file.items()]
    draft.say(f"It has {counted(total, 'route')}{rest}:", points)
