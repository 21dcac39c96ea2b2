"""An edit or a commit redoes nothing else. These count work, and time none."""

import pytest

from repobrain.analysis.languages.python import Python
from repobrain.analysis.rounds import Rounds
from repobrain.ingest import pipeline, publish
from repobrain.ingest.history.history_parts import StoryParts

MODULE = "def step_{0}(x):\n    return x + {0}\n\ndef run_{0}():\n    return step_{0}(1)\n"
# By the name of each kind of work: what does it, and what it is done to.
WORK = {
    "parsed": (Python, "read", lambda _, path, source: path),
    "compared": (Python, "compare", lambda _, path, before, after: path),
    "inferred": (Rounds, "_run", lambda _, unit: unit.path),
    "written": (pipeline, "file_part", lambda path, *rest: path),
    "commits": (StoryParts, "_add_commit", lambda _, part, commit: commit.subject),
    "loaded": (publish, "load_whole", lambda *arguments: "all"),
}


@pytest.fixture
def work_of(repo, ingest, monkeypatch, tmp_path):
    """Ingests, and gives what each kind of work was done to. Workers report through a file."""
    for n in range(6):
        repo.commit({f"part_{n}.py": MODULE.format(n)}, f"Add part {n}")
    ingest(repo)
    log = tmp_path / "work"

    def noting(kind, work, subject):
        def noted(*arguments):
            with log.open("a") as file:
                print(kind, subject(*arguments), file=file)
            return work(*arguments)

        return noted

    for kind, (owner, name, subject) in WORK.items():
        monkeypatch.setattr(owner, name, noting(kind, getattr(owner, name), subject))

    def run():
        log.write_text("")
        ingest(repo)
        return set(log.read_text().splitlines())

    return run


def test_an_edit_redoes_only_its_file(repo, work_of):
    repo.write({"part_2.py": MODULE.format(2) + "\ndef more():\n    return run_2()\n"})
    kinds = ("parsed", "compared", "inferred", "written")
    assert work_of() == {f"{kind} part_2.py" for kind in kinds}
    assert work_of() == {"compared part_2.py"}  # with HEAD, for what has moved since


def test_committing_an_edit_that_is_known_reads_only_that_commit(repo, work_of):
    repo.write({"part_2.py": MODULE.format(20)})
    work_of()
    repo.commit({}, "Count by twenty")
    assert work_of() == {"compared part_2.py", "written part_2.py", "commits Count by twenty"}


def test_a_switch_back_parses_and_compares_nothing(repo, work_of):
    repo.commit({"part_2.py": MODULE.format(20)})
    work_of()
    repo.git("checkout", "-q", "HEAD^")
    assert work_of() == {"inferred part_2.py", "written part_2.py"}
