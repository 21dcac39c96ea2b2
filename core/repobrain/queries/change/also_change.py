"""The files that a change probably needs, and lacks."""

from __future__ import annotations

import math
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from repobrain.model.ids import path_of
from repobrain.model.results.questions import Forgotten
from repobrain.queries.change.breaks import Break
from repobrain.queries.change.companions import Companions
from repobrain.queries.change.comparison import Comparison
from repobrain.queries.change.counterparts import lacking_migration, sibling_lists
from repobrain.queries.change.weights import LIKELY, NOTHING_LACKS, WEIGHTS
from repobrain.queries.reader import Reader
from repobrain.queries.texts import Texts

_MOST = 10
_MOST_LISTS, _OF_A_LIST = 3, 0.15  # files, and the least chance of each
_AT_A_LOOSE_END = ("near_name", "declares", "is_prose")  # what tells where its other end is
_USUALLY = 0.4  # of the change's files' commits, for a change log or a translation to be named
# These go with many changes, for reasons that the weights know nothing of.
_ROUTINE = re.compile(
    r"(?:^|/)(?:change(?:s|log)|history|news|authors|locales?|lang|i18n|translations?)(?:[./]|$)"
    r"|\.(?:po|pot|snap|svg)$",
    re.IGNORECASE,
)


def also_change(
    reader: Reader, change: Comparison, texts: Texts, breaks: Sequence[Break]
) -> list[Forgotten]:
    """Likeliest first. A file with a broken line is sure."""
    found: dict[str, Forgotten] = {}
    for each in breaks:
        if each.certain and (path := path_of(each.step.source)) not in change.paths:
            why = f"line {each.step.line} needs {each.needs}"
            found.setdefault(path, {"path": path, "why": why, "likely": True, "chance": 1.0})
    companions = Companions(reader, change, texts)
    features = features_of(companions)
    for migration in lacking_migration(change, texts):
        found.setdefault(migration["path"], migration)
    ranked, lists = chances(features), sibling_lists(change, texts)
    # The weights know of one lacking file, and a new name often belongs in several lists.
    for path in [path for path in ranked if path in lists][:_MOST_LISTS]:
        ranked[path] = max(ranked[path], _OF_A_LIST)
    for path, chance in sorted(ranked.items(), key=lambda item: -item[1])[:_MOST]:
        why = _reason(companions.reasons[path], features[path], lists.get(path, ""))
        found.setdefault(
            path, {"path": path, "why": why, "likely": chance >= LIKELY, "chance": round(chance, 2)}
        )
    return [*list(found.values())[:_MOST], *_routine(companions)]


def is_routine(path: str) -> bool:
    """Whether it is a change log, a translation or the like."""
    return bool(_ROUTINE.search(path))


def features_of(companions: Companions) -> dict[str, dict[str, float]]:
    """By path. Each signal that varies widely is given by its root, and beside the best file's."""
    signals = {p: each for p, each in companions.signals.items() if each and not is_routine(p)}
    best: dict[str, float] = {}
    for each in signals.values():
        for name, value in each.items():
            best[name] = max(value, best.get(name, 0))
    return {
        path: {name: math.sqrt(value) for name, value in each.items()}
        | {
            f"{name}_of_best": value / best[name]
            for name, value in each.items()
            if f"{name}_most" in best
        }
        | companions.loose_ends
        | {
            f"{end}_and_{name}": math.sqrt(each[name])
            for end in companions.loose_ends
            for name in _AT_A_LOOSE_END
            if name in each
        }
        for path, each in signals.items()
    }


def chances(features: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    """That each is the file which the change lacks, if it lacks any. The likeliest comes first."""
    odds = {
        path: math.exp(min(sum(WEIGHTS.get(name, 0) * v for name, v in each.items()), 100))
        for path, each in features.items()
    }
    whole = sum(odds.values()) + math.exp(NOTHING_LACKS)
    return {path: odds[path] / whole for path in sorted(odds, key=lambda p: (-odds[p], p))}


def _reason(
    reasons: Mapping[str, tuple[float, str]], features: Mapping[str, float], as_a_list: str
) -> str:
    """The two pieces of evidence that count most, of which one is about history."""

    def worth(signal: str) -> float:
        names = (signal, f"{signal}_most", f"{signal}_of_best")
        return sum(max(WEIGHTS.get(name, 0), 0) * features.get(name, 0) for name in names)

    best = {False: as_a_list} if as_a_list else {}
    for signal in sorted(reasons, key=worth, reverse=True):
        best.setdefault(signal.startswith(("together", "with_")), reasons[signal][1])
    return "; ".join(best.values()) or "shares words with the change"


def _routine(companions: Companions) -> Iterator[Forgotten]:
    """One for each folder."""
    folders = set()
    for path, signals in sorted(companions.signals.items()):
        is_usual = is_routine(path) and signals.get("together_lately", 0) >= _USUALLY
        if is_usual and (folder := posixpath.dirname(path).partition("locale")[0]) not in folders:
            folders.add(folder)
            why = companions.reasons[path]["together_lately"][1]
            yield {"path": path, "why": why, "likely": False, "chance": 0.0}
