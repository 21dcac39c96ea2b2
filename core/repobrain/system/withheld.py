"""A client's environment as it may be written to disk: with a mark in place of each secret."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping

from repobrain.system.environment import NETWORK

_SECRETS = ("REPOBRAIN_LLM_KEY", "REPOBRAIN_DB_PASSWORD")
_ADDRESSES = ("REPOBRAIN_DB_URL", "REPOBRAIN_LLM_URL", *NETWORK)
_PLAIN = (
    *("PATH", "HOME", "XDG_CONFIG_HOME", "GITHUB_SERVER_URL", "REPOBRAIN_LLM_MODEL"),
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"),
)


def without_password(url: str) -> str:
    return re.sub(r"^((?:\w+://)?[^:/@]*):(?!//).*@", r"\1@", url)


def withhold(variables: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The settings that are no secret, and a mark for each of the others."""
    public = {name: variables[name] for name in _PLAIN if name in variables}
    public |= {n: without_password(variables[n].strip()) for n in _ADDRESSES if n in variables}
    salt = os.urandom(8).hex()
    return public, {name: _mark(salt, value) for name, value in _secrets(variables).items()}


class KnownSecrets:
    """The secrets that clients have shown the service. Only a mark of one gets it back."""

    def __init__(self) -> None:
        self._known: set[tuple[str, str]] = set()

    def learn(self, variables: Mapping[str, str]) -> None:
        self._known.update(_secrets(variables).items())

    def marked(self, marks: Mapping[str, str]) -> dict[str, str]:
        return {
            name: value
            for name, value in self._known.copy()
            if (mark := marks.get(name)) and mark == _mark(mark.partition(":")[0], value)
        }


def _secrets(variables: Mapping[str, str]) -> dict[str, str]:
    given = {name: variables.get(name, "").strip() for name in (*_SECRETS, *_ADDRESSES)}
    return {n: v for n, v in given.items() if v and (n in _SECRETS or without_password(v) != v)}


def _mark(salt: str, secret: str) -> str:
    # Long enough to tell a few clients' secrets apart, and too short to stand for one.
    return f"{salt}:{hashlib.sha256(os.fsencode(salt + secret)).hexdigest()[:6]}"
