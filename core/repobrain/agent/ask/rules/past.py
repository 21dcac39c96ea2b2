"""Paragraphs on why, when and by whom."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.agent.ask.rules.draft import Draft, title_of
from repobrain.model.results.questions import EXPERTS, HISTORY, Entry, Expert, History
from repobrain.queries import questions
from repobrain.queries.targets import Target
from repobrain.text.prose import gist, is_cosmetic, reason_in, sentences
from repobrain.text.wording import counted, listed, shortened
from repobrain.text.words import stem, terms, words

_CHANGES_READ = 80
_LONGEST_ASIDE = 2  # words, as in "so odd"; more are the point of a question
_CHANGES_TOLD = 4
_LONGEST_QUOTE = 220


def history_of(draft: Draft, target: Target) -> History:
    return draft.evidence.ask(HISTORY, questions.history, target=target, limit=_CHANGES_READ)


def why(draft: Draft, history: History, topic: Sequence[str]) -> None:
    """The changes that say most: those about the topic, then the latest real ones."""
    node, changes = history["target"], _changes(history)
    if not changes:
        draft.say(f"No commit has changed {draft.located(node)} yet, so it has no history.")
        return
    real = [c for c in changes if not c["sweeping"] and c["change"] not in ("moved", "renamed")]
    real = [c for c in real if not is_cosmetic(title_of(c))]
    matching = _sharing(history, topic, 1)
    chosen = matching[:_CHANGES_TOLD] or (real or changes)[:_CHANGES_TOLD]
    count = counted(history["totals"]["commits"], "commit")
    which = "The latest that matter" if len(changes) > len(chosen) else "Newest first"
    if topic:
        asked = " ".join(topic)
        which = f'Those about "{asked}"' if matching else f'None mentions "{asked}". {which}'
        draft.unsure |= len(topic) > _LONGEST_ASIDE and not matching
    points = [told(draft, change, history, topic) for change in chosen]
    origin = _origin(history)
    if origin and origin["id"] not in {change["id"] for change in chosen}:
        points.append(f"It began with {told(draft, origin, history)}")
    draft.say(f"{draft.located(node)} was shaped by {count}. {which}:", points)


def on_topic(draft: Draft, history: History, topic: Sequence[str]) -> None:
    """Other changes to some code that speak of the topic, as one that took a guard away does."""
    others = [c for c in _sharing(history, topic, 2) if not draft.has_cited(c["id"])]
    if points := [
        told(draft, change, history, topic) for change in others if not change["sweeping"]
    ]:
        draft.say(f"Changes to {draft.cite(history['target'])} that speak of it:", points[:2])


def _sharing(history: History, topic: Sequence[str], least: int) -> list[Entry]:
    """The changes with at least so many of the topic's words, those with most first."""
    wanted = {stem(term) for term in terms(" ".join(topic))}
    shared = [(len(wanted & _stems(c, history)), c) for c in _changes(history)] if wanted else []
    return [c for count, c in sorted(shared, key=lambda pair: -pair[0]) if count >= least]


def changes(draft: Draft, history: History) -> None:
    node, found = history["target"], _changes(history)
    if node["kind"] == "person":
        found = [change for change in found if change["author"] == node["label"]] or found
    if not found:
        draft.say(f"No commit has changed {draft.located(node)} yet.")
        return
    count = counted(history["totals"]["commits"], "commit")
    verb = "wrote" if node["kind"] == "person" else "was changed by"
    points = [told(draft, change, history, quote=False) for change in found[: _CHANGES_TOLD + 1]]
    draft.say(f"{draft.located(node)} {verb} {count}. The latest:", points)


def added(draft: Draft, history: History) -> None:
    node = history["target"]
    if origin := _origin(history):
        draft.say(f"{draft.located(node)} was added {_act(draft, origin, history)}")
    elif found := _changes(history):
        draft.say(
            f"The history does not show {draft.located(node)} being added. The oldest change "
            f"read is {told(draft, found[-1], history)}"
        )
    else:
        draft.say(f"{draft.located(node)} is in no commit yet.")


def first_spelled(draft: Draft, word: str, commit: Target) -> None:
    history = history_of(draft, commit)
    pulls = (pull for pull in history["prs"] if pull["author"] == history["commits"][0]["author"])
    draft.say(
        f"`{word}` was first written {_act(draft, next(pulls, history['commits'][0]), history)}"
    )


def last_changed(draft: Draft, history: History) -> None:
    node = history["target"]
    edits = [change for change in _changes(history) if change["change"] != "moved"]
    if not edits:
        draft.say(f"No commit has changed {draft.located(node)} yet.")
        return
    draft.say(f"{draft.located(node)} was last changed {_act(draft, edits[0], history)}")


def reviewers(draft: Draft, history: History) -> None:
    reviewed = [pull for pull in history["prs"] if pull["reviewers"]][:_CHANGES_TOLD]
    if not reviewed:
        draft.say(
            f"No review of {draft.located(history['target'])} is on record. Reviews come from "
            "GitHub: run `repobrain auth login github` and ingest again, if you have not."
        )
    for pull in reviewed:
        names = listed([draft.person(name) for name in pull["reviewers"]])
        draft.say(f"{draft.titled(pull)} was reviewed by {names}.")


def experts(draft: Draft, target: Target) -> None:
    node = target.node
    found = draft.evidence.ask(EXPERTS, questions.experts, target=target, limit=3)
    if not (people := found["experts"]):
        draft.say(f"No person's commit has changed {draft.cite(node)}, so there is nobody to name.")
        return
    first, *others = people
    evidence = draft.several(first["evidence"][:2], 2)
    opening = f"Ask {_standing(draft, first)} about {draft.cite(node)}; see {evidence}."
    if not any(person["active"] for person in people):
        opening += " Nobody who changed it is still active."
    if others:
        opening += f" Next: {'; '.join(_standing(draft, person) for person in others)}."
    for rule in found["code_owners"][:1]:
        opening += f" {rule['path']} gives it to {listed(rule['owners'])}."
    draft.say(opening)


def areas(draft: Draft, person: Target) -> None:
    found = draft.evidence.ask(EXPERTS, questions.experts, target=person, limit=5)["areas"]
    points = [
        f"{draft.cite(a)}: {counted(a['commits'], 'commit')}, last {a['last_change']}"
        for a in found
    ]
    if points:
        draft.say(f"{draft.cite(person.node)} has worked most on:", points)


def change_itself(draft: Draft, history: History) -> None:
    """What a pull request, a commit or an issue was about, and the code that it changed."""
    node = history["target"]
    entries = (*history["prs"], *history["commits"], *history["issues"])
    entry = next(entry for entry in entries if entry["id"] == node["id"])
    if node["kind"] == "issue":
        state = f" is {entry['state']}" if entry["state"] else " is known from commit messages only"
        quote = gist(entry["body"], _LONGEST_QUOTE)
        fixes = [told(draft, change, history) for change in _changes(history)[:_CHANGES_TOLD]]
        opening = f"{draft.titled(entry)}{state}" + (f': "{quote}"' if quote else ".")
        draft.say(f"{opening} Changes that name it:" if fixes else opening, fixes)
    else:
        opening = told(draft, entry, history)
        if entry.get("reviewers"):
            opening += f" Reviewed by {listed([draft.person(n) for n in entry['reviewers']])}."
        if node["kind"] == "commit" and history["prs"]:
            opening += f" It is part of {draft.titled(history['prs'][0])}."
        draft.say(opening)
    code = [each for each in history["changed"] if not each["test"]]
    tests = [each for each in history["changed"] if each["test"]]
    if code or tests:
        verb = "It concerns" if node["kind"] == "issue" else "It changed"
        text = f"{verb} {draft.several(code or tests, 8)} (as named today)."
        draft.say(text + (f" In the tests: {draft.several(tests, 2)}." if code and tests else ""))


def told(
    draft: Draft, change: Entry, history: History, topic: Sequence[str] = (), *, quote: bool = True
) -> str:
    by = f"{draft.person(change['author'])}, " if change["author"] else ""
    reason = _reason(draft, change, history, quote, topic)
    return f"{draft.titled(change)} ({by}{change['date']}){reason}"


def _act(draft: Draft, change: Entry, history: History) -> str:
    by = f"by {draft.person(change['author'])} " if change["author"] else ""
    return (
        f"{by}on {change['date']}, in {draft.titled(change)}{_reason(draft, change, history, True)}"
    )


def _reason(
    draft: Draft, change: Entry, history: History, quote: bool, topic: Sequence[str] = ()
) -> str:
    """The end of a sentence about a change: the issues that it fixed, and its own words."""
    issues = [issue for issue in history["issues"] if issue["number"] in change["fixes"]][:2]
    text = f", which fixed {listed([draft.titled(issue) for issue in issues])}" if issues else ""
    title = title_of(change)
    inner = _commits_in(change, history)
    own = [change["body"], *(commit["body"] for commit in inner)]
    # Any commit may give the reason, but one of many does not sum up its pull request.
    summaries = [*own[: 2 if len(inner) <= 2 else 1], *(issue["body"] for issue in issues)]
    reasons = (reason_in(body, " ".join(topic)) for body in (*own, *summaries))
    firsts = (sentence for body in summaries for sentence in sentences(body)[:1])
    quote &= not (change["author"] or "").endswith("[bot]")
    said = next((s for s in (*reasons, *firsts) if s and s.rstrip(".") != title.rstrip(".")), "")
    return text + (f': "{shortened(said, _LONGEST_QUOTE)}"' if said and quote else ".")


def _standing(draft: Draft, person: Expert) -> str:
    counts = {"commit": person["commits"], "review": person["reviews"]}
    work = [counted(count, noun) for noun, count in counts.items() if count]
    login = [f"@{person['login']}"] if person["login"] not in (None, person["name"]) else []
    seen = f"{'last active' if person['active'] else 'not seen since'} {person['last_active']}"
    return f"{draft.cite(person)} ({', '.join([*login, *work, seen])})"


def _changes(history: History) -> list[Entry]:
    """Pull requests, and the commits that came in none, newest first."""
    pulls = {pull["number"] for pull in history["prs"]}
    loose = [commit for commit in history["commits"] if commit["pr"] not in pulls]
    return sorted([*history["prs"], *loose], key=lambda change: -change["time"])


def _origin(history: History) -> Entry | None:
    origin = history["origin"]
    if origin is None:
        return None
    pull = next((pull for pull in history["prs"] if pull["number"] == origin["pr"]), None)
    return pull if pull and pull["author"] == origin["author"] else origin


def _commits_in(change: Entry, history: History) -> list[Entry]:
    return [c for c in history["commits"] if change["kind"] == "pr" and c["pr"] == change["number"]]


def _stems(change: Entry, history: History) -> set[str]:
    issues = (issue for issue in history["issues"] if issue["number"] in change["fixes"])
    parts = (change, *_commits_in(change, history), *issues)
    texts = (text for p in parts for text in (title_of(p), p["body"]))
    return {stem(word) for text in texts for word in words(text[:2000])}
