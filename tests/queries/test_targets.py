import pytest

from repobrain.model.errors import TargetError

CHARGE = "function:shop/billing.py::charge"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((text, CHARGE) for text in ("charge", "`charge()`", "CHARGE", "billing.charge", CHARGE)),
        *((text, CHARGE) for text in ("shop/billing.py::charge", "billing.py:14", "shop.charge")),
        ("shop/billing.py:1", "file:shop/billing.py"),
        *(
            (t, "file:shop/billing.py")
            for t in ("billing.py", ".\\shop\\billing.py", "shop.billing")
        ),
        ("shop/", "folder:shop"),
        (".", "folder:."),
        *((text, "pr:7") for text in ("#7", "PR 7", "https://github.com/acme/shop/pull/7/files")),
        ("#5", "issue:5"),
        *((text, "person:ada@example.com") for text in ("ada lovelace", "Ada", "ada@example.com")),
        ("@BStone", "person:7+bstone@users.noreply.github.com"),
    ],
)
def test_a_target_as_people_type_it(brain, ingested_shop, typed, meant):
    assert brain.call("history", ingested_shop, target=typed)["target"]["id"] == meant


def test_commits_and_paths_from_a_subfolder(brain, ingested_shop):
    head = ingested_shop.git("rev-parse", "HEAD")
    expected = {
        head[:7]: f"commit:{head}",
        "HEAD": f"commit:{head}",
        "../README.md": "file:README.md",
    }
    for typed, meant in expected.items():
        assert (
            brain.call("history", ingested_shop.root / "shop", target=typed)["target"]["id"]
            == meant
        )


def test_it_never_picks_silently(repo, query):
    repo.commit(
        """
        --- a.py
        class Base:
            def load(self): pass
        class Child(Base): pass
        def load(): pass
        def unique_name(): pass
        --- tests/test_a.py
        def unique_name(): pass
        """
    )
    with pytest.raises(TargetError, match=r"(?s)ambiguous.*a\.py::Base\.load.*a\.py::load"):
        query("impact", repo, target="load")
    with pytest.raises(TargetError, match="Did you mean: unique_name"):
        query("impact", repo, target="uniqe_name")
    assert "others of that name" in query("impact", repo, target="unique_name")["notices"][0]
    assert query("impact", repo, target="Child.load")["target"]["label"] == "Base.load"
