import pytest

from explorer.data.services import client, tmdb, wikidata
from tests.data.services import FakeServices, serving


@pytest.fixture
def write(tmp_path):
    """Writes a file from text or bytes, and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def services(home, monkeypatch):
    """GroupLens, Wikidata and TMDb, on loopback."""
    with serving(FakeServices()) as fake:
        for name, value in fake.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(client, "FIRST_WAIT", 0.001)
        monkeypatch.setattr(wikidata, "INTERVAL", 0)
        monkeypatch.setattr(tmdb, "INTERVAL", 0)
        yield fake
