"""The viewer's page in real Chromium."""

import shutil
import subprocess
from contextlib import contextmanager

CHROMIUM = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Without a graphics card, Chromium would emulate one, which is slower than drawing directly.
FLAGS += ["--disable-gpu", "--disable-software-rasterizer"]
CY = "(await import('./js/graph.js')).cy"


def launch(playwright):
    path = next(filter(None, map(shutil.which, CHROMIUM)))
    return playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextmanager
def serving(brain, cwd, *arguments, env=None):
    """The URL that the real command prints."""
    screenless = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "BROWSER": "true", **(env or {})}
    process = brain.start("view", *arguments, cwd=cwd, env=screenless)
    try:
        url = process.stdout.readline().strip()
        assert url, process.stderr.read()
        yield url
    finally:
        process.terminate()
        try:
            process.communicate(timeout=20)
        except subprocess.TimeoutExpired:
            process.kill()
            raise


class Canvas:
    """What Cytoscape has drawn."""

    def __init__(self, page):
        self.page = page

    def evaluate(self, expression, argument=None):
        return self.page.evaluate(
            f"async (given) => {{ const cy = {CY}; return {expression}; }}", argument
        )

    def wait(self, condition, argument=None):
        """Until an expression over `cy` and `given` holds."""
        waiting = f"""await (async () => {{
            for (const end = Date.now() + 20000; Date.now() < end; ) {{
                if ({condition}) return true;
                await new Promise((resume) => setTimeout(resume, 10));
            }}
        }})()"""
        assert self.evaluate(waiting, argument), f"{condition} with {argument}: {self.places()}"

    def wait_for(self, node_id):
        self.wait("cy.getElementById(given).nonempty()", node_id)

    def places(self):
        cards = "cy.nodes().not('.heading, .hidden')"
        return self.evaluate(f"Object.fromEntries({cards}.map((n) => [n.id(), n.position()]))")

    def click(self, node_id, count=1):
        self.wait("cy.getElementById(given).nonempty() && !cy.animated()", node_id)
        position = self.evaluate("cy.getElementById(given).renderedPosition()", node_id)
        self.page.click("#graph", position=position, click_count=count)

    def overlaps(self):
        """Pairs of cards that touch."""
        return self.evaluate(
            """cy.nodes().not('.hidden, .heading')
                .map((n) => ({id: n.id(), w: n.outerWidth(), h: n.outerHeight(), ...n.position()}))
                .flatMap((a, at, all) => all.slice(at + 1)
                    .filter((b) => Math.abs(a.x - b.x) < (a.w + b.w) / 2)
                    .filter((b) => Math.abs(a.y - b.y) < (a.h + b.h) / 2)
                    .map((b) => [a.id, b.id]))"""
        )
