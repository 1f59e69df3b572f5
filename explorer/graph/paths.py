"""Shortest paths between two nodes, those through obscure links first."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, pairwise

from explorer.data.dataset import split_key
from explorer.data.links import Link
from explorer.data.ontology import Ontology
from explorer.data.sentences import sentence
from explorer.errors import UserError
from explorer.graph import browsing
from explorer.graph.client import QueryFailed
from explorer.graph.execution import execute
from explorer.graph.opening import Graph
from explorer.graph.patterns import by_kind, literal

LENGTH, LONGEST = 12, 30
PATHS_PER_QUERY = 200
MOST_LINKS_PER_LEVEL = 3_000_000
SECONDS = 20

Onward = dict[str, set[str]]
"""For each node on a shortest path, the nodes that come next."""


@dataclass(frozen=True)
class Search:
    start: str
    end: str
    types: tuple[str, ...] | None = None
    """By default every relation but the categories, and the ratings of an end that is a user."""
    excluded: frozenset[str] = frozenset()
    max_length: int = LENGTH


@dataclass
class Paths:
    ontology: Ontology
    search: Search
    paths: list[list[str]]
    """Of node keys, best first."""
    total: int
    cypher: str
    """Returns these paths when it is run by itself."""
    level_queries: list[str] = field(default_factory=list)
    """What ran instead of `cypher`, if the search went level by level."""
    labels: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    """The labels without their years."""
    steps: dict[frozenset[str], list[Link]] = field(default_factory=dict)
    """The links between each two nodes that follow each other."""

    @property
    def length(self) -> int | None:
        return len(self.paths[0]) - 1 if self.paths else None

    def summary(self) -> str:
        if self.length is None:
            return f"There is no path of up to {self.search.max_length} step{'s' * (self.search.max_length > 1)}."
        if self.length == 0:
            return "Both ends are the same node."
        count = "The one shortest path has" if self.total == 1 else f"There are {self.total:,} shortest paths, of"
        return f"{count} {self.length} step{'s' * (self.length > 1)}."

    def sentences(self) -> list[str]:
        return [
            sentence(self.ontology, path, [self.steps[frozenset(pair)] for pair in pairwise(path)], self.names)
            for path in self.paths
            if self.length
        ]


def default_types(ontology: Ontology, start: str, end: str) -> list[str]:
    """Through a genre or through ratings everything is near everything, so a genre serves only as an end."""
    ends = {split_key(start)[0], split_key(end)[0]} - {ontology.item.label}
    return [
        relation.type
        for relation in ontology.relations
        if not relation.category or {relation.head, relation.tail} & ends
    ]


@lru_cache(maxsize=32)
def find(graph: Graph, search: Search, limit: int) -> Paths:
    """The best `limit` of the shortest paths."""
    ontology = graph.info.ontology
    types = _checked_types(graph, search)
    is_user = [split_key(key)[0] == ontology.user.label for key in (search.start, search.end)]
    rating_ends = [key for key, user in zip((search.start, search.end), is_user, strict=True) if user]
    if ontology.rating_type in types:
        rating_ends = []

    ran: dict[str, None] = {}
    cypher = _all_shortest(graph, search, types) if types else ""
    onward: Onward | None = None
    if search.start == search.end:
        onward, cypher = {}, f"{graph.patterns.keyed('a', search.start)}\nRETURN a"
    elif types and not (search.excluded or rating_ends or ontology.rating_type in types):
        onward = _ask_database(graph, cypher, types)
    by_levels = onward is None
    if onward is None:
        onward = _from_both_ends(graph, search, types, rating_ends, ran)

    total = _count(onward, search.start, search.end)
    best = list(islice(_best_first(graph, onward, search, types), limit)) if total else []
    found = Paths(ontology, search, best, total, cypher, list(ran))
    found.labels = browsing.labels(graph, list(dict.fromkeys(key for path in found.paths for key in path)))
    rows = {key: row for key in found.labels if (row := graph.index.row_of.get(key)) is not None}
    found.names = found.labels | dict(zip(rows, graph.dataset.nodes["name"].iloc[list(rows.values())], strict=True))
    pairs = {frozenset(pair) for path in found.paths for pair in pairwise(path)}
    for link in browsing.links_among(graph, frozenset(found.labels)):
        allowed = link.type in types or (link.type == ontology.rating_type and link.head in rating_ends)
        if allowed and (pair := frozenset((link.head, link.tail))) in pairs:
            found.steps.setdefault(pair, []).append(link)
    if by_levels:
        found.cypher = (
            _along_levels(graph, found)
            if total
            else "// The search from both ends found no path.\nRETURN null AS p LIMIT 0"
        )
    return found


def _checked_types(graph: Graph, search: Search) -> list[str]:
    ontology = graph.info.ontology
    if not 1 <= search.max_length <= LONGEST:
        raise UserError(f"A path's greatest length is between 1 and {LONGEST}.")
    if search.excluded & {search.start, search.end}:
        raise UserError("An end of the path cannot also be excluded.")
    if search.types is None:
        return default_types(ontology, search.start, search.end)
    known = {
        type_.upper(): type_ for type_ in (*(relation.type for relation in ontology.relations), ontology.rating_type)
    }
    for type_ in search.types:
        if type_.upper() not in known:
            raise UserError(
                f"There is no relationship type {type_}. There is: {', '.join(islice(known.values(), 20))}."
            )
    return [type_ if type_ in known.values() else known[type_.upper()] for type_ in search.types]


def _all_shortest(graph: Graph, search: Search, types: list[str]) -> str:
    patterns = graph.patterns
    return (
        f"{patterns.keyed('a', search.start)}\n{patterns.keyed('b', search.end)}\n"
        f"MATCH p = allShortestPaths((a)-[:{patterns.types(types)}*..{search.max_length}]-(b))\n"
        f"RETURN p LIMIT {PATHS_PER_QUERY}"
    )


def _ask_database(graph: Graph, cypher: str, types: list[str]) -> Onward | None:
    """None if there are too many paths to list, or a live database has them run through what the ontology lacks."""
    try:
        answer = execute(graph.database, cypher, {}, most_rows=PATHS_PER_QUERY, seconds=SECONDS)
    except QueryFailed:
        return None
    graph.confirm()
    key_of, spellings = graph.patterns.key_of, graph.patterns.spellings
    relations = map(graph.info.ontology.relation, types)
    declared = {(relation.head, spellings.get(relation.type, relation.type), relation.tail) for relation in relations}
    used = {
        (split_key(key_of(link.start_node) or "")[0], link.type, split_key(key_of(link.end_node) or "")[0])
        for (path,) in answer.rows
        for link in path.relationships
    }
    if answer.cut or len(answer.rows) == PATHS_PER_QUERY or not used <= declared:
        return None
    onward: Onward = defaultdict(set)
    for here, there in (pair for (path,) in answer.rows for pair in pairwise(map(key_of, path.nodes))):
        onward[str(here)].add(str(there))
    return onward


def _from_both_ends(
    graph: Graph, search: Search, types: list[str], rating_ends: list[str], ran: dict[str, None]
) -> Onward:
    """Breadth first, always from the end that has fewer links to follow.

    The embedded database tests a condition on a path only after it has chosen the shortest, so it cannot exclude nodes.
    """
    index, rating_type = graph.index, graph.info.ontology.rating_type

    def steps(level: Collection[str], types: Collection[str]) -> Iterator[tuple[str, str]]:
        for link in browsing.stored_links(graph, level, types, ran=ran):
            yield from ((link.head, link.tail), (link.tail, link.head))
        if rating_type in types and not graph.live:
            yield from ((here, there) for here in level for there in index.keys[index.ratings_of(here)[0]])

    def effort(level: Collection[str]) -> float:
        measures = (index.degree, index.rating_count) if rating_type in types else (index.degree,)
        return sum(index.measure(measure, key, 1) for measure in measures for key in level)

    own_ratings = {step for pair in steps(rating_ends, [rating_type]) for step in (pair, pair[::-1])}
    # For each end, every node reached from it, with the nodes one step nearer to that end.
    reached: list[Onward] = [{search.start: set()}, {search.end: set()}]
    levels = [{search.start}, {search.end}]
    for _ in range(search.max_length):
        efforts = [effort(level) for level in levels]
        side = int(efforts[1] < efforts[0])
        if efforts[side] > MOST_LINKS_PER_LEVEL:
            raise UserError("That search has too many links to follow. Choose fewer relationship types.")
        fresh: Onward = defaultdict(set)
        for here, there in (*steps(levels[side], types), *own_ratings):
            if here in levels[side] and there not in reached[side] and there not in search.excluded:
                fresh[there].add(here)
        reached[side] |= fresh
        levels[side] = set(fresh)
        if not fresh or levels[0] & levels[1]:
            break

    onward: Onward = defaultdict(set)
    for side in (0, 1):
        level = levels[0] & levels[1]
        while level:
            pairs = [(key, nearer) for key in level for nearer in reached[side][key]]
            for key, nearer in pairs:
                onward[key if side else nearer].add(nearer if side else key)
            level = {nearer for _, nearer in pairs}
    return onward


def _levels(onward: Onward, start: str) -> list[set[str]]:
    levels = [{start}]
    while following := {there for here in levels[-1] for there in onward.get(here, ())}:
        levels.append(following)
    return levels


def _count(onward: Onward, start: str, end: str) -> int:
    ways = {end: 1}
    for key in (key for level in reversed(_levels(onward, start)) for key in level if key != end):
        ways[key] = sum(ways[there] for there in onward.get(key, ()))
    return ways[start]


def _best_first(graph: Graph, onward: Onward, search: Search, types: list[str]) -> Iterator[list[str]]:
    """A path costs the product of its nodes' degrees, which is how unlikely a random walk is to take it."""
    index = graph.index
    degree = index.degree + index.rating_count if graph.info.ontology.rating_type in types else index.degree
    cost, rest = dict[str, int](), dict[str, int]()
    for key in (key for level in reversed(_levels(onward, search.start)) for key in level):
        # Whole numbers add up exactly, so equally good paths tie, and are finished one at a time.
        cost[key] = round(1e6 * math.log(max(1, index.measure(degree, key))))
        rest[key] = cost[key] + min((rest[there] for there in onward.get(key, ())), default=0)
    waiting = [(rest[search.start], [search.start], 0)]
    while waiting:
        _, path, spent = heapq.heappop(waiting)
        if path[-1] == search.end:
            yield path
        spent += cost[path[-1]]
        for there in onward.get(path[-1], ()):
            heapq.heappush(waiting, (spent + rest[there], [*path, there], spent))


def _along_levels(graph: Graph, found: Paths) -> str:
    patterns = graph.patterns
    lines = ["// Follows the levels that a search from both ends found.", patterns.keyed("n0", found.paths[0][0])]
    for step in range(1, len(found.paths[0])):
        pairs = {frozenset(path[step - 1 : step + 1]) for path in found.paths}
        types = sorted({link.type for pair in pairs for link in found.steps[pair]})
        choices = " OR ".join(
            f"n{step}:{patterns.label(kind)} AND {patterns.id_of(f'n{step}', kind)} IN "
            + literal(map(patterns.id_value, keys))
            for kind, keys in by_kind(sorted({path[step] for path in found.paths})).items()
        )
        lines.append(f"MATCH (n{step - 1})-[r{step}:{patterns.types(types)}]-(n{step}) WHERE {choices}")
    columns = "".join(f", r{step}, n{step}" for step in range(1, len(found.paths[0])))
    return "\n".join([*lines, f"RETURN n0{columns}"])
