"""Network layers over a model's named weights."""

from __future__ import annotations

from typing import Any

from models.backend import functional, torch
from models.data import WORD_BUCKETS
from models.recommenders.parts.sparse import Sparse
from models.weights import Weights

WINDOWS = (2, 3, 5)
_WORD_DIM, _FILTERS = 16, 8
TITLE_DIM = _FILTERS * len(WINDOWS)
BIAS_SCALE = 0.25
_DOUBT = 4


def learn_dense(weights: Weights, name: str, inputs: int, outputs: int, spread: float = 1.0) -> None:
    weights.learn(f"{name}.weight", outputs, inputs, spread=spread)
    weights.learn(f"{name}.bias", outputs)


def dense_weights(weights: Weights, name: str) -> tuple[torch.Tensor, torch.Tensor]:
    """A layer's matrix and bias. They are stored enlarged, so one learning rate suits both them and the id vectors."""
    matrix = weights[f"{name}.weight"]
    return matrix * matrix.shape[1] ** -0.5, weights[f"{name}.bias"] * BIAS_SCALE


def dense(weights: Weights, name: str, *inputs: torch.Tensor) -> torch.Tensor:
    """A fully connected layer over its inputs side by side."""
    return functional.linear(torch.cat(inputs, -1) if len(inputs) > 1 else inputs[0], *dense_weights(weights, name))


def trust(counts: torch.Tensor) -> torch.Tensor:
    """A factor for the vector of a word or an entity that this many rated items have.

    One that a single item has would only repeat its id, and teach nothing about items that nobody has rated.
    """
    return ((counts - 1).clamp(min=0) / (counts + _DOUBT))[:, None]


def learn_title_network(weights: Weights) -> None:
    words = weights["item_words"][weights["rated"]]
    weights["word_trust"] = trust(words[words > 0].bincount(minlength=WORD_BUCKETS))
    weights.learn("words", WORD_BUCKETS, _WORD_DIM, spread=0.01)
    for window in WINDOWS:
        learn_dense(weights, f"window{window}", window * _WORD_DIM, _FILTERS)


def title_vectors(weights: Weights, words: torch.Tensor) -> torch.Tensor:
    """The text CNN of D-KGR's Eq. 11-12: each filter's strongest response along a title."""
    text = (weights.rows("words", words) * weights.rows("word_trust", words)).flatten(1)
    strongest = []
    for window in WINDOWS:
        matrix, bias = dense_weights(weights, f"window{window}")
        spare = text.shape[1] - matrix.shape[1]
        # A copy of the filters at each place makes one wide product, which beats many narrow ones.
        placed = torch.cat([functional.pad(matrix, (at, spare - at)) for at in range(0, spare + 1, _WORD_DIM)])
        strongest.append(((placed @ text.T).unflatten(0, (-1, _FILTERS)).max(0).values.T + bias).relu())
    return torch.cat(strongest, 1)


def pair_products(pairs: Sparse, users: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
    """As `Sparse.dots`, which takes no repeated pair. Each product is the slope of `times` in that pair's value."""
    values = torch.zeros_like(pairs.values, requires_grad=True)
    total = pairs.holding(values).times(items.detach()).flatten() @ users.detach().flatten()
    return torch.autograd.grad(total, values)[0]


def product_gradients(slopes: Sparse, users: torch.Tensor, items: torch.Tensor) -> list[torch.Tensor]:
    """For both sides of `pair_products`, from the loss's slope in each product. No vector is copied for each pair."""
    return [slopes.times(items.detach()), slopes.transposed().times(users.detach())]


def with_gradients(value: torch.Tensor, inputs: list[torch.Tensor], gradients: list[Any]) -> torch.Tensor:
    """A loss of this value, whose backward pass hands each input its gradient."""
    linear = torch.stack(
        [each.flatten() @ gradient.flatten() for each, gradient in zip(inputs, gradients, strict=True)]
    )
    return value + (linear - linear.detach()).sum()
