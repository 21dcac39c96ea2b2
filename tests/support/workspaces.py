"""A workspace, made without starting a command."""

from pathlib import Path

import pytest

from repobrain.graph.context import Context
from repobrain.memory.inheritance import Projects
from repobrain.workspace import grouping
from tests.support.repos import Repo


@pytest.fixture
def family(brain, database, ingest, tmp_path):
    """Makes a folder of clones, each given by its files, and groups them in this process."""

    def make(**members):
        folder = (tmp_path / "our code").resolve()
        repos = [Repo(folder / name) for name in members]
        for repo, files in zip(repos, members.values(), strict=True):
            repo.commit(files, author=f"{repo.root.name.title()} <{repo.root.name}@example.com>")
            ingest(repo)
        context = Context(brain.home, database, Projects(brain.home, database), Path.cwd())
        grouping.group(context, folder, [repo.root for repo in repos])
        return folder, *repos

    return make
