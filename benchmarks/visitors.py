"""Twenty visitors browse MovieLens 1M for five minutes while a model trains: `[VISITORS] [SECONDS]`."""

import random
import sys
import time
from dataclasses import dataclass

from playwright.sync_api import Page, expect

from benchmarks import gestures, workspaces
from benchmarks.common import print_table
from explorer.actions import jobs, recommending, training
from explorer.runs.run import Request
from explorer.runs.training import train_or_reuse
from tests.browser import canvas, driving
from tests.support import launched

AT_ONCE = 4
VIEWS = {
    "Graph": None,
    "Paths": None,
    "Cypher": None,
    "Train": None,
    "Compare": None,
    "Map": None,
    "The list": "Recommend",
    "What would I get?": "Recommend",
}


@dataclass
class Visitor:
    """Each has a user, a selected film and a guest of their own."""

    tab: Page
    user: str
    film: str
    title: str

    def arrive(self, address: str) -> None:
        self.tab.goto(f"{address}&user={self.user}&node={self.film}&ask=guest")
        driving.press(self.tab, "Start again")
        canvas.pick(self.tab, "Films you like", self.title)
        expect(self.tab.locator(".st-key-guest-items button")).to_have_count(1)

    def set_out(self, view: str) -> None:
        self.tab.locator(".st-key-navigation").get_by_role("link", name=VIEWS[view] or view).click()

    def check(self, view: str) -> None:
        """Fails on an error, and on anyone else's choices."""
        tab = self.tab
        expect(tab).to_have_title(f"{VIEWS[view] or view} · Reelgraph")
        if view != "Train":  # which redraws for as long as the training runs
            driving.settle(tab)
        if VIEWS[view]:
            driving.press(tab, view)
        if view == "Graph":
            expect(canvas.drawn(tab)).to_have_attribute("data-selected", self.film)
        elif view == "The list":
            expect(tab.get_by_test_id("stMain").get_by_text(f"User {self.user}", exact=True)).to_be_visible()
        elif view == "What would I get?":
            [liked] = tab.locator(".st-key-guest-items button").all_inner_texts()
            assert self.title in liked.replace("\u2060", "")
        assert not tab.locator("[data-testid=stAlertContentError], [data-testid=stException]").all_inner_texts()


def main(count: int = 20, seconds: int = 300) -> None:
    home, seeded = workspaces.enter("ml-1m"), random.Random(0)
    info = workspaces.dataset("ml-1m")
    run, films = train_or_reuse(info, Request.of("kg-bpr")), workspaces.some_items(info, count, seed=0)
    users = seeded.sample(recommending.users_by_type(info)["Random"], count)
    with driving.chromium() as browser, launched(home) as (url, app):
        visitors = [
            Visitor(driving.new_tab(browser), user, film, gestures.label_of(info, film))
            for user, film in zip(users, films, strict=True)
        ]
        for visitor in visitors:
            visitor.arrive(f"{url}/Recommend?dataset={info.name}&run={run.id}")
        job = training.start(info, Request.of("kg-bpr", {"epochs": 2000}))
        started, seen, rows, busy_before = time.monotonic(), 0, [], sum(app.cpu_times()[:2])
        for fifth in range(1, 6):
            while time.monotonic() - started < fifth * seconds / 5:
                moves = [(visitors[(seen + n) % count], seeded.choice(list(VIEWS))) for n in range(AT_ONCE)]
                for visitor, view in moves:
                    visitor.set_out(view)
                for visitor, view in moves:
                    visitor.check(view)
                seen += AT_ONCE
            busy, epochs = sum(app.cpu_times()[:2]) - busy_before, len(jobs.watch(job.id).live["curve"])
            rows.append([round(time.monotonic() - started), seen, app.memory_info().rss / 1e9, busy, epochs])
        jobs.cancel(job.id)
    columns = ["Seconds", "Pages seen", "The app's memory, GB", "Its processor seconds", "Epochs trained"]
    print_table(f"{count} visitors, with no error", columns, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
