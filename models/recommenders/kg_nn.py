"""KG-NN: the MLP with an item's frozen vector from the graph among its inputs (section 4.3)."""

from __future__ import annotations

from models import settings as shared
from models.backend import torch
from models.data import TrainData
from models.recommenders.base import Abilities
from models.recommenders.mlp import MLP, PAPER, MLPSettings
from models.recommenders.parts.item_vectors import keep_item_vectors
from models.settings import setting


class KGNNSettings(MLPSettings, shared.VectorSettings):
    standardise: bool = setting(True, "Centre and scale the graph's vectors, where the paper takes them as they are.")

    presets = MLPSettings.presets | {"paper": PAPER | {"standardise": False, "embedding_model": "transe-improved"}}


class KGNN(MLP):
    Settings = KGNNSettings
    abilities = Abilities(attributes=True, new_items=True, graph=True)

    def _learn(self, data: TrainData, n_attributes: int) -> None:
        super()._learn(data, n_attributes)
        keep_item_vectors(self, data, standardise=self.settings.standardise)
        if "graph_vectors" in self.weights:
            self.weights.learn(
                "graph_columns", self.settings.dim, self.settings.width + self.settings.product, spread=0.1
            )

    def _with_graph(self, towers: torch.Tensor, graph: torch.Tensor) -> torch.Tensor:
        """Adds the part of the first layer that reads the entity vector."""
        return torch.addmm(towers, graph, self.weights["graph_columns"], alpha=self.settings.dim**-0.5)
