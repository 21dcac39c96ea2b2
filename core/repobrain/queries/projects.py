"""Listing, linking, splitting and removing projects."""

from __future__ import annotations

from repobrain.graph import names
from repobrain.graph.context import Context
from repobrain.graph.migrations import stored_format
from repobrain.ingest import folders
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.project import Checkout
from repobrain.model.results.housekeeping import (
    AskedCheckout,
    Assignment,
    DatabaseState,
    RemovedRepo,
    Repos,
    RepoSummary,
)


def repos(context: Context) -> Repos:
    folders.clear_gone(context.home, context.database)
    known = context.catalog.checkouts()
    checkouts = [checkout for checkout in known if checkout.ingested_at or checkout.root.is_dir()]
    # A folder that is gone is listed only as the way to its project's memories.
    there = {checkout.project for checkout in checkouts}
    checkouts += {c.project: c for c in known if c.project not in there}.values()
    current = {checkout.project for checkout in checkouts}
    checkouts += [former for former in context.catalog.former() if former.project not in current]
    described = (_summary(context, checkout) for checkout in checkouts)
    return {"repos": [repo for repo in described if repo["ingested_at"] or repo["memories"]]}


def database_state(context: Context) -> DatabaseState:
    opened = context.database
    return {
        "embedded": opened.embedded,
        "place": opened.place,
        "format": stored_format(opened),
        "projects": sum(bool(checkout.ingested_at) for checkout in context.catalog.checkouts()),
    }


def asked_checkout(context: Context) -> AskedCheckout:
    asked = context.asked_checkout
    return {
        "checkout": {
            "id": asked.id,
            "project": asked.project,
            "name": asked.name,
            "ingested_at": asked.ingested_at,
            "root": str(asked.root),
        }
    }


def remove(context: Context) -> RemovedRepo:
    checkout = context.checkout
    if checkout.is_former:
        raise RepoBrainError(
            f"{checkout.name} has no graph, only memories.",
            f"To erase them: repobrain memory forget --all --repo {checkout.id}",
        )
    removed = _summary(context, checkout)
    folders.remove_checkout(context.home, context.database, checkout)
    return {"removed": removed}


def link(context: Context, name: str) -> Assignment:
    checkout = _own_checkout(context)
    other = context.settled(context.named(name))
    linked = context.settled(context.catalog.assign(checkout, other.project))
    return {"repo": _summary(context, linked), "linked_to": _summary(context, other)}


def split(context: Context) -> Assignment:
    own = context.settled(context.catalog.assign(_own_checkout(context)))
    return {"repo": _summary(context, own)}


def _own_checkout(context: Context) -> Checkout:
    context.may_guess = False
    if context.checkout.is_former:
        raise UsageError(f"{context.checkout.name} has no checkout any more.", "Name a folder.")
    return context.checkout


def _summary(context: Context, checkout: Checkout) -> RepoSummary:
    code = context.database.graph(names.code_graph(checkout.id))
    own_bytes, shared_bytes = folders.disk_used(context.home, checkout)
    return {
        "id": checkout.id,
        "name": checkout.name,
        "path": str(checkout.root),
        "former": checkout.is_former,
        "ingested_at": int(checkout.ingested_at) or None,
        "functions": code.count("Function"),
        "commits": code.count("Commit"),
        "memories": context.database.graph(names.memory_graph(checkout.project)).count("Memory"),
        "disk_bytes": own_bytes,
        "shared_disk_bytes": shared_bytes,
    }
