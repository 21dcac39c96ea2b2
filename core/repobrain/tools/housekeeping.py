"""Tools for the database and its projects."""

from __future__ import annotations

import shutil

from repobrain.graph import names
from repobrain.graph.context import Context
from repobrain.graph.migrations import stored_format
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.ports import Json
from repobrain.model.project import Checkout
from repobrain.tools.tool import Input, Tool, tool


class Nothing(Input):
    pass


@tool("repos", viewer=True)
def repos(context: Context, arguments: Nothing) -> Json:
    """The projects that have a graph or memories, the one ingested last first."""
    checkouts = context.catalog.checkouts()
    current = {checkout.project for checkout in checkouts}
    checkouts += [former for former in context.catalog.former() if former.project not in current]
    described = (_describe(context, checkout) for checkout in checkouts)
    return {"repos": [repo for repo in described if repo["ingested_at"] or repo["memories"]]}


@tool("database")
def database(context: Context, arguments: Nothing) -> Json:
    """Which database this is, and the format of what it holds."""
    opened = context.database
    return {
        "embedded": opened.embedded,
        "place": opened.place,
        "format": stored_format(opened),
        "projects": sum(bool(checkout.ingested_at) for checkout in context.catalog.checkouts()),
    }


@tool("restore_catalog", writes=True)
def restore_catalog(context: Context, arguments: Nothing) -> Json:
    """Tell a new database again which folder belongs to which project."""
    context.catalog.restore()
    return {}


@tool("checkout")
def asked_checkout(context: Context, arguments: Nothing) -> Json:
    """The checkout that questions from here are about."""
    checkout = context.asked_checkout
    fields = {name: getattr(checkout, name) for name in ("id", "project", "name", "ingested_at")}
    return {"checkout": fields | {"root": str(checkout.root)}}


@tool("remove_repo", writes=True)
def remove_repo(context: Context, arguments: Nothing) -> Json:
    """Remove the chosen checkout's graph, its caches and our clone of it. Memories stay."""
    checkout = context.checkout
    if checkout.is_former:
        raise RepoBrainError(
            f"{checkout.name} has no graph, only memories.",
            f"To erase them: repobrain memory forget --all --repo {checkout.id}",
        )
    removed = _describe(context, checkout)
    context.catalog.remove(checkout)
    shutil.rmtree(context.home.folder("cache", checkout.id))
    if checkout.root.is_relative_to(context.home.root / "clones"):
        shutil.rmtree(checkout.root, ignore_errors=True)
    return {"removed": removed}


class Link(Input):
    name: str


@tool("link_repo", writes=True)
def link_repo(context: Context, arguments: Link) -> Json:
    """Make this checkout share the named project's memory, and bring its own along."""
    checkout = _own_checkout(context)
    other = context.settled(context.named(arguments.name))
    linked = context.settled(context.catalog.assign(checkout, other.project))
    return {"repo": _describe(context, linked), "linked_to": _describe(context, other)}


@tool("split_repo", writes=True)
def split_repo(context: Context, arguments: Nothing) -> Json:
    """Give this checkout a memory of its own, which starts as a copy of the one that it has."""
    split = context.settled(context.catalog.assign(_own_checkout(context)))
    return {"repo": _describe(context, split)}


def _own_checkout(context: Context) -> Checkout:
    context.may_guess = False
    if context.checkout.is_former:
        raise UsageError(f"{context.checkout.name} has no checkout any more.", "Name a folder.")
    return context.checkout


def _describe(context: Context, checkout: Checkout) -> Json:
    def count(graph: str, label: str) -> int:
        rows = context.database.graph(graph).read(f"MATCH (n:{label}) RETURN count(n) AS n")
        return int(rows[0]["n"]) if rows else 0

    code = names.code_graph(checkout.id)
    return {
        "id": checkout.id,
        "name": checkout.name,
        "path": str(checkout.root),
        "former": checkout.is_former,
        "ingested_at": int(checkout.ingested_at) or None,
        "functions": count(code, "Function"),
        "commits": count(code, "Commit"),
        "memories": count(names.memory_graph(checkout.project), "Memory"),
    }


TOOLS: tuple[Tool, ...] = (
    repos,
    database,
    restore_catalog,
    asked_checkout,
    remove_repo,
    link_repo,
    split_repo,
)
