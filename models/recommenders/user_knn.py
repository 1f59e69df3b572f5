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
    method = "leave one out, with the rest of the score shared equally"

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

    def _by_history(self, inputs: Sparse, query: Query, items: torch.Tensor) -> torch.Tensor:
        """An item counts mostly by deciding who the neighbours are, so they are found again without each one."""
        (by_user, by_item), lengths = self._matrices(), self.weights["lengths"]
        score, ratings = self._sources(inputs, query, items)["taste"], by_item.take(items).dense_columns()
        overlaps, size = by_user.times(inputs.dense_columns()).T, inputs.values.square().sum()
        falls = score.repeat(len(inputs.values), 1)
        for rows, raters in by_item.take(inputs.columns).blocks():
            left_out = inputs.values[rows, None]
            divisors = (size - left_out.square()).clamp(min=1e-6).sqrt() * lengths + self.settings.shrinkage
            cosines = (overlaps - left_out * raters.dense_columns().T) / divisors
            cosines[:, self.weights.tensor(query.users[query.users >= 0])] = 0
            cosines, nearest = cosines.topk(min(self.settings.neighbours, len(by_user)), sorted=False)
            falls[rows] -= (cosines.clamp(min=0)[:, :, None] * ratings[nearest]).mean(1)
        return falls + (score - falls.sum(0)) / len(falls)

    def _add_items(self, new: NewItems) -> None:
        offsets = self.weights["by_item.offsets"]
        self.weights["by_item.offsets"] = torch.cat([offsets, offsets[-1].expand(len(new))])
