"""The address, names, a workspace's map, and source that follows Details and the file."""

from playwright.sync_api import expect

from tests.support import servers
from tests.support.brain import Brain
from tests.support.family import API, MONEY, STORE, WEB, replace_in
from tests.viewer.conftest import make_shop
from tests.viewer.ids import CHARGE, CHECKOUT, PAY


def search(page, text):
    page.fill("#search", text)
    page.keyboard.press("Enter")


def test_reload_back_and_forward_keep_the_view_the_node_and_the_line(view, own_shop):
    page, canvas = view(own_shop)
    canvas.wait_for(PAY)
    search(page, "charge")
    page.get_by_role("button", name="Read source").click()
    page.locator(".listing > div").nth(1).locator(".text").click()
    page.reload()
    expect(page.locator(".listing .marked")).to_contain_text("2 * validate")
    page.locator("#detail .row", has_text="checkout").click()
    expect(page.locator("#source h2")).to_have_text("shop/cart.py")
    cart = (own_shop.root / "shop/cart.py").read_text()
    own_shop.write({"shop/cart.py": f"# One.\n# Two.\n{cart}"})
    expect(page.locator("#detail .source [data-line='5']")).to_contain_text("def checkout")
    page.go_back()
    expect(page.locator("#source")).to_be_hidden()
    canvas.wait_for(CHECKOUT)
    page.go_back()
    canvas.wait_for(PAY)
    page.go_forward()
    canvas.wait_for(CHARGE)
    expect(page.locator("#detail h2")).to_have_text("charge")


def test_a_column_is_found_and_drawn_with_what_spells_it(view, repo, ingest):
    query = 'def load():\n    return "SELECT reset_at FROM sites"\n'
    repo.commit({"a.py": query, "schema.sql": "CREATE TABLE sites (reset_at int);\n"})
    ingest(repo)
    page, canvas = view(repo)
    page.fill("#search", "#99999")
    expect(page.locator("#hits")).to_contain_text("Nothing matches")
    search(page, "reset_at")
    canvas.wait_for("name:reset_at")
    assert canvas.places().keys() == {"name:reset_at", "function:a.py::load", "file:schema.sql"}


def test_a_workspace_leads_from_a_link_into_a_member_and_asks_all(view, family):
    folder, _, _, money, _ = family(api=API, web=WEB, money=MONEY, store=STORE)
    page, canvas = view(folder)
    canvas.wait("cy.nodes('[?isPart]').map((n) => n.data('note')).includes('Money')")
    assert len(canvas.places()) == 4 and canvas.overlaps() == []
    page.fill("#question", "who calls to_cents?")
    page.keyboard.press("Enter")
    canvas.wait_for("function:money/rounding.py::to_cents")
    page.get_by_role("button", name="Map", exact=True).click()
    page.get_by_role("tab", name="Details").click()
    page.get_by_role("button", name="web → api").click()
    expect(page.locator("#detail")).to_contain_text("GET /orders/")
    page.get_by_role("button", name="loadOrder").click()
    expect(page.locator(".listing .marked")).to_contain_text("fetch(")
    expect(page.locator("#projects option:checked")).to_contain_text("web")

    search(page, "to_cents")
    expect(page.locator("#projects option:checked")).to_contain_text("money")
    replace_in(money, "money/rounding.py", "to_cents(amount)", "to_cents(amount, mode)")
    canvas.wait_for("function:money/rounding.py::to_cents")
    page.get_by_role("button", name="My change").click()
    expect(page.locator(".verdict.broken")).to_contain_text("1 in store")
    page.locator("#detail .row", has_text="store/basket.py:6").click()
    expect(page.locator(".listing .marked")).to_contain_text("to_cents(sum(prices))")


def test_a_teams_server_says_who_has_a_decision(view, tmp_path):
    with servers.node(tmp_path) as server:
        address = {"REPOBRAIN_DB_URL": server.url, "REPOBRAIN_DB_PASSWORD": servers.PASSWORD}
        person = Brain(tmp_path / "home", **address)
        try:
            shop = make_shop(person, tmp_path / "shop")
            page, _ = view(shop, home=person)
            page.get_by_role("button", name="Decisions").click()
            person.call("remember", shop, text="Prices are in cents.")
            expect(page.locator(".statement")).to_contain_text("The team's server")
            page.close()
        finally:
            person.stop()
