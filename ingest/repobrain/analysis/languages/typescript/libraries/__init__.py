"""The types of some outside packages, as far as they hand a project's own functions back to it.

Each file here lists the packages that it describes after `// for:`. Whatever it does not declare
stays unknown, by way of a package and a type that do not exist.
"""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from repobrain.analysis.evaluator.ir import LIBRARY

_FOLDER = Path(__file__).parent


@cache
def paths() -> dict[str, str]:
    """By package, the path under which the evaluator knows its description."""
    return {
        package: LIBRARY + file.name
        for file in _FOLDER.glob("*.d.ts")
        for line in re.findall(r"^// for: (.*)", file.read_text("utf-8"), re.MULTILINE)
        for package in line.split()
    }


@cache
def facts(path: str) -> bytes:
    from repobrain.analysis.languages.typescript.parsing import parse
    from repobrain.analysis.languages.typescript.syntax import tree_of

    source = (_FOLDER / path.removeprefix(LIBRARY)).read_bytes()
    return parse(path, source, tree_of("typescript", source).root_node, has_nodes=False).facts
