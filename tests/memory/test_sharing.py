"""Sharing memories through git: two people, two homes and a bare repository."""

import json
from pathlib import Path

import anyio
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.ingest.decisions.records import read_records
from repobrain.memory.records import Memory, MemorySource, Subject
from repobrain.memory.sharing.document import record_path, record_text
from repobrain.memory.sharing.style import RecordStyle
from repobrain.memory.shelf import links_of
from repobrain.model.errors import RepoBrainError
from repobrain.text.redaction import redact
from tests.decisions.test_reading import nygard
from tests.integrations.test_mcp import connect, text_of
from tests.memory.conftest import Notes
from tests.support.brain import Brain
from tests.support.repos import Repo

BILLING = "def charge(account, amount):\n    return account.debit(amount)\n"
RULE = "Card payments are never retried automatically."
NEWER = "Card payments are retried once, with an idempotency key."


class Person(Notes):
    def share(self, text, **options):
        result = self.call("remember", text=text, share=True, **options)
        return result["memory"]["id"], result["paths"][0]

    def push(self):
        self.repo.commit()
        self.repo.git("push", "-q", "origin", "HEAD:main")

    def pull(self):
        self.repo.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")

    def told(self, question="card payments retried"):
        found = self.call("recall", question=question)
        return [each["text"] for each in (*found["memories"], *found["decisions"])]

    def records(self):
        return self.call("recall", question="card payments retried")["decisions"]

    def hint(self, tool, **arguments):
        return "\n".join(each["text"] for each in self.call(tool, **arguments)["remarks"])


@pytest.fixture(scope="module")
def other_brain(tmp_path_factory):
    other = Brain(tmp_path_factory.mktemp("other") / "home")
    yield other
    other.stop()


@pytest.fixture
def team(brain, other_brain, tmp_path):
    first = Repo(tmp_path / "first")
    first.commit({"billing.py": BILLING}, f"Begin {tmp_path.name}")
    first.git("clone", "-q", "--bare", ".", tmp_path / "origin.git")
    people = []
    for name, home in (("Ada", brain), ("Bob", other_brain)):
        first.git("clone", "-q", tmp_path / "origin.git", tmp_path / f"{name}'s clone")
        clone = Repo(tmp_path / f"{name}'s clone", init=False)
        clone.git("config", "user.name", name)
        people.append(Person(home, clone))
    return people


@pytest.fixture
def alone(brain, repo):
    repo.commit({"billing.py": BILLING})
    repo.git("config", "user.name", "Ada")
    return Person(brain, repo)


def test_a_teammate_has_it_after_a_pull_and_its_author_sees_it_once(team):
    ada, bob = team
    own = ada.say(RULE, reason="A retry once charged people twice.", about=["charge"])
    assert not ada.repo.git("status", "--porcelain")
    [path] = ada.brain.json("memory", "share", own[:6], cwd=ada.repo)["paths"]
    assert ada.repo.git("status", "--porcelain", "-uall") == f"?? {path}"
    assert ada.told() == [RULE] and bob.told() == []
    ada.push()
    bob.pull()

    edit = {"edits": [("billing.py", [("debit(amount)", "debit(amount, 3)", False)], None, None)]}
    [record] = bob.records()  # before any ingest
    assert (record["text"], record["author"], record["stale"]) == (RULE, "Ada", False)
    assert "twice" in record["reason"]
    for person in team:
        assert person.hint("advise_on_edits", **edit).count(RULE) == 1
        assert person.hint("memory_digest").count(RULE) == 1
        assert person.hint("advise_on_prompt", prompt="Retry card payments").count(RULE) == 1
        impact = person.call("impact", target="charge")
        assert [each["text"] for each in (*impact["memories"], *impact["decisions"])] == [RULE]
        asked = person.call("ask", question="What did we decide about card payments?")
        assert asked["answer"].count(RULE) == 1

    bob.repo.commit({"billing.py": BILLING.replace("debit", "withdraw")}, "Withdraw")
    assert "never retried" in bob.brain.run("review", "--diff", "HEAD~1", cwd=bob.repo).stdout
    [record] = bob.records()
    assert record["stale"] and "Withdraw" in record["stale_reason"]
    bob.push()
    ada.pull()
    assert ada.get(own)["stale"]
    assert bob.brain.json("memory", "confirm", record["id"], cwd=bob.repo)["paths"] == [path]
    assert not bob.records()[0]["stale"]
    bob.push()
    ada.pull()
    assert not ada.get(own)["stale"]


def test_a_successor_retires_it_for_everyone_and_a_revert_brings_it_back(team):
    ada, bob = team
    own, path = ada.share(RULE)
    ada.push()
    bob.pull()
    bob.brain.run("ingest", "--no-github", ".", cwd=bob.repo)
    said = bob.call("remember", text=NEWER, supersedes=[f"decision:{path}"])
    assert "still holds for everyone else" in said["notices"][0]
    assert said["memory"]["id"] in bob.records()[0]["note"]
    bob.call("share_memories", ids=[said["memory"]["id"]])
    # The hooks read a graph that is behind.
    assert RULE not in bob.hint("advise_on_prompt", prompt="Are card payments never retried?")
    bob.push()
    ada.pull()
    assert ada.told() == bob.told() == [NEWER]
    assert ada.get(own)["status"] == "superseded" and not ada.active()
    assert RULE not in ada.hint("memory_digest")
    assert [line["status"] for line in ada.call("export_memories")["memories"]] == ["active"]
    with pytest.raises(RepoBrainError, match="retired by the records"):
        ada.call("revise_memory", id=own, action="restore")
    again = ada.say(RULE)
    assert again != own and ada.active() == {again}
    ada.call("forget", id=again)

    ada.repo.git("revert", "--no-edit", "HEAD")
    assert ada.told() == [RULE] and ada.active() == {own}
    ada.repo.git("checkout", "-q", "HEAD~3")  # from before any record
    assert ada.told() == [RULE] and ada.get(own)["record"] is None


def test_two_branches_merge_and_their_contradiction_is_shown(team):
    ada, bob = team
    ada.repo.write({"doc/adr/0007-a.md": nygard("7. Queue", "Accepted", "Jobs run on cron.")})
    ada.push()
    bob.pull()
    paths = [
        ada.share("Jobs run; they use Celery.", supersedes=["doc/adr/0007-a.md"])[1],
        bob.share("Jobs run; the scheduler is systemd.", supersedes=["doc/adr/0007-a.md"])[1],
    ]
    assert all(path.startswith("doc/adr/0008-jobs-run-") for path in paths)
    assert (ada.repo.root / paths[0]).read_text().startswith("# 8. Jobs run\n")
    ada.share("The gateway uses Koa.")
    bob.share("The gateway uses Fastify.")
    ada.push()
    bob.repo.commit()
    bob.pull()
    found = bob.call("decisions", text="Celery")["decisions"]
    assert [each["path"] for each in found] == paths
    assert found[0]["conflicts_with"] == [found[1]["id"]]
    [rival] = bob.call("recall", question="Fastify")["decisions"]
    assert "Koa" in rival["text"] and "may conflict" in rival["note"]
    assert not any("cron" in text for text in bob.told("jobs run on cron"))


def test_a_record_that_was_edited_moved_and_saved_on_windows(alone):
    own, path = alone.share(RULE, about=["charge"])
    text = (alone.repo.root / path).read_text().replace("automatically.", "by a job.")
    saved = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
    alone.repo.commit({path: None, "notes/no retries.md": saved})
    assert alone.told() == ["Card payments are never retried by a job."]
    alone.repo.commit({"billing.py": BILLING + "    log(amount)\n"})
    assert alone.get(own)["stale"]
    assert not alone.call("revise_memory", id=own, action="confirm")["memory"]["stale"]
    now = (alone.repo.root / "notes/no retries.md").read_bytes()
    assert now.partition(b"<!--")[0] == saved.partition(b"<!--")[0]
    assert now.count(b"\n") == now.count(b"\r\n")

    newer, _ = alone.share(NEWER, supersedes=[own])
    alone.repo.git("mv", "notes/no retries.md", "notes/old.md")
    assert alone.told() == [NEWER]
    erased = alone.call("forget", id=newer)
    assert erased["paths"][0] in " ".join(erased["notices"])
    assert alone.told() == [NEWER]  # as the record


def test_an_entry_of_a_log_is_retired_alone(alone):
    log = "# Decisions\n\n## ADR-1: Mail\n\nMail is sent by SES.\n\n## ADR-2: Cards\n\n"
    alone.repo.commit({"DECISIONS.md": f"{log}{RULE}\n"})
    alone.share(NEWER, supersedes=["decision:DECISIONS.md#2"])
    assert {d["text"] for d in alone.call("decisions")["decisions"]} == {
        NEWER,
        "Mail is sent by SES.",
    }


def test_what_is_refused_writes_nothing(alone, tmp_path):
    own, personal = alone.say(RULE), alone.say("I like tabs, really.", personal=True)
    try:
        with pytest.raises(RepoBrainError, match="global"):
            alone.call("share_memories", ids=[own, personal])
    finally:
        alone.call("forget", id=personal)
    with pytest.raises(RepoBrainError, match="global"):
        alone.share("I like spaces.", personal=True)
    outside = alone.brain.run("memory", "share", own, cwd=tmp_path, code=2)
    assert "in no repository" in outside.stderr
    assert not alone.repo.git("status", "--porcelain")

    (tmp_path / "elsewhere").mkdir()
    (alone.repo.root / "docs").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(RepoBrainError, match="behind a link"):
        alone.call("share_memories", ids=[own])
    assert not any((tmp_path / "elsewhere").iterdir())
    (alone.repo.root / "docs").unlink()
    alone.repo.write({".gitignore": "docs/\n"})
    with pytest.raises(RepoBrainError, match="git ignores"):
        alone.call("share_memories", ids=[own])


def test_secrets_and_transcripts_stay_out(alone):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    source = {"author": "Ada", "session": "s-77", "quote": "between us, Kim broke it"}
    line = {"id": "mquoted", "text": f"Deploys use the token {key}.", "sources": [source]}
    alone.call("import_memories", content=json.dumps(line))
    [path] = alone.call("share_memories", ids=["mquoted"])["paths"]
    written = path + (alone.repo.root / path).read_text()
    assert "Deploys use" in written
    assert not any(private in written for private in (key[4:12], "Kim", "s-77"))


def test_over_mcp_it_takes_an_argument(alone):
    async def scenario():
        async with connect(alone.brain, alone.repo.root, "codex") as client:
            await text_of(client, "remember", text=RULE)
            assert not alone.repo.git("status", "--porcelain")
            assert "docs/decisions/" in await text_of(client, "remember", text=RULE, share=True)

    anyio.run(scenario)
    assert len(list(alone.repo.root.glob("docs/decisions/*.md"))) == 1


FIRST_FORMAT = Path(__file__).with_name("shared-format-1.txt")
LINK = Subject(id="function:billing.py::charge", name="charge", hash="0f3a", algorithm=2, at=9)
SAID = Memory(
    id="m3f2a9c01de",
    text=RULE,
    reason="A retry once charged people twice.",
    said_at=1_700_000_000,
    topic="retries",
    sources=(MemorySource(author="Ada"),),
    about=(LINK, Subject(id="person:kim@example.com")),
)


def test_the_first_format_is_written_and_read():
    assert record_text(SAID, RecordStyle(), [], ["Retry three times."]) == FIRST_FORMAT.read_text()
    [record] = read_records("anywhere.md", FIRST_FORMAT.read_bytes())
    assert (record.found.memory, record.found.text) == (SAID.id, RULE)
    assert links_of(record) == (LINK,)


@pytest.mark.parametrize(
    "damage",
    [
        ('"format": 1', '"format": 2'),
        ('"links": [', '"links": {'),
        ('"hash": "0f3a"', '"hash": []'),
    ],
)
def test_a_later_or_damaged_mark_leaves_a_record_without_links(damage):
    [record] = read_records("adr/0001-a.md", FIRST_FORMAT.read_text().replace(*damage).encode())
    assert RULE in record.found.text and not links_of(record)


def test_a_page_that_shows_the_format_is_no_record():
    assert not read_records(
        "guide.md", f"# Guide\n\nSo:\n\n```\n{FIRST_FORMAT.read_text()}```\n".encode()
    )


PIECES = [
    "\n",
    " ",
    "# ",
    "## Status",
    "Superseded",
    " by ",
    "Supersedes ADR 1",
    "<!--",
    "-->",
    "```",
]
PIECES += [
    "~~~",
    "---",
    "(deprecated)",
    "[Rejected]",
    "|",
    "- ",
    "1. ",
    "**x**",
    "&#35;",
    "é",
    "Status: ",
]
PIECES += ["<h1>", "</h1>", ".. ", "word", "`", "="]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip)


@settings(max_examples=150)
@given(texts, texts, st.sampled_from(["sections", "list", "front matter"]))
def test_any_text_stays_text(text, reason, layout):
    memory, style = SAID.but(text=text, reason=reason), RecordStyle(layout=layout)
    written = record_text(memory, style, [], [reason])
    [record] = read_records(record_path(memory, style), written.encode())
    assert record.found.text.split() == redact(text).split()
    assert record.found.reason.split() == redact(reason).split()
    assert (record.found.state, record.found.author, record.claims) == ("accepted", "Ada", ())
    assert links_of(record) == (LINK,)
