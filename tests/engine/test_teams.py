"""Two people, with their own homes and clones, on each kind of real server."""

import subprocess
from contextlib import contextmanager

import pytest

from tests.support import servers
from tests.support.brain import Brain
from tests.support.repos import Repo
from tests.support.servers import PASSWORD, free_port
from tests.support.shop import build_shop
from tests.support.system_parts import program


@contextmanager
def behind_tls(folder, plain):
    """The makers' redis-server is built without TLS, so socat stands in front, as a proxy would."""
    secure = free_port()
    subprocess.run(
        [
            program("openssl"),
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=localhost",
            "-addext",
            "subjectAltName=DNS:localhost",
            "-keyout",
            "key.pem",
            "-out",
            "cert.pem",
        ],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    proxy = [
        program("socat"),
        f"OPENSSL-LISTEN:{secure},bind=127.0.0.1,fork,cert=cert.pem,key=key.pem,verify=0,nodelay",
        f"TCP:127.0.0.1:{plain},nodelay",
    ]
    with servers.running(proxy, folder, secure):
        yield f"falkors://cloud@localhost:{secure}?ssl_ca_certs={folder / 'cert.pem'}"


@pytest.fixture(scope="module", params=["cloud", "cluster"])
def server(request, tmp_path_factory):
    """Both allow only FalkorDB Cloud's commands. The first cuts every result after two rows."""
    folder = tmp_path_factory.mktemp("server")
    if request.param == "cluster":
        with servers.cluster(folder) as nodes:
            yield nodes[0].url
    else:
        with servers.node(folder, row_cap=2) as admin, behind_tls(folder, admin.port) as url:
            yield url


@pytest.fixture
def people(server, tmp_path):
    origin, team = build_shop(tmp_path / "origin"), []
    for name in ("Ada", "Bob"):
        origin.git("clone", "-q", ".", tmp_path / name)
        brain = Brain(
            tmp_path / f"{name}-home", REPOBRAIN_DB_URL=server, REPOBRAIN_DB_PASSWORD=PASSWORD
        )
        brain.clone = Repo(tmp_path / name, init=False)
        brain.clone.git("config", "user.name", name)
        team.append(brain)
    yield team
    for brain in team:
        brain.stop()


def ask(person, *arguments):
    return person.json(*arguments, cwd=person.clone)


def test_memory_is_shared_and_branches_and_global_memories_are_not(people):
    ada, bob = people
    ingests = [person.start("ingest", ".", cwd=person.clone) for person in people]
    assert [(process.communicate()[1], process.returncode) for process in ingests] == [("", 0)] * 2
    ask(ada, "remember", "`round_cents` must keep two places.")
    ask(ada, "remember", "I like two places after the point.", "--global")
    billing = ada.clone.root / "shop/billing.py"
    billing.write_text(
        billing.read_text().replace(", 2)", ", 3)") + "\ndef draft():\n    round_cents(1)\n"
    )
    hers, his = (ask(person, "impact", "round_cents", "--depth", "1") for person in people)
    assert [[c["name"] for c in found["callers"]] for found in (hers, his)] == [
        ["draft", "total"],
        ["total"],
    ]
    assert [(m["author"], m["stale"]) for m in hers["memories"] + his["memories"]] == [
        ("Ada", True),
        ("Ada", False),
    ]
    assert [len(ask(person, "recall", "two places")["memories"]) for person in people] == [2, 1]
    assert ask(bob, "cypher", "MATCH (m:Memory) RETURN count(m) AS n")["rows"] == [{"n": 1}]
    assert "PR #7" in ask(bob, "ask", "why is `charge` like this?")["answer"]
    assert len(ask(bob, "engine", "status")["pids"]) == 1
    for person in people:
        assert not (person.home.root / "database").exists()
        files = (path for path in person.home.root.rglob("*") if path.is_file())
        assert not any(PASSWORD.encode() in path.read_bytes() for path in files)


def test_moving_from_the_embedded_database_to_a_server(people):
    ada, bob = people
    embedded = {"REPOBRAIN_DB_URL": ""}
    ada.run("remember", "Prices include tax.", cwd=ada.clone, env=embedded)
    exported = ada.run("memory", "export", cwd=ada.clone, env=embedded).stdout
    ada.run("memory", "import", "-", cwd=ada.clone, stdin=exported)
    assert [memory["text"] for memory in ask(bob, "memory", "list")["memories"]] == [
        "Prices include tax."
    ]


def test_a_server_that_cannot_be_used_is_an_error_and_never_local_data(people, server):
    ada = people[0]
    for change, cause in (
        ({"REPOBRAIN_DB_PASSWORD": "wrong"}, "refused the user name or password"),
        (
            {"REPOBRAIN_DB_URL": f"falkor://u:hunter2@127.0.0.1:{free_port()}"},
            "No local data was used",
        ),
        ({"REPOBRAIN_DB_URL": "http://u:hunter2@localhost"}, "not a database address"),
    ):
        errors = ada.run("recall", "x", cwd=ada.clone, env=change, code=1).stderr
        assert cause in errors and "hunter2" not in errors
    assert not (ada.home.root / "database").exists()


@pytest.mark.parametrize("server", ["cloud"], indirect=True)
def test_an_unknown_certificate_is_refused(people, server):
    ada, untrusted = people[0], {"REPOBRAIN_DB_URL": server.partition("?")[0]}
    assert "certificate" in ada.run("recall", "x", cwd=ada.clone, env=untrusted, code=1).stderr
