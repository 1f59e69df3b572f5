"""Who a recommender serves well, and which items it finds."""

from typing import Any

import numpy as np

from models.evaluation.metrics import Evaluation
from models.evaluation.splits import Split

GROUPS = 4


def breakdowns(split: Split, test: Evaluation) -> dict[str, list[dict[str, Any]]]:
    """NDCG@10 by how much a user has rated, and recall@10 by how often an item was rated, both in training."""
    if not len(test.users):
        return {}
    hits = split.test.hits.of_users(test.users)
    found = (test.lists[hits.users] == hits.items[:, None]).any(axis=1)
    return {
        "activity": _by_quartile(split.train.user_counts()[test.users], test.ndcg),
        "popularity": _by_quartile(split.train.item_counts()[hits.items], found),
    }


def _by_quartile(counts: np.ndarray, values: np.ndarray) -> list[dict[str, Any]]:
    groups = np.searchsorted(np.quantile(counts, np.arange(1, GROUPS) / GROUPS), counts)
    members = (groups == group for group in np.unique(groups))
    return [
        {"group": f"{counts[own].min()}–{counts[own].max()}", "value": float(values[own].mean())} for own in members
    ]
