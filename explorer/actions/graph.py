"""Browsing a dataset's graph, and finding paths in it."""

import random
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from explorer.actions.access import owner_only
from explorer.data import names, store
from explorer.data.links import link_index
from explorer.data.report import Progress, quietly
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.graph import embedded, opening, paths
from explorer.graph.client import EmbeddedDatabase
from explorer.graph.health import health
from explorer.graph.levels import LENGTH, Search
from explorer.graph.opening import open_graph
from explorer.graph.paths import Paths
from explorer.graph.scene import Filters, Scene, passing
from explorer.graph.shelf import Shelf

__all__ = ["health", "open_graph"]

MOST_PATHS = 10_000


def warm(info: DatasetInfo) -> None:
    """Starts the database and loads the dataset in the background. It returns at once, and may be called often."""
    # The page that needs the graph reports what is wrong with it.
    with suppress(UserError):
        opening.warm(info)


@owner_only
def forget(info: DatasetInfo) -> None:
    """Drops the embedded database of a dataset that was deleted."""
    database = EmbeddedDatabase(embedded.folder(), info.id)
    embedded.drop(database.root, database.name)


def find_paths(
    info: DatasetInfo,
    start: str,
    end: str,
    *,
    types: Sequence[str] | None = None,
    excluded: Iterable[str] = (),
    max_length: int = LENGTH,
    limit: int = 1,
    progress: Progress = quietly,
) -> Paths:
    """The best `limit` shortest paths between two names, ids or keys."""
    dataset = store.load(info)
    start, end, *avoided = (names.resolve(dataset, text) for text in (start, end, *excluded))
    search = Search(start, end, tuple(types) if types else None, frozenset(avoided), max_length)
    return paths.find(open_graph(info, progress), search, min(limit, MOST_PATHS))


def random_items(info: DatasetInfo, filters: Filters, count: int = 5) -> list[str]:
    """Items that pass the filters, and that have links to follow if any do."""
    index = link_index(store.load(info))
    rows = np.flatnonzero(passing(info, filters)[: info.counts["items"]])
    if not len(rows):
        raise UserError(f"No {info.ontology.item.noun} passes the filters.")
    linked = rows[index.degree[rows] > 0]
    rows = linked if len(linked) else rows
    return list(index.keys[random.sample(list(rows), min(count, len(rows)))])


def saved_scenes(info: DatasetInfo) -> list[str]:
    return _scenes(info).names()


def open_scene(info: DatasetInfo, name: str, scene: Scene) -> None:
    scene.open(_scenes(info).read(name))


@owner_only
def save_scene(info: DatasetInfo, name: str, scene: Scene, *, replace: bool = False) -> None:
    _scenes(info).save(name, scene.state(), replace=replace)


@owner_only
def delete_scene(info: DatasetInfo, name: str) -> None:
    _scenes(info).delete(name)


def _scenes(info: DatasetInfo) -> Shelf:
    return Shelf(info, "scenes")
