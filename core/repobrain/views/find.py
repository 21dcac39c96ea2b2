"""The viewer's search box, which answers while a name is half typed."""

from __future__ import annotations

import re
import unicodedata

from repobrain.graph.schema import SEARCHED_LABELS
from repobrain.model.kinds import SYMBOL_LABELS
from repobrain.model.results.pictures import Card
from repobrain.queries.finding.search import search
from repobrain.queries.names import name_node
from repobrain.queries.reader import Reader
from repobrain.queries.targets import candidates
from repobrain.text.names import is_compound
from repobrain.text.targets import parse
from repobrain.views.cards import cards

_MOST = 10
_MOST_BY_NAME = 6
_MOST_PEOPLE = 3
_LONGEST_TEXT = 300
# Letters that Unicode does not take apart into a plain one and a mark.
_PLAIN_LETTERS = str.maketrans("ıøłđħ", "ioldh")
_PEOPLE = (
    "MATCH (n:Person) RETURN n.id AS id, n.name AS name, n.login AS login, n.aliases AS aliases "
    "ORDER BY n.commits DESC, id"
)


def matching_cards(reader: Reader, text: str, *, by_name: bool) -> list[Card]:
    """`by_name` leaves out the full text, whose index may first have to be built."""
    text = text.strip()[:_LONGEST_TEXT]
    if not text:
        return []
    meanings = candidates(reader, text, reader.checkout.root)
    exact = [each.node["id"] for each in sorted(meanings, key=lambda each: each.label != text)]
    if parse(text).number and not text.isdigit():
        return cards(reader, exact)
    # A column or a setting stands before the fields that repeat it.
    if is_compound(text) and (name := name_node(reader, text)):
        is_code = any(each.kind != "variable" for each in meanings)
        exact.insert(len(exact) if is_code else 0, f"name:{name['label']}")
    people, code = _people(reader, text), _code(reader, text)
    hits = [] if by_name else search(reader, text, SEARCHED_LABELS, _MOST)[0]
    whole = [node_id for node_id, is_whole in people.items() if is_whole]
    ids = [*exact[:_MOST_BY_NAME], *whole, *code, *people, *(hit.id for hit in hits)]
    return cards(reader, list(dict.fromkeys(ids))[:_MOST])


def _people(reader: Reader, text: str) -> dict[str, bool]:
    """Those with a name that each word starts, and whether all words are whole."""
    typed, found = _words(text), dict[str, bool]()
    for row in reader.read(_PEOPLE) if typed else ():
        spellings = (alias for alias in row["aliases"] or () if "@" not in alias)
        names = _words(" ".join([row["name"], row["login"] or "", *spellings]))
        if all(any(name.startswith(word) for name in names) for word in typed):
            found[row["id"]] = typed <= names
    return dict(sorted(found.items(), key=lambda each: not each[1])[:_MOST_PEOPLE])


def _code(reader: Reader, text: str) -> list[str]:
    """Definitions and files whose name holds every word; first those that start with the text."""
    words = text.lower().split()[:4]
    holds = " AND ".join(f"name CONTAINS $words[{at}]" for at in range(len(words)))
    rows = [
        row
        for label in (*SYMBOL_LABELS, "File")
        for row in reader.read(
            f"MATCH (n:{label}) WITH n, toLower(coalesce(n.local, n.path)) AS name WHERE {holds} "
            "RETURN n.id AS id, n.test AS test, NOT toLower(n.name) CONTAINS $words[-1] AS outer, "
            "NOT (name STARTS WITH $words[0] OR toLower(n.name) STARTS WITH $words[0]) AS inside, "
            "indegree(n) + outdegree(n) AS links ORDER BY test, outer, inside, links DESC, id "
            "LIMIT $most",
            words=words,
            most=_MOST_BY_NAME,
        )
    ]
    rows.sort(key=lambda row: (row["test"], row["outer"], row["inside"], -row["links"]))
    return [row["id"] for row in rows[:_MOST_BY_NAME]]


def _words(name: str) -> set[str]:
    letters = unicodedata.normalize("NFKD", name.casefold()).translate(_PLAIN_LETTERS)
    return set(re.findall(r"\w+", "".join(c for c in letters if not unicodedata.combining(c))))
