"""Code inside components and notebooks, and scripts without an extension."""

import json

import pytest

from repobrain.analysis.languages import language_of
from tests.support.calls import links_of


def calls(files):
    found = (link for link in links_of(files) if link.type in ("CALLS", "IMPORTS"))
    return {(link.source, link.target.rpartition(":")[2], link.line) for link in found}


def notebook(*cells, language="python"):
    cells = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": {"language": language}}}, indent=1
    )


def test_a_notebooks_code_is_read_on_the_lines_of_its_file():
    text = notebook(
        ("markdown", "def never(): ..."),
        ("code", "%%bash\nls -l"),
        ("code", "%matplotlib inline\nfrom prep import clean\n"),
        ("code", 'def run():\n    !echo "source": x\n    clean()'),
    )
    line = text[: text.index("clean()")].count("\n") + 1
    found = calls({"prep.py": "def clean(): ...\n", "prep.ipynb": text})
    assert ("function:prep.ipynb::run", "clean", line) in found
    file = language_of("a.ipynb").parse("a.ipynb", text.encode())
    assert ([d.key for d in file.definitions], file.problem) == (["run"], "")


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}', notebook(language="R")])
def test_a_notebook_without_python_is_reported(text):
    language = language_of("a.ipynb")
    assert "notebook" in language.skip_reason("a.ipynb", text.encode())
    assert not language.parse("a.ipynb", text.encode()).definitions


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("A.vue", '<template><a @click="pay">{{ n }}</a></template>'),
        ("A.svelte", "<a on:click={pay} />"),
    ],
)
def test_a_component_s_script_and_handlers_are_read_on_their_own_lines(path, markup):
    script = "import { charge } from './money'\nfunction pay(n: number) {\n  charge(n)\n}"
    component = f'{markup}\n<script lang="ts">\n{script}\n</script>\n<style>{{f()}}</style>'
    main = f"import A from './{path}'"
    assert calls({"money.ts": "export function charge() {}", path: component, "main.js": main}) == {
        (f"file:{path}", "money.ts", 3),
        (f"file:{path}", "pay", 1),
        (f"function:{path}::pay", "charge", 5),
        ("file:main.js", path, 1),
    }


def test_a_script_for_node_is_read():
    source = b"#!/usr/bin/env node\nfunction main() {}\n"
    found = language_of("bin/run", source).parse("bin/run", source)
    assert ([d.key for d in found.definitions], found.problem) == (["main"], "")


def test_a_script_is_read_by_its_first_line_and_follows_a_change_of_it(brain, repo):
    script = "#!/usr/bin/env -S python3.12 -u\nfrom db import vacuum\ndef main():\n    vacuum()\n"
    repo.commit({"db.py": "def vacuum(): ...\n", "bin/nightly": script, "LICENSE": "def x(): ..."})
    brain.run("ingest", ".", cwd=repo)
    (caller,) = brain.json("impact", "vacuum", cwd=repo)["callers"]
    assert caller["id"] == "function:bin/nightly::main"
    assert "nightly" in brain.run("history", "main", cwd=repo).stdout
    repo.commit({"bin/nightly": "#!/usr/bin/ruby\ndef tidy; end\n"})
    assert not brain.json("impact", "vacuum", cwd=repo)["callers"]
    assert brain.json("impact", "tidy", cwd=repo)["target"]["path"] == "bin/nightly"
