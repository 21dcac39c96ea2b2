"""`history` and `experts` on a full clone of a Python project, against git's own record.

python -m benchmarks.past history CLONE   sampled functions, against `git log -L`
python -m benchmarks.past experts CLONE   ranked as of 18 months ago, against who changed it next
"""

import ast
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from tests.support.brain import Brain

SAMPLED_FUNCTIONS, TOP, MONTHS_18 = 25, 3, 548 * 86400
FUNCTIONS = (
    "MATCH (n:NonTest) WHERE n.path ENDS WITH '.py' "
    "RETURN n.id AS id, n.path AS path, n.name AS name, n.line AS line, n.end_line AS last "
    "ORDER BY id"
)


def git(clone, *arguments):
    return subprocess.run(["git", *arguments], cwd=clone, capture_output=True).stdout.decode(
        errors="replace"
    )


def trees(clone, revision, path, name):
    """Those of the functions of that name in one version of a file."""
    try:
        nodes = ast.walk(ast.parse(git(clone, "show", f"{revision}:{path}")))
    except SyntaxError:
        return None
    functions = (n for n in nodes if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
    return [ast.dump(function) for function in functions if function.name == name]


def history(brain, clone):
    brain.run("ingest", ".", "--no-github", cwd=clone)
    functions = brain.call("cypher", clone, query=FUNCTIONS, limit=0)["rows"]
    found, wanted, extra = 0, 0, []
    for f in random.Random(0).sample(functions, SAMPLED_FUNCTIONS):
        lines = f"-L{f['line']},{f['last']}:{f['path']}"
        log = git(clone, "log", "--no-merges", "--format=commit %H", lines)
        # git follows lines, so it also lists commits that changed only a neighbour.
        real = {
            sha
            for sha, old, new in re.findall(r"commit (\w+)\n\n.*\n--- (.*)\n\+\+\+ (.*)", log)
            if trees(clone, f"{sha}^", old[2:], f["name"]) != trees(clone, sha, new[2:], f["name"])
        }
        commits = brain.call("history", clone, target=f["id"], limit=0)["commits"]
        listed = {commit["sha"] for commit in commits}
        found, wanted = found + len(real & listed), wanted + len(real)
        extra.append(len(listed - real))
    print(f"recall {found / wanted:.2f}, with {mean(extra):.1f} more commits per function")


def authors(clone, span):
    """For each source file, the author of each commit to it."""
    by_file = defaultdict(list)
    log = git(clone, "log", "--no-merges", "--format=%x00%aN", "--name-only", span, "--", "*.py")
    for entry in log.split("\0")[1:]:
        name, *paths = filter(None, entry.split("\n"))
        for path in paths if "[bot]" not in name else ():
            by_file[path].append(name)
    return by_file


def experts(brain, clone):
    now = git(clone, "rev-parse", "HEAD").strip()
    before = int(git(clone, "log", "-1", "--format=%ct")) - MONTHS_18
    then = git(clone, "rev-list", "-1", "--first-parent", f"--before={before}", now).strip()
    git(clone, "checkout", "-q", "--detach", then)
    brain.run("ingest", ".", "--no-github", cwd=clone)
    earlier, ours, by_count = authors(clone, then), [], []
    for path, later in authors(clone, f"{then}..{now}").items():
        if (returning := set(later) & set(earlier[path])) and (clone / path).exists():
            ranked = brain.call("experts", clone, target=f"file:{path}", limit=TOP)["experts"]
            ours += [name in {person["name"] for person in ranked} for name in returning]
            by_count += [
                name in dict(Counter(earlier[path]).most_common(TOP)) for name in returning
            ]
    print(f"in the top three: {mean(ours):.2f}; ranked by commit count: {mean(by_count):.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("history", "experts"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        copy, own = Path(scratch, "copy"), Brain(Path(scratch, "home"))
        subprocess.run(["git", "clone", "-q", sys.argv[2], copy], check=True)
        try:
            {"history": history, "experts": experts}[sys.argv[1]](own, copy)
        finally:
            own.stop()
