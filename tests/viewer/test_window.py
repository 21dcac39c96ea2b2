import importlib.util
import os
import subprocess
import time
from urllib.request import urlopen

import pytest

from tests.support.system_parts import lacking, program

FUNCTION_CARD = bytes([253, 243, 239, 0])  # its fill in the light theme, as X stores a pixel


@pytest.fixture
def display():
    readable, writable = os.pipe()
    command = [program("Xvfb"), "-displayfd", str(writable), "-screen", "0", "1500x950x24"]
    with subprocess.Popen(command, pass_fds=[writable], stderr=subprocess.DEVNULL) as server:
        os.close(writable)
        with open(readable) as pipe:
            yield f":{pipe.readline().strip()}"
        server.terminate()


def eventually(probe):
    deadline = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def test_the_window_opens_runs_the_page_and_closes_cleanly(brain, shop, display):
    if not all(map(importlib.util.find_spec, ("gi", "Xlib"))):
        lacking("WebKitGTK, the gtk extra and python-xlib")
    from Xlib import X
    from Xlib.display import Display
    from Xlib.protocol.event import ClientMessage

    screen = {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1", "NO_AT_BRIDGE": "1"}

    process = brain.start("view", cwd=shop, env=screen)
    try:
        connection = Display(display)
        root = connection.screen().root

        def titled():
            shown = (w for w in root.query_tree().children if w.get_attributes().map_state)
            return [window for window in shown if window.get_wm_name() == "RepoBrain"]

        [window] = eventually(titled)
        eventually(
            lambda: FUNCTION_CARD * 40 in root.get_image(0, 0, 1400, 900, X.ZPixmap, 0xFFFFFF).data
        )
        # What a window manager sends when the user closes a window.
        request = [connection.intern_atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0]
        kind = connection.intern_atom("WM_PROTOCOLS")
        window.send_event(ClientMessage(window=window, client_type=kind, data=(32, request)))
        connection.sync()
        output, errors = process.communicate(timeout=30)
    finally:
        process.kill()
    assert (process.returncode, output, "Traceback" in errors) == (0, "", False)


def test_without_a_screen_it_serves_the_page_and_says_how_to_get_a_window(brain, shop):
    process = brain.start(
        "view", cwd=shop, env={"DISPLAY": "", "WAYLAND_DISPLAY": "", "BROWSER": ""}
    )
    try:
        assert b"<title>RepoBrain</title>" in urlopen(process.stdout.readline().strip()).read()
    finally:
        process.terminate()
    assert "`gtk` extra" in process.communicate()[1]
    assert process.returncode == 0


def test_an_unknown_target_is_an_error_before_anything_opens(brain, shop):
    assert "Did you mean: charge" in brain.run("view", "chrage", cwd=shop, code=1).stderr
