"""The viewer's search box, which answers while a name is half typed."""

from __future__ import annotations

from repobrain.graph.schema import SEARCHED_LABELS
from repobrain.model.kinds import SYMBOL_LABELS
from repobrain.model.results.pictures import Card
from repobrain.queries.reader import Reader
from repobrain.queries.search import search
from repobrain.queries.targets import candidates
from repobrain.views.cards import cards

_MOST = 10
_MOST_BY_PREFIX = 6
_LONGEST_TEXT = 300


def matching_cards(reader: Reader, text: str) -> list[Card]:
    text = text.strip()[:_LONGEST_TEXT]
    if not text:
        return []
    exact = [target.node["id"] for target in candidates(reader, text, reader.checkout.root)]
    started = [
        row
        for label in ("Person", *SYMBOL_LABELS, "File")
        for row in reader.read(
            f"MATCH (n:{label}) WHERE toLower(n.name) STARTS WITH $text "
            "OR toLower(coalesce(n.local, n.login, n.path)) STARTS WITH $text "
            "RETURN n.id AS id, coalesce(n.test, false) AS test, "
            "indegree(n) + outdegree(n) AS links ORDER BY test, links DESC, id LIMIT $most",
            text=text.lower().removeprefix("@"),
            most=_MOST_BY_PREFIX,
        )
    ]
    started.sort(key=lambda row: (row["test"], -row["links"]))
    hits, _ = search(reader, text, SEARCHED_LABELS, _MOST)
    ids = [*exact, *(row["id"] for row in started[:_MOST_BY_PREFIX]), *(hit.id for hit in hits)]
    return cards(reader, list(dict.fromkeys(ids))[:_MOST])
