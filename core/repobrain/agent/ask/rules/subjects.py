"""Finding what a question is about: where it gives a name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from repobrain.agent.ask.evidence import Evidence
from repobrain.agent.ask.rules.question import Intent, Question
from repobrain.analysis.file_roles import is_migration
from repobrain.model.ids import has_members
from repobrain.model.kinds import CALLABLE_KINDS, CHANGE_KINDS, SYMBOL_KINDS
from repobrain.queries.reach.calls import CallGraph
from repobrain.queries.reader import Reader
from repobrain.queries.targets import Target, candidates, outside_tests, target_of
from repobrain.text.targets import parse
from repobrain.text.words import stem, terms

_UNITS = (
    *("function", "method", "class", "module", "file", "folder", "directory", "package"),
    *("decorator", "plugin", "middleware", "helper", "component", "adapter", "feature", "support"),
    "crate",
)
_MARKED = re.compile(
    rf"(?<!hich )(?<!hat )\b(?:{'|'.join(_UNITS[:8])}) (\w+)|\bthe (\w+) (?:{'|'.join(_UNITS)})\b"
)
_FEATURE = re.compile(
    r"\b(?:support|feature|integration|start(?:ed)? using|adopt\w*|switch\w* to)\b"
)
_FOLDER = re.compile(r"\b(?:folder|directory|dir|crate)\b")
_LONG_SUBJECT = re.compile(r"\b(?:[Ww]hy|[Hh]ow|[Ww]hat|[Ww]hen) (?:does|did) ([a-z]{9,})\b")
_ROUTE_ENDS = re.compile(r"(?:\bdoes|\bis|from|between) (\S+) .*?(\S+?)\W*$", re.IGNORECASE)
_SHORTEST_FIELD = 8  # letters; shorter names, such as `port`, fit by chance
_FIELDS_NAMED = (
    "MATCH (n:Variable) WHERE NOT n.test AND n.parent <> '' "
    "AND toLower(replace(n.name, '_', '')) = $name RETURN n.id AS id, n.path AS path"
)


@dataclass
class Subjects:
    named: list[list[Target]] = field(default_factory=list)  # each name's meanings, likeliest first
    unknown: list[str] = field(default_factory=list)
    topic: list[str] = field(default_factory=list)  # the words that no name accounts for
    description: str = ""  # the question's, without the project's own name
    lines: dict[str, str] = field(default_factory=dict)  # PATH:LINE, by the id of what holds it


def named_subjects(evidence: Evidence, reader: Reader, question: Question) -> Subjects:
    return _SubjectFinder(evidence, reader, question).find()


def field_set_by(reader: Reader, variable: str) -> Target | None:
    """The one field that ends an environment variable's name: SecretKey for APP_SECRET_KEY."""
    parts = variable.lower().split("_") if variable.isupper() else []
    for start in range(1, len(parts)):
        name = "".join(parts[start:])
        rows = reader.read(_FIELDS_NAMED, name=name) if len(name) >= _SHORTEST_FIELD else []
        if ids := [row["id"] for row in rows if not is_migration(row["path"])]:
            return target_of(reader, ids[0]) if len(ids) == 1 else None
    return None


class _SubjectFinder:
    """Looks up a question's names. Each step takes the words that it explains from the topic."""

    def __init__(self, evidence: Evidence, reader: Reader, question: Question) -> None:
        self._folder, self._reader, self._question = evidence.context.folder, reader, question
        self._found: list[tuple[str, list[Target]]] = []  # each name, with its meanings
        own = {word for word in question.topic if _is_project(reader, word, question)}
        self._subjects = Subjects(
            topic=[word for word in question.topic if word not in own],
            description=" ".join(w for w in question.description.split() if w not in own),
        )

    def find(self) -> Subjects:
        question, subjects = self._question, self._subjects
        for name in question.names:
            self._take_name(name)
        for first, second in pairwise(list(subjects.topic)):
            self._take_person(first, second)
        for phrase in _plain_names(question, subjects, len(self._found)):
            self._take_phrase(phrase)
        self._found.sort(key=lambda pair: question.text.find(pair[0].lstrip("#")))
        subjects.named = _narrowed(self._reader, [targets for _, targets in self._found], question)
        return subjects

    def _meanings(self, text: str) -> list[Target]:
        return outside_tests(candidates(self._reader, text, self._folder))

    def _take_name(self, name: str) -> None:
        """One that is quoted, or spelled like code."""
        place = re.sub(r"(?<=\d)-L?\d+$", "", name) if ":" in name else name
        targets = self._meanings(place)
        if self._only_describes(targets):
            self._subjects.topic += name.split()
        elif targets:
            self._found.append((name, targets))
            if parse(place).line:
                self._subjects.lines[targets[0].node["id"]] = name
        elif " " in name or _is_word(name):
            self._subjects.topic += name.split()
        else:
            self._subjects.unknown.append(name)

    def _only_describes(self, targets: list[Target]) -> bool:
        """Whether a name with these meanings is part of a description of the code to locate."""
        if not self._question.only_locates:
            is_file = all(target.kind == "file" for target in targets)
            return bool(targets) and is_file and self._is_of_feature()
        if not targets:
            return len(self._subjects.topic) > 2
        # "Which function loads .env?" asks for code, not for that file.
        is_data = all(target.kind == "file" and not target.node["language"] for target in targets)
        return is_data and bool(self._subjects.topic)

    def _is_of_feature(self) -> bool:
        return Intent.ADDED in self._question.asked and bool(_FEATURE.search(self._question.text))

    def _take_person(self, first: str, second: str) -> None:
        name = f"{first} {second}"
        if name not in self._question.text:
            return
        if people := [target for target in self._meanings(name) if target.kind == "person"]:
            self._found.append((name, people))
            self._drop_from_topic(first, second)

    def _take_phrase(self, phrase: tuple[str, ...]) -> None:
        """Ordinary words that stand where a name would."""
        targets = self._phrase_meanings(phrase)
        if self._question.asked == {Intent.ADDED} and (len(targets) > 1 or self._is_of_feature()):
            return  # a feature's name, which some of its code has too
        if self._found and phrase[0].isdigit():
            return  # a value in the code that was named, and no pull request
        in_tests = all(target.node.get("test") for target in targets)
        if not in_tests and set(phrase) <= set(self._subjects.topic):
            self._found.append((phrase[0], targets))
            self._drop_from_topic(*phrase, *_UNITS)

    def _phrase_meanings(self, phrase: tuple[str, ...]) -> list[Target]:
        text, intents = self._question.text, self._question.intents
        spellings = dict.fromkeys(joiner.join(phrase) for joiner in ("", "_", "-"))
        targets = [t for word in spellings for t in self._meanings(word) if _is_spelled(t, word)]
        if Intent.EXPERTS in intents and "function" not in text:
            targets = _module_named(self._reader, spellings) or targets
        if Intent.OVERVIEW in intents:
            return self._folders_named(spellings)
        if _FOLDER.search(text):
            return self._folders_named(spellings) or targets
        return targets

    def _folders_named(self, spellings: Iterable[str]) -> list[Target]:
        return [t for word in spellings for t in self._meanings(f"{word}/") if t.kind == "folder"]

    def _drop_from_topic(self, *words: str) -> None:
        self._subjects.topic = [word for word in self._subjects.topic if word not in words]


def _is_project(reader: Reader, word: str, question: Question) -> bool:
    """Whether it means the repository, as Acme does in "how does Acme load plugins"."""
    name = re.split(r"[-_]\d", reader.checkout.name.rpartition("/")[2])[0]
    return word.lower() == name.lower() and len(question.topic) + len(question.names) > 1


def _is_word(name: str) -> bool:
    """Whether it only looks like code, as GitHub and and/or do."""
    return bool(re.fullmatch(r"[A-Z]{1,3}[a-z]*s?|[A-Z][a-z]+[A-Z]+[a-z]*|[a-z]+/[a-z]+", name))


def _plain_names(question: Question, subjects: Subjects, found: int) -> list[tuple[str, ...]]:
    """The ordinary words that stand where a name would. Two may spell one: "rate limit"."""
    topic = [word for word in subjects.topic if word not in _UNITS]
    if question.only_locates and Intent.WHERE in question.intents and len(topic) > 2:
        return []  # a long description, in which "the export file" is no name
    words = [word for pair in _MARKED.findall(question.text) for word in pair if word]
    words += [word for word in topic if word[0].isupper() and len(topic) <= 2]
    if {Intent.CALLERS, Intent.BREAKS} & set(question.intents) and not found and len(topic) <= 3:
        words += [word for word in topic[-1:] if len(word) > 5]
    words += _LONG_SUBJECT.findall(question.text)
    if Intent.ROUTE in question.intents and found < 2 and len(topic) + found <= 3:
        route = _ROUTE_ENDS.search(question.text)
        ends = [word for word in (route.groups() if route else ()) if word in topic]
        words += ends if len(ends) + found == 2 else []
    is_all = 0 < len(topic) <= 2 and not found and not subjects.unknown
    # Where and how are better answered by all the code that matches than by one namesake.
    is_all &= len(topic) == 1 or bool(set(question.intents) - {Intent.WHERE, Intent.EXPLAIN})
    single: list[tuple[str, ...]] = [(word,) for word in dict.fromkeys(words) if word in topic]
    return [tuple(topic), *single] if is_all else single


def _module_named(reader: Reader, spellings: Iterable[str]) -> list[Target]:
    """The largest module so named, which whoever asks for an expert on a word means."""
    modules = (
        t for word in spellings for t in candidates(reader, f"/{word}", reader.checkout.root)
    )
    found = [t for t in modules if t.kind in ("file", "folder") and not t.node.get("test")]
    return sorted(found, key=lambda target: -len(target.ids))[:1]


def _is_spelled(target: Target, word: str) -> bool:
    if target.kind in CHANGE_KINDS:
        return word.isdigit() and len(word) > 2 and not 1990 < int(word) < 2100
    return target.kind not in SYMBOL_KINDS or target.node["name"] == word


def _narrowed(reader: Reader, named: list[list[Target]], question: Question) -> list[list[Target]]:
    """Each name's meanings, likeliest first. In "load in a.py", the file only says which `load`."""
    places = [ts for ts in named if all(has_members(t.node["id"]) for t in ts)]
    for targets in list(named):
        for place in (place for place in places if place is not targets and place in named):
            inside = [t for t in targets if any(_is_inside(reader, t, where) for where in place)]
            if inside and Intent.ROUTE not in question.intents:
                targets[:] = inside
                named.remove(place)
    calls = CallGraph(reader)
    words = {stem(term) for term in terms(question.text)}

    def likelihood(target: Target) -> tuple[int, int]:
        shared = len(words & {stem(term) for term in terms(target.address)})
        runs = target.kind in CALLABLE_KINDS
        callers = calls.into(target.ids[:1])[target.ids[0]] if runs else ()
        return -shared, -sum(step.type == "CALLS" for step in callers) - (target.kind != "folder")

    return [sorted(targets, key=likelihood) if len(targets) > 1 else targets for targets in named]


def _is_inside(reader: Reader, target: Target, place: Target) -> bool:
    if target.kind not in SYMBOL_KINDS:
        return False
    if place.kind in SYMBOL_KINDS:
        return not set(place.ids).isdisjoint(reader.ancestors(target.node["id"]))
    return f"{target.node['path']}/".startswith(f"{place.node['path']}/")
