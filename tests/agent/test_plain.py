"""`ask` with no model."""

import pytest

from tests.support.repos import Repo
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


@pytest.fixture(scope="module")
def depot(tmp_path_factory, ingest):
    repo = Repo(tmp_path_factory.mktemp("depot"))
    retry = "CODES = [500, 503]\n\ndef retry(job):\n    '''Queue a failed job again.'''\n"
    login = "def check_password(user):\n    if not user:\n        hash_dummy()\n    return user\n"
    repo.commit(
        {
            "README.md": "# Depot\n\nDepot keeps the parcels of a small courier in order.\n",
            "jobs/__init__.py": '"""Runs the work that waits in the queue."""\n',
            "jobs/retry.py": retry,
            "jobs/legacy.py": "class OldQueue:\n    pass\n",
            "web/login.py": "def check_password(user):\n    return user\n",
            "web/api.py": "from flask import Flask\napp = Flask(__name__)\n"
            "@app.post('/parcels')\ndef create(): pass\n",
        },
        "Start",
    )
    repo.commit({"jobs/retry.py": retry.replace("503", "503, 429")}, "Respect rate limits (#8)")
    repo.commit({"web/login.py": login}, "Hide who has an account (#9)\n\nOtherwise timing tells.")
    repo.commit({"jobs/legacy.py": None}, "Tidy up (#10)")
    repo.commit({"AGENTS.md": "- Never use floats for the weight of a parcel.\n"}, "Rules")
    ingest(repo)
    return repo


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("why is 429 in CODES?", ["`429` was put into", "PR #8"]),
        ("web/login.py:3 why is this here?", ["PR #9", "timing tells"]),
        ("why does check_password hash a dummy?", ["PR #9"]),
        ("when was OldQueue removed?", ["was removed from jobs/legacy.py", "PR #10"]),
        ("when was check_password removed?", ["is still there"]),
        ("where is a failed job queued again?", ["matches best", "`retry`"]),
        ("where is it decided that a failed job is queued again?", ["matches best", "`retry`"]),
        ("which code queues the failed job from the retry file again?", ["`retry`"]),
        ("where is the pasword checked?", ["`check_password`"]),
        ("how is this repo laid out?", ["small courier", "jobs/"]),
        ("what is the jobs folder for?", ["waits in the queue"]),
        ("which endpoints are there?", ["POST /parcels"]),
        ("can we use floats for a parcel's weight?", ["Never use floats", "AGENTS.md"]),
    ],
)
def test_questions_that_name_no_function(brain, depot, question, expected):
    found = brain.call("ask", depot, question=question)
    assert [phrase for phrase in expected if phrase not in found["answer"]] == [], found["answer"]
    assert found["citations"] and not found["unsure"]


def test_leads_are_called_leads_and_what_is_foreign_gets_none(brain, depot):
    found = brain.call("ask", depot, question="where does a courier's failed job go?")
    assert found["unsure"] and "only leads" in found["answer"] and found["citations"]
    found = brain.call("ask", depot, question="where is a failed job sent to Kafka?")
    assert (found["citations"], found["unsure"]) == ([], False)
    assert 'never mentions "Kafka"' in found["answer"]


@pytest.mark.parametrize(
    "question", ["Is there a Kubernetes operator?", "does the scheduler know that it is late?"]
)
def test_a_question_with_its_own_subject_is_no_follow_up(brain, depot, question):
    brain.call("ask", depot, question="what is check_password?", session=question)
    found = brain.call("ask", depot, question=question, session=question)
    assert "check_password" not in found["answer"]


def test_a_memory_follows_an_answer_about_code_and_has_an_author(brain, repo, ingest):
    ingest(build_shop(repo.root))
    repo.git("config", "user.name", "Grace")
    brain.call("remember", repo, text="Money is rounded by the accountants.", reason="Audits.")
    answer = brain.call("ask", repo, question="where is money rounded?")["answer"]
    assert answer.index("round_cents") < answer.index("accountants") < answer.index("Audits.")
    brain.call("ask", repo, question="what did we decide about accountants?", session="s")
    assert "Grace" in brain.call("ask", repo, question="who said that?", session="s")["answer"]
