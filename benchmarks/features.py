"""Every command and its Python twin on three sizes of data, with peak memory; and how soon Home shows.

`python -m benchmarks.features [starter | ml-1m | large]...`
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import DATA, ROOT, print_table
from benchmarks.large_set import large_set
from explorer.actions import console, graph, maps, recommending, runs
from explorer.data import store
from explorer.data.store import DatasetInfo
from explorer.graph.opening import open_graph
from explorer.recommend.profiles import Profile
from tests.browser import driving
from tests.support import COMMAND, running_app

TRAINED = ("transe", "kg-bpr", "d-kgr")
EPOCHS, CLICKS = 2, 20


def command(*arguments: object) -> tuple[float, float, dict]:
    """Seconds, the peak gigabytes of the command with every server that we have running, and its JSON."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([*COMMAND, *map(str, arguments), "--json"], cwd=ROOT, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))
            time.sleep(0.05)
        output.seek(0)
        return time.perf_counter() - started, peak / 1e9, json.load(output)


def by_command(name: str) -> dict[str, str]:
    found: dict[str, str] = {}

    def measure(label: str, *arguments: object) -> dict:
        seconds, peak, result = command(*arguments, *(() if arguments[0] == "import" else ("--dataset", name)))
        found[label] = f"{seconds:.1f} s, {peak:.1f} GB"
        return result

    if name != "starter":
        ml_1m = (DATA / "ml-1m.zip", "--credits", DATA / "ml-1m-credits" / "credits.csv")
        measure("`import`", "import", *(ml_1m if name == "ml-1m" else [large_set()]), "--name", name)
    info, started = store.find(name), time.perf_counter()
    open_graph(info)
    found["Loading the facts into the database"] = f"{time.perf_counter() - started:.1f} s"
    open_graph(info, ratings=True)
    found["Loading the ratings too"] = f"{time.perf_counter() - started:.1f} s"
    measure("`path`", "path", *(f"Movie:{item}" for item in recommending.best_known(info, 2)))
    measure("`query`", "query", "MATCH (m:Movie) RETURN m.title LIMIT 10")
    for model in TRAINED:
        run = measure(f"`train {model}`, {EPOCHS} epochs", "train", model, f"--set=epochs={EPOCHS}")
        found[f"An epoch of `{model}`"] = f"{run['seconds']['train'] / EPOCHS:.2f} s"
        if model == "kg-bpr":
            measure("`recommend --explain`", "recommend", recommending.users_by_type(info)["Random"][0], "--explain")
            measure("`recommend --all`", "recommend", "--all")
    measure("`runs`", "runs")
    return found


def by_python(info: DatasetInfo) -> dict[str, str]:
    random, dataset = np.random.default_rng(5), store.load(info)
    run = next(run for run in runs.list_runs(info) if run.request.model == "kg-bpr")
    users, items = (
        random.choice(frame["id"].to_numpy(), CLICKS + 1).tolist() for frame in (dataset.users, dataset.items)
    )
    cypher = "MATCH (m:Movie {movieId: $id})<-[:ACTED_IN]-(p) RETURN p.name"
    clicks: dict[str, Callable[[int], object]] = {
        "a shortest path": lambda n: graph.find_paths(info, f"Movie:{items[n]}", f"Movie:{items[n - 1]}"),
        "a query": lambda n: console.query(info, cypher, {"id": items[n]}),
        "ten explained cards": lambda n: recommending.recommend(info, run, Profile(users[n])),
        "a what-if": lambda n: recommending.recommend(info, run, Profile(users[n], ((items[n], 5.0),))),
        "more like this": lambda n: recommending.more_like(info, run, items[n]),
        "who would like it": lambda n: recommending.audience(info, run, items[n]),
    }
    found = {
        f"Python: {name}": f"{1000 * np.median([seconds(click, n) for n in range(CLICKS + 1)][1:]):.0f} ms"
        for name, click in clicks.items()
    }
    view = maps.View(run.id)
    return found | {"Python: a UMAP of the items": f"{min(seconds(maps.make, info, view) for _ in range(2)):.1f} s"}


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def start_times(folder: Path) -> list[float]:
    """From starting the server to text on the screen: for an empty Streamlit app, and for Home."""
    (empty := folder / "empty.py").write_text("import streamlit as st\nst.text('Terms of use.')")

    def start(script: Path) -> float:
        tab, started = driving.new_tab(browser), time.perf_counter()
        with running_app(folder / "home", script=script) as url:
            tab.goto(url)
            tab.get_by_text("Terms of use.").wait_for()
            taken = time.perf_counter() - started
        tab.context.close()
        return taken

    with driving.chromium() as browser:
        return [float(np.median([start(script) for _ in range(5)])) for script in (empty, ROOT / "streamlit_app.py")]


def main(*names: str) -> None:
    columns = {}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["REELGRAPH_HOME"] = str(Path(folder, "home"))
        for name in names or ("starter", "ml-1m", "large"):
            columns[name] = by_command(name) | by_python(store.find(name))
        empty, home = start_times(Path(folder))
    labels = dict.fromkeys(label for column in reversed(columns.values()) for label in column)
    print_table(
        "Features", ["", *columns], [[label, *(each.get(label, "") for each in columns.values())] for label in labels]
    )
    print(f"\nHome shows in {home:.1f} s, and an empty Streamlit app in {empty:.1f} s: {home / empty:.1f} times.")


if __name__ == "__main__":
    main(*sys.argv[1:])
