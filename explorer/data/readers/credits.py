"""Who did what on each item: one credit on a row, or Kaggle's TMDb files with whole lists in a cell."""

import pandas as pd

from explorer.data import values, vocabulary
from explorer.data.draft import Draft
from explorer.data.readers import references
from explorer.data.readers.items import parse_list
from explorer.data.tables import Table
from explorer.errors import UserError

MOST_ROLES = 100


def add_credits(draft: Draft, table: Table, outside: str | None = None) -> None:
    """`outside` names the property of the items that the item column holds, if that is not their id."""
    written, known = values.ids(table.rows["item"], table.file), draft.known_items()
    table = table.with_rows(table.rows.assign(item=written))
    table = draft.skip(table, (table.rows[["role", "name"]] == "").any(axis=1), "it has no role or no name")
    if outside:
        table = references.by_outside_id(known, table, "item", outside)
    else:
        table = table.with_rows(table.rows.assign(item=references.item_ids(known, table.rows["item"])))
    link_credits(draft, references.keep_matched(draft, table, "item", written))


def link_credits(draft: Draft, table: Table) -> None:
    """From the columns item (an id), role and name, and if there are any, person and order."""
    rows = table.rows
    roles = rows["role"].map(
        {role: vocabulary.usual_field(role) or vocabulary.words(role) or role for role in rows["role"].unique()}
    )
    if roles.nunique() > MOST_ROLES or rows["role"].str.isdigit().all():
        example = rows["role"].iloc[0]
        raise UserError(f"The role column of {table.file} holds values such as “{example}”. Are two columns swapped?")
    order = rows.groupby([rows["item"].array, roles.array]).cumcount().astype("Int64").array
    if "order" in rows:
        order = values.whole_numbers(rows["order"], table.file).array
    rows = rows.assign(order=order, id=values.ids(rows["person"], table.file).array if "person" in rows else "")
    for role, credits in rows.groupby(roles.array, sort=True):
        if role in vocabulary.LIST_FIELDS:
            relation, kind = vocabulary.usual_relation(role, draft.ontology)
        else:
            relation, kind = vocabulary.credit_relation(role, draft.ontology), vocabulary.PERSON
        references.link(draft, relation, kind, table.with_rows(credits))


def is_kaggle(table: Table) -> bool:
    return {"cast", "crew"} <= set(table.header) and bool({"id", "movie_id"} & set(table.header))


def add_kaggle_credits(draft: Draft, table: Table) -> None:
    """Their ids are TMDb's, which look like MovieLens's and mean other films."""
    written = table.rows["item"]
    table = references.by_outside_id(draft.known_items(), table, "item", "tmdb_id")
    table = references.keep_matched(draft, table, "item", written)
    films = [
        tmdb_credits(parse_list(cast), parse_list(crew))
        for cast, crew in zip(table.rows["cast"], table.rows["crew"], strict=True)
    ]
    table = table.with_rows(table.rows[["item"]].assign(credit=pd.Series(films, dtype=object).array))
    table = draft.skip(table, table.rows["credit"].isna(), "its cast or crew is not a list of people")
    rows = table.rows.explode("credit").dropna()
    credits = pd.DataFrame(rows["credit"].tolist(), columns=["role", "person", "name"], index=rows.index, dtype="str")
    draft.report.notes.append(f"Of the crews in {table.file}, directors and writers are read.")
    if len(credits):
        link_credits(draft, table.with_rows(credits.assign(item=rows["item"].array)))


def tmdb_credits(cast: list | None, crew: list | None) -> list[tuple[str, str, str]] | None:
    """Role, TMDb id and name of a film's actors in billing order, then its directors and writers. None if malformed."""
    try:
        people = [("actor", person) for person in sorted(cast, key=lambda person: person.get("order", 0))]  # type: ignore[arg-type]
        for person in crew:  # type: ignore[union-attr]
            if person.get("job") == "Director" or person.get("department") == "Writing":
                people.append(("director" if person["job"] == "Director" else "writer", person))
        return list(dict.fromkeys((role, str(person["id"]), person["name"].strip()) for role, person in people))
    except (TypeError, KeyError, AttributeError):
        return None
