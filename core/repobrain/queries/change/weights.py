"""The weights of `also_change`, as `python -m benchmarks.forgotten` fits and prints them."""

LIKELY = 0.5
NOTHING_LACKS = 8.0
WEIGHTS: dict[str, float] = {"together": 5}
