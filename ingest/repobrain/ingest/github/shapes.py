"""GraphQL's and REST's descriptions, brought into the one shape that the cache holds."""

from __future__ import annotations

import re
from datetime import datetime

from repobrain.model.ports import Json

_LONGEST_BODY = 20_000
_MACHINE_USER = re.compile(r"(\[bot\]|[-_](ro)?bot|^bors|^web-flow)$", re.IGNORECASE)


def seconds(timestamp: str | None) -> int:
    try:
        return int(datetime.fromisoformat(timestamp or "").timestamp())
    except ValueError:
        return 0


def text(value: str | None) -> str:
    clean = (value or "")[:_LONGEST_BODY].replace("\r\n", "\n").replace("\0", "")
    return clean.encode(errors="replace").decode().strip()


def nodes(connection: Json | None) -> list[Json]:
    return [node for node in (connection or {}).get("nodes") or () if node]


def account(actor: Json | None) -> Json | None:
    if not actor or actor["login"] == "ghost":
        return None
    login = actor["login"]
    # GraphQL leaves out the suffix that tells an app from a user of the same name.
    if "Bot" in (actor.get("__typename"), actor.get("type")):
        login = login.removesuffix("[bot]") + "[bot]"
    return {"login": login, "name": text(actor.get("name")), "bot": is_machine(login)}


def is_machine(login: str) -> bool:
    return bool(_MACHINE_USER.search(login))


def issue(node: Json) -> Json:
    return _common(node) | {
        "state": node["state"].lower(),
        "time": seconds(node.get("createdAt") or node.get("created_at")),
    }


def pull(node: Json) -> Json:
    return _common(node) | {
        "time": seconds(node["mergedAt"]),
        "base": node["baseRefName"],
        "head": node["headRefOid"],
        "merge": (node["mergeCommit"] or {}).get("oid", ""),
        "merge_author": commit(node["mergeCommit"]) if node["mergeCommit"] else None,
    }


def rest_pull(node: Json) -> Json:
    return _common(node) | {
        "time": seconds(node["merged_at"]),
        "base": (node.get("base") or {}).get("ref", ""),
        "head": (node.get("head") or {}).get("sha", ""),
        "merge": node.get("merge_commit_sha") or "",
    }


def commit(node: Json) -> Json:
    author = node["author"] or {}
    return {
        "sha": node["oid"],
        "time": seconds(node["authoredDate"]),
        "email": (author.get("email") or "").lower(),
        "account": account(author.get("user")),
    }


def review(node: Json) -> Json:
    return {
        "account": account(node["author"]),
        "state": node["state"],
        "time": seconds(node["submittedAt"]),
    }


def _common(node: Json) -> Json:
    return {
        "number": int(node["number"]),
        "title": text(node["title"]),
        "body": text(node.get("body")),
        "author": account(node.get("author") or node.get("user")),
    }
