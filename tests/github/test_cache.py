import json
import sqlite3
from contextlib import closing

from repobrain.ingest.github.cache import reading, writing


def test_secrets_are_redacted_also_in_a_cache_that_holds_them_already(tmp_path):
    path, body = tmp_path / "github", "Try it with the password Xk93mQpL2z."
    with writing(path) as cache:
        cache.update("issue", {"number": 1, "title": body})
        cache.remember("repository", "o/r")
        cache.commit()
    assert b"Xk93" not in path.read_bytes()
    with closing(sqlite3.connect(path)) as earlier, earlier:
        fields = json.dumps({"number": 2, "body": body})
        earlier.execute("INSERT INTO items VALUES ('pull', 2, ?)", (fields,))
    with reading(path) as cache:
        assert cache.all("pull")[0]["body"] == "Try it with the password [redacted]."
    with writing(path) as cache:
        cache.belong_to("o/r")
    assert b"Xk93" not in path.read_bytes()
