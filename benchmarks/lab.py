"""Training from the page, browsing meanwhile, and dragging a large drawing, all in Chromium."""

import json
import time
from dataclasses import replace

import numpy as np
from playwright.sync_api import Page, expect

from benchmarks import gestures, workspaces
from benchmarks.clocks import WARM_UP, clocked, frame_time, round_trips, spread
from benchmarks.common import print_table
from explorer.actions import jobs, runs, training
from explorer.data import store
from explorer.data.store import DatasetInfo
from explorer.graph.opening import open_graph
from explorer.jobs import queue
from explorer.runs.arrays import arrays_of, split_of
from explorer.runs.loaded import load_embedding
from explorer.runs.run import Request, Run
from explorer.runs.training import train_or_reuse
from models.experiment import run_recommender
from tests.browser import canvas, driving
from tests.support import running_app, wait_for

RETRAINS = 5
LIVE_CURVE = "document.querySelector('.rg-curve polyline[data-name=Now]')"
RESULT = "document.querySelector('.st-key-result h3')?.textContent"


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
        first = clocked(tab, lambda: drag_one_stop(tab), f"{LIVE_CURVE} || ({RESULT} ?? {shown}) !== {shown}")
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


def browsing_times(tab: Page, url: str, info: DatasetInfo, seed: int) -> np.ndarray:
    times = gestures.browse(tab, url, info, workspaces.some_items(info, 10 + WARM_UP, seed))
    return np.percentile([each[WARM_UP:] for each in times.values()], [50, 95])


def drag_a_large_drawing(tab: Page, url: str, info: DatasetInfo) -> float:
    """Milliseconds between frames while one node of 500 is dragged."""
    cypher = "MATCH (m:Movie) WITH m LIMIT 200 MATCH (m)-[:ACTED_IN|IN_GENRE]-(x) WITH collect(m) + collect(x) AS all "
    cypher += "UNWIND all AS n WITH DISTINCT n LIMIT 500 RETURN n"
    tab.goto(f"{url}/Cypher?dataset={info.name}&cypher={cypher.replace('+', '%2B')}")
    tab.get_by_role("button", name="Open in Graph").click()
    tab.locator(".node-panel h4").wait_for()
    canvas.drawn(tab, 500)
    x, y = canvas.point_of(tab, next(iter(canvas.labels(tab))))
    tab.mouse.move(x, y)
    tab.mouse.down()
    return frame_time(tab, lambda: tab.mouse.move(x + 150, y + 100, steps=120))


def main() -> None:
    home = workspaces.enter("ml-1m")
    movielens, starter = workspaces.dataset("ml-1m"), store.find("starter")
    bases = {info: train_or_reuse(info, Request.of("kg-bpr")) for info in (movielens, starter)}
    bare = {info: bare_times(info, base) for info, base in bases.items()}
    open_graph(movielens, ratings=True)
    with driving.chromium() as browser:
        tab = driving.new_tab(browser)
        round_trip = spread(round_trips(tab))[0] / 1000
        with running_app(home) as url:
            retrains = {info: retrain_times(tab, url, info, base) for info, base in bases.items()}
            idle = browsing_times(tab, url, movielens, 2)
            job = training.start(movielens, Request.of("kg-bpr", {"epochs": 2000}))
            wait_for(lambda: jobs.watch(job.id).live.get("curve"))
            busy = browsing_times(tab, url, movielens, 3)
            jobs.cancel(job.id)
            frame = drag_a_large_drawing(tab, url, movielens)

    rows = [
        [info.name, first, bare[info][0] + 5 * round_trip, whole, bare[info][1], whole / bare[info][1]]
        for info, (first, whole) in retrains.items()
    ]
    columns = ["Data", "First point, s", "An epoch and 5 round trips, s", "Whole run, s", "Bare fit, s", "Ratio"]
    print_table("From letting go of a KG-BPR slider", columns, rows)
    rows = [["Idle", *idle], ["While KG-BPR trains", *busy], ["Ratio", *busy / idle]]
    print_table("Browsing MovieLens 1M", ["", "Median, ms", "95th percentile, ms"], rows)
    print(f"\nDragging a node among 500 takes {frame:.0f} ms a frame.")


if __name__ == "__main__":
    main()
