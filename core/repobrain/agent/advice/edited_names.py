"""The rules that speak of what an edit adds or removes, whether or not they are linked to code."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from repobrain.agent.advice.rulebook import Rule, Rulebook
from repobrain.agent.advice.standing_out import leading
from repobrain.ingest.decisions.documents import is_document
from repobrain.model.history import FileChange
from repobrain.model.ids import SymbolId
from repobrain.model.results.decisions import ShownDecision
from repobrain.queries.change.comparison import Comparison, touched_in
from repobrain.queries.decisions.index import DecisionIndex, holds
from repobrain.text.words import parts_of

_MOST_LINES = 200
_LONGEST_LINE = 300
_MOST_NAMING = 2  # a name that more rules spell is the project's everyday word
_LEAST_FOR_A_MODULE = 0.15  # the cosine, where a plain word may mean something else
_LEAST_LEAD = 0.38  # by meaning alone
_FEW_LINES = 6  # a longer edit has no one meaning
_DESCRIBED = 300  # characters

_NAME = re.compile(r"[A-Za-z_]\w*(?:[./-][A-Za-z_]\w*)*")
_SEPARATOR = re.compile(r"[./]")
_QUOTED = re.compile(r"`([^`]+)`")
_WRITTEN_AS_CODE = re.compile(r"\w_|_\w|\w\w[./]\w\w|[a-z][A-Z]|^[a-z]-[a-z]{2}")
_IMPORT = re.compile(
    r"""^\s*(?:from|import|use|using|require|gem)\s+(?:static\s+)?["']?(?P<first>[\w.@/-]+)["';]?\s*(?:$|import\b|as\b|,|::)"""
    r"""|\b(?:from\s+|require\(|import\()["'](?P<script>[\w.@/-]+)["']"""
    r"""|^\s*"(?P<listed>[\w.@/-]+)"(?:\s*$|: "[~^]?\d)|^(?P<pinned>[\w.-]+)[=~>]=\d"""
)
_COMMENT = re.compile(r"\s*(?:#\s|//|/?\*|<!--)")


class EditedNames:
    """Those that one file's edit brings in or takes out, and not those that it only keeps."""

    def __init__(self, change: Comparison, file: FileChange) -> None:
        self._path = file.path
        self._definitions = [SymbolId.parse(node_id).key for node_id in touched_in(file)[:1]]
        added, removed = (
            [line[:_LONGEST_LINE] for line in lines[:_MOST_LINES] if line.strip()]
            for lines in (change.added(file), change.removed(file))
        )
        self._lines = [*added, *removed]
        self._names: set[str] = set()
        self._modules: set[str] = set()
        if not is_document(file.path):
            self._names = _names_in(added) ^ _names_in(removed)
            self._modules = _modules_in(added) ^ _modules_in(removed)
            self._names.add(PurePosixPath(file.path).stem.lower())

    def rules(self, book: Rulebook) -> list[Rule]:
        by_id = {rule.id: rule for rule in book.rules}
        texts = {rule.id: rule.text for rule in book.rules}
        found, imported = self._spelling(texts), self._importing(texts)
        is_short = len(self._lines) <= _FEW_LINES
        cosines = book.cosines(self._description()) if imported or is_short else {}
        found += [name for name in imported if cosines.get(name, 0) >= _LEAST_FOR_A_MODULE]
        found += leading(cosines, _LEAST_LEAD)[:1] if is_short else []
        return [by_id[name] for name in dict.fromkeys(found)]

    def decisions(self, index: DecisionIndex) -> list[ShownDecision]:
        """The records and rules of the whole project. Those of a place are found by the place."""
        texts = {
            d["id"]: f"{d['title']} {d['text']}"
            for d in index.by_id.values()
            if holds(d) and d["path"] and not (d["memory"] or d["scope"])
        }
        found = self._spelling(texts)
        return [{**index.by_id[name], "why": "names what the edit spells"} for name in found]

    def _spelling(self, texts: dict[str, str]) -> list[str]:
        return _few_for_each(self._names, {name: _code_in(text) for name, text in texts.items()})

    def _importing(self, texts: dict[str, str]) -> list[str]:
        if not self._modules:
            return []
        return _few_for_each(self._modules, {name: _words_in(text) for name, text in texts.items()})

    def _description(self) -> str:
        place = [PurePosixPath(self._path).stem, *self._definitions]
        return " ".join(parts_of(" ".join([*place, *self._lines])))[:_DESCRIBED]


def _few_for_each(wanted: set[str], spelled: dict[str, frozenset[str]]) -> list[str]:
    holders: dict[str, list[str]] = {}
    for holder, names in spelled.items():
        for name in sorted(wanted & names):
            holders.setdefault(name, []).append(holder)
    return [holder for each in holders.values() if len(each) <= _MOST_NAMING for holder in each]


def _names_in(lines: Sequence[str]) -> set[str]:
    """In lower case, with every run of a dotted name's parts: `d.DB.Raw` also spells `db.raw`."""
    found = set()
    for line in (line for line in lines if not _COMMENT.match(line)):
        for name in _NAME.findall(line):
            parts = _SEPARATOR.split(name.lower())[:8]
            ends = range(1, len(parts) + 1)
            found |= {".".join(parts[start:end]) for end in ends for start in range(end)}
    return found


def _modules_in(lines: Sequence[str]) -> set[str]:
    matches = filter(None, map(_IMPORT.search, lines))
    return {match[match.lastgroup or 0].lower() for match in matches}


@lru_cache(maxsize=8192)
def _code_in(text: str) -> frozenset[str]:
    """The names that a rule writes as code, in the form of `_names_in`."""
    quoted = [span.removesuffix("()") for span in _QUOTED.findall(text)]
    names = [name for name in _NAME.findall(text) if _WRITTEN_AS_CODE.search(name)]
    names += [span for span in quoted if _NAME.fullmatch(span) and span.islower() and len(span) > 5]
    return frozenset(_SEPARATOR.sub(".", name.lower()) for name in names)


@lru_cache(maxsize=8192)
def _words_in(text: str) -> frozenset[str]:
    return frozenset(_NAME.findall(text.lower()))
