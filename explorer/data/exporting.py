"""A dataset as files for other tools: OWL, CSV, and the triple files of link prediction."""

import io
import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import quote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from explorer.data.dataset import Dataset
from explorer.data.spreadsheet import to_csv
from models.evaluation.splits import split_facts
from models.facts import Facts

Format = Literal["owl", "csv", "triples"]
PARTS = ("train", "valid", "test")


def export_files(
    dataset: Dataset, format_: Format, *, instances: bool = False, seed: int = 0
) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content, one at a time."""
    if format_ == "owl":
        from explorer.data.owl import turtle

        yield "graph.ttl" if instances else "ontology.ttl", turtle(dataset, instances=instances)
    elif format_ == "csv":
        yield from _csv_files(dataset)
    else:
        yield from _triple_files(dataset, seed)


def _csv_files(dataset: Dataset) -> Iterator[tuple[str, bytes]]:
    items = dataset.items.assign(kind=dataset.ontology.item.label)
    nodes = pd.concat([items, dataset.entities], ignore_index=True)
    nodes = pd.concat([(nodes["kind"] + ":" + nodes["id"]).rename("key"), nodes.pop("kind"), nodes], axis=1)
    yield "nodes.csv", to_csv(nodes)
    yield "facts.csv", to_csv(dataset.facts)
    if len(dataset.users):
        yield "users.csv", to_csv(dataset.users)
        yield "ratings.csv", to_csv(dataset.ratings.rename(columns={"value": "rating", "time": "timestamp"}))


def _triple_files(dataset: Dataset, seed: int) -> Iterator[tuple[str, bytes]]:
    keys, facts = dataset.nodes.index[: len(dataset.items) + len(dataset.entities)], dataset.facts
    relation_codes, relations = pd.factorize(facts["relation"])
    heads, tails = dataset.fact_ends
    triples = np.stack([heads, relation_codes, tails], axis=1)
    given = facts["part"].map(PARTS.index, na_action="ignore").fillna(0).to_numpy(int) if "part" in facts else None
    split = split_facts(Facts.of(triples, len(keys), len(relations)), seed, given)
    entities, relations = (pa.array(_one_field(labels), pa.large_string()) for labels in (keys, relations))
    for name, labels in (("entity2id", entities), ("relation2id", relations)):
        yield f"{name}.txt", _lines(labels, pa.array(np.arange(len(labels))))
    for name in PARTS:
        part = getattr(split, name)
        fields = entities.take(part.heads), relations.take(part.relations), entities.take(part.tails)
        yield f"{name}.txt", _lines(*fields)


def _one_field(labels: pd.Index) -> pd.Index:
    """Percent-encodes what would end a field or open a quote in the programs that read these files."""
    odd = labels.str.contains(r'[%"\pC\p{Zl}\p{Zp}]')
    return labels.putmask(odd, labels.where(odd).map(_encoded, na_action="ignore")) if odd.any() else labels


def _encoded(label: str) -> str:
    return re.sub(r'[%"]|[^\S ]', lambda found: quote(found[0]), label)


def _lines(*columns: pa.Array) -> bytes:
    sink, options = io.BytesIO(), pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns, names=[""] * len(columns)), sink, options)
    return sink.getvalue()
