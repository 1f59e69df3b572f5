"""A dataset's rows as batches of Cypher, the same for both databases."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from explorer.data.dataset import Dataset, among, split_key
from explorer.graph.patterns import Patterns, by_kind, quoted

BATCH = 5000
INDEX_PREFIX = "reelgraph_"
LONGEST_INDEXED_TEXT = 1000


class Statement(NamedTuple):
    cypher: str
    parameters: dict[str, Any]
    size: int


def indexes(dataset: Dataset) -> Iterator[str]:
    longest = dataset.nodes["name"].str.len().groupby(dataset.nodes["kind"]).max()
    for kind in dataset.ontology.kinds:
        properties = {kind.id_property}
        if kind != dataset.ontology.user and longest.get(kind.label, 0) <= LONGEST_INDEXED_TEXT:
            properties.add(kind.name_property)
        for name in sorted(properties):
            index = quoted(f"{INDEX_PREFIX}{kind.label}_{name}")
            yield f"CREATE INDEX {index} IF NOT EXISTS FOR (n:{quoted(kind.label)}) ON (n.{quoted(name)})"


def roles(dataset: Dataset, keys: pd.Index) -> pd.Series:
    """The further labels of each node, such as `:Actor:Director`."""
    labels = pd.Series("", index=keys, dtype="str")
    for role in sorted({relation.role for relation in dataset.ontology.relations if relation.role}):
        types = [relation.type for relation in dataset.ontology.relations if relation.role == role]
        heads = dataset.facts["head"][dataset.facts["relation"].isin(types)]
        labels = labels.where(~among(keys.to_series(), heads), labels + f":{quoted(role)}")
    return labels


def create_nodes(dataset: Dataset, keys: pd.Index) -> Iterator[Statement]:
    """Each node gets all its labels at once, because the embedded database rewrites a node to add one."""
    ontology, nodes = dataset.ontology, dataset.nodes
    rows = pd.Series(nodes.index.get_indexer(keys))
    groups = [nodes["kind"].iloc[rows].to_numpy(), roles(dataset, keys).to_numpy()]
    for (label, further), group in rows.groupby(groups, sort=False):
        kind = ontology.kind(label)
        if kind == ontology.item:
            frame = dataset.items.iloc[group]
        elif kind == ontology.user:
            frame = dataset.users.iloc[group - len(nodes) + len(dataset.users)]
        else:
            frame = nodes[["id", "name"]].iloc[group]
        names = {} if kind == ontology.user else {kind.name_property: frame["name"]}
        frame = frame.drop(columns=["id", *(["name"] if names else [])]).assign(
            **names | {kind.id_property: frame["id"]}
        )
        for batch in _batches(frame):
            records = pa.Table.from_pandas(batch, preserve_index=False).to_pylist()
            records = [{name: value for name, value in record.items() if value is not None} for record in records]
            yield Statement(
                f"UNWIND $rows AS row CREATE (n:{quoted(label)}{further}) SET n = row", {"rows": records}, len(batch)
            )


def delete_nodes(patterns: Patterns, keys: Sequence[str]) -> Iterator[Statement]:
    for kind, group in by_kind(keys).items():
        for batch in _batches(pd.Series([split_key(key)[1] for key in group])):
            cypher = f"UNWIND $ids AS id {patterns.node('n', kind, 'id')} DETACH DELETE n"
            yield Statement(cypher, {"ids": batch.tolist()}, len(batch))


def change_facts(patterns: Patterns, facts: pd.DataFrame, *, create: bool) -> Iterator[Statement]:
    for type_, group in facts.groupby("relation", observed=True, sort=False):
        relation = patterns.ontology.relation(type_)
        ends = {
            end: group[end].str.slice(len(kind) + 1) for end, kind in (("head", relation.head), ("tail", relation.tail))
        }
        links = pd.DataFrame({**ends, "order": group["order"]})
        yield from _change_links(patterns, relation.head, type_, relation.tail, links, create)


def change_ratings(patterns: Patterns, ratings: pd.DataFrame, *, create: bool) -> Iterator[Statement]:
    ontology = patterns.ontology
    links = pd.DataFrame(
        {
            "head": ratings["user"].astype("str"),
            "tail": ratings["item"].astype("str"),
            # 3.7 as a float32 is 3.700000047 as a double, which no query would ever match.
            "rating": ratings["value"].to_numpy().astype(np.str_).astype(float),
            "timestamp": ratings["time"],
        }
    )
    return _change_links(patterns, ontology.user.label, ontology.rating_type, ontology.item.label, links, create)


def _change_links(
    patterns: Patterns, head: str, type_: str, tail: str, links: pd.DataFrame, create: bool
) -> Iterator[Statement]:
    ends = f"UNWIND $rows AS row {patterns.node('a', head, 'row[0]')} {patterns.node('b', tail, 'row[1]')}"
    if not create:
        links = links[["head", "tail"]]
    # Links are grouped by which properties they have, so that none is stored as null.
    optional = list(links.columns[2:])
    for _, group in links.groupby([np.zeros(len(links)), *(links[name].isna() for name in optional)]):
        group = group.dropna(axis="columns")
        properties = ", ".join(f"{name}: row[{place}]" for place, name in enumerate(group.columns) if place > 1)
        if create:
            cypher = f"{ends} CREATE (a)-[:{quoted(type_)} {{{properties}}}]->(b)"
        else:
            cypher = f"{ends} MATCH (a)-[r:{quoted(type_)}]->(b) DELETE r"
        for batch in _batches(group):
            rows = [list(row) for row in zip(*(batch[name].tolist() for name in batch.columns), strict=True)]
            yield Statement(cypher, {"rows": rows}, len(batch))


def _batches(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (rows.iloc[start : start + BATCH] for start in range(0, len(rows), BATCH))
