"""A small project with a past, for tests that only read it."""

from tests.support.repos import Repo

ADA, BOB = "Ada Lovelace <ada@example.com>", "Bob Stone <7+bstone@users.noreply.github.com>"
BOT = "helper[bot] <1+helper[bot]@users.noreply.github.com>"

BILLING = '''\
TAX_RATE_PERCENT = 20


def round_cents(amount):
    """Round money half to even."""
    return round(amount, 2)


def total(items):
    return round_cents(sum(items) * (1 + TAX_RATE_PERCENT / 100))


def charge(card, items):
    """Take the payment, and retry when the gateway times out."""
    return card.pay(total(items))
'''
GUARDED = BILLING.replace(
    "    return card.pay",
    "    if not items:\n        return empty_receipt(card)\n    return card.pay",
)


def build_shop(root):
    shop = Repo(root)
    shop.commit({"shop/__init__.py": "", "shop/billing.py": BILLING}, "Add billing", ADA)
    shop.commit(
        """
        --- shop/web.py
        from shop.billing import charge

        def checkout(request):
            return charge(request.card, request.items)

        def handle(request):
            return checkout(request)
        --- tests/test_billing.py
        from shop.billing import total
        from shop.web import handle

        def test_total():
            assert total([1])

        def test_handle():
            assert handle(None)
        """,
        "Add the checkout page (#3)",
        ADA,
    )
    reason = "The gateway rejects a zero amount, because it takes that for a card check."
    message = f"Fix charging an empty basket (#7)\n\n{reason}\n\nFixes #5"
    shop.commit({"shop/billing.py": GUARDED}, message, BOB)
    shop.commit({"README.md": "A shop that sells small things to many people.\n"}, "Docs", BOT)
    return shop
