"""What the Graph and Paths pages ask of a graph.

Facts come from the database. Ratings come from the dataset's own index, which answers at once for the largest hub
and while the database is still loading them. A live database answers for its ratings itself.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from explorer.data.dataset import node_key, split_key
from explorer.data.links import Link
from explorer.data.ontology import Ontology
from explorer.data.sentences import verb
from explorer.graph.opening import Graph
from explorer.graph.patterns import by_kind, quoted

IDS_PER_QUERY = 5000


class Route(NamedTuple):
    near: str
    outgoing: bool
    far: str


@dataclass(frozen=True)
class Group:
    """A node's neighbours by one relationship type in one direction, best first."""

    type: str
    outgoing: bool
    title: str
    keys: np.ndarray
    rows: np.ndarray
    """In the dataset's index, or -1."""


def stored_links(
    graph: Graph,
    keys: Collection[str],
    types: Collection[str] | None = None,
    *,
    inside: bool = False,
    ran: dict[str, None] | None = None,
) -> Iterator[Link]:
    """These nodes' links in the database, or with `inside` only those among them. `ran` gains the Cypher."""
    patterns, keys = graph.patterns, list(keys)
    for start in range(0, len(keys), IDS_PER_QUERY):
        grouped = by_kind(keys[start : start + IDS_PER_QUERY])
        ids = {kind: [patterns.id_value(key) for key in group] for kind, group in grouped.items()}
        others = {
            kind: [patterns.id_value(key) for key in group] for kind, group in by_kind(keys if inside else ()).items()
        }
        routes = [
            (route, {patterns.spellings.get(type_, type_): type_ for type_ in chosen})
            for route, chosen in _routes(graph, types).items()
            if route.near in ids and (not inside or (route.outgoing and route.far in others))
        ]
        cypher = "\nUNION ALL\n".join(
            _route_query(graph, number, route, list(ours.values()), inside)
            for number, (route, ours) in enumerate(routes)
        )
        if not cypher:
            continue
        if ran is not None:
            ran[cypher] = None
        parameters = {f"ids{kind}": values for kind, values in ids.items()}
        parameters |= {f"others{kind}": values for kind, values in others.items()}
        for number, id_, type_, far_ids in graph.read(cypher, **parameters):
            route, ours = routes[number]
            here = node_key(route.near, str(id_))
            for there in (node_key(route.far, str(far_id)) for far_id in dict.fromkeys(far_ids) if far_id is not None):
                yield Link(here, ours[type_], there) if route.outgoing else Link(there, ours[type_], here)


def _route_query(graph: Graph, number: int, route: Route, types: list[str], inside: bool) -> str:
    patterns = graph.patterns
    arrow, far_id = f"-[r:{patterns.types(types)}]-", patterns.id_of("m", route.far)
    # A live database's ratings may point either way.
    if types != [graph.info.ontology.rating_type]:
        arrow = f"{arrow}>" if route.outgoing else f"<{arrow}"
    conditions = patterns.is_only("m", route.far) + [f"{far_id} IN $others{route.far}"] * inside
    return (
        f"UNWIND $ids{route.near} AS id {patterns.node('n', route.near, 'id')}\n"
        f"MATCH (n){arrow}(m:{patterns.label(route.far)}){' WHERE ' * bool(conditions)}{' AND '.join(conditions)}\n"
        f"RETURN {number} AS route, id, type(r) AS type, collect({far_id}) AS neighbours"
    )


@lru_cache(maxsize=64)
def links_among(graph: Graph, keys: frozenset[str]) -> list[Link]:
    links = sorted(stored_links(graph, sorted(keys), inside=True))
    return links if graph.live else links + graph.index.ratings_among(keys)


@lru_cache(maxsize=64)
def groups(graph: Graph, key: str) -> list[Group]:
    """In the ontology's order, with the ratings last. The best known come first, and of ratings the highest."""
    index, ontology = graph.index, graph.info.ontology
    neighbours: dict[tuple[str, bool], dict[str, None]] = defaultdict(dict)
    for link in stored_links(graph, [key]):
        neighbours[link.type, link.head == key][link.far_end(key)] = None
    found = []
    for type_ in [*(relation.type for relation in ontology.relations), ontology.rating_type]:
        for outgoing in (True, False):
            if keys := sorted(neighbours.get((type_, outgoing), ())):
                rows = np.array([index.row_of.get(far, -1) for far in keys])
                best = np.argsort(-np.where(rows < 0, 0, index.popularity[rows]), kind="stable")
                title = _title(ontology, type_, outgoing)
                found.append(Group(type_, outgoing, title, np.array(keys, object)[best], rows[best]))
    rows, values = index.ratings_of(key)
    if len(rows) and not graph.live:
        rows, outgoing = rows[np.lexsort((-index.popularity[rows], -values))], split_key(key)[0] == ontology.user.label
        title = _title(ontology, ontology.rating_type, outgoing)
        found.append(Group(ontology.rating_type, outgoing, title, index.keys[rows], rows))
    return found


@lru_cache(maxsize=256)
def properties(graph: Graph, key: str) -> tuple[list[str], dict[str, Any]]:
    """A node's labels and properties. Both are empty if the database has no such node."""
    match = graph.patterns.node("n", split_key(key)[0], "$id")
    rows = graph.read(f"{match} RETURN labels(n), properties(n) LIMIT 1", id=graph.patterns.id_value(key))
    return (sorted(rows[0][0]), rows[0][1]) if rows else ([], {})


def labels(graph: Graph, keys: Collection[str]) -> dict[str, str]:
    """The names of those nodes that exist, in the order given."""
    index, patterns = graph.index, graph.patterns
    found = {key: index.labels[index.row_of[key]] for key in keys if key in index.row_of}
    newer = by_kind(key for key in keys if key not in found) if graph.live else {}
    for kind in (kind for kind in graph.info.ontology.kinds if kind.label in newer):
        cypher = f"UNWIND $ids AS id {patterns.node('n', kind.label, 'id')} RETURN id, n.{quoted(kind.name_property)}"
        for id_, name in graph.read(cypher, ids=[patterns.id_value(key) for key in newer[kind.label]]):
            found[node_key(kind.label, str(id_))] = str(name or f"{kind.noun.capitalize()} {id_}")
    return {key: found[key] for key in keys if key in found}


def _routes(graph: Graph, types: Collection[str] | None) -> dict[Route, list[str]]:
    """The types by near kind, direction and far kind."""
    ontology = graph.info.ontology
    declared = [(relation.head, relation.type, relation.tail) for relation in ontology.relations]
    if graph.live and graph.info.counts["ratings"]:
        declared.append((ontology.user.label, ontology.rating_type, ontology.item.label))
    routes = defaultdict(list)
    for head, type_, tail in declared:
        if types is None or type_ in types:
            routes[Route(head, True, tail)].append(type_)
            routes[Route(tail, False, head)].append(type_)
    return routes


def _title(ontology: Ontology, type_: str, outgoing: bool) -> str:
    title = verb(ontology, type_)
    if type_ == ontology.rating_type:
        title += "" if outgoing else " by"
    else:
        relation = ontology.relation(type_)
        near, far = (relation.head, relation.tail) if outgoing else (relation.tail, relation.head)
        if near == ontology.item.label != far:
            title = relation.about_item
        elif not outgoing and far == ontology.item.label != near:
            title = f"{ontology.item.plural} {relation.about_item}"
        elif not outgoing:
            title = f"… {title} this"
    return title[:1].upper() + title[1:]
