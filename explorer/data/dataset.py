"""One version of a dataset, in memory. It is shared by all visitors, so nobody changes its frames."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from explorer.data.ontology import Ontology


def node_key(kind: str, id_: str) -> str:
    """The one string that names a node everywhere, such as `Movie:1101`."""
    return f"{kind}:{id_}"


def split_key(key: str) -> tuple[str, str]:
    kind, _, id_ = key.partition(":")
    return kind, id_


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every frame has a plain range index, and every id is a string."""

    ontology: Ontology
    items: pd.DataFrame
    """id, name, year (Int64, may be missing), and any further properties such as imdb_id or poster."""
    users: pd.DataFrame
    """id, and one text column for each attribute, such as age, gender and occupation."""
    entities: pd.DataFrame
    """kind, id, name of everything that is neither an item nor a user."""
    facts: pd.DataFrame
    """head, relation, tail, order (Int64); both ends are node keys. A benchmark's own split is in `part`."""
    ratings: pd.DataFrame
    """user, item (categoricals whose codes are rows of `users` and `items`), value (float32), time (Int64 seconds)."""
    liked_from: float = 4.0
    """The lowest value that means "liked". Plays and clicks all have the value 1, and so does this."""

    @cached_property
    def nodes(self) -> pd.DataFrame:
        """kind, id, name, year and label (the name with its year) by node key: items, then entities, then users."""
        user = self.ontology.user
        nodes = pd.concat(
            [
                self.items[["id", "name", "year"]].assign(kind=self.ontology.item.label),
                self.entities[["kind", "id", "name"]],
                self.users[["id"]].assign(kind=user.label, name=user.noun.capitalize() + " " + self.users["id"]),
            ]
        )
        nodes = nodes.astype({"kind": "str", "id": "str", "name": "str", "year": "Int64"})
        nodes.index = pd.Index(nodes["kind"] + ":" + nodes["id"], name="key")
        nodes["label"] = nodes["name"].where(
            nodes["year"].isna(), nodes["name"] + " (" + nodes["year"].astype("str") + ")"
        )
        return nodes

    @cached_property
    def fact_ends(self) -> np.ndarray:
        """Two rows: the place in `nodes` of each fact's head, and of its tail."""
        ends = pd.concat([self.facts["head"], self.facts["tail"]])
        places = pc.index_in(pa.array(ends, pa.large_string()), pa.array(self.nodes.index, pa.large_string()))
        return np.asarray(places).astype(np.int64).reshape(2, -1)

    def item_key(self, item_id: str) -> str:
        return node_key(self.ontology.item.label, item_id)

    def user_key(self, user_id: str) -> str:
        return node_key(self.ontology.user.label, user_id)

    def counts(self) -> dict[str, int]:
        keys = self.ontology.item.label + ":" + self.items["id"]
        return {
            "users": len(self.users),
            "items": len(self.items),
            "ratings": len(self.ratings),
            "entities": len(self.items) + len(self.entities),
            "facts": len(self.facts),
            "items_with_facts": int((among(keys, self.facts["head"]) | among(keys, self.facts["tail"])).sum()),
        }

    def kind_counts(self) -> dict[str, int]:
        others = self.entities["kind"].value_counts()
        return {
            self.ontology.item.label: len(self.items),
            self.ontology.user.label: len(self.users),
            **{kind.label: int(others.get(kind.label, 0)) for kind in self.ontology.others},
        }


def among(texts: pd.Series, known: pd.Series | pd.Index) -> np.ndarray:
    """`isin` for text. That of pandas walks through `known` in Python, which takes seconds for a large set."""
    found = pc.is_in(pa.array(texts, pa.large_string()), value_set=pa.array(known, pa.large_string()))
    return np.asarray(found)
