"""The paper's improved TransE (Algorithm 1): the margin loss and the neighbour loss take turns on shared vectors."""

from __future__ import annotations

from typing import Literal

from models import settings as shared
from models.context import Context
from models.embeddings.base import Embedding
from models.embeddings.descent import EmbeddingSettings
from models.embeddings.margin import fit_by_margin
from models.embeddings.neighbours import NeighbourLoss
from models.facts import Facts
from models.settings import setting


class TransEImprovedSettings(EmbeddingSettings):
    dim: int = shared.dim(100)
    epochs: int = shared.epochs(200)
    learning_rate: float = shared.learning_rate(0.01)
    optimizer: shared.Optimizer = setting("sgd", shared.optimizer().description)
    neighbours: int = setting(10, "Most facts that an entity is predicted from in one step.", 1, 256, log=True)
    pooling: Literal["mean", "sum"] = setting("mean", "Average those facts, or add them up as the paper's Eq. 4 does.")

    presets = {"paper": {}, "fast": {"epochs": 20}}  # noqa: RUF012


class TransEImproved(Embedding):
    Settings = TransEImprovedSettings

    def _fit(self, facts: Facts, context: Context) -> None:
        settings = self.settings
        loss = NeighbourLoss(facts, self.weights, settings.dim, settings.neighbours, settings.pooling == "mean")
        fit_by_margin(self, facts, context, loss.step)
        del self.weights["tree"]
