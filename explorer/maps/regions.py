"""Words for a map: what a region or a lasso has in common, and which points get a label."""

import warnings
from functools import lru_cache

import numpy as np
from scipy.cluster.vq import kmeans2

from explorer.data.dataset import Dataset
from explorer.data.links import link_index, per_dataset
from explorer.maps.pictures import Picture
from explorer.runs.arrays import arrays_of
from models.facts import Links

REGIONS = 12
LEAST_LIFT = 1.5
LEAST_SHARE = 0.3
# The room that a label takes, as a share of the picture's width for each letter, and of its height.
LETTER_WIDTH, LINE_HEIGHT = 0.0125, 0.05


@per_dataset
def _links(dataset: Dataset) -> Links:
    return arrays_of(dataset).facts.links()


def shared_facts(dataset: Dataset, items: np.ndarray) -> list[tuple[int, int, float]]:
    """Entities that set these items apart, most telling first: the node's row, how many have it, and the lift."""
    links, size = _links(dataset), len(dataset.nodes)
    pairs = np.unique((links.items.astype(np.int64) * size + links.entities)[np.isin(links.items, items)])
    entities, counts = np.unique(pairs % size, return_counts=True)
    usual = link_index(dataset).degree[entities] / len(dataset.items)
    lift = counts / len(items) / np.minimum(usual, 1)
    telling = np.flatnonzero((counts >= 2) & (lift >= LEAST_LIFT))
    telling = telling[np.argsort(-(counts * np.log(lift))[telling], kind="stable")][:8]
    return [(int(entities[at]), int(counts[at]), float(lift[at])) for at in telling]


def name_of(dataset: Dataset, items: np.ndarray) -> str:
    """Such as "1980s Horror". Empty if nothing sets the items apart."""
    index = link_index(dataset)
    decades = index.years[: len(dataset.items)] // 10 * 10
    values, counts = np.unique(decades[items][~np.isnan(decades[items])], return_counts=True)
    words = [
        f"{value:.0f}s"
        for value, count in zip(values, counts, strict=True)
        if count / len(items) >= max(0.4, LEAST_LIFT * np.mean(decades == value))
    ][:1]
    facts = [index.labels[row] for row, count, _ in shared_facts(dataset, items) if count / len(items) >= LEAST_SHARE]
    return " ".join([*words, " · ".join(facts[: 2 - len(words)])]).strip()


@lru_cache(maxsize=8)
def labels_of(picture: Picture, most: int = 24) -> tuple[list[tuple[str, np.ndarray]], list[int]]:
    """The regions' names with their places, and the points of well-known items to label. None overlaps another."""
    dataset, index = picture.space.dataset, link_index(picture.space.dataset)
    of_items = np.flatnonzero(picture.nodes < len(dataset.items))
    flat = picture.points[:, :2] / np.maximum(np.ptp(picture.points[:, :2], axis=0), 1e-6)
    taken: list[tuple[np.ndarray, int]] = []

    def fits(text: str, at: int) -> bool:
        gaps = ((np.abs(flat[at] - place), (len(text) + length) / 2 * LETTER_WIDTH) for place, length in taken)
        if any(gap[0] < width and gap[1] < LINE_HEIGHT for gap, width in gaps):
            return False
        taken.append((flat[at], len(text)))
        return True

    regions: dict[str, np.ndarray] = {}
    for members in _clusters(picture.points, of_items):
        name, points = name_of(dataset, picture.nodes[members]), picture.points[members]
        middle = members[np.linalg.norm(points - np.median(points, axis=0), axis=1).argmin()]
        if name and name not in regions and fits(f"{name}    ", middle):
            regions[name] = picture.points[middle]
    best_known = of_items[np.argsort(-index.popularity[picture.nodes[of_items]], kind="stable")[: 10 * most]]
    names = dataset.nodes["name"].iloc[picture.nodes[best_known]]
    labelled = [int(at) for at, name in zip(best_known, names, strict=True) if len(name) <= 24 and fits(name, at)]
    return list(regions.items()), labelled[:most]


def _clusters(points: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    count = min(REGIONS, len(np.unique(points[rows], axis=0)) // 15)
    if count < 2:
        return []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        groups = kmeans2(points[rows].astype(float), count, minit="++", rng=0)[1]
    return sorted((rows[groups == group] for group in np.unique(groups)), key=len, reverse=True)
