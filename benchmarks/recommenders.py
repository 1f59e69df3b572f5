"""What the benchmarks of the recommenders share: MovieLens 1M, its splits, timed fits and one measure for all."""

import importlib.util
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from benchmarks.common import DATA, ROOT, timed
from benchmarks.peers import peer_python
from explorer.data import sources
from explorer.runs.arrays import arrays_of
from models.data import Interactions, TrainData
from models.evaluation.metrics import list_metrics
from models.evaluation.splits import HeldOut, Split, split_ratings
from models.facts import EntityVectors
from models.queries import Query
from models.ranking import top_k
from models.recommenders.base import Recommender
from models.registry import model_info
from models.settings import Settings


def beside_peers(module: str, main: Callable[[], None]) -> None:
    """Runs a benchmark in the environment of Cornac, implicit and Surprise, so that both sides share one process."""
    if importlib.util.find_spec("cornac"):
        main()
    else:
        subprocess.run([peer_python("recommenders"), "-m", module, *sys.argv[1:]], cwd=ROOT, check=True)


@cache
def movielens() -> TrainData:
    source = sources.Source(path=DATA / "ml-1m.zip", tables={"credits": DATA / "ml-1m-credits" / "credits.csv"})
    data = arrays_of(sources.read_source(source)[0]).data
    # The first fit in a process pays for torch's imports, which no peer is charged for either.
    model_info("bpr").load()(dim=2, epochs=1).fit(data)
    return data


@cache
def split_of(protocol: str, seed: int = 0) -> Split:
    return split_ratings(movielens().interactions, movielens().scale, protocol, seed)


@cache
def embedding(name: str, settings: Settings) -> tuple[EntityVectors, float]:
    return timed(lambda: model_info(name).load()(settings).fit(movielens().facts).vectors())


def fit(name: str, split: Split, **settings: Any) -> tuple[Recommender, float, float]:
    """The model after all its epochs, its seconds, and those of its embedding."""
    model = model_info(name).load()(**settings)
    needed = model.embedding_needed(model.settings)
    vectors, embedding_seconds = embedding(*needed) if needed else (None, 0.0)
    data = replace(movielens(), interactions=split.train, scale=split.scale, vectors=vectors)
    return *timed(lambda: model.fit(data)), embedding_seconds


def hidden_for(split: Split, part: HeldOut, users: np.ndarray) -> Interactions:
    seen = split.train.of_users(users)
    return seen.joined(split.valid.ratings.of_users(users)) if part is split.test else seen


def users_of(part: HeldOut) -> np.ndarray:
    return np.flatnonzero(part.hits.user_counts())


def measure(lists: np.ndarray, part: HeldOut, users: np.ndarray, metric: str = "ndcg@10") -> float:
    return float(list_metrics(lists, part.hits.of_users(users), 10)[metric].mean())


def ndcg(model: Recommender, split: Split, part: HeldOut, users: np.ndarray | None = None) -> float:
    users = users_of(part) if users is None else users
    lists = top_k(model, Query.of_users(users, split.train), 10, hidden_for(split, part, users), part.among)
    return measure(lists.items, part, users)


def ndcg_of_scores(scores: np.ndarray, split: Split, part: HeldOut, users: np.ndarray) -> float:
    """For a peer's scores of every item, a row for each user."""
    listable = np.flatnonzero(split.train.item_counts()) if part.among is None else part.among
    hidden, scores = (
        hidden_for(split, part, users),
        np.where(np.isin(np.arange(scores.shape[1]), listable), scores, -np.inf),
    )
    scores[hidden.users, hidden.items] = -np.inf
    best = np.argpartition(-scores, 10, axis=1)[:, :10]
    order = np.argsort(-np.take_along_axis(scores, best, 1), axis=1)
    return measure(np.take_along_axis(best, order, 1), part, users)
