"""Creators among the experts, CODEOWNERS, and ticket keys."""

import pytest

from repobrain.model.errors import TargetError
from repobrain.text.tickets import tickets_in


def test_an_active_creator_is_among_the_first_three(repo, query):
    code = "".join(f"def f{n}():\n    return {n}\n" for n in range(10))
    repo.commit({"pkg/a.py": code}, "Write it", "Cy <cy@example.com>")
    for turn in range(16):
        code = code.replace(f"return {turn % 10}", f"return {turn % 10}1", 1)
        who = f"P{turn % 4} <p{turn % 4}@example.com>"
        repo.commit({"pkg/a.py": code}, "Tune it", who, days=15)
    found = query("experts", repo, target="pkg", limit=3)["experts"]
    assert (found[2]["name"], found[2]["wrote"]) == ("Cy", 1)
    repo.commit({"b.py": ""}, "Years pass", "P0 <p0@example.com>", days=400)
    assert "Cy" not in [p["name"] for p in query("experts", repo, target="pkg", limit=3)["experts"]]


@pytest.mark.parametrize(
    ("target", "owners"),
    [
        ("top.py", [["@all"]]),
        ("api/a.py", [["@org/api", "a@example.com"]]),
        ("api/deep/b.py", [["@all"]]),
        ("my docs/c.py", [["@writers"]]),
        ("free/d.py", []),
        ("sql/e.py", [["@all"], ["@dba"]]),
    ],
)
def test_code_owners_stand_beside_the_ranking(repo, query, target, owners):
    rules = (
        "\ufeff* @all\r\n/api/* @org/api a@example.com # why\r\nmy\\ docs/ @writers\r\n/free/\r\n"
    )
    repo.commit({".github/CODEOWNERS": rules + "[Data] @dba\r\nsql/\r\n", target: "x = 1\n"})
    assert [r["owners"] for r in query("experts", repo, target=target)["code_owners"]] == owners


GITLAB = "[Code] @dev\n*\n!/gen/\n/gen/keep.py\n[Docs]\n/v[12]/ @old\n[code]\n/api/ @api\n"


@pytest.mark.parametrize(
    ("place", "rules", "owners"),
    [
        ("CODEOWNERS", "/app/[id]/ @web\n", {"app/[id]/a.py": ["@web"], "app/i/a.py": []}),
        (".github/CODEOWNERS", "* @all\n!/gen/\n", {"gen/a.py": ["@all"]}),
        (
            "CODEOWNERS",
            GITLAB,
            {"gen/keep.py": [], "api/a.py": ["@api"], "v1/a.py": ["@dev", "@old"]},
        ),
    ],
)
def test_code_owners_follow_their_host(repo, query, place, rules, owners):
    repo.commit({place: rules} | dict.fromkeys(owners, "x = 1\n"))
    for path, expected in owners.items():
        found = query("experts", repo, target=path)["code_owners"]
        assert [owner for rule in found for owner in rule["owners"]] == expected


def test_a_ticket_stands_for_the_changes_that_name_it(repo, query, brain):
    repo.commit({"a.py": "def pay(): pass\n"}, "SHOP-214: take payments in UTF-8")
    repo.commit({"b.py": "def ship(): pass\n"}, "Ship\n\nRefs SHOP-2140")
    assert query("history", repo, target="pay")["tickets"] == ["SHOP-214"]
    found = brain.call("history", repo, target="shop-214")
    assert (len(found["commits"]), [n["name"] for n in found["changed"]]) == (1, ["pay"])
    assert "pay" in brain.run("history", "SHOP-214", cwd=repo).stdout
    assert brain.call("experts", repo, target="SHOP-214")["experts"][0]["name"] == "Ada"
    assert brain.call("impact", repo, target="SHOP-214")["callers"] == []
    with pytest.raises(TargetError):
        brain.call("history", repo, target="SHOP-21")


def test_standards_and_versions_are_no_tickets():
    assert tickets_in("SHA-256, CVE-2024-1, ISO-8859-1, V8-1.2, feature/OPS-7_fix") == ["OPS-7"]


def test_one_edit_makes_nobody_the_first_expert(repo, query):
    for turn in range(4):
        repo.commit({"a.py": f"def f():\n    return {turn}\n"}, "Work", "Mo <mo@example.com>")
    for turn in range(12):
        repo.commit({"b.py": f"x = {turn}\n"}, "Other work", "Pat <pat@example.com>", days=20)
    repo.commit({"a.py": "def f() -> int:\n    return 3\n"}, "Modernise", "Pat <pat@example.com>")
    assert [p["name"] for p in query("experts", repo, target="f")["experts"]] == ["Mo", "Pat"]
