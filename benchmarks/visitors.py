"""Twenty visitors browse MovieLens 1M for five minutes while a model trains.

`python -m benchmarks.visitors [VISITORS] [SECONDS]`
"""

import os
import random
import sys
import time

from playwright.sync_api import Page, expect

from benchmarks.common import CACHE, print_table
from benchmarks.gestures import dataset
from explorer.actions import jobs, recommending, training
from explorer.data import store
from explorer.runs.run import Request
from explorer.runs.training import train_or_reuse
from tests.browser import canvas, driving
from tests.support import launched


def visit(tab: Page, user: str, film: str, seeded: random.Random) -> None:
    """One look at a page. It fails if the page shows an error, or anyone's user or guest but this visitor's."""
    page = seeded.choice(["Graph", "Paths", "Map", "Compare", "list", "guest"])
    driving.open_page(tab, page if page.istitle() else "Recommend")
    if page == "list":
        driving.press(tab, "The list")
        expect(tab.get_by_test_id("stMain").get_by_text(f"User {user}", exact=True)).to_be_visible()
    elif page == "guest":
        driving.press(tab, "What would I get?")
        expect(tab.locator(".st-key-guest-items button")).to_have_count(1)
        assert film in tab.locator(".st-key-guest-items button").inner_text().replace("\u2060", "")
    assert not tab.get_by_test_id("stAlertContentError").all_inner_texts()


def main(visitors: str = "20", seconds: str = "300") -> None:
    os.environ["REELGRAPH_HOME"] = home = str(CACHE / "gestures-ml-1m")
    info, seeded = dataset("ml-1m"), random.Random(0)
    run, labels = train_or_reuse(info, Request.of("kg-bpr")), store.load(info).nodes["label"]
    films = [labels[f"Movie:{item}"] for item in recommending.best_known(info, int(visitors))]
    users = seeded.sample(recommending.users_by_type(info)["Random"], len(films))
    with driving.chromium() as browser, launched(home) as (url, app):
        tabs = [driving.new_tab(browser) for _ in films]
        for tab, user, film in zip(tabs, users, films, strict=True):
            tab.goto(f"{url}/Recommend?dataset=ml-1m&run={run.id}&user={user}&ask=guest")
            driving.press(tab, "Start again")
            canvas.pick(tab, "Films you like", film)
        job = training.start(info, Request.of("kg-bpr", {"epochs": 2000}))
        started, visits, rows = time.monotonic(), 0, []
        for fifth in range(1, 6):
            while time.monotonic() - started < fifth * int(seconds) / 5:
                at = visits % len(tabs)
                visit(tabs[at], users[at], films[at], seeded)
                visits += 1
            rows.append(
                [round(time.monotonic() - started), visits, app.memory_info().rss / 1e9, jobs.watch(job.id).state]
            )
        jobs.cancel(job.id)
    print_table(f"{visitors} visitors", ["Seconds", "Pages seen", "The app's memory, GB", "Training"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
