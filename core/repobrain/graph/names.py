"""The names of the graphs in a database."""

from __future__ import annotations

CATALOG = "repobrain:catalog"


def code_graph(checkout_id: str) -> str:
    """Rebuildable: one checkout's code, history and issues."""
    return f"repobrain:code:{checkout_id}"


def checkout_of(graph_name: str) -> str:
    """The checkout's id, for a code graph's name; else ""."""
    start, _, checkout_id = graph_name.rpartition(":")
    return checkout_id if f"{start}:" == code_graph("") else ""


def staging_graph(checkout_id: str) -> str:
    return f"repobrain:staging:{checkout_id}"


def memory_graph(project: str) -> str:
    """Durable: shared by every clone and worktree of the project."""
    return f"repobrain:memory:{project}"


def global_graph(owner: str) -> str:
    """Durable and personal: `owner` is `Database.owner`."""
    return f"repobrain:global:{owner}"
