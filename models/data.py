"""What a recommender learns from, as plain arrays of row numbers."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from models.errors import ModelError
from models.facts import EntityVectors, Facts, Links

TITLE_WORDS = 10
WORD_BUCKETS = 8192


@dataclass(frozen=True)
class Scale:
    """The range of the ratings. The default suits data without values, where every row is a like."""

    low: float = 1.0
    high: float = 1.0
    liked_from: float = 1.0

    @property
    def graded(self) -> bool:
        return self.high > self.low


@dataclass(frozen=True)
class Interactions:
    """Ratings, sorted by user and then item, with each pair at most once. Build them with `of`."""

    users: np.ndarray
    items: np.ndarray
    values: np.ndarray
    times: np.ndarray | None
    n_users: int
    n_items: int

    @classmethod
    def of(
        cls,
        users: ArrayLike,
        items: ArrayLike,
        values: ArrayLike | None = None,
        times: ArrayLike | None = None,
        *,
        n_users: int,
        n_items: int,
    ) -> Self:
        """From rows in any order. Without values every row counts as 1."""
        users, items = np.asarray(users, np.int32), np.asarray(items, np.int32)
        values = np.ones(len(users), np.float32) if values is None else np.asarray(values, np.float32)
        if len(users) and not (0 <= users.min() <= users.max() < n_users and 0 <= items.min() <= items.max() < n_items):
            raise ModelError("A rating names a user or an item that the data does not have.")
        if not np.isfinite(values).all():
            raise ModelError("A rating has no value. Give every rating one, or none of them.")
        pairs = users.astype(np.int64) * n_items + items
        order = np.argsort(pairs, kind="stable")
        if (np.diff(pairs[order]) == 0).any():
            raise ModelError("A user has rated the same item twice. Keep one of the ratings.")
        times = None if times is None else np.asarray(times, np.int64)
        return cls(users, items, values, times, n_users, n_items).take(order)

    def __len__(self) -> int:
        return len(self.users)

    def take(self, rows: np.ndarray) -> Self:
        """The rows of a mask, or of row numbers that keep the order."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows  # or each column would scan the mask again
        times = None if self.times is None else self.times[rows]
        return replace(self, users=self.users[rows], items=self.items[rows], values=self.values[rows], times=times)

    def at_least(self, value: float) -> Self:
        return self.take(self.values >= np.float32(value))

    @cached_property
    def offsets(self) -> np.ndarray:
        """User u's rows are offsets[u]:offsets[u + 1]."""
        return np.searchsorted(self.users, np.arange(self.n_users + 1, dtype=self.users.dtype))

    def user_counts(self) -> np.ndarray:
        return np.diff(self.offsets)

    def item_counts(self) -> np.ndarray:
        return np.bincount(self.items, minlength=self.n_items)

    def of_users(self, users: np.ndarray) -> Self:
        """The ratings of these users, who are renumbered 0, 1, 2 in the order given."""
        starts = self.offsets[users]
        counts = self.offsets[np.asarray(users) + 1] - starts
        rows = np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)
        renumbered = np.repeat(np.arange(len(users), dtype=np.int32), counts)
        return replace(self.take(rows), users=renumbered, n_users=len(users))

    def joined(self, other: "Interactions") -> Self:
        timed = self.times is not None and other.times is not None
        names = ["users", "items", "values", "times"] if timed else ["users", "items", "values"]
        columns = [np.concatenate([getattr(self, name), getattr(other, name)]) for name in names]
        return self.of(*columns, n_users=self.n_users, n_items=max(self.n_items, other.n_items))


@dataclass(frozen=True)
class ItemFeatures:
    """What is known of each item besides its facts."""

    words: np.ndarray  # (n_items, TITLE_WORDS) hashed title words; 0 pads
    years: np.ndarray  # NaN where unknown

    @classmethod
    def of(cls, titles: Sequence[str], years: ArrayLike | None = None) -> Self:
        """Words are hashed, so a later title needs no vocabulary."""
        words = np.zeros((len(titles), TITLE_WORDS), np.int64)
        for row, title in enumerate(titles):
            found = re.findall(r"\w+", title.casefold())[:TITLE_WORDS]
            words[row, : len(found)] = [1 + zlib.crc32(word.encode()) % (WORD_BUCKETS - 1) for word in found]
        return cls(words, np.asarray(np.full(len(titles), np.nan) if years is None else years, np.float32))


@dataclass(frozen=True)
class UserAttributes:
    """Categories such as age band, gender and occupation."""

    codes: np.ndarray  # (n_users, n_attributes), each from 0; -1 where unknown
    sizes: tuple[int, ...]  # how many values each attribute has


@dataclass(frozen=True)
class NewItems:
    """Items that came after training. Their links count them from 0, and name entities by the training rows."""

    features: ItemFeatures
    links: Links

    def __len__(self) -> int:
        return len(self.features.years)


@dataclass(frozen=True)
class TrainData:
    """Everything a recommender may see. Items that nobody rated are included."""

    interactions: Interactions
    scale: Scale = field(default_factory=Scale)
    facts: Facts | None = None
    features: ItemFeatures | None = None
    attributes: UserAttributes | None = None
    vectors: EntityVectors | None = None

    @property
    def n_items(self) -> int:
        return self.interactions.n_items

    def item_facts(self) -> Facts:
        return self.facts or Facts.of(np.empty((0, 3)), self.n_items, 1, self.n_items)

    def item_features(self) -> ItemFeatures:
        return self.features or ItemFeatures.of([""] * self.n_items)

    def with_graph(self, mode: str, seed: int) -> Self:
        """The controls. `shuffled` hands each item another item's facts and vector; `none` takes them away.

        Genre and year stay true in both, as attributes, so a control measures what the rest of the graph adds.
        """
        facts = self.item_facts()
        is_genre = facts.relations == facts.genre_relation
        if mode == "none":
            return replace(self, facts=facts.take(is_genre), vectors=None)
        if mode == "real":
            return self
        moved = np.arange(facts.n_entities)
        moved[: self.n_items] = np.random.default_rng([seed, 1]).permutation(self.n_items)
        heads, tails = (np.where(is_genre, ends, moved[ends]) for ends in (facts.heads, facts.tails))
        vectors = self.vectors and replace(self.vectors, entities=self.vectors.entities[np.argsort(moved)])
        return replace(self, facts=replace(facts, heads=heads, tails=tails), vectors=vectors)
