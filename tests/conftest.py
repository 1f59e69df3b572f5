import os

import pytest
from hypothesis import settings

from explorer.actions.access import VIEW_ONLY_VARIABLE
from explorer.data import processes
from tests.support import SHARED_DATA, free_port

# Tests run side by side, and torch's threads would spin waiting for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

pytest_plugins = ["tests.neo4j_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests on the real data sets are long, and so is a second walk through a page, on Neo4j."""
    for item in items:
        if "shared_data" in item.fixturenames or ("tab" in item.fixturenames and item.name.endswith("[neo4j]")):
            item.add_marker(pytest.mark.long)


@pytest.fixture(scope="session", autouse=True)
def away_from_the_user(tmp_path_factory):
    """No test sees the user's workspace or database, or a real service. Tests without `home` share a workspace."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REELGRAPH_HOME", str(tmp_path_factory.mktemp("shared-home")))
        for name in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE", VIEW_ONLY_VARIABLE):
            patch.delenv(name, raising=False)
        closed = f"http://127.0.0.1:{free_port()}"
        for service in ("MOVIELENS", "WIKIDATA", "TMDB", "TMDB_IMAGES"):
            patch.setenv(f"REELGRAPH_{service}_URL", closed)
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty workspace for one test."""
    folder = tmp_path / "home"
    monkeypatch.setenv("REELGRAPH_HOME", str(folder))
    yield folder
    for leases in folder.rglob("leases"):
        processes.release_lease(leases)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real data sets in ../shared/data")
    return SHARED_DATA
