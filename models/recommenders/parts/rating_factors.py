"""Matrix factorisation of the ratings' values (the D-KGR paper's Eq. 3), fitted one side at a time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from models import settings as shared
from models.backend import torch
from models.context import Context
from models.data import Interactions, NewItems, TrainData
from models.queries import Query
from models.recommenders.base import Abilities, Parts, pick
from models.recommenders.parts.factors import SolvedFactors
from models.recommenders.parts.sparse import Sparse
from models.settings import setting
from models.training import Steps, train

PRIOR_RATINGS = 30  # a vector is pulled toward zero as if it had this many more ratings, which tames rare items
_CONJUGATE_STEPS, _TINY = 3, 1e-30
_WITHOUT_VALUES = 0.2  # the weight of an unrated pair where every rating is the same


def regularization(default: float) -> Any:
    text = "Pull of each vector toward zero, for each of its ratings."
    return setting(default, text, 1e-4, 10, log=True, main=True, sweep=(default / 4, default * 4))


class RatingSettings(shared.Settings):
    unrated_weight: float | None = setting(
        None,
        "Weight of unrated pairs, as zeros. 0 predicts ratings; more ranks better. Unset, 0 if ratings have values.",
        0,
        1,
        sweep=(0, 0.5),
    )


@dataclass(frozen=True)
class Side:
    """The least-squares problems of all users, or of all items, while the other side stands still."""

    ratings: Sparse
    other: torch.Tensor
    ridge: torch.Tensor  # (rows, 1)
    unrated: float
    gram: torch.Tensor  # of the other side, times `unrated`

    def slope(self, own: torch.Tensor) -> torch.Tensor:
        """The way downhill: minus the gradient. Rows without ratings stay as they are."""
        return (self.ratings.times(self.other) - self._bend(own)) * (self.ratings.offsets.diff()[:, None] > 0)

    def descent(self, slope: torch.Tensor, free: torch.Tensor) -> torch.Tensor:
        """A few steps of conjugate gradients for every row at once, in the entries that are free."""
        residual, moved = slope * free, torch.zeros_like(slope)
        direction, size = residual.clone(), residual.square().sum(1, keepdim=True)
        for _ in range(_CONJUGATE_STEPS):
            bent = self._bend(direction).mul_(free)
            step = size / (direction * bent).sum(1, keepdim=True).clamp(min=_TINY)
            moved.addcmul_(step, direction)
            residual.addcmul_(step, bent, value=-1)
            size, before = residual.square().sum(1, keepdim=True), size
            direction = torch.addcmul(residual, size / before.clamp(min=_TINY), direction)
        return moved

    def _bend(self, own: torch.Tensor) -> torch.Tensor:
        """The loss's Hessian times `own`."""
        predicted = self.ratings.holding(self.ratings.dots(own, self.other))
        return torch.addmm(predicted.times(self.other), own, self.gram, beta=1 - self.unrated).addcmul_(self.ridge, own)


class RatingFactors(SolvedFactors):
    """rating = base + unit × (user · item). The unit makes every scale as wide as one to five stars."""

    abilities = Abilities(ratings=True)

    def __init__(self, settings: shared.Settings | None = None, **values: Any) -> None:
        super().__init__(settings, **values)
        self.abilities = Abilities(ratings=not self.settings.unrated_weight)

    def _start(self, n_users: int, n_items: int, mean: float) -> None:
        """Add `users` and `items` to the weights."""
        raise NotImplementedError

    def _base(self, data: TrainData, unrated: float) -> float:
        return min(data.scale.low, 0)

    def _improve(self, name: str, side: Side) -> None:
        """Lower the loss by changing the weight `name` in place."""
        raise NotImplementedError

    def _minimum(self, hessian: torch.Tensor, pull: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """One user's best vector, and which of its entries are free to move."""
        raise NotImplementedError

    def _read(self, ratings: Interactions) -> Interactions:
        return ratings

    def _fit(self, data: TrainData, context: Context) -> None:
        weights, ratings, scale = self.weights, data.interactions, data.scale
        unrated = self.settings.unrated_weight
        if unrated is None:
            unrated = 0.0 if scale.graded else _WITHOUT_VALUES
            if unrated:
                self.notes.append("These ratings have no values, so the model learned rated against unrated instead.")
        unit = ((scale.high - scale.low) or abs(scale.high) or 1) / 4
        weights.keep(terms=np.array([self._base(data, unrated), unit, unrated], np.float32))
        by_user = Sparse.of(weights, ratings, self._targets(ratings))
        by_item = by_user.transposed()
        self._start(len(by_user), len(by_item), by_user.values.mean().item())

        def epoch() -> Steps:
            self._improve("users", self._side(by_user, "items"))
            self._improve("items", self._side(by_item, "users"))
            errors = by_user.dots(weights["users"].detach(), weights["items"].detach()) - by_user.values
            yield errors.square().sum() * unit**2, len(ratings)

        # Validation measures ranking, which would pick an early and worse epoch for predicting ratings.
        train(self, context, epoch, keep_best=bool(unrated))

    def _targets(self, ratings: Interactions) -> np.ndarray:
        base, unit, _ = self.weights["terms"].tolist()
        return (ratings.values - base) / unit

    def _side(self, ratings: Sparse, other: str) -> Side:
        table, unrated = self.weights[other].detach(), self.weights["terms"][2].item()
        trained = table[self.weights["rated" if other == "items" else "known"]]
        ridge = self.settings.regularization * (ratings.offsets.diff()[:, None] + PRIOR_RATINGS)
        return Side(ratings, table, ridge, unrated, unrated * trained.T @ trained)

    def _score(self, query: Query, items: torch.Tensor | None) -> torch.Tensor:
        base, unit, _ = self.weights["terms"].tolist()
        return ((self._user_vectors(query) * unit) @ pick(self.weights["items"], items).T).add_(base)

    def _solve(self, history: Interactions) -> tuple[torch.Tensor, torch.Tensor]:
        side = self._side(Sparse.of(self.weights, history, self._targets(history)), "items")
        rows, targets, rated = side.other[side.ratings.columns].double(), side.ratings.values, 1 - side.unrated
        hessian = rated * rows.T @ rows + side.gram + side.ridge * torch.eye(rows.shape[1], device=rows.device)
        vector, free = self._minimum(hessian, targets.double() @ rows)
        inverse = torch.zeros_like(hessian)
        inverse[free[:, None] & free] = torch.linalg.inv(hessian[free][:, free]).flatten()
        # Sherman and Morrison's formula takes one rating out of the solved system.
        moved = rows @ inverse
        errors = (targets - rated * rows @ vector) / (1 - rated * (moved * rows).sum(1))
        return vector.float(), (errors[:, None] * moved - self.settings.regularization * vector @ inverse).float()

    def _parts(self, query: Query, items: torch.Tensor) -> Parts:
        weights, user = self.weights, self._user_vectors(query)[0]
        base, unit, _ = weights["terms"].tolist()
        usual_user, usual_item = weights["users"][weights["known"]].mean(0), weights["items"][weights["rated"]].mean(0)
        own = weights["items"][items]
        sources = {
            "taste": unit * (own - usual_item) @ (user - usual_user),
            "popularity": unit * (own - usual_item) @ usual_user,
            "profile": (base + unit * usual_item @ user).expand(len(items)),
        }
        by_history = unit * self._shares(query.history, user - usual_user) @ own.T
        return Parts(self.method, True, sources, query.history.items, by_history)

    def _add_items(self, new: NewItems) -> None:
        self._pad(len(new), "items")

    def vectors(self) -> dict[str, np.ndarray]:
        return {name: self.weights.array(name)[:, : self.settings.dim] for name in ("items", "users")}
