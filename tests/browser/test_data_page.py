import io
import random
import re
import zipfile

import pytest
from playwright.sync_api import expect

from explorer.actions.access import VIEW_ONLY_VARIABLE
from tests.browser.driving import open_page, settle
from tests.data.samples import ML_1M, zipped
from tests.data.services import KEY, FakeServices, serving
from tests.support import launched, running_app


@pytest.fixture(scope="module")
def services():
    with serving(FakeServices()) as fake:
        yield fake


@pytest.fixture(scope="module")
def own_app(browser, services, tmp_path_factory):
    """These tests change datasets, so they keep away from the app that the others share."""
    with running_app(tmp_path_factory.mktemp("data-home"), services.env) as url:
        yield url


def as_file(name, content):
    return {
        "name": name,
        "mimeType": "application/octet-stream",
        "buffer": content.encode() if isinstance(content, str) else content,
    }


def library():
    """Each reader likes the books of one author."""
    chance = random.Random(0)
    ratings = [
        f"r{reader};Novel {book};{5 if book % 4 == reader % 4 else 1},0"
        for reader in range(60)
        for book in chance.sample(range(48), 24)
    ]
    facts = [f"Novel {book},author,Writer {'ABCD'[book % 4]}" for book in range(48)]
    return [
        as_file("loans.csv", "\n".join(["Leser;book;stars", *ratings, "r1;Novel 2;great"])),
        as_file("about.csv", "\n".join(["head,relation,tail", *facts])),
    ]


def section(tab, name):
    settle(tab)
    tab.get_by_role("tab", name=name).click()
    settle(tab)


def press(tab, name):
    tab.get_by_role("button", name=name).last.click()
    settle(tab)


def upload(tab, files):
    tab.locator("input[type=file]").set_input_files(files)
    settle(tab)


def fill(tab, label, text):
    tab.get_by_role("textbox", name=label, exact=True).fill(text)
    tab.keyboard.press("Tab")
    settle(tab)


def test_nothing_jumps_from_under_the_mouse_on_a_first_visit(tab, tmp_path):
    tab.add_init_script(
        """window.heights = new Set();
        (function note() {
          const first = document.querySelector('[role=tab]');
          if (first) heights.add(Math.round(first.getBoundingClientRect().y));
          requestAnimationFrame(note);
        })()"""
    )
    held = []
    tab.route(re.compile(r"/static/js/(Html|PageLink)\."), lambda route: held.append(route))
    with launched(tmp_path) as (url, _):
        tab.goto(f"{url}/Data")
        tab.get_by_text("Import report").wait_for()
        tab.wait_for_timeout(200)
        assert len(held) == 2
        for route in held:
            route.continue_()
        tab.get_by_role("link", name="Cypher").wait_for()
        settle(tab)
        assert tab.evaluate("heights.size") == 1


def test_from_two_uploads_to_an_explained_list(tab, own_app):
    tab.goto(f"{own_app}/Data?dataset=starter")
    section(tab, "Import")
    upload(tab, library())
    tab.get_by_role("combobox", name="User").fill("Leser")
    tab.keyboard.press("Enter")
    settle(tab)
    press(tab, "Import")
    expect(tab.get_by_text("“loans” is ready")).to_be_visible()
    expect(tab.get_by_test_id("stMain")).to_contain_text("line 1442")
    expect(tab.get_by_test_id("stMetric").filter(has_text="Authors")).to_contain_text("4")
    press(tab, "Explore it")
    expect(tab).to_have_title("Recommend · Reelgraph")
    expect(tab.get_by_text("Because").first).to_contain_text("Novel")
    expect(tab.get_by_test_id("stMain")).to_contain_text("Writer")
    assert "film" not in tab.get_by_test_id("stMain").inner_text().lower()


def test_a_dataset_is_enriched_grown_packed_renamed_and_deleted(tab, own_app, services):
    services.downloads["ml-latest-small.zip"] = zipped(ML_1M)
    tab.goto(f"{own_app}/Data?dataset=starter&get=ml-1m")
    section(tab, "Import")
    assert not services.requests
    press(tab, "Get MovieLens latest")
    expect(tab.get_by_text("Films matched")).to_contain_text("2. Unmatched: 1")

    section(tab, "Credits")
    tab.get_by_text("TMDb", exact=True).click()
    expect(tab.get_by_text("machine-learning application")).to_be_visible()
    press(tab, "Fetch the credits")
    expect(tab.get_by_text("only once you have confirmed")).to_be_visible()
    tab.get_by_text("My use keeps").click()
    fill(tab, "API key or read access token", KEY)
    press(tab, "Fetch the credits")
    expect(tab.get_by_text("Films matched")).to_contain_text("Facts added: 0")

    section(tab, "Add to it")
    title = "**x** <img src=x> $5 & $10"
    fill(tab, "Title", title)
    fill(tab, "Directed by", "John Lasseter")
    press(tab, "Add the film")
    expect(tab.get_by_text("Latest addition")).to_contain_text(title)
    upload(tab, [as_file("more.csv", "user,item,rating\n9,Toy Story,4\n")])
    press(tab, "Add the file")
    expect(tab.get_by_text("Latest addition")).to_contain_text("more.csv")
    press(tab, "Take back")
    expect(tab.get_by_text("Latest addition")).to_contain_text(title)
    press(tab, "Show in the graph")
    expect(tab.locator('.graph-canvas[data-nodes="2"]')).to_be_visible()

    open_page(tab, "Data")
    section(tab, "Export")
    downloads = {}
    for label in ("Triples", "Pack"):
        with tab.expect_download() as download:
            press(tab, label)
        downloads[label] = download.value.path().read_bytes()
    assert "entity2id.txt" in zipfile.ZipFile(io.BytesIO(downloads["Triples"])).namelist()

    section(tab, "This dataset")
    press(tab, "Rename")
    fill(tab, "New name", "Mine")
    press(tab, "Save")
    expect(tab.get_by_role("heading", name="Mine")).to_be_visible()
    tab.keyboard.press("Escape")
    press(tab, "Delete")
    press(tab, "Delete the dataset")
    expect(tab.get_by_text("“Mine” was deleted")).to_be_visible()

    section(tab, "Import")
    upload(tab, [as_file("copy.reelgraph", downloads["Pack"])])
    press(tab, "Import")
    expect(tab.get_by_role("heading", name="ml-latest-small")).to_be_visible()
    expect(tab.get_by_test_id("stMetric").first).to_contain_text("4")


def test_a_failed_import_names_the_line_and_keeps_the_form(tab, own_app):
    tab.goto(f"{own_app}/Data?dataset=starter")
    section(tab, "Import")
    upload(tab, [as_file("dated.csv", "user,item,rating,date\na,1,4,01/02/2024\n")])
    press(tab, "Import")
    expect(tab.get_by_role("alert").filter(has_text="failed")).to_contain_text("line 2")
    press(tab, "Options")
    tab.get_by_role("combobox", name="Order in dates").fill("Day first")
    tab.keyboard.press("Enter")
    settle(tab)
    tab.get_by_text("and if you have them").click()
    press(tab, "Import")
    expect(tab.get_by_text("“dated” is ready")).to_be_visible()


def test_home_s_button_starts_the_download(tab, own_app, services):
    services.downloads["ml-1m.zip"] = zipped(ML_1M)
    tab.goto(f"{own_app}/?dataset=starter")
    tab.get_by_role("button", name="MovieLens 1M").click()
    expect(tab.get_by_role("alert").filter(has_text="Importing ml-1m failed")).to_contain_text("published checksum")


def test_a_shared_app_offers_no_change_and_shows_no_path(tab, tmp_path, services):
    with running_app(tmp_path, {VIEW_ONLY_VARIABLE: "1", **services.env}) as url:
        tab.goto(f"{url}/Data")
        expect(tab.get_by_text("Import report")).to_be_visible()
        settle(tab)
        main = tab.get_by_test_id("stMain")
        expect(
            main.locator('[data-testid^="stBaseButton-"]:not([data-testid$="Toolbar"]), input, [role=tab]')
        ).to_have_text(["downloadOntology"])
        assert str(tmp_path) not in tab.content()
