"""Real paths from an item that a user liked to the one recommended, specific links before hubs."""

import math
from functools import cache

import numpy as np
from scipy import sparse

from explorer.data.dataset import Dataset
from explorer.data.links import link_index, per_dataset
from explorer.runs.arrays import arrays_of

# Walking on from an entity with more links than this is slow, and finds nothing that anyone would call a connection.
HUB_DEGREE = 150


@per_dataset
def _adjacency(dataset: Dataset) -> dict[bool, sparse.csr_array]:
    """Between rows of `Dataset.nodes`: by relations that are categories, and by the others."""
    arrays = arrays_of(dataset)
    facts, shape = arrays.facts.with_inverses(), (arrays.facts.n_entities,) * 2
    is_category = np.array([relation.category for relation in dataset.ontology.relations] * 2, bool)[facts.relations]
    parts = {wanted: facts.take((is_category == wanted) & (facts.heads != facts.tails)) for wanted in (True, False)}
    return {
        wanted: sparse.csr_array((np.ones(len(part), bool), (part.heads, part.tails)), shape)
        for wanted, part in parts.items()
    }


class Evidence:
    """Takes and gives node keys. Make one for each list: it remembers the neighbours that it has looked up."""

    def __init__(self, dataset: Dataset) -> None:
        self._index, self._liked_from, self._adjacency = link_index(dataset), dataset.liked_from, _adjacency(dataset)
        self._two_steps = cache(self._walk)

    def path(self, start: str, end: str) -> list[str] | None:
        """Through one shared fact, else two, else a shared genre, else someone who liked both."""
        rows = self._index.row_of[start], self._index.row_of[end]
        return (
            self.direct(start, end)
            or self._through_an_item(*rows)
            or self._shared(*rows, category=True)
            or self._through_a_user(start, end)
        )

    def direct(self, start: str, end: str) -> list[str] | None:
        """A link between the two, or a fact that they share, genres aside."""
        one, other = self._index.row_of[start], self._index.row_of[end]
        return [start, end] if other in self._neighbours(one) else self._shared(one, other, category=False)

    def _shared(self, start: int, end: int, *, category: bool) -> list[str] | None:
        shared = set(self._neighbours(start, category)).intersection(self._neighbours(end, category))
        return self._most_specific([[start, middle, end] for middle in shared])

    def _through_an_item(self, start: int, end: int) -> list[str] | None:
        ahead, behind = self._two_steps(start), self._two_steps(end)
        return self._most_specific([[start, ahead[row], row, behind[row], end] for row in ahead.keys() & behind.keys()])

    def _through_a_user(self, start: str, end: str) -> list[str] | None:
        ones, others = (rows[values >= self._liked_from] for rows, values in map(self._index.ratings_of, (start, end)))
        both = ones[np.isin(ones, others, kind="table")] if len(others) else others
        return [start, self._index.keys[both[self._index.rating_count[both].argmin()]], end] if len(both) else None

    def _most_specific(self, paths: list[list[int]]) -> list[str] | None:
        degree = self._index.degree
        best = min(paths, key=lambda path: (math.prod(int(degree[row]) for row in path[1:-1]), path), default=None)
        return self._index.keys[best].tolist() if best else None

    def _neighbours(self, row: int, category: bool = False) -> list[int]:
        table = self._adjacency[category]
        return table.indices[table.indptr[row] : table.indptr[row + 1]].tolist()

    def _walk(self, row: int) -> dict[int, int]:
        """Each node two steps away, with the least connected node that leads there."""
        degree = self._index.degree
        steps = sorted(
            (near for near in self._neighbours(row) if degree[near] <= HUB_DEGREE), key=lambda near: -degree[near]
        )
        return {far: near for near in steps for far in self._neighbours(near) if far != row}
