from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import CHROMIUM, Canvas, launch, serving
from tests.support.repos import Repo
from tests.support.system_parts import program

SHOP = """
    --- shop/pay.py
    def charge(card):
        return validate(card)

    def validate(card):
        return bool(card)
    --- shop/cart.py
    from shop.pay import charge

    def checkout(cart):
        return charge(cart)
"""
MARKUP = "<img src=x onerror=\"document.title='run'\">"

SERIOUS = ("error", "warning", "assert")

expect.set_options(timeout=20_000)


def make_shop(brain, folder):
    repo = Repo(folder)
    repo.commit(SHOP, "Open the shop")
    retry = (
        (repo.root / "shop/pay.py").read_text().replace("return validate", "return 2 * validate")
    )
    repo.commit({"shop/pay.py": retry}, f"Retry {MARKUP} (#12)\n\nFixes #11", "Bo <bo@example.com>")
    repo.git("remote", "add", "origin", f"https://git.example/acme/{folder.name}")
    brain.run("ingest", ".", "--no-github", cwd=repo)
    return repo


@pytest.fixture(scope="module")
def shop(brain, tmp_path_factory):
    """For tests that change nothing."""
    return make_shop(brain, tmp_path_factory.mktemp("shop"))


@pytest.fixture
def own_shop(brain, tmp_path):
    return make_shop(brain, tmp_path)


@pytest.fixture(scope="module")
def browser():
    program(*CHROMIUM)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(autouse=True)
def no_preferences(brain):
    (brain.home.root / "viewer.json").unlink(missing_ok=True)


@pytest.fixture
def view(browser, brain):
    """Opens `repobrain view --browser`. The page may log no error, and ask no other server."""
    faults = []
    with ExitStack() as stack:

        def open_page(repo, *arguments, home=brain, env=None):
            url = stack.enter_context(serving(home, repo, "--browser", *arguments, env=env))
            page = stack.enter_context(browser.new_page(viewport={"width": 1440, "height": 860}))
            page.on("pageerror", faults.append)
            page.on("console", lambda said: said.type in SERIOUS and faults.append(said.text))
            page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
            page.goto(url)
            return page, Canvas(page)

        yield open_page
    assert faults == []
