import struct

from playwright.sync_api import expect

from tests.viewer.ids import CART, CHARGE, PAY

HEADINGS = "cy.nodes('.heading').map((n) => n.data('text'))"


def test_the_map_agrees_with_overview_and_experts(view, brain, shop):
    page, canvas = view(shop)
    canvas.wait("cy.getElementById(given).data('note')", PAY)
    for part in brain.call("overview", shop)["parts"]:
        note = canvas.evaluate("cy.getElementById(given).data('note')", part["id"])
        assert note == brain.call("experts", shop, target=part["path"])["experts"][0]["name"]
    assert canvas.evaluate("cy.edges().map((e) => [e.source().id(), e.target().id()])") == [
        [CART, PAY]
    ]
    assert canvas.places()[CART]["x"] < canvas.places()[PAY]["x"]
    page.get_by_role("button", name="Silo").click()
    expect(page.locator("#legend")).to_contain_text("Rests on one person")
    page.get_by_role("button", name="Recent change").click()
    assert canvas.evaluate("cy.getElementById(given).data('note')", PAY) == "2 commits"


def test_a_part_opens_down_to_its_functions(view, repo, ingest):
    files = {f"{top}/{name}.py": f"def {name}(): pass\n" for top in "abcde" for name in "xy"}
    repo.commit(files | {"a/__init__.py": '"""Takes the orders."""\n'})
    ingest(repo)
    page, canvas = view(repo)
    canvas.click("folder:a")
    expect(page.locator("#detail")).to_contain_text("Takes the orders.")
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("Map / a")
    assert canvas.evaluate(HEADINGS)[0] == "PARTS"
    assert canvas.overlaps() == []
    canvas.click("file:a/x.py", count=2)
    canvas.wait_for("function:a/x.py::x")
    assert canvas.evaluate(HEADINGS) == []


def test_pointing_at_a_part_shows_all_of_its_dependencies(view, repo, ingest):
    needs = "import b, c, d\n"
    repo.commit({f"{name}.py": f"{needs if name == 'a' else ''}def f(): pass\n" for name in "abcd"})
    ingest(repo)
    page, canvas = view(repo)
    canvas.wait("cy.edges().length === 1")
    page.hover("#graph", position=canvas.evaluate("cy.$id('file:a.py').renderedPosition()"))
    canvas.wait("cy.edges(':visible').length === 3")
    page.hover("#search")
    canvas.wait("cy.edges().length === 1")


def test_the_theme_reaches_the_canvas_and_an_export_has_a_title_and_a_legend(view, shop):
    page, canvas = view(shop, "charge")
    canvas.wait_for(CHARGE)
    ink = canvas.evaluate("cy.getElementById(given).style('color')", CHARGE)
    page.keyboard.press("t")
    assert canvas.evaluate("cy.getElementById(given).style('color')", CHARGE) != ink
    page.evaluate(
        """() => {
          const pen = CanvasRenderingContext2D.prototype, write = pen.fillText;
          window.written = [];
          pen.fillText = function (...given) { written.push(given[0]); write.apply(this, given); };
        }"""
    )
    with page.expect_download() as download:
        page.keyboard.press("e")
    assert {f"acme/{shop.root.name}: charge", "Pull request"} <= {*page.evaluate("written")}
    width, _ = struct.unpack(">II", download.value.path().read_bytes()[16:24])
    assert width > 1000
