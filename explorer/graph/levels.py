"""Shortest paths as levels of nodes: finding them from both ends, counting the paths, and listing the best."""

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from explorer.errors import UserError
from explorer.graph import browsing
from explorer.graph.opening import Graph

LENGTH = 12
MOST_LINKS_PER_LEVEL = 3_000_000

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


def from_both_ends(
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
        # A node with one link was reached by that link, and leads nowhere new.
        leading_on = [
            key for key in levels[side] if graph.live or not reached[side][key] or effort([key]) > 1 or own_ratings
        ]
        for here, there in (*steps(leading_on, types), *own_ratings):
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


def count_paths(onward: Onward, start: str, end: str) -> int:
    ways = {end: 1}
    for key in (key for level in reversed(_levels(onward, start)) for key in level if key != end):
        ways[key] = sum(ways[there] for there in onward.get(key, ()))
    return ways[start]


def best_first(graph: Graph, onward: Onward, search: Search, types: list[str]) -> Iterator[list[str]]:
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
