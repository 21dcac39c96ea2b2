"""A language written for the released Python interface still plugs in."""

from tests.support.brain import Brain

PROGRAM = '''
import marshal

import repobrain.ingest.languages
import repobrain.ingest.languages.ledger
from repobrain.ingest.languages import LANGUAGES, conventions_of, language_of
from repobrain.ingest.languages.ledger import Ledger, record
from repobrain.ingest.languages.rounds import Rounds
from repobrain.model.code import Conventions, Definition, Link, ParsedFile, Symbol, SymbolChange
from repobrain.model.ids import LABELS, kind_of, label_of, path_of, split_key, symbol_id


class Calls:
    """A `Program` for `Rounds`. Each line is a unit: a name, and the names that it calls."""

    rounds = 2

    def __init__(self, ledger):
        self.lines = lambda path: marshal.loads(ledger.source(path))

    def schedules(self, path):
        return [0b11] * len(self.lines(path))

    def run(self, path, unit, read):
        name, *called = self.lines(path)[unit]
        own = symbol_id("function", path, name)
        found = [value[0] for each in called for value in read(("names::", each))]
        links = [("CALLS", own, target, unit + 1, "direct") for target in found]
        return {(("names::", name), (own,))}, links if "." in name else []


class Toy:
    name, extensions, version, conventions = "Toy", (".toy",), 1, Conventions("toy test")
    is_config = is_test_file = lambda self, path: False
    skip_reason = lambda self, path, source: ""
    decode = lambda self, source: source.decode()

    def parse(self, path, source):
        lines = [line.split() for line in self.decode(source).splitlines()]
        definitions = tuple(
            Definition(
                "function" if "." in name else "class",
                *(name.rpartition(".")[2], name, name, name, n, n, n, " ".join(rest) + "!", ""),
            )
            for n, (name, *rest) in enumerate(lines, 1)
        )
        return ParsedFile(definitions, marshal.dumps(lines))

    def changes(self, path, before, after):
        added = self.parse(path, after).definitions
        return [SymbolChange(None, Symbol(d.kind, d.key, d.hash, "")) for d in added]

    def resolve(self, update):
        ledger = Ledger(update.store, "toy_")
        ledger.replace_sources(update.changed, update.removed)
        rounds = Rounds(Calls(ledger), None)
        for path in ledger.paths():
            rounds.start(path)
        rounds.play(lambda _, writes: writes)
        for path, reads in rounds.take_reads().items():
            ledger.save_file(record(path, [], [], reads))
        return {
            path: [Link(*row) for unit in units.values() for row in unit.links]
            for path, units in rounds.awake.items()
        }


repobrain.ingest.languages.LANGUAGES = (*LANGUAGES, Toy())
assert language_of("a.toy").name == "Toy" and conventions_of("a.toy").test_runner == "toy test"
METHOD = symbol_id("function", "a.toy", "Cart.add")
assert (kind_of(METHOD), path_of(METHOD)) == ("function", "a.toy")
assert split_key(METHOD) == ("Cart", "add") and label_of(METHOD) == LABELS["function"]
'''


def test_a_language_from_outside_is_ingested_and_asked_about(repo, tmp_path):
    repo.commit({"shop.toy": "Cart\nCart.add\nTill\nTill.scan Cart.add\n"})
    (tmp_path / "sitecustomize.py").write_text(PROGRAM)  # so that every process has it
    brain = Brain(tmp_path / "home", PYTHONPATH=str(tmp_path))
    try:
        assert brain.json("ingest", ".", cwd=repo)["counts"]["calls"] == 1
        rows = brain.json("cypher", "MATCH (n:Function) RETURN n.id AS id", cwd=repo)["rows"]
        assert len(rows) == 2
        callers = brain.json("impact", "Cart", cwd=repo)["callers"]
        assert [caller["local"] for caller in callers] == ["Till.scan"]
    finally:
        brain.stop()
