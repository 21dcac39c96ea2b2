"""Paragraphs on the changes that a description fits, by their own words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from repobrain.agent.ask.rules import past
from repobrain.agent.ask.rules.draft import Draft, title_of
from repobrain.model.kinds import CHANGE_KINDS
from repobrain.model.results.questions import SEARCH, SearchHit
from repobrain.queries import questions
from repobrain.queries.finding.search import cosines_with, fit_of
from repobrain.queries.reader import Reader
from repobrain.queries.targets import target_of
from repobrain.text.prose import is_cosmetic
from repobrain.text.words import terms

_READ = 60
_TOLD = 3
_LEAST_COVERAGE, _LEAST_IN_TITLE = 0.66, 0.4
_SURE_IN_TITLE = 0.6
_NEAR_BEST = 0.85
_COMPARED = 12  # changes, each of which costs the embedding model some milliseconds
_EXPLAINS = 0.72  # a fit from which a change answers a "why"
_EXPLAINING_COVERAGE = 0.55  # a short title on the same subject is close in meaning, too
ADDING = re.compile(
    r"\b(add\w*|introduc\w+|implement\w*|support\w*|feat|new|initial|creat\w+|switch\w*|"
    r"migrat\w+|replac\w+|mov\w+|us(e|ing)|allow\w*)\b",
    re.IGNORECASE,
)
REMOVING = re.compile(
    r"\b(remov\w+|drop\w*|delet\w+|rid|replac\w+|switch\w*|migrat\w+|stop\w*|nuke|no longer)\b",
    re.IGNORECASE,
)
_UPKEEP = re.compile(r"\b(bump\w*|upgrad\w+|release notes|changelog)\b|^Merge ", re.IGNORECASE)


def matching(
    draft: Draft, topic: Sequence[str], kinds: Sequence[str] = CHANGE_KINDS
) -> list[SearchHit]:
    """Those with much of the description in their title, or nearly all in their text."""
    if not terms(text := " ".join(topic)):
        return []
    hits = draft.evidence.ask(SEARCH, questions.search, text=text, kinds=kinds, limit=_READ)["hits"]
    hits = [
        hit
        for hit in hits
        if hit["name_coverage"] >= _LEAST_IN_TITLE
        or (hit["coverage"] >= _LEAST_COVERAGE and len(topic) > 1)
    ]
    real = [h for h in hits if not (_UPKEEP.search(title_of(h)) or is_cosmetic(title_of(h)))]
    return real or hits


def explaining(draft: Draft, description: str) -> list[SearchHit]:
    """Those whose own words come so close to a "why" that they answer it, the closest first."""
    if not terms(description):
        return []
    hits = draft.evidence.ask(
        SEARCH, questions.search, text=description, kinds=("commit", "pr"), limit=_COMPARED
    )["hits"]
    cosines = cosines_with(description, [f"{title_of(hit)}. {hit['snippet']}" for hit in hits])
    for hit, cosine in zip(hits, cosines, strict=False):
        hit["meaning"] = round(cosine, 2)
    hits = [hit for hit in hits if hit["coverage"] >= _EXPLAINING_COVERAGE]
    close = (hit for hit in hits if fit_of(hit) >= _EXPLAINS and not _UPKEEP.search(title_of(hit)))
    return sorted(close, key=lambda hit: -fit_of(hit))


def that_did(hits: list[SearchHit], verbs: re.Pattern[str]) -> list[SearchHit]:
    """The best, oldest first; of them, those whose titles have such a verb, if any do."""
    hits = [hit for hit in hits if hit["kind"] != "issue"]
    best = max((hit["name_coverage"] for hit in hits), default=0)
    hits = [hit for hit in hits if hit["name_coverage"] >= _NEAR_BEST * best]
    return sorted([h for h in hits if verbs.search(title_of(h))] or hits, key=lambda h: h["time"])


def says_removal(hits: Sequence[SearchHit]) -> bool:
    return any(REMOVING.search(title_of(hit)) for hit in hits[:_TOLD])


def is_convincing(hits: Sequence[SearchHit]) -> bool:
    return any(
        hit["name_coverage"] >= _SURE_IN_TITLE or hit["coverage"] == 1 for hit in hits[:_TOLD]
    )


def tell(
    draft: Draft, reader: Reader, hits: Sequence[SearchHit], opening: str, topic: Sequence[str] = ()
) -> None:
    points: dict[str, str] = {}
    for hit in hits[: 2 * _TOLD]:
        history = past.history_of(draft, target_of(reader, hit["id"]))
        change = next(iter(history["prs"] or history["commits"]), None)
        if hit["kind"] == "commit" and change and change["sweeping"]:
            change = history["commits"][0]
        if not draft.has_cited((change or hit)["id"]):
            told = past.told(draft, change, history, topic) if change else draft.titled(hit)
            points[(change or hit)["id"]] = told
        if len(points) == _TOLD:
            break
    if points:
        draft.say(opening, list(points.values()))
