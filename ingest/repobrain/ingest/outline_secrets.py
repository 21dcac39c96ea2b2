"""Taking secrets out of a parsed file, before a cache or the graph holds its text."""

from __future__ import annotations

from dataclasses import replace

from repobrain.model.code import Definition, ParsedFile
from repobrain.text.redaction import may_hold_secret, redact_source


def without_secrets(parsed: ParsedFile, text: str) -> ParsedFile:
    """`text` is the file's. Fingerprints stay, so a changed secret still counts as an edit."""
    lines = text.split("\n")
    definitions = tuple(_redacted(definition, lines) for definition in parsed.definitions)
    return replace(parsed, definitions=definitions, doc=_clean(parsed.doc))


def _redacted(definition: Definition, lines: list[str]) -> Definition:
    if not may_hold_secret(f"{definition.doc} {definition.signature} {definition.words}"):
        return definition
    words = definition.words
    if may_hold_secret(words):
        # Out of its line, a secret is no longer known for one.
        source = "\n".join(lines[definition.first_line - 1 : definition.end_line])
        public = redact_source(source)
        words = " ".join(word for word in words.split() if word in public or word not in source)
    signature = _clean(definition.signature)
    return replace(definition, doc=_clean(definition.doc), signature=signature, words=words)


def _clean(text: str) -> str:
    return redact_source(text) if may_hold_secret(text) else text
