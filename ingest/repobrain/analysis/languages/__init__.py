"""The languages that RepoBrain reads. Grammars and resolvers load on first use."""

from __future__ import annotations

import re
from collections.abc import Collection

from repobrain.analysis.embedded import COMPONENTS, NOTEBOOK
from repobrain.analysis.language import TreeLanguage
from repobrain.analysis.languages.c import CFamily
from repobrain.analysis.languages.csharp import CSharp
from repobrain.analysis.languages.go import Go
from repobrain.analysis.languages.java import Java
from repobrain.analysis.languages.kotlin import Kotlin
from repobrain.analysis.languages.php import PHP
from repobrain.analysis.languages.python import Python
from repobrain.analysis.languages.ruby import Ruby
from repobrain.analysis.languages.rust import Rust
from repobrain.analysis.languages.typescript import TypeScript
from repobrain.analysis.signatures import Argument
from repobrain.model.code import Conventions, Language
from repobrain.model.errors import ParseError

LANGUAGES: tuple[Language, ...] = (
    Python(),
    TypeScript(),
    Go(),
    Rust(),
    Java(),
    CSharp(),
    CFamily(),
    Ruby(),
    PHP(),
    Kotlin(),
)


# Each with an extension of its language.
_HOSTS = {NOTEBOOK: ".py", **dict.fromkeys(COMPONENTS, ".ts")}
_HOST_EXTENSIONS = tuple(_HOSTS)
_INTERPRETERS = {b"python": ".py", b"pypy": ".py", b"uv": ".py", b"ruby": ".rb", b"php": ".php"}
_INTERPRETERS |= dict.fromkeys((b"node", b"nodejs", b"bun", b"deno", b"tsx", b"ts-node"), ".js")
_INCLUDED = ".inc"  # many languages use it
_PHP_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?php")
_SHEBANG = re.compile(rb"#![ \t]*(?:\S*/env[ \t]+(?:-\S+[ \t]+|\w+=\S*[ \t]+)*)?(?:\S*/)?([a-z-]+)")


def language_of(path: str, source: bytes = b"") -> Language | None:
    """Only the `#!` line of its source tells that of a file without an extension."""
    if source and _may_be_script(path) and (named := _SHEBANG.match(source, 0, 200)):
        path = _INTERPRETERS.get(named[1], "")
    elif path.endswith(_INCLUDED) and _PHP_START.match(source):
        path = ".php"
    elif path.endswith(_HOST_EXTENSIONS):
        path = _HOSTS[path[path.rfind(".") :]]
    for language in LANGUAGES:
        if path.endswith(language.extensions):
            return language
    return None


def may_hold_code(path: str) -> bool:
    return _may_be_script(path) or path.endswith(_INCLUDED) or language_of(path) is not None


def _may_be_script(path: str) -> bool:
    return "." not in path.rpartition("/")[2]


def conventions_of(path: str) -> Conventions:
    language = language_of(path)
    if isinstance(language, TreeLanguage):
        return language.conventions_of(path)
    return language.conventions if language else Conventions()


def arguments_of(
    path: str, source: bytes, line: int, names: Collection[str]
) -> list[Argument] | None:
    """Those of the call of one of these names on that line. None if they cannot be told."""
    language = language_of(path, source)
    if not isinstance(language, TreeLanguage):
        return None
    try:
        return language.arguments(path, source, line, names)
    except ParseError:
        return None
