"""One person for each human, however many names and addresses they commit under."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from repobrain.graph.schema import ACTIVITY_HALF_LIFE_DAYS
from repobrain.model.history import Account, Identity
from repobrain.model.ids import person_id
from repobrain.system import git

_NOREPLY = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\.[\w.]+")
_NUMBERED = re.compile(r"(\d+)\+[^@]+@users\.noreply\.([\w.]+)")
_BOT_NAME = re.compile(
    r"\[bot\]|(?:^|[\s_-])(?:ro)?bot$|^bot[\s_-]|^(?:dependabot|renovate|github[ -]actions?|"
    r"pre-commit-ci|bors|mergify|semantic-release|weblate|transifex|copilot|cursor agent|"
    r"openhands|opencode|aider|codex|devin ai|qwen-coder|gemini[ -](?:cli|code)|google-labs-jules|"
    r"claude (?:code|opus|sonnet|haiku)|jenkins$|teamcity|travis[ -]?ci|circleci|buildkite|"
    r"gitlab[ -]ci|azure[ -](?:pipelines|devops))\b|"
    r"(?:^|[\s_-])(?:(?-i:CI|ci)|automation|build service)$",
    re.IGNORECASE,
)
_BOT_EMAIL = re.compile(
    r"\[bot\]|^(?:actions?|noreply)@github\.com$|^noreply@(?:anthropic|openai)\.com$|"
    r"^cursoragent@|^(?:agent|bot|ci|jenkins|automation)@|^amp@ampcode\.com$|"
    r"^(?:project|group)_\d+_bot",
    re.IGNORECASE,
)
# Defaults that many unrelated people commit under.
_SHARED_EMAIL = re.compile(
    r"^[^@]*$|^(?:root|none|nobody|unknown|you|your\w*|user|no-?reply|devnull|git)@|@\(none\)$"
)
_BREAKS_A_CONTACT = re.compile(r"[<>\r\n]")
_SHARED_NAMES = {"unknown", "ubuntu", "admin", "administrator", "your name", "anonymous", "vagrant"}

# Of a merged branch: its account, the identity that merged it, and those that wrote it.
Sighting = tuple[str, tuple[str, str], tuple[tuple[str, str], ...]]


@dataclass(slots=True)
class Person:
    id: str
    name: str
    login: str = ""
    bot: bool = False
    aliases: set[str] = field(default_factory=set)  # every name and address, in lower case
    former: set[str] = field(default_factory=set)  # the ids that its other addresses would have
    commit_times: list[int] = field(default_factory=list)
    review_times: list[int] = field(default_factory=list)

    @property
    def last_active(self) -> int:
        return max(self.commit_times + self.review_times or [0])

    @property
    def activity(self) -> float:
        times = sorted(self.commit_times + self.review_times)
        latest, half_life = times[-1] if times else 0, ACTIVITY_HALF_LIFE_DAYS * 86400
        return round(sum([0.5 ** ((latest - time) / half_life) for time in times], 0.0), 3)


class People:
    def __init__(
        self, root: Path, used: Mapping[Identity, list[int]], logins: Mapping[Identity, Account]
    ) -> None:
        """`used` has the times of each identity's commits, the one that was used first first."""
        self._used = used
        self._mapped = _apply_mailmap(root, list(used))
        self._accounts = {raw: logins.get(raw) or _account_in(raw) for raw in used}
        self._handles = self._logins(list(used))
        self._by_identity: dict[tuple[str, str], Person] = {}
        self._by_login: dict[str, Person] = {}
        self.all: dict[str, Person] = {}
        for group in self._groups(used):
            person = self._person(group)
            for account in filter(None, map(self._accounts.get, group)):
                self._by_login.setdefault(account.login.lower(), person)

    def behind(self, identity: tuple[str, str]) -> Person:
        return self._by_identity[identity]

    def keys(self) -> dict[Any, tuple[str, bool]]:
        """What edges depend on: who is behind each identity and login, and whether a bot."""
        found = {tuple(raw): (p.id, p.bot) for raw, p in self._by_identity.items()}
        return {**found, **{(login,): (p.id, p.bot) for login, p in self._by_login.items()}}

    def writers(self, authors: Iterable[tuple[str, str]]) -> list[str]:
        """The ids of these commits' authors. Bots count only among themselves."""
        people = [self._by_identity[author] for author in authors]
        return [person.id for person in people if not person.bot] or [p.id for p in people]

    def main_writer(self, authors: Iterable[tuple[str, str]]) -> Person | None:
        writers = Counter(self.writers(authors))
        return self.all[writers.most_common(1)[0][0]] if writers else None

    def with_account(self, account: Account) -> Person:
        login = account.login.lower()
        if login not in self._by_login:
            name = account.name or account.login
            person = Person(person_id(f"@{login}"), name, account.login, aliases={name.lower()})
            self._by_login[login] = self.all[person.id] = person
        self._by_login[login].bot |= account.bot or bool(_BOT_NAME.search(login))
        return self._by_login[login]

    def learn_logins(self, sightings: Mapping[Sighting, int]) -> None:
        """Give a person the account that their branches, and hardly anyone else's, came from."""
        pairs: Counter[tuple[str, str]] = Counter()
        by_login: Counter[str] = Counter()
        # Members push to their organisation's account and merge there. A fork has one writer,
        # whose work somebody else merges.
        maybe_shared = set()
        for (login, merger, authors), times in sorted(sightings.items()):
            if len(writers := set(self.writers(authors))) != 1:
                continue
            person = self.all[writers.pop()]
            pairs[login, person.id] += times
            by_login[login] += times
            if self.behind(merger) is person or by_login[login] > pairs[login, person.id]:
                maybe_shared.add(login)
        for (login, key), count in pairs.most_common():
            person = self.all[key]
            unclaimed = not person.login and login.lower() not in self._by_login
            personal = login not in maybe_shared or _resembles(login, person)
            if unclaimed and personal and count >= 0.8 * by_login[login]:
                person.login = login
                self._by_login[login.lower()] = person
        self._join_those_named_by_logins()

    def _join_those_named_by_logins(self) -> None:
        """As `_login_clues` does, for the logins that only branches tell."""
        for raw, mapped in self._mapped.items():
            login, named = mapped.name.lower(), self.behind(raw)
            owner = self._by_login.get(login)
            if not owner or named.login or not _is_distinctive(mapped.name):
                continue
            ids = (owner.id, named.id)
            group = [each for each in self._used if self.behind(each).id in ids]
            del self.all[owner.id], self.all[named.id]
            joined = self._person(group)
            joined.login = owner.login
            self._by_login |= {key: joined for key, p in self._by_login.items() if p is owner}

    def _groups(self, identities: Iterable[Identity]) -> list[list[Identity]]:
        """Joined by address and account, then by name unless the accounts differ."""
        group_of = {raw: [raw] for raw in identities}
        for clues in (self._sure_clues, self._name_clues, self._login_clues):
            first_with: dict[str, Identity] = {}
            for raw in group_of:
                for clue in clues(raw):
                    if (first := first_with.setdefault(clue, raw)) is raw:
                        continue
                    if (ours := group_of[raw]) is (theirs := group_of[first]):
                        continue
                    logins = [self._logins(group) for group in (ours, theirs)]
                    if not clue.startswith("name") or not all(logins) or logins[0] & logins[1]:
                        theirs += ours
                        group_of.update(dict.fromkeys(ours, theirs))
        ordered: defaultdict[int, list[Identity]] = defaultdict(list)
        for raw, group in group_of.items():
            ordered[id(group)].append(raw)
        return list(ordered.values())

    def _logins(self, group: list[Identity]) -> set[str]:
        return {account.login.lower() for account in map(self._accounts.get, group) if account}

    def _sure_clues(self, raw: Identity) -> list[str]:
        name, email = self._mapped[raw]
        shared = _SHARED_EMAIL.search(email.lower())
        clues = [f"both {name} {email}" if shared else f"email {email.lower()}"]
        # An account keeps its number when it is renamed.
        numbered = _NUMBERED.fullmatch(email.lower())
        clues += [f"account {numbered[1]} on {numbered[2]}"] if numbered else []
        account = self._accounts[raw]
        return [*clues, f"login {account.login.lower()}"] if account else clues

    def _name_clues(self, raw: Identity) -> list[str]:
        name, email = self._mapped[raw]
        plain = _plain(name)
        if plain in _SHARED_NAMES or len(plain) < 3:
            return []
        # A full name or a handle tells people apart; a first name does not.
        is_handle = not name.istitle() and (len(plain) > 5 or plain in self._handles)
        if " " in plain or is_handle:
            return [f"name {plain}"]
        noreply = _NOREPLY.fullmatch(email.lower())
        mailbox = noreply[1] if noreply else email.lower().partition("@")[0]
        return [] if mailbox == plain else [f"name {plain} at {mailbox}"]

    def _login_clues(self, raw: Identity) -> list[str]:
        """A login that is also used as a name."""
        name, account = self._mapped[raw].name, self._accounts[raw]
        if account:
            return [f"name of login {account.login.lower()}"]
        is_login = name.lower() in self._handles and _is_distinctive(name)
        return [f"name of login {name.lower()}"] if is_login else []

    def _person(self, group: list[Identity]) -> Person:
        used = self._used
        times: dict[str, list[int]] = {}
        accounts, spellings, commit_times = [], set[str](), []
        for raw in group:
            mapped = self._mapped[raw]
            times[mapped.name] = times.get(mapped.name, []) + used[raw]
            commit_times += used[raw]
            spellings.update(map(str.lower, raw + mapped))
            if account := self._accounts[raw]:
                accounts.append(account)
        first = self._mapped[group[0]]
        name = _usual_name(times) if len(times) > 1 else first.name
        person = Person(_id_of(first), name or first.email or "unknown")
        person.former = {_id_of(self._mapped[raw]) for raw in group} - {person.id}
        person.login = accounts[-1].login if accounts else ""
        person.bot = any(account.bot for account in accounts) or bool(
            _BOT_NAME.search(name) or _BOT_EMAIL.search(first.email)
        )
        person.aliases, person.commit_times = spellings - {""}, commit_times
        self.all[person.id] = person
        self._by_identity.update(dict.fromkeys(group, person))
        return person


def _id_of(identity: Identity) -> str:
    email = identity.email.lower()
    is_shared = _SHARED_EMAIL.search(email)
    return person_id(f"{identity.name} <{identity.email}>" if is_shared else email)


def _is_distinctive(login: str) -> bool:
    """Whether it can hardly be somebody else's first name."""
    if login.lower() in _SHARED_NAMES:
        return False
    return not login.isalpha() or (len(login) > 5 and not login.istitle())


def _usual_name(times: Mapping[str, list[int]]) -> str:
    """The one that they use now, unless that is a slip among many commits under another."""
    most = max(map(len, times.values()))
    usual = [name for name, uses in times.items() if 10 * len(uses) >= most]
    return max(usual, key=lambda name: (" " in name, max(times[name]), name))


def _account_in(identity: Identity) -> Account | None:
    match = _NOREPLY.fullmatch(identity.email) if "noreply" in identity.email else None
    return Account(match[1], bot=match[1].endswith("[bot]")) if match else None


def _resembles(login: str, person: Person) -> bool:
    names = (_plain(alias.partition("@")[0]) for alias in person.aliases)
    words = {word for name in names for word in re.findall(r"[a-z]{3,}", name)}
    return any(word in login.lower() for word in words)


def _plain(name: str) -> str:
    if name.isascii():
        return " ".join(name.lower().split())
    letters = unicodedata.normalize("NFKD", name.casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def _apply_mailmap(root: Path, identities: list[Identity]) -> dict[Identity, Identity]:
    mapped = {identity: identity for identity in identities}
    askable = [i for i in identities if not _BREAKS_A_CONTACT.search(i.name + i.email)]
    if not askable:
        return mapped
    contacts = "".join(f"{name} <{email}>\n" for name, email in askable)
    answers = git.run(root, "check-mailmap", "--stdin", stdin=contacts.encode())
    for identity, line in zip(askable, answers.decode(errors="replace").split("\n"), strict=False):
        name, _, email = line.rpartition("<")
        if (found := (name.strip(), email.removesuffix(">"))) != identity:
            mapped[identity] = Identity(*found)
    return mapped
