"""Loss and validation curves."""

from typing import Any

import streamlit as st

from explorer.runs.run import Run
from explorer.ui import charts
from explorer.ui.text import chart_text
from explorer.ui.theme import MUTED, PALETTE
from models.evaluation.metrics import METRIC_HELP

Curve = list[dict[str, Any]]
METRIC_NAMES = {"ndcg": "NDCG", "mrr": "MRR", "map": "MAP", "auc": "AUC", "rmse": "RMSE", "f1": "F1"}


def metric_name(metric: str) -> str:
    name, at, cutoff = metric.partition("@")
    return METRIC_NAMES.get(name, name.replace("_", " ").capitalize()) + at + cutoff


def metric_help(metric: str) -> str:
    return METRIC_HELP[metric.partition("@")[0]]


def line(curve: Curve, field: str, name: str, colour: str, dash: str = "solid") -> dict[str, Any]:
    points = [epoch for epoch in curve if epoch[field] is not None]
    return {
        "type": "scatter",
        "mode": "lines+markers" if len(points) < 4 else "lines",
        "x": [epoch["number"] for epoch in points],
        "y": [epoch[field] for epoch in points],
        "name": chart_text(name),
        "line": {"color": colour, "dash": dash, "width": 2.5},
    }


def show_curves(name: str, curve: Curve, earlier: Run | None, baseline: float | None, metric: str) -> None:
    """Over those of an earlier run, and over what `popular` scores."""
    last = max(curve[-1]["total"] if curve else 2, len(earlier.curve) if earlier else 2)
    titles = {"loss": "Training loss", "validation": f"Validation {metric_name(metric)}, on a sample"}
    for column, (field, title) in zip(st.columns(2), titles.items(), strict=True):
        traces = [line(earlier.curve, field, earlier.title, MUTED, "dot")] if earlier else []
        if field == "validation" and baseline is not None:
            traces.append(
                line([{"number": at, field: baseline} for at in (0, 1, 2, last)], field, "Popular", PALETTE[2], "dash")
            )
        with column:
            traces.append(line(curve, field, name, PALETTE[0]))
            charts.show(
                traces, key=f"curve-{field}", title=title, x="Epoch", height=270, xaxis={"range": [0, last + 0.5]}
            )
