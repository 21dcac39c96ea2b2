"""axe-core finds no serious fault, in any view and either theme."""

from playwright.sync_api import expect

from tests.support.github_schema import ENVIRONMENT, NPM
from tests.viewer.ids import CHARGE, PAY

FAULTS = """async () => (await axe.run()).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id} ${node.target} ${node.any[0]?.message}`))
"""


def test_every_view_by_keyboard_alone(view, brain, own_shop):
    [axe] = NPM["read"]("axe-core", "axe.min.js", environment=ENVIRONMENT)
    old = brain.call("remember", own_shop, text="Carts live in Redis.", about=["charge"])["memory"]
    brain.call(
        "remember", own_shop, text="Carts live in SQL.", supersedes=[old["id"]], reason="Cost"
    )
    page, canvas = view(own_shop)
    page.emulate_media(reduced_motion="reduce")
    page.evaluate(axe.decode())
    faults = set()

    def check(*keys, shows):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(shows).first).to_be_visible()
        for theme in ("dark", "light"):
            page.evaluate("(theme) => { document.documentElement.dataset.theme = theme }", theme)
            faults.update(f"{theme} {fault}" for fault in page.evaluate(FAULTS))

    canvas.wait_for(PAY)
    check(shows="#colouring")
    check("d", shows=".statement")
    check("a", *"why charge", "Enter", shows=".citation")
    check("Escape", "/", *"charge", shows="#hits .row")
    check("Enter", shows="#detail .source")
    check("s", shows=".listing .origin time")
    pay = (own_shop.root / "shop/pay.py").read_text()
    own_shop.write({"shop/pay.py": pay.replace("charge(card)", "charge(card, amount)")})
    check("Escape", "c", shows=".verdict.broken")
    canvas.wait_for(CHARGE)
    assert not faults, "\n".join(sorted(faults))
