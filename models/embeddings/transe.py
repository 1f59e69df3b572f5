"""TransE (Bordes et al., 2013): the margin loss of the paper's Eq. 1-3, or a softmax over shared negatives."""

from __future__ import annotations

import math
from typing import Literal

from models import settings as shared
from models.backend import functional, torch
from models.context import Context
from models.embeddings.base import Embedding
from models.embeddings.sampling import Corrupter
from models.facts import Facts
from models.settings import setting
from models.training import Steps, train


class MarginSettings(shared.GradientSettings):
    dim: int = shared.dim(64)
    batch_size: int | None = shared.batch_size("Facts")
    margin: float = setting(1.0, "Margin loss: how much nearer a true fact should be than a false one.", 0.01, 20)
    sampling: Literal["bernoulli", "uniform"] = setting(
        "bernoulli", "Margin loss: corrupt the end that is less likely to give a true fact, or either end alike."
    )


class TransESettings(MarginSettings):
    epochs: int = shared.epochs(15)
    learning_rate: float = shared.learning_rate(0.05)
    loss: Literal["softmax", "margin"] = setting(
        "softmax", "Softmax with reciprocal relations, or the paper's margin loss on unit vectors.", main=True
    )
    negatives: int = shared.negatives(256, "Softmax: entities that each step ranks the true ones against.", high=16384)
    sharpness: float = setting(4.0, "Softmax: what distances are multiplied by.", 0.1, 50, log=True, sweep=(1, 12))
    regularization: float = setting(0.0, "Softmax: weight decay.", 0, 10, sweep=(0, 0.5))
    dropout: float = setting(0.0, "Softmax: share of each head's coordinates hidden in training.", 0, 0.9)

    presets = {  # noqa: RUF012
        "paper": {"loss": "margin", "sampling": "uniform", "dim": 120, "epochs": 200, "optimizer": "sgd"}
        | {"learning_rate": 0.01},
        "fast": {"epochs": 5},
        "best": {"dim": 256, "epochs": 40, "negatives": 1024},
    }


class MarginEmbedding(Embedding):
    """Training by the margin loss, with entities kept on the unit sphere."""

    def _fit_margin(self, facts: Facts, context: Context) -> None:
        weights, settings = self.weights, self.settings
        weights.learn("entities", facts.n_entities, settings.dim, spread=1)
        weights.learn("relations", facts.n_relations, settings.dim, spread=settings.dim**-0.5)
        triples = weights.tensor(facts.triples())
        corrupter = Corrupter(facts, weights, settings.sampling == "bernoulli")
        size = batch_for(settings.batch_size, len(facts))

        def normalise() -> None:
            entities = weights["entities"].detach()
            functional.normalize(entities, out=entities)

        def epoch() -> Steps:
            true = triples[weights.shuffled(len(triples))]
            false, found = corrupter.corrupt(true)
            for batch in zip(true.split(size), false.split(size), found.split(size), strict=True):
                normalise()
                yield from self._batch_steps(*batch)

        train(self, context, epoch, self._steps_per_batch * math.ceil(len(facts) / size), prepare=normalise)

    _steps_per_batch = 1

    def _batch_steps(self, true: torch.Tensor, false: torch.Tensor, found: torch.Tensor) -> Steps:
        yield self.margin_loss(true, false, found), len(true)

    def margin_loss(self, true: torch.Tensor, false: torch.Tensor, found: torch.Tensor) -> torch.Tensor:
        """Eq. 2, summed over pairs of a true and a false fact."""
        heads, tails = self.weights.rows("entities", torch.stack([true, false]).permute(2, 0, 1)[::2])
        near, far = (heads + self.weights.rows("relations", true[:, 1]) - tails).square().sum(2)
        return ((near + self.settings.margin - far).relu() * found).sum()


class TransE(MarginEmbedding):
    Settings = TransESettings

    def _fit(self, facts: Facts, context: Context) -> None:
        weights, settings = self.weights, self.settings
        if settings.loss == "margin":
            self._fit_margin(facts, context)
            return
        weights.learn("entities", facts.n_entities, settings.dim, spread=0.3 * settings.dim**-0.5)
        weights.learn("relations", 2 * facts.n_relations, settings.dim, spread=0.3 * settings.dim**-0.5)
        triples = weights.tensor(facts.with_inverses().triples())
        size = batch_for(settings.batch_size, len(triples))

        def epoch() -> Steps:
            for batch in triples[weights.shuffled(len(triples))].split(size):
                rivals = weights.integers(facts.n_entities, settings.negatives)
                yield self.softmax_loss(batch, rivals), len(batch)

        train(self, context, epoch, math.ceil(len(triples) / size), decay=lambda name: settings.regularization)

    def softmax_loss(self, triples: torch.Tensor, rivals: torch.Tensor) -> torch.Tensor:
        """Cross-entropy of each true tail against the rivals, with logits -sharpness * |h + r - t|."""
        weights, size = self.weights, len(triples)
        heads, tails, others = weights.rows("entities", torch.cat([triples[:, 0], triples[:, 2], rivals])).split(
            [size, size, len(rivals)]
        )
        points = weights.dropout(heads, self.settings.dropout) + weights.rows("relations", triples[:, 1])
        near = ((points - tails).square().sum(1, keepdim=True) + 1e-6).sqrt()
        far = torch.cdist(points, others)
        logits = -self.settings.sharpness * torch.cat([near, far], 1)
        return (logits.logsumexp(1) - logits[:, 0]).sum()


def batch_for(chosen: int | None, n_facts: int) -> int:
    """A fixed number of steps in an epoch keeps its cost in proportion to the graph, as each step updates all rows."""
    return chosen or max(256, math.ceil(n_facts / 32))
