"""Finding secrets. Each is looked up by the address that it is about to be sent to."""

from __future__ import annotations

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from repobrain.model.ports import Endpoint, Json
from repobrain.system import environment, vault
from repobrain.system.home import Home, write_private
from repobrain.system.repository import github_server

KEYRING = "the keyring"
_TOKEN_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_DATABASE_PORT = 6379


class Preset(NamedTuple):
    url: str
    model: str  # "" where it depends on what the user has installed
    needs_key: bool = True


PRESETS = {
    "groq": Preset("https://api.groq.com/openai/v1", "openai/gpt-oss-120b"),
    "openai": Preset("https://api.openai.com/v1", "gpt-5.4-mini"),
    "ollama": Preset("http://localhost:11434/v1", "", needs_key=False),
}


@dataclass(frozen=True, slots=True)
class Secret:
    value: str = field(default="", repr=False)
    source: str = ""  # a variable's name, KEYRING or "gh auth token"; "" if there is none
    problem: str = ""  # why the keyring could not be asked


def host_of(url: str) -> str:
    """The host, with its port unless that is the scheme's own; "" if the URL has none."""
    try:
        parts = urlsplit(url)
        usual = {"https": 443, "http": None}.get(parts.scheme, _DATABASE_PORT)
        # Plain HTTP keeps its port, so that a secret stored for HTTPS never travels over it.
        port = parts.port or (80 if parts.scheme == "http" else usual)
    except ValueError:
        return ""
    return f"{parts.hostname}:{port}".removesuffix(f":{usual}") if parts.hostname else ""


def github_host(url: str) -> str:
    """A GitHub server and its API count as one host."""
    host = host_of(url)
    hosted = host.endswith((".github.com", ".ghe.com"))
    return host.removeprefix("api.").removeprefix("www.") if hosted else host


def github_account(url: str) -> str:
    return f"github:{github_host(url)}"


def github_token(url: str) -> Secret:
    """The variables hold the token of the configured server, and of no other."""
    host = github_host(url)
    configured = (github_server(), _variable("GITHUB_API_URL"), _variable("GITHUB_GRAPHQL_URL"))
    if not host:
        return Secret()
    if host in map(github_host, configured) and (found := _from_variables(*_TOKEN_VARIABLES)):
        return found
    stored = _from_keyring(github_account(url))
    return stored if stored.value else _from_gh(host) or stored


def database_account(url: str) -> str:
    return f"db:{host_of(url if '://' in url else f'falkor://{url}')}"


def database_secret(url: str) -> Secret:
    try:
        if password := urlsplit(url).password:
            return Secret(unquote(password), "REPOBRAIN_DB_URL")
    except ValueError:
        return Secret()
    return _from_variables("REPOBRAIN_DB_PASSWORD") or _from_keyring(database_account(url))


def database_password(url: str) -> str:
    return database_secret(url).value


def model_account(url: str) -> str:
    return f"llm:{host_of(url)}"


def model_setting(home: Home) -> tuple[Endpoint, Secret] | None:
    """The endpoint, and where its key came from."""
    stored = stored_model(home)
    url = (_variable("REPOBRAIN_LLM_URL") or stored.get("url", "")).rstrip("/")
    if not url:
        return None
    if host_of(url) != host_of(stored.get("url", "")):
        stored = {}
    usual = next((preset.model for preset in PRESETS.values() if preset.url == url), "")
    # Servers that hold one model accept any name.
    model = _variable("REPOBRAIN_LLM_MODEL") or stored.get("model") or usual or "default"
    key = _from_variables("REPOBRAIN_LLM_KEY") or (
        _from_keyring(model_account(url)) if stored.get("key_in_keyring") else Secret()
    )
    return Endpoint(url, model, key.value), key


def model_endpoint(home: Home) -> Endpoint | None:
    setting = model_setting(home)
    return setting[0] if setting else None


def stored_model(home: Home) -> Json:
    """What `auth login llm` chose. The key is not in it."""
    try:
        stored = json.loads(_model_file(home).read_bytes())
        if isinstance(stored["url"], str) and isinstance(stored["model"], str):
            return dict(stored)
    except (OSError, ValueError, LookupError, TypeError):
        pass
    return {}


def store_model(home: Home, url: str, model: str, *, key_in_keyring: bool) -> None:
    home.folder()
    choice = {"url": url, "model": model, "key_in_keyring": key_in_keyring}
    write_private(_model_file(home), json.dumps(choice).encode())


def forget_model(home: Home) -> None:
    _model_file(home).unlink(missing_ok=True)


def _model_file(home: Home) -> Path:
    return home.root / "model.json"


def _variable(name: str) -> str:
    return environment.current().get(name, "").strip()


def _from_variables(*names: str) -> Secret | None:
    return next((Secret(_variable(name), name) for name in names if _variable(name)), None)


def _from_keyring(account: str) -> Secret:
    try:
        value = vault.read(account)
    except vault.KeyringError as error:
        return Secret(problem=error.cause)
    return Secret(value, KEYRING if value else "")


def _from_gh(host: str) -> Secret | None:
    # gh would answer with these variables too, whichever host they were set for.
    hidden = (*_TOKEN_VARIABLES, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
    try:
        done = subprocess.run(
            ["gh", "auth", "token", "--hostname", host],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=vault.SECONDS,
            env={k: v for k, v in environment.current().items() if k not in hidden},
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    token = done.stdout.decode(errors="replace").strip()
    return Secret(token, "gh auth token") if token else None
