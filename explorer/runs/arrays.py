"""A Dataset as the row numbers that models work with. Entity rows are those of `Dataset.nodes`, users left out."""

from dataclasses import dataclass
from functools import lru_cache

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


@dataclass(frozen=True, eq=False)
class Arrays:
    data: TrainData
    facts: Facts
    entity_keys: pd.Index
    relations: tuple[str, ...]
    attribute_values: dict[str, list[str]]
    """Each attribute's values, in the order of their codes."""
    fact_parts: np.ndarray | None
    """A benchmark's own split."""

    def fact_split(self, seed: int) -> FactSplit:
        return split_facts(self.facts, seed, self.fact_parts)


@per_dataset
def arrays_of(dataset: Dataset) -> Arrays:
    relations = tuple(relation.type for relation in dataset.ontology.relations)
    entity_keys = dataset.nodes.index[: len(dataset.items) + len(dataset.entities)]
    facts = _facts(dataset, entity_keys, relations)
    attribute_values, attributes = _attributes(dataset.users)
    ratings = _interactions(dataset)
    low, high = (float(ratings.values.min()), float(ratings.values.max())) if len(ratings) else (1.0, 1.0)
    data = TrainData(ratings, Scale(low, high, dataset.liked_from), facts, item_features(dataset.items), attributes)
    parts = None
    if "part" in dataset.facts and dataset.facts["part"].isin(["valid", "test"]).any():
        parts = np.select([dataset.facts["part"].isin([name]) for name in ("valid", "test")], [VALID, TEST], TRAIN)
    return Arrays(data, facts, entity_keys, relations, attribute_values, parts)


@lru_cache(maxsize=2)
def split_of(arrays: Arrays, protocol: str, seed: int) -> Split:
    return split_ratings(arrays.data.interactions, arrays.data.scale, protocol, seed)


def item_features(items: pd.DataFrame) -> ItemFeatures:
    return ItemFeatures.of(items["name"].tolist(), items["year"].to_numpy(dtype=float, na_value=np.nan))


def genre_relation(ontology: Ontology) -> str | None:
    """The relation that sorts items into genres, or whatever the domain has in their place."""
    of_items = (relation for relation in ontology.relations if relation.head == ontology.item.label)
    return next((relation.type for relation in of_items if relation.category), None)


def _interactions(dataset: Dataset) -> Interactions:
    ratings = dataset.ratings
    # A rating without a time, such as one added later, counts as the latest.
    times = ratings["time"].fillna(ratings["time"].max()).to_numpy(np.int64) if ratings["time"].notna().any() else None
    users, items = (ratings[column].cat.codes.to_numpy() for column in ("user", "item"))
    values = ratings["value"].to_numpy()
    return Interactions.of(users, items, values, times, n_users=len(dataset.users), n_items=len(dataset.items))


def _facts(dataset: Dataset, entity_keys: pd.Index, relations: tuple[str, ...]) -> Facts:
    facts, genres = dataset.facts, genre_relation(dataset.ontology)
    return Facts(
        heads=entity_keys.get_indexer(facts["head"]),
        relations=pd.Index(relations, dtype="str").get_indexer(facts["relation"]),
        tails=entity_keys.get_indexer(facts["tail"]),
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
