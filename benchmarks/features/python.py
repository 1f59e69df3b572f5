"""`explorer.actions` in a process that has the dataset loaded, as in a notebook."""

import random
from functools import partial
from pathlib import Path

from benchmarks import gestures, workspaces
from benchmarks.clocks import WARM_UP
from benchmarks.common import PeakMemory, timed
from benchmarks.features import TRAINED, Figures
from explorer.actions import console, datasets, exports, graph, maps, recommending, runs, training
from explorer.data import store
from explorer.data.sources import Source
from explorer.data.store import DatasetInfo
from explorer.recommend.profiles import Profile

CLICKS = 20


def measure(size: str, info: DatasetInfo, scratch: Path) -> Figures:
    run, vectors = runs.recommenders(info)[0], runs.list_runs(info)[0]
    keys = workspaces.some_items(info, CLICKS + WARM_UP, seed=13)
    items = [key.partition(":")[2] for key in keys]
    users = random.Random(13).sample(recommending.users_by_type(info)["Random"], len(keys))
    clicks = {
        "A shortest path": lambda n: graph.find_paths(info, keys[n], keys[n - 1]),
        "A query": lambda n: console.query(info, gestures.cypher_for(keys[n])),
        "The nearest items": lambda n: recommending.more_like(info, vectors, items[n]),
        "Ten explained cards": lambda n: recommending.recommend(info, run, Profile(users[n])),
        "A what-if": lambda n: recommending.recommend(info, run, Profile(users[n], ((items[n], 5.0),))),
        "Who would like it": lambda n: recommending.audience(info, run, items[n]),
    }
    with PeakMemory() as peak:
        times = {name: [1000 * timed(partial(click, n))[1] for n in range(len(keys))] for name, click in clicks.items()}
        seconds = {
            "Export as CSV": timed(partial(exports.write_files, info, scratch / "by-python", ["csv"]))[1],
            "Top 10 for every user": timed(partial(recommending.all_lists, info, run))[1],
        }
        for model in TRAINED:
            trained, whole = timed(partial(training.train, info, model, {"epochs": 2}))
            first, both = (epoch["seconds"] for epoch in trained.curve)
            seconds |= {f"Train `{model}`": whole - (both - first), f"An epoch of `{model}`": both - first}
        maps.make(info, maps.View(vectors.id, neighbours=5))  # loads UMAP
        seconds["A UMAP of the items"] = timed(partial(maps.make, info, maps.View(vectors.id)))[1]
        source = Source(path=workspaces.files_of(size))
        copy, seconds["Import"] = timed(partial(datasets.import_dataset, source, "copy"))
    store.delete(copy)
    return {"seconds": seconds, "clicks": times, "gigabytes": peak.gigabytes}
