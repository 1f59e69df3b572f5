"""Browsing a dataset's graph."""

from contextlib import suppress

from explorer.actions.access import owner_only
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.graph import embedded, opening
from explorer.graph.client import EmbeddedDatabase


def warm(info: DatasetInfo) -> None:
    """Starts the database and loads the dataset in the background. It returns at once, and may be called often."""
    # The page that needs the graph reports what is wrong with it.
    with suppress(UserError):
        opening.warm(info)


@owner_only
def forget(info: DatasetInfo) -> None:
    """Drops the embedded database of a dataset that was deleted."""
    database = EmbeddedDatabase(embedded.folder(), info.id)
    embedded.drop(database.root, database.name)
