"""TransE at work: which entities lie where head + relation points."""

from dataclasses import dataclass

import numpy as np

from explorer.data.dataset import split_key
from explorer.data.links import link_index
from explorer.data.ontology import Relation
from explorer.maps.spaces import Space


@dataclass(frozen=True)
class Candidate:
    key: str
    rank: int
    distance: float
    known: bool


def questions_about(space: Space, key: str) -> list[tuple[Relation, bool]]:
    """The relations that this node can take part in, each with whether it would be the head. Its own come first."""
    kind, index = split_key(key)[0], link_index(space.dataset)
    own = {(link.type, link.head == key) for link in index.facts_of(key)}
    relations = (relation for relation in space.dataset.ontology.relations if relation.type in space.steps)
    possible = [
        (each, head) for each in relations for head in (True, False) if kind == (each.head if head else each.tail)
    ]
    return sorted(possible, key=lambda question: (question[0].type, question[1]) not in own)


def translate(
    space: Space, key: str, relation: Relation, as_head: bool, count: int
) -> tuple[np.ndarray, list[Candidate]]:
    """The arrow's tip, and the nearest `count` nodes of the right kind, followed by any known answers further off."""
    own = space.keys.get_loc(key)
    tip = space.vectors[own] + space.steps[relation.type][0 if as_head else 1]
    rows = np.flatnonzero(space.kinds == (relation.tail if as_head else relation.head))
    rows = rows[rows != own]
    distances = np.linalg.norm(space.vectors[rows] - tip, axis=1)
    order = np.argsort(distances, kind="stable")
    links = link_index(space.dataset).facts_of(key)
    answers = [link.far_end(key) for link in links if link.type == relation.type and (link.head == key) == as_head]
    known = np.isin(rows[order], space.keys.get_indexer(answers))
    places = np.flatnonzero((np.arange(len(rows)) < count) | known)[: 2 * count]
    return tip, [
        Candidate(space.keys[rows[order[at]]], int(at) + 1, float(distances[order[at]]), bool(known[at]))
        for at in places
    ]
