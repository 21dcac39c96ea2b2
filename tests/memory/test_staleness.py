import pytest

from repobrain.memory.records import Subject
from repobrain.memory.staleness import Code
from repobrain.model.errors import TargetError

PRICE = "def net_price(gross, rate):\n    tax = gross * rate\n    return round(gross - tax, 2)\n"
OTHER = "def unrelated():\n    return 1\n"


@pytest.fixture
def fact(notes, repo):
    repo.commit({"shop/prices.py": PRICE + OTHER})
    return notes.say("`net_price` rounds to cents.")


def test_reformatting_and_neighbours_leave_it_fresh(notes, repo, fact):
    reformatted = PRICE.replace("(gross, rate)", "(\n    gross,\n    rate,\n)") + "# note\n"
    repo.commit({"shop/prices.py": OTHER.replace("1", "2") + reformatted})
    assert [s["state"] for s in notes.get(fact)["about"]] == ["fresh"]


def test_an_edit_names_its_commit_and_a_revert_heals(notes, repo, fact):
    repo.commit({"shop/prices.py": PRICE}, "Drop a helper")
    edit = repo.commit({"shop/prices.py": PRICE.replace("2)", "3)")}, "Keep mills")
    repo.commit({"shop/prices.py": PRICE.replace("2)", "3)") + OTHER}, "Later")
    memory = notes.get(fact)
    assert memory["stale"] and edit[:8] in memory["stale_reason"]
    repo.commit({"shop/prices.py": PRICE})
    assert not notes.get(fact)["stale"]


def test_an_uncommitted_edit_counts_and_can_be_confirmed(notes, repo, fact):
    repo.write({"shop/prices.py": PRICE.replace("2)", "3)")})
    assert notes.get(fact)["stale"] and notes.get(fact)["about"][0]["commit"] is None
    assert not notes.call("revise_memory", id=fact, action="confirm")["memory"]["stale"]


def test_a_move_is_followed_and_a_deletion_is_named(notes, repo, fact):
    repo.commit({"shop/prices.py": OTHER, "shop/tax.py": PRICE})
    (subject,) = notes.get(fact)["about"]
    assert (subject["id"], subject["state"]) == ("function:shop/tax.py::net_price", "fresh")
    deletion = repo.commit({"shop/tax.py": None})
    assert f"was deleted in {deletion[:8]}" in notes.get(fact)["stale_reason"]


def test_any_language_works_without_an_ingest(notes, repo):
    source = "package a\n\nfunc Dial(a string) int {\n\treturn 1\n}\n\nfunc Hang() {\n\tx()\n}\n"
    repo.commit({"net.go": source, "app.toml": "port = 1\n"})
    function, file = notes.say("It blocks.", about="Dial"), notes.say("See app.toml for ports.")
    repo.commit({"net.go": source.replace("x()", "y()"), "app.toml": "port = 1\r\n"})
    assert not notes.get(function)["stale"] and not notes.get(file)["stale"]
    repo.commit({"net.go": source.replace("1", "2"), "app.toml": "port = 2\n"})
    assert notes.get(function)["stale"] and notes.get(file)["stale"]


@pytest.mark.parametrize(
    ("path", "about"), [("app.toml", "app.toml"), ("net.swift", "dial"), ("a.py", "a.py")]
)
def test_cypher_sees_an_edit_with_or_without_a_grammar(brain, notes, repo, path, about):
    files = {"app.toml": "port = 1\n", "net.swift": "func dial() {\n  use(1)\n}\n", "a.py": OTHER}
    repo.commit(files)
    brain.json("ingest", cwd=repo)
    notes.say("It must stay as it is.", about=about)
    for digit, stale in (("1", False), ("2", True), ("3", True), ("1", False)):
        repo.write({path: files[path].replace("1", digit)})
        rows = notes.call("cypher", query="MATCH (m:Memory) RETURN m.stale AS stale")["rows"]
        assert rows == [{"stale": stale}]


@pytest.mark.parametrize(
    ("about", "subject"),
    [
        ("a.py::load", "function:a.py::load"),
        ("a.py::Box::load[empty]", "function:a.py::Box.load"),
        ("'Box.load()'", "function:a.py::Box.load"),
        ("a.py#L3", "function:a.py::Box.load"),
        ("function:a.py::Box.load", "function:a.py::Box.load"),
        ("PR #7", "pr:7"),
        ("pr:7", "pr:7"),
        ("https://github.com/o/r/pull/7/files", "pr:7"),
    ],
)
def test_a_target_is_spelled_as_for_questions_and_needs_no_graph(notes, repo, about, subject):
    repo.commit({"a.py": "def load(): pass\nclass Box:\n    def load(self): pass\n"})
    assert [s["id"] for s in notes.get(notes.say("Slow.", about=about))["about"]] == [subject]


def test_an_unclear_target_stores_nothing(notes, repo):
    repo.commit({"a.py": OTHER, "b.py": OTHER})
    with pytest.raises(TargetError, match=r"a\.py::unrelated and b\.py::unrelated"):
        notes.say("Slow.", about="unrelated")
    with pytest.raises(TargetError, match="Nothing in this repository"):
        notes.say("Slow.", about="../outside.py")
    assert notes.active() == set()


def test_a_file_tells_which_function_is_meant(notes, repo):
    repo.commit({"a.py": OTHER, "b.py": OTHER})
    assert notes.get(notes.say("`unrelated` is slow."))["about"] == []
    (subject,) = notes.get(notes.say("`unrelated` in b.py is pure."))["about"]
    assert subject["id"] == "function:b.py::unrelated"


def test_memories_appear_in_answers_and_in_cypher_until_forgotten(brain, notes, repo, fact):
    repo.commit({"shop/prices.py": OTHER, "shop/tax.py": PRICE})
    brain.run("ingest", ".", "--no-github", cwd=repo)
    for tool in ("impact", "history", "experts"):
        assert [m["id"] for m in notes.call(tool, target="net_price")["memories"]] == [fact]
    walk = (
        "MATCH (t:Tool)-[:RAN]->(:Session)-[:CAPTURED]->(m:Memory)-[:ABOUT]->(f:Function) "
        "RETURN t.name AS tool, m.id AS id, f.path AS path"
    )
    found = [{"tool": "cli", "id": fact, "path": "shop/tax.py"}]
    assert notes.call("cypher", query=walk)["rows"] == found
    brain.run("ingest", ".", "--no-github", "--rebuild", cwd=repo)
    assert notes.call("cypher", query=walk)["rows"] == found
    notes.call("forget", id=fact)
    assert notes.call("cypher", query=walk)["rows"] == []


def test_a_newer_parser_leaves_a_memory_of_uncommitted_code_fresh(repo):
    head = repo.commit({"a.ts": "function f() { return 1 }\n"})
    code = Code(repo.write({"a.ts": "function f() { return 2 }\n"}).root.resolve(), None)
    (now,) = code.prints("a.ts")
    subject = Subject(id=now.id, name="f", hash=now.hash, algorithm=1, commit=head)
    assert code.look(subject).state == "fresh"
