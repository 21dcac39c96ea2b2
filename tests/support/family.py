"""A library with its user, and a server with its client."""

MONEY = """
--- pyproject.toml
[project]
name = "money-lib"
version = "2.0"
--- money/__init__.py
from money.rounding import Rounder, to_cents
--- money/rounding.py
def to_cents(amount):
    \"\"\"Round a price to whole cents.\"\"\"
    return _nearest(amount * 100)


def _nearest(number):
    return round(number)


def unused():
    return 0


class Rounder:
    def apply(self, amount):
        return amount
"""
STORE = """
--- pyproject.toml
[project]
name = "store"
dependencies = ["Money_Lib>=1"]
--- store/basket.py
from money import Rounder, to_cents


def total(prices):
    \"\"\"Add up the basket before checkout.\"\"\"
    return to_cents(sum(prices))


class Generous(Rounder):
    pass


def guess(thing):
    return thing.unused()
--- tests/test_basket.py
from store.basket import total


def test_total():
    assert total([1]) == 100


def test_nothing():
    assert True
"""
API = """
--- app.py
from flask import Flask

app = Flask(__name__)


@app.get("/orders/<int:number>")
def order(number):
    return {}


@app.get("/audit")
def audit():
    return {}
"""
WEB = """
--- orders.js
export function loadOrder(id) {
  return fetch(`https://shop.example.com/orders/${id}`);
}

export function loadCoupons() {
  return fetch("/coupons");
}
"""


def replace_in(repo, path, old, new):
    text = (repo.root / path).read_text()
    assert old in text
    repo.write({path: text.replace(old, new)})


def labels(entries):
    return [entry["label"] for entry in entries]
