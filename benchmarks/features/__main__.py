"""`python -m benchmarks.features [starter] [ml-1m] [large]`. With NEO4J_URI set, that database is used."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks.clocks import spread
from benchmarks.common import print_table
from benchmarks.features import Figures, sizes
from benchmarks.workspaces import SIZES


def in_seconds(figures: Figures) -> dict[str, float]:
    clicks = {name: spread(times)[0] / 1000 for name, times in figures.get("clicks", {}).items()}
    return figures["seconds"] | clicks | {"Peak memory with the database, GB": figures["gigabytes"]}


def print_gestures(page: Figures) -> None:
    button = spread(page["button"])
    gestures = {"A button on an empty page": page["button"], **page["clicks"]}
    rows = [[name, *map(round, spread(times)), spread(times)[1] / button[1]] for name, times in gestures.items()]
    print_table("Gestures on MovieLens 1M", ["Gesture", "Median, ms", "95th percentile, ms", "× the button's"], rows)


def main(chosen: list[str]) -> None:
    # A process for each size, so that none counts another's memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        found = {size: pool.submit(sizes.measure, size).result() for size in chosen}
    for interface in found[chosen[0]]:
        columns = {size: in_seconds(found[size][interface]) for size in chosen}
        if {"ml-1m", "large"} <= columns.keys():
            columns["Ratio"] = {name: value / columns["ml-1m"][name] for name, value in columns["large"].items()}
        rows = [[name, *(column.get(name, "") for column in columns.values())] for name in columns[chosen[0]]]
        print_table(f"{interface}, in seconds", ["", *columns], rows)
    if "ml-1m" in found:
        print_gestures(found["ml-1m"]["Pages"])


if __name__ == "__main__":
    main(sys.argv[1:] or list(SIZES))
