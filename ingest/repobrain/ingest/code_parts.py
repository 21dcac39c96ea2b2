"""The part of the graph that belongs to one file: what it defines, and what changed those."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from repobrain.graph.text import indexed
from repobrain.ingest.history.lineage import Address, Past
from repobrain.ingest.languages import language_of
from repobrain.ingest.parts import Part, new_part
from repobrain.ingest.sources import FileState, Outline
from repobrain.model.code import Link

_LONGEST_DOC = 2000


def file_part(
    path: str, state: FileState, outline: Outline, past_of: Callable[[Address], Past]
) -> Part:
    part = new_part()

    def with_past(address: Address) -> tuple[str, list[str]]:
        past, node_id = past_of(address), address.id
        for change, details in past.changes.items():
            part.edges["MODIFIED", change, node_id] = details
        return node_id, sorted(past.former)

    language = language_of(path)
    is_test = outline.test
    file, former = with_past(Address("file", path))
    doc = outline.doc[:_LONGEST_DOC]
    part.add_node(
        *(file, path, path.rpartition("/")[2], language.name if language else ""),
        *(state.blobs[-1] if state.blobs else "", doc, is_test, former),
        *(indexed(path), indexed(doc)),
    )
    module = " ".join(path.rpartition(".")[0].split("/")[-3:])
    for d in outline.definitions:
        node_id, former = with_past(Address(d.kind, path, d.key))
        doc = d.doc[:_LONGEST_DOC]
        part.add_node(
            *(node_id, path, d.key, d.local, d.qname, d.name, d.line, d.first_line, d.end_line),
            *(d.hash, d.body_hash, d.signature, doc, d.test_id, is_test, former),
            *(indexed(d.local), indexed(doc, "" if is_test else f"{d.words} {module}")),
        )
        part.edges["DEFINES", file, node_id] = ()
    return part


def links_part(links: Iterable[Link]) -> Part:
    return Part(
        {}, {(kind, source, target): (line, how) for kind, source, target, line, how in links}
    )
