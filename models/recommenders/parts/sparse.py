"""A sparse matrix by rows, with the few products that the models need, on any device."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from models.backend import functional, torch
from models.data import Interactions
from models.weights import Weights

BLOCK = 128  # rows made dense at a time: few enough for the product to run from the processor's cache


@dataclass(frozen=True)
class Sparse:
    offsets: torch.Tensor  # row r's cells are offsets[r]:offsets[r + 1]
    columns: torch.Tensor
    values: torch.Tensor
    width: int

    @classmethod
    def of(cls, weights: Weights, ratings: Interactions, values: np.ndarray | None = None) -> Sparse:
        """Users by items, with ones unless values are given."""
        values = np.ones(len(ratings), np.float32) if values is None else values
        tensor = weights.tensor
        return cls(tensor(ratings.offsets), tensor(ratings.items), tensor(values), len(weights["rated"]))

    @classmethod
    def stored(cls, weights: Weights, name: str, width: int) -> Sparse:
        return cls(weights[f"{name}.offsets"], weights[f"{name}.columns"], weights[f"{name}.values"], width)

    def store(self, weights: Weights, name: str) -> None:
        weights.update({f"{name}.{part}": getattr(self, part) for part in ("offsets", "columns", "values")})

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def rows(self) -> torch.Tensor:
        """The row of each cell."""
        return torch.repeat_interleave(self.offsets.diff())

    def holding(self, values: torch.Tensor) -> Sparse:
        return replace(self, values=values)

    def take(self, rows: torch.Tensor | None) -> Sparse:
        """These rows, or all."""
        if rows is None:
            return self
        counts = self.offsets[rows + 1] - self.offsets[rows]
        offsets = functional.pad(counts.cumsum(0), (1, 0))
        shifts = torch.repeat_interleave(self.offsets[rows] - offsets[:-1], counts)
        cells = shifts + torch.arange(len(shifts), device=rows.device)
        return Sparse(offsets, self.columns[cells], self.values[cells], self.width)

    def blocks(self) -> Iterator[tuple[slice, Sparse]]:
        for start in range(0, len(self), BLOCK):
            offsets = self.offsets[start : start + BLOCK + 1]
            cells = slice(int(offsets[0]), int(offsets[-1]))
            block = Sparse(offsets - offsets[0], self.columns[cells], self.values[cells], self.width)
            yield slice(start, start + len(block)), block

    @cached_property
    def by_column(self) -> torch.Tensor:
        """The cells in the order that the transposed matrix has them."""
        return self.columns.int().argsort(stable=True)

    def transposed(self) -> Sparse:
        offsets = functional.pad(self.columns.bincount(minlength=self.width).cumsum(0), (1, 0))
        return Sparse(offsets, self.rows[self.by_column], self.values[self.by_column], len(self))

    def dense_columns(self) -> torch.Tensor:
        """The transposed matrix, dense: (width, rows)."""
        return self.values.new_zeros(self.width, len(self)).index_put_((self.columns, self.rows), self.values)

    def times(self, table: torch.Tensor) -> torch.Tensor:
        """The product with a dense (width, k) matrix."""
        return functional.embedding_bag(
            self.columns,
            table.contiguous(),
            self.offsets,
            mode="sum",
            per_sample_weights=self.values,
            include_last_offset=True,
        )

    def row_sums(self) -> torch.Tensor:
        return self.times(self.values.new_ones(self.width, 1))[:, 0]

    def lengths(self) -> torch.Tensor:
        """Each row's Euclidean length, kept above zero so that it can divide."""
        return self.holding(self.values.square()).row_sums().sqrt().clamp(min=1e-12)

    def gram(self) -> torch.Tensor:
        """The product of every row with every row."""
        gram = self.values.new_empty(len(self), len(self))
        for rows, block in self.blocks():
            gram[:, rows] = self.times(block.dense_columns())
        return gram

    def dots(self, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
        """left[row] · right[column] for each cell, without the whole product. A row's columns must rise."""
        return torch.sparse.sampled_addmm(self._pattern, left, right.T, beta=0).values()

    @cached_property
    def _pattern(self) -> torch.Tensor:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # torch announces the layout as beta
            parts = (self.offsets, self.columns, torch.zeros_like(self.values))
            return torch.sparse_csr_tensor(*parts, (len(self), self.width), check_invariants=False)
