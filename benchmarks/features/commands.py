"""Each command in a process of its own, with the database already running."""

import os
from functools import partial
from pathlib import Path

from benchmarks import gestures, workspaces
from benchmarks.common import PeakMemory, timed
from benchmarks.features import TRAINED, Figures
from explorer.actions import recommending, runs
from explorer.data.store import DatasetInfo
from tests.support import reelgraph_json


def measure(size: str, info: DatasetInfo, scratch: Path) -> Figures:
    start, end = workspaces.some_items(info, 2, seed=12)
    listing = ["recommend", "--run", runs.recommenders(info)[0].id]
    commands = {
        "Export as CSV": ["export", scratch / "by-command", "--format=csv"],
        **{f"Train `{model}`": ["train", model, "--set=epochs=1"] for model in TRAINED},
        "Top 10 for every user": [*listing, "--all", "--output", scratch / "lists.parquet"],
        "A shortest path": ["path", start, end],
        "A query": ["query", gestures.cypher_for(start)],
        "Ten explained cards": [*listing, recommending.users_by_type(info)["Random"][5], "--explain"],
        "List the runs": ["runs"],
    }
    elsewhere = os.environ | {"REELGRAPH_HOME": str(scratch / "home")}
    with PeakMemory() as peak:
        importing = partial(reelgraph_json, "import", workspaces.files_of(size), "--name=copy", env=elsewhere)
        seconds = {"Import": timed(importing)[1]}
        for label, arguments in commands.items():
            seconds[label] = timed(partial(reelgraph_json, *arguments, "--dataset", info.name))[1]
    return {"seconds": seconds, "gigabytes": peak.gigabytes}
