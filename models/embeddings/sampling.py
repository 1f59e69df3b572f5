"""False facts to train against."""

from __future__ import annotations

import numpy as np

from models.backend import torch
from models.facts import Facts
from models.weights import Weights

_REDRAWS = 20
_SLOTS_PER_FACT = 16
_LEAST_SLOTS = 64  # one line of the processor's cache


def fan_outs(facts: Facts) -> tuple[np.ndarray, np.ndarray]:
    """For each relation, the mean number of tails of a head and of heads of a tail: the paper's M1 and M2."""
    count = np.bincount(facts.relations, minlength=facts.n_relations)

    def per_distinct(ends: np.ndarray) -> np.ndarray:
        pairs = np.unique(facts.relations.astype(np.int64) * facts.n_entities + ends)
        return count.clip(1) / np.bincount(pairs // facts.n_entities, minlength=facts.n_relations).clip(1)

    return per_distinct(facts.heads), per_distinct(facts.tails)


def relation_types(facts: Facts) -> list[str]:
    """The paper's Table 1: a side is "many" from 1.5 on."""
    side = {False: "one", True: "many"}
    return [f"{side[heads >= 1.5]}-to-{side[tails >= 1.5]}" for tails, heads in zip(*fan_outs(facts), strict=True)]


class Corrupter:
    """Replaces the head or the tail of a fact, and never makes a true training fact."""

    def __init__(self, facts: Facts, weights: Weights, bernoulli: bool) -> None:
        tails_per_head, heads_per_tail = fan_outs(facts)
        chance = tails_per_head / (tails_per_head + heads_per_tail) if bernoulli else np.full(facts.n_relations, 0.5)
        self.head_chance = weights.tensor(chance)  # Eq. 3
        self.weights, self.n_entities = weights, facts.n_entities
        self.true = self._keys(weights.tensor(facts.triples())).sort().values

    def corrupt(self, triples: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """A false fact for each row, and which rows have one: a nearly complete relation may leave none to find."""
        false = triples.clone()
        column = torch.where(self.weights.uniform(len(triples)) < self.head_chance[triples[:, 1]], 0, 2)
        pending = torch.arange(len(triples), device=triples.device)
        for _ in range(_REDRAWS):
            false[pending, column[pending]] = self.weights.integers(self.n_entities, len(pending))
            keys = self._keys(false[pending])
            pending = pending[self.true[torch.searchsorted(self.true, keys).clamp_max(len(self.true) - 1)] == keys]
            if not len(pending):
                break
        return false, torch.ones_like(column, dtype=torch.bool).index_fill_(0, pending, False)

    def _keys(self, triples: torch.Tensor) -> torch.Tensor:
        return (triples[:, 1] * self.n_entities + triples[:, 0]) * self.n_entities + triples[:, 2]


class Rivals:
    """Entities to rank a true tail against. Well-connected ones are the hard rivals, and are drawn more often."""

    def __init__(self, facts: Facts, weights: Weights) -> None:
        counts = np.ceil(np.sqrt(facts.degrees())).astype(np.int64)
        self.weights, self.tickets = weights, weights.tensor(np.arange(len(counts)).repeat(counts))
        self.log_chances = weights.tensor(np.log(counts.clip(1)))  # up to a constant
        questions = facts.heads.astype(np.int64) * facts.n_relations + facts.relations
        _, question, n_answers = np.unique(questions, return_inverse=True, return_counts=True)
        slots = np.minimum(np.maximum(_SLOTS_PER_FACT * n_answers, _LEAST_SLOTS), facts.n_entities)
        widths = 1 << np.ceil(np.log2(slots)).astype(np.int64)
        starts, masks = (widths.cumsum() - widths)[question], widths[question] - 1
        is_false = np.ones(widths.sum(), np.uint8)
        is_false[starts + (facts.tails & masks)] = 0
        self.is_false = weights.tensor(torch.from_numpy(is_false))
        # A row for each fact: head, relation, tail, and the start and the bit mask of its table in `is_false`.
        self.facts = weights.tensor(np.column_stack([facts.triples(), starts, masks]))

    def draw(self, *shape: int) -> torch.Tensor:
        return self.tickets.take(self.weights.integers(len(self.tickets), *shape))

    def fair(self, starts: torch.Tensor, masks: torch.Tensor, drawn: torch.Tensor) -> torch.Tensor:
        """(groups, facts, rivals): 0 where a rival makes a true fact, else 1.

        Each head and relation has a small hash table of its tails, so one fact's look-ups lie side by side in memory.
        It also gives 0 for up to one false fact in 16, which only thins the draw.
        """
        slots = (masks[..., None] & drawn[:, None]).add_(starts[..., None])
        return self.is_false.index_select(0, slots.flatten()).view(slots.shape)
