"""Driving the app in Chromium, for tests, benchmarks and screenshots."""

import os
import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = int(os.environ.get("REELGRAPH_TEST_PATIENCE", 90)) * 1000
expect.set_options(timeout=PATIENCE_MS)


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        # Without a GPU, the maps need WebGL in software.
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=["--enable-unsafe-swiftshader"])
        yield browser
        browser.close()


def new_tab(browser, width=1280, height=720, scheme="light"):
    tab = browser.new_context(viewport={"width": width, "height": height}, color_scheme=scheme).new_page()
    tab.set_default_timeout(PATIENCE_MS)
    return tab


def settle(tab):
    """Waits until the page's script has run, and checks that it showed no traceback."""
    tab.locator(".st-key-navigation").wait_for(state="attached")
    # Under `streamlit run` the style sheet comes late, and moves everything.
    expect(tab.get_by_test_id("stMainBlockContainer")).to_have_css("padding-top", re.compile(r"^(?!96px)"))
    tab.wait_for_timeout(150)
    tab.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
    assert not tab.get_by_test_id("stException").all_inner_texts()


def open_page(tab, name):
    tab.locator(".st-key-navigation").get_by_role("link", name=name).click()
    expect(tab).to_have_title(f"{name} · Reelgraph")
    settle(tab)


def slider(tab, label):
    return tab.get_by_test_id("stSlider").filter(has=tab.get_by_text(label, exact=True)).get_by_role("slider").first


def nudge(tab, label, steps):
    """Moves a slider by some stops, with the keyboard, and lets go."""
    slider(tab, label).focus()
    for _ in range(abs(steps)):
        tab.keyboard.press("ArrowRight" if steps > 0 else "ArrowLeft")


def choose(tab, label, option):
    """Picks from a selectbox or a multiselect."""
    box = tab.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    tab.get_by_role("option", name=option).first.click()
    tab.keyboard.press("Escape")
    settle(tab)


def press(tab, name):
    """Clicks a button, a pill or a segment."""
    tab.locator("button:visible").filter(has=tab.get_by_text(name, exact=True)).first.click()
    settle(tab)


def card_titles(tab, grid="list"):
    return tab.locator(f".st-key-{grid} .rg-title").all_inner_texts()


def lasso(tab, share=0.3):
    """Draws around the middle of the map."""
    box = tab.locator(".st-key-map .nsewdrag").bounding_box()
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -0.9)]
    points = [
        (box["x"] + box["width"] * (1 + x * share) / 2, box["y"] + box["height"] * (1 + y * share) / 2)
        for x, y in corners
    ]
    tab.mouse.move(*points[0])
    tab.mouse.down()
    for point in points[1:]:
        tab.mouse.move(*point, steps=3)
    tab.mouse.up()
