"""A process that has imported everything, and forks to run a command in its caller's place.

Python takes longer to load an ingest's modules than an update takes. The command that was typed
hands over its arguments, environment, folder and streams, and ends with the fork's exit code.
"""

from __future__ import annotations

import marshal
import os
import socket
import sys
from collections.abc import Callable
from typing import Any

from repobrain.model.errors import RepoBrainError
from repobrain.system.build import own_build
from repobrain.system.home import Home

SOCKET_NAME = "standby.sock"
_STREAMS = [0, 1, 2]
_TAKEN, _INTERRUPT = b"+", b"!"
_ANSWER_SECONDS = 2
_LONGEST_REQUEST = 1 << 17


def hand_over() -> int | None:
    """The exit code, or None if the command must run here."""
    if sys.platform != "linux":  # macOS's own libraries do not survive a fork
        return None
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
        try:
            home = Home.from_environment()
            if not home.root.is_dir():
                return None
            connection.settimeout(_ANSWER_SECONDS)
            connection.connect(str(home.socket(SOCKET_NAME)))
            request = marshal.dumps((_circumstances(), sys.argv, os.getcwd(), dict(os.environ)))
            socket.send_fds(connection, [request], _STREAMS)
            if connection.recv(1) != _TAKEN:
                return None
            connection.send(_TAKEN)  # so that one which answers too late does not run it as well
        except (OSError, RepoBrainError):
            return None
        connection.settimeout(None)
        try:
            code = connection.recv(1)
        except KeyboardInterrupt:
            connection.send(_INTERRUPT)
            code = connection.recv(1)
    if not code:
        raise RepoBrainError("The command was ended before it finished.", "Run it again.")
    return code[0]


def stand_by(home: Home, run: Callable[[], None]) -> None:
    """Until the service that started this process has gone. It has no threads, so it may fork."""
    import gc
    import signal

    service, ours = os.getppid(), _circumstances()
    _import_everything()
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    path = home.socket(SOCKET_NAME)
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(path))
        listener.listen(64)
        listener.settimeout(1)
        while os.getppid() == service:
            try:
                connection = listener.accept()[0]
            except TimeoutError:
                continue
            with connection:
                if os.fork() == 0:
                    try:
                        listener.close()
                        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                        _take_over(connection, ours, run)
                    finally:
                        os._exit(0)


def _take_over(connection: socket.socket, ours: object, run: Callable[[], None]) -> None:
    import signal
    import threading
    import time
    import traceback
    from contextlib import suppress

    request, streams, _, _ = socket.recv_fds(connection, _LONGEST_REQUEST, len(_STREAMS))
    theirs, sys.argv, folder, variables = marshal.loads(request)
    if theirs != ours:
        return
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    time.tzset()
    for stream, number in zip(streams, _STREAMS, strict=True):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = open(0, encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", 1, sys.stdout.encoding, closefd=False)  # noqa: SIM115
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def end_with_the_caller() -> None:
        with suppress(OSError):
            while connection.recv(1):
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        os._exit(1)

    connection.send(_TAKEN)
    if connection.recv(1) != _TAKEN:
        return
    threading.Thread(target=end_with_the_caller, daemon=True).start()
    code = 0
    try:
        run()
    except SystemExit as ending:
        code = ending.code if isinstance(ending.code, int) else int(bool(ending.code))
    except Exception:  # only under REPOBRAIN_DEBUG
        traceback.print_exc()
        code = 1
    for output in (sys.stdout, sys.stderr):
        with suppress(OSError):
            output.flush()
    os.closerange(0, len(_STREAMS))  # whoever reads them need not wait for the memory to be freed
    connection.send(bytes([code]))


def _circumstances() -> tuple[Any, ...]:
    """What must be the same for both, or the command would not do there what it does here."""
    import resource

    limits = (resource.RLIMIT_AS, resource.RLIMIT_CPU, resource.RLIMIT_FSIZE)
    return (
        *(*own_build(), sys.version),
        *(os.environ.get("PYTHONPATH", ""), sys.stdout.encoding, sys.getfilesystemencoding()),
        *(os.nice(0), os.sched_getaffinity(0), *map(resource.getrlimit, limits)),
        *(os.readlink(f"/proc/self/ns/{kind}") for kind in ("mnt", "net")),
    )


def _import_everything() -> None:
    import pkgutil
    from importlib import import_module

    from repobrain.cli.app import command_line
    from repobrain.cli.main import HANDED_OVER

    for command in HANDED_OVER:
        command_line(command)
    for package in map(import_module, ("repobrain.analysis", "repobrain.ingest")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if "__mypyc" not in module.name:
                import_module(module.name)
    # Commands import these as they run. Statements, unlike strings, are checked when a file moves.
    import repobrain.cli.meaning
    import repobrain.cli.sections
    import repobrain.graph.access
    import repobrain.present.presenters
    import repobrain.queries.reach.critical
    import repobrain.system.git_version  # noqa: F401

    import_module("bs4.dammit")
