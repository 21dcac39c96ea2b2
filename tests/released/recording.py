"""What a program can rely on in one version of RepoBrain, as plain data.

To record a release, run this with that release installed: python -m tests.released.recording FILE
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from tests.released.project import build
from tests.support.brain import COMMAND, Brain

QUESTIONS = (
    *("impact round_cents", "impact Shelf", "impact web/cart.ts", "impact --diff main"),
    *("history charge", "history #7", "history #5", "history @bstone", "history HEAD~4"),
    *(
        "experts shop",
        "experts @bstone",
        "critical",
        "connect handle round_cents",
        "search gateway",
    ),
    *("review --diff main...work", "recall mailer --history", "memory list --all"),
    *("memory backups", "repos", "auth status llm", "setup cursor --dry-run", "doctor"),
    *("engine start", "engine status"),
)
MEMORIES = (
    ("The mailer uses Postmark.",),
    ("We switched the mailer from Postmark to SES.",),
    ("`round_cents` keeps two places.",),
    ("It stays small.", "--about", "shop/stock.py", "--about", "web/cart.ts"),
    ("It needs a clean tree.", "--about", "tools/deploy.swift::deploy", "--about", "README.md"),
)
PAGE_CALLS = {
    "picture_state": {},
    "picture_overview": {},
    "picture_around": {"id": "function:shop/billing.py::total"},
    "picture_nodes": {"ids": ["pr:7", "class:shop/stock.py::Shelf"]},
    "picture_detail": {"id": "function:shop/billing.py::charge"},
    "picture_find": {"text": "charge"},
    "picture_news": {},
    "source": {"target": "charge"},
}
SAID = {"role": "user", "content": "We decided to use Redis for the job queue."}


def record(brain, folder):
    shop = build(folder / "shop")
    results = {}

    def run(name, *arguments):
        code = None if name == "doctor" else 0  # a test has no keyring
        results[name] = brain.json(*(arguments or name.split()), cwd=shop, code=code)
        return results[name]

    run("ingest . --no-github")
    graph = _graph(brain, shop)
    stored = [run(f"remember {n}", "remember", *m)["memory"]["id"] for n, m in enumerate(MEMORIES)]
    exported = folder / "memories.jsonl"
    run("memory export", "memory", "export", exported)
    lines = [json.loads(line) for line in exported.read_text().splitlines()]
    results["an export"] = lines
    for question in QUESTIONS:
        run(question)
    run("ask", "ask", "why does charge look like this, and who do I ask?")
    run("cypher", "cypher", "MATCH (m:Memory)-[e]->(n) RETURN m, e, n")
    for tool, arguments in PAGE_CALLS.items():
        results[tool] = brain.call(tool, shop, **arguments)
    old, new, fact = stored[:3]
    transcript = folder / "talk.jsonl"
    transcript.write_text(json.dumps({"type": "user", "sessionId": "s", "message": SAID}) + "\n")
    for verb, *arguments in (
        ("explain", new),
        ("confirm", fact),
        ("restore", old),
        ("settle", new, old),
        ("forget", fact),
        ("import", exported),
        ("capture", transcript),
    ):
        run(f"memory {verb}", "memory", verb, *arguments)
    tools = anyio.run(_mcp_tools, brain, shop)
    for command in ("repos remove .", "engine stop"):
        run(command)
    return {
        "keys": {name: sorted(set(_keys(result))) for name, result in results.items()},
        "mcp": tools,
        "links of memories": sorted(_fingerprints(lines)),
        **graph,
    }


def _keys(value, path=""):
    """Each key's path, with the type of its value."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, f"{path}[]")
    if value is None:
        yield path
    else:
        yield from (path, f"{path}: {type(value).__name__.replace('float', 'int')}")


def _fingerprints(value):
    if isinstance(value, dict) and "hash" in value:
        yield f"{value['id']} {value['hash']}"
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _fingerprints(inner)


def _graph(brain, shop):
    def rows(query):
        return brain.call("cypher", shop, query=query, limit=0)["rows"]

    nodes = rows("MATCH (n) WHERE n.id <> '' RETURN labels(n) AS labels, properties(n) AS has")
    edges = rows("MATCH (a)-[e]->(b) RETURN a.id AS a, type(e) AS e, b.id AS b, properties(e) AS p")
    return {
        "nodes": {
            row["has"]["id"]: dict.fromkeys(row["labels"], True) | row["has"] for row in nodes
        },
        "edges": {f"{row['a']} {row['e']} {row['b']}": row["p"] for row in edges},
    }


async def _mcp_tools(brain, shop):
    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=brain.env(), cwd=shop.root
    )
    async with Client(server) as client:
        return {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}


def _on_lines(recording):
    """A line for each entry, so that the file can be read and compared."""
    sections = []
    for name, part in recording.items():
        if isinstance(part, list):
            sections.append(f"{json.dumps(name)}: {json.dumps(part)}")
            continue
        entries = (f"{json.dumps(key)}: {json.dumps(part[key])}" for key in sorted(part))
        sections.append(json.dumps(name) + ": {\n" + ",\n".join(entries) + "\n}")
    return "{\n" + ",\n".join(sections) + "\n}\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
        own = Brain(Path(scratch, "home"))
        try:
            Path(sys.argv[1]).write_text(_on_lines(record(own, Path(scratch))))
        finally:
            own.stop()
