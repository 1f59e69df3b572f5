"""KG-BPR: BPR in which an item's frozen vector from the graph is added to its learned one (Eq. 14-15)."""

from __future__ import annotations

from dataclasses import replace

from models import settings as shared
from models.backend import torch
from models.context import Context
from models.data import NewItems, TrainData
from models.queries import Query
from models.recommenders.base import Abilities, Parts, pick
from models.recommenders.bpr import BPR, PAPER, BPRSettings
from models.recommenders.parts.item_vectors import add_item_vectors, fact_parts, keep_item_vectors
from models.settings import setting

_PACE = 0.15  # every item shares the map, so it must move more slowly than their own vectors


class KGBPRSettings(BPRSettings, shared.VectorSettings):
    graph_weight: float = setting(1.0, "Weight of the graph's vectors. 0 is plain BPR.", 0, 4, main=True, sweep=(0, 2))
    project: bool = setting(True, "Learn a linear map of the graph's vectors, where the paper adds them as they are.")
    graph_regularization: float = setting(
        2.0, "Pull of the mapped graph vectors toward zero, as a multiple of regularization.", 0, 100, sweep=(0.5, 10)
    )

    presets = BPRSettings.presets | {"paper": PAPER | {"project": False, "embedding_model": "transe-improved"}}


class KGBPR(BPR):
    """score(u, i) = p_u · (q_i + w v_i M) + b_i, where M is the identity in the paper."""

    Settings = KGBPRSettings
    abilities = Abilities(new_items=True, graph=True)

    @classmethod
    def embedding_needed(cls, settings: shared.Settings) -> tuple[str, shared.Settings] | None:
        return super().embedding_needed(settings) if getattr(settings, "graph_weight", 0) else None

    def _fit(self, data: TrainData, context: Context) -> None:
        keep_item_vectors(self, data, standardise=self.settings.project)
        if self.settings.project and "graph_vectors" in self.weights:
            self.weights["projection"] = self.weights["graph_vectors"].new_zeros((self.settings.dim,) * 2)
            self.weights["projection"].requires_grad_()
        super()._fit(data, context)

    def _projected(self, vectors: torch.Tensor, graph_weight: float) -> torch.Tensor:
        weight = self.settings.graph_weight * graph_weight
        return vectors @ (self.weights["projection"] * (_PACE * weight)) if self.settings.project else vectors * weight

    def _restraint(self, source: str) -> float:
        return self.settings.graph_regularization if source == "graph" else 1.0

    def _item_parts(self, items: torch.Tensor | None, graph_weight: float) -> dict[str, torch.Tensor]:
        parts = super()._item_parts(items, graph_weight)
        if "graph_vectors" in self.weights:
            parts["graph"] = self._projected(pick(self.weights["graph_vectors"], items), graph_weight)
        return parts

    def _parts(self, query: Query, items: torch.Tensor) -> Parts:
        parts, user = super()._parts(query, items), self._user_vectors(query)[0]
        facts = fact_parts(
            self.weights, items, parts.history, lambda item, shares: self._projected(shares, query.graph_weight) @ user
        )
        return replace(parts, facts=facts)

    def _add_items(self, new: NewItems) -> None:
        super()._add_items(new)
        add_item_vectors(self.weights, new)
