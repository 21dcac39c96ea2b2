"""Compiles the hot modules with mypyc. Their Python source stays beside them, as the fallback.

python packaging/native.py FOLDER    makes FOLDER/repobrain, with the source and the libraries
"""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCE_FOLDERS = ("core", "cli", "viewer", "ingest")
# tree-sitter is there for its types.
REQUIRES = ["mypy==2.5.0", "setuptools>=70", "tree-sitter>=0.25,<0.28"]
_PYTHON = "analysis/languages/python"
# Each group becomes one library, which loads on first use. They are compiled side by side.
# The public modules stay out, since interpreted code cannot subclass a compiled class.
# A group stays while it saves a twentieth of a command: `benchmarks.compiled` measures that.
GROUPS = {
    "analysis._inference": [
        f"{_PYTHON}/inference/*",
        f"{_PYTHON}/{{values,resolver}}",
        "analysis/dependencies",
    ],
    "analysis._parsing": [
        f"{_PYTHON}/lowering/*",
        f"{_PYTHON}/{{canonical,outline,parsing,versions}}",
        f"{_PYTHON}/routes/sketch",
        "analysis/{syntax,outline}",
    ],
    "analysis._typescript": [
        "analysis/languages/typescript/{outline,naming,declarations}",
        "analysis/reparsing",
    ],
    "queries._walking": ["queries/reach/{spread,test_selection,unseen_calls}"],
}
# So that the result does not depend on which other libraries are installed.
_MYPY_SETTINGS = """
[mypy]
explicit_package_bases = True
ignore_missing_imports = True
follow_imports = skip
[mypy-repobrain.*,tree_sitter.*]
follow_imports = silent
"""


def libraries(folder: Path) -> list[Path]:
    """What `build` added to the source."""
    return sorted(folder.glob(f"repobrain/**/*{sysconfig.get_config_var('EXT_SUFFIX')}"))


def modules(patterns: list[str]) -> list[str]:
    """The files that the patterns name, each as `repobrain/…`."""
    found = []
    for pattern in patterns:
        folder, _, names = pattern.rpartition("/")
        for name in names.strip("{}").split(","):
            files = sorted(ROOT.glob(f"*/repobrain/{folder}/{name}.py"))
            assert files, f"{folder}/{name} is gone"
            found += [f"repobrain/{folder}/{f.name}" for f in files if f.stem != "__init__"]
    return found


def build(folder: Path) -> None:
    from mypyc.build import mypycify
    from setuptools import setup

    for left in ("repobrain", "build", ".mypy_cache"):
        shutil.rmtree(folder / left, ignore_errors=True)
    for name in SOURCE_FOLDERS:
        junk = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, folder, ignore=junk, dirs_exist_ok=True)
    os.chdir(folder)
    groups = [(modules(patterns), f"repobrain.{name}") for name, patterns in GROUPS.items()]
    Path("mypy.ini").write_text(_MYPY_SETTINGS)
    extensions = mypycify(
        ["--config-file=mypy.ini", *(file for files, _ in groups for file in files)],
        opt_level="2",
        debug_level="0",
        separate=groups,
    )
    steps = ["--quiet", "build_ext", "--inplace", f"--parallel={os.cpu_count() or 1}"]
    setup(name="repobrain", packages=[], ext_modules=extensions, script_args=steps)


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve())
