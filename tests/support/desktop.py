"""A real screen and a real keyring."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.brain import eventually
from tests.support.system_parts import program

BUS = """<busconfig><type>session</type><listen>unix:dir={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
# The fill of a coloured part of the map in the light theme, as X stores a pixel.
PART_CARD = bytes([253, 244, 241, 0])
UNCHECKED = bytes.fromhex("ebf4f900")  # the ground of that verdict
SCREEN = (1280, 720)  # smaller than the window would like


@pytest.fixture
def display():
    readable, writable = os.pipe()
    screen = "{}x{}x24".format(*SCREEN)
    command = [program("Xvfb"), "-displayfd", str(writable), "-screen", "0", screen]
    with subprocess.Popen(command, pass_fds=[writable], stderr=subprocess.DEVNULL) as server:
        os.close(writable)
        with open(readable) as pipe:
            yield f":{pipe.readline().strip()}"
        server.terminate()


def open_and_close_window(brain, shop, display, downloads, save=None):
    """The window must fit the screen, draw the map, and save it as a picture.

    `save` edits a file, after which My change must say that something was not checked.
    """
    from Xlib import XK, X
    from Xlib.display import Display
    from Xlib.ext.xtest import fake_input
    from Xlib.protocol.event import ClientMessage

    screen = {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1", "NO_AT_BRIDGE": "1"}

    process = brain.start("view", cwd=shop, env=screen | {"HOME": str(downloads)})
    try:
        connection = Display(display)
        root = connection.screen().root

        def titled():
            shown = (w for w in root.query_tree().children if w.get_attributes().map_state)
            return [window for window in shown if window.get_wm_name() == "RepoBrain"]

        [window] = eventually(titled)
        size = window.get_geometry()
        assert size.x + size.width <= SCREEN[0]
        assert size.y + size.height <= SCREEN[1]

        def shows(colour):
            return colour * 40 in root.get_image(0, 0, *SCREEN, X.ZPixmap, 0xFFFFFF).data

        eventually(lambda: shows(PART_CARD))
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        fake_input(connection, X.MotionNotify, x=size.x + 400, y=size.y + 130)
        fake_input(connection, X.ButtonPress, 1)
        fake_input(connection, X.ButtonRelease, 1)

        def press(key):
            for event in (X.KeyPress, X.KeyRelease):
                fake_input(connection, event, connection.keysym_to_keycode(key))
            connection.sync()

        press(XK.XK_e)
        eventually(lambda: [p for p in downloads.glob("*.png") if b"IEND" in p.read_bytes()[-8:]])
        if save:
            press(XK.XK_c)
            eventually(lambda: not shows(PART_CARD))
            assert not shows(UNCHECKED)
            save()
            eventually(lambda: shows(UNCHECKED))
        # What a window manager sends when the user closes a window.
        request = [connection.intern_atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0]
        kind = connection.intern_atom("WM_PROTOCOLS")
        window.send_event(ClientMessage(window=window, client_type=kind, data=(32, request)))
        connection.sync()
        output, errors = process.communicate(timeout=30)
    finally:
        process.kill()
    assert (process.returncode, output, "Traceback" in errors) == (0, "", False)


class SecretService:
    """A real gnome-keyring, on a bus of its own that can start nothing else."""

    def __init__(self, folder):
        daemons = program("dbus-daemon"), program("gnome-keyring-daemon")
        (folder / "bus.conf").write_text(BUS.format(folder))
        self.bus = subprocess.Popen(
            [daemons[0], f"--config-file={folder}/bus.conf", "--print-address"],
            stdout=subprocess.PIPE,
            text=True,
        )
        self.environment = {
            "DBUS_SESSION_BUS_ADDRESS": self.bus.stdout.readline().strip(),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.SecretService.Keyring",
        }
        self.daemon = subprocess.Popen(
            [daemons[1], "--foreground", "--unlock", "--components=secrets"],
            env=os.environ | self.environment | {"HOME": folder, "XDG_RUNTIME_DIR": folder},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.daemon.stdin.write(b"passphrase")
        self.daemon.stdin.close()
        waiting = "until dbus-send --print-reply --dest=org.freedesktop.secrets "
        waiting += "/ org.freedesktop.DBus.Peer.Ping; do sleep 0.05; done"
        self.run("sh", "-c", waiting)

    def run(self, *command):
        environment = os.environ | self.environment
        subprocess.run(command, env=environment, capture_output=True, check=True, timeout=30)

    def lock(self):
        self.run(
            *("dbus-send", "--print-reply", "--dest=org.freedesktop.secrets"),
            *("/org/freedesktop/secrets", "org.freedesktop.Secret.Service.Lock"),
            "array:objpath:/org/freedesktop/secrets/collection/login",
        )


@pytest.fixture
def keyring(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # short, as it holds sockets
        service = SecretService(Path(folder))
        for name, value in service.environment.items():
            monkeypatch.setenv(name, value)
        yield service
        for process in (service.daemon, service.bus):
            process.kill()
            process.wait()
