"""What a user stored with one release opens in every later one."""

import shutil
import tarfile
from pathlib import Path

import pytest

from repobrain.graph.access import connected
from repobrain.graph.migrations import FORMAT, MIGRATIONS, migrate, stored_format
from repobrain.model.errors import FormatError
from repobrain.system.settings import Settings
from tests.support.shop import build_shop


def unpack(brain, version):
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.gz")) as archive:
        archive.extractall(brain.home.folder(), filter="data")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
@pytest.mark.parametrize("source", ["database", "backups"])
def test_a_stored_home_opens_whole(own_brain, tmp_path, version, source):
    unpack(own_brain, version)
    shutil.rmtree(own_brain.home.root / ("backups" if source == "database" else "database"))
    shop = build_shop(tmp_path / "shop")
    shop.git("remote", "add", "origin", "https://git.example/acme/shop")
    if source == "backups":
        own_brain.run("engine", "recover", cwd=shop)
    memories = own_brain.call("list_memories", shop, all=True)["memories"]
    assert [(m["text"], m["status"], m["stale"], m["author"], m["reason"]) for m in memories] == [
        ("`round_cents` must keep two places.", "active", False, "Ada", ""),
        ("We switched the mailer from Postmark to SES.", "active", False, "Ada", ""),
        ("The mailer uses Postmark.", "superseded", False, "Ada", "cheaper"),
        ("I prefer tabs.", "active", False, "Ada", ""),
    ]
    assert own_brain.call("impact", shop, target="round_cents")["memories"] == memories[:1]
    assert "SES" in own_brain.call("recall", shop, question="Postmark")["memories"][0]["text"]
    if source == "database":
        assert (
            "`checkout`"
            in own_brain.call("ask", shop, question="what calls it?", session="old")["answer"]
        )


def test_memories_of_format_1_gain_authors_as_terms_and_vectors(own_brain, tmp_path, request):
    unpack(own_brain, 1)
    shop = build_shop(tmp_path / "shop")
    shop.git("remote", "add", "origin", "https://git.example/acme/shop")
    backup = next(own_brain.home.root.glob("backups/embedded/[0-9a-f]*/current.jsonl"))
    before = backup.read_bytes()
    assert len(own_brain.call("recall", shop, question="Ada")["memories"]) == 3
    own_brain.stop()
    request.getfixturevalue("meaning")
    own_brain.run("embed", cwd=shop)
    found = own_brain.call("recall", shop, question="decimals in dollars")["memories"][0]
    assert (found["text"], found["found"]["by"]) == (
        "`round_cents` must keep two places.",
        "meaning",
    )
    assert backup.read_bytes() == before
    assert (own_brain.home.root / "format").read_text() == f"{FORMAT}\n"


def test_a_newer_home_is_refused_untouched(own_brain, tmp_path):
    unpack(own_brain, 1)
    (own_brain.home.root / "format").write_text(f"{FORMAT + 1}\n")
    files = [path for path in own_brain.home.root.rglob("*") if path.is_file()]
    before = [path.read_bytes() for path in files]
    for command in (["recall", "mailer"], ["engine", "recover"]):
        assert "Upgrade RepoBrain" in own_brain.run(*command, cwd=tmp_path, code=1).stderr
    assert [path.read_bytes() for path in files] == before


def test_migrations_run_once_in_order_and_resume_after_a_failure(own_brain):
    ran = []

    def fails(_):
        raise RuntimeError

    with connected(own_brain.home, Settings()) as database:
        first = [*MIGRATIONS, lambda _: ran.append("first")]
        with pytest.raises(RuntimeError):
            migrate(database, [*first, fails])
        for _ in range(2):
            migrate(database, [*first, lambda _: ran.append("second")])
        assert (ran, stored_format(database)) == (["first", "second"], FORMAT + 2)
        with pytest.raises(FormatError, match="left untouched"):
            migrate(database)
