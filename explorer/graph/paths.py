"""Shortest paths between two nodes, those through obscure links first."""

from collections import defaultdict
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
from explorer.graph.levels import Onward, Search, best_first, count_paths, from_both_ends
from explorer.graph.opening import Graph
from explorer.graph.patterns import by_kind, literal

LONGEST = 30
PATHS_PER_QUERY = 200
MOST_FACTS_FOR_ONE_QUERY = 20_000
"""The embedded database's allShortestPaths searches from one end, and so walks through most of the graph."""
SECONDS = 20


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
    is_plain = bool(types) and not (search.excluded or rating_ends or ontology.rating_type in types)
    if search.start == search.end:
        onward, cypher = {}, f"{graph.patterns.keyed('a', search.start)}\nRETURN a"
    elif is_plain and (not graph.database.embedded or graph.info.counts["facts"] <= MOST_FACTS_FOR_ONE_QUERY):
        onward = _ask_database(graph, cypher, types)
    by_levels = onward is None
    if onward is None:
        onward = from_both_ends(graph, search, types, rating_ends, ran)

    total = count_paths(onward, search.start, search.end)
    best = list(islice(best_first(graph, onward, search, types), limit)) if total else []
    found = Paths(ontology, search, best, total, cypher, list(ran))
    found.labels = browsing.labels(graph, list(dict.fromkeys(key for path in found.paths for key in path)))
    rows = {key: row for key in found.labels if (row := graph.index.row_of.get(key)) is not None}
    found.names = found.labels | dict(zip(rows, graph.dataset.nodes["name"].iloc[list(rows.values())], strict=True))
    pairs = {frozenset(pair) for path in found.paths for pair in pairwise(path)}
    for link in browsing.links_among(graph, frozenset(found.labels)):
        allowed = link.type in types or (link.type == ontology.rating_type and link.head in rating_ends)
        if allowed and (pair := frozenset((link.head, link.tail))) in pairs:
            found.steps.setdefault(pair, []).append(link)
    if by_levels and is_plain:
        found.cypher = f"// Run level by level from both ends, which is faster here.\n{cypher}"
    elif by_levels:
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
