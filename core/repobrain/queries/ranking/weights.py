"""The weight of each signal, for a task, a search, a description and a change.

Only a task has answers to fit on, which a project's own commits give. The other weights are round
numbers, on the same scale: most signals run from 0 to 1.
"""

from __future__ import annotations

# Set by judgement, as commit messages hold few stack traces or examples, and say little of what is
# not source.
FIXED = {
    "handles_named": 1.0,
    "frame": 2.5,
    "file_traced": 1.0,
    "line_named": 8.0,
    "is_prose": -3.0,
    "is_change_log": -4.0,
    "is_configuration": -1.2,
    "is_aside": -2.5,
    "is_test": -4.0,
}
# Printed by `benchmarks.ranking`, for the projects that docs/context.md names.
FITTED = {
    "called": 0.21,
    "called_next": 0.44,
    "calls_named": 0.32,
    "changed_alike": 1.59,
    "changes": -0.25,
    "file": 0.47,
    "file_best_meaning": 0.08,
    "file_best_text": 0.78,
    "file_best_title_text": 0.34,
    "file_changed_alike": 1.01,
    "file_defines": 0.36,
    "file_length": -0.9,
    "is_class": -1.02,
    "is_file": 0.93,
    "is_type": -0.56,
    "is_variable": -0.06,
    "lately": 0.47,
    "length": 2.37,
    "meaning": 1.19,
    "member_named": 0.36,
    "name": 0.86,
    "named": 1.23,
    "near": 0.62,
    "owner": 0.39,
    "owner_named": -0.07,
    "owner_named_text": 0.3,
    "owner_named_title_name": 0.62,
    "path": 0.63,
    "path_named": 1.12,
    "rarest": 1.06,
    "tested": -0.5,
    "text": 0.86,
    "title_file": 0.91,
    "title_meaning": 0.75,
    "title_name": -0.38,
    "title_named": 0.35,
    "title_owner": -0.22,
    "title_owner_named": 0.63,
    "title_path": 0.64,
    "title_text": 0.83,
    "whole_name": 0.39,
    "worded": 0.37,
}
TASK = FITTED | FIXED
# Set by judgement. Words, meaning and an exact name count alike, and a line or a frame that is
# spelled out wins. Tests and prose repeat the code's words, so they come after it.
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
    "line_named": 8.0,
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
# Set by judgement. A task's first line counts as much as all of it, and a pull request wins a tie
# with its commit.
CHANGE = {"title_text": 2.0, "text": 2.0, "title_name": 2.0, "name": 1.0, "is_commit": -0.1}
# For a question in everyday words, which are seldom those of a name, and whose rare ones mislead.
# In halves: they come from 71 model-labelled questions, which are too few for finer steps.
DESCRIPTION = SEARCH | {
    "text": 2.0,
    "name": 1.0,
    "whole_name": 0.0,
    "owner": 0.0,
    "path": -0.5,
    "file": 0.5,
    "rarest": -0.5,
    "meaning": 4.0,
    "file_best_meaning": 1.5,
    "length": 1.5,
    "file_length": -1.0,
    "called": 0.5,
    "near": 1.0,
    "tested": 0.5,
    "documented": 1.0,
    "bridged": 1.5,
    "changed_alike": 0.5,
    "file_changed_alike": 0.5,
    "is_class": 0.5,
    "is_variable": -1.5,
    "is_file": -1.5,
    "is_configuration": -1.0,
}
