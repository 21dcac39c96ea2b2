"""What a file's name says of it, where no grammar reads it."""

from __future__ import annotations

import re

from repobrain.analysis.languages import language_of

_INERT = re.compile(
    r"\.(md|mdx|rst|adoc|pdf|png|jpe?g|gif|svg|ico|webp|avif|mp[34]|woff2?|[ot]tf|eot|po|pot|mo|map"
    r"|zip|gz)$|(^|/)(docs?/.*\.txt|\.(git\w+|git-[\w-]+|mailmap|editorconfig)"
    r"|(readme|licen[cs]e|copying|notice|authors|contributors|codeowners|changes|changelog|news)"
    r"(\.txt)?)$",
    re.IGNORECASE,
)
_PROGRAM = re.compile(
    r"\.(c|cc|cpp|cxx|h|hpp|m|mm|go|rs|java|kts?|scala|groovy|cs|fs|vb|swift|rb|php|pl|pm|lua|r|jl"
    r"|dart|exs?|erl|hs|ml|clj|elm|zig|nim|pyx|vue|svelte|astro|sol|f90)$",
    re.IGNORECASE,
)


def is_unread(path: str) -> bool:
    """Whether it may bear on how the project behaves, as prose does not, and has no grammar."""
    return not language_of(path) and not _INERT.search(path)


def is_program(path: str) -> bool:
    """Whether it is in a programming language, read or not."""
    return bool(language_of(path) or _PROGRAM.search(path))
