"""The code that a target stands for."""

from __future__ import annotations

from repobrain.analysis.languages import language_of
from repobrain.analysis.outlined.language import OutlinedLanguage
from repobrain.model.errors import UsageError
from repobrain.model.ids import file_id, kind_of
from repobrain.model.kinds import CALLABLE_KINDS, KINDS
from repobrain.queries.reader import Reader
from repobrain.queries.targets import Target

_DEFINED = "MATCH (n)-[:DEFINES]->(s) RETURN s.id AS id, s.parent AS parent"
_ELSEWHERE = "MATCH (s:Function) WHERE s.parent IN $ids RETURN s.id AS id, s.parent AS parent"


def code_in(reader: Reader, target: Target) -> list[str]:
    """Its functions, classes and files: those inside it, or those that it changed."""
    if target.kind == "person":
        raise UsageError(
            f"{target.label} is a person, and this needs code or a change.",
            f"Try `repobrain history {target.address}` or `repobrain experts {target.address}`.",
        )
    if target.kind == "name":
        return list(target.ids)
    if not target.is_code:
        return changed_by(reader, target)
    if target.kind in ("file", "folder"):
        return [*target.ids, *sorted(row["id"] for row in reader.around(target.ids, _DEFINED))]
    if not KINDS[target.kind].has_members:
        return list(target.ids)
    rows = reader.around([file_id(target.node["path"])], _DEFINED)
    if isinstance(language_of(target.node["path"]), OutlinedLanguage):
        rows += reader.read(_ELSEWHERE, ids=list(target.ids))
    inside, level = set[str](), set(target.ids)
    while level := {row["id"] for row in rows if row["parent"] in level} - inside:
        inside |= level
    return [*target.ids, *sorted(inside)]


def changed_by(reader: Reader, target: Target) -> list[str]:
    """Functions, and the files in which no function changed."""
    patterns = ["(n)-[:MODIFIED]->(s)"]
    if target.kind == "issue":
        patterns = ["(n)-[:MENTIONS]->(s)", "(n)<-[:FIXES]-()-[:MODIFIED]->(s)"]
    rows = [
        row
        for pattern in patterns
        for row in reader.around(target.ids, f"MATCH {pattern} RETURN s.id AS id, s.path AS path")
    ]
    functions = {row["id"]: row["path"] for row in rows if kind_of(row["id"]) in CALLABLE_KINDS}
    with_functions = set(functions.values())
    files = {
        r["id"] for r in rows if kind_of(r["id"]) == "file" and r["path"] not in with_functions
    }
    return sorted(functions) + sorted(files)
