"""Ranking metrics against the full catalogue, with 95% intervals over users."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from models.backend import torch
from models.data import Interactions, UserAttributes
from models.evaluation.splits import HeldOut, Split
from models.queries import Query
from models.ranking import best_of, columns_of, scored_blocks
from models.recommenders.base import Recommender

CUTOFFS = (10, 50, 100)
# Users times items grows with the square of the data, so beyond this many pairs a sample of the users is measured.
MOST_PAIRS, LEAST_USERS = 250_000_000, 2000
METRIC_HELP = {
    "ndcg": "How near the top the held-out liked items are. 1 is a perfect list.",
    "precision": "The share of a list that the user went on to like.",
    "recall": "The share of the user's held-out liked items that the list finds.",
    "f1": "The harmonic mean of a user's precision and recall.",
    "map": "Precision at each hit, divided by the list's length or the number of items to find if that is smaller.",
    "coverage": "The share of the catalogue that appears in anyone's list.",
    "novelty": "How little known the listed items are, in bits. Each bit halves the share of users who rated them.",
    "popularity": "Popularity bias: the share of users who rated a listed item, on average.",
    "auc": "The chance that a held-out liked item outscores another unseen item. 0.5 is a coin toss.",
    "rmse": "The typical error of a predicted rating, in the rating's own units.",
    "mrr": "The mean of 1 / rank of the true entity, with other true answers set aside.",
    "mean_rank": "The mean rank of the true entity. Lower is better.",
    "hits": "How often the true entity is among the first few.",
}


@dataclass(frozen=True)
class Evaluation:
    """Empty when the part holds nothing to find."""

    metrics: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    users: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # those with a hit to find
    ndcg: np.ndarray = field(default_factory=lambda: np.empty(0))  # their NDCG@10
    lists: np.ndarray = field(default_factory=lambda: np.empty((0, 10), np.int64))  # their top 10; -1 pads


def interval(values: np.ndarray) -> tuple[float, float]:
    """The 95% normal interval of a mean. Given two runs' per-user differences, it is the paired test."""
    margin = 1.96 * values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else 0.0
    return float(values.mean() - margin), float(values.mean() + margin)


def list_metrics(lists: np.ndarray, hits: Interactions, k: int) -> dict[str, np.ndarray]:
    """Per-user metrics at k. Row u of `lists` belongs to user u of `hits`, who has at least one."""
    lists = lists[:, :k]
    wanted = hits.users.astype(np.int64) * hits.n_items + hits.items
    listed = np.arange(len(lists))[:, None] * hits.n_items + lists
    found = (wanted[np.searchsorted(wanted, listed).clip(max=len(wanted) - 1)] == listed) & (lists >= 0)
    n_found, n_wanted = found.sum(axis=1), hits.user_counts()
    ranks, findable = np.arange(1, lists.shape[1] + 1), np.minimum(n_wanted, k)
    gains = 1 / np.log2(np.arange(k) + 2)
    return {
        f"ndcg@{k}": (found * gains[: len(ranks)]).sum(axis=1) / np.cumsum(gains)[findable - 1],
        f"precision@{k}": n_found / k,
        f"recall@{k}": n_found / n_wanted,
        f"f1@{k}": 2 * n_found / (k + n_wanted),
        f"map@{k}": (found * found.cumsum(axis=1) / ranks).sum(axis=1) / findable,
    }


def validator(
    train: Interactions, part: HeldOut, attributes: UserAttributes | None, n_users: int, metric: str = "ndcg@10"
) -> Callable[[Recommender], float] | None:
    """A quick measure for each epoch, on a fixed sample of the part's users."""
    users = np.flatnonzero(part.hits.user_counts())
    if not len(users):
        return None
    users = fixed_sample(users, n_users)
    query, hits, k = Query.of_users(users, train, attributes), part.hits.of_users(users), int(metric.split("@")[1])

    def validate(model: Recommender) -> float:
        blocks = scored_blocks(model, query, query.history, part.among)
        lists = np.concatenate([best_of(scores, min(k, scores.shape[1]), part.among)[0] for _, scores in blocks])
        return float(list_metrics(lists, hits, k)[metric].mean())

    return validate


def evaluate(model: Recommender, split: Split, part: HeldOut, attributes: UserAttributes | None = None) -> Evaluation:
    """Rank every candidate for each user of the part. Training ratings are hidden, and in the test validation's too."""
    hit_counts = part.hits.user_counts()
    if not hit_counts.any():
        return Evaluation(counts={"users": 0, "skipped_ratings": part.skipped})
    users = np.flatnonzero(part.ratings.user_counts() if model.abilities.ratings else hit_counts)
    candidates = model.n_items if part.among is None else len(part.among)
    if np.count_nonzero(hit_counts) > (most := max(LEAST_USERS, MOST_PAIRS // candidates)):
        users = fixed_sample(np.flatnonzero(hit_counts), most)
    query = Query.of_users(users, split.train, attributes)
    hidden = query.history.joined(split.valid.ratings.of_users(users)) if part is split.test else query.history
    columns = columns_of(part.among, model.n_items)
    personal = model.personal(query)
    blocks, aucs, errors = [], [], []
    for rows, scores in scored_blocks(model, query, hidden, part.among):
        blocks.append(best_of(scores, min(CUTOFFS[-1], scores.shape[1]), part.among)[0])
        plain, held = scores.numpy(force=True), part.ratings.of_users(users[rows])
        aucs.append(_auc(plain, part.hits.of_users(users[rows]), columns))
        predicted = plain[held.users, columns[held.items]].clip(split.scale.low, split.scale.high)
        errors.append((predicted - held.values)[personal[rows][held.users]])
    ranked = hit_counts[users] > 0
    users, lists = users[ranked], np.concatenate(blocks)[ranked]
    hits = part.hits.of_users(users)
    per_user = {name: values for k in CUTOFFS for name, values in list_metrics(lists, hits, k).items()}
    top = np.pad(lists[:, :10], ((0, 0), (0, max(0, 10 - lists.shape[1]))), constant_values=-1)
    per_user |= {"auc": np.concatenate(aucs)[ranked], **_familiarity(top, split.train)}
    metrics = {name: float(values.mean()) for name, values in per_user.items()}
    metrics["coverage@10"] = len(np.unique(top[top >= 0])) / int((columns >= 0).sum())
    if model.abilities.ratings and split.scale.graded and len(error := np.concatenate(errors)):
        metrics["rmse"] = float(np.sqrt(np.mean(np.square(error, dtype=np.float64))))
    counts = {"users": len(users), "skipped_ratings": part.skipped, "fallback_users": int((~personal[ranked]).sum())}
    if left_out := int(np.count_nonzero(hit_counts)) - len(users):
        counts["users_not_sampled"] = left_out
    intervals = {name: interval(values) for name, values in per_user.items()}
    return Evaluation(metrics, intervals, counts, users, per_user["ndcg@10"], top)


def fixed_sample(rows: np.ndarray, count: int) -> np.ndarray:
    """The same for every model, so that runs can be compared."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:count])


def _auc(scores: np.ndarray, hits: Interactions, columns: np.ndarray) -> np.ndarray:
    """Mann-Whitney's statistic for each row, from the mid-ranks of its hits among all that is not hidden."""
    n_hits = hits.user_counts()
    places = np.arange(len(hits)) - hits.offsets[hits.users]
    padded = np.full((len(scores), n_hits.max() + 1), -np.inf, np.float32)
    padded[hits.users, places] = scores[hits.users, columns[hits.items]]
    ordered, wanted = torch.from_numpy(np.sort(scores, axis=1)), torch.from_numpy(padded)
    below, up_to = (torch.searchsorted(ordered, wanted, right=right).numpy() for right in (False, True))
    n_hidden = up_to[:, -1]
    mid_ranks = (below + up_to + 1)[hits.users, places] / 2 - n_hidden[hits.users]
    wins = np.bincount(hits.users, mid_ranks, len(scores)) - n_hits * (n_hits + 1) / 2
    pairs = n_hits * (scores.shape[1] - n_hidden - n_hits)
    return np.where(pairs > 0, wins / pairs.clip(1), 0.5)


def _familiarity(lists: np.ndarray, train: Interactions) -> dict[str, np.ndarray]:
    raters, n_users = train.item_counts()[lists], np.count_nonzero(train.user_counts())
    weights = (lists >= 0) / (lists >= 0).sum(axis=1, keepdims=True).clip(1)
    return {
        "novelty@10": (weights * -np.log2(raters.clip(1) / n_users)).sum(axis=1),
        "popularity@10": (weights * raters / n_users).sum(axis=1),
    }
