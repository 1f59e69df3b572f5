"""The settings that the neural recommenders share."""

from typing import Any

from models import settings as shared
from models.settings import setting


def negatives(default: int) -> Any:
    return shared.negatives(
        default, "Other items drawn for each liked one. With 0 it learns to predict ratings.", 0, 64
    )


def weight_decay(default: float) -> Any:
    return setting(default, "Pull of the weights toward zero in each step.", 0, 5, main=True, sweep=(0.01, 0.5))


def dropout(default: float) -> Any:
    return setting(default, "Share of each id vector and title vector that a step blanks.", 0, 0.9, sweep=(0, 0.5))


def hide_users(default: float) -> Any:
    return setting(default, "Share of users whose id a step hides, so that attributes alone can serve.", 0, 0.9)


def hide_items(default: float) -> Any:
    return setting(default, "Share of items whose id a step hides, so that unrated items can be ranked.", 0, 0.9)


def balance(default: float) -> Any:
    return setting(default, "With 0 every rating counts the same in the loss, and with 1 every user.", 0, 1)


class NeuralSettings(shared.GradientSettings):
    dim: int = shared.dim(64)
    negatives: int = negatives(4)
    weight_decay: float = weight_decay(0.1)
    dropout: float = dropout(0.3)
    hide_users: float = hide_users(0.1)
    hide_items: float = hide_items(0.15)
    batch_size: int | None = shared.batch_size("Ratings")
    by_user: bool = setting(True, "Fill a step with whole users, which is faster than with ratings drawn one by one.")
    liked_from: float | None = shared.liked_from()
    balance: float = balance(0.5)
