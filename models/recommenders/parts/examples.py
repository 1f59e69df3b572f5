"""Batches of (user, item, target) for the networks, with each user and item named once."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.backend import torch
from models.data import Interactions
from models.weights import Weights


@dataclass(frozen=True)
class Batch:
    """Pair [k, n] is (users[rows[n]], items[columns[k, n]]). Those with k = 0 were rated, and the others drawn."""

    users: torch.Tensor
    items: torch.Tensor
    rows: torch.Tensor
    columns: torch.Tensor
    targets: torch.Tensor
    importance: torch.Tensor  # 0 where a drawn item is one of the user's own


class Examples:
    def __init__(
        self, weights: Weights, ratings: Interactions, targets: np.ndarray, negatives: int, size: int, balance: float
    ) -> None:
        self.weights, self.ratings, self.negatives, self.size = weights, ratings, negatives, size
        self.users, self.items, self.targets = map(weights.tensor, (ratings.users, ratings.items, targets))
        importance = ratings.user_counts()[ratings.users] ** -float(balance)
        self.importance = weights.tensor(importance / importance.mean())
        self.pairs = self.users * ratings.n_items + self.items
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
        users = self.users[chosen]
        drawn = self.rated[self.weights.integers(len(self.rated), len(chosen), self.negatives)]
        pairs = users[:, None] * self.ratings.n_items + drawn
        counted = self.pairs.take(torch.searchsorted(self.pairs, pairs).clamp_(max=len(self.pairs) - 1)) != pairs
        users, rows = distinct(users, self.ratings.n_users)
        items, columns = distinct(torch.cat([self.items[chosen][None], drawn.T]), self.ratings.n_items)
        targets = torch.cat([self.targets[chosen][None], self.targets.new_zeros(drawn.T.shape)])
        importance = torch.cat([counted.new_ones(1, len(chosen)), counted.T]) * self.importance[chosen]
        return Batch(users, items, rows, columns, targets, importance)


def distinct(values: torch.Tensor, below: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The distinct values and each value's place among them, without a sort."""
    present = values.new_zeros(below, dtype=torch.bool).index_fill_(0, values.flatten(), True)
    return present.nonzero()[:, 0], (present.cumsum(0) - 1).take(values)


def spans(starts: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """The ranges from each start, joined."""
    shifts = (starts - counts.cumsum(0) + counts).repeat_interleave(counts)
    return shifts + torch.arange(len(shifts), device=shifts.device)
