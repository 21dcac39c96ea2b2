import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.memory import backups
from repobrain.memory.exchange import read_lines
from repobrain.memory.records import Memory
from repobrain.model.errors import RepoBrainError
from tests.support.repos import Repo

FORMAT_1 = Path(__file__).with_name("format-1.jsonl")


def test_format_1_opens_and_round_trips(brain, notes, repo):
    assert brain.json("memory", "import", FORMAT_1, cwd=repo)["imported"] == 4
    assert brain.json("memory", "import", FORMAT_1, cwd=repo)["imported"] == 0
    exported = brain.run("memory", "export", cwd=repo).stdout
    assert list(map(json.loads, exported.splitlines())) == [
        json.loads(line) for line in FORMAT_1.read_text().splitlines()
    ]
    (found,) = notes.call("recall", question="Koa", history=True)["memories"]
    assert "Fastify" in found["text"] and found["history"][0]["reason"] == "faster start"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_editors_save_them(brain, repo, tmp_path, encoding):
    file = tmp_path / "my notes.jsonl"
    file.write_bytes('\r\n{"text": "Café opens at nine."}\r\n\r\n'.encode(encoding))
    for expected in (["Café opens at nine."], []):
        result = brain.json("memory", "import", file, cwd=repo)
        assert [memory["text"] for memory in result["memories"]] == expected


@pytest.mark.parametrize(
    "line",
    [
        "{broken",
        "[]",
        '{"text": ""}',
        '{"text": "x", "said_at": NaN}',
        '{"text": "x", "format": 2}',
        '{"text": "x", "replaced": {"by": "nobody"}}',
        '{"id": "a", "text": "x", "replaced": {"by": "a"}}',
    ],
)
def test_a_bad_line_is_named_and_nothing_is_applied(notes, line):
    with pytest.raises(RepoBrainError, match="line 3"):
        notes.call("import_memories", content=f'{{"text": "fine"}}\n\n{line}\n')
    assert notes.active() == set()


values = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from([*Memory.model_fields, "by", "at"]), inner, max_size=4)
    ),
)


@given(values)
def test_any_line_is_read_or_refused(value):
    try:
        assert len(read_lines(json.dumps(value))) == 1
    except RepoBrainError as error:
        assert "line 1" in error.cause


def test_forget_erases_from_every_file(own_brain, notes_in, repo):
    notes = notes_in(own_brain, repo)
    repo.commit({"a.py": "def f():\n    pass\n"})
    own_brain.run("ingest", ".", "--no-github", cwd=repo)
    old = notes.say("The vendor contact is Plainname.")
    gone = notes.say("The vendor contact is now Zqxjvk.")
    assert notes.call("cypher", query="MATCH (m:Memory) RETURN m.text")["rows"]

    def holders():
        files = (path for path in own_brain.home.root.rglob("*") if path.is_file())
        return [path.name for path in files if b"zqxjvk" in path.read_bytes().lower()]

    assert len(holders()) >= 2
    own_brain.run("memory", "forget", gone, cwd=repo)
    assert holders() == [] and notes.active() == {old}
    own_brain.run("memory", "forget", "--all", cwd=repo, code=2)
    own_brain.run("memory", "forget", "--all", "--yes", cwd=repo)
    own_brain.stop()
    assert notes.active() == set()


def test_a_cut_off_log_and_a_lost_database_lose_nothing(own_brain, notes_in, tmp_path):
    notes = notes_in(own_brain, Repo(tmp_path / "clone"))
    notes.repo.git("remote", "add", "origin", "https://example.com/a/b")
    kept = {notes.say("Alpha is first."), notes.say("Indent with tabs.", personal=True)}
    kept.add(notes.say("Omega is last."))
    own_brain.stop()
    (log,) = (own_brain.home.root / "database").rglob("*.incr.aof")
    log.write_bytes(log.read_bytes().rpartition(b"Omega is last")[0])
    assert notes.active() == kept

    own_brain.stop()
    shutil.rmtree(own_brain.home.root / "database")
    (own_brain.home.root / "format").unlink()
    assert notes.call("restore_backups")["restored"] == 3
    assert notes.active() == kept


def test_backups_rotate_and_ignore_a_torn_write(tmp_path):
    files = backups.Backups(tmp_path / "backups" / "embedded" / "project")
    for version in range(1, 12):
        files.rotate([Memory(id="a", text=f"state {version}")], version)
    files.append([Memory(id="b", text="acknowledged")], 12)
    with files.files()[0].open("a") as current:
        current.write('{"id": "c", "text": "torn"}\n{"vers')
    assert len(files.files()) == backups.KEPT
    assert [memory.text for memory in files.latest()] == ["state 11", "acknowledged"]
    assert files.version() == 12 and not files.can_append(12)
    files.erase({"a"})
    assert not any(b"state" in path.read_bytes() for path in files.files())
