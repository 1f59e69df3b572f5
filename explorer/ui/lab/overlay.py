"""Some of a leaderboard's runs laid over each other: their curves, costs and settings."""

import pandas as pd
import streamlit as st

from explorer.data.store import DatasetInfo
from explorer.runs.comparison import differing_settings
from explorer.runs.run import Run
from explorer.ui import charts
from explorer.ui.lab.curves import metric_name, points_of
from explorer.ui.lab.sliders import label_of, number_text
from explorer.ui.text import chart_text
from explorer.ui.theme import MUTED, PALETTE


def show_charts(info: DatasetInfo, board: list[Run], overlaid: list[Run]) -> None:
    colours = {run.id: PALETTE[place] for place, run in enumerate(overlaid)}
    metric = metric_name(board[0].request.main_metric)
    part = "valid" if board[0].score("valid") is not None else "test"
    scored = [run for run in board if run.score(part) is not None]
    scores = [run.score(part) or 0 for run in scored]

    def against(title: str, x: str, values: list[float], axis: dict[str, object]) -> None:
        trace = {
            "type": "scatter",
            "mode": "markers",
            "x": values,
            "y": scores,
            "text": [chart_text(run.title) for run in scored],
            "hovertemplate": "%{text}<br>%{y:.3f}<extra></extra>",
            "marker": {"size": 12, "color": [colours.get(run.id, MUTED) for run in scored]},
        }
        charts.show([trace], key=title, title=title, x=x, y=metric, xaxis=axis, yaxis=_axis_of_shares(scores))

    def bars(name: str, title: str, x: str, y: str) -> None:
        traces = [
            {
                "type": "bar",
                "x": [row["group"] for row in run.breakdowns[name]],
                "y": [row["value"] for row in run.breakdowns[name]],
                "name": chart_text(run.title),
                "marker": {"color": colours[run.id]},
            }
            for run in overlaid
            if name in run.breakdowns
        ]
        charts.show(traces, key=name, title=title, x=x, y=y, xaxis={"type": "category"})

    cells = (cell for _ in range(3) for cell in st.columns(2))
    for field, title in (("validation", f"Validation {metric}, on a sample"), ("loss", "Training loss")):
        if any(epoch[field] is not None for run in overlaid for epoch in run.curve):
            with next(cells):
                traces = [_line(run, field, colours[run.id]) for run in overlaid if points_of(run.curve, field)]
                charts.show(traces, key=field, title=title, x="Epoch")
    if scored:
        with next(cells):
            seconds = [max(run.seconds["train"], 0.001) for run in scored]
            axis: dict[str, object] = {"type": "log", "dtick": "D2", "tickformat": "~g"}
            against("Accuracy against time", "Seconds of training", seconds, axis)
    if scored and not board[0].request.is_embedding:
        item, user = info.ontology.item.noun, info.ontology.user.noun
        with next(cells):
            coverage = [run.metrics[part]["coverage@10"] for run in scored]
            axis = _axis_of_shares(coverage) | {"tickformat": ".0%"}
            against("Accuracy against coverage", "Share of the catalogue in anyone's list", coverage, axis)
        with next(cells):
            bars("activity", f"Accuracy by {user} activity", f"Ratings by the {user} in training", "Test NDCG@10")
        with next(cells):
            bars("popularity", f"Accuracy by {item} popularity", f"Ratings of the {item} in training", "Test recall@10")


def _axis_of_shares(values: list[float]) -> dict[str, object]:
    """Around a single value Plotly would run from one below it to one above."""
    return {"range": [0, 1]} if len(set(values)) == 1 else {}


def _line(run: Run, field: str, colour: str) -> dict[str, object]:
    epochs, values = zip(*points_of(run.curve, field), strict=True)
    return {"type": "scatter", "x": epochs, "y": values, "name": chart_text(run.title), "line": {"color": colour}}


def show_settings(overlaid: list[Run]) -> None:
    if differing := differing_settings(overlaid):
        st.markdown("**Where their settings differ**")
        rows = {
            label_of(name): ["–" if value is None else number_text(value) for value in values]
            for name, values in differing.items()
        }
        titles = [run.title + (f" ({run.id[-4:]})" if run.name else "") for run in overlaid]
        st.dataframe(pd.DataFrame.from_dict(rows, orient="index", columns=titles))
