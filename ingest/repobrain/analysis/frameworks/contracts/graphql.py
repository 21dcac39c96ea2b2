"""GraphQL. A route is a field of a root type, such as `Query.posts`. Nested fields are not read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from repobrain.analysis.frameworks.contracts.source import Source, camel_case, owner_name
from repobrain.model.code import Definition
from repobrain.model.routes import Constant, Endpoint, Request, RouteFact, Slot

_SERVER_SIGNS = (
    *("graphql", "GraphQL", "graphene", "strawberry", "ariadne", "HotChocolate"),
    *("queryResolver", "mutationResolver", "subscriptionResolver"),
    *("Query: {", "Mutation: {", "Mutations::", "Types::"),
)
_SIGNS = tuple(sign.encode() for sign in (*_SERVER_SIGNS, "gql", "mutation ", "query {"))
_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".vue", ".svelte")
_ROOTS = "query|mutation|subscription"
_ROOT_TYPE = re.compile(rf"(?i)\w*?(quer(?:y|ies)|{_ROOTS})s?(?:resolvers?|type|root)?")
_ANNOTATION = re.compile(
    rf"(?i)@(?:Dgs)?({_ROOTS})"
    r"""(?:Mapping\b|(?=\s)|\.field\(["'](\w+)|\((?:.*\bname: ["'](\w+))?)"""
)
_ANNOTATED_BY = re.compile(r"type-graphql|nestjs/graphql|springframework\.graphql|\.dgs\b|ariadne")
# A mutation may be a class of its own, which is named after its field.
_PERFORMING = ("mutate", "perform_mutation", "mutate_and_get_payload", "resolve")
_OPERATION = re.compile(
    rf"""(?:^|[`"'])\s*({_ROOTS})(?:\s+(\w+))?\s*(?:\([^()]*\)\s*)?\{{|\b(?:gql|graphql)\(?`\s*\{{""",
    re.MULTILINE,
)
_TOKEN = re.compile(r'"[^"\n]*"|#.*|\$\{[^}]*\}|\.\.\.\s*(?:on )?\w*|@\w+|\w+\s*:|\w+|[{}()`]')
# What a code generator makes of a named operation.
_GENERATED = re.compile(r"\buse([A-Z]\w+?)(?:Lazy|Suspense)?(?:Query|Mutation|Subscription)\(")


def shows_signs(path: str, content: bytes) -> bool:
    if path.endswith((".graphql", ".gql")) or any(sign in content for sign in _SIGNS):
        return True
    return path.endswith(_SCRIPTS) and (b"Query(" in content or b"Mutation(" in content)


def facts_in(source: Source) -> Iterator[RouteFact]:
    if any(sign in source.text for sign in _SERVER_SIGNS) or "graphql" in source.path:
        is_annotated = bool(_ANNOTATED_BY.search(source.text))
        for each in source.of_kind("function", "variable"):
            if field := (is_annotated and _by_annotation(source, each)) or _by_place(source, each):
                yield Endpoint("", "graphql", (), (field,), (source.id_of(each),), each.line)
    yield from _operations(source)
    for hook in _GENERATED.finditer(source.text):
        line, operation = source.line_at(hook.start()), Slot("constant", f"graphql {hook[1]}")
        yield Request(source.holder(line), "graphql", "", (operation,), line)


def _field(root: str, name: str) -> str:
    return f"{root.lower().replace('ies', 'y').capitalize()}.{camel_case(name)}"


def _by_annotation(source: Source, definition: Definition) -> str:
    found = _ANNOTATION.search(source.header(definition).partition(f"{definition.name}(")[0])
    return _field(found[1], found[2] or found[3] or definition.name) if found else ""


def _by_place(source: Source, definition: Definition) -> str:
    name, owner = definition.name, owner_name(definition)
    if name in _PERFORMING:
        is_mutation = name != "resolve" or "mutation" in source.path.lower()
        is_own = is_mutation and owner and not owner.startswith("Base")
        return _field("mutation", owner.removesuffix("Mutation") or owner) if is_own else ""
    root = _ROOT_TYPE.fullmatch(owner)
    if not root or name.startswith("_") or name in ("constructor", "initialize"):
        return ""
    if definition.kind == "variable" and "resolver=" not in source.body(definition):
        return ""
    if source.path.endswith(".go") and name[0].islower():
        return ""
    if source.path.endswith(".cs"):
        name = name.removeprefix("Get").removesuffix("Async")
    return _field(root[1], name.removeprefix("resolve_"))


def _operations(source: Source) -> Iterator[RouteFact]:
    for operation in _OPERATION.finditer(source.text):
        for offset, name in _selected(source.text, operation.end()):
            field, line = _field(operation[1] or "query", name), source.line_at(offset)
            yield Request(source.holder(line), "graphql", "", (field,), line)
            if named := operation[2]:
                yield Constant(f"graphql {named[0].upper()}{named[1:]}", (field,))


def _selected(text: str, start: int) -> Iterator[tuple[int, str]]:
    """The outermost fields of the selection that opens before `start`, each with its offset."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in ("{", "(")) - (token[0] in ("}", ")"))
        if depth < 0 or token[0] == "`":
            return
        if depth == 0 and token[0].isidentifier():
            yield token.start(), token[0]
