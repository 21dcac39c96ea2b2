"""`impact`, with what it reaches in the other members of a workspace."""

from __future__ import annotations

from repobrain.graph.context import Context
from repobrain.model.results.questions import DEPTH, Impact
from repobrain.queries.change.verdict import Assessment, assess_checkout
from repobrain.queries.questions import trace
from repobrain.queries.reach.impact import Trail
from repobrain.queries.reader import Reader
from repobrain.queries.reading import answer
from repobrain.queries.targets import Target
from repobrain.system import git
from repobrain.text.wording import listed
from repobrain.workspace.elsewhere import travel
from repobrain.workspace.members import Members


def impact(context: Context, target: Target | str, limit: int, depth: int = DEPTH) -> Impact:
    def read(reader: Reader) -> Impact:
        result, trail = trace(context, reader, target, limit, depth)
        add_elsewhere(context, result, trail, None, limit)
        return result

    return answer(context, read)


def impact_of_diff(context: Context, base: str, limit: int, depth: int = DEPTH) -> Impact:
    def read(reader: Reader) -> Impact:
        with git.Blobs(reader.checkout.root) as objects:
            change = assess_checkout(context, reader, base, objects, depth, limit)
            add_elsewhere(context, change.impact, change.trail, change, limit)
        return change.impact

    return answer(context, read)


def add_elsewhere(
    context: Context, result: Impact, trail: Trail, change: Assessment | None, limit: int
) -> None:
    """Outside a workspace, the result stays as it is."""
    members = Members.around(context, trail.calls.reader.checkout)
    if members is None:
        return
    visits = travel(members, trail, change, result["depth"], limit)
    result["elsewhere"] = elsewhere = [visit.found for visit in visits]
    result["blind_spots"] = [*result["blind_spots"], *members.blind_spots]
    result["truncated"] = any(visit.trail.calls.reader.truncated for visit in visits)
    if change is None or not change.change.files:
        return
    doubts = [spot for spot in members.blind_spots if spot.startswith("The member ")]
    for each in elsewhere:
        broken = {(line["path"], line["line"]) for line in each["broken"]}
        names = [
            f"`{match['word']}`"
            for match in each["text_matches"]
            if match["role"] in ("code", "data") and (match["path"], match["line"]) not in broken
        ]
        if names := list(dict.fromkeys(names)):
            doubts.append(f"{each['repo']} still spells {listed(names[:3], len(names))}.")
        if not all(line["certain"] for line in each["broken"]):
            doubts.append(f"It is not certain whether some lines of {each['repo']} still fit.")
    result["unchecked"] = [*result["unchecked"], *doubts]
    result["blind_spots"] += doubts
    if any(line["certain"] for each in elsewhere for line in each["broken"]):
        result["verdict"] = "broken"
    elif doubts and result["verdict"] == "clear":
        result["verdict"] = "unchecked"
