"""The state of a dataset's graph database, for `reelgraph doctor`."""

from typing import NamedTuple

from explorer.data.store import DatasetInfo
from explorer.errors import EXPECTED_ERRORS
from explorer.graph import loading, opening
from explorer.graph.origin import origin_of


class Health(NamedTuple):
    ok: bool
    message: str


def health(info: DatasetInfo) -> Health:
    """Starts the embedded server if need be, but loads nothing."""
    try:
        graph = opening.locate(info)
        database = graph.database
        found = None if graph.live else opening.peek(database)
        if graph.live:
            database.read("RETURN 1")
        else:
            loading.refuse_other_data(database, found)
    except EXPECTED_ERRORS as error:
        return Health(False, str(error))
    if graph.live:
        state = f"is browsed live as {info.name}, and is never written to"
    elif found is None or not opening.holds(found, info):
        state = f"will load {info.name} when it is first needed"
    elif not found.complete:
        state = f"holds {info.name}, with {found.ratings_done:,} of {found.ratings_total:,} ratings loaded so far"
    else:
        state = f"holds {info.name}: {found.nodes:,} nodes and {found.links:,} relationships"
    snapshot = " That is a snapshot; its Neo4j is not connected." if origin_of(info) and not graph.live else ""
    return Health(True, f"{database.title} answers, and {state}.{snapshot}")
