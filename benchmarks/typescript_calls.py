"""Scores CALLS against the calls that the TypeScript compiler resolves to function bodies.

    python -m benchmarks.typescript_calls CHECKOUT [--scratch FOLDER] [--show]

Needs Node.js and npm. The compiler is installed in the scratch folder. The project is only read.
"""

import argparse
import json
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

from repobrain.analysis.languages.typescript import TypeScript
from repobrain.analysis.languages.typescript.outline import outline
from repobrain.analysis.languages.typescript.syntax import FIELDS, grammar_of, has_word, tree_of
from repobrain.model.code import SourceUpdate
from repobrain.model.ids import file_id, path_of, symbol_id

COMPILER = "typescript@5.9.3"  # the last line of releases with a JavaScript API
LANGUAGE = TypeScript()


def read_project(root):
    listed = subprocess.check_output(["git", "-C", root, "ls-files", "-z"], text=True).split("\0")
    paths = [path for path in listed if "node_modules/" not in path and (root / path).is_file()]
    code = {p: (root / p).read_bytes() for p in paths if p.endswith(LANGUAGE.extensions)}
    config = {path: (root / path).read_bytes() for path in paths if LANGUAGE.is_config(path)}
    return {p: text for p, text in code.items() if not LANGUAGE.skip_reason(p, text)}, config


def our_links(code, config):
    start = time.process_time()
    facts = {path: LANGUAGE.parse(path, source).facts for path, source in code.items()}
    parsed = time.process_time()
    found = LANGUAGE.resolve(SourceUpdate(facts, set(), config, sqlite3.connect(":memory:")))
    resolved = time.process_time()
    print(f"{len(code)} files: parse {parsed - start:.1f} s, resolve {resolved - parsed:.1f} s CPU")
    return [link for links in found.values() for link in links]


def compiler_calls(root, paths, scratch):
    package = scratch / "node_modules" / "typescript"
    if not package.exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", scratch, COMPILER]
        subprocess.run(install, check=True)
    script = Path(__file__).with_suffix(".cjs")
    command = ["node", "--max-old-space-size=4096", script, package, root]
    return json.loads(subprocess.check_output(command, input=json.dumps(paths), text=True))


class Places:
    """Turns the compiler's offsets in one file into node ids."""

    def __init__(self, path, content):
        source = LANGUAGE.utf8(path, content)
        self.path, self.root = path, tree_of(grammar_of(path), source).root_node
        self.functions, self.by_body, self.constructors = {}, {}, {}
        for entry in outline(source, self.root):
            node = entry.found.place.named.value
            if entry.kind == "function":
                node_id = self.functions[node.id] = symbol_id("function", path, entry.key)
                if body := node.child_by_field_name("body"):
                    self.by_body[body.start_byte, body.end_byte] = node_id
                if entry.found.name == "constructor":
                    self.constructors[node.parent.id] = node_id

    def caller(self, offset):
        node = self.root.descendant_for_byte_range(offset, offset + 1)
        while node:
            if node.id in self.functions:
                return self.functions[node.id]
            is_field = node.type in FIELDS and not has_word(node, "static")
            if is_field and node.parent.id in self.constructors:
                return self.constructors[node.parent.id]
            node = node.parent
        return file_id(self.path)


def report(title, found, possible, truth):
    right = len(found & truth)
    print(
        f"{title:22} precision {right / max(1, len(found)):.3f} ({right}/{len(found)})"
        f"  recall {right / max(1, len(truth)):.3f} ({right}/{len(truth)})"
        f"  with MAY_CALL {len(possible & truth) / max(1, len(truth)):.3f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--scratch", type=Path, help="keeps the compiler between runs")
    parser.add_argument("--show", action="store_true", help="list the wrong and the missed pairs")
    options = parser.parse_args()
    root = options.checkout.resolve()
    code, config = read_project(root)
    with tempfile.TemporaryDirectory() as temporary:
        calls = compiler_calls(root, list(code), (options.scratch or Path(temporary)).resolve())
    places = {path: Places(path, content) for path, content in code.items()}
    truth, accessors, anonymous = set(), set(), set()
    for kind, path, offset, target_path, *body in calls:
        caller, target = places[path].caller(offset), places[target_path].by_body.get(tuple(body))
        if target is None:
            anonymous.add((caller, target_path, *body))
        else:
            truth.add((caller, target))
            if kind == "accessor":
                accessors.add((caller, target))
    links = our_links(code, config)
    lines = {link[1:3]: link.line for link in links if link.type == "CALLS"}
    found, possible = set(lines), {link[1:3] for link in links if "CALL" in link.type}
    accessors |= {link[1:3] for link in links if link.how == "property"}
    in_tests = {pair for pair in found | truth if LANGUAGE.is_test_file(path_of(pair[0]))}
    report("all", found, possible, truth)
    report("without accessors", found - accessors, possible, truth - accessors)
    report("callers outside tests", found - in_tests, possible, truth - in_tests)
    print(f"Left out: {len(anonymous)} pairs whose target is anonymous, and so has no node.")
    if options.show:
        for pair in sorted(found ^ truth):
            print(f"wrong (line {lines[pair]})" if pair in found else "missed", *pair, sep="\t")


if __name__ == "__main__":
    main()
