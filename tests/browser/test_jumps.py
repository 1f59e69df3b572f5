"""The Graph page's side panel hands its selection to the other pages."""

from playwright.sync_api import expect

from tests.browser.driving import open_page


def test_a_selected_film_leads_to_its_likes_its_audience_and_the_map(tab, app):
    tab.goto(f"{app}/Recommend?dataset=starter&node=Movie:1214")
    expect(tab.locator(".rg-card").first).to_be_visible()
    for jump, box in (("Similar films", "More like this film"), ("Who would like this", "Who would like this film?")):
        open_page(tab, "Graph")
        tab.locator(".node-panel").get_by_text(jump).click()
        expect(tab.get_by_role("combobox", name=box)).to_have_value("Alien (1979)")
    open_page(tab, "Graph")
    tab.locator(".node-panel").get_by_text("Show on the map").click()
    expect(tab.locator(".annotation-text", has_text="Alien (1979)")).to_be_visible()
    expect(tab.locator(".st-key-beside-the-map .rg-row")).to_have_count(10)
