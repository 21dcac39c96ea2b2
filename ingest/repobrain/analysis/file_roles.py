"""What a file's name says of it, where no grammar reads it."""

from __future__ import annotations

import re

from repobrain.analysis.frameworks.contracts import DOCUMENTS
from repobrain.analysis.frameworks.manifests import is_manifest
from repobrain.analysis.frameworks.templates import is_template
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
_GENERATED = re.compile(
    r"(?:^|/)(?:vendor(?:ed)?|third[-_]?party|node_modules|dist|generated|__generated__)/"
    r"|[.-]lock(?:\.\w+)?$|\.(?:sum|map|min\.\w+)$|\.[\da-f]{8,}\.(?:js|css)$",
    re.IGNORECASE,
)
_MIGRATION = re.compile(r"migrat|(?:^|/)(?:alembic|changelogs?|upgrades?)/|/V\d[\d_.]*__", re.I)
_ASIDE = re.compile(
    r"(?:^|(?<!com)(?<!org)/)(?:docs?|docs_src|_?examples?|samples?|playground|demos?|bench\w*"
    r"|fixtures?|testdata|migrations|versions|db/migrate|(?:[\w-]+[-_])?(?:deprecated|legacy|old))/"
)
_TEST_SUPPORT = re.compile(r"(?:^|/)(?:test[-_]?(?:util|helper|support)s?|e2e|_*mocks?_*)[/.]")
_LONGEST_LINES = 1000  # on average, in a text that a person wrote


def is_unread(path: str) -> bool:
    """Whether it may bear on how the project behaves, as prose does not, and has no grammar."""
    return not language_of(path) and not _INERT.search(path)


def is_read_beside_code(path: str) -> bool:
    """Whether it is read for what it says of routes and frameworks, without a grammar."""
    return is_template(path) or is_manifest(path) or path.endswith(DOCUMENTS)


def is_program(path: str) -> bool:
    """Whether it is in a programming language, read or not."""
    return bool(language_of(path) or _PROGRAM.search(path))


def is_inert(path: str) -> bool:
    """Whether it is prose or a picture, which no program's behaviour depends on."""
    return not language_of(path) and not is_unread(path)


def is_generated(path: str, content: bytes) -> bool:
    """Whether nobody on the project edits it: it is vendored, built, minified or a lock file."""
    if _GENERATED.search(path):
        return True
    if language := language_of(path):
        return bool(language.skip_reason(path, content))
    return not is_inert(path) and len(content) > _LONGEST_LINES * (content.count(b"\n") + 2)


def is_aside(path: str) -> bool:
    """Whether it is not today's product: an example, a migration, a retired part or a bundle."""
    return bool(_ASIDE.search(path) or _GENERATED.search(path))


def is_test_support(path: str) -> bool:
    """Whether only tests use it, though it holds none."""
    return bool(_TEST_SUPPORT.search(path))


def is_migration(path: str) -> bool:
    """Whether it tells of a schema's past, and so rightly spells names that are gone."""
    return bool(_MIGRATION.search(path))
