"""The most liked items, the same for everyone: the floor that a personal model must beat."""

from __future__ import annotations

from models import settings as shared
from models.backend import torch
from models.context import Context
from models.data import TrainData
from models.queries import Query
from models.recommenders.base import Abilities, Parts, Recommender, by_popularity, pick


class PopularSettings(shared.Settings):
    liked_from: float | None = shared.liked_from()


class Popular(Recommender):
    """An item's score is the share of users who liked it."""

    Settings = PopularSettings
    abilities = Abilities(histories=False)

    def _fit(self, data: TrainData, context: Context) -> None:
        """Every recommender counts likes, to fall back on."""

    def _score(self, query: Query, items: torch.Tensor | None) -> torch.Tensor:
        return pick(self.weights["liked_share"], items).repeat(len(query), 1)

    def _parts(self, query: Query, items: torch.Tensor) -> Parts:
        return by_popularity(self._score(query, items)[0])
