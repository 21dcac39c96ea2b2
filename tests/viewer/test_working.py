"""The views for working on code: the uncommitted change, and the source."""

from urllib.parse import quote

from playwright.sync_api import expect

from tests.viewer.ids import CHARGE, CHECKOUT, VALIDATE

TEST = "from shop.cart import checkout\n\ndef test_checkout():\n    checkout(1)\n"


def test_my_change_follows_each_save(view, brain, own_shop):
    own_shop.commit({"tests/test_cart.py": TEST})
    said = brain.call("remember", own_shop, text="It never bills twice", about=["charge"])
    page, canvas = view(own_shop)
    page.get_by_role("button", name="My change").click()
    expect(page.locator("#state")).to_contain_text("Nothing is changed")
    pay = (own_shop.root / "shop/pay.py").read_text()
    own_shop.write({"shop/pay.py": pay.replace("2 *", "3 *")})
    canvas.wait_for(CHARGE)
    drawn = {"function:tests/test_cart.py::test_checkout", CHECKOUT, "pr:12", said["memory"]["id"]}
    assert canvas.places().keys() >= drawn
    own_shop.write({"shop/pay.py": pay.replace("charge(card)", "charge(card, amount)")})
    canvas.wait("cy.getElementById(given).data('node')?.mark === 'broken'", CHECKOUT)
    expect(page.locator("#detail")).to_contain_text("amount")
    assert canvas.overlaps() == []
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == "repobrain test"
    page.locator("#detail .row", has_text="shop/cart.py:4").click()
    expect(page.locator(".listing .marked")).to_contain_text("return charge(cart)")
    page.get_by_role("button", name="Close").click()
    own_shop.write({"shop/pay.py": pay})
    expect(page.locator("#state")).to_contain_text("Nothing is changed")


def test_the_source_is_whole_highlighted_and_has_its_changes(view, own_shop):
    long = "".join(f"# <b>{n}</b>\n" for n in range(300))
    own_shop.write({"shop/pay.py": (own_shop.root / "shop/pay.py").read_text() + long})
    page, _ = view(own_shop, "validate")
    page.get_by_role("button", name="Read source").click()
    rows = page.locator(".listing > div")
    expect(rows).to_have_count(305)
    expect(rows.last).to_have_text("# <b>299</b>")
    expect(rows.first.locator(".keyword")).to_have_text("def")
    expect(page.locator(".listing .own")).to_have_count(2)
    expect(rows.nth(1).locator(".origin")).to_contain_text("Retry")
    expect(rows.nth(5).locator(".origin")).to_have_text("Not committed yet")
    rows.nth(1).locator(".line").click()
    expect(page.locator("#detail")).to_contain_text("PR #12")
    page.locator(".listing").press("ArrowDown")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#detail")).to_contain_text("Why line 4?")
    page.select_option(".editor select", "Zed")
    file = quote(str(own_shop.root.resolve() / "shop/pay.py"))
    expect(page.locator(".editor a")).to_have_attribute("href", f"zed://file{file}:4")
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#source")).to_be_hidden()


def test_my_change_is_green_only_when_clear_and_says_when_it_is_old(view, own_shop):
    own_shop.commit({"shop/cart.html": "<p>Cart</p>\n"})
    page, canvas = view(own_shop)
    page.get_by_role("button", name="My change").click()
    expect(page.locator("#state")).to_contain_text("Nothing is changed")
    pay = (own_shop.root / "shop/pay.py").read_text()
    own_shop.write({"shop/pay.py": f"# Paying.\n{pay}"})
    expect(page.locator("#state")).to_contain_text("Only comments")
    own_shop.write({"shop/pay.py": pay.replace("bool(card)", "bool(card or 0)")})
    canvas.wait_for(VALIDATE)
    expect(page.locator(".verdict.clear")).to_contain_text("no fault was found in its syntax")

    held = []
    page.route("**/call", lambda r: held.append(r) if is_change(r.request) else r.continue_())
    own_shop.write({"shop/cart.html": "<p>Basket</p>\n"})
    expect(page.locator(".old")).to_be_visible()
    page.unroute("**/call")
    canvas.wait_for("file:shop/cart.html")
    expect(page.locator(".not-checked")).to_contain_text("cannot analyse shop/cart.html")
    expect(page.locator(".verdict.clear, .old:visible")).to_have_count(0)


def is_change(request):
    return "picture_change" in request.post_data
