"""The verdict on a change: what is broken, what is fine, and what speaks against it."""

import pytest

from tests.support.repos import Repo

PROJECT = """
--- pyproject.toml
[project]
name = "blog"
--- blog/__init__.py
from .text import slug, shorten
--- blog/text.py
import re
def slug(title):
    return re.sub(" ", "-", title)
def shorten(title):
    return title[:10]
--- blog/conf.py
DEFAULTS = {
    "COOKIE_NAME": "session",
    "PAGE_SIZE": 10,
}
def cookie_name():
    '''Reads "COOKIE_NAME".'''
    return DEFAULTS["COOKIE_NAME"]
--- blog/views.py
import blog
from flask import Flask, render_template
app = Flask("blog")
@app.get("/")
def index():
    return render_template("posts/index.html")
@app.get("/out")
def log_out():
    return blog.slug("a") + blog.slug("b")
def posts(db):
    body = db.query("SELECT body FROM post")
    return body
def home():
    index()
    return render_template("posts/index.html"), index()
--- blog/templates/posts/index.html
<a href="{{ url_for('log_out') }}">{{ t("menu.sign_out") }}</a>
--- blog/en.json
{
  "menu.sign_out": "Sign out",
  "menu.home": "Home"
}
--- blog/schema.sql
CREATE TABLE post (
  id integer,
  body text
);
--- blog/fields.py
from abc import abstractmethod
class Field:
    def hint(self):
        return "field"
class Date(Field):
    def hint(self):
        return "date"
class Any(Field):
    def hint(self, *args, **kwargs):
        return "any"
    def clean(self): ...
--- compose.yml
env:
  SMTP_HOST: mail
  SMTP_PASSWORD: first_secret
--- go.mod
module example.com/mail
--- mail.go
package mail
import (
    "os"
    "strings"
)
func Host() string {
    return strings.TrimSpace(os.Getenv("SMTP_HOST"))
}
--- web/format.ts
export function price(cents: number) { return cents / 100; }
--- web/index.ts
export { price } from "./format";
--- web/cart.ts
import { price } from "./index";
export function total() {
  return price(1);
}
--- notes.txt
first_secret
"""


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("blog"))
    repo.commit(PROJECT)
    return repo


@pytest.fixture
def after(committed, query):
    """The impact of replacing some text in a file. None for `new` deletes the file."""

    def run(path, old="", new=None):
        text = (committed.root / path).read_text() if old else ""
        assert old in text
        committed.write({path: new if new is None or not old else text.replace(old, new)})
        return query("impact", committed, diff="HEAD")

    yield run
    committed.git("checkout", "-q", ".")
    committed.git("clean", "-fdq")


def lines(found):
    return [f"{each['path']}:{each['line']}" for each in found["broken"]]


VIEWS, TEMPLATE = "blog/views.py", "blog/templates/posts/index.html"
BREAKING = {
    "a deleted template": (TEMPLATE, "", None, [f"{VIEWS}:6", f"{VIEWS}:15"]),
    "a link to no route": (TEMPLATE, "log_out", "sign_off", [f"{TEMPLATE}:1"]),
    "a renamed handler": (VIEWS, "def log_out", "def leave", [f"{TEMPLATE}:1"]),
    "a renamed function": (VIEWS, "def index", "def front", [f"{VIEWS}:14", f"{VIEWS}:15"]),
    "a renamed column": ("blog/schema.sql", "body", "content", [f"{VIEWS}:11"]),
    "a renamed entry": ("blog/conf.py", '"COOKIE_NAME":', '"COOKIE":', ["blog/conf.py:7"]),
    "a renamed variable": ("compose.yml", "SMTP_HOST", "MAIL_HOST", ["mail.go:7"]),
    "a removed message": (
        "blog/en.json",
        '  "menu.sign_out": "Sign out",\n',
        "",
        [f"{TEMPLATE}:1"],
    ),
    "a dropped colon": ("blog/text.py", "slug(title):", "slug(title)", ["blog/text.py:2"]),
    "a broken manifest": ("pyproject.toml", "[project]", "[project", ["pyproject.toml:1"]),
    "a dropped import": ("blog/text.py", "import re\n", "", ["blog/text.py:2"]),
    "a dropped Go import": ("mail.go", '    "strings"\n', "", ["mail.go:6"]),
    "a dropped script import": ("web/cart.ts", "{ price }", "{}", ["web/cart.ts:3"]),
    "an invented name": ("blog/text.py", "title[:10]", "cut(title)", ["blog/text.py:5"]),
    "an invented call": ("web/cart.ts", "price(1)", "price(roundUp(1))", ["web/cart.ts:3"]),
    "a dropped export": ("blog/__init__.py", "slug, ", "", [f"{VIEWS}:9"]),
    "a dropped re-export": ("web/index.ts", "{ price }", "{}", ["web/cart.ts:1", "web/cart.ts:3"]),
    "an unfit override": (
        "blog/fields.py",
        'hint(self):\n        return "field"',
        'hint(self, *, quote):\n        return "field"',
        ["blog/fields.py:6"],
    ),
    "an abstract method": (
        "blog/fields.py",
        "class Field:\n",
        "class Field:\n    @abstractmethod\n    def clean(self): ...\n",
        ["blog/fields.py:7"],
    ),
}


@pytest.mark.parametrize("edit", BREAKING)
def test_each_broken_line_is_listed_and_no_other(after, edit):
    *change, expected = BREAKING[edit]
    found = after(*change)
    assert (found["verdict"], lines(found)) == ("broken", expected)


def test_a_migration_that_drops_a_column(committed, query):
    committed.git("checkout", "-qb", "topic")
    committed.write({"blog/schema.sql": None}).commit({"migrations/1.sql": "-- start\n"})
    committed.commit({"migrations/2.sql": "ALTER TABLE post DROP COLUMN body;\n"})
    try:
        assert lines(query("impact", committed, diff="HEAD~1")) == [f"{VIEWS}:11"]
        review = query("review", committed, base="HEAD~1", head="HEAD")
        assert review["verdict"] == "broken" and f"{VIEWS}:11" in review["plain"]
    finally:
        committed.git("checkout", "-q", "main")


def test_a_local_that_is_named_like_a_dropped_import_is_fine(after):
    old = 'import re\ndef slug(title):\n    return re.sub(" ", "-", title)'
    found = after("blog/text.py", old, "def slug(title):\n    re = title\n    return re.lower()")
    assert (found["verdict"], lines(found)) == ("clear", [])


def test_only_what_was_wholly_checked_is_clear(after):
    found = after("blog/text.py", ":10", ":12")
    assert (found["verdict"], found["unchecked"]) == ("clear", [])
    assert {"syntax", "imports"} <= set(found["checked"])
    found = after(TEMPLATE, "<a ", "<a class=x ")
    assert (found["verdict"], found["broken"]) == ("unchecked", [])
    assert TEMPLATE in found["unchecked"][0]


def test_a_setting_that_is_only_removed_is_reported_and_not_called_broken(after):
    found = after("compose.yml", "  SMTP_HOST: mail\n", "")
    assert (found["verdict"], found["broken"]) == ("unchecked", [])
    assert "`SMTP_HOST` is gone or changed, and is still spelled in mail.go." in found["unchecked"]


def test_values_and_untracked_files_are_never_followed(after, committed):
    committed.write({".env": "SMTP_HOST=second_secret\n"})
    found = after("compose.yml", "first_secret", "third_secret")
    assert "_secret" not in str(found) and "notes.txt" not in str(found["text_matches"])


def test_a_moved_submodule_is_not_clear(tmp_path, repo, query):
    library = Repo(tmp_path / "library")
    library.commit({"tax.py": "def vat(n):\n    return n\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.root, "shared")
    test = "from shared.tax import vat\ndef test_vat():\n    vat(1)\n"
    repo.commit({"test_vat.py": test, "test_other.py": "def test_other(): ...\n"})
    Repo(repo.root / "shared", init=False).commit({"tax.py": "def vat(n):\n    return 2 * n\n"})
    found = query("impact", repo, diff="HEAD")
    assert found["verdict"] == "unchecked" and "shared" in found["unchecked"][0]
    assert [test["name"] for test in found["tests"]] == ["test_vat"]


def test_a_memory_about_a_class_binds_its_members(repo, query):
    repo.commit({"cart.py": "class Cart:\n    def total(self):\n        return 1\n"})
    query("remember", repo, text="A cart is never shared.", about=["Cart"])
    repo.write({"cart.py": "class Cart:\n    def total(self):\n        return 2\n"})
    assert [m["text"] for m in query("impact", repo, diff="HEAD")["memories"]] == [
        "A cart is never shared."
    ]


COOKIE = 'def cookie(name):\n    return {"name": name, "same_site": SameSite.LAX}\n'
MOVED = "def start(to):\n    to.set(\n        same_site=SameSite.LAX,\n        path=ROOT,\n    )\n"


def test_a_revert_is_recognised_after_a_move_by_every_front_end(repo, query):
    repo.commit({"cookie.py": COOKIE})
    reverts = []
    for _ in range(2):
        repo.commit({"cookie.py": COOKIE.replace("LAX", "STRICT")}, "Use strict cookies")
        reverts.insert(0, repo.commit({"cookie.py": COOKIE}, 'Revert "Use strict cookies"'))
    repo.commit({"cookie.py": None, "auth.py": f"from web import ROOT, SameSite\n{MOVED}"})
    text = (repo.root / "auth.py").read_text()
    repo.write({"auth.py": text.replace("path=ROOT", "path=ROOT + 1")})
    assert query("impact", repo, diff="HEAD")["warnings"] == []
    repo.write({"auth.py": text.replace("LAX", "STRICT")})
    [warning] = query("impact", repo, diff="HEAD")["warnings"]
    assert (warning["kind"], warning["shas"], warning["line"]) == ("reverted", reverts, 4)
    assert query("picture_change", repo)["warnings"] == [warning["text"]]
    repo.commit()
    [reviewed] = query("review", repo, base="HEAD~1", head="HEAD")["warnings"]
    assert reviewed["text"] == warning["text"]


def test_a_commit_of_a_pull_request_that_fixes_is_a_fix(repo, query):
    code = "def pay(card):\n{}    return card.debit()\n"
    repo.commit({"pay.py": code.format("")})
    repo.git("checkout", "-qb", "guard")
    guard = repo.commit({"pay.py": code.format("    card.lock_for_update()\n")}, "Take the lock")
    repo.git("checkout", "-q", "main")
    repo.git(
        "merge", "-q", "--no-ff", "guard", "-m", "Merge pull request #7 from a/b\n\nFix a race"
    )
    repo.write({"pay.py": code.format("")})
    [warning] = query("impact", repo, diff="HEAD")["warnings"]
    assert (warning["kind"], warning["shas"]) == ("undoes_fix", [guard])


def test_the_file_that_lists_a_new_names_siblings_may_be_forgotten(repo, query, brain):
    def options(names):
        return {
            "options.py": "".join(f'read("{name}")\n' for name in names),
            "docs/options.md": "".join(f"- {name}\n" for name in names),
        }

    names = ["LISTEN_PORT", "LOG_LEVEL", "POLL_SECONDS", "BASE_URL", "CACHE_SIZE", "SMTP_HOST"]
    repo.commit({f"other{n}.py": f"x = {n}\n" for n in range(9)})
    for count in range(1, len(names)):
        repo.commit(options(names[:count]))
    repo.write({"options.py": options(names)["options.py"]})
    first = query("impact", repo, diff="HEAD")["also_change"][0]
    assert first["path"] == "docs/options.md"
    assert "docs/options.md" in brain.run("impact", "--diff", cwd=repo).stdout
    assert "lists CACHE_SIZE, BASE_URL and 2 more, not SMTP_HOST" in first["why"]
    assert "commits of options.py" in first["why"]
    repo.write(options(names))
    assert not any(each["likely"] for each in query("impact", repo, diff="HEAD")["also_change"])


def test_a_crowded_answer_fits_one_screen_and_all_prints_the_rest(repo, brain, ingest):
    crowd = {
        f"app/part_{n}.py": f"from core import pay\ndef caller_{n}():\n    return pay()\n"
        f"def guess_{n}(thing):\n    return thing.pay('pay')\n"
        for n in range(60)
    }
    crowd |= {f"docs/{n}.md": "Call pay.\n" for n in range(60)}
    repo.commit({"core.py": "def pay():\n    return 1\n", **crowd})
    ingest(repo)
    screen = brain.run("impact", "pay", cwd=repo).stdout
    assert len(screen.splitlines()) <= 40 and len(screen) <= 2600
    assert "--all" in screen and "Callers" in screen
    whole = brain.run("impact", "pay", "--all", cwd=repo).stdout
    assert all(f"caller_{n} " in whole and f"docs/{n}.md" in whole for n in range(60))


MODELS = """
--- shop/models.py
from django.db import models
class Order(models.Model):
    paid_at = models.DateTimeField()
    LIMIT = 3
--- shop/migrations/0001_initial.py
operations = [CreateModel(name="Order")]
--- shop/migrations/0002_paid.py
operations = [AddField(model_name="order", name="paid_at")]
--- shop/urls.py
from django.urls import path
from shop import views
urlpatterns = [path("log/", views.log, name="shop-log"), path("x/", views.x, name="shop-log-x")]
--- shop/views.py
AFTER_LOGIN = ("shop-log",)
def log(request): ...
def x(request): ...
"""


def test_a_new_column_needs_a_migration_and_a_constant_none(repo, query):
    def likely(old, new):
        repo.write({"shop/models.py": models.replace(old, new)})
        found = query("impact", repo, diff="HEAD")["also_change"]
        return [each["path"] for each in found if each["likely"]]

    repo.commit(MODELS)
    models = (repo.root / "shop/models.py").read_text()
    assert likely("LIMIT = 3", "MOST = 4") == []
    assert likely("LIMIT = 3", "note = models.TextField()") == ["shop/migrations/"]
    repo.write({"shop/migrations/0003_note.py": "operations = []\n"})
    assert likely("LIMIT = 3", "note = models.TextField()") == []


def test_a_routes_name_leads_to_its_route_and_is_missed_where_it_is_only_spelled(repo, query):
    repo.commit(MODELS)
    routes = query("impact", repo, target="shop-log")["routes"]
    assert [route["pattern"] for route in routes] == ["/log/"]
    urls = (repo.root / "shop/urls.py").read_text()
    repo.write({"shop/urls.py": urls.replace('"shop-log"', '"events"')})
    found = query("impact", repo, diff="HEAD")
    assert found["verdict"] == "unchecked"
    assert found["unchecked"] == [
        "`shop-log` is gone or changed, and is still spelled in shop/views.py."
    ]
