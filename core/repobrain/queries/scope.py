"""The code that a target stands for."""

from __future__ import annotations

from repobrain.model.errors import UsageError
from repobrain.model.ids import file_id
from repobrain.queries.reader import Reader
from repobrain.queries.targets import Target

_DEFINED = "MATCH (n)-[:DEFINES]->(s) RETURN s.id AS id, s.local AS local"


def code_in(reader: Reader, target: Target) -> list[str]:
    """Its functions, classes and files: those inside it, or those that it changed."""
    match target.kind:
        case "function":
            return list(target.ids)
        case "class":
            rows = reader.around([file_id(target.node["path"])], _DEFINED)
            inside = (r["id"] for r in rows if r["local"].startswith(f"{target.node['local']}."))
            return [*target.ids, *sorted(inside)]
        case "file" | "folder":
            return [*target.ids, *sorted(row["id"] for row in reader.around(target.ids, _DEFINED))]
        case "commit" | "pr" | "issue":
            return changed_by(reader, target)
    raise UsageError(
        f"{target.label} is a person, and this needs code or a change.",
        f"Try `repobrain history {target.address}` or `repobrain experts {target.address}`.",
    )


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
    functions = {row["id"]: row["path"] for row in rows if row["id"].startswith("function:")}
    with_functions = set(functions.values())
    files = {
        r["id"] for r in rows if r["id"].startswith("file:") and r["path"] not in with_functions
    }
    return sorted(functions) + sorted(files)
