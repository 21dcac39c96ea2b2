"""The rule that stands clear of the others for a prompt, by its words or by way of the code."""

from __future__ import annotations

from collections.abc import Mapping, Set
from pathlib import PurePosixPath

from repobrain.agent.advice.relevance import Relevance
from repobrain.agent.advice.remarks import Adviser
from repobrain.agent.advice.rulebook import Rule, Rulebook
from repobrain.memory.operations import memories_about
from repobrain.model.ids import SymbolId, file_id, path_of
from repobrain.queries.decisions.index import stems_of
from repobrain.queries.decisions.lookup import classes_around, decisions_binding
from repobrain.queries.reader import Reader
from repobrain.text.ranking import Scorer
from repobrain.text.words import STOP_WORDS, parts_of, stem

# A score is a cosine, plus these.
_FOR_WORDS = 0.25  # times the share of the prompt that the rule holds
_FOR_CODE = 0.12  # if it binds the code that the prompt's words find
_SHORTEST_PROMPT = 2.4  # in rare words: all of a shorter one is held by chance
# A rule's lead is its score, less half the mean of the next few.
_RIVALS = 3
_USUAL_RIVAL = 0.2  # stands in for those that a new project lacks
_LEAST_LEAD = 0.33
_LEAST_COSINE = 0.2  # below it no rule gets there, so the code is not searched
_MOST_GIVEN = 2
_MOST_PLACES = 3
_LEAST_COVERAGE = 0.45  # of the prompt, by a piece of code


def standing_out(
    adviser: Adviser,
    book: Rulebook,
    relevance: Relevance,
    prompt: str,
    cosines: Mapping[str, float],
) -> list[Rule]:
    """Mostly none."""
    if max(cosines.values(), default=0) < _LEAST_COSINE:
        return []
    worth = {
        term: min(rarity, book.rarity.relative(term))
        for term, rarity in relevance.rarities(prompt).items()
    }
    scorer = Scorer(worth, whole=max(sum(worth.values()), _SHORTEST_PROMPT))
    binding = _binding(adviser, book, prompt)
    scores = {}
    for rule in book.rules:
        shared = worth.keys() & stems_of(rule.text).keys()
        # The model knows English, and finds any two texts in another script alike.
        if rule.id in cosines and (shared or rule.text[:20].isascii()):
            by_code = _FOR_CODE if rule.id in binding else 0
            scores[rule.id] = cosines[rule.id] + _FOR_WORDS * scorer.coverage(shared) + by_code
    by_id = {rule.id: rule for rule in book.rules}
    return [by_id[name] for name in leading(scores, _LEAST_LEAD)]


def leading(scores: Mapping[str, float], least: float) -> list[str]:
    """The first few, as long as each has that lead."""
    ranked = sorted(scores, key=lambda name: -scores[name])
    values = [*(scores[name] for name in ranked), *[_USUAL_RIVAL] * _RIVALS]
    found = []
    for at, name in enumerate(ranked[:_MOST_GIVEN]):
        rivals = values[at + 1 : at + 1 + _RIVALS]
        if values[at] - sum(rivals) / _RIVALS / 2 < least:
            break
        found.append(name)
    return found


def _binding(adviser: Adviser, book: Rulebook, prompt: str) -> Set[str]:
    """The ids of the rules that are linked to the code which the prompt finds, or name its file."""
    code = _code_found(adviser.reader, prompt) if adviser.reader else []
    if not code:
        return set()
    around = [*code, *classes_around(code), *(file_id(path_of(each)) for each in code)]
    found = {memory["id"] for memory in memories_about(adviser.context, adviser.checkout, around)}
    found |= {decision["id"] for decision in decisions_binding(adviser.records, code)}
    names = [PurePosixPath(path_of(each)).stem for each in code]
    names += [SymbolId.parse(each).name for each in code]
    for terms in filter(None, (_parts(name) for name in names)):
        naming = [rule.id for rule in book.rules if terms <= stems_of(rule.text).keys()]
        found.update(naming if len(naming) == 1 else ())
    return found


def _parts(name: str) -> set[str]:
    return {stem(word) for word in parts_of(name) if word not in STOP_WORDS}


def _code_found(reader: Reader, prompt: str) -> list[str]:
    """By words alone, in the ranker's index as it was last made: a hook has no time for more."""
    from repobrain.queries.ranking.graph_signals import top_of
    from repobrain.queries.ranking.index import index_of
    from repobrain.queries.ranking.query import read_query
    from repobrain.queries.ranking.word_signals import WordMatch

    index, query = index_of.latest(reader), read_query(prompt)
    if index is None or not query.words:
        return []
    words = WordMatch(index, query)
    rows = top_of(words.text, index.in_program & ~index.is_test & (words.text > 0), _MOST_PLACES)
    covering = rows[words.coverage(rows) >= _LEAST_COVERAGE] if len(rows) else rows
    return [index.ids[row] for row in covering]


def prepare_code(reader: Reader) -> None:
    from repobrain.queries.ranking.index import index_of

    index_of(reader)
