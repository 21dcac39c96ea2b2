"""No parse runs in the service without a limit."""

from contextlib import closing

import psutil
import pytest

from repobrain.analysis import parser_pool
from repobrain.analysis.languages import arguments_of, language_of
from repobrain.cli.main import PARSER_ARGUMENTS
from repobrain.memory.staleness import Code
from repobrain.memory.subjects import given
from repobrain.model.errors import ParseError
from repobrain.system.client import control
from tests.support.brain import COMMAND

CART = "fun total() = 1\nval rate = 2\n"
HALF_TYPED = f"{CART}\n@Composable"
# Without its mending, Kotlin's grammar never returns from HALF_TYPED.
UNMENDED = (
    "from repobrain.analysis.languages.kotlin import Kotlin; del Kotlin.mended;"
    "from repobrain.analysis.parser_pool import serve_parses; serve_parses()"
)


@pytest.fixture
def pool():
    def use(command, **options):
        parser_pool.parse_in(made := parser_pool.ParserPool(command, **options))
        return closing(made)

    yield use
    parser_pool.parse_in(None)


def test_the_pool_gives_what_a_parse_in_place_gives(pool):
    python, source = language_of("a.py"), b"def f(a, b=1):\n    return g(a, k=b)\n"

    def results():
        parsed = python.parse("a.py", source).definitions
        return parsed, python.changes("a.py", b"", source), arguments_of("a.py", source, 2, ["g"])

    in_place = results()
    with pool([*COMMAND, *PARSER_ARGUMENTS]):
        assert results() == in_place


def test_a_stuck_parse_is_ended_and_its_code_is_not_called_deleted(pool, repo, database):
    graph = database.graph("absent")
    repo.commit({"Stuck.kt": CART})
    subject = given(Code(repo.root, graph), "Stuck.kt::total", repo.root)
    repo.write({"Stuck.kt": HALF_TYPED})
    with pool([COMMAND[0], "-c", UNMENDED], seconds=1):
        with pytest.raises(ParseError):
            language_of("Stuck.kt").parse("Stuck.kt", HALF_TYPED.encode())
        assert Code(repo.root, graph).look(subject).state == "changed"
        assert language_of("a.py").parse("a.py", b"x = 1").definitions[0].name == "x"


def test_the_service_parses_elsewhere_and_reads_half_typed_kotlin(brain, repo):
    repo.commit({"Cart.kt": CART})
    brain.call("remember", repo, text="Totals are in cents.", about=["Cart.kt::total"])
    repo.write({"Cart.kt": HALF_TYPED})
    [memory] = brain.json("memory", "list", cwd=repo)["memories"]
    assert not memory["stale"]
    service = psutil.Process(control(brain.home, "status")["pids"][0])
    commands = (child.as_dict(["cmdline"], ())["cmdline"] for child in service.children())
    assert any(command[-2:] == PARSER_ARGUMENTS for command in commands)
