import importlib.util
from functools import partial
from urllib.request import urlopen

from tests.support.desktop import open_and_close_window
from tests.support.system_parts import lacking


def test_the_window_fits_saves_a_picture_and_closes_cleanly(brain, own_shop, display, tmp_path):
    if not all(map(importlib.util.find_spec, ("gi", "Xlib"))):
        lacking("WebKitGTK, the gtk extra and python-xlib")
    own_shop.commit({"shop/cart.html": "<p>Cart</p>\n", ".gitignore": "*.png\n.*/\n"})
    save = partial(own_shop.write, {"shop/cart.html": "<p>Basket</p>\n"})
    open_and_close_window(brain, own_shop, display, tmp_path, save)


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
