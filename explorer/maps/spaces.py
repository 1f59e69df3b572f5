"""A run's vectors, each tied to a node of the dataset as it is today."""

import csv
import io
import threading
import zipfile
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from explorer.data import store as datasets
from explorer.data.dataset import Dataset
from explorer.data.links import link_index
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.maps import geometry
from explorer.runs import loaded, store
from explorer.runs.arrays import arrays_of
from explorer.runs.run import Run
from models.facts import EntityVectors

# Beyond this the browser's lasso drags, so a map shows the best known nodes.
MOST_POINTS = 40_000


@dataclass(frozen=True, eq=False)
class Space:
    dataset: Dataset
    nodes: np.ndarray
    """Rows of `dataset.nodes`."""
    vectors: np.ndarray
    trained: np.ndarray
    """False for an item that came after training and was given a vector from its neighbours."""
    steps: dict[str, tuple[np.ndarray, np.ndarray]]
    """For an embedding: each relation's vector from head to tail, and from tail to head."""

    @cached_property
    def units(self) -> np.ndarray:
        return geometry.directions(self.vectors)

    @cached_property
    def keys(self) -> pd.Index:
        return self.dataset.nodes.index[self.nodes]

    @cached_property
    def kinds(self) -> np.ndarray:
        return self.dataset.nodes["kind"].iloc[self.nodes].to_numpy(dtype=object)

    def rows_to_map(self, everything: bool) -> np.ndarray:
        """The items, or every kind of node."""
        rows = np.flatnonzero(everything | (self.nodes < len(self.dataset.items)))
        if len(rows) <= MOST_POINTS:
            return rows
        fame = link_index(self.dataset).popularity[self.nodes[rows]]
        return np.sort(rows[np.argsort(-fame, kind="stable")[:MOST_POINTS]])

    def neighbours(self, key: str, count: int, *, items_only: bool = False) -> list[tuple[str, float]]:
        """The nearest in the full space, with their cosine similarity."""
        if key not in self.keys:
            return []
        row = self.keys.get_loc(key)
        rows, units = self._items if items_only else (np.arange(len(self.units)), self.units)
        similarity, best = units @ self.units[row], np.flatnonzero(rows != row)
        best = best[np.argpartition(-similarity[best], count)[:count]] if len(best) > count else best
        best = best[np.argsort(-similarity[best], kind="stable")]
        return [(self.keys[rows[at]], float(similarity[at])) for at in best]

    @cached_property
    def _items(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.flatnonzero(self.nodes < len(self.dataset.items))
        return rows, self.units[rows]

    def as_projector_files(self) -> bytes:
        """A zip of the two files that TensorBoard's projector loads. It splits at tabs and knows no quotes."""
        nodes = self.dataset.nodes.iloc[self.nodes][["label", "kind", "id"]].rename(columns={"label": "name"})
        names = nodes.apply(lambda column: column.str.replace(r"\s+", " ", regex=True))
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open("vectors.tsv", "w", force_zip64=True) as file:
                np.savetxt(file, self.vectors, fmt="%.6g", delimiter="\t")
            text = names.to_csv(sep="\t", index=False, quoting=csv.QUOTE_NONE, quotechar=None, lineterminator="\n")
            archive.writestr("metadata.tsv", text)
        return packed.getvalue()


_loading = threading.Lock()


def space_of(info: DatasetInfo, run: Run) -> Space:
    with _loading:
        return _space(info, run.id)


@lru_cache(maxsize=3)
def _space(info: DatasetInfo, run_id: str) -> Space:
    run, dataset = store.find(info, run_id), datasets.load(info)
    keys, vectors, trained, steps = (_of_embedding if run.request.is_embedding else _of_recommender)(info, run)
    nodes = dataset.nodes.index.get_indexer(keys)
    # A zero vector has no direction: the model learned nothing about that node.
    kept = (nodes >= 0) & vectors.any(axis=1)
    return Space(dataset, nodes[kept], vectors[kept], trained[kept], steps)


Found = tuple[pd.Index, np.ndarray, np.ndarray, dict[str, tuple[np.ndarray, np.ndarray]]]


def _of_embedding(info: DatasetInfo, run: Run) -> Found:
    dataset, trained_on = datasets.load(info), arrays_of(datasets.load(loaded.pinned(info, run)))
    learned: EntityVectors = loaded.load_embedding(info, run).vectors()
    # An entity without facts keeps the random vector that it started with.
    keys, vectors = trained_on.entity_keys, learned.entities * (trained_on.facts.degrees() > 0)[:, None]
    if run.version != info.version:
        places, links = loaded.later_items(trained_on, dataset)
        keys, vectors = (
            keys.append(dataset.nodes.index[places]),
            np.concatenate([vectors, learned.place(links, len(places))]),
        )
    steps = {type_: (learned.forward[row], learned.backward[row]) for row, type_ in enumerate(trained_on.relations)}
    return keys, vectors, np.arange(len(keys)) < len(trained_on.entity_keys), steps


def _of_recommender(info: DatasetInfo, run: Run) -> Found:
    served = loaded.load(info, run)
    vectors, ontology = served.model.vectors(), info.ontology
    if "items" not in vectors:
        raise UserError(f"{run.title} learns no vectors. Choose an embedding or a factor model.")
    items, users = vectors["items"], vectors.get("users", vectors["items"][:0])
    if not served.model.abilities.new_items:
        items = items * (served.raters > 0)[:, None]
    if users.shape[1] != items.shape[1]:
        users = items[:0]
    keys = (f"{ontology.item.label}:" + served.item_ids).append(
        f"{ontology.user.label}:" + served.user_ids[: len(users)]
    )
    rows = np.arange(len(keys))
    return keys, np.concatenate([items, users]), (rows < served.trained_on.data.n_items) | (rows >= len(items)), {}
