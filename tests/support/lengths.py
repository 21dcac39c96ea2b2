"""How long the random tests go on: whole under `./run-tests --release`, and else a short form."""

import math
import os

import pytest

IS_RELEASE = os.environ.get("RELEASE_TESTS") == "1"
_SHORT_SHARE = 0.3
# For a long scenario whose kind a shorter test covers on every commit.
release_only = pytest.mark.skipif(not IS_RELEASE, reason="runs with ./run-tests --release")


def run_length(whole):
    """Of examples, seeds or kills. The short form keeps two, so that one follows another."""
    return whole if IS_RELEASE else max(math.ceil(whole * _SHORT_SHARE), min(whole, 2))
