"""The attributes of users and items as a network's inputs: one learned vector for each value."""

from __future__ import annotations

import numpy as np

from models.backend import functional, torch
from models.data import ItemFeatures, NewItems, TrainData
from models.facts import Links
from models.recommenders.base import Recommender
from models.recommenders.parts.examples import spans
from models.weights import Weights

SPREAD = 0.05  # of a vector before training
_YEAR_BANDS = 20


def learn_user_attributes(model: Recommender, data: TrainData) -> int:
    """Returns how many attributes there are."""
    weights, attributes = model.weights, data.attributes
    if attributes is None or not (attributes.codes >= 0).any():
        model.notes.append("This dataset has no user attributes, so the model knows users by their ratings alone.")
        weights.keep(user_codes=np.empty((data.interactions.n_users, 0), np.int64))
        return 0
    weights.keep(user_codes=attributes.codes, attribute_sizes=np.array(attributes.sizes))
    weights.learn("attributes", sum(attributes.sizes), model.settings.dim, spread=SPREAD)
    return len(attributes.sizes)


def user_attribute_vectors(weights: Weights, codes: torch.Tensor) -> list[torch.Tensor]:
    """One for each attribute; zeros where the value is unknown."""
    if "attribute_sizes" not in weights:
        return []
    sizes = weights["attribute_sizes"]
    vectors = weights.rows("attributes", (codes + sizes.cumsum(0) - sizes) * (codes >= 0))
    return list((vectors * (codes >= 0)[..., None]).unbind(1))


def learn_item_attributes(model: Recommender, data: TrainData) -> None:
    weights, facts, features = model.weights, data.item_facts(), data.item_features()
    links = facts.links()
    genres = np.unique(links.entities[links.relations == facts.genre_relation])
    years = features.years[np.isfinite(features.years)]
    if missing := [name for name, values in (("genres", genres), ("years", years)) if not len(values)]:
        model.notes.append(f"This dataset's items have no {' or '.join(missing)}, so the model ran without them.")
    edges = np.quantile(years, np.arange(1, _YEAR_BANDS) / _YEAR_BANDS) if len(years) else years
    weights.keep(genre_entities=genres, genre_relation=np.array([facts.genre_relation]), year_edges=np.unique(edges))
    weights.keep(**_described(weights, features, links))
    weights.learn("genres", len(genres) + 1, model.settings.dim, spread=SPREAD)
    weights.learn("years", _YEAR_BANDS + 1, model.settings.dim, spread=SPREAD)


def add_item_attributes(weights: Weights, new: NewItems) -> None:
    described = _described(weights, new.features, new.links)
    weights.keep(**{name: np.concatenate([weights.array(name), more]) for name, more in described.items()})


def item_attribute_vectors(
    weights: Weights, items: torch.Tensor, tables: tuple[torch.Tensor, torch.Tensor] | None = None
) -> list[torch.Tensor]:
    """The sum of each item's genre vectors (D-KGR's Eq. 14), and the vector of its band of years.

    `tables` stand in for the learned vectors of the genres and the years.
    """
    by_genre, by_year = tables or (weights["genres"], weights["years"])
    counts = weights["genre_counts"][items]
    genres = weights["item_genres"][spans(weights["genre_counts"].cumsum(0)[items] - counts, counts)]
    pooled = functional.embedding_bag(genres, by_genre, counts.cumsum(0) - counts, mode="sum")
    return [pooled, by_year.index_select(0, weights["item_years"][items])]


def _described(weights: Weights, features: ItemFeatures, links: Links) -> dict[str, np.ndarray]:
    """Each item's title words, band of years (0 if unknown) and genres, the last as one list in the items' order."""
    known = weights.array("genre_entities")
    rows = np.flatnonzero((links.relations == weights.array("genre_relation")) & np.isin(links.entities, known))
    genres = links.take(rows[np.argsort(links.items[rows], kind="stable")])
    bands = np.searchsorted(weights.array("year_edges"), features.years) + 1
    return {
        "item_words": features.words,
        "item_years": np.where(np.isfinite(features.years), bands, 0),
        "item_genres": np.searchsorted(known, genres.entities),
        "genre_counts": np.bincount(genres.items, minlength=len(features.years)),
    }
