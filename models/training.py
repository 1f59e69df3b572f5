"""The one training loop of every iterative model."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

from models.backend import torch
from models.base import Model, require_memory
from models.context import Context, Epoch
from models.errors import ModelError

# A step's summed loss and the number of examples in it. A model that finds its gradients by hand, or updates its
# weights in closed form, yields a loss that needs no backward pass.
Steps = Iterator[tuple["torch.Tensor", int]]
_DIVERGED = 1e4  # times the first step's loss
_ADAMW: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "decoupled_weight_decay": True}
_ADAMW |= {"fused": True, "amsgrad": False, "maximize": False}


def train(
    model: Model,
    context: Context,
    epoch_steps: Callable[[], Steps],
    steps_per_epoch: int = 1,
    decay: Callable[[str], float] = lambda name: 0.0,
    prepare: Callable[[], None] = lambda: None,
    keep_best: bool = True,
) -> None:
    """Run the epochs and leave the model with the weights of the best one, or of the last if nothing validates.

    `decay` gives a weight's decay by its name. `prepare` derives what scoring needs from the weights as they stand.
    Without `keep_best`, validation is only reported.
    """
    learned = model.weights.learned()
    size = sum(tensor.nbytes for tensor in learned.values())
    require_memory(4 * size, "Training this model", "Lower dim.")
    optimizer = _Optimizer(model, steps_per_epoch, decay)
    best_score, best_weights = -math.inf, None
    seconds, first_loss, stopped = 0.0, None, False
    for number in range(1, model.settings.epochs + 1):
        started = time.perf_counter()
        total, examples = torch.zeros((), device=model.weights.device), 0
        for loss, count in epoch_steps():
            if loss.requires_grad:
                loss.backward()
            optimizer.step()
            total, examples = total + loss.detach(), examples + count
            first_loss = first_loss or total.item() / max(examples, 1)
            if stopped := context.stop():
                break
        mean_loss = total.item() / max(examples, 1)
        finite = all(tensor.detach().sum().isfinite() for tensor in learned.values())
        if not (finite and mean_loss <= _DIVERGED * max(first_loss or 0, 1)):
            raise ModelError(f"Training diverged in epoch {number}. Lower learning_rate and try again.")
        seconds += time.perf_counter() - started
        score = None
        with torch.no_grad():
            if context.validate:
                prepare()
                score = context.validate(model)
            if score is None or not keep_best:
                model.kept_epoch = number
            elif score >= best_score:
                model.kept_epoch = number
                best_score, best_weights = score, {name: tensor.clone() for name, tensor in learned.items()}
        context.on_epoch(Epoch(number, model.settings.epochs, mean_loss, score, seconds))
        if stopped:
            break
    model.weights.update({name: tensor.detach() for name, tensor in (best_weights or learned).items()})
    prepare()


def hand_back(tensor: torch.Tensor, gradient: torch.Tensor) -> None:
    """`tensor.backward(gradient)`, whose first call would spend two seconds importing sympy."""
    if tensor.is_leaf:
        tensor.grad = gradient
    else:
        (tensor.flatten() @ gradient.flatten()).backward()


class _Optimizer:
    """AdamW or SGD through torch's functional form, whose classes spend seconds importing the compiler."""

    def __init__(self, model: Model, steps_per_epoch: int, decay: Callable[[str], float]) -> None:
        self.settings = model.settings
        self.kind = getattr(model.settings, "optimizer", None)
        self.total, self.done = steps_per_epoch * model.settings.epochs, 0
        self.groups: dict[float, list[tuple[torch.Tensor, ...]]] = {}
        for name, tensor in model.weights.learned().items() if self.kind else ():
            moments = (torch.zeros_like(tensor), torch.zeros_like(tensor), tensor.new_zeros(()))
            self.groups.setdefault(decay(name), []).append((tensor, *moments))

    def step(self) -> None:
        from torch.optim.adam import adam

        for decay, group in self.groups.items():
            rate = self.settings.learning_rate * (max(1 - self.done / self.total, 0.01) if self.kind == "adam" else 1)
            touched = [entry for entry in group if entry[0].grad is not None]
            if not touched:
                continue
            tensors, means, squares, counts = (list(column) for column in zip(*touched, strict=True))
            gradients = [tensor.grad.contiguous() for tensor in tensors]
            with torch.no_grad():
                if self.kind == "sgd":
                    for tensor, gradient in zip(tensors, gradients, strict=True):
                        tensor.mul_(1 - rate * decay).sub_(gradient, alpha=rate)
                else:
                    adam(tensors, gradients, means, squares, [], counts, lr=rate, weight_decay=decay, **_ADAMW)
            for tensor in tensors:
                tensor.grad = None
        self.done += 1
