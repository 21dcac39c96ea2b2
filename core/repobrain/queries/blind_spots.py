"""Answers that say what the ingest could not read, so that "not seen" never passes for "none"."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from repobrain.graph.context import Context
from repobrain.graph.schema import Meta
from repobrain.model.errors import TargetError
from repobrain.model.ports import Json
from repobrain.queries.reader import Reader
from repobrain.queries.reading import answer

_SHALLOW = "This clone is shallow, so older history is missing: `git fetch --unshallow`."


def in_code(meta: Meta) -> Sequence[str]:
    return meta.unread_code


def in_history(meta: Meta) -> Sequence[str]:
    return [_SHALLOW, *meta.unread_history] if meta.shallow else meta.unread_history


def in_both(meta: Meta) -> Sequence[str]:
    return [*in_code(meta), *in_history(meta)]


def candid_answer(
    context: Context, read: Callable[[Reader], Json], blind_spots: Callable[[Meta], Sequence[str]]
) -> Json:
    """`answer`, with the blind spots of what the query rests on, also as notices."""

    def read_candidly(reader: Reader) -> Json:
        try:
            result = read(reader)
        except TargetError as error:
            advice = "\n".join(filter(None, [error.next_step, *in_code(reader.meta)]))
            raise TargetError(error.cause, advice) from error
        return result | {"blind_spots": [*result.get("blind_spots", ()), *blind_spots(reader.meta)]}

    result = answer(context, read_candidly)
    for blind_spot in result["blind_spots"]:
        context.notify(blind_spot)
    return result
