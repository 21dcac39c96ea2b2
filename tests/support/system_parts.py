"""Parts of the system that tests need and cannot install."""

import os
import shutil

import pytest


def lacking(what):
    """Skips on a developer's machine; in CI, where everything must run, fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Needs {what}.")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or lacking(f"the program {names[0]}")
