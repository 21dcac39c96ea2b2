"""What `auth` does: asking for a secret, checking it, and keeping it in the keyring."""

from __future__ import annotations

import getpass
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import typer

from repobrain.cli.terminal import Terminal, yellow
from repobrain.github.site import configured_site
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.ports import Endpoint
from repobrain.model.results.housekeeping import Credential
from repobrain.system import credentials, vault
from repobrain.system.credentials import KEYRING, PRESETS, Preset, Secret
from repobrain.system.home import Home
from repobrain.text.decoding import decode
from repobrain.text.wording import listed

_VARIABLES = {"github": "GH_TOKEN", "llm": "REPOBRAIN_LLM_KEY", "db": "REPOBRAIN_DB_PASSWORD"}
_UNLOCK_SECONDS = 30.0  # for a person to answer the keyring's own prompt
_MOST_MODELS_LISTED = 60
_GEMINI_PREFIX = "models/"  # it lists its models with this, and takes them with it or without


def log_in_to_github() -> str:
    from repobrain.github.api import Api, GitHubError

    site = configured_site()
    host, who = credentials.github_host(site.rest), ""
    token = _ask(f"Token for {host} (read access to contents, issues and pull requests)")
    try:
        with Api(site, Secret(token, "your input")) as api:
            who = f" of @{api.rest('GET', '/user')['login']}"
    except GitHubError as error:
        if error.status == 401:
            raise RepoBrainError(
                f"{host} refused that token, so nothing was stored.",
                "Check that it is whole and has not expired.",
            ) from None
        _warn(f"{error.cause} The token was not checked.")
    except (LookupError, TypeError):
        _warn(f"{host} did not answer as GitHub does. The token was not checked.")
    _store("github", credentials.github_account(site.rest), token)
    return f"Stored the token{who} for {host} in the keyring.{_overridden('github')}"


def log_in_to_database(url: str) -> str:
    account = credentials.database_account(_database_url(url))
    host = account.partition(":")[2]
    _store("db", account, _ask(f"Password for {host}"))
    return f"Stored the password for {host} in the keyring.{_overridden('db')}"


def log_in_to_model(provider: str, url: str, model: str) -> str:
    home = Home.from_environment()
    preset = _choose_endpoint(provider, url)
    url, host = preset.url, credentials.host_of(preset.url)
    given = os.environ.get(_VARIABLES["llm"], "").strip()
    needs_none = provider == "ollama" or preset == PRESETS["ollama"]
    key = "" if needs_none else _ask(f"Key for {host}", required=preset.needs_key and not given)
    model = _choose_model(Endpoint(url, model or preset.model, key or given))
    earlier = credentials.stored_model(home)
    account = credentials.model_account(url)
    if key:
        _store("llm", account, key)
    credentials.store_model(home, url, model, key_in_keyring=bool(key))
    if earlier.get("key_in_keyring"):
        replaced = credentials.model_account(earlier["url"])
        if replaced != account or not key:
            with suppress(vault.KeyringError):
                vault.erase(replaced)
    kept = f" Its key is in the keyring.{_overridden('llm')}" if key else ""
    return f"`repobrain ask` now uses {model} at {host}.{kept}"


def log_out(service: str, url: str) -> str:
    if service == "llm":
        home = Home.from_environment()
        stored = credentials.stored_model(home)
        if stored.get("key_in_keyring"):
            with _keyring(service):
                vault.erase(credentials.model_account(stored["url"]))
        credentials.forget_model(home)
        erased = bool(stored)
    else:
        account = (
            credentials.github_account(configured_site().rest)
            if service == "github"
            else credentials.database_account(_database_url(url))
        )
        with _keyring(service):
            erased = vault.erase(account)
    left = describe(service)["source"]
    done = (
        f"Erased what was stored for {service}." if erased else f"Nothing is stored for {service}."
    )
    return done + (f" A secret still comes from {left}." if left else "")


def describe(service: str) -> Credential:
    secret, host, model = Secret(), "", None
    if service == "github":
        api = configured_site().rest
        secret, host = credentials.github_token(api), credentials.github_host(api)
        summary = f"{host}: {_origin('token', secret)}"
    elif service == "llm":
        summary = "no model is set up; `ask` answers without one"
        if setting := credentials.model_setting(Home.from_environment()):
            endpoint, secret = setting
            host, model = credentials.host_of(endpoint.url), endpoint.model
            summary = f"{model} at {host}: {_origin('key', secret)}"
    else:
        summary = "embedded; needs no password"
        if url := os.environ.get("REPOBRAIN_DB_URL", "").strip():
            secret = credentials.database_secret(url)
            host = credentials.database_account(url).partition(":")[2]
            summary = f"{host}: {_origin('password', secret)}"
    return {
        "service": service,
        "host": host or None,
        "model": model,
        "source": "keyring" if secret.source == KEYRING else secret.source or None,
        "variable": _VARIABLES[service],
        "problem": secret.problem or None,
        "summary": summary,
    }


def _origin(noun: str, secret: Secret) -> str:
    return f"{noun} from {secret.source}" if secret.source else f"no {noun}"


def _overridden(service: str) -> str:
    source = describe(service)["source"]
    return f" While {source} is set, it is used instead." if source not in ("keyring", None) else ""


def _choose_endpoint(provider: str, url: str) -> Preset:
    if not provider and not url:
        url = os.environ.get("REPOBRAIN_LLM_URL", "")
    if not provider and not url:
        choices = f"{', '.join(PRESETS)}, or an endpoint's URL"
        if not sys.stdin.isatty():
            raise UsageError("Which endpoint?", f"Give --provider or --url: {choices}.")
        answer = typer.prompt(f"Provider ({choices})", default="groq", err=True).strip()
        provider, url = (answer.lower(), "") if answer.lower() in PRESETS else ("", answer)
    preset = PRESETS.get(provider, Preset("", "", needs_key=False))
    url = (url.strip() or preset.url).rstrip("/").removesuffix("/chat/completions")
    if not url.startswith(("http://", "https://")) or not credentials.host_of(url):
        raise UsageError("That is not an endpoint's URL.", f"One looks like {PRESETS['groq'].url}")
    if "@" in url or "?" in url:
        raise UsageError("The URL is stored in a file, so it may hold no key, user or query.")
    return preset._replace(url=url)


def _choose_model(endpoint: Endpoint) -> str:
    models, wanted = _models(endpoint), endpoint.model
    spellings = {wanted.removeprefix(_GEMINI_PREFIX), f"{wanted}:latest"}
    if wanted and (models is None or spellings.intersection(models)):
        return wanted
    if not models:
        raise RepoBrainError("The endpoint lists no models.", "Name one with --model.")
    if not wanted and len(models) == 1:
        return models[0]
    cause = f"The endpoint has no model {wanted}." if wanted else "The endpoint has several models."
    usable = f"You can use {listed(models[:_MOST_MODELS_LISTED], len(models))}."
    if not sys.stdin.isatty():
        raise RepoBrainError(f"{cause} {usable}", "Name one with --model. Nothing was stored.")
    _warn(f"{cause} {usable}")
    while (chosen := typer.prompt("Model", err=True).strip()) not in models:
        _warn("That is not one of them.")
    return str(chosen)


def _models(endpoint: Endpoint) -> list[str] | None:
    """None where the endpoint answers, but keeps no list."""
    import httpx

    host = credentials.host_of(endpoint.url)
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    try:
        response = httpx.get(f"{endpoint.url}/models", headers=headers, timeout=10)
        if response.status_code in (400, 401) and endpoint.key:
            # Anthropic takes a bearer token for chat, but lists models only with its own headers.
            headers = {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}
            response = httpx.get(f"{endpoint.url}/models", headers=headers, timeout=10)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise RepoBrainError(
            f"{host} did not answer ({type(error).__name__}), so nothing was stored.",
            "Check the URL and the key, and that the server is running.",
        ) from None
    if response.status_code in (401, 403):
        raise RepoBrainError(f"{host} refused the key, so nothing was stored.", "Check the key.")
    try:
        entries = response.json()["data"] or ()
        return sorted(str(entry["id"]).removeprefix(_GEMINI_PREFIX) for entry in entries)
    except (ValueError, LookupError, TypeError):
        _warn(f"{host} gave no list of models (HTTP {response.status_code}); none was checked.")
        return None


def _database_url(given: str) -> str:
    url = (given or os.environ.get("REPOBRAIN_DB_URL", "")).strip()
    if credentials.database_account(url) == credentials.database_account(""):
        raise UsageError(
            "No database server is named, and the embedded one needs no password.",
            "Set REPOBRAIN_DB_URL or give --url, as in falkor://db.example.com:6379.",
        )
    return url


def _ask(prompt: str, *, required: bool = True) -> str:
    if sys.stdin.isatty():
        secret = getpass.getpass(f"{prompt}: " if required else f"{prompt} (empty for none): ")
    else:
        secret = decode(sys.stdin.buffer.read())
    secret = secret.strip()
    if required and not secret:
        raise UsageError("No secret was given.", "Type it at the prompt, or pipe it to stdin.")
    if not secret.isprintable():
        raise UsageError("The secret must be one line of text.")
    return secret


def _store(service: str, account: str, secret: str) -> None:
    with _keyring(service):
        vault.write(account, secret, _UNLOCK_SECONDS if sys.stdin.isatty() else vault.SECONDS)


@contextmanager
def _keyring(service: str) -> Iterator[None]:
    try:
        yield
    except vault.KeyringError as error:
        instead = {
            "github": "GH_TOKEN or GITHUB_TOKEN",
            "llm": "REPOBRAIN_LLM_URL, REPOBRAIN_LLM_MODEL and REPOBRAIN_LLM_KEY",
            "db": "REPOBRAIN_DB_PASSWORD, beside REPOBRAIN_DB_URL,",
        }[service]
        raise RepoBrainError(
            f"{error.cause} Nothing was changed: RepoBrain keeps no secret in a plain file.",
            f"Set {instead} in the environment instead, or unlock a keyring and try again.",
        ) from None


def _warn(text: str) -> None:
    Terminal(sys.stderr).line(yellow(text))
