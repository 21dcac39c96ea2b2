import pytest

from repobrain.github import api
from repobrain.ingest import github
from repobrain.model.project import Remote
from tests.support.github_server import GitHub


@pytest.fixture
def hub(monkeypatch):
    with GitHub() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(api, "RETRY_SECONDS", 0)
        yield server


class Reader:
    """Syncs one cache with the loopback server, and keeps what the last run told the user."""

    def __init__(self, hub, cache):
        self.hub, self.cache, self.told = hub, cache, ""

    def sync(self, commits=(), named=None):
        self.told = ""
        self.hub.requests.clear()
        remote = Remote(self.hub.url.removeprefix("http://"), "acme/widgets", "http")
        github.sync(remote, self.cache, self)
        return github.load(self.cache, commits, named or {})

    def step(self, stage, done, total):
        pass

    def notice(self, text):
        self.told += text + "\n"


@pytest.fixture
def reader(hub, tmp_path):
    return Reader(hub, tmp_path / "github.sqlite")
