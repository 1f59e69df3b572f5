"""The pieces that the networks share, and what the networks do with data that lacks something."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from models.context import Context
from models.data import Interactions, Scale, TrainData
from models.errors import ModelError
from models.queries import Query
from models.recommenders.parts import history_map
from models.recommenders.parts.examples import Examples
from models.registry import MODELS
from models.weights import Weights
from tests.models.recommender_samples import ITEMS, RATED, USERS, ask, fit, pairs_of, trained, world

NETWORKS = [name for name, about in MODELS.items() if about.family == "neural"]
pair_sets = st.sets(st.tuples(st.integers(0, 5), st.integers(0, 6)), min_size=1)


def ratings_of(pairs):
    return Interactions.of(*zip(*pairs, strict=True), n_users=6, n_items=7)


@given(pairs=pair_sets, negatives=st.integers(0, 3), size=st.integers(1, 50), by_user=st.booleans())
def test_an_epoch_holds_each_rating_once_and_never_counts_one_as_a_negative(pairs, negatives, size, by_user):
    ratings, weights, seen = ratings_of(pairs), Weights(), []
    weights.keep(rated=ratings.item_counts() > 0)
    examples = Examples(weights, ratings, np.ones(len(ratings)), negatives, size, balance=1)
    examples.slots |= torch.arange(len(examples.slots)) % 2 == 0  # as if many pairs shared a slot
    batches, shares = list(examples.epoch(by_user)), np.zeros(6)
    assert len(batches) == examples.steps
    for batch in batches:
        found, importance = pairs_of(batch), batch.pairs.values.numpy()
        drawn = np.arange(len(found)) % (1 + negatives) > 0
        seen += found[:: 1 + negatives]
        np.add.at(shares, np.array(found)[~drawn, 0], importance[~drawn])
        assert weights["rated"][batch.items].all()
        assert batch.targets.tolist() == ([1] + [0] * negatives) * batch.n_ratings
        assert (importance == 0).tolist() == (drawn & [pair in pairs for pair in found]).tolist()
    assert sorted(seen) == sorted(pairs)
    active = ratings.user_counts() > 0
    np.testing.assert_allclose(shares[active], len(pairs) / active.sum(), rtol=1e-5)


@given(pairs=pair_sets)
def test_the_history_map_is_a_ridge_regression(pairs):
    ratings, vectors = ratings_of(pairs), np.random.default_rng(0).normal(size=(6, 3)).astype(np.float32)
    histories = np.zeros((6, 7))
    for user, item in pairs:
        histories[user, item] = sum(other == user for other, _ in pairs) ** -0.5
    expected = np.linalg.solve(histories.T @ histories + history_map.RIDGE * np.eye(7), histories.T @ vectors)
    found = history_map.fit_history_map(history_map.history_matrix(ratings, np.ones(len(pairs))), vectors)
    np.testing.assert_allclose(found, expected, atol=0.02)


@pytest.mark.parametrize("name", NETWORKS)
def test_attributes_alone_find_the_camp(name):
    for camp in (0, 1):
        scores = trained(name).score(Query.of_guest({}, ITEMS, [camp, -1]))[0, :RATED]
        assert scores[camp::2].mean() > scores[1 - camp :: 2].mean() + scores.std()


@pytest.mark.parametrize("name", ["kg-nn", "d-kgr"])
def test_unrated_films_go_to_the_camp_of_their_people(name):
    scores = trained(name).score(ask())[:, RATED:]
    even_over_odd = scores[:, ::2].mean(1) - scores[:, 1::2].mean(1)
    assert np.mean((even_over_odd > 0) == (np.arange(USERS) % 2 == 0)) > 0.8


@pytest.mark.parametrize("name", NETWORKS)
def test_what_is_missing_is_said(name):
    assert not trained(name).notes
    model = fit(name, TrainData(world().interactions, world().scale), epochs=1)
    assert "no user attributes" in " ".join(model.notes)
    assert "no genres or years" in " ".join(model.notes)
    assert not model.uses_attributes


def test_a_rating_model_learns_choices_where_there_are_no_values():
    liked = world().interactions.at_least(4)
    plays = replace(world(), interactions=replace(liked, values=np.ones(len(liked), np.float32)), scale=Scale())
    model = fit("two-tower", plays, epochs=8)
    scores = model.score(ask([0], plays))[0, :RATED]
    assert scores[::2].min() > scores[1::2].max()
    assert "no values to predict" in model.notes[0]


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_too_large_for_the_memory_is_refused_before_training(monkeypatch, name):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=5e6))
    with pytest.raises(ModelError, match="Lower batch_size, negatives or dim"):
        fit(name, negatives=64, batch_size=1000)


@given(items=st.lists(st.integers(0, ITEMS + 1), max_size=6))
def test_the_links_of_some_items_are_found_by_search(items):
    links = world().facts.links()
    rows = [row for item in items for row in np.flatnonzero(links.items == item)]
    found = links.of_items(np.array(items, int))
    np.testing.assert_array_equal(found.as_array(), links.take(np.array(rows, int)).as_array())


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(("negatives", "kept"), [(0, 3), (2, 1)])
def test_lists_choose_the_epoch_only_of_a_network_that_learns_to_rank(name, negatives, kept):
    falling = iter([3, 2, 1])
    assert fit(name, context=Context(validate=lambda model: next(falling)), negatives=negatives).kept_epoch == kept
