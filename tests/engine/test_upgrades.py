"""The service is replaced when its build is, and two installs do not take turns."""

import os
import shutil
import time
from pathlib import Path

import pytest

import repobrain
from repobrain.system.build import Build, gives_way_to, own_build
from tests.support.brain import Brain


@pytest.fixture
def later_install(own_brain, tmp_path):
    """A second install of the same source, which shares the home."""
    place = tmp_path / "install"
    for folder in repobrain.__path__:
        shutil.copytree(folder, place / "repobrain", dirs_exist_ok=True)
    (place / "repobrain/__init__.py").touch()  # which hides the first install's folders
    return Brain(own_brain.home.root, PYTHONPATH=str(place))


def service_of(brain, folder):
    return brain.json("engine", "start", cwd=folder)["pids"][0]


def test_the_later_install_serves_both_until_its_files_change(own_brain, later_install, tmp_path):
    first = service_of(own_brain, tmp_path)
    second = service_of(later_install, tmp_path)
    assert second != first
    assert service_of(own_brain, tmp_path) == second

    # An upgrade in place that keeps the version, and whose files bear an earlier date.
    changed = Path(later_install.environment["PYTHONPATH"], "repobrain/__init__.py")
    os.utime(changed, (time.time() - 86400,) * 2)
    third = service_of(later_install, tmp_path)
    assert third != second
    assert service_of(later_install, tmp_path) == third


def test_a_caller_that_outlived_its_files_does_not_end_their_service():
    ours = own_build()
    assert not gives_way_to(Build("999.0.0", ours.made_at + 1, "gone", ours.place))
    assert gives_way_to(Build("999.0.0", 0, "other", "elsewhere"))
    assert not gives_way_to(Build("0.1.0"))
