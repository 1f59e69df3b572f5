"""Each item as a sparse row of its facts and its year, for the models that read the graph without an embedding."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from models import settings as shared
from models.backend import torch
from models.data import NewItems, TrainData
from models.facts import Links
from models.queries import YEAR, FactPart
from models.recommenders.base import Recommender, pick
from models.recommenders.parts.sparse import Sparse
from models.settings import setting

# A year falls into several overlapping spans, as (length, shift), so that near years are alike.
_SPANS = ((1, 0), (4, 0), (10, 0), (10, 5))
_BILLING = 0.25  # how fast a person counts for less down the cast list
_ENTITY_BITS = 32


class FactSettings(shared.Settings):
    graph: shared.GraphMode = shared.graph()
    cast: int = setting(6, "How many of an item's billed people count, from the top.", 1, 1000, log=True)


class ItemFacts:
    """A view of a model's weights. A column is a (relation, direction, entity), or a span of years."""

    def __init__(self, model: Recommender) -> None:
        self.weights, self.settings = model.weights, model.settings

    @cached_property
    def matrix(self) -> Sparse:
        return Sparse.stored(self.weights, "facts", len(self.weights["fact_keys"]))

    @cached_property
    def by_fact(self) -> Sparse:
        return self.matrix.transposed()

    @classmethod
    def keep(cls, model: Recommender, data: TrainData, by_rarity: bool, evenness: float = 0) -> ItemFacts:
        """`by_rarity` weighs rare facts more. At an `evenness` of 1 all rows have one length; at 0 they are left."""
        self, links = cls(model), data.item_facts().links()
        items, keys, values = self._cells(links, data.item_features().years)
        if not len(keys):
            model.notes.append("This dataset has no facts or years for its items, so the model ran without them.")
        elif model.settings.graph != "none" and (links.relations == data.item_facts().genre_relation).all():
            model.notes.append("This dataset has no credits, so the model read only the genres and years that it has.")
        # The extra column is never matched, and keeps the matrix from having no width.
        known, counts = np.unique(np.append(keys, np.iinfo(np.int64).max), return_counts=True)
        rarity = np.log1p(data.n_items / counts) / np.log1p(data.n_items) if by_rarity else np.ones(len(known))
        self.weights.keep(fact_keys=known, fact_rarity=rarity, fact_evenness=[float(evenness)])
        self._rows(items, keys, values, data.n_items).store(self.weights, "facts")
        return self

    def add(self, new: NewItems) -> None:
        old, rows = self.matrix, self._rows(*self._cells(new.links, new.features.years), len(new))
        offsets = torch.cat([old.offsets, rows.offsets[1:] + old.offsets[-1]])
        columns, values = torch.cat([old.columns, rows.columns]), torch.cat([old.values, rows.values])
        Sparse(offsets, columns, values, old.width).store(self.weights, "facts")

    def likeness(self, items: torch.Tensor) -> torch.Tensor:
        """(n_items, len(items)): the product of every item's row with these items' rows."""
        return self.matrix.times(self.matrix.take(items).dense_columns())

    def scores(self, mixes: Iterable[torch.Tensor], items: torch.Tensor | None) -> torch.Tensor:
        """Σ_i mix_i f_i · f_j for each item j. The mixes come in blocks of (n_items, users)."""
        by_fact, scored = self.by_fact, self.matrix.take(items)
        # Most facts belong to one item. Their share needs no profile, which would have a row for each of them.
        shared_facts = by_fact.offsets.diff() > 1
        is_shared = shared_facts[scored.columns]
        alone = scored.holding(scored.values.square() * ~is_shared).row_sums()[:, None]
        by_fact = by_fact.take(torch.cat([scored.offsets[:1], shared_facts.nonzero()[:, 0]]))
        places = shared_facts.cumsum(0)[scored.columns]
        scored = Sparse(scored.offsets, places, scored.values * is_shared, len(by_fact))
        return torch.cat([scored.times(by_fact.times(mix)).addcmul_(alone, pick(mix, items)).T for mix in mixes])

    def parts(self, mix: torch.Tensor, items: torch.Tensor, liked: np.ndarray) -> list[list[FactPart]]:
        """One user's `scores` by fact. The spans of a year make one part."""
        own, seen = self.matrix.take(items), self.matrix.take(self.weights.tensor(liked))
        profile = self.by_fact.times(mix)[:, 0]
        values = (own.values * profile[own.columns]).numpy(force=True)
        keys, rows = (part.numpy(force=True) for part in (self.weights["fact_keys"][own.columns], own.rows))
        seen_keys = self.weights["fact_keys"][seen.columns].numpy(force=True)
        seen_items = liked[seen.rows.numpy(force=True)]
        found: list[list[FactPart]] = [[] for _ in items]
        for row, key, value in zip(rows.tolist(), keys.tolist(), values.tolist(), strict=True):
            if key >= 0:
                sharers = tuple(seen_items[seen_keys == key].tolist())
                found[row].append(FactPart(key >> (_ENTITY_BITS + 1), key % (1 << _ENTITY_BITS), value, sharers))
        for row in np.unique(rows[keys < 0]):
            found[row].append(FactPart(YEAR, YEAR, float(values[(rows == row) & (keys < 0)].sum()), ()))
        return found

    def _cells(self, links: Links, years: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Item, key and weight of each cell. The keys of years are negative."""
        links, dated = links.take(np.flatnonzero(links.order < self.settings.cast)), np.flatnonzero(np.isfinite(years))
        facts = ((2 * links.relations.astype(np.int64) + links.outgoing) << _ENTITY_BITS) + links.entities
        spans = [
            (years[dated].astype(np.int64) + shift) // length - ((number + 1) << _ENTITY_BITS)
            for number, (length, shift) in enumerate(_SPANS)
        ]
        values = [(1.0 + links.order) ** -_BILLING, np.full(len(dated) * len(_SPANS), len(_SPANS) ** -0.5)]
        items = np.concatenate([links.items, np.tile(dated, len(_SPANS))])
        return items, np.concatenate([facts, *spans]), np.concatenate(values)

    def _rows(self, items: np.ndarray, keys: np.ndarray, values: np.ndarray, n_items: int) -> Sparse:
        known = self.weights.array("fact_keys")
        columns = np.searchsorted(known, keys)
        cells = np.lexsort((columns, items))
        cells = cells[known[columns[cells]] == keys[cells]]
        offsets, values = np.searchsorted(items[cells], np.arange(n_items + 1)), values[cells]
        values = values * self.weights.array("fact_rarity")[columns[cells]]
        tensor = self.weights.tensor
        rows = Sparse(tensor(offsets), tensor(columns[cells]), tensor(values), len(known))
        return rows.holding(rows.values / rows.lengths()[rows.rows] ** self.weights["fact_evenness"])
