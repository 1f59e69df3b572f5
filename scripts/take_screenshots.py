"""Retakes the pictures in docs/images, on the starter set in a scratch workspace."""

import os
import tempfile

from playwright.sync_api import expect

from explorer.actions import maps, training
from explorer.data import store
from tests.browser import driving
from tests.support import ROOT, running_app

# Each picture's address, and something that is there once the page is whole.
PICTURES = {
    "recommend": ("Recommend?user=4", ".graph-canvas[data-nodes]"),
    "graph": ("Graph?node=Movie:1101", ".graph-canvas[data-nodes]"),
    "train": ("Train?user=4&kg-bpr=" + '{"dim":32}', ".rg-row"),
    "compare": ("Compare?section=runs", ".js-plotly-plot"),
    "map": ("Map?node=Movie:1214", ".annotation-text"),
    "present": ("Present?user=4&step=reason&stage=on", ".graph-canvas[data-nodes]"),
}


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["REELGRAPH_HOME"] = home
        info = store.find("starter")
        for model in ("popular", "kg-ease", "bpr", "kg-bpr"):
            training.train(info, model)
        training.train(info, "kg-bpr", {"dim": 32})
        maps.make(info, maps.View(maps.default_run(info).id))
        with driving.chromium() as browser, running_app(home) as url:
            for name, (address, whole) in PICTURES.items():
                tab = driving.new_tab(browser, 1280, 800)
                tab.goto(f"{url}/{address}")
                expect(tab.locator(whole).first).to_be_attached()
                driving.settle(tab)
                tab.wait_for_timeout(1500)
                tab.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
