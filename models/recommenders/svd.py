"""Funk's "SVD": factors and biases fitted to the observed ratings, here by alternating least squares."""

from __future__ import annotations

from models import settings as shared
from models.backend import torch
from models.data import NewItems, TrainData
from models.recommenders.parts.rating_factors import RatingFactors, RatingSettings, Side, regularization

# A user is [p, b, 1] and an item [q, 1, b], so their product holds both biases.
_ONES = {"users": -1, "items": -2}


class SVDSettings(RatingSettings):
    dim: int = shared.dim(30)
    epochs: int = shared.epochs(12)
    regularization: float = regularization(0.06)

    presets = {  # noqa: RUF012
        "paper": {"dim": 100, "epochs": 20},
        "fast": {"dim": 14, "epochs": 5},
        "best": {"dim": 62, "unrated_weight": 0.3},
    }


class SVD(RatingFactors):
    """rating = mean + b_u + b_i + p_u · q_i"""

    Settings = SVDSettings

    def _base(self, data: TrainData, unrated: float) -> float:
        return super()._base(data, unrated) if unrated else float(data.interactions.values.mean(dtype=float))

    def _start(self, n_users: int, n_items: int, mean: float) -> None:
        self.weights.learn("users", n_users, self.settings.dim + 2)
        self.weights.learn("items", n_items, self.settings.dim + 2, spread=0.1)
        self.weights["items"].detach().mul_(self.weights["rated"][:, None])[:, _ONES["users"]] = 0
        for name, column in _ONES.items():
            self.weights[name].detach()[:, column] = 1

    def _improve(self, name: str, side: Side) -> None:
        own = self.weights[name].detach()
        free = torch.ones_like(own[0])
        free[_ONES[name]] = 0
        own += side.descent(side.slope(own), free)

    def _minimum(self, hessian: torch.Tensor, pull: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        vector, free = torch.ones_like(pull), torch.arange(len(pull), device=pull.device) < len(pull) - 1
        vector[:-1] = torch.linalg.solve(hessian[:-1, :-1], pull[:-1] - hessian[:-1, -1])
        return vector, free

    def _add_items(self, new: NewItems) -> None:
        super()._add_items(new)
        self.weights["items"][:, _ONES["items"]] = 1
