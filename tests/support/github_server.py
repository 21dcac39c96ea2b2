"""A GitHub on loopback: GraphQL run against the published schema, some REST, and git.

    with GitHub() as hub:
        hub.add_pull(7, title="Retry", merge=sha, head=sha, author=user("ada"))
        hub.faults += [reply(502)]
        brain.run("ingest", cwd=repo, env=hub.environment())

A fault answers one request in the server's place; None in `faults` lets one pass.
"""

import base64
import json
import re
import subprocess
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import graphql

from tests.support.github_schema import checked, schema

TOKEN = "test-token-of-the-loopback-server"
LONGEST_COMMENT = 65536


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: object


def reply(status, body=b"", **headers):
    """A fault: this answer. Header names are written with underscores."""
    return lambda request: (status, body, {k.replace("_", "-"): v for k, v in headers.items()})


def drop(request):
    """A fault: the connection closes with no answer."""


def stamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def user(login, name=None, kind="User"):
    return {"__typename": kind, "login": login, "name": name}


def commit(sha, email="", authored=0, owner=None):
    return {"oid": sha, "authoredDate": stamp(authored), "author": {"email": email, "user": owner}}


def review(author, state="APPROVED", at=0):
    return {"author": author, "state": state, "submittedAt": stamp(at)}


def connection(entries, key=None):
    """A resolver that pages as GitHub does. With `key`, a cursor survives new entries."""

    def resolve(info, first=None, after=None, **_):
        if first is None or not 1 <= first <= 100:
            raise graphql.GraphQLError("`first` must be between 1 and 100.")
        keyed = [(key(e) if key else [-n], e) for n, e in enumerate(entries)]
        keyed.sort(key=lambda pair: pair[0], reverse=True)
        rest = [pair for pair in keyed if after is None or pair[0] < json.loads(after)]
        page = rest[:first]
        end = json.dumps(page[-1][0]) if page else None
        return {
            "totalCount": len(entries),
            "nodes": [entry for _, entry in page],
            "pageInfo": {"hasNextPage": len(rest) > first, "endCursor": end},
        }

    return resolve


class GitHub:
    def __init__(self, repository="acme/widgets"):
        self.repository = repository
        self.token = TOKEN
        self.private = False
        self.read_only = False  # as the token of a pull request from a fork is
        self.git_root = None  # a folder that holds OWNER/REPO
        self.heaviest_page = 100  # larger pages of pull requests get a 502
        self.pulls, self.issues, self.comments = {}, {}, []
        self.routes = {}  # (method, path) -> a fault-like function, for anything else
        self.faults, self.requests = [], []
        self._clock = 1_700_000_000
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def environment(self, token=TOKEN):
        return {
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/api/graphql",
            "GH_TOKEN": token,
        }

    def add_pull(self, number, *, merge=None, head="0" * 40, base="main", **fields):
        """`commits`, `reviews`, `files` and `closes` are lists; other names are GraphQL's."""
        self.pulls[number] = self._item(number, f"Pull {number}") | {
            "state": "MERGED",
            "mergedAt": stamp(self._clock),
            "mergeCommit": commit(merge) if isinstance(merge, str) else merge,
            "headRefOid": head,
            "baseRefName": base,
            "baseRefOid": "0" * 40,
            **{name: [] for name in ("commits", "reviews", "files", "closes")},
            **fields,
        }

    def add_issue(self, number, **fields):
        own = {"state": "OPEN", "repository": {"nameWithOwner": self.repository}}
        self.issues[number] = self._item(number, f"Issue {number}") | own | fields

    def change(self, number, **fields):
        self._clock += 60
        item = self.pulls.get(number) or self.issues[number]
        item.update(fields, updatedAt=stamp(self._clock))

    def _item(self, number, title):
        self._clock += 60
        times = dict.fromkeys(("createdAt", "updatedAt"), stamp(self._clock))
        return {"number": number, "title": title, "body": "", "author": user("ada"), **times}

    def answer(self, request):
        self.requests.append(request)
        fault = self.faults.pop(0) if self.faults else None
        if special := fault or self.routes.get((request.method, request.path)):
            return special(request)
        if not request.path.startswith("/api/"):
            return self._git(request)
        given = request.headers.get("authorization")
        if given != f"Bearer {self.token}" and (given or request.path == "/api/graphql"):
            return 401, {"message": "Bad credentials"}, {}
        if request.path == "/api/graphql":
            return self.execute(request)
        if self.private and not given:
            return 404, {"message": "Not Found"}, {}
        return *self._rest(request), {}

    def execute(self, request):
        document, errors = checked(request.body["query"])
        assert not errors, errors
        variables = request.body["variables"]
        if "pullRequests" in request.body["query"] and variables["size"] > self.heaviest_page:
            return 502, b"", {}
        root = {"repository": self._repository}
        result = graphql.execute(schema(), document, root, variable_values=variables).formatted
        for error in result.get("errors", ()):
            error["type"] = error.pop("extensions", {}).get("type")
        return 200, result, {}

    def _repository(self, info, owner, name, **_):
        if f"{owner}/{name}".lower() != self.repository.lower():
            raise failure("NOT_FOUND", "Could not resolve to a Repository.")

        def listing(items):
            def resolve(info, states=None, orderBy=None, **paging):
                chosen = [item for item in items if not states or item["state"] in states]
                assert orderBy in (None, {"field": "UPDATED_AT", "direction": "DESC"})
                if not paging:
                    return {"totalCount": len(chosen)}
                return connection(chosen, lambda i: [i["updatedAt"], i["number"]])(info, **paging)

            return resolve

        return {
            "nameWithOwner": self.repository,
            "pullRequests": listing([self._with_lists(pull) for pull in self.pulls.values()]),
            "pullRequest": lambda info, number: self._with_lists(self.pulls[number]),
            "issues": listing(self.issues.values()),
        }

    def _with_lists(self, pull):
        def resolver(name, wrap):
            entries = pull[name]
            if not isinstance(entries, list):  # null, or an error for GraphQL to report
                return entries
            return lambda info, **paging: connection([e and wrap(e) for e in entries])(
                info, **paging
            )

        return pull | {
            "commits": resolver("commits", lambda entry: {"commit": entry}),
            "reviews": resolver("reviews", dict),
            "files": resolver("files", lambda path: {"path": path}),
            "closingIssuesReferences": resolver(
                "closes", lambda issue: self.issues[issue] if isinstance(issue, int) else issue
            ),
        }

    def _rest(self, request):
        path = request.path.removeprefix("/api/v3").removeprefix(f"/repos/{self.repository}")
        if path == "/user":
            return 200, {"login": "ada", "type": "User"}
        if path in ("/pulls", "/issues"):
            items = [*self.pulls.values(), *(self.issues.values() if path == "/issues" else ())]
            items.sort(key=lambda item: item["updatedAt"], reverse=True)
            described = map(self._described, items)
            state = request.query.get("state", "open")
            return 200, _page([item for item in described if item["state"] == state], request)
        if (found := re.fullmatch(r"/pulls/(\d+)", path)) and int(found[1]) in self.pulls:
            return 200, self._described(self.pulls[int(found[1])])
        if found := re.fullmatch(r"/issues/(?:(\d+)/comments|comments/(\d+))", path):
            return self._comment(request, int(found[1] or found[2]))
        return 404, {"message": "Not Found"}

    def _comment(self, request, number):
        if request.method == "GET":
            return 200, _page([c for c in self.comments if c["issue"] == number], request)
        if self.read_only or "authorization" not in request.headers:
            return 403, {"message": "Resource not accessible by integration"}
        if len(request.body["body"]) > LONGEST_COMMENT:
            return 422, {"message": "Validation Failed"}
        if request.method == "PATCH":
            [comment] = [c for c in self.comments if c["id"] == number]
            comment.update(request.body)
            return 200, comment
        new = len(self.comments) + 1
        page = f"{self.url}/{self.repository}/pull/{number}#issuecomment-{new}"
        author = {"login": "ada", "type": "User"}
        self.comments.append(
            {"id": new, "issue": number, "user": author, "html_url": page, **request.body}
        )
        return 201, self.comments[-1]

    def _described(self, item):
        author = item["author"] or user("ghost")
        suffix = "[bot]" if author["__typename"] == "Bot" else ""
        described = {
            "number": item["number"],
            "title": item["title"],
            "body": item["body"] or None,
            "state": "open" if item["state"] == "OPEN" else "closed",
            "user": {"login": author["login"] + suffix, "type": author["__typename"]},
            "created_at": item["createdAt"],
            "updated_at": item["updatedAt"],
        }
        if item["number"] not in self.pulls:
            return described
        return described | {
            "pull_request": {},
            "html_url": f"{self.url}/{self.repository}/pull/{item['number']}",
            "merged_at": item["mergedAt"] if item["state"] == "MERGED" else None,
            "merge_commit_sha": (item["mergeCommit"] or {}).get("oid"),
            "head": {"sha": item["headRefOid"], "ref": f"pull-{item['number']}"},
            "base": {"sha": item["baseRefOid"], "ref": item["baseRefName"]},
        }

    def _git(self, request):
        expected = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        if self.private and request.headers.get("authorization") != f"Basic {expected}":
            return 401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'}
        if not self.git_root:
            return 404, b"", {}
        variables = {
            "GIT_PROJECT_ROOT": str(self.git_root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": request.path.replace(".git/", "/"),
            "REQUEST_METHOD": request.method,
            "QUERY_STRING": "&".join(map("=".join, request.query.items())),
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
        }
        command = ["env", *map("=".join, variables.items()), "git", "http-backend"]
        output = subprocess.run(command, input=request.body, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), body, headers


def failure(kind, message):
    """As a field's value, makes GraphQL report that field as null with this error."""
    return graphql.GraphQLError(message, extensions={"type": kind})


def _page(items, request):
    size, number = int(request.query.get("per_page", 30)), int(request.query.get("page", 1))
    return items[size * (number - 1) : size * number]


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        address = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        if body and "json" in headers.get("content-type", ""):
            body = json.loads(body)
        query = dict(parse_qsl(address.query))
        answer = self.server.hub.answer(Request(self.command, address.path, query, headers, body))
        if answer is None:
            return
        status, content, extra = answer
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {**extra, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = _handle

    def log_message(self, *_):
        pass
