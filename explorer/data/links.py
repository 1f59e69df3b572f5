"""A dataset's facts and ratings, indexed by node, for what a click needs without asking a database."""

import threading
from collections.abc import Callable, Iterable
from functools import cached_property, wraps
from itertools import pairwise
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.data.dataset import Dataset

Derived = TypeVar("Derived")


class Link(NamedTuple):
    head: str
    type: str
    tail: str
    value: float | None = None
    """The rating, if the link is one."""

    def far_end(self, key: str) -> str:
        return self.tail if self.head == key else self.head


def per_dataset(build: Callable[[Dataset], Derived]) -> Callable[[Dataset], Derived]:
    """Builds something once for all visitors, and lets it go with its dataset, which it must not refer to."""
    built: WeakKeyDictionary[Dataset, Derived] = WeakKeyDictionary()
    lock = threading.Lock()

    @wraps(build)
    def cached(dataset: Dataset) -> Derived:
        with lock:
            if dataset not in built:
                built[dataset] = build(dataset)
            return built[dataset]

    return cached


class LinkIndex:
    """Every array has one entry for each row of `Dataset.nodes`."""

    def __init__(self, dataset: Dataset) -> None:
        self.ontology = dataset.ontology
        self.keys = dataset.nodes.index.to_numpy(dtype=object)
        self.labels = dataset.nodes["label"].to_numpy(dtype=object)
        self.years = dataset.nodes["year"].to_numpy(dtype=float, na_value=np.nan)
        self.row_of: dict[str, int] = dict(zip(self.keys, range(len(self.keys)), strict=True))
        self._heads, self._tails = dataset.fact_ends
        self._type_codes, types = pd.factorize(dataset.facts["relation"])
        self._types = list(types)
        self._first_user = len(self.keys) - len(dataset.users)
        self._raters = dataset.ratings["user"].cat.codes.to_numpy()
        self._rated = dataset.ratings["item"].cat.codes.to_numpy()
        self._values = dataset.ratings["value"].to_numpy()

        size = len(self.keys)
        self.degree = np.bincount(self._heads, minlength=size) + np.bincount(self._tails, minlength=size)
        self.rating_count = np.bincount(self._rated, minlength=size)
        self.rating_count[self._first_user :] = np.bincount(self._raters, minlength=len(dataset.users))
        # A person or a genre is as well known as its items are.
        self.popularity = (self.rating_count + self.degree).astype(float)
        for near, far in ((self._heads, self._tails), (self._tails, self._heads)):
            self.popularity += np.bincount(near, self.rating_count[far], size)

    @cached_property
    def mean_rating(self) -> np.ndarray:
        """Of items; NaN for every other node, and for an item that nobody rated."""
        totals = np.bincount(self._rated, self._values, len(self.keys))
        rated = (self.rating_count > 0) & (np.arange(len(self.keys)) < self._first_user)
        return np.divide(totals, self.rating_count, out=np.full(len(totals), np.nan), where=rated)

    @cached_property
    def rating_scale(self) -> np.ndarray:
        """The values that occur, in order."""
        return np.sort(pd.unique(self._values))

    def measure(self, measure: np.ndarray, key: str, unknown: float = 0.0) -> float:
        """One node's entry. A live database can hold nodes that its snapshot lacks."""
        row = self.row_of.get(key)
        return unknown if row is None else float(measure[row])

    def facts_of(self, key: str) -> list[Link]:
        if key not in self.row_of:
            return []
        row = self.row_of[key]
        return self._facts(np.union1d(_members(self._facts_by_head, row), _members(self._facts_by_tail, row)))

    def ratings_of(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows of whoever rated this item, or of whatever this user rated, and the values."""
        if key not in self.row_of:
            return np.empty(0, int), np.empty(0, np.float32)
        row = self.row_of[key]
        if row >= self._first_user:
            places = _members(self._ratings_by_user, row - self._first_user)
            return self._rated[places].astype(int), self._values[places]
        places = _members(self._ratings_by_item, row)
        return self._raters[places].astype(int) + self._first_user, self._values[places]

    def rating_links(self, key: str, rows: np.ndarray, values: np.ndarray) -> list[Link]:
        """Some of `ratings_of(key)` as links."""
        type_ = self.ontology.rating_type
        pairs = zip(self.keys[rows], values.tolist(), strict=True)
        if self.row_of.get(key, -1) >= self._first_user:
            return [Link(key, type_, item, value) for item, value in pairs]
        return [Link(user, type_, key, value) for user, value in pairs]

    def facts_among(self, keys: Iterable[str]) -> list[Link]:
        rows = self._rows(keys)
        places = self._facts_by_head[rows].indices
        return self._facts(np.sort(places[np.isin(self._tails[places], rows)]))

    def ratings_among(self, keys: Iterable[str]) -> list[Link]:
        rows = self._rows(keys)
        links = []
        for user in self.keys[rows[rows >= self._first_user]]:
            items, values = self.ratings_of(user)
            inside = np.isin(items, rows)
            links += self.rating_links(user, items[inside], values[inside])
        return links

    def among(self, keys: Iterable[str]) -> list[Link]:
        """Every fact and rating that joins two of these nodes."""
        keys = list(keys)
        return self.facts_among(keys) + self.ratings_among(keys)

    def along(self, path: list[str]) -> list[list[Link]]:
        """For each step of a path of node keys, the links that make it."""
        links = self.among(path)
        return [[link for link in links if {link.head, link.tail} == {a, b}] for a, b in pairwise(path)]

    def _rows(self, keys: Iterable[str]) -> np.ndarray:
        return np.unique(np.array([self.row_of[key] for key in keys if key in self.row_of], dtype=int))

    def _facts(self, places: np.ndarray) -> list[Link]:
        types = (self._types[code] for code in self._type_codes[places])
        return list(map(Link, self.keys[self._heads[places]], types, self.keys[self._tails[places]]))

    @cached_property
    def _facts_by_head(self) -> sparse.csr_array:
        return _grouped(self._heads, len(self.keys))

    @cached_property
    def _facts_by_tail(self) -> sparse.csr_array:
        return _grouped(self._tails, len(self.keys))

    @cached_property
    def _ratings_by_user(self) -> sparse.csr_array:
        return _grouped(self._raters, len(self.keys) - self._first_user)

    @cached_property
    def _ratings_by_item(self) -> sparse.csr_array:
        return _grouped(self._rated, self._first_user)


@per_dataset
def link_index(dataset: Dataset) -> LinkIndex:
    return LinkIndex(dataset)


def _grouped(groups: np.ndarray, count: int) -> sparse.csr_array:
    """Row g lists the places at which `groups` is g. SciPy does this with a counting sort."""
    places = np.arange(len(groups), dtype=np.int32)
    return sparse.csr_array((np.ones(len(groups), bool), (groups.astype(np.int32), places)), (count, len(groups)))


def _members(grouped: sparse.csr_array, group: int) -> np.ndarray:
    return grouped.indices[grouped.indptr[group] : grouped.indptr[group + 1]]
