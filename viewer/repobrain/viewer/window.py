"""Showing the page: in a window of its own, or in the user's browser."""

from __future__ import annotations

import importlib
import logging
import os
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from platformdirs import user_downloads_path

from repobrain.model.errors import RepoBrainError
from repobrain.system.programs import is_frozen

_TITLE = "RepoBrain"
_WIDTH, _HEIGHT = 1440, 900
_MOST_OF_SCREEN = 0.92  # leaves room for its frame and the desktop's bars
_GET_GTK = (
    "For a window, install WebKitGTK (on Debian and Ubuntu: gir1.2-webkit2-4.1 "
    "libgirepository1.0-dev libcairo2-dev pkg-config), and RepoBrain with its `gtk` extra."
)
_GET_WEBKIT = "For a window, install WebKitGTK (on Debian and Ubuntu: gir1.2-webkit2-4.1)."


def has_screen() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def why_no_window() -> str:
    """What keeps a window from opening, and how to get one; "" if nothing does."""
    if sys.platform != "linux":
        return ""
    advice = _GET_WEBKIT if is_frozen() else _GET_GTK
    if not has_screen():
        return f"There is no screen here. {advice}"
    logging.getLogger("pywebview").disabled = True
    try:
        toolkit = importlib.import_module("webview.platforms.gtk")
    except (ImportError, ValueError):
        return f"No window toolkit was found. {advice}"
    return "" if toolkit.gtk.init_check()[0] else "The screen cannot be opened."


def show_window(url: str) -> None:
    """Returns when the user closes it."""
    import webview

    screen = webview.screens[0]
    width = min(_WIDTH, int(screen.width * _MOST_OF_SCREEN))
    height = min(_HEIGHT, int(screen.height * _MOST_OF_SCREEN))
    least = min(width, 760), min(height, 520)
    webview.create_window(_TITLE, url, width=width, height=height, min_size=least, text_select=True)
    webview.start(gui="gtk" if sys.platform == "linux" else None)


def save_png(image: bytes) -> Path:
    """As a browser would. pywebview's own downloads fail where no folder is set up for them."""
    downloads = user_downloads_path()
    folder = downloads if downloads.is_dir() else Path.home()
    path = folder / time.strftime("repobrain-%Y%m%d-%H%M%S.png")
    try:
        path.write_bytes(image)
    except OSError as error:
        raise RepoBrainError(f"Cannot write {path}: {error.strerror}.") from error
    return path


def open_browser(url: str) -> None:
    """Without a screen, a text browser would take over the terminal, so none is opened."""
    if not has_screen() and not os.environ.get("BROWSER"):
        return

    def launch() -> None:
        with suppress(webbrowser.Error):
            webbrowser.open(url)

    threading.Thread(target=launch, daemon=True).start()  # some return only when closed
