"""A secret in a doc comment, a signature or a body reaches no result and no cache."""

import json

TOKEN = "ghp_" + "Aa8Kq2Lm9Np4Rs7Tv1" + "Wy3Bc6Df0Gh5Jk8Mn2"
PROJECT = """
    --- a.py
    "Made with SECRET."
    def upload(key="SECRET"):
        "Logs in with SECRET first."
        return send("SECRET")
    --- a.ts
    /** Logs in with SECRET first. */
    export function upload(key = "SECRET") { return send("SECRET"); }
    --- a.go
    package a
    // Upload logs in with SECRET first.
    func Upload() { send("SECRET") }
    const key = "SECRET"
    --- A.java
    class A {
        /** Logs in with SECRET first. */
        void upload() { send("SECRET"); }
    }
    --- a.rb
    # Logs in with SECRET first.
    def upload(key = "SECRET") = send("SECRET")
    """


def test_no_result_and_no_cache_holds_it(own_brain, repo):
    repo.commit(PROJECT.replace("SECRET", TOKEN))
    own_brain.run("ingest", ".", cwd=repo)
    found = own_brain.call("search", repo, text="upload")
    assert sum("[redacted]" in hit["snippet"] for hit in found["hits"]) >= 5
    everything = own_brain.call("cypher", repo, query="MATCH (n) RETURN properties(n)", limit=0)
    assert TOKEN[4:].lower() not in json.dumps([found, everything]).lower()
    files = (file for file in own_brain.home.root.rglob("*") if file.is_file())
    assert [file.name for file in files if TOKEN.encode() in file.read_bytes()] == []
