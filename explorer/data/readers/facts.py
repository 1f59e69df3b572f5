"""Facts as head, relation, tail. Which end is an item, and what the other end is, follows from the ids and names."""

import re

import numpy as np
import pandas as pd

from explorer.data import values, vocabulary
from explorer.data.dataset import among
from explorer.data.draft import Draft
from explorer.data.ontology import Kind, Relation
from explorer.data.readers import references
from explorer.data.tables import Table
from explorer.errors import UserError

MOST_RELATIONS = 2_000
# More kinds than this could not be told apart by colour.
MOST_KINDS = 8
ENTITY = vocabulary.kind_for("entity")
ENDS = ("head", "tail")


def add_plain_graph(draft: Draft, table: Table) -> None:
    """A graph without a catalogue, such as a benchmark for link prediction: every node is an item."""
    table, label = _cleaned(draft, table), draft.ontology.item.label
    rows = table.rows
    ids = pd.Series(pd.concat([rows["head"], rows["tail"]]).unique())
    draft.items.append(table.with_rows(pd.DataFrame({"id": ids, "name": ids})))
    types = {
        name: _declare(draft, name, draft.ontology.item, draft.ontology.item) for name in rows["relation"].unique()
    }
    keys = {end: f"{label}:" + rows[end] for end in ENDS}
    draft.facts.append(table.with_rows(rows.assign(relation=rows["relation"].map(types), **keys)))


def add_facts(draft: Draft, table: Table, item_of: pd.Series | None = None) -> None:
    """`item_of` gives the item for an entity's id, where a file of its own says so, as in RecBole."""
    table, known = _cleaned(draft, table), draft.known_items()
    groups = []
    for name, rows in table.rows.groupby("relation", sort=False):
        items = {
            end: references.item_ids(known, rows[end]) if item_of is None else rows[end].map(item_of).astype("str")
            for end in ENDS
        }
        groups.append((name, rows.assign(head_item=items["head"], tail_item=items["tail"])))
    if not any(rows[["head_item", "tail_item"]].count().any() for _, rows in groups):
        references.keep_matched(draft, table.with_rows(groups[0][1]), "head_item", table.rows["head"])
    unusual = []
    for name, rows in groups:
        ends = _item_ends(draft, name, rows)
        usual = _usual(draft, name)
        if item_of is None:
            unmatched = rows[[f"{end}_item" for end in ends]].isna().any(axis=1)
            reason = f"its {draft.ontology.item.noun} is not in the dataset"
            draft.report.add("skipped", table.file, reason, rows.index[unmatched])
            rows = rows[~unmatched].assign(**{f"{end}_item": np.nan for end in ENDS if end not in ends})
        if usual and len(ends) == 1:
            far = "tail" if ends == ["head"] else "head"
            fits = rows[f"{ends[0]}_item"].notna()
            pairs = rows[fits].assign(item=rows[f"{ends[0]}_item"], name=rows[far]).filter(["item", "name", "order"])
            is_id = among(pairs["name"], references.known_entities(draft).query("kind == @usual[1].label")["id"])
            references.link(draft, *usual, table.with_rows(pairs.assign(id=pairs["name"].where(is_id, ""))))
            rows = rows[~fits]
        if len(rows):
            unusual.append((name, rows))
    _add_unusual(draft, table, unusual, name_kinds=item_of is None)


def _cleaned(draft: Draft, table: Table) -> Table:
    rows = table.rows.assign(**{end: values.ids(table.rows[end], table.file) for end in ENDS})
    if "order" in rows:
        rows["order"] = values.whole_numbers(rows["order"], table.file)
    if rows["relation"].nunique() > MOST_RELATIONS:
        raise UserError(f"{table.file} has more than {MOST_RELATIONS:,} different relations. Are two columns swapped?")
    incomplete = (rows[["head", "relation", "tail"]] == "").any(axis=1)
    return draft.skip(table.with_rows(rows), incomplete, "it lacks a head, a relation or a tail")


def _usual(draft: Draft, name: str) -> tuple[Relation, Kind] | None:
    """The relation between items and one other kind that the name means, in this dataset or by heart."""
    ontology = draft.ontology
    for relation in ontology.relations:
        far = {relation.head, relation.tail} - {ontology.item.label}
        if relation.type == vocabulary.type_for(name, ontology) and len(far) == 1 and relation.head != relation.tail:
            return relation, ontology.kind(far.pop())
    field = vocabulary.usual_field(name)
    return vocabulary.usual_relation(field, ontology) if field else None


def _item_ends(draft: Draft, name: str, rows: pd.DataFrame) -> list[str]:
    """A person's id or a genre's name can equal an item's by chance, so a relation's rows are judged together."""
    shares = {end: rows[f"{end}_item"].notna().mean() for end in ENDS}
    if usual := _usual(draft, name):
        # "directed" and "acted in" have the item last, while "director" and "directed by" have it first.
        item_last = usual[0].head != draft.ontology.item.label and vocabulary.words(name) == usual[0].forward
        return [max(reversed(ENDS) if item_last else ENDS, key=shares.__getitem__)]
    if min(shares.values()) > 0.8:
        draft.report.notes.append(f"Both ends of “{name}” are read as {draft.ontology.item.plural}.")
        return list(ENDS)
    return [max(ENDS, key=shares.__getitem__)] if max(shares.values()) > 0.05 else []


def _add_unusual(draft: Draft, table: Table, groups: list[tuple[str, pd.DataFrame]], *, name_kinds: bool) -> None:
    """An id or name that is known keeps its node. New ones share the kind of those in the same place, or get one."""
    item = draft.ontology.item
    for name, rows in groups:
        keys = {}
        for end in ENDS:
            others = rows[end][rows[f"{end}_item"].isna()]
            new_kind = _kind_from(draft, name) if name_kinds and end == "tail" else ENTITY
            keys[end] = (f"{item.label}:" + rows[f"{end}_item"].astype("str")).fillna(
                _entity_keys(draft, table, others, new_kind)
            )
        facts = rows.filter(["order"]).assign(**keys)
        labels = [facts[end].str.extract(r"^(\w+)")[0] for end in ENDS]
        for (head, tail), alike in facts.groupby(labels, sort=False):
            type_ = _declare(draft, name, draft.ontology.kind(head), draft.ontology.kind(tail))
            draft.facts.append(table.with_rows(alike.assign(relation=type_)))


def _entity_keys(draft: Draft, table: Table, cells: pd.Series, new_kind: Kind) -> pd.Series:
    if cells.empty:
        return cells
    known = references.known_entities(draft)
    known_keys = (known["kind"] + ":" + known["id"]).array
    by_text = pd.concat([pd.Series(known_keys, index=pd.Index(known[column])) for column in ("id", "name")])
    keys = cells.map(by_text[~by_text.index.duplicated()]).astype("str")
    labels = keys.dropna().str.extract(r"^(\w+)")[0]
    kind = draft.ontology.kind(labels.mode().iloc[0]) if len(labels) else new_kind
    new = cells[keys.isna()]
    if len(new):
        draft.declare(None, kind)
        draft.entities.append(table.with_rows(pd.DataFrame({"kind": kind.label, "id": new, "name": new})))
    return keys.fillna(f"{kind.label}:" + cells)


def _kind_from(draft: Draft, relation: str) -> Kind:
    """What `has_composer` leads to is a composer. A name such as `based_on` does not say."""
    noun = re.fullmatch(r"(?:has |in |from )?([a-z]{3,}(?: [a-z]{4,})?)(?<!ed)", vocabulary.words(relation))
    kind = vocabulary.kind_for(noun[1]) if noun and len(draft.ontology.others) < MOST_KINDS else ENTITY
    taken = {draft.ontology.item.label, draft.ontology.user.label, "Actor", "Director", "Writer"}
    return ENTITY if kind.label in taken else kind


def _declare(draft: Draft, name: str, head: Kind, tail: Kind) -> str:
    relation = vocabulary.fitted(
        vocabulary.named_relation(name, head.label, tail.label, draft.ontology), draft.ontology
    )
    draft.declare(relation)
    return relation.type
