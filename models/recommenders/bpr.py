"""Bayesian personalised ranking (Rendle et al., 2009): the paper's Eq. 15-23 without the graph."""

from __future__ import annotations

import math

import numpy as np

from models import settings as shared
from models.backend import functional, torch
from models.context import Context
from models.data import Interactions, NewItems, TrainData
from models.queries import Query
from models.recommenders.base import Parts, pick
from models.recommenders.parts.factors import FactorRecommender
from models.settings import setting
from models.training import Steps, train

_RIVALS = 4096  # a larger catalogue is sampled
_NEWTON_STEPS = 12
PAPER = {"dim": 40, "epochs": 200, "optimizer": "sgd", "learning_rate": 0.01, "regularization": 0.01}
PAPER |= {"liked_from": 5, "negatives": 1, "item_bias": False}


class BPRSettings(shared.GradientSettings):
    dim: int = shared.dim(64)
    epochs: int = shared.epochs(25)
    learning_rate: float = shared.learning_rate(0.05)
    regularization: float = setting(
        0.01, "Pull of each vector toward zero, each time it is used.", 1e-5, 1, log=True, main=True, sweep=(1e-3, 0.05)
    )
    negatives: int = shared.negatives(4, "Other items that each liked item is ranked against in an epoch.")
    batch_size: int | None = shared.batch_size("Users")
    item_bias: bool = setting(True, "Learn each item's popularity apart from its vector.")
    liked_from: float | None = shared.liked_from()

    presets = {"paper": PAPER, "fast": {"epochs": 10}, "best": {"dim": 128, "epochs": 40}}  # noqa: RUF012


class BPR(FactorRecommender):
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
        size = settings.batch_size or max(32, math.ceil(len(users) / 24))
        random = np.random.default_rng(context.seed)

        def epoch() -> Steps:
            order = random.permutation(users)
            for start in range(0, len(order), size):
                batch = order[start : start + size]
                likes = liked.of_users(batch)
                rivals = rated[weights.integers(len(rated), settings.negatives, len(likes))]
                yield self.loss(batch, likes, rivals), len(likes)

        train(self, context, epoch, math.ceil(len(users) / size))

    def loss(self, users: np.ndarray, likes: Interactions, rivals: torch.Tensor) -> torch.Tensor:
        weights = self.weights
        vectors = weights.rows("users", weights.tensor(users))
        scores = torch.addmm(weights["bias"], vectors, sum(self._item_parts(None, 1.0).values()).T).view(-1)
        rows, items = weights.tensor(likes.users), weights.tensor(likes.items)
        cells = rows * self.n_items + torch.cat([items[None], rivals])
        picked = scores.gather(0, cells.view(-1)).view(cells.shape)
        fair = ~torch.zeros_like(scores, dtype=torch.bool).index_fill_(0, cells[0], True)[cells[1:]]
        uses = items.bincount(minlength=self.n_items) + weights["rated"] * (len(items) / weights["rated"].sum())
        penalty = weights.tensor(likes.user_counts()).float() @ vectors.square().sum(1)
        penalty = penalty + uses @ (weights["items"].square().sum(1) + weights["bias"].square())
        ranking = (functional.softplus(picked[1:] - picked[0]) * fair).sum() / len(rivals)
        return ranking + self.settings.regularization / 2 * penalty

    def _item_parts(self, items: torch.Tensor | None, graph_weight: float) -> dict[str, torch.Tensor]:
        """The vectors, by source, whose sum is an item's vector."""
        return {"taste": pick(self.weights["items"], items)}

    def _item_vectors(self, items: torch.Tensor | None = None, graph_weight: float = 1.0) -> torch.Tensor:
        first, *others = self._item_parts(items, graph_weight).values()
        return sum(others, first)

    def _score(self, query: Query, items: torch.Tensor | None) -> torch.Tensor:
        vectors = self._item_vectors(items, query.graph_weight)
        return torch.addmm(pick(self.weights["bias"], items), self._user_vectors(query), vectors.T)

    def _fold_in(self, history: Interactions) -> torch.Tensor:
        return torch.stack([self._shares(items).sum(0) for items in np.split(history.items, history.offsets[1:-1])])

    def _shares(self, liked: np.ndarray) -> torch.Tensor:
        """The user vector that minimises the training loss for these likes, as one term for each of them."""
        weights, vectors = self.weights, self._item_vectors()
        own, rated = weights.tensor(liked), weights["rated"].nonzero()[:, 0]
        pool = rated[:: math.ceil(len(rated) / _RIVALS)]
        others = pool[~torch.isin(pool, own)]
        good, bad = vectors[own], vectors[others]
        ridge = self.settings.regularization * max(len(own), 1)
        user, identity = vectors.new_zeros(vectors.shape[1]), torch.eye(vectors.shape[1], device=weights.device)
        for _ in range(_NEWTON_STEPS):
            scores = vectors @ user + weights["bias"]
            wrong = (scores[others] - scores[own, None]).sigmoid_()
            pulls = (wrong.sum(1, keepdim=True) * good - wrong @ bad) / len(pool)
            bend = wrong.mul_(1 - wrong) / len(pool)
            cross = good.T @ (bend @ bad)
            hessian = (good.T * bend.sum(1)) @ good + (bad.T * bend.sum(0)) @ bad - cross - cross.T + ridge * identity
            step = torch.linalg.solve(hessian, pulls.sum(0) - ridge * user)
            user = user + step
            if step.norm() <= 1e-3 * user.norm():
                break
        return pulls / ridge + (user - pulls.sum(0) / ridge) / max(len(own), 1)

    def _parts(self, query: Query, items: torch.Tensor) -> Parts:
        user, liked = self._user_vectors(query)[0], self._read(query.history).items
        sources = {name: part @ user for name, part in self._item_parts(items, query.graph_weight).items()}
        by_history = self._shares(liked) @ self._item_vectors(items, query.graph_weight).T
        method = "the user's vector as a weighted sum of their liked items"
        return Parts(method, True, sources | {"popularity": self.weights["bias"][items]}, liked, by_history)

    def _add_items(self, new: NewItems) -> None:
        self._pad(len(new), "items", "bias")

    def vectors(self) -> dict[str, np.ndarray]:
        return {"items": self._item_vectors().numpy(force=True), "users": self.weights.array("users")}
