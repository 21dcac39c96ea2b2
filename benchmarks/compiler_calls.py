"""Scores CALLS against the calls that a language's own compiler resolves within a project.

    python -m benchmarks.compiler_calls LANGUAGE CHECKOUT [--show]

The language's toolchain must be on PATH. The project is only read, and its dependencies are not
fetched. Each program in `compilers/` runs in the checkout, takes its files on standard input, and
prints the path and line of each call and of its target. With no target, it only marks the file as
one that it has read: the others are not scored. Nor are lines with the target `#if`, which it has
skipped, and calls that nobody wrote, such as that of a base's constructor.
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.typescript_calls import report
from repobrain.analysis.languages import language_of
from repobrain.model.code import SourceUpdate
from repobrain.model.ids import file_id, path_of, symbol_id

COMPILERS = Path(__file__).resolve().with_name("compilers")
OFFLINE = {"GOTOOLCHAIN": "local", "GOPROXY": "off", "GO111MODULE": "off", "CGO_ENABLED": "0"}
OFFLINE |= {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
# A file's extension, and the command.
LANGUAGES = {
    "go": (".go", ["go", "run", COMPILERS / "calls.go"]),
    "rust": (".rs", [sys.executable, COMPILERS / "rust_calls.py"]),
    "java": (".java", ["java", COMPILERS / "Calls.java"]),
    "csharp": (".cs", [sys.executable, COMPILERS / "csharp_calls.py"]),
}


def read_project(language, root):
    listed = subprocess.check_output(["git", "-C", root, "ls-files", "-z"], text=True).split("\0")
    paths = [path for path in listed if "node_modules/" not in path and (root / path).is_file()]
    code = {p: (root / p).read_bytes() for p in paths if p.endswith(language.extensions)}
    config = {path: (root / path).read_bytes() for path in paths if language.is_config(path)}
    return {p: text for p, text in code.items() if not language.skip_reason(p, text)}, config


def analysed(language, code, config):
    """Each file's definitions, and all links."""
    start = time.process_time()
    files = {path: language.parse(path, source) for path, source in code.items()}
    parsed = time.process_time()
    facts = {path: file.facts for path, file in files.items()}
    store = sqlite3.connect(":memory:")
    found = language.resolve(SourceUpdate(facts, set(), config, store, report=print))
    resolved = time.process_time()
    print(f"{len(code)} files: parse {parsed - start:.1f} s, resolve {resolved - parsed:.1f} s CPU")
    definitions = {path: file.definitions for path, file in files.items()}
    return definitions, [link for links in found.values() for link in links]


def functions_by_line(path, definitions):
    """The innermost one's id, for each line of a function."""
    return {
        line: symbol_id("function", path, each.key)
        for each in definitions
        if each.kind == "function"
        for line in range(each.first_line, each.end_line + 1)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--show", action="store_true", help="list the wrong and the missed pairs")
    options = parser.parse_args()
    root, (extension, command) = options.checkout.resolve(), LANGUAGES[options.language]
    language = language_of(f"a{extension}")
    code, config = read_project(language, root)
    definitions, links = analysed(language, code, config)
    functions = {path: functions_by_line(path, found) for path, found in definitions.items()}
    printed = subprocess.check_output(
        command, input="\n".join(code), text=True, cwd=root, env=os.environ | OFFLINE
    )
    truth, seen, nodeless, skipped = {}, set(), set(), set()
    for path, line, target_path, target_line in (row.split("\t") for row in printed.splitlines()):
        seen.add(path)
        if target_path == "#if":
            skipped.add((path, int(line)))
        elif path in code and target_path in code:
            caller = functions[path].get(int(line), file_id(path))
            if target := functions[target_path].get(int(target_line)):
                truth.setdefault((caller, target), line)
            else:
                nodeless.add((caller, target_path, target_line))
    links = [link for link in links if path_of(link.source) in seen]
    links = [
        link
        for link in links
        if link[1:3] in truth
        or (link.how != "special" and (path_of(link.source), link.line) not in skipped)
    ]
    lines = {link[1:3]: link.line for link in links if link.type == "CALLS"}
    found, possible = set(lines), {link[1:3] for link in links if "CALL" in link.type}
    in_tests = {pair for pair in found | truth.keys() if language.is_test_file(path_of(pair[0]))}
    report("all", found, possible, truth.keys())
    report("callers outside tests", found - in_tests, possible, truth.keys() - in_tests)
    print(f"Left out: {len(code.keys() - seen)} files that the compiler did not read,", end=" ")
    print(f"and {len(nodeless)} pairs whose target has no node.")
    for pair in sorted(found ^ truth.keys()) if options.show else ():
        print("wrong" if pair in found else "missed", (lines | truth)[pair], *pair, sep="\t")


if __name__ == "__main__":
    main()
