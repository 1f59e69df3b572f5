"""A story that is saved, packed, opened elsewhere and shared."""

import re
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from explorer.ui.shell import PAGES
from tests.browser import canvas
from tests.browser.driving import card_titles, open_page, press, settle
from tests.support import launched, reelgraph_json, wait_for


def walk_the_story(tab):
    """Returns the list that the story shows."""
    expect(tab.get_by_role("heading", name="What we know about Top Gun")).to_be_visible()
    press(tab, "Present")
    expect(tab.locator(".st-key-navigation")).to_be_hidden()
    titles = []
    for heading in ("From Tom Cruise to", "A map of the films", "What user 73 should", "Why ", "Nobody has rated"):
        tab.get_by_role("button", name="Next").click()
        expect(tab.get_by_role("heading", name=re.compile(f"^{heading}"))).to_be_visible()
        settle(tab)
        if "user" in heading:
            titles = wait_for(lambda: card_titles(tab, "story-list"))
    assert len(canvas.labels(tab)) >= 3
    press(tab, "Leave")
    return titles


@pytest.mark.long
def test_a_story_travels_in_a_pack_and_is_shared_view_only(tab, app, app_home, home, tmp_path):
    there = {"REELGRAPH_HOME": str(app_home)}
    run = reelgraph_json("train", "kg-bpr", "--dataset", "starter", env=there)["run"]
    tab.goto(f"{app}/Present?dataset=starter&run={run}&user=73&node=Movie:1101&start=Person:tom-cruise&story=%20")
    expect(tab.get_by_role("heading", name="What we know about Top Gun")).to_be_visible()
    tab.get_by_role("textbox", name="Name").fill("For the board")
    tab.keyboard.press("Enter")
    press(tab, "Save the story")
    expect(tab).to_have_url(re.compile(r"story=For(\+|%20)the"))
    titles = walk_the_story(tab)

    pack = tmp_path / "starter.reelgraph"
    reelgraph_json("export", pack, "--pack", "--dataset", "starter", env=there)
    reelgraph_json("import", pack, "--name", "travelled")
    with launched(home, "--share", "--address=127.0.0.1") as (link, _):
        address = link.partition("/?")[0]
        for path in ("", "Present", "Data", "?key=wrong", "_stcore/health", "media/x", "static/x"):
            assert httpx.get(f"{address}/{path}", trust_env=False).status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{urlsplit(address).netloc}/_stcore/stream", proxy=None)

        tab.goto(link.replace("/?", "/Present?"))
        assert "key=" not in tab.url
        assert walk_the_story(tab) == titles
        assert not (home / "graph").exists(), "a saved story needs no database"
        for name in PAGES:
            open_page(tab, name)
            assert str(tmp_path) not in tab.locator("body").inner_text()
            changes = re.compile(r"^(Train|Delete|Star|Import|Save|Save the story|Refit.*|Get Movie.*)$")
            assert not tab.locator("button:enabled:visible", has=tab.get_by_text(changes)).all_inner_texts()
