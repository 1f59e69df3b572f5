"""Small graphs for the tests of embeddings."""

import numpy as np
from hypothesis import strategies as st

from models.facts import Facts


def random_graph(n_facts=60, n_entities=14, n_relations=3, seed=0):
    triples = np.random.default_rng(seed).integers([n_entities, n_relations, n_entities], size=(n_facts, 3))
    return Facts.of(np.unique(triples, axis=0), n_entities, n_relations)


def grid(side=12):
    """Steps right, up and diagonally: what a translation can learn exactly."""
    cells = [(x, y) for x in range(side) for y in range(side)]
    triples = [
        (x * side + y, relation, (x + right) * side + y + up)
        for x, y in cells
        for relation, (right, up) in enumerate([(1, 0), (0, 1), (1, 1), (2, 0), (0, 2)])
        if x + right < side and y + up < side
    ]
    return Facts.of(np.array(triples), len(cells), 5)


def as_set(facts):
    return set(map(tuple, facts.triples().tolist()))


graphs = st.builds(random_graph, st.integers(1, 80), st.integers(2, 12), st.integers(1, 3), st.integers(0, 999))
