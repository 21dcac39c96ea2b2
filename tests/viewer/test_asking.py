from playwright.sync_api import expect

from tests.support.model_server import ScriptedModel, calls, says
from tests.viewer.ids import CHARGE, CHECKOUT, PAY, VALIDATE

CENTRED = "Math.abs(cy.getElementById(given).renderedPosition()?.x - cy.width() / 2) < 1"


def ask(page, question):
    turns = page.locator(".turn").count()
    page.fill("#question", question)
    page.keyboard.press("Enter")
    expect(page.locator(".turn")).to_have_count(turns + 1)
    expect(page.locator("#answers")).not_to_contain_text("Looking…")


def test_an_answer_grows_the_graph_and_its_citations_fly_even_later(view, shop):
    page, canvas = view(shop)
    canvas.wait_for(PAY)
    ask(page, "Why was charge changed?")
    cited = page.locator('.citation[data-node="pr:12"]').first
    cited.focus()
    expect(page.locator(".chip.done").first).to_be_visible()
    canvas.wait(CENTRED, "pr:12")
    assert page.locator("img[src=x]").count() == 0
    page.get_by_text("Cypher and rows").click()
    expect(page.locator(".cypher").first).to_contain_text("MATCH")
    ask(page, "What calls validate?")
    assert "pr:12" not in canvas.places()
    cited.hover()
    canvas.wait(CENTRED, "pr:12")


def test_no_answer_draws_no_evidence(view, shop):
    page, canvas = view(shop)
    canvas.wait_for(PAY)
    before = canvas.places()
    ask(page, "Is there a Kubernetes operator?")
    assert canvas.places() == before


def test_who_said_that_follows_a_question_about_a_decision(view, brain, own_shop):
    own_shop.git("config", "user.name", "Grace")
    brain.call("remember", own_shop, text="The relayer uses Hono")
    page, _ = view(own_shop)
    page.wait_for_selector(".suggestion")
    ask(page, "What does the relayer use?")
    ask(page, "who said that?")
    expect(page.locator(".answer").last).to_contain_text("Grace")


def test_a_models_answer_is_drawn_with_what_it_cites(view, shop):
    script = (calls("impact", target="charge"), says("`checkout` calls `charge`."))
    with ScriptedModel(*script) as model:
        page, canvas = view(shop, env=model.environment)
        canvas.wait_for(PAY)
        ask(page, "Who needs the payment?")
    expect(page.locator(".chip.done", has_text="impact")).to_be_visible()
    expect(page.locator(".answer .citation")).to_have_text(["checkout", "charge"])
    assert canvas.places().keys() >= {CHARGE, CHECKOUT}


def test_a_pasted_report_draws_its_context(view, shop):
    page, canvas = view(shop)
    canvas.wait_for(PAY)
    ask(page, 'Paying crashes\n\nTraceback:\n  File "shop/pay.py", line 5, in validate\nTypeError')
    expect(page.locator("#title")).to_have_text("Paying crashes")
    expect(page.locator(".turn .row").first).to_contain_text("validate")
    assert VALIDATE in canvas.places()
    assert canvas.overlaps() == []


def test_a_failed_question_can_be_asked_again(view, shop):
    page, canvas = view(shop)
    canvas.wait_for(PAY)
    page.route(
        "**/call", lambda r: r.fulfill() if '"ask"' in r.request.post_data else r.continue_()
    )
    ask(page, "What calls charge?")
    expect(page.locator(".turn [role=alert]")).to_contain_text("repobrain view")
    page.unroute("**/call")
    page.get_by_role("button", name="Ask again").click()
    expect(page.locator(".answer")).to_contain_text("checkout")


def test_a_follow_up_is_about_the_last_report_and_old_answers_come_back(view, own_shop):
    page, canvas = view(own_shop)
    canvas.wait_for(PAY)
    ask(page, "What calls validate?")
    ask(page, "checkout fails\nThe cart is empty\nIn checkout()")
    ask(page, "Who wrote it?")
    expect(page.locator(".answer").last).to_contain_text("checkout")
    ask(page, "Is there a Kubernetes operator?")
    ask(page, "Who wrote it?")
    expect(page.locator(".answer").last).to_contain_text("names nothing to look up")

    page.get_by_role("button", name="New conversation").click()
    page.get_by_text("Earlier conversations").click()
    page.locator(".earlier").get_by_role("button", name="What calls validate?").click()
    first = page.locator(".turn").first
    expect(first.locator(".chip.done", has_text="impact")).to_be_visible()
    expect(first.locator(".cypher").first).to_contain_text("MATCH")
    page.get_by_role("button", name="Decisions").click()
    expect(page.locator("#decisions")).to_be_visible()
    first.locator(".citation").first.hover()
    expect(page.locator("#title")).to_have_text("Decisions")
    first.locator(".asked").click()
    canvas.wait_for(VALIDATE)
