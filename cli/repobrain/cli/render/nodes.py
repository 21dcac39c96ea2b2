"""Nodes and chains, as every command shows them."""

from __future__ import annotations

from repobrain.cli.terminal import Part, Span, Terminal, bold, cyan, dim, link, yellow
from repobrain.model.results.common import BriefNode, Chain, Node

_VERBS = {"MAY_CALL": "may call", "EXECUTED": "was seen to run"}


def place(node: BriefNode, line: int | None = None) -> Span:
    line = line or node.get("line")
    return dim(f"{node['path']}:{line}" if line else node.get("path", ""))


def name(node: BriefNode) -> Span:
    is_change = node["kind"] in ("pr", "issue", "commit")
    return link(cyan(node["label"]) if is_change else node["label"], node.get("url"))


def title(terminal: Terminal, node: Node) -> None:
    detail = place(node) if "line" in node else dim(node.get("title") or node.get("subject") or "")
    terminal.line(link(bold(node["label"]), node.get("url")), "  ", detail)


def chain(path: Chain) -> list[Part]:
    """Such as: Ada ─authored→ PR #12 ─modified→ load. A guess is dashed, and says so."""
    parts: list[Part] = [name(path["nodes"][0])]
    for edge, node in zip(path["edges"], path["nodes"][1:], strict=True):
        verb = _VERBS.get(edge["type"], edge["type"].lower().replace("_", " "))
        if edge.get("how") == "outside":
            verb += " through outside code"
        style, line = (yellow, "┄") if edge["type"] == "MAY_CALL" else (dim, "─")
        arrow = f"{line}{verb}→" if edge["target"] == node["id"] else f"←{verb}{line}"
        parts += [" ", style(arrow), " ", name(node)]
    return parts
