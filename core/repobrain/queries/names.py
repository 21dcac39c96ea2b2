"""A name that files spell, as a target: a column, a setting, a variable or a template's key."""

from __future__ import annotations

import re
from collections.abc import Sequence

from repobrain.analysis.file_roles import is_inert
from repobrain.model.ids import kind_of, name_id
from repobrain.model.results.common import Node
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reach.spellings import Place, Sought, Spellings
from repobrain.queries.reader import Reader
from repobrain.queries.texts import Texts, texts_of
from repobrain.text.names import is_compound

_NAME = re.compile(r"[\w$@][\w$@./:-]{1,199}")
_MOST_OWNERS = 200


def name_node(reader: Reader, text: str) -> Node | None:
    """None unless a tracked file spells it. In `feeds.title`, the table may stand elsewhere."""
    if not _NAME.fullmatch(text):
        return None
    texts = texts_of(reader)
    scope, _, last = text.rpartition(".")
    scope = scope.rpartition(".")[2]
    is_member = scope and "/" not in text and _is_spelled_beside(texts, last, scope)
    # A key such as `form.feed.title` is one name, where `feeds.title` is a column of a table.
    if _is_quoted_whole(texts, text) or not is_member:
        last, scope = text, ""
    if not any(texts.lines_spelling(last, derived=True)):
        return None
    node = Node(id=name_id(last), kind="name", name=last, label=text, url=None)
    return node | {"parent": scope} if scope else node


def sought_by(node: Node) -> Sought:
    """A plain word counts only in the files that spell its table or class too."""
    beside = "" if is_compound(node["name"]) else node.get("parent", "")
    return Sought(node["name"], node["id"], derived=True, is_key=True, beside=beside)


def places_of(reader: Reader, node: Node) -> list[Place]:
    """Where a program spells it, or else wherever it is spelled."""
    spellings = Spellings(CallGraph(reader), texts_of(reader))
    places = spellings.of(sought_by(node))
    for roles in (("code", "data"), ("test", "comment", "prose")):
        if found := [place for place in places if spellings.role_of(place) in roles]:
            return found
    return places


def owners_of(places: Sequence[Place]) -> tuple[str, ...]:
    """The definitions and files that hold those places, definitions first."""
    owners = dict.fromkeys(place.owner for place in places)
    return tuple(sorted(owners, key=lambda node_id: kind_of(node_id) == "file")[:_MOST_OWNERS])


def _is_spelled_beside(texts: Texts, name: str, scope: str) -> bool:
    return bool(texts.may_spell(name) & texts.may_spell(scope))


def _is_quoted_whole(texts: Texts, name: str) -> bool:
    key = re.escape(name)
    whole = re.compile(rf"""["'`]{key}["'`]|^\s*{key}\s*[:=] ?(?!=)|\$\{{{key}""")
    return any(
        whole.search(line.text) for line in texts.lines_spelling(name) if not is_inert(line.path)
    )
