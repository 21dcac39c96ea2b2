"""A project or a folder at a glance: its parts, what they are for, and who knows them."""

from __future__ import annotations

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile

from repobrain.analysis.file_roles import is_aside
from repobrain.graph.connection import Row
from repobrain.graph.context import Context
from repobrain.model.errors import UsageError
from repobrain.model.ids import file_id, kind_of
from repobrain.model.results.common import Node
from repobrain.model.results.overview import OVERVIEW_LIMIT, Dependency, Overview, Part
from repobrain.model.results.questions import Expert
from repobrain.queries.past.experts import experts
from repobrain.queries.reach.blindness import unread_languages
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reader import Reader, Step, brief
from repobrain.queries.reading import answer, in_both, target_named
from repobrain.queries.structure.data_model import data_model, owned_by
from repobrain.queries.structure.entry_points import entry_points
from repobrain.queries.structure.purposes import Purposes
from repobrain.queries.structure.request_path import request_path
from repobrain.queries.structure.tree import ROOT, Tree
from repobrain.queries.targets import Target, target_of
from repobrain.text.prose import is_cosmetic

_EXPERTS = 3
_NAMES = 4
_CONTENTS = 8
_LEAST_PACKAGE = 0.15  # of all the code: a smaller package is favoured no further
_IMPORTS = "MATCH (a:File)-[:IMPORTS]->(b:File) WHERE NOT a.test RETURN a.path AS a, b.path AS b"
# Files of one Go or Java package, and a client and its server, need each other with no import.
_CALLS = (
    "MATCH (a:NonTest)-[:CALLS]->(b) WHERE a.path <> b.path "
    "RETURN DISTINCT a.path AS a, b.path AS b"
)
_DEFINITIONS = (
    "MATCH (n)-[:DEFINES]->(s) WHERE s.parent = '' AND NOT s.test "
    "RETURN s.id AS id, s.name AS name, s.path AS path, left(s.doc, 600) AS doc, "
    "s.end_line - s.line + 1 AS lines, indegree(s, 'CALLS', 'USES', 'INHERITS') AS uses"
)
_ROUTES = (
    "MATCH (n:Route) WHERE NOT n.test RETURN n.id AS id, n.path AS path, n.type AS type, "
    "n.pattern AS pattern, n.name AS name ORDER BY type DESC, path, n.line, id"
)
_LATELY = (
    "MATCH (n)<-[:MODIFIED]-(c:Commit) WHERE c.time > $since RETURN c.id AS id, c.time AS time, "
    "c.subject AS subject, c.files AS files, c.merge AS merge, count(n) AS inside"
)
_LATELY_SECONDS = 180 * 86400
_ASIDE_WEIGHT = 0.02


def overview(context: Context, folder: Target | str = "", limit: int = OVERVIEW_LIMIT) -> Overview:
    """Of the whole project, or of one of its folders."""

    def read(reader: Reader) -> Overview:
        top = ROOT
        if folder:
            found = target_named(context, reader, folder)
            if found.kind != "folder":
                raise UsageError(
                    f"{found.label} is a {found.kind}, and an overview is of a folder.",
                    "Name a folder, or none for the whole project.",
                )
            top = found.node["path"]
        result = outline(reader, top, limit)
        for part in result["parts"]:
            part["experts"] = experts_of(reader, part["id"])
        _add_workings(reader, result, limit)
        return result

    return answer(context, read, in_both)


def _add_workings(reader: Reader, result: Overview, limit: int) -> None:
    """What the window's map does not show, and need not wait for."""
    tree = Tree(reader, result["folder"])
    home = {path: part for part, paths in tree.parts.items() for path in paths}
    entities = data_model(reader, tree)
    routes = [row for row in reader.read(_ROUTES) if row["path"] in home]
    for part in result["parts"]:
        paths = tree.parts[part["path"]]
        part["serves"] = _served([row for row in routes if home[row["path"]] == part["path"]])
        part["data"], part["lately"] = owned_by(entities, paths), _last_change(reader, paths)
    result["data_model"] = reader.cut(entities, limit)
    result["totals"]["data_model"] = len(entities)
    data = {entity["path"] for entity in entities}
    result["request"] = request_path(reader, [row["id"] for row in routes], home, data)


def _served(routes: Sequence[Row]) -> list[str]:
    """The commonest beginnings, each one segment longer than what all the paths share."""
    urls = [re.findall(r"/[^/]*", row["pattern"]) for row in routes if row["type"] == "http"]
    columns = zip(*urls, strict=False) if len(urls) > 1 else ()
    shared = len(list(takewhile(lambda segments: len(set(segments)) == 1, columns)))
    starts = Counter("".join(url[: shared + 1]) for url in urls)
    starts.update(row["name"] for row in routes if row["type"] != "http")
    return [start for start, _ in starts.most_common(_NAMES) if start]


def _last_change(reader: Reader, paths: Sequence[str]) -> Node | None:
    """One that is mostly about these files."""
    rows = reader.around(map(file_id, paths), _LATELY, since=reader.meta.latest - _LATELY_SECONDS)
    own = (row for row in rows if 2 * row["inside"] >= row["files"] and not row["merge"])
    real = (row for row in own if not is_cosmetic(row["subject"]))
    last = max(real, key=lambda row: (row["time"], row["id"]), default=None)
    return reader.node(last["id"]) if last else None


def experts_of(reader: Reader, part: str) -> list[Expert]:
    """The first few that `experts` gives for a part."""
    truncated = reader.truncated
    found = experts(reader, list(target_of(reader, part).ids), _EXPERTS)["experts"]
    reader.truncated = truncated
    return found


def outline(reader: Reader, top: str, limit: int) -> Overview:
    """An overview without its experts and its workings, which take the longest to find."""
    tree = Tree(reader, top)
    purposes = Purposes(reader, tree)
    home = {path: part for part, paths in tree.parts.items() for path in paths}
    links = _links(reader, home)
    routes = [row for row in reader.read(_ROUTES) if row["path"] in home]
    routes_in = Counter(home[row["path"]] for row in routes)
    lines = {part: sum(tree.code[p].lines for p in paths) for part, paths in tree.parts.items()}
    ranked = _ranked(tree, lines, links, routes_in)
    parts: list[Part] = []
    for path in reader.cut(ranked, limit):
        definitions = reader.around(map(file_id, tree.parts[path]), _DEFINITIONS)
        parts.append(
            {
                **_node(reader, tree, path),
                "files": len(tree.parts[path]),
                "package": tree.package_of(path),
                "lines": lines[path],
                "purpose": purposes.of(path, definitions, lines[path]),
                "names": [brief(node) for node in reader.nodes(_best_known(definitions))],
                "contents": _contents(tree, path),
                "depends_on": _counted((b, each) for (a, b), each in links.items() if a == path),
                "used_by": _counted((a, each) for (a, b), each in links.items() if b == path),
                "routes": routes_in[path],
                "serves": [],
                "data": [],
                "lately": None,
                "experts": [],
            }
        )
    entries = entry_points(reader, tree)
    packages = dict.fromkeys(part["package"] for part in parts)
    languages = Counter(file.language for file in tree.code.values() if file.language)
    defined = (Step(file_id(n["path"]), "DEFINES", n["id"]) for p in parts for n in p["names"][:1])
    return {
        "folder": top,
        "title": purposes.title(top, reader.checkout.name if top == ROOT else f"{top}/"),
        "about": purposes.about(top),
        "languages": dict(languages.most_common()),
        "packages": [{"path": p, "purpose": purposes.of(p)} for p in packages if p != ROOT],
        "parts": parts,
        "supporting": tree.supporting(),
        "entry_points": reader.cut(entries, limit),
        "routes": reader.nodes(row["id"] for row in reader.cut(routes, limit)),
        "data_model": [],
        "request": None,
        "totals": {
            "parts": len(ranked),
            "entry_points": len(entries),
            "routes": len(routes),
        },
        "paths": reader.paths((step.source, [step]) for step in defined),
        "blind_spots": unread_languages(CallGraph(reader)),
    }


def _links(reader: Reader, home: Mapping[str, str]) -> dict[tuple[str, str], set[str]]:
    """For each part and another that it needs, the files that need it."""
    found = defaultdict(set)
    for row in (*reader.read(_IMPORTS), *reader.read(_CALLS)):
        source, target = home.get(row["a"]), home.get(row["b"])
        if source and target and source != target:
            found[source, target].add(row["a"])
    return found


def _counted(links: Iterable[tuple[str, set[str]]]) -> list[Dependency]:
    found = [Dependency(path=path, files=len(files)) for path, files in links]
    return sorted(found, key=lambda each: (-each["files"], each["path"]))


def _ranked(
    tree: Tree,
    lines: Mapping[str, int],
    links: Mapping[tuple[str, str], set[str]],
    routes: Mapping[str, int],
) -> list[str]:
    """By size, and by how much needs them. A small package's best come early too."""
    needed = Counter(target for _, target in links)
    weight = {p: lines[p] * (1 + math.log1p(needed[p] + routes.get(p, 0))) for p in lines}
    weight |= {part: weight[part] * _ASIDE_WEIGHT for part in lines if is_aside(f"{part}/")}
    by_package = Counter[str]()
    for part, each in weight.items():
        by_package[tree.package_of(part)] += round(each)
    least = _LEAST_PACKAGE * by_package.total()
    among = {part: max(by_package[tree.package_of(part)], least) for part in lines}
    return sorted(lines, key=lambda part: (-weight[part] / among[part] ** 0.5, part))


def _contents(tree: Tree, part: str) -> list[str]:
    paths = tree.parts[part]
    shared = posixpath.commonpath(paths)
    lines = Counter[str]()
    for path in paths if len(paths) > 1 else ():
        name, slash, _ = path.removeprefix(f"{shared}/").partition("/")
        lines[name + slash] += tree.code[path].lines
    return [name for name, _ in lines.most_common() if name[:2] != "__"][:_CONTENTS]


def _best_known(definitions: list[Row]) -> list[str]:
    def weight(row: Row) -> tuple[float, str]:
        return -row["lines"] * (1 + row["uses"]) ** 0.5, row["id"]

    public = [row for row in definitions if not row["name"].startswith("_")]
    public = [row for row in public if kind_of(row["id"]) != "variable"] or public
    by_name: dict[str, str] = {}
    for row in sorted(public or definitions, key=weight):
        by_name.setdefault(row["name"], row["id"])
    return list(by_name.values())[:_NAMES]


def _node(reader: Reader, tree: Tree, path: str) -> Node:
    if path in tree.files:
        return reader.node(file_id(path))
    return Node(id=f"folder:{path}", kind="folder", path=path, label=f"{path}/", url=None)
