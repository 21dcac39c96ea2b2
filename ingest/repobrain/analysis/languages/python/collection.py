"""Which classes pytest collects: those named `Test…`, and the subclasses of `unittest.TestCase`."""

from __future__ import annotations

import re

from repobrain.model.code import TestMethod

_HEADER = re.compile(r"(\w+)(?:\[.*?\])?\s*(?:\((.*)\))?:?$")
_PLAIN_BASES = {"object", "ABC", "Generic", "Protocol"}


def collected_id(method: TestMethod) -> str:
    """The file's path where that cannot be told, as one wrong id keeps pytest from running any."""
    headers = [found for header in method.headers if (found := _HEADER.search(header))]
    written = ",".join(re.sub(r"\[.*\]|\w+\s*=[^,]*", "", found[2] or "") for found in headers)
    bases = {name.rpartition(".")[2] for name in re.findall(r"[\w.]+", written)}
    own = [found[1] for found in headers[1:]]
    # A project's own `TestCase` may extend a library's of that name.
    outside = {
        b for b in bases if b not in own or len(re.findall(rf"\b{b}\b", written)) > own.count(b)
    }
    is_test_case = any(base.endswith("TestCase") for base in outside)
    *outer, name = method.cls.split(".")
    is_named = name.startswith("Test")
    if (is_test_case or is_named) and all(each.startswith("Test") for each in outer):
        is_a_mixin = not is_test_case and "Mixin" in name
        return method.path if is_a_mixin else "::".join([method.path, *outer, name, method.name])
    return method.path if outside - _PLAIN_BASES - set(own) or not headers else ""
