"""Routes in the graph, as targets, and at another revision."""

import pytest

from repobrain.graph.catalog import Catalog
from repobrain.ingest.revisions import ingested_routing, overlay_at
from repobrain.model.errors import TargetError
from tests.support.graphs import contents
from tests.support.repos import Repo, split_files

FILES = split_files("""
    --- app/users.py
    from fastapi import APIRouter
    router = APIRouter(prefix="/users")

    def find(number):
        return number

    @router.get("/{user_id}")
    def show(user_id):
        return find(user_id)

    @router.delete("/{user_id}")
    def remove(user_id):
        return None
    --- tests/test_users.py
    def test_show(client):
        assert client.get("/users/7")

    def test_remove(client):
        assert client.delete("/users/7")
""")
SHOW = "route:app/users.py::GET /users/{user_id}"
MOVED = {"app/users.py": FILES["app/users.py"].replace('"/users"', '"/people"')}


@pytest.fixture(scope="module")
def project(tmp_path_factory, ingest):
    repo = Repo(tmp_path_factory.mktemp("routes"))
    repo.commit(FILES, "Serve users")
    repo.commit({"app/users.py": FILES["app/users.py"].replace("None", "1")}, "Count removals")
    ingest(repo)
    return repo


@pytest.mark.parametrize(
    "typed", ["GET /users/{id}", "get /users/:id", "GET /users/<int:pk>/", "GET /users/7", SHOW]
)
def test_a_routes_history_is_its_handlers(brain, project, typed):
    found = brain.call("history", project, target=typed)
    assert found["target"]["id"] == SHOW
    assert [commit["subject"] for commit in found["commits"]] == ["Serve users"]


def test_a_path_stands_for_all_of_its_methods(brain, project):
    found = brain.call("impact", project, target="/users/{id}")
    assert sorted(test["name"] for test in found["tests"]) == ["test_remove", "test_show"]
    assert brain.call("experts", project, target="/users/{id}")["experts"]
    assert "def show" in brain.call("source", project, target="GET /users/7")["source"]
    with pytest.raises(TargetError):
        brain.call("impact", project, target="POST /users/7")


def test_search_finds_a_route(brain, project):
    assert SHOW in [hit["id"] for hit in brain.call("search", project, text="get users")["hits"]]


def test_a_change_reaches_a_test_through_its_route(brain, project):
    found = brain.call("impact", project, target="find")
    assert [test["name"] for test in found["tests"]] == ["test_show"]


def test_an_update_equals_a_clean_build_and_an_overlay_the_revision(repo, ingest, database, brain):
    repo.commit(FILES)
    ingest(repo)
    repo.write(MOVED)
    ingest(repo)
    updated = contents(database, repo)
    ingest(repo, rebuild=True)
    assert updated == contents(database, repo)

    folder = brain.home.folder("cache", Catalog(database).checkout_at(repo.root).id)
    before = overlay_at(folder, repo.root, "HEAD")
    assert ("CALLS", "function:tests/test_users.py::test_show", SHOW, 2, "request") in before.links[
        "tests/test_users.py"
    ]
    lost = ingested_routing(folder).unserved_since(before.routing)
    assert [one.request for one in lost] == ["GET /users/7", "DELETE /users/7"]


def test_renaming_a_resolver_breaks_the_operations_that_select_it(repo, query):
    schema = (
        "import graphene\nclass Query(graphene.ObjectType):\n    def resolve_posts(self): ...\n"
    )
    repo.commit({"schema.py": schema, "web/feed.graphql": "query Feed {\n  posts { id }\n}\n"})
    callers = query("impact", repo, target="graphql Query.posts")["callers"]
    assert [caller["path"] for caller in callers] == ["web/feed.graphql"]
    repo.write({"schema.py": schema.replace("posts", "entries")})
    (broken,) = query("impact", repo, diff="HEAD")["broken"]
    assert (broken["path"], broken["line"], broken["certain"]) == ("web/feed.graphql", 2, True)


def test_a_first_kotlin_file_is_linked_to_the_java_that_was_there(repo, ingest, query):
    ingest(repo.write({"Tariff.java": "class Tariff { static int rate() { return 1; } }"}))
    repo.write({"Cab.kt": "fun fare(): Int = Tariff.rate()\n"})
    assert [c["name"] for c in query("impact", repo, target="Tariff.rate")["callers"]] == ["fare"]
