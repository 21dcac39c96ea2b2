"""The sentences that people wrote in a commit message, a pull request or an issue."""

from __future__ import annotations

import re
from collections import Counter

from repobrain.text.fences import message_without_code
from repobrain.text.wording import shortened
from repobrain.text.words import stem, terms, words

_READ = 6000
_BEARING = 0.75  # what one word that no other sentence has counts for, beside giving a reason
_TAG = re.compile(r"</?[a-z][^>\n]{0,200}>")
# Trailers, check lists, headings, tables, quotations, bare references and bare links.
_NOT_A_SENTENCE = re.compile(
    r"\s*(?:[\w-]+-(?:by|id):|[-*] \[.\]|#+ |[|>]|---|===|--HG--|extra : |"
    r"\(cherry picked|https?://\S+\s*$|"
    r"(?:\w+:? +){0,2}#\d+(?:[,.\s]+(?:\w+ )?#\d+)*\.?\s*$)",
    re.IGNORECASE,
)
# What git and GitHub write into a revert.
_REVERTS = re.compile(
    r"^\W*(?:this )?(?:partially )?reverts (?:commit [0-9a-f]+(?:, reversing\s+changes made to "
    r"[0-9a-f]+)?|[\w./-]*#\d+)\.?[ \t\r]*$|^\W*revert \".*$",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBER_IN_TITLE = re.compile(r" \(#\d+\)$")
# A squashed pull request lists its commits, none of which speaks for the whole.
_SQUASHED_SUBJECT = re.compile(r"^\* .*$(?!\n.)", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\([^()\s]*\)")
# The rest of a subject line that was too long.
_CONTINUATION = re.compile(r"…|(?:and|or|on|to|of|for|from|with|that|which|by|as|is|are) ")
_BREAK = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+(?=[^a-z])")
_GIVES_REASON = re.compile(
    r"\b(?:because|since|so that|in order to|otherwise|to (?:avoid|prevent|allow|ensure|support|"
    r"keep|make|let|fix)|due to|caused?|causes|reason|prevents?|avoids?|allows?|needed|broke|"
    r"breaks|fails?|failed|this (?:way|means|makes|lets))\b",
    re.IGNORECASE,
)


_COSMETIC = re.compile(
    r"\b(?:typos?|typing|type (?:hints?|annotations?|errors?|check\w*)|mypy|pyright|lint\w*|"
    r"flake8?|ruff|rubocop|eslint|"
    r"pep ?8|(?:code )?style|reformat\w*|formatting|docstrings?|spelling|codespell|whitespace|"
    r"pyupgrade|prettier|pre-commit|grammar|wording)\b|^docs?\b",
    re.IGNORECASE,
)
_FIX = re.compile(
    r"\b(?:(?:hot|bug)?fix\w*|bugs?|regress\w+|revert\w*|leak\w*|crash\w*|avoid\w*|prevent\w*|guard\w*|"
    r"workaround|work around|security|cve|race|deadlock|incorrect\w*|don'?t|do not)\b",
    re.IGNORECASE,
)


def says_fix(text: str) -> bool:
    """Whether a change's own words say that it mends something."""
    return bool(_FIX.search(text))


def is_cosmetic(subject: str) -> bool:
    """Whether a change's first words say that it leaves behaviour alone."""
    return bool(_COSMETIC.search(" ".join(subject.split()[:5])))


def split_sentences(paragraph: str) -> list[str]:
    return _BREAK.split(paragraph)


def sentences(text: str) -> list[str]:
    prose = message_without_code(_REVERTS.sub("", text[:_READ]))
    lines = _LINK.sub(r"\1", _TAG.sub("", prose)).splitlines()
    kept = "\n".join("" if _NOT_A_SENTENCE.match(line) else line for line in lines)
    paragraphs = (" ".join(p.split()) for p in re.split(r"\n\s*\n|^\s*[-*] ", kept, flags=re.M))
    found = (sentence for paragraph in paragraphs for sentence in split_sentences(paragraph))
    return [s for s in found if s.count(" ") >= 2 and not _CONTINUATION.match(s)]


def reason_in(text: str, about: str = "") -> str:
    """The sentence that bears most on `about`, or else the first that explains something, or ""."""
    wanted = set(map(stem, terms(about)))
    said = sentences(text)
    held = [wanted.intersection(map(stem, words(sentence))) for sentence in said]
    # A word of many sentences is the whole message's subject, and picks none of them.
    holders = Counter(word for each in held for word in each)

    def worth(at: int) -> float:
        bearing = sum(1 / holders[word] for word in held[at])
        return bool(_GIVES_REASON.search(said[at])) + (bearing if bearing >= 1 else 0) * _BEARING

    best = max(range(len(said)), key=worth, default=None)
    return said[best] if best is not None and worth(best) else ""


def gist(text: str, most: int, *, besides: str = "", about: str = "") -> str:
    """The sentence that gives the reason, or else the first one that is not `besides`."""
    known = _NUMBER_IN_TITLE.sub("", besides).rstrip(".").lower()
    if text.lstrip().startswith("* "):
        text = _SQUASHED_SUBJECT.sub("", text)
    first = next((s for s in sentences(text) if s.rstrip(".").lower() != known), "")
    return shortened(reason_in(text, about) or first, most)
