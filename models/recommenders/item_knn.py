"""Item-based collaborative filtering: an item scores by its cosine to the items of the history."""

from __future__ import annotations

from models.backend import functional, torch
from models.context import Context
from models.data import NewItems, TrainData
from models.queries import Query
from models.recommenders.base import pick
from models.recommenders.parts.neighbours import NeighbourRecommender, NeighbourSettings, neighbours
from models.recommenders.parts.sparse import Sparse


class ItemKNNSettings(NeighbourSettings):
    neighbours: int = neighbours(120, "items")

    presets = {"paper": {"neighbours": 40}}  # noqa: RUF012


class ItemKNN(NeighbourRecommender):
    """score(u, j) = Σ r_ui cos(i, j), over the items i of the history that are among j's nearest."""

    Settings = ItemKNNSettings

    def _fit(self, data: TrainData, context: Context) -> None:
        raters = self._inputs(data.interactions).transposed()
        lengths, own = raters.lengths(), torch.arange(len(raters), device=self.weights.device)
        found = []
        for rows, block in raters.blocks():
            context.stop()  # lets the run be cancelled; there is no earlier epoch to settle for
            found.append(self._nearest(block, raters, lengths, own[rows]))
        self.weights["cosines"], self.weights["nearest"] = (torch.cat(part) for part in zip(*found, strict=True))

    def _sources(self, inputs: Sparse, query: Query, items: torch.Tensor | None) -> dict[str, torch.Tensor]:
        nearest, cosines = pick(self.weights["nearest"], items), pick(self.weights["cosines"], items)
        scores = cosines.new_empty(len(inputs), len(nearest))
        for rows, block in inputs.blocks():
            scores[rows] = functional.embedding_bag(
                nearest, block.dense_columns(), mode="sum", per_sample_weights=cosines
            ).T
        return {"taste": scores}

    def _terms(self, inputs: Sparse, query: Query, items: torch.Tensor) -> torch.Tensor:
        cosines = self.weights["cosines"][items]
        spread = cosines.new_zeros(len(items), self.n_items).scatter_(1, self.weights["nearest"][items], cosines)
        return spread[:, inputs.columns].T

    def _add_items(self, new: NewItems) -> None:
        self._pad(len(new), "cosines", "nearest")
