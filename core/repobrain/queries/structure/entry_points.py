"""Where a project starts to run, or is entered as a library."""

from __future__ import annotations

import re
from collections.abc import Iterator

from repobrain.model.ids import file_id
from repobrain.model.results.overview import EntryPoint
from repobrain.queries.reader import Reader
from repobrain.queries.structure.tree import Tree, joined

_MAINS = (
    "MATCH (n:NonTest) WHERE n.name IN ['main', 'Main'] RETURN n.id AS id, n.path AS path, "
    "indegree(n, 'MODIFIED') AS changes ORDER BY changes DESC, id"
)
# The languages that run a function for being called `main`.
_RUNS_MAIN = re.compile(r"\.(go|java|kt|cs|c|cc|cpp)$|(^|/)(main|bin/[^/]+)\.rs$")
# By the path from the package's folder.
_CONVENTIONS = {
    r"(.+/)?__main__\.py": "run by `python -m`",
    r"(\w+/)?manage\.py": "Django's commands",
    r"(\w+/){0,2}[wa]sgi\.py|public/index\.php": "loaded by the web server",
    r"Program\.cs|((src|app|\w+)/)?(main|server)\.(py|[cm]?[jt]sx?)|app\.(py|[jt]s)": (
        "the application, by its name"
    ),
    r"(src/)?(app/layout|pages/_app)\.[jt]sx": "the root of the pages",
    r"(src/)?\w+/__init__\.py|src/lib\.rs|lib/[\w-]+\.rb": "the package's top module",
    r"((src|lib)/(node/)?)?index\.[cm]?[jt]sx?": "the package's top module",
}
# What such a file must hold, by the end of its name.
_SIGNS = {"sgi.py": r"(?m)^app(lication)? =", "manage.py": r"(?i)django"}


def entry_points(reader: Reader, tree: Tree) -> list[EntryPoint]:
    """Those that a manifest declares come first, and those known only by their names last."""
    found: dict[str, EntryPoint] = {}
    for node_id, how in (*_declared(reader, tree), *_mains(reader, tree), *_by_name(tree)):
        for node in reader.nodes([node_id]):
            found.setdefault(node["path"], {**node, "how": how})
    return list(found.values())


def _declared(reader: Reader, tree: Tree) -> Iterator[tuple[str, str]]:
    for package in sorted({tree.package_of(path) for path in tree.code}):
        for path, manifest in tree.manifests_in(package):
            for name, target in manifest.commands.items():
                for node_id in _named(reader, tree, package, target):
                    yield node_id, f"the command `{name}`, by {path}"


def _named(reader: Reader, tree: Tree, package: str, target: str) -> list[str]:
    """The node that a manifest means by a path, or by Python's `module:function`."""
    module, _, function = target.partition(":")
    tail = "/" + module.replace(".", "/")
    endings = (f"{tail}.py", f"{tail}/__init__.py")
    paths = [p for p in tree.code if p == joined(package, target) or f"/{p}".endswith(endings)]
    files = [file_id(path) for path in sorted(paths, key=len)[:1]]
    query = "MATCH (n)-[:DEFINES]->(s) WHERE s.local = $name RETURN s.id AS id"
    return [row["id"] for row in reader.around(files, query, name=function or "main")][:1] or files


def _mains(reader: Reader, tree: Tree) -> Iterator[tuple[str, str]]:
    for row in reader.read(_MAINS):
        path = row["path"]
        if path not in tree.code or not _RUNS_MAIN.search(path):
            continue
        if not path.endswith(".go") or re.search(r"^package main\b", tree.text(path), re.M):
            yield row["id"], "a program's main function"


def _by_name(tree: Tree) -> Iterator[tuple[str, str]]:
    within = {path: path.removeprefix(f"{tree.package_of(path)}/") for path in tree.code}
    for pattern, how in _CONVENTIONS.items():
        for path in tree.code:
            needs = next((text for end, text in _SIGNS.items() if path.endswith(end)), r"\S")
            if re.fullmatch(pattern, within[path]) and re.search(needs, tree.text(path)):
                yield file_id(path), how
