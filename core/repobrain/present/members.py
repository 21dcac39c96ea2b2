"""`overview` of a workspace."""

from __future__ import annotations

from collections.abc import Iterator

from repobrain.model.results.overview import Member, MemberLink, Overview
from repobrain.present.nodes import name, place
from repobrain.present.sections import Columns, Paragraph, Row, Section
from repobrain.present.spans import Span, aside, said, strong
from repobrain.text.wording import counted, listed, shortened

_PACKAGES_SHOWN = 3
_LONGEST_ABOUT = 160


def workspace_sections(result: Overview) -> Iterator[Section]:
    totals = result["totals"]
    yield Section("Members", [*map(_member, result["members"])], step=0.2)
    requests: list[Row] = [
        Columns([each["request"], Span(f"{member}:{each['path']}:{each['line']}", "place")])
        for each in result["unserved"]
        for member in [each["repo"].rpartition("/")[2]]
    ]
    yield Section("Requests that no member serves", requests, total=totals["unserved"])
    routes = [Columns([name(route), place(route)]) for route in result["uncalled"]]
    remark = aside("others may")
    yield Section("Routes that no member calls", routes, remark, totals["uncalled"])


def needs_of(member: Member) -> str:
    return "; ".join(map(_link, member["needs"]))


def _member(member: Member) -> Row:
    offers = [listed(member["offers"][:_PACKAGES_SHOWN], len(member["offers"]))]
    offers += [counted(member["routes"], "route")] if member["routes"] else []
    facts = {
        "offers": "; ".join(filter(None, offers)),
        "needs": needs_of(member),
        "ask": ", ".join(each["name"] for each in member["experts"] if each["active"]),
    }
    about = member["about"]
    details: list[Row] = (
        [Paragraph(said(shortened(about["text"], _LONGEST_ABOUT)))] if about else []
    )
    details += [Columns([aside(key), fact]) for key, fact in facts.items() if fact]
    return Paragraph([strong(member["repo"]), "  ", aside(", ".join(member["languages"]))], details)


def _link(link: MemberLink) -> str:
    parts = [listed(link["packages"][:_PACKAGES_SHOWN], len(link["packages"]))]
    parts += [counted(len(link["routes"]), "route")] if link["routes"] else []
    return f"{link['repo']} ({', '.join(filter(None, parts))})"
