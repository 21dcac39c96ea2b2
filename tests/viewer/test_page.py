import json
import re

from playwright.sync_api import expect

CHARGE = "function:shop/pay.py::charge"
CHECKOUT = "function:shop/cart.py::checkout"


def test_overview_layers_themes_and_export(view, shop):
    page, canvas = view(shop)
    canvas.wait_for(CHARGE)
    assert {node.partition(":")[0] for node in canvas.places()} == {"person", "file", "function"}
    expect(page.locator("#legend")).to_contain_text("Person")
    assert canvas.overlaps() == []
    page.get_by_role("button", name="history").click()
    assert not any(node.startswith("person:") for node in canvas.places())
    ink = canvas.evaluate("cy.getElementById(given).style('color')", CHARGE)
    page.keyboard.press("t")
    assert canvas.evaluate("cy.getElementById(given).style('color')", CHARGE) != ink
    with page.expect_download() as download:
        page.keyboard.press("e")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_a_kind_that_the_page_never_heard_of_is_drawn_and_named(view, shop):
    page, canvas = view(shop)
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
    canvas.wait_for(CHARGE)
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
    expect(page.locator("#title")).to_have_text("Overview")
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


def test_an_answer_grows_the_graph_and_its_citations_fly(view, shop):
    page, canvas = view(shop)
    canvas.wait_for(CHARGE)
    page.fill("#question", "Why was charge changed?")
    page.keyboard.press("Enter")
    cited = page.locator('.citation[data-node="pr:12"]').first
    cited.focus()
    expect(page.locator(".chip.done", has_text="history")).to_be_visible()
    canvas.wait("Math.abs(cy.getElementById('pr:12').renderedPosition().x - cy.width() / 2) < 1")
    assert page.locator("img[src=x]").count() == 0
    page.get_by_text("Cypher and rows").click()
    expect(page.locator(".cypher").first).to_contain_text("MATCH")
    expect(page.locator(".rows").first).to_contain_text('"number": 12')


def test_a_failed_question_can_be_asked_again(view, shop):
    page, canvas = view(shop)
    canvas.wait_for(CHARGE)
    page.route("**/call", lambda r: r.abort() if '"ask"' in r.request.post_data else r.continue_())
    page.fill("#question", "What calls charge?")
    page.keyboard.press("Enter")
    expect(page.locator(".turn [role=alert]")).to_contain_text("repobrain view")
    page.unroute("**/call")
    page.get_by_role("button", name="Ask again").click()
    expect(page.locator(".answer")).to_contain_text("checkout")


def test_memories_and_ingests_arrive_live_and_nothing_moves(view, brain, own_shop):
    def remember(text, **more):
        return brain.call("remember", own_shop, text=text, **more)["memory"]["id"]

    old = remember("The relayer uses Express")
    fact = remember("It never charges twice", about=["charge"])
    page, canvas = view(own_shop)
    canvas.wait_for(old)
    before = canvas.places()
    new = remember("The relayer uses Hono", supersedes=[old], reason="runs on Workers")
    canvas.wait("cy.edges('[type = \"SUPERSEDES\"]').style('source-label') === 'runs on Workers'")
    pay = "def charge(card):\n    return refund()\n\ndef refund():\n    pass\n"
    own_shop.commit({"shop/pay.py": pay}, "Refund")
    brain.run("ingest", ".", "--no-github", cwd=own_shop)
    canvas.wait_for("function:shop/pay.py::refund")
    after = canvas.places()
    assert all(after[node] == place for node, place in before.items() if node in after)
    assert canvas.overlaps() == []
    page.keyboard.press("f")
    canvas.click(new)
    expect(page.locator(".chain .row")).to_have_text(
        [
            re.compile("cli"),
            re.compile("captured"),
            re.compile("Hono"),
            re.compile("Express.*Workers"),
        ]
    )
    canvas.click(fact)
    expect(page.locator("#detail .kind")).to_contain_text("Stale: code changed")
    page.get_by_role("button", name="It still holds").click()
    canvas.wait("!cy.getElementById(given).data('node').stale", fact)


def test_a_conflict_is_settled_in_the_panel(view, brain, own_shop):
    old, new = "m1", "m2"
    records = (
        {"format": 1, "id": old, "text": "Retries wait 5 seconds", "conflicts": [new]},
        {"format": 1, "id": new, "text": "Retries wait 9 seconds", "conflicts": [old]},
    )
    brain.call("import_memories", own_shop, content="\n".join(map(json.dumps, records)))
    page, canvas = view(own_shop, new)
    page.get_by_role("button", name="Keep the other").click()
    canvas.wait("cy.edges('[type = \"SUPERSEDES\"]').data('source') === given", old)
    assert [memory["id"] for memory in brain.call("list_memories", own_shop)["memories"]] == [old]


def test_projects_can_be_switched(view, shop, own_shop):
    page, canvas = view(shop)
    own_shop_name = f"acme/{own_shop.root.name}"
    page.select_option("#projects", label=own_shop_name)
    page.wait_for_selector(".suggestion")
    canvas.click(CHARGE)
    assert own_shop_name in page.get_attribute("#detail a", "href")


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
    canvas.wait_for("file:shop/cart.py")
    brain.run("review", "--diff", "main...HEAD", cwd=own_shop)
    canvas.wait("cy.nodes('[look ^= \"task\"]').nonempty()")
    canvas.click(next(node for node in canvas.places() if node.startswith("task:")))
    page.get_by_role("button", name="Focus").click()
    canvas.wait("cy.edges('[type = \"FOR\"]').nonempty()")
    assert canvas.evaluate("cy.edges('[type = \"TARGETS\"]').data('target')") == CHECKOUT


def test_details_of_a_repository_with_no_remote(view, brain, repo):
    repo.commit({"shop/pay.py": "def charge(card):\n    return card\n"}, "Open the shop")
    brain.run("ingest", ".", cwd=repo)
    page, canvas = view(repo, "charge")
    canvas.wait_for(CHARGE)
    canvas.click(CHARGE)
    expect(page.locator("#detail")).to_contain_text("def charge(card):")
    expect(page.locator("#detail")).not_to_contain_text("Open on")
