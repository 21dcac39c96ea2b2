"""What `overview`, `critical` and `decisions` make of an application."""

from repobrain.present.replies import result_text

APP = """
    --- web/views.py
    from flask import Flask
    from store.orders import save

    app = Flask(__name__)

    @app.post("/api/orders")
    def place():
        return save()

    @app.get("/api/users/<name>")
    def user(name):
        return name
    --- store/orders.py
    # The order is important.
    STEPS = [
        1,
        2,
    ]

    def save():
        return STEPS
    --- forms/setup.py
    field = dict(description="Whether users must confirm their address")
    --- manage.py
    print("a Flask command")
"""
MODELS = """
    --- models/shop.py
    class Order(db.Model):
        user_id = db.Column(db.Integer, db.ForeignKey("users.id"))

    class User(db.Model):
        name = db.Column(db.Text)
"""
TABLES = """
    --- migrations/1.sql
    CREATE TABLE users (id int);
    CREATE TABLE carts (id int);
    CREATE TABLE orders (id int, user_id int REFERENCES users(id));
    --- migrations/2.sql
    DROP TABLE carts;
"""


def entities(found):
    return [(each["name"], each["refers_to"]) for each in found["data_model"]]


def test_parts_without_a_purpose_are_told_by_facts(repo, query):
    repo.commit(APP + MODELS)
    repo.commit({"web/views.py": (repo.root / "web/views.py").read_text() + "x = 1\n"}, "Count")
    found = query("overview", repo)
    parts = {part["path"].partition("/")[0]: part for part in found["parts"]}
    assert [part["purpose"] for part in parts.values() if part["purpose"]] == []
    assert parts["web"]["serves"] == ["/api/orders", "/api/users"]
    assert parts["web"]["lately"]["subject"] == "Count"
    assert parts["models"]["data"] == ["User", "Order"]
    assert entities(found) == [("User", []), ("Order", ["User"])]
    assert [n["label"] for n in found["request"]["nodes"]] == ["POST /api/orders", "place", "save"]
    assert "Django" not in result_text("overview", found)


def test_without_models_the_data_are_the_tables_that_remain(repo, query):
    repo.commit(APP + TABLES)
    assert entities(query("overview", repo)) == [("users", []), ("orders", ["users"])]


def test_a_go_package_comment_may_stand_apart(repo, query):
    package = "// Package {0} keeps the {0} in order.\n\npackage {0}\n\nfunc F() {{}}\n"
    repo.commit({f"{name}/a.go": package.format(name) for name in ("feeds", "users")})
    purposes = [part["purpose"]["text"] for part in query("overview", repo)["parts"]]
    assert "Package feeds keeps the feeds in order." in purposes


def test_the_engine_is_no_retired_part_and_no_generated_client(repo, query):
    def module(helper, callers):
        uses = "".join(f"def {helper}_{n}():\n    {helper}()\n" for n in range(callers))
        return f"def {helper}():\n    pass\n{uses}"

    files = {"client.py": module("send", 30), "theme-deprecated/a.py": module("draw", 5)}
    files["core.py"] = "def score():\n    pass\n"
    files |= {f"use{n}.py": "import core\ndef use():\n    core.score()\n" for n in range(8)}
    repo.commit(files)
    assert [each["name"] for each in query("critical", repo)["functions"]] == [
        *("score", "send", "draw")
    ]


def test_etiquette_comes_after_a_revert_with_a_reason(repo, query):
    repo.commit(
        {"a.py": "def f():\n    pass\n", "CONTRIBUTING.md": "- Always be kind to others.\n"}
    )
    sha = repo.commit({"a.py": "def f():\n    cache()\n"}, "Cache f")
    message = f'Revert "Cache f"\n\nThis reverts commit {sha}.\n\nIt served stale prices to users.'
    repo.commit({"a.py": "def f():\n    pass\n"}, message)
    found = query("decisions", repo)
    assert [each["origin"] for each in found["decisions"]] == ["revert", "rule"]
    assert "Etiquette" in result_text("decisions", found)
