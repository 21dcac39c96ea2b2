"""Real FalkorDB servers on loopback, set up as the hosted kinds are."""

import socket
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager

import redis

from repobrain.graph.engine import binaries

PASSWORD = "p@ss/word 1"
ROW_CAP = 10_000
# What FalkorDB Cloud lets its user run, less what only some of its plans allow.
CLOUD_COMMANDS = """info client dbsize ping hello auth dump del exists unlink type flushall touch
    expire pexpireat ttl pttl expiretime rename renamenx scan discard exec multi unwatch watch echo
    slowlog wait waitaof graph.info graph.list graph.query graph.ro_query graph.explain
    graph.profile graph.delete graph.constraint graph.slowlog graph.bulk graph.config graph.copy
    graph.memory memory bgrewriteaof""".split()  # noqa: SIM905
_SLOTS = 16384


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def await_true(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("the server did not come up")


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(command, folder, port):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), cwd=folder, **quiet) as process:
        try:
            await_true(lambda: listens(port))
            yield
        finally:
            process.kill()


@contextmanager
def node(folder, *settings, row_cap=ROW_CAP):
    """Yields its administrator's connection. The user `cloud` has only Cloud's commands."""
    (server, module), port = binaries(), free_port()
    command = [server, "--bind", "127.0.0.1", "--port", port, "--requirepass", PASSWORD, *settings]
    command += ["--save", "", "--loadmodule", module, "RESULTSET_SIZE", row_cap]
    command += ["TIMEOUT", 1000, "MAX_QUEUED_QUERIES", 25]  # as in the makers' Docker image
    options = {"password": PASSWORD, "decode_responses": True, "protocol": 2}
    with (
        running(command, folder, port),
        closing(redis.Redis("127.0.0.1", port, **options)) as admin,
    ):
        allowed = (f"+{name}" for name in CLOUD_COMMANDS)
        admin.execute_command("ACL SETUSER", "cloud", "on", f">{PASSWORD}", "~*", *allowed)
        admin.port, admin.url = port, f"falkor://cloud@127.0.0.1:{port}"
        yield admin


@contextmanager
def cluster(folder):
    """Three nodes, each with a third of the slots."""
    with ExitStack() as stack:
        nodes = []
        for number in range(3):
            bus = free_port()
            settings = ["--cluster-enabled", "yes", "--cluster-port", bus]
            settings += ["--cluster-config-file", f"nodes-{number}.conf"]
            admin = stack.enter_context(node(folder, *settings))
            admin.execute_command("ACL SETUSER", "cloud", "+cluster", "+command")
            slots = (number * _SLOTS // 3, (number + 1) * _SLOTS // 3 - 1)
            admin.execute_command("CLUSTER ADDSLOTSRANGE", *slots)
            for earlier in nodes:
                earlier.execute_command("CLUSTER MEET", "127.0.0.1", admin.port, bus)
            nodes.append(admin)
        await_true(lambda: all(each.cluster("INFO")["cluster_state"] == "ok" for each in nodes))
        yield nodes
