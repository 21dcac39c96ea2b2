"""Calls between languages, by the names that both sides keep to.

They lead from gRPC's stubs to their servers, from GraphQL's operations to their resolvers, and
between Java and Kotlin. No one language's resolver sees both ends, so these are read from a file's
text and definitions.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from repobrain.analysis.frameworks.contracts import graphql, grpc, jvm
from repobrain.analysis.frameworks.contracts.source import Source
from repobrain.model.code import Definition
from repobrain.model.routes import RouteFact

DOCUMENTS = (".graphql", ".gql")


def contracts_in(
    path: str,
    content: bytes,
    definitions: Callable[[], Sequence[Definition]],
    *,
    mixes_jvm: bool = False,
) -> list[RouteFact]:
    """`definitions` is called only where it is needed. `mixes_jvm`: both languages are in use."""
    readers = [each.facts_in for each in (grpc, graphql) if each.shows_signs(path, content)]
    if mixes_jvm and path.endswith(jvm.EXTENSIONS):
        readers.append(jvm.facts_in)
    if not readers:
        return []
    source = Source(path, content, definitions())
    return [fact for read in readers for fact in read(source)]
