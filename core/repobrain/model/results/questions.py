"""What the questions about code and its past return.

Whole results are `final`, so that a key tells the members of `Lookup` apart.
"""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict, final

from repobrain.model.results.common import BriefNode, Chain, Node, Result, ToolName
from repobrain.model.results.decisions import ShownDecision
from repobrain.model.results.memory import ShownMemory
from repobrain.model.results.testing import Command


class Answer(Result, total=False):
    """What every result that was read from a code graph holds."""

    project: str
    paths: list[Chain]
    totals: dict[str, int]  # the length of each list before it was cut
    revision: str | None
    uncommitted: bool
    truncated: bool
    blind_spots: list[str]


class Hop(TypedDict):
    to: str
    type: str
    how: str


class TestNames(TypedDict, total=False):
    """How its runner names a test."""

    node_ids: list[str]
    node_id: str  # the first of them
    runner: str


class Caller(Node, TestNames):
    """A function, or a file's module-level code, with its chain of calls to the target."""

    depth: int
    resolved: bool
    observed: bool
    through_outside: bool
    call_line: int | None
    chain: list[Hop]


class Dependent(Node):
    relation: str


class Use(Node):
    """Code that refers to the target without calling it. Its `line` is that of the reference."""

    how: str
    of: str  # the label of what it refers to


# "data" is what no grammar reads and a program may: a template, a schema or a setting.
TextRole = Literal["code", "data", "test", "comment", "prose", "generated"]


class TextMatch(Node):
    """Code or a file that spells a name where no resolved edge explains it."""

    word: str  # the name, as it is spelled there
    role: TextRole


class RuledOut(TypedDict):
    """A spelling that is known to mean something else."""

    path: str
    line: int
    means: str  # that definition's address


class Folder(TypedDict):
    """How many of a folder's files spell a word that is too common to list."""

    word: str
    folder: str
    files: int


class Broken(Node):
    """Code that an edit leaves behind. Its `line` is the one to mend."""

    needs: str  # the name, or the request, as it was before the edit
    problem: str
    certain: bool


class OpenIssue(Node):
    mentions: str


class CoChange(TypedDict):
    """A file that was in `commits` of the `of` commits that changed the target."""

    path: str
    commits: int
    of: int


class Changed(Node):
    status: str


class PastChange(TypedDict):
    """A commit, with its author, its pull request and the issues that they fixed."""

    commit: BriefNode
    pr: BriefNode | None
    issues: list[BriefNode]
    author: BriefNode | None
    title: str  # the pull request's, if that is a small one
    date: str | None
    reason: str  # a sentence of the commit's or the pull request's text


class ChangeWarning(TypedDict):
    """Something that speaks against a change."""

    kind: Literal["reverted", "undoes_fix", "decision"]
    text: str
    shas: list[str]  # the commits behind it, the one that `text` tells of first
    decision: NotRequired[str]  # its id
    # Of a revert or a fix. `line` is after the change where it `restores`, and else before.
    path: NotRequired[str]
    line: NotRequired[int]
    change: NotRequired[PastChange]
    effect: NotRequired[Literal["restores", "removes", "rewrites"]]
    example: NotRequired[str]
    lines: NotRequired[int]
    named_in_comment: NotRequired[list[int]]  # the issues that a removed comment points to


class Forgotten(TypedDict):
    """A file outside a change that it may need."""

    path: str  # or a folder's, with a slash, where it needs a new file
    why: str
    likely: bool
    chance: float  # that it is the one which the change lacks; 0 where that is not estimated


class Judgement(TypedDict):
    """The one verdict on a change, which every front end shows."""

    verdict: Literal["broken", "clear", "unchecked"]
    checked: list[str]  # what was looked for
    unchecked: list[str]  # sentences on what keeps it from being clear; `blind_spots` has them too
    warnings: list[ChangeWarning]
    also_change: list[Forgotten]


class Reach(Answer):
    """What a change to some code reaches."""

    callers: list[Caller]
    test_helpers: list[Caller]
    tests: list[Caller]
    commands: list[Command]  # they run all of the tests, also where that list is cut
    dependents: list[Dependent]
    uses: list[Use]
    routes: list[Caller]
    text_matches: list[TextMatch]
    ruled_out: list[RuledOut]
    text_by_folder: list[Folder]
    issues: list[OpenIssue]
    changes_with: list[CoChange]
    depth: int
    observed: bool
    # How much its text shows: one screen, the lists up to their limit, or the guesses too.
    detail: NotRequired[Literal["screen", "lists", "all"]]
    reached: NotRequired[list[str]]  # the ids of the code and all its callers; not in `Impact`


class Compared(TypedDict, total=False):
    base: str
    changed: list[Changed]
    broken: list[Broken]
    # As in `Judgement`.
    verdict: Literal["broken", "clear", "unchecked"]
    checked: list[str]
    unchecked: list[str]
    warnings: list[ChangeWarning]
    also_change: list[Forgotten]
    elsewhere: list[Elsewhere]  # in a workspace, also for a target


class Contribution(BriefNode):
    date: str | None
    role: str  # "authored" or "reviewed"


class Author(BriefNode):
    commits: int
    last_active: str
    active: bool


class Expert(Author):
    bot: bool
    score: float
    reviews: int
    added: bool
    wrote: float  # the share of today's code that they first wrote
    last_change: str
    evidence: list[Contribution]


class Elsewhere(TypedDict):
    """What is reached in another member of the workspace. Paths are from its own root."""

    repo: str
    folder: str
    through: list[str]  # such as "the package werkzeug", or "requests"
    broken: list[Broken]
    callers: list[Caller]
    uses: list[Use]
    dependents: list[Dependent]
    routes: list[Caller]
    text_matches: list[TextMatch]
    tests: list[Caller]
    commands: list[Command]
    experts: list[Expert]  # whom to warn
    totals: dict[str, int]


@final
class Impact(Reach, Compared):
    target: Node | None  # None for a diff, which has the keys of `Compared`
    memories: list[ShownMemory]
    decisions: list[ShownDecision]


class EntryFacts(TypedDict, total=False):
    author: str | None
    change: str | None  # what a commit or a pull request did to the target
    fixes: list[int]
    co_authors: list[str]  # of a commit
    pr: int | None
    reviewers: list[str]  # of a pull request
    fixed_by: str | None  # of an issue
    mentioned_by: str | None


class Entry(Node, EntryFacts):
    """A commit, a pull request or an issue, as a history lists it."""


@final
class History(Answer):
    target: Node
    commits: list[Entry]
    prs: list[Entry]
    issues: list[Entry]
    tickets: list[str]  # the keys, such as SHOP-214, that the listed changes name
    origin: Entry | None
    changed: list[Node]
    people: list[BriefNode]
    memories: list[ShownMemory]


class Area(Node):
    commits: int
    last_change: str


class Expertise(Answer):
    experts: list[Expert]
    areas: NotRequired[list[Area]]  # where the target is a person


class CodeOwners(TypedDict):
    """A rule of CODEOWNERS, and for how many of the target's files it decides."""

    owners: list[str]
    pattern: str
    path: str
    line: int
    files: int


@final
class Experts(Expertise):
    target: Node
    code_owners: list[CodeOwners]
    memories: list[ShownMemory]


class CentralFunction(Node):
    score: float
    callers: int
    authors: list[Author]
    active_authors: int
    silo: bool


@final
class Critical(Answer):
    functions: list[CentralFunction]


@final
class Connection(Answer):
    start: Node
    end: Node
    calls: Chain | None
    reversed: bool  # the calls lead from `end` to `start`


class SearchHit(Node):
    score: float
    coverage: float
    name_coverage: float
    meaning: float  # its cosine with the text; 0 without a vector
    snippet: str
    at: int | None  # the line to look at


@final
class Search(Answer):
    hits: list[SearchHit]
    not_in_code: list[str]  # the text's words that no file holds, but for tests and change logs


@final
class Rows(Answer):
    rows: list[dict[str, object]]


class Callee(Node):
    resolved: bool


@final
class Source(Answer):
    target: Node
    signature: str | None
    doc: str | None
    first_line: int
    source: str
    lines: list[int]  # the first and the last of all that was asked for; 0 for a diff
    at: int | None  # the one line that was asked about
    calls_out: list[Callee]


class Occurrence(Node):
    at: int  # the first line that spells the word


@final
class Occurrences(Answer):
    hits: list[Occurrence]
    introduced: Node | None


IMPACT = ToolName[Impact]("impact")
HISTORY = ToolName[History]("history")
EXPERTS = ToolName[Experts]("experts")
CRITICAL = ToolName[Critical]("critical")
CONNECT = ToolName[Connection]("connect")
SEARCH = ToolName[Search]("search")
CYPHER = ToolName[Rows]("cypher")
SOURCE = ToolName[Source]("source")
OCCURRENCES = ToolName[Occurrences]("occurrences")

# The defaults, which the commands share with the tools.
DEPTH = 3
LIMITS: dict[str, int] = {
    IMPACT: 15,
    HISTORY: 10,
    EXPERTS: 10,
    CRITICAL: 15,
    SEARCH: 10,
    CYPHER: 100,
    SOURCE: 120,
    OCCURRENCES: 10,
}
