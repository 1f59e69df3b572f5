"""The protocols: which ratings or facts train, which validate and test, and what counts as a hit."""

from dataclasses import dataclass, replace

import numpy as np

from models.data import Interactions, Scale
from models.errors import ModelError
from models.facts import Facts
from models.settings import suggest

TRAIN, VALID, TEST, UNUSED = 0, 1, 2, 3
PROTOCOLS = {
    "random": "Each user's ratings at random: 80% to train, 10% to validate, 10% to test.",
    "temporal": "Each user's ratings in order of time: the first 80% to train, then 10% and 10%.",
    "cold-items": "Two tenths of the rated items lose all their ratings. Each tenth is ranked among itself.",
    "cold-users": "Two tenths of the users are held out whole, and known by their attributes alone.",
    "paper": "Each user's ratings at random: 70% to train and 30% to test, with no validation.",
    "recbole": "Ratings of 3 stars and up, all liked; users and items with at least 10; then as random.",
    "none": "All epochs, on all ratings. Nothing is measured.",
}


@dataclass(frozen=True)
class HeldOut:
    """The validation or the test part."""

    ratings: Interactions
    hits: Interactions  # the ratings that a list should find
    among: np.ndarray | None  # the items to rank, or None for all
    skipped: int  # ratings left out because training has none by that user or of that item


@dataclass(frozen=True)
class Split:
    protocol: str
    scale: Scale  # its `liked_from` is what counts as a hit
    train: Interactions
    valid: HeldOut
    test: HeldOut


def split_ratings(ratings: Interactions, scale: Scale, protocol: str = "random", seed: int = 0) -> Split:
    """The same ratings, protocol and seed give the same split."""
    if protocol not in PROTOCOLS:
        raise ModelError(f"Unknown protocol '{protocol}'. {suggest(protocol, PROTOCOLS)}")
    random = np.random.default_rng(seed)
    among: dict[int, np.ndarray] = {}
    if protocol == "recbole":
        scale = replace(scale, liked_from=0.6 * scale.high) if scale.graded else scale
        ratings = _core(ratings.at_least(scale.liked_from), 10)
        among = dict.fromkeys((VALID, TEST), np.flatnonzero(ratings.item_counts()))
    if protocol == "none":
        parts = np.full(len(ratings), TRAIN)
    elif protocol == "cold-users":
        parts = _tenths(ratings.user_counts(), random)[ratings.users]
    elif protocol == "cold-items":
        of_item = _tenths(ratings.item_counts(), random)
        # In random order, so that a model which ties on them all does no better than chance.
        among = {part: random.permutation(np.flatnonzero(of_item == part)) for part in (VALID, TEST)}
        parts = of_item[ratings.items]
    else:
        parts = _within_users(ratings, protocol, random)
    train = ratings.take(parts == TRAIN)
    trained_user, trained_item = train.user_counts() > 0, train.item_counts() > 0

    def held_out(part: int) -> HeldOut:
        held = ratings.take(parts == part)
        user_served = trained_user[held.users] | (protocol == "cold-users")
        kept = held.take(user_served & (trained_item[held.items] | (protocol == "cold-items")))
        return HeldOut(kept, kept.at_least(scale.liked_from), among.get(part), len(held) - len(kept))

    return Split(protocol, scale, train, held_out(VALID), held_out(TEST))


def _within_users(ratings: Interactions, protocol: str, random: np.random.Generator) -> np.ndarray:
    order = random.permutation(len(ratings))
    if protocol == "temporal":
        if ratings.times is None:
            raise ModelError("The temporal protocol needs the time of each rating, and this dataset has none.")
        order = order[np.argsort(ratings.times[order], kind="stable")]
    arrival = np.empty(len(ratings), np.int64)
    arrival[order] = np.arange(len(ratings))
    order = np.argsort(ratings.users.astype(np.int64) * len(ratings) + arrival)
    counts = ratings.user_counts()
    if protocol == "paper":
        n_test, n_valid = np.round(0.3 * counts), np.zeros_like(counts)
    else:
        n_test, n_valid = np.maximum(counts // 10, counts >= 2), np.maximum(counts // 10, counts >= 3)
    from_end = ratings.offsets[ratings.users + 1] - np.arange(len(ratings))
    parts = np.empty(len(ratings), np.int8)
    parts[order] = (from_end <= n_test[ratings.users]).astype(np.int8) + (from_end <= (n_test + n_valid)[ratings.users])
    return parts


def _tenths(counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A part for each row with a count: a tenth validates and a tenth tests."""
    rows = random.permutation(np.flatnonzero(counts))
    tenth = max(len(rows) // 10, int(len(rows) >= 3))
    parts = np.full(len(counts), UNUSED, np.int8)
    parts[rows], parts[rows[:tenth]], parts[rows[tenth : 2 * tenth]] = TRAIN, VALID, TEST
    return parts


def _core(ratings: Interactions, least: int) -> Interactions:
    while len(ratings):
        keep = (ratings.user_counts()[ratings.users] >= least) & (ratings.item_counts()[ratings.items] >= least)
        if keep.all():
            return ratings
        ratings = ratings.take(keep)
    raise ModelError(f"The recbole protocol needs users and items with {least} good ratings each. Use random.")


@dataclass(frozen=True)
class FactSplit:
    train: Facts
    valid: Facts
    test: Facts


def split_facts(facts: Facts, seed: int = 0, parts: np.ndarray | None = None) -> FactSplit:
    """8:1:1 at random, or as `parts` says with TRAIN, VALID or TEST for each fact."""
    if parts is None:
        parts = _tenths(np.ones(len(facts)), np.random.default_rng(seed))
    return FactSplit(*(facts.take(parts == part) for part in (TRAIN, VALID, TEST)))
