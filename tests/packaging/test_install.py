"""Installing from source into a new environment, with each supported Python on the path."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.brain import Brain
from tests.support.shop import build_shop

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
# Taken before the tests get their scratch home, so that pip finds the user's mirror and cache.
ENVIRONMENT = dict(os.environ)


PYTHONS = [f"python3.{minor}" for minor in range(11, 15)]


@pytest.mark.parametrize(
    ("way", "python"), [("wheel", sys.executable), *(("git", python) for python in PYTHONS)]
)
def test_an_install_does_the_main_job(tmp_path, way, python):
    environment = ENVIRONMENT | {"REPOBRAIN_COMPILE": "1" if way == "wheel" else ""}

    def pip(*arguments):
        subprocess.run([tmp_path / "env/bin/pip", "-q", *arguments], env=environment, check=True)

    if not shutil.which(python) or subprocess.run([python, "--version"]).returncode:
        pytest.skip(f"{python} is not installed")
    subprocess.run([python, "-m", "venv", tmp_path / "env"], check=True)
    if way == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    pip("install", next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"))
    assert list(
        tmp_path.glob("env/lib/*/site-packages/repobrain/viewer/static/vendor/cytoscape.min.js")
    )
    compiled = tmp_path.glob("env/lib/*/site-packages/repobrain/analysis/syntax.*.so")
    assert bool(list(compiled)) == (way == "wheel")
    brain = Brain(tmp_path / "home", [str(tmp_path / "env/bin/repobrain")])
    try:
        assert (
            "PR #7"
            in brain.run("ask", "why is `charge` so?", cwd=build_shop(tmp_path / "shop")).stdout
        )
    finally:
        brain.stop()
