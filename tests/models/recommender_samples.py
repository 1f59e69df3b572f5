"""A small world with a known answer: even users like even films, which share their people, and odd ones odd films."""

from dataclasses import replace
from functools import cache

import numpy as np

from models.context import Context
from models.data import Interactions, ItemFeatures, NewItems, Scale, TrainData, UserAttributes
from models.facts import Facts
from models.queries import Query
from models.registry import MODELS, model_info

RECOMMENDERS = [name for name, about in MODELS.items() if not about.is_embedding]
USERS, RATED, ITEMS, PEOPLE = 80, 40, 44, 12  # the last four films have no ratings
ACTED, DIRECTED, GENRE = 0, 1, 2
STARS = Scale(1, 5, 4)


def able_to(ability):
    return [name for name in RECOMMENDERS if getattr(model_info(name).load().abilities, ability)]


@cache
def world(seed=0):
    random = np.random.default_rng(seed)
    same_camp = np.arange(USERS)[:, None] % 2 == np.arange(RATED) % 2
    users, items = np.nonzero(random.random(same_camp.shape) < np.where(same_camp, 0.6, 0.2))
    values = np.where(same_camp[users, items], 4, 1) + random.integers(2, size=len(users))
    ratings = Interactions.of(users, items, values, random.permutation(len(users)), n_users=USERS, n_items=ITEMS)
    triples = []
    for item in range(ITEMS):
        director, *cast = ITEMS + item % 2 + 2 * random.choice(PEOPLE // 2, 3, replace=False)
        triples += [(director, DIRECTED, item), *((actor, ACTED, item) for actor in cast)]
        triples.append((item, GENRE, ITEMS + PEOPLE + random.integers(3)))
    facts = replace(Facts.of(triples, ITEMS + PEOPLE + 3, 3, ITEMS), genre_relation=GENRE)
    features = ItemFeatures.of([f"Film {item}" for item in range(ITEMS)], random.integers(1980, 2000, ITEMS))
    codes = np.stack([np.arange(USERS) % 2, random.integers(-1, 3, USERS)], axis=1)
    return TrainData(ratings, STARS, facts, features, UserAttributes(codes, (2, 3)))


def twins_of(data, items):
    """New items with the facts, titles and years of these."""
    links = data.facts.links()
    links = links.take(np.flatnonzero(np.isin(links.items, items)))
    features = ItemFeatures(data.features.words[items], data.features.years[items])
    return NewItems(features, replace(links, items=np.searchsorted(items, links.items)))


def small(name, **settings):
    declared = model_info(name).settings
    quick = {key: value for key, value in (("dim", 8), ("epochs", 3)) if key in declared.model_fields}
    return declared.parse(quick | settings)


def with_vectors(name, settings, data):
    needed = model_info(name).load().embedding_needed(settings)
    if needed is None or data.facts is None:
        return data
    embedding = model_info(needed[0]).load()(dim=needed[1].dim, epochs=needed[1].epochs if settings.epochs > 3 else 2)
    return replace(data, vectors=embedding.fit(data.facts).vectors())


def fit(name, data=None, context=None, **values):
    settings = small(name, **values)
    return model_info(name).load()(settings).fit(with_vectors(name, settings, data or world()), context or Context())


@cache
def trained(name):
    """Trained well enough to know the two camps. Tests share it and must not change it."""
    return fit(name, **({"epochs": 25} if "epochs" in model_info(name).settings.model_fields else {}))


def ask(users=range(USERS), data=None):
    data = data or world()
    return Query.of_users(list(users), data.interactions, data.attributes)


def dense(ratings):
    matrix = np.zeros((ratings.n_users, ratings.n_items))
    matrix[ratings.users, ratings.items] = ratings.values
    return matrix


def assert_same_state(one, other):
    one, other = one.state(), other.state()
    assert one.keys() == other.keys()
    for name in one:
        np.testing.assert_array_equal(one[name], other[name], err_msg=name)


def pairs_of(batch):
    """A network's batch as (user, item) pairs."""
    return list(zip(batch.users[batch.pairs.rows].tolist(), batch.items[batch.pairs.columns].tolist(), strict=True))
