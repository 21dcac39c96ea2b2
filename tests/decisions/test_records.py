"""The forms that decision records take: their status, their headings, their names, and logs."""

import random

import pytest

from repobrain.ingest.decisions.records import read_records
from repobrain.ingest.decisions.succession import replacements

BODY = "## Context\n\nIt is slow.\n\n## Decision\n\nWe use Kafka.\n"


def record(head="", matter="", body=BODY, title="Use Kafka"):
    return f"{matter}# {title}\n\n{head}\n\n{body}"


def status(text):
    return record(f"## Status\n\n{text}")


def read(text, path="docs/adr/0002-kafka.md"):
    return [each.found for each in read_records(path, text.encode())]


def replaced(files):
    records = [each for path, text in files.items() for each in read_records(path, text.encode())]
    titles = {each.found.id: each.found.title for each in records}
    return [(titles[r.new], titles[r.old], r.partly) for r in replacements(records)]


STATES = [
    ("accepted", status("Accepted\n\nSuperseded by: N/A")),
    ("accepted", status("- **Status:** Accepted\n- **Supersedes:** none\n- **Superseded by:** —")),
    ("accepted", status("- [ ] Proposed\n- [x] Accepted\n- [ ] Deprecated\n- [ ] Superseded")),
    ("accepted", status("Accepted (replaces the deprecated cron jobs)")),
    ("accepted", status("Accepted. Deprecated jobs will go.")),
    ("accepted", status("Accepted\n\nSupersedes [Deprecated jobs](0001-a.md)")),
    ("accepted", status("~~Proposed~~ ✅ *Accepted* on 2020-01-02")),
    ("accepted", status("2020-01-01 proposed\n\n2020-02-01 accepted")),
    ("accepted", record("Status: [ ] Proposed [x] Accepted [ ] Superseded")),
    ("accepted", record("Date: 2020-01-01 · Status: Accepted")),
    ("accepted", record("| Status | Accepted |\n|---|---|\n| Superseded by | N/A |")),
    ("accepted", record(matter="---\nstatus: accepted # proposed | superseded\n---\n")),
    ("accepted", record(matter="---\nstatus: accepted\nsuperseded_by: null\n---\n")),
    ("accepted", record("Status: Accepted", body=f"{BODY}## Options\n### A\nStatus: Rejected\n")),
    ("superseded", record("## Status: Superseded")),
    ("superseded", record("| Status | Date | By |\n|---|---|---|\n| Superseded | 2023 | Ann |")),
    ("superseded", status("[Superseded by ADR-1](0001-a.md)")),
    ("superseded", status("Accepted, superseded by ADR-7")),
    ("superseded", record("## Metadata\n\n- Status: Superseded")),
    ("superseded", record("**Status**\n\nSuperseded")),
    ("superseded", record(matter='+++\nstatus = "superseded"\n+++\n')),
    ("superseded", record(matter="---\ndecision-status: superseded\nbuild-status: active\n---\n")),
    ("superseded", record("> **Note:** this decision is superseded by ADR 9.\n\nStatus: Accepted")),
    ("superseded", record(title="[Superseded] Use Kafka")),
    ("accepted", record("Status: Accepted\n\nReplaced 3 cron jobs.\n\nDeprecated in v2, they go.")),
    ("accepted", status("Accepted\n\nReplaced 3 cron jobs.")),
    ("accepted", record(title="Use Kafka · LOCKED")),
    ("proposed", record(title="Use Kafka (draft)")),
    ("proposed", record("**Status**: a first sketch, work in progress")),
    ("deprecated", status("Reverted by [a discussion](https://example.com/1).")),
    ("superseded", record("Date: 2020-01-01\nSuperseded by ADR 7")),
    ("partly superseded", record("*(Superseded 2021-01-01 for mail)*")),
    ("partly superseded", status("Superseded by ADR 7 (in part)")),
    ("deprecated", "= Use Kafka\n:status: deprecated\n\n== Decision\n\nWe use Kafka.\n"),
    (
        "rejected",
        "Use Kafka\n=========\n\n:Status: Rejected\n\nDecision\n~~~~~~~~\n\nWe use Kafka.",
    ),
    ("unclear", status("Proposed | Accepted | Deprecated | Superseded")),
    ("unclear", status("Accepted / Superseded")),
    ("unclear", status("- Proposed\n- Accepted\n- Superseded")),
    ("unclear", status("Not accepted")),
    ("unclear", status("Akzeptiert")),
    ("unclear", status("Deprecated 2020-01-01\n\nAccepted 2021-01-01")),
    ("unclear", record("## Status\n\nSuperseded", "---\nstatus: accepted\n---\n")),
    ("", record()),
]


@pytest.mark.parametrize(("state", "text"), STATES)
def test_the_state_comes_from_the_structure(state, text):
    [found] = read(text)
    assert (found.title, found.state, found.text) == ("Use Kafka", state, "We use Kafka.")
    assert found.superseded == (state in ("superseded", "deprecated"))


def test_how_a_file_was_saved_changes_nothing():
    for _, text in STATES:
        assert read("\ufeff" + text.replace("\n", " \r\n")) == read(text)


def test_words_outside_the_status_never_change_it():
    rng = random.Random(0)
    noise = ["Superseded", "Status: Rejected", "**Status:** Deprecated", "- [x] Accepted", "Draft"]
    for state, text in STATES:
        more = "\n\n".join(rng.choices(noise, k=4))
        hidden = f"<!--\n{more}\n-->\n\n~~~\n## Status\n{more}\n~~~"
        [found] = read(text.replace("We use Kafka.", f"We use Kafka.\n\n{more}\n\n{hidden}"))
        assert found.state == state


@pytest.mark.parametrize(
    "body",
    [
        "**Context**\n\nIt is too slow.\n\n**Decision**\n\nWe use Kafka.\n\n**Consequences**\n\nA.",
        "**Context:** It is too slow.\n**Decision:** We use Kafka.\n**Consequences:** More work.",
        "## Context {#context}\n\nIt is too slow.\n\n## Decision {#decision}\n\nWe use Kafka.",
        "## 1. 🤔 Context\n\nIt is too slow.\n\n## 2. Decision: We use Kafka.",
        "## Situation - Context\n\nIt is too slow.\n\n## Advice - Decision\n\nWe use Kafka.",
        "## Why\n\nIt is too slow.\n\n## How we go on\n\nWe use Kafka.",
    ],
)
def test_sections_in_any_form(body):
    [found] = read(record("**Status:** Accepted", body=body, title="ADR 2: Use Kafka"))
    assert (found.title, found.state) == ("Use Kafka", "accepted")
    assert (found.text, found.reason) == ("We use Kafka.", "It is too slow.")


@pytest.mark.parametrize(
    ("name", "is_record"),
    [
        ("0002-rebuild-the-search-index.md", True),
        ("0003-one-email-template.md", True),
        ("one-email-template.md", True),
        ("0004-keep-a-changelog.md", True),
        ("0005-use-kafka/README.md", True),
        ("0000-template.md", False),
        ("adr-template-short.md", False),
        ("templates/nygard.md", False),
    ],
)
def test_only_a_template_is_left_out_for_its_name(name, is_record):
    ids = [found.id for found in read(status("Accepted"), f"docs/adr/{name}")]
    assert ids == ([f"decision:docs/adr/{name}"] if is_record else [])


def test_a_page_that_explains_the_form_is_no_record():
    assert read(status("Proposed, accepted or superseded"), "docs/adr/README.md") == []


def test_a_record_in_its_own_folder_is_replaced_by_its_number():
    files = {
        "adr/0001-a/README.md": record(title="A", matter="---\nsuperseded-by: 2\n---\n"),
        "adr/0002-b.md": record("Status: Accepted", title="B"),
    }
    assert replaced(files) == [("B", "A", False)]


def test_a_record_of_unclear_status_retires_none():
    files = {
        "adr/0001-a.md": status("Accepted"),
        "adr/0002-b.md": status("On ice\n\nSupersedes ADR 1"),
    }
    assert replaced(files) == []


LOG = """# Decisions

## ADR-002: Sign webhooks

**Status:** Accepted. Supersedes [ADR-001](#adr-001-trust-webhooks)

### Decision

Each has an HMAC.

## ADR-001: Trust webhooks

- **Status:** Superseded
- **Decision:** Anyone may post.

## ADR-NNN: Title

**Decision:** What was decided.
"""


def test_each_entry_of_a_log_is_a_record():
    assert [(f.id, f.title, f.state, f.text, f.line) for f in read(LOG, "DECISIONS.md")] == [
        ("decision:DECISIONS.md#2", "Sign webhooks", "accepted", "Each has an HMAC.", 9),
        ("decision:DECISIONS.md", "Trust webhooks", "superseded", "Anyone may post.", 14),
    ]
    assert replaced({"DECISIONS.md": LOG}) == [("Sign webhooks", "Trust webhooks", False)]


def test_entries_may_start_with_a_bold_title():
    log = (
        "# Log\n\n**2021-02-03 · Sign\nwebhooks.** Each has an HMAC.\n\n"
        "**Why:** Anyone could post.\n\n"
        "**2020-01-02 · Store cents.** *(Superseded 2021-01-01)*\nAmounts are integers.\n"
    )
    signing, cents = read(log, "docs/decisions.md")
    assert (signing.id, signing.line) == ("decision:docs/decisions.md#sign-webhooks", 4)
    assert (signing.text, signing.reason) == ("Each has an HMAC.", "Anyone could post.")
    assert (cents.title, cents.state, cents.time) == ("Store cents", "superseded", 1577923200)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("This supersedes:\n\n- ADR 1\n- **ADR 2:** its format", [("A", False), ("B", True)]),
        ("It **supersedes a part of ADR 1.** ADR 2 stands.", [("A", True)]),
    ],
)
def test_a_claim_reaches_through_its_list_and_ends_with_its_sentence(said, expected):
    files = {f"adr/000{n}-x.md": record(title=title) for n, title in enumerate("AB", 1)}
    files["adr/0003-x.md"] = status("Accepted") + f"\n{said}\n"
    assert [(old, partly) for _, old, partly in replaced(files)] == expected


def test_a_plan_that_labels_a_decision_is_no_record():
    steps = "## Goal\n\nSpeed.\n\n## Step 1\n\n**Decision:** Go on.\n"
    assert read(record("**Status:** Proposed", body=steps), "plans/speed.md") == []


def test_a_record_with_several_points_is_one():
    points = "## Decision\n\n### D1: Queue\n\nKafka.\n\n### D2: Format\n\n**Decision:** Avro.\n"
    for path in ("adr/0002-x.md", "adr/events.md"):
        assert [f.title for f in read(record("Status: Accepted", body=points), path)] == [
            "Use Kafka"
        ]


def test_an_index_of_records_is_no_log():
    entry = "## ADR-{0}: X\n\nStatus: Accepted\n\nSee [the record](adr/000{0}-x.md).\n\n"
    assert read(f"# Decisions\n\n{entry.format(1)}{entry.format(2)}", "DECISIONS.md") == []


def test_entries_have_their_own_authors_and_say_what_is_unknown(repo, query):
    first = "# Log\n\n## 1. Store cents\n\nStatus: On ice\n\nAmounts are integers.\n\n"
    repo.commit({"DECISIONS.md": first, "a.py": "x = 1\n"})
    second = f"{first}## 2. Sign webhooks\n\nEach has an HMAC.\n"
    repo.commit({"DECISIONS.md": second}, "Sign them", "Cy <cy@example.com>")
    found = query("decisions", repo)["decisions"]
    assert [(d["title"], d["author"], d["note"]) for d in found] == [
        ("Store cents", "Ada", "its status is unclear, so it may not hold"),
        ("Sign webhooks", "Cy", "it gives no status"),
    ]
