import pytest
from hypothesis import settings

from explorer.actions.access import VIEW_ONLY_VARIABLE

pytest_plugins = ["tests.neo4j_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def away_from_the_user(tmp_path_factory):
    """No test sees the user's own workspace or database. Tests without `home` share this workspace."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REELGRAPH_HOME", str(tmp_path_factory.mktemp("shared-home")))
        for name in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE", VIEW_ONLY_VARIABLE):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty workspace for one test."""
    from explorer.data import processes

    folder = tmp_path / "home"
    monkeypatch.setenv("REELGRAPH_HOME", str(folder))
    yield folder
    for leases in folder.rglob("leases"):
        processes.release_lease(leases)


@pytest.fixture(scope="session")
def shared_data():
    from tests.support import SHARED_DATA

    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real data sets in ../shared/data")
    return SHARED_DATA
