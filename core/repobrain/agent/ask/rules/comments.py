"""A paragraph on the comment that answers a "why"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from repobrain.agent.ask.rules import reasons
from repobrain.agent.ask.rules.draft import Draft
from repobrain.model.errors import RepoBrainError
from repobrain.model.ids import file_id
from repobrain.queries.finding.search import cosines_with
from repobrain.queries.reader import Reader
from repobrain.queries.source import shown_lines
from repobrain.text.code_text import is_comment
from repobrain.text.wording import shortened
from repobrain.text.words import parts_of, stem, terms

_COMPARED = 12  # comments, each of which costs the embedding model some milliseconds
_BESIDE = 6  # lines on either side, which say what a comment is about
_LONGEST_QUOTE = 400
_MARKS = re.compile(r"^\s*(?:#+|//+|/\*+|\*)\s?|\*/\s*$")
_GIVES_A_REASON = re.compile(
    r"\b(because|since|so(?: that)?|otherwise|or else|in order to|due to|to (?:avoid|ensure|keep|"
    r"make sure|stop)|prevent\w*|avoids?|need(?:ed|s)? (?:for|to|by)|requir\w+|work ?around)\b",
    re.IGNORECASE,
)
_SURE_FIT, _LEAST_FIT = 0.8, 0.45
_SURE_COVERAGE = 0.55


class Comment(NamedTuple):
    path: str
    line: int  # its first
    code_line: int  # the first below it
    text: str
    code: str
    coverage: float  # the share of the topic's words in it; those only beside it count half
    fit: float = 0.0

    @property
    def is_sure(self) -> bool:
        return self.fit >= _SURE_FIT and self.coverage >= _SURE_COVERAGE


def explaining(
    reader: Reader, description: str, topic: Sequence[str], paths: Sequence[str]
) -> Comment | None:
    """The closest comment that gives a reason, in one of those files."""
    stems = {stem(term) for term in terms(" ".join(topic))}
    if len(stems) < 2:
        return None
    comments = [comment for each in paths for comment in _comments_in(reader, each, stems)]
    comments = sorted(comments, key=lambda comment: -comment.coverage)[:_COMPARED]
    fitted = _with_fits(comments, description)
    best = max(fitted, key=lambda comment: comment.fit, default=None)
    return best if best and best.fit >= _LEAST_FIT else None


def tell(draft: Draft, reader: Reader, comment: Comment) -> None:
    place = draft.located(reader.node(file_id(comment.path)), comment.line)
    draft.say(f'A comment in {place} says: "{shortened(comment.text, _LONGEST_QUOTE)}"')
    lines = f"{reader.checkout.root / comment.path}:{comment.line}-{comment.code_line}"
    reasons.of_lines(draft, lines, 1)


def _comments_in(reader: Reader, path: str, stems: set[str]) -> Iterator[Comment]:
    """Those that give a reason and stand above code."""
    try:
        lines = shown_lines(reader, path)
    except RepoBrainError:
        return
    for is_run, run in groupby(range(len(lines)), key=lambda at: is_comment(lines[at])):
        numbers = list(run)
        start, end = numbers[0], numbers[-1] + 1
        if not is_run or end == len(lines):
            continue
        text = " ".join(_MARKS.sub("", line).strip() for line in lines[start:end])
        if not _GIVES_A_REASON.search(text):
            continue
        around = " ".join([path, *lines[max(start - _BESIDE, 0) : end + _BESIDE]])
        own, near = (_share_held(each, stems) for each in (f"{text} {lines[end]}", around))
        if near:
            yield Comment(path, start + 1, end + 1, text, lines[end], (own + near) / 2)


def _share_held(text: str, stems: set[str]) -> float:
    return len(stems.intersection(map(stem, parts_of(text)))) / len(stems)


def _with_fits(comments: list[Comment], description: str) -> list[Comment]:
    """On the scale of `search.fit_of`."""
    cosines = cosines_with(description, [f"{comment.code} {comment.text}" for comment in comments])
    if not cosines:
        return [comment._replace(fit=comment.coverage) for comment in comments]
    return [
        comment._replace(fit=cosine + comment.coverage / 2)
        for comment, cosine in zip(comments, cosines, strict=True)
    ]
