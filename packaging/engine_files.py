"""The makers' database binaries, for a Python that their package has no wheel for.

falkordb-bin holds two programs and no extension module, so any of its wheels serves any Python.
"""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from packaging.requirements import Requirement

_NEWEST_WITH_WHEELS = "3.13"


def left_out(dependencies: Iterable[str]) -> str:
    """The pinned package, if pip skips it here only because of Python's version."""
    [engine] = [r for r in map(Requirement, dependencies) if r.name == "falkordb-bin"]
    assert engine.marker
    has_platform = engine.marker.evaluate({"python_version": _NEWEST_WITH_WHEELS})
    return (
        f"{engine.name}{engine.specifier}" if has_platform and not engine.marker.evaluate() else ""
    )


def fetch(package: str, folder: Path) -> dict[str, str]:
    """Each of its files, with that file's place in our wheel."""
    command = [sys.executable, "-m", "pip", "install", package, "--target", str(folder)]
    command += ["--python-version", _NEWEST_WITH_WHEELS, "--only-binary", ":all:"]
    done = subprocess.run([*command, "--no-deps", "--no-compile"], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"pip could not fetch {package}, the database:\n{done.stderr}")
    [licence] = folder.glob("*.dist-info/licenses/LICENSE")
    # Under a name of our own, so that no file belongs to two installed packages.
    return {
        str(folder / "falkordb_bin"): "repobrain_engine",
        str(licence): "repobrain_engine/LICENSE",
    }
