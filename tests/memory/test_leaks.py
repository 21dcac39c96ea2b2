"""What must not be kept, and what must not be shown."""

import json

from repobrain.present.replies import mcp_text

CODE = "def charge(password):\n    token = password == {}\n    return token\n"


def holders(brain, word):
    files = (path for path in brain.home.root.rglob("*") if path.is_file())
    return [path for path in files if word.encode() in path.read_bytes()]


def test_forget_reaches_reviews_answers_and_abandoned_files(own_brain, repo):
    repo.commit({"a.py": CODE.format(2)})
    own_brain.run("ingest", ".", cwd=repo)
    own = own_brain.call("remember", repo, text="Zanzibar pays double.", about=["charge"])
    mine = own_brain.call("remember", repo, text="My editor is Quillfeather.", personal=True)
    repo.commit({"a.py": CODE.format(3)})
    assert "Zanzibar" in own_brain.call("review", repo, base="HEAD~1", head="HEAD")["plain"]
    assert "Quillfeather" in own_brain.run("ask", "which editor do I use?", cwd=repo).stdout
    (own_brain.home.root / "database" / "temp-rewriteaof-1.aof").write_text("Zanzibar")
    for stored in (own, mine):
        own_brain.call("forget", repo, id=stored["memory"]["id"])
    own_brain.stop()
    assert holders(own_brain, "Zanzibar") == holders(own_brain, "Quillfeather") == []


def test_escape_sequences_reach_no_ai_tool(brain, repo):
    text = "The build is \x1b[31mred\x1b[0m\x1b]0;title\x07 on Fridays\x9b\u202e."
    stored = brain.call("remember", repo, text=text)
    for shown in (brain.call("memory_digest", repo)["text"], mcp_text("remember", stored)):
        assert "The build is red on Fridays\ufffd\ufffd." in shown


def test_source_is_whole_and_a_commits_secret_is_stored_nowhere(own_brain, repo):
    repo.commit({"a.py": CODE.format(2)})
    repo.commit({"a.py": CODE.format(3)}, "Set the password to Xk93mQpL2z\n\nToken: Vq7nT2xLp9Rb")
    assert own_brain.call("source", repo, target="charge")["source"] == CODE.format(3).strip()
    assert "password to [redacted]" in json.dumps(own_brain.call("history", repo, target="charge"))
    assert holders(own_brain, "Xk93mQpL2z") == holders(own_brain, "Vq7nT2xLp9Rb") == []
