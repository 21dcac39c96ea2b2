"""What a change to more than a function reaches, what it breaks, and where analysis is blind."""

import pytest

PROJECT = """
--- shop/__init__.py
--- shop/conf.py
MOST_ITEMS = 20
def check(): ...
def most_items(): ...
class Plan:
    seats = 1
check()
--- shop/cart.py
from shop.conf import MOST_ITEMS, Plan
def fits(count):
    return count < MOST_ITEMS
def page():
    return render("cart.html")
--- shop/jobs.py
from scheduler import nightly
@nightly
def prune(): ...
--- shop/cart.html
<p>Cart</p>
--- shop/site.py
ZONE = "UTC"
--- pytest.ini
[pytest]
DJANGO_SETTINGS_MODULE = shop.site
--- tests/test_cart.py
from shop.cart import fits, page
def test_fits():
    fits(1)
def test_page():
    page()
--- tests/jobs/conftest.py
import shop.jobs
--- tests/jobs/test_jobs.py
def test_night(): ...
"""


@pytest.fixture
def shop(repo):
    repo.commit(PROJECT)
    return repo


def names(entries):
    return [entry["name"] for entry in entries]


def edit(repo, path, old, new):
    repo.write({path: (repo.root / path).read_text().replace(old, new)})


def test_targets_that_no_call_leads_to(shop, query):
    found = query("impact", shop, target="MOST_ITEMS")
    assert [(use["how"], use["line"]) for use in found["uses"]] == [("read", 3), ("import", 1)]
    assert names(found["tests"]) == ["test_fits"]
    assert names(query("impact", shop, target="check")["tests"]) == ["test_fits", "test_page"]
    assert len(query("impact", shop, target="ZONE")["tests"]) == 3
    found = query("impact", shop, target="prune")
    assert names(found["tests"]) == ["test_night"] and "@nightly" in found["blind_spots"][0]


def test_a_renamed_class_that_is_still_imported(shop, query):
    edit(shop, "shop/conf.py", "class Plan", "class Tier")
    found = query("impact", shop, diff="HEAD")
    assert [(b["path"], b["line"], b["needs"]) for b in found["broken"]] == [
        ("shop/cart.py", 1, "Plan")
    ]
    assert set(names(found["tests"])) == {"test_fits", "test_page"}


def test_arguments_that_no_longer_fit(shop, query):
    edit(shop, "shop/cart.py", "fits(count)", "fits(count, size)")
    (broken,) = query("impact", shop, diff="HEAD")["broken"]
    assert (broken["name"], broken["problem"]) == ("test_fits", "does not pass size")


def test_a_url_that_no_route_serves(repo, query):
    app = 'from flask import Flask\napp = Flask("a")\n@app.get("/cart")\ndef cart(): ...\n'
    test = 'from app import app\ndef test_it():\n    app.test_client().get("/cart")\n'
    repo.commit({"app.py": app, "test_app.py": test})
    assert names(query("impact", repo, target="cart")["routes"]) == ["GET /cart"]
    edit(repo, "app.py", "/cart", "/basket")
    found = query("impact", repo, diff="HEAD")
    assert [(b["name"], b["needs"]) for b in found["broken"]] == [("test_it", "GET /cart")]
    assert names(found["tests"]) == ["test_it"]


def test_an_edit_outside_any_definition(shop, query):
    edit(shop, "shop/conf.py", "\ncheck()", "\ncheck()\nprint(1)")
    assert set(names(query("impact", shop, diff="HEAD")["tests"])) == {"test_fits", "test_page"}


def test_a_file_with_no_grammar_is_never_harmless(shop, query):
    shop.git("checkout", "-qb", "topic")
    shop.commit({"shop/cart.html": "<p>Basket</p>\n"})
    found = query("impact", shop, diff="main")
    assert (names(found["text_matches"]), names(found["tests"])) == (["page"], ["test_page"])
    comment = query("review", shop, base="main", head="topic")["plain"]
    assert "cannot analyse shop/cart.html" in comment and "Nothing in the history" not in comment


def test_a_function_wins_over_a_variable_of_its_name(shop, query):
    shop.commit({"shop/other.py": "fits = True\n"})
    found = query("impact", shop, target="fits")
    assert found["target"]["kind"] == "function" and "other.py::fits" in found["notices"][0]


def test_a_review_leads_with_a_change_that_was_reverted(shop, query):
    old, new = "count < MOST_ITEMS", "cached_lookup(count, forever=True)"
    for before, after, message in ((old, new, "Cache"), (new, old, 'Revert "Cache"')):
        edit(shop, "shop/cart.py", before, after)
        shop.commit({}, message)
    shop.git("checkout", "-qb", "topic")
    edit(shop, "shop/cart.py", old, new)
    shop.commit({}, "Speed up")
    comment = query("review", shop, base="main", head="topic")["plain"]
    assert "reverted before" in comment.split("\n- ")[1]


def test_an_entry_of_a_table_reaches_only_the_readers_of_its_key(repo, query):
    repo.commit("""
--- app/__init__.py
--- app/mail.py
class Welcome: ...
class Goodbye: ...
--- app/conf.py
MAILS = {
    "welcome": "app.mail.Welcome",
    "goodbye": "app.mail.Goodbye",
}
--- tests/test_mail.py
from app.conf import MAILS
def test_joining():
    MAILS["welcome"]
def test_leaving():
    MAILS["goodbye"]
""")
    assert names(query("impact", repo, target="Welcome")["tests"]) == ["test_joining"]


def test_a_view_set_s_hooks_reach_whoever_uses_it(repo, query):
    view = "from rest import ViewSet\nclass Users(ViewSet):\n    def get_queryset(self): ...\n"
    tests = "import view\ndef test_it():\n    serve(view.Users)\ndef test_other(): ...\n"
    repo.commit({"view.py": view, "test_view.py": tests})
    assert names(query("impact", repo, target="get_queryset")["tests"]) == ["test_it"]
