import json
import re

from playwright.sync_api import expect

from tests.viewer.ids import CHARGE, PAY

REASON = "cy.edges('[type = \"SUPERSEDES\"]').style('source-label') === given"


def remember(brain, repo, text, **more):
    return brain.call("remember", repo, text=text, **more)["memory"]["id"]


def test_memories_and_ingests_arrive_live_and_nothing_moves(view, brain, own_shop):
    own_shop.git("config", "user.name", "Ada")
    old = remember(brain, own_shop, "The relayer uses Express")
    page, canvas = view(own_shop)
    canvas.wait_for(old)
    before = canvas.places()
    own_shop.git("config", "user.name", "Bob")
    remember(brain, own_shop, "The relayer uses Hono", supersedes=[old], reason="runs on Workers")
    canvas.wait(REASON, "runs on Workers")
    own_shop.commit({"shop/tax.py": "def rate():\n    return 1\n"}, "Tax")
    brain.run("ingest", ".", "--no-github", cwd=own_shop)
    canvas.wait_for("file:shop/tax.py")
    assert canvas.places()[PAY] == before[PAY]
    assert canvas.overlaps() == []
    page.keyboard.press("f")
    canvas.click(old)
    expect(page.locator(".chain .row")).to_have_text(
        [re.compile("Hono.*Bob.*holds now"), re.compile("Express.*Ada.*Workers")]
    )


def test_replacing_a_decision_off_the_canvas_draws_both(view, brain, own_shop):
    old = remember(brain, own_shop, "The relayer uses Express")
    page, canvas = view(own_shop, "charge")
    expect(page.locator("#title")).to_have_text("charge")
    assert old not in canvas.places()
    remember(brain, own_shop, "The relayer uses Hono", supersedes=[old], reason="runs on Workers")
    canvas.wait(REASON, "runs on Workers")


def test_a_conflict_is_settled_once_however_it_is_clicked(view, brain, own_shop):
    records = (
        {"format": 1, "id": "m1", "text": "Retries wait 5 seconds", "conflicts": ["m2"]},
        {"format": 1, "id": "m2", "text": "Retries wait 9 seconds", "conflicts": ["m1"]},
    )
    brain.call("import_memories", own_shop, content="\n".join(map(json.dumps, records)))
    page, canvas = view(own_shop, "m2")
    page.get_by_role("button", name="Keep this").dblclick()
    canvas.wait("cy.edges('[type = \"SUPERSEDES\"]').data('source') === 'm2'")
    assert [memory["id"] for memory in brain.call("list_memories", own_shop)["memories"]] == ["m2"]
    expect(page.locator("#toast")).to_be_hidden()


def test_all_are_listed_filtered_added_replaced_and_confirmed(view, brain, own_shop):
    records = (
        {"format": 1, "id": f"m{n}", "text": f"Fact {n}", "said_at": 1e9 + n * 1e6}
        | {"sources": [{"tool": "cursor", "author": "Cy" if n < 3 else "Di"}]}
        for n in range(42)
    )
    brain.call("import_memories", own_shop, content="\n".join(map(json.dumps, records)))
    remember(brain, own_shop, "It never bills twice", about=["charge"])
    own_shop.commit({"shop/pay.py": "def charge(card):\n    return 0\n"})
    page, canvas = view(own_shop)
    page.get_by_role("button", name="Decisions").click()
    cards = page.locator(".statement")
    expect(cards).to_have_count(43)
    expect(page.locator("#statements h3").first).to_have_text("Waiting to be settled")
    page.get_by_role("button", name="Stale 1").click()
    expect(cards).to_have_count(1)
    cards.get_by_role("button", name="It still holds").click()
    expect(cards).to_have_count(0)
    page.get_by_role("button", name="All 43").click()
    page.select_option("#authors", "Cy")
    expect(cards).to_have_count(3)
    cards.first.get_by_role("button", name="Replace").click()
    page.get_by_label("What holds now").fill("Bills are sent weekly")
    page.get_by_label("Why").fill("fewer emails")
    page.locator("#compose").get_by_role("button", name="Replace").click()
    expect(page.locator(".thread").first).to_have_text(
        re.compile("Bills are sent weekly.*Supersedes: fewer emails.*Fact 2")
    )
    page.select_option("#authors", "")
    page.get_by_role("button", name="Add a decision").click()
    page.get_by_label("What holds now").fill("Refunds need a manager")
    page.get_by_label("The code that it is about").fill("no_such_code")
    page.keyboard.press("Enter")
    expect(page.locator("#compose [role=alert]")).to_contain_text("no_such_code")
    page.get_by_label("The code that it is about").fill("charge")
    page.keyboard.press("Enter")
    expect(cards).to_have_count(45)
    page.fill("#words", "pay.py")
    expect(cards).to_have_count(2)
    cards.first.locator(".code").click()
    canvas.wait_for(CHARGE)


def test_a_revert_shows_as_a_superseded_edge_from_the_start(view, own_shop):
    sha = own_shop.commit({"shop/cart.py": "def checkout(cart):\n    pass\n"}, "Skip the charge")
    own_shop.git("revert", "--no-commit", sha)
    reason = "Nobody paid, because no card was charged."
    own_shop.commit({}, f'Revert "Skip the charge"\n\nThis reverts commit {sha}.\n\n{reason}')
    page, canvas = view(own_shop)
    canvas.wait("cy.edges('[type = \"SUPERSEDES\"]').nonempty()")
    page.keyboard.press("d")
    expect(page.locator(".supersedes")).to_contain_text(reason)
    page.locator(".statement.retired").click()
    expect(page.locator("#detail .chain .row")).to_have_count(2)


def test_a_reason_is_shown_corrected_and_shared(view, brain, own_shop):
    text = "Cards are charged once."
    brain.call("remember", own_shop, text=text, reason="Retries doubled", about=["charge"])
    page, _ = view(own_shop)
    page.get_by_role("button", name="Decisions").click()
    card = page.locator(".statement")
    page.fill("#words", "retry")
    expect(card).to_contain_text("Why Retries doubled")
    expect(card).to_contain_text("Only you")
    page.fill("#words", "")

    card.get_by_role("button", name="Correct").click()
    about = page.get_by_label("The code that it is about")
    expect(about).to_have_value("shop/pay.py::charge")
    page.get_by_label("Why").fill("Banks fine it")
    page.keyboard.press("Escape")
    card.get_by_role("button", name="Correct").click()
    expect(page.get_by_label("Why")).to_have_value("Banks fine it")
    about.fill("validate")
    about.press("Enter")
    expect(card).to_contain_text("Banks fine it")
    [kept] = brain.call("list_memories", own_shop, all=True)["memories"]
    assert (kept["text"], [each["name"] for each in kept["about"]]) == (text, ["shop.pay.validate"])

    card.get_by_role("button", name="Share").click()
    expect(card).to_contain_text("The repository")
    path = own_shop.git("ls-files", "--others")
    expect(page.locator("#toast")).to_contain_text(path)
