"""Which folders are one project."""

import os
import shutil

import pytest

from repobrain.graph.catalog import Catalog
from repobrain.model.errors import GitError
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


@pytest.mark.parametrize("is_folder_taken_first", [False, True])
def test_a_template_without_a_description_mixes_no_projects(
    brain, project, tmp_path, monkeypatch, is_folder_taken_first
):
    (tmp_path / "template").mkdir()
    monkeypatch.setenv("GIT_TEMPLATE_DIR", str(tmp_path / "template"))
    shop = Repo(tmp_path / "shop")
    first = project(shop.root)
    shop.commit(message="shop")
    brain.call("remember", shop, text="Prices are kept in cents.")
    assert project(shop.root) == first
    store = shop.root.rename(tmp_path / "store")
    if not is_folder_taken_first:
        assert project(store) == first
    Repo(shop.root).commit(message="blog")
    blog = project(shop.root)
    assert blog != first
    assert project(store) == first
    shutil.rmtree(shop.root)
    assert project(Repo(shop.root).root) != blog


@pytest.mark.parametrize("comes_back_as", ["disk", "another disk"])
def test_a_repository_that_was_away_answers_for_itself(brain, ingest, tmp_path, comes_back_as):
    for folder, caller in (("disk/shop", "checkout"), ("blog", "publish")):
        Repo(tmp_path / folder).commit({"a.py": f"def charge(): pass\ndef {caller}(): charge()\n"})
    ingest(Repo(tmp_path / "disk/shop", init=False))
    away = (tmp_path / "disk").rename(tmp_path / "unplugged")
    ingest(Repo(tmp_path / "blog", init=False))
    brain.call("repos", tmp_path)  # which clears the graphs of folders that are gone
    shop = away.rename(tmp_path / comes_back_as) / "shop"
    answer = brain.client(shop, fallback=True).call("impact", {"target": "charge"})
    assert [caller["name"] for caller in answer["callers"]] == ["checkout"]


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a folder away.")
def test_a_repository_that_git_distrusts_is_not_said_to_have_no_memory(brain, repo):
    repo.git("remote", "add", "origin", "https://git.example/acme/distrusted.git")
    os.chown(repo.root, 12345, 12345)
    with pytest.raises(GitError, match=r"safe\.directory"):
        brain.call("recall", repo, question="orders")
