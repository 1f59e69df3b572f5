"""A file of item ids to choose from: a bare list, or a table with an id column."""

import re

from explorer.data import tables
from explorer.data.dataset import Dataset
from explorer.errors import UserError

_ID_COLUMN = re.compile(r"(movie|film|item|book)?[ _-]?id", re.IGNORECASE)


def read_item_ids(dataset: Dataset, name: str, content: bytes) -> tuple[str, ...]:
    known = set(dataset.items["id"])
    lines = [line.strip() for line in tables.to_utf8(name, content).decode("utf-8-sig").splitlines()]
    rows = [[line] if line in known else [cell.strip(' "') for cell in re.split(r"[,;\t|]", line)] for line in lines]
    header = next((at for at, row in enumerate(rows) if any(map(_ID_COLUMN.fullmatch, row))), None)
    if header is None:
        cells = [(at, cell) for at, row in enumerate(rows) for cell in row]
    else:
        column = next(at for at, cell in enumerate(rows[header]) if _ID_COLUMN.fullmatch(cell))
        cells = [(at, row[column]) for at, row in enumerate(rows) if at > header and column < len(row)]
    for at, cell in cells:
        if cell and cell not in known:
            raise UserError(f"{name}, line {at + 1}: no {dataset.ontology.item.noun} has the id '{cell[:60]}'.")
    if ids := tuple(dict.fromkeys(cell for _, cell in cells if cell)):
        return ids
    raise UserError(f"{name} holds no ids. Write one on each line.")
