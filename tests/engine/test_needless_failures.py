"""A damaged model, a full disk or a missing object costs what needs it, and says so."""

import sqlite3

import pytest

from repobrain.llm.model_files import TOKENIZER, WEIGHTS
from repobrain.model.errors import fault_of_the_system

CHARGE = 'def charge(card):\n    """Take money from a card."""\n    return card.debit({})\n'


def test_a_damaged_model_leaves_the_words(query, brain, repo, tmp_path, monkeypatch):
    for name in (TOKENIZER, WEIGHTS):
        (tmp_path / "model" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "model" / name).write_text('{"trunc')
    repo.commit({"a.py": CHARGE.format(1)})
    monkeypatch.setenv("REPOBRAIN_EMBEDDINGS", str(tmp_path / "model"))
    found = query("search", repo, text="take money")
    assert found["hits"][0]["name"] == "charge"
    assert "cannot be read" in found["blind_spots"][0]
    assert "charge" in brain.run("context", "take money", cwd=repo).stdout
    assert "cannot be read" in brain.run("embed", cwd=repo, code=1).stderr


def test_a_full_cache_is_no_bug(tmp_path):
    connection = sqlite3.connect(tmp_path / "index")
    connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.Error) as raised:
        connection.execute("CREATE TABLE t (a)")
    assert "disk is full" in fault_of_the_system(raised.value).cause
    assert fault_of_the_system(KeyError("a")) is None


def test_a_missing_old_version_is_a_blind_spot(query, brain, repo):
    repo.commit({"a.py": CHARGE.format("fee_cents=1")})
    blob = repo.git("rev-parse", "HEAD:a.py")
    repo.commit({"a.py": CHARGE.format("fee_cents=2")}, "Fix the fee")
    repo.commit({"a.py": CHARGE.format("rate=3, other=4") + "fee_cents = 0\n"})
    query("critical", repo)
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    for command in (
        ("ask", "why is fee_cents 0?", "--no-llm"),
        ("review", "--diff", "HEAD~1...HEAD", "--no-llm"),
        ("why", "charge"),
    ):
        assert "git lacks" in " ".join(brain.json(*command, cwd=repo)["notices"]), command
