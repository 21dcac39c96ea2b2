"""The tools that answer questions about code and its past."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from repobrain.graph.context import Context
from repobrain.graph.schema import SEARCHED_LABELS
from repobrain.model.errors import UsageError
from repobrain.model.ids import LABELS, file_id, path_of
from repobrain.model.ports import Json
from repobrain.queries import connect as chains
from repobrain.queries import critical as ranking
from repobrain.queries import experts as expertise
from repobrain.queries import history as past
from repobrain.queries import impact as reach
from repobrain.queries import search as text_search
from repobrain.queries.blind_spots import candid_answer, in_code, in_history
from repobrain.queries.calls import CallGraph
from repobrain.queries.changes import tracked_by
from repobrain.queries.cypher import run_cypher
from repobrain.queries.diffs import impact_of_diff
from repobrain.queries.reader import Reader
from repobrain.queries.reading import target_named
from repobrain.queries.scope import code_in
from repobrain.tools import memory
from repobrain.tools.tool import Input, Limit, Tool, tool

TargetText = Annotated[
    str,
    Field(description="A name, Class.method, PATH::NAME, PATH:LINE, a path, #12, a sha or @login."),
]


class About(Input):
    target: TargetText
    limit: Limit = 10


class ImpactInput(Input):
    target: TargetText = ""
    diff: Annotated[
        str | None,
        Field(description='Instead of a target: "HEAD" for uncommitted work, or a base branch.'),
    ] = None
    depth: Annotated[int, Field(ge=1, description="Levels of callers.")] = 3
    limit: Limit = 15


@tool("impact", mcp=True, model=("target",))
def impact(context: Context, arguments: ImpactInput) -> Json:
    """What a change breaks: callers, the tests to run, open issues and remembered decisions."""
    if bool(arguments.target) == (arguments.diff is not None):
        raise UsageError("Give either a target or a diff.", "For uncommitted work: impact --diff")

    def read(reader: Reader) -> Json:
        if arguments.diff is not None:
            result = impact_of_diff(
                context, reader, arguments.diff, arguments.depth, arguments.limit
            )
        else:
            target = target_named(context, reader, arguments.target)
            code = code_in(reader, target)
            result = reach.impact(CallGraph(reader), code, arguments.depth, arguments.limit)
            result = {"target": target.node, **result}
        reached = result.pop("reached")
        return result | _memories(context, reader, reached)

    return candid_answer(context, read, in_code)


@tool("history", mcp=True, model=("target",))
def history(context: Context, arguments: About) -> Json:
    """Why code is as it is: its commits, PRs and issues with their text, newest first.
    For a PR, commit or issue: what it changed, who wrote it and who reviewed it."""

    def read(reader: Reader) -> Json:
        target = target_named(context, reader, arguments.target)
        about = code_in(reader, target) if target.kind in past.CODE_KINDS else list(target.ids)
        result = past.history(reader, target, arguments.limit)
        return {"target": target.node, **result, **_memories(context, reader, about)}

    return candid_answer(context, read, in_history)


@tool("experts", mcp=True, model=("target",))
def experts(context: Context, arguments: About) -> Json:
    """Whom to ask about some code, with the evidence and when each was last active."""

    def read(reader: Reader) -> Json:
        target = target_named(context, reader, arguments.target)
        if target.kind == "person":
            about = list(target.ids)
            result = expertise.areas_of(reader, about[0], arguments.limit)
        else:
            about = [*target.ids, *code_in(reader, target)]
            result = expertise.experts(reader, tracked_by(reader, target), arguments.limit)
        return {"target": target.node, **result, **_memories(context, reader, about)}

    return candid_answer(context, read, in_history)


class CriticalInput(Input):
    limit: Limit = 15


@tool("critical", mcp=True, model=())
def critical(context: Context, arguments: CriticalInput) -> Json:
    """The most central functions by PageRank, and which of them few active people know."""
    return candid_answer(context, lambda reader: ranking.critical(reader, arguments.limit), in_code)


class ConnectInput(Input):
    start: TargetText
    end: TargetText


@tool("connect", mcp=True, model=("start", "end"))
def connect(context: Context, arguments: ConnectInput) -> Json:
    """A shortest chain between two things, and the chain of calls if one runs the other."""

    def read(reader: Reader) -> Json:
        ends = [target_named(context, reader, text) for text in (arguments.start, arguments.end)]
        shortest = chains.any_chain(reader, ends[0].ids, ends[1].ids)
        calls, forward = None, None
        if shortest and shortest[1] and all(end.kind in past.CODE_KINDS for end in ends):
            start, end = (code_in(reader, target) for target in ends)
            graph = CallGraph(reader)
            forward = chains.call_chain(graph, start, end)
            calls = forward or chains.call_chain(graph, end, start)
            calls = calls if calls and calls[1] else None
        found = [chain for chain in (shortest, calls) if chain]
        if calls and shortest and len(calls[1]) == len(shortest[1]) and calls[0] == shortest[0]:
            found = [calls]
        elif calls and shortest and calls[1] == shortest[1][::-1]:
            found = [shortest]
        return {
            "start": ends[0].node,
            "end": ends[1].node,
            "paths": reader.paths(found),
            "calls": reader.paths([calls])[0] if calls else None,
            "reversed": bool(calls and not forward),
        }

    return candid_answer(context, read, in_code)


class SearchInput(Input):
    text: str
    kinds: list[Literal["function", "class", "file", "commit", "pr", "issue"]] = Field(default=[])
    limit: Limit = 10


@tool("search", mcp=True, model=("text",))
def search(context: Context, arguments: SearchInput) -> Json:
    """Find code, commits, PRs and issues by words, when the exact name is unknown."""

    def read(reader: Reader) -> Json:
        labels = [LABELS[kind] for kind in dict.fromkeys(arguments.kinds)] or SEARCHED_LABELS
        hits, total = text_search.search(reader, arguments.text, labels, arguments.limit)
        shown = text_search.described(reader, reader.cut(hits, arguments.limit), arguments.text)
        return {"hits": shown, "totals": {"hits": total}, "truncated": total > len(shown)}

    return candid_answer(context, read, in_code)


class CypherInput(Input):
    query: str
    limit: Limit = 100


@tool("cypher", mcp=True, model=("query",), model_limit=20)
def cypher(context: Context, arguments: CypherInput) -> Json:
    """Read-only Cypher, for counts and what no other tool answers. (:File {path})-[:DEFINES]->
    (:Function|Class {name,qname,path,line}), Function-[:CALLS|MAY_CALL]->Function, (:Person {name})
    -[:AUTHORED|REVIEWED]->(:Commit {sha,subject,time}|:PR {number,title})-[:MODIFIED]->Function|
    File, PR-[:FIXES]->(:Issue {number,title,state})."""

    def read(reader: Reader) -> Json:
        memory.refresh_mirror(context, reader.checkout)
        rows = run_cypher(reader.graph, arguments.query)
        return {"rows": reader.cut(rows, arguments.limit), "totals": {"rows": len(rows)}}

    return candid_answer(context, read, in_code)


def _memories(context: Context, reader: Reader, about: list[str]) -> Json:
    """What is known of a file bears on the code in it."""
    files = (file_id(path_of(i)) for i in about[:1] if i.startswith(("function:", "class:")))
    return {"memories": memory.memories_about(context, reader.checkout, [*about, *files])}


TOOLS: tuple[Tool, ...] = (impact, history, experts, critical, connect, search, cypher)
