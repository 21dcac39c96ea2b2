"""The weight of each signal, for a task and for a search."""

from __future__ import annotations

# Set by judgement, as commit messages hold few stack traces, and say little of what is not source.
FIXED = {
    "frame": 2.5,
    "file_traced": 1.0,
    "line_named": 5.0,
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
SEARCH = {
    "text": 3.0,
    "name": 1.5,
    "whole_name": 0.8,
    "owner": 0.5,
    "path": 0.8,
    "file": 1.0,
    "meaning": 3.5,
    "file_best_meaning": 1.0,
    "named": 3.0,
    "worded": 0.5,
    "member_named": 2.0,
    "path_named": 2.0,
    "line_named": 5.0,
    "frame": 2.5,
    "length": 1.0,
    "is_test": -3.0,
    "is_prose": -2.5,
    "is_change_log": -3.0,
    "is_configuration": -0.7,
    "is_aside": -1.5,
    "is_variable": -0.5,
    "is_file": -0.5,
    "is_commit": -0.5,
}
CHANGE = {"title_text": 2.0, "text": 2.0, "title_name": 2.0, "name": 1.0, "is_commit": -0.1}
