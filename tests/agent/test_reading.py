"""How `ask` reads a question, and what it makes of words that the code lacks."""

import pytest

from repobrain.agent.ask.rules.question import Intent, read_question
from repobrain.text.prose import gist

FETCHER = '''
    --- app/fetcher.py
    def refuse_internal(address):
        """Stop the fetcher from requesting internal network addresses."""
        return address.startswith("10.")
    --- app/orders.py
    class Request:
        """An order that is kept in the database."""
    --- examples/shop.py
    class Request:
        pass
    --- static/icons.css
    .fa-stripe { content: "x"; }
'''


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("where is the risk score computed?", "risk"),
        ("how does safe mode work?", "safe"),
        ("how is the retry policy applied?", "policy"),
        ("where do we store the failure reason?", "reason"),
        ("which function starts the background job?", "background"),
        ("where is the owner checked?", "owner"),
    ],
)
def test_a_topics_word_is_not_the_kind_of_question(question, word):
    read = read_question(question)
    assert word in read.topic and read.only_locates


@pytest.mark.parametrize(
    ("question", "intent"),
    [
        ("is it safe to delete `charge`?", Intent.BREAKS),
        ("what is the risk of changing `charge`?", Intent.BREAKS),
        ("what breaks if I rename the owner field?", Intent.BREAKS),
        ("what is our logging policy?", Intent.DECISIONS),
        ("show the commit history of `charge`", Intent.CHANGES),
        ("where are the callers of `charge`?", Intent.CALLERS),
    ],
)
def test_the_same_words_still_ask(question, intent):
    assert intent in read_question(question).intents


def test_one_unknown_word_is_no_veto_and_a_lacking_product_is(repo, query):
    repo.commit(FETCHER)

    def ask(question):
        return query("ask", repo, question=question)

    gloss = ask("how do we stop the fetcher from requesting internal addresses (SSRF)?")
    assert "refuse_internal" in gloss["answer"] and not gloss["unsure"]
    doubtful = ask("where does the fetcher stop SSRF to internal network addresses?")
    assert "refuse_internal" in doubtful["answer"] and doubtful["unsure"]
    assert not ask("where is the Stripe order kept?")["citations"]
    assert not ask("what did we decide about the database?")["citations"]
    assert "examples/" not in ask("why does `Request` look like this?")["answer"]


def test_a_why_is_found_in_a_changes_own_words(meaning, repo, query):
    repo.commit({"app.py": "HOOKS = ['csrf', 'redirect']\n"}, "Add the redirect hook")
    message = (
        "Fix lost cookies\n\nThe docs are updated too. The redirect hook now runs before the "
        "other request hooks, or they erase the cookie."
    )
    repo.commit({"app.py": "HOOKS = ['redirect', 'csrf']\n"}, message)
    found = query("ask", repo, question="why must the redirect run before the other hooks?")
    assert "or they erase the cookie" in found["answer"] and not found["unsure"]


def test_the_quoted_sentence_is_the_one_about_the_line():
    body = "- Use a set to avoid a scan of the tags.\n- Grow the buffer once, from the start."
    assert gist(body, 200).startswith("Use a set")
    assert gist(body, 200, about="buffer Grow size").startswith("Grow the buffer")


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("if I give `charge` another argument, what else do I have to fix?", {Intent.BREAKS}),
        ("what stops working when SECRET_KEY changes?", {Intent.BREAKS}),
        ("what behaves otherwise once trustProxy is on?", {Intent.BREAKS}),
        ("who contributed the queue check?", {Intent.ADDED, Intent.EXPERTS}),
        ("who did the port to Windows?", {Intent.ADDED, Intent.EXPERTS}),
        ("when did it become possible to pay by card?", {Intent.ADDED}),
        ("where do we send mail when a user is added?", set()),
        ("how is a page kept after the site is gone?", set()),
        ("where is the list of all that happened in a day?", set()),
        ("where did the old parser go?", {Intent.REMOVED}),
    ],
)
def test_what_is_asked_in_other_words(question, asked):
    assert read_question(question).asked == asked


def test_a_question_that_no_rule_reads_is_answered_with_doubt(repo, query):
    repo.commit(FETCHER)
    found = query("ask", repo, question="would refuse_internal cope with odd octal spellings?")
    assert found["unsure"] and "not understood" in found["answer"]


def test_a_why_is_found_in_a_comment(meaning, repo, query):
    code = "def open_store(path):\n    store = connect(path)\n{}    store.limit_connections(1)\n"
    repo.commit({"store.py": code.format("")}, "Add an example of the store")
    comment = "    # The store gets one connection, because a second locks the database.\n"
    sha = repo.commit({"store.py": code.format(comment)}, "Tidy up")
    found = query("ask", repo, question="why does the store only get one connection?")
    assert "a second locks the database" in found["answer"] and sha[:8] in found["answer"]
    assert not found["unsure"]


def test_a_feature_began_with_its_file(meaning, repo, query):
    repo.commit({"maintenance.py": "WINDOWS = []\n"}, "Start", "Ann Lee <ann@example.com>")
    run = 'def run_scheduled(window):\n    """Run a scheduled maintenance window."""\n'
    repo.commit({"maintenance.py": f"WINDOWS = []\n{run}"}, "Tidy up")
    assert "Ann Lee" in query("ask", repo, question="who built scheduled maintenance?")["answer"]


def test_an_environment_variable_leads_to_the_field_that_it_sets(repo, query):
    repo.commit("""
        --- config.py
        class Settings:
            secure_cookie = False
        --- web.py
        from config import Settings
        def set_cookie(settings: Settings):
            return settings.secure_cookie
        --- compose.yml
        environment: [SHOP_SECURE_COOKIE=1]
    """)
    assert "set_cookie" in query("ask", repo, question="what uses SHOP_SECURE_COOKIE?")["answer"]


def test_a_route_that_only_a_guess_leads_from_is_not_stated_as_fact(repo, query):
    repo.commit("""
        --- web.py
        from flask import Flask
        app = Flask(__name__)
        class Till:
            def ring_up(self): ...
        @app.get("/pay")
        def pay(anything):
            anything.ring_up()
    """)
    answer = query("ask", repo, question="what calls ring_up?")["answer"]
    assert "Only guesses lead to `Till.ring_up` from `GET /pay`" in answer
