"""A file of item ids to choose from: a bare list, or a table with an id column."""

import re

import pandas as pd

from explorer.data import columns, tables, values
from explorer.data.dataset import Dataset
from explorer.errors import UserError


def read_item_ids(dataset: Dataset, name: str, content: bytes) -> tuple[str, ...]:
    known = set(dataset.items["id"])
    cells = _cells(name, content, known)
    ids = cells.where(cells.isin(known), values.ids(cells, name).array)
    ids = ids[ids != ""]
    if len(unknown := ids[~ids.isin(known)]):
        line, id_ = unknown.index[0], unknown.iloc[0]
        raise UserError(f"{name}, line {line}: no {dataset.ontology.item.noun} has the id '{id_[:60]}'.")
    if ids.empty:
        raise UserError(f"{name} holds no ids. Write one on each line.")
    return tuple(ids.unique())


def _cells(name: str, content: bytes, known: set[str]) -> pd.Series:
    try:
        table = tables.read_table(name, content)
    except UserError:
        # A bare list need not have a table's shape: its lines can hold any number of ids.
        if (cells := _bare_list(name, content, known)).isin(known).head(1).any():
            return cells
        raise
    if column := _id_column(table, known):
        if len(table.misshapen):
            raise UserError(f"{name}, line {table.misshapen[0]}: expected {len(table.header)} fields.")
        return table.rows[column]
    if table.separator is None:
        raise UserError(f"{name} has no column of ids. Call it “id”.")
    return _bare_list(name, content, known)


def _id_column(table: tables.Table, known: set[str]) -> str | None:
    """Of the columns named like an item's id, the one that holds this dataset's: a table can have IMDb's too."""
    by_name = {columns.plain(column): column for column in table.header if column not in known}
    named = [by_name[usual] for usual in columns.FIELDS["items"]["id"] if usual in by_name]
    return max(named, key=lambda column: table.rows[column].isin(known).sum(), default=None)


def _bare_list(name: str, content: bytes, known: set[str]) -> pd.Series:
    """Indexed by line number. A line can hold several ids."""
    lines = [line.strip() for line in tables.to_utf8(name, content).decode("utf-8-sig").splitlines()]
    rows = [[line] if line in known else [cell.strip(' "') for cell in re.split(r"[,;\t|]", line)] for line in lines]
    cells = pd.Series(rows, index=range(1, len(rows) + 1)).explode().astype("str")
    return cells[cells != ""]
