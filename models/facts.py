"""The knowledge graph as arrays. Items are the entity rows 0 to n_items - 1."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Links:
    """Facts seen from an item's side: one row for each (item, relation, entity at the other end)."""

    items: np.ndarray
    relations: np.ndarray
    entities: np.ndarray
    outgoing: np.ndarray  # bool: the item is the fact's head
    order: np.ndarray  # billing order from 0; 0 where there is none

    def __len__(self) -> int:
        return len(self.items)

    def take(self, rows: np.ndarray) -> "Links":
        return Links(*(getattr(self, field.name)[rows] for field in fields(self)))

    def of_items(self, items: np.ndarray) -> "Links":
        """Without a pass over all links, which have to be sorted by item."""
        starts, ends = (np.searchsorted(self.items, items, side) for side in ("left", "right"))
        counts = ends - starts
        return self.take(np.repeat(ends - counts.cumsum(), counts) + np.arange(counts.sum()))

    def as_array(self) -> np.ndarray:
        return np.stack([getattr(self, field.name) for field in fields(self)]).astype(np.int64)

    @classmethod
    def from_array(cls, array: np.ndarray) -> Self:
        return cls(array[0], array[1], array[2], array[3].astype(bool), array[4])


@dataclass(frozen=True)
class Facts:
    """Distinct (head, relation, tail) triples. Ratings are never among them."""

    heads: np.ndarray
    relations: np.ndarray
    tails: np.ndarray
    order: np.ndarray  # billing order from 0; 0 where there is none
    kinds: np.ndarray  # one number for each entity: its kind
    n_relations: int
    n_items: int = 0
    genre_relation: int = -1  # genres also count as attributes, so the graph controls leave them alone

    @classmethod
    def of(cls, triples: np.ndarray, n_entities: int, n_relations: int, n_items: int = 0) -> Self:
        """Facts from rows of (head, relation, tail), without billing order."""
        heads, relations, tails = np.asarray(triples, np.int64).reshape(-1, 3).T
        kinds = (np.arange(n_entities) >= n_items).astype(np.int64)
        return cls(heads, relations, tails, np.zeros_like(heads), kinds, n_relations, n_items)

    def __len__(self) -> int:
        return len(self.heads)

    @property
    def n_entities(self) -> int:
        return len(self.kinds)

    def triples(self) -> np.ndarray:
        return np.stack([self.heads, self.relations, self.tails], axis=1).astype(np.int64)

    def take(self, rows: np.ndarray) -> Self:
        columns = {name: getattr(self, name)[rows] for name in ("heads", "relations", "tails", "order")}
        return replace(self, **columns)

    def degrees(self) -> np.ndarray:
        return np.bincount(np.concatenate([self.heads, self.tails]), minlength=self.n_entities)

    def links(self) -> Links:
        """The facts that touch an item, sorted by item."""
        own = np.concatenate([self.heads, self.tails])
        other = np.concatenate([self.tails, self.heads])
        both = Links(own, np.tile(self.relations, 2), other, np.arange(len(own)) < len(self), np.tile(self.order, 2))
        rows = np.flatnonzero(own < self.n_items)
        return both.take(rows[np.argsort(own[rows], kind="stable")])

    def with_inverses(self) -> Self:
        """Each fact also stated backwards, under relation r + n_relations."""
        return replace(
            self,
            heads=np.concatenate([self.heads, self.tails]),
            relations=np.concatenate([self.relations, self.relations + self.n_relations]),
            tails=np.concatenate([self.tails, self.heads]),
            order=np.tile(self.order, 2),
            n_relations=2 * self.n_relations,
        )


@dataclass(frozen=True)
class EntityVectors:
    """A trained embedding: head + forward[r] is near the tail, and tail + backward[r] is near the head."""

    entities: np.ndarray  # (n_entities, dim)
    forward: np.ndarray  # (n_relations, dim)
    backward: np.ndarray

    def suggestions(self, links: Links) -> np.ndarray:
        """Where each link, taken alone, would put its item."""
        steps = np.where(links.outgoing[:, None], self.backward[links.relations], self.forward[links.relations])
        return self.entities[links.entities] + steps

    def place(self, links: Links, n_items: int) -> np.ndarray:
        """Vectors for items outside the embedding: the mean of what their links suggest, or zero without links."""
        total = np.zeros((n_items, self.entities.shape[1]), np.float32)
        np.add.at(total, links.items, self.suggestions(links))
        return total / np.bincount(links.items, minlength=n_items).clip(1).astype(np.float32)[:, None]
