"""Questions, hooks and memories, from a member and from the workspace's folder."""

import json

import pytest

from repobrain.model.errors import TargetError
from tests.support.family import MONEY, STORE, labels, replace_in


@pytest.fixture
def members(family):
    return family(money=MONEY, store=STORE)


def told(advice):
    return " ".join(remark["text"] for remark in advice["remarks"])


def test_lookups_find_the_member_and_name_it(brain, members):
    folder, _, store = members
    for place in (folder, store):
        hit = brain.call("search", place, text="round price cents")["hits"][0]
        assert (hit["repo"], hit["name"]) == ("money", "to_cents")
    task = brain.call("context", folder, task="add up the basket before checkout")
    assert (task["project"], task["code"][0]["name"]) == ("store", "total")
    for target in ("money:money/rounding.py:3", "money/money/rounding.py:3"):
        assert brain.call("why", folder, target=target)["project"] == "money"
    chain = brain.call("connect", folder, start="_nearest", end="total")
    assert chain["reversed"]
    assert [(n["repo"], n["name"]) for n in chain["calls"]["nodes"]] == [
        ("store", "total"),
        ("money", "to_cents"),
        ("money", "_nearest"),
    ]
    with pytest.raises(TargetError, match="Nothing in this workspace"):
        brain.call("impact", folder, target="nowhere_at_all")


def test_ask_goes_across_and_each_citation_names_its_repository(brain, members):
    folder, *_ = members
    found = brain.call("ask", folder, question="who calls to_cents?", session="s")
    assert "In store, through the package money-lib" in found["answer"]
    assert {each["repo"] for each in found["citations"]} == {"money", "store"}
    assert (
        brain.call("ask", folder, question="who calls `total`?", session="s")["project"] == "store"
    )
    assert brain.call("ask", folder, question="who wrote it?", session="s")["project"] == "store"
    assert (
        "It needs money (money-lib)"
        in brain.call("ask", folder, question="what is this?")["answer"]
    )


def test_hooks_in_the_folder_speak_for_the_edited_member(brain, members):
    folder, money, _ = members
    brain.call("impact", money, target="to_cents")
    brain.call("remember", money, text="`to_cents` must never use floats.")
    old, new = "to_cents(amount)", "to_cents(amount, mode)"
    replace_in(money, "money/rounding.py", old, new)
    edits = [("money/money/rounding.py", [(old, new, False)], None, None)]
    said = told(brain.call("advise_on_edits", folder, edits=edits, done=True, callers=True))
    assert "store:store/basket.py:6" in said and "never use floats" in said
    assert "never use floats" in told(brain.call("advise_on_prompt", folder, prompt="fix to_cents"))


def test_a_workspaces_memory_reaches_members_and_nobody_else(brain, members, repo):
    folder, money, store = members
    repo.commit({"a.py": "x = 1\n"})
    kept = brain.call("remember", money, text="All amounts are in cents.", workspace=True)["memory"]
    brain.call("remember", money, text="Amounts round half up.")

    def recalled(place):
        return sorted(
            m["text"] for m in brain.call("recall", place, question="amounts")["memories"]
        )

    assert recalled(store) == recalled(folder) == [kept["text"]] and not recalled(repo)
    assert len(recalled(money)) == 2
    [line] = brain.call("export_memories", store, workspace=True)["memories"]
    brain.call("forget", store, id=kept["id"])
    assert not recalled(store)
    assert brain.call("import_memories", store, content=json.dumps(line), workspace=True)
    assert recalled(store) == [kept["text"]]


def test_a_review_tells_of_other_members(brain, members):
    _, money, _ = members
    replace_in(money, "money/rounding.py", "to_cents(amount)", "to_cents(amount, mode)")
    money.commit()
    found = brain.call("review", money, base="HEAD~1", head="HEAD")
    assert found["verdict"] == "broken" and labels(found["elsewhere"][0]["broken"]) == ["total"]
    assert "store/basket.py:6" in found["comment"] and "Warn Store" in found["plain"]
    assert "store" not in found["own_comment"].lower()
