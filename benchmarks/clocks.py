"""From a gesture in Chromium to the finished drawing, against a button's round trip on an empty Streamlit page.

`python -m benchmarks.gestures [ml-1m | large | starter]`. With NEO4J_URI set, that database is used.
"""

import os
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from benchmarks.common import CACHE, DATA, print_table
from benchmarks.large_set import large_set
from explorer.data import importing, store
from explorer.data.links import link_index
from explorer.data.sources import Source
from explorer.data.store import DatasetInfo
from explorer.graph.opening import open_graph
from tests.browser import canvas, driving
from tests.support import running_app

ROUNDS, WARM_UP = 40, 10
EMPTY_PAGE = """import streamlit as st
st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Click")
st.text(f"Clicks: {st.session_state.clicks}")
"""
# The clock runs in the page: from the last input event until the condition holds in a frame that has been painted.
ARM = """(condition) => {
  const holds = new Function(`return ${condition}`);
  const start = (event) => (window.gestureAt = event.timeStamp);
  for (const type of ["pointerup", "keydown", "input"]) addEventListener(type, start, true);
  window.timed = new Promise((resolve) => {
    const done = () => resolve(performance.now() - gestureAt);
    const check = () => (holds() ? setTimeout(done) : requestAnimationFrame(check));
    check();
  });
}"""
FRAME_TIMES = """() => {
  window.frameTimes = [];
  const note = (time) => frameTimes.push(time) && requestAnimationFrame(note);
  requestAnimationFrame(note);
}"""
CANVAS = "document.querySelector('.graph-canvas')"
HEADING = "document.querySelector('.node-panel h4')?.textContent"


def timed(tab: Page, gesture: Callable[[], None], condition: str) -> float:
    tab.evaluate(ARM, condition)
    gesture()
    milliseconds = tab.evaluate("window.timed")
    tab.locator('[data-test-script-state="notRunning"]').wait_for()
    tab.wait_for_timeout(120)
    return milliseconds


def dataset(name: str) -> DatasetInfo:
    if name in {info.name for info in store.list_datasets()}:
        return store.find(name)
    credits = {"credits": DATA / "ml-1m-credits" / "credits.csv"}
    source = Source(path=large_set()) if name == "large" else Source(path=DATA / "ml-1m.zip", tables=credits)
    return importing.import_source(source, name)


def button_times(tab: Page) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "empty.py")).write_text(EMPTY_PAGE)
        with running_app(folder, script=script) as url:
            tab.goto(url)
            button = tab.get_by_role("button", name="Click")
            shown = "document.querySelector('[data-testid=stText]')?.textContent"
            return [timed(tab, button.click, f"{shown} === 'Clicks: {n + 1}'") for n in range(ROUNDS + WARM_UP)]


def type_name(tab: Page, box: str, label: str) -> float:
    typing = tab.get_by_role("combobox", name=box, exact=True)
    first = "document.querySelector('.node-picker :popover-open li span')?.textContent"
    return timed(tab, lambda: typing.fill(label), f"{first} === {label!r}")


def graph_round(tab: Page, info: DatasetInfo, film: str, seeded: random.Random) -> dict[str, float]:
    index = link_index(store.load(info))
    label = index.labels[index.row_of[film]]
    times = {"Type a name, to the suggestions": type_name(tab, "Search", label)}
    is_shown = "{}.dataset.selected === {!r} && {} === {!r}".format
    times["Search, to its neighbourhood"] = timed(
        tab, lambda: tab.keyboard.press("Enter"), is_shown(CANVAS, film, HEADING, label)
    )
    shown = canvas.labels(tab)
    other = seeded.choice([key for key in shown if any(link.far_end(key) not in shown for link in index.facts_of(key))])
    point = canvas.point_of(tab, other)
    times["Select"] = timed(tab, lambda: tab.mouse.click(*point), is_shown(CANVAS, other, HEADING, shown[other]))
    tab.wait_for_timeout(300)
    times["Expand"] = timed(tab, lambda: tab.mouse.dblclick(*point), f"{CANVAS}.dataset.nodes > {len(shown)}")
    return times


def path_round(tab: Page, info: DatasetInfo, film: str) -> dict[str, float]:
    index = link_index(store.load(info))
    label = index.labels[index.row_of[film]]
    type_name(tab, "From", label)
    answered = f"({CANVAS}?.canvas.nodes.get({film!r}) || document.body.innerText.includes('There is no path'))"
    heading = f"document.querySelector('h3').textContent.replaceAll('\\u2060', '').includes({label!r})"
    return {"Path": timed(tab, lambda: tab.keyboard.press("Enter"), f"{heading} && {answered}")}


def drag_frames(tab: Page, url: str, info: DatasetInfo) -> tuple[int, int, np.ndarray]:
    """Nodes, links, and the milliseconds between frames while one node of a 500-node scene is dragged."""
    cypher = "MATCH (m:Movie) WITH m LIMIT 200 MATCH (m)-[:ACTED_IN|IN_GENRE]-(x) WITH collect(m) + collect(x) AS all "
    cypher += "UNWIND all AS n WITH DISTINCT n LIMIT 500 RETURN n"
    tab.goto(f"{url}/Cypher?dataset={info.name}&cypher={cypher.replace('+', '%2B')}")
    tab.get_by_role("button", name="Open in Graph").click()
    tab.locator(".node-panel h4").wait_for()
    canvas.drawn(tab, 500)
    x, y = canvas.point_of(tab, next(iter(canvas.labels(tab))))
    tab.mouse.move(x, y)
    tab.mouse.down()
    tab.evaluate(FRAME_TIMES)
    tab.mouse.move(x + 150, y + 100, steps=120)
    frames = np.diff(tab.evaluate("frameTimes"))
    tab.mouse.up()
    return 500, canvas.ask(tab, "canvas.edges.length"), frames


def main(name: str = "ml-1m") -> None:
    os.environ["REELGRAPH_HOME"] = home = str(CACHE / f"gestures-{name}")
    info, seeded = dataset(name), random.Random(0)
    graph = open_graph(info, ratings=True)
    items = graph.dataset.nodes.iloc[: info.counts["items"]]
    distinct = items.index[~items["name"].duplicated(keep=False) & (graph.index.degree[: len(items)] > 3)]
    films = seeded.sample(list(distinct), ROUNDS + WARM_UP)
    with driving.chromium() as browser:
        tab = driving.new_tab(browser)
        rounds = [{"A button on an empty page": time} for time in button_times(tab)]
        with running_app(home) as url:
            tab.goto(f"{url}/Graph?dataset={name}")
            for times, film in zip(rounds, films, strict=True):
                times |= graph_round(tab, info, film, seeded)
            driving.open_page(tab, "Paths")
            for times, film in zip(rounds, films, strict=True):
                times |= path_round(tab, info, film)
            nodes, links, frames = drag_frames(tab, url, info)

    spread = {gesture: np.percentile([times[gesture] for times in rounds[WARM_UP:]], [50, 95]) for gesture in rounds[0]}
    button = next(iter(spread.values()))
    rows = [
        [gesture, round(median), round(slow), slow / button[1], slow / button[0]]
        for gesture, (median, slow) in spread.items()
    ]
    columns = ["Gesture", "Median, ms", "95th percentile, ms", "× the button's 95th", "× the button's median"]
    print_table(f"Gestures on {name}: {graph.database.title}", columns, rows)
    print(
        f"\nDragging among {nodes} nodes and {links} links: "
        f"{np.median(frames):.0f} ms a frame, {np.percentile(frames, 95):.0f} ms at the 95th percentile."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
