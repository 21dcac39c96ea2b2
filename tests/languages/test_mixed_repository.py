"""Every command on TypeScript, in a repository that holds Python too."""

import pytest

from repobrain.model.ids import kind_of

BOB = "Bob Stone <bob@example.com>"
TOTAL = """export function total(prices: number[], rate: number) {
  const net = prices.reduce((sum, price) => sum + price, 0)
  return Math.round(net * (1 + rate))
}
"""
PRETTIER = TOTAL.replace("0)\n", "0);\n").replace("  ", "\t").replace("(prices", "(\n\tprices")
PROJECT = """
    --- api/views.py
    def total(): ...
    --- web/cart.ts
    import { total } from './total.js'
    export class Cart {
      #sum() {
        return total(new Array<number>(1, 2), 0.2)
      }
      pay() {
        return this.#sum()
      }
    }
    --- web/cart.test.ts
    import { Cart } from './cart'
    describe('Cart', () => {
      it('pays 1.5 [net]', () => new Cart().pay())
      it('starts empty', () => new Cart())
    })
    --- web/dist/cart.js
    function total() {}
    --- web/node_modules/left/index.js
    function total() {}
    """


@pytest.fixture
def site(repo):
    repo.write(PROJECT).commit({"web/total.ts": TOTAL.replace("round", "floor")}, "Add a cart")
    repo.commit({"web/total.ts": TOTAL}, "Round to the nearest cent (#7)", BOB)
    return repo


def test_ingest_and_impact(site, brain):
    summary = brain.run("ingest", ".", "--no-github", cwd=site).stdout
    assert "build output" in summary and "node_modules" in summary
    text = brain.run("impact", "web/total.ts::total", cwd=site).stdout
    assert "Cart.pay" in text and "web/cart.test.ts::Cart > pays 1.5 [net]" in text
    assert "starts empty" not in text and "Run: repobrain test web/total.ts::total" in text
    assert "api/views.py::total" in brain.run("impact", "total", cwd=site, code=None).stderr


@pytest.mark.parametrize(
    ("typed", "local"),
    [
        ("#sum", "Cart.#sum"),
        ("Cart.#sum", "Cart.#sum"),
        ("pays 1.5 [net]", "Cart > pays 1.5 [net]"),
        ("Cart > pays 1.5 [net]", "Cart > pays 1.5 [net]"),
        ("cart.test.ts::pays 1.5 [net]", "Cart > pays 1.5 [net]"),
    ],
)
def test_targets(site, query, typed, local):
    assert query("history", site, target=typed)["target"]["local"] == local


def test_history_and_memory_follow_a_move_and_ignore_formatting(site, query, brain):
    query("history", site, target="web/total.ts")
    brain.call("remember", site, text="Totals are whole cents.", about="web/total.ts::total")
    site.commit({"web/total.ts": PRETTIER}, "Run the formatter")
    site.commit(
        {"web/total.ts": None, "web/sums.ts": "const a = () => 1\n" * 30 + PRETTIER}, "Move"
    )
    found = query("history", site, target="web/sums.ts::total")
    assert [commit["change"] for commit in found["commits"]] == ["moved", "edited", "added"]
    assert [pull["number"] for pull in found["prs"]] == [7]
    assert [memory["stale"] for memory in found["memories"]] == [False]
    site.commit({"web/sums.ts": TOTAL.replace("round", "ceil")}, "Round up", BOB)
    found = query("experts", site, target="web/sums.ts::total")
    assert {person["name"] for person in found["experts"]} == {"Ada", "Bob Stone"}
    assert found["memories"][0]["stale"]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("rate: number", "rate: number, currency: string", "does not pass currency"),
        ("rate: number", "rate: number, currency?: string", ""),
        ("function total", "function grandTotal", "still calls it"),
    ],
)
def test_review(site, query, old, new, problem):
    site.commit({"web/total.ts": TOTAL.replace(old, new)}, "Change totals", "Eve <eve@example.com>")
    found = query("review", site, base="HEAD~1", head="HEAD")
    assert [kind_of(change["id"]) for change in found["changed"]] == ["function"]
    assert problem in found["comment"] and ("Left behind" in found["comment"]) == bool(problem)
    assert "Bob Stone" in [person["name"] for person in found["reviewers"]]


def test_javascript_callers_may_leave_out_a_new_argument(repo, query):
    repo.commit({"a.js": "function f(a) {}\nfunction g() { f(1) }\n"})
    repo.commit({"a.js": "function f(a, options) {}\nfunction g() { f(1) }\n"})
    assert "Left behind" not in query("review", repo, base="HEAD~1", head="HEAD")["comment"]
