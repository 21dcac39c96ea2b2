"""The languages that RepoBrain reads. Grammars and resolvers load on first use."""

from __future__ import annotations

from repobrain.analysis.languages.python import Python
from repobrain.analysis.languages.typescript import TypeScript
from repobrain.model.code import Conventions, Language

LANGUAGES: tuple[Language, ...] = (Python(), TypeScript())


def language_of(path: str) -> Language | None:
    for language in LANGUAGES:
        if path.endswith(language.extensions):
            return language
    return None


def conventions_of(path: str) -> Conventions:
    language = language_of(path)
    return language.conventions if language else Conventions()
