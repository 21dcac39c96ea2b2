"""The failures that users are told about. Anything else is a bug."""

from __future__ import annotations

import errno

PARSER_LOST = "RepoBrain's parser crashed or took too long"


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


class LackingObjectError(GitError):
    """git lacks a version of a file, as a partial or a damaged clone may."""


class ParseError(RepoBrainError):
    """A file's parse was ended, as it crashed or took too long."""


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
    kinds = (*RepoBrainError.__subclasses__(), *GitError.__subclasses__())
    known = {error.__name__: error for error in kinds}
    return known.get(kind, RepoBrainError)(cause, next_step)


def fault_of_the_system(error: Exception) -> RepoBrainError | None:
    """How to report a full disk, or a file that cannot be used. None for any other error."""
    # By name, since importing sqlite3 would slow down every command.
    code = getattr(error, "sqlite_errorname", "")
    if code == "SQLITE_FULL" or getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT):
        return RepoBrainError(
            f"The disk is full: {error}", "Free some space and run the command again."
        )
    if code.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
        return RepoBrainError(
            f"A cache in RepoBrain's home cannot be written: {error}.",
            "Check that its disk has room and is writable, and run the command again.",
        )
    if isinstance(error, OSError):
        return RepoBrainError(str(error), "Mend that, and run the command again.")
    return None


def failure(error: Exception) -> str:
    """How to report a bug of ours that cost only a part of the work."""
    if isinstance(error, ParseError):
        return PARSER_LOST
    return f"RepoBrain failed with {type(error).__name__}"
