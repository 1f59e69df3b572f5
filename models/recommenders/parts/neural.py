"""What the neural recommenders share: a tower for users, a tower for items, and a head that scores their outputs."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from models.backend import functional, torch
from models.base import require_memory
from models.context import Context
from models.data import Interactions, NewItems, TrainData
from models.queries import GUEST, Query
from models.recommenders.base import Parts, pick
from models.recommenders.parts import attributes
from models.recommenders.parts.examples import Batch, Examples
from models.recommenders.parts.factors import FactorRecommender
from models.recommenders.parts.history_map import fit_history_map, history_matrix
from models.recommenders.parts.item_vectors import add_item_vectors, fact_parts
from models.recommenders.parts.layers import pair_products, product_gradients, with_gradients
from models.settings import Settings
from models.training import Steps, train

_NEGATIVES_WITHOUT_VALUES = 4
_BATCH_LIMITS = (64, 1 << 18)
_TYPICAL_ITEMS = 128
_BLOCK = 8192
_BYTES_PER_PAIR = 128  # of a training step


class NeuralRecommender(FactorRecommender):
    """A model fills in `_learn` and the towers. The head is their dot product unless it fills that in too."""

    steps_per_epoch: ClassVar[int] = 48  # unless batch_size is set

    def __init__(self, settings: Settings | None = None, **values: Any) -> None:
        super().__init__(settings, **values)
        self.abilities = replace(self.abilities, ratings=not self.settings.negatives)

    def _learn(self, data: TrainData, n_attributes: int) -> None:
        """Add the model's own layers to the weights."""
        raise NotImplementedError

    def _user_tower(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        """From the id vector and a vector for each attribute."""
        raise NotImplementedError

    def _item_tower(self, items: torch.Tensor, ids: torch.Tensor, training: bool) -> torch.Tensor:
        """From the vectors of the items' ids, and whatever else the model knows of them."""
        raise NotImplementedError

    def _with_graph(self, towers: torch.Tensor, graph: torch.Tensor) -> torch.Tensor:
        """The item tower's outputs joined with the items' vectors from the graph."""
        raise NotImplementedError

    def _graph_vectors(self, items: torch.Tensor) -> torch.Tensor:
        return self.weights.rows("graph_vectors", items)

    def _head_loss(self, users: torch.Tensor, items: torch.Tensor, batch: Batch) -> torch.Tensor:
        """The head and its summed loss, for a batch's pairs."""
        logits = pair_products(batch.pairs, users, items) + self.weights["offset"]
        loss = self._errors(logits.requires_grad_(), batch.targets) @ batch.pairs.values
        slopes = batch.pairs.holding(*torch.autograd.grad(loss, logits))
        return with_gradients(loss.detach(), [users, items], product_gradients(slopes, users, items))

    def _grid(self, users: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
        """The head, for each user with each item."""
        return users @ items.T

    def _fit(self, data: TrainData, context: Context) -> None:
        weights, settings, ratings = self.weights, self.settings, self._read(data.interactions)
        examples = self._examples(ratings)
        needed = 16 * (ratings.n_users + 2 * ratings.n_items) * settings.dim
        needed += examples.size * (1 + examples.negatives) * _BYTES_PER_PAIR
        require_memory(needed, "Training this model", "Lower batch_size, negatives or dim.")
        for name, trained in (("user_ids", "known"), ("item_ids", "rated")):
            weights.learn(name, len(weights[trained]), settings.dim, spread=attributes.SPREAD)
            weights[name].detach().mul_(weights[trained][:, None])
        weights.keep(mean_rating=ratings.values.mean(keepdims=True))
        # Starting from the base rate keeps the first steps from saturating the towers to reach it.
        weights["offset"] = (examples.targets.mean(0, keepdim=True) / (1 + examples.negatives)).logit(0.01)
        attributes.learn_item_attributes(self, data)
        self._learn(data, attributes.learn_user_attributes(self, data))
        self._train(examples, context)
        stranger = self._by_attributes(torch.full_like(weights["user_codes"][:1], -1))
        own = (weights["users"] - stranger).numpy(force=True)
        weights.keep(history_map=fit_history_map(self._histories(ratings), own))

    def _examples(self, ratings: Interactions) -> Examples:
        low, high = self.weights.array("scale")[:2]
        negatives = self.settings.negatives
        if not negatives and not self._predicts_ratings:
            negatives = _NEGATIVES_WITHOUT_VALUES
            self.notes.append("The ratings have no values to predict, so the model learned which items users choose.")
        targets = np.ones(len(ratings)) if negatives else (ratings.values - low) / (high - low)
        size = self.settings.batch_size or int(np.clip(math.ceil(len(ratings) / self.steps_per_epoch), *_BATCH_LIMITS))
        return Examples(self.weights, ratings, targets, negatives, min(size, len(ratings)), self.settings.balance)

    def _train(self, examples: Examples, context: Context) -> None:
        def epoch() -> Steps:
            return ((self.loss(batch), batch.n_ratings) for batch in examples.epoch(self.settings.by_user))

        self._run(context, epoch, examples.steps, self._prepare)

    def _run(self, context: Context, epoch: Callable[[], Steps], n_steps: int, prepare: Callable[[], None]) -> None:
        """Validation measures lists, which says nothing of how well an epoch predicts ratings."""
        train(self, context, epoch, n_steps, self._decay, prepare, keep_best=not self._predicts_ratings)

    def _decay(self, name: str) -> float:
        return 0.0 if name.endswith(".bias") else self.settings.weight_decay

    def loss(self, batch: Batch) -> torch.Tensor:
        weights, settings = self.weights, self.settings
        ids, hidden = self._training_ids("user_ids", batch.users, settings.hide_users)
        codes = weights["user_codes"][batch.users]
        # A guest may give only some attributes.
        codes = codes.masked_fill(hidden & (weights.uniform(*codes.shape) < 0.2), -1)
        items = self._training_items(batch.items)
        if "graph_vectors" in weights:
            items = self._with_graph(items, self._graph_vectors(batch.items))
        return self._head_loss(self._users(ids, codes), items, batch)

    def _errors(self, logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """Eq. 24-25."""
        return functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")

    def _training_ids(self, table: str, rows: torch.Tensor, hide: float) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.weights.uniform(len(rows), 1) < hide
        return self.weights.dropout(self.weights.rows(table, rows), self.settings.dropout) * ~hidden, hidden

    def _training_items(self, items: torch.Tensor) -> torch.Tensor:
        ids = self._training_ids("item_ids", items, self.settings.hide_items)[0]
        return self._item_tower(items, ids, True)

    def _users(self, ids: torch.Tensor, codes: torch.Tensor) -> torch.Tensor:
        return self._user_tower([ids, *attributes.user_attribute_vectors(self.weights, codes)])

    def _by_attributes(self, codes: torch.Tensor) -> torch.Tensor:
        """The user tower's outputs without an id."""
        return self._users(self.weights["user_ids"].new_zeros(len(codes), self.settings.dim), codes)

    def _prepare(self) -> None:
        """Run the towers once, for all later scoring."""
        ids, codes = (self.weights[name].split(_BLOCK) for name in ("user_ids", "user_codes"))
        self.weights["users"] = torch.cat([self._users(*block) for block in zip(ids, codes, strict=True)])
        self._prepare_items()

    def _prepare_items(self) -> None:
        weights, everything = self.weights, torch.arange(len(self.weights["item_ids"]), device=self.weights.device)
        blocks = [self._item_tower(items, weights.rows("item_ids", items), False) for items in everything.split(_BLOCK)]
        weights["item_towers"] = torch.cat(blocks)
        if "graph_vectors" in weights:
            weights["item_outputs"] = self._with_graph(weights["item_towers"], weights["graph_vectors"])

    def _outputs(self, items: torch.Tensor | None, with_graph: bool = True) -> torch.Tensor:
        if "graph_vectors" in self.weights and with_graph:
            return pick(self.weights["item_outputs"], items)
        towers = pick(self.weights["item_towers"], items)
        if "graph_vectors" in self.weights:
            return self._with_graph(towers, towers.new_zeros(len(towers), self.settings.dim))
        return towers

    @property
    def _predicts_ratings(self) -> bool:
        low, high = self.weights.array("scale")[:2]
        return bool(not self.settings.negatives and high > low)

    def _read(self, ratings: Interactions) -> Interactions:
        return ratings if self._predicts_ratings else self._liked(ratings)

    def _strengths(self, history: Interactions) -> np.ndarray:
        if not self._predicts_ratings:
            return np.ones(len(history), np.float32)
        low, high = self.weights.array("scale")[:2]
        return (history.values - self.weights.array("mean_rating")) * 4 / (high - low)

    def _histories(self, history: Interactions) -> csr_array:
        return history_matrix(replace(history, n_items=self.n_items), self._strengths(history))

    def _fold_in(self, history: Interactions) -> torch.Tensor:
        if not len(history):  # as in validation, which comes before the map is fitted
            return self.weights["users"].new_zeros(history.n_users, self.weights["users"].shape[1])
        return self.weights.tensor(self._histories(history) @ self.weights.array("history_map"))

    def _codes(self, query: Query) -> torch.Tensor:
        """A known user's attributes as they were trained on, and a guest's as given."""
        given = query.attributes if query.attributes is not None and self.uses_attributes else -1
        stored = self.weights.array("user_codes")[query.users.clip(0)]
        return self.weights.tensor(np.where(query.users[:, None] == GUEST, given, stored))

    def _user_vectors(self, query: Query) -> torch.Tensor:
        """A guest starts from their attributes, and their history moves them from there."""
        vectors, guests = super()._user_vectors(query), self.weights.tensor(query.users == GUEST)
        vectors[guests] += self._by_attributes(self._codes(query)[guests])
        return vectors

    def _scores(self, users: torch.Tensor, outputs: torch.Tensor) -> torch.Tensor:
        """Predicted ratings, or else the log-odds of a like."""
        low, high = self.weights["scale"][:2]
        logits = self._grid(users, outputs).add_(self.weights["offset"])
        return logits.sigmoid_().mul_(high - low).add_(low) if self._predicts_ratings else logits

    def _weighted_scores(self, users: torch.Tensor, items: torch.Tensor | None, graph_weight: float) -> torch.Tensor:
        scores = self._scores(users, self._outputs(items))
        if graph_weight == 1 or "graph_vectors" not in self.weights:
            return scores
        return self._scores(users, self._outputs(items, with_graph=False)).lerp_(scores, float(graph_weight))

    def _score(self, query: Query, items: torch.Tensor | None) -> torch.Tensor:
        return self._weighted_scores(self._user_vectors(query), items, query.graph_weight)

    def _parts(self, query: Query, items: torch.Tensor) -> Parts:
        weights, user, history = self.weights, self._user_vectors(query), self._read(query.history)
        scores = self._weighted_scores(user, items, query.graph_weight)[0]
        sources = self._sources(user, self._codes(query), items)
        if "graph_vectors" in weights:
            sources["graph"] = scores - self._scores(user, self._outputs(items, with_graph=False))[0]
        sources["profile"] = scores - sum(sources.values())

        terms = (
            weights["history_map"][weights.tensor(history.items)] * weights.tensor(self._strengths(history))[:, None]
        )
        total, count = terms.sum(0), len(terms)
        without = user - total / max(count, 1) ** 0.5 + (total - terms) / max(count - 1, 1) ** 0.5
        fewer = self._weighted_scores(without, items, query.graph_weight)

        def effect(item: int, shares: torch.Tensor) -> torch.Tensor:
            vectors = weights["graph_vectors"][item] - functional.pad(shares, (0, 0, 1, 0))
            found = self._scores(user, self._with_graph(weights["item_towers"][item].expand(len(vectors), -1), vectors))
            return (found[0, 0] - found[0, 1:]) * query.graph_weight

        facts = fact_parts(weights, items, self._liked(history).items, effect)
        method = "the network's inputs switched on in turn, and each item and fact left out"
        return Parts(method, True, sources, history.items, scores - fewer, facts)

    def _sources(self, user: torch.Tensor, codes: torch.Tensor, items: torch.Tensor) -> dict[str, torch.Tensor]:
        """What a stranger would score, and what the ratings add to the attributes, next to a typical liked item."""
        shares = self.weights["liked_share"].cumsum(0)
        marks = (torch.arange(_TYPICAL_ITEMS, device=shares.device) + 0.5) * shares[-1] / _TYPICAL_ITEMS
        users = torch.cat([self._by_attributes(torch.cat([torch.full_like(codes, -1), codes])), user])
        scores = self._scores(users, self._outputs(torch.cat([items, torch.searchsorted(shares, marks)]), False))
        stranger, profiled, known = scores[:, : len(items)] - scores[:, len(items) :].mean(1, keepdim=True)
        return {"taste": known - profiled, "popularity": stranger}

    def _add_items(self, new: NewItems) -> None:
        self._pad(len(new), "item_ids", "history_map")
        attributes.add_item_attributes(self.weights, new)
        add_item_vectors(self.weights, new)
        self._prepare_items()

    def vectors(self) -> dict[str, np.ndarray]:
        return {"items": self._outputs(None).numpy(force=True), "users": self.weights.array("users")}
