"""The decisions that a repository records: all, those that bind code, and those on a matter."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from repobrain.llm.embedding import embedder, vector_of
from repobrain.memory.operations import other_ids
from repobrain.model.ids import SymbolId, file_id, kind_of, path_of
from repobrain.model.kinds import SYMBOL_KINDS
from repobrain.model.results.common import Chain
from repobrain.model.results.decisions import ShownDecision
from repobrain.queries.decisions.index import ORDER, decision_index, holds, stems_of
from repobrain.queries.decisions.standing import as_they_stand
from repobrain.queries.patterns import path_matcher
from repobrain.queries.reader import Reader, Step
from repobrain.text.ranking import Scorer, brevity
from repobrain.text.wording import listed

_LEAST_SCORE = 0.3
_EMBEDDED = 1000  # characters
_TERMS_OF_A_MATTER = 6
_USUAL_TERMS = 50  # of a text against which a decision's length counts in full


def all_decisions(reader: Reader, *, superseded: bool = False) -> list[ShownDecision]:
    """Records, then rules, each as they stand in the repository; then reverts, newest first."""
    found = decision_index(reader).by_id.values()
    return as_they_stand(reader, (d for d in found if superseded or holds(d)))


def decisions_by_id(reader: Reader, ids: Iterable[str]) -> list[ShownDecision]:
    known = decision_index(reader).by_id
    wanted = [each for each in ids if each in known]
    found = {d["id"]: d for d in as_they_stand(reader, (known[each] for each in wanted))}
    return [found[each] for each in wanted]


def decisions_binding(reader: Reader, code: Sequence[str]) -> list[ShownDecision]:
    """The active decisions about those nodes, the closest first, each with `why`.

    One that names a file or governs a folder binds the code in it. A revert binds only what it
    changed, and a rule for the whole project binds nothing in particular.
    """
    known = decision_index(reader)
    code = [node_id for node_id in code if kind_of(node_id) in ("file", "name", *SYMBOL_KINDS)]
    if not known.by_id or not code:
        return []
    paths = list(dict.fromkeys(path_of(each) for each in code if kind_of(each) != "name"))
    # Nodes that are all in one file are one target, whose class's decisions bear on it too.
    outer = list(reader.ancestors(code[0])) if len(paths) == 1 else []
    asked, why = set(code), dict[str, str]()
    places = [*code, *outer, *classes_around(code), *map(file_id, paths)]
    if known.shared:  # their links keep the ids that the code had
        places += other_ids(reader.graph, set(places))
    for node_id in places:
        address = SymbolId.parse(node_id)
        for decision in known.by_code.get(node_id, ()):
            if decision["path"]:
                why.setdefault(decision["id"], f"names {address.key or address.path}")
            elif node_id in asked:
                why.setdefault(decision["id"], f"changed {address.key or address.path}")
    for decision in known.by_id.values():
        for pattern in decision["scope"] if holds(decision) else ():
            if any(map(path_matcher(pattern), paths)):
                why.setdefault(decision["id"], f"governs {pattern.removeprefix('/')}")
    return as_they_stand(reader, ({**known.by_id[each], "why": how} for each, how in why.items()))


def classes_around(code: Iterable[str]) -> list[str]:
    """The ids of the classes that have those members. What is decided of a class binds them."""
    members = (SymbolId.parse(node_id) for node_id in code if kind_of(node_id) in SYMBOL_KINDS)
    return [
        str(SymbolId("class", member.path, member.key.rpartition(".")[0]))
        for member in members
        if "." in member.key
    ]


def decisions_matching(
    reader: Reader, text: str, limit: int = 5, *, superseded: bool = False
) -> list[ShownDecision]:
    """The active decisions on a matter, best first, each with `score` and `why`.

    Where a superseded one matches, the one that replaced it is given, unless `superseded`.
    """
    known = decision_index(reader)
    worth = {term: known.rarity.worth(term) for term in stems_of(text)}
    # A long text has many matters, and a decision need speak of only one.
    scorer = Scorer(worth, whole=sum(sorted(worth.values(), reverse=True)[:_TERMS_OF_A_MATTER]))
    best: dict[str, ShownDecision] = {}
    for decision, held in known.holding(worth):
        # Two long texts share words by chance.
        discount = brevity(len(decision["text"]) * len(worth) / _USUAL_TERMS)
        score = min(scorer.share(held) * discount, 1)
        current = decision if superseded else known.current(decision)
        is_in_passing = len(held) == 1 < len(worth) and held.keys().isdisjoint(
            stems_of(decision["title"])
        )
        if score < _LEAST_SCORE or is_in_passing or current is None:
            continue
        why = f"mentions {listed(sorted((stems_of(text)[t] for t in held), key=len)[::-1][:3])}"
        if current is not decision:
            score, why = score * 0.9, f"replaces “{decision['title']}”"
        if current["id"] not in best or score > best[current["id"]]["score"]:
            best[current["id"]] = {**current, "score": round(score, 3), "why": why}
    ranked = sorted(best.values(), key=lambda d: (-d["score"], ORDER.index(d["origin"]), d["id"]))
    return as_they_stand(reader, ranked[: limit or None])


def shared_near(reader: Reader, text: str, least: float, limit: int) -> list[ShownDecision]:
    """The shared records that are near in meaning, as their authors' memories would be found."""
    known = decision_index(reader)
    if not (known.shelf.by_memory and embedder()):
        return []
    asked, best = vector_of(text[:_EMBEDDED]), dict[str, ShownDecision]()
    shared = (d for d in known.by_id.values() if d["memory"])
    scored = [(float(asked @ vector_of(d["text"][:_EMBEDDED])), d) for d in shared]
    for cosine, decision in sorted(scored, key=lambda each: -each[0]):
        if cosine >= least and (current := known.current(decision)):
            why = "is near in meaning" if current is decision else f"replaces “{decision['title']}”"
            best.setdefault(current["id"], {**current, "score": round(cosine, 3), "why": why})
    return as_they_stand(reader, list(best.values())[:limit])


def decision_paths(reader: Reader, decisions: Iterable[ShownDecision]) -> list[Chain]:
    """The `SUPERSEDES` edges of those decisions."""
    steps = dict.fromkeys(
        step
        for d in decisions
        for step in (
            *(Step(d["id"], "SUPERSEDES", old["id"]) for old in d["supersedes"]),
            *(Step(new["id"], "SUPERSEDES", d["id"]) for new in d["successors"]),
        )
    )
    return reader.paths((step.source, [step]) for step in steps)
