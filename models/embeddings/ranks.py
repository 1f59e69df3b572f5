"""Link prediction: where the true head and the true tail of each held-out fact rank among all entities."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from models.backend import torch
from models.embeddings.base import Embedding
from models.embeddings.sampling import relation_types
from models.evaluation.metrics import fixed_sample, interval
from models.evaluation.splits import FactSplit
from models.facts import Facts

_BLOCK_SCORES = 1 << 21
_VALIDATION_SCORES = 1 << 25
# Facts times entities grows with the square of the graph, so beyond this many scores a sample of the facts is ranked.
MOST_SCORES, LEAST_FACTS = 1_000_000_000, 1000


@dataclass(frozen=True)
class LinkEvaluation:
    """`mrr`, `mean_rank` and `hits@k` are filtered; each has a twin such as `raw_mrr`."""

    metrics: dict[str, float] = field(default_factory=dict)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    by_relation: list[dict[str, Any]] = field(default_factory=list)  # relation, type, facts and the metrics


class Ranker:
    """Ranks the tails of some facts and then their heads. Ties get the mean rank."""

    def __init__(self, asked: Facts, known: list[Facts]) -> None:
        self.asked = asked.with_inverses()
        n = asked.n_entities
        both_ways = np.concatenate([facts.with_inverses().triples() for facts in known])
        true = np.sort((both_ways[:, 1] * n + both_ways[:, 0]) * n + both_ways[:, 2])
        true = true[np.diff(true, prepend=-1) > 0]
        question = (self.asked.relations.astype(np.int64) * n + self.asked.heads) * n
        self.starts, self.ends = np.searchsorted(true, question), np.searchsorted(true, question + n)
        self.answers = true % n

    def ranks(self, model: Embedding) -> tuple[np.ndarray, np.ndarray]:
        """Raw ranks, and filtered ones, which pass over the other known answers."""
        tensor, entities, steps = model.weights.tensor, model.weights["entities"].detach(), model.steps()
        # With this last column, one product gives -|q - e|² / 2 up to a constant in each row.
        table = torch.cat([entities, entities.square().sum(1, keepdim=True) / -2], dim=1).T.contiguous()
        heads, relations, tails = tensor(self.asked.triples()).T
        size = max(64, _BLOCK_SCORES // len(entities))
        buffer = entities.new_empty(size, len(entities))
        raw, filtered = [], []
        for start in range(0, len(heads), size):
            block = slice(start, start + size)
            points = entities[heads[block]] + steps[relations[block]]
            scores = torch.mm(torch.cat([points, points.new_ones(len(points), 1)], 1), table, out=buffer[: len(points)])
            # +1 for a better entity, 0 for a tie and -1 for a worse one, so that a sum gives the mean rank.
            signs = scores.sub_(scores.gather(1, tails[block, None])).sign_()
            ranks = (signs.sum(1).numpy(force=True).astype(np.float64) + len(entities) + 1) / 2
            counts = self.ends[block] - self.starts[block]
            rows = np.repeat(np.arange(len(counts)), counts)
            answers = self.answers[np.arange(len(rows)) + (self.ends[block] - np.cumsum(counts))[rows]]
            known = signs.take(tensor(rows * len(entities) + answers)).numpy(force=True)
            raw.append(ranks)
            filtered.append(ranks - (np.bincount(rows, known, len(counts)) + counts - 1) / 2)
        return np.concatenate(raw), np.concatenate(filtered)


def _per_question(raw: np.ndarray, filtered: np.ndarray) -> dict[str, np.ndarray]:
    values: dict[str, np.ndarray] = {}
    for prefix, ranks in (("", filtered), ("raw_", raw)):
        values |= {f"{prefix}mrr": 1 / ranks, f"{prefix}mean_rank": ranks}
        values |= {f"{prefix}hits@{k}": (ranks <= k).astype(float) for k in (1, 3, 10)}
    return values


def rankable(part: Facts, train: Facts) -> Facts:
    """The facts whose two entities occur in training. The others have no vector to judge."""
    seen = train.degrees() > 0
    return part.take(seen[part.heads] & seen[part.tails])


def _sample(facts: Facts, scores: int, least: int) -> Facts:
    """As many as this many scores can rank."""
    size = max(least, scores // (2 * facts.n_entities))
    return facts.take(fixed_sample(np.arange(len(facts)), size))


def link_validator(split: FactSplit) -> Callable[[Embedding], float] | None:
    """Filtered MRR on a fixed sample of the validation facts. The test facts play no part, not even in the filter."""
    asked = rankable(split.valid, split.train)
    if not len(asked):
        return None
    ranker = Ranker(_sample(asked, _VALIDATION_SCORES, 250), [split.train, split.valid])
    return lambda model: float(np.mean(1 / ranker.ranks(model)[1]))


def evaluate_links(model: Embedding, split: FactSplit, part: Facts) -> LinkEvaluation:
    usable = rankable(part, split.train)
    asked = _sample(usable, MOST_SCORES, LEAST_FACTS)
    counts = {"facts": len(asked), "skipped_facts": len(part) - len(usable)}
    if len(asked) < len(usable):
        counts["facts_not_sampled"] = len(usable) - len(asked)
    if not len(asked):
        return LinkEvaluation(counts=counts)
    known = [split.train, split.valid, split.test] if part is split.test else [split.train, part]
    both_ends = _per_question(*Ranker(asked, known).ranks(model))
    per_fact = {name: values.reshape(2, -1).mean(axis=0) for name, values in both_ends.items()}
    sizes, types = np.bincount(asked.relations), relation_types(split.train)
    sums = {name: np.bincount(asked.relations, values) for name, values in per_fact.items()}
    by_relation = [
        {"relation": relation, "type": types[relation], "facts": int(sizes[relation])}
        | {name: float(total[relation] / sizes[relation]) for name, total in sums.items()}
        for relation in np.flatnonzero(sizes).tolist()
    ]
    metrics = {name: float(values.mean()) for name, values in per_fact.items()}
    return LinkEvaluation(metrics, {name: interval(values) for name, values in per_fact.items()}, counts, by_relation)
