"""Finding code from a description, and judging how far to believe what was found."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from repobrain.agent.ask.evidence import Evidence
from repobrain.agent.ask.rules.draft import Draft
from repobrain.analysis.file_roles import is_aside, is_program
from repobrain.model.kinds import CALLABLE_KINDS
from repobrain.model.results.questions import SEARCH, SearchHit
from repobrain.queries import questions
from repobrain.queries.finding.search import SCORE_SPREAD, fit_of
from repobrain.queries.reader import Reader
from repobrain.queries.texts import texts_of
from repobrain.text.wording import listed, shortened
from repobrain.text.words import parts_of

_MANUAL = re.compile(r"(?i)(?:^|/)docs?/(?!.*(?:news|change|release)).*\.(?:mdx?|rst)$")
_STYLES = (".css", ".scss", ".less")  # an icon font names hundreds of products
_READ = 40
_TOLD, _NEAR = 3, 8
_ENOUGH_WORDS = 4  # that the code has, beside which one unknown name only casts doubt
_SURE_FIT, _GOOD_FIT, _LEAST_FIT = 0.85, 0.66, 0.28
_GOOD_COVERAGE = 0.55
_LEADING_SHARE, _LEAST_SHARE = 0.5, 0.35  # of all the odds, in the best hit's file
# What a description must have where the code lacks half of its words.
_CLOSE_MEANING = 0.5


@dataclass(frozen=True, slots=True)
class Located:
    hits: list[SearchHit]  # the best first; none if nothing fits
    is_sure: bool
    lacking: list[str]  # the description's words that the code does not have
    files: list[str]  # of all that was ranked, the best first, even if nothing fits


def locate(evidence: Evidence, reader: Reader, text: str, topic: list[str]) -> Located:
    """`text` is a whole description, and `topic` its telling words as they were written."""
    found = evidence.ask(SEARCH, questions.locate, text=text, limit=_READ)
    hits = found["hits"]
    files = list(dict.fromkeys(hit["path"] for hit in hits))
    outer = {hit["id"] for hit in hits[:_TOLD] if hit["kind"] in CALLABLE_KINDS}
    hits = [hit for hit in hits if outer.isdisjoint(reader.ancestors(hit["id"]))][:_TOLD]
    absent = set(found["not_in_code"])
    # A word in brackets only says the same again.
    topic = [word for word in topic if f"({word})" not in text]
    # A product's name, as Kafka is, has no synonym that the code could use instead.
    names = [word for word in topic if word[0].isupper() and not text.startswith(word)]
    foreign = [word for word in names if _is_foreign(reader, word, found["hits"])]
    lacking = [word for word in topic if word in foreign or set(parts_of(word)) <= absent]
    if not hits:
        return Located([], False, lacking, files)
    lacks_name = bool(foreign) and len(topic) - len(lacking) < _ENOUGH_WORDS
    lacks_much = len(lacking) >= (len(topic) / 2 if len(topic) <= 4 else len(topic) * 2 / 3)
    is_close = max(hit["meaning"] for hit in hits) >= _CLOSE_MEANING
    if lacks_name or (lacks_much and not is_close) or max(map(fit_of, hits)) < _LEAST_FIT:
        return Located([], False, lacking, files)
    odds = [(hit["path"], hit["score"] ** SCORE_SPREAD) for hit in found["hits"]]
    in_file = sum(each for path, each in odds if path == hits[0]["path"])
    share = in_file / sum(each for _, each in odds)
    # Words alone give a lower fit, since few hits hold all of a question's.
    good_fit = _GOOD_FIT if hits[0]["meaning"] else _GOOD_COVERAGE
    is_sure = fit_of(hits[0]) >= (good_fit if share >= _LEADING_SHARE else _SURE_FIT)
    # An abbreviation, as RAM is, often stands for words that the code has.
    if not is_sure and not all(map(str.isupper, foreign)):
        return Located([], False, lacking, files)
    # A field may describe a behaviour word for word, and does not show how it works.
    is_mere_field = hits[0]["kind"] == "variable" and text.lower().startswith("how")
    has_doubt = lacks_much or bool(foreign) or is_mere_field or share < _LEAST_SHARE
    return Located(hits, is_sure and not has_doubt, lacking, files)


def _is_foreign(reader: Reader, name: str, hits: Sequence[SearchHit]) -> bool:
    """Whether neither the product, its manual nor the best hits spell it."""
    texts = texts_of(reader)
    for path in texts.may_spell(name, derived=False):
        is_own = is_program(path) and not is_aside(path) and not texts.is_generated(path)
        if is_own or _MANUAL.search(path):
            return False
    wanted = set(parts_of(name))
    paths = {hit["path"] for hit in hits[:_NEAR]}
    near = (path for path in paths if not is_aside(path) and not path.endswith(_STYLES))
    return not any(wanted.issubset(parts_of(f"{path} {texts.text(path)}")) for path in near)


def tell_code(draft: Draft, found: Located) -> None:
    if found.is_sure:
        opening = "The code that matches best:"
    else:
        draft.unsure = True
        opening = "No code matches that well, so these are only leads:"
        if found.lacking:
            opening = f"The code never mentions {_any_of(found.lacking)}, so these are only leads:"
    draft.say(opening, [_told(draft, hit) for hit in found.hits])


def _told(draft: Draft, hit: SearchHit) -> str:
    return draft.located(hit, hit["at"]) + (f': "{hit["snippet"]}"' if hit["snippet"] else "")


def nothing_fits(project: str, topic: list[str], lacking: list[str]) -> str:
    text = f'Nothing in {project} fits "{shortened(" ".join(topic), 80)}"'
    return f"{text}: its code never mentions {_any_of(lacking)}." if lacking else f"{text}."


def _any_of(words: list[str]) -> str:
    """Three at most, and names first."""
    return listed([f'"{word}"' for word in sorted(words, key=str.islower)[:3]]).replace(
        " and ", " or "
    )
