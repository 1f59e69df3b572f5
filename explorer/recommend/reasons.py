"""Why a model gave an item its score, in a sentence that claims only what the model's own attribution shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from explorer.data.links import link_index
from explorer.data.sentences import listed, path_sentence
from explorer.recommend.evidence import Evidence
from explorer.runs.loaded import Loaded
from models.queries import YEAR, Attribution, Query

CITED = 3
PARTS_SHOWN = 4
# A fact is called a cause only if it makes this share of all that speaks for the item,
LEAST_FACT_SHARE = 0.01
# and a liked item that has the fact too adds this much, next to the liked item that adds most.
LEAST_ITEM_SHARE = 0.3


@dataclass(frozen=True)
class Reason:
    text: str
    because: list[str]
    """Ids of the user's own items that did most for the score."""
    paths: list[list[str]]
    """Node keys, from those items to the recommended one."""
    cause: str | None
    """The fact that the sentence gives as a cause, such as "directed by Ridley Scott"."""
    connection: str | None
    """A fact that joins the two, but that is not why the model chose the item."""
    sources: dict[str, float]
    history: list[tuple[str, float]]
    """The history items that add most and take most, by name."""
    other_history: tuple[int, float]
    """How many others there are, and what they add together."""
    facts: list[tuple[str, float]]
    method: str
    exact: bool


@dataclass(frozen=True)
class _Cause:
    phrase: str
    entity: str
    sharers: list[int]


class Explainer:
    """Explains the scores of one query."""

    def __init__(self, loaded: Loaded, query: Query) -> None:
        self.loaded, self.query, self.dataset = loaded, query, loaded.dataset
        self.index, self.evidence = link_index(self.dataset), Evidence(self.dataset)
        self._facts_of = cache(self.index.facts_of)
        self.ratings = dict(zip(query.history.items.tolist(), query.history.values.tolist(), strict=True))
        history = query.history
        self.liked = history.items[(history.values >= loaded.liked_from) & (loaded.places[history.items] >= 0)]
        self.is_personal = bool(loaded.model.personal(query)[0])

    def reasons(self, rows: Sequence[int] | np.ndarray) -> list[Reason]:
        return [
            self._reason(account) for account in self.loaded.model.attribute(self.query, np.asarray(rows, np.int64))
        ]

    def _reason(self, account: Attribution) -> Reason:
        helps = np.isin(account.history, self.liked) & (account.by_history > 0)
        drivers = dict(zip(account.history[helps].tolist(), account.by_history[helps].tolist(), strict=True))
        cause = self._cause(account, drivers)
        sharers = cause.sharers[:2] if cause else []
        cited = [*sharers, *(row for row in drivers if row not in sharers)][:CITED]
        item = self.loaded.key(account.item)
        paths = [
            [self.loaded.key(row), cause.entity, item]
            if cause and row in sharers
            else self.evidence.path(self.loaded.key(row), item)
            for row in cited
        ]
        direct = (
            None
            if cause
            else next(filter(None, (self.evidence.direct(self.loaded.key(row), item) for row in cited)), None)
        )
        shown = self._history_parts(account, cited)
        return Reason(
            text=self._sentence(account, cited, cause, sharers),
            because=[self.loaded.items[row].id for row in cited],
            paths=[path for path in paths if path],
            cause=cause.phrase if cause else None,
            connection=path_sentence(self.dataset, direct) if direct else None,
            sources=account.sources,
            history=shown,
            other_history=(
                len(account.history) - len(shown),
                float(account.by_history.sum()) - sum(value for _, value in shown),
            ),
            facts=[(self._phrase(fact.relation, fact.entity), fact.value) for fact in account.facts if fact.value],
            method=account.method,
            exact=account.exact,
        )

    def _cause(self, account: Attribution, drivers: dict[int, float]) -> _Cause | None:
        if not drivers or account.sources.get("graph", 0) <= 0:
            return None
        strongest = max(drivers.values())
        least = LEAST_FACT_SHARE * sum(_speaking_for(account).values())
        strong = [row for row, value in drivers.items() if value >= LEAST_ITEM_SHARE * strongest]
        facts = [fact for fact in account.facts if fact.relation != YEAR and fact.value > least and fact.shared_with]
        # Nearly every pair shares a genre, so one is named only where the graph decides, and after any other fact.
        genre = self.loaded.trained_on.facts.genre_relation
        facts = [fact for fact in facts if fact.relation != genre or _main_source(account) == "graph"]
        for fact in sorted(facts, key=lambda fact: fact.relation == genre):
            entity, type_ = (
                self.loaded.entity_keys[fact.entity],
                self.loaded.trained_on.relations[fact.relation],
            )
            sharers = [row for row in strong if row in fact.shared_with and self._has(row, type_, entity)]
            if sharers and self._has(account.item, type_, entity):
                return _Cause(self._phrase(fact.relation, fact.entity), entity, sharers)
        return None

    def _has(self, row: int, type_: str, entity: str) -> bool:
        """Whether the fact holds in today's real graph, which a shuffled control and an older run do not know."""
        key = self.loaded.key(row)
        return any(link.type == type_ and link.far_end(key) == entity for link in self._facts_of(key))

    def _sentence(self, account: Attribution, cited: list[int], cause: _Cause | None, sharers: list[int]) -> str:
        ontology = self.dataset.ontology
        main = _main_source(account)
        share = float(self.loaded.model.weights.array("liked_share")[account.item])
        popular = f"{share:.0%}" if share >= 0.01 else f"{share:.1%}"
        popular += f" of {ontology.user.plural} liked it"
        if not self.is_personal:
            return f"The model knows nothing of your taste, so it goes by popularity: {popular}."
        # What a rating model has for popularity is the item's standing among those who rated it, however few.
        standing = "it is rated highly" if self.loaded.model.abilities.ratings else f"it is popular: {popular}"
        if not cited:
            if self.loaded.model.uses_attributes and self.query.attributes is not None and not len(self.liked):
                return f"Chosen from your {listed(self._attributes_given())}; {popular}."
            if main == "popularity" and share:
                return f"Because {standing}."
            return f"None of the {ontology.item.plural} you liked speaks for it: it is the best of the rest."
        verb = "liked" if all(self.ratings[row] >= self.dataset.liked_from for row in cited) else "rated"
        because = f"you {verb} {self._titles(cited)}"
        if cause:
            others = cited[len(sharers) :]
            because = f"you {verb} {self._titles(sharers)}, also {cause.phrase}"
            because += f", as well as {self._titles(others)}" if others else ""
        if main == "popularity" and share:
            return _stop(f"Mainly because {standing}. It also helps that {because}")
        if main == "taste" and share:
            return (
                f"{_stop(f'Because {because}')} {'Above all, people' if cause else 'People'} with your taste liked it."
            )
        if main == "graph" and not cause:
            return f"{_stop(f'Because {because}')} Its place in the graph suits that taste."
        return _stop(f"Because {because}")

    def _attributes_given(self) -> list[str]:
        assert self.query.attributes is not None
        given = zip(self.loaded.trained_on.attribute_values, self.query.attributes[0], strict=True)
        return [name for name, code in given if code >= 0]

    def _history_parts(self, account: Attribution, cited: list[int]) -> list[tuple[str, float]]:
        values = account.by_history
        here = np.flatnonzero(self.loaded.places[account.history] >= 0)
        named = np.flatnonzero(np.isin(account.history, cited))
        strongest = [at for at in here[values[here] > 0][:PARTS_SHOWN] if at not in named][: PARTS_SHOWN - len(named)]
        shown = sorted([*named, *strongest, *here[values[here] < 0][-PARTS_SHOWN // 2 :]])
        return [(self.index.labels[self.loaded.places[account.history[at]]], float(values[at])) for at in shown]

    def _phrase(self, relation: int, entity: int) -> str:
        if relation == YEAR:
            return "its year"
        trained_on = self.loaded.trained_on
        type_, key = trained_on.relations[relation], self.loaded.entity_keys[entity]
        about = next((each.about_item for each in self.dataset.ontology.relations if each.type == type_), type_.lower())
        return f"{about} {self.index.labels[self.index.row_of[key]] if key in self.index.row_of else 'one now gone'}"

    def _titles(self, rows: list[int]) -> str:
        return listed([self.loaded.items[row].name for row in rows])


def _speaking_for(account: Attribution) -> dict[str, float]:
    """The sources that raise the score. `profile` is left out: it holds what is the same for every item."""
    return {name: value for name, value in account.sources.items() if value > 0 and name != "profile"}


def _main_source(account: Attribution) -> str | None:
    sources = _speaking_for(account)
    return max(sources, key=sources.__getitem__, default=None)


def _stop(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."
