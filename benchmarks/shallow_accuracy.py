"""Test accuracy of the recommenders that are not neural, on MovieLens 1M with credits, at default settings.

python -m benchmarks.shallow_accuracy [defaults] [recbole] [paper] [cold-items] [cold-splits] [guests]
"""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.common import print_table, timed
from benchmarks.recommenders import fit, ndcg, ndcg_of_scores, split_of, users_of
from models.evaluation.metrics import evaluate

SHALLOW = ["popular", "content", "user-knn", "item-knn", "svd", "nmf", "bpr", "kg-bpr", "ease", "kg-ease"]
EASE_PENALTIES = (400, 600, 800, 1200)


def tested(protocol: str, name: str, **settings: Any) -> tuple[str, float]:
    split = split_of(protocol)
    label = " ".join([name, *(f"{key}={value}" for key, value in settings.items())])
    return f"`{label}`", ndcg(fit(name, split, **settings)[0], split, split.test)


def compared(title: str, rows: list[tuple[str, float]]) -> None:
    table = [(label, f"{value:.4f}", value / rows[0][1]) for label, value in rows]
    print_table(title, ["Model", "NDCG@10", "Times the first"], table)


def defaults() -> None:
    split, rows = split_of("random"), []
    for name, preset in [*((name, "default") for name in SHALLOW), ("svd", "best"), ("nmf", "best")]:
        model, seconds, embedding = fit(name, split, preset=preset)
        result, evaluation = timed(lambda model=model: evaluate(model, split, split.test))
        metrics = [result.metrics.get(key, "") for key in ("ndcg@10", "recall@10", "auc", "coverage@10", "rmse")]
        label = f"`{name}`" + (f", `{preset}`" if preset != "default" else "")
        rows.append([label, *metrics, f"{seconds:.1f}" + f" + {embedding:.1f}" * bool(embedding), f"{evaluation:.1f}"])
    columns = ["Model", "NDCG@10", "Recall@10", "AUC", "Coverage", "RMSE", "Fit + embedding, s", "Evaluation, s"]
    print_table("The random protocol", columns, rows)


def recbole() -> None:
    split = split_of("recbole")
    tuned = max(EASE_PENALTIES, key=lambda value: ndcg(fit("ease", split, regularization=value)[0], split, split.valid))
    rows = [tested("recbole", "ease", regularization=tuned)]
    rows += [tested("recbole", "kg-ease", **change) for change in ({}, {"graph": "none"}, {"time_weight": 0})]
    compared("The recbole protocol", rows + [tested("recbole", name) for name in ("bpr", "kg-bpr")])


def paper() -> None:
    split, rows = split_of("paper"), []
    for name in ("popular", "bpr", "kg-bpr"):
        metrics = evaluate(fit(name, split)[0], split, split.test).metrics
        rows.append([f"`{name}`", metrics["precision@10"], metrics["map@100"]])
    table = [[*row, row[1] / rows[0][1]] for row in rows]
    print_table("The paper protocol", ["Model", "Precision@10", "MAP@100", "Precision, times popular"], table)


def cold_items() -> None:
    split = split_of("cold-items")
    users = users_of(split.test)
    shuffled = np.random.default_rng(0).random((len(users), split.train.n_items))
    rows = [("A random order for each user", ndcg_of_scores(shuffled, split, split.test, users))]
    rows += [tested("cold-items", "kg-ease", graph=mode) for mode in ("real", "none", "shuffled")]
    rows += [tested("cold-items", "content"), tested("cold-items", "kg-bpr")]
    compared("Among films that nobody has rated", [*rows, tested("cold-items", "kg-bpr", graph="shuffled")])


def cold_splits() -> None:
    """Which films happen to be held out moves the figure a good deal. The order of ratings has no part in it."""
    rows = []
    for seed in range(5):
        split = split_of("cold-items", seed)
        real, none = (
            ndcg(fit("kg-ease", split, graph=mode, time_weight=0)[0], split, split.test) for mode in ("real", "none")
        )
        rows.append([seed, real, none, real / none])
    rows.append(["mean", *np.mean(rows, axis=0)[1:].tolist()])
    print_table("`kg-ease` on unrated films, by split", ["Seed", "With credits", "Genre and year", "Ratio"], rows)


def guests() -> None:
    """A tenth of the users are kept out of training. The model does not know their rows, so it takes them as guests."""
    split, rows = split_of("random"), []
    users = np.sort(np.random.default_rng(0).permutation(users_of(split.test))[: split.train.n_users // 10])
    without = replace(split, train=split.train.take(~np.isin(split.train.users, users)))
    for name in ("bpr", "kg-bpr", "kg-ease"):
        known, guest = (ndcg(fit(name, part)[0], split, split.test, users) for part in (split, without))
        rows.append([f"`{name}`", known, guest, f"{guest / known:.1%}"])
    print_table(f"{len(users)} users as guests, NDCG@10", ["Model", "Trained with them", "As guests", "Kept"], rows)


def main() -> None:
    parts = {
        part.__name__.replace("_", "-"): part for part in (defaults, recbole, paper, cold_items, cold_splits, guests)
    }
    for name in [name for name in sys.argv[1:] if name in parts] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
