import os

import pytest
from hypothesis import HealthCheck, settings

from repobrain.graph.access import connected
from repobrain.ingest import pipeline
from repobrain.ingest.checkouts import CheckoutSource
from repobrain.llm.model_files import fetch_model
from repobrain.model.ports import Silent
from repobrain.system.client import ask_for_standby
from repobrain.system.settings import Settings
from tests.support.brain import Brain
from tests.support.repos import Repo
from tests.support.shop import build_shop

pytest_plugins = ["tests.support.desktop", "tests.support.workspaces"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

PERSONAL = ("REPOBRAIN_", "GH_", "GITHUB_", "GIT_", "XDG_", "DBUS_", "CLAUDE", "CODEX_", "GEMINI_")
PERSONAL += ("COPILOT_", "DEVIN_", "HF_HOME", "HF_HUB_CACHE", "HF_TOKEN")


def pytest_collection_modifyitems(items):
    """The window keeps listing all projects, so its tests run before there are hundreds."""
    items.sort(key=lambda item: item.path.parent.name != "viewer")


@pytest.fixture(scope="session", autouse=True)
def scratch_environment(tmp_path_factory):
    """No test sees the user's settings, credentials or data, or reaches GitHub."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(PERSONAL)]:
            patch.delenv(name)
        home = tmp_path_factory.mktemp("user")
        patch.setenv("HOME", str(home))
        patch.setenv("REPOBRAIN_HOME", str(home / "brain"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("REPOBRAIN_WATCH", "off")  # or the service would race a test's own ingest
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        patch.setenv("REPOBRAIN_EMBEDDINGS", "off")
        yield home


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, worker_id):
    """The real embedding model, which is fetched once for all workers."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("REPOBRAIN_EMBEDDINGS")
        patch.setenv("HF_HUB_CACHE", str((base if worker_id == "master" else base.parent) / "hub"))
        return fetch_model()


@pytest.fixture
def meaning(model_folder, monkeypatch):
    """Switches the embedding model on, for this process and the calls that it makes."""
    monkeypatch.setenv("REPOBRAIN_EMBEDDINGS", str(model_folder))


@pytest.fixture(scope="session")
def brain(scratch_environment):
    """One service and database for many tests, each of which has its own repository."""
    shared = Brain(scratch_environment / "brain")
    yield shared
    shared.stop()


@pytest.fixture
def own_brain(tmp_path):
    """A home of the test's own, for tests that stop, damage or count things."""
    own = Brain(tmp_path / "home")
    yield own
    own.stop()


@pytest.fixture(scope="session")
def database(brain):
    with connected(brain.home, Settings()) as opened:
        # As for any real project. Commands in a test's own home start without one.
        ask_for_standby(brain.home)
        yield opened


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my project")


@pytest.fixture(scope="session")
def ingest(brain, database):
    """Ingests a Repo in this process, which spares starting a command."""

    def run(repo, **options):
        options = pipeline.Options(github=False, **options)
        return pipeline.ingest(
            brain.home, database, CheckoutSource(repo.root.resolve()), options, Silent()
        )

    return run


@pytest.fixture(scope="session")
def query(brain, ingest):
    """Brings a Repo's graph up to date, and calls a tool on it."""

    def run(tool, repo, **arguments):
        ingest(repo)
        return brain.call(tool, repo, **arguments)

    return run


@pytest.fixture(scope="session")
def ingested_shop(tmp_path_factory, ingest):
    """Shared, so a test may neither change it nor remember anything in it."""
    built = build_shop(tmp_path_factory.mktemp("shop"))
    ingest(built)
    return built
