"""What a file's path says: its module, and whether it holds tests."""

from __future__ import annotations

import posixpath
import re

_TEST_MODULE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_tests?|tests?)\.pyw?$")
_PYTEST_MODULE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests/[^/]*tests?)\.pyw?$")
_LEVEL = "(?:unit|integration|functional|acceptance|e2e)"
_TEST_SUPPORT = re.compile(rf"(?:^|/)(?:tests/|{_LEVEL}_?tests?/|tests?_{_LEVEL}/|conftest\.py$)")


def module_name(path: str) -> str:
    parts = posixpath.splitext(path)[0].split("/")
    if len(parts) > 1 and parts[0] in ("src", "lib"):
        del parts[0]
    if len(parts) > 1 and parts[-1] == "__init__":
        del parts[-1]
    return ".".join(parts)


def collects_functions(path: str) -> bool:
    """Whether pytest takes the file's top-level functions for tests."""
    return _PYTEST_MODULE.search(path) is not None


def is_in_test_tree(path: str) -> bool:
    # Further down, `test/` and `testing/` are usually a library's own tools for testing.
    return path.startswith(("test/", "testing/")) or _TEST_SUPPORT.search(path) is not None


def is_test_file(path: str) -> bool:
    """As far as the path tells: outside the tests' folders, only the content can be sure."""
    if is_in_test_tree(path):
        return True
    return bool(_TEST_MODULE.search(path)) and ("/" not in path or not path.endswith("/test.py"))
