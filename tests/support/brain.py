"""RepoBrain as a user runs it, in a scratch home."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from repobrain.cli.commands.engine import stop_service
from repobrain.system.client import Client
from repobrain.system.home import Home
from repobrain.system.settings import Settings

COMMAND = [sys.executable, "-m", "repobrain.cli"]


def eventually(find):
    """What `find` gives, once that is anything."""
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Brain:
    def __init__(self, home, command=COMMAND, **environment):
        self.command = command
        self.home = Home(Path(home).resolve())
        self.environment = environment

    def env(self, **extra):
        return {**os.environ, "REPOBRAIN_HOME": str(self.home.root), **self.environment, **extra}

    def start(self, *arguments, cwd, env=None):
        return subprocess.Popen(
            [*self.command, *map(str, arguments)],
            cwd=cwd if isinstance(cwd, Path) else cwd.root,
            env=self.env(**(env or {})),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, cwd, code=0, stdin="", env=None):
        """The real command. `cwd` is a folder or a Repo; `code=None` accepts any exit code."""
        process = self.start(*arguments, cwd=cwd, env=env)
        stdout, stderr = process.communicate(stdin, timeout=240)
        # `test --json` passes on what a runner prints.
        assert "Traceback" not in stderr or arguments[0] == "test", stderr
        assert code is None or process.returncode == code, stdout + stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, *arguments, cwd, **options):
        return json.loads(self.run(*arguments, "--json", cwd=cwd, **options).stdout)

    def client(self, cwd, **options):
        folder = cwd if isinstance(cwd, Path) else cwd.root
        server = (self.environment.get(f"REPOBRAIN_DB_{name}", "") for name in ("URL", "PASSWORD"))
        settings = Settings(*server)
        return Client(self.home, folder, **{"settings": settings, "fallback": False, **options})

    def call(self, tool, cwd, **arguments):
        """A tool through the real service, without the cost of starting a command."""
        return self.client(cwd).call(tool, arguments)

    def stop(self):
        stop_service(self.home)
