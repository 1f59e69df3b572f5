"""How one table's cells point at the items and entities of the others."""

import pandas as pd

from explorer.data import values, vocabulary
from explorer.data.dataset import among
from explorer.data.draft import Draft
from explorer.data.ontology import Kind, Relation
from explorer.data.tables import Table
from explorer.errors import UserError


def item_ids(known: pd.DataFrame, cells: pd.Series) -> pd.Series:
    """The item that each cell means, by id, IMDb id or a title that only one item has. Missing where there is none."""
    codes, texts = values.distinct(cells)
    found = texts.where(among(texts, known["id"]))
    # Where ids are numbers, an unknown 300 is a missing id and not the film of that name.
    open_ = found.isna() & ~(texts.str.isdigit() & (texts.str.isdigit().mean() > 0.5))
    if open_.any():
        names = known["name"].str.casefold()
        spellings = [names + " (" + known["year"].astype("str") + ")", names, known.get("imdb_id", names.iloc[:0])]
        by_spelling = pd.concat([_unique_lookup(spelling, known["id"]) for spelling in spellings])
        found[open_] = (
            texts[open_].map(_title_key).map(by_spelling[~by_spelling.index.duplicated()]).astype("str").array
        )
    return pd.Series(found.array.take(codes), index=cells.index)


def by_outside_id(known: pd.DataFrame, table: Table, column: str, outside: str) -> Table:
    """Puts each item whose property `outside` is in the column in its place. Two items can share an outside id."""
    if outside not in known or known[outside].isna().all():
        raise UserError(
            f"{table.file} names films by their {'IMDb' if outside == 'imdb_id' else 'TMDb'} id, "
            "which this catalogue lacks. Add MovieLens's links.csv with --links."
        )
    wanted = values.imdb_ids(table.rows[column]) if outside == "imdb_id" else table.rows[column]
    ids = wanted.rename(outside).to_frame().join(known.dropna(subset=outside).set_index(outside)["id"], on=outside)
    return table.with_rows(table.rows.loc[ids.index].assign(**{column: ids["id"].array}))


def keep_matched(draft: Draft, table: Table, column: str, written: pd.Series) -> Table:
    """Leaves out the rows in which no item was found. Files of credits often cover more than the catalogue does."""
    missing, noun = table.rows[column].isna(), draft.ontology.item.noun
    if missing.all():
        example = "".join(f" The dataset's ids look like “{id_}”." for id_ in draft.known_items()["id"].iloc[:1])
        raise UserError(f"No {noun} in {table.file} (such as “{written.iloc[0]}”) is in the dataset.{example}")
    draft.report.add("skipped", table.file, f"its {noun} is not in the dataset", table.rows.index[missing])
    return table.with_rows(table.rows[~missing])


def entity_ids(draft: Draft, kind: Kind, names: pd.Series) -> pd.Series:
    """The id of the one known entity with each name. Any other name becomes an id of its own."""
    known = known_entities(draft)
    known = known[known["kind"] == kind.label]
    return (
        names.str.casefold().map(_unique_lookup(known["name"].str.casefold(), known["id"])).astype("str").fillna(names)
    )


def known_entities(draft: Draft) -> pd.DataFrame:
    frames = [pd.DataFrame(columns=["kind", "id", "name"], dtype="str"), *(table.rows for table in draft.entities)]
    if draft.existing:
        frames.insert(0, draft.existing.entities)
    return pd.concat(frames, ignore_index=True).drop_duplicates(["kind", "id"])


def link(draft: Draft, relation: Relation, kind: Kind, table: Table) -> None:
    """Adds facts between items and entities, from the columns item and name, and if there are any, id and order."""
    rows = table.rows
    if rows.empty:
        return
    if kind.label == draft.ontology.item.label:
        draft.report.add("skipped", table.file, f"the items are {kind.plural} themselves", rows.index)
        return
    relation = vocabulary.fitted(relation, draft.ontology)
    draft.declare(relation, kind)
    names = values.names(rows["name"])
    ids = rows["id"].array.copy() if "id" in rows else pd.array([""] * len(rows), dtype="str")
    if (unknown := ids == "").any():
        ids[unknown] = entity_ids(draft, kind, names[unknown]).array
    entities = pd.DataFrame({"kind": kind.label, "id": ids, "name": names.array}, index=rows.index)
    draft.entities.append(table.with_rows(entities))
    ends = [f"{draft.ontology.item.label}:" + rows["item"].array, f"{kind.label}:" + ids]
    head, tail = ends if relation.head == draft.ontology.item.label else reversed(ends)
    facts = pd.DataFrame({"head": head, "relation": relation.type, "tail": tail}, index=rows.index)
    draft.facts.append(table.with_rows(facts.assign(order=rows["order"].array) if "order" in rows else facts))


def _unique_lookup(spellings: pd.Series, ids: pd.Series) -> pd.Series:
    spellings = spellings.dropna().drop_duplicates(keep=False)
    return ids.loc[spellings.index].set_axis(pd.Index(spellings, dtype="str"))


def _title_key(written: str) -> str:
    title, year, _ = values.split_title(written)
    return (f"{title} ({year})" if year else title).casefold()
