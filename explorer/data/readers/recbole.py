"""RecBole's atomic files: tabs, no quoting, and headers of the form `name:type`."""

import pandas as pd

from explorer.data import columns
from explorer.data.tables import Table, read_fixed
from explorer.errors import UserError

ROLES = {".inter": "ratings", ".item": "items", ".user": "users", ".kg": "facts", ".link": "entity links"}


def read_file(name: str, content: bytes) -> Table:
    table = read_fixed(name, content, "\t")
    titles = (*columns.FIELDS["items"]["name"], *columns.FIELDS["items"]["authors"])
    lists = [column for column in table.header if column.endswith(":token_seq") and columns.plain(column) not in titles]
    return table.with_rows(table.rows.assign(**{column: table.rows[column].str.replace(" ", "|") for column in lists}))


def items_by_entity(links: Table) -> pd.Series:
    rows = links.rows.rename(columns=columns.plain)
    if not {"itemid", "entityid"} <= set(rows.columns) or not rows.columns.is_unique:
        raise UserError(f"{links.file}, line 1: expected the columns item_id and entity_id.")
    return rows.drop_duplicates("entityid").set_index("entityid")["itemid"]
