"""Evaluating the expressions of sketches on demand.

No answer is kept from one file to the next, so an update equals a clean build.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import islice, product

from repobrain.analysis.dependencies import dependency
from repobrain.analysis.languages.python import ir
from repobrain.analysis.languages.python import values as v
from repobrain.analysis.languages.python.files import module_name
from repobrain.analysis.languages.python.inference.class_index import ClassIndex
from repobrain.analysis.languages.python.inference.index import Meaning
from repobrain.analysis.languages.python.routes import frameworks, sketch
from repobrain.analysis.languages.python.routes.sketch import Expression, last_name
from repobrain.analysis.languages.python.routes.values import (
    END,
    Defined,
    Lazy,
    ListValue,
    Made,
    Outside,
    SketchFrame,
    Text,
    Value,
    is_call,
)
from repobrain.analysis.routes.patterns import GAP
from repobrain.analysis.routes.table import MAX_ALTERNATIVES, NAMED

SKETCH = "<sketch>"  # the part of a file that these answers depend on
_MAX_DEPTH = 120
_MAX_STEPS = 3000  # for one question
_MAX_CALLS = 4  # functions entered, one inside another
_NO_SCOPE = sketch.SketchScope(0, 0, [], {}, {}, [])
_PERCENT_HOLE = re.compile(r"%(?:\((\w+)\))?\d*[sdri]")
_BRACE_HOLE = re.compile(r"\{(\w*)[^{}]*\}")


class SketchEvaluator:
    def __init__(
        self, index: ClassIndex, load: Callable[[str], dict[str, sketch.SketchScope]]
    ) -> None:
        self.index, self._load = index, load
        self._depth = self._steps = 0
        self._handlers: dict[int, Callable[[Expression, SketchFrame], Iterable[Value]]] = {
            sketch.TEXT: self._text,
            sketch.ATTRIBUTE: self._attribute,
            sketch.CALL: self._call,
            sketch.LIST: self._list,
            sketch.EITHER: self._either,
            sketch.ADD: self._sum,
            sketch.FORMAT: self._format,
            sketch.EACH: self._each,
            sketch.ITEM: self._item,
            sketch.IMPORT: self._import,
        }

    def scopes(self, path: str) -> dict[str, sketch.SketchScope]:
        self.index.used.add(dependency(path, SKETCH))
        return self._load(path)

    def scope(self, symbol: str) -> sketch.SketchScope:
        path, _, key = symbol.rpartition("::")
        return self.scopes(path).get(key, _NO_SCOPE)

    def values(self, lazy: Lazy) -> list[Value]:
        """What an expression may be. Empty if nothing is known."""
        self._steps = self._steps + 1 if self._depth else 0
        if not lazy.expression or self._depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return []
        self._depth += 1
        expression, frame = lazy
        try:
            if isinstance(expression, str):
                return list(self._name(expression, frame))
            return list(self._handlers[expression[0]](expression, frame))
        finally:
            self._depth -= 1

    def texts(self, lazy: Lazy) -> list[Text]:
        """The strings that an expression may be: at least one, if only a gap."""
        found = [value for value in self.values(lazy) if isinstance(value, Text)]
        return list(dict.fromkeys(found))[:MAX_ALTERNATIVES] or [Text(GAP)]

    def text(self, lazy: Lazy, default: str = "") -> str:
        """The best known of those strings; the default if the argument was not given."""
        texts = [one.text for one in self.texts(lazy)] if lazy.expression else [default]
        return min(texts, key=lambda text: GAP in text)

    def items(self, lazy: Lazy) -> list[Lazy]:
        return [
            i for value in self.values(lazy) if isinstance(value, ListValue) for i in value.items
        ]

    def _text(self, expression: sketch.TextForm, frame: SketchFrame) -> Iterable[Value]:
        _, pieces = expression
        return _joined(
            [Text(piece)] if isinstance(piece, str) else self.texts(Lazy(piece[0], frame))
            for piece in pieces
        )

    def _list(self, expression: sketch.ListForm, frame: SketchFrame) -> Iterable[Value]:
        _, items = expression
        return [ListValue(tuple(Lazy(item, frame) for item in items))]

    def _format(self, expression: sketch.BinaryForm, frame: SketchFrame) -> Iterable[Value]:
        _, form, operand = expression
        given = Lazy(operand, frame)
        return self._filled(Lazy(form, frame), _PERCENT_HOLE, self.items(given) or [given], {})

    def _import(self, expression: sketch.ImportForm, frame: SketchFrame) -> Iterable[Value]:
        _, binding = expression
        return self.resolved_values(self.index.imported(v.path_of(frame.symbol), binding))

    def _either(self, expression: sketch.ListForm, frame: SketchFrame) -> Iterable[Value]:
        _, alternatives = expression
        return self._all(Lazy(one, frame) for one in alternatives)

    def _each(self, expression: sketch.EachForm, frame: SketchFrame) -> Iterable[Value]:
        _, operand = expression
        return self._all(self.items(Lazy(operand, frame)))

    def _item(self, expression: sketch.ItemForm, frame: SketchFrame) -> Iterable[Value]:
        _, operand, position = expression
        rows = (x.items for x in self.values(Lazy(operand, frame)) if isinstance(x, ListValue))
        return self._all(row[position] for row in rows if len(row) > position)

    def _all(self, lazies: Iterable[Lazy]) -> list[Value]:
        return [value for lazy in lazies for value in self.values(lazy)]

    def _sum(self, expression: sketch.BinaryForm, frame: SketchFrame) -> Iterable[Value]:
        sides = [Lazy(side, frame) for side in expression[1:]]
        found = [self.values(side) for side in sides]
        texts = [[x for x in values if isinstance(x, Text)] for values in found]
        if any(texts):
            return _joined(each or [Text(GAP)] for each in texts)
        items: list[Lazy] = []
        for side, values in zip(sides, found, strict=True):
            lists = [x.items for x in values if isinstance(x, ListValue)]
            items += [item for each in lists for item in each] if lists else [side]
        return [ListValue(tuple(items))]

    def _filled(
        self, form: Lazy, hole: re.Pattern[str], given: list[Lazy], named: Mapping[str, Lazy]
    ) -> Iterator[Value]:
        for text, constants in self.texts(form):
            unused, pieces = iter(given), [[Text("", constants)]]
            numbered = {str(place): one for place, one in enumerate(given)} | dict(named)
            for place, piece in enumerate(hole.split(text)):
                if place % 2 == 0:  # text and the names of holes take turns
                    pieces.append([Text(piece)])
                    continue
                value = numbered.get(piece) if piece else next(unused, None)
                pieces.append(self.texts(value) if value else [Text(GAP)])
            yield from _joined(pieces)

    def _name(self, name: str, frame: SketchFrame) -> list[Value]:
        assigned, is_settled = self._reaching(frame, name)
        found = self._assigned_values(frame.symbol, name, assigned)
        scope = self.index.scope(frame.symbol)
        if is_settled:
            return found
        if name in (*scope.positional, *scope.keyword_only) and scope.kind == ir.FUNCTION:
            return found + self._parameter(name, frame)
        if found:
            return found
        for outer in self.index.enclosing_functions(frame.symbol):
            if name in self.scope(outer).assigned or name in self.index.scope(outer).positional:
                return self._name(name, SketchFrame(outer, calls=frame.calls))
        own = self.index.name_in(frame.symbol, name) if scope.name else None
        if own and own.values:
            return self.resolved_values(own)
        return self.resolved_values(self.index.visible(frame.symbol, name), besides=frame.symbol)

    def _reaching(self, frame: SketchFrame, name: str) -> tuple[list[Lazy], bool]:
        """The assignments that may hold at this place, and whether one of them surely ran."""
        found = []
        for position, value, may_be_skipped in reversed(
            self.scope(frame.symbol).assigned.get(name, ())
        ):
            if position <= frame.position:
                found.append(Lazy(value, frame._replace(position=position - 1)))
                if not may_be_skipped:
                    return found, True
        return found, False

    def _assigned_values(self, symbol: str, name: str, assigned: list[Lazy]) -> list[Value]:
        """What is assigned to a variable, each value marked with the variable's id."""
        found = self._all(assigned[: 2 * MAX_ALTERNATIVES])
        ids = self.index.variables_in(((symbol, f".{name}"),)) if found else ()
        for place, value in enumerate(found if ids else ()):
            if isinstance(value, Text):
                found[place] = Text(value.text, value.constants + ids)
            elif isinstance(value, Made) and value.call.expression is assigned[0].expression:
                found[place] = value._replace(variable=ids[0])
        return found

    def variable(self, symbol: str, name: str) -> list[Value]:
        return self._assigned_values(symbol, name, self._reaching(SketchFrame(symbol), name)[0])

    def resolved_values(
        self, meaning: Meaning, receiver: str = "", besides: str = ""
    ) -> list[Value]:
        found: list[Value] = [
            Outside(value[1]) if value[0] == v.OUTSIDE else Defined(value[0], value[1], receiver)
            for value in sorted(meaning.values, key=lambda value: value[:2])
        ]
        for symbol, slot in meaning.slots:
            if slot[0] == "." and symbol != besides:
                found += self.variable(symbol, slot[1:])
        return found

    def _parameter(self, name: str, frame: SketchFrame) -> list[Value]:
        index, scope = self.index, self.index.scope(frame.symbol)
        around = index.parent(frame.symbol)
        if scope.flags & ir.METHOD and not scope.flags & ir.STATIC and name == scope.positional[0]:
            return [Defined(v.INSTANCE, frame.receiver or around)]
        if name in frame.arguments:
            return self.values(frame.arguments[name])
        sketched, found = self.scope(frame.symbol), []
        for decorator in sketched.decorators:
            if is_call(decorator) and last_name(decorator) == "parametrize":
                call = Lazy(decorator, SketchFrame(around))
                listed = self.items(call.argument(0)) or [call.argument(0)]
                names = re.findall(r"\w+", " ".join(map(self.text, listed)))
                if name in names:
                    case = (sketch.EACH, call.argument(1).expression)
                    one = (sketch.ITEM, case, names.index(name)) if names[1:] else case
                    return self.values(Lazy(one, call.frame))
        if scope.fixture or scope.flags & ir.TEST:
            offered = index.fixtures_for(frame.receiver or around).get(name, ())
            for fixture in [one for one in offered if one != frame.symbol][:1]:
                found = self._returned(SketchFrame(fixture, calls=frame.calls + 1))
        return found or self.values(Lazy(sketched.defaults.get(name), SketchFrame(around)))

    def _attribute(self, expression: sketch.AttributeForm, frame: SketchFrame) -> list[Value]:
        owner, name = Lazy(expression[1], frame), expression[2]
        if owner.expression in ("self", "cls"):
            assigned, is_settled = self._reaching(owner.frame, f".{name}")
            if is_settled:
                return self._all(assigned)
        found: list[Value] = []
        for value in self.values(owner):
            if isinstance(value, Outside):
                found.append(Outside(f"{value.name}.{name}"))
            elif isinstance(value, Made) and name in frameworks.SAME_OBJECT:
                found.append(value)
            elif isinstance(value, Made) and value.cls:
                found += self.member(value.cls, name)
            elif isinstance(value, Defined) and value.tag == v.MODULE:
                found += self.resolved_values(self.index.name_in(f"{value.symbol}::", name))
            elif isinstance(value, Defined) and value.tag != v.FUNCTION:
                found += self.member(value.symbol, name)
            elif isinstance(value, Text) and name == "value":  # of an enum's member
                found.append(value)
        return found

    def member(self, cls: str, name: str) -> list[Value]:
        return self._once((cls, name), lambda: self._member(cls, name))

    def _once(self, question: Hashable, answer: Callable[[], list[Value]]) -> list[Value]:
        known = self.index.file_answers
        if question not in known:
            known[question] = []  # for a value that is made from itself
            known[question] = answer()
        found: list[Value] = known[question]
        return found

    def _member(self, cls: str, name: str) -> list[Value]:
        """As the nearest class sets it, in its body or in a method that is no test."""
        index = self.index
        for one in index.ancestry(cls):
            bindings, found = index.bindings(one, name), []
            for _, method in index.functions_in(one) if (ir.FIELD,) in bindings else ():
                if not index.scope(method).flags & ir.TEST:
                    found += self._all(
                        self._reaching(SketchFrame(method, receiver=cls), f".{name}")[0]
                    )
            for value in found or self.resolved_values(index.name_in(one, name), cls):
                if isinstance(value, Defined) and index.scope(value.symbol).flags & ir.GETTER:
                    return self._returned(SketchFrame(value.symbol, receiver=cls))
                found = found if value in found else [*found, value]
            if found or bindings:
                return found
        return []

    def entered(self, function: Defined, call: Lazy) -> SketchFrame:
        """The frame in which the call runs the function."""
        scope = self.index.scope(function.symbol)
        names = scope.positional[bool(scope.flags & ir.METHOD and not scope.flags & ir.STATIC) :]
        arguments = dict(zip(names, call.positional, strict=False)) | call.named
        return SketchFrame(function.symbol, END, arguments, function.receiver, call.frame.calls + 1)

    def _returned(self, frame: SketchFrame) -> list[Value]:
        if frame.calls > _MAX_CALLS:
            return []
        if frame.arguments:
            return self._results(frame)
        return self._once(
            (frame.symbol, frame.receiver, sketch.RETURNED), lambda: self._results(frame)
        )

    def _results(self, frame: SketchFrame) -> list[Value]:
        found = self._all(self._reaching(frame, sketch.RETURNED)[0][:MAX_ALTERNATIVES])
        if any(not isinstance(x, Made) or not x.origin.startswith(".") for x in found):
            return found
        declared = self.scope(frame.symbol).defaults.get(sketch.RETURNED)
        return found + self.values(Lazy(declared, SketchFrame(self.index.parent(frame.symbol))))

    def _call(self, expression: sketch.CallForm, frame: SketchFrame) -> Iterator[Value]:
        call = Lazy(expression, frame)
        name, owner = call.name, call.receiver
        if name in frameworks.REVERSERS:
            names = self.texts(call.argument(0, "viewname", "endpoint", "name"))
            yield from (Text(f"{NAMED}{one.text}{NAMED}") for one in names if NAMED not in one.text)
        elif name == "format" and owner.expression:
            yield from self._filled(owner, _BRACE_HOLE, call.positional, call.named)
        elif name in ("strip", "rstrip", "lstrip", "lower", "upper") and owner.expression:
            yield from self.texts(owner)
        elif name == "urljoin":
            yield from _joined(
                (self.texts(call.argument(0)), [Text("/")], self.texts(call.argument(1)))
            )
        else:
            callees = self.values(call.callee)
            for callee in callees or [Outside(f".{name}")]:
                yield from self._result(callee, name, call)

    def _result(self, callee: Value, name: str, call: Lazy) -> list[Value]:
        if isinstance(callee, Outside):
            name = callee.name.rpartition(".")[2]
            if name == "get" and callee.name.endswith("environ.get"):
                name = "getenv"
            if name in frameworks.GIVES_ARGUMENT:
                return self.values(call.argument(*frameworks.GIVES_ARGUMENT[name]))
            return [Made(name, call, callee.name)]
        if isinstance(callee, Defined) and callee.tag == v.CLASS:
            bases = (base.rpartition(".")[2] for base in self.index.outside_bases(callee.symbol))
            name = next(filter(frameworks.ROUTERS.__contains__, bases), name)
            return [Made(name, call, module_name(v.path_of(callee.symbol)), callee.symbol)]
        if isinstance(callee, Defined) and callee.tag == v.FUNCTION:
            return self._returned(self.entered(callee, call))
        return []


def _joined(pieces: Iterable[list[Text]]) -> list[Value]:
    return [
        Text(
            "".join(p.text for p in chosen)[:1000],
            tuple({c: c for p in chosen for c in p.constants}),
        )
        for chosen in islice(product(*pieces), MAX_ALTERNATIVES)
    ]
