"""The interface of every embedding: a translation in vector space, head + relation ≈ tail."""

from __future__ import annotations

from typing import Self

import numpy as np

from models.backend import torch
from models.base import Model
from models.context import Context
from models.errors import ModelError
from models.facts import EntityVectors, Facts
from models.weights import Weights


class Embedding(Model):
    """Learns `entities` and `relations`. With reciprocal relations, the second half of `relations` leads backwards."""

    def fit(self, facts: Facts, context: Context | None = None) -> Self:
        context = context or Context()
        if not len(facts):
            raise ModelError("This dataset has no facts to embed. Add credits or other facts first.")
        self.weights, self.notes = Weights(context.device, context.seed), []
        self.weights.keep(n_relations=[facts.n_relations])
        self._fit(facts, context)
        return self

    def _fit(self, facts: Facts, context: Context) -> None:
        raise NotImplementedError

    def steps(self) -> torch.Tensor:
        """Row r leads from a head to its tail, and row r + n_relations back again."""
        relations = self.weights["relations"].detach()
        return relations if len(relations) > self.weights["n_relations"] else torch.cat([relations, -relations])

    def vectors(self) -> EntityVectors:
        forward, backward = np.split(self.steps().numpy(force=True), 2)
        return EntityVectors(self.weights.array("entities"), forward, backward)

    def distances(self, entity: int, relation: int, backward: bool = False) -> np.ndarray:
        """How far every entity lies from entity + relation. The nearest are the likeliest tails, or heads."""
        vectors = self.vectors()
        point = vectors.entities[entity] + (vectors.backward if backward else vectors.forward)[relation]
        return np.linalg.norm(vectors.entities - point, axis=1)
