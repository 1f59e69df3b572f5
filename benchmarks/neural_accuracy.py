"""The neural recommenders at their defaults on MovieLens 1M. Name protocols as arguments to run only those."""

import sys
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.common import PeakMemory, print_table, timed
from benchmarks.recommenders import embedding, movielens, split_of
from models.data import TrainData
from models.evaluation.metrics import list_metrics
from models.evaluation.splits import Split
from models.experiment import run_recommender
from models.registry import model_info

PLAN = {
    "recbole": ("ndcg@10", ["popular", "mlp", "kg-nn", "d-kgr"]),
    "paper": ("precision@10", ["popular", "kg-nn"]),
    "cold-items": ("ndcg@10", ["mlp", "kg-nn", "d-kgr"]),
    "cold-users": ("ndcg@10", ["popular", "d-kgr"]),
    "random": ("rmse", ["two-tower"]),
}


def data_for(name: str) -> TrainData:
    needed = model_info(name).load().embedding_needed(model_info(name).settings.parse())
    return replace(movielens(), vectors=embedding(*needed)[0] if needed else None)


def by_chance(split: Split) -> float:
    """NDCG@10 of lists drawn at random from the test part's candidates."""
    hits = split.test.hits.of_users(np.flatnonzero(split.test.hits.user_counts()))
    lists = np.random.default_rng(0).permuted(np.tile(split.test.among, (hits.n_users, 1)), axis=1)
    return float(list_metrics(lists, hits, 10)["ndcg@10"].mean())


def main() -> None:
    rows = []
    for protocol in sys.argv[1:] or PLAN:
        (metric, models), split = PLAN[protocol], split_of(protocol)
        if protocol == "cold-items":
            rows.append((protocol, "at random", metric, f"{by_chance(split):.4f}", "", "", "", ""))
        for name in models:
            data = data_for(name)
            with PeakMemory() as peak:
                result, seconds = timed(partial(run_recommender, name, model_info(name).settings.parse(), data, split))
            low, high = result.test.intervals.get(metric, (0, 0))
            figure = f"{result.test.metrics[metric]:.4f}" + (f" ± {(high - low) / 2:.4f}" if high else "")
            costs = (result.seconds["train"], seconds, peak.gigabytes)
            rows.append((protocol, name, metric, figure, result.model.kept_epoch or "", *costs))
    columns = ["Protocol", "Model", "Metric", "Test", "Epoch kept", "Training, s", "Whole run, s", "Peak, GB"]
    print_table("Neural models on MovieLens 1M", columns, rows)


if __name__ == "__main__":
    main()
