"""Recommenders that hold one vector for each user."""

from __future__ import annotations

import numpy as np

from models.backend import torch
from models.data import Interactions
from models.queries import GUEST, Query
from models.recommenders.base import Recommender

_REMEMBERED = 16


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


class SolvedFactors(FactorRecommender):
    """A user's vector is the minimum of a convex loss, so one solver gives fold-ins and each rating's influence."""

    method = "the user's vector as a sum of each rating's influence on it"
    # The item vectors that were solved against, and the solutions by history.
    _memory: tuple[torch.Tensor, dict[tuple[bytes, bytes], tuple[torch.Tensor, torch.Tensor]]] | None = None

    def _solve(self, history: Interactions) -> tuple[torch.Tensor, torch.Tensor]:
        """For one user: the vector, and for each rating how far the vector would move back without it."""
        raise NotImplementedError

    def _solved(self, history: Interactions) -> tuple[torch.Tensor, torch.Tensor]:
        """A page asks about the same history for the list, the scores and the reasons."""
        key = (history.items.tobytes(), history.values.tobytes())
        memory = self._memory
        if memory is None or memory[0] is not self.weights["items"] or len(memory[1]) >= _REMEMBERED:
            memory = self._memory = (self.weights["items"], {})
        if key not in memory[1]:
            memory[1][key] = self._solve(history)
        return memory[1][key]

    def _fold_in(self, history: Interactions) -> torch.Tensor:
        vectors = self.weights["users"].new_zeros(history.n_users, self.weights["users"].shape[1])
        for row in np.flatnonzero(history.user_counts()):
            vectors[row] = self._solved(history.of_users(np.array([row])))[0]
        return vectors

    def _shares(self, history: Interactions, vector: torch.Tensor) -> torch.Tensor:
        """Terms that sum to the vector: each rating's influence, and an equal part of what that leaves."""
        if not len(history):
            return vector.new_zeros(0, len(vector))
        influences = self._solved(history)[1]
        return influences + (vector - influences.sum(0)) / len(history)
