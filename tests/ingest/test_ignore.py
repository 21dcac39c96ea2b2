"""`.repobrainignore` leaves files out, and brings back those that are skipped by default."""

import pytest

from repobrain.model.errors import RepoBrainError

FILES = {
    "app.py": "def fee(): ...\n",
    "old data/a.py": "from app import fee\ndef legacy(): fee()\n",
    "old data/keep.py": "from app import fee\ndef kept(): fee()\n",
    "examples/deep/b.py": "from app import fee\ndef example(): fee()\n",
    "dist/own.js": "export function built() {}\n",
    "node_modules/own/index.js": "export function linked() {}\n",
    "node_modules/other/index.js": "export function other() {}\n",
}
RULES = (
    "# Ours.\r\nold data/*\r\n!old data/keep.py\r\nexamples/\r\n!dist/\r\n!node_modules/own/\r\n"
)


def test_editing_the_rules_updates_the_graph(repo, ingest, brain):
    def functions():
        query = "MATCH (n:Function)<-[:MODIFIED]-(:Commit) RETURN n.name AS name"
        return {row["name"] for row in brain.call("cypher", repo, query=query)["rows"]}

    repo.commit(FILES)
    ingest(repo)
    assert functions() == {"fee", "legacy", "kept", "example"}
    repo.write({".repobrainignore": RULES.encode("utf-8-sig")})
    listed = [e["path"] for e in ingest(repo)["skipped"] if "repobrainignore" in e["reason"]]
    assert listed == ["examples/", "old data/a.py"]
    assert functions() == {"fee", "kept", "built", "linked"}
    assert brain.call("impact", repo, diff="HEAD")["callers"] == []
    repo.write({".repobrainignore": None})
    assert functions() == {"fee", "legacy", "kept", "example"}


def test_a_bad_pattern_is_named(repo, ingest):
    repo.commit({"a.py": "", ".repobrainignore": "build\\\n"})
    with pytest.raises(RepoBrainError, match=r"repobrainignore.*build"):
        ingest(repo)
