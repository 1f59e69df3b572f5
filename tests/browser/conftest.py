from urllib.parse import urlsplit

import pytest

from tests.browser import driving
from tests.support import missing, running_app


@pytest.fixture(scope="session")
def browser():
    if not driving.chromium_path():
        missing("needs Chromium on the PATH")
    with driving.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def app_home(tmp_path_factory):
    return tmp_path_factory.mktemp("app-home")


@pytest.fixture(scope="session")
def app(browser, app_home):
    """The address of one app that the browser tests share. Open it with `?dataset=starter`."""
    with running_app(app_home) as url:
        yield url


@pytest.fixture
def tab(browser):
    """A new visitor. The test fails if their browser asks any other host for anything."""
    tab = driving.new_tab(browser)
    urls = []
    tab.context.on("request", lambda request: urls.append(urlsplit(request.url)))
    yield tab
    tab.context.close()
    assert {url.hostname for url in urls if url.scheme in ("http", "https")} <= {"127.0.0.1"}
