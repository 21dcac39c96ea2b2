"""A real screen and a real keyring."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.system_parts import program

BUS = """<busconfig><type>session</type><listen>unix:dir={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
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


def open_and_close_window(brain, shop, display):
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
