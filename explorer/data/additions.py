"""Growing a dataset: one item from a form, or files of further ratings, items or facts."""

from collections.abc import Mapping, Sequence

import pandas as pd

from explorer.data import layers, store
from explorer.data.dataset import Dataset, among, split_key
from explorer.data.draft import Draft
from explorer.data.readers import references
from explorer.data.report import Progress, quietly
from explorer.data.sources import Source, read_source
from explorer.data.store import DatasetInfo
from explorer.data.tables import Table
from explorer.data.validator import validate
from explorer.errors import UserError


def add_item(
    info: DatasetInfo, name: str, year: int | None, links: Mapping[str, Sequence[str]]
) -> tuple[DatasetInfo, str]:
    """Returns the new version and the item's id. `links` has, by relation type, node keys or names, known or new."""
    dataset, name = store.load(info), " ".join(name.split())
    label = f"{name} ({year})" if year is not None else name
    if not name:
        raise UserError(f"The new {dataset.ontology.item.noun} needs a name.")
    id_ = f"new-{layers.digest(label)[:8]}"
    if (dataset.nodes["label"].iloc[: len(dataset.items)].str.casefold() == label.casefold()).any():
        raise UserError(f"{label} is in the dataset already.")
    draft = Draft(dataset.ontology, existing=dataset)
    draft.items.append(Table("The form", pd.DataFrame({"id": [id_], "name": name, "year": year})))
    relations = {relation.type: (relation, kind) for relation, kind in dataset.ontology.item_relations()}
    for type_, entries in links.items():
        if type_ not in relations:
            raise UserError(f"There is no relation {type_} here. There is: {', '.join(relations) or 'none'}.")
        relation, kind = relations[type_]
        ends = [_entity(dataset, kind.label, " ".join(entry.split())) for entry in entries if entry.strip()]
        rows = pd.DataFrame(ends, columns=["id", "name"], dtype="str").assign(item=id_)
        references.link(
            draft, relation, kind, Table("The form", rows.assign(order=rows.index) if relation.role else rows)
        )
    layer = validate(draft)
    if len(layer.entities):
        draft.report.notes.append(f"New to the dataset: {', '.join(layer.entities['name'])}.")
    return store.append(info, label, layer, draft.report), id_


def append_source(info: DatasetInfo, source: Source, progress: Progress = quietly) -> DatasetInfo:
    dataset = store.load(info)
    layer, report, terms = read_source(source, progress, existing=dataset)
    title = ", ".join(file.file for file in report.read)
    if is_empty(layer, dataset):
        raise UserError(f"Everything in {title} is in the dataset already, so nothing was added.")
    progress("Saving", 0.9)
    return store.append(info, title, layer, report, terms)


def is_empty(layer: Dataset, dataset: Dataset) -> bool:
    known = among(layer.items["id"], dataset.items["id"]).all() and among(layer.users["id"], dataset.users["id"]).all()
    return bool(known) and layer.facts.empty and layer.ratings.empty


def _entity(dataset: Dataset, kind: str, entry: str) -> tuple[str, str]:
    """Id and name for a key. For a name the id is left open, unless several share it, which the user must settle."""
    if split_key(entry)[0] == kind and entry in dataset.nodes.index:
        return split_key(entry)[1], dataset.nodes.at[entry, "name"]
    entities = dataset.entities[dataset.entities["kind"] == kind]
    namesakes = entities["id"][entities["name"].str.casefold() == entry.casefold()]
    if len(namesakes) > 1:
        choices = " or ".join(f"{kind}:{id_} ({_known_for(dataset, f'{kind}:{id_}')})" for id_ in namesakes[:5])
        raise UserError(f"{len(namesakes)} are called {entry}. In place of the name, give {choices}.")
    return "", entry


def _known_for(dataset: Dataset, key: str) -> str:
    facts = dataset.facts
    neighbours = pd.concat([facts["tail"][facts["head"] == key], facts["head"][facts["tail"] == key]])
    return ", ".join(dataset.nodes["name"].loc[neighbours.unique()[:2]]) or "no links"
