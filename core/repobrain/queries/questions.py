"""The questions about code and its past. A target is what a user typed, or one already found."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.graph.context import Context
from repobrain.memory.operations import memories_about, refresh_mirror
from repobrain.model.ids import file_id, kind_of, name_id, path_of
from repobrain.model.kinds import CODE_KINDS, SEARCHED_KINDS, SYMBOL_KINDS
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.questions import (
    DEPTH,
    Compared,
    Connection,
    Critical,
    Experts,
    History,
    Impact,
    Rows,
    Search,
)
from repobrain.queries.change.verdict import assess_checkout
from repobrain.queries.cypher import run_cypher
from repobrain.queries.decisions.lookup import decisions_binding
from repobrain.queries.finding import indexing
from repobrain.queries.finding import search as text_search
from repobrain.queries.past import experts as expertise
from repobrain.queries.past import history as past
from repobrain.queries.past.changes import changes_of_name, tracked_by
from repobrain.queries.past.code_owners import code_owners
from repobrain.queries.reach import critical as ranking
from repobrain.queries.reach import impact as reach
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.connect import connection
from repobrain.queries.reach.spellings import Spellings
from repobrain.queries.reach.start import start_at
from repobrain.queries.reader import Reader
from repobrain.queries.reading import answer, in_history, target_named
from repobrain.queries.scope import code_in
from repobrain.queries.targets import Target
from repobrain.queries.texts import texts_of
from repobrain.system import git


def impact(context: Context, target: Target | str, limit: int, depth: int = DEPTH) -> Impact:
    """Within the repository. `workspace.impact` also goes beyond it."""
    return answer(context, lambda reader: trace(context, reader, target, limit, depth)[0])


def trace(
    context: Context, reader: Reader, target: Target | str, limit: int, depth: int
) -> tuple[Impact, reach.Trail]:
    found = target_named(context, reader, target)
    code, calls = code_in(reader, found), CallGraph(reader)
    spellings = Spellings(calls, texts_of(reader), reads_all=not limit)
    start = start_at(spellings, found, code)
    reached, trail = reach.impact(calls, spellings, start, depth, limit)
    reached["reached"].insert(
        0 if found.kind == "name" else len(code), name_id(found.node.get("name", ""))
    )
    memories = _memories(context, reader, reached.pop("reached"))
    decisions = decisions_binding(reader, code)
    reached["totals"]["decisions"] = len(decisions)
    result: Impact = {
        "target": found.node,
        **Compared(),
        **reached,
        "memories": memories,
        "decisions": reader.cut(decisions, limit),
    }
    return result, trail


def impact_of_diff(context: Context, base: str, limit: int, depth: int = DEPTH) -> Impact:
    """The impact of everything since the checkout left `base`, committed or not."""

    def read(reader: Reader) -> Impact:
        with git.Blobs(reader.checkout.root) as objects:
            return assess_checkout(context, reader, base, objects, depth, limit).impact

    return answer(context, read)


def history(context: Context, target: Target | str, limit: int) -> History:
    def read(reader: Reader) -> History:
        found = target_named(context, reader, target)
        about = code_in(reader, found) if found.is_code else [*found.ids, found.node["id"]]
        return past.history(reader, found, limit, _memories(context, reader, about))

    return answer(context, read, in_history)


def experts(context: Context, target: Target | str, limit: int) -> Experts:
    def read(reader: Reader) -> Experts:
        found = target_named(context, reader, target)
        about = [*found.ids, found.node["id"]]
        if found.kind == "person":
            known = expertise.areas_of(reader, about[0], limit)
        elif found.kind == "name":
            known = expertise.experts(reader, [], limit, changes_of_name(reader, found))
        else:
            about += code_in(reader, found)
            known = expertise.experts(reader, tracked_by(reader, found), limit)
        paths = (path_of(i) for i in about if kind_of(i) in CODE_KINDS)
        return {
            "target": found.node,
            **known,
            "code_owners": reader.cut(code_owners(reader, paths), limit),
            "memories": _memories(context, reader, about),
        }

    return answer(context, read, in_history)


def critical(context: Context, limit: int) -> Critical:
    return answer(context, lambda reader: ranking.critical(reader, limit))


def connect(context: Context, start: Target | str, end: Target | str) -> Connection:
    def read(reader: Reader) -> Connection:
        return connection(reader, *(target_named(context, reader, each) for each in (start, end)))

    return answer(context, read)


def search(context: Context, text: str, limit: int, kinds: Sequence[str] = ()) -> Search:
    return _search(context, text, limit, kinds or SEARCHED_KINDS)


def locate(context: Context, text: str, limit: int) -> Search:
    """The code outside the tests that a description in everyday words is of."""
    return _search(context, text, limit, None)


def _search(context: Context, text: str, limit: int, kinds: Sequence[str] | None) -> Search:
    def read(reader: Reader) -> Search:
        ranker = text_search.ranker_for(reader, text)
        hits, total = text_search.found_by(reader, ranker, kinds, limit)
        shown = text_search.described(reader, reader.cut(hits, limit), text)
        return {
            "hits": shown,
            "not_in_code": ranker.not_in_code(),
            "totals": {"hits": total},
            "truncated": total > len(shown),
            "blind_spots": indexing.keep_up(context, reader, ranker),
        }

    return answer(context, read)


def cypher(context: Context, query: str, limit: int) -> Rows:
    def read(reader: Reader) -> Rows:
        refresh_mirror(context, reader.checkout)
        rows = run_cypher(reader.graph, query)
        return {"rows": reader.cut(rows, limit), "totals": {"rows": len(rows)}}

    return answer(context, read)


def _memories(context: Context, reader: Reader, about: Sequence[str]) -> list[ShownMemory]:
    """The memories about those nodes. What is known of a file bears on the code in it."""
    files = (file_id(path_of(i)) for i in about[:1] if kind_of(i) in SYMBOL_KINDS)
    return memories_about(context, reader.checkout, [*about, *files])
