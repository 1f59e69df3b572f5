"""From a model's scores to one profile's list: what is hidden, what is filtered, and the two sliders."""

from dataclasses import dataclass

import numpy as np

from explorer.recommend.catalogue import catalogue_of
from explorer.recommend.profiles import Profile, ask
from explorer.runs.loaded import Loaded
from models.queries import GUEST, Query

# The sliders choose among the model's best so many, so that a list never strays far from the reader's taste.
SHORTLIST = 100


@dataclass(frozen=True)
class Options:
    genres: tuple[str, ...] = ()
    years: tuple[int, int] | None = None
    among: tuple[str, ...] | None = None
    """Item ids to choose from."""
    variety: float = 0.0
    novelty: float = 0.0
    graph_weight: float = 1.0
    evaluation: bool = False
    """Lets the test part's items back in, so that the list is the one that was measured."""


@dataclass(frozen=True)
class Ranking:
    """Every array has one entry for each of the model's rows."""

    loaded: Loaded
    options: Options
    query: Query
    scores: np.ndarray
    barred: dict[str, np.ndarray]
    """The rows that each rule keeps out: rated, genre, year, among, gone."""
    order: np.ndarray
    """The rows that no rule keeps out, best first."""
    hits: frozenset[int]

    def top(self, count: int) -> np.ndarray:
        if not (self.options.variety or self.options.novelty) or len(self.order) < 2:
            return self.order[:count]
        rows = self.order[: max(SHORTLIST, count)]
        rarity = -np.log1p(self.loaded.raters[rows])
        worth = (1 - self.options.novelty) * _unit(self.scores[rows]) + self.options.novelty * _unit(rarity)
        facts = catalogue_of(self.loaded.dataset).facts[self.loaded.places[rows]]
        return rows[
            _varied(worth, _unit((facts @ facts.T).toarray() * (1 - np.eye(len(rows)))), self.options.variety, count)
        ]

    def unrated(self, count: int, besides: np.ndarray) -> np.ndarray:
        """The best of the items that nobody had rated, and that only their facts speak for."""
        model = self.loaded.model
        if not model.abilities.new_items or not self.options.graph_weight:
            return self.order[:0]
        has_facts = np.diff(catalogue_of(self.loaded.dataset).facts.indptr)[self.loaded.places[self.order]] > 0
        return self.order[(self.loaded.raters[self.order] == 0) & has_facts & ~np.isin(self.order, besides)][:count]

    def rank_of(self, row: int) -> int | None:
        found = np.flatnonzero(self.order == row)
        return int(found[0]) + 1 if len(found) else None


def rank(loaded: Loaded, profile: Profile, options: Options) -> Ranking:
    query, rated = ask(loaded, profile)
    query = query.weighted(options.graph_weight)
    hits: frozenset[int] = frozenset()
    if options.evaluation and not profile.is_what_if and query.users[0] != GUEST:
        rated = np.setdiff1d(rated, loaded.test.of_users(query.users).items)
        hits = frozenset(loaded.test_hits.of_users(query.users).items.tolist())
    barred = {"rated": np.isin(np.arange(len(loaded.places)), rated), **filtered_out(loaded, options)}
    scores = loaded.model.score(query)[0]
    allowed = np.flatnonzero(~np.logical_or.reduce(list(barred.values())) & np.isfinite(scores))
    return Ranking(loaded, options, query, scores, barred, allowed[np.argsort(-scores[allowed], kind="stable")], hits)


def filtered_out(loaded: Loaded, options: Options) -> dict[str, np.ndarray]:
    catalogue, barred = catalogue_of(loaded.dataset), {"gone": loaded.places < 0}
    if options.genres:
        barred["genre"] = ~catalogue.in_any(options.genres)[loaded.places]
    if options.years:
        years = catalogue.years[loaded.places]
        barred["year"] = ~((options.years[0] <= years) & (years <= options.years[1]))
    if options.among is not None:
        barred["among"] = ~loaded.item_ids.isin(options.among)
    return barred


def _varied(worth: np.ndarray, likeness: np.ndarray, variety: float, count: int) -> list[int]:
    """Maximal marginal relevance: each pick is penalised by its likeness to the nearest one before it."""
    chosen, nearest = [int(worth.argmax())], np.zeros(len(worth))
    while len(chosen) < min(count, len(worth)):
        nearest = np.maximum(nearest, likeness[chosen[-1]])
        merit = worth - 4 * variety * nearest
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return chosen


def _unit(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / max(float(np.ptp(values)), 1e-12)
