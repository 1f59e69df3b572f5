"""A sampled softmax, with a vector for each direction of a relation. A group of facts shares its rivals."""

from __future__ import annotations

import math

from models.backend import torch
from models.context import Context
from models.embeddings.base import Embedding
from models.embeddings.descent import Descent
from models.embeddings.sampling import Rivals
from models.facts import Facts
from models.training import Steps, train

_GROUP = 128
_BLOCK_VALUES = 1 << 21  # a block of this size stays in the processor's last cache
_LEAST_SQUARE = 1e-4  # added under each root, whose slope at zero is infinite
_LARGEST_EXPONENT = 40


def fit_by_softmax(model: Embedding, facts: Facts, context: Context) -> None:
    weights, settings = model.weights, model.settings
    weights.learn("entities", facts.n_entities, settings.dim, spread=0.3 * settings.dim**-0.5)
    weights.learn("relations", 2 * facts.n_relations, settings.dim, spread=0.3 * settings.dim**-0.5)
    rivals, descent = Rivals(facts.with_inverses(), weights), Descent(weights, settings)
    n_facts = len(rivals.facts)
    size = descent.batch_size(n_facts)
    group = min(_GROUP, size)
    n_groups, per_step = math.ceil(n_facts / group), math.ceil(size / group)
    per_block = math.ceil(_BLOCK_VALUES / group / (settings.negatives + settings.dim))

    def epoch() -> Steps:
        order = weights.shuffled(n_groups * group) % n_facts
        for batch in rivals.facts.index_select(0, order).view(n_groups, group, -1).split(per_step):
            blocks = batch.split(per_block if weights.device.type == "cpu" else per_step)
            losses = [
                softmax_step(descent, block, rivals.draw(len(block), settings.negatives), rivals) for block in blocks
            ]
            yield torch.stack(losses).sum(), len(batch) * group

    train(model, context, epoch, math.ceil(n_groups / per_step), decay=lambda name: settings.weight_decay)


def softmax_step(descent: Descent, groups: torch.Tensor, drawn: torch.Tensor, rivals: Rivals) -> torch.Tensor:
    """Cross-entropy of each true tail against the rivals drawn for its group, and its gradient.

    An entity's logit is -sharpness * |h + r - e| less the log of its chance to be drawn.
    A group holds rows of `rivals.facts`.
    """
    weights, settings = descent.weights, descent.settings
    head_rows, relation_rows, tail_rows, starts, masks = groups.permute(2, 0, 1).contiguous()
    with torch.no_grad():
        heads, tails, others = (weights.rows("entities", rows) for rows in (head_rows, tail_rows, drawn))
        steps = weights.rows("relations", relation_rows)
    points = heads + steps
    gaps = points - tails
    near = _squares(gaps).add_(_LEAST_SQUARE).sqrt_()
    far = (_squares(points) + _squares(others).mT).baddbmm_(points, others.mT, alpha=-2)
    far = far.clamp_min_(0).add_(_LEAST_SQUARE).sqrt_()
    own = rivals.log_chances.take(tail_rows)[..., None].add_(near, alpha=settings.sharpness)
    odds = (own - rivals.log_chances.take(drawn)[:, None]).sub_(far, alpha=settings.sharpness)
    odds.clamp_(-_LARGEST_EXPONENT, _LARGEST_EXPONENT).exp_().mul_(rivals.fair(starts, masks, drawn))
    against = odds.sum(2, keepdim=True)
    scale = settings.sharpness / (1 + against)
    pushes, pulls = odds.div_(far).mul_(scale), gaps.mul_(scale * against / near)
    of_points = torch.baddbmm(pulls, pushes, others).addcmul_(points, pushes.sum(2, keepdim=True), value=-1)
    of_others = (pushes.mT @ points).addcmul_(others, pushes.sum(1)[..., None], value=-1)
    penalty = settings.regularization
    descent.add("entities", head_rows, heads.mul_(penalty).add_(of_points))
    descent.add("relations", relation_rows, of_points.add_(steps, alpha=penalty))
    descent.add("entities", tail_rows, tails.mul_(penalty).sub_(pulls))
    descent.add("entities", drawn, of_others)
    return against.log1p_().sum()


def _squares(vectors: torch.Tensor) -> torch.Tensor:
    return torch.linalg.vector_norm(vectors, dim=-1, keepdim=True).square_()
