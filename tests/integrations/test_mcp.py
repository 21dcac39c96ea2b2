import json

import anyio
import pytest
from mcp import Client, StdioServerParameters, types

from tests.support.brain import COMMAND
from tests.support.repos import Repo


def connect(brain, folder, name, env=(), **options):
    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=brain.env(**dict(env)), cwd=folder
    )
    return Client(server, client_info=types.Implementation(name=name, version="1"), **options)


async def text_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


@pytest.mark.filterwarnings("ignore:The roots capability")
def test_two_clients_share_one_project(brain, repo, tmp_path):
    repo.commit({"a.py": "def inner():\n    pass\n\n\ndef outer():\n    inner()\n"})

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=repo.root.as_uri())])

    async def scenario():
        by_roots = connect(
            brain, tmp_path, "cursor-vscode", mode="legacy", list_roots_callback=roots
        )
        async with connect(brain, repo.root, "codex-mcp-client") as first, by_roots as second:
            assert "recall" in second.instructions
            tools = {tool.name: tool for tool in (await first.list_tools()).tools}
            assert tools["recall"].annotations.read_only_hint and "forget" not in tools
            assert not tools["remember"].annotations.read_only_hint
            assert next(iter(tools)) == "context"
            declared = [[t.name, t.description, t.input_schema] for t in tools.values()]
            assert len(json.dumps(declared)) < 4 * 2500  # characters to a token, and tokens

            await text_of(first, "remember", text="The gateway uses Koa.", about=None)
            stored = await text_of(
                second, "remember", text="The gateway now uses Fastify.", about='["inner"]'
            )
            assert "Retired" in stored
            now, before = (await text_of(first, "recall", question="gateway", history=True)).split(
                "\n"
            )
            assert "Fastify" in now and "cursor" in now and "Koa" in before and "codex" in before
            asked = await text_of(first, "remember", text="Kim looks after the gateway.")
            assert all(part in asked for part in ("Nearest", "Fastify", "does it replace"))
            assert "outer (a.py:6)" in await text_of(second, "impact", target="inner")

            for tool, arguments, hint in (
                ("recall", {"query": "x"}, "question"),
                ("impact", {"target": "iner"}, "inner"),
                ("forget", {"all": True}, "No tool"),
            ):
                failure = await first.call_tool(tool, arguments)
                assert failure.is_error and hint in failure.content[0].text

    anyio.run(scenario)


def test_a_write_never_lands_in_the_project_ingested_last(brain, repo, ingest, tmp_path):
    repo.commit({"a.py": "def f(): pass\n"})
    ingest(repo)
    brain.run("setup", "cursor", "--project", cwd=repo)
    server = json.loads((repo.root / ".cursor/mcp.json").read_text())["mcpServers"]["repobrain"]
    filled = {k: v.replace("${workspaceFolder}", str(repo.root)) for k, v in server["env"].items()}

    async def scenario():
        async with connect(brain, tmp_path, "cursor", server["env"]) as lost:
            await text_of(lost, "recall", question="anything")
            refusal = await lost.call_tool("remember", {"text": "Prices are in cents."})
            assert refusal.is_error and "`repo`" in refusal.content[0].text
            await text_of(lost, "remember", text="Logs are JSON.", repo=str(repo.root))
            mine = await text_of(lost, "remember", text="I like short answers.", personal=True)
            mine = mine.split()[2].rstrip(":")
            await text_of(lost, "revise_memory", id=mine, action="confirm")
            brain.call("forget", repo, id=mine)
        async with connect(brain, tmp_path, "cursor", filled) as told:
            await text_of(told, "remember", text="Dates are UTC.")

    anyio.run(scenario)
    stored = brain.call("list_memories", repo)["memories"]
    assert {m["text"] for m in stored if m["scope"] == "project"} == {
        "Dates are UTC.",
        "Logs are JSON.",
    }


@pytest.mark.filterwarnings("ignore:The roots capability")
def test_with_several_roots_a_call_goes_to_the_one_that_it_is_about(brain, ingest, tmp_path):
    first, second = Repo(tmp_path / "first"), Repo(tmp_path / "second")
    first.commit({"a.py": "def alpha():\n    pass\n"})
    second.commit({"b.py": "def beta():\n    pass\n"})
    ingest(first), ingest(second)

    async def roots(context):
        listed = [types.Root(uri=repo.root.as_uri()) for repo in (first, second)]
        return types.ListRootsResult(roots=listed)

    async def scenario():
        options = {"mode": "legacy", "list_roots_callback": roots}
        async with connect(brain, tmp_path, "cursor", **options) as client:
            refused = await client.call_tool("remember", {"text": "Logs are JSON."})
            assert refused.is_error and "Several projects" in refused.content[0].text
            assert "b.py:1" in await text_of(client, "impact", target="beta")
            await text_of(client, "remember", text="It must stay pure.", about=["a.py"])

    anyio.run(scenario)
    assert [m["text"] for m in brain.call("list_memories", first)["memories"]] == [
        "It must stay pure."
    ]
    assert not brain.call("list_memories", second)["memories"]
