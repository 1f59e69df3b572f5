import pytest

from explorer.data import store
from tests.graph.samples import awkward_films


@pytest.fixture(scope="session")
def graph_home(tmp_path_factory):
    return tmp_path_factory.mktemp("graph-home")


@pytest.fixture(scope="module", autouse=True)
def in_graph_home(graph_home):
    """These tests share one workspace, and so one embedded server, apart from the other tests'."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REELGRAPH_HOME", str(graph_home))
        yield


@pytest.fixture(scope="module")
def starter(in_graph_home):
    return store.find("starter")


@pytest.fixture(scope="module")
def awkward(in_graph_home):
    return awkward_films()
