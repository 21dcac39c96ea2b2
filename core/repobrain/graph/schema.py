"""The properties of everything in a code graph, in the order that they are written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from repobrain.graph.connection import Graph
from repobrain.graph.migrations import refuse_newer
from repobrain.model.ids import kind_of
from repobrain.model.kinds import KINDS, SEARCHED_KINDS, SYMBOL_LABELS
from repobrain.model.rows import SymbolRow

NODE_PROPERTIES = {kind.label: kind.row._fields for kind in KINDS.values()}
EDGE_PROPERTIES: dict[str, tuple[str, ...]] = {
    "DEFINES": (),
    "IMPORTS": ("line", "how"),
    "INHERITS": ("line", "how"),
    "CALLS": ("line", "how"),
    "MAY_CALL": ("line", "how"),
    "USES": ("line", "how"),
    "EXECUTED": (),
    "AUTHORED": ("role",),
    "REVIEWED": ("state", "time"),
    "CONTAINS": (),
    "MODIFIED": ("kind", "hash"),
    "FIXES": (),
    "REFERENCES": (),
    "OPENED": (),
    "MENTIONS": ("how",),
    "GOVERNS": ("how",),
    "RECORDED_IN": (),
    "SUPERSEDES": ("reason", "partly"),
}
SEARCHED_LABELS = tuple(KINDS[kind].label for kind in SEARCHED_KINDS)

# Raised when a code graph must be built again. It is only a cache, so it needs no migration.
CODE_FORMAT = 4
# A person's `activity` is their commits as of `last_active`, each fading with this half-life.
ACTIVITY_HALF_LIFE_DAYS = 120
# A change to more functions or files than this says little about any one of them.
SWEEPING_SIZE = 60
SWEEPING_FILES = 30
_TEST = SymbolRow._fields.index("test")


def labels_for(node: tuple[object, ...]) -> str:
    """A function outside the tests has a second label, because PageRank takes only a label."""
    kind = KINDS[kind_of(str(node[0]))]
    is_ranked = kind.runs and kind.is_symbol and not node[_TEST]
    return f"{kind.label}:NonTest" if is_ranked else kind.label


def properties_for(labels: str) -> tuple[str, ...]:
    return NODE_PROPERTIES[labels.partition(":")[0]]


def is_sweeping(size: int, files: int) -> bool:
    return size > SWEEPING_SIZE or files > SWEEPING_FILES


@dataclass(frozen=True, slots=True)
class Meta:
    """The one node that says what a code graph describes."""

    generation: str  # differs whenever the graph does
    stamp: str  # of the checkout as it was read
    head: str
    dirty: bool  # uncommitted edits are included
    shallow: bool
    web_url: str
    latest: int  # the time of the newest commit
    covered: list[str]  # the files that coverage data describes, while the code is unchanged
    format: int = CODE_FORMAT
    unread_code: Sequence[str] = ()  # sentences that say what the ingest could not read
    unread_history: Sequence[str] = ()
    unknown_requests: Sequence[str] = ()  # PATH:LINE of those outside the tests with no known URL
    unread_frameworks: Sequence[str] = ()  # a manifest, their names and extensions, between tabs


def read_meta(graph: Graph) -> Meta | None:
    """None where there is no graph, or one of an older format."""
    fields = ", ".join(f"m.{name} AS {name}" for name in Meta.__dataclass_fields__)
    rows = graph.database.graph(graph.name).read(f"MATCH (m:Meta) RETURN {fields}")
    if not rows:
        return None
    stored = rows[0]
    refuse_newer(stored["format"], "this project's graph", CODE_FORMAT)
    if stored["format"] < CODE_FORMAT:
        return None
    return Meta(**{name: value for name, value in stored.items() if value is not None})


def create_indexes(graph: Graph) -> None:
    # Creating one waits for those that are being built, so the largest come last.
    labels = [kind.label for kind in sorted(KINDS.values(), key=lambda k: (k.runs, k.is_symbol))]
    for label in labels:
        graph.index(label, "id", *(["name"] if label in SYMBOL_LABELS else []))
    graph.await_indexes()  # a query by id scans until then


def create_text_indexes(graph: Graph) -> None:
    """They are slow to build and to load, and only a user's own Cypher reads them."""
    for label in SEARCHED_LABELS:
        graph.index_text(label, "terms", "text")
    graph.await_indexes()
