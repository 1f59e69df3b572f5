"""Batches of (user, item, target) for the networks, with each user and item named once."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.backend import functional, torch
from models.data import Interactions
from models.recommenders.parts.sparse import Sparse
from models.weights import Weights

_SLOTS_PER_RATING = 16


@dataclass(frozen=True)
class Batch:
    """Each rated pair is followed by its drawn ones. A pair's value is its weight in the loss."""

    users: torch.Tensor
    items: torch.Tensor
    pairs: Sparse  # these users by these items
    targets: torch.Tensor
    n_ratings: int


class Examples:
    def __init__(
        self, weights: Weights, ratings: Interactions, targets: np.ndarray, negatives: int, size: int, balance: float
    ) -> None:
        self.weights, self.ratings, self.negatives, self.size = weights, ratings, negatives, size
        self.users, self.items, self.targets = map(weights.tensor, (ratings.users, ratings.items, targets))
        importance = ratings.user_counts()[ratings.users] ** -float(balance)
        self.importance = weights.tensor(importance / importance.mean())
        self.pairs = self.users * ratings.n_items + self.items
        self.slots = self.pairs.new_zeros(_SLOTS_PER_RATING * len(ratings) + 1, dtype=torch.bool)
        self.slots[self.pairs % len(self.slots)] = True
        self.rated = weights["rated"].nonzero()[:, 0]
        self.steps = math.ceil(len(ratings) / size)

    def epoch(self, by_user: bool) -> Iterator[Batch]:
        if by_user:
            users, offsets = self.weights.shuffled(self.ratings.n_users), self.weights.tensor(self.ratings.offsets)
            order = spans(offsets[users], offsets.diff()[users])
        else:
            order = self.weights.shuffled(len(self.ratings))
        return map(self.batch, order.split(self.size))

    def batch(self, chosen: torch.Tensor) -> Batch:
        chosen = chosen.sort().values  # which groups them by user
        users, counts = self.users[chosen].unique_consecutive(return_counts=True)
        drawn = self.rated.take(self.weights.integers(len(self.rated), len(chosen), self.negatives))
        counted = ~self._is_rated(self.users[chosen, None] * self.ratings.n_items + drawn)
        items, columns = distinct(torch.cat([self.items[chosen, None], drawn], 1), self.ratings.n_items)
        importance = functional.pad(counted, (1, 0), value=True) * self.importance[chosen, None]
        offsets = functional.pad(counts.cumsum(0), (1, 0)) * (1 + self.negatives)
        pairs = Sparse(offsets, columns.flatten(), importance.flatten(), len(items))
        targets = functional.pad(self.targets[chosen, None], (0, self.negatives))
        return Batch(users, items, pairs, targets.flatten(), len(chosen))

    def _is_rated(self, pairs: torch.Tensor) -> torch.Tensor:
        """A hash table clears most pairs in one look-up, and the rest are searched for."""
        found = self.slots.take(pairs % len(self.slots))
        doubtful = pairs[found]
        places = torch.searchsorted(self.pairs, doubtful).clamp_(max=len(self.pairs) - 1)
        return found.masked_scatter(found, self.pairs.take(places) == doubtful)


def distinct(values: torch.Tensor, below: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The distinct values and each value's place among them, without a sort."""
    present = values.new_zeros(below, dtype=torch.bool).index_fill_(0, values.flatten(), True)
    return present.nonzero()[:, 0], (present.cumsum(0) - 1).take(values)


def spans(starts: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """The ranges from each start, joined."""
    shifts = (starts - counts.cumsum(0) + counts).repeat_interleave(counts)
    return shifts + torch.arange(len(shifts), device=shifts.device)
