"""Nodes and chains, as every result shows them."""

from __future__ import annotations

from repobrain.model.kinds import CHANGE_KINDS
from repobrain.model.results.common import BriefNode, Chain, Node
from repobrain.present.sections import Section, statement
from repobrain.present.spans import Cell, Span, aside, doubt, linked, reference, said, strong

_VERBS = {"MAY_CALL": "may call", "EXECUTED": "was seen to run"}


def name(node: BriefNode) -> Span:
    label = reference(node["label"]) if node["kind"] in CHANGE_KINDS else Span(node["label"])
    return linked(label, node.get("url"))


def place(node: BriefNode, line: int | None = None) -> Span:
    """PATH:LINE, after MEMBER: where several are shown. Empty for a node without a line."""
    line = line or node.get("line")
    member = f"{node['repo'].rpartition('/')[2]}:" if "repo" in node else ""
    return Span(f"{member}{node['path']}:{line}" if line else "", "place")


def title_of(node: Node) -> str:
    return node.get("title") or node.get("subject") or ""


def subject(node: Node) -> Section:
    """The line that opens a result, and names its target."""
    detail = place(node) if "line" in node else said(title_of(node), "aside")
    return statement(linked(strong(node["label"]), node.get("url")), "  ", detail)


def chain(path: Chain) -> list[Cell]:
    """Such as: Ada ─authored→ PR #12 ─modified→ load. A guess is dashed, and says so."""
    parts: list[Cell] = [name(path["nodes"][0])]
    for edge, node in zip(path["edges"], path["nodes"][1:], strict=True):
        verb = _VERBS.get(edge["type"], edge["type"].lower().replace("_", " "))
        if edge.get("how") == "outside":
            verb += " through outside code"
        role, line = (doubt, "┄") if edge["type"] == "MAY_CALL" else (aside, "─")
        arrow = f"{line}{verb}→" if edge["target"] == node["id"] else f"←{verb}{line}"
        parts += [" ", role(arrow), " ", name(node)]
    return parts
