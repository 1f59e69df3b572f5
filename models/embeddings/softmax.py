"""A softmax loss over rivals that a batch shares, with a vector for each direction of a relation."""

from __future__ import annotations

import math

from models.backend import torch
from models.context import Context
from models.embeddings.base import Embedding
from models.embeddings.descent import Descent
from models.facts import Facts
from models.training import Steps, train

_BLOCK_SCORES = 1 << 18  # a block of distances stays in the processor's cache
_LEAST_SQUARE = 1e-4  # added under each root, whose slope at zero is infinite


def fit_by_softmax(model: Embedding, facts: Facts, context: Context) -> None:
    weights, settings = model.weights, model.settings
    import os

    G = lambda k, d: float(os.environ.get(k, d))
    weights.learn("entities", facts.n_entities, settings.dim, spread=G("INIT", 0.3) * settings.dim**-0.5)
    weights.learn("relations", 2 * facts.n_relations, settings.dim, spread=G("INIT", 0.3) * settings.dim**-0.5)
    triples, descent = weights.tensor(facts.with_inverses().triples()), Descent(weights, settings)
    size = descent.batch_size(len(triples))
    block = max(256, _BLOCK_SCORES // settings.negatives) if weights.device.type == "cpu" else size
    chances = weights.tensor(facts.degrees() ** G("POW", 0) * (facts.degrees() > 0))
    bounds = chances.double().cumsum(0) / chances.double().sum()
    offsets = -(chances / chances[chances > 0].mean()).log() * G("CORR", 1) + G("OFF", 0)

    def epoch() -> Steps:
        for batch in triples[weights.shuffled(len(triples))].split(size):
            loss = 0
            for part in batch.split(block):
                rivals = torch.searchsorted(bounds, weights.uniform(settings.negatives).double()).clamp_max_(
                    len(bounds) - 1
                )
                loss = loss + softmax_step(descent, part, rivals, offsets[rivals], offsets[part[:, 2]] * G("POS", 0))
            yield loss, len(batch)

    train(model, context, epoch, math.ceil(len(triples) / size), decay=lambda name: G("WD", 0))


def softmax_step(descent: Descent, triples: torch.Tensor, rivals: torch.Tensor, offsets, own) -> torch.Tensor:
    """Cross-entropy of each true tail against the rivals, with logits -sharpness * |h + r - t|, and its gradient."""
    weights, settings = descent.weights, descent.settings
    entities, sharpness = weights["entities"].detach(), settings.sharpness
    heads, tails, others = (entities.index_select(0, rows) for rows in (triples[:, 0], triples[:, 2], rivals))
    steps = weights["relations"].detach().index_select(0, triples[:, 1])
    points = heads + steps
    gaps = points - tails
    near = (gaps.square().sum(1) + _LEAST_SQUARE).sqrt_()
    far = torch.addmm(others.square().sum(1), points, others.T, alpha=-2).add_(points.square().sum(1, keepdim=True))
    far = far.clamp_min_(0).add_(_LEAST_SQUARE).sqrt_()
    odds = torch.add(offsets, far, alpha=-sharpness).add_((near * sharpness - own)[:, None]).clamp_(-40, 40).exp_()
    odds.masked_fill_(triples[:, 2:] == rivals, 0)
    against = odds.sum(1)
    pushes = odds.div_(far).mul_((sharpness / (1 + against))[:, None])
    pulls = gaps.mul_((sharpness * against / (1 + against) / near)[:, None])
    of_points = torch.addmm(pulls, pushes, others).addcmul_(points, pushes.sum(1, keepdim=True), value=-1)
    of_others = (pushes.T @ points).addcmul_(others, pushes.sum(0)[:, None], value=-1)
    penalty = settings.regularization
    descent.add("entities", triples[:, 0], torch.add(of_points, heads, alpha=penalty))
    descent.add("relations", triples[:, 1], of_points.add_(steps, alpha=penalty))
    descent.add("entities", triples[:, 2], pulls.sub_(tails, alpha=penalty), -1)
    descent.add("entities", rivals, of_others)
    return against.log1p_().sum()
