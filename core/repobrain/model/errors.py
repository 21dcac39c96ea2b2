"""The failures that users are told about. Anything else is a bug."""

from __future__ import annotations


class RepoBrainError(Exception):
    """A failure with its cause and, where there is one, the next step."""

    exit_code = 1

    def __init__(self, cause: str, next_step: str = "") -> None:
        super().__init__(cause, next_step)
        self.cause = cause
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.cause}\n{self.next_step}" if self.next_step else self.cause


class UsageError(RepoBrainError):
    """The command or tool was called wrongly."""

    exit_code = 2


class GitError(RepoBrainError):
    """git is missing, or refused."""


class EngineError(RepoBrainError):
    """The database or the service cannot be reached, or cannot store."""


class DamagedError(RepoBrainError):
    """The embedded database's files cannot be loaded."""


class QueryError(RepoBrainError):
    """The database refused one query."""


class FormatError(RepoBrainError):
    """Stored data is in a format that this version cannot use."""


class NotIngestedError(RepoBrainError):
    """The project has no code graph yet."""


class TargetError(RepoBrainError):
    """A target names nothing, or several things."""


class ModelError(RepoBrainError):
    """The language model gave no usable reply."""


def error_named(kind: str, cause: str, next_step: str) -> RepoBrainError:
    """Rebuild an error that crossed a process boundary."""
    known = {error.__name__: error for error in RepoBrainError.__subclasses__()}
    return known.get(kind, RepoBrainError)(cause, next_step)


def failure(error: Exception) -> str:
    """How to report a bug of ours that cost only a part of the work."""
    return f"RepoBrain failed with {type(error).__name__}"
