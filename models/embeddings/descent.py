"""Gradients found by hand, so that a step costs what its batch costs and not what the whole table does."""

from __future__ import annotations

from typing import Any, Literal

from models import settings as shared
from models.backend import torch
from models.settings import setting
from models.weights import Weights

_LEAST_BATCH = 256
_LEAST_STEPS = 32


class EmbeddingSettings(shared.GradientSettings):
    dim: int = shared.dim(64)
    batch_size: int | None = shared.batch_size("Facts")
    regularization: float = setting(0.0, "Pull of each vector toward zero, each time it is used.", 0, 1)
    margin: float = setting(1.0, "Margin loss: how much nearer a true fact should be than a false one.", 0.01, 20)
    sampling: Literal["bernoulli", "uniform"] = setting(
        "bernoulli", "Margin loss: corrupt the end that is less likely to give a true fact, or either end alike."
    )


class Descent:
    """Takes a gradient row by row. Plain SGD applies it at once; for Adam it is summed for the training loop."""

    def __init__(self, weights: Weights, settings: EmbeddingSettings) -> None:
        self.weights = weights
        self.settings: Any = settings  # each loss reads its own model's
        self.at_once = settings.optimizer == "sgd"
        self.sums = {} if self.at_once else {name: torch.zeros_like(table) for name, table in weights.learned().items()}

    def batch_size(self, n_facts: int) -> int:
        """SGD stays near the paper's one fact at a time. Adam moves every row, so its batch grows with the table."""
        worth_a_step = max(4 * _LEAST_BATCH, len(self.weights["entities"]) // 4)
        usual = _LEAST_BATCH if self.at_once else max(_LEAST_BATCH, min(worth_a_step, n_facts // _LEAST_STEPS))
        return self.settings.batch_size or usual

    def add(self, name: str, rows: torch.Tensor, values: torch.Tensor) -> None:
        """Row rows[i] has the gradient values[i]."""
        # Given an `alpha`, torch would leave its parallel path.
        self._target(name).index_add_(0, rows.flatten(), self._scaled(values).flatten(0, -2))

    def spread(self, name: str, rows: torch.Tensor, shares: torch.Tensor, values: torch.Tensor) -> None:
        """Row rows[i, j] has the gradient shares[i, j] * values[i]. A sparse product never forms those terms."""
        target = self._target(name)
        sources = torch.arange(len(rows), device=rows.device)[:, None].expand_as(rows)
        cells, size = torch.stack([rows, sources]).view(2, -1), (len(target), len(rows))
        terms = torch.sparse_coo_tensor(cells, self._scaled(shares).flatten(), size, check_invariants=False)
        target.addmm_(terms, values)

    def _target(self, name: str) -> torch.Tensor:
        table = self.weights[name]
        if self.at_once:
            return table.detach()
        if table.grad is None:
            table.grad = self.sums[name].zero_()
        return self.sums[name]

    def _scaled(self, gradient: torch.Tensor) -> torch.Tensor:
        return gradient * -self.settings.learning_rate if self.at_once else gradient
