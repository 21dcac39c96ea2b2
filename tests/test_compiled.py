"""The suite runs on the source, and part of it again with `packaging/native.py`'s folder first."""

import os
import runpy
from importlib import import_module
from pathlib import Path

NATIVE = runpy.run_path(str(Path(__file__).parents[1] / "packaging/native.py"))


def test_the_modules_are_compiled_only_where_their_folder_comes_first():
    first = Path(os.environ.get("PYTHONPATH", "").partition(os.pathsep)[0])
    is_wanted = bool(first.name and NATIVE["libraries"](first))
    for patterns in NATIVE["GROUPS"].values():
        for file in NATIVE["modules"](patterns):
            module = import_module(file.removesuffix(".py").replace("/", "."))
            assert module.__file__.endswith(".py") != is_wanted, file


def test_the_public_classes_can_be_extended():
    from repobrain.ingest.languages import ledger, rounds

    for public in (rounds.Rounds, rounds.Budget, ledger.Ledger):
        assert import_module(public.__module__).__file__.endswith(".py")
        assert issubclass(type("Own", (public,), {}), public)
