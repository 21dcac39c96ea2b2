import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.model.errors import UsageError
from repobrain.present.replies import result_text
from repobrain.queries.structure.manifests import Manifest, read_manifest
from repobrain.text.introductions import introduction, listed_paths, summary
from tests.support.lengths import run_length
from tests.support.repos import Repo
from tests.support.shop import ADA, BOB

MONOREPO = '''
    --- README.md
    # Till

    [![build](https://ci.example/badge.svg)](https://ci.example)

    Till is a checkout for **small** shops.

    - `server/till/store/`: Keeps orders on disk.
    --- server/pyproject.toml
    [project]
    description = "The till's API"
    scripts = {till = "till.cli:run"}
    --- server/till/cli.py
    """Starts the server from a terminal."""
    from till.api.orders import app

    def run():
        return app
    --- server/till/api/__init__.py
    """The routes that the shop front calls. They hold no logic."""
    --- server/till/api/orders.py
    from fastapi import FastAPI
    from till.store.files import save

    app = FastAPI()

    @app.post("/orders")
    def order():
        return save()
    --- server/till/store/files.py
    # Copyright 2020 Someone
    def save():
        return 1
    --- server/tests/test_orders.py
    def test_order(): pass
    --- web/package.json
    {"description": "The shop front"}
    --- web/src/main.ts
    export function start() {}
    --- web/vite.config.ts
    export default {}
    --- examples/demo.py
    def demo(): pass
'''


@pytest.fixture(scope="module")
def till(tmp_path_factory, ingest):
    repo = Repo(tmp_path_factory.mktemp("till"))
    repo.commit(MONOREPO, author=ADA)
    for n in range(3):
        repo.commit({"server/till/store/files.py": f"def save():\n    return -{n}\n"}, author=BOB)
    ingest(repo)
    return repo


def test_parts_have_their_purposes_dependencies_and_experts(brain, till):
    found = brain.call("overview", till)
    assert (found["title"], found["about"]["text"]) == (
        "Till",
        "Till is a checkout for small shops.",
    )
    parts = {part["path"]: part for part in found["parts"]}
    assert {path: part["purpose"]["text"] for path, part in parts.items()} == {
        "server/till/api": "The routes that the shop front calls.",
        "server/till/cli.py": "Starts the server from a terminal.",
        "server/till/store": "Keeps orders on disk.",
        "web": "The shop front",
    }
    assert parts["server/till/api"]["depends_on"] == [{"path": "server/till/store", "files": 1}]
    for path, part in parts.items():
        assert part["experts"] == brain.call("experts", till, target=path, limit=3)["experts"]
    assert [each["label"] for each in found["entry_points"]] == ["run", "web/src/main.ts"]
    assert [route["label"] for route in found["routes"]] == ["POST /orders"]
    assert {each["role"]: each["folders"] for each in found["supporting"]} == {
        "tests": ["server/tests"],
        "examples": ["examples"],
    }
    told = result_text("overview", found)
    assert 'server/till/store/ "Keeps orders on disk."; defines save; ask Bob' in told


def test_the_command_takes_a_folder_and_says_when_it_cuts(brain, till):
    said = brain.run("overview", "server", "--limit", "1", cwd=till).stdout
    assert "The till's API" in said
    assert "2 more" in said
    assert "web" not in said
    with pytest.raises(UsageError, match="is a function"):
        brain.call("overview", till, folder="save")


def test_a_project_with_no_code_or_no_files_has_an_overview(repo, query):
    assert query("overview", repo)["parts"] == []
    repo.commit({"notes/a.txt": "a", "b.txt": "b"})
    assert sum(part["files"] for part in query("overview", repo)["parts"]) == 2


def test_files_that_no_grammar_reads_are_the_code_where_there_is_little_else(repo, query):
    files = {f"{folder}/{n}.tf": "resource {}" for folder in ("dns", "vpc", "db") for n in range(4)}
    repo.commit(files | {"hook.py": "def run(): pass\n", "README.md": "# Deprecated\n"})
    found = query("overview", repo)
    assert {"dns", "vpc", "db"} <= {part["path"] for part in found["parts"]}
    assert found["title"] == "my project"


def test_critical_puts_the_engine_before_an_accessor(repo, query):
    steps = "".join(f"def step{n}():\n    return name()\n" for n in range(6))
    engine = "def dispatch():\n" + "".join(f"    step{n}()\n" for n in range(6))
    repo.commit({"a.py": f"def name(): pass\n{steps}{engine}def main(): dispatch()\n"})
    assert query("critical", repo)["functions"][0]["name"] == "dispatch"


@pytest.mark.parametrize(
    "readme",
    [
        "Kit\n===\n\n.. image:: a.png\n   :alt: x\n\nKit is a `box <https://a.example>`_ of tools.",
        '<h1>Kit</h1>\n<p><a href="x">Docs</a> <a href="y">Chat</a></p>\n\nKit is a box of tools.',
        "# Kit\n\n> Kit has moved to https://a.example. Go there.\n\nKit is a box of tools.",
        "# Kit\n## Install\nRun the installer first.\n## About\nKit is a [box](x) of tools.",
        "# Kit\n\n:::tip\nThis page is for old versions.\n:::\n\nKit is a box of tools.",
    ],
)
def test_a_readme_is_introduced_by_its_prose(readme):
    assert introduction(readme) == "Kit is a box of tools."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.py", "setup(description='A kit', entry_points={'console_scripts': ['k=a.b:c']})"),
        (
            "setup.cfg",
            "[metadata]\ndescription=A kit\n[options.entry_points]\nconsole_scripts=k=a.b:c",
        ),
        ("pyproject.toml", "[tool.poetry]\ndescription='A kit'\nscripts={k='a.b:c'}"),
        ("package.json", '{"name": "@x/k", "description": "A kit", "bin": "a.b:c"}'),
    ],
)
def test_manifests_give_a_description_and_commands(name, text):
    assert read_manifest(name, text) == Manifest("A kit", {"k": "a.b:c"})


@settings(max_examples=run_length(150))
@given(st.text(' \n#=-*`<>[]()|:!{}"ab.') | st.sampled_from(["[]", '{"bin": 1}', "project = 1"]))
def test_any_text_can_be_read(text):
    said = [introduction(text), introduction(text, anywhere=True), summary(text)]
    said += [explanation for _, explanation in listed_paths(text)]
    for name in ("package.json", "pyproject.toml", "Cargo.toml", "setup.cfg", "pom.xml"):
        said.append(read_manifest(name, text).description)
    assert not any("\n" in each for each in said)
