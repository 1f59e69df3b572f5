"""The D-KGR paper's rating model: each feature through a layer of 128, each side through one of 200, then a product."""

from __future__ import annotations

from models import settings as shared
from models.backend import torch
from models.data import TrainData
from models.recommenders.base import Abilities
from models.recommenders.parts import neural_settings as neural
from models.recommenders.parts.attributes import item_attribute_vectors
from models.recommenders.parts.layers import TITLE_DIM, dense, learn_dense, learn_title_network, title_vectors
from models.recommenders.parts.neural import NeuralRecommender
from models.settings import setting


class TwoTowerSettings(neural.NeuralSettings):
    dim: int = shared.dim(32)
    epochs: int = shared.epochs(12)
    learning_rate: float = shared.learning_rate(0.03)
    negatives: int = neural.negatives(0)
    balance: float = neural.balance(0.0)
    feature_width: int = setting(128, "Width of the layer that each feature passes through.", 8, 1024, log=True)
    width: int = setting(200, "Width of the layer that joins a user's or an item's features.", 8, 1024, log=True)

    presets = {  # noqa: RUF012
        "paper": {"hide_users": 0, "hide_items": 0},
        "fast": {"epochs": 5},
        "best": {"epochs": 25},
    }


class TwoTower(NeuralRecommender):
    Settings = TwoTowerSettings
    abilities = Abilities(attributes=True, new_items=True, ratings=True)
    steps_per_epoch = 32

    def _learn(self, data: TrainData, n_attributes: int) -> None:
        weights, settings = self.weights, self.settings
        learn_title_network(weights)
        sides = {"user": [settings.dim] * (1 + n_attributes), "item": [settings.dim] * 3 + [TITLE_DIM]}
        for side, sizes in sides.items():
            for number, size in enumerate(sizes):
                learn_dense(weights, f"{side}_feature{number}", size, settings.feature_width, 2**0.5)
            learn_dense(weights, f"{side}_tower", len(sizes) * settings.feature_width, settings.width)

    def _tower(self, side: str, inputs: list[torch.Tensor]) -> torch.Tensor:
        features = [dense(self.weights, f"{side}_feature{number}", each).relu_() for number, each in enumerate(inputs)]
        return dense(self.weights, f"{side}_tower", *features).tanh()

    def _user_tower(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        return self._tower("user", inputs)

    def _item_tower(self, items: torch.Tensor, ids: torch.Tensor, training: bool) -> torch.Tensor:
        titles = title_vectors(self.weights, self.weights["item_words"][items])
        titles = self.weights.dropout(titles, self.settings.dropout * training)
        return self._tower("item", [ids, *item_attribute_vectors(self.weights, items), titles])

    def _errors(self, logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        return (logits.sigmoid() - targets).square() if self._predicts_ratings else super()._errors(logits, targets)
