import json
import re
from http.client import HTTPConnection

import pytest

from repobrain.viewer.server import STATIC, Viewer
from repobrain.viewer.window import save_png
from tests.support.repos import Repo

SARIGOL = "Can Sarıgöl"


@pytest.fixture(scope="module")
def viewer(brain, shop):
    with Viewer(brain.client(shop), {}) as running:
        yield running


def send(viewer, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", viewer.server_port)
    connection.request("POST" if body else "GET", path.format(viewer.token), body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def call(viewer, tool, **arguments):
    body = json.dumps({"tool": tool, "arguments": arguments})
    return json.loads(send(viewer, "/{}/call", body)[1])


def test_it_listens_on_loopback(viewer):
    assert viewer.server_address[0] == "127.0.0.1"
    assert send(viewer, "/{}/")[0] == 200


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/js/main.js", {}),
        ("/wrong/call", {}),
        ("/{}/call", {"Host": "other.example"}),
        ("/{}/call", {"Origin": "https://other.example"}),
        ("/{}/call", {"Origin": "null"}),
    ],
)
@pytest.mark.parametrize("body", [None, '{"tool": "repos"}'])
def test_strangers_are_refused(viewer, path, headers, body):
    status, text = send(viewer, path, body, **headers)
    assert (status, viewer.token in text) == (403, False)


def test_only_its_own_files_and_tools_are_offered(viewer):
    assert send(viewer, "/{}/../server.py")[0] == 404
    assert call(viewer, "remove_repo")["error"]["kind"] == "UsageError"
    for tool in ("forget", "database", "unheard_of"):
        assert call(viewer, tool)["error"]["cause"] == f"The viewer has no tool named {tool}."


@pytest.mark.parametrize("body", ["{", "[]", '{"tool": []}', '{"tool": "repos", "project": 1}'])
def test_a_malformed_call_is_refused(viewer, body):
    assert send(viewer, "/{}/call", body)[0] == 400


def test_the_browsers_address_works_once(viewer):
    path = "/" + viewer.single_use_url().split("/", 3)[3]
    assert [send(viewer, path)[0] for _ in range(2)] == [303, 403]


def test_every_node_within_reach_has_a_neighbourhood_and_a_panel(viewer):
    waiting, seen = ["folder:shop"], set()
    while waiting:
        seen.add(node_id := waiting.pop())
        around = call(viewer, "picture_around", id=node_id, limit=50)["result"]
        ends = {edge[end] for edge in around["edges"] for end in ("source", "target")}
        assert ends == {node["id"] for node in around["nodes"]}
        assert call(viewer, "picture_detail", id=node_id)["result"]["sections"]
        waiting = sorted({*waiting, *ends} - seen)
    kinds = {node_id.partition(":")[0] for node_id in seen}
    assert kinds == {"folder", "file", "function", "person", "commit", "pr", "issue"}


@pytest.mark.parametrize("text", ["", "'", "a:b", "@", "#99", "\0", "function:x", "é" * 2000])
def test_any_text_can_be_searched_for_or_drawn(viewer, text):
    assert call(viewer, "picture_find", text=text)["result"].keys() >= {"nodes"}
    assert call(viewer, "picture_around", id=text)["result"]["nodes"] == []


@pytest.fixture(scope="module")
def team(tmp_path_factory, ingest):
    repo = Repo(tmp_path_factory.mktemp("team"))
    for n, name in enumerate(("Tom Christie", "Seth Michael Larson", SARIGOL)):
        code = {"old/a.py": f"def build_redirect_headers(): return {n}\n"}
        repo.commit(code, f"Thanks to {name} (#{n + 1})", f"{name} <{n}@example.com>")
    repo.git("mv", "old", "new")
    repo.commit()
    ingest(repo)
    return repo


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("christie", "Tom Christie"),
        ("Seth Larson", "Seth Michael Larson"),
        ("Sarigol", SARIGOL),
        ("redirect_head", "build_redirect_headers"),
        ("headers build", "build_redirect_headers"),
    ],
)
def test_search_finds_people_and_halves_of_names(brain, team, text, first):
    assert brain.call("picture_find", team, text=text)["nodes"][0]["label"] == first


def test_the_map_of_a_moved_folder_follows_it(brain, team):
    found = brain.call("picture_overview", team, folder="old")
    assert (found["nodes"][0]["id"], found["moved"]) == ("file:new/a.py", "old is now new.")


def test_damaged_preferences_are_none_and_wrong_ones_are_refused(viewer, brain):
    (brain.home.root / "viewer.json").write_text("[")
    assert call(viewer, "prefer", theme=1)["error"]["kind"] == "UsageError"
    call(viewer, "prefer", theme="dark")
    assert call(viewer, "start")["result"]["preferences"] == {"theme": "dark"}


def test_the_page_has_no_way_to_turn_text_into_markup():
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser")
    assert [path.name for path in STATIC.glob("js/*.js") if sinks.search(path.read_text())] == []


def test_the_window_saves_an_export_to_the_home_folder(viewer, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "error" in call(viewer, "save_png", base64="UE5H")
    monkeypatch.setattr(viewer, "save_png", save_png)
    saved = call(viewer, "save_png", base64="UE5H")["result"]["path"]
    assert [(str(path), path.read_bytes()) for path in tmp_path.iterdir()] == [(saved, b"PNG")]
