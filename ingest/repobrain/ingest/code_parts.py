"""The part of the graph that belongs to one file: what it defines, and what changed those."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from repobrain.analysis.languages import language_of
from repobrain.ingest.history.lineage import DefinitionPast
from repobrain.ingest.parts import GraphPart, new_part
from repobrain.ingest.sources import FileState, Outline
from repobrain.model.code import Link
from repobrain.model.ids import SymbolId, symbol_id
from repobrain.model.rows import FileRow, SymbolRow
from repobrain.text.words import indexed

_LONGEST_DOC = 2000


def file_part(
    path: str,
    state: FileState,
    outline: Outline,
    past_of: Callable[[SymbolId], DefinitionPast],
    owners: dict[str, str],
) -> GraphPart:
    part = new_part()

    def with_past(address: SymbolId) -> tuple[str, list[str]]:
        past, node_id = past_of(address), str(address)
        for change, details in past.changes.items():
            part.edges["MODIFIED", change, node_id] = details
        return node_id, sorted(past.former)

    language = language_of(path)
    file, former = with_past(SymbolId("file", path))
    doc = outline.doc[:_LONGEST_DOC]
    part.add_node(
        FileRow(
            id=file,
            path=path,
            name=path.rpartition("/")[2],
            language=language.name if language else state.language,
            hash=state.blobs[-1] if state.blobs else "",
            doc=doc,
            test=outline.test,
            former=former,
            terms=indexed(path),
            text=indexed(doc),
        )
    )
    module = " ".join(path.rpartition(".")[0].split("/")[-3:])
    ids = owners | {d.key: symbol_id(d.kind, path, d.key) for d in outline.definitions}
    for d in outline.definitions:
        node_id, former = with_past(SymbolId(d.kind, path, d.key))
        doc, is_test = d.doc[:_LONGEST_DOC], outline.test or d.in_tests
        part.add_node(
            SymbolRow(
                id=node_id,
                path=path,
                key=d.key,
                local=d.local,
                qname=d.qname,
                name=d.name,
                parent=ids.get(d.parent_key, ""),
                line=d.line,
                first_line=d.first_line,
                end_line=d.end_line,
                hash=d.hash,
                body_hash=d.body_hash,
                signature=d.signature,
                doc=doc,
                test_id=d.test_id,
                test=is_test,
                former=former,
                terms=indexed(d.local),
                text=indexed(doc, "" if is_test else f"{d.words} {module}"),
            )
        )
        part.edges["DEFINES", file, node_id] = ()
    return part


def links_part(links: Iterable[Link]) -> GraphPart:
    return GraphPart(
        {}, {(kind, source, target): (line, how) for kind, source, target, line, how in links}
    )
