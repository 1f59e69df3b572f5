"""The Train and Recommend pages in Chromium, against a button's round trip on an empty Streamlit page."""

import json
import os
import random
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from playwright.sync_api import Page, expect

from benchmarks.common import CACHE, print_table
from benchmarks.gestures import ROUNDS, WARM_UP, button_times, dataset, graph_round, timed, type_name
from explorer.actions import jobs, recommending, runs, training
from explorer.data import store
from explorer.data.store import DatasetInfo
from explorer.graph.opening import open_graph
from explorer.jobs import queue
from explorer.recommend.profiles import Profile
from explorer.runs.arrays import arrays_of, split_of
from explorer.runs.loaded import load_embedding
from explorer.runs.run import Request, Run
from explorer.runs.training import train_or_reuse
from models.experiment import run_recommender
from tests.browser import driving
from tests.support import running_app, wait_for

RETRAINS = 5
LIVE_CURVE = "document.querySelector('.rg-curve polyline[data-name=Now]')"
RESULT = "document.querySelector('.st-key-result h3')?.textContent"
CARDS = "document.querySelector('.st-key-list .rg-cards')?.textContent"


def drag_one_stop(tab: Page) -> None:
    """With the mouse: Streamlit waits for more keys before it reports a slider that was moved by keyboard."""
    slider = driving.slider(tab, "Graph weight")
    slider.scroll_into_view_if_needed()
    thumb = slider.locator("xpath=../..").bounding_box()
    x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.mouse.move(x + 7, y)
    tab.mouse.up()


def retrain_times(tab: Page, url: str, info: DatasetInfo, base: Run) -> tuple[float, float]:
    """Median seconds from letting go of a slider to the first point of the curve, and to the finished run."""
    for run in runs.list_runs(info):
        if run.request.model == "kg-bpr" and run.id != base.id:
            runs.delete(info, run)
    tab.goto(f"{url}/Train?dataset={info.name}")
    expect(tab.locator(".st-key-after .rg-row")).to_have_count(10)
    tab.get_by_text("Auto", exact=True).click()
    wait_for(lambda: not any(job.active for job in queue.jobs()))
    times = []
    for _ in range(RETRAINS + 1):
        driving.settle(tab)
        shown = json.dumps(tab.evaluate(RESULT))
        first = timed(tab, lambda: drag_one_stop(tab), f"{LIVE_CURVE} || ({RESULT} ?? {shown}) !== {shown}")
        ended = tab.wait_for_function(f"({RESULT} ?? {shown}) !== {shown} && performance.now() - gestureAt")
        times.append((first, ended.json_value()))
    first, whole = np.median(times[1:], axis=0) / 1000
    return first, whole


def bare_times(info: DatasetInfo, base: Run) -> tuple[float, float]:
    """Seconds for one epoch, and for the fit with its evaluation, in this process."""
    arrays = arrays_of(store.load(info))
    data = replace(arrays.data, vectors=load_embedding(info, runs.find(info, base.embedding)).vectors())
    times = []
    for _ in range(3):
        split, started = split_of(arrays, "random", 0), time.perf_counter()
        result = run_recommender("kg-bpr", base.request.parsed_settings(), data, split)
        times.append((result.seconds["train"] / len(result.curve), time.perf_counter() - started))
    epoch, whole = np.median(times, axis=0)
    return epoch, whole


def card_times(tab: Page, url: str, info: DatasetInfo, run: Run) -> dict[str, list[float]]:
    def until_the_cards_change(box: str, label: str) -> float:
        type_name(tab, box, label)
        before = json.dumps(tab.evaluate(CARDS))
        return timed(tab, lambda: tab.keyboard.press("Enter"), f"({CARDS} ?? {before}) !== {before}")

    seeded, nodes = random.Random(1), store.load(info).nodes
    tab.goto(f"{url}/Recommend?dataset={info.name}&run={run.id}")
    expect(tab.locator(".st-key-list .rg-card")).to_have_count(10)
    users = seeded.sample(recommending.users_by_type(info)["Random"], ROUNDS + WARM_UP)
    times = {"Ten explained cards": [until_the_cards_change("User", f"User {user}") for user in users], "A what-if": []}
    driving.press(tab, "What if?")
    for user in users:
        until_the_cards_change("User", f"User {user}")
        liked = seeded.choice(recommending.recommend(info, run, Profile(user), explain=False).cards)
        times["A what-if"].append(until_the_cards_change("Had loved", nodes["label"][f"Movie:{liked.id}"]))
    return times


def browsing_times(tab: Page, url: str, info: DatasetInfo, meanwhile: Callable[[], None], seed: int) -> list[float]:
    graph, seeded = open_graph(info, ratings=True), random.Random(seed)
    items = graph.dataset.nodes.iloc[: info.counts["items"]]
    distinct = items.index[~items["name"].duplicated(keep=False) & (graph.index.degree[: len(items)] > 3)]
    tab.goto(f"{url}/Graph?dataset={info.name}")
    meanwhile()
    rounds = [graph_round(tab, info, film, seeded) for film in seeded.sample(list(distinct), 15 + WARM_UP)]
    return [milliseconds for times in rounds[WARM_UP:] for milliseconds in times.values()]


def main() -> None:
    os.environ["REELGRAPH_HOME"] = home = str(CACHE / "gestures-ml-1m")
    movielens, starter = dataset("ml-1m"), store.find("starter")
    bases = {info: train_or_reuse(info, Request.of("kg-bpr")) for info in (movielens, starter)}
    bare = {info: bare_times(info, base) for info, base in bases.items()}

    def train_for_long() -> None:
        job = training.start(movielens, Request.of("kg-bpr", {"epochs": 2000}))
        wait_for(lambda: jobs.watch(job.id).live.get("curve"))

    with driving.chromium() as browser:
        tab = driving.new_tab(browser)
        button = np.percentile(button_times(tab)[WARM_UP:], [50, 95])
        with running_app(home) as url:
            retrains = {info: retrain_times(tab, url, info, base) for info, base in bases.items()}
            clicks = {
                name: times[WARM_UP:] for name, times in card_times(tab, url, movielens, bases[movielens]).items()
            }
            clicks["Browsing, idle"] = browsing_times(tab, url, movielens, lambda: None, 2)
            clicks["Browsing, while KG-BPR trains"] = browsing_times(tab, url, movielens, train_for_long, 3)
            for job in queue.jobs():
                jobs.cancel(job.id)

    print(f"\nA button on an empty page: {button[0]:.0f} ms, and {button[1]:.0f} ms at the 95th percentile.")
    rows = [
        [info.name, first, bare[info][0] + 5 * button[0] / 1000, whole, bare[info][1], whole / bare[info][1]]
        for info, (first, whole) in retrains.items()
    ]
    columns = ["Data", "First point, s", "An epoch and 5 round trips, s", "Whole run, s", "Bare fit, s", "Ratio"]
    print_table("From letting go of a KG-BPR slider", columns, rows)
    spread = {name: np.percentile(times, [50, 95]) for name, times in clicks.items()}
    rows = [
        [name, round(median), round(slow), slow / button[1], slow / button[0]]
        for name, (median, slow) in spread.items()
    ]
    columns = ["Gesture", "Median, ms", "95th percentile, ms", "× the button's 95th", "× the button's median"]
    print_table("Gestures on MovieLens 1M", columns, rows)


if __name__ == "__main__":
    main()
