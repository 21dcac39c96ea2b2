"""What keeps RepoBrain from starting is named, and only bad files are called damaged."""

import os
import shutil
import subprocess
import sys

import pytest

from repobrain.graph import engine
from repobrain.graph.libraries import loading_failure
from repobrain.model.errors import EngineError

MACOS = """1:M 25 Dec # Module /x/falkordb.so failed to load: dlopen(/x/falkordb.so, 0x0006): \
Library not loaded: /opt/homebrew/opt/{0}
  Referenced from: <0A1B> /x/falkordb.so
  Reason: tried: '/opt/homebrew/opt/{0}' (no such file)
1:M 25 Dec # Can't load module from /x/falkordb.so: server aborting"""
LINUX = "redis-server: error while loading shared libraries: {}: cannot open shared object file"


@pytest.mark.parametrize(
    ("log", "cause", "step"),
    [
        (MACOS.format("libomp/lib/libomp.dylib"), "libomp.dylib", "brew install libomp openssl@3"),
        (MACOS.format("openssl@3/lib/libssl.3.dylib"), "libssl.3.dylib", "brew install"),
        (LINUX.format("libstdc++.so.6"), "without libstdc++.so.6", "libstdc++"),
        ("failed to load: libc.so.6: version `GLIBC_2.35' not found", "too old", "DB_URL"),
        ("failed to load: /x/falkordb.so: invalid ELF header", "invalid ELF", "DB_URL"),
    ],
)
def test_the_loaders_complaint_becomes_a_next_step(log, cause, step):
    failure = loading_failure(log)
    assert cause in failure.cause and step in failure.next_step


def failure_to_start(home, monkeypatch, server, module):
    """Also checks that the same files open afterwards."""
    database = engine.Engine(home)
    try:
        database.ensure_running()
        database.stop()
        with monkeypatch.context() as patch, pytest.raises(EngineError) as failure:
            patch.setattr(engine, "binaries", lambda: (server, module))
            database.ensure_running()
        assert database.ensure_running()
    finally:
        database.stop()
    return str(failure.value)


def test_a_missing_library_is_named(own_brain, tmp_path, monkeypatch):
    server, module = engine.binaries()
    needy = tmp_path / module.name
    content = module.read_bytes().replace(b"libgomp.so.1", b"libgone.so.1")
    needy.write_bytes(content.replace(b"libomp.dylib", b"libgon.dylib"))
    needy.chmod(0o700)
    said = failure_to_start(own_brain.home, monkeypatch, server, needy)
    assert "cannot start without libgon" in said and "Run `" in said


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo Server initialized; kill -KILL $$", "stopped while it started"),
        ("echo Server initialized; exit 0", "stopped while it started"),
        ("kill -ILL $$", "did not start: status -4"),
        ("echo '1:M # Failed opening Unix socket'; exit 1", "Failed opening Unix socket"),
    ],
)
def test_an_end_that_the_files_did_not_cause(own_brain, tmp_path, monkeypatch, script, cause):
    server = tmp_path / "server"
    server.write_text(f"#!/bin/sh\n{script}\n")
    server.chmod(0o700)
    assert cause in failure_to_start(own_brain.home, monkeypatch, server, server)


def test_an_old_git_is_named(own_brain, repo, tmp_path):
    old = tmp_path / "bin" / "git"
    old.parent.mkdir()
    old.write_text(
        '#!/bin/sh\ncase "$*" in *--version) echo git version 2.9.5;; '
        f'*) exec {shutil.which("git")} "$@";; esac\n'
    )
    old.chmod(0o700)
    path = {"PATH": f"{old.parent}:{os.environ['PATH']}"}
    for command in ("ingest", "doctor"):
        done = own_brain.run(command, cwd=repo, env=path, code=1)
        assert "git 2.30 or later, and found git version 2.9.5" in done.stdout + done.stderr


def test_a_hook_and_a_handed_over_command_load_no_slow_library():
    code = (
        "import sys, repobrain.cli.main, repobrain.cli.standby, repobrain.integrations.hook; "
        "print(sorted({'dataclasses', 'inspect', 'subprocess', 'typer'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
