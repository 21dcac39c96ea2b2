"""Which folders are one project."""

import shutil

import pytest

from repobrain.graph.catalog import Catalog
from tests.support.repos import Repo


@pytest.fixture
def project(database):
    return lambda root: Catalog(database).checkout_at(root.resolve()).project


def test_clones_and_worktrees_are_one_project_and_namesakes_are_not(repo, project, tmp_path):
    repo.commit()
    repo.git("clone", "-q", ".", tmp_path / "clone")
    repo.git("worktree", "add", "-q", tmp_path / "tree")
    twin = Repo(tmp_path / "other" / repo.root.name)
    twin.commit()  # the very same first commit
    assert project(tmp_path / "clone") == project(tmp_path / "tree") == project(repo.root)
    assert project(twin.root) != project(repo.root)


def test_a_project_keeps_its_memory_as_it_grows_and_moves(brain, project, tmp_path):
    folder = Repo(tmp_path / "idea", init=False)
    first = project(folder.root)
    brain.client(tmp_path, repo=str(folder.root)).call("remember", {"text": "It is an idea."})
    folder.git("init", "-q")
    folder.commit()
    assert project(folder.root) == first
    moved = Repo(folder.root.rename(tmp_path / "product"), init=False)
    assert project(moved.root) == first
    moved.git("remote", "add", "origin", f"git@git.example:{tmp_path.name}/product.git")
    assert project(moved.root) == first
    clone = Repo(tmp_path / "clone")
    clone.git("remote", "add", "origin", f"https://git.example/{tmp_path.name}/Product")
    assert project(clone.root) == first


def test_a_new_repository_in_an_old_ones_folder_is_another_project(repo, project):
    repo.commit(message="old")
    first = project(repo.root)
    shutil.rmtree(repo.root)
    Repo(repo.root).commit(message="new")
    assert project(repo.root) != first
