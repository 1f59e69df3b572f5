"""The one node that marks a database as Reelgraph's, and records how far it is loaded.

Every write changes the marker in the same transaction, so the two agree after any crash.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

from explorer.errors import UserError
from explorer.graph.client import Database

LABEL = "_Reelgraph"


@dataclass(frozen=True)
class Marker:
    dataset: str = ""
    version: str = ""
    """Of the nodes and facts. Empty while they are being changed."""
    ratings_from: str = ""
    ratings_to: str = ""
    """The ratings being loaded are those that lead from one version to another, or from nothing to the base."""
    ratings_done: int = 0
    ratings_total: int = 0
    nodes: int = 0
    links: int = 0
    """How many of each Reelgraph wrote. More than that is someone else's data."""
    step: int = 0

    @property
    def complete(self) -> bool:
        return self.ratings_to == self.version and self.ratings_done == self.ratings_total


def read(database: Database) -> Marker | None:
    rows = database.read(f"MATCH (marker:{LABEL}) RETURN properties(marker)")
    try:
        return Marker(**rows[0][0]) if rows else None
    except TypeError:
        raise UserError(f"{database.title} was written by a newer Reelgraph. Upgrade Reelgraph to use it.") from None


def surplus(database: Database, marker: Marker | None) -> tuple[int, int]:
    """How many more nodes and relationships there are than Reelgraph wrote."""
    [[nodes]] = database.read("MATCH (n) RETURN count(n)")
    [[links]] = database.read("MATCH ()-[r]->() RETURN count(r)")
    return (nodes - 1 - marker.nodes, links - marker.links) if marker else (nodes, links)


class Writer:
    def __init__(self, database: Database, marker: Marker | None) -> None:
        self.database, self.marker = database, marker or Marker()
        if marker is None:
            database.write(f"CREATE (marker:{LABEL}) SET marker = $marker", marker=asdict(self.marker))

    def write(self, cypher: str | None, parameters: dict[str, Any] | None = None, **changes: Any) -> int:
        """Runs a statement, changes the marker, and returns how many nodes and relationships came or went."""
        with self.database.session(write=True) as session, session.begin_transaction() as transaction:
            nodes = links = 0
            if cypher:
                counters = transaction.run(cypher, parameters).consume().counters
                nodes = counters.nodes_created - counters.nodes_deleted
                links = counters.relationships_created - counters.relationships_deleted
            before = self.marker
            after = replace(before, nodes=before.nodes + nodes, links=before.links + links, step=before.step + 1)
            after = replace(after, **changes)
            # Another workspace that names the same server shares no lock with this one.
            update = f"MATCH (marker:{LABEL} {{step: $step}}) SET marker = $marker RETURN count(marker)"
            if transaction.run(update, step=before.step, marker=asdict(after)).value() != [1]:
                raise UserError(f"Another Reelgraph is loading a dataset into {self.database.title}. Try again later.")
        self.marker = after
        return abs(nodes) + abs(links)
