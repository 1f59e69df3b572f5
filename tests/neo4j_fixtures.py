"""Fixtures that run one test on both databases."""

import pytest

from tests.support import missing


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    from tests.neo4j_server import Neo4jServer, installed

    if not installed():
        missing("needs Java and Neo4j: run scripts/install_neo4j.py")
    with Neo4jServer(tmp_path_factory.mktemp("neo4j")) as server:
        yield server


@pytest.fixture
def empty_neo4j(neo4j_server):
    neo4j_server.wipe()
    yield neo4j_server
    neo4j_server.wipe()


@pytest.fixture(params=["embedded", "neo4j"])
def database_env(request, monkeypatch):
    """Names the database in the environment, and returns those variables."""
    env = request.getfixturevalue("neo4j_server").env if request.param == "neo4j" else {}
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    return env
