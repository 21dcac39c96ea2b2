"""What can be told about a file without parsing it."""

from __future__ import annotations

import re

# In the order in which an import without an extension tries them.
EXTENSIONS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
TYPED, UNTYPED = EXTENSIONS[:4], EXTENSIONS[4:]

_CONFIG = re.compile(r"(?:^|/)(?:package|[tj]sconfig[^/]*|[^/]*tsconfig[^/]*/[^/]+)\.json$")
_TEST = re.compile(
    r"(?:^|/)(?:(?:[^/]*[-_])?tests?|specs?|e2e|cypress|__tests__|__mocks__|__fixtures__)/"
    r"|(?:^|[/._-])(?:test|spec|test-d|cy)\.\w+$",
    re.IGNORECASE,
)
_VENDORED = re.compile(r"(?:^|/)(?:vendor|vendored|third[-_]party|bower_components|\.yarn)/")
_BUILT = re.compile(r"(?:^|/)(?:dist|\.next|\.nuxt|\.output|\.svelte-kit|storybook-static)/")
_MINIFIED = re.compile(r"[.-](?:min|bundle)\.[cm]?js$")
_GENERATED = re.compile(
    rb"^\W*(?:@generated\b|(?:code |(?:this )?file (?:is |was |has been )?)?"
    rb"(?:auto-?|automatically )?generated\b.*\n?.*\bdo not (?:edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
_COMPILED = re.compile(rb"^//# sourceMappingURL=\S+\s*\Z", re.MULTILINE)
_LONGEST_AVERAGE_LINE = 250
_SMALLEST_MINIFIED = 2000


def is_config(path: str) -> bool:
    return path.endswith(".json") and bool(_CONFIG.search(path))


def is_test_file(path: str) -> bool:
    return bool(_TEST.search(path))


def not_written_by_hand(path: str, source: bytes) -> str:
    is_written_by_compilers = not path.endswith(TYPED) or path.endswith(".d.ts")
    if _VENDORED.search(path):
        return "vendored"
    if is_written_by_compilers and _BUILT.search(path):
        return "build output"
    if _MINIFIED.search(path):
        return "minified"
    if len(source) > _SMALLEST_MINIFIED:
        lines = max(source.count(b"\n"), source.count(b"\r")) + 1
        if is_written_by_compilers and len(source) > _LONGEST_AVERAGE_LINE * lines:
            return "minified"
    if is_written_by_compilers and _COMPILED.search(source, max(0, source.rfind(b"\n//# "))):
        return "build output"
    head = source[:500]
    return "generated" if b"generated" in head.lower() and _GENERATED.search(head) else ""
