"""How soon the viewer has drawn: python -m benchmarks.viewer FOLDER [FILE]

Each round starts a new service and a new page, so nothing is cached. Times run until the frame
after Cytoscape's first one that holds the picture. FILE is a Python file of FOLDER, to which a
function is added and then removed again, while My change is open.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.brain import Brain
from tests.support.browser import Canvas, launch, serving

ROUNDS = 5
NODES = 500
BUSIEST = (
    "MATCH (n:Function) RETURN n.id AS id, indegree(n, 'CALLS') AS callers "
    "ORDER BY callers DESC, id LIMIT 1"
)
PAINTED = "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def save_shown(page, canvas, folder, file):
    page.get_by_role("button", name="My change").click()
    page.get_by_text("Nothing is changed").wait_for()
    time.sleep(1)
    before, start = (folder / file).read_bytes(), time.perf_counter()
    try:
        (folder / file).write_bytes(before + b"\n\ndef measured():\n    return 1\n")
        canvas.wait_for(f"function:{file}::measured")
        return time.perf_counter() - start
    finally:
        (folder / file).write_bytes(before)


def one_round(brain, folder, browser, file):
    brain.stop()
    with (
        serving(brain, folder, "--browser") as url,
        browser.new_page(viewport={"width": 1440, "height": 860}) as page,
    ):
        canvas = Canvas(page)
        page.goto(url)
        canvas.wait("cy.nodes().nonempty()")
        first = canvas.evaluate(f"({PAINTED}, performance.now())") / 1000
        page.get_by_text("The engine").first.wait_for()
        coloured = page.evaluate("performance.now()") / 1000
        busiest = brain.call("cypher", folder, query=BUSIEST)["rows"][0]["id"]
        show = f"await (await import('./js/scene.js')).showAround(given, {NODES})"
        start = time.perf_counter()
        drawn = canvas.evaluate(f"({show}, {PAINTED}, cy.nodes().length)", busiest)
        around = time.perf_counter() - start
        assert canvas.overlaps() == []
        start = time.perf_counter()
        stored = brain.call("remember", folder, text=f"Round {time.time_ns()} was measured")
        canvas.wait_for(stored["memory"]["id"])
        live = time.perf_counter() - start
        brain.call("forget", folder, id=stored["memory"]["id"])
        saved = {"A save, in My change": save_shown(page, canvas, folder, file)} if file else {}
    return saved | {
        "First view, from navigation": first,
        "The same, with its engine and experts": coloured,
        f"Neighbourhood of {drawn} nodes": around,
        "A new memory, into that view": live,
    }


def main(folder, file=""):
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        brain = Brain(home)
        try:
            brain.run("ingest", ".", "--no-github", cwd=folder)
            browser = launch(playwright)
            rounds = [one_round(brain, folder, browser, file) for _ in range(ROUNDS)]
        finally:
            brain.stop()
    for name in rounds[0]:
        times = [each[name] for each in rounds]
        print(f"{name:<38} median {statistics.median(times):.2f} s, worst {max(times):.2f} s")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
