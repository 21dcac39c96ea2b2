import re

import pytest

from repobrain.model.errors import GitError
from tests.support.lengths import release_only
from tests.support.model_server import ScriptedModel, calls, says
from tests.support.repos import Repo
from tests.support.shop import ADA, BILLING, BOB, GUARDED, build_shop

EVE = "Eve Marsh <eve@example.com>"


@pytest.fixture
def shop(tmp_path):
    return build_shop(tmp_path / "shop")


@pytest.fixture
def review(shop, query):
    def run(files, author=EVE, message="Tidy"):
        shop.git("checkout", "-qB", "topic", "main")
        shop.commit(files, message, author)
        shop.git("checkout", "-q", "main")
        return query("review", shop, base="main", head="topic")

    return run


def test_it_flags_a_fix_that_is_undone_even_after_a_move(shop, review, brain):
    shop.commit({"shop/billing.py": None, "shop/pay/billing.py": GUARDED}, "Move billing", ADA)
    brain.call(
        "remember",
        shop,
        text="Empty baskets must skip the gateway.",
        about="shop/pay/billing.py::charge",
    )
    found = review({"shop/pay/billing.py": BILLING})
    assert [(c["name"], c["status"]) for c in found["changed"]] == [("charge", "edited")]
    first, second = re.findall(r"^- .*", found["comment"], re.MULTILINE)[:2]
    assert "May undo a fix" in first and "#7" in first and "#5" in first
    assert "Empty baskets must skip" in second
    assert "Bob Stone" in [person["name"] for person in found["reviewers"]]


def test_moving_a_fixs_lines_undoes_nothing(review):
    helper = (
        "\n\ndef guarded(card, items):\n    if not items:\n        return empty_receipt(card)\n"
    )
    assert "May undo" not in review({"shop/billing.py": BILLING + helper})["comment"]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("def charge(card, items)", "def charge(card, items, currency)", "does not pass currency"),
        ("def charge(card, items)", "def take_payment(card, items)", "still calls it"),
    ],
)
@pytest.mark.parametrize("checked_out", ["main", "topic"])
def test_callers_left_behind(shop, review, query, old, new, problem, checked_out):
    review({"shop/billing.py": GUARDED.replace(old, new)})
    shop.git("checkout", "-q", checked_out)
    comment = query("review", shop, base="main", head="topic")["comment"]
    assert re.search(rf"Left behind:\*\* `checkout` at `shop/web.py:4`.*{problem}", comment)


def test_a_compatible_change_leaves_nobody_behind_and_its_author_is_no_reviewer(review):
    found = review(
        {"shop/billing.py": GUARDED.replace("card, items):", "card, items, note=''):")}, BOB
    )
    assert "Left behind" not in found["comment"] and "test_handle" in found["comment"]
    assert [person["name"] for person in found["reviewers"]] == ["Ada Lovelace"]


def test_new_code_counts_as_tested_only_if_a_test_reaches_it(review):
    added = {"shop/billing.py": GUARDED + "\n\ndef refund(card):\n    return card.undo()\n"}
    assert "No test was found to reach** `refund`" in review(added)["comment"]
    test = "from shop.billing import refund\n\ndef test_refund():\n    refund(None)\n"
    assert "No test" not in review({**added, "tests/test_refund.py": test})["comment"]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"logo.png": b"\x89PNG\0\1"},
        {"shop/billing.py": GUARDED.replace("half to even", "well")},
        {
            "shop/billing.py": GUARDED.replace(
                "round(amount, 2)", "round(\n        amount, 2,\n    )"
            )
        },
    ],
)
def test_a_harmless_change_gets_two_lines(review, files):
    assert len(review(files)["comment"].splitlines()) == 2


@release_only
def test_a_thousand_files_fit_on_a_screen(review):
    found = review({f"made/m{n}.py": f"def made{n}():\n    return {n}\n" for n in range(1000)})
    assert len(found["changed"]) == 1000 and len(found["comment"]) < 2000


def test_the_agents_hand_off_through_the_graph_so_a_review_resumes(
    shop, review, brain, database, ingest
):
    first = review({"shop/billing.py": BILLING})
    query = "MATCH (n:Note)-[:FOR]->(:Task)-[:TARGETS]->(f) RETURN n.agent AS agent, f.name AS name"
    rows = brain.call("cypher", shop, query=query)["rows"]
    assert {(r["agent"], r["name"]) for r in rows} == {
        (a, "charge") for a in ("impact", "historian", "reviewer")
    }
    graph = database.graph(f"repobrain:code:{ingest(shop)['id']}")
    graph.write("MATCH (n:Note) WHERE n.agent <> 'impact' DETACH DELETE n")
    again = brain.call("review", shop, base="main", head="topic")
    assert (again["resumed"], again["comment"]) == (["task", "impact"], first["comment"])
    assert not ingest(shop)["updated"]


def test_a_question_keeps_a_review_resumable_and_a_memory_does_not(shop, review, brain):
    def resumed():
        return brain.call("review", shop, base="main", head="topic")["resumed"]

    review({"shop/billing.py": BILLING})
    assert brain.call("ask", shop, question="Who calls charge?")["episode"]
    assert resumed() == ["task", "impact", "historian", "reviewer"]
    brain.call("remember", shop, text="Empty baskets must skip the gateway.", about="charge")
    assert resumed() == []


@pytest.mark.parametrize("files", [{"shop/billing.py": BILLING}, {"NOTES.md": "Hello\n"}])
def test_the_comment_says_what_could_not_be_read(shop, review, files):
    (shop.root / ".git/shallow").write_text(shop.git("rev-parse", "main~2").strip() + "\n")
    found = review(files)
    assert found["blind_spots"]
    assert all(f"- {spot}" in found["plain"] for spot in found["blind_spots"])
    assert "could not see" in found["comment"] and "`git fetch --unshallow`" in found["comment"]


def test_quoted_text_stays_text_and_pings_nobody(shop, review):
    hostile = "Fix it for @everyone <img src=x> [go](https://example.com) `</details>`"
    shop.commit(
        {"shop/billing.py": GUARDED.replace("round(amount, 2)", "precise_round(amount)")},
        hostile,
        BOB,
    )
    comment = review({"shop/billing.py": GUARDED.replace("round(amount, 2)", "0")})["comment"]
    assert "everyone" in comment
    assert not re.search(r"@\w|<img|(?<!\\)\[go|https://example", comment)


def test_a_models_opening_must_pass_the_citation_check(shop, review, brain):
    review({"shop/billing.py": BILLING})
    for text, kept in (
        ("Check the guard from #7 in `charge`.", True),
        ("See PR #404 first.", False),
    ):
        brain.call("remember", shop, text=f"Note {kept}.")  # so that the notes are written again
        with ScriptedModel(says(text), calls("none")) as model:
            found = brain.client(shop, settings=model.settings).call(
                "review", {"base": "main", "head": "topic"}
            )
        assert (text in found["plain"], found["unverified"]) == (kept, [] if kept else ["PR #404"])


def test_a_shallow_clone_without_the_merge_base(shop, review, query, tmp_path):
    review({"shop/billing.py": BILLING})
    shop.commit({"later.txt": ""})
    shop.git(
        "clone", "-q", "--depth=1", "--no-single-branch", shop.root.as_uri(), tmp_path / "thin"
    )
    with pytest.raises(GitError, match="fetch-depth: 0"):
        query("review", Repo(tmp_path / "thin", init=False), base="main", head="origin/topic")
