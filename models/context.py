"""What a training run is told besides its data, and what it reports as it goes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Epoch:
    number: int  # from 1
    total: int
    loss: float | None
    validation: float | None  # NDCG@10 or filtered MRR, on a fixed sample of the validation part
    seconds: float  # of training so far, without validation
    stage: str = "train"  # or "refit", when an embedding is trained again on all facts


@dataclass(frozen=True)
class Context:
    """To cancel a run, raise from `on_epoch` or `stop`."""

    seed: int = 0
    device: str = "cpu"
    on_epoch: Callable[[Epoch], None] = lambda epoch: None
    stop: Callable[[], bool] = lambda: False  # asked after each step; true ends training and keeps the best epoch
    validate: Callable[[Any], float] | None = None  # given the model; higher is better
