"""Functions and classes, and with them a whole file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from repobrain.analysis.languages.python import ir, values
from repobrain.analysis.languages.python.ir import Expression
from repobrain.analysis.languages.python.lowering.annotations import annotation, either, wrapped
from repobrain.analysis.languages.python.lowering.draft import ScopeDraft
from repobrain.analysis.languages.python.lowering.statements import Statements
from repobrain.analysis.languages.python.lowering.syntax import dotted, quoted_words, text_of
from repobrain.analysis.syntax import line_of, parts_of, signature_of, source_of
from repobrain.model.code import Definition, Parameter, Role

_FLAGS: Final = {
    "staticmethod": ir.STATIC,
    "classmethod": ir.CLASS_METHOD,
    "getter": ir.GETTER,
    "setter": ir.SETTER,
    "deleter": ir.DELETER,
}
_IMPLICIT_FLAGS: Final = {
    "__new__": ir.CLASS_METHOD,
    "__init_subclass__": ir.CLASS_METHOD,
    "__class_getitem__": ir.CLASS_METHOD,
}
_RECORD_DECORATORS: Final = frozenset({"dataclass", "define", "frozen", "mutable", "s", "attrs"})
_RECORD_BASES: Final = frozenset({"NamedTuple", "BaseModel"})


def lower(root: Node, source: bytes, definitions: Sequence[Definition], is_test: bool) -> bytes:
    """The file's facts. It also fills in the signatures and parameters of the definitions."""
    reader = _Definitions(source, definitions)
    reader.module.flags = ir.IN_TESTS if is_test else 0
    reader.statement(root)
    reader.add_unparsed()
    drafts = reader.drafts.values()
    scopes, bodies = [one.scope() for one in drafts], [one.body() for one in drafts]
    mentions = [
        (draft.key, user, names, line, how)
        for draft in drafts
        for (user, names), (line, how) in draft.mentions.items()
        if how == "string" or _may_be_defined(names[0], draft)
    ]
    return ir.pack(scopes, bodies, reader.imports, mentions)


def _may_be_defined(name: str, draft: ScopeDraft) -> bool:
    """Whether the name is neither local nor built in."""
    while draft.parent and name not in draft.bindings:
        draft = draft.parent
    return draft.kind != ir.FUNCTION and (name in draft.bindings or "*" in draft.bindings)


class _Definitions(Statements):
    def __init__(self, source: bytes, definitions: Sequence[Definition]) -> None:
        super().__init__(ScopeDraft(ir.MODULE, "", "", None, 1))
        self.source = source
        self.drafts = {"": self.module}
        self.unread = {}
        self.variables: dict[str, dict[str, str]] = defaultdict(dict)  # by the owner's `local`
        for found in definitions:
            if found.kind in ("function", "class"):
                self.unread[found.line, found.name] = found
            else:
                owner = found.local.rpartition(".")[0]
                self.variables[owner][found.name] = f"{found.kind}:{found.key}"
        self.module.variables = self.variables[""]

    def add_unparsed(self) -> None:
        """Definitions that a syntax error hid from the parser can still be called."""
        for found in self.unread.values():
            if parent := self.drafts.get(found.parent_key):
                self._draft(found, parent)

    def _draft(self, found: Definition, parent: ScopeDraft) -> ScopeDraft:
        kind = ir.CLASS if found.kind == "class" else ir.FUNCTION
        draft = self.drafts[found.key] = ScopeDraft(kind, found.key, found.name, parent, found.line)
        if kind == ir.FUNCTION and parent.kind == ir.CLASS:
            draft.flags = ir.METHOD | _IMPLICIT_FLAGS.get(found.name, 0)
        if kind == ir.CLASS:
            draft.variables = self.variables[found.local]
        if found.test_id:
            draft.flags |= ir.TEST
        parent.bind(found.name, (ir.DEFINED, found.key))
        return draft

    def definition(self, node: Node) -> None:
        decorators = []
        if node.type == "decorated_definition":
            decorators = [parts_of(one) for one in node.named_children if one.type == "decorator"]
            node = node.child_by_field_name("definition") or node
        name, outer = text_of(node.child_by_field_name("name")), self.scope
        found = self.unread.pop((line_of(node), name), None)
        if found is None:  # an overload's stub
            return
        if not decorators and not outer.branches and outer.kind != ir.FUNCTION:
            earlier = outer.bindings.get(name, [])
            earlier[:] = [binding for binding in earlier if binding[0] != ir.DEFINED]
        draft = self._draft(found, outer)
        colon = next((child for child in node.children if child.type == ":"), node)
        found.signature = signature_of(self.source, node, node.start_byte, colon.start_byte)
        user, self.user = self.user, f"{found.kind}:{found.key}"
        given: list[tuple[str, Expression]] = []
        applied = [self._decorator(parts[0], draft, given) for parts in decorators if parts]
        bases: list[Expression] = []
        if draft.kind == ir.CLASS:
            bases = [
                self._base(b, draft) for b in parts_of(node.child_by_field_name("superclasses"))
            ]
        else:
            found.parameters = self._parameters(node, draft, given)
        self.mention_types(node.child_by_field_name("return_type"))
        self._body(node, draft)
        self.user = user
        applied = [one for one in reversed(applied) if one]
        given = [pair for pair in given if pair[1] not in (None, ir.PLAIN)]
        if applied or given or draft.kind == ir.CLASS or outer.kind == ir.FUNCTION:
            self.emit(node, (ir.DEFINE, draft.key, applied, given, bases, not outer.branches))

    def _body(self, node: Node, draft: ScopeDraft) -> None:
        outer, self.scope = self.scope, draft
        self.statement(node.child_by_field_name("body"))
        declared = node.child_by_field_name("return_type")
        if draft.receiver and text_of(declared).strip("'\"").rpartition(".")[2] == "Self":
            itself = (
                (ir.INSTANCE_OF, draft.receiver)
                if draft.flags & ir.CLASS_METHOD
                else draft.receiver
            )
            draft.statements.append((draft.line, (ir.RETURN, itself)))
        # A function that returns its receiver or its argument says more than its annotation.
        if declared and (result := annotation(declared, draft.read)):
            gives_itself = (ir.RETURN, draft.receiver) in (one for _, one in draft.statements)
            if not gives_itself and not draft.returned:
                draft.statements.insert(0, (draft.line, (ir.RETURN, result)))
        self.scope = outer
        free = draft.read | draft.captured
        outer.captured |= free - draft.bindings.keys() if draft.kind == ir.FUNCTION else free

    def _decorator(
        self, node: Node, draft: ScopeDraft, given: list[tuple[str, Expression]]
    ) -> tuple[int, Expression] | None:
        called = node.type == "call"
        names = dotted(node.child(0) if called else node)
        name = names[-1] if names else ""
        arguments = parts_of(node.child_by_field_name("arguments")) if called else []
        if name in _FLAGS and not called:
            draft.flags |= _FLAGS[name]
            return None
        if name in (
            "wraps",
            "abstractmethod",
            "override",
            "final",
            "no_type_check",
        ) and not self._is_own(names[0]):
            return None
        if name in ("fixture", "yield_fixture") and draft.kind == ir.FUNCTION:
            self._fixture(arguments, draft, given)
            return None
        if name == "parametrize" and len(arguments) >= 2:
            self._parametrize(arguments, given)
            return None
        if name == "usefixtures":
            draft.fixtures += quoted_words(node)
        elif draft.kind == ir.CLASS:
            draft.flags |= ir.RECORD if name in _RECORD_DECORATORS else 0
        elif draft.flags & ir.METHOD and name.lower().endswith(("property", "reify")):
            draft.flags |= ir.GETTER | (0 if name == "property" else ir.DECORATED)
        else:
            draft.flags |= ir.DECORATED
        return None if name == "property" else (line_of(node), self.expression(node))

    def _is_own(self, name: str) -> bool:
        return any(binding[0] == ir.DEFINED for binding in self.module.bindings.get(name, ()))

    def _fixture(
        self, arguments: list[Node], draft: ScopeDraft, given: list[tuple[str, Expression]]
    ) -> None:
        options = {
            text_of(one.child(0)): one.child_by_field_name("value")
            for one in arguments
            if one.type == "keyword_argument"
        }
        draft.fixture = next(iter(quoted_words(options.get("name"))), draft.name)
        if text_of(options.get("autouse")) == "True":
            draft.flags |= ir.AUTOUSE
        if "params" in options:
            given.append(("request.param", (ir.ITERATE, self.expression(options["params"]), False)))

    def _parametrize(self, arguments: list[Node], given: list[tuple[str, Expression]]) -> None:
        names = re.findall(r"\w+", text_of(arguments[0]))
        cases = self.expression(arguments[1])
        if cases in (None, ir.PLAIN):
            return
        case = (ir.ITERATE, cases, False)
        if len(names) == 1:
            given.append((names[0], case))
        else:
            given += [(name, (ir.INDEX, case, None, place)) for place, name in enumerate(names)]

    def _base(self, node: Node, draft: ScopeDraft) -> Expression:
        lowered = self.expression(node)
        candidates: list[Node | None] = [node.child(0) if node.type == "subscript" else node]
        if node.type == "keyword_argument":
            if text_of(node.child(0)) == "metaclass":
                draft.metaclass = dotted(node.child_by_field_name("value"))
                self.scope.captured.update(draft.metaclass[:1])
            return None
        if node.type == "call" and (maker := node.child(0)):
            # A computed base usually derives from the classes that it is made from.
            candidates = [maker.child_by_field_name("object")]
            candidates += parts_of(node.child_by_field_name("arguments"))
        for names in filter(None, map(dotted, candidates)):
            draft.bases.append(names)
            self.mention(names, node, "type")
            self.scope.captured.add(names[0])
            if names[-1] in _RECORD_BASES:
                draft.flags |= ir.RECORD
        return lowered if node.type == "call" else None

    def _parameters(
        self, node: Node, draft: ScopeDraft, given: list[tuple[str, Expression]]
    ) -> tuple[Parameter, ...]:
        names, required = draft.positional, []
        has_receiver = draft.flags & ir.METHOD and not draft.flags & ir.STATIC
        listed: list[Parameter] = []
        for parameter in parts_of(node.child_by_field_name("parameters")):
            kind = parameter.type
            inner = parameter.child(0) if kind.endswith("_parameter") else parameter
            text = text_of(inner)
            name = text.lstrip("* ")
            declared = annotation(parameter.child_by_field_name("type"), draft.read)
            self.mention_types(parameter.child_by_field_name("type"))
            default = parameter.child_by_field_name("value")
            role: Role = "other"
            if text.startswith("**"):
                role = "more_keywords"
                draft.double_star, declared = name, wrapped(values.ENTRY, declared)
            elif text.startswith("*"):
                role = "more_positional" if name else role
                draft.star, names, declared = (
                    name,
                    draft.keyword_only,
                    wrapped(values.ITEM, declared),
                )
            elif name != "/":
                if listed or not has_receiver:
                    role = "positional" if names is draft.positional else "keyword"
                names.append(name)
            is_required = not default and role in ("positional", "keyword")
            listed.append(Parameter(name, role, is_required, source_of(self.source, parameter)))
            if not name.isidentifier():
                continue
            draft.bind(name, (ir.VARIABLE,))
            if default:
                value = self.expression(default)
                given.append((name, value))
                declared = either([declared, value if value == ir.PLAIN else None])
            elif name == text:
                required.append(name)
            if declared:
                draft.annotations[name] = declared
        if has_receiver and draft.positional:
            draft.receiver = draft.positional[0]
        if draft.flags & ir.TEST or draft.fixture:
            inherited = draft.parent.fixtures if draft.parent and draft.flags & ir.METHOD else []
            asked = [
                name for name in required if name != draft.receiver and name not in dict(given)
            ]
            draft.fixtures += [*asked, *inherited]
        return tuple(listed)
