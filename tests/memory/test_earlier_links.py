"""Links as the first release stored them, when these files had no grammar."""

import json
import time

import pytest

JAVA = """class Q {
    public Q() {
        size = 0;
    }
    int take() {
        --size;
        return split(" ");
    }
    int take(int n) {
        return n;
    }
    int peek() {
        return 1;
    }
}
"""
SWIFT = 'func words() {\n    --size;\n    return split(" ")\n}\n'
# The hashes are that release's own.
STORED = {
    "function:Q.java::take": "c5c3350d2a85f6a4",
    "function:Q.java::Q": "7aea56b06643b493",
    "class:Q.java::Q": "d4c2c2e3173970bf",
    "file:Q.java": "d83bd07ca5130873",
    "function:w.swift::words": "9888d3f3843a7175",
    "file:w.swift": "60e963daca5cfb4f",
}
FILES = {"Q.java": JAVA, "w.swift": SWIFT}


@pytest.fixture
def store(brain, repo, tmp_path):
    def imported(commit, at=1):
        memories = [
            {
                "id": f"m{number}",
                "text": f"Fact {number} holds.",
                "said_at": 1,
                "about": [{"id": name, "hash": digest, "commit": commit, "at": at}],
            }
            for number, (name, digest) in enumerate(STORED.items())
        ]
        (file := tmp_path / "stored.jsonl").write_text("\n".join(map(json.dumps, memories)))
        brain.run("memory", "import", file, cwd=repo)

    return imported


def stale(notes):
    return {name for number, name in enumerate(STORED) if notes.get(f"m{number}")["stale"]}


def edited(old, new):
    return {path: text.replace(old, new) for path, text in FILES.items()}


def test_they_stay_attached_and_follow_the_code(brain, notes, repo, store):
    store(repo.commit(FILES))
    brain.json("ingest", cwd=repo)
    assert not stale(notes)
    assert [m["id"] for m in notes.call("impact", target="Q.take")["memories"]].count("m0") == 1
    walk = "MATCH (:Memory {id: 'm1'})-[:ABOUT]->(f:Function) RETURN f.key AS key"
    assert notes.call("cypher", query=walk)["rows"] == [{"key": "Q.constructor"}]
    repo.commit(edited("return 1", "return 2"))
    assert stale(notes) == {"class:Q.java::Q", "file:Q.java"}
    for change in (('" "', '""'), ("--size;", "")):
        repo.commit(edited(*change))
        assert stale(notes) == STORED.keys() - {"function:Q.java::Q"}
    repo.commit(FILES)
    sha = repo.commit(edited("return n", "return -n"))
    assert sha[:8] in notes.get("m0")["stale_reason"]
    confirmed = notes.call("revise_memory", id="m0", action="confirm")["memory"]
    assert not confirmed["stale"] and len(confirmed["about"]) == 2
    repo.commit({"Q.java": None, "w.swift": None})
    assert stale(notes) == STORED.keys()


def test_they_follow_a_move(notes, repo, store):
    store(repo.commit(FILES))
    repo.commit(dict.fromkeys(FILES) | {f"src/{path}": text for path, text in FILES.items()})
    assert not stale(notes)


def test_those_to_uncommitted_code_are_judged_by_that_code(notes, repo, store):
    store(
        repo.commit(
            {path: text.replace("size", "n") for path, text in edited("split", "cut").items()}
        )
    )
    repo.write(FILES)
    assert not stale(notes)
    repo.write(edited(";", " + 1;") | {"w.swift": SWIFT.replace("split", "join")})
    assert {notes.get(f"m{n}")["about"][0]["state"] for n in range(len(STORED))} == {"changed"}
    repo.commit(FILES)
    repo.commit(edited('" "', '""'))
    assert stale(notes) == STORED.keys() - {"function:Q.java::Q"}


def test_a_file_that_was_not_touched_since_is_what_they_are_about(notes, repo, store):
    commit = repo.commit(edited('" "', '""'))
    repo.write(FILES)
    store(commit, at=time.time() + 1)
    assert not stale(notes)


@pytest.mark.parametrize(
    ("old", "new", "is_stale"),
    [('" "', '""', True), ("--size;", "", True), ('(" ")', '(\n      " "\n    )', False)],
)
def test_without_a_grammar_a_string_and_a_decrement_count(notes, repo, old, new, is_stale):
    repo.write({"w.swift": SWIFT})
    facts = [notes.say(f"It holds for {to}.", about=to) for to in ("w.swift::words", "w.swift")]
    repo.write({"w.swift": SWIFT.replace(old, new)})
    assert [notes.get(fact)["stale"] for fact in facts] == [is_stale] * 2
