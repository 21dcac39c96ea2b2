"""Which GitHub server a repository is on, and how git signs in there."""

from __future__ import annotations

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from repobrain.model.project import Remote
from repobrain.system import credentials
from repobrain.system.repository import github_server, parse_remote

# git asks this only after the server has refused it. printf is built into the shell, so the
# token is in no process's arguments.
_HELPER = (
    '!f() { test "$1" != get || '
    'printf "username=x-access-token\\npassword=%s\\n" "$REPOBRAIN_GIT_TOKEN"; }; f'
)


@dataclass(frozen=True, slots=True)
class Site:
    rest: str
    graphql: str


_PUBLIC = Site("https://api.github.com", "https://api.github.com/graphql")


def configured_site() -> Site:
    """github.com, or the server that the variables of GitHub Actions name."""
    server = github_server()
    host = credentials.github_host(server)
    hosted = host == "github.com" or host.endswith(".ghe.com")
    usual = f"https://api.{host}" if hosted else f"{server}/api/v3"
    rest = os.environ.get("GITHUB_API_URL", "").strip().rstrip("/") or usual
    graphql = os.environ.get("GITHUB_GRAPHQL_URL", "").strip()
    return Site(rest, graphql or f"{rest.removesuffix('/v3')}/graphql")


def site_of(remote: Remote) -> Site | None:
    """None for a host that is not known to be GitHub."""
    server = parse_remote(f"{github_server()}/owner/repo")
    if server is None:
        # The server is a folder of mirrors, so only the API's own variable says where to ask.
        asked = os.environ.get("GITHUB_API_URL") and remote.host in ("", "github.com")
        return configured_site() if asked else None
    # An SSH remote does not carry the port of the web address.
    if remote.host in (server.host, server.host.partition(":")[0]):
        return configured_site()
    return _PUBLIC if remote.host == "github.com" else None


def git_environment(url: str) -> dict[str, str]:
    """What lets git clone or fetch `url` with the token, if its host has one."""
    remote = parse_remote(url)
    if not url.startswith(("https://", "http://")) or not remote or not site_of(remote):
        return {}
    token = credentials.github_token(url).value
    if not token:
        return {}
    parts = urlsplit(url)
    key = f"credential.{parts.scheme}://{parts.netloc.rpartition('@')[2]}.helper"
    given = os.environ.get("GIT_CONFIG_COUNT", "")
    count = int(given) if given.isdecimal() else 0
    environment = {"REPOBRAIN_GIT_TOKEN": token, "GIT_CONFIG_COUNT": str(count + 2)}
    # The empty value drops the user's helpers, one of which might write the token to a file.
    for index, value in enumerate(("", _HELPER), count):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environment
