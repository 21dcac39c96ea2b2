"""Which of a repository's decisions bear on a prompt, which was no question about them."""

from __future__ import annotations

from repobrain.llm.embedding import Vectors, embedder
from repobrain.model.results.decisions import ShownDecision
from repobrain.queries.decision_index import DecisionIndex, decision_index, holds, stems_of
from repobrain.queries.reader import Reader
from repobrain.text.decisions import statement_of

_EMBEDDED = 400  # characters
_MOST_EMBEDDED = 2000
_MOST_KEPT = 20_000
# Meaning and words must agree, and the closer the meaning, the fewer words are needed.
_LEAST_COSINE = 0.42
_CLOSE_COSINE = 0.55
_LEAST_WORTH = 3.0  # in words that no other decision has
_SHARE_BY_WORDS_ALONE = 0.5

_vectors: dict[str, Vectors] = {}  # by text


def prepare_decisions(reader: Reader) -> None:
    """Embed them, which takes seconds and so is no hook's to wait for."""
    texts = [_text(d) for d in decision_index(reader).by_id.values() if holds(d)][:_MOST_EMBEDDED]
    if texts and (model := embedder()):
        if len(_vectors) > _MOST_KEPT:
            _vectors.clear()
        for text in texts:
            if text not in _vectors:
                _vectors[text] = model.embed([text])[0]


def decisions_bearing_on(reader: Reader, prompt: str) -> list[ShownDecision]:
    """Best first. By words alone, and more strictly, until there are vectors."""
    index = decision_index(reader)
    sharing = [
        (d, held) for d, held in index.holding(stems_of(prompt)) if holds(d) and len(held) > 1
    ]
    model = embedder(wait=False) if sharing else None
    asked = model.embed([prompt])[0] if model else None
    scored = []
    for decision, held in sharing:
        worth = sum(index.worth(term) * weight for term, weight in held.items()) / index.worth("")
        vector = _vectors.get(_text(decision))
        if asked is not None and vector is not None:
            cosine = float(asked @ vector)
            if cosine >= _CLOSE_COSINE or (cosine >= _LEAST_COSINE and worth >= _LEAST_WORTH):
                scored.append((cosine, decision))
        elif (share := _share_of_title(index, decision, held)) >= _SHARE_BY_WORDS_ALONE:
            scored.append((share / 2, decision))
    return [decision for _, decision in sorted(scored, key=lambda each: -each[0])]


def _share_of_title(index: DecisionIndex, decision: ShownDecision, held: dict[str, float]) -> float:
    title = stems_of(decision["title"]).keys()
    if len(title & held.keys()) < 2:
        return 0
    return sum(map(index.worth, title & held.keys())) / sum(map(index.worth, title))


def _text(decision: ShownDecision) -> str:
    return statement_of(decision, _EMBEDDED)
