import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.ingest.github import mentions
from repobrain.model.code import Definition
from repobrain.model.history import Issue

CODE = {
    "src/shop/app.py": "Shop Shop.run Shop.get Shop.make_reply checkout",
    "src/shop/cart.py": "Cart Cart.add Cart.total_price make_reply",
    "src/shop/json/decoder.py": "loads",
    "web/router.ts": "Router Router.matchRoute",
    "tests/test_cart.py": "hello total_price",
}


def found(body, state="open"):
    definitions = [
        (path, definition(path, local)) for path, names in CODE.items() for local in names.split()
    ]
    links = mentions([Issue(1, "", body, state)], CODE, definitions)
    return [node.split("::")[-1] for _, node, _ in links]


def definition(path, local):
    name = local.split(".")[-1]
    qname = f"{path.removeprefix('src/')[:-3].replace('/', '.')}.{local}"
    return Definition("function", name, local, local, qname, 1, 1, 2, "", "")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("`checkout` hangs", ["checkout"]),
        ("total_price is wrong, as is Cart.add().", ["Cart.add", "Cart.total_price"]),
        ("`shop.Shop.run(debug=True)`", ["Shop.run"]),
        ("`router.matchRoute`", ["Router.matchRoute"]),
        ("`make_reply` in shop/cart.py.", ["file:src/shop/cart.py", "make_reply"]),
        ("tests/test_cart.py::hello fails", ["hello"]),
        ("https://git.example/a/b/blob/main/web/router.ts#L3", ["file:web/router.ts"]),
        (
            '```\nFile "C:\\env\\site-packages\\shop\\app.py", line 90, in get\n'
            'File "/home/me/app.py", line 3, in checkout\n```',
            ["Shop.get"],
        ),
        ("at Router.matchRoute (/home/me/shop/web/router.ts:10:3)", ["Router.matchRoute"]),
        ("After checkout I run the Shop, add a Cart and get nothing", []),
        ("`get`, `run()`, `hello`, `requests.get` and `git checkout main`", []),
        ("https://git.example/other/project/blob/main/cart.py", []),
        ("`make_reply` could be either", []),
        ("my app.py has\n```python\ncheckout()\n```", []),
        ('File "/env/site-packages/other/shop/cart.py", line 1, in add', []),
    ],
)
def test_links(body, expected):
    assert found(body) == expected


def test_closed_issues_mention_nothing():
    assert found("`checkout`", "closed") == []


@given(st.lists(st.sampled_from(["run", "get", "Cart", "checkout", "shop", "add,", "the\n"])))
def test_plain_words_never_link(words):
    assert found(" ".join(words)) == []
