"""The three sizes of data, each in a workspace of its own under .cache/ that the benchmarks share."""

import os
import random
import zipfile
from pathlib import Path

from benchmarks.common import CACHE, DATA
from benchmarks.large_set import large_set
from explorer.data import importing, store, workspace
from explorer.data.links import link_index
from explorer.data.sources import Source
from explorer.data.store import DatasetInfo

SIZES = ("starter", "ml-1m", "large")


def enter(size: str) -> Path:
    """Makes the size's workspace that of this process."""
    os.environ["REELGRAPH_HOME"] = str(home := CACHE / f"workspace-{size}")
    return home


def files_of(size: str) -> Path:
    if size != "ml-1m":
        return large_set() if size == "large" else Path(store.__file__).with_name("starter")
    if not (folder := CACHE / "ml-1m-with-credits").exists():
        with workspace.new_folder(folder) as partial, zipfile.ZipFile(DATA / "ml-1m.zip") as archive:
            for name in ("ratings.dat", "movies.dat", "users.dat"):
                (partial / name).write_bytes(archive.read(f"ml-1m/{name}"))
            (partial / "credits.csv").write_bytes((DATA / "ml-1m-credits" / "credits.csv").read_bytes())
    return folder


def name_of(size: str) -> str:
    """The starter set is imported from its files like the others, and its own name is taken."""
    return "small" if size == "starter" else size


def dataset(size: str) -> DatasetInfo:
    """In the present workspace."""
    known = {info.name: info for info in store.list_datasets()}
    return known.get(name_of(size)) or importing.import_source(Source(path=files_of(size)), name_of(size))


def some_items(info: DatasetInfo, count: int, seed: int) -> list[str]:
    """Keys of items that have links to follow, and a name that no other has."""
    data = store.load(info)
    items = data.nodes.iloc[: info.counts["items"]]
    usable = ~items["name"].duplicated(keep=False) & (link_index(data).degree[: len(items)] > 3)
    return random.Random(seed).sample(list(items.index[usable]), count)
