"""A server logs queries with their parameters, and `forget` clears those logs."""

import time

from tests.support import servers
from tests.support.brain import Brain
from tests.support.shop import build_shop


def logged(admin):
    streams = [admin.xrange(key) for key in admin.keys("telemetry*")]
    slow = [admin.execute_command("GRAPH.SLOWLOG", g) for g in admin.execute_command("GRAPH.LIST")]
    return repr([streams, slow]).lower()


def test_forget_clears_a_servers_query_logs(tmp_path):
    shop = build_shop(tmp_path / "shop")
    with servers.node(tmp_path) as admin:
        server = {"REPOBRAIN_DB_URL": admin.url, "REPOBRAIN_DB_PASSWORD": servers.PASSWORD}
        person = Brain(tmp_path / "home", **server)
        try:
            stored = person.json("remember", "Zanzibar pays double.", cwd=shop)
            servers.await_true(lambda: "zanzibar" in logged(admin))
            # These queries, the copy into the code graph among them, are not yet in the streams.
            person.run("cypher", "MATCH (m:Memory) RETURN m.id", cwd=shop)
            person.run("memory", "forget", stored["memory"]["id"], cwd=shop)
        finally:
            person.stop()
        time.sleep(3.5)
        assert "zanzibar" not in logged(admin)
