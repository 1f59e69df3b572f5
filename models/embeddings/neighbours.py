"""The neighbour loss (Eq. 4-5, 10-11 and 13): an entity is predicted from its facts through a Huffman tree."""

from __future__ import annotations

import heapq

import numpy as np

from models.backend import functional, torch
from models.embeddings.descent import Descent
from models.facts import Facts
from models.weights import Weights


def huffman_paths(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each leaf, the inner nodes on its way to the root and the branch taken at each: +1 or -1, and 0 as padding.

    A leaf with a count of zero is not in the tree.
    """
    n_leaves = len(counts)
    heap = [(count, leaf) for leaf, count in enumerate(counts.tolist()) if count]
    heapq.heapify(heap)
    parents, branches = np.zeros(n_leaves + len(heap) - 1, np.int64), np.zeros(n_leaves + len(heap) - 1, np.float32)
    for node in range(n_leaves, len(parents)):
        (lighter, left), (heavier, right) = heapq.heappop(heap), heapq.heappop(heap)
        heapq.heappush(heap, (lighter + heavier, node))
        parents[left], parents[right], branches[left], branches[right] = node, node, 1, -1
    nodes, turns, at = [], [], np.arange(n_leaves)
    while (turn := branches[at]).any():
        at = np.where(turn != 0, parents[at], len(parents) - 1)
        nodes.append(at - n_leaves)
        turns.append(turn)
    return np.stack(nodes, axis=1), np.stack(turns, axis=1)


class NeighbourLoss:
    """N(t) holds (h, r) for each fact (h, r, t). Of more than `cap`, each step takes a random run of `cap`."""

    def __init__(self, facts: Facts, weights: Weights, dim: int, cap: int, mean: bool) -> None:
        counts = np.concatenate([facts.degrees(), np.bincount(facts.relations, minlength=facts.n_relations)])
        self.nodes, self.turns = map(weights.tensor, huffman_paths(counts))
        weights.learn("tree", int(np.count_nonzero(counts)) - 1, dim)
        triples = weights.tensor(facts.triples())[weights.shuffled(len(facts))]
        self.heads, self.relations, _ = triples[triples[:, 2].argsort(stable=True)].T.contiguous()
        self.sizes = weights.tensor(np.bincount(facts.tails, minlength=facts.n_entities))
        self.starts = self.sizes.cumsum(0) - self.sizes
        self.places = torch.arange(min(cap, int(self.sizes.max())), device=weights.device)
        self.weights, self.mean = weights, mean

    def neighbours(self, tails: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """For each tail, padded rows of heads, of relations and of the share that each pair has in X_t."""
        sizes = self.sizes[tails, None]
        first = (self.weights.uniform(len(tails), 1) * sizes).long()
        facts = self.starts[tails, None] + (first + self.places) % sizes
        shares = (self.places < sizes).float()
        return (
            self.heads.take(facts),
            self.relations.take(facts),
            shares / shares.sum(1, keepdim=True) if self.mean else shares,
        )

    def step(self, descent: Descent, tails: torch.Tensor) -> torch.Tensor:
        """Lines 8-15 of Algorithm 1 for a batch: the sum of -log p(t | N(t)), and its gradient."""
        heads, relations, shares = self.neighbours(tails)
        nodes, turns = self.nodes.index_select(0, tails), self.turns.index_select(0, tails)
        pooled = self._sum("entities", heads, shares) + self._sum("relations", relations, shares)
        thetas = functional.embedding(nodes, self.weights["tree"].detach())
        logits = thetas.mul_(pooled[:, None]).sum(2) * turns
        errors = -turns * (-logits).sigmoid()
        u = self._sum("tree", nodes, errors)
        descent.spread("tree", nodes, errors, pooled)
        descent.spread("entities", heads, shares, u)
        descent.spread("relations", relations, shares, u)
        return (functional.softplus(-logits) * turns.abs()).sum()

    def _sum(self, name: str, rows: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
        return functional.embedding_bag(rows, self.weights[name].detach(), mode="sum", per_sample_weights=shares)
