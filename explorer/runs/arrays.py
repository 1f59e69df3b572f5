"""A Dataset as the row numbers that models work with. Entity rows are those of `Dataset.nodes`, users left out."""

from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from explorer.data.dataset import Dataset
from explorer.data.links import per_dataset
from explorer.data.ontology import Ontology
from models.data import Interactions, ItemFeatures, Scale, TrainData, UserAttributes
from models.evaluation.splits import TEST, TRAIN, VALID, FactSplit, Split, split_facts, split_ratings
from models.facts import Facts

# A column with more values than this names users rather than describing them.
MOST_ATTRIBUTE_VALUES = 200


class Arrays:
    def __init__(self, dataset: Dataset) -> None:
        # The frames and not the dataset, which `per_dataset` could then never let go.
        self._ratings, self._items, self._liked_from = dataset.ratings, dataset.items, dataset.liked_from
        self.relations = tuple(relation.type for relation in dataset.ontology.relations)
        self.entity_keys: pd.Index = dataset.nodes.index[: len(dataset.items) + len(dataset.entities)]
        self.facts = _facts(dataset, self.entity_keys, self.relations)
        # Each attribute's values are in the order of their codes.
        self.attribute_values, self._attributes = _attributes(dataset.users)
        self.fact_parts = _own_split(dataset.facts)

    @cached_property
    def scale(self) -> Scale:
        values = self._ratings["value"]
        low, high = (float(values.min()), float(values.max())) if len(values) else (1.0, 1.0)
        return Scale(low, high, self._liked_from)

    @cached_property
    def data(self) -> TrainData:
        """A sorted copy of the ratings, which an embedding and its map do without."""
        ratings = _interactions(self._ratings)
        return TrainData(ratings, self.scale, self.facts, item_features(self._items), self._attributes)

    def fact_split(self, seed: int) -> FactSplit:
        return split_facts(self.facts, seed, self.fact_parts)


@per_dataset
def arrays_of(dataset: Dataset) -> Arrays:
    return Arrays(dataset)


@lru_cache(maxsize=2)
def split_of(arrays: Arrays, protocol: str, seed: int) -> Split:
    return split_ratings(arrays.data.interactions, arrays.data.scale, protocol, seed)


def item_features(items: pd.DataFrame) -> ItemFeatures:
    return ItemFeatures.of(items["name"].tolist(), items["year"].to_numpy(dtype=float, na_value=np.nan))


def genre_relation(ontology: Ontology) -> str | None:
    """The relation that sorts items into genres, or whatever the domain has in their place."""
    of_items = (relation for relation in ontology.relations if relation.head == ontology.item.label)
    return next((relation.type for relation in of_items if relation.category), None)


def _interactions(ratings: pd.DataFrame) -> Interactions:
    # A rating without a time, such as one added later, counts as the latest.
    times = ratings["time"].fillna(ratings["time"].max()).to_numpy(np.int64) if ratings["time"].notna().any() else None
    users, items = ratings["user"].cat, ratings["item"].cat
    size = {"n_users": len(users.categories), "n_items": len(items.categories)}
    return Interactions.of(users.codes.to_numpy(), items.codes.to_numpy(), ratings["value"].to_numpy(), times, **size)


def _own_split(facts: pd.DataFrame) -> np.ndarray | None:
    """Each fact's part, if the dataset is a benchmark that comes with a split."""
    if "part" not in facts or not facts["part"].isin(["valid", "test"]).any():
        return None
    return np.select([facts["part"].isin([name]) for name in ("valid", "test")], [VALID, TEST], TRAIN)


def _facts(dataset: Dataset, entity_keys: pd.Index, relations: tuple[str, ...]) -> Facts:
    facts, genres = dataset.facts, genre_relation(dataset.ontology)
    return Facts(
        heads=dataset.fact_ends[0],
        relations=pd.Index(relations, dtype="str").get_indexer(facts["relation"]),
        tails=dataset.fact_ends[1],
        order=facts["order"].to_numpy(dtype=np.int64, na_value=0),
        kinds=pd.factorize(dataset.nodes["kind"].iloc[: len(entity_keys)])[0],
        n_relations=max(len(relations), 1),
        n_items=len(dataset.items),
        genre_relation=relations.index(genres) if genres else -1,
    )


def _attributes(users: pd.DataFrame) -> tuple[dict[str, list[str]], UserAttributes | None]:
    coded = {name: pd.factorize(users[name], sort=True) for name in users.columns.drop("id")}
    coded = {name: pair for name, pair in coded.items() if 1 < len(pair[1]) <= MOST_ATTRIBUTE_VALUES}
    if not coded:
        return {}, None
    values = {name: list(known) for name, (_, known) in coded.items()}
    codes = np.stack([codes for codes, _ in coded.values()], axis=1)
    return values, UserAttributes(codes, tuple(map(len, values.values())))
