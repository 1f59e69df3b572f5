"""The interface of every recommender."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from models.backend import torch
from models.base import Model
from models.context import Context
from models.data import Interactions, NewItems, TrainData
from models.errors import ModelError
from models.queries import GUEST, Attribution, FactPart, Query
from models.registry import model_info
from models.settings import Settings, VectorSettings
from models.weights import Weights


@dataclass(frozen=True)
class Abilities:
    histories: bool = True  # guests who name items, and what-ifs
    attributes: bool = False  # guests known by attributes alone
    new_items: bool = False  # items that nobody has rated
    graph: bool = False  # takes the setting `graph` and a query's `graph_weight`
    ratings: bool = False  # its scores are predicted ratings


@dataclass(frozen=True)
class Parts:
    """A model's account of its scores for one query; the last axis runs over the scored items."""

    method: str
    exact: bool
    sources: dict[str, torch.Tensor]
    history: np.ndarray
    by_history: torch.Tensor  # (len(history), n_scored)
    facts: list[list[FactPart]] = field(default_factory=list)


class Recommender(Model):
    """A model fills in `_fit` and `_score`, and keeps all that it needs in `weights`."""

    abilities = Abilities()  # of the class; an instance may narrow them by its settings
    validation_users: ClassVar[int] = 1000  # how many are ranked after each epoch

    @classmethod
    def embedding_needed(cls, settings: Settings) -> tuple[str, Settings] | None:
        """The embedding, by name and settings, whose vectors `fit` expects in its data."""
        if not isinstance(settings, VectorSettings) or settings.graph == "none":
            return None
        name = settings.embedding_model
        return name, model_info(name).settings.parse({"dim": settings.dim})

    def fit(self, data: TrainData, context: Context | None = None) -> Self:
        context = context or Context()
        ratings, scale = data.interactions, data.scale
        if not len(ratings):
            raise ModelError("This dataset has no ratings to train a recommender on. Train an embedding instead.")
        self.weights, self.notes = Weights(context.device, context.seed), []
        chosen = getattr(self.settings, "liked_from", None)
        if chosen is None and getattr(self.settings, "top_only", False):
            chosen = scale.high
        threshold = chosen if chosen is not None and scale.graded else scale.liked_from
        liked = ratings.at_least(threshold)
        if not len(liked):
            raise ModelError(f"No training rating is {threshold:g} or more, so nothing is liked. Lower liked_from.")
        self.weights.keep(
            scale=np.array([scale.low, scale.high, threshold], np.float32),
            rated=ratings.item_counts() > 0,
            liked_share=liked.item_counts() / np.count_nonzero(ratings.user_counts()),
        )
        self.weights.keep(known=self._read(ratings).user_counts() > 0)
        self._fit(data.with_graph(getattr(self.settings, "graph", "real"), context.seed), context)
        return self

    @property
    def n_items(self) -> int:
        return len(self.weights["rated"])

    @property
    def uses_attributes(self) -> bool:
        """Whether this fit can serve a guest who gives attributes alone."""
        return "attribute_sizes" in self.weights

    def personal(self, query: Query) -> np.ndarray:
        """For each row, whether the model knows anything of it. The other rows are scored by popularity."""
        query = self._recognised(query)
        served = (query.users != GUEST) & (query.unedited is None) | (self._read(query.history).user_counts() > 0)
        if self.uses_attributes and query.attributes is not None:
            served |= (query.attributes >= 0).any(axis=1)
        return served

    def score(self, query: Query, items: ArrayLike | None = None) -> np.ndarray:
        """(len(query), len(items)) scores, by default of every item. `models.ranking.top_k` makes lists."""
        return self.score_tensor(query, None if items is None else self.weights.tensor(items)).numpy(force=True)

    def score_tensor(self, query: Query, items: torch.Tensor | None = None) -> torch.Tensor:
        """`score`, left on the device, in a tensor that the caller may overwrite."""
        with torch.no_grad():
            scores = self._score(self._recognised(query), items)
            strangers = ~self.personal(query)
            if strangers.any():
                scores[self.weights.tensor(strangers)] = pick(self.weights["liked_share"], items)
            return scores

    def attribute(self, query: Query, items: ArrayLike) -> list[Attribution]:
        """Why a query of one row gives each of these items its score."""
        if len(query) != 1:
            raise ModelError("Scores are explained for one user at a time.")
        rows = self.weights.tensor(np.atleast_1d(items))
        if not len(rows):
            return []
        scores = self.score_tensor(query, rows)[0]
        with torch.no_grad():
            parts = self._parts(self._recognised(query), rows) if self.personal(query)[0] else by_popularity(scores)
        found = []
        for column, item in enumerate(rows.tolist()):
            values = parts.by_history[:, column].numpy(force=True)
            order = np.argsort(-values, kind="stable")
            sources = {name: part[column].item() for name, part in parts.sources.items()}
            facts = tuple(sorted(parts.facts[column], key=lambda fact: -fact.value)) if parts.facts else ()
            account = (sources, parts.history[order], values[order], facts, parts.method, parts.exact)
            found.append(Attribution(item, scores[column].item(), *account))
        return found

    def with_items(self, new: NewItems) -> Self:
        """A copy that also scores these items, as the rows from `n_items` on. Nothing is retrained."""
        grown = copy.copy(self)
        grown.weights = copy.copy(self.weights)
        with torch.no_grad():
            grown._add_items(new)
            grown._pad(len(new), "rated", "liked_share")
        return grown

    def vectors(self) -> dict[str, np.ndarray]:
        """Vectors to map, under `items` and `users`: those that the model has."""
        return {}

    def _fit(self, data: TrainData, context: Context) -> None:
        raise NotImplementedError

    def _score(self, query: Query, items: torch.Tensor | None) -> torch.Tensor:
        raise NotImplementedError

    def _add_items(self, new: NewItems) -> None:
        """Extend the weights that have a row for each item, replacing tensors and never changing one."""

    def _parts(self, query: Query, items: torch.Tensor) -> Parts:
        """Leave one out: how far each score falls without each item of the history."""
        history = self._read(query.history).items
        copies = query.take(np.zeros(len(history), np.int64))
        without = copies.with_history(copies.history.take(copies.history.items != history[copies.history.users]))
        scores = self._score(query, items)
        return Parts("leave one out", False, {"taste": scores[0]}, history, scores - self._score(without, items))

    def _read(self, ratings: Interactions) -> Interactions:
        """The part of a history that this model reads: by default, what was liked."""
        return self._liked(ratings)

    def _liked(self, ratings: Interactions) -> Interactions:
        return ratings.at_least(self.weights["scale"][2].item())

    def _pad(self, count: int, *names: str) -> None:
        for name in names:
            old = self.weights[name]
            self.weights[name] = torch.cat([old, old.new_zeros(count, *old.shape[1:])])

    def _recognised(self, query: Query) -> Query:
        """Users whom training never saw become guests."""
        known = self.weights.array("known")
        seen = (query.users >= 0) & (query.users < len(known)) & known[query.users.clip(0, len(known) - 1)]
        return replace(query, users=np.where(seen, query.users, GUEST))


def pick(table: torch.Tensor, items: torch.Tensor | None) -> torch.Tensor:
    """The rows of these items, or all."""
    return table if items is None else table.index_select(0, items)


def by_popularity(scores: torch.Tensor) -> Parts:
    return Parts("popularity", True, {"popularity": scores}, np.empty(0, np.int32), scores.new_zeros(0, len(scores)))
