"""What is derived from a checkout is made once for each of its states."""

from repobrain.analysis.languages import conventions_of
from repobrain.graph import names
from repobrain.graph.catalog import Catalog
from repobrain.graph.schema import read_meta
from repobrain.queries.reader import Reader
from repobrain.queries.snapshot import derived
from tests.support.repos import Repo


def test_each_checkout_has_its_own_and_a_new_state_gets_the_last(brain, database, ingest, tmp_path):
    made = []

    @derived
    def serial(reader, earlier):
        made.append(earlier)
        return len(made)

    def reader_of(repo):
        graph = database.graph(names.code_graph(ingest(repo)["id"]))
        checkout = Catalog(database).checkout_at(repo.root)
        return Reader(brain.home, graph, read_meta(graph), checkout, conventions_of)

    shop, blog = (Repo(tmp_path / name).write({"a.py": "x = 1\n"}) for name in ("shop", "blog"))
    assert [serial(reader_of(repo)) for repo in (shop, blog, shop, blog)] == [1, 2, 1, 2]
    edited = reader_of(shop.write({"a.py": "y = 2\n"}))
    assert serial.latest(edited) == 1
    assert (serial(edited), made) == (3, [None, None, 1])
