"""The paper's margin loss (Eq. 1-3), with entities on the unit sphere and relations inside it."""

from __future__ import annotations

import math
from collections.abc import Callable

from models.backend import functional, torch
from models.context import Context
from models.embeddings.base import Embedding
from models.embeddings.descent import Descent
from models.embeddings.sampling import Corrupter
from models.facts import Facts
from models.training import Steps, train


def fit_by_margin(
    model: Embedding,
    facts: Facts,
    context: Context,
    second_step: Callable[[Descent, torch.Tensor], torch.Tensor] | None = None,
) -> None:
    """`second_step`, given the tails, takes its turn on the same vectors after each batch."""
    weights, settings = model.weights, model.settings
    weights.learn("entities", facts.n_entities, settings.dim, spread=settings.dim**-0.5)
    weights.learn("relations", facts.n_relations, settings.dim, spread=settings.dim**-0.5)
    triples, entities = weights.tensor(facts.triples()), weights["entities"].detach()
    corrupter, descent = Corrupter(facts, weights, settings.sampling == "bernoulli"), Descent(weights, settings)
    size = descent.batch_size(len(facts))

    def epoch() -> Steps:
        shuffled = triples[weights.shuffled(len(triples))]
        for true, false, found in zip(
            *(part.split(size) for part in (shuffled, *corrupter.corrupt(shuffled))), strict=True
        ):
            yield margin_step(descent, true, false, found), len(true)
            if second_step:
                yield second_step(descent, true[:, 2]), 0
        functional.normalize(entities, out=entities)

    train(model, context, epoch, math.ceil(len(facts) / size) * (2 if second_step else 1))


def margin_step(descent: Descent, true: torch.Tensor, false: torch.Tensor, found: torch.Tensor) -> torch.Tensor:
    """Eq. 2 and its gradient, Eq. 12, summed over pairs of a true and a false fact. Normalises the vectors first."""
    weights, settings = descent.weights, descent.settings
    entities, size = weights["entities"].detach(), len(true)
    ends = torch.cat([true, false])[:, ::2]
    rows = ends.T.flatten()
    vectors = functional.normalize(entities.index_select(0, rows))
    entities.index_put_((rows,), vectors)
    heads, tails = vectors.view(2, 2, size, -1)
    steps = weights["relations"].detach().renorm_(2, 0, 1).index_select(0, true[:, 1])
    gaps = (heads - tails).add_(steps)
    near, far = gaps.square().sum(2)
    losses = (near + settings.margin - far).relu_() * found
    signs = 2.0 * (losses > 0)
    signs = torch.cat([signs, -signs])
    descent.spread("entities", ends, torch.stack([signs, -signs], 1), gaps.flatten(0, 1))
    # An entity's length is fixed, so only relations feel the penalty.
    pulls = (gaps[0] - gaps[1]).mul_(signs[:size, None]).add_(steps, alpha=settings.regularization)
    descent.add("relations", true[:, 1], pulls)
    return losses.sum()
