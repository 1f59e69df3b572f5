"""A model's tensors by name. Everything that it needs to score is here, so saving it is the same for every model."""

from __future__ import annotations

from typing import Any

import numpy as np

from models.backend import resolve_device, torch


class Weights(dict[str, "torch.Tensor"]):
    def __init__(self, device: str = "cpu", seed: int = 0) -> None:
        super().__init__()
        self.device = resolve_device(device)
        self.random = torch.Generator(self.device).manual_seed(seed)

    def tensor(self, values: Any, dtype: torch.dtype | None = None) -> torch.Tensor:
        """An array on this device. Whole numbers become int64 and fractions float32."""
        if isinstance(values, torch.Tensor):
            return values.to(self.device, dtype)
        values = np.asarray(values)
        usual = {"f": np.float32, "b": np.bool_}.get(values.dtype.kind, np.int64)
        return torch.from_numpy(np.require(values, usual, ["C", "W"])).to(self.device, dtype)

    def keep(self, **arrays: Any) -> None:
        """Store arrays that training does not change."""
        self.update({name: self.tensor(values) for name, values in arrays.items()})

    def array(self, name: str) -> np.ndarray:
        return self[name].numpy(force=True)

    def learn(self, name: str, *shape: int, spread: float = 0.0) -> None:
        """Add a tensor for the training loop to learn, drawn around zero."""
        self[name] = (torch.randn(shape, generator=self.random, device=self.device) * spread).requires_grad_()

    def learned(self) -> dict[str, torch.Tensor]:
        return {name: tensor for name, tensor in self.items() if tensor.requires_grad}

    def rows(self, name: str, rows: torch.Tensor) -> torch.Tensor:
        # Unlike tensor[rows], index_select sums its gradient in a fixed order, so a run repeats exactly.
        return self[name].index_select(0, rows.flatten()).unflatten(0, rows.shape)

    def uniform(self, *shape: int) -> torch.Tensor:
        return torch.rand(shape, generator=self.random, device=self.device)

    def integers(self, below: int, *shape: int) -> torch.Tensor:
        return torch.randint(below, shape, generator=self.random, device=self.device)

    def shuffled(self, count: int) -> torch.Tensor:
        return torch.randperm(count, generator=self.random, device=self.device)

    def dropout(self, values: torch.Tensor, share: float) -> torch.Tensor:
        return values * ((self.uniform(*values.shape) >= share) / (1 - share)) if share else values
