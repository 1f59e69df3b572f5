"""A dataset prepared as the paper prepared its own."""

from dataclasses import replace

import numpy as np

from models.data import Interactions
from models.evaluation.splits import FactSplit, split_facts
from models.facts import Facts

MOVIELENS_1M = (6040, 1_000_209)  # users and ratings
KEPT_ITEMS, KEPT_RATINGS = 3382, 756_684  # the paper's Table 3


def paper_ratings(ratings: Interactions, seed: int) -> Interactions:
    """MovieLens 1M cut to the paper's counts: the most rated films, then ratings at random. Other data stays whole."""
    if (ratings.n_users, len(ratings)) != MOVIELENS_1M:
        return ratings
    items = np.argsort(-ratings.item_counts(), kind="stable")[:KEPT_ITEMS]
    rows = np.flatnonzero(np.isin(ratings.items, items))
    return ratings.take(np.sort(np.random.default_rng([seed, 2]).permutation(rows)[:KEPT_RATINGS]))


def paper_graph(facts: Facts, seed: int, apart: bool) -> FactSplit:
    """The facts without genres, each also stated backwards, split 8:1:1.

    Split `apart`, most test facts have their inverse among the training facts, which gives the answer away.
    """
    facts = facts.take(facts.relations != facts.genre_relation)
    used, ends = np.unique(np.concatenate([facts.heads, facts.tails]), return_inverse=True)
    heads, tails = np.split(ends, 2)
    facts = replace(facts, heads=heads, tails=tails, kinds=facts.kinds[used], n_items=int((used < facts.n_items).sum()))
    if apart:
        return split_facts(facts.with_inverses(), seed)
    split = split_facts(facts, seed)
    return FactSplit(split.train.with_inverses(), split.valid.with_inverses(), split.test.with_inverses())
