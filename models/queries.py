"""Questions to a trained recommender, and the account that it gives of a score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from models.data import Interactions, UserAttributes

GUEST = -1
YEAR = -1  # stands for the relation and the entity in the `FactPart` of an item's year


@dataclass(frozen=True)
class Query:
    """A batch of known users, guests or what-ifs. Row b of `history` and `attributes` belongs to `users[b]`."""

    users: np.ndarray
    history: Interactions
    attributes: np.ndarray | None = None
    unedited: Interactions | None = None  # the real history, in a what-if
    graph_weight: float = 1.0  # multiplies the graph's part of each score

    @classmethod
    def of_users(cls, users: ArrayLike, train: Interactions, attributes: UserAttributes | None = None) -> Self:
        """Known users, with the ratings that the model was trained on."""
        users = np.atleast_1d(np.asarray(users, np.int64))
        return cls(users, train.of_users(users), attributes.codes[users] if attributes else None)

    @classmethod
    def of_guest(cls, ratings: Mapping[int, float], n_items: int, attributes: Sequence[int] | None = None) -> Self:
        """One guest, known by ratings (item row to value), attribute codes (-1 for unknown) or both."""
        codes = None if attributes is None else np.array([attributes], np.int64)
        return cls(np.array([GUEST]), _repeated(ratings, 1, n_items), codes)

    def __len__(self) -> int:
        return len(self.users)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            users=self.users[rows],
            history=self.history.of_users(rows),
            attributes=None if self.attributes is None else self.attributes[rows],
            unedited=None if self.unedited is None else self.unedited.of_users(rows),
        )

    def with_history(self, history: Interactions) -> Self:
        """The what-if in which these users had rated otherwise."""
        return replace(self, history=history, unedited=self.history if self.unedited is None else self.unedited)

    def edited(self, add: Mapping[int, float] | None = None, remove: Iterable[int] = ()) -> Self:
        """The what-if with some ratings added or changed (item row to value) and some taken away."""
        add = add or {}
        kept = self.history.take(~np.isin(self.history.items, [*remove, *add]))
        n_items = max(self.history.n_items, max(add, default=0) + 1)
        return self.with_history(kept.joined(_repeated(add, len(self), n_items)))

    def weighted(self, graph_weight: float) -> Self:
        return replace(self, graph_weight=graph_weight)


def _repeated(ratings: Mapping[int, float], n_users: int, n_items: int) -> Interactions:
    users = np.repeat(np.arange(n_users), len(ratings))
    return Interactions.of(
        users, list(ratings) * n_users, list(ratings.values()) * n_users, n_users=n_users, n_items=n_items
    )


@dataclass(frozen=True)
class FactPart:
    """What one of the scored item's own facts added to its score."""

    relation: int
    entity: int
    value: float
    shared_with: tuple[int, ...]  # the liked history items that have the same fact


@dataclass(frozen=True)
class Attribution:
    """One score, taken apart three ways."""

    item: int
    score: float
    sources: dict[str, float]  # taste, graph, popularity, profile: those that the model has
    history: np.ndarray  # the query's items that the model reads, the largest part first
    by_history: np.ndarray
    facts: tuple[FactPart, ...]  # the largest part first; empty if the model reads no facts
    method: str
    exact: bool  # the sources sum to the score

    @property
    def rest(self) -> float:
        """The part of the score that no history item accounts for, such as popularity."""
        return self.score - float(self.by_history.sum())
