"""TransE (Bordes et al., 2013), trained by a softmax over shared rivals or by the paper's margin loss."""

from __future__ import annotations

from typing import Literal

from models import settings as shared
from models.context import Context
from models.embeddings.base import Embedding
from models.embeddings.descent import EmbeddingSettings
from models.embeddings.margin import fit_by_margin
from models.embeddings.softmax import fit_by_softmax
from models.facts import Facts
from models.settings import setting


class TransESettings(EmbeddingSettings):
    epochs: int = shared.epochs(15)
    learning_rate: float = shared.learning_rate(0.015)
    loss: Literal["softmax", "margin"] = setting(
        "softmax", "Softmax with reciprocal relations, or the paper's margin loss on unit vectors.", main=True
    )
    negatives: int = shared.negatives(64, "Softmax: entities that each true one is ranked against.", high=16384)
    sharpness: float = setting(3.0, "Softmax: what distances are multiplied by.", 0.1, 50, log=True, sweep=(1, 12))
    weight_decay: float = setting(0.2, "Softmax with Adam: how fast all vectors shrink.", 0, 10, sweep=(0, 0.6))

    presets = {  # noqa: RUF012
        "paper": {"loss": "margin", "sampling": "uniform", "dim": 120, "epochs": 200, "optimizer": "sgd"}
        | {"learning_rate": 0.01},
        "fast": {"epochs": 5, "learning_rate": 0.03},
        "best": {"dim": 128, "epochs": 30, "negatives": 128, "learning_rate": 0.01},
    }


class TransE(Embedding):
    Settings = TransESettings

    def _fit(self, facts: Facts, context: Context) -> None:
        (fit_by_margin if self.settings.loss == "margin" else fit_by_softmax)(self, facts, context)
