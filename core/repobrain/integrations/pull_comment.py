"""Keeping one review comment on a pull request, or writing the job summary where we may not."""

from __future__ import annotations

import os

from repobrain.github.api import Api, GitHubError, RateLimitError
from repobrain.ingest.pulls import hosted_at
from repobrain.model.errors import RepoBrainError
from repobrain.model.ports import Json, Progress
from repobrain.model.project import Checkout
from repobrain.model.results.review import Posted

_MARKER = "<!-- repobrain-review -->"
_NOT_ALLOWED = (401, 403, 404)


def post(checkout: Checkout, number: int, comment: str, progress: Progress) -> Posted:
    """Post the comment, and return where it went."""
    try:
        return _comment(checkout, number, f"{_MARKER}\n{comment}", progress)
    except GitHubError as error:
        summary = os.environ.get("GITHUB_STEP_SUMMARY")
        if not summary or error.status not in _NOT_ALLOWED or isinstance(error, RateLimitError):
            step = "Posting needs a token that may write to pull requests: `repobrain auth login`."
            raise RepoBrainError(
                f"The review was not posted. {error.cause}", error.next_step or step
            ) from error
    with open(summary, "a", encoding="utf-8") as file:
        file.write(f"{comment}\n")
    progress.notice("The token may not comment, so the review is in the job summary.")
    return {"to": "summary", "url": None}


def _comment(checkout: Checkout, number: int, body: str, progress: Progress) -> Posted:
    hosted = hosted_at(checkout)
    if hosted is None:
        raise RepoBrainError(f"{checkout.name} has no GitHub remote, so the review was not posted.")
    site, repository = hosted
    with Api.signed_in(site, progress) as api:
        if not api.token.value:
            raise GitHubError("There is no GitHub token.", status=401)
        marked = [
            c for c in api.comments(repository, number) if (c.get("body") or "").startswith(_MARKER)
        ]
        ours = _own(api, marked)
        if ours is None:
            posted = api.add_comment(repository, number, body)
        else:
            posted = (
                ours if ours["body"] == body else api.edit_comment(repository, ours["id"], body)
            )
    return {"to": "comment", "url": posted.get("html_url")}


def _own(api: Api, marked: list[Json]) -> Json | None:
    """Our own comment. Anyone can paste the marker, and a maintainer's token could edit theirs."""
    if not marked:
        return None
    try:
        login = api.rest("GET", "/user").get("login")
    except GitHubError as error:
        if error.status not in _NOT_ALLOWED:
            raise
        login = None  # an Actions token is no user, and comments as a bot

    def is_own(user: Json) -> bool:
        name = user.get("login") or ""
        return bool(name == login) if login else user.get("type") == "Bot" or name.endswith("[bot]")

    return next((comment for comment in marked if is_own(comment.get("user") or {})), None)
