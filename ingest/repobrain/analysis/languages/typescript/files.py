"""What can be told about a file without parsing it."""

from __future__ import annotations

import re

from repobrain.analysis.languages.typescript.frameworks import CONFIGURED_TOOLS

# In the order in which an import without an extension tries them.
EXTENSIONS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
TYPED, UNTYPED = EXTENSIONS[:4], EXTENSIONS[4:]

_CONFIG = re.compile(r"(?:^|/)(?:package|[tj]sconfig[^/]*|[^/]*tsconfig[^/]*/[^/]+)\.json$")
_TOOL_CONFIG = re.compile(
    rf"(?:^|/)(?:({'|'.join(CONFIGURED_TOOLS)})(?:\.[\w-]+)*\.conf(?:ig)?(?:\.[\w-]+)*"
    r"|(webpack)(?:\.[\w-]+)+)\.(?:[cm]?[jt]s|json)$|(?:^|/)\.(babel)rc(?:\.c?js|\.json)?$"
)
_TEST = re.compile(
    r"(?:^|/)(?:(?:[^/]*[-_])?tests?|specs?|e2e|cypress|__tests__|__mocks__|__fixtures__)/"
    r"|(?:^|[/._-])(?:test|spec|test-d|cy)\.\w+$",
    re.IGNORECASE,
)
_VENDORED = re.compile(r"(?:^|/)(?:vendored|third[-_]party|bower_components|\.yarn)/")
# Elsewhere, a vendor may well be somebody who sells things.
_VENDOR_OF_ASSETS = re.compile(
    r"(?:^|(?:^|/)(?:static|public|assets|wwwroot|www|js|libs?)/(?:.*/)?)vendor/"
)
_LICENCE = re.compile(rb"/\*!|@license|\bcopyright\b|\blicensed?\b", re.IGNORECASE)
_IMPORT_FROM_ABOVE = re.compile(rb"""(?:from |require\()['"](?:\.\./|[@~]/)""")
_BUILT = re.compile(r"(?:^|/)(?:dist|\.next|\.nuxt|\.output|\.svelte-kit|storybook-static)/")
_MINIFIED = re.compile(r"[.-](?:min|bundle)\.[cm]?js$")
_GENERATED = re.compile(
    rb"^\W*(?:@generated\b|(?:code |(?:this )?file (?:is |was |has been )?)?"
    rb"(?:auto-?|automatically )?generated\b.*\n?.*\bdo not (?:edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
# A generated client is what ties a front end to its server's routes.
_API_CLIENT = re.compile(rb"openapi|swagger|orval", re.IGNORECASE)
_COMPILED = re.compile(rb"^//# sourceMappingURL=\S+\s*\Z", re.MULTILINE)
_LONGEST_AVERAGE_LINE = 250
_SMALLEST_MINIFIED = 2000


def is_config(path: str) -> bool:
    return (path.endswith(".json") and bool(_CONFIG.search(path))) or bool(tool_of(path))


def tool_of(path: str) -> str:
    """The bundler or framework that the file configures, or ""."""
    found = _TOOL_CONFIG.search(path.rpartition("/")[2])
    return found[found.lastindex or 0] if found else ""


def is_test_file(path: str) -> bool:
    return bool(_TEST.search(path))


def not_written_by_hand(path: str, source: bytes) -> str:
    is_written_by_compilers = not path.endswith(TYPED) or path.endswith(".d.ts")
    if _VENDORED.search(path) or ("/vendor/" in f"/{path}" and _is_vendors(path, source)):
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
    is_generated = b"generated" in head.lower() and _GENERATED.search(head)
    return "generated" if is_generated and not _API_CLIENT.search(head) else ""


def _is_vendors(path: str, source: bytes) -> bool:
    """Whether a file in a folder named `vendor` is a copy of somebody else's."""
    if _VENDOR_OF_ASSETS.search(path):
        return path.endswith((".js", ".mjs", ".cjs", ".d.ts")) or bool(
            _LICENCE.search(source, 0, 500)
        )
    return bool(_LICENCE.search(source, 0, 500)) and not _IMPORT_FROM_ABOVE.search(source)
