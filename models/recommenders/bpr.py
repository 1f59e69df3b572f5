"""Bayesian personalised ranking (Rendle et al., 2009): the paper's Eq. 15-23 without the graph."""

from __future__ import annotations

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from models import settings as shared
from models.backend import functional, torch
from models.base import require_memory
from models.context import Context
from models.data import Interactions, NewItems, TrainData
from models.queries import Query
from models.recommenders.base import Parts, pick
from models.recommenders.parts.factors import SolvedFactors
from models.recommenders.parts.sparse import Sparse
from models.settings import setting
from models.training import Steps, hand_back, train

_POOL = 1024  # the rivals that a step's users share
_STEPS, _LEAST_BATCH = 24, 64  # an epoch's steps, unless that leaves a step fewer users than this
_RIDGE = 0.7  # over the root of the rated items: near the best on the starter set and on MovieLens 1M
_SURE = 30.0  # a wider gap changes nothing, and would slow the processor with denormal numbers
_NO_RIVAL = -1e30  # the score, as a rival, of an item that the user liked
_MOST_RIVALS = 4096  # of a larger catalogue, a fold-in takes every few items in order of popularity
_NEWTON_STEPS = 30
PAPER = {"dim": 40, "epochs": 200, "optimizer": "sgd", "learning_rate": 0.01, "regularization": 0.01}
PAPER |= {"top_only": True, "negatives": 1, "rival_skew": 0, "item_bias": False}


class BPRSettings(shared.GradientSettings):
    dim: int = shared.dim(128)
    epochs: int = shared.epochs(20)
    learning_rate: float = shared.learning_rate(0.05)
    regularization: float | None = setting(
        None,
        "Pull of each vector toward zero, each time it is used. Unset, it falls as the catalogue grows.",
        *(1e-5, 1),
        log=True,
        main=True,
        sweep=(2e-3, 0.06),
    )
    negatives: int = shared.negatives(6, "Other items that each liked item is ranked against in an epoch.")
    rival_skew: float = setting(0.6, "Draws popular items as negatives more often, and counts them less for it.", 0, 2)
    batch_size: int | None = shared.batch_size("Users")
    item_bias: bool = setting(True, "Learn each item's popularity apart from its vector.")
    liked_from: float | None = shared.liked_from()
    top_only: bool = setting(False, "Unless liked_from is set, only the highest rating trains as liked.")

    presets = {"paper": PAPER, "fast": {"dim": 64, "epochs": 10}, "best": {"dim": 256, "epochs": 50}}  # noqa: RUF012


class Batch(NamedTuple):
    users: torch.Tensor
    likes: Sparse
    by_item: Sparse

    @classmethod
    def of(cls, users: torch.Tensor, likes: Sparse) -> Batch:
        own = likes.take(users)
        return cls(users, own, own.transposed())


class BPR(SolvedFactors):
    """score(u, i) = p_u · q_i + b_i. A step takes all the likes of a batch of users."""

    Settings = BPRSettings

    def _fit(self, data: TrainData, context: Context) -> None:
        weights, settings, liked = self.weights, self.settings, self._liked(data.interactions)
        spread = 0.1 * settings.dim**-0.5
        weights.learn("users", liked.n_users, settings.dim, spread=spread)
        weights.learn("items", liked.n_items, settings.dim, spread=spread)
        weights.learn("bias", liked.n_items)
        weights["bias"].requires_grad_(settings.item_bias)
        weights["items"].detach().mul_(weights["rated"][:, None])
        weights["users"].detach().mul_(weights["known"][:, None])
        users, rated = np.flatnonzero(liked.user_counts()), weights["rated"].nonzero()[:, 0]
        weights.keep(ridge=[settings.regularization or min(_RIDGE / len(rated) ** 0.5, 0.05)])
        size = settings.batch_size or max(_LEAST_BATCH, math.ceil(len(users) / _STEPS))
        n_steps, counts = math.ceil(len(users) / size), np.sort(liked.user_counts())
        needed = 32 * settings.negatives * counts[-size:].sum() + 8 * len(counts[-size:]) * _POOL
        require_memory(needed + 8 * n_steps * liked.n_items, "Training", "Lower negatives, or leave batch_size unset.")
        # The batches keep their users from epoch to epoch, so their cells are sorted once.
        likes, dealt = Sparse.of(weights, liked), weights.tensor(users)[weights.shuffled(len(users))]
        batches = [Batch.of(rows, likes) for rows in dealt.tensor_split(n_steps)]
        odds = weights.tensor((liked.item_counts() + 1.0) ** settings.rival_skew)[rated]

        def epoch() -> Steps:
            for number in weights.shuffled(n_steps).tolist():
                places, stands_for = self.draw_pool(odds)
                yield self.step(batches[number], rated[places], stands_for), len(batches[number].likes.columns)

        train(self, context, epoch, n_steps)

    def draw_pool(self, odds: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Places drawn by their odds, in random order, and weights of mean 1 that undo the odds (priority sampling)."""
        if len(odds) <= _POOL:
            return self.weights.shuffled(len(odds)), torch.ones_like(odds)
        priorities, places = (odds / (1 - self.weights.uniform(len(odds)))).topk(_POOL + 1)
        places = places[self.weights.shuffled(_POOL)]
        stands_for = (priorities[-1] / odds[places]).clamp(min=1)
        return places, stands_for / stands_for.mean()

    def rivals(self, n_likes: int, stands_for: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """(negatives, n_likes) places in the pool, and their weights. It is in random order, so they take turns."""
        count = min(self.settings.negatives, len(stands_for))
        turn = torch.arange(len(stands_for) // count * count, device=stands_for.device).view(count, -1)
        turns = math.ceil(n_likes / turn.shape[1])
        return turn.repeat(1, turns)[:, :n_likes], (stands_for[turn] / count).repeat(1, turns)[:, :n_likes]

    def step(self, batch: Batch, pool: torch.Tensor, stands_for: torch.Tensor) -> torch.Tensor:
        """Set the gradients of the loss of these users' likes against rivals from the pool, and return that loss.

        Worked out by hand, they are two sparse and three small dense products, with no vector copied for each triple.
        """
        (users, likes, by_item), weights, parts = batch, self.weights, self._item_parts(None, 1.0)
        vectors, bias = reduce(torch.add, (part.detach() for part in parts.values())), weights["bias"].detach()
        own, others = weights["users"].detach().index_select(0, users), vectors.index_select(0, pool)
        against = torch.addmm(bias[pool], own, others.T).view(-1)
        starts, places = likes.rows * len(pool), torch.full_like(bias, -1, dtype=torch.int64)
        places = places.index_copy_(0, pool, torch.arange(len(pool), device=pool.device)).index_select(0, likes.columns)
        against.index_fill_(0, (starts + places)[places >= 0], _NO_RIVAL)
        cells, shares = self.rivals(len(starts), stands_for)
        cells = cells + starts
        liked = likes.dots(own, vectors) + bias.index_select(0, likes.columns)
        right = (liked - against.index_select(0, cells.view(-1)).view(cells.shape)).clamp_(-_SURE, _SURE).sigmoid_()
        wrong = (1 - right).mul_(shares)
        pushes = against.zero_().scatter_add_(0, cells.view(-1), wrong.view(-1)).view(len(users), -1)
        pulls = likes.holding(-wrong.sum(0))
        by_item = by_item.holding(pulls.values.index_select(0, likes.by_column))

        ridge, rated = weights["ridge"].item(), weights["rated"]
        uses = ridge * (by_item.offsets.diff() + rated * (len(starts) / rated.sum()))
        own_decay = own * (ridge * likes.offsets.diff()[:, None])
        penalty = own.view(-1) @ own_decay.view(-1) + uses @ bias.square()

        own_gradient = torch.addmm(pulls.times(vectors), pushes, others).add_(own_decay)
        item_gradient = by_item.times(own).index_add_(0, pool, pushes.T @ own)
        weights["users"].grad = torch.zeros_like(weights["users"]).index_copy_(0, users, own_gradient)
        for source, part in parts.items():
            if part.requires_grad:
                decay = part.detach() * (uses * self._restraint(source))[:, None]
                penalty += part.detach().view(-1) @ decay.view(-1)
                hand_back(part, decay.add_(item_gradient))
        if self.settings.item_bias:
            weights["bias"].grad = by_item.row_sums().index_add_(0, pool, pushes.sum(0)).addcmul_(uses, bias)
        return penalty / 2 - right.log_().mul_(shares).sum()

    def _item_parts(self, items: torch.Tensor | None, graph_weight: float) -> dict[str, torch.Tensor]:
        """The vectors, by source, whose sum is an item's vector."""
        return {"taste": pick(self.weights["items"], items)}

    def _restraint(self, source: str) -> float:
        """How hard a learned part is pulled toward zero, next to the other vectors."""
        return 1.0

    def _item_vectors(self, items: torch.Tensor | None = None, graph_weight: float = 1.0) -> torch.Tensor:
        return reduce(torch.add, self._item_parts(items, graph_weight).values())

    def _score(self, query: Query, items: torch.Tensor | None) -> torch.Tensor:
        vectors = self._item_vectors(items, query.graph_weight)
        return torch.addmm(pick(self.weights["bias"], items), self._user_vectors(query), vectors.T)

    def _solve(self, history: Interactions) -> tuple[torch.Tensor, torch.Tensor]:
        """Newton's method on the training loss, with the mean over rivals in place of a sample."""
        weights, vectors, ridge = self.weights, self._item_vectors(), self.weights["ridge"].item()
        own, rated = weights.tensor(history.items), weights["rated"].nonzero()[:, 0]
        pool = rated[weights["liked_share"][rated].argsort(descending=True, stable=True)]
        stride = math.ceil(len(pool) / _MOST_RIVALS)
        pool = pool[stride // 2 :: stride]
        others, pooled = pool[~torch.isin(pool, own)], torch.isin(own, pool)
        good, bad, head_start = vectors[own], vectors[others], weights["bias"][others] - weights["bias"][own, None]
        user, penalty = torch.zeros_like(good[0]), ridge * len(own) * torch.eye(good.shape[1], device=good.device)
        step, last_loss = user, math.inf
        for _ in range(_NEWTON_STEPS):
            gaps = (head_start + bad @ user).sub_((good @ user)[:, None]).clamp_(min=-_SURE)
            loss = functional.softplus(gaps).sum().item() / len(pool) + (user @ penalty @ user).item() / 2
            if loss > last_loss:  # the last step overshot: take half of it back
                step = step / 2
                user = user + step
                continue
            wrong, last_loss = gaps.sigmoid_(), loss
            gradient = (wrong.sum(0) @ bad - wrong.sum(1) @ good) / len(pool) + penalty @ user
            bend = torch.addcmul(wrong, wrong, wrong, value=-1)
            cross = good.T @ (bend @ bad)
            hessian = (good.T * bend.sum(1)) @ good + (bad.T * bend.sum(0)) @ bad - cross - cross.T
            inverse = torch.linalg.inv(hessian / len(pool) + penalty)
            step = inverse @ gradient
            user = user - step
            if step.norm() <= 1e-2 * user.norm():
                break
        pulls = wrong.sum(1, keepdim=True) * good - wrong @ bad
        # An item that is no longer liked also becomes a rival of those that still are.
        scores = good @ user + weights["bias"][own]
        beats = (scores[pooled, None] - scores).sigmoid_()
        pulls[pooled] += beats.sum(1, keepdim=True) * good[pooled] - beats @ good
        return user, (pulls / len(pool) - ridge * user) @ inverse

    def _parts(self, query: Query, items: torch.Tensor) -> Parts:
        user, liked = self._user_vectors(query)[0], self._read(query.history)
        sources = {name: part @ user for name, part in self._item_parts(items, query.graph_weight).items()}
        by_history = self._shares(liked, user) @ self._item_vectors(items, query.graph_weight).T
        return Parts(self.method, True, sources | {"popularity": self.weights["bias"][items]}, liked.items, by_history)

    def _add_items(self, new: NewItems) -> None:
        self._pad(len(new), "items", "bias")

    def vectors(self) -> dict[str, np.ndarray]:
        return {"items": self._item_vectors().numpy(force=True), "users": self.weights.array("users")}
