"""KG-EASE: EASE that learns from the items' facts and from the order of ratings too."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from models.backend import torch
from models.context import Context
from models.data import Interactions, NewItems, TrainData
from models.queries import FactPart, Query
from models.recommenders.base import Abilities
from models.recommenders.ease import EASE, inverse, item_weights, penalty
from models.recommenders.parts.item_facts import FactSettings, ItemFacts
from models.recommenders.parts.sparse import Sparse
from models.settings import setting

_JUST_LIKED = 0.75  # what a rating at the threshold counts for, where the highest counts for 1
_RUN_SCALE = 0.5  # of the penalty, for the runs, whose counts are smaller


class KGEASESettings(FactSettings):
    regularization: float = penalty(100.0)
    graph_weight: float = setting(0.3, "Weight of the user's taste in facts.", 0, 4, main=True, sweep=(0, 1))
    time_weight: float = setting(
        0.45, "Share of the score learned from ratings made close together in time.", 0, 1, main=True, sweep=(0, 1)
    )
    window: int = setting(32, "How many ratings in a row count as close together.", 2, 256, log=True, sweep=(8, 64))
    popularity_penalty: float = setting(
        0.5, "Further pull toward zero for each rating of an item.", 0, 10, sweep=(0, 1)
    )
    heavy_user_damping: float = setting(0.5, "0 counts all ratings alike, and 1 all users.", 0, 1, sweep=(0, 1))
    lowest_counts: float = setting(0.0, "What the lowest rating counts for, where the highest is 1.", -1, 0.75)
    fact_regularization: float = setting(
        30.0, "Pull of the user's taste in facts toward zero.", 0.01, 1000, log=True, sweep=(5, 100)
    )

    presets = {"fast": {"time_weight": 0}}  # noqa: RUF012


class KGEASE(EASE):
    """score(u, ·) = x_u B + x_u D F Fᵀ, where F has a row of facts for each item.

    B blends two EASE solutions: one over whole histories, and one over runs of consecutive ratings. With
    D = w (F Fᵀ + μ)⁻¹ over the rated items, x_u D F is the ridge regression of a history on the facts: the user's taste
    in directors, genres and so on. An item that nobody has rated has no column in B, and is ranked by its facts alone.
    """

    Settings = KGEASESettings
    abilities = Abilities(new_items=True, graph=True)

    def _read(self, ratings: Interactions) -> Interactions:
        return ratings.take(self._values(ratings) != 0)

    def _values(self, history: Interactions) -> np.ndarray:
        low, high, liked_from = self.weights["scale"].tolist()
        below = np.interp(history.values, [low, liked_from], [self.settings.lowest_counts, _JUST_LIKED])
        above = np.interp(history.values, [liked_from, high], [_JUST_LIKED, 1]) if high > liked_from else 1
        return np.where(history.values < np.float32(liked_from), below, above)

    def _fit(self, data: TrainData, context: Context) -> None:
        rated, settings = self._place_items(), self.settings
        facts = ItemFacts.keep(self, data, by_rarity=False)
        taste = facts.matrix.values.new_zeros(len(rated), len(rated))
        for share, scale, gram in self._grams(self._read(data.interactions), rated):
            context.stop()  # lets the run be cancelled; there is no earlier epoch to settle for
            ridge = scale * settings.regularization + settings.popularity_penalty * gram.diagonal()
            taste.add_(item_weights(inverse(gram, ridge)), alpha=share)
            del gram
        self._keep_square("taste", taste)
        del taste
        mixes = inverse(facts.matrix.take(rated).gram(), settings.fact_regularization).mul_(settings.graph_weight)
        self._keep_square("mixes", mixes)
        # A liked item that nobody else has rated speaks through its own facts, as loudly as the quietest rated one.
        self.weights["own_mix"] = mixes.diagonal().min()

    def _grams(self, ratings: Interactions, rated: torch.Tensor) -> Iterator[tuple[float, float, torch.Tensor]]:
        """Each Gram matrix to solve, after its share of the score and its scale."""
        counts, in_time = ratings.user_counts(), self.settings.time_weight
        damping = (counts[ratings.users] / counts[counts > 0].mean()) ** (-self.settings.heavy_user_damping / 2)
        if in_time and ratings.times is None:
            self.notes.append("These ratings have no times, so the model did not learn from their order.")
            in_time = 0
        values = self._values(ratings)
        if in_time < 1:
            yield 1 - in_time, 1, Sparse.of(self.weights, ratings, values * damping).transposed().take(rated).gram()
        if in_time:
            yield in_time, _RUN_SCALE, self._run_gram(ratings, values * np.sqrt(damping), len(rated))

    def _run_gram(self, ratings: Interactions, values: np.ndarray, size: int) -> torch.Tensor:
        """The Gram matrix of every run of `window` consecutive ratings, divided by `window`.

        Two ratings that are d apart share window - d runs, so the runs need never be written out.
        """
        assert ratings.times is not None
        order, window = np.lexsort((ratings.times, ratings.users)), self.settings.window
        users, items, strengths = (self.weights.tensor(part[order]) for part in (ratings.users, ratings.items, values))
        places, half = self.weights["places"][items], strengths.new_zeros(size * size)
        starts = places * size
        for apart in range(min(window, len(users))):
            early, late = slice(len(users) - apart), slice(apart, None)
            products = strengths[early] * strengths[late] * (users[early] == users[late])
            half.scatter_add_(0, starts[early] + places[late], products.mul_(1 - apart / window if apart else 0.5))
        return half.view(size, size) + half.view(size, size).T

    def _mix(self, inputs: Sparse) -> torch.Tensor:
        """(n_items, users): x_u D."""
        mix = self._placed(inputs).times(self.weights["mixes"]).T.contiguous().index_select(0, self.weights["places"])
        own = inputs.values * self.weights["own_mix"] * ~self.weights["rated"][inputs.columns]
        return mix.index_put_((inputs.columns, inputs.rows), own, accumulate=True)

    def _sources(self, inputs: Sparse, query: Query, items: torch.Tensor | None) -> dict[str, torch.Tensor]:
        graph = ItemFacts(self).scores((self._mix(block) for _, block in inputs.blocks()), items)
        return super()._sources(inputs, query, items) | {"graph": graph.mul_(query.graph_weight)}

    def _terms(self, inputs: Sparse, query: Query, items: torch.Tensor) -> torch.Tensor:
        likeness, rated = ItemFacts(self).likeness(items), self.weights["rated"]
        graph = self.weights["mixes"][self._placed(inputs).columns, :-1] @ likeness[rated]
        graph += (self.weights["own_mix"] * likeness * ~rated[:, None])[inputs.columns]
        return super()._terms(inputs, query, items) + query.graph_weight * graph

    def _facts(self, inputs: Sparse, query: Query, items: torch.Tensor) -> list[list[FactPart]]:
        return ItemFacts(self).parts(self._mix(inputs) * query.graph_weight, items, self._liked(query.history).items)

    def _add_items(self, new: NewItems) -> None:
        super()._add_items(new)
        ItemFacts(self).add(new)
