"""Code that is no longer where it was: where it went, and the files that a change left behind."""

from __future__ import annotations

from collections import Counter

from repobrain.model.ids import file_id, kind_of, label_of, path_of
from repobrain.model.kinds import SYMBOL_KINDS
from repobrain.model.results.pictures import Item
from repobrain.queries.reader import Reader
from repobrain.system import git
from repobrain.views.cards import folder_id, gone_card

_MOVED_FILES = (
    "MATCH (n:File) UNWIND n.former AS old WITH n, old WHERE old STARTS WITH $prefix "
    "RETURN n.path AS path, old"
)


def successor(reader: Reader, node_id: str) -> str:
    """The id of what was renamed or moved from that one; "" if nothing was."""
    kind = kind_of(node_id)
    if kind in ("file", *SYMBOL_KINDS):
        query = f"MATCH (n:{label_of(node_id)}) WHERE $id IN n.former RETURN n.id AS id ORDER BY id"
        return next((row["id"] for row in reader.read(query, id=node_id)), "")
    if kind != "folder":
        return ""
    prefix = file_id(f"{path_of(node_id)}/")
    rows = reader.read(_MOVED_FILES, prefix=prefix)
    tails = ((row["path"], "/" + row["old"].removeprefix(prefix)) for row in rows)
    homes = Counter(path.removesuffix(tail) for path, tail in tails if path.endswith(tail))
    return next((folder_id(home) for home, _ in homes.most_common(1)), "")


def deleted_files(reader: Reader, change: str) -> list[Item]:
    """The files that a commit or a pull request changed, and that are gone now."""
    patterns = (
        "WHERE n:Commit RETURN n.sha AS sha",
        "MATCH (n)-[:CONTAINS]->(c) RETURN c.sha AS sha",
    )
    shas = [row["sha"] for pattern in patterns for row in reader.around([change], pattern)]
    if not shas:
        return []
    options = ("--no-walk", "--format=", "--name-status", "--no-renames", "-z", "--end-of-options")
    fields = git.ask(reader.checkout.root, "log", *options, *shas, "--").split("\0")
    status = dict(zip(fields[-2::-2], fields[-3::-2], strict=False))
    rows = reader.around([change], "MATCH (n)-[:MODIFIED]->(f:File) RETURN f.former AS former")
    living = {old for row in rows for old in row["former"] or ()}
    living |= {node["id"] for node in reader.nodes(map(file_id, status))}
    return [
        Item(node=gone_card(file_id(path)), remark="deleted" if how == "D" else "deleted since")
        for path, how in sorted(status.items())
        if file_id(path) not in living
    ]
