"""Non-negative matrix factorisation of the observed ratings, by projected alternating least squares."""

from __future__ import annotations

from models import settings as shared
from models.backend import torch
from models.recommenders.parts.rating_factors import RatingFactors, RatingSettings, Side, regularization


class NMFSettings(RatingSettings):
    dim: int = shared.dim(16)
    epochs: int = shared.epochs(12)
    regularization: float = regularization(0.04)

    presets = {  # noqa: RUF012
        "paper": {"dim": 15, "epochs": 50},
        "fast": {"epochs": 5},
        "best": {"dim": 48, "unrated_weight": 0.3},
    }


class NMF(RatingFactors):
    """rating = p_u · q_i, with no entry below zero"""

    Settings = NMFSettings

    def _start(self, n_users: int, n_items: int, mean: float) -> None:
        dim = self.settings.dim
        for name, trained in (("users", self.weights["known"]), ("items", self.weights["rated"])):
            drawn = self.weights.uniform(len(trained), dim) * 2 * (mean / dim) ** 0.5
            self.weights[name] = (drawn * trained[:, None]).requires_grad_()

    def _improve(self, name: str, side: Side) -> None:
        own = self.weights[name].detach()
        slope = side.slope(own)
        # An entry at zero stays there while the loss would push it below.
        own.add_(side.descent(slope, (own > 0) | (slope > 0))).clamp_(min=0)

    def _minimum(self, hessian: torch.Tensor, pull: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        from scipy.optimize import nnls

        root = torch.linalg.cholesky(hessian)
        target = torch.linalg.solve_triangular(root, pull[:, None], upper=False)[:, 0]
        vector = pull.new_tensor(nnls(root.T.numpy(force=True), target.numpy(force=True))[0])
        return vector, vector > 0
