"""One update of the cache: everything with a token, the newest without."""

from __future__ import annotations

from pathlib import Path

from repobrain.github.api import Api, GitHubError, UnauthorisedTokenError
from repobrain.github.site import Site
from repobrain.ingest.github import shapes
from repobrain.ingest.github.cache import GitHubCache, writing
from repobrain.ingest.github.crawl import Crawl
from repobrain.model.ports import Progress
from repobrain.system.credentials import Secret
from repobrain.text.wording import counted

# Anonymous callers get 60 requests an hour. One project takes eight at most.
_ANONYMOUS_LISTS = (("pulls", "closed", 3), ("issues", "open", 2), ("issues", "closed", 3))
_WITHOUT_TOKEN = (
    "Without a GitHub token, only the newest pull requests and issues are read. "
    "`repobrain auth login` adds all older ones, their reviewers, and private repositories."
)
# What reading a reply of the wrong shape raises.
_MALFORMED = (LookupError, TypeError, AttributeError, ValueError)


def fetch(site: Site, repository: str, path: Path, progress: Progress) -> None:
    with writing(path) as cache, Api.signed_in(site, progress) as api:
        cache.belong_to(repository.lower())
        try:
            _read(api, repository, cache, progress)
        except GitHubError as error:
            progress.notice(_explain(error, repository, api.token, cache))
        except _MALFORMED:
            malformed = GitHubError("GitHub's reply had an unexpected shape.")
            progress.notice(_explain(malformed, repository, api.token, cache))


def _read(api: Api, repository: str, cache: GitHubCache, progress: Progress) -> None:
    if api.token.value:
        try:
            Crawl(api, repository, cache, progress).run()
            return
        except GitHubError as error:
            if error.status != 401 and not isinstance(error, UnauthorisedTokenError):
                raise
            progress.notice(f"{error.cause} {error.next_step} Going on without it.")
            api.token = Secret()
    elif not cache.recall("told about tokens"):
        progress.notice(_WITHOUT_TOKEN)
        cache.remember("told about tokens", True)
        cache.commit()
    _read_newest(api, repository, cache, progress)


def _read_newest(api: Api, repository: str, cache: GitHubCache, progress: Progress) -> None:
    for kind, state, most in _ANONYMOUS_LISTS:
        name = f"newest of {state} {kind}"
        newest = known = cache.recall(name, "")
        path = f"/repos/{repository}/{kind}"
        for page in api.pages(path, most, state=state, sort="updated", direction="desc"):
            for node in page:
                # What a token gave says more, such as people's names.
                if kind == "pulls" and node.get("merged_at"):
                    if "updated" not in cache.get("pull", node["number"]):
                        cache.update("pull", shapes.rest_pull(node))
                elif kind == "issues" and "pull_request" not in node:
                    cache.update("issue", shapes.issue(node))
            cache.commit()
            progress.step("Reading pull requests", cache.count("pull"), 0)
            times = [node.get("updated_at") or "" for node in page]
            newest = max([newest, *times])
            if any(time <= known for time in times):
                break
        cache.remember(name, newest)
        cache.commit()


def _explain(error: GitHubError, repository: str, token: Secret, cache: GitHubCache) -> str:
    if error.status == 404:
        reader = f"the token from {token.source}" if token.value else "anonymous readers"
        return (
            f"GitHub shows no repository {repository} to {reader}. If it is private, "
            "run `repobrain auth login` with a token that can read it, and ingest again."
        )
    kept = cache.count("pull")
    parts = (
        error.cause,
        error.next_step,
        f"Kept {counted(kept, 'pull request')}." if kept else "Code and git history still work.",
        "Run `repobrain ingest` again to resume.",
    )
    return " ".join(filter(None, parts))
