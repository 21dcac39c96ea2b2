"""C without the parts of the preprocessor that the grammar trips over. Offsets stay."""

from __future__ import annotations

import re

_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_CONDITIONAL = re.compile(rb"^[ \t]*#[ \t]*(if|el|endif)(?:.*\\\n)*(?:(?!/\*).)*", re.MULTILINE)
# Macros that stand where the grammar allows no name, outside directives, comments and strings.
_DECORATION = re.compile(
    rb"""^[ \t]*\#(?:.*\\\n)*.*|//.*|/\*(?s:.*?)\*/|'\\?.'|"(?:[^"\\\n]|\\.)*"|(
      \bPRI[diouxX]\w+|(?<=,\ )struct(?=\ \w+,)|^[ \t]*Q_OBJECT\b
      |\b(?:[A-Z][A-Z0-9_]*)?(?:EXPORT|EXTERN|API|INLINE|THREAD_LOCAL|NORETURN|NODISCARD|CONSTEXPR
        |NOEXCEPT|DEPRECATED|UNUSED|CALLBACK|(?:BEGIN|END)_(?:DECLS|NAMESPACE))
        (?=\s+[\w~{#]|\ \*|\s*\Z)
      |(?:(?<=class\ )|(?<=struct\ ))[A-Z][A-Z0-9_]+(?=\ (?!final)\w+\s*(?:final\s*)?[:{])
      |\b[A-Z_]*(?:GUARDED_BY|LOCKS?_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION)\([^()\n]*\))""",
    re.MULTILINE | re.VERBOSE,
)


def mended(source: bytes) -> bytes:
    text = _without_conditions(source)
    return _DECORATION.sub(lambda found: found[0].translate(_BLANK if found[1] else None), text)


def _without_conditions(source: bytes) -> bytes:
    """All branches stay, unless the first leaves a bracket open, which the others would repeat."""
    text = bytearray(source)
    blocks: list[list[int]] = []  # for each open #if, where its branches start
    for directive in _CONDITIONAL.finditer(source):
        start, end = directive.span()
        if directive[1] == b"if":
            blocks.append([end])
        elif blocks and directive[1] == b"el":
            blocks[-1].append(start)
        elif blocks and len(starts := blocks.pop()) > 1:
            first = text[starts[0] : starts[1]]
            if first.count(b"{") != first.count(b"}") or first.count(b"(") != first.count(b")"):
                start = starts[1]
        text[start:end] = text[start:end].translate(_BLANK)
    return bytes(text)
