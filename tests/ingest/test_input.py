"""What users really point `ingest` at."""

import os

import pytest

from repobrain.model.project import Remote
from repobrain.system.repository import parse_remote
from tests.support.github_server import GitHub
from tests.support.repos import Repo
from tests.support.shop import build_shop


def functions(brain, repo):
    rows = brain.call("cypher", repo, query="MATCH (f:Function) RETURN f.name AS name")["rows"]
    return sorted(row["name"] for row in rows)


def test_it_reads_what_it_can_and_reports_the_rest(repo, ingest, brain, tmp_path):
    (tmp_path / "secret.py").write_text("def secret(): pass\n")
    repo.write(
        {
            "broken.py": "def fine(): pass\n\ndef broken(:\n",
            "two.py": "def old():\n    print 'hello'\n",
            "latin.py": "# coding: latin-1\ndef café(): pass\n".encode("latin-1"),
            "windows.py": b"\xef\xbb\xbfdef bom():\r\n    pass\r\n",
            'o d d/it\'s "a" $(x)\n\\.py': "def odd(): pass\n",
            "deep.py": "def deep():\n    return " + "[" * 3000 + "]" * 3000 + "\n",
            "huge.py": "def huge(): pass\n" + "#" * (2 << 20),
            "ignored.py": "def ignored(): pass\n",
            "boom.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n",
            ".gitignore": "ignored.py\n",
            "env/pyvenv.cfg": "",
            "env/lib/dep.py": "def dependency(): pass\n",
        }
    )
    (repo.root / "link.py").symlink_to(tmp_path / "secret.py")
    (repo.root / os.fsdecode(b"\xff.py")).write_text("def unnamed(): pass\n")
    Repo(repo.root / "module").commit({"inner.py": "def inner(): pass\n"})
    repo.commit(message="Binary \x01 and ünïcode")
    skipped = {entry["path"]: entry["reason"] for entry in ingest(repo)["skipped"]}
    assert {"broken.py", "huge.py", "link.py", "module/", "env/", "\\xff.py"} <= skipped.keys()
    assert set(functions(brain, repo)) - {"broken"} == {"fine", "old", "café", "bom", "odd", "deep"}
    assert not (tmp_path / "ran").exists()


def test_a_folder_without_git_and_an_empty_repository(brain, tmp_path):
    files = {"a.py": "def f(): pass\n", "out/b.py": "def g(): pass\n", ".gitignore": "out/\n"}
    plain = Repo(tmp_path / "plain", init=False).write(files)
    assert "no git repository" in brain.run("ingest", ".", cwd=plain).stderr
    assert functions(brain, plain) == ["f"]
    assert sorted(path.name for path in plain.root.iterdir()) == [".gitignore", "a.py", "out"]
    empty = Repo(tmp_path / "empty")
    assert not any(brain.json("ingest", ".", cwd=empty)["counts"].values())
    assert brain.call("search", empty, text="anything")["hits"] == []


def test_a_shallow_clone_credits_nobody_with_the_code_before_it(tmp_path, query):
    shop = build_shop(tmp_path / "shop")
    shop.git("clone", "-q", "--depth", "2", shop.root.as_uri(), tmp_path / "shallow")
    shallow = Repo(tmp_path / "shallow", init=False)
    shallow.git("checkout", "-q", "--detach")
    found = query("experts", shallow, target="total")
    assert (found["experts"], "shallow" in found["notices"][0]) == ([], True)
    shallow.git("fetch", "-q", "--unshallow")
    assert query("experts", shallow, target="total")["experts"][0]["name"] == "Ada Lovelace"


def test_a_repositorys_settings_run_nothing(repo, ingest, tmp_path):
    repo.commit({"a.py": "def f(): pass\n", ".gitattributes": "*.py filter=x diff=x\n"})
    for setting in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external"):
        repo.git("config", setting, f"touch {tmp_path}/ran")
    repo.write({"a.py": "def g(): pass\n"})
    assert ingest(repo)["counts"]["functions"] == 1
    assert not (tmp_path / "ran").exists()


def test_the_main_job_from_anywhere(own_brain, tmp_path):
    shop = build_shop(tmp_path / "hosted" / "acme" / "shop")
    with GitHub("acme/shop") as hub:
        hub.git_root = tmp_path / "hosted"
        own_brain.environment = hub.environment(token="")
        assert "Ingested acme/shop" in own_brain.run("ingest", "acme/shop", cwd=tmp_path).stdout
        question = "why does charge look like this, and who do I ask?"
        first, *rest = own_brain.run("ask", question, cwd=tmp_path).stdout.splitlines()
        assert "acme/shop" in first and "repobrain ingest ." in first
        assert "  Bob Stone ─authored→ PR #7 ─modified→ charge" in rest
        head = shop.commit({"new.py": "def new(): pass\n"})
        pasted = f"{hub.url}/acme/shop/blob/main/shop/web.py#L3"
        assert own_brain.json("ingest", pasted, cwd=tmp_path)["revision"] == head
        assert "No repository" in own_brain.run("ingest", "acme/no", cwd=tmp_path, code=1).stderr
    assert "Cannot download" in own_brain.run("ingest", "acme/new", cwd=tmp_path, code=1).stderr
    assert [repo["name"] for repo in own_brain.json("repos", cwd=tmp_path)["repos"]] == [
        "acme/shop"
    ]
    own_brain.run("repos", "remove", "acme/shop", cwd=tmp_path)
    assert own_brain.json("repos", cwd=tmp_path)["repos"] == []


def test_what_is_no_repository(brain, tmp_path):
    assert (
        "begin with '-'"
        in brain.run("ingest", "--", "--upload-pack=x", cwd=tmp_path, code=2).stderr
    )
    assert "no folder" in brain.run("ingest", "./missing", cwd=tmp_path, code=1).stderr


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/acme/shop",
        "https://user:secret@www.GitHub.com/acme/shop.git/",
        "https://github.com/acme/shop/pull/12/files?w=1#diff",
        "git@github.com:acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop",
    ],
)
def test_spellings_of_one_address(url):
    assert parse_remote(url) == Remote("github.com", "acme/shop")
