"""The languages that RepoBrain reads. Grammars and resolvers load on first use."""

from __future__ import annotations

from collections.abc import Collection

from repobrain.analysis.language import TreeLanguage
from repobrain.analysis.languages.csharp import CSharp
from repobrain.analysis.languages.go import Go
from repobrain.analysis.languages.java import Java
from repobrain.analysis.languages.python import Python
from repobrain.analysis.languages.rust import Rust
from repobrain.analysis.languages.typescript import TypeScript
from repobrain.analysis.signatures import Argument
from repobrain.model.code import Conventions, Language

LANGUAGES: tuple[Language, ...] = (Python(), TypeScript(), Go(), Rust(), Java(), CSharp())


def language_of(path: str) -> Language | None:
    for language in LANGUAGES:
        if path.endswith(language.extensions):
            return language
    return None


def conventions_of(path: str) -> Conventions:
    language = language_of(path)
    return language.conventions if language else Conventions()


def arguments_of(
    path: str, source: bytes, line: int, names: Collection[str]
) -> list[Argument] | None:
    """Those of the call of one of these names on that line. None if they cannot be told."""
    language = language_of(path)
    return (
        language.arguments(path, source, line, names)
        if isinstance(language, TreeLanguage)
        else None
    )
