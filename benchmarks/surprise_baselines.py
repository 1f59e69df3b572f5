"""Fit and top-10 for all users of MovieLens 1M, against Surprise, under the `random` protocol.

    python -m benchmarks.surprise_baselines

Surprise makes a list by calling `predict` for each unseen item, which for all users takes up to an hour. That is timed
on a sample of users and scaled. The last ratio leaves it out, as if Surprise's lists were free.
"""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import print_table, timed
from benchmarks.recommenders import beside_peers, fit, ndcg, ndcg_of_scores, split_of, users_of
from models.evaluation.metrics import evaluate
from models.queries import Query
from models.ranking import top_k

SAMPLE = 30
# The factor models' settings are the best for validation RMSE of those tried. `min_k` keeps films that only a few
# neighbours rated off the top of the lists.
PEERS: dict[str, tuple[str, dict[str, Any]]] = {
    "item-knn": ("KNNBasic", {"min_k": 20, "sim_options": {"name": "cosine", "user_based": False}}),
    "user-knn": ("KNNBasic", {"min_k": 40, "sim_options": {"name": "cosine"}}),
    "svd": ("SVD", {"n_factors": 100, "n_epochs": 40, "lr_all": 0.01, "reg_all": 0.06, "random_state": 0}),
    "nmf": ("NMF", {"n_factors": 15, "n_epochs": 150, "reg_pu": 0.04, "reg_qi": 0.04, "random_state": 0}),
}


def trainset() -> Any:
    from surprise import Dataset, Reader

    train = split_of("random").train
    frame = pd.DataFrame({"user": train.users, "item": train.items, "value": train.values.astype(float)})
    return Dataset.load_from_df(frame, Reader(rating_scale=(1, 5))).build_full_trainset()


def predicted(peer: Any, users: np.ndarray, items: np.ndarray, clip: bool = True) -> np.ndarray:
    pairs = zip(users.tolist(), items.tolist(), strict=True)
    return np.array([peer.predict(user, item, clip=clip).est for user, item in pairs])


def from_factors(peer: Any, users: np.ndarray, n_items: int) -> np.ndarray:
    """The scores that `predict` would order items by, for all users at once."""
    rows = [peer.trainset.to_inner_uid(user) for user in users.tolist()]
    scores = np.zeros((len(users), n_items))
    items = [peer.trainset.to_raw_iid(item) for item in peer.trainset.all_items()]
    scores[:, items] = peer.pu[rows] @ peer.qi.T + peer.bi
    return scores


def compare(name: str, ratings: Any) -> list[object]:
    import surprise

    split, (kind, settings) = split_of("random"), PEERS[name]
    train, test = split.train, split.test
    model, our_time, _ = fit(name, split)
    our_time += timed(lambda: top_k(model, Query.of_users(np.arange(train.n_users), train)))[1]
    peer, their_fit = timed(lambda: getattr(surprise, kind)(**settings, verbose=False).fit(ratings))
    users = np.sort(np.random.default_rng(0).choice(users_of(test), SAMPLE, replace=False))
    unseen, seen = np.tile(train.item_counts() > 0, (SAMPLE, 1)), train.of_users(users)
    unseen[seen.users, seen.items] = False
    scores, (rows, items) = np.zeros(unseen.shape), np.nonzero(unseen)
    scores[rows, items], seconds = timed(lambda: predicted(peer, users[rows], items, clip=False))
    their_time, errors = their_fit + seconds * train.n_users / SAMPLE, ""
    if model.abilities.ratings:
        users = users_of(test)
        scores, held = from_factors(peer, users, train.n_items), test.ratings
        their_error = np.sqrt(np.mean((predicted(peer, held.users, held.items) - held.values) ** 2))
        errors = f"{evaluate(model, split, test).metrics['rmse']:.4f} / {their_error:.4f}"
    lists = f"{ndcg(model, split, test, users):.3f} / {ndcg_of_scores(scores, split, test, users):.3f}"
    return [
        name,
        our_time,
        their_fit,
        round(their_time),
        round(their_time / our_time),
        their_fit / our_time,
        lists,
        errors,
    ]


def main() -> None:
    ratings = trainset()
    columns = ["Model", "Ours, s", "Its fit, s", "With lists, s", "Times faster", "Than its fit alone"]
    columns += ["NDCG@10, ours / its", "RMSE, ours / its"]
    print_table("Fit and top-10 against Surprise", columns, [compare(name, ratings) for name in PEERS])


if __name__ == "__main__":
    beside_peers("benchmarks.surprise_baselines", main)
