"""From scores to lists: hiding what was rated and taking the best, a block of users at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from models.backend import torch
from models.data import Interactions
from models.queries import Query
from models.recommenders.base import Recommender

_BLOCK_SCORES = 1 << 21
_FOLDS = 16


@dataclass(frozen=True)
class Lists:
    """The best items for each row of a query. A row with too few candidates ends in -1, which `row` leaves out."""

    items: np.ndarray
    scores: np.ndarray

    def row(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        real = self.items[number] >= 0
        return self.items[number][real], self.scores[number][real]


def top_k(
    model: Recommender, query: Query, k: int = 10, hidden: Interactions | None = None, among: ArrayLike | None = None
) -> Lists:
    """The k best of `among` (default: all). `hidden` has a row for each of the query's, by default its history."""
    among = None if among is None else np.unique(np.asarray(among, np.int64))
    k = min(k, model.n_items if among is None else len(among))
    items, scores = np.full((len(query), k), -1), np.full((len(query), k), -np.inf, np.float32)
    if k > 0:
        for rows, block in scored_blocks(model, query, query.history if hidden is None else hidden, among):
            items[rows], scores[rows] = best_of(block, k, among)
    return Lists(items, scores)


def scored_blocks(
    model: Recommender, query: Query, hidden: Interactions, among: np.ndarray | None
) -> Iterator[tuple[np.ndarray, torch.Tensor]]:
    """Row numbers of the query and their scores, in which hidden items are minus infinity."""
    tensor = model.weights.tensor
    candidates = None if among is None else tensor(among)
    columns = columns_of(among, model.n_items)
    size = max(128, _BLOCK_SCORES // (model.n_items if among is None else len(among)))
    for start in range(0, len(query), size):
        rows = np.arange(start, min(start + size, len(query)))
        scores = model.score_tensor(query.take(rows), candidates).contiguous()
        span = slice(hidden.offsets[start], hidden.offsets[rows[-1] + 1])
        where = columns[hidden.items[span]]
        cells = (hidden.users[span].astype(np.int64) - start) * scores.shape[1] + where
        scores.view(-1).index_fill_(0, tensor(cells if among is None else cells[where >= 0]), -np.inf)
        yield rows, scores


def columns_of(among: np.ndarray | None, n_items: int) -> np.ndarray:
    """Each item's place among the candidates, or -1."""
    columns = np.full(n_items, -1)
    columns[slice(None) if among is None else among] = np.arange(n_items if among is None else len(among))
    return columns


def best_of(scores: torch.Tensor, k: int, among: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """Items and scores of each row's k best, with -1 for an item that is hidden."""
    width = scores.shape[1] // _FOLDS
    if width > 4 * k:
        # The k best lie in the k groups with the highest maxima, and taking maxima is far cheaper than selecting.
        groups = scores[:, : width * _FOLDS].unflatten(1, (_FOLDS, width)).amax(1).topk(k, sorted=False).indices
        places = torch.arange(scores.shape[1], device=scores.device)
        members = (groups[:, :, None] + places[:_FOLDS] * width).flatten(1)
        members = torch.cat([members, places[width * _FOLDS :].expand(len(scores), -1)], dim=1)
        values, chosen = scores.gather(1, members).topk(k)
        chosen = members.gather(1, chosen)
    else:
        values, chosen = scores.topk(k)
    best, columns = values.numpy(force=True), chosen.numpy(force=True)
    return np.where(best > -np.inf, columns if among is None else among[columns], -1), best
