"""Each question that a stakeholder asks."""

import re

import pytest
from playwright.sync_api import expect

from explorer.actions import training
from explorer.data import store
from tests.app.samples import AWKWARD_TITLES, import_tables, two_camps
from tests.browser import canvas, driving
from tests.browser.driving import card_titles, choose, nudge, press, settle
from tests.support import wait_for


@pytest.fixture(scope="module")
def runs(app_home, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REELGRAPH_HOME", str(app_home))
        starter = store.find("starter")
        awkward = import_tables(tmp_path_factory.mktemp("awkward"), "awkward titles", **two_camps(AWKWARD_TITLES))
        return {
            "popular": training.train(starter, "popular").id,
            "kg-bpr": training.train(starter, "kg-bpr", {"epochs": 10}).id,
            "awkward": training.train(awkward, "kg-bpr", {"dim": 8}).id,
        }


@pytest.fixture
def ask(tab, app, runs):
    def ask(question, run="kg-bpr", more="dataset=starter&user=4"):
        tab.goto(f"{app}/Recommend?run={runs[run]}&ask={question}&{more}")
        settle(tab)

    return ask


def changed_titles(tab, before):
    return wait_for(lambda: (now := card_titles(tab)) != before and now)


def test_the_list_its_controls_and_a_reason(tab, ask):
    ask("list")
    first = wait_for(lambda: card_titles(tab))
    tab.locator(".st-key-list .rg-card").nth(3).click()
    expect(tab.get_by_role("heading", name=f"Why {first[3]}?")).to_be_visible()
    expect(tab.locator(".rg-parts")).to_contain_text("The sources add up to the score")
    expect(tab.locator(".st-key-unrated .rg-card")).to_have_count(5)

    nudge(tab, "Graph weight", -4)
    expect(tab.get_by_text("0% of these cards have a cause in the graph")).to_have_text(re.compile("^0%"))
    without_graph = changed_titles(tab, first)
    choose(tab, "Genres", "Horror")
    horror = changed_titles(tab, without_graph)
    tab.reload()
    assert wait_for(lambda: card_titles(tab)) == horror

    ask("list")
    tab.get_by_text("Show held-out hits").click()
    expect(tab.get_by_text(re.compile(r"The list finds \d+ of \d+ held-out likes"))).to_be_visible()
    press(tab, "Light")
    expect(tab).not_to_have_url(re.compile(r"user=4(&|$)"))
    evidence = set(canvas.labels(tab))
    press(tab, "Open in the Graph page")
    expect(tab).to_have_title("Graph · Reelgraph")
    assert evidence <= set(canvas.labels(tab))


def test_a_picked_user_reaches_the_list_the_address_and_an_open_report(tab, ask):
    ask("list")
    first = wait_for(lambda: card_titles(tab))
    canvas.pick(tab, "User", "73")
    changed_titles(tab, first)
    expect(tab).to_have_url(re.compile("user=73"))
    tab.get_by_text("Report and export").click()
    users = tab.get_by_test_id("stMultiSelect").filter(has_text="Users", visible=True)
    expect(users).to_contain_text("73")
    canvas.pick(tab, "User", "15")
    expect(users).to_contain_text("15")


def test_a_link_s_user_outlasts_a_page_that_has_no_use_for_one(tab, ask):
    ask("guest")
    driving.open_page(tab, "Data")
    driving.open_page(tab, "Recommend")
    press(tab, "The list")
    expect(tab.get_by_text("User 4", exact=True)).to_be_visible()


def test_why_not_what_if_and_which_model(tab, ask):
    ask("why-not")
    expect(tab.get_by_text(re.compile(r"ranks 11 of \d+ by score"))).to_be_visible()
    canvas.pick(tab, "Why not this film?", "top gun maverick")
    expect(tab.get_by_text(re.compile("Top Gun: Maverick (ranks|is in the list)"))).to_be_visible()

    press(tab, "What if?")
    before = wait_for(lambda: card_titles(tab))
    tab.get_by_role("combobox", name="Had not rated").click()
    tab.get_by_role("option").first.click()
    tab.keyboard.press("Escape")
    expect(tab.get_by_text("Nothing was retrained")).to_be_visible()
    canvas.pick(tab, "Had loved", before[0])
    wait_for(lambda: before[0] not in card_titles(tab))
    expect(tab.locator(".st-key-list .rg-mark", has_text="new").first).to_be_visible()

    press(tab, "Which model?")
    expect(tab.locator(".rg-row")).to_have_count(20)
    expect(tab.get_by_text(re.compile(r"\d+ shared · \d+ of \d+ held-out likes found"))).to_have_count(2)


def test_a_guest_stays_in_their_own_tab(tab, ask, browser):
    ask("guest")
    press(tab, "Start again")
    canvas.pick(tab, "Films you like", "alien 1979")
    expect(tab.locator(".st-key-list .rg-reason").first).to_contain_text("you liked Alien")
    other = driving.new_tab(browser)
    other.goto(tab.url)
    expect(other.locator(".st-key-list .rg-reason").first).to_contain_text("you liked Forrest Gump")
    other.context.close()

    press(tab, "About you")
    expect(tab.get_by_role("button", name="Get MovieLens 1M")).to_be_visible()
    tab.keyboard.press("Escape")
    press(tab, "Your export")
    export = "Date,Name,Year,Letterboxd URI,Rating\n2020-01-01,Top Gun,1986,x,5\n2020-01-01,No Such Film,1999,y,4\n"
    tab.locator("input[type=file]").set_input_files(
        {"name": "ratings.csv", "mimeType": "text/csv", "buffer": export.encode()}
    )
    expect(tab.get_by_text("Matched 1, and missed 1.")).to_be_visible()
    expect(tab.locator(".st-key-list .rg-reason").first).to_contain_text("you liked Top Gun")


def test_a_guest_who_gives_attributes_alone(tab, ask, runs, app_home, monkeypatch):
    monkeypatch.setenv("REELGRAPH_HOME", str(app_home))
    runs["attributes"] = training.train(store.find("awkward titles"), "d-kgr", {"dim": 8, "epochs": 3}).id
    ask("guest", "attributes", "dataset=awkward titles")
    press(tab, "Start again")
    press(tab, "About you")
    choose(tab, "Gender", "female")
    expect(tab.locator(".st-key-list .rg-reason").first).to_contain_text("Chosen from your gender")
    choose(tab, "Model", "KG-BPR")
    expect(tab.get_by_text("does not read attributes")).to_be_visible()


def test_who_would_like_an_unrated_film_and_what_is_like_it(tab, ask):
    ask("audience", more="dataset=starter&node=Movie:new-32")
    expect(tab.get_by_role("button", name=re.compile(r"User \d+"))).to_have_count(10)
    press(tab, "More like this")
    expect(tab.locator(".st-key-similar .rg-card")).to_have_count(10)
    first = card_titles(tab, "similar")[0]
    tab.locator(".st-key-similar .rg-card").first.click()
    expect(tab.get_by_role("combobox", name="More like this film")).to_have_value(re.compile(re.escape(first)))


def test_titles_stay_text(tab, app, ask, runs, tmp_path):
    def text_on_the_page():
        assert not tab.locator("[data-testid=stMain] :is(img, a[href*=example], .katex)").count()
        return tab.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    for number, title in enumerate(AWKWARD_TITLES):
        ask("why-not", "awkward", f"dataset=awkward titles&user=u{1 - number % 2}&node=Movie:m{number}")
        expect(tab.get_by_test_id("stAlert")).to_be_visible()
        assert title in text_on_the_page()
    ask("guest", "awkward", "dataset=awkward titles")
    press(tab, "Start again")
    canvas.pick(tab, "Films you like", "img src")
    expect(tab.locator(".rg-parts")).to_contain_text(AWKWARD_TITLES[0])
    expect(tab.locator(".st-key-list .rg-reason").first).to_contain_text(AWKWARD_TITLES[0])
    assert any(label.startswith(AWKWARD_TITLES[0]) for label in canvas.labels(tab).values())
    text_on_the_page()

    for number in (0, 2):
        tab.goto(f"{app}/Map?dataset=awkward titles&vectors={runs['awkward']}&node=Movie:m{number}")
        expect(tab.locator(".annotation-text", has_text=f"{AWKWARD_TITLES[number]} ({1980 + number})")).to_be_visible()

    ask("list", "awkward", "dataset=awkward titles&user=u0")
    titles = wait_for(lambda: card_titles(tab))
    tab.get_by_text("Report and export").click()
    with tab.expect_download() as lists:
        press(tab, "All users' lists (CSV)")
    assert '"\'=1+1"' in lists.value.path().read_text(encoding="utf-8")
    with tab.expect_download() as report:
        press(tab, "Report (HTML)")
    report.value.save_as(tmp_path / "report.html")
    tab.context.set_offline(True)
    tab.goto((tmp_path / "report.html").as_uri())
    assert tab.locator(".rg-title").all_inner_texts() == titles
