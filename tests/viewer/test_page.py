import re

from playwright.sync_api import expect

from tests.support.github_server import GitHub, review, user
from tests.support.lengths import release_only
from tests.viewer.ids import CHARGE, CHECKOUT, PAY, VALIDATE


@release_only
def test_a_kind_that_the_page_never_heard_of_is_drawn_and_named(view, shop):
    page, canvas = view(shop, "charge")
    canvas.wait_for(CHARGE)

    def as_gadgets(route):
        text = route.fetch().text().replace('"function"', '"gadget"')
        route.fulfill(body=text.replace('"title": "Function"', '"title": "Gadget"'))

    page.route("**/call", as_gadgets)
    page.reload()
    canvas.wait_for(CHARGE)
    expect(page.locator("#legend")).to_contain_text("Gadget")
    assert "svg" in canvas.evaluate("cy.getElementById(given).style('background-image')", CHARGE)
    canvas.click(CHARGE)
    expect(page.locator("#detail")).to_contain_text("def charge(card):")
    page.unroute_all(behavior="ignoreErrors")


def test_search_panel_expand_and_back(view, shop):
    page, canvas = view(shop)
    canvas.wait_for(PAY)
    overview = canvas.places()
    page.keyboard.press("/")
    page.keyboard.type("valid")
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("validate")
    before = canvas.places()
    assert CHECKOUT not in before
    canvas.click(CHARGE, count=2)
    canvas.wait_for(CHECKOUT)
    assert before.items() <= canvas.places().items()
    for text in ("def charge(card):", "Callers", "checkout", "#12 Retry", "Experts", "Bo"):
        expect(page.locator("#detail")).to_contain_text(text)
    assert page.get_attribute("#detail a", "href").endswith("/shop/pay.py#L1")
    page.keyboard.press("Backspace")
    canvas.wait("cy.getElementById(given).empty()", CHECKOUT)
    assert canvas.places() == before
    page.keyboard.press("Backspace")
    expect(page.locator("#title")).to_have_text("Map")
    expect(page.locator("#detail")).to_be_hidden()
    assert canvas.places() == overview


def test_a_target_opens_there_and_keys_move_on(view, shop):
    page, canvas = view(shop, "charge")
    expect(page.locator("#detail h2")).to_have_text("charge")
    canvas.wait_for("issue:11")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#detail h2")).to_have_text("validate")
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("validate")


def test_markup_in_a_title_stays_text(view, shop):
    page, _ = view(shop, "#12")
    expect(page.locator("#detail h2")).to_contain_text("<img src=x onerror=")
    expect(page.locator("#title")).to_contain_text("<img src=x onerror=")
    assert page.locator("img[src=x]").count() == 0


def test_back_undoes_each_caller_that_was_followed(view, shop):
    page, canvas = view(shop, "validate")
    for caller in ("charge", "checkout"):
        page.locator("#detail .row", has_text=re.compile(f"^{caller}")).click()
        expect(page.locator("#detail h2")).to_have_text(caller)
    canvas.wait_for(CHECKOUT)
    for before in ("charge", "validate"):
        page.get_by_role("button", name="Back").click()
        expect(page.locator("#detail h2")).to_have_text(before)
    assert CHECKOUT not in canvas.places()


@release_only
def test_all_of_many_callers_can_be_listed_and_drawn(view, repo, ingest):
    callers = "".join(f"def use{n:02}(): core()\n" for n in range(65))
    repo.commit({"a.py": f"def core(): pass\n{callers}"})
    ingest(repo)
    page, canvas = view(repo, "core")
    page.get_by_role("button", name="Show all 65").click()
    expect(page.locator("#detail .row", has_text="use")).to_have_count(65)
    page.locator("#detail .row", has_text="use64").click()
    page.get_by_role("button", name="Back").click()
    expect(page.locator("#detail h2")).to_have_text("core")
    page.get_by_role("button", name="more not shown").click()
    expect(page.locator("#detail .row", has_text="use")).to_have_count(65)
    page.get_by_role("button", name="Draw all").click()
    canvas.wait(
        "cy.nodes().length > 65 && cy.nodes().every((n) => n.renderedBoundingBox().x1 > 0 && "
        "n.renderedBoundingBox().x2 < cy.width() && n.renderedBoundingBox().y2 < cy.height())"
    )


def test_a_hit_in_a_hidden_layer_shows_and_keys_work_after_any_control(view, shop):
    page, canvas = view(shop, "charge")
    canvas.wait_for("pr:12")
    page.get_by_role("button", name="intent").click()
    assert "pr:12" not in canvas.places()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#detail h2")).to_have_text("validate")
    page.fill("#search", "#12")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("intent layer")
    canvas.wait("cy.getElementById('pr:12').is('.focus') && cy.getElementById('pr:12').visible()")
    page.focus("#projects")
    page.keyboard.press("a")
    expect(page.locator("#question")).to_be_focused()


@release_only
def test_projects_are_listed_as_they_come_and_searched_afresh(view, brain, shop, repo):
    page, canvas = view(shop)
    canvas.wait_for(PAY)
    page.fill("#search", "valid")
    expect(page.locator("#hits")).to_contain_text("validate")
    repo.commit({"rules.py": "def is_valid(): pass\n"})
    brain.run("ingest", ".", cwd=repo)
    page.select_option("#projects", brain.call("picture_state", repo)["id"])
    canvas.wait_for("file:rules.py")
    page.focus("#search")
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("is_valid")


@release_only
def test_theme_project_and_conversation_outlast_a_reload_and_a_restart(view, brain, shop, own_shop):
    page, canvas = view(shop)
    canvas.wait_for(PAY)
    page.keyboard.press("t")
    other = brain.call("picture_state", own_shop)["id"]
    page.select_option("#projects", other)
    page.get_by_role("button", name="What breaks if").click()
    expect(page.locator(".answer")).to_contain_text("checkout")
    page.reload()
    for again in (page, view(shop)[0]):
        expect(again.locator(".answer .citation", has_text="checkout").first).to_be_visible()
        expect(again.locator("html")).to_have_attribute("data-theme", "dark")
        expect(again.locator("#projects")).to_have_value(other)
    page.get_by_role("button", name="New conversation").click()
    expect(page.locator(".turn")).to_have_count(0)


@release_only
def test_renamed_and_removed_code_and_a_moved_checkout_are_explained(view, brain, own_shop):
    pay = "def validate(card):\n    digits = card.number.strip()\n    return len(digits) == 16\n"
    own_shop.commit({"shop/pay.py": pay})
    page, canvas = view(own_shop, "validate")
    canvas.wait_for(VALIDATE)
    own_shop.commit({"shop/pay.py": pay.replace("validate", "check")})
    brain.run("ingest", ".", "--no-github", cwd=own_shop)
    expect(page.locator("#title")).to_have_text("check")
    expect(page.locator("#toast")).to_contain_text("validate is now shop/pay.py::check")
    own_shop.commit({"shop/pay.py": "def charge(card):\n    return card\n"})
    brain.run("ingest", ".", "--no-github", cwd=own_shop)
    page.get_by_role("button", name="Show the map").click()
    canvas.wait_for(PAY)
    own_shop.root.rename(own_shop.root.with_name(f"{own_shop.root.name}-moved"))
    expect(page.locator("#notice")).to_contain_text("is gone")


@release_only
def test_zoom_and_scroll_outlast_a_resize_and_an_ingest(view, brain, own_shop):
    page, canvas = view(own_shop, "charge")
    expect(page.locator("#detail")).to_contain_text("Experts")
    page.click("#zoom-in")
    zoom = canvas.evaluate("cy.zoom()")
    page.set_viewport_size({"width": 1000, "height": 560})
    canvas.wait("cy.width() < 800")
    page.evaluate("document.getElementById('detail').scrollTop = 90")
    own_shop.commit({"shop/till.py": "from shop.pay import charge\ndef ring(): charge(1)\n"})
    brain.run("ingest", ".", "--no-github", cwd=own_shop)
    expect(page.locator("#detail")).to_contain_text("ring")
    assert canvas.evaluate("cy.zoom()") == zoom
    assert page.evaluate("document.getElementById('detail').scrollTop") >= 90
    page.set_viewport_size({"width": 760, "height": 520})
    assert page.evaluate("document.getElementById('theme').getBoundingClientRect().right") <= 760


def test_an_empty_project_and_a_lost_engine_say_what_to_do(own_brain, view, repo):
    page, canvas = view(repo, home=own_brain)
    expect(page.locator("#state")).to_contain_text("repobrain ingest")
    memory = own_brain.call("remember", repo, text="Use tabs")["memory"]["id"]
    canvas.wait_for(memory)
    expect(page.locator("#state")).to_be_hidden()
    own_brain.stop()
    page.get_by_role("button", name="Start the engine").click()
    expect(page.locator("#state")).to_be_hidden()


def test_cards_never_overlap_and_placed_ones_stay(view, shop):
    page, _ = view(shop)
    faults = page.evaluate(
        """async () => {
          const { arrange } = await import("./js/layout.js");
          let seed = 1;
          const below = (n) => (seed = (seed * 16807) % 2147483647) % n;
          const types = ["CALLS", "CALLS", "ABOUT", "SUPERSEDES", "CONFLICTS"];
          const faults = [];
          for (let round = 0; round < 150; round++) {
            const boxes = Array.from({ length: 2 + below(90) }, (_, n) => (
              { id: `n${n}`, height: 34 + below(70), above: below(10), below: 0 }));
            const edges = boxes.map(({ id }) => (
              { source: id, target: `n${below(1 + below(boxes.length))}`, type: types[below(5)] }));
            const some = boxes.slice(0, below(boxes.length));
            const columns = round % 2 ? [{ ids: ["n0", "n1", "n9", "n30"] }] : [];
            const first = arrange(some, { nodes: some, edges, columns }, new Map());
            const all = arrange(boxes, { nodes: boxes, edges, columns }, first);
            for (const a of boxes) {
              const at = all.get(a.id);
              if (first.has(a.id) && first.get(a.id) !== at) faults.push(`${round}: ${a.id} moved`);
              for (const b of boxes) {
                const { x, y } = all.get(b.id);
                const touch = x === at.x && Math.abs(y - at.y) < (a.height + b.height) / 2;
                if (a !== b && touch) faults.push(`${round}: ${a.id} is on ${b.id}`);
              }
            }
          }
          return faults;
        }"""
    )
    assert faults == []


def test_a_stored_review_is_drawn_with_its_notes(view, brain, own_shop):
    own_shop.git("switch", "-qc", "change")
    own_shop.commit({"shop/cart.py": "def checkout(cart):\n    return None\n"}, "Stop charging")
    page, canvas = view(own_shop)
    canvas.wait_for(PAY)
    brain.run("review", "--diff", "main...HEAD", cwd=own_shop)
    canvas.wait("cy.nodes('[look ^= \"task\"]').nonempty()")
    canvas.click(next(node for node in canvas.places() if node.startswith("task:")))
    page.get_by_role("button", name="Open", exact=True).click()
    canvas.wait("cy.edges('[type = \"FOR\"]').nonempty()")
    assert canvas.evaluate("cy.edges('[type = \"TARGETS\"]').data('target')") == CHECKOUT


def test_every_view_of_a_repository_with_no_remote(view, repo, ingest):
    repo.commit({"shop/pay.py": "def charge(card):\n    return card\n"}, "Open the shop")
    ingest(repo)
    page, _ = view(repo, "charge")
    expect(page.locator("#detail")).to_contain_text("def charge(card):")
    expect(page.locator("#detail")).not_to_contain_text("Open on")
    page.keyboard.press("s")
    expect(page.locator("#source")).to_contain_text("Open the shop")
    page.keyboard.press("d")
    expect(page.locator("#statements")).to_contain_text("Nothing is recorded yet")
    page.keyboard.press("c")
    expect(page.locator("#state")).to_contain_text("Nothing is changed")


def test_a_pull_request_has_githubs_text_and_its_deleted_files(view, brain, repo):
    repo.commit({"shop/pay.py": "def charge(): pass\n", "NOTES.md": "Old notes"})
    merge = repo.commit({"shop/pay.py": "def charge(): return 1\n", "NOTES.md": None}, "Tidy")
    with GitHub() as hub:
        hub.add_issue(1, title="Payments hang")
        reviews = [review(user("cy", "Cy Young"), at=repo.clock)]
        hub.add_pull(2, merge=merge, body="As agreed.", reviews=reviews, closes=[1])
        repo.git("remote", "add", "origin", f"{hub.url}/acme/widgets")
        brain.run("ingest", ".", cwd=repo, env=hub.environment())
    page, canvas = view(repo, "#2")
    for text in ("As agreed.", "Cy Young", "Payments hang", "Files that are gone now", "NOTES.md"):
        expect(page.locator("#detail")).to_contain_text(text)
    canvas.click("file:NOTES.md")
    expect(page.locator("#detail")).to_contain_text("no longer in this checkout")
