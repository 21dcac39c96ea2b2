"""Prints the calls that rust-analyzer resolves within a project, whose files are on standard input.

The crates are described to it directly, with only their dependencies inside the project, so that
nothing is fetched and no build script or procedural macro runs.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

STANDARD = ("core", "alloc", "std")
CALLED = re.compile(r"\s*(?:::<.*>)?\(|!\s*[(\[{]")
DECLARED = re.compile(r"\b(?:fn|macro_rules!)\s+$")


def output(*command):
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)


def described():
    """The project as a `rust-project.json`, with all features on."""
    metadata = json.loads(
        output("cargo", "metadata", "--no-deps", "--offline", "--format-version=1")
    )
    targets = [(p, target) for p in metadata["packages"] for target in p["targets"]]
    libraries = {
        p["name"]: {"crate": at, "name": target["name"].replace("-", "_")}
        for at, (p, target) in enumerate(targets)
        if any(kind.endswith("lib") for kind in target["kind"])
    }
    crates = []
    for at, (package, target) in enumerate(targets):
        own = libraries.get(package["name"])
        is_library = own and own["crate"] == at
        needed = [
            libraries[d["name"]] | ({"name": d["rename"].replace("-", "_")} if d["rename"] else {})
            for d in package["dependencies"]
            if d["name"] in libraries and d.get("path")
        ]
        features = [f'feature="{name}"' for name in package["features"]]
        crates.append(
            {
                "root_module": target["src_path"],
                "edition": target["edition"],
                "deps": needed + ([own] if own and not is_library else []),
                "cfg": ["test", "unix", "debug_assertions", 'target_os="linux"', *features],
            }
        )
    sysroot = output("rustc", "--print", "sysroot").strip()
    source = f"{sysroot}/lib/rustlib/src/rust/library"
    # Cargo could not describe these without fetching what they depend on.
    standard = [
        {
            "display_name": name,
            "root_module": f"{source}/{name}/src/lib.rs",
            "edition": "2024",
            "deps": [{"crate": before, "name": STANDARD[before]} for before in range(at)],
        }
        for at, name in enumerate(STANDARD)
    ]
    places = {"sysroot": sysroot, "sysroot_src": source}
    return places | {"sysroot_project": {"crates": standard}, "crates": crates}


def ask(server, method, parameters, number=None):
    message = {"jsonrpc": "2.0", "method": method, "params": parameters}
    body = json.dumps(message | ({} if number is None else {"id": number})).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    server.stdin.flush()
    while number is not None:
        answer = receive(server)
        if answer.get("id") == number and "method" not in answer:
            return answer.get("result")
    return None


def receive(server):
    length = int(server.stdout.readline().split()[1])
    server.stdout.readline()
    return json.loads(server.stdout.read(length))


def main():
    root = Path.cwd()
    files = {
        path: Path(path).read_text("utf-8").split("\n") for path in sys.stdin.read().split("\n")
    }
    paths = {(root / path).as_uri(): path for path in files}
    options = {
        "linkedProjects": [described()],
        "checkOnSave": False,
        "procMacro": {"enable": False},
        "cachePriming": {"enable": False},
        "cargo": {"buildScripts": {"enable": False}, "extraEnv": {"CARGO_NET_OFFLINE": "true"}},
    }
    capabilities = {
        "experimental": {"serverStatusNotification": True},
        "general": {"positionEncodings": ["utf-32"]},
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory() as empty,
        subprocess.Popen(["rust-analyzer"], **pipes) as server,
    ):
        start = {"rootUri": Path(empty).as_uri(), "initializationOptions": options}
        ask(server, "initialize", start | {"capabilities": capabilities}, 0)
        ask(server, "initialized", {})
        while not receive(server).get("params", {}).get("quiescent"):
            pass
        for uri, path in paths.items():
            for row, line in enumerate(files[path]):
                for word in re.finditer(r"\w+", line.partition("// ")[0]):
                    is_call = CALLED.match(line, word.end()) and not line.lstrip().startswith("//")
                    if not is_call or DECLARED.search(line, 0, word.start()):
                        continue
                    place = {"line": row, "character": word.start()}
                    asked = {"textDocument": {"uri": uri}, "position": place}
                    for found in ask(server, "textDocument/definition", asked, 1) or ():
                        target, at = paths.get(found["uri"], ""), found["range"]["start"]
                        if not target or not DECLARED.search(
                            files[target][at["line"]], 0, at["character"]
                        ):
                            target = ""
                        print(path, row + 1, target, at["line"] + 1, sep="\t")
        server.kill()


if __name__ == "__main__":
    main()
