"""What embeddings and recommenders have in common: settings, weights and a saved state."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import psutil

from models import settings as declared
from models.errors import ModelError
from models.weights import Weights


class Model:
    Settings: ClassVar[type[declared.Settings]] = declared.Settings
    weights: Weights

    def __init__(self, settings: declared.Settings | None = None, **values: Any) -> None:
        """From a settings object, or from values such as `dim=32` and `preset="paper"`."""
        self.settings: Any = settings or self.Settings.parse(values)
        self.notes: list[str] = []  # what a user should know about this fit, in sentences
        self.kept_epoch: int | None = None

    def state(self) -> dict[str, np.ndarray]:
        return {name: np.array(self.weights.array(name), order="C") for name in self.weights}

    @classmethod
    def from_state(cls, settings: declared.Settings, state: Mapping[str, np.ndarray], device: str = "cpu") -> Self:
        model = cls(settings)
        model.weights = Weights(device)
        model.weights.keep(**state)
        return model


def require_memory(needed: float, job: str, advice: str) -> None:
    """Refuse a job of about this many bytes before it starts, if the machine does not have them."""
    free = psutil.virtual_memory().available
    if needed > free:
        raise ModelError(f"{job} needs about {needed / 1e9:.1f} GB of memory and {free / 1e9:.1f} GB is free. {advice}")
