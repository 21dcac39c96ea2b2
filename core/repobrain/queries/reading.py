"""Reading a graph that is whole and current, or saying that it is not."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from repobrain.analysis.languages import conventions_of
from repobrain.graph import names
from repobrain.graph.context import Context
from repobrain.graph.schema import Meta, read_meta
from repobrain.ingest.folders import if_free, ingest_lock
from repobrain.ingest.worktree import folders_of
from repobrain.model.errors import NotIngestedError, TargetError
from repobrain.model.project import Checkout
from repobrain.model.results.questions import Answer
from repobrain.queries.decisions.standing import besides
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import snapshot_of
from repobrain.queries.stamps import stamp_of
from repobrain.queries.targets import Target, resolve
from repobrain.system import workers
from repobrain.system.watching import Upkeep, watch

_CATCH_UP_SECONDS = 10.0
_FIRST_INGEST_SECONDS = 3600.0
_REREADS = 4
_SHALLOW = "This clone is shallow, so older history is missing: `git fetch --unshallow`."

AnswerT = TypeVar("AnswerT", bound=Answer)


def in_code(meta: Meta) -> Sequence[str]:
    """The blind spots of a question about code: sentences on what the ingest could not read."""
    return meta.unread_code


def in_history(meta: Meta) -> Sequence[str]:
    return [_SHALLOW, *meta.unread_history] if meta.shallow else meta.unread_history


def in_both(meta: Meta) -> Sequence[str]:
    return [*in_code(meta), *in_history(meta)]


def answer(
    context: Context,
    read: Callable[[Reader], AnswerT],
    blind_spots: Callable[[Meta], Sequence[str]] = in_code,
) -> AnswerT:
    """Run a query on the asked project, and add the keys that every `Answer` has.

    The blind spots become notices too, so that "not seen" never passes for "none".
    """
    first_query = len(context.queries)
    for rereads_left in reversed(range(_REREADS)):
        reader = current_reader(context)
        del context.queries[first_query:]
        # An answer takes many queries. If an update landed between two, all are made again.
        try:
            result = read(reader)
        except Exception as error:
            if rereads_left and _has_changed(reader):
                continue
            if isinstance(error, TargetError):
                advice = "\n".join(filter(None, [error.next_step, *in_code(reader.meta)]))
                raise TargetError(error.cause, advice) from error
            raise
        if not _has_changed(reader):
            break
    _complete(result, reader, blind_spots(reader.meta))
    _show_shared_once(result)
    result["queries"] = list(dict.fromkeys(context.queries[first_query:]))
    for blind_spot in result["blind_spots"]:
        context.notify(blind_spot)
    return result


def _complete(result: Answer, reader: Reader, blind_spots: Sequence[str]) -> None:
    result["project"] = reader.checkout.name
    result.setdefault("paths", [])
    result["blind_spots"] = list(
        dict.fromkeys([*result.get("blind_spots", ()), *reader.blind_spots, *blind_spots])
    )
    result["revision"] = reader.meta.head or None
    result["uncommitted"] = reader.meta.dirty
    result["truncated"] = reader.truncated or result.get("truncated", False)


def _show_shared_once(result: Answer) -> None:
    """An answer with a memory does not also give the record that was shared from it."""
    lists = cast("dict[str, Any]", result)  # the keys that several kinds of answer have
    if lists.get("memories") and (given := lists.get("decisions")):
        lists["decisions"] = besides(given, lists["memories"])
        if "decisions" in lists.get("totals", ()):
            lists["totals"]["decisions"] -= len(given) - len(lists["decisions"])


def target_named(context: Context, reader: Reader, target: Target | str) -> Target:
    if isinstance(target, str):
        target, remark = resolve(reader, target, context.folder)
        if remark:
            context.notify(remark)
    return target


def current_reader(context: Context, checkout: Checkout | None = None) -> Reader:
    """A reader of the checkout's graph, which is first ingested or caught up if need be."""
    checkout = checkout or context.asked_checkout
    graph = context.code_graph(checkout)
    meta = read_meta(graph)
    if meta is None:
        context.emit({"type": "notice", "text": f"Ingesting {checkout.name} first…"})
        failure = _update(context, checkout, _FIRST_INGEST_SECONDS)
        if (meta := read_meta(graph)) is None:
            raise _not_ingested(checkout, failure)
    elif checkout.id not in context.checked:
        meta = _caught_up(context, checkout, meta)
    if checkout.id not in context.checked:
        upkeep = Upkeep(
            folders=partial(folders_of, context.home, checkout.root),
            scan=partial(stamp_of, context.home, checkout.root),
            update=partial(_catch_up_unasked, context, checkout),
        )
        watch(context.home, checkout.root, upkeep)
    context.checked.add(checkout.id)
    reader = Reader(context.home, graph, meta, checkout, conventions_of)
    reader.asked_at = context.announced or context.began
    return reader


def stored_reader(context: Context, checkout: Checkout) -> Reader | None:
    """A reader of the graph as it stands, which may be behind; None if there is no graph."""
    graph = context.code_graph(checkout)
    meta = read_meta(graph)
    return Reader(context.home, graph, meta, checkout, conventions_of) if meta else None


def empty_reader(context: Context, checkout: Checkout) -> Reader:
    """A reader for a checkout without a graph, in which only the shared records are found."""
    meta = Meta(
        generation="",
        stamp="",
        head="",
        dirty=False,
        shallow=False,
        web_url="",
        latest=0,
        covered=[],
    )
    return Reader(context.home, context.code_graph(checkout), meta, checkout, conventions_of)


def filled_cache(context: Context, checkout: Checkout) -> Path:
    """The folder of the ingest's cache, without which every file would look deleted."""
    from repobrain.ingest.revisions import is_cached

    folder = context.home.folder("cache", checkout.id)
    if not is_cached(folder) and (failure := _update(context, checkout, _FIRST_INGEST_SECONDS)):
        raise _not_ingested(checkout, failure)
    return folder


def _not_ingested(checkout: Checkout, failure: str) -> NotIngestedError:
    return NotIngestedError(
        f"{checkout.name} could not be ingested: {failure}",
        f"Run `repobrain ingest {checkout.root}`.",
    )


def _has_changed(reader: Reader) -> bool:
    meta = read_meta(reader.graph)
    return meta is None or meta.generation != reader.meta.generation


def _caught_up(context: Context, checkout: Checkout, meta: Meta) -> Meta:
    old = f"This describes older code (as last ingested, at {meta.head[:8] or 'no commit'})"
    if not checkout.root.is_dir():
        context.notify(f"{old}: the folder {checkout.root} is gone.")
        return meta
    deadline = time.monotonic() + _CATCH_UP_SECONDS
    failure, since = "", context.announced
    # An update that was already running may have read the files before their last edit.
    while stamp_of(context.home, checkout.root, since) != meta.stamp:
        if failure or time.monotonic() > deadline:
            context.notify(f"{old}: {failure or 'the checkout keeps changing.'}")
            break
        failure, since = _update(context, checkout, deadline - time.monotonic()), None
        meta = read_meta(context.code_graph(checkout)) or meta
    return meta


def _catch_up_unasked(context: Context, checkout: Checkout) -> bool:
    """False if an ingest is at work, after which the graph may or may not be behind."""
    graph = context.database.graph(names.code_graph(checkout.id))
    meta = read_meta(graph)  # a graph that was removed is not built again
    if meta and stamp_of(context.home, checkout.root) != meta.stamp:
        with if_free(ingest_lock(context.home, checkout.id)) as is_free:
            if not is_free:
                return False
        _update(context, checkout, _FIRST_INGEST_SECONDS)
        meta = read_meta(graph)
    if meta:
        # The graph tells only its last update's difference, so none may be skipped.
        reader = Reader(
            context.home, context.database.graph(graph.name), meta, checkout, conventions_of
        )
        snapshot_of(reader, whole=False).renew(reader)
    return True


def _update(context: Context, checkout: Checkout, seconds: float) -> str:
    """Ingest in a process of its own, which callers share. Returns what went wrong, or ""."""
    log = context.home.folder("cache", checkout.id) / "update.log"
    arguments = ("ingest", "--catching-up", "--no-github", "--json", os.fspath(checkout.root))
    process = workers.start(context.home, context.settings, f"update {checkout.id}", arguments, log)
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return "the update is still running, so ask again shortly."
    said = " ".join(log.read_text(errors="replace").rpartition("error: ")[2].split())
    return said or "the update was interrupted." if process.returncode else ""
