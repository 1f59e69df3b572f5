"""Users' attributes, as readable text. What identifies a person is of no use to a model, and is not stored."""

import re

import pandas as pd

from explorer.data import values, vocabulary
from explorer.data.draft import Draft
from explorer.data.tables import Table

MOST_VALUES = 250
_IDENTIFYING = re.compile(r"zip|post(al)? ?code|name\b|mail|phone|address|street|birth|password|token|\b(id|ip|dob)\b")
# MovieLens 1M's bands.
_AGE_BANDS = {0: "under 18", 18: "18-24", 25: "25-34", 35: "35-44", 45: "45-49", 50: "50-55", 56: "56+"}
_GENDERS = {"m": "male", "f": "female"}


def attribute_columns(table: Table, id_column: str) -> dict[str, str]:
    """The column for each attribute: those with few enough values for users to share them."""
    attributes = {}
    for column in table.header:
        words = vocabulary.words(re.sub(r":(token|float)(_seq)?$", "", column))
        name = "gender" if words == "sex" else words.replace(" ", "_")
        usable = name.isidentifier() and not _IDENTIFYING.search(words) and (table.rows[column] != "").any()
        if column != id_column and usable and table.rows[column].nunique() <= MOST_VALUES:
            attributes[name] = column
    return attributes


def add_users(draft: Draft, table: Table) -> None:
    ids = values.ids(table.rows["id"], table.file)
    rows = table.rows.mask(table.rows.isin(set(values.BLANKS) - {"None"})).assign(id=ids)
    if "age" in rows:
        ages = values.numbers(table.rows["age"], table.file, table.separator, "point")
        bands = pd.cut(ages, [*_AGE_BANDS, 130], right=False, labels=list(_AGE_BANDS.values()))
        rows["age"] = bands.astype("str").where(ages.notna(), rows["age"])
    if "gender" in rows:
        rows["gender"] = rows["gender"].str.lower().replace(_GENDERS)
    draft.users.append(draft.skip(table.with_rows(rows), ids == "", "it has no id"))
