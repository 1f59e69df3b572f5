"""KG-NN without the graph: fully connected layers over a user's and an item's vectors side by side (Eq. 24-25)."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from models import settings as shared
from models.backend import functional, torch
from models.data import TrainData
from models.recommenders.base import Abilities
from models.recommenders.parts.attributes import item_attribute_vectors
from models.recommenders.parts.examples import Batch
from models.recommenders.parts.layers import (
    dense,
    dense_weights,
    learn_dense,
    pair_products,
    product_gradients,
    with_gradients,
)
from models.recommenders.parts.neural import NeuralRecommender
from models.recommenders.parts.neural_settings import NeuralSettings
from models.settings import setting

_NARROWEST = 16
_CPU_PAIRS, _CUDA_PAIRS = 1 << 14, 1 << 20  # scored at once: on the CPU, few enough to stay in its cache
PAPER: dict[str, Any] = {"dim": 100, "layers": 7, "width": 256, "negatives": 0, "batch_size": 512, "by_user": False}
PAPER |= {"epochs": 5, "optimizer": "adam-fixed", "learning_rate": 0.005, "weight_decay": 0, "dropout": 0}
PAPER |= {"hide_users": 0, "hide_items": 0, "balance": 0, "product": 0}


class MLPSettings(NeuralSettings):
    epochs: int = shared.epochs(20)
    learning_rate: float = shared.learning_rate(0.03)
    layers: int = setting(
        3, "Fully connected layers, with the one that gives the score.", 3, 9, main=True, sweep=(3, 9)
    )
    width: int = setting(64, "Width of the first layer. Each later one has half, down to 16.", 16, 1024, log=True)
    product: int = setting(
        64, "Length of a dot product of user and item that joins the score. The paper has 0.", 0, 512
    )

    presets = {"paper": PAPER, "fast": {"epochs": 8, "width": 32}, "best": {"epochs": 50}}  # noqa: RUF012


class MLP(NeuralRecommender):
    """The first layer is a user's half plus an item's half, so each is computed once and not once for each pair.

    Such layers are slow to learn a dot product. With `product`, each half has further outputs that make one directly.
    """

    Settings = MLPSettings
    abilities = Abilities(attributes=True, new_items=True)
    validation_users = 400
    steps_per_epoch = 48

    def _learn(self, data: TrainData, n_attributes: int) -> None:
        weights, settings = self.weights, self.settings
        learn_dense(weights, "user_half", (1 + n_attributes) * settings.dim, settings.width + settings.product, 2.0)
        learn_dense(weights, "item_half", 3 * settings.dim, settings.width + settings.product, 2.0)
        widths = [max(settings.width >> halvings, _NARROWEST) for halvings in range(settings.layers - 1)]
        for number, (inputs, outputs) in enumerate(pairwise([*widths, 1]), 2):
            learn_dense(weights, f"layer{number}", inputs, outputs, 2**0.5)

    def _user_tower(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        return dense(self.weights, "user_half", *inputs)

    def _item_tower(self, items: torch.Tensor, ids: torch.Tensor, training: bool) -> torch.Tensor:
        """Genres and years are few, so they pass through the layer before they are looked up."""
        weights, (matrix, bias) = self.weights, dense_weights(self.weights, "item_half")
        of_ids, of_genres, of_years = matrix.T.split(self.settings.dim)
        tables = weights["genres"] @ of_genres, torch.addmm(bias, weights["years"], of_years)
        genres, years = item_attribute_vectors(weights, items, tables)
        return years.add_(genres).addmm_(ids, of_ids)

    def _later_layers(self) -> list[tuple[torch.Tensor, torch.Tensor]]:
        return [dense_weights(self.weights, f"layer{number}") for number in range(2, self.settings.layers + 1)]

    def _halves(self, outputs: torch.Tensor) -> list[torch.Tensor]:
        """A tower's outputs for the first layer, and those for the dot product."""
        return [part.contiguous() for part in outputs.tensor_split([self.settings.width], 1)]

    def _head_loss(self, users: torch.Tensor, items: torch.Tensor, batch: Batch) -> torch.Tensor:
        """Gradients are taken block by block: a whole batch's activations cost more to allocate than to compute."""
        (users, user_factors), (items, item_factors), pairs = self._halves(users), self._halves(items), batch.pairs
        added = self.weights["offset"].expand_as(batch.targets)
        if self.settings.product:
            added = added + pair_products(pairs, user_factors, item_factors)
        halves, later = torch.cat([users, items]), [tensor for layer in self._later_layers() for tensor in layer]
        own = [tensor.detach().requires_grad_() for tensor in later]
        ends = torch.stack([pairs.rows, pairs.columns + len(users)], 1)
        gradients, slopes, total = [torch.zeros_like(each) for each in (halves, *own)], [], halves.new_zeros(())
        blocks = (each.split(2 * _block_size(halves)) for each in (ends, added, batch.targets, pairs.values))
        for rows, extra, targets, importance in zip(*blocks, strict=True):
            first = functional.embedding_bag(rows, halves.detach(), mode="sum").relu_().requires_grad_()
            logits = _through(first, list(zip(own[::2], own[1::2], strict=True))) + extra
            loss = self._errors(logits, targets) @ importance
            of_logits, of_first, *of_later = torch.autograd.grad(loss, [logits, first, *own])
            torch.ops.aten.threshold_backward(of_first, first.detach(), 0, grad_input=of_first)
            gradients[0].index_add_(0, rows[:, 0], of_first).index_add_(0, rows[:, 1], of_first)
            for gradient, more in zip(gradients[1:], of_later, strict=True):
                gradient += more
            slopes.append(of_logits)
            total += loss.detach()
        inputs = [halves, *later]
        if self.settings.product:
            inputs += [user_factors, item_factors]
            gradients += product_gradients(pairs.holding(torch.cat(slopes)), user_factors, item_factors)
        return with_gradients(total, inputs, gradients)

    def _grid(self, users: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
        """relu(x + c) = max(x, -c) + c, and the c of each layer depends on the user alone, so it is carried apart."""
        (users, user_factors), (items, item_factors) = self._halves(users), self._halves(items)
        layers, carried = self._later_layers(), [users]
        for matrix, bias in layers:
            carried.append(functional.linear(carried[-1], matrix, bias))
        logits, floors = torch.addmm(carried.pop(), user_factors, item_factors.T), [-each[:, None] for each in carried]
        pairs = _block_size(users)
        tall = max(1, pairs // max(len(items), 1))
        for top in range(0, len(users), tall):
            for left in range(0, len(items), pairs):
                values = torch.maximum(items[left : left + pairs], floors[0][top : top + tall])
                for (matrix, _), floor in zip(layers[:-1], floors[1:], strict=True):
                    values = (values @ matrix.T).clamp_min_(floor[top : top + tall])
                logits[top : top + tall, left : left + pairs] += values @ layers[-1][0][0]
        return logits

    def vectors(self) -> dict[str, np.ndarray]:
        """A user's half is added to an item's and not compared with it, so users have no place among the items."""
        return {"items": self._outputs(None).numpy(force=True)}


def _block_size(beside: torch.Tensor) -> int:
    return _CUDA_PAIRS if beside.is_cuda else _CPU_PAIRS


def _through(values: torch.Tensor, layers: list[tuple[torch.Tensor, torch.Tensor]]) -> torch.Tensor:
    """From the first layer's outputs to the logits."""
    for matrix, bias in layers[:-1]:
        values = functional.linear(values, matrix, bias).relu_()
    matrix, bias = layers[-1]
    return torch.addmv(bias, values, matrix[0])
