"""Nothing that is held out reaches a model."""

from dataclasses import replace

import numpy as np
import pytest

from models.context import Context
from models.data import Interactions
from models.evaluation.splits import split_ratings
from models.experiment import run_recommender
from tests.models.recommender_samples import RATED, RECOMMENDERS, assert_same_state, fit, small, with_vectors, world

pytestmark = [
    pytest.mark.parametrize("name", RECOMMENDERS),
    pytest.mark.parametrize("protocol", ["random", "cold-items"]),
]


def scrambled(split, part):
    """The split with this part's ratings replaced by top marks for other items, at other times."""
    held, random = getattr(split, part), np.random.default_rng(0)
    free = np.zeros((held.ratings.n_users, held.ratings.n_items), bool)
    free[:, slice(RATED) if held.among is None else held.among] = True
    for ratings in (split.train, split.valid.ratings, split.test.ratings):
        free[ratings.users, ratings.items] = False
    users, items = np.nonzero(free & (random.random(free.shape) < 0.2))
    size = {"n_users": free.shape[0], "n_items": free.shape[1]}
    other = Interactions.of(users, items, np.full(len(users), 5), random.permutation(len(users)), **size)
    return replace(split, **{part: replace(held, ratings=other, hits=other)})


def run(name, split):
    """As the application does it: the data holds every rating, and the split says which may be seen."""
    everything = split.train.joined(split.valid.ratings).joined(split.test.ratings)
    data = with_vectors(name, small(name), replace(world(), interactions=everything))
    return run_recommender(name, small(name), data, split)


def test_the_test_part_changes_nothing_and_validation_only_the_epoch_kept(name, protocol):
    split = split_ratings(world().interactions, world().scale, protocol)
    first, other_test, other_valid = (
        run(name, each) for each in (split, *map(scrambled, [split] * 2, ["test", "valid"]))
    )
    assert other_test.test.metrics != first.test.metrics
    assert other_test.valid.metrics == first.valid.metrics
    assert_same_state(first.model, other_test.model)

    assert other_valid.valid.metrics != first.valid.metrics
    assert [epoch.loss for epoch in other_valid.curve] == [epoch.loss for epoch in first.curve]
    # A fit that never sees held-out ratings, and is simply told which epoch to keep, gives the same model.
    verdicts = iter(np.arange(1, 4) == other_valid.model.kept_epoch)
    blind = fit(name, replace(world(), interactions=split.train), Context(validate=lambda model: float(next(verdicts))))
    assert_same_state(blind, other_valid.model)
