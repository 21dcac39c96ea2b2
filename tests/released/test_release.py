"""A program written against a release keeps working: things may be added, and never removed."""

import json
from pathlib import Path

from tests.released.recording import record

RELEASES = sorted(Path(__file__).parent.glob("release-*.json"))
SEARCH_WORDS = ("terms", "text")  # properties whose content is the ranker's own business


def test_all_that_was_released_is_still_there(own_brain, tmp_path):
    now = record(own_brain, tmp_path)
    assert RELEASES
    for file in RELEASES:
        assert list(_losses(json.loads(file.read_text()), now)) == []


def _losses(then, now):
    for command, keys in then["keys"].items():
        yield from (f"{command}: {key}" for key in keys if key not in now["keys"][command])
    yield from set(then["links of memories"]) - set(now["links of memories"])
    for part in ("nodes", "edges"):
        for name, properties in then[part].items():
            found = now[part].get(name)
            if found is None:
                yield name
                continue
            for key, value in properties.items():
                if key == "signature" and value.startswith(f"{found.get(key)}: "):
                    continue  # a one-line definition's body was wrongly part of it
                if key not in found or (key not in SEARCH_WORDS and found[key] != value):
                    yield f"{name}: {key} was {value!r}, and is {found.get(key)!r}"
    for tool, schema in then["mcp"].items():
        current = now["mcp"][tool]
        for name in set(current.get("required", ())) - set(schema.get("required", ())):
            yield f"{tool} now requires {name}"
        for name, argument in schema["properties"].items():
            if not _accepts(current["properties"].get(name), argument):
                yield f"{tool} no longer takes {name} as {argument}"


def _accepts(now, then):
    """Whether a JSON Schema has only gained keys and choices."""
    if isinstance(then, dict) and isinstance(now, dict):
        return all(_accepts(now.get(key), then[key]) for key in then if key != "description")
    if isinstance(then, list) and isinstance(now, list):
        return all(any(_accepts(new, old) for new in now) for old in then)
    return now == then
