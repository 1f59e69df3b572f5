"""A new user's way through the app: import, wait for the first models, browse, train and export."""

import json
import random
import shutil
import time

from playwright.sync_api import Page, expect

from benchmarks import gestures, workspaces
from benchmarks.clocks import ROUNDS, WARM_UP, round_trips
from benchmarks.common import PeakMemory, timed
from benchmarks.features import TRAINED, Figures
from explorer.actions import recommending, runs
from explorer.data import store
from explorer.data.store import DatasetInfo
from explorer.graph import opening
from explorer.jobs import queue
from tests.browser import driving
from tests.support import launched, wait_for

FEW_ROUNDS = 10
LONGEST_WAIT = 1800


def measure(size: str) -> Figures:
    """Leaves the size's workspace with its dataset, first models and database."""
    shutil.rmtree(home := workspaces.enter(size), ignore_errors=True)
    with driving.chromium() as browser:
        tab = driving.new_tab(browser)
        button = round_trips(tab) if size == "ml-1m" else []
        with launched(home) as (url, app), PeakMemory(app) as peak:
            seconds = arrive(tab, url, size)
            info = store.find(workspaces.name_of(size))
            clicks = click(tab, url, info, ROUNDS if button else FEW_ROUNDS)
            seconds |= {f"Train `{model}`": train(tab, url, info, model) for model in TRAINED}
            seconds["Export as CSV"] = export(tab, url, info)
    return {"seconds": seconds, "clicks": clicks, "button": button, "gigabytes": peak.gigabytes}


def open_section(tab: Page, address: str, name: str) -> None:
    tab.goto(address)
    tab.get_by_text("Import report").wait_for()
    driving.settle(tab)
    tab.get_by_role("tab", name=name).click()
    driving.settle(tab)


def arrive(tab: Page, url: str, size: str) -> dict[str, float]:
    open_section(tab, f"{url}/Data", "Import")
    for box, text in (("Or a file or folder", workspaces.files_of(size)), ("Name", workspaces.name_of(size))):
        tab.get_by_role("textbox", name=box).fill(str(text))
        tab.keyboard.press("Enter")
        tab.get_by_role("textbox", name="Name").wait_for()
        driving.settle(tab)
    tab.get_by_role("button", name="Import").last.click()
    seconds = {"Import": timed(tab.get_by_text("” is ready").wait_for)[1]}

    driving.open_page(tab, "Home")
    graph, started = opening.locate(store.find(workspaces.name_of(size))), time.perf_counter()

    def loaded(ratings: bool) -> bool:
        found = opening.peek(graph.database)
        return opening.holds(found, graph.info) and (found.complete or not ratings)

    stages = {
        "Until the graph can be browsed": lambda: loaded(ratings=False),
        "Until the first models and the map are there": lambda: not any(job.active for job in queue.jobs()),
    }
    if graph.info.counts["ratings"] <= opening.MOST_RATINGS_UNASKED:
        stages["Until Cypher sees every rating"] = lambda: loaded(ratings=True)
    wait_for(lambda: any(job.kind == "prepare" for job in queue.jobs()))
    while waiting := [stage for stage in stages if stage not in seconds]:
        assert time.perf_counter() - started < LONGEST_WAIT, waiting
        seconds |= {stage: time.perf_counter() - started for stage in waiting if stages[stage]()}
        time.sleep(0.5)
    assert {job.state for job in queue.jobs()} == {"done"}
    return seconds


def click(tab: Page, url: str, info: DatasetInfo, rounds: int) -> gestures.Times:
    items = workspaces.some_items(info, rounds + WARM_UP, seed=11)
    users = random.Random(11).sample(recommending.users_by_type(info)["Random"][1:], 2 * len(items))
    few = items[: FEW_ROUNDS + WARM_UP]
    return {
        **gestures.browse(tab, url, info, items),
        **gestures.find_paths(tab, url, info, items),
        **gestures.query(tab, url, info, few),
        **gestures.look_at_the_map(tab, url, info, few),
        **gestures.recommend(tab, url, info, runs.default_recommender(info), users),
    }


def train(tab: Page, url: str, info: DatasetInfo, model: str) -> float:
    tab.goto(f"{url}/Train?dataset={info.name}&model={model}&{model}={json.dumps({'epochs': 1})}")
    title = tab.locator(".st-key-result h3")
    before = title.inner_text()
    driving.settle(tab)
    tab.locator(".st-key-train button").click()
    return timed(lambda: expect(title.filter(has_not_text=before)).to_be_visible(timeout=600_000))[1]


def export(tab: Page, url: str, info: DatasetInfo) -> float:
    open_section(tab, f"{url}/Data?dataset={info.name}", "Export")

    def download() -> None:
        with tab.expect_download() as file:
            tab.get_by_role("button", name="Graph as CSV").click()
        file.value.path()

    return timed(download)[1]
