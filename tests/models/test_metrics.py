"""The metrics against ranx, scikit-learn and sums done by hand, and the splits against their descriptions."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from models.data import Interactions, Scale, TrainData
from models.errors import ModelError
from models.evaluation import metrics
from models.evaluation.metrics import CUTOFFS, evaluate, validator
from models.evaluation.splits import PROTOCOLS, split_ratings
from models.experiment import run_recommender
from models.ranking import best_of
from models.recommenders.base import Abilities, pick
from models.recommenders.popular import Popular
from tests.models.recommender_samples import STARS, dense, small, world

RANX = """
import json, sys
from ranx import Qrels, Run, evaluate
hits, scores, metrics = json.load(sys.stdin)
found = evaluate(Qrels(hits), Run(scores), metrics, return_mean=False)
print(json.dumps({name: values.tolist() for name, values in found.items()}))
"""


class Fixed(Popular):
    """Gives the scores that it is handed."""

    abilities = Abilities(ratings=True)

    def _score(self, query, items):
        return pick(self.table[query.users].T, items).T.clone()


def ratings_of(seed, users=30, items=160):
    random = np.random.default_rng(seed)
    rows, columns = np.nonzero(random.random((users, items)) < random.random((users, 1)) ** 0.5)
    values, times = random.integers(1, 6, len(rows)), random.integers(50, size=len(rows))
    return Interactions.of(rows, columns, values, times, n_users=users + 1, n_items=items + 1)


def measured(protocol, decimals=9):
    """The test part's evaluation, and for each of its users the hits and the scores of the candidates."""
    ratings = ratings_of(0)
    split, random = split_ratings(ratings, STARS, protocol), np.random.default_rng(1)
    model = Fixed().fit(TrainData(split.train, split.scale))
    model.table = torch.tensor((dense(ratings) * 0.3 + random.random((31, 161)) * 5).round(decimals)).float()
    result, seen = evaluate(model, split, split.test), dense(split.train) + dense(split.valid.ratings)
    among = range(161) if split.test.among is None else split.test.among.tolist()
    hits = {user: set(split.test.hits.items[split.test.hits.users == user].tolist()) for user in result.users.tolist()}
    scores = {user: {item: model.table[user, item].item() for item in among if not seen[user, item]} for user in hits}
    return split, model, result, hits, scores


def test_the_ranking_metrics_match_ranx():
    cases = {protocol: measured(protocol)[2:] for protocol in ("paper", "random", "cold-items")}
    names = [f"{name}@{k}" for name in ("ndcg", "precision", "recall", "f1", "map") for k in CUTOFFS]
    qrels = {f"{case} {user:02}": dict.fromkeys(own, 1) for case in cases for user, own in cases[case][1].items()}
    run = {f"{case} {user:02}": own for case in cases for user, own in cases[case][2].items()}
    # Compiling ranx would take a minute.
    options = {"capture_output": True, "text": True, "check": True, "env": os.environ | {"NUMBA_DISABLE_JIT": "1"}}
    given = json.dumps([dict(sorted(qrels.items())), dict(sorted(run.items())), names])
    theirs = json.loads(subprocess.run([sys.executable, "-c", RANX], input=given, **options).stdout)
    for case, (result, hits, _) in cases.items():
        rows, counts = [key.startswith(case) for key in sorted(qrels)], np.array([len(own) for own in hits.values()])
        for name in names:
            values = np.array(theirs[name])[rows]
            if name.startswith("map"):  # ranx divides by all the hits, and we by those that fit in the list
                values *= counts / np.minimum(counts, int(name[4:]))
            assert result.metrics[name] == pytest.approx(values.mean()), (case, name)
            assert result.intervals[name] == pytest.approx(values.mean() + np.array([-1.96, 1.96]) * stats.sem(values))


@pytest.mark.parametrize("protocol", ["random", "cold-items"])
def test_auc_with_ties_and_rmse(protocol):
    split, model, result, hits, scores = measured(protocol, decimals=0)
    each = [roc_auc_score([item in hits[user] for item in own], list(own.values())) for user, own in scores.items()]
    assert result.metrics["auc"] == pytest.approx(np.mean(each))
    held = split.test.ratings
    errors = model.table.numpy()[held.users, held.items].clip(1, 5) - held.values
    assert result.metrics["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_coverage_novelty_and_popularity_bias():
    split, _, result, _, scores = measured("paper")
    lists = np.array([sorted(own, key=own.get, reverse=True)[:10] for own in scores.values()])
    raters = np.count_nonzero(dense(split.train), axis=0)[lists]
    assert (result.lists == lists).all()
    assert result.metrics["coverage@10"] == pytest.approx(len(set(lists.flat)) / 161)
    assert result.metrics["popularity@10"] == pytest.approx(raters.mean() / 30)
    assert result.metrics["novelty@10"] == pytest.approx(-np.log2(raters.clip(1) / 30).mean())


def test_the_measure_of_each_epoch_is_the_validation_metric():
    split, model, *_ = measured("random")
    full = evaluate(model, split, split.valid).metrics["ndcg@10"]
    assert validator(split.train, split.valid, None, 1000)(model) == pytest.approx(full)


@given(st.integers(0, 99), st.integers(1, 12), st.integers(12, 1500), st.sampled_from([1, 6]), st.floats(0, 1))
def test_the_quick_top_k_is_a_full_sort(seed, k, width, decimals, hidden):
    random = np.random.default_rng(seed)
    scores = np.where(random.random((3, width)) < hidden, -np.inf, random.normal(size=(3, width)).round(decimals))
    items, best = best_of(torch.tensor(scores), k, None)
    assert (best == -np.sort(-scores)[:, :k]).all()
    for row, listed in enumerate(items):
        real = listed[listed >= 0]
        assert len(set(real)) == min(k, np.isfinite(scores[row]).sum())
        assert (scores[row, real] == best[row, : len(real)]).all()


@given(st.integers(0, 999), st.sampled_from(list(PROTOCOLS)))
def test_a_split_deals_each_rating_once(seed, protocol):
    ratings = ratings_of(seed, items=60)
    split = split_ratings(ratings, STARS, protocol, seed)
    train, valid, test = map(dense, (split.train, split.valid.ratings, split.test.ratings))
    dealt = train + valid + test
    assert (dealt == dense(ratings))[dealt > 0].all()
    assert (dense(split.test.hits) == test * (test >= split.scale.liked_from)).all()
    if protocol == "recbole":
        assert dealt[dealt > 0].min() == split.scale.liked_from == 3
    else:
        assert np.count_nonzero(dealt) + split.valid.skipped + split.test.skipped == len(ratings)
    if axis := {"cold-items": (0,), "cold-users": (1,)}.get(protocol):
        assert sum(part.any(axis=axis).astype(int) for part in (train, valid, test)).max() == 1
    assert (dense(split_ratings(ratings, STARS, protocol, seed).train) == train).all()


@pytest.mark.parametrize(
    ("protocol", "sizes"), [("random", [80, 10, 10]), ("temporal", [80, 10, 10]), ("paper", [70, 0, 30])]
)
def test_the_shares_and_the_order_of_a_split(protocol, sizes):
    users, items = np.nonzero(np.ones((20, 100)))
    times = np.random.default_rng(0).permutation(2000)
    ratings = Interactions.of(users, items, times=times, n_users=20, n_items=100)
    split, other = (split_ratings(ratings, Scale(), protocol, seed) for seed in (0, 1))
    parts = (split.train, split.valid.ratings, split.test.ratings)
    assert [set(part.user_counts()) for part in parts] == [{size} for size in sizes]
    assert np.array_equal(split.train.items, other.train.items) == (protocol == "temporal")
    if protocol == "temporal":
        early, middle, late = (part.times.reshape(20, -1) for part in parts)
        assert (early.max(axis=1) < middle.min(axis=1)).all()
        assert (middle.max(axis=1) < late.min(axis=1)).all()


def test_recbole_drops_thin_users_and_items_until_none_is_left():
    split = split_ratings(ratings_of(3, items=60), STARS, "recbole")
    kept = dense(split.train) + dense(split.valid.ratings) + dense(split.test.ratings) > 0
    assert kept.sum(axis=0)[kept.any(axis=0)].min() >= 10 <= kept.sum(axis=1)[kept.any(axis=1)].min()
    assert kept.sum() < len(ratings_of(3, items=60).at_least(3))


@pytest.mark.parametrize(
    ("protocol", "message"), [("temporal", "needs the time"), ("recbole", "10 good"), ("cold-item", "'cold-items'")]
)
def test_a_protocol_that_cannot_work_says_why(protocol, message):
    with pytest.raises(ModelError, match=message):
        split_ratings(replace(ratings_of(0, 3, 5), times=None), STARS, protocol)


def test_very_many_users_are_sampled_alike_for_every_model_and_the_run_says_so(monkeypatch):
    data = world()
    split = split_ratings(data.interactions, data.scale, "random")
    whole = run_recommender("ease", small("ease"), data, split).test
    monkeypatch.setattr(metrics, "MOST_PAIRS", 7 * data.n_items)
    monkeypatch.setattr(metrics, "LEAST_USERS", 1)
    ease, svd = (run_recommender(name, small(name), data, split) for name in ("ease", "svd"))
    assert ease.test.users.tolist() == svd.test.users.tolist()
    np.testing.assert_allclose(ease.test.ndcg, whole.ndcg[np.isin(whole.users, ease.test.users)])
    assert f"a fixed sample of 7 of the {len(whole.users)} test users" in ease.model.notes[-1]
