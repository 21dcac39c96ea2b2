"""Where the graph cannot tell what a change reaches: it says so, and falls back on cruder means."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from repobrain.analysis.file_roles import is_program, is_unread
from repobrain.analysis.languages import language_of
from repobrain.model.ids import SymbolId, file_id, kind_of, path_of
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.loading import Loading
from repobrain.queries.reach.spread import Spread
from repobrain.queries.reader import Step
from repobrain.queries.spelling import Spelled, spelled_in, text_in
from repobrain.text.wording import counted, listed

_MOST_EXAMINED = 25
_MOST_MATCHES = 40  # a word that more code spells is no sign of a use
_NAMED = 3
_DECORATOR = re.compile(r"^\s*(?:@|#\[)([\w.:]+)", re.MULTILINE)
# These change how a function is called, and not who calls it.
_PLAIN_DECORATOR = re.compile(
    r"(?:.*\.)?(?:\w*(?:property|method|cache|contextmanager)|[sg]etter|deleter|overload|override"
    r"|final|wraps|deprecated|inline)",
    re.IGNORECASE,
)
_DISTINCTIVE = re.compile(r"[A-Za-z0-9]_[A-Za-z]|[a-z][A-Z]")
_COMMENT = ("#", "//", "/*", "* ")


class Fallback(NamedTuple):
    blind_spots: list[str]
    matches: list[Spelled]


def fall_back(
    calls: CallGraph,
    loading: Loading,
    spread: Spread,
    parts: Sequence[Sequence[str]],
    callers: Sequence[str],
) -> Fallback:
    """Carry the spread on where it is blind. Each part is a target, or one edit of a change."""
    in_tests = calls.tests() | calls.test_helpers()
    heads = [part[0] for part in parts if part[0] not in in_tests]
    unread = [i for part in parts for i in part if kind_of(i) == "file" and is_unread(path_of(i))]
    credited = set(map(spread.origin, spread.tests()))
    doubtful = [part for part in parts if credited.isdisjoint(part) and part[0] in heads]
    untested = [
        part[0]
        for at, part in enumerate(doubtful)
        if kind_of(part[0]) != "file"
        and (
            at >= _MOST_EXAMINED or not credited or not Spread(calls, part, loading).meets_a_test()
        )
    ]
    near = [*(i for part in parts for i in part), *callers]
    registered = dict(
        _registered(calls, [i for i in near if i not in in_tests and i in spread.costs])
    )
    unused = [i for i in heads if kind_of(i) != "file" and not _is_referred_to(calls, i)]
    matches = _matches(
        calls,
        [part for part in parts if part[0] in heads],
        {*unread, *untested, *unused, *registered},
        spread,
    )
    spread.add(
        Step(match.owner, "MAY_CALL", node_id, "text", match.line) for node_id, match in matches
    )
    # The code that reads such a file, as a test does its snapshot, depends on the name too.
    files = {match.owner for _, match in matches if is_unread(path_of(match.owner))}
    readers = _matches(calls, [], files & spread.costs.keys(), spread)
    spread.add(Step(m.owner, "MAY_CALL", file, "text", m.line) for file, m in readers)
    # A plain function that nothing names or spells is unused, and no test can run it.
    spelled = {node_id for node_id, _ in matches}
    members = calls.classes_of(untested)
    helped = set(map(spread.origin, spread.tests()))
    untested = [i for i in untested if kind_of(i) != "route" or helped.isdisjoint(spelled)]
    untested = [
        i
        for i in untested
        if kind_of(i) != "function" or i not in unused or i in spelled or i in members
    ]
    before = len(spread.tests())
    spread.add_importers([*untested, *registered])
    spots = list(dict.fromkeys(registered.values()))[:_NAMED]
    if unread:
        spots.append(unread_files([path_of(i) for i in unread]))
    if untested and len(spread.tests()) > before:
        spots.append(
            f"No chain of calls or uses leads from a test to {_some(untested)}, so the tests that "
            "import the file are listed."
        )
    if outside := [m.owner for _, m in matches if is_unread(path_of(m.owner))]:
        spots.append(
            f"The name is also spelled in {_some(outside)}, which RepoBrain cannot analyse."
        )
    return Fallback(spots, [match for _, match in matches])


def unread_files(paths: Sequence[str]) -> str:
    return (
        f"RepoBrain cannot analyse {listed(paths[:_NAMED], len(paths))}, so what depends on "
        f"{'it' if len(paths) == 1 else 'them'} is not known beyond text matches."
    )


def loose_edits(paths: Sequence[str]) -> list[str]:
    """The blind spot of a change to these files, where it is outside any definition."""
    read = [path for path in paths if language_of(path)]
    names = listed(read[:_NAMED], len(read))
    spot = f"Code outside any definition changed in {names}, which may affect all that imports it."
    return [spot] if read else []


def unread_languages(calls: CallGraph) -> list[str]:
    """The blind spot of an answer about the whole project, if it has code that no grammar reads."""
    paths = (path for path in map(path_of, calls.files()) if is_program(path) and is_unread(path))
    found = Counter(path.rpartition(".")[2] for path in paths)
    ranked = sorted(found, key=lambda extension: (-found[extension], extension))
    kinds = [counted(found[extension], f".{extension} file") for extension in ranked[:_NAMED]]
    return [f"This leaves out {listed(kinds)}, which RepoBrain cannot analyse."] if found else []


def _is_referred_to(calls: CallGraph, node_id: str) -> bool:
    steps = (*calls.into([node_id])[node_id], *calls.users([node_id])[node_id])
    return any(step.how not in ("field", "hook", "import") for step in steps)


def _registered(calls: CallGraph, code: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The functions that only an unknown decorator or registration runs, each with a sentence."""
    functions = [node_id for node_id in code if kind_of(node_id) == "function"]
    called, used = calls.into(functions), calls.users(functions)
    ends = [
        node_id
        for node_id in functions
        if all(
            step.type == "MAY_CALL" and kind_of(step.source) == "file" for step in called[node_id]
        )
        and all(step.how == "import" for step in used[node_id])
    ]
    query = "RETURN n.id AS id, n.local AS name, n.first_line AS first, n.line AS line ORDER BY id"
    for row in calls.reader.around(ends[:_MOST_EXAMINED], query):
        node_id, name = row["id"], row["name"]
        lines = text_in(calls.reader, path_of(node_id)).split("\n")[row["first"] - 1 : row["line"]]
        decorators = _DECORATOR.findall("\n".join(lines))
        if unknown := [each for each in decorators if not _PLAIN_DECORATOR.fullmatch(each)]:
            how = f"is decorated with @{unknown[0]}"
        elif steps := called[node_id]:
            how = f"is registered at {path_of(steps[0].source)}:{steps[0].line}"
        else:
            continue
        yield node_id, f"{name} {how}, and what runs it from there is not known."


def _matches(
    calls: CallGraph, parts: Sequence[Sequence[str]], blind: Collection[str], spread: Spread
) -> list[tuple[str, Spelled]]:
    """Where names are spelled: in all code for the blind, and in unread files for the rest."""

    def words(ids: Collection[str]) -> dict[str, str]:
        symbols = (SymbolId.parse(node_id) for node_id in sorted(ids)[:_MOST_EXAMINED])
        found = {s.name if s.key else s.path.rpartition("/")[2]: str(s) for s in symbols}
        return {word: node_id for word, node_id in found.items() if len(word) > 2}

    everywhere = words(blind)
    routes = calls.reader.nodes(i for part in parts for i in part if kind_of(i) == "route")
    aliases = {route["alias"].rpartition(":")[2]: route["id"] for route in routes if route["alias"]}
    others = words([part[0] for part in parts if kind_of(part[0]) != "file"])
    meant = {word: i for word, i in others.items() if _DISTINCTIVE.search(word)}
    meant |= aliases | everywhere
    read, unread = _by_grammar(calls.files()) if meant else ([], [])
    found = [
        *spelled_in(calls.reader, read, everywhere),
        *spelled_in(calls.reader, unread, meant),
    ]
    first: dict[tuple[str, str], Spelled] = {}
    for match in found:
        is_known = match.owner in spread.costs or SymbolId.parse(match.owner).name == match.word
        is_outside = kind_of(match.owner) == "file" and bool(language_of(path_of(match.owner)))
        is_import = is_outside and not re.search(r"""["'`]""", match.text)
        if not is_known and not is_import and not match.text.lstrip().startswith(_COMMENT):
            first.setdefault((match.word, match.owner), match)
    counts = Counter(word for word, _ in first)
    return [
        (meant[word], match)
        for (word, owner), match in first.items()
        if counts[word] <= _MOST_MATCHES
        or _DISTINCTIVE.search(word)
        or file_id(path_of(owner)) == file_id(path_of(meant[word]))
    ]


@lru_cache(maxsize=4)
def _by_grammar(files: frozenset[str]) -> tuple[list[str], list[str]]:
    """The paths that a grammar reads, and those that `is_unread`."""
    paths = sorted(map(path_of, files))
    return list(filter(language_of, paths)), list(filter(is_unread, paths))


def _some(ids: Sequence[str]) -> str:
    names = list(dict.fromkeys(symbol.key or symbol.path for symbol in map(SymbolId.parse, ids)))
    return listed(names[:_NAMED], len(names))
