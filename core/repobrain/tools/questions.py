"""The tools that answer questions about code and its past."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from repobrain.graph.context import Context
from repobrain.model.errors import UsageError
from repobrain.model.kinds import SEARCHED_KINDS
from repobrain.model.results import questions as results
from repobrain.model.results.lookups import Lookup
from repobrain.model.results.overview import OVERVIEW, OVERVIEW_LIMIT, Overview
from repobrain.model.results.questions import DEPTH, LIMITS
from repobrain.queries import questions
from repobrain.queries import source as source_text
from repobrain.tools.tool import Input, Limit, Tool, tool
from repobrain.workspace import connect as crossing
from repobrain.workspace import finding
from repobrain.workspace import impact as across
from repobrain.workspace import overview as workspace_overview
from repobrain.workspace.targets import located, with_change

TargetText = Annotated[
    str,
    Field(description="A name, Class.method, PATH::NAME, PATH:LINE, a path, #12, a sha or @login."),
]
if TYPE_CHECKING:
    SearchedKind = str
else:
    SearchedKind = Literal[SEARCHED_KINDS]


class ImpactInput(Input):
    target: TargetText = ""
    diff: Annotated[
        str | None,
        Field(description='Instead of a target: "HEAD" for uncommitted work, or a base branch.'),
    ] = None
    depth: Annotated[int, Field(ge=1, description="Levels of callers.")] = DEPTH
    limit: Limit = LIMITS[results.IMPACT]
    all: Annotated[bool, Field(description="All of each list, and the guesses.")] = False


@tool(results.IMPACT, mcp=True, model=("target",))
def impact(context: Context, arguments: ImpactInput) -> results.Impact:
    """What a change to code, a column or a setting reaches, with every place that spells it.
    After editing, call it with diff "HEAD": it lists the lines left broken."""
    if bool(arguments.target) == (arguments.diff is not None):
        raise UsageError("Give either a target or a diff.", "For uncommitted work: impact --diff")
    limit = 0 if arguments.all else arguments.limit
    if arguments.diff is None:
        found = across.impact(*located(context, arguments.target), limit, arguments.depth)
    else:
        changed = with_change(context, arguments.diff)
        found = across.impact_of_diff(changed, arguments.diff, limit, arguments.depth)
    is_short = 0 < limit <= LIMITS[results.IMPACT]
    found["detail"] = "all" if arguments.all else "screen" if is_short else "lists"
    return found


class HistoryInput(Input):
    target: TargetText
    limit: Limit = LIMITS[results.HISTORY]


@tool(results.HISTORY, mcp=True, model=("target",))
def history(context: Context, arguments: HistoryInput) -> results.History:
    """Why code is as it is: its commits, PRs and issues with their text, newest first.
    For a PR, commit or issue: what it changed, who wrote it and who reviewed it."""
    return questions.history(*located(context, arguments.target), arguments.limit)


class ExpertsInput(Input):
    target: TargetText
    limit: Limit = LIMITS[results.EXPERTS]


@tool(results.EXPERTS, mcp=True, model=("target",))
def experts(context: Context, arguments: ExpertsInput) -> results.Experts:
    """Whom to ask about some code, with the evidence and when each was last active."""
    return questions.experts(*located(context, arguments.target), arguments.limit)


class CriticalInput(Input):
    limit: Limit = LIMITS[results.CRITICAL]


@tool(results.CRITICAL, mcp=True, model=())
def critical(context: Context, arguments: CriticalInput) -> results.Critical:
    """The functions at the heart of the project, and which of them few active people know."""
    return questions.critical(context, arguments.limit)


class OverviewInput(Input):
    folder: str = ""
    limit: Limit = OVERVIEW_LIMIT


@tool(OVERVIEW, mcp=True, model=("folder",), model_limit=10)
def overview(context: Context, arguments: OverviewInput) -> Overview:
    """What the project or a folder is: its parts, what each is for, needs and who knows it, with
    the entry points and routes."""
    return workspace_overview.overview(context, arguments.folder, arguments.limit)


class ConnectInput(Input):
    start: TargetText
    end: TargetText


@tool(results.CONNECT, mcp=True, model=("start", "end"))
def connect(context: Context, arguments: ConnectInput) -> results.Connection:
    """A shortest chain between two things, and the chain of calls if one runs the other."""
    return crossing.connect(context, arguments.start, arguments.end)


class SearchInput(Input):
    text: str
    kinds: list[SearchedKind] = Field(default=[])
    limit: Limit = LIMITS[results.SEARCH]


@tool(results.SEARCH, mcp=True, model=("text",))
def search(context: Context, arguments: SearchInput) -> results.Search:
    """Find code, documents, commits, PRs and issues by meaning. For exact text, grep is better."""
    return finding.search(context, arguments.text, arguments.limit, arguments.kinds)


class CypherInput(Input):
    query: str
    limit: Limit = LIMITS[results.CYPHER]


@tool(results.CYPHER, mcp=True, model=("query",), model_limit=20)
def cypher(context: Context, arguments: CypherInput) -> results.Rows:
    """Read-only Cypher, for counts and what no other tool answers. (:File {path})-[:DEFINES]->
    (:Function|Class {name,qname,path,line}), Function-[:CALLS|MAY_CALL]->Function, (:Person {name})
    -[:AUTHORED|REVIEWED]->(:Commit {sha,subject,time}|:PR {number,title})-[:MODIFIED]->Function|
    File, PR-[:FIXES]->(:Issue {number,title,state})."""
    return questions.cypher(context, arguments.query, arguments.limit)


class SourceInput(Input):
    target: TargetText
    limit: Limit = LIMITS[results.SOURCE]


@tool(results.SOURCE, mcp=True, viewer=True, model=("target",), model_limit=60)
def source(context: Context, arguments: SourceInput) -> results.Source:
    """Numbered source of a definition, file, PATH:LINE or PATH:LINE-LINE; a commit's diff."""
    return source_text.source(*located(context, arguments.target), arguments.limit)


class OccurrencesInput(Input):
    word: str
    dated: bool = False  # also find the commit that first wrote it there
    limit: Limit = LIMITS[results.OCCURRENCES]


@tool(results.OCCURRENCES)
def occurrences(context: Context, arguments: OccurrencesInput) -> results.Occurrences:
    """The functions and source files that spell a word, such as a setting or a constant."""
    return source_text.occurrences(context, arguments.word, arguments.limit, dated=arguments.dated)


TOOLS: tuple[Tool[Lookup], ...] = (
    impact,
    history,
    experts,
    critical,
    overview,
    connect,
    search,
    cypher,
    source,
    occurrences,
)
