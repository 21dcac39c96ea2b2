"""Comparing revisions reads the ingest's cache, which can be lost while the graph stays."""

import shutil
from contextlib import closing

import pytest

from repobrain.ingest.cache import Cache
from tests.support.shop import build_shop


def as_another_python_left_it(folder):
    with closing(Cache(folder / "ingest.sqlite", fresh=False)) as cache:
        cache.state.put("builder", (*cache.state.get("builder")[:-1], (3, 99)))
        cache.commit()


@pytest.mark.parametrize("lose", [as_another_python_left_it, shutil.rmtree])
def test_a_diff_is_the_same_after_the_cache_is_lost(brain, ingest, tmp_path, lose):
    shop = build_shop(tmp_path / "shop")
    billing = shop.root / "shop/billing.py"
    billing.write_text(billing.read_text().replace("def round_cents", "def rounded"))
    folder = brain.home.folder("cache", ingest(shop)["id"])

    def affected():
        found = brain.json("impact", "--diff", "HEAD", cwd=shop)
        return [[node["id"] for node in found[key]] for key in ("changed", "callers", "tests")]

    before = affected()
    lose(folder)
    assert all(before) and affected() == before
