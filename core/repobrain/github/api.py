"""GitHub over HTTP: retries, rate limits, and failures that say what happened."""

from __future__ import annotations

import queue
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Self

import httpx

from repobrain.github.queries import LISTS
from repobrain.github.site import Site
from repobrain.model.errors import RepoBrainError
from repobrain.model.ports import Json, Progress, Silent
from repobrain.model.version import VERSION
from repobrain.system import credentials
from repobrain.system.credentials import Secret
from repobrain.text.wording import shortened

LONGEST_WAIT_SECONDS = 15.0
RETRY_SECONDS = 0.5
_CONNECT_SECONDS = 2.0
_REPLY_SECONDS = 20.0  # GitHub gives up on a query after ten
_ATTEMPTS = 4
_UNSTATED_LIMIT_SECONDS = 60.0
_DETAILS = (*LISTS, "author", "mergeCommit")
_TOO_HEAVY = re.compile(r"RESOURCE_LIMITS|MAX_NODE_LIMIT|time(d ?)?out|went wrong", re.IGNORECASE)


class GitHubError(RepoBrainError):
    """GitHub did not do what was asked. `status` is 0 where it sent none."""

    def __init__(self, cause: str, next_step: str = "", status: int = 0) -> None:
        super().__init__(cause, next_step)
        self.status = status


class TooHeavyError(GitHubError):
    """A smaller query may succeed."""


class RateLimitError(GitHubError):
    """The limit lifts later than is worth waiting for."""


class UnauthorisedTokenError(GitHubError):
    """The organisation uses SAML, and refuses this token even for its public repositories."""


class Answer(NamedTuple):
    data: Json
    errors: list[Json]  # about the parts of `data` that are null


class Api:
    def __init__(self, site: Site, token: Secret, progress: Progress | None = None) -> None:
        self.token = token
        self.requests = 0
        self._site = site
        self._progress = progress or Silent()
        self._reached = False
        self._client = httpx.Client(
            headers={
                "Accept": "application/vnd.github+json",
                "User-Agent": f"repobrain/{VERSION}",
                # Later versions drop merge_commit_sha.
                "X-GitHub-Api-Version": "2022-11-28",
            },
            timeout=httpx.Timeout(_REPLY_SECONDS, connect=_CONNECT_SECONDS),
            follow_redirects=True,  # httpx drops the token when the host changes
        )

    @classmethod
    def signed_in(cls, site: Site, progress: Progress | None = None) -> Self:
        """With the site's token, or anonymous if it has none."""
        token = credentials.github_token(site.rest)
        one_host = credentials.github_host(site.rest) == credentials.github_host(site.graphql)
        if not one_host and credentials.github_token(site.graphql) != token:
            token = Secret()
        return cls(site, token, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def rest(self, method: str, path: str, body: Json | None = None, **query: str | int) -> Any:
        """One REST call. A POST is never repeated, as the first may have taken effect."""
        url = self._site.rest + path + (f"?{httpx.QueryParams(query)}" if query else "")
        return self._send(method, url, body, repeatable=method != "POST")

    def pages(self, path: str, most: int = 30, **query: str | int) -> Iterator[list[Json]]:
        """A REST list, a hundred entries at a time."""
        for number in range(1, most + 1):
            page = self.rest("GET", path, None, per_page=100, page=number, **query)
            if not isinstance(page, list):
                raise GitHubError(f"GitHub sent no list for {path}.")
            yield page
            if len(page) < 100:
                return

    def graphql(self, query: str, variables: Json) -> Answer:
        body = {"query": query, "variables": variables}
        reply = self._send("POST", self._site.graphql, body, repeatable=True)
        data, errors = reply.get("data") or {}, reply.get("errors") or []
        kinds = " ".join(f"{error.get('type')} {error.get('message')}" for error in errors)
        said = self.quoted(errors[0].get("message") if errors else "no data")
        if _TOO_HEAVY.search(kinds):
            raise TooHeavyError(f"GitHub gave up on a query ({said}).")
        if any(needs_saml(error) and not _is_about_a_detail(error) for error in errors):
            raise self.unauthorised_token()
        if not any(data.values()):
            status = 404 if "NOT_FOUND" in kinds else 400 if "CURSOR" in kinds.upper() else 0
            raise GitHubError(f"GitHub refused a query ({said}).", status=status)
        return Answer(data, errors)

    def pull(self, repository: str, number: int) -> Json:
        """One pull request, open or not, as the REST API describes it."""
        return dict(self.rest("GET", f"/repos/{repository}/pulls/{number}"))

    def comments(self, repository: str, number: int) -> list[Json]:
        pages = self.pages(f"/repos/{repository}/issues/{number}/comments")
        return [comment for page in pages for comment in page]

    def add_comment(self, repository: str, number: int, text: str) -> Json:
        path = f"/repos/{repository}/issues/{number}/comments"
        return dict(self.rest("POST", path, {"body": text}))

    def edit_comment(self, repository: str, comment_id: int, text: str) -> Json:
        path = f"/repos/{repository}/issues/comments/{comment_id}"
        return dict(self.rest("PATCH", path, {"body": text}))

    def _send(self, method: str, url: str, body: Json | None, *, repeatable: bool) -> Any:
        for attempt in range(1, _ATTEMPTS + 1):
            wait, may_repeat = RETRY_SECONDS * attempt, repeatable
            try:
                response = self._request(method, url, body)
            except httpx.RequestError as error:
                # Only the kind of error: its text can quote the header that holds the token.
                failure = GitHubError(f"The connection to GitHub broke ({type(error).__name__}).")
                may_repeat = repeatable and not (
                    isinstance(error, httpx.TimeoutException) and attempt > 1
                )
            else:
                reply = _json(response)
                if (limit := _limit_seconds(response, reply)) is not None:
                    failure, wait = _limit_error(limit, response.status_code), limit
                    may_repeat = bool(self.token.value) and limit <= LONGEST_WAIT_SECONDS
                elif response.is_success and reply is not None:
                    return reply
                else:
                    failure = self._failure(response, reply)
                    if response.status_code in (502, 504) and url == self._site.graphql:
                        raise TooHeavyError(failure.cause, status=response.status_code)
                    may_repeat = repeatable and not response.is_client_error
            if not may_repeat or attempt == _ATTEMPTS:
                break
            self._progress.notice(f"{failure.cause} Trying again in {wait:.1f} s.")
            time.sleep(wait)
        raise failure

    def _request(self, method: str, url: str, body: Json | None) -> httpx.Response:
        token = self.token.value
        if not re.fullmatch(r"[!-~]*", token):
            raise self._bad_token()
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.requests += 1
        outcome: queue.SimpleQueue[httpx.Response | Exception] = queue.SimpleQueue()
        connected = threading.Event()

        def trace(event: str, _: object) -> None:
            if event.endswith("connect_tcp.complete"):
                connected.set()

        def attempt() -> None:
            try:
                options: Json = {"json": body, "headers": headers, "extensions": {"trace": trace}}
                outcome.put(self._client.request(method, url, **options))
            except Exception as error:
                outcome.put(error)
            connected.set()

        # No socket time-out covers looking up the name, which can take a minute offline.
        threading.Thread(target=attempt, daemon=True).start()
        result = outcome.get() if self._reached or connected.wait(_CONNECT_SECONDS) else None
        if isinstance(result, httpx.Response):
            self._reached = True
            return result
        unreachable = (
            httpx.ConnectError,
            httpx.ConnectTimeout,
            httpx.ProxyError,
            httpx.UnsupportedProtocol,
            httpx.InvalidURL,
        )
        if result is None or (isinstance(result, unreachable) and not self._reached):
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(result)
            raise GitHubError(
                f"GitHub cannot be reached at {credentials.host_of(url) or 'that address'}.",
                "Its certificate is not trusted: set SSL_CERT_FILE." if untrusted else "",
            )
        raise result

    def _failure(self, response: httpx.Response, reply: Any) -> GitHubError:
        status = response.status_code
        if status == 401 and self.token.value:
            return self._bad_token()
        if status == 403 and isinstance(reply, dict) and needs_saml(reply):
            return self.unauthorised_token()
        if response.is_success:
            return GitHubError("GitHub's reply was not JSON.", status=status)
        said = self.quoted(reply.get("message", "")) if isinstance(reply, dict) else ""
        return GitHubError(
            f"GitHub answered HTTP {status}{f' ({said})' if said else ''}.", "", status
        )

    def _bad_token(self) -> GitHubError:
        return GitHubError(
            f"GitHub refused the token from {self.token.source}.",
            "Replace it, or run `repobrain auth login github`.",
            401,
        )

    def unauthorised_token(self) -> GitHubError:
        return UnauthorisedTokenError(
            f"SAML sign-on has not authorised the token from {self.token.source}.",
            "Authorise it for the organisation, under Configure SSO in GitHub's token settings.",
            403,
        )

    def quoted(self, message: object) -> str:
        """What GitHub said, fit to be shown."""
        text = str(message)
        text = text.replace(self.token.value, "[token]") if self.token.value else text
        return shortened(text, 160).rstrip(".")


def needs_saml(error: Json) -> bool:
    return "SAML" in str(error.get("message"))


def _is_about_a_detail(error: Json) -> bool:
    """Such a field may lie in another organisation, as an issue that a pull request closes can."""
    return any(field in _DETAILS for field in error.get("path") or ())


def _json(response: httpx.Response) -> Any:
    try:
        return response.json() if response.status_code != 204 else {}
    except ValueError:
        return None


def _limit_seconds(response: httpx.Response, reply: Any) -> float | None:
    """How long a rate limit lasts; None if this reply is not one."""
    headers, fields = response.headers, reply if isinstance(reply, dict) else {}
    complaints = f"{fields.get('message')} {fields.get('errors')}"
    used_up = headers.get("x-ratelimit-remaining") == "0"
    if not (
        response.status_code == 429
        or (response.status_code == 403 and (used_up or "retry-after" in headers))
        or re.search(r"rate[ _]limit", complaints, re.IGNORECASE)
    ):
        return None
    with suppress(KeyError, ValueError):
        return max(int(headers["retry-after"]), 0)
    with suppress(KeyError, ValueError):
        if used_up:
            return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + RETRY_SECONDS
    return _UNSTATED_LIMIT_SECONDS


def _limit_error(seconds: float, status: int) -> RateLimitError:
    lifts = time.strftime("%H:%M", time.localtime(time.time() + min(seconds, 86400) + 59))
    return RateLimitError("GitHub's rate limit is used up.", f"It lifts by {lifts}.", status)
