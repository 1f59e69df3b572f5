"""Driving the app in Chromium, for tests, benchmarks and screenshots."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 90_000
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
    tab.wait_for_timeout(150)
    tab.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
    assert not tab.get_by_test_id("stException").all_inner_texts()


def open_page(tab, name):
    tab.locator(".st-key-navigation").get_by_role("link", name=name).click()
    expect(tab).to_have_title(f"{name} · Reelgraph")
    settle(tab)
