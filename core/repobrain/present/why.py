"""`why`: some lines, and the changes that wrote them."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.model.results.common import BriefNode
from repobrain.model.results.why import LineCause, Why
from repobrain.present.decisions import decisions_section
from repobrain.present.memory import memories_section
from repobrain.present.nodes import name
from repobrain.present.sections import FactLine, Listing, Paragraph, Row, Section, statement
from repobrain.present.spans import aside, for_people, linked, quotation, said, strong
from repobrain.text.decisions import line_numbers, part_in
from repobrain.text.wording import shortened

_LONGEST_TITLE = 160


def why(result: Why) -> Iterator[Section]:
    target, first, last = result["target"], result["first_line"], result["last_line"]
    lines = f"{target['path']}:{first}-{last}" if last > first else f"{target['path']}:{first}"
    inside = "" if target["kind"] == "file" else target["label"]
    yield statement(linked(strong(lines), target.get("url")), "  ", aside(inside))
    yield Section("", [Listing(result["excerpt"], first)], rank=1)
    changes = [*map(_change, result["changes"])]
    yield Section("Changes", changes, total=result["totals"]["changes"])
    if result["uncommitted_lines"]:
        yield statement(strong("Not committed yet: "), line_numbers(result["uncommitted_lines"]))
    elif not changes:
        yield statement("No commit that wrote this was found.")
    yield memories_section(result["memories"])
    yield decisions_section(result["decisions"])


def why_nodes(result: Why) -> Iterator[BriefNode | None]:
    for change in result["changes"]:
        yield from (change["commit"], change["pr"], change["author"], *change["issues"])


def _change(change: LineCause) -> Row:
    author = change["author"]["label"] if change["author"] else ""
    details: list[Row] = [
        FactLine([aside(change["date"] or ""), aside(author), aside(part_in(change))])
    ]
    if change["reason"]:
        details.append(Paragraph(quotation(change["reason"])))
    if pr := change["pr"]:
        title = said(_new_title(pr, change))
        is_told = pr.get("title") == change["title"]  # a large one's says little of these lines
        details.append(
            Paragraph([aside("in "), name(pr), " ", title if is_told else for_people(title)])
        )
    for issue in change["issues"]:
        title = said(_new_title(issue, change))
        details.append(Paragraph([aside("fixes "), name(issue), for_people(" ", title)]))
    subject = said(shortened(change["subject"], _LONGEST_TITLE), "strong")
    return Paragraph([name(change["commit"]), " ", subject], details)


def _new_title(node: BriefNode, change: LineCause) -> str:
    """Its title, unless the commit's subject already says that."""
    title = node.get("title") or ""
    return "" if change["subject"].startswith(title) else shortened(title, _LONGEST_TITLE)
