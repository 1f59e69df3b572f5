"""A list as it is shown: cards with names and reasons, and the answer to "why not this one?"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explorer.data.dataset import Dataset
from explorer.recommend.catalogue import catalogue_of
from explorer.recommend.lists import Ranking
from explorer.recommend.reasons import Explainer, Reason

UNRATED_SHOWN = 5


@dataclass(frozen=True)
class Card:
    id: str
    title: str
    year: int | None
    genres: list[str]
    score: float
    rank: int | None = None
    """By score alone. The sliders can put a card elsewhere."""
    reason: Reason | None = None
    hit: bool = False
    unrated: bool = False


@dataclass(frozen=True)
class Listing:
    cards: list[Card]
    unrated: list[Card]
    """Further items, which nobody had rated."""
    held_out: list[Card]
    """In an evaluation, all the test part's hits with their ranks."""
    candidates: int

    @property
    def graph_share(self) -> float:
        return sum(bool(card.reason and card.reason.cause) for card in self.cards) / max(len(self.cards), 1)


def plain_card(dataset: Dataset, place: int, score: float) -> Card:
    catalogue = catalogue_of(dataset)
    year = None if np.isnan(catalogue.years[place]) else int(catalogue.years[place])
    return Card(
        dataset.items["id"].iat[place], dataset.items["name"].iat[place], year, catalogue.genres_of(place), score
    )


def listing(ranking: Ranking, count: int, *, explain: bool = True) -> Listing:
    best = ranking.top(count)
    cards = cards_of(ranking, [*best, *ranking.unrated(UNRATED_SHOWN, besides=best)], explain=explain)
    held_out = cards_of(ranking, ranking.order[np.isin(ranking.order, list(ranking.hits))].tolist(), explain=False)
    return Listing(cards[: len(best)], cards[len(best) :], held_out, len(ranking.order))


def cards_of(ranking: Ranking, rows: Sequence[int], *, explain: bool) -> list[Card]:
    loaded = ranking.loaded
    reasons = Explainer(loaded, ranking.query).reasons(rows) if explain else [None] * len(rows)
    return [
        replace(
            plain_card(loaded.dataset, loaded.places[row], float(ranking.scores[row])),
            rank=ranking.rank_of(row),
            reason=reason,
            hit=row in ranking.hits,
            unrated=not loaded.raters[row],
        )
        for row, reason in zip(rows, reasons, strict=True)
    ]


def why_not(ranking: Ranking, item_id: str, count: int) -> tuple[str, Card]:
    """The verdict in a sentence, and the item's card with what speaks for and against it."""
    row = ranking.loaded.row(item_id)
    rule = next((name for name, rows in ranking.barred.items() if rows[row]), None)
    [card] = cards_of(ranking, [row], explain=rule != "rated")
    shown = ranking.top(count).tolist()
    if rule == "rated":
        return f"{card.title} has been rated by this profile already, so it is never recommended.", card
    if rule:
        place = 1 + np.count_nonzero(ranking.scores[ranking.order] > card.score)
        return (
            f"The {rule} filter removed {card.title}. Its score would put it at rank {place:,} of what is left.",
            card,
        )
    if card.rank is None:
        return f"The model has no score for {card.title}: nothing links it to this profile.", card
    if row in shown:
        return f"{card.title} is in the list, at number {shown.index(row) + 1}.", card
    verdict = f"{card.title} ranks {card.rank:,} of {len(ranking.order):,} by score"
    if card.rank <= count:
        return f"{verdict}, but the variety and novelty sliders moved it out of the list.", card
    return f"{verdict}: {card.score:.3g}, where the list ends at {ranking.scores[shown].min():.3g}.", card
