"""The GraphQL that RepoBrain sends."""

from __future__ import annotations

from collections.abc import Sequence

_PAGE = "pageInfo { hasNextPage endCursor }"
# Selecting only `... on User` would lose bots.
_AUTHOR = "author { __typename login ... on User { name } }"
_COMMIT = "oid authoredDate author { email user { login name } }"
_ISSUE = f"number title body state createdAt {_AUTHOR}"
_NEWEST_FIRST = "first: $size, after: $cursor, orderBy: {field: UPDATED_AT, direction: DESC}"

# Each list inside a pull request: how many entries come with it, and their fields.
LISTS = {
    "commits": (30, f"commit {{ {_COMMIT} }}"),
    "reviews": (50, f"state submittedAt {_AUTHOR}"),
    "files": (50, "path"),
    "closingIssuesReferences": (10, f"{_ISSUE} repository {{ nameWithOwner }}"),
}


def _query(variables: str, selection: str) -> str:
    return (
        f"query($owner: String!, $name: String!, {variables}) "
        f"{{ repository(owner: $owner, name: $name) {{ nameWithOwner {selection} }} }}"
    )


_FIRST_ENTRIES = " ".join(
    f"{name}(first: {size}) @include(if: $lists) {{ {_PAGE} nodes {{ {fields} }} }}"
    for name, (size, fields) in LISTS.items()
)

PULLS = _query(
    "$size: Int!, $cursor: String, $lists: Boolean!",
    f"page: pullRequests(states: MERGED, {_NEWEST_FIRST}) {{ totalCount {_PAGE} nodes {{ "
    f"number title body mergedAt updatedAt baseRefName headRefOid {_AUTHOR} "
    f"mergeCommit {{ {_COMMIT} }} {_FIRST_ENTRIES} }} }}",
)

ISSUES = _query(
    "$size: Int!, $cursor: String, $states: [IssueState!]",
    "open: issues(states: OPEN) { totalCount } "
    f"page: issues(states: $states, {_NEWEST_FIRST}) "
    f"{{ totalCount {_PAGE} nodes {{ {_ISSUE} updatedAt }} }}",
)

OPEN_NUMBERS = _query(
    "$cursor: String",
    f"page: issues(states: OPEN, first: 100, after: $cursor) {{ {_PAGE} nodes {{ number }} }}",
)


def further_entries(lists: Sequence[str]) -> str:
    """The next page of several pull requests' lists, in one request."""
    return _query(
        ", ".join(f"$number{n}: Int!, $cursor{n}: String" for n in range(len(lists))),
        " ".join(
            f"pull{n}: pullRequest(number: $number{n}) {{ {name}(first: 100, after: $cursor{n}) "
            f"{{ {_PAGE} nodes {{ {LISTS[name][1]} }} }} }}"
            for n, name in enumerate(lists)
        ),
    )
