"""A table with our figures, as far as they have been measured, beside the paper's."""

import statistics
from dataclasses import dataclass

from explorer.data.store import DatasetInfo
from explorer.runs.papers.tables import Cell, Table


@dataclass(frozen=True)
class Figure:
    paper: float | None
    by_seed: dict[int, float]

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.by_seed.values()) if self.by_seed else None

    @property
    def deviation(self) -> float | None:
        return statistics.stdev(self.by_seed.values()) if len(self.by_seed) > 1 else None

    def text(self, seeds: int) -> str:
        """The mean ± the standard deviation, and how many seeds it rests on if some are still to run."""
        if self.mean is None:
            return "–"
        spread = "" if self.deviation is None else f" ± {_number(self.deviation, self.mean)}"
        return _number(self.mean) + spread + (f" ({len(self.by_seed)} of {seeds})" if len(self.by_seed) < seeds else "")


@dataclass(frozen=True)
class Results:
    table: Table
    seeds: int
    rows: dict[str, list[Figure]]

    @property
    def started(self) -> bool:
        return any(figure.by_seed for figures in self.rows.values() for figure in figures)

    def as_text(self) -> dict[str, list[str]]:
        """Columns by heading."""
        columns = {self.table.rows_are: list(self.rows)}
        for name, figures in zip(self.table.columns, zip(*self.rows.values(), strict=True), strict=True):
            if any(figure.paper for figure in figures):
                columns[f"{name}, paper"] = [_number(figure.paper) if figure.paper else "" for figure in figures]
                name += ", ours"
            columns[name] = [figure.text(self.seeds) for figure in figures]
        return columns

    def as_json(self) -> dict[str, object]:
        cells = [
            {"row": label, "column": column, "paper": figure.paper, "mean": figure.mean, "by_seed": figure.by_seed}
            for label, figures in self.rows.items()
            for column, figure in zip(self.table.columns, figures, strict=True)
        ]
        return {"name": self.table.name, "title": self.table.title, "cells": cells}


def results_of(info: DatasetInfo, table: Table, seeds: int) -> Results:
    def figure(cell: Cell) -> Figure:
        found = {seed: cell.experiment.with_seed(seed).metrics(info) or {} for seed in range(seeds)}
        return Figure(cell.paper, {seed: each[cell.metric] for seed, each in found.items() if cell.metric in each})

    return Results(table, seeds, {label: [figure(cell) for cell in cells] for label, cells in table.rows.items()})


def _number(value: float, like: float = 0) -> str:
    """Ranks are whole, and shares have four places."""
    return f"{value:,.0f}" if (like or value) > 1 else f"{value:.4f}"
