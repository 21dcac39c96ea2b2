"""Telling what a person typed from what they pasted, or what a tool put in their message."""

from __future__ import annotations

import re

from repobrain.text.fences import message_without_code

LONGEST_MESSAGE = 200_000
_LONGEST_TYPED = 2500
_LONGEST_PARAGRAPH = 900
_QUERY = re.compile(r"<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL)
# Tools wrap what they add in tags with compound names, our own context included.
_WRAPPED = re.compile(
    r"<(\w{1,40}[_-][\w-]{1,40}|INSTRUCTIONS|skill|attachment|file|context)(?:\s[^<>]{0,500})?>"
    r".*?(?:</\1>|\Z)",
    re.DOTALL,
)
_QUOTED = re.compile(r'""".*?(?:"""|\Z)|--- Content from .*', re.DOTALL)
_GENERATED = re.compile(
    r"\s*(?:<(?:command|local-command|bash|task|teammate)-|\[Request interrupted|Caveat: |# |/\w|"
    r"\[SYSTEM\b|"
    r"This session is being continued|Implement the following plan|Base directory for this skill|"
    r"You are (?:an? |the )|Stop hook feedback)"
)
# Headings, tables, quotations, prompts, diffs, logs and the glyphs of terminal programs.
_PASTED_LINE = re.compile(
    r"^(?: {4}|\t|\s*(?:#{1,6} |\||>|\$ |@@|diff --|Traceback|//|/\*|\d\d:\d\d|\d{4}-\d\d-\d\d|"
    r"\*\*|[⏺⎿❯│─✓✗●➜])|.*[{};]$)",
    re.MULTILINE,
)
_INTRODUCES_PASTE = re.compile(
    r"\b(?:says?|said|wrote|comments?|feedback|review\w*|output|error|logs?|readme|docs?|file|"
    r"message|email|issue|ticket|text|following|this|here|paste\w*|translate|summari[sz]e)\b"
    r"[^.\n:]{0,40}:(?:\s|$)",
    re.IGNORECASE,
)
_ASKS_TO_KEEP = re.compile(r"\b(?:remember|decision|decided|rules?|conventions?)\b", re.IGNORECASE)


def without_additions(text: str) -> str:
    text = text[:LONGEST_MESSAGE].replace("\r\n", "\n")
    text = "\n\n".join(_QUERY.findall(text)) or text
    if _GENERATED.match(text):
        return ""
    return _QUOTED.sub("\n\n", message_without_code(_WRAPPED.sub("\n\n", text))).strip()


def typed(text: str) -> str:
    """Of a user's message, the paragraphs up to the first sign of pasting."""
    text = without_additions(text)
    if _GENERATED.match(text):
        return ""
    paragraphs = [p for p in re.split(r"\n[ \t]*\n", text) if p.strip()]
    kept = []
    for paragraph in paragraphs[:1] if len(text) > _LONGEST_TYPED else paragraphs:
        signs = [_PASTED_LINE.search(paragraph), _INTRODUCES_PASTE.search(paragraph)]
        starts = [sign.start() for sign in signs if sign and not _ASKS_TO_KEEP.search(sign[0])]
        if starts:
            kept.append(paragraph[: min(starts)].rpartition("\n")[0])
        if starts or len(paragraph) > _LONGEST_PARAGRAPH:
            break
        kept.append(paragraph)
    return "\n\n".join(kept).strip()
