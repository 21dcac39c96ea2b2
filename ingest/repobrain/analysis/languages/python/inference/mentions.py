"""The uses that definitions and imports alone decide: of variables, types and spelled names."""

from __future__ import annotations

import marshal
from collections.abc import Iterator

from repobrain.analysis.dependencies import dependency
from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.inference.class_index import ClassIndex
from repobrain.analysis.languages.python.inference.dependencies import ALL_NAMES
from repobrain.analysis.languages.python.inference.index import Meaning, cached, node_id
from repobrain.analysis.ledger import Row
from repobrain.model.ids import file_id


def mentioned(index: ClassIndex, path: str, file: ir.LoweredFile) -> Iterator[Row]:
    """The links of what a file imports or names."""
    for line, binding in file.imports:
        for target in _nodes(index, index.imported(path, binding)):
            yield "USES", file_id(path), target, line, "import"
    for key, user, names, line, how in marshal.loads(file.mentions):
        source = node_id(path, user)
        if how == "string":
            targets = _spelled(index, path, names)
        else:
            is_global = index.scope(f"{path}::{key}").kind != ir.CLASS
            targets = _named(index, f"{path}::" if is_global else f"{path}::{key}", names)
        is_value = how == "read" and source.startswith("variable:")
        for target in targets:
            if target.startswith("file:"):
                if target != file_id(path):
                    yield "IMPORTS", file_id(path), target, line, how
            elif target == source or (how == "read" and target.startswith("function:")):
                continue  # the interpreter knows how a function is used
            elif how == "read" and target.startswith("class:") and not is_value:
                yield "USES", source, target, line, "type"
            else:
                yield "USES", source, target, line, "holds" if is_value else how


def declared(index: ClassIndex, cls: str, line: int) -> Iterator[Row]:
    """The links from a class to those of its members that a framework or a base uses."""
    source, ancestors = f"class:{cls}", index.ancestry(cls)[1:]
    has_framework = index.has_active_base(cls)
    parent = index.parent(cls)
    is_options = index.scope(parent).kind == ir.CLASS and index.has_active_base(parent)  # `Meta`
    is_data = has_framework or is_options or index.scope(cls).flags & ir.RECORD
    # A mixin's members serve the framework only in the classes that join the two.
    mixins = [one for one in ancestors if has_framework and not index.has_active_base(one)]
    for owner in (cls, *mixins):
        index.used.add(dependency(owner, ALL_NAMES))
        for name, variable in index.scope(owner).variables.items():
            if is_data or any(index.bindings(one, name) for one in ancestors):
                yield "USES", source, node_id(v.path_of(owner), variable), line, "field"
        for _, method in index.functions_in(owner) if has_framework or is_options else ():
            if not index.scope(method).flags & ir.TEST:
                yield "USES", source, f"function:{method}", line, "hook"


def _nodes(index: ClassIndex, meaning: Meaning) -> list[str]:
    found = list(index.variables_in(meaning.slots))
    found += [f"class:{value[1]}" for value in meaning.values if value[0] == v.CLASS]
    return found + [f"function:{value[1]}" for value in meaning.values if value[0] == v.FUNCTION]


@cached
def _named(index: ClassIndex, scope: str, names: ir.Dotted) -> list[str]:
    """The nodes along a dotted name, as a module or a class body sees it."""
    own = not scope.endswith("::") and index.name_in(scope, names[0])
    first = own if own and any(own) else index.global_name(v.path_of(scope), names[0])
    return [node for step in _walk(index, first, names[1:]) for node in step]


@cached
def _spelled(index: ClassIndex, path: str, names: ir.Dotted) -> list[str]:
    """What a string such as "app.views.home" names. A part of it is not enough."""
    if index.module(path, 0, names[0]) is None:
        return []
    for length in range(len(names), 0, -1):
        if (module := index.module(path, 0, ".".join(names[:length]))) is not None:
            if length == len(names):
                return [] if module.endswith("/") else [file_id(module)]
            return _walk(index, Meaning(frozenset([(v.MODULE, module)]), ()), names[length:])[-1]
    return []


def _walk(index: ClassIndex, meaning: Meaning, names: ir.Dotted) -> list[list[str]]:
    """The nodes at the start, and after each name."""
    meanings, steps = [meaning], [_nodes(index, meaning)]
    for name in names:
        owners = [value for one in meanings for value in one.values]
        scopes = [f"{value[1]}::" for value in owners if value[0] == v.MODULE]
        for cls in (value[1] for value in owners if value[0] == v.CLASS):
            scopes += [one for one in index.ancestry(cls) if index.bindings(one, name)][:1]
        meanings = [index.name_in(scope, name) for scope in scopes]
        steps.append([node for one in meanings for node in _nodes(index, one)])
    return steps
