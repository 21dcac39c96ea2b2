import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.model.errors import QueryError
from tests.support.lengths import run_length
from tests.support.shop import ADA, BOB


def labels(path):
    return [node["label"] for node in path["nodes"]]


def test_critical_ranks_by_calls_outside_the_tests_and_shows_silos(repo, query):
    users = "".join(f"def use{n}(): core()\n" for n in range(3))
    tests = "from a import side\n" + "".join(f"def test_{n}(): side()\n" for n in range(9))
    repo.commit(
        {
            "a.py": f"def core(): pass\ndef side(): side()\ndef main(): side()\n{users}",
            "test_a.py": tests,
        },
        author=ADA,
    )
    repo.commit({"README": ""}, author=BOB, days=800)
    first, second = query("critical", repo)["functions"]
    assert (first["name"], first["callers"], second["name"]) == ("core", 3, "side")
    assert (first["silo"], [(a["name"], a["active"]) for a in first["authors"]]) == (
        True,
        [("Ada Lovelace", False)],
    )


def test_connect_goes_either_way_and_gives_the_calls(brain, ingested_shop):
    found = brain.call("connect", ingested_shop, start="charge", end="@bstone")
    assert labels(found["paths"][0]) == ["charge", "PR #7", "Bob Stone"]
    found = brain.call("connect", ingested_shop, start="total", end="handle")
    assert (labels(found["calls"]), found["reversed"]) == (
        ["handle", "checkout", "charge", "total"],
        True,
    )


def test_connect_avoids_a_sweeping_commit_where_it_can(repo, query):
    chain = "from m{0} import f{0}\ndef f{1}(): f{0}()\n"
    repo.commit({f"m{n}.py": chain.format(n + 1, n) for n in range(40)})
    near = query("connect", repo, start="f0", end="f3")["paths"][0]
    assert labels(near) == ["f0", "f1", "f2", "f3"]
    far = query("connect", repo, start="f0", end="f39")["paths"][0]
    assert far["nodes"][1]["kind"] == "commit"


def test_search_stems_and_splits_names(brain, ingested_shop):
    def first(text):
        return brain.call("search", ingested_shop, text=text)["hits"][0]["label"]

    assert [first(text) for text in ("retries", "roundCents", "empty baskets")] == [
        "charge",
        "round_cents",
        "PR #7",
    ]


@settings(max_examples=run_length(60))
@given(
    st.text()
    | st.sampled_from(["retry()", "fix: x", "@name", '"', "the of", "a|-b*", "支付", "%x%"])
)
def test_any_string_is_a_valid_search(brain, ingested_shop, text):
    assert isinstance(brain.call("search", ingested_shop, text=text)["hits"], list)


def test_cypher_gives_rows_by_alias_and_says_when_it_cuts(brain, ingested_shop):
    query = "MATCH (f:Function) RETURN f.name AS name, f, 0.0 / 0 AS nan ORDER BY name"
    found = brain.json("cypher", query, "--limit", "1", cwd=ingested_shop)
    [row] = found["rows"]
    assert (row["name"], row["f"]["line"], row["nan"], found["truncated"]) == (
        "charge",
        13,
        None,
        True,
    )


@pytest.mark.parametrize(
    ("query", "refusal"),
    [
        ("MATCH (n) DETACH DELETE n", "read-only"),
        (
            "CALL { LoAd /* x */ CsV FROM 'file://notes.csv' AS row RETURN row } RETURN row",
            "LOAD CSV",
        ),
        ("MATCH (n RETURN n", "Invalid input"),
    ],
)
def test_cypher_only_reads_the_graph(brain, ingested_shop, query, refusal):
    with pytest.raises(QueryError, match=refusal):
        brain.call("cypher", ingested_shop, query=query)
