"""Network layers over a model's named weights."""

from __future__ import annotations

from models.backend import functional, torch
from models.data import WORD_BUCKETS
from models.weights import Weights

WINDOWS = (2, 3, 5)
_WORD_DIM, _FILTERS = 16, 8
TITLE_DIM = _FILTERS * len(WINDOWS)
BIAS_SCALE = 0.25
_DOUBT = 4
_PRODUCTS_PER_LOOK_UP = 32  # entries of a matrix product that cost as much as looking up one pair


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
    text = weights.rows("words", words.T) * weights.rows("word_trust", words.T)
    strongest = []
    for window in WINDOWS:
        matrix, bias = dense_weights(weights, f"window{window}")
        places = len(text) - window + 1
        # With the place first, a shifted window is a slice and needs no copy.
        first, *others = (text[at : at + places] @ part.T for at, part in enumerate(matrix.split(_WORD_DIM, 1)))
        strongest.append((sum(others, first).max(0).values + bias).relu())
    return torch.cat(strongest, 1)


def pair_products(users: torch.Tensor, items: torch.Tensor, rows: torch.Tensor, columns: torch.Tensor) -> torch.Tensor:
    """users[rows] · items[columns]. Unless few of the pairs are wanted, multiplying them all is quicker."""
    if len(users) * len(items) < _PRODUCTS_PER_LOOK_UP * columns.numel():
        return (users @ items.T).view(-1).gather(0, (rows * len(items) + columns).view(-1)).view_as(columns)
    theirs = users.index_select(0, rows)
    return torch.stack([(theirs * items.index_select(0, some)).sum(1) for some in columns])
