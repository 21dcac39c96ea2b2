"""Which files can hold decisions, by their paths."""

from __future__ import annotations

import posixpath
import re

_EXTENSIONS = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".adoc")
_AGENT_FILE = re.compile(
    # In lower case and further down, such a name is a page about that product.
    r"(?:^|/)(?:AGENTS?|CLAUDE|GEMINI)(?:\.override|\.local)?\.md$"
    r"|(?i:^(?:\.claude/)?(?:agents?|claude|gemini)\.md$)"
    r"|(?:^|/)(?:copilot-instructions\.md|\.(?:cursor|windsurf|cline)?rules)$"
    r"|(?:^|/)\.(?:(?:cursor|windsurf|devin|claude)/rules|clinerules|kiro/steering"
    r"|github/instructions)/.+\.mdc?$"
)
# What a project tests with, or hands to others, is not its own word.
_SAMPLE = re.compile(r"(?:^|/)(?:_*fixtures?_*|test[-_]?data|vendor|third[-_]party|examples?)/")
_GUIDE = re.compile(r"(?:^|/)contributing(?:\.(?:md|markdown|rst|adoc|txt))?$", re.IGNORECASE)


def may_hold_decisions(path: str) -> bool:
    return is_document(path) and not _SAMPLE.search(path)


def is_document(path: str) -> bool:
    return path.lower().endswith(_EXTENSIONS) or is_rule_file(path)


def is_rule_file(path: str) -> bool:
    return instructs_agents(path) or bool(_GUIDE.search(path))


def instructs_agents(path: str) -> bool:
    return bool(_AGENT_FILE.search(path))


def linked_path(document: str, address: str) -> str:
    """The repository's path that a relative link in a document leads to."""
    address = address.partition("#")[0]
    folder = "" if address.startswith("/") else posixpath.dirname(document)
    return posixpath.normpath(posixpath.join(folder, address.lstrip("/")))
