"""Recommenders that hold one vector for each user."""

from __future__ import annotations

import numpy as np

from models.backend import torch
from models.data import Interactions
from models.queries import GUEST, Query
from models.recommenders.base import Recommender


class FactorRecommender(Recommender):
    """Keeps the trained vectors in `users`, and can fold a history into such a vector."""

    def _fold_in(self, history: Interactions) -> torch.Tensor:
        """A vector for each user of these ratings, with all else held as trained."""
        raise NotImplementedError

    def _user_vectors(self, query: Query) -> torch.Tensor:
        """A guest is folded in. A what-if moves the trained vector by fold-in(edited) - fold-in(real)."""
        tensor, guest = self.weights.tensor, query.users == GUEST
        vectors = self.weights.rows("users", tensor(query.users.clip(0)))
        if len(rows := np.flatnonzero(guest)):
            vectors[tensor(rows)] = self._fold_in(self._read(query.history.of_users(rows)))
        if query.unedited is not None and len(rows := np.flatnonzero(~guest)):
            edited, real = (self._fold_in(self._read(part.of_users(rows))) for part in (query.history, query.unedited))
            vectors[tensor(rows)] += edited - real
        return vectors
