"""Which tests `impact` selects, and in what order, on the real engine."""

import pytest

from repobrain.queries.reach.calls import LARGE_WALK
from tests.support.repos import Repo

PROJECT = """
--- shop/fields.py
class Field:
    def load(self):
        return self.convert()
    def convert(self): ...
class Email(Field):
    def convert(self):
        return check_address()
    def __reduce__(self): ...
class Number(Field):
    def convert(self): ...
def check_address(): ...
def unused(): ...
def example(): ...
--- shop/web.py
from library import Client
class App:
    def __call__(self):
        handle()
def handle():
    one()
def one():
    two()
def two():
    three()
def three():
    price()
def price(): ...
def client():
    return Client(App())
--- tests/test_fields.py
from shop.fields import Email, Number, example
EXAMPLE = example()
def test_email():
    Email().load()
def test_number():
    Number().load()
--- tests/test_web.py
import unittest
import pytest
from shop import web
@pytest.fixture
def client():
    return web.client()
def test_a_request(client):
    client.get("/")
def test_handle():
    web.handle()
def test_zero():
    web.price()
class PriceMixin:
    def test_shared(self):
        web.three()
class ShopTests(PriceMixin, unittest.TestCase): ...
"""


@pytest.fixture(scope="module")
def selected(brain, tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("selection"))
    repo.commit(PROJECT)
    brain.run("ingest", ".", cwd=repo)
    return lambda target: brain.call("impact", repo, target=target, limit=0)["tests"]


def names(tests):
    return [test["name"] for test in tests]


def test_the_surest_come_first_at_any_depth(selected):
    tests = selected("price")
    assert names(tests) == ["test_zero", "test_shared", "test_handle", "test_a_request"]
    assert [test["resolved"] for test in tests] == [True, True, True, False]
    assert tests[-1]["through_outside"]


def test_an_override_needs_a_test_that_meets_its_class(selected):
    assert names(selected("check_address")) == ["test_email"]


def test_a_special_method_selects_the_tests_that_make_its_object(selected):
    (test,) = selected("Email.__reduce__")
    assert (test["name"], test["resolved"]) == ("test_email", False)


def test_code_that_runs_on_import_selects_the_tests_of_that_file(selected):
    assert names(selected("example")) == ["test_email", "test_number"]


def test_a_walk_too_large_to_read_node_by_node(brain, repo):
    tests = "".join(f"def test_{n}():\n    middle()\n" for n in range(LARGE_WALK + 1))
    repo.commit(
        {
            "app.py": "def core(): ...\ndef middle():\n    core()\nmiddle()\n",
            "test_app.py": f"from app import middle\n{tests}def test_last():\n    test_7()\n",
        }
    )
    result = brain.call("impact", repo, target="core", limit=0)
    assert len(result["tests"]) == LARGE_WALK + 2
    assert [step["to"] for step in result["tests"][-1]["chain"]] == ["test_7", "middle", "core"]
    assert [caller["line"] for caller in result["callers"]] == [2, 4]


def test_unused_code_selects_nothing(selected):
    assert selected("unused") == []


def test_calls_that_the_service_remembers_follow_every_edit(brain, ingest, repo):
    many = "".join(f"def test_{n}():\n    middle()\n" for n in range(LARGE_WALK + 1))
    middle = "from leaf import leaf\ndef middle():\n    leaf()\n"
    direct = "from leaf import leaf\ndef test_direct():\n    leaf()\n"
    repo.commit(
        {
            "leaf.py": "def leaf(): ...\n",
            "middle.py": middle,
            "test_many.py": "from middle import middle\n" + many,
        }
    )
    ingest(repo)

    def after(edit):
        repo.write(edit)
        found = brain.json("impact", "leaf", cwd=repo)
        return found["totals"]["tests"], [caller["call_line"] for caller in found["callers"]]

    assert after({}) == (LARGE_WALK + 1, [3])
    assert after({"test_direct.py": direct}) == (LARGE_WALK + 2, [3])
    assert after({"middle.py": "\n" + middle}) == (LARGE_WALK + 2, [4])
    assert after({"test_direct.py": None}) == (LARGE_WALK + 1, [4])
    assert after({"middle.py": "def middle(): ...\n"}) == (0, [])


def test_the_next_service_starts_from_what_the_last_one_read(own_brain, repo):
    many = "".join(f"def test_{n}():\n    leaf()\n" for n in range(LARGE_WALK + 1))
    direct = "from leaf import leaf\ndef test_direct():\n    leaf()\n"
    repo.commit({"leaf.py": "def leaf(): ...\n", "test_many.py": "from leaf import leaf\n" + many})
    repo.commit({"notes.txt": "leaf hunter2secret\n"})

    def after_a_break(edit):
        own_brain.stop()
        repo.write(edit)
        found = own_brain.call("impact", repo, target="leaf")
        read_all = any("ID(m)" in query for query in found["queries"])
        spelled = {match["path"] for match in found["text_matches"] if "txt" in match["path"]}
        return found["totals"]["tests"] - LARGE_WALK, spelled, read_all

    assert after_a_break({}) == (1, {"notes.txt"}, True)
    assert after_a_break({"test_direct.py": direct, "notes.txt": "gone\n"}) == (2, set(), False)
    assert after_a_break({"notes.txt": "leaf hunter2secret\n"}) == (2, {"notes.txt"}, False)
    own_brain.stop()
    kept = sorted(own_brain.home.root.glob("cache/*/*.kept"))
    assert [file.name for file in kept] == ["edges.kept", "words.kept"]
    for file in kept:
        content = file.read_bytes()
        assert b"hunter2" not in content
        file.write_bytes(content[: len(content) // 2])
    assert after_a_break({}) == (2, {"notes.txt"}, True)


def test_tests_that_are_left_out_for_their_doubt_are_counted(repo, query):
    code = "class Till:\n    def ring(self): ...\nclass Shop:\n    def shut(self, x): x.ring()\n"
    sure = "".join(f"def test_{n}(): Till().ring()\n" for n in range(31))
    tests = f"from shop import Till\n{sure}def test_far(unknown): unknown.shut()\n"
    repo.commit({"shop.py": code, "test_shop.py": tests})
    found = query("impact", repo, target="Till.ring")
    assert found["totals"]["tests"] == 31
    assert any("1 more test " in spot for spot in found["blind_spots"])


def many(template, count=40):
    return "".join(template.replace("#", str(n)) for n in range(count))


def test_a_method_for_a_librarys_interface_selects_the_tests_that_make_its_type(query, repo):
    repo.commit("""
        --- gzip.go
        package web
        type writer struct{ http.ResponseWriter }
        func (w *writer) Write(p []byte) (int, error) { return 0, nil }
        func Wrap(w http.ResponseWriter) http.ResponseWriter { return &writer{w} }
        --- gzip_test.go
        package web
        func TestWrap(t *testing.T) { Wrap(nil) }
        func TestOther(t *testing.T) {}
        """)
    assert names(query("impact", repo, target="writer.Write")["tests"]) == ["TestWrap"]


def test_an_inherited_test_runs_a_subclasss_set_up_and_goes_by_that_class(query, repo):
    repo.commit("""
        --- src/main/java/Parser.java
        interface Parser { void parse(); }
        class Gnu implements Parser { public void parse() {} }
        --- src/test/java/Base.java
        abstract class Base { Parser parser; @Test void shared() { parser.parse(); } }
        class GnuTest extends Base { @BeforeEach void setUp() { parser = new Gnu(); } }
        class OtherTest { Parser parser; @Test void foreign() { parser.parse(); } }
        class OwnTest { @Test void own() { new Gnu().parse(); } }
        """)
    tests = query("impact", repo, target="Gnu.parse")["tests"]
    assert [test["node_ids"] for test in tests] == [["OwnTest#own"], ["GnuTest#shared"]]


def test_a_helper_that_is_named_like_a_test_is_followed(query, repo):
    spec = "describe 'a' do\n def test_app(x = 1)\n  cut\n end\n it 'b' do\n  test_app\n end\nend\n"
    repo.commit({"lib/a.rb": "def cut\nend\n", "test/spec_a.rb": spec})
    (test,) = query("impact", repo, target="cut")["tests"]
    assert (test["node_id"], test["runner"]) == ("test/spec_a.rb:5", "bundle exec minitest")


def test_a_static_initialiser_and_to_string_do_not_select_every_test(query, repo):
    repo.commit(f"""
        --- src/main/java/p/Item.java
        package p;
        public class Item {{
            static final int RATE = rate();
            static int rate() {{ return 1; }}
            public static int tax() {{ return RATE; }}
            public static Item make() {{ return new Item(); }}
            @Override public String toString() {{ return "item"; }}
        }}
        --- src/test/java/q/ItemTest.java
        package q;
        import p.Item;
        class ShopTest {{
            @Test void taxed() {{ Item.tax(); }}
            @Test void shown() {{ Item.make().toString(); }}
            @Test void joined() {{ String text = "" + new Item(); }}
        }}
        --- src/test/java/q/OtherTest.java
        package q;
        import p.Item;
        class OtherTest {{ {many("@Test void other#() { Item.make(); } ")} }}
        """)
    assert names(query("impact", repo, target="Item.rate")["tests"]) == ["taxed"]
    assert names(query("impact", repo, target="Item.toString")["tests"]) == ["shown", "joined"]


def test_a_common_name_needs_a_test_that_meets_its_class(query, repo):
    others = many("  def test_other#\n    thing.get\n  end\n")
    own = "  def test_own\n    [Files.new].first.get\n  end\n"
    files = "class Files\n  def get\n  end\nend\n"
    repo.commit({"lib/files.rb": files, "test/a_test.rb": f"class ATest\n{own}{others}end\n"})
    assert names(query("impact", repo, target="Files.get")["tests"]) == ["test_own"]


def test_a_list_of_exports_runs_nothing(query, repo):
    test = 'const {{ {0} }} = require("./shop");\nit("{0}s", () => {{ {0}(); }});\n'
    shop = "function pay() {}\nfunction ship() {}\nmodule.exports = { pay, ship };\n"
    repo.commit({"shop.js": shop} | {f"{n}.test.js": test.format(n) for n in ("pay", "ship")})
    assert [t["path"] for t in query("impact", repo, target="pay")["tests"]] == ["pay.test.js"]


def test_a_test_that_spells_the_edited_value_comes_first(query, repo):
    tests = many("def test_#():\n    assert status(#)\n", 9)
    tests += "def test_z():\n    assert status(0) == 405\n"
    source = "def status(x):\n    return 200 if x else 405\n"
    repo.commit({"a.py": source, "test_a.py": f"from a import status\n{tests}"})
    repo.write({"a.py": source.replace("405", "400")})
    assert names(query("impact", repo, diff="HEAD")["tests"])[0] == "test_z"


def test_the_commands_of_a_cut_list_still_run_every_test(query, repo):
    tests = many("def test_#():\n    f()\n", 150)
    repo.commit({"a.py": "def f(): ...\n", "test_a.py": f"from a import f\n{tests}"})
    first, suite = query("impact", repo, target="f")["commands"]
    assert (first["stage"], suite["argv"][1:], suite["tests"]) == ("first", ["-m", "pytest"], 150)
