"""A file's links, and what it offers to other files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.calls import CallEvaluator
from repobrain.analysis.evaluator.ir import Expression, FileFacts
from repobrain.analysis.evaluator.project import Offer
from repobrain.analysis.evaluator.values import INSTANCES, Value, Values
from repobrain.analysis.ledger import Row, best_links
from repobrain.model.code import LinkType
from repobrain.model.ids import SymbolId, file_id, kind_of, path_of, symbol_id

# A file's budget grows with its size, and so a project's time and memory grow with its own.
STEPS_PER_FILE = 20_000
STEPS_PER_FACT = 100
_MOST_NAMESAKES = 3
_MOST_HEIRS = 200
_SUPERTYPES = (ir.IMPLEMENTS, ir.BASES + ir.INSTANCE)
_HOW_USED = {"read": "read", "write": "write", "fill": "write", "type": "type", "bring": "import"}
_ACCESSORS = {"get": "get", "read": "get", "set": "set", "write": "set"}
# Of several uses of one thing, the first of these is kept.
_USES = ("class", "hook", "field", "write", "holds", "read", "type", "name", "import")

Target = tuple[LinkType, str, str]  # with the target's id and `how`


def names_of(path: str, facts: FileFacts) -> list[Offer]:
    """The offers that need no evaluation, and on which the others may therefore depend."""
    return [(("name", name, ""), (path, key)) for name, key in facts.names]


def offers_of(evaluator: CallEvaluator, facts: FileFacts) -> list[Offer]:
    path, evaluator.budget = evaluator.view.path, _budget(facts)
    offers = [*names_of(path, facts), *evaluator.offers(facts.slots)]
    for owner, aspect in facts.slots:
        if aspect in _SUPERTYPES:
            evaluator.steps = 0
            bases = evaluator.slot(path, owner, aspect)
            offers += [
                (("heirs", base.path, base.owner), (path, owner))
                for base in bases
                if base.kind in INSTANCES
            ]
        elif aspect == ir.TOKEN:
            evaluator.steps = 0
            tokens = evaluator.names.tokens(facts.slots[owner, aspect][0], path)
            offers += [(("provides", token, ""), (path, owner)) for token in tokens]
    return sorted(set(offers))


def links_of(linker: Linker, facts: FileFacts) -> tuple[list[Row], str]:
    """The file's links, and why some may be missing if it used up its steps."""
    evaluator = linker.values
    evaluator.budget = _budget(facts)
    links: list[Row] = []
    uses: dict[tuple[str, str], tuple[int, int, str]] = {}
    # Calls come first, in case the steps run out.
    for action, source, line, expression in sorted(facts.sites, key=lambda s: s[0] in _HOW_USED):
        evaluator.steps = 0
        for kind, target, how in linker.targets(action, expression):
            if kind == "USES" and target != source:
                how = "read" if how == "holds" and kind_of(source) != "variable" else how
                use = _USES.index(how), line, how
                uses[source, target] = min(use, uses.get((source, target), use))
            elif target != source or kind == "CALLS":
                start = file_id(linker.path) if kind == "IMPORTS" else source
                links.append((kind, start, target, line, how))
    links += [("USES", *ends, line, how) for ends, (_, line, how) in uses.items()]
    problem = "" if evaluator.budget > 0 else "types too involved to follow every call"
    return best_links(links), problem


def _budget(facts: FileFacts) -> int:
    return STEPS_PER_FILE + STEPS_PER_FACT * (len(facts.sites) + len(facts.slots))


class Linker:
    def __init__(self, evaluator: CallEvaluator) -> None:
        self.view, self.path, self.values = evaluator.view, evaluator.view.path, evaluator
        self.names = evaluator.names

    def targets(self, action: str, e: Expression) -> Iterator[Target]:
        if action == "import":
            target = self.view.module(self.path, e[1])
            if target and target != self.path and not target.startswith(ir.LIBRARY):
                yield "IMPORTS", file_id(target), "import"
        elif action == "fixture":
            yield "MAY_CALL", symbol_id("function", self.path, e[1]), "fixture"
        elif action in _HOW_USED or action in _ACCESSORS:
            word = _ACCESSORS.get(action) if e[0] == "member" else None
            if word and self.view.offered(("name", f"{word} {e[2]}", "")):
                yield from self._member_targets(e, f"{word}ter", "property")
            if action in _HOW_USED:
                yield from self._uses(action, e)
        elif action == "hold":
            for _, target, how in self.targets(*e):
                yield "USES", target, how if how in ("type", "name") else "holds"
        elif action in ("hook", "field", "declare"):
            yield "USES", e[1], action
        elif action == "inject":
            makers = self.values.registered(e, self.path, ir.MAKER) or self._of(e)
            run = self._graded(self.values.across(makers, self.values.constructors), "function", "")
            yield from ((kind, each, "injected") for kind, each, _ in run)
        elif action == "inherit":
            yield from (("INHERITS", cls, "base") for cls in self._ids(self._of(e), "class"))
        elif action == "pass":
            values = _unwrapped(self._of(e))
            yield from (("MAY_CALL", each, "value") for each in self._ids(values, "function"))
            yield from (("USES", each, "class") for each in self._ids(values, "class"))
        elif action == "new":
            yield from self._construction(self._of(e), e[0] != "super")
        elif action != "route":
            yield from self._call_targets(action, e)

    def _uses(self, action: str, e: Expression) -> Iterator[Target]:
        how = _HOW_USED[action]
        if e[0] != "member" or action in ("type", "bring"):
            yield from (("USES", each, how) for each in self.names.symbols(e, self.path))
            return
        if self.view.offered(("name", f"field {e[2]}", "")):
            found = self.names.symbols(e, self.path)
            yield from (("USES", each, how) for each in found if kind_of(each) != "function")
        if e[1][0] == "ref" and ir.LOCAL not in e[1][1]:
            for holder in self.names.symbols(e[1], self.path):
                if not self._is_method_of(e, SymbolId.parse(holder)):
                    yield "USES", holder, "read"

    def _is_method_of(self, e: Expression, holder: SymbolId) -> bool:
        """Whoever names one method of an object or a class does not depend on all the others."""
        method = symbol_id("function", holder.path, f"{holder.key}.{e[2]}")
        return method in self._ids(self._of(e), "function")

    def _of(self, e: Expression) -> Values:
        return self.values.evaluate(e, self.path)

    def _ids(self, values: Iterable[Value], kind: str) -> list[str]:
        label = "class" if kind == "class" else "function"
        found = (
            symbol_id(label, value.path, key)
            for value in values
            if value.kind == kind
            for key in self.view.slot(value.path, value.owner, ir.KEY)
        )
        return list(dict.fromkeys(found))

    def _graded(self, values: Values, kind: str, how: str) -> Iterator[Target]:
        """A call is resolved if it has one target that is no guess."""
        sure = self._ids(values, kind)
        if len(sure) == 1:
            yield "CALLS", sure[0], how
        for target in self._ids(_unwrapped(values), kind):
            if [target] != sure:
                yield "MAY_CALL", target, "inferred"

    def _construction(self, classes: Values, is_use: bool) -> Iterator[Target]:
        constructors = self.values.across(classes, self.values.constructors)
        yield from self._graded(constructors, "function", "constructor")
        if is_use:
            yield from (("USES", cls, "class") for cls in self._ids(_unwrapped(classes), "class"))

    def _call_targets(self, action: str, e: Expression) -> Iterator[Target]:
        if e[0] == "global":
            yield from self._namesakes(e[1])
        elif e[0] == "member":
            yield from self._member_targets(e, "function", "method")
        else:
            how = "decorator" if action == "decorate" else "direct"
            yield from self._graded(self._of(e), "function", how)
        if action == "render":
            classes = tuple(value for value in self._of(e) if value.kind == "class")
            yield from self._construction(classes, True)
            made = self.values.across(classes, lambda cls: self.values.instances(cls, ()))
            methods = self._ids(self.values.member(made, "render"), "function")
            yield from (("MAY_CALL", method, "outside") for method in methods)

    def _member_targets(self, e: Expression, kind: str, how: str) -> Iterator[Target]:
        receivers, name = self._of(e[1]), e[2]
        is_call = kind == "function"
        members = (self.values.member if is_call else self.values.declared)(receivers, name)
        if is_call and all(r.kind == "function" or r.owner == ir.MODULE for r in receivers):
            how = "direct"
        found = list(self._graded(members, kind, how))
        if e[1][0] != "super":
            overrides = self._ids(self._overrides(receivers, name), kind)
            found += [("MAY_CALL", each, "override") for each in overrides if self._may_guess(each)]
        yield from found
        is_own = all(
            each.kind in INSTANCES or each.kind == "object" for each in _unwrapped(receivers)
        )
        is_unknown = not found and is_own and self.values.pool.outside[0] not in members
        if is_call and is_unknown and name not in self.values.common_methods:
            yield from self._namesakes(f".{name}")

    def _overrides(self, receivers: Values, name: str) -> Iterator[Value]:
        waiting = [(r.path, r.owner) for r in _unwrapped(receivers) if r.kind == "instance"]
        seen = set(waiting)
        while waiting and len(seen) <= _MOST_HEIRS:
            for heir in self.view.offered(("heirs", *waiting.pop())):
                self.values.budget -= 1
                if self.values.budget <= 0:
                    return
                if heir not in seen and self._may_guess(file_id(heir[0])):
                    seen.add(heir)
                    waiting.append(heir)
                    kind = "instance" if self.view.slot(*heir, ir.KEY) else "object"
                    self.values.steps = 0
                    found = self.values.declared(self.values.pool.make(kind, *heir), name)
                    yield from _unwrapped(found)

    def _namesakes(self, name: str) -> Iterator[Target]:
        named = (symbol_id("function", *each) for each in self.view.offered(("name", name, "")))
        found = list(islice(filter(self._may_guess, named), _MOST_NAMESAKES + 1))
        if len(found) <= _MOST_NAMESAKES:
            yield from (("MAY_CALL", target, "name") for target in found)

    def _may_guess(self, target: str) -> bool:
        """Other files do not call into a file of tests unless they name it."""
        path = path_of(target)
        return path == self.path or not self.values.is_test_file(path)


def _unwrapped(values: Values) -> Values:
    return tuple(value.items[0][0] if value.kind == "weak" else value for value in values)
