"""Catalogues: titles, years, outside ids, and the facts that are lists in a cell, such as genres and authors."""

import ast
import json
import re
from typing import Any

import pandas as pd

from explorer.data import values, vocabulary
from explorer.data.dataset import among
from explorer.data.draft import Draft
from explorer.data.readers import references
from explorer.data.tables import Table

_NOTHING = {*values.BLANKS, "(no genres listed)", "unknown"}
# "Robert Downey, Jr." and "Pixar, Inc." are one name each.
_COMMA = r",(?!\s*(?:Jr|Sr|II|III|IV|Inc|Ltd|LLC|Ph\.?D|M\.D)\b)"


def add_items(draft: Draft, table: Table) -> None:
    table = _with_ids(draft, table)
    rows = table.rows
    items = _outside_ids(rows)
    if "name" in rows:
        items = items.join(_titles(values.names(rows["name"]), films=draft.ontology.item.label == "Movie"))
    if "year" in rows:
        years = values.years(rows["year"])
        unread = years.isna() & ~rows["year"].isin(values.BLANKS)
        draft.report.add("kept", table.file, "the year cannot be read, so it is left blank", rows.index[unread])
        items["year"] = years.fillna(items["year"]) if "year" in items else years
    draft.items.append(table.with_rows(items))
    for field in vocabulary.LIST_FIELDS:
        if field in rows:
            relation, kind = vocabulary.usual_relation(field, draft.ontology)
            listed = _listed(draft, table, field)
            references.link(
                draft, relation, kind, table.with_rows(listed if relation.role else listed.drop(columns="order"))
            )


def add_links(draft: Draft, table: Table) -> None:
    """Outside ids for the items. A later edition's links.csv covers many films that are not in the dataset."""
    table = _with_ids(draft, table)
    written = table.rows["id"]
    if draft.items:
        known = written.where(among(written, draft.known_items()["id"]))
        table = references.keep_matched(draft, table.with_rows(table.rows.assign(id=known)), "id", written)
    draft.items.append(table.with_rows(_outside_ids(table.rows)))


def parse_list(cell: str) -> list[Any] | None:
    """A list written as JSON or as a Python literal, or None if the cell is neither."""
    try:
        parsed = json.loads(cell) if '{"' in cell[:4] else ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return parsed if isinstance(parsed, list) else None


def _with_ids(draft: Draft, table: Table) -> Table:
    table = table.with_rows(table.rows.assign(id=values.ids(table.rows["id"], table.file)))
    return draft.skip(table, table.rows["id"] == "", "it has no id")


def _outside_ids(rows: pd.DataFrame) -> pd.DataFrame:
    items = rows[["id"]]
    if "imdb_id" in rows:
        items["imdb_id"] = values.imdb_ids(rows["imdb_id"])
    if "tmdb_id" in rows:
        items["tmdb_id"] = rows["tmdb_id"].str.extract(r"^([0-9]{1,9})(?:\.0)?$")[0].astype("str")
    return items


def _titles(written: pd.Series, *, films: bool) -> pd.DataFrame:
    if not films:
        return written.to_frame("name")
    titles = pd.DataFrame(
        map(values.split_title, written), columns=["name", "year", "other_title"], index=written.index
    )
    titles = titles.astype({"name": "str", "year": "Int64", "other_title": "str"})
    return titles if titles["other_title"].count() else titles.drop(columns="other_title")


def _listed(draft: Draft, table: Table, field: str) -> pd.DataFrame:
    """item, name and order for each entry of the lists in a column."""
    cells = table.rows[field]
    written = cells[~cells.isin(_NOTHING)]
    if written.str.match(r"\[\s*['\"{\]]").mean() > 0.5:
        lists = written.map(parse_list)
        draft.report.add("kept", table.file, f"its list of {field} cannot be read", written.index[lists.isna()])
        names = lists.explode().map(lambda entry: entry.get("name") if isinstance(entry, dict) else entry)
    else:
        mark = next((re.escape(mark) for mark in "|;\n" if written.str.contains(mark, regex=False).any()), _COMMA)
        names = written.map(re.compile(mark).split).explode()
    names = names.dropna().astype("str").str.strip()
    rows = names[~names.isin(_NOTHING)].to_frame("name")
    return rows.assign(item=table.rows["id"].loc[rows.index].array, order=rows.groupby(level=0).cumcount().array)
