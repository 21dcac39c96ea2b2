"""What differs between servers: the commands that they allow, their cap on rows, and shards."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from repobrain.graph import names
from repobrain.graph.access import open_server
from repobrain.graph.catalog import Catalog
from repobrain.graph.locks import Lock
from repobrain.graph.schema import read_meta
from repobrain.model.errors import EngineError, QueryError
from repobrain.system.settings import Settings
from tests.support import servers
from tests.support.brain import Brain
from tests.support.lengths import release_only
from tests.support.servers import PASSWORD, ROW_CAP
from tests.support.shop import build_shop


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    with servers.node(tmp_path_factory.mktemp("cloud")) as admin:
        yield admin


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with servers.cluster(tmp_path_factory.mktemp("cluster")) as admins:
        yield admins


@pytest.fixture
def person(tmp_path):
    brain = Brain(tmp_path / "person", REPOBRAIN_DB_PASSWORD=PASSWORD)
    yield brain
    brain.stop()


def opened(person, admin):
    return closing(open_server(person.home, Settings(admin.url, PASSWORD)))


@pytest.fixture(params=["cloud", "cluster"])
def server(request, person, cloud, nodes):
    with opened(person, cloud if request.param == "cloud" else nodes[0]) as database:
        yield database


def test_a_lock_has_one_holder(server):
    counter = server.graph("counter")
    counter.write("CREATE (:Count {n: 0})")

    def count(_):
        with server.lock("counter", 600):
            [row] = counter.read("MATCH (c:Count) RETURN c.n AS n")
            counter.write("MATCH (c:Count) SET c.n = $n", n=row["n"] + 1)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(count, range(60)))
    assert counter.read("MATCH (c:Count) RETURN c.n AS n") == [{"n": 60}]


def test_a_lock_lapses_and_its_late_holder_does_not_free_the_next(server):
    first, second, third = (Lock(server.redis, "lapsing") for _ in range(3))
    assert first.take(1) and not second.take(60)
    time.sleep(1.1)
    assert second.take(60)
    first.release()
    assert not third.take(60)
    second.release()
    assert third.take(60)


def test_the_lock_and_that_of_format_1_exclude_each_other(person, cloud):
    key = "repobrain:lock:mixed"
    with opened(person, cloud) as database:
        with database.lock("mixed"):
            assert not cloud.set(key, "older", nx=True, px=60_000)
        assert cloud.set(key, "older", nx=True, px=60_000)
        assert not Lock(database.redis, "mixed").take(60)


@pytest.mark.parametrize("size", [ROW_CAP, 2 * ROW_CAP + 1])
def test_a_result_is_whole_and_in_order_past_the_cap(server, size):
    graph = server.graph(names.CATALOG)
    rows = graph.read("UNWIND range(1, $size) AS n RETURN n, n % 2 ORDER BY n DESC", size=size)
    assert rows == [{"n": n, "n % 2": n % 2} for n in range(size, 0, -1)]


def test_a_result_that_cannot_be_had_whole_is_an_error(server):
    with pytest.raises(QueryError, match="10,000 rows"):
        server.graph(names.CATALOG).read("UNWIND range(0, 20000) AS n RETURN *")


@release_only
def test_a_low_cap_changes_no_answer(person, tmp_path, own_brain, ingested_shop):
    questions = [
        ("impact", "round_cents"),
        ("critical",),
        ("cypher", "MATCH (a)-[e]->(b) RETURN a.id, type(e), b.id ORDER BY a.id, type(e), b.id"),
    ]
    with servers.node(tmp_path, row_cap=2) as admin:
        person.environment["REPOBRAIN_DB_URL"] = admin.url
        for who in (person, own_brain):
            who.run("ingest", ".", cwd=ingested_shop)
        for question in questions:
            capped, whole = (who.json(*question, cwd=ingested_shop) for who in (person, own_brain))
            assert capped == whole


def test_a_forbidden_command_is_named(person, tmp_path):
    with servers.node(tmp_path) as admin:
        admin.execute_command("ACL SETUSER", "cloud", "-graph.config", "-rename")
        with opened(person, admin) as database:
            catalog = database.graph(names.CATALOG)
            assert len(catalog.read("UNWIND range(0, $n) AS n RETURN n", n=ROW_CAP)) == ROW_CAP + 1
            with pytest.raises(EngineError, match=r"does not allow.*rename"):
                catalog.replace(database.graph("other"))


def test_each_projects_graphs_lie_on_one_shard(person, nodes, tmp_path):
    person.environment["REPOBRAIN_DB_URL"] = nodes[1].url
    shop = build_shop(tmp_path / "shop")
    shop.git("clone", "-q", ".", tmp_path / "clone")
    person.run("remember", "`charge` must log.", cwd=shop)
    for folder, *flags in ((shop,), (tmp_path / "clone",), (shop, "--rebuild")):
        person.run("ingest", ".", *flags, cwd=folder)
    with opened(person, nodes[2]) as database:
        project = Catalog(database).checkout_at(shop.root.resolve()).project
    held = [admin.keys(f"repobrain:*{project}*") for admin in nodes]
    assert sorted(map(len, held)) == [0, 0, 3]
    assert names.memory_graph(project) in max(held)
    person.run("repos", "remove", shop.root, cwd=shop)
    assert sum(len(admin.keys(f"repobrain:*{project}*")) for admin in nodes) == 2


@release_only
def test_what_a_single_server_stored_opens_on_a_cluster(person, tmp_path):
    shop = build_shop(tmp_path / "shop")
    with servers.node(tmp_path) as single, servers.cluster(tmp_path) as shards:
        person.environment["REPOBRAIN_DB_URL"] = single.url
        code = names.code_graph(person.json("ingest", ".", cwd=shop)["id"])
        person.run("remember", "`charge` must log.", cwd=shop)
        for key in single.keys("repobrain:*"):
            slot = shards[0].cluster("KEYSLOT", key)
            shards[(slot * 3 + 2) // 16384].restore(key, 0, single.dump(key))
        person.environment["REPOBRAIN_DB_URL"] = shards[0].url
        with opened(person, shards[0]) as database:
            assert read_meta(database.graph(code))
        person.run("ingest", ".", "--rebuild", cwd=shop)
        [memory] = person.json("impact", "charge", cwd=shop)["memories"]
        assert memory["text"] == "`charge` must log."
        assert [key for admin in shards for key in admin.keys("repobrain:code:*")] == [code]
        shards[0].shutdown(nosave=True)
        assert "No local data was used" in person.run("recall", "x", cwd=shop, code=1).stderr
