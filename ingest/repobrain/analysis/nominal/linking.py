"""The links of a Java or C# file. A site's action is one of these.

call, read, write, type, inherit, import
class     of a type that is instantiated or passed on
refer     of a method reference, with the type that is wanted of it
hold      the source is declared with the site (action, expression) that stands here
operate   of an operator's spelling and its operands
imply     of a function, or a type's constructor without arguments, that runs unasked
fixture   of a test's class
hook      of a class, a spelling and a method of it that a framework may call
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.ir import Expression
from repobrain.analysis.evaluator.linking import Target
from repobrain.analysis.evaluator.symbols import SymbolLinker
from repobrain.analysis.evaluator.values import Value, Values
from repobrain.analysis.nominal import ir as nominal
from repobrain.analysis.nominal.ir import LIBRARY
from repobrain.analysis.nominal.overloads import Overloads
from repobrain.model.ids import file_id, kind_of

_MOST_HEIRS = 200
_MOST_NAMESAKES = 3


class NominalLinker(SymbolLinker):
    values: Overloads

    def targets(self, action: str, e: Expression) -> Iterator[Target]:
        if action == "call":
            yield from self.called(e[1])
        elif action in ("read", "write", "type", "import"):
            yield from self.used(action, e)
        elif action == "class":
            for each in self.nodes(self._of(e)):
                yield "USES", each, "class" if kind_of(each) == "class" else "type"
        elif action == "refer":
            yield from self.referred(*e)
        elif action == "hold":
            for kind, target, how in self.targets(*e):
                if kind != "IMPORTS" and how != "override":
                    yield "USES", target, "name" if how == "name" else "holds"
        elif action == "operate":
            yield from self.operated(*e)
        elif action == "imply":
            yield from self.implied(self._of(e))
        elif action == "fixture":
            yield from (("MAY_CALL", each, "fixture") for each in self.nodes(self.set_up(e)))
        elif action == "hook":
            yield from self.hooked(*e)
        elif action == "inherit":
            yield from super().targets(action, e)

    def imports(self, values: Values) -> Iterator[Target]:
        """A file imports those whose types it names, whether or not a line says so."""
        for each in values:
            if each.path not in ("", LIBRARY, self.path):
                yield "IMPORTS", file_id(each.path), "import"

    def used(self, action: str, e: Expression) -> Iterator[Target]:
        found = self.values.declarations(e, self.path)
        if not found:
            return
        if action in ("type", "import") or found[0].kind == "instance":
            yield from self.imports(found)
            if action in ("type", "import"):
                yield from (("USES", each, action) for each in self.nodes(found))
        elif found[0].kind == "function":
            yield from self.passed_on(e, found)
        elif found[0].kind == "getter":
            for each in self.nodes(found):
                is_code = kind_of(each) == "function"
                yield ("CALLS", each, "property") if is_code else ("USES", each, action)
            for each in self.nodes(self.overriding(e, found[0])):
                is_code = kind_of(each) == "function"
                yield ("MAY_CALL", each, "override") if is_code else ("USES", each, action)

    def passed_on(self, e: Expression, functions: Values) -> Iterator[Target]:
        for function in functions:
            for each in self.nodes((function, *self.overriding(e, function))):
                is_code = kind_of(each) == "function"
                yield ("MAY_CALL", each, "value") if is_code else ("USES", each, "read")

    def referred(self, e: Expression, wanted: Expression) -> Iterator[Target]:
        values, functions = self.values, self._of(e)
        if len(functions) > 1 and values.among(function_type := self._of(wanted), [ir.CALLED]):
            passed = values.passed(function_type)
            for given in (passed, passed[1:]):  # the first may be the receiver
                if best := values.best([m for f in functions if (m := values.match(f, given))]):
                    functions = tuple(match.function for match in best)
                    break
        yield from self.passed_on(e, functions)

    def called(self, owner: str) -> Iterator[Target]:
        values = self.values
        call, functions = values.call_at(self.path, owner), values.chosen(self.path, owner)
        callee, how = call.callee, "direct"
        is_sure = len(functions) == 1
        if callee[0] == "constructors":
            how = "constructor"
            if not self._of(callee):
                yield from self.implied(self._of(callee[1]))
        elif callee[0] in ("name", "dot"):
            declared = values.declarations(callee, self.path)
            if declared and declared[0].kind == "getter":  # it holds a delegate
                yield from self.used("read", callee)
                return
            if callee[0] == "dot":
                how = "property" if callee[2] == (nominal.INDEXER,) else "method"
                receiver = self._of(callee[1])
                if not receiver or receiver[0].kind == "outside":
                    is_sure = False
                    if not functions:
                        yield from self.namesakes(callee[2][0], len(call.arguments))
                if functions and not declared:
                    yield from self.imports(functions)
        for function in functions:
            for each in self.nodes((function,)):
                if kind_of(each) == "variable":
                    yield "USES", each, "write" if call.arguments else "read"
                else:
                    yield ("CALLS", each, how) if is_sure else ("MAY_CALL", each, "inferred")
            for each in self.nodes(self.overriding(callee, function)):
                is_code = kind_of(each) == "function"
                yield ("MAY_CALL", each, "override") if is_code else ("USES", each, "read")

    def operated(self, spelling: str, *operands: Expression) -> Iterator[Target]:
        values = self.values
        if self.view.offered(("name", f".{spelling}", "")):
            given = [self._of(each)[:1] for each in operands]
            declared = values.among(given[0] + given[1], [spelling])
            best = values.best([m for each in declared if (m := values.match(each, given))])
            for each in self.nodes(tuple(match.function for match in best)):
                yield (
                    ("CALLS", each, "special") if len(best) == 1 else ("MAY_CALL", each, "inferred")
                )

    def implied(self, classes: Values) -> Iterator[Target]:
        values = self.values
        if classes and classes[0].kind == "function":
            yield from (("CALLS", each, "special") for each in self.nodes(classes))
        for cls in values.ancestors(classes[0]) if classes else ():
            if constructors := values.own(cls, nominal.CONSTRUCTOR):
                best = values.best([m for each in constructors if (m := values.match(each, []))])
                for each in self.nodes(tuple(match.function for match in best[:1])):
                    yield "CALLS", each, "special"
                return

    def set_up(self, cls: Expression) -> Values:
        """A runner makes an instance of the class, and calls these around each test."""
        line = [a for each in self._of(cls) for a in self.values.ancestors(each)]
        made = [f for each in line[:1] for f in self.values.own(each, nominal.CONSTRUCTOR)]
        return (*made, *(f for each in line for f in self.values.own(each, nominal.SET_UP)))

    def hooked(self, cls: Expression, spelling: str, method: Expression) -> Iterator[Target]:
        bases = [a for each in self._of(cls) for a in self.values.ancestors(each)[1:]]
        if not any(self.nodes(self.values.own(base, spelling)) for base in bases):
            yield from (("USES", each, "hook") for each in self.nodes(self._of(method)))

    def overriding(self, e: Expression, member: Value) -> Values:
        """What subtypes of the receiver put in the member's place."""
        values = self.values
        if e[0] == "dot" and e[1][0] != "super":
            receivers = self._of(e[1])
        elif e[0] == "name":
            scopes = values.scopes(self.path, e[1])
            selves = (values.slot(self.path, each, nominal.SELF) for each in scopes)
            receivers = next((each for each in selves if member in values.among(each, e[2])), ())
        else:
            return ()
        if not receivers or not values.first(member, nominal.IS_VIRTUAL):
            return ()
        receiver = next((a for a in values.ancestors(receivers[0]) if a.kind == "instance"), None)
        if receiver is None or receiver.path == LIBRARY:
            return ()
        spelling = e[2][0] if member.kind == "getter" else nominal.bare(e[2][0]) + "()"
        key = receiver.path, receiver.owner, member.path, member.owner, "overriding"
        return values.once(key, lambda: tuple(self.replacements(receiver, spelling, member)))

    def replacements(self, cls: Value, spelling: str, member: Value) -> Iterator[Value]:
        values, sides = self.values, (ir.INSTANCE, nominal.EXPLICIT)
        for heir in self.heirs(cls):
            values.steps = 0
            own = values.own(heir, spelling, sides)
            if not own and values.is_interface(cls):  # a base class may do the work
                own = values.among((heir,), [spelling])
            if member.kind == "function" and own:
                count = len(values.signature(member).parameters)
                own = tuple(f for f in own if len(values.signature(f).parameters) == count)
                keys = {
                    values.erased(each)
                    for base in values.ancestors(heir)[1:]
                    for each in values.own(base, spelling)
                    if (each.path, each.owner) == (member.path, member.owner)
                }
                own = tuple(each for each in own if values.erased(each) in keys)
            yield from (f for f in own if (f.path, f.owner) != (member.path, member.owner))

    def heirs(self, cls: Value) -> Sequence[Value]:
        found = [(cls.path, cls.owner)]
        for each in found:
            for heir in self.view.offered(("heirs", *each)):
                if heir not in found and len(found) <= _MOST_HEIRS:
                    found += [heir] if self._may_guess(file_id(heir[0])) else []
        return [this for each in found[1:] for this in self.values.slot(*each, nominal.SELF)]

    def namesakes(self, spelling: str, count: int) -> Iterator[Target]:
        values = self.values
        if nominal.bare(spelling) in values.common_methods or spelling == nominal.INDEXER:
            return
        named = self.view.offered(("name", f".{spelling}", ""))
        functions = [
            values.pool.make("function", *each)[0]
            for each in (named if len(named) <= 10 * _MOST_NAMESAKES else ())
            if self._may_guess(file_id(each[0]))
        ]
        fitting = tuple(each for each in functions if values.match(each, [()] * count))
        if len(fitting) <= _MOST_NAMESAKES:
            yield from (("MAY_CALL", each, "name") for each in self.nodes(fitting))
