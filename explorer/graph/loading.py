"""Bringing a database to a dataset's version: nodes and facts first, then ratings a batch at a time.

The caller holds the database's lock around each function here.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import pandas as pd

from explorer.data import changes, store
from explorer.data.dataset import among
from explorer.data.report import Progress
from explorer.data.store import DatasetInfo
from explorer.errors import UserError
from explorer.graph import embedded, marker, statements
from explorer.graph.client import Database, EmbeddedDatabase
from explorer.graph.marker import Marker, Writer
from explorer.graph.patterns import Patterns, quoted
from explorer.graph.statements import BATCH, Statement


def load_facts(database: Database, info: DatasetInfo, found: Marker | None, report: Progress) -> None:
    """Applies the additions since the version that is there, or else loads from nothing."""
    refuse_other_data(database, found)
    earlier = store.at_version(info, found.version) if found and found.dataset == info.id else None
    change = changes.since(info, earlier.version) if earlier else None
    if found and earlier and change:
        _apply(Writer(database, found), earlier, info, change, report)
    else:
        _load_anew(database, info, found, report)


def load_some_ratings(database: Database, info: DatasetInfo, found: Marker) -> Marker:
    refuse_other_data(database, found)
    writer = Writer(database, found)
    _next_ratings(writer, info)
    return writer.marker


def refuse_other_data(database: Database, found: Marker | None) -> None:
    if not database.embedded and max(marker.surplus(database, found)) > 0:
        raise UserError(
            f"{database.title} holds other data, so Reelgraph will not write to it. Explore that data with "
            "`reelgraph import neo4j`, or name an empty database, or unset NEO4J_URI to use the embedded one."
        )


def _load_anew(database: Database, info: DatasetInfo, found: Marker | None, report: Progress) -> None:
    dataset = store.load(info)
    writer = _emptied(database, found)
    for cypher in statements.indexes(dataset):
        database.write(cypher)
    if not database.embedded:
        database.write("CALL db.awaitIndexes(300)")
    nodes = statements.create_nodes(dataset, dataset.nodes.index)
    facts = statements.change_facts(Patterns(info.ontology), dataset.facts, create=True)
    _write(writer, chain(nodes, facts), len(dataset.nodes) + len(dataset.facts), report)
    writer.write(
        None,
        dataset=info.id,
        version=info.version,
        ratings_from="",
        ratings_to=info.base,
        ratings_done=0,
        ratings_total=len(_ratings_between(info, "", info.base)),
    )


def _emptied(database: Database, found: Marker | None) -> Writer:
    if isinstance(database, EmbeddedDatabase):
        embedded.recreate(database.root, database.name)
        return Writer(database, None)
    writer = Writer(database, found)
    writer.write(None, version="")
    for pattern in ("()-[x]->()", f"(x) WHERE NOT x:{marker.LABEL}"):
        while writer.write(f"MATCH {pattern} WITH x LIMIT {4 * BATCH} DELETE x"):
            pass
    writer.write(None, nodes=0, links=0)
    for (name,) in database.read("SHOW INDEXES YIELD name"):
        if name.startswith(statements.INDEX_PREFIX):
            database.write(f"DROP INDEX {quoted(name)}")
    return writer


def _apply(writer: Writer, earlier: DatasetInfo, info: DatasetInfo, change: changes.Change, report: Progress) -> None:
    # The base's ratings can go on loading afterwards. Those of an addition have to be in before the next change.
    while writer.marker.ratings_from and not writer.marker.complete:
        _next_ratings(writer, earlier)
    was_complete = writer.marker.complete
    old, new = store.load(earlier), store.load(info)
    before, after = Patterns(earlier.ontology), Patterns(info.ontology)

    # A person who gains or loses a role is made anew, with all their facts.
    heads = pd.Index(pd.concat([change.removed_facts["head"], change.added_facts["head"]]).unique())
    kept = heads.difference([*change.removed_nodes, *change.added_nodes])
    recast = kept[statements.roles(old, kept) != statements.roles(new, kept)]
    is_added = new.facts.index >= len(new.facts) - len(change.added_facts)
    facts = new.facts[is_added | among(new.facts["head"], recast) | among(new.facts["tail"], recast)]

    writer.write(None, version="")
    for cypher in statements.indexes(new):
        writer.database.write(cypher)
    steps = chain(
        statements.change_ratings(before, change.removed_ratings, create=False) if was_complete else (),
        statements.change_facts(before, change.removed_facts, create=False),
        statements.delete_nodes(before, [*change.removed_nodes, *recast]),
        statements.create_nodes(new, pd.Index([*change.added_nodes, *recast], dtype="str")),
        statements.change_facts(after, facts, create=True),
    )
    _write(writer, steps, len(facts) + len(change.added_nodes) + len(change.removed_facts), report)
    if was_complete:
        _queue_ratings(writer, earlier.version, info, len(change.added_ratings))
    else:
        writer.write(None, version=info.version)


def _next_ratings(writer: Writer, info: DatasetInfo) -> None:
    now, patterns = writer.marker, Patterns(info.ontology)
    if now.ratings_done < now.ratings_total:
        ratings = _ratings_between(info, now.ratings_from, now.ratings_to).iloc[now.ratings_done :][:BATCH]
        # One statement, and so one transaction, takes rows that all have a time or all lack one.
        timed = ratings["time"].notna()
        ratings = ratings[(timed == timed.iloc[0]).cummin()]
        [statement] = statements.change_ratings(patterns, ratings, create=True)
        writer.write(statement.cypher, statement.parameters, ratings_done=now.ratings_done + statement.size)
    elif change := changes.since(info, now.ratings_to):
        for statement in statements.change_ratings(patterns, change.removed_ratings, create=False):
            writer.write(statement.cypher, statement.parameters)
        _queue_ratings(writer, now.ratings_to, info, len(change.added_ratings))


def _queue_ratings(writer: Writer, since: str, info: DatasetInfo, count: int) -> None:
    writer.write(
        None, version=info.version, ratings_from=since, ratings_to=info.version, ratings_done=0, ratings_total=count
    )


@lru_cache(maxsize=1)
def _ratings_between(info: DatasetInfo, since: str, until: str) -> pd.DataFrame:
    target = store.at_version(info, until)
    change = changes.since(target, since) if target and since else None
    if target is None or (since and change is None):
        raise UserError(f"A version of {info.name} is missing from the workspace. Import the dataset again.")
    return change.added_ratings if change else store.load(target).ratings


def _write(writer: Writer, steps: Iterable[Statement], total: int, report: Progress) -> None:
    done = 0
    for statement in steps:
        report("Loading the graph", min(1.0, done / max(1, total)))
        writer.write(statement.cypher, statement.parameters)
        done += statement.size
