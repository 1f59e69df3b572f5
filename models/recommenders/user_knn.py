"""User-based collaborative filtering, with the cosine of the D-KGR paper's Eq. 1."""

from __future__ import annotations

from models.backend import torch
from models.context import Context
from models.data import NewItems, TrainData
from models.queries import Query
from models.recommenders.parts.neighbours import NeighbourRecommender, NeighbourSettings, neighbours
from models.recommenders.parts.sparse import Sparse


class UserKNNSettings(NeighbourSettings):
    neighbours: int = neighbours(70, "users")


class UserKNN(NeighbourRecommender):
    """score(u, j) = the mean of cos(u, v) r_vj over u's nearest users v, who are found when u asks."""

    Settings = UserKNNSettings
    method = "each item's part in the likeness to the nearest users"

    def _fit(self, data: TrainData, context: Context) -> None:
        ratings = self._inputs(data.interactions)
        ratings.store(self.weights, "by_user")
        ratings.transposed().store(self.weights, "by_item")
        self.weights["lengths"] = ratings.lengths()

    def _matrices(self) -> tuple[Sparse, Sparse]:
        by_user = Sparse.stored(self.weights, "by_user", self.n_items)
        return by_user, Sparse.stored(self.weights, "by_item", len(by_user))

    def _sources(self, inputs: Sparse, query: Query, items: torch.Tensor | None) -> dict[str, torch.Tensor]:
        (by_user, by_item), users = self._matrices(), self.weights.tensor(query.users)
        raters = by_item.take(items)
        scores = inputs.values.new_empty(len(inputs), len(raters))
        for rows, block in inputs.blocks():
            cosines, nearest = self._nearest(block, by_user, self.weights["lengths"], users[rows])
            votes = cosines.new_zeros(len(by_user), len(block)).scatter_(0, nearest.T, cosines.T / cosines.shape[1])
            scores[rows] = raters.times(votes).T
        return {"taste": scores}

    def _terms(self, inputs: Sparse, query: Query, items: torch.Tensor) -> torch.Tensor:
        (by_user, by_item), lengths = self._matrices(), self.weights["lengths"]
        cosines, nearest = (
            part[0] for part in self._nearest(inputs, by_user, lengths, self.weights.tensor(query.users))
        )
        divisors = (inputs.lengths() * lengths[nearest] + self.settings.shrinkage) * len(nearest)
        votes = torch.zeros_like(lengths).index_put_((nearest,), (cosines > 0) / divisors)
        return by_item.take(inputs.columns).times(votes[:, None] * by_item.take(items).dense_columns())

    def _add_items(self, new: NewItems) -> None:
        offsets = self.weights["by_item.offsets"]
        self.weights["by_item.offsets"] = torch.cat([offsets, offsets[-1].expand(len(new))])
