"""Joining git identities to GitHub accounts. A wrong join credits the wrong person, so an
identity with mixed evidence stays apart."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from repobrain.ingest.github.shapes import is_machine
from repobrain.model.history import Account, Commit, Identity, PullRequest

_NOREPLY = re.compile(r"(?:\d+\+)?([^@+]+)@users\.noreply\.github\.com", re.IGNORECASE)
_SHORTEST_NAME = 4
_MOST = 0.75


def join(
    commits: Sequence[Commit],
    pulls: Iterable[PullRequest],
    verified: Mapping[str, Account],
    accounts: Mapping[str, Account],
) -> dict[Identity, Account]:
    """`verified` has the owner of each address; `accounts` is keyed by lower-case login."""
    identities = sorted({commit.author for commit in commits})
    joined = {}
    for identity in identities:
        if account := verified.get(identity.email.lower()):
            joined[identity] = account
        elif noreply := _NOREPLY.fullmatch(identity.email):
            login, bot = noreply[1], is_machine(noreply[1]) or is_machine(identity.name)
            joined[identity] = accounts.get(login.lower()) or Account(login, "", bot)
    return _by_full_name(identities, accounts) | _by_authorship(commits, pulls, joined) | joined


def _by_authorship(
    commits: Sequence[Commit], pulls: Iterable[PullRequest], joined: Mapping[Identity, Account]
) -> dict[Identity, Account]:
    """Whoever wrote all of a pull request usually opened it, though some submit others' work."""
    writer_of = {commit.sha: commit.author for commit in commits if len(commit.parents) < 2}
    openers: dict[Identity, Counter[Account]] = defaultdict(Counter)
    opened: Counter[Account] = Counter()
    for pull in pulls:
        writers = {writer_of[sha] for sha in pull.commits if sha in writer_of}
        if pull.author and not pull.author.bot and len(writers) == 1:
            openers[writers.pop()][pull.author] += 1
            opened[pull.author] += 1
    taken = set(joined.values())
    found = {}
    for identity, votes in openers.items():
        alike = [account for account in votes if _resembles(identity, account)]
        account, count = votes.most_common(1)[0]
        if len(alike) == 1:
            found[identity] = alike[0]
        elif count > max(1, opened[account] / 2, votes.total() * _MOST) and account not in taken:
            found[identity] = account
    return found


def _by_full_name(
    identities: Iterable[Identity], accounts: Mapping[str, Account]
) -> dict[Identity, Account]:
    """A full name that just one of this project's accounts bears."""
    bearers: dict[str, list[Account]] = defaultdict(list)
    for account in accounts.values():
        if " " in account.name:
            bearers[_letters(account.name)].append(account)
    found = {who: bearers.get(_letters(who.name), []) for who in identities if _letters(who.name)}
    return {who: named[0] for who, named in found.items() if len(named) == 1}


def _resembles(identity: Identity, account: Account) -> bool:
    ours = {_letters(identity.name), _letters(identity.email.partition("@")[0])}
    theirs = {_letters(account.login), _letters(account.name)}
    return any(len(name) >= _SHORTEST_NAME for name in ours & theirs)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
