"""EASE (Steck, 2019): each item is regressed on all the others, in closed form."""

from __future__ import annotations

from typing import Any, ClassVar

from models import settings as shared
from models.backend import functional, torch
from models.base import require_memory
from models.context import Context
from models.data import NewItems, TrainData
from models.errors import ModelError
from models.queries import Query
from models.recommenders.base import pick
from models.recommenders.parts.additive import AdditiveRecommender
from models.recommenders.parts.sparse import Sparse
from models.settings import setting

MOST_ITEMS = 20_000  # memory grows with the square of the rated items, and time with the cube
_BYTES_PER_PAIR = 16  # four float32 matrices


def penalty(default: float | None, note: str = "") -> Any:
    text = f"Pull of the item-to-item weights toward zero.{note}"
    return setting(default, text, 0.1, 100_000, log=True, main=True, sweep=(20, 2000))


class EASESettings(shared.Settings):
    regularization: float | None = penalty(None, " Unset, it grows with the data.")
    liked_from: float | None = shared.liked_from()


class EASE(AdditiveRecommender):
    """score(u, ·) = x_u B, where B minimises |X - XB|² + λ|B|² with a zero diagonal.

    B spans the rated items. `places` gives each item its row, and all unrated items share a last one of zeros.
    """

    Settings: ClassVar[type[shared.Settings]] = EASESettings

    def _fit(self, data: TrainData, context: Context) -> None:
        rated, likes = self._place_items(), self._inputs(data.interactions)
        # The best penalty lies near the root of the number of likes, on the starter set and on MovieLens 1M.
        ridge = self.settings.regularization or len(likes.columns) ** 0.5
        self._keep_square("taste", item_weights(inverse(likes.transposed().take(rated).gram(), ridge)))

    def _place_items(self) -> torch.Tensor:
        """The rated items, if there are few enough."""
        rated = self.weights["rated"].nonzero()[:, 0]
        advice = "Use item-knn, bpr or kg-bpr, which grow with the ratings instead."
        if len(rated) > MOST_ITEMS:
            raise ModelError(f"EASE takes up to {MOST_ITEMS:,} rated items, and here are {len(rated):,}. {advice}")
        require_memory(_BYTES_PER_PAIR * len(rated) ** 2, f"EASE on {len(rated):,} items", advice)
        self.weights["places"] = (self.weights["rated"].cumsum(0) - 1).where(self.weights["rated"], len(rated))
        return rated

    def _keep_square(self, name: str, matrix: torch.Tensor) -> None:
        self.weights[name] = functional.pad(matrix, (0, 1, 0, 1)).contiguous()

    def _placed(self, inputs: Sparse) -> Sparse:
        return Sparse(inputs.offsets, self.weights["places"][inputs.columns], inputs.values, len(self.weights["taste"]))

    def _sources(self, inputs: Sparse, query: Query, items: torch.Tensor | None) -> dict[str, torch.Tensor]:
        scores = self._placed(inputs).times(self.weights["taste"])
        return {"taste": scores.gather(1, pick(self.weights["places"], items).expand(len(scores), -1))}

    def _terms(self, inputs: Sparse, query: Query, items: torch.Tensor) -> torch.Tensor:
        return self.weights["taste"][self._placed(inputs).columns[:, None], self.weights["places"][items]]

    def _add_items(self, new: NewItems) -> None:
        self.weights["places"] = functional.pad(
            self.weights["places"], (0, len(new)), value=len(self.weights["taste"]) - 1
        )


def inverse(gram: torch.Tensor, ridge: torch.Tensor | float) -> torch.Tensor:
    """(gram + diag(ridge))⁻¹, in the memory of `gram`."""
    gram.diagonal().add_(ridge)
    failure = torch.zeros((), dtype=torch.int32, device=gram.device)
    # LAPACK works on columns, and a symmetric matrix is its own transpose.
    torch.linalg.cholesky_ex(gram.T, out=(gram.T, failure))
    if failure:
        raise ModelError("The items are too alike to solve for with so small a penalty. Raise regularization.")
    torch.cholesky_inverse(gram.T, out=gram.T)
    return gram


def item_weights(precision: torch.Tensor) -> torch.Tensor:
    """B from P = (XᵀX + Λ)⁻¹, in the memory of P."""
    return precision.div_(-precision.diagonal()).fill_diagonal_(0)
