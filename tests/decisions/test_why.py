"""`why`, and the changes behind a value and a removal."""

import pytest

from repobrain.graph.context import Context
from repobrain.memory.inheritance import Projects
from repobrain.model.errors import UsageError
from repobrain.queries.past.removed import removal_of
from repobrain.queries.past.why import origin_of_value
from repobrain.queries.reading import current_reader
from repobrain.queries.targets import resolve
from tests.support.repos import Repo
from tests.support.shop import BOB

PLAIN = "def send(queue, slot):\n    request = queue.pop()\n    return slot.transfer(request)\n"
GUARD = "    if slot.delay and queue.is_crowded('soon'):\n        return postpone(queue, slot)\n"
WRAPPED = (
    '    if (\n        slot.delay\n        and queue.is_crowded("soon")\n    ):\n'
    "        return postpone(queue, slot)\n"
)
FIX = "Prevent bursts (#12)\n\nServers banned us because the delay was skipped.\n\nFixes #7"


def with_guard(guard):
    return PLAIN.replace("    request", f"{guard}    request", 1)


@pytest.fixture(scope="module")
def project(tmp_path_factory, ingest):
    repo = Repo(tmp_path_factory.mktemp("why"))
    settings = "TIMEOUT_SECONDS = 180\nAGENT_NAME = 'bot'\nCODES = [500, 503]\nBACKEND = 'disk'\n"
    old = "class Legacy:\n    pass\n"
    repo.start = repo.commit(
        {"a.py": PLAIN + "\n\n" + old, "conf.py": settings, "old/x.sh": "ls\n"}
    )
    repo.fix = repo.commit({"a.py": with_guard(GUARD) + "\n\n" + old}, FIX, BOB)
    repo.commit({"a.py": with_guard(WRAPPED) + "\n\n" + old}, "Apply the new tool")
    repo.commit({"a.py": old, "net/b.py": "import os\n\n\n" + with_guard(WRAPPED)}, "Split it up")
    repo.retry = repo.commit({"conf.py": settings.replace("503", "429, 503")}, "Retry when limited")
    ordered = "AGENT_NAME = 'bot'\nBACKEND = 'disk'\nCODES = [\n    429,\n    500,\n    503,\n]\n"
    repo.commit({"conf.py": ordered + "TIMEOUT_SECONDS = 180\n"}, "Put things in order")
    repo.removal = repo.commit({"a.py": "", "old/x.sh": None}, "Drop what is deprecated")
    repo.commit({"NEWS.md": "Legacy is gone.\n"}, "Tell of it")
    ingest(repo)
    return repo


@pytest.fixture
def reader(project, database, brain):
    memory = Projects(brain.home, database)
    return current_reader(Context(brain.home, database, memory, project.root))


@pytest.mark.parametrize("place", ["net/b.py:7", "b.py:5-9", "net/b.py#L6-L7"])
def test_a_line_is_followed_past_wrapping_and_a_move(project, brain, place):
    [change] = brain.call("why", project, target=place)["changes"]
    assert (change["sha"], change["role"]) == (project.fix, "wrote")
    assert change["reason"] == "Servers banned us because the delay was skipped."
    assert (change["pr"]["number"], change["issues"][0]["number"]) == (12, 7)
    assert change["author"]["name"] == BOB.partition(" <")[0]


def test_a_further_copy_of_a_moved_line_is_new(repo, query):
    vary = "response.vary.add('Cookie')\n"
    moved = f"    if session.accessed:\n        {vary}"
    delete = "    if not session:\n        response.delete_cookie()\n        log('gone')\n"
    head, tail = "def save(session, response):\n", "        return\n    sign(session)\n"
    first = repo.commit({"a.py": head + delete + tail + moved})
    fix = repo.commit({"a.py": f"{head}{moved}{delete}        {vary}{tail}"})
    shas = [query("why", repo, target=f"a.py:{line}")["changes"][0]["sha"] for line in (3, 7)]
    assert shas == [first, fix]


def test_a_definition_has_each_change_with_its_lines(project, brain):
    changes = brain.call("why", project, target="send")["changes"]
    assert {c["sha"]: c["lines"] for c in changes} == {
        project.start: [4, 10, 11],
        project.fix: [5, 6, 7, 9],
    }


def test_the_command_quotes_the_reason(project, brain):
    shown = brain.run("why", "net/b.py:7", cwd=project).stdout
    assert "is_crowded" in shown and "“Servers banned us" in shown and "issue #7" in shown


@pytest.mark.parametrize(
    ("target", "said"), [("conf.py:99", "only 8 lines"), ("conf.py:0", "from 1"), ("#12", "needs")]
)
def test_what_names_no_lines_is_refused(project, brain, target, said):
    with pytest.raises(UsageError, match=said):
        brain.call("why", project, target=target)


def test_uncommitted_edits_shift_the_lines_and_are_named(repo, query):
    first = repo.commit({"a.py": PLAIN.replace("\n", "\r\n")})
    repo.write({"a.py": with_guard(GUARD)})
    found = query("why", repo, target="a.py:2-4")
    assert [(c["sha"], c["lines"]) for c in found["changes"]] == [(first, [4])]
    assert found["uncommitted_lines"] == [2, 3]


def test_the_edge_of_a_shallow_clone_wrote_nothing(project, repo, query, tmp_path):
    repo.git("clone", "-q", "--depth=1", project.root.as_uri(), tmp_path / "shallow")
    found = query("why", Repo(tmp_path / "shallow", init=False), target="net/b.py:7")
    assert not found["changes"] and "shallow" in found["blind_spots"][0]


def test_the_change_that_put_a_value_in(project, reader):
    def origin(name, value):
        target, _ = resolve(reader, name, project.root)
        return [change["sha"] for change in origin_of_value(reader, target, value)]

    assert origin("CODES", "429") == [project.retry]
    assert origin("CODES", "503") == origin("TIMEOUT_SECONDS", "180") == [project.start]
    assert origin("CODES", "404") == []


def test_the_change_that_removed_a_name_or_a_file(project, reader):
    found = [removal_of(reader, name) for name in ("Legacy", "x.sh", "old/")]
    assert [(each["sha"], each["what"]) for each in found] == [
        (project.removal, what) for what in ("definition", "file", "file")
    ]
    assert removal_of(reader, "send") is None  # it only moved
    assert removal_of(reader, "Unknown") is None
