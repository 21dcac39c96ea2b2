"""Real git repositories, written as text."""

import os
import re
import subprocess
import textwrap
from pathlib import Path

DAY = 86400
START = 1_700_000_000


def split_files(project):
    """A project as one string, each file opened by a line `--- path`."""
    parts = re.split(r"^--- (.+)\n", textwrap.dedent(project).lstrip("\n"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


class Repo:
    def __init__(self, root, init=True):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.clock = START
        if init:
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments, author="Ada <ada@example.com>"):
        name, email = author.rstrip(">").split(" <")
        who = {"NAME": name, "EMAIL": email, "DATE": f"{self.clock} +0000"}
        roles = {f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in who.items()}
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=self.root,
            env={**os.environ, **roles},
            capture_output=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def write(self, files):
        """`files` is a project string, or a dict in which None deletes a file."""
        for name, content in (split_files(files) if isinstance(files, str) else files).items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def commit(self, files=None, message="Change", author="Ada <ada@example.com>", days=1):
        self.write(files or {})
        self.clock += days * DAY
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, author=author)
        return self.git("rev-parse", "HEAD")
