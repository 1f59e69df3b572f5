"""The first five minutes of a new user, from an empty workspace."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import canvas
from tests.browser.driving import nudge, open_page, press, settle
from tests.support import launched, reelgraph_json


def walk_the_tour(tab, url, fewer_epochs=4):
    tab.goto(url)
    expect(tab.get_by_text("Terms of use.")).to_be_visible()

    open_page(tab, "Graph")
    canvas.pick(tab, "Search", "top gun 1986")
    canvas.drawn(tab)
    assert {"Top Gun (1986)", "Tom Cruise", "Tony Scott"} <= set(canvas.labels(tab).values())

    open_page(tab, "Paths")
    canvas.pick(tab, "From", "Cuba Gooding Jr.")
    settle(tab)
    canvas.pick(tab, "To", "Keanu Reeves")
    expect(tab.get_by_text(re.compile(r"Cuba Gooding Jr\. acted in .*Keanu Reeves")).first).to_be_visible()

    open_page(tab, "Map")
    expect(tab.get_by_text(re.compile(r"UMAP of [\d,]+ vectors"))).to_be_visible(timeout=300_000)
    canvas.pick(tab, "Find", "top gun 1986")
    expect(tab.locator(".st-key-beside-the-map .rg-row")).to_have_count(10)

    open_page(tab, "Train")
    expect(tab.locator(".st-key-result")).to_be_visible(timeout=300_000)
    nudge(tab, "Epochs", -fewer_epochs)
    expect(tab.get_by_text(re.compile(r"About \d+ s"))).to_be_visible()
    press(tab, "Train")
    expect(tab.get_by_text(re.compile(r"Against KG-BPR \w+: Epochs \d+ → \d+"))).to_be_visible()
    settle(tab)  # on a busy machine, a click during a redraw is on rare occasions lost
    title = tab.locator(".st-key-result h3").inner_text()

    press(tab, "Its lists")
    expect(tab.locator(".st-key-list .rg-card")).to_have_count(10)
    assert re.search(rf"run=kg-bpr-\w+{title[-4:]}", tab.url)
    expect(tab.locator(".st-key-list .rg-reason").first).to_contain_text("you liked")
    expect(tab.locator(".st-key-list .rg-path").first).to_contain_text("→")
    assert len(canvas.labels(tab)) >= 3


def test_the_tour_on_the_starter_set(tab, home):
    with launched(home) as (url, _):
        walk_the_tour(tab, url)


@pytest.fixture(scope="module")
def movielens_home(shared_data, tmp_path_factory):
    """Both databases' tours share the import and the first models."""
    home, credits = tmp_path_factory.mktemp("ml-1m"), shared_data / "ml-1m-credits" / "credits.csv"
    imported = reelgraph_json(
        "import", shared_data / "ml-1m.zip", "--credits", credits, env={"REELGRAPH_HOME": str(home)}
    )
    assert imported["ratings"] == 1_000_209
    return home


def test_the_tour_on_movielens_1m(tab, movielens_home, database_env):
    with launched(movielens_home, env=database_env) as (url, _):
        # Settings that the other database's tour has run would only be looked up.
        walk_the_tour(tab, url, fewer_epochs=5 if database_env else 6)
