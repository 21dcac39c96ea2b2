"""Work that is spread over processes, some of which die."""

import gc
import os
import signal
import weakref

from repobrain.analysis import fork_pool as workers


def spread(each, count=40):
    results = list(
        workers.spread(lambda items: map(each, items), range(count), 7, lambda _: "lost")
    )
    assert len(results) == count
    return dict(results)


def test_only_the_items_that_kill_a_worker_are_lost():
    def double(number):
        if number in (3, 4, 39):
            os.kill(os.getpid(), signal.SIGKILL)
        return 2 * number

    assert spread(double) == {n: "lost" if n in (3, 4, 39) else 2 * n for n in range(40)}


def test_a_worker_killed_by_chance_loses_nothing(tmp_path):
    def double(number):
        if number == 20 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return 2 * number

    assert spread(double) == {n: 2 * n for n in range(40)}


def test_an_item_that_never_ends_is_lost(monkeypatch):
    monkeypatch.setattr(workers, "CPU_SECONDS_PER_ITEM", 0.3)
    assert spread(lambda number: sum(range(10**15 * number)), 2) == {0: 0, 1: "lost"}


class Cycle:
    def __init__(self):
        self.itself = self


def test_a_worker_frees_each_batch_though_the_collector_is_off():
    alive = weakref.WeakSet()

    def leak(_):
        alive.add(Cycle())
        return len(alive)

    gc.disable()
    try:
        assert max(spread(leak, 200).values()) == 7  # one batch
    finally:
        gc.enable()


def test_a_few_items_are_shared_among_the_workers():
    done = workers.spread(lambda items: (os.getpid() for _ in items), range(8), 24, print, 2)
    assert len({pid for _, pid in done}) == 2
