"""Node ids. Each is readable, says its label, and is the same in every clone."""

from __future__ import annotations

LABELS = {
    "file": "File",
    "class": "Class",
    "function": "Function",
    "person": "Person",
    "commit": "Commit",
    "pr": "PR",
    "issue": "Issue",
}


def file_id(path: str) -> str:
    return f"file:{path}"


def symbol_id(kind: str, path: str, key: str) -> str:
    """`kind` is "function" or "class"; `key` is unique in the file."""
    return f"{kind}:{path}::{key}"


def person_id(key: str) -> str:
    return f"person:{key}"


def commit_id(sha: str) -> str:
    return f"commit:{sha}"


def pr_id(number: int) -> str:
    return f"pr:{number}"


def issue_id(number: int) -> str:
    return f"issue:{number}"


def kind_of(node_id: str) -> str:
    return node_id.partition(":")[0]


def label_of(node_id: str) -> str:
    return LABELS[kind_of(node_id)]


def split_key(node_id: str) -> tuple[str, str]:
    """The scope around a symbol and its own name. A name in brackets may hold dots."""
    key = node_id.partition("::")[2]
    dot = key.rfind(".", 0, key.rfind("[") if key.endswith("]") else None)
    return key[: max(dot, 0)], key[dot + 1 :]


def path_of(node_id: str) -> str:
    """The path in the id of a file, a class or a function."""
    kind, _, address = node_id.partition(":")
    return address if kind == "file" else address.partition("::")[0]
