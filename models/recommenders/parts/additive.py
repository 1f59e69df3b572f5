"""Recommenders whose score is a sum with one term for each item of the history."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from models.backend import torch
from models.data import Interactions
from models.queries import FactPart, Query
from models.recommenders.base import Parts, Recommender, pick
from models.recommenders.parts.sparse import Sparse

_TIE_BREAK = 1e-4  # of popularity: it orders the items that the history says nothing about


class AdditiveRecommender(Recommender):
    """Reads nothing but the history, so a guest or a what-if is scored exactly as a known user is."""

    method: ClassVar[str] = "one term for each item of the history"

    def _values(self, history: Interactions) -> np.ndarray | None:
        """How much each rating that the model reads counts. By default, 1."""
        return None

    def _sources(self, inputs: Sparse, query: Query, items: torch.Tensor | None) -> dict[str, torch.Tensor]:
        """The scores by source, each (len(query), len(items)), in tensors that the caller may overwrite."""
        raise NotImplementedError

    def _terms(self, inputs: Sparse, query: Query, items: torch.Tensor) -> torch.Tensor:
        """For one history, what a value of 1 for each of its items adds to each score."""
        raise NotImplementedError

    def _by_history(self, inputs: Sparse, query: Query, items: torch.Tensor) -> torch.Tensor:
        return inputs.values[:, None] * self._terms(inputs, query, items)

    def _facts(self, inputs: Sparse, query: Query, items: torch.Tensor) -> list[list[FactPart]]:
        return []

    def _inputs(self, ratings: Interactions) -> Sparse:
        read = self._read(ratings)
        return Sparse.of(self.weights, read, self._values(read))

    def _score(self, query: Query, items: torch.Tensor | None) -> torch.Tensor:
        scores, *others = self._sources(self._inputs(query.history), query, items).values()
        for other in others:
            scores += other
        return scores.add_(pick(self.weights["liked_share"], items), alpha=_TIE_BREAK)

    def _parts(self, query: Query, items: torch.Tensor) -> Parts:
        inputs = self._inputs(query.history)
        sources = {name: part[0] for name, part in self._sources(inputs, query, items).items()}
        sources["popularity"] = _TIE_BREAK * self.weights["liked_share"][items]
        history, terms = inputs.columns.numpy(force=True), self._by_history(inputs, query, items)
        return Parts(self.method, True, sources, history, terms, self._facts(inputs, query, items))
