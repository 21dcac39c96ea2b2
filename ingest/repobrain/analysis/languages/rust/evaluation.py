"""Rust's modules, types and traits. A module is an "object", and a reference is what it refers to.

A field's name starts with FIELD, since a method may have the same.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

from repobrain.analysis.evaluator import forms, ir
from repobrain.analysis.evaluator.evaluation import Handlers
from repobrain.analysis.evaluator.generics import Generics
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.namespaces import PART_OF
from repobrain.analysis.evaluator.values import THIS, Bindings, Value, Values, joined, rebound

FIELD = "field "
GLOBS = "globs"  # each a module, whether it is re-exported, and whether it is an ancestor
PRIVATE = "private "  # followed by a name; marks it
# `use a::a` must not find itself. It declares REPEATED + "a", and starts with "a" + ALONE.
REPEATED, ALONE = "repeated ", " alone"
PARENT = "parent"  # of an inline module
TRAIT = "trait"  # marks one

Module = tuple[Literal["module"], tuple[str, ...]]  # the first of these files that exists
Above = tuple[Literal["above"], Expression, bool]  # from that module: `crate` if true, else `super`
Head = tuple[Literal["head"], Expression, forms.Name]  # a path's start: that, or else a crate
Foreign = tuple[Literal["foreign"], forms.Name]  # what the project does not define: a path's end
Macro = tuple[Literal["macro"], forms.Name]
# What a pattern binds: with the pattern's path, what is matched, and the field.
Payload = tuple[Literal["payload"], Expression, Expression, forms.Name]

_STANDARD_MACROS = (
    "write",
    "writeln",
    "print",
    "println",
    "eprintln",
    "format",
    "assert_eq",
    "vec",
)
_MOST_MODULES = 40  # above one


class PathEvaluator(Generics):
    def side(self, value: Value) -> str:
        return ir.INSTANCE

    def members(self, value: Value, name: str, receiver: Value) -> Values:
        """The type's own come first, then those of `impl Type`, then those of its traits."""
        aspect = ir.INSTANCE + name
        holders = [p for p in self.parts(value) if self.view.slot(p.path, p.owner, aspect)]
        if len(holders) > 1:
            own = [p for p in holders if not self.view.slot(p.path, p.owner, PART_OF)]
            inherent = [p for p in holders if not self.view.slot(p.path, p.owner, ir.IMPLEMENTS)]
            holders = own or inherent or holders
        this = self.pool.make("instance", receiver.path, receiver.owner, receiver.bindings)
        return joined(
            [
                self.slot(p.path, p.owner, aspect, rebound(p.bindings, [(THIS, this)]))
                for p in holders
            ]
        )

    def instances(self, value: Value, arguments: Sequence[Values]) -> Values:
        if value.kind == "foreign":
            return self.built_in_type(value.owner.rpartition("::")[2], list(arguments))
        return super().instances(value, arguments) if value.kind in ("class", "type") else ()

    def _search(self, value: Value, name: str, receiver: Value) -> Values:
        if value.kind == "object":
            return next(filter(None, self._in_module(value, name)), ())
        if value.kind == "foreign":
            return self.pool.make("foreign", owner=f"{value.owner.rpartition('::')[2]}::{name}")
        if value.kind == "type" and self.view.slot(value.path, value.owner, ir.ALIAS):
            return self.declared(self.instances(value, ()), name)
        return super()._search(value, name, receiver)

    def _in_module(self, module: Value, name: str) -> Iterator[Values]:
        keys = [name.removesuffix(ALONE)] if name.endswith(ALONE) else [name, REPEATED + name]
        reached = [(module, True)]  # each with whether its private names count
        for each, sees_all in reached:
            path, owner = each.path, each.owner
            yield joined(
                self.evaluate(e, path)
                for key in keys
                if sees_all or not self.view.slot(path, owner, PRIVATE + key)
                for e in self.view.slot(path, owner, ir.INSTANCE + key)
            )
            for glob, is_public, is_above in self.view.slot(path, owner, GLOBS):
                for opened in self.evaluate(glob, path) if sees_all or is_public else ():
                    if opened.kind != "foreign" and (opened, sees_all and is_above) not in reached:
                        reached.append((opened, sees_all and is_above))

    def handlers(self) -> Handlers:
        return super().handlers() | {
            "module": self._module,
            "above": self._above,
            "head": self._head,
            "foreign": self._foreign,
            "macro": self._macro,
            "payload": self._payload,
        }

    def _module(self, e: Module, path: str, bindings: Bindings) -> Values:
        found = next(filter(None, (self.view.module(path, each) for each in e[1])), None)
        return self.pool.make("object", found, ir.MODULE) if found else self.pool.outside

    def _above(self, e: Above, path: str, bindings: Bindings) -> Values:
        _, start, is_root = e
        module = self.evaluate(start, path)
        if not is_root:
            return self.across(module, self.parent)
        for _ in range(_MOST_MODULES):
            if not (above := self.across(module, self.parent)):
                break
            module = above
        return module

    def parent(self, module: Value) -> Values:
        if module.owner != ir.MODULE:
            return self.slot(module.path, module.owner, PARENT)
        for declarer in self.view.offered(("name", f"mod {module.path}", "")):
            return self.pool.make("object", *declarer)
        # The modules of a crate's root lie beside it, whatever it is called.
        for path, owner in self.view.offered(("name", f"mod beside {module.path}", "")):
            if path != module.path and not self.view.offered(("name", f"mod {path}", "")):
                return self.pool.make("object", path, owner)
        return ()

    def _head(self, e: Head, path: str, bindings: Bindings) -> Values:
        _, visible, name = e
        found = self.declarations(visible, path)
        if found := tuple(each for each in found if each.kind not in ("function", "getter")):
            return found
        crate = self.view.module(path, name)
        return self.pool.make("object", crate) if crate else self.pool.make("foreign", owner=name)

    def _foreign(self, e: Foreign, path: str, bindings: Bindings) -> Values:
        return self.pool.make("foreign", owner=e[1])

    def _macro(self, e: Macro, path: str, bindings: Bindings) -> Values:
        """Macros are in scope by their order in the text, so the nearest one is taken."""
        _, name = e
        found = self.published("macro", name)
        if name in _STANDARD_MACROS:  # a file may shadow one for itself
            return tuple(each for each in found if each.path == path)
        root = self._root(path) if found else ()
        return (
            tuple(each for each in found if each.path == path)
            or tuple(each for each in found if self._root(each.path) == root)
            or tuple(each for each in found if not self.view.slot(each.path, each.owner, PRIVATE))
        )

    def _root(self, path: str) -> Values:
        return self.evaluate(("above", ("object", ir.MODULE), True), path)

    def _payload(self, e: Payload, path: str, bindings: Bindings) -> Values:
        _, pattern, value, field = e
        matched = self.evaluate(value, path, bindings)
        given = matched[0].bindings if matched else ()
        return joined(
            self.across(self.slot(each.path, each.owner, ir.INSTANCE + field, given), self._read)
            for each in self.declarations(pattern, path, bindings)
            if each.path
        )
