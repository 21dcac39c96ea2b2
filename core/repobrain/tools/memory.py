"""Tools for memory."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.model.ports import Json
from repobrain.model.project import Checkout
from repobrain.tools.context import Context
from repobrain.tools.tool import Tool


def memories_about(context: Context, checkout: Checkout, node_ids: Sequence[str]) -> list[Json]:
    return []


def refresh_mirror(context: Context, checkout: Checkout) -> None:
    pass


TOOLS: tuple[Tool, ...] = ()
