"""Finding a recorded process again."""

import os

from repobrain.system.processes import record_process, recorded


def test_a_process_is_known_after_the_clock_was_set_and_a_namesake_is_not(tmp_path):
    record = tmp_path / "service.pid"
    record_process(record, os.getpid())
    pid, started, since_boot = record.read_text().split()
    record.write_text(f"{pid} {float(started) - 60} {since_boot}")
    assert recorded(record).pid == os.getpid()
    record.write_text(f"{pid} {float(started) - 60} {float(since_boot) - 60}")
    assert recorded(record) is None
    record.write_text(f"{pid} {started}")  # as a release wrote it
    assert recorded(record).pid == os.getpid()
