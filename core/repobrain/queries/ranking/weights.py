"""The weight of each signal, for a task and for a search."""

from __future__ import annotations

# Set by judgement, as commit messages hold few stack traces, and say little of what is not source.
FIXED = {
    "frame": 2.5,
    "file_traced": 1.0,
    "line_named": 3.0,
    "is_prose": -3.0,
    "is_change_log": -4.0,
    "is_configuration": -0.5,
    "is_aside": -2.5,
    "is_test": -4.0,
}
FITTED = {
    "text": 3.0,
    "file": 2.0,
    "name": 1.0,
    "meaning": 2.0,
    "length": 2.0,
    "called": 0.5,
    "changes": 0.3,
    "changed_alike": 1.0,
    "file_changed_alike": 1.0,
    "named": 1.0,
    "path": 1.0,
}
TASK = FITTED | FIXED
