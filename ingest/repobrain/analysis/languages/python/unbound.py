"""The names that a Python file reads and binds nowhere."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterator, Set

from repobrain.analysis.well_formed import python_tree

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
# Those of `site`, of gettext, of Windows and of newer Pythons than this one may be.
_BUILT_IN = {*dir(builtins), "_", "exit", "quit", "help", "WindowsError", "PythonFinalizationError"}
_BINDS_UNSEEN = re.compile(r"import \*|\b(?:globals|locals|vars|exec)\(|NameError|__builtins__")


def unbound_names(text: str) -> dict[str, list[int]] | None:
    """Each with the lines that read it. None if that cannot be told."""
    if _BINDS_UNSEEN.search(text):
        return None
    try:
        module = python_tree(text)
    except (SyntaxError, ValueError, RecursionError):
        return None
    declared = (node for node in ast.walk(module) if isinstance(node, ast.Global))
    bound = _BUILT_IN.union(*(node.names for node in declared))
    found: dict[str, list[int]] = {}
    for name in _unbound_in(module, bound):
        if not name.id.startswith("__"):
            found.setdefault(name.id, []).append(name.lineno)
    return found


def _unbound_in(scope: ast.AST, outer: Set[str]) -> Iterator[ast.Name]:
    """A class's names count inside its methods too, which can only hide a fault."""
    nodes = list(_own_nodes(scope))
    bound = outer | {name for node in nodes for name in _bound_by(node)}
    for node in nodes:
        if isinstance(node, _SCOPES):
            yield from _unbound_in(node, bound)
        elif isinstance(node, ast.Name) and node.id not in bound:
            yield node


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    waiting = list(ast.iter_child_nodes(scope))
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, _SCOPES):
            waiting += ast.iter_child_nodes(node)


def _bound_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.arg):
        yield node.arg
    else:  # definitions, handlers, patterns and type parameters
        for field in ("name", "rest"):
            if isinstance(name := getattr(node, field, None), str):
                yield name
