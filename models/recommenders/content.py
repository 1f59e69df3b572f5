"""Content-based filtering: an item scores by the facts that it shares with the liked ones."""

from __future__ import annotations

from models import settings as shared
from models.backend import torch
from models.context import Context
from models.data import NewItems, TrainData
from models.queries import FactPart, Query
from models.recommenders.base import Abilities
from models.recommenders.parts.additive import AdditiveRecommender
from models.recommenders.parts.item_facts import FactSettings, ItemFacts
from models.recommenders.parts.sparse import Sparse
from models.settings import setting


class ContentSettings(FactSettings):
    evenness: float = setting(
        0.5, "1 compares items by cosine. Less favours items with many facts.", 0, 1, main=True, sweep=(0, 1)
    )
    liked_from: float | None = shared.liked_from()


class Content(AdditiveRecommender):
    """score(u, j) = Σ f_i · f_j over the liked items i, where f holds an item's facts, weighted by rarity."""

    Settings = ContentSettings
    abilities = Abilities(new_items=True, graph=True)

    def _fit(self, data: TrainData, context: Context) -> None:
        ItemFacts.keep(self, data, by_rarity=True, evenness=self.settings.evenness)

    def _sources(self, inputs: Sparse, query: Query, items: torch.Tensor | None) -> dict[str, torch.Tensor]:
        mixes = (block.dense_columns() for _, block in inputs.blocks())
        return {"graph": ItemFacts(self).scores(mixes, items) * query.graph_weight}

    def _terms(self, inputs: Sparse, query: Query, items: torch.Tensor) -> torch.Tensor:
        return ItemFacts(self).likeness(items)[inputs.columns] * query.graph_weight

    def _facts(self, inputs: Sparse, query: Query, items: torch.Tensor) -> list[list[FactPart]]:
        return ItemFacts(self).parts(
            inputs.dense_columns() * query.graph_weight, items, self._liked(query.history).items
        )

    def _add_items(self, new: NewItems) -> None:
        ItemFacts(self).add(new)
