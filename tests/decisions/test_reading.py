"""Decision records, rules and reverts, as an ingest reads them."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.graph import names
from repobrain.graph.catalog import Catalog
from repobrain.ingest import publish
from repobrain.ingest.decisions.documents import is_rule_file
from repobrain.ingest.decisions.records import read_records
from repobrain.ingest.decisions.rules import RulesVersion, read_rules
from repobrain.ingest.decisions.succession import replacements
from tests.support.graphs import contents


def read_record(path, content):
    """The one record of a file, or None."""
    records = read_records(path, content)
    assert len(records) <= 1
    return records[0] if records else None


def nygard(title, status, decision="We will do it.", context="It is slow because of locks."):
    sections = f"## Status\n\n{status}\n\n## Context\n\n{context}\n\n## Decision\n\n{decision}\n"
    return f"# {title}\n\nDate: 2020-03-04\n\n{sections}\n## Consequences\n\nMore work.\n"


MADR = """---
status: "superseded by ADR-0007"
date: 2021-05-06
decision-makers:
  - Ada
  - Bob
---
# Keep sessions in Redis

## Context and Problem Statement

Sessions are lost on each deploy, because they live in the process.

## Decision Outcome

Chosen option: "Redis", because it is already there.

### Consequences

* Bad, because it costs money.
"""
RST = """3. Use one queue
################

Status
******

Accepted

Decision
********

All jobs go through ``enqueue``.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_madr_record(encoding):
    found = read_record("x/sessions.md", MADR.replace("\n", "\r\n").encode(encoding)).found
    assert found.title == "Keep sessions in Redis"
    assert found.text == 'Chosen option: "Redis", because it is already there.'
    assert (found.state, found.author, found.line) == ("superseded", "Ada, Bob", 16)
    assert found.reason.startswith("Sessions are lost")


def test_a_word_in_passing_is_no_state():
    text = nygard("1. A", "Accepted\n\nThe old package has been deprecated.")
    assert read_record("adr/0001-a.md", text.encode()).found.state == "accepted"


def test_a_record_in_restructured_text():
    found = read_record("doc/0003-queue.rst", RST.encode()).found
    assert (found.title, found.text) == ("Use one queue", "All jobs go through `enqueue`.")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("adr/template.md", nygard("Title", "Accepted")),
        ("docs/trees.md", "# Trees\n\n## Decision trees\n\nThey branch.\n\n## Status\n\nDone.\n"),
        ("notes.md", "# Meeting\n\n## Decision\n\nLunch at noon.\n"),
    ],
)
def test_other_documents_are_no_records(path, text):
    assert read_record(path, text.encode()) is None


@pytest.mark.parametrize(
    ("old", "new", "partly"),
    [
        (("⌛️ Superseded [0002](0002-b.md)",), ("✅ Accepted",), False),
        (("Superseded by ADR-2",), ("Proposed",), False),
        (("Accepted",), ("Accepted\n\nSupersedes [1. A](0001-a.md)",), False),
        (("Accepted\n\nAmended by [2. B](0002-b.md)",), ("Accepted",), True),
        (("Partly superseded",), ("Pending", "This supersedes [it](0001-a.md)."), True),
        (("Accepted", "These ranges have been superseded by ADR #0002."), ("Accepted",), True),
        (("Accepted",), ("Accepted", "This ADR in part supersedes 0001."), True),
        (("Accepted",), ("Accepted. Supersedes the layout of [it](0001-a.md).",), True),
        (("Accepted\n\nSuperseded for the layout by ADR 2: it is flat.",), ("Accepted",), True),
        (("Accepted, then superseded (the API portions) by ADR 2.",), ("Accepted",), True),
        (("Accepted",), ("Accepted. Supersedes the old plan; extends ADR 1.",), None),
        (("Accepted",), ("Proposed\n\nSupersedes ADR 1",), None),
        (("Accepted",), ("Accepted", "Redis replaces the cache. See ADR 1."), None),
    ],
)
def test_which_record_replaces_which(old, new, partly):
    texts = {"adr/0001-a.md": nygard("1. A", *old), "adr/0002-b.md": nygard("2. B", *new)}
    found = replacements([read_record(path, text.encode()) for path, text in texts.items()])
    pair = ("decision:adr/0002-b.md", "decision:adr/0001-a.md")
    assert [(r.new, r.old, r.partly) for r in found] == [(*pair, partly)][: partly is not None]


def rules_in(path, text):
    return read_rules(path, [RulesVersion(None, b"", text.encode())]).found


def test_a_rule_demands_something():
    text = (
        "# Rules\n\nThis is a shop. Thanks for helping!\n\n- Run the linter first.\n"
        "- Prices are cents. **Never** use\n  a [float](x.md).\n\n```\nYou must not see this\n```\n"
    )
    assert [(r.line, r.title) for r in rules_in("AGENTS.md", text)] == [
        (5, "Run the linter first."),
        (6, "Never use a float."),
    ]
    assert [r.text for r in rules_in("CONTRIBUTING.md", text)] == [
        "Prices are cents. Never use a float."
    ]


@pytest.mark.parametrize(
    ("path", "matter", "scope"),
    [
        (".github/CONTRIBUTING.md", "", ()),
        ("web/CLAUDE.md", "", ("/web/",)),
        (".cursor/rules/a.mdc", "globs: src/**/*.{ts,tsx}", ("src/**/*.ts", "src/**/*.tsx")),
        ("web/.cursor/rules/a.mdc", 'globs: ["*.css"]', ("/web/**/*.css",)),
        ("docs/CONTRIBUTING.md", "", ()),
        ("docs/AGENTS.md", "", ("/docs/",)),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", ()),
        (".cursor/rules/a.mdc", "globs: *.ts, *.js\nalwaysApply: false", ("*.ts", "*.js")),
        (".cursor/rules/a.mdc", "globs: {a,b}/*.{c,h}", ("a/*.c", "a/*.h", "b/*.c", "b/*.h")),
        (".claude/rules/a.md", "paths:\n  - 'a/*.{c,{h,s}}' # C", ("a/*.c", "a/*.h", "a/*.s")),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: 'a/**'", ("a/**",)),
        ("web/.clinerules/a.md", "", ("/web/",)),
    ],
)
def test_what_a_rule_governs(path, matter, scope):
    [rule] = rules_in(path, f"---\n{matter}\n---\n- Never use a float.\n")
    assert rule.scope == scope


@pytest.mark.parametrize("matter", ["globs:\nalwaysApply: false", "trigger: manual"])
def test_a_rule_that_is_loaded_on_request_governs_nothing(matter):
    [rule] = rules_in("web/.cursor/rules/a.mdc", f"---\n{matter}\n---\n- Never use a float.\n")
    assert (rule.scope, rule.state) == ((), "on request")


def test_which_files_hold_rules():
    rules = [".devin/rules/a.md", "a/AGENTS.override.md", ".clinerules", ".clinerules/a.md"]
    rules += [".kiro/steering/a.md", ".rules", "Claude.md", "a/GEMINI.md", "a/contributing.rst"]
    others = ["docs/providers/gemini.md", "docs/agent.md", "udev/60-disk.rules"]
    assert list(filter(is_rule_file, rules + others)) == rules


def test_a_secret_in_a_rule_is_redacted():
    [rule] = rules_in("AGENTS.md", f"Always use the token ghp_{'aB3x' * 9} here.\n")
    assert "ghp_" not in rule.title + rule.text


def edges(database, repo):
    graph = database.graph(names.code_graph(Catalog(database).checkout_at(repo.root).id))
    rows = graph.read(
        "MATCH (a:Decision)-[e:SUPERSEDES]->(b) RETURN a.title, a.status, b.title, e.reason "
        "ORDER BY a.time"
    )
    return [tuple(row.values()) for row in rows]


def test_a_rewritten_rule_is_superseded_with_the_reason(repo, ingest, database):
    repo.commit({"AGENTS.md": "- Use yarn to install packages.\n- Never edit the lock file.\n"})
    repo.commit({"AGENTS.md": "* Never edit the *lock* file\n* Use yarn to install packages.\n"})
    text = "* Never edit the *lock* file\n* Use pnpm to install packages.\n"
    repo.commit({"AGENTS.md": text}, "Move to pnpm\n\nYarn failed on the workspaces.")
    ingest(repo)
    assert edges(database, repo) == [
        (
            "Use pnpm to install packages.",
            "active",
            "Use yarn to install packages.",
            "Move to pnpm. Yarn failed on the workspaces.",
        )
    ]


def test_reverts_by_sha_by_subject_and_applied_again(repo, ingest, database):
    first = repo.commit({"a.py": "A = 1\n"}, "Cache the prices")
    repo.commit({"b.py": "B = 1\n"}, "feat: retry on timeouts (#7)")
    undo = f'Revert "Cache the prices"\n\nThis reverts commit {first}.\n\nIt broke the sales.'
    repo.commit({"a.py": None}, undo)
    repo.commit({"b.py": None}, "revert: feat: retry on timeouts (#7) (#8)")
    repo.commit(message="revert spacing")
    ingest(repo)
    repo.commit({"b.py": "B = 2\n"}, "feat: retry on timeouts (#9)")
    ingest(repo)
    revert = "revert: feat: retry on timeouts (#7) (#8)"
    assert edges(database, repo) == [
        ('Revert "Cache the prices"', "active", "Cache the prices", "It broke the sales."),
        (revert, "superseded", "feat: retry on timeouts (#7)", ""),
        ("feat: retry on timeouts (#9)", "active", revert, "Applied again."),
    ]


def disturb(repo, rng):
    name, other = rng.sample(["load_items", "save_items", "lib/a.py", "lib/"], 2)
    status = rng.choice(["Accepted", "Superseded by ADR 1", "Accepted\n\nAmends ADR 2"])
    path, text = rng.choice(
        [
            ("AGENTS.md", f"- Always call `{name}` first.\n- Never touch `{other}`.\n"),
            (f"adr/000{rng.randint(1, 2)}-x.md", nygard("X", status, f"Use `{name}`.")),
            ("DECISIONS.md", f"## D1: Use `{name}`\n\nSo.\n\n## D2: Y\n\nStatus: {status}\n\nSo."),
            (f"lib/{rng.choice('ab')}.py", f"def {rng.choice(['load', 'save'])}_items(): pass\n"),
        ]
    )
    repo.write({path: None if (repo.root / path).exists() and rng.random() < 0.3 else text})
    subject = f"Change the {rng.choice('ab')} part"
    if rng.random() < 0.7:
        repo.commit(message=rng.choice([subject, subject, f'Revert "{subject}"']))
    elif rng.random() < 0.5:
        repo.git("reset", "-q", "--hard", repo.git("rev-list", "-2", "HEAD").split()[-1])


@pytest.mark.parametrize("seed", range(3))
def test_updates_equal_a_clean_build(repo, ingest, database, monkeypatch, seed):
    rng = random.Random(seed)
    repo.commit({"lib/a.py": "def load_items(): pass\n"})
    ingest(repo)
    for _ in range(3):
        with monkeypatch.context() as patch:
            patch.delattr(publish, "load_whole")  # each update must be a delta
            for _ in range(6):
                disturb(repo, rng)
                ingest(repo)
        updated = contents(database, repo)
        ingest(repo, rebuild=True)
        assert updated == contents(database, repo)
    assert "decision:" in "".join(updated)


MARKUP = ["## Status", "## Decision", "## Context", "Superseded by", "ADR 1", "[a](b.md)", "---"]
MARKUP += [
    "\n",
    "\n\n",
    " ",
    "- ",
    "| ",
    "```",
    "===",
    "# ",
    "Never",
    "Date: 2020-13-45",
    "globs: {",
]


@given(st.lists(st.sampled_from(MARKUP) | st.text(max_size=3), max_size=40))
def test_no_document_stops_the_readers(pieces):
    text = "".join(pieces)
    records = read_records("adr/0002-x.md", text.encode())
    records += read_records("DECISIONS.md", text.encode())
    lines = [rule.line for rule in rules_in("a/AGENTS.md", text)]
    lines += [record.found.line for record in records]
    assert all(1 <= line <= text.count("\n") + 1 for line in lines)
