"""Reading every merged pull request and open issue over GraphQL, so that any stop can resume.

GitHub lists them by when they were last updated. What is still to be read is kept as gaps in
that order: each starts at a cursor and ends at a time. A run opens a gap from the top down to
the newest time seen before, and then closes the gaps, newest first.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from repobrain.github import queries
from repobrain.github.api import Answer, Api, GitHubError, TooHeavyError, needs_saml
from repobrain.ingest.github import shapes
from repobrain.ingest.github.cache import GitHubCache, Kind
from repobrain.model.ports import Json, Progress

_PAGE_SIZES: dict[Kind, int] = {"pull": 50, "issue": 100}
_STAGES: dict[Kind, str] = {"pull": "Reading pull requests", "issue": "Reading issues"}
_UPDATE_PAGE_SIZE = 10
_LISTS_PER_REQUEST = 20
_PAGES_BEFORE_GROWING = 3
_MOST_FAILED_LISTS = 4


class _Size:
    """Halves when GitHub gives up on a page, and grows back after some that went well."""

    def __init__(self, most: int, progress: Progress) -> None:
        self.value = self._most = most
        self._progress = progress
        self._good_pages = 0
        self._told = False

    def shrink(self, error: TooHeavyError) -> None:
        if self.value == 1:
            raise error
        self.value, self._good_pages = self.value // 2, 0
        if not self._told:
            self._told = True
            self._progress.notice(f"{error.cause} Trying again with smaller pages.")

    def succeed(self) -> None:
        self._good_pages += 1
        if self._good_pages >= _PAGES_BEFORE_GROWING:
            self.value = min(self.value * 2, self._most)


class Crawl:
    def __init__(self, api: Api, repository: str, cache: GitHubCache, progress: Progress) -> None:
        self._api, self._cache, self._progress = api, cache, progress
        self._repository = repository
        self._variables = dict(zip(("owner", "name"), repository.split("/"), strict=True))
        # [number, list, cursor] for each inner list that has further entries.
        self._unfinished: list[list[Any]] = cache.recall("unfinished", [])
        self._open_issues: int | None = None
        self._warned = False

    def run(self) -> None:
        self._close_gaps("pull", self._keep_pull)
        self._close_gaps("issue", lambda node: self._cache.update("issue", shapes.issue(node)))
        self._finish_lists()
        self._close_vanished_issues()

    def _close_gaps(self, kind: Kind, keep: Callable[[Json], None]) -> None:
        state = self._cache.recall(kind, {"newest": "", "gaps": []})
        gaps = [{"cursor": None, "until": state["newest"]}, *state["gaps"]]
        size = _Size(_PAGE_SIZES[kind], self._progress)
        done = 0
        while gaps:
            gap = gaps[0]
            page = self._page(kind, gap, size)
            nodes = shapes.nodes(page)
            for node in nodes:
                keep(node)
            times = [node["updatedAt"] for node in nodes]
            if _has_more(page, gap["cursor"]) and all(time >= gap["until"] for time in times):
                gap["cursor"] = page["pageInfo"]["endCursor"]
            else:
                gaps.pop(0)
            state = {"newest": max([state["newest"], *times]), "gaps": gaps}
            self._cache.remember(kind, state)
            self._commit()
            done = self._cache.count(kind) if kind == "pull" else done + len(nodes)
            total = 0 if gap["until"] else max(page["totalCount"], done)
            self._progress.step(_STAGES[kind], done, total)

    def _page(self, kind: Kind, gap: Json, size: _Size) -> Json:
        with_lists, asked_twice = True, False
        while True:
            # Most updates find little that is new.
            most = _UPDATE_PAGE_SIZE if gap["until"] and not gap["cursor"] else size.value
            variables: Json = {"size": min(size.value, most), "cursor": gap["cursor"]}
            try:
                if kind == "pull":
                    answer = self._ask(queries.PULLS, variables | {"lists": with_lists})
                else:
                    # An update must also learn which issues were closed.
                    states = ["OPEN", "CLOSED"] if gap["until"] else ["OPEN"]
                    answer = self._ask(queries.ISSUES, variables | {"states": states})
                    self._open_issues = answer.data["open"]["totalCount"]
            except TooHeavyError as error:
                if size.value == 1 and with_lists:
                    with_lists = False  # one huge pull request must not block all older ones
                else:
                    size.shrink(error)
                continue
            except GitHubError as error:
                if error.status != 400 or not gap["cursor"]:
                    raise
                gap["cursor"] = None  # it has expired
                continue
            page: Json = answer.data["page"]
            if answer.errors and None in (page["nodes"] or [None]) and not asked_twice:
                asked_twice = True
                continue
            forbidden = {tuple(e.get("path") or ())[-1:] for e in answer.errors if _forbids(e)}
            for node in shapes.nodes(page):
                node.update({name: {} for name in queries.LISTS if (name,) in forbidden})
            self._warn(answer.errors)
            size.succeed()
            return page

    def _keep_pull(self, node: Json) -> None:
        number = node["number"]
        unchanged = self._cache.get("pull", number).get("updated") == node["updatedAt"]
        self._cache.update("pull", shapes.pull(node) | {"updated": node["updatedAt"]})
        if unchanged:
            return
        self._unfinished = [entry for entry in self._unfinished if entry[0] != number]
        for name in queries.LISTS:
            if node.get(name) is None:
                self._unfinished.append([number, name, None])
            else:
                self._keep_entries(number, name, node[name], None)

    def _keep_entries(self, number: int, name: str, page: Json, cursor: object) -> None:
        nodes = shapes.nodes(page)
        entries: list[object]
        if name == "commits":
            entries = [shapes.commit(node["commit"]) for node in nodes]
        elif name == "reviews":
            entries = [shapes.review(node) for node in nodes]
        elif name == "files":
            entries = [shapes.text(node["path"]) for node in nodes]
        else:
            # Another repository's issue 7 is not this one's.
            own = [n for n in nodes if n["repository"]["nameWithOwner"] == self._repository]
            entries = [node["number"] for node in own]
            for node in own:
                self._cache.update("issue", shapes.issue(node))
        earlier = self._cache.get("pull", number).get(name, []) if cursor else []
        self._cache.update("pull", {"number": number, name: earlier + entries})
        if _has_more(page, cursor):
            self._unfinished.append([number, name, page["pageInfo"]["endCursor"]])

    def _finish_lists(self) -> None:
        size = _Size(_LISTS_PER_REQUEST, self._progress)
        failed: list[list[Any]] = []  # tried again on the next run
        while waiting := [entry for entry in self._unfinished if entry not in failed]:
            batch = waiting[: size.value]
            variables: Json = {}
            for index, (number, _, cursor) in enumerate(batch):
                variables |= {f"number{index}": number, f"cursor{index}": cursor}
            try:
                answer = self._ask(queries.further_entries([e[1] for e in batch]), variables)
            except TooHeavyError as error:
                if len(batch) > 1 or len(failed) >= _MOST_FAILED_LISTS:
                    size.shrink(error)
                else:
                    failed += batch
                    self._warn([{"message": error.cause}])
                continue
            for index, entry in enumerate(batch):
                page = (answer.data[f"pull{index}"] or {}).get(entry[1])
                if page is None and answer.errors:
                    failed.append(entry)
                    continue
                self._unfinished.remove(entry)
                self._keep_entries(entry[0], entry[1], page or {}, entry[2])
            self._warn(answer.errors)
            self._commit()
            size.succeed()

    def _close_vanished_issues(self) -> None:
        """A deleted or transferred issue is in no list of changes; only the count shows it."""
        known = {issue["number"] for issue in self._cache.all("issue") if issue["state"] == "open"}
        if self._open_issues is None or len(known) <= self._open_issues:
            return
        cursor = None
        while True:
            page = self._ask(queries.OPEN_NUMBERS, {"cursor": cursor}).data["page"]
            known -= {node["number"] for node in shapes.nodes(page)}
            if not _has_more(page, cursor):
                break
            cursor = page["pageInfo"]["endCursor"]
        for number in known:
            self._cache.update("issue", {"number": number, "state": "closed"})
        self._commit()

    def _ask(self, query: str, variables: Json) -> Answer:
        data, errors = self._api.graphql(query, self._variables | variables)
        self._repository = data["repository"]["nameWithOwner"]  # it may have been renamed
        return Answer(data["repository"], errors)

    def _commit(self) -> None:
        self._cache.remember("unfinished", self._unfinished)
        self._cache.commit()

    def _warn(self, errors: list[Json]) -> None:
        if errors and not self._warned:
            self._warned = True
            said = self._api.quoted(errors[0].get("message"))
            told = f"GitHub left out some details ({said}). The rest was kept."
            if any(map(needs_saml, errors)):
                refusal = self._api.unauthorised_token()
                told = f"{refusal.cause} Some details were left out. {refusal.next_step}"
            self._progress.notice(told)


def _has_more(page: Json, cursor: object) -> bool:
    info = page.get("pageInfo") or {}
    return bool(info.get("hasNextPage")) and info.get("endCursor") not in (None, cursor)


def _forbids(error: Json) -> bool:
    """Asking again cannot help where the token lacks a permission. It can once SAML lets it in."""
    return error.get("type") in ("FORBIDDEN", "INSUFFICIENT_SCOPES") and not needs_saml(error)
