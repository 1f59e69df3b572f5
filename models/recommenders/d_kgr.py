"""D-KGR: a recommender and a tail predictor that share items through cross-compress units (Eq. 11-20)."""

from __future__ import annotations

import math

import numpy as np

from models import settings as shared
from models.backend import functional, torch
from models.base import require_memory
from models.context import Context
from models.data import TrainData
from models.recommenders.base import Abilities
from models.recommenders.parts import neural_settings as neural
from models.recommenders.parts.attributes import SPREAD, item_attribute_vectors
from models.recommenders.parts.examples import Examples, distinct, spans
from models.recommenders.parts.layers import (
    BIAS_SCALE,
    TITLE_DIM,
    dense,
    learn_dense,
    learn_title_network,
    title_vectors,
    trust,
)
from models.recommenders.parts.neural import NeuralRecommender
from models.recommenders.parts.sparse import Sparse
from models.settings import setting
from models.training import Steps

_RIVAL_TAILS = 32
_ENTITY_SCALE = 2.0  # makes up for how small a mean of many vectors is
_UNIT_START = (1.0, 0.0, 0.5, 1.0)  # the last entries of a unit's four weights: v' = v + e / 2 and e' = e


class DKGRSettings(neural.NeuralSettings):
    epochs: int = shared.epochs(20)
    learning_rate: float = shared.learning_rate(0.03)
    negatives: int = neural.negatives(6)
    weight_decay: float = neural.weight_decay(0.08)
    layers: int = setting(1, "Cross-compress units between an item and its entity.", 1, 4, main=True)
    graph: shared.GraphMode = shared.graph()
    graph_interval: int = setting(6, "Steps on the ratings between two steps on the graph.", 1, 100, log=True)

    presets = {"fast": {"epochs": 8}, "best": {"epochs": 50, "negatives": 8}}  # noqa: RUF012


class DKGR(NeuralRecommender):
    """An item's entity vector is the mean of those that it is linked to, so an item that comes later has one too."""

    Settings = DKGRSettings
    abilities = Abilities(attributes=True, new_items=True, graph=True)
    steps_per_epoch = 24

    def _learn(self, data: TrainData, n_attributes: int) -> None:
        weights, dim = self.weights, self.settings.dim
        learn_title_network(weights)
        learn_dense(weights, "user_tower", (1 + n_attributes) * dim, dim, 2.0)
        learn_dense(weights, "item_tower", 3 * dim + TITLE_DIM, dim, 2.0)
        if self.settings.graph != "none":
            self._learn_graph(data)

    def _learn_graph(self, data: TrainData) -> None:
        weights, dim, facts = self.weights, self.settings.dim, data.item_facts()
        links = facts.links()
        if not len(links):
            self.notes.append("This dataset has no facts about its items, so the model ran without a graph.")
            return
        require_memory(20 * facts.n_entities * dim, "Training this model", "Lower dim.")
        weights.keep(
            graph_links=links.as_array(),
            graph_steps=np.zeros((2, facts.n_relations, dim)),
            graph_vectors=np.zeros((data.n_items, dim)),
            link_counts=np.bincount(links.items, minlength=data.n_items),
        )
        weights.learn("entities", facts.n_entities, dim, spread=SPREAD)
        heads, _, tails = weights["graph_links"][:3]
        weights["entity_trust"] = (
            trust(tails[weights["rated"][heads]].bincount(minlength=facts.n_entities)) * _ENTITY_SCALE
        )
        weights.learn("relations", 2 * facts.n_relations, dim, spread=1.0)
        for number in range(self.settings.layers):
            weights.learn(f"unit{number}.weight", 4, dim + 1, spread=SPREAD)
            weights.learn(f"unit{number}.bias", 2, dim)
            learn_dense(weights, f"relation_layer{number}", dim, dim)
        learn_dense(weights, "tail_hidden", 2 * dim, dim, 2**0.5)
        learn_dense(weights, "tail_output", dim, dim)

    def _user_tower(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        """Eq. 16."""
        return dense(self.weights, "user_tower", *inputs)

    def _item_tower(self, items: torch.Tensor, ids: torch.Tensor, training: bool) -> torch.Tensor:
        """Eq. 13-15."""
        titles = title_vectors(self.weights, self.weights["item_words"][items])
        titles = self.weights.dropout(titles, self.settings.dropout * training)
        return dense(self.weights, "item_tower", ids, *item_attribute_vectors(self.weights, items), titles).tanh()

    def _graph_vectors(self, items: torch.Tensor) -> torch.Tensor:
        weights = self.weights
        counts = weights["link_counts"][items]
        links = spans(weights["link_counts"].cumsum(0)[items] - counts, counts)
        tails, owners = weights["graph_links"][2, links], torch.repeat_interleave(counts)
        shares = weights["entity_trust"][tails, 0] / counts[owners]
        kept = shares.nonzero()[:, 0]
        offsets = torch.searchsorted(owners[kept], torch.arange(len(items) + 1, device=items.device))
        return Sparse(offsets, tails[kept], shares[kept], len(weights["entities"])).times(weights["entities"])

    def _with_graph(self, towers: torch.Tensor, graph: torch.Tensor) -> torch.Tensor:
        return self.crossed(towers, graph)[0]

    def crossed(self, v: torch.Tensor, e: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Eq. 17-18 without the matrix C = v eᵀ, since C w = v (e · w) and Cᵀ w = e (v · w).

        v and e end in a constant 1, which is not stored. Without it an item with no facts would have C = 0.
        """
        for number in range(self.settings.layers):
            w, (b_v, b_e) = self.unit(number)
            e_vv, e_ve = functional.linear(e, w[:2, :-1], w[:2, -1]).split(1, 1)
            v_ev, v_ee = functional.linear(v, w[2:, :-1], w[2:, -1]).split(1, 1)
            v, e = v * e_vv + e * v_ev + b_v, v * e_ve + e * v_ee + b_e
        return v, e

    def unit(self, number: int) -> tuple[torch.Tensor, torch.Tensor]:
        """The rows w_vv, w_ve, w_ev, w_ee, and the rows b_v, b_e. All are learned as small changes to a safe start."""
        changes = self.weights[f"unit{number}.weight"] / self.settings.dim
        start = functional.pad(changes.new_tensor(_UNIT_START)[:, None], (self.settings.dim, 0))
        return start + changes, self.weights[f"unit{number}.bias"] * BIAS_SCALE

    def _train(self, examples: Examples, context: Context) -> None:
        if "graph_vectors" not in self.weights:
            return super()._train(examples, context)
        interval, n_links = self.settings.graph_interval, self.weights["graph_links"].shape[1]
        turns = min(math.ceil(examples.steps / interval), n_links)

        def epoch() -> Steps:
            shares = list(self.weights.shuffled(n_links).tensor_split(turns))
            for step, batch in enumerate(examples.epoch(self.settings.by_user)):
                if step % interval == 0 and shares:
                    yield self.graph_loss(shares.pop(), self.weights.integers(n_links, _RIVAL_TAILS)), 0
                yield self.loss(batch), batch.n_ratings

        return self._run(context, epoch, examples.steps + turns, self._freeze_graph)

    def graph_loss(self, links: torch.Tensor, rivals: torch.Tensor) -> torch.Tensor:
        """Eq. 19-20, with cross-entropy against the tails of the rival links."""
        weights = self.weights
        heads, relations, tails, outgoing = weights["graph_links"][:4, links]
        rivals = weights["graph_links"][2, rivals]
        items, places = distinct(heads, self.n_items)
        true, counts = weights.rows("entities", tails), weights["link_counts"][heads, None]
        # The tail to be predicted is taken out of its head's mean.
        others = self._graph_vectors(items).index_select(0, places) * counts - true * weights["entity_trust"][tails]
        others = others / (counts - 1).clamp(min=1)
        crossed = self.crossed(self._training_items(items).index_select(0, places), others)[1]
        steps = weights["relations"]
        for number in range(self.settings.layers):
            steps = dense(weights, f"relation_layer{number}", steps).tanh()
        hidden = dense(weights, "tail_hidden", crossed, steps.index_select(0, 2 * relations + outgoing)).relu_()
        predicted = dense(weights, "tail_output", hidden)
        wrong = functional.softplus(predicted @ weights.rows("entities", rivals).T) * (rivals != tails[:, None])
        return functional.softplus(-(predicted * true).sum(1)).sum() + wrong.mean(1).sum()

    def _freeze_graph(self) -> None:
        weights = self.weights
        weights["graph_entities"] = weights["entities"] * weights["entity_trust"]
        weights["graph_vectors"] = self._graph_vectors(torch.arange(self.n_items, device=weights.device))
        self._prepare()
