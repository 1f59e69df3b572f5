"""Loss and validation curves."""

import math
from typing import Any, NamedTuple

from explorer.runs.run import Run
from explorer.ui.markup import macros, show_markup
from explorer.ui.theme import MUTED, PALETTE
from models.evaluation.metrics import METRIC_HELP

Curve = list[dict[str, Any]]
METRIC_NAMES = {"ndcg": "NDCG", "mrr": "MRR", "map": "MAP", "auc": "AUC", "rmse": "RMSE", "f1": "F1"}


class Line(NamedTuple):
    name: str
    points: list[tuple[int, float]]
    colour: str
    dashes: str


def metric_name(metric: str) -> str:
    name, at, cutoff = metric.partition("@")
    return METRIC_NAMES.get(name, name.replace("_", " ").capitalize()) + at + cutoff


def metric_help(metric: str) -> str:
    return METRIC_HELP[metric.partition("@")[0]]


def points_of(curve: Curve, field: str) -> list[tuple[int, float]]:
    return [(epoch["number"], epoch[field]) for epoch in curve if epoch[field] is not None]


def show_curves(name: str, curve: Curve, earlier: Run | None, baseline: float | None, metric: str) -> None:
    """Over those of an earlier run, and over what `popular` scores.

    These are plain SVG: redrawing Plotly charts several times a second takes a core away from the training.
    """
    last = max(curve[-1]["total"] if curve else 2, len(earlier.curve) if earlier else 2, 2)
    panels = []
    for field, title in (("loss", "Training loss"), ("validation", f"Validation {metric_name(metric)}, on a sample")):
        lines = [Line(earlier.title, points_of(earlier.curve, field), MUTED, "2 4")] if earlier else []
        if field == "validation" and baseline is not None:
            lines.append(Line("Popular", [(0, baseline), (last, baseline)], PALETTE[2], "8 5"))
        lines = [each for each in (*lines, Line(name, points_of(curve, field), PALETTE[0], "")) if each.points]
        if curve and not points_of(curve, field):
            continue
        values = [value for each in lines for _, value in each.points] or [0, 1]
        epochs = [tick for tick in _ticks(0, last) if tick <= last and tick == int(tick)]
        panels.append({"title": title, "lines": lines, "ticks": _ticks(min(values), max(values)), "epochs": epochs})
    show_markup(macros().curves(panels, last), "curves")


def _ticks(low: float, high: float) -> list[float]:
    """Four to six round values that span the range."""
    span = high - low or abs(high) or 1
    step = next(step for m in (1, 2, 5, 10) if span / (step := m * 10 ** math.floor(math.log10(span / 5))) <= 5)
    first = math.floor(low / step)
    return [round(count * step, 12) for count in range(first, max(math.ceil(high / step), first + 1) + 1)]
