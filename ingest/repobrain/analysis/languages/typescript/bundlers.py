"""The import aliases in a bundler's or a framework's configuration, which is read and not run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from repobrain.analysis.languages.typescript import frameworks
from repobrain.analysis.languages.typescript.naming import property_name
from repobrain.analysis.languages.typescript.syntax import grammar_of, tree_of, unwrapped
from repobrain.analysis.syntax import parts_of, source_of

_GROUP = re.compile(r"\(\.[*+]\??\)")
_MOST_STEPS = 8


class BundlerSettings(NamedTuple):
    """Targets are relative to the file, or to its package."""

    paths: dict[str, list[str]]  # as in a tsconfig.json
    roots: list[str]  # where bare imports are also looked for


def settings_in(path: str, tool: str, text: str) -> BundlerSettings:
    is_json = path.endswith(("json", "rc"))
    source = (f"({text}\n)" if is_json else text).encode("utf-8", "replace")
    reader = _SettingsReader(source, tree_of(grammar_of(path), source).root_node)
    found = BundlerSettings({}, [])
    for name, value in reader.settings:
        if name in frameworks.ALIAS_TABLES:
            for alias, targets in reader.entries(value):
                # Jest's exact names lead to mocks, which only tests get.
                found.paths.update(_patterns(alias, targets, name != "moduleNameMapper"))
        elif name in frameworks.MODULE_ROOTS.get(tool, ()):
            found.roots.extend(root for root in reader.paths(value) if "node_modules" not in root)
    for alias, targets in frameworks.FIXED_ALIASES.get(tool, {}).items():
        found.paths.update(_patterns(alias, targets, True) | found.paths)
    return found


def _patterns(alias: str, targets: list[str], may_be_exact: bool) -> dict[str, list[str]]:
    pattern = _GROUP.sub("*", alias.removeprefix("^").removesuffix("$"), count=1).replace("\\", "")
    if not targets or not pattern:
        return {}
    if "*" in pattern:
        return {pattern: [re.sub(r"(?:\$|\\+)1", "*", target) for target in targets]}
    if not may_be_exact:
        return {}
    inside = {f"{pattern.rstrip('/')}/*": [f"{target}/*" for target in targets]}
    return {pattern: targets} | ({} if alias.endswith("$") else inside)


class _SettingsReader:
    def __init__(self, source: bytes, root: Node) -> None:
        self._source = source
        self._constants: dict[str, Node] = {}
        self.settings: list[tuple[str, Node]] = []  # what is set under each name, at any depth
        waiting = [root]
        while waiting:
            field = (node := waiting.pop()).child_by_field_name
            waiting += reversed(node.named_children)
            if node.type == "variable_declarator" and (value := field("value")):
                self._constants[source_of(source, field("name"))] = value
            elif node.type == "assignment_expression" and (value := field("right")):
                self.settings.append((source_of(source, field("left")).rpartition(".")[2], value))
            elif node.type == "object":
                self.settings += self._pairs(node).items()

    def _pairs(self, table: Node) -> dict[str, Node]:
        return {
            property_name(self._source, each.child_by_field_name("key") or each): value
            for each in parts_of(table)
            if (value := each.child_by_field_name("value") or (not each.child_count and each))
        }

    def _value(self, node: Node) -> Node:
        node = unwrapped(node) or node
        return unwrapped(self._constants.get(source_of(self._source, node))) or node

    def entries(self, table: Node) -> Iterator[tuple[str, list[str]]]:
        """Of `{alias: target}`, or of `[{find: alias, replacement: target}]`."""
        table = self._value(table)
        if table.type == "object":
            yield from ((alias, self.paths(value)) for alias, value in self._pairs(table).items())
        for entry in map(self._pairs, parts_of(table) if table.type == "array" else ()):
            if "find" in entry and "replacement" in entry:
                alias = entry["find"].child_by_field_name("pattern")
                text = source_of(self._source, alias) or property_name(self._source, entry["find"])
                yield text, self.paths(entry["replacement"])

    def paths(self, node: Node) -> list[str]:
        node = self._value(node)
        found = (
            [*self._pieces(each)] for each in (parts_of(node) if node.type == "array" else [node])
        )
        return ["./" + "/".join(pieces).replace("<rootDir>", ".") for pieces in found if pieces]

    def _pieces(self, node: Node, depth: int = 0) -> Iterator[str]:
        """The strings in an expression such as `path.resolve(__dirname, 'src')`."""
        node = self._value(node)
        if node.type == "string":
            yield source_of(self._source, node)[1:-1]
        elif node.type == "string_fragment":
            yield source_of(self._source, node)
        elif source_of(self._source, node) in ("__dirname", "import.meta.dirname"):
            yield "."
        elif depth < _MOST_STEPS:
            callee = node.child_by_field_name("function")
            for part in parts_of(node):
                if part != callee and node.type != "member_expression":
                    yield from self._pieces(part, depth + 1)
            if source_of(self._source, node.child_by_field_name("property")) == "pathname":
                yield from self._pieces(node.children[0], depth + 1)
