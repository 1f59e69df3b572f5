"""The difference between two versions with one base, so that the graph can follow additions without a reload."""

from dataclasses import dataclass

import pandas as pd

from explorer.data import layers, store
from explorer.data.dataset import Dataset, among
from explorer.data.store import DatasetInfo


@dataclass(frozen=True)
class Change:
    """Apply the removals first. A node can be in both lists, when it was taken back and added in another form."""

    removed_ratings: pd.DataFrame
    """user, item as plain ids, with the old value and time. A rating that changed is removed and then added."""
    removed_facts: pd.DataFrame
    removed_nodes: list[str]
    added_nodes: list[str]
    """Keys. Their properties are in the new version, whose ontology may have gained kinds and relations."""
    added_facts: pd.DataFrame
    added_ratings: pd.DataFrame


def since(info: DatasetInfo, version: str) -> Change | None:
    """What turns `version` into `info`'s version. None if it has another base or is unknown: load everything."""
    earlier = store.at_version(info, version)
    if earlier is None or earlier.base != info.base:
        return None
    # An addition is compared with the version under it, so the two logs agree on a prefix only.
    steps = [[(addition.previous, addition.layer) for addition in side.additions] for side in (earlier, info)]
    shared = len(set(steps[0]) & set(steps[1]))
    fork = store.at_version(info, next((side[shared][0] for side in steps if len(side) > shared), version))
    if fork is None:
        return None
    common, old, new = store.load(fork), store.load(earlier), store.load(info)
    touched = [layers.read_layer(info.folder / "layers" / layer) for side in steps for _, layer in side[shared:]]
    return Change(
        removed_ratings=_ratings_of(old, touched),
        removed_facts=old.facts.iloc[len(common.facts) :],
        removed_nodes=_new_nodes(old, common),
        added_nodes=_new_nodes(new, common),
        added_facts=new.facts.iloc[len(common.facts) :],
        added_ratings=_ratings_of(new, touched),
    )


def _new_nodes(dataset: Dataset, common: Dataset) -> list[str]:
    entities = dataset.entities.iloc[len(common.entities) :]
    return [
        *map(dataset.item_key, dataset.items["id"].iloc[len(common.items) :]),
        *(entities["kind"] + ":" + entities["id"]),
        *map(dataset.user_key, dataset.users["id"].iloc[len(common.users) :]),
    ]


def _ratings_of(dataset: Dataset, touched: list[Dataset]) -> pd.DataFrame:
    """The dataset's ratings for the pairs of user and item that any of these layers rates."""
    as_text = {"user": "str", "item": "str"}
    frames = [dataset.ratings.iloc[:0], *(layer.ratings for layer in touched)]
    pairs = pd.concat([frame[["user", "item"]].astype(as_text) for frame in frames]).drop_duplicates()
    of_their_users = among(dataset.users["id"], pairs["user"])[dataset.ratings["user"].cat.codes]
    return dataset.ratings[of_their_users].astype(as_text).merge(pairs)
