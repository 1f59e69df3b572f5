"""Real paths from an item that a user liked to the one recommended, specific links before hubs."""

import math
from functools import cache

import numpy as np

from explorer.data.dataset import Dataset
from explorer.data.links import link_index

# Walking on from an entity with more links than this is slow, and finds nothing that anyone would call a connection.
HUB_DEGREE = 150


class Evidence:
    """Make one for each list: it remembers the neighbours that it has looked up."""

    def __init__(self, dataset: Dataset) -> None:
        self._index, self._liked_from = link_index(dataset), dataset.liked_from
        self._categories = {relation.type for relation in dataset.ontology.relations if relation.category}
        self._neighbours = cache(self._look_up)
        self._two_steps = cache(self._walk)

    def path(self, start: str, end: str) -> list[str] | None:
        """Through one shared fact, else two, else a shared genre, else someone who liked both."""
        return (
            self.direct(start, end)
            or self._through_an_item(start, end)
            or self._shared(start, end, category=True)
            or self._through_a_user(start, end)
        )

    def direct(self, start: str, end: str) -> list[str] | None:
        """A link between the two, or a fact that they share, genres aside."""
        return [start, end] if end in self._neighbours(start, False) else self._shared(start, end, category=False)

    def _shared(self, start: str, end: str, *, category: bool) -> list[str] | None:
        shared = self._neighbours(start, category) & self._neighbours(end, category)
        return self._most_specific([[start, middle, end] for middle in shared])

    def _through_an_item(self, start: str, end: str) -> list[str] | None:
        ahead, behind = self._two_steps(start), self._two_steps(end)
        return self._most_specific(
            [[start, ahead[item], item, behind[item], end] for item in ahead.keys() & behind.keys()]
        )

    def _through_a_user(self, start: str, end: str) -> list[str] | None:
        ones, others = (rows[values >= self._liked_from] for rows, values in map(self._index.ratings_of, (start, end)))
        both = np.intersect1d(ones, others, assume_unique=True)
        return [start, self._index.keys[both[self._index.rating_count[both].argmin()]], end] if len(both) else None

    def _most_specific(self, paths: list[list[str]]) -> list[str] | None:
        return min(paths, key=lambda path: (math.prod(map(self._degree, path[1:-1])), path), default=None)

    def _degree(self, key: str) -> float:
        return self._index.measure(self._index.degree, key)

    def _look_up(self, key: str, category: bool) -> frozenset[str]:
        links = self._index.facts_of(key)
        return frozenset(link.far_end(key) for link in links if (link.type in self._categories) == category) - {key}

    def _walk(self, key: str) -> dict[str, str]:
        """Each node two steps away, with the least connected node that leads there."""
        near = sorted(self._neighbours(key, False), key=lambda node: (self._degree(node), node), reverse=True)
        steps = (node for node in near if self._degree(node) <= HUB_DEGREE)
        return {far: node for node in steps for far in self._neighbours(node, False) if far != key}
