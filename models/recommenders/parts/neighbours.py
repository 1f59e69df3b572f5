"""What the two nearest-neighbour models share."""

from __future__ import annotations

from typing import Any

import numpy as np

from models import settings as shared
from models.backend import torch
from models.data import Interactions
from models.recommenders.parts.additive import AdditiveRecommender
from models.recommenders.parts.sparse import Sparse
from models.settings import setting


def neighbours(default: int, of: str) -> Any:
    return setting(default, f"How many of the most similar {of} count.", 1, 2000, log=True, main=True, sweep=(10, 400))


class NeighbourSettings(shared.Settings):
    shrinkage: float = setting(
        0.0, "Added to the cosine's divisor, to distrust thin evidence.", 0, 1000, main=True, sweep=(0, 100)
    )
    use_values: bool = setting(True, "Compare the values of all ratings. If false, the likes alone.")
    liked_from: float | None = shared.liked_from()


class NeighbourRecommender(AdditiveRecommender):
    def _read(self, ratings: Interactions) -> Interactions:
        return ratings if self.settings.use_values else self._liked(ratings)

    def _values(self, history: Interactions) -> np.ndarray | None:
        top = np.abs(self.weights.array("scale")[:2]).max()
        return history.values / top if self.settings.use_values and top else None

    def _nearest(
        self, block: Sparse, everyone: Sparse, lengths: torch.Tensor, own_rows: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Cosines and rows of the nearest of `everyone`. `own_rows` (-1 for none) keeps a row from finding itself."""
        cosines = everyone.times(block.dense_columns()).T.contiguous()
        cosines /= torch.outer(block.lengths(), lengths).add_(self.settings.shrinkage)
        cosines[own_rows >= 0, own_rows[own_rows >= 0]] = 0
        values, rows = cosines.topk(min(self.settings.neighbours, len(everyone)), sorted=False)
        return values.clamp_(min=0), rows
