"""A picture dressed for drawing: names, colours and labels, as plain lists that a story can store."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from explorer.data.dataset import Dataset
from explorer.data.links import link_index
from explorer.maps.pictures import Picture
from explorer.maps.regions import labels_of
from explorer.runs.arrays import arrays_of

OTHER = "Other"
MOST_GROUPS = 9


@dataclass(frozen=True, eq=False)
class Sheet:
    points: list[list[float]]
    keys: list[str]
    names: list[str]
    colouring: str
    groups: list[str] | None
    values: list[float | None] | None
    """A sheet is coloured by groups or by values."""
    regions: list[tuple[str, list[float]]]
    labelled: list[tuple[str, int]]


def colourings(dataset: Dataset) -> list[str]:
    """Those that this dataset has something to show for."""
    has_genres = (arrays_of(dataset).facts.relations == arrays_of(dataset).facts.genre_relation).any()
    has = {"genre": has_genres, "kind": True, "decade": dataset.items["year"].notna().any()}
    has |= {"rating": arrays_of(dataset).scale.graded, "popularity": True}
    return [name for name, holds in has.items() if holds]


@lru_cache(maxsize=8)
def sheet_of(picture: Picture, colouring: str) -> Sheet:
    dataset, nodes = picture.space.dataset, picture.nodes
    index = link_index(dataset)
    groups = values = None
    if colouring == "kind":
        groups = picture.space.kinds[picture.rows].tolist()
    elif colouring == "genre":
        groups = _main_genres(dataset)[nodes].tolist()
    else:
        measures = {
            "decade": index.years // 10 * 10,
            "rating": index.mean_rating,
            "popularity": np.log10(index.popularity.clip(1)),
        }
        values = [None if np.isnan(value) else round(value, 2) for value in measures[colouring][nodes].tolist()]
    regions, labelled = labels_of(picture)
    return Sheet(
        picture.points.astype(float).round(3).tolist(),
        index.keys[nodes].tolist(),
        index.labels[nodes].tolist(),
        colouring,
        groups,
        values,
        [(name, place.tolist()) for name, place in regions],
        [(dataset.nodes["name"].iat[nodes[at]], at) for at in labelled],
    )


def _main_genres(dataset: Dataset) -> np.ndarray:
    """For each node. Of an item's genres among the commonest, the rarest says most about it."""
    facts = arrays_of(dataset).facts
    facts = facts.take(facts.relations == facts.genre_relation)
    genres, counts = np.unique(facts.tails, return_counts=True)
    main = np.full(len(dataset.nodes), OTHER, dtype=object)
    for genre in genres[np.argsort(-counts, kind="stable")][:MOST_GROUPS]:
        main[facts.heads[facts.tails == genre]] = dataset.nodes["name"].iat[genre]
    return main
