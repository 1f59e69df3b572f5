"""A stored run brought back to score the dataset as it is today, which may have grown or been replaced since."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from explorer.data import store as datasets
from explorer.data.dataset import Dataset
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.runs import store
from explorer.runs.arrays import Arrays, arrays_of, item_features
from explorer.runs.run import Run
from models.data import Interactions, NewItems
from models.embeddings.base import Embedding
from models.evaluation.splits import Split
from models.facts import Links
from models.recommenders.base import Recommender
from models.registry import model_info

MASKS = ("train_mask", "test_mask", "hit_mask")


class Item(NamedTuple):
    id: str
    key: str
    name: str


@dataclass(frozen=True, eq=False)
class Loaded:
    """*Rows* are the model's: the items that it was trained on, then those that came later. *Places* are today's."""

    run: Run
    model: Recommender
    dataset: Dataset
    trained_on: Arrays
    user_ids: pd.Index
    item_ids: pd.Index
    places: np.ndarray
    """Each row's place in `dataset.items`, or -1 if the item is gone."""
    train: Interactions
    test: Interactions
    test_hits: Interactions

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of each of today's items."""
        return self.item_ids.get_indexer(self.dataset.items["id"])

    @cached_property
    def raters(self) -> np.ndarray:
        """How many users had rated each row in training."""
        return np.bincount(self.train.items, minlength=len(self.item_ids))

    @property
    def liked_from(self) -> float:
        return float(self.model.weights.array("scale")[2])

    @cached_property
    def items(self) -> list[Item]:
        """By row. Reading one cell from pandas takes longer than explaining it."""
        names = self.dataset.items["name"].to_numpy(dtype=object)[self.places]
        return [
            Item(id_, self.dataset.item_key(id_), name) for id_, name in zip(self.item_ids.tolist(), names, strict=True)
        ]

    @cached_property
    def entity_keys(self) -> list[str]:
        return self.trained_on.entity_keys.tolist()

    def key(self, row: int) -> str:
        return self.items[row].key

    def row(self, item_id: str) -> int:
        if item_id not in self.item_ids or self.places[row := self.item_ids.get_loc(item_id)] < 0:
            raise UserError(f"There is no {self.dataset.ontology.item.noun} with the id '{item_id}'.")
        return int(row)


_loading = threading.Lock()


def load(info: DatasetInfo, run: Run) -> Loaded:
    """Held once for all visitors."""
    if run.request.is_embedding:
        raise UserError(f"{run.title} is an embedding, which recommends nothing. Choose a recommender's run.")
    with _loading:
        return _load(info, run.id)


def load_embedding(info: DatasetInfo, run: Run) -> Embedding:
    return _model(info, run)  # type: ignore[return-value]


def pinned(info: DatasetInfo, run: Run) -> DatasetInfo:
    """The version that the run was trained on. It never changes, so it is the run's id mapping."""
    if found := datasets.at_version(info, run.version):
        return found
    raise UserError(f"The data that {run.title} was trained on is gone. Train it again.")


def later_items(trained_on: Arrays, dataset: Dataset) -> tuple[np.ndarray, Links]:
    """The places of the items that training never saw, and their links to entities that it did."""
    today = arrays_of(dataset)
    old_rows = trained_on.entity_keys.get_indexer(today.entity_keys)
    places = np.flatnonzero(old_rows[: len(dataset.items)] < 0)
    links = today.facts.links()
    links = links.take(np.flatnonzero(np.isin(links.items, places)))
    relations = pd.Index(trained_on.relations).get_indexer(list(today.relations))[links.relations]
    links = Links(
        np.searchsorted(places, links.items), relations, old_rows[links.entities], links.outgoing, links.order
    )
    return places, links.take(np.flatnonzero((links.relations >= 0) & (links.entities >= 0)))


def split_masks(ratings: Interactions, split: Split) -> dict[str, np.ndarray]:
    """One bit per rating. A run stores its split, so that it does not depend on how a later release draws one."""

    def pairs(part: Interactions) -> np.ndarray:
        return part.users.astype(np.int64) * ratings.n_items + part.items

    masks, everything = {}, pairs(ratings)
    for name, part in zip(MASKS, (split.train, split.test.ratings, split.test.hits), strict=True):
        mask = np.zeros(len(ratings), bool)
        mask[np.searchsorted(everything, pairs(part))] = True
        masks[name] = np.packbits(mask)
    return masks


def _model(info: DatasetInfo, run: Run) -> Recommender:
    weights = store.read_arrays(info, run, "weights")
    model: Recommender = model_info(run.request.model).load().from_state(run.request.parsed_settings(), weights)
    return model


@lru_cache(maxsize=2 * len(MASKS))
def _part(arrays: Arrays, n_items: int, mask: bytes) -> Interactions:
    """Runs on one split share it, which on large data is most of what a run takes in memory."""
    ratings = replace(arrays.data.interactions, n_items=n_items)
    return ratings.take(np.unpackbits(np.frombuffer(mask, np.uint8), count=len(ratings)) > 0)


@lru_cache(maxsize=3)
def _load(info: DatasetInfo, run_id: str) -> Loaded:
    run = store.find(info, run_id)
    dataset, then = datasets.load(info), datasets.load(pinned(info, run))
    trained_on, model, item_ids = arrays_of(then), _model(info, run), pd.Index(then.items["id"])
    if run.version != info.version:
        places, links = later_items(trained_on, dataset)
        if len(places):
            later = dataset.items.iloc[places]
            model, item_ids = (
                model.with_items(NewItems(item_features(later), links)),
                item_ids.append(pd.Index(later["id"])),
            )
    results = store.read_arrays(info, run, "results")
    train, test, hits = (_part(trained_on, len(item_ids), results[name].tobytes()) for name in MASKS)
    places = pd.Index(dataset.items["id"]).get_indexer(item_ids)
    return Loaded(run, model, dataset, trained_on, pd.Index(then.users["id"]), item_ids, places, train, test, hits)
