"""`cargo test`, in each package and with the features that a file asks for."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from repobrain.runners.runner import Case, Runner, evidence
from repobrain.runners.tree import Tree, folders_around, relative, table

_FEATURE = r'cfg\((?:all\(|any\(|test,|\s)*feature\s*=\s*"([^"]+)"'


class Cargo(Runner):
    name = "cargo"
    evidence = evidence(r"^test result: \w+\. (\d+) passed", failed=[r"^test result: FAILED"])

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        """A filter matches any part of a name. The file's own module is left out, since `#[path]`
        or `include!` may have given it any."""
        return [test.local.replace(".", "::")]

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        return ["--", *selectors]

    def with_extra(self, arguments: list[str], extra: Sequence[str]) -> list[str]:
        """As on Cargo's own command line, only what follows another `--` is the harness's."""
        return [*extra, *arguments[1:]] if "--" in extra else [*extra, *arguments]


def runner_for(tree: Tree, path: str) -> Runner | None:
    folder = tree.nearest(path, "Cargo.toml")
    if folder is None:
        return None
    options = []
    if relative(path, folder).startswith(("examples/", "benches/")):
        options.append("--all-targets")
    if features := _features(tree, folder, path):
        options.append(f"--features={','.join(features)}")
    return Cargo(folder, ("cargo", "test"), tuple(options))


def _features(tree: Tree, folder: str, path: str) -> list[str]:
    """Those beyond the default ones without which the file, or some of it, is not compiled."""
    manifest = tree.toml(folder, "Cargo.toml")
    wanted = set(re.findall(_FEATURE, tree.text(path)))
    module = path.removesuffix(".rs").removesuffix("/mod")
    for outer in folders_around(module):
        parents = (f"{outer}.rs", *(f"{outer}/{name}.rs" for name in ("mod", "lib", "main")))
        name = re.escape(posixpath.basename(module))
        declaration = rf"{_FEATURE}[^;{{]*\bmod {name};"
        wanted.update(re.findall(declaration, "\n".join(tree.text(p.lstrip("/")) for p in parents)))
        module = outer
    for target in manifest.get("test", ()):
        if isinstance(target, dict) and f"/tests/{target.get('name')}" in f"/{path}":
            wanted.update(target.get("required-features", ()))
    declared = table(manifest, "features")
    known = declared.keys() | table(manifest, "dependencies").keys()
    # These need another compiler.
    stable = {name for name in wanted & known if not re.search("nightly|unstable", name)}
    return sorted(stable.difference(declared.get("default", ())))
