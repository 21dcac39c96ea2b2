"""A project's own word on which files to leave out, or to read although they are skipped."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from repobrain.model.code import Language
from repobrain.model.errors import RepoBrainError
from repobrain.text.decoding import decode

FILE_NAME = ".repobrainignore"
LISTED = f"listed in {FILE_NAME}"


@dataclass(frozen=True, slots=True)
class IgnoreRules:
    text: str = ""  # in git's syntax

    @classmethod
    def of(cls, root: Path) -> IgnoreRules:
        file = root / FILE_NAME
        return cls(decode(file.read_bytes()) if file.is_file() and not file.is_symlink() else "")

    def verdict(self, path: str) -> bool | None:
        """True to leave it out, False to read it in any case, None if no rule speaks of it."""
        return _matcher(self.text)(path) if self.text else None

    def skip_reason(self, language: Language, path: str, source: bytes) -> str:
        verdict = self.verdict(path)
        if verdict is None:
            return language.skip_reason(path, source)
        return LISTED if verdict else ""


@lru_cache(maxsize=8)
def _matcher(text: str) -> Callable[[str], bool | None]:
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines(text.splitlines())
    except ValueError as error:
        raise RepoBrainError(f"{FILE_NAME} cannot be read. {error}", "Mend that line.") from None
    # Every question checks every file, so the service keeps the answers.
    return lru_cache(maxsize=200_000)(lambda path: spec.check_file(path).include)
