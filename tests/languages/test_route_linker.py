"""The linker, on records that any language could report."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.analysis.routes.linker import Routing
from repobrain.analysis.routes.patterns import fit, from_regex, normalized, parse_url, with_gaps
from repobrain.model.routes import UNKNOWN, Constant, Endpoint, Mount, Request, Router, Slot

PREFIX = Slot("constant", "variable:config.go::Prefix")
SERVER = [
    Constant(PREFIX.name, ("/api",)),
    Router("users", ("/users",)),
    Mount("root", "users", (PREFIX,)),
    Mount("users", "root"),  # a cycle
    *(
        Endpoint("users", "http", ("GET",), (pattern,), (f"function:server.go::f{line}",), line)
        for line, pattern in enumerate(["/:id", "/me", "/:id/files/*", "/:id/tags/:tag?"])
    ),
]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ((PREFIX, "/users/me/"), "/me"),
        (("/api/users/", UNKNOWN), "/{id}"),
        (("/api/users/{user_id}",), "/{id}"),
        (("http://localhost:8000/api/users/7/files/a/b.txt?x=1",), "/{id}/files/{:rest}"),
        (("/api/users/7/tags",), "/{id}/tags/{tag:optional}"),
        ((UNKNOWN, "/users/me"), "?/me"),
        (("/users/me",), "?/me"),
        (("https://example.com/api/users/me",), "?/me"),
        (("https://example.com/users/me",), ""),
        (("/api/orders/7",), ""),
        ((UNKNOWN,), ""),
        ((UNKNOWN, "/", UNKNOWN), ""),
    ],
)
def test_a_request_from_another_language(target, expected):
    request = Request("function:web/a.ts::load", "http", "GET", target, 1)
    routing = Routing({"server.go": SERVER, "web/a.ts": [request]})
    found = [
        ("?" if link.type == "MAY_CALL" else "") + link.target.partition("GET /api/users")[2]
        for link in routing.links.get("web/a.ts", ())
    ]
    assert " ".join(found) == expected
    assert bool(routing.unserved()) != bool(expected)


def test_of_equal_routes_the_nearest_is_meant_and_many_are_none():
    def application(n):
        return [Endpoint("", "http", (), ("/ping",), (f"function:app{n}/main.py::ping",), 1)]

    facts = {f"app{n}/main.py": application(n) for n in range(20)}
    for path in ("app3/test.py", "other/test.py"):
        facts[path] = [Request(f"file:{path}", "http", "GET", ("/ping",), 1)]
    links = Routing(facts).links
    assert [link.target for link in links["app3/test.py"]] == ["route:app3/main.py::ANY /ping"]
    assert "other/test.py" not in links


@pytest.mark.parametrize("spelling", ["{id}", "<id>", "<slug:id>", ":id", "[id]", "{id:[a-z]{2}}"])
def test_spellings_of_a_parameter(spelling):
    assert normalized(f"/users/{spelling}/tags") == "/users/{id}/tags"


def test_a_regex_as_a_pattern():
    assert from_regex(r"^a/(?P<year>[0-9]+)/([^/]+)\.txt/?$") == "a/{year:int}/{}.txt/"


@given(st.lists(st.sampled_from(["a", "b.c", ":x", "<int:y>", "{z}.json", "*"]), max_size=5))
def test_a_pattern_fits_its_own_urls(segments):
    pattern = normalized("/".join(["/root", *segments]))
    found = fit(pattern, parse_url(with_gaps(pattern)))
    assert found.is_whole
    assert found.is_certain
