"""Calls by a schema's names: gRPC's stubs to their servers, GraphQL's operations to resolvers.

What joins the two sides is generated code, which is not read. Each side keeps to the schema's
names in every language, so one reader of a file's text and definitions serves them all.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from repobrain.analysis.frameworks.contracts import graphql, grpc
from repobrain.analysis.frameworks.contracts.source import Source
from repobrain.model.code import Definition
from repobrain.model.routes import RouteFact

DOCUMENTS = (".graphql", ".gql")


def contracts_in(
    path: str, content: bytes, definitions: Callable[[], Sequence[Definition]]
) -> list[RouteFact]:
    """`definitions` is called only for a file that shows a sign of either."""
    readers = [each for each in (grpc, graphql) if each.shows_signs(path, content)]
    if not readers:
        return []
    source = Source(path, content, definitions())
    return [fact for reader in readers for fact in reader.facts_in(source)]
