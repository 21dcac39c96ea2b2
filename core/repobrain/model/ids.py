"""Node ids. Each is readable, says its label, and is the same in every clone."""

from __future__ import annotations

from typing import NamedTuple

from repobrain.model.kinds import KINDS

LABELS = {kind.name: kind.label for kind in KINDS.values()}


class SymbolId(NamedTuple):
    """The parts of a definition's id, or of a file's. What is around it is its node's `parent`."""

    kind: str
    path: str
    key: str = ""  # unique in the file; "" for the file itself

    @classmethod
    def parse(cls, node_id: str) -> SymbolId:
        kind, _, address = node_id.partition(":")
        return cls(kind, address) if kind == "file" else cls(kind, *address.partition("::")[::2])

    def __str__(self) -> str:
        return file_id(self.path) if self.kind == "file" else symbol_id(*self)

    @property
    def address(self) -> str:
        """As a user types it."""
        return f"{self.path}::{self.key}" if self.key else self.path

    @property
    def name(self) -> str:
        """The last part of its key, without the suffix that tells namesakes apart."""
        return split_key(f"::{self.key}")[1].partition("~")[0]


def file_id(path: str) -> str:
    return f"file:{path}"


def symbol_id(kind: str, path: str, key: str) -> str:
    """`kind` is one of `SYMBOL_KINDS`; `key` is unique in the file."""
    return f"{kind}:{path}::{key}"


def person_id(key: str) -> str:
    return f"person:{key}"


def commit_id(sha: str) -> str:
    return f"commit:{sha}"


def pr_id(number: int) -> str:
    return f"pr:{number}"


def issue_id(number: int) -> str:
    return f"issue:{number}"


def decision_id(source: str) -> str:
    """By a record's path or a commit's sha. A rule's id goes on with `#` and a hash."""
    return f"decision:{source}"


def name_id(name: str) -> str:
    """Of a name that files spell and no node stands for, such as a column or a setting."""
    return f"name:{name}"


def kind_of(node_id: str) -> str:
    return node_id.partition(":")[0]


def has_members(node_id: str) -> bool:
    """Whether it also stands for the code inside it, as a class, a file and a folder do."""
    kind = kind_of(node_id)
    return kind == "folder" or (kind in KINDS and KINDS[kind].has_members)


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
