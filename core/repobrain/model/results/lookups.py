"""The results that a model can be shown."""

from __future__ import annotations

from repobrain.model.results.context import TaskContext
from repobrain.model.results.memory import Listed, Recalled
from repobrain.model.results.overview import Overview
from repobrain.model.results.questions import (
    Connection,
    Critical,
    Experts,
    History,
    Impact,
    Occurrences,
    Rows,
    Search,
    Source,
)
from repobrain.model.results.why import Decisions, Why

# mypy tells members apart by their keys only in a flat union.
Lookup = (
    Impact
    | History
    | Experts
    | Critical
    | Connection
    | Search
    | Rows
    | Source
    | Occurrences
    | Overview
    | Why
    | Decisions
    | TaskContext
    | Recalled
    | Listed
)
