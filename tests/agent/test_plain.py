"""`ask` with no model."""

import pytest

from tests.support.shop import build_shop


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("why does charge look like this, and who do I ask?", ["PR #7", "card check", "Ask "]),
        ("How come charge() is so odd?", ["issue #5"]),
        ("who wrote round_cents", ["added by Ada Lovelace"]),
        ("Who last touched `charge`?", ["last changed by Bob Stone"]),
        ("when was the checkout page added?", ["2023-11-16"]),
        ("whom should I talk to about shop/web.py?", ["Ask Ada Lovelace"]),
        ("where is money rounded?", ["`round_cents` (shop/billing.py:4)"]),
        ("what calls total?", ["`charge` (shop/billing.py:"]),
        ("what does checkout call?", ["`charge`"]),
        ("can I safely remove round_cents?", ["`total`", "`checkout`", "test_total"]),
        ("which tests cover checkout?", ["tests/test_billing.py::test_handle"]),
        ("how does handle get to round_cents?", ["in 4 calls", "`charge` calls `total`"]),
        ("what did PR 7 do?", ["empty basket", "`charge`"]),
        ("what has Bob Stone worked on?", ["PR #7", "shop/billing.py"]),
        ("who introduced TAX_RATE_PERCENT?", ["added by Ada Lovelace"]),
        ("what are the most important functions?", ["`round_cents`"]),
        ("what is this project?", ["sells small things"]),
    ],
)
def test_everyday_questions(brain, ingested_shop, question, expected):
    found = brain.call("ask", ingested_shop, question=question)
    assert [phrase for phrase in expected if phrase not in found["answer"]] == [], found["answer"]
    assert found["citations"] and all(c["text"] in found["answer"] for c in found["citations"])


@pytest.mark.parametrize(
    "question",
    [
        "what calls frob_it?",
        "how is the cluster scaled?",
        "what did #999 do?",
        "why?",
        "who reviewed it?",
    ],
)
def test_with_no_answer_it_cites_nothing(brain, ingested_shop, question):
    found = brain.call("ask", ingested_shop, question=question)
    assert (found["citations"], found["paths"]) == ([], []), found["answer"]


def test_a_follow_up_gets_its_context_from_the_graph(brain, ingested_shop):
    def ask(question, session="mine"):
        return brain.call("ask", ingested_shop, question=question, session=session)

    first = ask("why is `charge` like this?")
    assert "No review of PR #7" in ask("and who reviewed that?")["answer"]
    assert "`checkout`" in ask("what calls that function?")["answer"]
    assert ask("what calls it?", session="another")["citations"] == []
    query = (
        f"MATCH (:Episode {{id: '{first['episode']}'}})-[:USED]->(f:Function) RETURN f.name AS name"
    )
    assert brain.call("cypher", ingested_shop, query=query)["rows"] == [{"name": "charge"}]


def test_decisions_are_current_and_stale_ones_are_leads(brain, tmp_path, ingest):
    shop = build_shop(tmp_path / "shop")
    ingest(shop)
    for text in ("The mailer uses Postmark.", "We switched the mailer from Postmark to SES."):
        brain.call("remember", shop, text=text)
    brain.call("remember", shop, text="`round_cents` must keep two places.")
    answer = brain.call("ask", shop, question="what did we decide about the mailer?")["answer"]
    assert answer.index("to SES") < answer.index('It replaced "The mailer uses Postmark.')
    billing = shop.root / "shop/billing.py"
    ingest(shop.write({"shop/billing.py": billing.read_text().replace(", 2)", ", 3)")}))
    assert (
        "Stale, so a lead" in brain.call("ask", shop, question="who calls round_cents?")["answer"]
    )


def test_the_queries_can_be_shown(brain, ingested_shop):
    assert (
        "MODIFIED"
        in brain.run("ask", "who", "wrote", "total?", "--show-queries", cwd=ingested_shop).stdout
    )
